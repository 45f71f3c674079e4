//! Readers: one file for each format, from bytes to data, with errors that say where the fault lies.
//!
//! A format's parser returns a bare cause, such as "line 3: …"; the function that opened the file adds its name.

mod binary;
mod byu;
mod camera;
mod color_space;
mod file;
mod geometry;
mod light;
mod numbers;
mod obj;
mod paraview;
mod ply;
mod polygons;
mod raw;
mod scanner;
mod sky;
#[cfg(test)]
mod testing;

use std::fmt::Display;
use std::path::Path;

pub use camera::{CameraFile, read_camera};
pub use file::read_text;
pub use light::{LightFile, read_light};
pub use raw::VolumeOptions;
pub use sky::read_sky;

use crate::data::{Model, TransferFunction, Volume};
use crate::{Error, Result};

/// Warnings and assumptions for the user, each a whole sentence that starts with the file's name.
pub type Notes = Vec<String>;

/// A parser's result: the error is the place and the cause, without the file's name.
type Parsed<T> = Result<T, String>;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// For [`read_model`].
    Mesh,
    /// For [`read_volume`].
    Volume,
    /// A scene file.
    Scene,
}

#[derive(Clone, Copy)]
enum Reader {
    Mesh(fn(&[u8], &mut Remarks) -> Parsed<Model>),
    Volume(fn(&Path, &VolumeOptions, &mut Remarks) -> Parsed<Volume>),
    Scene,
}

/// Every file that opens, by the end of its name.
const READERS: &[(&str, Reader)] = &[
    (".byu", Reader::Mesh(byu::parse)),
    (".obj", Reader::Mesh(obj::parse)),
    (".ply", Reader::Mesh(ply::parse)),
    (".raw", Reader::Volume(raw::read)),
    (".raw.gz", Reader::Volume(raw::read)),
    (".toml", Reader::Scene),
];

impl Reader {
    fn kind(self) -> Kind {
        match self {
            Self::Mesh(_) => Kind::Mesh,
            Self::Volume(_) => Kind::Volume,
            Self::Scene => Kind::Scene,
        }
    }

    fn of(path: &Path) -> Result<Self> {
        let refuse = |cause: &dyn Display| Error::file(path, format!("{cause}; {}", what_opens()));
        if path.metadata().map_err(|error| refuse(&file::describe(error)))?.is_dir() {
            return Err(refuse(&"this is a folder"));
        }
        let name = file::lowercase_name(path);
        let known = READERS.iter().find(|(ending, _)| name.ends_with(ending));
        known.map(|&(_, reader)| reader).ok_or_else(|| refuse(&"this kind of file is not known"))
    }
}

fn endings(kind: Kind) -> String {
    let of_kind = READERS.iter().filter(|(_, reader)| reader.kind() == kind);
    of_kind.map(|&(ending, _)| ending).collect::<Vec<_>>().join(", ")
}

fn what_opens() -> String {
    let [meshes, volumes, scenes] = [Kind::Mesh, Kind::Volume, Kind::Scene].map(endings);
    format!("lampyr opens meshes ({meshes}), volumes ({volumes}) and scenes ({scenes})")
}

/// What a parser has to say about its file: sentences that lack only their subject, such as "has no faces."
type Remarks = Vec<String>;

/// Runs a parser, and puts the file's name before its error or its remarks.
fn naming<T>(path: &Path, notes: &mut Notes, parse: impl FnOnce(&mut Remarks) -> Parsed<T>) -> Result<T> {
    let mut remarks = Remarks::new();
    let value = parse(&mut remarks).map_err(|cause| Error::file(path, cause))?;
    notes.extend(remarks.iter().map(|remark| format!("{} {remark}", path.display())));
    Ok(value)
}

/// Tells from its name what an existing file holds.
pub fn kind_of(path: &Path) -> Result<Kind> {
    Reader::of(path).map(Reader::kind)
}

/// Reads a BYU, OBJ or PLY file.
pub fn read_model(path: &Path, notes: &mut Notes) -> Result<Model> {
    let Reader::Mesh(parse) = Reader::of(path)? else {
        return Err(Error::file(path, format!("this is not a mesh ({})", endings(Kind::Mesh))));
    };
    naming(path, notes, |remarks| parse(&file::read_filled(path)?, remarks))
}

/// Reads a raw volume. Given [`VolumeOptions::dims`], a file of an unknown kind is taken for one too.
pub fn read_volume(path: &Path, options: &VolumeOptions, notes: &mut Notes) -> Result<Volume> {
    let read = match Reader::of(path) {
        Ok(Reader::Volume(read)) => read,
        Ok(_) => return Err(Error::file(path, format!("this is not a volume ({})", endings(Kind::Volume)))),
        Err(_) if options.dims.is_some() && path.is_file() => raw::read,
        Err(error) => return Err(error),
    };
    naming(path, notes, |remarks| read(path, options, remarks))
}

/// Reads a ParaView `.json` preset, whose points are in data values.
pub fn read_transfer(path: &Path) -> Result<TransferFunction> {
    file::parse_text(path, paraview::parse)
}

#[cfg(test)]
mod tests {

    use super::testing::{Saved, assert_fails};
    use super::*;

    #[test]
    fn names_tell_kinds_in_any_case() {
        for (name, kind) in
            [("A.PLY", Kind::Mesh), ("a.b.obj", Kind::Mesh), ("a.Raw.GZ", Kind::Volume), ("a.toml", Kind::Scene)]
        {
            assert_eq!(kind_of(&Saved::new(name, "").path).unwrap(), kind);
        }
    }

    #[test]
    fn missing_and_unknown_files_are_told_what_opens() {
        assert_fails(kind_of(Path::new("absent.ply")), "absent.ply: there is no such file; lampyr opens meshes (.byu");
        assert_fails(kind_of(&Saved::new("a.doc", "").path), "a.doc: this kind of file is not known; lampyr opens");
        assert_fails(read_model(&Saved::new("a.obj", "").path, &mut Notes::new()), "a.obj: the file is empty");
    }

    #[test]
    fn notes_start_with_the_files_name() {
        let (saved, mut notes) = (Saved::new("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2"), Notes::new());
        read_model(&saved.path, &mut notes).unwrap();
        let remark = "has lines, points or free-form surfaces; only its faces are drawn.";
        assert_eq!(notes, [format!("{} {remark}", saved.path.display())]);
    }

    #[test]
    fn text_is_read_as_editors_save_it() {
        for bytes in testing::resaved("é = 1") {
            assert_eq!(
                read_text(&Saved::new("a.toml", bytes).path).unwrap().split_whitespace().collect::<String>(),
                "é=1"
            );
        }
    }
}
