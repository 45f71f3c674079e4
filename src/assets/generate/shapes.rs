//! Smooth shapes. The sculptures fit in the unit sphere, and surfaces of revolution stand on y = 0.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::noise::ease;
use super::surface::Span::{Closed, Open};
use super::surface::{Patches, about_y, spline};
use crate::data::Mesh;

/// A deformed sphere. `radius` takes the unit direction, and the longitude as a fraction of a turn.
fn globe(rings: u32, radius: impl Fn(Vec3, f32) -> f32) -> Mesh {
    let point = |turn: f32, rise: f32| {
        let direction = about_y((PI * rise).sin().max(0.0), -(PI * rise).cos(), turn);
        direction * radius(direction, turn)
    };
    Patches::default().add(Closed(2 * rings), Open(rings), point).mesh()
}

pub(super) fn sphere() -> Mesh {
    globe(64, |_, _| 1.0)
}

/// A seed pod with twisted ribs.
pub(super) fn pod() -> Mesh {
    globe(44, |direction, turn| {
        let girth = 1.0 - direction.y * direction.y;
        let rib = (7.0 * TAU * turn + 5.0 * direction.y).cos();
        1.0 - 0.3 * girth.sqrt().powf(1.3) + 0.075 * girth * rib
    })
}

/// A soft star with a point towards each corner of an icosahedron.
pub(super) fn star() -> Mesh {
    let [a, b] = Vec2::new(1.0, 1.618_034).normalize().to_array();
    let axes =
        [1.0, -1.0].map(|sign| [Vec3::new(0.0, a * sign, b), Vec3::new(a * sign, b, 0.0), Vec3::new(b, 0.0, a * sign)]);
    globe(48, |direction, _| {
        0.55 + 0.42 * axes.as_flattened().iter().map(|axis| axis.dot(direction).powi(30)).sum::<f32>()
    })
}

/// A trefoil.
pub(super) fn knot() -> Mesh {
    let spine = |t: f32| {
        let (winding, around) = (Vec2::from_angle(3.0 * TAU * t), Vec2::from_angle(2.0 * TAU * t));
        (around * (0.56 + 0.25 * winding.x)).extend(0.3 * winding.y)
    };
    let point = |t: f32, turn: f32| {
        let tangent = (spine(t + 1e-3) - spine(t - 1e-3)).normalize();
        let side = tangent.cross(Vec3::Z).normalize();
        let (sin, cos) = (TAU * turn).sin_cos();
        spine(t) + (side * cos + tangent.cross(side) * sin) * 0.18
    };
    Patches::default().add(Closed(140), Closed(20), point).mesh()
}

/// A torus whose three-lobed section twists as it goes round.
pub(super) fn ring() -> Mesh {
    let point = |t: f32, turn: f32| {
        let section = Vec2::from_angle(TAU * turn) * (0.235 + 0.055 * (TAU * (3.0 * turn + 5.0 * t)).cos());
        (Vec2::from_angle(TAU * t) * (0.7 + section.x)).extend(section.y)
    };
    Patches::default().add(Closed(100), Closed(36), point).mesh()
}

/// A sea snail's shell: a tube that grows as it winds down a cone.
pub(super) fn shell() -> Mesh {
    let point = |t: f32, turn: f32| {
        let whorls = 6.0 * t.sqrt();
        let growth = (0.52 * (whorls - 6.0)).exp() * ease(-0.05, 0.1, t).sqrt();
        let section = Vec2::from_angle(TAU * turn) * Vec2::new(0.36, 0.44) * (1.0 + 0.12 * ease(0.96, 1.0, t));
        about_y(growth * (0.34 + section.x), 1.0 - growth * (1.42 + section.y), whorls)
    };
    Patches::default().add(Open(150), Closed(24), point).mesh()
}

/// Revolves a profile of radii and heights about Y. `relief` scales the radius, given the height and the turn.
fn lathe(profile: &[[f32; 2]], [around, along]: [u32; 2], relief: impl Fn(f32, f32) -> f32) -> Mesh {
    let point = |turn, t| {
        let Vec2 { x: radius, y: height } = spline(profile, t);
        about_y(radius * relief(height, turn), height, turn)
    };
    Patches::default().add(Closed(around), Open(along), point).mesh()
}

#[rustfmt::skip]
pub(super) fn plinth() -> Mesh {
    const PROFILE: [[f32; 2]; 15] = [
        [0.46, 0.0], [0.47, 0.06], [0.45, 0.1], [0.3, 0.1], [0.33, 0.17], [0.19, 0.2], [0.16, 0.5], [0.16, 0.78],
        [0.22, 0.86], [0.2, 0.9], [0.4, 0.92], [0.43, 0.96], [0.41, 1.01], [0.34, 1.0], [0.0, 1.0],
    ];
    lathe(&PROFILE, [28, 36], |_, _| 1.0)
}

#[rustfmt::skip]
pub(super) fn bowl() -> Mesh {
    const PROFILE: [[f32; 2]; 13] = [
        [0.4, 0.0], [0.4, 0.07], [0.2, 0.09], [0.08, 0.25], [0.16, 0.4], [0.07, 0.48], [0.2, 0.58], [0.5, 0.68],
        [0.6, 0.92], [0.62, 0.99], [0.53, 0.97], [0.42, 0.76], [0.0, 0.72],
    ];
    lathe(&PROFILE, [32, 40], |_, _| 1.0)
}

#[rustfmt::skip]
pub(super) fn vase() -> Mesh {
    const PROFILE: [[f32; 2]; 31] = [
        [0.0, 0.0], [0.3, 0.0], [0.39, -0.005], [0.4, 0.04], [0.36, 0.07], [0.27, 0.085], [0.2, 0.15], [0.25, 0.19],
        [0.21, 0.22], [0.3, 0.32], [0.5, 0.6], [0.64, 0.95], [0.66, 1.22], [0.5, 1.42], [0.29, 1.5], [0.24, 1.53],
        [0.285, 1.56], [0.22, 1.59], [0.18, 1.7], [0.21, 1.86], [0.33, 1.96], [0.4, 1.975], [0.405, 2.015],
        [0.35, 2.02], [0.28, 1.98], [0.17, 1.87], [0.14, 1.7], [0.16, 1.55], [0.3, 1.3], [0.25, 1.0], [0.0, 0.9],
    ];
    let flutes = |height: f32, turn: f32| {
        let belly = ease(0.24, 0.5, height) * ease(1.46, 1.2, height);
        1.0 + 0.022 * belly * (16.0 * TAU * turn - 9.0 * height).cos()
    };
    lathe(&PROFILE, [160, 150], flutes)
}
