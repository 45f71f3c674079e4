//! Opening files, and comparing what comes out.

use std::fmt::Debug;
use std::io::Cursor;
use std::path::Path;

use lampyr::Result;
use lampyr::data::{Mesh, Model, Volume, Voxels};
use lampyr::formats::{Notes, VolumeOptions, read_model, read_volume};
use lampyr::glam::{DAffine3, Vec3};
use lampyr::image::{ImageFormat, Rgba, RgbaImage};

pub use crate::write::volumes::Phantom;
pub use crate::write::{Folder, gzip, joined};

pub fn phantom() -> Phantom {
    Phantom::new([5, 4, 3])
}

pub fn open_with(path: &Path, options: VolumeOptions) -> Result<(Volume, Notes)> {
    let mut notes = Notes::new();
    Ok((read_volume(path, &options, &mut notes)?, notes))
}

pub fn open(path: &Path) -> Result<(Volume, Notes)> {
    open_with(path, VolumeOptions::default())
}

pub fn open_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<(Volume, Notes)> {
    open(&Folder::new().save(name, bytes))
}

pub fn open_frame(path: &Path, frame: u32) -> Result<(Volume, Notes)> {
    open_with(path, VolumeOptions { frame: Some(frame), ..Default::default() })
}

pub fn open_model(path: &Path) -> Result<(Model, Notes)> {
    let mut notes = Notes::new();
    Ok((read_model(path, &mut notes)?, notes))
}

pub fn model_of(name: &str, bytes: impl AsRef<[u8]>) -> Result<Model> {
    Ok(open_model(&Folder::new().save(name, bytes))?.0)
}

pub fn real_values(volume: &Volume) -> Vec<f32> {
    let stored = match volume.voxels() {
        Voxels::U8(values) => floats(values),
        Voxels::I16(values) => floats(values),
        Voxels::U16(values) => floats(values),
        Voxels::F32(values) => values.clone(),
    };
    stored.into_iter().map(|stored| volume.real(stored)).collect()
}

pub fn open_channel(path: &Path, channel: u32) -> Vec<f32> {
    real_values(&open_with(path, VolumeOptions { channel: Some(channel), ..Default::default() }).unwrap().0)
}

/// The values of a mesh's property.
pub fn property<'a>(mesh: &'a Mesh, name: &str) -> &'a [f64] {
    &mesh.properties().iter().find(|property| property.name == name).unwrap().values
}

/// The colour of each triangle, whose corners must agree on it.
pub fn face_colors(mesh: &Mesh) -> Vec<[u8; 4]> {
    let color = |triangle: &[u32; 3]| {
        let [first, second, third] = triangle.map(|vertex| mesh.colors().unwrap()[vertex as usize]);
        assert!(first == second && second == third);
        first
    };
    mesh.triangles().iter().map(color).collect()
}

pub fn unhex(text: &str) -> Vec<u8> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()).collect()
}

pub fn floats<T: Copy + Into<f32>>(values: &[T]) -> Vec<f32> {
    values.iter().map(|&value| value.into()).collect()
}

#[track_caller]
pub fn assert_placed(volume: &Volume, expected: DAffine3) {
    assert!(volume.world_from_voxel().abs_diff_eq(expected, 1e-5), "{} is not {expected}", volume.world_from_voxel());
}

/// The volume is `phantom`, in its place. Returns the notes as one text.
#[track_caller]
pub fn assert_holds(opened: Result<(Volume, Notes)>, phantom: &Phantom) -> String {
    let (volume, notes) = opened.unwrap();
    assert_eq!(volume.size().as_usizevec3().to_array(), phantom.size);
    assert_eq!(real_values(&volume), floats(&phantom.values));
    assert_placed(&volume, phantom.placement);
    notes.concat()
}

/// As [`assert_holds`], and there is nothing to remark on.
#[track_caller]
pub fn assert_is(opened: Result<(Volume, Notes)>, phantom: &Phantom) {
    assert_eq!(assert_holds(opened, phantom), "");
}

#[track_caller]
pub fn assert_says(text: impl AsRef<str>, expected: &str) {
    assert!(text.as_ref().contains(expected), "`{}` lacks `{expected}`", text.as_ref());
}

#[track_caller]
pub fn assert_fails(result: Result<impl Debug>, expected: &str) {
    assert_says(result.unwrap_err().to_string(), expected);
}

/// Each triangle's corners, in the model's space.
pub fn corners(model: &Model) -> Vec<[Vec3; 3]> {
    let of_part = |part: &lampyr::data::Part| {
        let place = |vertex: u32| part.model_from_mesh.transform_point3(part.mesh.positions()[vertex as usize].into());
        part.mesh.triangles().iter().map(|triangle| triangle.map(|vertex| place(vertex).as_vec3())).collect::<Vec<_>>()
    };
    model.parts.iter().flat_map(of_part).collect()
}

/// Two pixels, the second of them faint.
pub fn swatch() -> RgbaImage {
    RgbaImage::from_fn(2, 1, |x, _| Rgba([10, 20, 30, [255, 100][x as usize]]))
}

pub fn png(picture: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}
