//! Scenes made in memory, the renderer that draws them, and ways to compare pictures.

mod content;
mod pictures;
mod renderer;
mod stage;
mod target;

pub use content::{
    ball, ball_value, compass_color, face_on, fog, gallery, red_to_green, smooth_ball, uniform_volume, voxels_of,
};
use lampyr::glam::DVec3;
pub use pictures::{
    assert_alike, assert_center, assert_faithful, assert_pixel, assert_same, decibels, lit_pixels, paint,
};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
#[cfg(target_os = "linux")]
pub use renderer::with_renderer_on;
pub use renderer::{with_device, with_new_renderer, with_plain_device, with_renderer};
pub use stage::{Ray, Stage};
pub use target::{drawn_into_texture, texture_descriptor};

/// The same numbers on every run.
pub fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    rand::SeedableRng::seed_from_u64(seed)
}

pub fn random_vector(random: &mut Xoshiro256PlusPlus, range: std::ops::Range<f64>) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.random_range(range.clone())))
}
