//! Many frames of scenes that keep changing, to show whether memory or time grows.

use std::time::Instant;

use lampyr::{Assets, Gpu, Renderer, Result, Scene};

use crate::data;
use crate::table::Table;

const ROUNDS: u32 = 5;
const FRAMES_PER_ROUND: u32 = 2000;
const SCENE: &str = "
    camera = { eye = [2, 1.5, 7], target = [0, 1, 0] }
    mirror = { position = [0, 1, -1], size = [4, 3], resolution = 32 }
    mesh = [{ path = 'ring', position = [-1, 1, 2], spin = [0, 40, 0] }]
    volume = [{ path = 'scan', scale = 0.1 }]";

/// Each setting runs through its values at a pace of its own.
const CHANGES: [(&str, &[&str]); 9] = [
    ("mirror.shows", &["plain", "contours", "fireflies"]),
    ("mirror.reflection", &["cubemap", "planar"]),
    ("mesh.0.style", &["shaded", "lines", "both"]),
    ("render.raster", &["hardware", "scanline"]),
    ("render.engine", &["rays", "slices"]),
    ("volume.0.transfer", &["auto", "ct-bone", "grey"]),
    ("picture.antialias", &["on", "off"]),
    ("picture.color_bar", &["on", "off"]),
    ("fireflies.count", &["10", "200", "35"]),
];

/// As Linux reports it. A software driver's memory is the process's own, and so counts too.
fn resident_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown").trim().into()
}

pub fn run(table: &mut Table) -> Result<()> {
    if !table.wants("endurance") {
        return Ok(());
    }
    table.heading("Frames that each have new settings and a new size, and every tenth new data");
    let (mut renderer, mut assets, mut scene) =
        (Renderer::new(Gpu::from_env()?), Assets::default(), Scene::from_toml(SCENE)?);
    for round in 0..ROUNDS {
        let mut times = Vec::new();
        for frame in round * FRAMES_PER_ROUND..(round + 1) * FRAMES_PER_ROUND {
            let start = Instant::now();
            if frame % 10 == 0 {
                assets.insert_model("ring", data::ring(8 + frame % 7)?);
                assets.insert_volume("scan", data::scan(8 + frame % 9)?);
            }
            for (pace, (path, values)) in (1..).zip(CHANGES) {
                scene.set(path, values[frame as usize / pace % values.len()])?;
            }
            scene.time = f64::from(frame) / 30.0;
            assets.load(&scene)?;
            renderer.picture(&scene, &assets, [40 + frame % 31, 30 + frame % 17])?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        let name = format!("endurance: {} frames, {}", (round + 1) * FRAMES_PER_ROUND, resident_memory());
        table.times(&name, times);
    }
    Ok(())
}
