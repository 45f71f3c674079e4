//! Readers: one file for each format, from bytes to data, with errors that say where the fault lies.
//!
//! A format's parser returns a bare cause, such as "line 3: …"; the function that opened the file adds its name.

mod io;
mod mesh;
mod presets;
#[cfg(test)]
mod testing;
mod volume;
mod vtk;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub(crate) use io::file::read_text;
pub(crate) use io::progress::Progress;
use io::{Neighbours, file, quote, stream};
use mesh::{byu, freesurfer, gifti, gltf, obj, off, ply, stl, three_mf};
pub(crate) use presets::camera::{CameraFile, read_camera};
pub(crate) use presets::light::read_light;
pub(crate) use presets::paraview::paraview_preset;
pub use presets::sky::read_sky;
pub(crate) use presets::sky::read_sky_with_files;
pub use presets::transfer::read_transfer;
pub(crate) use presets::transfer::{basis_by_name, read_transfer_with_basis};
pub use volume::VolumeOptions;
#[cfg(feature = "dicom")]
use volume::dicom;
use volume::{Reading, metaimage, mgh, nifti, npy, nrrd, raw, slice_folder, tiff};

use crate::data::{Model, Property, Volume};
use crate::{Error, Result};

/// Warnings and assumptions for the user, each a whole sentence that starts with the file's name.
pub type Notes = Vec<String>;

/// A value that was read, and the other files that it came from: textures, slices or a header's data.
pub(crate) type WithFiles<T> = (T, Vec<PathBuf>);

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
    /// Takes the file's bytes, and the means to find the files that it names.
    Mesh(fn(&[u8], &Neighbours, &mut Remarks) -> Parsed<Model>),
    /// A volume's reader, with the options that it uses besides `frame` and `channel`.
    Volume(fn(&mut Reading) -> Parsed<Volume>, &'static [&'static str]),
    Scene,
}

const RAW: Reader = Reader::Volume(raw::read, &["dims", "type", "spacing"]);
#[cfg(feature = "dicom")]
const DICOM: Reader = Reader::Volume(dicom::read, &["series"]);
const VTK_IMAGE: Reader = Reader::Volume(vtk::read_image, &["series"]);
const FREESURFER: Reader = Reader::Mesh(freesurfer::parse);

/// The error for a file that [`read_vertex_values`] reads, where a mesh is wanted.
const ONLY_VALUES: &str = "it holds values for the vertices of a surface, but no surface; open the surface's own file";

/// The reader for each file name ending.
const READERS: &[(&[&str], Reader)] = &[
    (&[".byu"], Reader::Mesh(|bytes, _, remarks| byu::parse(bytes, remarks))),
    (&[".obj"], Reader::Mesh(obj::parse)),
    (&[".ply"], Reader::Mesh(ply::parse)),
    (&[".stl"], Reader::Mesh(|bytes, _, remarks| stl::parse(bytes, remarks))),
    (&[".gltf", ".glb"], Reader::Mesh(gltf::parse)),
    (&[".off"], Reader::Mesh(|bytes, _, remarks| off::parse(bytes, remarks))),
    (&[".3mf"], Reader::Mesh(|bytes, _, remarks| three_mf::parse(bytes, remarks))),
    (&[".vtp", ".vtu", ".vtk"], Reader::Mesh(|bytes, _, remarks| vtk::parse_surface(bytes, remarks))),
    (&[".gii"], Reader::Mesh(gifti::parse)),
    #[cfg(feature = "dicom")]
    (&[".dcm"], DICOM),
    #[cfg(feature = "dicom")]
    (&[".zip"], Reader::Volume(dicom::read_zip, &["series"])),
    (&[".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz"], Reader::Volume(nifti::read, &[])),
    (&[".nrrd", ".nhdr"], Reader::Volume(nrrd::read, &[])),
    (&[".mha", ".mhd"], Reader::Volume(metaimage::read, &[])),
    (&[".tif", ".tiff"], Reader::Volume(tiff::read, &["spacing", "series"])),
    (&[".mgh", ".mgz", ".mgh.gz"], Reader::Volume(mgh::read, &[])),
    (&[".vti", ".vtk"], VTK_IMAGE),
    (&[".npy"], Reader::Volume(npy::read, &["spacing"])),
    (&[".raw", ".raw.gz"], RAW),
    (&[".toml"], Reader::Scene),
];

impl Reader {
    fn kind(self) -> Kind {
        match self {
            Self::Mesh(_) => Kind::Mesh,
            Self::Volume(..) => Kind::Volume,
            Self::Scene => Kind::Scene,
        }
    }

