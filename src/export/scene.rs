//! Scene files.

use std::path::Path;

use super::file;
use crate::assets::is_built_in;
use crate::scene::Scene;
use crate::{Error, Result, formats};

/// Whether a scene saved at `path` would destroy nothing but settings: not comments, nor a file that is no scene.
pub(crate) fn can_replace_scene(path: &Path) -> bool {
    let marks = |text: &str| text.matches('#').count();
    let is_bare_scene = |text: String| {
        let uncommented = text.parse::<toml::Table>().map(|table| table.to_string());
        Scene::from_toml(&text).is_ok() && uncommented.is_ok_and(|uncommented| marks(&uncommented) == marks(&text))
    };
    path.metadata().map_or(true, |file| file.len() == 0) || formats::read_text(path).is_ok_and(is_bare_scene)
}

/// Refuses to save a scene over the file that it came from, if that [would lose something](can_replace_scene).
pub(crate) fn spare_source(source: &Path, path: &Path) -> Result<()> {
    let is_same = source.canonicalize().is_ok_and(|source| path.canonicalize().is_ok_and(|path| path == source));
    if is_same && !can_replace_scene(path) {
        let cause = "the scene's own file has comments or faults that saving would lose: choose another name";
        return Err(Error::file(path, cause));
    }
    Ok(())
}

/// Saves `scene` with its paths made relative to the new file, so that it opens from any working directory.
pub fn write_scene(scene: &Scene, path: &Path) -> Result<()> {
    let refusal = |error| file::refusal(path, &error);
    let absolute = std::path::absolute(path).map_err(refusal)?;
    let folder = absolute.parent().unwrap_or(&absolute).canonicalize().map_err(refusal)?;
    let mut scene = scene.clone();
    for named in scene.paths_mut().filter(|named| !is_built_in(named)) {
        // The file's own name is kept even if it is a link, as a name can say what a file holds.
        let absolute = std::path::absolute(&named).map_err(refusal)?;
        let real = absolute.parent().and_then(|parent| parent.canonicalize().ok()).zip(absolute.file_name());
        let real = real.map_or(absolute.clone(), |(parent, name)| parent.join(name));
        *named = pathdiff::diff_paths(&real, &folder).unwrap_or(real);
        // The folder itself would have no name at all, and a bare name could be taken for a preset's.
        if named.components().count() < 2 && named.extension().is_none() {
            *named = Path::new(".").join(&named);
        }
    }
    let text = scene.to_toml()?;
    file::write(path, |writer| writer.write_all(text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::assets::read_scene;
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
            ("version = 2", false),
        ] {
            fs::write(&path, text).unwrap();
            assert_eq!(spare_source(&path, &path).is_ok(), is_replaced, "{text}");
            assert!(spare_source(folder.path(), &path).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_scene_saved_inside_its_own_dicom_folder_reopens_with_its_version_and_its_files() {
        let folder = tempfile::tempdir().unwrap();
        let (path, transfer) = (folder.path().join("scene.toml"), Some(folder.path().join("grey")));
        let volumes = vec![VolumeObject { transfer: transfer.clone(), ..VolumeObject::new(folder.path()) }];
        write_scene(&Scene { volumes, ..Scene::default() }, &path).unwrap();
        assert!(fs::read_to_string(&path).unwrap().starts_with("version = 1\n"));
        let reopened = read_scene(&path).unwrap().volumes.remove(0);
        assert_eq!((&*reopened.path, reopened.transfer), (folder.path(), transfer));
    }
}
