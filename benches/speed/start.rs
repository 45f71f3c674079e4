//! From nothing to a demo's first picture: its data, a new device, uploads, pipelines and the PNG file.

use std::time::Instant;

use lampyr::scene::Choice;
use lampyr::{Assets, Demo, Error, Gpu, Renderer, Result, export};

use crate::table::Table;

const RUNS: usize = 3;
const STEPS: [&str; 4] = ["data", "device", "first frame", "PNG"];

/// The milliseconds that each of [`STEPS`] takes, one after another.
fn time_steps(demo: Demo) -> Result<[f64; 4]> {
    let folder = tempfile::tempdir().map_err(|error| Error::Invalid(error.to_string()))?;
    let mut last = Instant::now();
    let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * 1e3;
    let (scene, mut assets) = (demo.scene(), Assets::default());
    assets.load(&scene)?;
    let data = lap();
    let mut renderer = Renderer::new(Gpu::from_env()?);
    let device = lap();
    let (picture, _) = renderer.picture(&scene, &assets, scene.picture_size())?;
    let frame = lap();
    export::write_png(&picture, &folder.path().join("first.png"))?;
    Ok([data, device, frame, lap()])
}

pub fn run(table: &mut Table) -> Result<()> {
    let cases = Demo::ALL.iter().map(|&(demo, name)| (demo, format!("start demo {name}")));
    let cases: Vec<_> = cases.filter(|case| table.wants(&case.1)).collect();
    if !cases.is_empty() {
        table.heading(&format!("{RUNS} first pictures, each step in turn"));
    }
    for (demo, name) in cases {
        let runs = (0..RUNS).map(|_| time_steps(demo)).collect::<Result<Vec<_>>>()?;
        let mut totals: Vec<f64> = runs.iter().map(|steps| steps.iter().sum()).collect();
        totals.sort_by(f64::total_cmp);
        table.row(&name, totals[RUNS / 2], totals.iter().sum::<f64>() / RUNS as f64);
        for (index, step) in STEPS.iter().enumerate() {
            table.part(step, runs.iter().map(|steps| steps[index]).sum::<f64>() / RUNS as f64);
        }
    }
    Ok(())
}