    fn of(path: &Path) -> Result<Self> {
        let refuse = |cause: &dyn Display| Error::file(path, format!("{cause}; {}", what_opens()));
        let is_folder = path.metadata().map_err(|error| refuse(&file::describe(error)))?.is_dir();
        let name = file::lowercase_name(path);
        let known = READERS.iter().find(|(endings, reader)| {
            let name = if reader.kind() == Kind::Mesh { name.trim_end_matches(".gz") } else { &name };
            endings.iter().any(|ending| name.ends_with(ending))
        });
        // Some scanners call their DICOM files `.img`.
        #[cfg(feature = "dicom")]
        if !is_folder && (known.is_none() || name.ends_with(".img")) && dicom::is_dicom(path) {
            return Ok(DICOM);
        }
        match known {
            _ if is_folder => Ok(Reader::Volume(read_folder, &["series", "spacing"])),
            _ if name.ends_with(".vtk") && vtk::holds_image(path) => Ok(VTK_IMAGE),
            Some(&(_, reader)) => Ok(reader),
            None if name.ends_with(".annot") || freesurfer::is_freesurfer(path) => Ok(FREESURFER),
            None if file::is_archive(path) => Err(Error::file(path, format!("this is an archive; {}", file::UNPACK))),
            None => Err(match hint_for(&name) {
                Some(hint) => refuse(&format_args!("if this is {hint}")),
                None => refuse(&"this kind of file is not known"),
            }),
        }
    }
}

/// A folder with DICOM files in it may hold pictures too, such as screenshots, so DICOM comes first.
fn read_folder(reading: &mut Reading) -> Parsed<Volume> {
    #[cfg(feature = "dicom")]
    if let Some(volume) = dicom::read_if_any(reading)? {
        if reading.options.spacing.is_some() {
            reading.remark("is of a kind for which the `spacing` option does nothing.");
        }
        return Ok(volume);
    }
    slice_folder::read(reading)
}

/// What a file of this name probably is, and how to use it.
fn hint_for(name: &str) -> Option<&'static str> {
    match name.rsplit_once('.')?.1 {
        "cfg" => Some("a camera file, name it with the `camera` option"),
        "txt" => Some("a light file, name it with the `light` option"),
        "json" | "vp" | "dat" => Some("a transfer function, name it with the `transfer` option"),
        "npz" => Some("a set of NumPy arrays, save one of them with `numpy.save`"),
        "vtr" | "vts" | "vtm" | "pvti" | "pvtp" | "pvtu" => {
            Some("a VTK dataset, save it as one .vti, .vtp or .vtu file")
        }
        _ => None,
    }
}

fn endings(kind: Kind) -> String {
    let of_kind = READERS.iter().filter(|(_, reader)| reader.kind() == kind);
    of_kind.map(|(endings, _)| endings.join(", ")).collect::<Vec<_>>().join(", ")
}

fn what_opens() -> String {
    let [meshes, volumes, scenes] = [Kind::Mesh, Kind::Volume, Kind::Scene].map(endings);
    format!("lampyr opens meshes ({meshes} and FreeSurfer's), volumes ({volumes}) and scenes ({scenes})")
}

/// A parser's warnings: sentences whose subject, the file's name, is added later, such as "has no faces."
type Remarks = Vec<String>;

/// A remark that the parts of a file with these `names` are not read, or `None` if there are no names.
fn not_read(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    const MOST_NAMED: usize = 8;
    let mut names = names.into_iter().map(|name| quote(name.as_ref().as_bytes()));
    let mut listed: Vec<_> = names.by_ref().take(MOST_NAMED).collect();
    if names.next().is_some() {
        listed.push("and more".into());
    }
    (!listed.is_empty()).then(|| format!("holds data that is not read: {}.", listed.join(", ")))
}

/// Runs a parser, and puts the file's name before its error or its remarks.
fn run_parser<T>(
    path: &Path,
    notes: &mut Notes,
    parse: impl FnOnce(&Neighbours, &mut Remarks) -> Parsed<T>,
) -> Result<WithFiles<T>> {
    let (neighbours, mut remarks) = (Neighbours::of(path), Remarks::new());
    let value = parse(&neighbours, &mut remarks).map_err(|cause| Error::file(path, cause))?;
    let files = neighbours.finish(&mut remarks);
    notes.extend(remarks.iter().map(|remark| format!("{} {remark}", path.display())));
    Ok((value, files))
}

/// Tells what an existing file holds: from its name or, for DICOM, its content. A folder is taken for a volume.
pub fn kind_of(path: &Path) -> Result<Kind> {
    Reader::of(path).map(Reader::kind)
}

