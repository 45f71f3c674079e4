//! Everything that is drawn without a window.

use std::mem::ManuallyDrop;
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::args::Args;
use super::open::open;
use super::{Failure, Outcome, print, warn};
use crate::export::{self, Film, Format, Sequence};
use crate::gpu::Gpu;
use crate::inspect::Timing;
use crate::{Assets, Error, Renderer, Result, Scene};

enum Output<'a> {
    Pictures(Film),
    Scene(&'a Path),
}

impl<'a> Output<'a> {
    fn of(path: &'a Path, args: &Args, sequence: Sequence) -> Outcome<Self> {
        let refuse = |cause: &str| Err(Failure::Usage(format!("-o {}: {cause}", path.display())));
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        match (Format::of(path), extension.as_deref()) {
            (Some(format), _) if args.checks.bench && format != Format::Png => refuse("--bench writes one .png"),
            (Some(format), _) => {
                let frames = args.output.only.clone().unwrap_or(0..if args.checks.bench { 1 } else { sequence.frames });
                Film::new(path, format, sequence, frames)
                    .map(Self::Pictures)
                    .map_err(|error| Failure::Usage(error.to_string()))
            }
            (_, Some("toml")) => {
                args.files.iter().try_for_each(|source| export::spare_source(source, path))?;
                Ok(Self::Scene(path))
            }
            _ => refuse("the name must end in .png, .svg, .gif, .apng or .mp4, or in .toml for the scene"),
        }
    }

    fn refuse_to_replace(&self) -> Result<()> {
        let paths = match self {
            Self::Pictures(film) => film.paths().collect(),
            Self::Scene(path) => vec![path.to_path_buf()],
        };
        let taken = paths.into_iter().find(|path| path.exists());
        taken.map_or(Ok(()), |path| Err(Error::file(path, "it exists, and --no-clobber keeps it: choose another name")))
    }
}

/// Loads and measures the data while the device starts. Neither is ever dropped: the process ends with the command,
/// and the system frees it all faster.
fn start(args: &Args) -> Outcome<(Scene, ManuallyDrop<Assets>, ManuallyDrop<Renderer>)> {
    let device = std::thread::spawn(Gpu::from_env);
    let opened = open(args).inspect(|(scene, assets)| assets.measure_volumes(scene));
    let gpu = device.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let (scene, assets) = opened?;
    Ok((scene, ManuallyDrop::new(assets), ManuallyDrop::new(Renderer::new(gpu?))))
}

pub(super) fn run(args: &Args) -> Outcome {
    let (is_bench, dump) = (args.checks.bench, args.checks.dump.as_deref());
    let frames = args.output.frames.unwrap_or(if is_bench { 10 } else { 1 });
    let sequence = Sequence { frames, fps: args.output.fps, orbit: args.output.orbit, is_frozen: args.output.freeze };
    let output = args.output.path.as_deref().map(|path| Output::of(path, args, sequence)).transpose()?;
    output.iter().filter(|_| args.output.no_clobber).try_for_each(Output::refuse_to_replace)?;
    if let (Some(Output::Scene(path)), false, None) = (&output, is_bench, dump) {
        return Ok(export::write_scene(&open(args)?.0, path)?);
    }

    let (scene, assets, mut renderer) = start(args)?;
    if let Some(folder) = dump {
        export::write_dump(&renderer.dump(&scene, &assets, scene.picture_size())?, folder)?;
    }
    let first_frame = is_bench.then(|| bench(&mut renderer, &scene, &assets, sequence)).transpose()?;
    match (output, first_frame) {
        (Some(Output::Scene(path)), _) => export::write_scene(&scene, path)?,
        (Some(Output::Pictures(film)), Some(picture)) => export::write_png(&picture, &film.path_of(0))?,
        (Some(Output::Pictures(film)), None) => {
            warn(film.notices(&scene));
            film.write(&mut renderer, &scene, &assets, progress_bar())?;
        }
        (None, _) => {}
    }
    warn(renderer.notices().to_vec());
    Ok(())
}

/// Shows the share that is done, if standard error is a terminal. A picture that comes all at once shows nothing.
fn progress_bar() -> impl FnMut(f64) -> Result<()> {
    const STEPS: u64 = 1 << 20;
    let style = ProgressStyle::with_template("Drawing {wide_bar} {percent}%, {eta} left");
    let bar = ProgressBar::new(STEPS).with_style(style.expect("the template is valid"));
    let bar = bar.with_finish(ProgressFinish::AndClear);
    move |share| {
        if share < 1.0 {
            bar.set_position((share * STEPS as f64) as u64);
        }
        Ok(())
    }
}

fn bench(renderer: &mut Renderer, scene: &Scene, assets: &Assets, sequence: Sequence) -> Outcome<image::RgbaImage> {
    let untimed = renderer.time_passes(Some(Timing::Timestamps)).err();
    warn(untimed.map(|reason| format!("passes cannot be timed on this adapter, as {reason}.")));
    let (bench, first_frame) = export::bench(renderer, scene, assets, sequence)?;
    print(serde_json::json!(bench))?;
    Ok(first_frame)
}

/// What `lampyr` does in place of opening a window.
pub(super) fn without_display(args: &Args) -> Outcome {
    let (scene, assets, mut renderer) = start(args)?;
    let path = export::write_new_png(&renderer.picture(&scene, &assets, scene.picture_size())?.0)?;
    warn(renderer.notices().to_vec());
    eprintln!("There is no display to open a window on, so the picture was written to {}.", path.display());
    Ok(())
}
