//! Meshes and volumes as they stand in a scene.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

use super::{Color, ShownIn, TransferPoints, choice, table};
use crate::data::{Basis, RayMode, ScalarType, TransferFunction};

table! {
    /// A mesh file, its place, its motion and its material.
    MeshObject {
        /// The file.
        path: PathBuf = PathBuf::new(),
        /// Where the file's origin goes.
        position: DVec3 = DVec3::ZERO,
        /// Degrees about fixed X, then Y, then Z.
        rotation: DVec3 = DVec3::ZERO,
        /// The scale, about the file's origin.
        scale: Scale = Scale::Uniform(1.0),
        /// Where the mesh appears: the world, the mirror, or both.
        shown_in: ShownIn = ShownIn::Both,
        /// The angular velocity, in degrees a second, added to `rotation`.
        spin: DVec3 = DVec3::ZERO,
        /// The amplitude of an oscillation in position, which follows sin(2π · time / `period`).
        sway: DVec3 = DVec3::ZERO,
        /// The amplitude of the same oscillation in size, as a fraction of `scale`.
        pulse: f64 = 0.0,
        /// The period of `sway` and `pulse`, in seconds.
        period: f64 = 4.0,
        /// Whether the mesh is drawn. The camera is fitted to it either way.
        visible: bool = true,
        /// Whether a mirror that shows contours leaves the mesh out, as suits a floor or a backdrop.
        scenery: bool = false,
        /// Shaded, drawn as lines, or both.
        style: Style = Style::Shaded,
        /// The diffuse colour (`Id` in Phong's formula), by default the file's. It tints vertex colours and textures.
        color: Option<Color> = None,
        /// Shows `color` as it is, whatever the light.
        unlit: bool = false,
        /// The ambient colour (`ka·Ia`). The default is 0.2 × `color`.
        ambient: Option<Color> = None,
        /// The diffuse coefficient `kd`.
        diffuse: f32 = 0.8,
        /// The specular coefficient `ks`.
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
        /// The ramp's direction, in the file's coordinates. The ramp spans the mesh's whole extent along it.
        axis: DVec3 = DVec3::Y,
        /// The colour at the far end (`Id2`).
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
        /// The scale, about the file's origin.
        scale: Scale = Scale::Uniform(1.0),
        /// Whether the volume is drawn. The camera is fitted to it either way.
        visible: bool = true,
        /// Where the volume appears: the world, the mirror, or both.
        shown_in: ShownIn = ShownIn::Both,
        /// A preset's name, or a transfer function's file. The default is `auto`, `grey` or `solid`, depending on
        /// `mode`. On a light background, `ink` replaces the default `grey`.
        transfer: Option<PathBuf> = None,
        /// Whether to stretch a normalised ParaView preset over the values, and to read 3D Slicer's opacities per mm.
        fit_transfer: bool = true,
        /// The transfer function as explicit points, which overrides `transfer`.
        points: Option<TransferPoints> = None,
        /// How the samples along a ray make a pixel.
        mode: Mode = Mode::Composite,
        /// The isosurface's value. The default is where the transfer function starts to be solid.
        iso: Option<f32> = None,
        /// Whether the volume is lit by its gradient. A maximum intensity projection (MIP) is never lit.
        shade: bool = true,
        /// The distance between samples, in voxels. A file that leaves it out gets [`VolumeObject::AUTOMATIC_STEP`].
        #[serde(deserialize_with = "stated_step", skip_serializing_if = "is_automatic")]
        step: f64 = VolumeObject::AUTOMATIC_STEP,
        /// The number of planes spread over the box's depth, which overrides `step`.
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
        /// For DICOM and TIFF, a series' number, UID or name; for VTK, an array's name. The default is the largest.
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
        /// Each sample is blended over those behind it.
        Composite = "composite",
        /// A maximum intensity projection (MIP): the colour × opacity of the greatest sample.
        Mip = "mip",
        /// An opaque isosurface, where the values first reach `iso`.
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

/// Converts Euler angles, in degrees about fixed X, then Y, then Z, to a rotation.
pub(super) fn turn(degrees: DVec3) -> DQuat {
    let DVec3 { x, y, z } = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::XYZEx, x, y, z)
}

impl MeshObject {
    /// Whether the main view shows it.
    pub(crate) fn is_in_world(&self) -> bool {
        self.visible && self.shown_in.world()
    }

    /// The mesh at `path`, with default settings.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// The transform from the file's coordinates to the world's, at `time`.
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
    /// Whether the main view shows it.
    pub(crate) fn is_in_world(&self) -> bool {
        self.visible && self.shown_in.world()
    }

    /// The value of `step` that means one voxel, or less where one voxel would miss a thin sheet.
    pub const AUTOMATIC_STEP: f64 = 0.0;

    /// The volume at `path`, with default settings.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// The preset that the volume is drawn with, or `None` if `transfer` names something else.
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
            // The other modes use an opacity as it is, not per unit of length.
            Basis::Length(_) => self.fit_transfer && self.mode == Mode::Composite,
        }
    }

    pub(crate) fn ray_mode(&self) -> RayMode {
        match self.mode {
            Mode::Composite => RayMode::Composite,
            Mode::Mip => RayMode::Mip,
            Mode::Iso => RayMode::Isosurface(self.iso),
        }
    }

    /// The distance between sampling planes, in voxels, unless `slices` is set.
    pub(crate) fn plane_spacing(&self) -> f64 {
        if is_automatic(&self.step) { 1.0 } else { self.step }
    }

    /// Whether extra samples may be taken between the planes.
    pub(crate) fn is_sampled_adaptively(&self) -> bool {
        is_automatic(&self.step) && self.slices.is_none()
    }

    /// Whether the volume is lit by its gradient.
    pub(crate) fn is_lit(&self) -> bool {
        self.shade && self.mode != Mode::Mip
    }

    /// The transform from the file's coordinates to the world's.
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
