//! Meshes and volumes as they stand in a scene.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

use super::{Color, ShownIn, TransferPoints, choice, table};
use crate::data::{Basis, Reading, ScalarType, TransferFunction};

table! {
    /// A mesh file, its place, its motion and its material.
    MeshObject {
        /// The file.
        path: PathBuf = PathBuf::new(),
        /// Where the file's origin goes.
        position: DVec3 = DVec3::ZERO,
        /// Degrees about fixed X, then Y, then Z.
        rotation: DVec3 = DVec3::ZERO,
        /// About the file's origin.
        scale: Scale = Scale::Uniform(1.0),
        /// The world, the mirror, or both.
        shown_in: ShownIn = ShownIn::Both,
        /// Degrees a second, added to `rotation`.
        spin: DVec3 = DVec3::ZERO,
        /// An offset, times sin(2π · time / `period`).
        sway: DVec3 = DVec3::ZERO,
        /// A fraction of `scale`, times the same sine.
        pulse: f64 = 0.0,
        /// Seconds.
        period: f64 = 4.0,
        /// Whether it is drawn at all. The camera is fitted to it either way.
        visible: bool = true,
        /// A mirror that shows contours leaves it out, as suits a floor or a backdrop.
        scenery: bool = false,
        /// Shaded, drawn as lines, or both.
        style: Style = Style::Shaded,
        /// Id, in Phong's formula. Without it, the file's own colour. It tints vertex colours and textures.
        color: Option<Color> = None,
        /// Shows `color` as it is, whatever the light.
        unlit: bool = false,
        /// ka·Ia. Without it, 0.2 × `color`.
        ambient: Option<Color> = None,
        /// kd.
        diffuse: f32 = 0.8,
        /// ks.
        specular: f32 = 0.3,
        /// The specular exponent n.
        shininess: f32 = 32.0,
        /// How much of the sky the surface reflects, from 0 to 1. Grazing views reflect most.
        gloss: f32 = 0.0,
        /// Blends `color` into a second one across the mesh.
        ramp: Option<Ramp> = None,
    }
}

table! {
    /// A linear colour ramp.
    Ramp {
        /// In the file's own coordinates. The ramp runs from the mesh's least extent along it to its greatest.
        axis: DVec3 = DVec3::Y,
        /// Id2: the colour at the far end.
        color: Color = Color::WHITE,
    }
}

table! {
    /// A volume file, its place, and how it is sampled.
    VolumeObject {
        /// The file.
        path: PathBuf = PathBuf::new(),
        /// Where the file's origin goes.
        position: DVec3 = DVec3::ZERO,
        /// Degrees about fixed X, then Y, then Z.
        rotation: DVec3 = DVec3::ZERO,
        /// About the file's origin.
        scale: Scale = Scale::Uniform(1.0),
        /// Whether it is drawn at all. The camera is fitted to it either way.
        visible: bool = true,
        /// The world, the mirror, or both.
        shown_in: ShownIn = ShownIn::Both,
        /// A preset's name, or a transfer function's file. Without it, `auto`, `grey` or `solid`, by `mode`; and
        /// `ink` for `grey` on a light background.
        transfer: Option<PathBuf> = None,
        /// Whether a normalised ParaView preset is stretched over the values, and 3D Slicer's opacities are for a millimetre.
        fit_transfer: bool = true,
        /// In place of `transfer`: the function itself.
        points: Option<TransferPoints> = None,
        /// How the samples along a ray make a pixel.
        mode: Mode = Mode::Composite,
        /// The value of the isosurface. Without it, where the transfer function starts to be solid.
        iso: Option<f32> = None,
        /// Lights it by its gradient. A maximum is never lit.
        shade: bool = true,
        /// The distance between samples, in voxels; or [`VolumeObject::AUTOMATIC_STEP`], which a file gives by having none.
        #[serde(deserialize_with = "stated_step", skip_serializing_if = "is_automatic")]
        step: f64 = VolumeObject::AUTOMATIC_STEP,
        /// In place of `step`: how many planes are spread over the box's depth.
        slices: Option<u32> = None,
        /// Draws the box and the slice polygons themselves.
        outline: bool = false,
        /// For a raw file: voxels along each axis.
        dims: Option<[u32; 3]> = None,
        /// For a raw file: the type of a voxel.
        #[serde(rename = "type")]
        scalar: Option<ScalarType> = None,
        /// For a raw, NumPy or TIFF file: a voxel's length along each axis.
        spacing: Option<DVec3> = None,
        /// For DICOM and TIFF, a series' number, UID or name; for VTK, an array's name. Without it, the largest.
        #[serde(deserialize_with = "number_or_name")]
        series: Option<String> = None,
        /// Which time step, from 1; or which channel, in a file with channels and no time.
        frame: Option<u32> = None,
        /// Which channel, from 1.
        channel: Option<u32> = None,
        /// Without `frame` and `channel`: which of all the file's 3D images, from 1, in the order that they are stored.
        image: Option<u32> = None,
    }
}

fn is_automatic(step: &f64) -> bool {
    *step == VolumeObject::AUTOMATIC_STEP
}

