//! Meshes, a sky and volumes made by formula. Scenes name them as `builtin:NAME`.

mod dome;
mod dusk;
mod field;
mod figure;
mod frame;
mod nautilus;
mod noise;
mod shapes;
mod surface;
mod terrace;

use std::path::Path;

pub(crate) use frame::mirror_frame;

use crate::data::{Mesh, Model, Sky, TransferFunction, Volume};
use crate::{Error, Result};

type Catalogue<T> = &'static [(&'static str, fn() -> T)];

const MESHES: Catalogue<Mesh> = &[
    ("bowl", shapes::bowl),
    ("dais", terrace::dais),
    ("figure", figure::statue),
    ("knot", shapes::knot),
    ("pedestal", terrace::pedestal),
    ("plinth", shapes::plinth),
    ("pod", shapes::pod),
    ("ring", shapes::ring),
    ("shell", shapes::shell),
    ("sphere", shapes::sphere),
    ("star", shapes::star),
    ("terrace", terrace::terrace),
    ("vase", shapes::vase),
];

pub(super) fn name_of(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix("builtin:")
}

/// Generates the built-in asset that `path` names. Returns `None` if `path` is an ordinary file path.
fn make<T>(path: &Path, catalogue: Catalogue<T>) -> Option<Result<T>> {
    let name = name_of(path)?;
    let known = || catalogue.iter().map(|entry| entry.0).collect::<Vec<_>>().join(", ");
    let made = catalogue.iter().find(|entry| entry.0 == name).map(|entry| entry.1());
    Some(made.ok_or_else(|| Error::file(path, format!("nothing of this kind is built in but {}", known()))))
}

pub(super) fn model(path: &Path) -> Option<Result<Model>> {
    make(path, MESHES).map(|mesh| mesh.map(Model::from))
}

pub(super) fn sky(path: &Path) -> Option<Result<Sky>> {
    make(path, &[("dusk", dusk::sky)])
}

pub(super) fn volume(path: &Path) -> Option<Result<Volume>> {
    make(path, &[("figure-scan", figure::scan), ("nautilus", nautilus::volume)])
}

pub(super) fn transfer(path: &Path) -> Option<Result<TransferFunction>> {
    make(path, &[("anatomy", figure::transfer), ("nacre", nautilus::transfer)])
}