/// Whether `path` is one DICOM file, and so stands for its whole series.
#[cfg_attr(not(feature = "dicom"), expect(unused_variables))]
pub(crate) fn is_dicom_slice(path: &Path) -> bool {
    #[cfg(feature = "dicom")]
    return kind_of(path) == Ok(Kind::Volume) && dicom::is_dicom(path);
    #[cfg(not(feature = "dicom"))]
    false
}

/// Reads a BYU, OBJ, PLY, STL, glTF, OFF, 3MF, VTK, GIFTI or FreeSurfer file, which may be gzipped.
pub fn read_model(path: &Path, notes: &mut Notes) -> Result<Model> {
    Ok(read_model_with_progress(path, notes, &Progress::default())?.0)
}

pub(crate) fn read_model_with_progress(
    path: &Path,
    notes: &mut Notes,
    progress: &Progress,
) -> Result<WithFiles<Model>> {
    let Reader::Mesh(parse) = Reader::of(path)? else {
        return Err(Error::file(path, format!("this is not a mesh ({})", endings(Kind::Mesh))));
    };
    run_parser(path, notes, |neighbours, remarks| {
        // Parsing and computing normals count for as much progress as reading does.
        let length = file::length(path)?;
        progress.expect(2 * length);
        parse(&stream::read_whole(path, progress)?, neighbours, remarks).inspect(|_| progress.advance(length))
    })
}

/// Whether `error` says that its file is one for [`read_vertex_values`].
pub(crate) fn holds_only_values(error: &Error) -> bool {
    matches!(error, Error::File { cause, .. } if cause == ONLY_VALUES)
}

/// Reads the values that a GIFTI or FreeSurfer file, such as `lh.thickness`, gives the vertices of some surface.
pub fn read_vertex_values(path: &Path, notes: &mut Notes) -> Result<Vec<Property>> {
    let name = file::lowercase_name(path);
    let name = name.trim_end_matches(".gz").trim_start_matches("lh.").trim_start_matches("rh.");
    let parse = |neighbours: &Neighbours, _: &mut Remarks| {
        let bytes = stream::read_whole(path, &Progress::default())?;
        match name.rsplit_once('.') {
            Some((_, "gii")) => gifti::parse_values(&bytes, neighbours),
            Some((stem, "mgh" | "mgz")) => mgh::parse_values(&bytes, stem),
            Some((stem, "annot")) => Ok(vec![freesurfer::parse_annotation(&bytes, stem)?]),
            _ => Ok(vec![freesurfer::parse_values(&bytes, name)?]),
        }
    };
    Ok(run_parser(path, notes, parse)?.0)
}

/// Reads a folder of DICOM, TIFF or PNG slices, a zip of DICOM, or a DICOM, NIfTI, NRRD, MetaImage, TIFF, FreeSurfer,
/// VTK, NumPy or raw file. Given [`VolumeOptions::dims`], a file of an unknown kind is taken for a raw one.
pub fn read_volume(path: &Path, options: &VolumeOptions, notes: &mut Notes) -> Result<Volume> {
    Ok(read_volume_with_progress(path, options, notes, &Progress::default())?.0)
}

pub(crate) fn read_volume_with_progress(
    path: &Path,
    options: &VolumeOptions,
    notes: &mut Notes,
    progress: &Progress,
) -> Result<WithFiles<Volume>> {
    let reader = match Reader::of(path) {
        // An `.img` file is as often raw voxels as it is half of a NIfTI pair.
        _ if options.dims.is_some() && file::lowercase_name(path).ends_with(".img") => RAW,
        Err(_) if options.dims.is_some() && path.is_file() => RAW,
        reader => reader?,
    };
    let Reader::Volume(read, heeded) = reader else {
        return Err(Error::file(path, format!("this is not a volume ({})", endings(Kind::Volume))));
    };
    run_parser(path, notes, |neighbours, remarks| {
        if path.is_file() && file::length(path)? == 0 {
            return Err(file::EMPTY.into());
        }
        let idle = options.given().filter(|option| !heeded.contains(option));
        remarks.extend(idle.map(|option| format!("is of a kind for which the `{option}` option does nothing.")));
        let mut reading =
            Reading { path, neighbours, options, progress, remarks, metadata: Default::default(), integers: None };
        Ok(read(&mut reading)?.described(reading.metadata, reading.integers))
    })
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
        for name in ["scan.7Z", "scan.tar.gz", "scan.nrrd.gz"] {
            assert_fails(kind_of(&Saved::new(name, "").path), "this is an archive; unzip it, and open what it holds");
        }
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
