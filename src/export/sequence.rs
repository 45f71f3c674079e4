//! The frames of an animation.

use crate::{Assets, Result, Scene};

/// Frame i is at the scene's time plus i / `fps`, with the eye turned `orbit` · i / `frames` degrees.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    /// How many frames there are.
    pub frames: u32,
    /// Frames a second.
    pub fps: f64,
    /// The total orbit in degrees, right-handed about the camera's up axis through its target.
    pub orbit: f64,
    /// Every frame is at the scene's own time, so that only the camera moves.
    pub is_frozen: bool,
}

impl Default for Sequence {
    fn default() -> Self {
        Self { frames: 1, fps: 30.0, orbit: 0.0, is_frozen: false }
    }
}

impl Sequence {
    /// The scene as it is in frame `index`.
    pub fn frame(&self, scene: &Scene, assets: &Assets, index: u32) -> Result<Scene> {
        let [width, height] = scene.picture_size().map(f64::from);
        let pose = assets.pose(scene, width / height)?;
        let elapsed = if self.is_frozen { 0.0 } else { f64::from(index) / self.fps };
        let mut frame = Scene { time: scene.time + elapsed, ..scene.clone() };
        frame.camera.place(pose.orbited(self.orbit * f64::from(index) / f64::from(self.frames)));
        Ok(frame)
    }
}
