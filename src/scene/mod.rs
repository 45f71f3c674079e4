//! The scene, which files, flags and keys all edit. Saving a scene is serialising it.
//!
//! Each setting is declared once, here, with its meaning and its default. A scene names its data by path;
//! [`Assets`](crate::Assets) holds the data itself.

mod camera;
mod changes;
mod choice;
mod color;
mod fireflies;
mod lines;
mod mirror;
mod objects;
mod points;
mod text;
mod validate;

use std::borrow::Cow;
use std::path::PathBuf;

pub use camera::{Camera, Pose};
pub(crate) use camera::{Extent, Viewpoint};
pub use choice::Choice;
pub(crate) use choice::choice;
pub use color::Color;
pub use fireflies::Fireflies;
use glam::{DVec3, DVec4};
pub use lines::{ContourRule, HiddenLines, Lines};
pub use mirror::{Mirror, Reflection, ShownIn, Shows};
pub use objects::{MeshObject, Mode, Ramp, Scale, Style, VolumeObject};
pub use points::TransferPoints;
use serde::{Deserialize, Serialize};
pub(crate) use validate::{MAX_CLIP_PLANES, MAX_FIREFLIES, MAX_PICTURE_EDGE, MAX_SLICES};

/// The version of the scene format that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// Declares a table of the scene file: its keys, each with a default.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}
use table;

table! {
    /// Everything that a picture depends on, except the data and the size of the render target.
    Scene {
        /// The version of the file format.
        version: u32 = FORMAT_VERSION,
        /// The moment shown, in seconds.
        time: f64 = 0.0,
        /// Planes NX, NY, NZ, D that cut meshes and volumes, keeping the points with N·P ≤ D.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        clip: Vec<DVec4> = Vec::new(),
        /// The picture's size, background and antialiasing.
        picture: Picture = Picture::default(),
        /// The camera.
        camera: Camera = Camera::default(),
        /// The one light.
        light: Light = Light::default(),
        /// A skybox, which covers the background.
        sky: Option<SkyObject> = None,
        /// The augmented mirror.
        mirror: Option<Mirror> = None,
        /// Glowing particles.
        fireflies: Option<Fireflies> = None,
        /// How contours look.
        lines: Lines = Lines::default(),
        /// Which methods draw the scene.
        render: Methods = Methods::default(),
        /// The meshes.
        #[serde(rename = "mesh", skip_serializing_if = "Vec::is_empty")]
        meshes: Vec<MeshObject> = Vec::new(),
        /// The volumes.
        #[serde(rename = "volume", skip_serializing_if = "Vec::is_empty")]
        volumes: Vec<VolumeObject> = Vec::new(),
    }
}

table! {
    /// The picture itself.
    Picture {
        /// The width and height of a written picture. The default is 1280 × 720, or the shape of the camera's `lens`.
        size: Option<[u32; 2]> = None,
        /// What lies behind everything, unless there is a sky.
        background: Color = Color::rgb8(22, 24, 30),
        /// Whether surfaces get four samples for each pixel.
        antialias: bool = true,
        /// Whether to draw a scale bar of a round length. It needs an orthographic view.
        scale_bar: bool = false,
        /// The scale bar's name for the world's unit of length. The default is the unit that the files give.
        unit: Option<String> = None,
        /// Whether to draw a legend of each volume's colours.
        color_bar: bool = false,
    }
}

table! {
    /// A point light.
    Light {
        /// The light's position. Without one, the light follows the camera.
        position: Option<DVec3> = None,
        /// The light's colour (`Is` in Phong's formula).
        color: Color = Color::WHITE,
    }
}

/// A skybox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkyObject {
    /// A panorama, or a folder of six faces named `posx` … `negz`.
    pub path: PathBuf,
}

table! {
    /// Choices that change how a picture is made, not what it shows.
    Methods {
        /// How triangles are rasterised.
        raster: Raster = Raster::Auto,
        /// How the mirror's cubemap is drawn.
        cubemap: CubemapPath = CubemapPath::Auto,
        /// How volumes are drawn.
        engine: Engine = Engine::Auto,
        /// No skipping, culling or reuse: the picture that every shortcut must match.
        exhaustive: bool = false,
    }
}

choice! {
    /// A rasteriser.
    Raster {
        /// Whichever is faster.
        Auto = "auto",
        /// The GPU's own, with a depth buffer.
        Hardware = "hardware",
        /// Scan conversion in a compute pass, with its own z-buffer.
        Scanline = "scanline",
    }
}

