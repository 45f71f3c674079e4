//! Meshes from parametric surfaces.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use crate::data::Mesh;

/// How many quads a surface has along one parameter, and whether that parameter comes back to its start.
#[derive(Clone, Copy)]
pub(super) enum Span {
    Open(u32),
    Closed(u32),
}

impl Span {
    fn quads(self) -> u32 {
        let (Self::Open(quads) | Self::Closed(quads)) = self;
        quads
    }

    fn vertices(self) -> u32 {
        self.quads() + u32::from(matches!(self, Self::Open(_)))
    }
}

/// Collects patches into one mesh. Each patch is smooth, and meets the others at a crease.
#[derive(Default)]
pub(super) struct Patches {
    positions: Vec<Vec3>,
    colors: Vec<[u8; 4]>,
    triangles: Vec<[u32; 3]>,
}

impl Patches {
    /// Adds the surface that `point` traces as both its parameters run from 0 to 1.
    pub fn add(&mut self, along: Span, across: Span, point: impl Fn(f32, f32) -> Vec3) -> &mut Self {
        let first = self.positions.len() as u32;
        for (i, j) in (0..along.vertices()).flat_map(|i| (0..across.vertices()).map(move |j| (i, j))) {
            self.positions.push(point(i as f32 / along.quads() as f32, j as f32 / across.quads() as f32));
        }
        let index = |i, j| first + i % along.vertices() * across.vertices() + j % across.vertices();
        for (i, j) in (0..along.quads()).flat_map(|i| (0..across.quads()).map(move |j| (i, j))) {
            let [a, b, c, d] = [index(i, j), index(i + 1, j), index(i + 1, j + 1), index(i, j + 1)];
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
        self
    }

    /// Colours, by their positions, the vertices that have no colour yet.
    pub fn paint(&mut self, color_at: impl Fn(Vec3) -> Vec3) -> &mut Self {
        let bytes = |position: &Vec3| (color_at(*position).extend(1.0) * 255.0).to_array().map(|channel| channel as u8);
        self.colors.extend(self.positions[self.colors.len()..].iter().map(bytes));
        self
    }

    pub fn mesh(&mut self) -> Mesh {
        let Self { positions, colors, triangles } = std::mem::take(self);
        let mesh = Mesh::smooth(positions, triangles).expect("generated surfaces are finite");
        if colors.is_empty() { mesh } else { mesh.colored(colors) }
    }
}

/// The point at `radius` from the Y axis and at `height`, a fraction `turn` of the way round.
pub(super) fn about_y(radius: f32, height: f32, turn: f32) -> Vec3 {
    let (sin, cos) = (TAU * turn).sin_cos();
    Vec3::new(radius * sin, height, radius * cos)
}

/// A cubic B-spline that starts and ends at the ends of `points`, at `t` from 0 to 1.
pub(super) fn spline(points: &[[f32; 2]], t: f32) -> Vec2 {
    let last = points.len() as i32 - 1;
    let point = |index: i32| {
        let end = index.clamp(0, last);
        2.0 * Vec2::from(points[end as usize]) - Vec2::from(points[(2 * end - index) as usize])
    };
    let piece = ((t * last as f32) as i32).min(last - 1);
    let t = t * last as f32 - piece as f32;
    let s = 1.0 - t;
    let weights = [s * s * s, 4.0 - 3.0 * t * t * (1.0 + s), 4.0 - 3.0 * s * s * (1.0 + t), t * t * t];
    (-1..).zip(weights).map(|(offset, weight)| point(piece + offset) * weight / 6.0).sum()
}
