//! Scenes as TOML, and single settings as `PATH=VALUE`.

use std::path::PathBuf;

use serde::Deserialize;
use toml::{Table, Value};

use super::{FORMAT_VERSION, Scene};
use crate::{Error, Result};

impl Scene {
    /// Parses and validates a scene of any version, and brings it up to date. Its paths stay as they are written.
    pub fn from_toml(text: &str) -> Result<Self> {
        let located = |error: toml::de::Error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
            Error::Invalid(format!("line {line}: {}", explain(error.message())))
        };
        let table: Table = toml::from_str(text).map_err(located)?;
        if let Some(version) = table.get("version").and_then(Value::as_integer).filter(|&v| v > FORMAT_VERSION.into()) {
            return Err(Error::Invalid(format!("this is a version {version} scene, and needs a newer lampyr")));
        }
        // Parse twice: only the text gives errors a line number, and only the table rejects an over-long vector.
        toml::from_str::<Self>(text).map_err(located)?;
        let scene = Self::from_table(table).map_err(Error::Invalid)?;
        scene.validate()?;
        Ok(scene.migrated())
    }

    /// Upgrades the scene to the newest version, without changing how it is drawn.
    fn migrated(mut self) -> Self {
        if self.version == 1 {
            for volume in &mut self.volumes {
                // In version 1, `frame` counted all the file's 3D images, whatever their channel and time.
                volume.image = volume.frame.take();
                // In version 1, a transfer function's file was not fitted to the volume.
                volume.fit_transfer = volume.preset().is_some();
            }
        }
        Self { version: FORMAT_VERSION, ..self }
    }

    /// The scene as TOML, with every setting written out.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Changes one setting, such as `mesh.0.scale` to `2`. `value` is TOML; `1,2,3` and bare words serve too.
    /// An empty `value` resets the setting, as if the file had left it out.
    /// The result is not validated, so that several settings can change together.
    pub fn set(&mut self, path: &str, value: &str) -> Result<()> {
        let fault = |cause: String| Error::Invalid(format!("{path}={value}: {cause}"));
        let root = Value::try_from(&*self).map_err(|error| fault(error.to_string()))?;
        let with = |value: Value| {
            let mut root = root.clone();
            *path.split('.').try_fold(&mut root, child)? = value;
            Self::from_table(root)
        };
        if value.is_empty() {
            match without(root.clone(), path).map_err(fault)? {
                Some(rest) => *self = Self::from_table(rest).map_err(fault)?,
                // The setting is unset already. Try a dummy value, only to report an unknown key.
                None => match with(true.into()) {
                    Err(cause) if cause.starts_with("unknown key") => return Err(fault(cause)),
                    _ => {}
                },
            }
            return Ok(());
        }
        let switch = [("on", true), ("off", false)].into_iter().find(|word| word.0 == value).map(|word| word.1.into());
        let typed =
            value.parse().ok().or(switch).or_else(|| format!("[{value}]").parse().ok()).or_else(|| numbers(value));
        let as_text = || with(value.into());
        *self =
            typed.map_or_else(as_text, |typed| with(typed).or_else(|cause| as_text().or(Err(cause)))).map_err(fault)?;
        Ok(())
    }

    fn from_table<'de>(table: impl serde::Deserializer<'de, Error = toml::de::Error>) -> Result<Self, String> {
        Self::deserialize(table).map_err(|error| match explain(error.message()) {
            cause if cause.starts_with("unknown") => cause,
            _ => error.to_string().trim().replace('\n', " ").replace("fewer elements in array", "fewer numbers"),
        })
    }

    /// Every path that the scene names. A preset's name is not one.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let volumes = self
            .volumes
            .iter()
            .flat_map(|volume| [Some(&volume.path), volume.transfer.as_ref().filter(|_| volume.preset().is_none())]);
        self.meshes.iter().map(|mesh| &mesh.path).chain(volumes.flatten()).chain(self.sky.iter().map(|sky| &sky.path))
    }

    /// The same [paths](Self::paths), mutably.
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let volumes = self.volumes.iter_mut().flat_map(|volume| {
            let is_preset = volume.preset().is_some();
            [Some(&mut volume.path), volume.transfer.as_mut().filter(|_| !is_preset)]
        });
        let sky = self.sky.iter_mut().map(|sky| &mut sky.path);
        self.meshes.iter_mut().map(|mesh| &mut mesh.path).chain(volumes.flatten()).chain(sky)
    }
}

