//! Saying why a volume, or a whole picture, shows nothing.

use glam::{DAffine3, DVec3, UVec2};
use image::RgbaImage;

use super::extract::Extracted;
use super::plan::picture_views;
use crate::data::Bounds;
use crate::scene::{Color, Mode, Scene, VolumeObject};
use crate::{Assets, Result};

/// Why nothing shows of a volume whose values have this range.
pub(super) fn of_volume(object: &VolumeObject, [low, high]: [f32; 2]) -> String {
    let cause = match object.iso {
        Some(iso) if object.mode == Mode::Iso => format!("none reaches the isosurface's {iso}"),
        _ => "the transfer function makes them all transparent".into(),
    };
    format!("nothing of {} is visible: its values run from {low} to {high}, and {cause}.", object.path.display())
}

/// Whether the scene has objects, and each is hidden, wholly cut away or outside a picture of `size`. Unlike a test of
/// the pixels, this holds under a sky or a legend, and needs no picture to be read back.
pub(super) fn is_out_of_sight(scene: &Scene, extracted: &Extracted, size: UVec2) -> bool {
    let (world, view) = (&extracted.world, picture_views(extracted, size));
    let is_unseen = |(bounds, placement): (Bounds, DAffine3)| {
        let corners = corners_of(bounds, placement).map(|corner| corner.extend(1.0));
        let is_cut = world.clip_planes.iter().any(|plane| corners.iter().all(|corner| plane.dot(*corner) > 0.0));
        is_cut || view.rect_of(bounds, placement).is_empty()
    };
    let has_objects = !scene.meshes.is_empty() || !scene.volumes.is_empty();
    has_objects && scene.mirror.is_none() && !scene.shows_fireflies() && world.boxes().all(is_unseen)
}

fn corners_of(bounds: Bounds, placement: DAffine3) -> [DVec3; 8] {
    bounds.corners().map(|corner| placement.transform_point3(corner))
}

/// Whether every pixel is `background`, to within a level. The pixels are premultiplied.
pub(super) fn is_background(pixels: &RgbaImage, background: Color) -> bool {
    let levels = (background.premultiplied() * 255.0).round().to_array().map(|level| level as u8);
    pixels.pixels().all(|pixel| pixel.0.iter().zip(levels).all(|(own, level)| own.abs_diff(level) <= 1))
}

/// The likeliest reason that a picture of `scene` shows none of its objects. It measures the scene and not the
/// extracted world, as its message gives the scene's own coordinates and leaves the mirror out.
pub(super) fn of_picture(scene: &Scene, assets: &Assets) -> Result<String> {
    let scene = &*assets.without_missing(scene);
    let (mut corners, mut ranges) = (Vec::new(), String::new());
    for mesh in scene.meshes.iter().filter(|mesh| mesh.is_in_world()) {
        corners.extend(corners_of(assets.model(&mesh.path)?.bounds(), mesh.placement(scene.time)));
    }
    for object in scene.volumes.iter().filter(|volume| volume.is_in_world()) {
        let volume = assets.volume(object)?;
        corners.extend(corners_of(Bounds::UNIT, object.placement() * volume.world_from_box()));
        let [low, high] = volume.range();
        ranges += &format!(" The values of {} run from {low} to {high}.", object.path.display());
    }
    if corners.is_empty() {
        return Ok("nothing is visible, as no object is shown in the world.".into());
    }

    let mut planes = scene.clip.iter();
    let cause = if planes.any(|plane| corners.iter().all(|corner| plane.truncate().dot(*corner) >= plane.w)) {
        "a clip plane cuts everything away"
    } else if scene.clip.is_empty() {
        "the content is out of view, too small or faint, or of the background's colour"
    } else {
        "the content is cut away, out of view, or too small or faint"
    };
    let Bounds { min, max } = Bounds::around(corners);
    let [min, max] = [min, max].map(DVec3::as_vec3);
    Ok(format!("nothing is visible, as {cause}. The content lies between {min} and {max}.{ranges}"))
}
