//! Scene files.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::file::{self, Existing};
use crate::assets::{is_built_in, read_scene};
use crate::scene::Scene;
use crate::{Error, Result, formats};

/// Whether overwriting `path` would lose only settings, and not comments or a file that is not a scene.
pub(crate) fn can_replace_scene(path: &Path) -> bool {
    let marks = |text: &str| text.matches('#').count();
    let is_bare_scene = |text: String| {
        let uncommented = text.parse::<toml::Table>().map(|table| table.to_string());
        Scene::from_toml(&text).is_ok() && uncommented.is_ok_and(|uncommented| marks(&uncommented) == marks(&text))
    };
    path.metadata().map_or(true, |file| file.len() == 0) || formats::read_text(path).is_ok_and(is_bare_scene)
}

/// Refuses to save a scene over the file that it came from, if that [would lose something](can_replace_scene).
pub(crate) fn protect_source(source: &Path, path: &Path) -> Result<()> {
    let is_same = source.canonicalize().is_ok_and(|source| path.canonicalize().is_ok_and(|path| path == source));
    if is_same && !can_replace_scene(path) {
        let cause = "the scene's own file has comments or faults that saving would lose: choose another name";
        return Err(Error::file(path, cause));
    }
    Ok(())
}

/// Saves `scene` with its paths rewritten for the new file, so that it opens from any working directory.
pub fn write_scene(scene: &Scene, path: &Path) -> Result<()> {
    file::protect_inputs([path.into()], scene.paths())?;
    save_scene(scene, path, Existing::Replace)
}

pub(crate) fn save_scene(scene: &Scene, path: &Path, existing: Existing) -> Result<()> {
    let write_error = |error| file::write_error(path, &error);
    let folder = real_folder(path).map_err(write_error)?;
    // A link into another folder gives the scene two base folders, and only an absolute path works from both.
    let has_one_folder = !path.is_symlink() || real_folder(&file::link_target(path)).is_ok_and(|other| other == folder);
    // Several links may share one scene, each with its own data, so the file's existing paths stay as written.
    let written = if has_one_folder { FxHashMap::default() } else { paths_as_written(path).unwrap_or_default() };
    let mut scene = scene.clone();
    for named in scene.paths_mut().filter(|named| !is_built_in(named)) {
        *named = match named.canonicalize().ok().and_then(|real| written.get(&real)) {
            Some(kept) => kept.clone(),
            None => as_saved(named, has_one_folder.then_some(&folder)).map_err(write_error)?,
        };
    }
    let text = scene.to_toml()?;
    file::write(path, existing, |writer| writer.write_all(text.as_bytes()))
}

/// Maps the canonical path of each file in the scene at `path` to the path as that scene writes it.
fn paths_as_written(path: &Path) -> Result<FxHashMap<PathBuf, PathBuf>> {
    let (resolved, written) = (read_scene(path)?, Scene::from_toml(&formats::read_text(path)?)?);
    let pairs = resolved.paths().zip(written.paths());
    Ok(pairs.filter_map(|(resolved, written)| Some((resolved.canonicalize().ok()?, written.clone()))).collect())
}

fn real_folder(file: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(file)?;
    absolute.parent().unwrap_or(&absolute).canonicalize()
}

/// `named`, relative to `folder` if the two are near enough to be moved together, and otherwise absolute.
fn as_saved(named: &Path, folder: Option<&PathBuf>) -> io::Result<PathBuf> {
    /// An absolute path is made relative only if that climbs no more folders than this.
    const MAX_CLIMBS: usize = 3;
    let climbs = |path: &Path| path.components().filter(|part| *part == Component::ParentDir).count();
    let absolute = std::path::absolute(named)?;
    // The file's own name is kept even if it is a link, as a name can say what a file holds.
    let real = real_folder(named).ok().zip(absolute.file_name()).map(|(parent, name)| parent.join(name));
    let real = real.unwrap_or(absolute.clone());
    let whole = if climbs(&absolute) == 0 { &absolute } else { &real };

    let relative = folder.and_then(|folder| {
        let relative = [whole, &real]
            .into_iter()
            .filter_map(|to| pathdiff::diff_paths(to, folder))
            .min_by_key(|path| climbs(path))?;
        let depth = folder.components().filter(|part| matches!(part, Component::Normal(_))).count();
        let passes_the_root = depth > 0 && climbs(&relative) >= depth;
        let is_far = named == whole && climbs(&relative) > MAX_CLIMBS;
        (!passes_the_root && !is_far).then_some(relative)
    });
    let mut saved = relative.unwrap_or(whole.clone());
    // Add `./`: the folder itself would be an empty path, and a bare name could be mistaken for a preset.
    if saved.is_relative() && saved.components().count() < 2 && saved.extension().is_none() {
        saved = Path::new(".").join(saved);
    }
    // Every system reads forward slashes.
    Ok(saved.to_str().map_or(saved.clone(), |text| text.replace(MAIN_SEPARATOR, "/").into()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::scene::VolumeObject;

    #[test]
    fn a_source_is_replaced_only_if_it_is_a_scene_without_comments() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.toml");
        for (text, is_replaced) in [
            ("", true),
            ("[picture]\nbackground = '#102030'", true),
            ("time = 2 # when the shell faces us", false),
            ("[package]\nname = 'other'", false),
            ("version = 3", false),
        ] {
            fs::write(&path, text).unwrap();
            assert_eq!(protect_source(&path, &path).is_ok(), is_replaced, "{text}");
            assert!(protect_source(folder.path(), &path).is_ok(), "{text}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_path_is_relative_only_where_it_is_near_the_scene() {
        for (named, folder, saved) in [
            ("/study/figures/a.obj", "/study/figures", "a.obj"),
            ("/study/data/a.obj", "/study/figures", "../data/a.obj"),
            ("/models/a.obj", "/study", "/models/a.obj"),
            ("/study/a.obj", "/study/1/2/3", "../../../a.obj"),
            ("/study/a.obj", "/study/1/2/3/4", "/study/a.obj"),
            ("/study/a.obj", "/", "study/a.obj"),
        ] {
            assert_eq!(as_saved(named.as_ref(), Some(&folder.into())).unwrap().to_str(), Some(saved));
        }
    }

    #[test]
    fn a_scene_saved_inside_its_own_dicom_folder_reopens_with_its_version_and_its_files() {
        let folder = tempfile::tempdir().unwrap();
        let (path, transfer) = (folder.path().join("scene.toml"), Some(folder.path().join("grey")));
        let volumes = vec![VolumeObject { transfer: transfer.clone(), ..VolumeObject::new(folder.path()) }];
        write_scene(&Scene { volumes, ..Scene::default() }, &path).unwrap();
        assert!(fs::read_to_string(&path).unwrap().starts_with("version = 2\n"));
        let reopened = read_scene(&path).unwrap().volumes.remove(0);
        assert_eq!((&*reopened.path, reopened.transfer), (folder.path(), transfer));
    }
}