/// One number or a list of them, in forms that people type and TOML refuses, such as `.8` and `2.`.
fn numbers(text: &str) -> Option<Value> {
    let number = |word: &str| word.parse().map(Value::Integer).or_else(|_| word.parse().map(Value::Float)).ok();
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    number(text).or_else(|| list.split(',').map(str::trim).map(number).collect::<Option<_>>().map(Value::Array))
}

/// Returns `root` without the key at `path`, or `None` if there is no such key.
fn without(mut root: Value, path: &str) -> Result<Option<Value>, String> {
    let mut keys = path.split('.');
    let last = keys.next_back().unwrap_or(path);
    let table = keys.try_fold(&mut root, child)?.as_table_mut().ok_or("the scene has no such setting to take out")?;
    Ok(table.remove(last).map(|_| root))
}

fn child<'a>(parent: &'a mut Value, key: &str) -> Result<&'a mut Value, String> {
    match parent {
        Value::Table(table) if table.is_empty() && key.parse::<usize>().is_ok() => {
            Err(format!("there is no number {key}: the scene has none"))
        }
        Value::Table(table) => Ok(table.entry(key).or_insert_with(|| Table::new().into())),
        Value::Array(items) => {
            let last = items.len().saturating_sub(1);
            let item = key.parse().ok().and_then(|index: usize| items.get_mut(index));
            item.ok_or_else(|| format!("expected a number from 0 to {last} in place of `{key}`"))
        }
        _ => Err(format!("a single value has no `{key}`")),
    }
}