choice! {
    /// A way to draw a cubemap's six faces.
    CubemapPath {
        /// Six passes on a software driver; on a GPU, multiview where it works.
        Auto = "auto",
        /// One layered pass.
        Multiview = "multiview",
        /// A pass for each face.
        SixPass = "six-pass",
    }
}

choice! {
    /// A way to draw volumes.
    Engine {
        /// Whichever is faster.
        Auto = "auto",
        /// View-aligned polygons, blended back to front.
        Slices = "slices",
        /// A ray for each pixel, marched from front to back.
        Rays = "rays",
    }
}

const USUAL_SIZE: [u32; 2] = [1280, 720];

/// The scale factor for line widths at this size, so that a large picture looks like the default size enlarged.
pub(crate) fn pixel_scale([width, height]: [u32; 2]) -> f32 {
    let [long, short] = [width.max(height), width.min(height)].map(|edge| edge as f32);
    (long / USUAL_SIZE[0] as f32).min(short / USUAL_SIZE[1] as f32).max(1.0)
}

impl Scene {
    /// The size of a written picture.
    pub fn picture_size(&self) -> [u32; 2] {
        let shaped_like = |[x, y]: [f64; 2]| {
            let scale = (f64::from(USUAL_SIZE[0]) / x.abs()).min(f64::from(USUAL_SIZE[1]) / y.abs());
            [x, y].map(|half| (half.abs() * scale).round().max(1.0) as u32)
        };
        self.picture.size.or(self.camera.lens.map(shaped_like)).unwrap_or(USUAL_SIZE)
    }

    /// Returns the scene as drawn. On a light background, a MIP defaults to the `ink` preset, as white would vanish.
    pub(crate) fn as_drawn(&self) -> Cow<'_, Self> {
        let is_light = self.sky.is_none() && self.picture.background.contrasting() == Color::BLACK;
        let mut as_drawn = Cow::Borrowed(self);
        for (index, volume) in self.volumes.iter().enumerate() {
            if is_light && volume.mode == Mode::Mip && volume.transfer.is_none() && volume.points.is_none() {
                as_drawn.to_mut().volumes[index].transfer = Some("ink".into());
            }
        }
        as_drawn
    }

    /// Whether there is nothing to draw but the background.
    pub(crate) fn is_empty(&self) -> bool {
        self.meshes.is_empty() && self.volumes.is_empty() && self.fireflies.is_none() && !self.is_staged()
    }

    /// Whether the objects stand in a setting of their own: before a mirror, or under a sky.
    pub(crate) fn is_staged(&self) -> bool {
        self.mirror.is_some() || self.sky.is_some()
    }

    /// Whether the picture changes with `time`.
    pub fn is_animated(&self) -> bool {
        self.shows_fireflies() || self.meshes.iter().any(MeshObject::is_animated)
    }

    /// Whether the scene's motion loops after this many seconds. Fireflies never loop.
    pub(crate) fn repeats_after(&self, seconds: f64) -> bool {
        let repeats = |mesh: &MeshObject| {
            // Half a period brings a sway back to its middle too, but going the other way.
            let moments = [self.time, self.time + mesh.period / 4.0];
            moments.iter().all(|&time| mesh.placement(time).abs_diff_eq(mesh.placement(time + seconds), 1e-4))
        };
        !self.shows_fireflies() && self.meshes.iter().all(repeats)
    }

    /// Whether any view has fireflies in it.
    pub(crate) fn shows_fireflies(&self) -> bool {
        self.has_fireflies_in_world() || self.has_fireflies_in_mirror()
    }

    /// Whether the main view has fireflies.
    pub(crate) fn has_fireflies_in_world(&self) -> bool {
        self.fireflies.as_ref().is_some_and(|swarm| swarm.shown_in.map_or(self.mirror.is_none(), ShownIn::world))
    }

    /// Whether there is a mirror that shows fireflies.
    pub(crate) fn has_fireflies_in_mirror(&self) -> bool {
        let shown_in = self.fireflies.as_ref().and_then(|swarm| swarm.shown_in).unwrap_or(ShownIn::Mirror);
        self.mirror.as_ref().is_some_and(|mirror| match mirror.shows {
            Shows::Plain => shown_in == ShownIn::Both,
            Shows::Contours => false,
            Shows::Fireflies => shown_in.mirror(),
        })
    }
}
