//! Dynamic resolution: how coarse a preview must be to keep up with the user's input.

use std::time::Duration;

use crate::Scene;

/// The time budget for the picture, the panel and presentation together. Times `SLACK`, it is 1/30 s.
const FRAME: Duration = Duration::from_millis(29);
/// Times within this factor count as the same.
const SLACK: f64 = 1.15;
/// The resolution scale of each level. Each level roughly halves the work.
const SCALES: [f64; 7] = [1.0, 0.76, 0.57, 0.44, 0.33, 0.25, 0.19];
const COARSEST: usize = SCALES.len() - 1;
/// A preview's longest step, in voxels. Longer steps miss thin walls, and rule out the fast path for slices.
const LONGEST_STEP: f64 = 2.0;

/// A level of detail. The default is full quality.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level(usize);

impl Level {
    pub fn is_preview(self) -> bool {
        self.0 > 0
    }

    pub fn size(self, full: [u32; 2]) -> [u32; 2] {
        full.map(|edge| self.scaled(edge))
    }

    /// Estimates the full-quality picture's time from `time`, the time at this level.
    pub fn full_quality_time(self, time: Duration) -> Duration {
        time.div_f64(SCALES[self.0].powi(2))
    }

    fn scaled(self, count: u32) -> u32 {
        (f64::from(count) * SCALES[self.0]).ceil() as u32
    }

    /// Returns `scene` with its sampling reduced to this level. Meshes keep every triangle.
    pub fn apply(self, scene: &Scene) -> Scene {
        let (mut scene, scale) = (scene.clone(), SCALES[self.0]);
        if self.is_preview() {
            scene.picture.antialias = false;
            // The bars' text has a minimum size in pixels, and would be enlarged when the preview is upscaled.
            (scene.picture.scale_bar, scene.picture.color_bar) = (false, false);
            scene.lines.width = (scene.lines.width * scale as f32).max(scene.lines.width.min(1.0));
            scene.mirror.iter_mut().for_each(|mirror| mirror.resolution = self.scaled(mirror.resolution));
            // An outlined volume keeps its slices, since the user is inspecting them.
            for volume in scene.volumes.iter_mut().filter(|volume| !volume.outline) {
                let step = volume.plane_spacing();
                volume.step = (step / scale).min(LONGEST_STEP).max(step);
                volume.slices = volume.slices.map(|count| self.scaled(count).max(count.div_ceil(2)).max(count.min(64)));
            }
        }
        scene
    }
}

/// Chooses the next frame's level from the times of earlier frames.
#[derive(Default)]
pub struct DynamicResolution {
    wanted: usize,
    /// The level of the last frame.
    last: Option<usize>,
    /// The latest time at each level. All are forgotten when the full-quality time changes much.
    times: [Option<Duration>; SCALES.len()],
    /// A moving average of the time that a frame spends on everything but the picture.
    overhead: Duration,
}

impl DynamicResolution {
    pub fn record_overhead(&mut self, time: Duration) {
        // One frame that compiles a pipeline must not make the next ten coarse.
        self.overhead = (3 * self.overhead + time.min(2 * self.overhead + FRAME)) / 4;
    }

    /// The time allowed for the picture. It has a floor, as a coarser picture gains little when overhead dominates.
    fn budget(&self) -> Duration {
        FRAME.saturating_sub(self.overhead).max(self.overhead / 2)
    }

    pub fn level(&self, is_moving: bool) -> Level {
        Level(if is_moving { self.wanted } else { 0 })
    }

    pub fn record(&mut self, Level(level): Level, is_moving: bool, time: Duration) {
        let halvings = time.div_duration_f64(self.budget()).log2();
        let is_warm = self.last.replace(level) == Some(level);
        let guess = (level + halvings.ceil() as usize).min(COARSEST);
        if !is_moving {
            if self.times[0].is_none_or(|known| !(0.7..1.4).contains(&time.div_duration_f64(known))) {
                (self.times, self.wanted) = (Default::default(), guess);
            }
            self.times[0] = Some(time);
            return;
        }
        // A level's first frame creates textures and perhaps pipelines, so ignore its time if it is slow.
        if !is_warm && halvings > 0.0 {
            return;
        }
        self.times[level] = Some(time);
        self.wanted = if halvings < -1.0 {
            level.saturating_sub(-halvings as usize)
        } else if time <= self.budget().mul_f64(SLACK) {
            level
        } else if self.times[guess..].iter().all(Option::is_none) || self.is_bound_by_pixels(time) {
            // A coarser level's time may come from another view, so ignore it if the scene is fill-rate bound.
            guess
        } else {
            self.finest_of_the_fastest()
        };
    }

