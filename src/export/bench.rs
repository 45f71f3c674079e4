//! Timing whole frames, and the passes in them.

use std::collections::BTreeMap;
use std::time::Instant;

use image::RgbaImage;
use serde::Serialize;

use super::Sequence;
use crate::scene::CubemapPath;
use crate::{Assets, Renderer, Result, Scene};

/// What [`bench`] measured. It serialises as the JSON that `--bench` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Bench {
    /// The mean wall time of a frame, from its scene to its pixels in memory.
    pub mean_ms: f64,
    /// The median wall time of a frame.
    pub median_ms: f64,
    /// The adapter's name.
    pub adapter: String,
    /// The backend's name, as `WGPU_BACKEND` spells it.
    pub backend: &'static str,
    /// The path that drew the mirror's cubemap, if there is a mirror.
    pub cubemap: Option<CubemapPath>,
    /// Mean GPU milliseconds a frame, by pass name, unless the renderer does not time passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<BTreeMap<String, f64>>,
}

/// Draws the first frame to warm up, then times every frame, including readback. Also returns the warm-up picture.
pub fn bench(
    renderer: &mut Renderer,
    scene: &Scene,
    assets: &Assets,
    sequence: Sequence,
) -> Result<(Bench, RgbaImage)> {
    let draw = |renderer: &mut Renderer, index| {
        renderer.picture(&sequence.frame(scene, assets, index)?, assets, scene.picture_size())
    };
    let (first, report) = draw(renderer, 0)?;
    // The first timed frame repeats the warm-up frame, and must not reuse its cached reflection.
    renderer.forget_reflection();
    let frames = f64::from(sequence.frames);
    let (mut times, mut passes) = (Vec::new(), BTreeMap::new());
    for index in 0..sequence.frames {
        let start = Instant::now();
        let (_, report) = draw(renderer, index)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        for (name, time) in report.passes.into_iter().filter_map(|(name, time)| Some((name, time?))) {
            *passes.entry(name).or_insert(0.0) += time / frames;
        }
    }
    times.sort_by(f64::total_cmp);
    let middle = |index: usize| times.get(index / 2).copied().unwrap_or(f64::NAN);
    let round = |milliseconds: f64| (milliseconds * 1e3).round() / 1e3;
    passes.values_mut().for_each(|time| *time = round(*time));
    let info = renderer.gpu().adapter().get_info();
    let bench = Bench {
        mean_ms: round(times.iter().sum::<f64>() / frames),
        median_ms: round(middle(times.len()).midpoint(middle(times.len().saturating_sub(1)))),
        adapter: info.name,
        backend: info.backend.to_str(),
        cubemap: report.cubemap,
        passes: (!passes.is_empty()).then_some(passes),
    };
    Ok((bench, first))
}