/// Rewrites serde's "unknown field `a`, expected one of `b`, `c`" to name the known key that is like `a`
/// or, if none is, to list them all.
fn explain(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (Some(unknown), true) = (names.next(), message.starts_with("unknown field")) else {
        return message.trim().replace("unknown variant", "unknown value");
    };
    /// The least similarity for a suggestion: the fraction of the longer name's letters that need no edit.
    const ALIKE: f64 = 0.6;
    let (names, typed): (Vec<_>, _) = (names.collect(), unknown.to_lowercase());
    let likeness = |name: &str| {
        let is_part = typed.len().min(name.len()) > 2 && (name.contains(&typed) || typed.starts_with(name));
        strsim::normalized_damerau_levenshtein(&typed, name).max(if is_part { ALIKE } else { 0.0 })
    };
    match names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) >= ALIKE => {
            format!("unknown key `{unknown}`; the nearest known key is `{nearest}`")
        }
        _ => format!("unknown key `{unknown}`; the keys here are {}", names.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::super::{Color, Scale, Shows};
    use super::*;

    const ONE_MESH: &str = "[[mesh]]\npath = 'a.ply'\n";

    fn fault(text: &str) -> String {
        Scene::from_toml(text).unwrap_err().to_string()
    }

    #[test]
    fn whole_numbers_serve_as_decimals_and_the_rest_has_defaults() {
        let scene = Scene::from_toml(&format!("{ONE_MESH}position = [1, 2, 3]\nscale = 2\ncolor = [1, 0, 0]")).unwrap();
        let mesh = &scene.meshes[0];
        assert_eq!((mesh.position, mesh.scale), (DVec3::new(1.0, 2.0, 3.0), Scale::Uniform(2.0)));
        assert_eq!((mesh.color, mesh.diffuse, mesh.shininess), (Some(Color::rgb(1.0, 0.0, 0.0)), 0.8, 32.0));
    }

    #[test]
    fn an_unknown_key_is_named_with_its_line_and_the_nearest_known_one() {
        assert_eq!(
            fault(&format!("{ONE_MESH}colour = 'red'")),
            "line 3: unknown key `colour`; the nearest known key is `color`"
        );
        assert_eq!(fault("\n[miror]"), "line 2: unknown key `miror`; the nearest known key is `mirror`");
    }

    #[test]
    fn a_key_that_is_like_none_gets_the_list() {
        assert_eq!(
            fault("[light]\nbrightness = 2"),
            "line 2: unknown key `brightness`; the keys here are position, color"
        );
        assert!(fault("[camera]\northo = true").ends_with("the nearest known key is `orthographic`"));
    }

    #[test]
    fn set_takes_numbers_as_people_type_them() {
        let mut scene = Scene::from_toml(ONE_MESH).unwrap();
        for (path, value) in [("diffuse", ".5"), ("color", ".8,.2,1."), ("position", "[-.5, 01, 2]"), ("path", ".8")] {
            scene.set(&format!("mesh.0.{path}"), value).unwrap();
        }
        let mesh = &scene.meshes[0];
        assert_eq!((mesh.diffuse, mesh.color), (0.5, Some(Color::rgb(0.8, 0.2, 1.0))));
        assert_eq!((mesh.position, mesh.path.to_str()), (DVec3::new(-0.5, 1.0, 2.0), Some(".8")));
    }

    #[test]
    fn a_version_1_scene_keeps_its_step_and_its_image_and_an_unstated_step_is_adaptive() {
        let scene =
            Scene::from_toml("version = 1\nvolume = [{ path = 'a', step = 1.0, frame = 3 }, { path = 'b' }]").unwrap();
        let saved = Scene::from_toml(&scene.to_toml().unwrap()).unwrap();
        assert_eq!((saved.version, saved.volumes[0].step), (2, 1.0));
        assert_eq!((saved.volumes[0].frame, saved.volumes[0].image), (None, Some(3)));
        assert_eq!(Vec::from_iter(saved.volumes.iter().map(|volume| volume.is_sampled_adaptively())), [false, true]);
        assert!(fault("[[volume]]\npath = 'a'\nstep = 0").contains("above zero"));
    }

    #[test]
    fn senseless_values_are_refused_by_name() {
        for (text, expected) in [
            ("[[mesh]]\nscale = 2", "mesh.0.path is missing"),
            ("[camera]\neye = [1,5, 2, 3]", "camera.eye"),
            ("[camera]\neye = [1, 2]", "line 2"),
            ("[camera]\neye = [1, nan, 2]", "camera.eye must be a number"),
            ("[camera]\nfov = 180", "camera.fov must be from"),
            ("[mirror]\nshows = 'contour'", "line 2: unknown value `contour`"),
            ("[light]\ncolor = [255, 0, 0]", "from 0 to 1"),
            ("[fireflies]\ncount = 4000001", "fireflies.count must be from 0 to 4000000"),
            ("version = 3\nfuture = true", "needs a newer lampyr"),
        ] {
            assert!(fault(text).contains(expected), "{text}: {}", fault(text));
        }
    }

    #[test]
    fn set_reaches_any_field_and_makes_missing_tables() {
        let mut scene = Scene::from_toml(ONE_MESH).unwrap();
        for (path, value) in [
            ("fireflies.count", "5000"),
            ("mesh.0.scale", "1,2,3"),
            ("mesh.0.position.1", "-4"),
            ("mesh.0.color", "#ff0000"),
            ("mesh.0.path", "12"),
            ("mirror.shows", "contours"),
            ("picture.antialias", "off"),
            ("camera.eye", ""),
        ] {
            scene.set(path, value).unwrap();
        }
        let mesh = &scene.meshes[0];
        assert_eq!((mesh.scale.factors(), mesh.position.y), (DVec3::new(1.0, 2.0, 3.0), -4.0));
        assert_eq!((mesh.color, mesh.path.to_str()), (Some(Color::rgb(1.0, 0.0, 0.0)), Some("12")));
        assert_eq!((scene.fireflies.unwrap().count, scene.mirror.unwrap().shows), (5000, Shows::Contours));
        assert!(!scene.picture.antialias);
    }

    #[test]
    fn a_wrong_set_says_why_and_changes_nothing() {
        let mut scene = Scene::from_toml(ONE_MESH).unwrap();
        for (path, value, expected) in [
            ("mesh.1.scale", "2", "from 0 to 0"),
            ("volume.0.step", "2", "the scene has none"),
            ("camera.fvo", "2", "nearest known key is `fov`"),
            ("camera.fvo", "", "nearest known key is `fov`"),
            ("mesh.0", "", "no such setting"),
            ("camera.fov", "wide", "expected f64"),
        ] {
            let message = scene.set(path, value).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
        assert_eq!(scene, Scene::from_toml(ONE_MESH).unwrap());
    }

    #[test]
    fn a_scene_survives_being_written_and_read() {
        let text = format!(
            "[mirror]\n[fireflies]\n[sky]\npath = 's'\n[[volume]]\npath = 'v'\ntype = 'int16'\n{ONE_MESH}ramp = {{}}"
        );
        let scene = Scene::from_toml(&text).unwrap();
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    }
}
