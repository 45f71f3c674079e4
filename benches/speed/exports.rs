//! From a loaded scene to a finished file: each format at two sizes, and the share of that which is not drawing.

use std::process::Command;
use std::time::Instant;

use lampyr::export::{Film, Format, Sequence};
use lampyr::{Assets, Demo, Error, Gpu, Renderer, Result, Scene};

use crate::data;
use crate::table::Table;

const RUNS: usize = 3;
const SMALL_AND_LARGE: [[u32; 2]; 2] = [[640, 360], [1920, 1080]];
/// A file's name, its frames, and two sizes.
const CASES: [(&str, u32, [[u32; 2]; 2]); 5] = [
    ("still.png", 1, [[2048; 2], [8192; 2]]),
    ("{frame}.png", 30, SMALL_AND_LARGE),
    ("turn.apng", 30, SMALL_AND_LARGE),
    ("turn.gif", 30, SMALL_AND_LARGE),
    ("turn.mp4", 30, SMALL_AND_LARGE),
];

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn time_runs(table: &mut Table, name: &str, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    let mut times = (0..RUNS).map(|_| milliseconds(&mut work)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    table.row(name, times[RUNS / 2], times.iter().sum::<f64>() / RUNS as f64);
    Ok(())
}

fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|error| Error::Invalid(error.to_string()))
}

/// A drawing's time depends on the mesh, and hardly on the picture's size. Each run has a new renderer, and so finds
/// the mesh's creases and borders afresh.
pub fn run_drawings(table: &mut Table) -> Result<()> {
    let cases = [224u32, 708].map(|side| (format!("export drawing.svg {} triangles", 2 * side * side), side));
    let cases: Vec<_> = cases.into_iter().filter(|case| table.wants(&case.0)).collect();
    if !cases.is_empty() {
        table.heading(&format!("{RUNS} line drawings of a ring, each with a new device"));
    }
    for (name, side) in cases {
        let (folder, mut assets) = (scratch_folder()?, Assets::default());
        let scene = Scene::from_toml("mesh = [{ path = 'ring' }]\nlines.hidden = 'dashed'")?;
        assets.insert_model("ring", data::ring(side)?);
        let film = Film::new(&folder.path().join("drawing.svg"), Format::Svg, Sequence::default(), 0..1)?;
        time_runs(table, &name, || film.write(&mut Renderer::new(Gpu::from_env()?), &scene, &assets, |_| Ok(())))?;
    }
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    let cases = CASES.iter().flat_map(|&(file, frames, sizes)| {
        sizes.map(|size @ [width, height]| (format!("export {file} {frames} × {width}x{height}"), file, frames, size))
    });
    let cases: Vec<_> = cases.filter(|case| table.wants(&case.0)).collect();
    if cases.is_empty() {
        return Ok(());
    }
    table.heading(&format!("{RUNS} exports of a turn round the Phong demo"));
    let folder = scratch_folder()?;
    let (mut scene, mut assets, mut renderer) =
        (Demo::Phong.scene(), Assets::default(), Renderer::new(Gpu::from_env()?));
    assets.load(&scene)?;
    renderer.picture(&scene, &assets, [64; 2])?;
    for (name, file, frames, size) in cases {
        let path = folder.path().join(file);
        let format = Format::of(&path).expect("each case has a known extension");
        if format == Format::Mp4 && Command::new("ffmpeg").arg("-version").output().is_err() {
            table.not_run(&name, "there is no ffmpeg");
            continue;
        }
        scene.picture.size = Some(size);
        let sequence = Sequence { frames, orbit: 360.0, ..Sequence::default() };
        let film = Film::new(&path, format, sequence, 0..frames)?;
        time_runs(table, &name, || film.write(&mut renderer, &scene, &assets, |_| Ok(())))?;
        let draw =
            |index| renderer.picture_in_bands(&sequence.frame(&scene, &assets, index)?, &assets, size, |_| Ok(()));
        let drawing = milliseconds(|| (0..frames).map(draw).try_for_each(|report| report.map(drop)))?;
        table.part("drawing alone", drawing);
    }
    Ok(())
}
