//! Progressive refinement: a slow picture replaces its preview strip by strip, so that input can interrupt it.

use std::time::{Duration, Instant};

use super::target::{FORMAT, target};
use crate::passes::present::Strip;
use crate::{Assets, Renderer, Result, Scene};

const STRIP_TIME: Duration = Duration::from_millis(80);
const MAX_STRIPS: u32 = 24;

#[derive(Default)]
pub struct Refinement {
    /// The strips drawn so far, from left to right.
    pub strips: Vec<Strip>,
    /// The total time that the strips took.
    pub time: Duration,
}

/// Returns how many strips to split a picture into, given its estimated `time`, or `None` to draw it whole.
pub fn strip_count(scene: &Scene, time: Duration) -> Option<u32> {
    // Only volumes gain from strips: a mesh takes much the same time however little of it is drawn.
    let count = (time.div_duration_f64(STRIP_TIME) as u32).min(MAX_STRIPS);
    (count > 2 && !scene.volumes.is_empty()).then_some(count)
}

impl Refinement {
    /// Whether the next picture is worth a preview even when the user is not dragging.
    pub fn was_slow(&self) -> bool {
        self.time > 6 * STRIP_TIME
    }

    /// How many columns of pixels are at full quality.
    pub fn reach(&self) -> u32 {
        self.strips.last().map_or(0, |strip| strip.shown.end)
    }

    /// Draws the next of `count` strips.
    pub fn advance(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        assets: &Assets,
        size: [u32; 2],
        count: u32,
    ) -> Result<()> {
        let (start, gpu) = (Instant::now(), renderer.gpu().clone());
        let columns = self.reach()..(self.reach() + size[0].div_ceil(count)).min(size[0]);
        self.strips.push(renderer.render_strip(scene, assets, size, columns, |size| target(&gpu, size, FORMAT))?);
        gpu.wait()?;
        self.time += start.elapsed();
        Ok(())
    }
}
