//! How coarse a picture has to be to keep up with the user's hand.

use std::time::Duration;

use crate::Scene;

/// With the slack, a thirtieth of a second: for the picture, the panel and the display together.
const FRAME: Duration = Duration::from_millis(29);
/// Times within this factor count as the same.
const SLACK: f64 = 1.15;
/// Each level roughly halves the work.
const SCALES: [f64; 7] = [1.0, 0.76, 0.57, 0.44, 0.33, 0.25, 0.19];
const COARSEST: usize = SCALES.len() - 1;
/// In voxels. Longer steps lose thin walls, and the faster way of drawing slices.
const LONGEST_STEP: f64 = 2.0;

/// A level of detail. The default is the full one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Level(usize);

impl Level {
    pub fn is_draft(self) -> bool {
        self.0 > 0
    }

    pub fn size(self, full: [u32; 2]) -> [u32; 2] {
        full.map(|edge| self.scaled(edge))
    }

    /// About how long the sharp picture takes, if this one takes `time`.
    pub fn sharp_time(self, time: Duration) -> Duration {
        time.div_f64(SCALES[self.0].powi(2))
    }

    fn scaled(self, count: u32) -> u32 {
        (f64::from(count) * SCALES[self.0]).ceil() as u32
    }

    /// `scene`, with fewer samples of the same things. Meshes keep every triangle.
    pub fn apply(self, scene: &Scene) -> Scene {
        let (mut scene, scale) = (scene.clone(), SCALES[self.0]);
        if self.is_draft() {
            scene.picture.antialias = false;
            // Their writing has a least size in pixels, and would be blown up with the draft.
            (scene.picture.scale_bar, scene.picture.color_bar) = (false, false);
            scene.lines.width = (scene.lines.width * scale as f32).max(scene.lines.width.min(1.0));
            scene.mirror.iter_mut().for_each(|mirror| mirror.resolution = self.scaled(mirror.resolution));
            // Outlined slices are there to be looked at.
            for volume in scene.volumes.iter_mut().filter(|volume| !volume.outline) {
                let step = volume.plane_spacing();
                volume.step = (step / scale).min(LONGEST_STEP).max(step);
                volume.slices = volume.slices.map(|count| self.scaled(count).max(count.div_ceil(2)).max(count.min(64)));
            }
        }
        scene
    }
}

/// Learns from each frame's time which level the next one should have.
#[derive(Default)]
pub(super) struct Pace {
    wanted: usize,
    /// The level of the last frame.
    last: Option<usize>,
    /// The latest time of each level, for as long as the scene's sharp picture takes about the same.
    times: [Option<Duration>; SCALES.len()],
    /// What the last few frames took besides their pictures.
    overhead: Duration,
}

impl Pace {
    pub fn record_overhead(&mut self, time: Duration) {
        // One frame that compiles a pipeline must not make the next ten coarse.
        self.overhead = (3 * self.overhead + time.min(2 * self.overhead + FRAME)) / 4;
    }

    /// Where the overhead is most of a frame, a still coarser picture would gain little.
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
        // A level's first frame makes textures and perhaps pipelines, so only a quick one says anything.
        if !is_warm && halvings > 0.0 {
            return;
        }
        self.times[level] = Some(time);
        self.wanted = match () {
            _ if halvings < -1.0 => level.saturating_sub(-halvings as usize),
            _ if time <= self.budget().mul_f64(SLACK) => level,
            // A coarser level's time may be of another view, and must not hold back a scene whose pixels are slow.
            _ if self.times[guess..].iter().all(Option::is_none) || self.is_bound_by_pixels(time) => guess,
            _ => self.finest_of_the_fastest(),
        };
    }

    /// Whether a draft that takes `time` has saved most of the sharp picture's.
    fn is_bound_by_pixels(&self, time: Duration) -> bool {
        self.times[0].is_none_or(|sharp| sharp >= 4 * time)
    }

    /// Where triangles and not pixels take the time, a finer level is no slower, so the next finer one is tried too.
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
        let (mut pace, milliseconds) = (Pace::default(), |count: f64| Duration::from_secs_f64(count / 1e3));
        (0..40).for_each(|_| pace.record_overhead(milliseconds(overhead)));
        pace.record(Level(0), false, milliseconds(first));
        let frame = |_| {
            let level = pace.level(true);
            pace.record(level, true, milliseconds(fixed + full / 2f64.powi(level.0 as i32)));
            level.0
        };
        let levels = (0..12).map(frame).collect();
        assert_eq!(pace.level(false), Level(0));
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
        let mut pace = Pace::default();
        pace.record(Level(0), false, Duration::from_millis(300));
        for (level, time) in [(5, 90), (5, 90), (4, 45), (4, 45)] {
            pace.record(Level(level), true, Duration::from_millis(time));
        }
        assert_eq!(pace.level(true), Level(5));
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
        let draft = Level(COARSEST).apply(&scene);
        draft.validate().unwrap();
        assert_eq!((draft.volumes[0].step, Level(COARSEST).size([400, 1])), (2.0, [76, 1]));
        assert_eq!(draft.meshes, scene.meshes);
    }
}
