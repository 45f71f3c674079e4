//! A folder of `src` imports only from those above it, each outside crate stays in its own layers, and the
//! passes and the viewer have no import cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 11] =
    ["data", "scene", "formats", "assets", "gpu", "graph", "passes", "render", "export", "cli", "viewer"];

/// The first layer that may use each crate. A name covers its family, as `egui` does `egui_wgpu`.
const CRATES: [(&str, &str); 5] =
    [("wgpu", "gpu"), ("naga", "gpu"), ("clap", "cli"), ("winit", "viewer"), ("egui", "viewer")];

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
    let mut seen = BTreeSet::new();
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
        ("use crate::passes::{View, cli};", &["passes"][..]),
        ("use crate::{Error, gpu::{Gpu, cli},\n Renderer};\nfn f(a: u8, cli: u8) {}", &["gpu", "render"]),
        ("let x = super::super::export::write_png(); super::passes::f();", &["export"]),
        ("fn f(state: egui_winit::State, format: wgpu::TextureFormat)", &["viewer", "gpu"]),
        ("/// See [`Assets`](crate::Assets).", &[]),
    ] {
        assert_eq!(layers_used(source, 2), expected, "{source}");
    }
}

/// Every path that `tokens` start with: one, or one for each name in a group.
fn paths<'a>(tokens: &mut &[&'a str], prefix: Vec<&'a str>) -> Vec<Vec<&'a str>> {
    let first = *tokens.split_off_first().unwrap();
    if first == "{" {
        let mut all = Vec::new();
        while tokens[0] != "}" {
            all.extend(paths(tokens, prefix.clone()));
            *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
        }
        *tokens = &tokens[1..];
        return all;
    }
    let path = [prefix, vec![first]].concat();
    let Some(rest) = tokens.strip_prefix(&[":", ":"]) else { return vec![path] };
    *tokens = rest;
    paths(tokens, path)
}

/// The paths from the crate's root that the module `own` names, outside its tests.
fn imports<'a>(source: &'a str, own: &[&'a str]) -> Vec<Vec<&'a str>> {
    let tokens = tokens(source.split("mod tests {").next().unwrap());
    let starts_path = |&at: &usize| {
        tokens[at..].get(1..3) == Some(&[":", ":"])
            && tokens[at - 1] != ":"
            && (tokens[at - 1] == "use" || ["crate", "super", "self"].contains(&tokens[at]))
    };
    let from_root = |path: Vec<&'a str>| {
        path.into_iter().fold(own.to_vec(), |mut whole, name| {
            match name {
                "crate" => whole.clear(),
                "super" => _ = whole.pop(),
                "self" => {}
                _ => whole.push(name),
            }
            whole
        })
    };
    (1..tokens.len()).filter(starts_path).flat_map(|at| paths(&mut &tokens[at..], Vec::new())).map(from_root).collect()
}

/// The modules that are in an import cycle, or import one. Two modules are compared as the entries of the folder that
/// holds both, so that folders cannot import each other either.
fn in_cycles(sources: &BTreeMap<Vec<&str>, String>) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for (own, source) in sources {
        for mut path in imports(source, own) {
            while !sources.contains_key(&path) && path.pop().is_some() {}
            let shared = own.iter().zip(&path).take_while(|(a, b)| a == b).count();
            let entry = |path: &[&str]| path.get(..=shared).map_or(path.join("/") + "/mod.rs", |path| path.join("/"));
            if shared > 0 && path != *own {
                edges.insert((entry(own), entry(&path)));
            }
        }
    }
    while let Some(leaf) = edges.iter().find(|edge| edges.iter().all(|other| other.0 != edge.1)).cloned() {
        edges.remove(&leaf);
    }
    edges.into_iter().map(|(from, to)| format!("{from} imports {to}")).collect()
}

#[test]
fn the_passes_and_the_viewer_have_no_import_cycle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ["passes", "viewer"].map(|folder| files_under(&root.join(folder))).concat();
    let mut sources = BTreeMap::new();
    for file in &files {
        let names = file.strip_prefix(&root).unwrap().iter().map(|name| name.to_str().unwrap().trim_end_matches(".rs"));
        sources.insert(Vec::from_iter(names.filter(|name| *name != "mod")), fs::read_to_string(file).unwrap());
    }
    sources.retain(|module, _| !module.contains(&"tests"));
    assert_eq!(in_cycles(&sources), [""; 0]);

    let state = sources.get_mut(&vec!["viewer", "state", "history"]).unwrap();
    *state = format!("use crate::viewer::{{panels::form::Form, widgets}};{state}");
    assert!(in_cycles(&sources).contains(&"viewer/state imports viewer/panels".into()));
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
