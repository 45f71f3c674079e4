//! Feeds the readers a file whose kind the first byte picks.

#![no_main]
#![allow(dead_code, unused_imports, unused_macros)]

#[path = "../../src/data/mod.rs"]
mod data;
#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/formats/mod.rs"]
mod formats;

use std::sync::LazyLock;

use error::{Error, Result};
use formats::Kind;

/// Names the material library that is tried.
const OBJ: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nusemtl m\nf 1/1 2/1 3/1\n";

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("user.obj"), OBJ).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&kind, bytes)) = input.split_first() else { return };
    let Some(ending) = include_str!("../endings.txt").lines().nth(kind.into()) else { return };
    let path = FOLDER.path().join(format!("a{ending}"));
    std::fs::write(&path, bytes).unwrap();
    match formats::kind_of(&path) {
        Ok(Kind::Mesh) => {
            _ = formats::read_model(&path, &mut Vec::new());
            _ = formats::read_vertex_values(&path, &mut Vec::new());
        }
        Ok(Kind::Volume) => {
            let volume = formats::read_volume(&path, &Default::default(), &mut Vec::new());
            _ = volume.map(|volume| data::TransferFunction::automatic(&volume));
        }
        _ if ending == ".mtl" => _ = formats::read_model(&path.with_file_name("user.obj"), &mut Vec::new()),
        _ => _ = formats::read_transfer(&path),
    }
    std::fs::remove_file(path).unwrap();
});
