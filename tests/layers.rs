//! A folder of `src` imports only from those above it, and each outside crate stays in its own layers.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 10] = ["data", "scene", "formats", "assets", "gpu", "graph", "draw", "render", "export", "app"];

/// The first layer that may use each crate. A name covers its family, as `egui` does `egui_wgpu`.
const CRATES: [(&str, &str); 5] =
    [("wgpu", "gpu"), ("naga", "gpu"), ("winit", "app"), ("egui", "app"), ("clap", "app")];

/// What the crate's root exports from each layer.
const EXPORTS: [(&str, &str); 6] = [
    ("Scene", "scene"),
    ("Assets", "assets"),
    ("Demo", "assets"),
    ("Gpu", "gpu"),
    ("wgpu", "gpu"),
    ("Renderer", "render"),
];

fn rank(layer: &str) -> Option<usize> {
    LAYERS.iter().position(|known| *known == layer)
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

/// Words and single marks, without comments.
fn tokens(source: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = source.lines().flat_map(|line| line.split("//").next().unwrap().split_inclusive(move |c| !is_word(c)));
    let parted =
        pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len())));
    parted.filter(|token| !token.trim().is_empty()).collect()
}

/// The names that follow `crate::`, in a group or alone.
fn first_segments<'a>(path: &[&'a str]) -> Vec<&'a str> {
    let (mut depth, mut names) = (0, vec![path[0]]);
    for pair in path.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match depth {
            0 => break,
            1 if ["{", ","].contains(&pair[0]) => names.push(pair[1]),
            _ => {}
        }
    }
    names
}

/// The layers that `source` needs, where `depth` steps of `super` lead from it to the crate's root.
fn layers_used(source: &str, depth: usize) -> Vec<&'static str> {
    let tokens = tokens(source);
    let to_root = ["super", ":", ":"].repeat(depth);
    let mut used = Vec::new();
    for rest in (0..tokens.len()).map(|index| &tokens[index..]).filter(|rest| rest.get(1..3) == Some(&[":", ":"])) {
        used.extend(CRATES.iter().filter(|entry| rest[0].split('_').next() == Some(entry.0)).map(|entry| entry.1));
        let path = rest.strip_prefix(&["crate", ":", ":"]).or(rest.strip_prefix(&to_root[..]));
        for name in path.map_or(vec![], first_segments) {
            used.extend(LAYERS.iter().find(|layer| **layer == name));
            used.extend(EXPORTS.iter().filter(|entry| entry.0 == name).map(|entry| entry.1));
        }
    }
    used
}

#[test]
fn a_folder_imports_only_from_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut seen = std::collections::BTreeSet::new();
    for file in files_under(&root).into_iter().filter(|file| file.parent() != Some(&root)) {
        let parts: Vec<_> = file.strip_prefix(&root).unwrap().iter().map(|part| part.to_str().unwrap()).collect();
        let own = rank(parts[0]).unwrap_or_else(|| panic!("src/{} has no place among the layers", parts[0]));
        let depth = parts.len() - usize::from(file.ends_with("mod.rs"));
        for used in layers_used(&fs::read_to_string(&file).unwrap(), depth) {
            assert!(rank(used) <= Some(own), "{} uses something that belongs to `{used}`", file.display());
        }
        seen.insert(own);
    }
    assert_eq!(seen.len(), LAYERS.len());
}

#[test]
fn every_form_of_import_is_noticed() {
    for (source, expected) in [
        ("use crate::draw::{View, app};", &["draw"][..]),
        ("use crate::{Error, gpu::{Gpu, app},\n Renderer};\nfn f(a: u8, app: u8) {}", &["gpu", "render"]),
        ("let x = super::super::export::write_png(); super::draw::f();", &["export"]),
        ("fn f(state: egui_winit::State, format: wgpu::TextureFormat)", &["app", "gpu"]),
        ("/// See [`Assets`](crate::Assets).", &[]),
    ] {
        assert_eq!(layers_used(source, 2), expected, "{source}");
    }
}

/// `cargo install --git` looks in every folder that is not hidden, and refuses to choose between two packages.
#[test]
fn the_repository_shows_one_package() {
    let folders = fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap().map(|entry| entry.unwrap().path());
    let is_searched =
        |path: &PathBuf| !path.ends_with("target") && !path.file_name().unwrap().to_string_lossy().starts_with('.');
    let files = folders.filter(is_searched).flat_map(|path| files_under(&path));
    assert_eq!(files.filter(|path| path.ends_with("Cargo.toml")).count(), 1);
}
