//! Saying why a volume, or a whole picture, shows nothing.

use glam::{DAffine3, DVec3};
use image::RgbaImage;

use crate::data::Bounds;
use crate::draw::volume::VolumeInstance;
use crate::scene::{Color, Mode, Scene};
use crate::{Assets, Result};

/// How the notice of [`of_volume`] starts.
pub(super) const OF_VOLUME: &str = "nothing of";

/// Why none of `volume` can show from anywhere, if that is so.
pub(super) fn of_volume(volume: &VolumeInstance) -> Option<String> {
    if !volume.is_transparent() {
        return None;
    }
    let cause = match volume.settings.iso {
        Some(iso) if volume.settings.mode == Mode::Iso => format!("none reaches the isosurface's {iso}"),
        _ => "the transfer function makes them all transparent".into(),
    };
    let [low, high] = volume.volume.data.range();
    Some(format!(
        "{OF_VOLUME} {} is visible: its values run from {low} to {high}, and {cause}.",
        volume.settings.path.display()
    ))
}

/// Whether every pixel is `background`, to within a level. The pixels are premultiplied.
pub(super) fn is_background(pixels: &RgbaImage, background: Color) -> bool {
    let levels = (background.premultiplied() * 255.0).round().to_array().map(|level| level as u8);
    pixels.pixels().all(|pixel| pixel.0.iter().zip(levels).all(|(own, level)| own.abs_diff(level) <= 1))
}

/// The likeliest reason that a picture of `scene` holds its background alone.
pub(super) fn of_picture(scene: &Scene, assets: &Assets) -> Result<String> {
    let scene = &*assets.without_missing(scene);
    let (mut boxes, mut ranges) = (Vec::<(Bounds, DAffine3)>::new(), String::new());
    for mesh in scene.meshes.iter().filter(|mesh| mesh.visible && mesh.shown_in.world()) {
        boxes.push((assets.model(&mesh.path)?.bounds(), mesh.placement(scene.time)));
    }
    for object in scene.volumes.iter().filter(|volume| volume.visible && volume.shown_in.world()) {
        let volume = assets.volume(object)?;
        boxes.push((Bounds::UNIT, object.placement() * volume.world_from_box()));
        let [low, high] = volume.range();
        ranges += &format!(" The values of {} run from {low} to {high}.", object.path.display());
    }
    if boxes.is_empty() {
        return Ok("nothing is visible, as no object is shown in the world.".into());
    }

    let corners: Vec<_> = boxes
        .iter()
        .flat_map(|(bounds, placement)| bounds.corners().map(|at| placement.transform_point3(at)))
        .collect();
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
