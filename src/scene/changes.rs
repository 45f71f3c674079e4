//! Diffing scenes into `PATH=VALUE` settings, and three-way merging.

use std::collections::BTreeSet;
use std::path::Path;

use toml::{Table, Value};

use super::Scene;
use crate::{Error, Result};

impl Scene {
    /// The paths and values with which [`Scene::set`] turns `base` into this scene.
    pub(crate) fn settings_over(&self, base: &Self) -> Result<Vec<(String, String)>> {
        let mut settings = Vec::new();
        differ("", Some(&base.to_value()?), Some(&self.to_value()?), &mut settings);
        Ok(settings)
    }

    /// A three-way merge: applies the changes from `before` to `after` to this scene. The camera merges as one value.
    pub(crate) fn rebased(&self, before: &Self, after: &Self) -> Self {
        let merge = || {
            let [before, after, own] = [before, after, self].map(|scene| scene.to_value().ok());
            let scene: Self = merged(Some(&before?), Some(&after?), Some(&own?))?.try_into().ok()?;
            scene.validate().is_ok().then_some(scene)
        };
        let camera = if before.camera == after.camera { &self.camera } else { &after.camera };
        let rest = if before == after { self.clone() } else { merge().unwrap_or_else(|| after.clone()) };
        Self { camera: camera.clone(), ..rest }
    }

    /// Converts by way of text, so that an `f32` keeps its short decimal form.
    fn to_value(&self) -> Result<Value> {
        self.to_toml()?.parse::<Table>().map(Value::Table).map_err(|error| Error::Invalid(error.to_string()))
    }
}

fn keys<const N: usize>(tables: [&Table; N]) -> BTreeSet<&String> {
    tables.into_iter().flat_map(Table::keys).collect()
}

/// Returns `value` as a list of meshes or volumes, if it is one. An absent value is an empty list.
fn objects(value: Option<&Value>) -> Option<&[Value]> {
    value.map_or(Some(&[]), |value| value.as_array().map(Vec::as_slice).filter(|all| all.iter().all(Value::is_table)))
}

fn differ(path: &str, from: Option<&Value>, to: Option<&Value>, settings: &mut Vec<(String, String)>) {
    let inner = |key: &dyn std::fmt::Display| format!("{path}{}{key}", if path.is_empty() { "" } else { "." });
    match (from, to, objects(from).zip(objects(to))) {
        _ if from == to => {}
        (Some(Value::Table(from)), Some(Value::Table(to)), _) => {
            keys([from, to]).into_iter().for_each(|key| differ(&inner(key), from.get(key), to.get(key), settings));
        }
        (.., Some((from, to))) if from.len() == to.len() => {
            (0..to.len()).for_each(|index| differ(&inner(&index), from.get(index), to.get(index), settings));
        }
        _ => settings.push((path.into(), to.map_or(String::new(), terse))),
    }
}

/// Formats `value` as a person would type it after `--set`.
fn terse(value: &Value) -> String {
    match value {
        Value::String(word) if word.len() > 3 && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-')) => {
            word.clone()
        }
        Value::Float(number) if (1e-5..1e9).contains(&number.abs()) || *number == 0.0 => number.to_string(),
        Value::Array(items) if items.iter().all(Value::is_array) => {
            format!("[{}]", items.iter().map(|item| format!("[{}]", terse(item))).collect::<Vec<_>>().join(","))
        }
        Value::Array(items) if items.iter().all(|item| item.is_float() || item.is_integer()) => {
            items.iter().map(terse).collect::<Vec<_>>().join(",")
        }
        _ => value.to_string(),
    }
}

fn merged(before: Option<&Value>, after: Option<&Value>, own: Option<&Value>) -> Option<Value> {
    match ([before, after, own], [before, after, own].map(objects)) {
        _ if before == after => own.cloned(),
        ([Some(Value::Table(before)), Some(Value::Table(after)), Some(Value::Table(own))], _) => {
            // Discard the user's edited points, which would override the transfer function that `after` has just named.
            let is_hiding = |key: &str| key == "points" && before.get("transfer") != after.get("transfer");
            let entry = |key: &String| {
                let own = if is_hiding(key) { before } else { own };
                Some((key.clone(), merged(before.get(key), after.get(key), own.get(key))?))
            };
            Some(Value::Table(keys([before, after, own]).into_iter().filter_map(entry).collect()))
        }
        (_, [Some(before), Some(after), Some(own)]) => Some(Value::Array(merged_objects(before, after, own))),
        _ => after.cloned(),
    }
}

