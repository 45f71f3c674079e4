//! Whole frames by the clock, read back to memory, and each of their passes by the GPU's timestamps.

use std::time::Instant;

use lampyr::export::{self, Sequence};
use lampyr::inspect::Timing;
use lampyr::scene::CubemapPath;
use lampyr::{Assets, Gpu, Renderer, Result, Scene};

use crate::cases::{NEW_TRANSFER, SIZES, cases};
use crate::table::Table;

/// Frames that each get their function afresh. Compare them with `volume bone`.
fn time_new_transfers(renderer: &mut Renderer, scene: &Scene, assets: &Assets, frames: u32) -> Result<Vec<f64>> {
    let function = assets.transfer(&scene.volumes[0])?;
    let (mut assets, mut times) = (assets.clone(), Vec::new());
    renderer.picture(scene, &assets, scene.picture_size())?;
    for _ in 0..frames {
        assets.insert_transfer("ct-bone", (**function).clone());
        let start = Instant::now();
        renderer.picture(scene, &assets, scene.picture_size())?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(times)
}

fn open_renderer() -> Result<Renderer> {
    let mut renderer = Renderer::new(Gpu::from_env()?);
    let info = renderer.gpu().adapter().get_info();
    println!("{}, {}, {}", info.name, info.backend.to_str(), info.driver_info);
    match renderer.time_passes(Some(Timing::Timestamps)) {
        Ok(()) => println!("Cases are whole frames by the clock; under each are its passes, by the GPU's timestamps."),
        Err(reason) => {
            println!("Passes are not timed on this adapter, as {reason}. Cases are whole frames by the clock.")
        }
    }
    Ok(renderer)
}

pub fn run(table: &mut Table) -> Result<()> {
    let mut opened = None;
    for size in &SIZES {
        let cases: Vec<_> = cases(size)?.into_iter().filter(|case| table.wants(&case.0)).collect();
        if cases.is_empty() {
            continue;
        }
        let renderer = match &mut opened {
            Some(renderer) => renderer,
            None => opened.insert(open_renderer()?),
        };
        table.heading(&size.title());
        let (mut assets, frames) = (size.assets()?, size.frames);
        for (name, scene) in cases {
            if let (CubemapPath::Multiview, Err(reason)) = (scene.render.cubemap, renderer.multiview()) {
                table.not_run(&name, &reason.to_string());
                continue;
            }
            assets.load(&scene)?;
            if name.contains(NEW_TRANSFER) {
                table.times(&name, time_new_transfers(renderer, &scene, &assets, frames)?);
                continue;
            }
            // The camera moves, so that no frame is the same as the last.
            let sequence = Sequence { frames, orbit: 12.0, ..Sequence::default() };
            let (bench, _) = export::bench(renderer, &scene, &assets, sequence)?;
            table.row(&name, bench.median_ms, bench.mean_ms);
            bench.passes.iter().flatten().for_each(|(pass, &time)| table.part(pass, time));
        }
    }
    Ok(())
}
