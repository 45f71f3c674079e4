//! A slow picture takes its draft's place a strip at a time, so that the hand can move on before it is done.

use std::time::{Duration, Instant};

use super::canvas::{FORMAT, target};
use crate::draw::present::Strip;
use crate::{Assets, Renderer, Result, Scene};

const STRIP_TIME: Duration = Duration::from_millis(80);
const MOST_STRIPS: u32 = 24;

#[derive(Default)]
pub(super) struct Sharpening {
    /// From the left.
    pub strips: Vec<Strip>,
    /// Of them all.
    pub time: Duration,
}

/// How many strips a picture of `scene` that takes about `time` is best drawn in, if any.
pub(super) fn strip_count(scene: &Scene, time: Duration) -> Option<u32> {
    // A mesh takes much the same time however little of it is wanted.
    let count = (time.div_duration_f64(STRIP_TIME) as u32).min(MOST_STRIPS);
    (count > 2 && !scene.volumes.is_empty()).then_some(count)
}

impl Sharpening {
    /// Whether the next picture is worth a draft, even with no hand moving it.
    pub fn was_slow(&self) -> bool {
        self.time > 6 * STRIP_TIME
    }

    /// How many columns are sharp.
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
