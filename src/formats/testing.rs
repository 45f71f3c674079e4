//! What the readers' tests share.

use std::fmt::{Debug, Display};
use std::path::PathBuf;

use glam::Vec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::{Parsed, Remarks};
use crate::data::{Creases, Model, Outline};

/// A temporary file, which is deleted on drop.
pub struct Saved {
    pub path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Saved {
    pub fn new(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        Self { path, _folder: folder }
    }
}

#[track_caller]
pub fn assert_fails(result: Result<impl Debug, impl Display>, expected: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

/// Variants of `text`: unchanged, and as other editors and systems would save it.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = text.replace(' ', " \t").replace('\n', " \n\n  ");
    let texts =
        [text.into(), text.trim_end().into(), text.replace('\n', "\r\n"), text.replace('\n', "\r"), spaced, marked];
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

/// Each triangle's corners, in the model's space.
pub fn corners(model: &Model) -> Vec<[Vec3; 3]> {
    let part = &model.parts[0];
    let place = |vertex: u32| part.model_from_mesh.transform_point3(part.mesh.positions()[vertex as usize].into());
    part.mesh.triangles().iter().map(|triangle| triangle.map(|vertex| place(vertex).as_vec3())).collect()
}

/// Truncates a good file at every byte, and changes random bytes. Each result must be an error or a valid mesh.
pub fn assert_survives_damage(good: &[u8], parse: fn(&[u8], &mut Remarks) -> Parsed<Model>) {
    const LIKELY: &[u8] = b"0123456789-.,e/ \n\\#\0\xFF";
    parse(good, &mut Remarks::new()).unwrap();
    let mut rng = SmallRng::seed_from_u64(2);
    let changed = (0..3000).map(|_| {
        let mut bytes = good.to_vec();
        for _ in 0..rng.random_range(1..4) {
            let byte = if rng.random() { rng.random() } else { LIKELY[rng.random_range(0..LIKELY.len())] };
            bytes[rng.random_range(0..good.len())] = byte;
        }
        bytes
    });
    for bytes in (0..good.len()).map(|length| good[..length].to_vec()).chain(changed) {
        let Ok(model) = parse(&bytes, &mut Remarks::new()) else { continue };
        let mesh = &model.parts[0].mesh;
        assert_eq!(mesh.normals().len(), mesh.positions().len());
        let outline = Outline::of(mesh, Creases::Usual);
        assert!(mesh.normals().iter().chain(&outline.normals).all(|normal| normal.is_normalized()), "{bytes:?}");
        assert!(corners(&model).as_flattened().iter().all(|corner| corner.is_finite()), "{bytes:?}");
    }
}
