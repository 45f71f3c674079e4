//! Whole frames by the clock, read back to memory, and each of their passes by the GPU's timestamps.

use std::time::Instant;

use lampyr::export::{self, Sequence};
use lampyr::inspect::Timing;
use lampyr::scene::CubemapPath;
use lampyr::{Assets, Demo, Gpu, Renderer, Result, Scene};

use crate::data;
use crate::table::Table;

struct Size {
    name: &'static str,
    picture: [u32; 2],
    /// Along each edge of the mesh's grid.
    cells: u32,
    /// Along each edge of the volume.
    voxels: u32,
    cube_face: u32,
    fireflies: u32,
    frames: u32,
}

const SIZES: [Size; 2] = [
    Size { name: "small", picture: [640, 360], cells: 64, voxels: 64, cube_face: 256, fireflies: 100, frames: 9 },
    Size {
        name: "large",
        picture: [1920, 1080],
        cells: 512,
        voxels: 256,
        cube_face: 1024,
        fireflies: 100_000,
        frames: 3,
    },
];

#[derive(Clone, Copy)]
enum Subject {
    Toml(&'static str),
    Demo(Demo),
}

const MESH: Subject = Subject::Toml("mesh = [{ path = 'ring', ramp = {} }]");
const VOLUME: Subject = Subject::Toml("volume = [{ path = 'scan' }]");
const SKY: Subject = Subject::Toml("sky.path = 'builtin:dusk'");
const FIREFLIES: Subject = Subject::Toml("time = 8\nfireflies.size = 0.03");
const MIRROR: Subject = Subject::Toml(
    "time = 8
     camera = { eye = [2, 1.5, 7], target = [0, 1, 0], fov = 50 }
     sky.path = 'builtin:dusk'
     mirror = { position = [0, 1, -1], size = [7, 4.5] }
     fireflies.size = 0.03
     mesh = [
         { path = 'ring', position = [-3, 1, 6], spin = [0, 40, 0], scale = 1.5 },
         { path = 'ring', position = [6, 1, -2], spin = [0, 40, 0], scale = 1.5 },
     ]",
);

/// A setting, and the values of it that are shown side by side.
type Rivals = (&'static str, &'static [(&'static str, &'static str)]);

const RASTERS: Rivals = ("render.raster", &[("hardware", "hardware"), ("scanline", "scanline")]);
const CUBEMAPS: Rivals = ("render.cubemap", &[("multiview", "multiview"), ("six-pass", "six-pass")]);
const ANTIALIASING: Rivals = ("picture.antialias", &[("antialias-on", "on"), ("antialias-off", "off")]);
const RULES: Rivals = ("lines.rule", &[("eye", "eye"), ("forward", "forward")]);
const ENGINES: Rivals = ("render.engine", &[("rays", "rays"), ("slices", "slices")]);
const LIGHTING: Rivals = ("volume.0.shade", &[("lit", "on"), ("unlit", "off")]);
const STEPS: Rivals = ("volume.0.step", &[("step-1", "1"), ("step-2", "2")]);

/// Only the camera moves, so most frames keep the cubemap.
const STILL: &[(&str, &str)] = &[("light.position", "2,9,1"), ("mesh.0.spin", "0,0,0"), ("mesh.1.spin", "0,0,0")];

/// A name, a scene, the settings that it changes there, and what it compares.
type Feature = (&'static str, Subject, &'static [(&'static str, &'static str)], &'static [Rivals]);

const NEW_TRANSFER: &str = "volume new-transfer";

const FEATURES: &[Feature] = &[
    ("phong", MESH, &[], &[ANTIALIASING, RASTERS]),
    ("contours", MESH, &[("mesh.0.style", "lines")], &[RULES]),
    ("sky", SKY, &[], &[]),
    ("fireflies", FIREFLIES, &[], &[ANTIALIASING]),
    ("fireflies million", FIREFLIES, &[("fireflies.count", "1000000"), ("fireflies.size", "0.005")], &[]),
    ("volume composite", VOLUME, &[], &[ENGINES, LIGHTING]),
    ("volume bone", VOLUME, &[("volume.0.transfer", "ct-bone")], &[ENGINES, STEPS]),
    (NEW_TRANSFER, VOLUME, &[("volume.0.transfer", "ct-bone")], &[ENGINES]),
    ("volume mip", VOLUME, &[("volume.0.mode", "mip")], &[]),
    ("volume iso", VOLUME, &[("volume.0.mode", "iso")], &[ENGINES]),
    ("mirror plain", MIRROR, &[], &[ANTIALIASING, CUBEMAPS]),
    ("mirror contours", MIRROR, &[("mirror.shows", "contours")], &[CUBEMAPS]),
    ("mirror fireflies", MIRROR, &[("mirror.shows", "fireflies")], &[CUBEMAPS]),
    ("mirror still", MIRROR, STILL, &[]),
    ("mirror small", MIRROR, &[("mirror.size", "2,1.5")], &[ANTIALIASING]),
    ("mirror exhaustive", MIRROR, &[("render.exhaustive", "on")], &[CUBEMAPS]),
    ("demo mirror", Subject::Demo(Demo::Mirror), &[], &[]),
    ("demo volume", Subject::Demo(Demo::Volume), &[], &[]),
    ("demo phong", Subject::Demo(Demo::Phong), &[], &[]),
];

/// The median and the mean of frames that each get their function afresh. Compare them with `volume bone`.
fn time_new_transfers(renderer: &mut Renderer, scene: &Scene, assets: &Assets, frames: u32) -> Result<(f64, f64)> {
    let function = assets.transfer(&scene.volumes[0])?;
    let (mut assets, mut times) = (assets.clone(), Vec::new());
    renderer.picture(scene, &assets, scene.picture_size())?;
    for _ in 0..frames {
        assets.insert_transfer("ct-bone", (**function).clone());
        let start = Instant::now();
        renderer.picture(scene, &assets, scene.picture_size())?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok((times[times.len() / 2], times.iter().sum::<f64>() / f64::from(frames)))
}

fn scene_of(subject: Subject, size: &Size) -> Result<Scene> {
    let mut scene = match subject {
        Subject::Demo(demo) => demo.scene(),
        Subject::Toml(text) => {
            let mut scene = Scene::from_toml(text)?;
            scene.fireflies.iter_mut().for_each(|fireflies| fireflies.count = size.fireflies);
            scene
        }
    };
    scene.picture.size = Some(size.picture);
    scene.mirror.iter_mut().for_each(|mirror| mirror.resolution = size.cube_face);
    Ok(scene)
}

/// Every feature at one size, with every combination of its rivals.
fn cases(size: &Size) -> Result<Vec<(String, Scene)>> {
    let mut all = Vec::new();
    for &(feature, subject, settings, comparisons) in FEATURES {
        let mut scene = scene_of(subject, size)?;
        settings.iter().try_for_each(|(path, value)| scene.set(path, value))?;
        let mut variants = vec![(format!("{} {feature}", size.name), scene)];
        for (path, rivals) in comparisons {
            for (name, mut scene) in std::mem::take(&mut variants) {
                for (word, value) in *rivals {
                    scene.set(path, value)?;
                    variants.push((format!("{name} {word}"), scene.clone()));
                }
            }
        }
        all.extend(variants);
    }
    Ok(all)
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
        let Size { picture: [width, height], cells, voxels, cube_face, fireflies, frames, .. } = *size;
        table.heading(&format!(
            "{frames} frames of {width} × {height}: {} triangles a mesh, {voxels}³ voxels, {cube_face}² a cube face, \
             {fireflies} fireflies",
            2 * cells * cells
        ));
        let mut assets = Assets::default();
        assets.insert_model("ring", data::ring(cells)?);
        assets.insert_volume("scan", data::scan(voxels)?);
        for (name, scene) in cases {
            if let (CubemapPath::Multiview, Err(reason)) = (scene.render.cubemap, renderer.multiview()) {
                table.not_run(&name, &reason.to_string());
                continue;
            }
            assets.load(&scene)?;
            if name.contains(NEW_TRANSFER) {
                let (median, mean) = time_new_transfers(renderer, &scene, &assets, frames)?;
                table.row(&name, median, mean);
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
