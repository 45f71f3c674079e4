//! Cubemaps: the layout of their faces, and skies.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Stored;

/// One face of a cubemap, as every graphics API lays it out.
#[derive(Clone, Copy, Debug)]
pub struct CubeFace {
    /// The face's name in files.
    pub name: &'static str,
    /// The direction from the cube's centre to the face's centre.
    pub forward: Vec3,
    /// The direction along the face's rows.
    pub right: Vec3,
    /// The direction towards the face's first row.
    pub up: Vec3,
}

/// The faces in layer order.
pub const CUBE_FACES: [CubeFace; 6] = [
    CubeFace { name: "posx", forward: Vec3::X, right: Vec3::NEG_Z, up: Vec3::Y },
    CubeFace { name: "negx", forward: Vec3::NEG_X, right: Vec3::Z, up: Vec3::Y },
    CubeFace { name: "posy", forward: Vec3::Y, right: Vec3::X, up: Vec3::NEG_Z },
    CubeFace { name: "negy", forward: Vec3::NEG_Y, right: Vec3::X, up: Vec3::Z },
    CubeFace { name: "posz", forward: Vec3::Z, right: Vec3::X, up: Vec3::Y },
    CubeFace { name: "negz", forward: Vec3::NEG_Z, right: Vec3::NEG_X, up: Vec3::Y },
];

/// A skybox. The world direction (x, y, z) samples it at (x, y, −z), so that text in it is not mirrored.
#[derive(Clone, Debug)]
pub struct Sky {
    /// The length of a face's edge, in pixels.
    pub(crate) size: u32,
    /// RGBA, face after face in the order of [`CUBE_FACES`].
    pub(crate) pixels: Vec<u8>,
}

impl Sky {
    /// Paints each pixel with `color_towards` of its unit direction in the world. A `size` of 0 counts as 1.
    pub fn paint(size: u32, color_towards: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let size = size.max(1);
        let edge = size as usize;
        let offset = |index: usize| (2 * index + 1) as f32 / size as f32 - 1.0;
        let offsets: Vec<_> = (0..edge).map(offset).collect();
        let mut pixels = vec![[0u8; 4]; 6 * edge * edge];
        pixels.par_chunks_mut(edge).enumerate().for_each(|(row, pixels)| {
            let face = CUBE_FACES[row / edge];
            let middle = face.forward - face.up * offsets[row % edge];
            for (&offset, pixel) in offsets.iter().zip(pixels) {
                let texel = middle + face.right * offset;
                let color = color_towards((texel * Vec3::new(1.0, 1.0, -1.0)).normalize());
                *pixel = (color.extend(1.0).max(Vec4::ZERO).min(Vec4::ONE) * 255.0).to_array().map(u8::near);
            }
        });
        Self { size, pixels: pixels.into_flattened() }
    }
}