fn stated_step<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match f64::deserialize(deserializer)? {
        step if is_automatic(&step) => {
            Err(serde::de::Error::custom("expected a step above zero (leave it out for an automatic one)"))
        }
        step => Ok(step),
    }
}

fn number_or_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::Integer(number) => Ok(Some(number.to_string())),
        toml::Value::String(name) => Ok(Some(name)),
        _ => Err(serde::de::Error::custom("expected a whole number, or a name in quotes")),
    }
}

choice! {
    /// How a mesh looks.
    Style {
        /// Lit surfaces.
        Shaded = "shaded",
        /// Contours alone.
        Lines = "lines",
        /// Contours over lit surfaces.
        Both = "both",
    }
}

choice! {
    /// How the samples along a ray make a pixel.
    Mode {
        /// Each is blended over those behind it.
        Composite = "composite",
        /// Colour × opacity of the greatest: a maximum intensity projection.
        Mip = "mip",
        /// An opaque surface where the values first reach a given one.
        Iso = "iso",
    }
}

/// One factor, or one for each axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or three numbers")]
#[allow(missing_docs)]
pub enum Scale {
    Uniform(f64),
    Axes(DVec3),
}

impl Scale {
    /// The factor along each axis.
    pub fn factors(self) -> DVec3 {
        match self {
            Self::Uniform(factor) => DVec3::splat(factor),
            Self::Axes(factors) => factors,
        }
    }
}

/// Degrees about fixed X, then Y, then Z.
pub(super) fn turn(degrees: DVec3) -> DQuat {
    let DVec3 { x, y, z } = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::XYZEx, x, y, z)
}

impl MeshObject {
    /// The mesh at `path`, as the file has it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// From the file's coordinates to the world's, at `time`.
    pub fn placement(&self, time: f64) -> DAffine3 {
        let wave = (TAU * time / self.period).sin();
        DAffine3::from_scale_rotation_translation(
            self.scale.factors() * (1.0 + self.pulse * wave),
            turn(self.rotation + self.spin * time),
            self.position + self.sway * wave,
        )
    }

    pub(super) fn is_animated(&self) -> bool {
        self.spin != DVec3::ZERO || self.sway != DVec3::ZERO || self.pulse != 0.0
    }
}

impl VolumeObject {
    /// The `step` that is one voxel, but shorter where that would miss a thin sheet.
    pub const AUTOMATIC_STEP: f64 = 0.0;

    /// The volume at `path`, as the file has it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// The preset that it is drawn with, unless `transfer` names something else.
    pub(crate) fn preset(&self) -> Option<&'static str> {
        match &self.transfer {
            Some(name) => TransferFunction::preset_names().find(|preset| name == Path::new(preset)),
            None => Some(match self.mode {
                Mode::Composite => "auto",
                Mode::Mip => "grey",
                Mode::Iso => "solid",
            }),
        }
    }

    /// Whether a transfer function that is stated in this `basis` is fitted to the volume.
    pub(crate) fn fits(&self, basis: Basis) -> bool {
        match basis {
            Basis::Voxels => false,
            Basis::Table => true,
            Basis::Normalized(_) => self.fit_transfer,
            // The other modes take an opacity as it is, for no length.
            Basis::Length(_) => self.fit_transfer && self.mode == Mode::Composite,
        }
    }

    pub(crate) fn reading(&self) -> Reading {
        match self.mode {
            Mode::Composite => Reading::Blend,
            Mode::Mip => Reading::Maximum,
            Mode::Iso => Reading::Surface(self.iso),
        }
    }

    /// The distance between its planes, in voxels, unless it has `slices`.
    pub(crate) fn plane_spacing(&self) -> f64 {
        if is_automatic(&self.step) { 1.0 } else { self.step }
    }

    /// Whether more samples may be taken between its planes.
    pub(crate) fn is_sampled_adaptively(&self) -> bool {
        is_automatic(&self.step) && self.slices.is_none()
    }

    /// Whether its gradient lights it.
    pub(crate) fn is_lit(&self) -> bool {
        self.shade && self.mode != Mode::Mip
    }

    /// From the file's coordinates to the world's.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale.factors(), turn(self.rotation), self.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotation_is_about_fixed_x_then_y_then_z() {
        assert!((turn(DVec3::new(90.0, 90.0, 0.0)) * DVec3::Y).abs_diff_eq(DVec3::X, 1e-12));
        assert!((turn(DVec3::new(0.0, 90.0, 90.0)) * DVec3::Z).abs_diff_eq(DVec3::Y, 1e-12));
    }

    #[test]
    fn a_quarter_period_in_a_mesh_has_swayed_grown_and_spun_in_full() {
        let (sway, spin) = (DVec3::Y * 3.0, DVec3::Z * 45.0);
        let object =
            MeshObject { sway, spin, pulse: 0.5, period: 8.0, scale: Scale::Uniform(2.0), ..Default::default() };
        assert!(object.placement(2.0).transform_point3(DVec3::X).abs_diff_eq(DVec3::Y * 6.0, 1e-12));
    }
}