    /// Whether the scene is fill-rate bound: a preview that takes `time` saves most of the full-quality time.
    fn is_bound_by_pixels(&self, time: Duration) -> bool {
        self.times[0].is_none_or(|full_time| full_time >= 4 * time)
    }

    /// Returns the finest level that is about as fast as any. If geometry bound, it tries the next finer level too.
    fn finest_of_the_fastest(&self) -> usize {
        let budget = self.budget();
        let fastest = self.times.into_iter().flatten().min().unwrap_or(budget);
        let is_fast = |time: Option<Duration>| time.is_some_and(|time| time <= fastest.max(budget).mul_f64(SLACK));
        let finest = self.times.into_iter().position(is_fast).unwrap_or(COARSEST);
        let gains_little = fastest > budget && !self.is_bound_by_pixels(fastest);
        finest.checked_sub(1).filter(|&finer| gains_little && self.times[finer].is_none()).unwrap_or(finest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{MeshObject, VolumeObject};

    /// The levels of a drag that follows a still frame of `first` ms, if a level takes `fixed` + `full` / 2^level.
    fn drag(first: f64, fixed: f64, full: f64) -> Vec<usize> {
        drag_beside(5.0, first, fixed, full)
    }

    fn drag_beside(overhead: f64, first: f64, fixed: f64, full: f64) -> Vec<usize> {
        let (mut resolution, milliseconds) =
            (DynamicResolution::default(), |count: f64| Duration::from_secs_f64(count / 1e3));
        (0..40).for_each(|_| resolution.record_overhead(milliseconds(overhead)));
        resolution.record(Level(0), false, milliseconds(first));
        let frame = |_| {
            let level = resolution.level(true);
            resolution.record(level, true, milliseconds(fixed + full / 2f64.powi(level.0 as i32)));
            level.0
        };
        let levels = (0..12).map(frame).collect();
        assert_eq!(resolution.level(false), Level(0));
        levels
    }

    #[test]
    fn a_light_scene_is_never_coarse_and_a_heavy_one_is_at_once() {
        assert_eq!(drag(10.0, 0.0, 10.0), [0; 12]);
        assert_eq!(drag(160.0, 0.0, 160.0), [3; 12]);
        assert_eq!(drag(9e3, 0.0, 9e3), [COARSEST; 12]);
    }

    #[test]
    fn the_picture_gets_what_the_rest_of_the_frame_leaves_but_is_not_starved() {
        let levels = [1.0, 14.0, 21.0, 110.0].map(|overhead| drag_beside(overhead, 100.0, 0.0, 100.0)[11]);
        assert_eq!(levels, [2, 3, 4, 1]);
    }

    #[test]
    fn a_wrong_guess_is_mended_within_a_few_frames() {
        assert_eq!(drag(900.0, 0.0, 10.0)[5..], [0; 7]);
        assert_eq!(drag(10.0, 0.0, 160.0)[1..], [3; 11]);
    }

    #[test]
    fn one_slow_frame_does_not_bar_its_level_for_good() {
        let mut resolution = DynamicResolution::default();
        resolution.record(Level(0), false, Duration::from_millis(300));
        for (level, time) in [(5, 90), (5, 90), (4, 45), (4, 45)] {
            resolution.record(Level(level), true, Duration::from_millis(time));
        }
        assert_eq!(resolution.level(true), Level(5));
    }

    #[test]
    fn pixels_are_not_given_up_where_that_saves_no_time() {
        assert_eq!(drag(62.0, 60.0, 2.0)[6..], [0; 6]);
        assert_eq!(drag(130.0, 60.0, 70.0)[8..], [3; 4]);
    }

    #[test]
    fn a_draft_has_fewer_pixels_and_samples_and_the_same_meshes() {
        let (meshes, volumes) = (vec![MeshObject::new("part")], vec![VolumeObject::new("scan")]);
        let scene = Scene { meshes, volumes, ..Scene::default() };
        assert_eq!((Level(0).apply(&scene), Level(0).size([99, 1])), (scene.clone(), [99, 1]));
        let preview = Level(COARSEST).apply(&scene);
        preview.validate().unwrap();
        assert_eq!((preview.volumes[0].step, Level(COARSEST).size([400, 1])), (2.0, [76, 1]));
        assert_eq!(preview.meshes, scene.meshes);
    }
}
