//! Scene files.

use std::path::Path;

use super::file;
use crate::Result;
use crate::assets::is_built_in;
use crate::scene::Scene;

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
    }
    let text = scene.to_toml()?;
    file::write(path, |writer| writer.write_all(text.as_bytes()))
}