/// Merges lists of objects, matched by file name and then by order. Both sides' additions and removals are kept.
fn merged_objects(before: &[Value], after: &[Value], own: &[Value]) -> Vec<Value> {
    fn take_match<'a>(objects: &mut Vec<&'a Value>, of: &Value) -> Option<&'a Value> {
        let name = |object: &Value| Some(Path::new(object.get("path")?.as_str()?).file_name()?.to_owned());
        Some(objects.remove(objects.iter().position(|object| name(object) == name(of))?))
    }
    let (mut before, mut own) = (Vec::from_iter(before), Vec::from_iter(own));
    let mut all = Vec::new();
    for object in after {
        match take_match(&mut before, object) {
            Some(old) => all.extend(merged(Some(old), Some(object), take_match(&mut own, object))),
            None => all.push(object.clone()),
        }
    }
    for removed in before {
        take_match(&mut own, removed);
    }
    all.extend(own.into_iter().cloned());
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "mesh = [{ path = 'a.ply' }, { path = 'b.ply' }]\nvolume = [{ path = 'v.nii' }]";
    const POINTS: &str = "volume.0.points={colors=[[0,1,0.1,0]],opacities=[[0,0],[1e20,0.3]]}";

    fn with(settings: &str) -> Scene {
        let mut scene = Scene::from_toml(PLAIN).unwrap();
        for (path, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
            scene.set(path, value).unwrap();
        }
        scene
    }

    #[test]
    fn settings_turn_any_scene_into_any_other() {
        let scenes = [
            "",
            "mirror.shows=contours fireflies.count=7 sky.path=true camera.eye=0.1,-2e-9,3e12 lines.color=#123456",
            "clip=[[0,0,1,5]] mesh.1.ramp.axis=1,0,0 mesh.0.scale=1,2,3 volume.0.series=on picture.size=3,4",
            "clip=[[0,1,0,5],[1,0,0,-1]] mesh=[{path='\"c\".ply'}] volume=",
            &POINTS.replace("1e20", "1e9"),
        ]
        .map(with);
        for (from, to) in scenes.iter().flat_map(|from| scenes.iter().map(move |to| (from, to))) {
            let (mut scene, settings) = (from.clone(), to.settings_over(from).unwrap());
            settings.iter().for_each(|(path, value)| scene.set(path, value).unwrap());
            assert_eq!(scene, *to, "{settings:?}");
        }
    }

    #[test]
    fn settings_name_only_what_differs_and_are_short() {
        let settings = with("mesh.1.diffuse=0.7 mesh.1.style=lines camera.eye=1,2,3.5").settings_over(&with(""));
        let settings: Vec<_> = settings.unwrap().iter().map(|(path, value)| format!("{path}={value}")).collect();
        assert_eq!(settings, ["camera.eye=1,2,3.5", "mesh.1.diffuse=0.7", "mesh.1.style=lines"]);
    }

    #[test]
    fn rebasing_keeps_both_sides_changes_and_the_newer_wins() {
        let points = POINTS.replace("1e20", "9");
        for (own, after, expected) in [
            ("camera.eye=1,2,3 mesh.0.gloss=1", "mesh.0.scale=2", "camera.eye=1,2,3 mesh.0.gloss=1 mesh.0.scale=2"),
            ("camera.eye=1,2,3 time=4", "camera.fov=50", "camera.fov=50 time=4"),
            ("mesh.0.scale=3", "mesh.0.scale=2 volume=", "mesh.0.scale=2 volume="),
            (
                "mesh=[{path='b.ply',gloss=1},{path='own.ply'}]",
                "mesh=[{path='new.ply'},{path='a.ply'},{path='b.ply',scale=2}]",
                "mesh=[{path='new.ply'},{path='b.ply',gloss=1,scale=2},{path='own.ply'}]",
            ),
            (&points, "volume.0.step=2", &format!("{points} volume.0.step=2")),
            (&points, "volume.0.transfer=mr", "volume.0.transfer=mr"),
        ] {
            assert_eq!(with(own).rebased(&with(""), &with(after)), with(expected), "{own} and {after}");
        }
    }
}
