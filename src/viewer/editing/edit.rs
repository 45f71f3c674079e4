//! The changes that keys make to the scene.

use glam::DVec3;

use super::cuts;
use super::navigate::half_picture;
use crate::render::Report;
use crate::scene::{Choice, ContourRule, MAX_SLICES};
use crate::{Assets, Result, Scene};

/// A fraction of the view's height at the target, so that a step looks the same in any scene and at any zoom.
const MIRROR_STEP: f64 = 0.025;
const MIRROR_TURN_DEGREES: f64 = 5.0;
const SLICE_FACTOR: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// Moves the mirror one step in this direction.
    MoveMirror(DVec3),
    /// Rotates the mirror one step about this axis.
    TurnMirror(DVec3),
    NextShows,
    MoreSlices,
    FewerSlices,
    ToggleOutline,
    NextStyle,
    NextContourRule,
    NextRaster,
    ToggleOrthographic,
    /// Cuts away the half that faces the camera or, if there are cuts, removes them all.
    ToggleCut,
}

impl Edit {
    /// `aspect` and `report` are those of the picture on screen.
    pub fn apply(self, scene: &mut Scene, assets: &Assets, aspect: f64, report: &Report) -> Result<()> {
        match self {
            Self::MoveMirror(direction) => {
                // A fitted camera would follow the mirror, and hide its motion.
                let pose = assets.pose(scene, aspect)?;
                scene.camera.place(pose);
                let step = MIRROR_STEP * 2.0 * half_picture(&scene.camera, pose, aspect).y.abs();
                scene.mirror.iter_mut().for_each(|mirror| mirror.position += direction * step);
            }
            Self::TurnMirror(axis) => {
                scene.mirror.iter_mut().for_each(|mirror| mirror.rotation += axis * MIRROR_TURN_DEGREES);
            }
            Self::NextShows => scene.mirror.iter_mut().for_each(|mirror| mirror.shows = mirror.shows.next()),
            Self::MoreSlices => change_slices(scene, assets, report, more_slices),
            Self::FewerSlices => change_slices(scene, assets, report, fewer_slices),
            Self::ToggleOutline => {
                let outline = !scene.volumes.iter().any(|volume| volume.outline);
                scene.volumes.iter_mut().for_each(|volume| volume.outline = outline);
            }
            Self::NextStyle => {
                if let Some(style) = scene.meshes.first().map(|mesh| mesh.style.next()) {
                    scene.meshes.iter_mut().for_each(|mesh| mesh.style = style);
                }
            }
            Self::NextContourRule => {
                scene.lines.rule = match scene.lines.rule {
                    None => Some(ContourRule::Forward),
                    Some(ContourRule::Forward) => Some(ContourRule::Eye),
                    Some(ContourRule::Eye) => None,
                };
            }
            Self::NextRaster => scene.render.raster = scene.render.raster.next(),
            Self::ToggleOrthographic => scene.camera.orthographic ^= true,
            Self::ToggleCut if scene.clip.is_empty() => {
                let pose = assets.pose(scene, aspect)?;
                cuts::add(scene, assets, pose, pose.axes()[2])?;
            }
            Self::ToggleCut => scene.clip.clear(),
        }
        Ok(())
    }

    /// Describes the new setting, for an edit whose effect may not be visible in the picture.
    pub fn info(self, scene: &Scene) -> Option<String> {
        match self {
            Self::MoreSlices | Self::FewerSlices => {
                let shown = scene.volumes.iter().filter(|volume| volume.is_in_world());
                let counts: Vec<_> = shown.filter_map(|volume| Some(volume.slices?.to_string())).collect();
                (!counts.is_empty()).then(|| format!("Slices: {}", counts.join(" + ")))
            }
            Self::NextContourRule => Some(format!("Contour rule: {}", scene.lines.rule.map_or("auto", Choice::name))),
            Self::NextRaster => Some(format!("Rasteriser: {}", scene.render.raster.name())),
            _ => None,
        }
    }
}

fn more_slices(count: u32) -> u32 {
    ((f64::from(count) * SLICE_FACTOR).round() as u32).max(count + 1)
}

fn fewer_slices(count: u32) -> u32 {
    ((f64::from(count) * SLICE_FACTOR.recip()).round() as u32).min(count.saturating_sub(1))
}

fn change_slices(scene: &mut Scene, assets: &Assets, report: &Report, change: impl Fn(u32) -> u32) {
    let shown = scene.volumes.iter_mut().filter(|volume| volume.is_in_world());
    for (index, volume) in shown.filter(|volume| !assets.is_missing(&volume.path)).enumerate() {
        let count = volume.slices.or(report.slices.get(index).copied());
        volume.slices = count.map(|count| change(count).clamp(1, MAX_SLICES));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Mirror, VolumeObject};

    fn slices_after(drawn: u32, edits: &[Edit]) -> Option<u32> {
        let mut scene = Scene { volumes: vec![VolumeObject::new("scan")], ..Scene::default() };
        let report = Report { slices: vec![drawn], ..Report::default() };
        edits.iter().for_each(|edit| edit.apply(&mut scene, &Assets::default(), 1.0, &report).unwrap());
        scene.volumes[0].slices
    }

    #[test]
    fn slices_start_from_those_drawn_and_stay_in_range() {
        assert_eq!(slices_after(64, &[Edit::MoreSlices; 2]), Some(100));
        assert_eq!(slices_after(1, &[Edit::MoreSlices]), Some(2));
        assert_eq!(slices_after(300, &[Edit::FewerSlices; 40]), Some(1));
        assert_eq!(slices_after(0, &[Edit::FewerSlices]), Some(1));
        assert_eq!(slices_after(300, &[Edit::MoreSlices; 40]), Some(MAX_SLICES));
    }

    #[test]
    fn fewer_slices_undoes_more() {
        for count in 1..2000 {
            assert_eq!(slices_after(count, &[Edit::MoreSlices, Edit::FewerSlices]), Some(count));
        }
    }

    #[test]
    fn the_mirror_steps_in_scale_with_the_scene_and_a_fitted_camera_does_not_follow() {
        let assets = Assets::default();
        for width in [1e-3, 1.0, 1e4] {
            let mirror = Mirror { size: [width; 2].into(), ..Mirror::default() };
            let mut scene = Scene { mirror: Some(mirror), ..Scene::default() };
            let before = assets.pose(&scene, 1.5).unwrap();
            Edit::MoveMirror(DVec3::X).apply(&mut scene, &assets, 1.5, &Report::default()).unwrap();
            assert_eq!(assets.pose(&scene, 1.5).unwrap(), before);
            let step = scene.mirror.unwrap().position.x / width;
            assert!((0.02..0.08).contains(&step), "{step} of a width of {width}");
        }
    }
}
