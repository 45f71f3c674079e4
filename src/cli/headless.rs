//! Everything that is drawn without a window.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::args::Args;
use super::failure::{Failure, Outcome};
use super::open::open;
use super::terminal::{print, progress_bar, say, warn};
use crate::assets::scene_file;
use crate::export::{self, Existing, Film, Format, Sequence};
use crate::gpu::Gpu;
use crate::inspect::Timing;
use crate::{Assets, Renderer, Result, Scene};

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
                    .map(|film| Self::Pictures(film.with_existing(existing(args))))
                    .map_err(|error| Failure::Usage(error.to_string()))
            }
            (_, Some("toml")) => {
                args.files.iter().try_for_each(|source| export::protect_source(source, path))?;
                Ok(Self::Scene(path))
            }
            _ => refuse("the name must end in .png, .svg, .gif, .apng or .mp4, or in .toml for the scene"),
        }
    }

    fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::Pictures(film) => film.paths().collect(),
            Self::Scene(path) => vec![path.to_path_buf()],
        }
    }

    /// Fails if the output would replace a file that was read. A scene may be saved over its own file.
    fn protect(&self, args: &Args, assets: &Assets) -> Result<()> {
        let scene_file = if matches!(self, Self::Scene(_)) { None } else { scene_file(&args.files) };
        export::protect_inputs(self.paths(), inputs(args, assets).chain(&scene_file))
    }
}

/// The files that were read, apart from the scene's own.
fn inputs<'a>(args: &'a Args, assets: &'a Assets) -> impl Iterator<Item = &'a PathBuf> {
    assets.files().chain(&args.view.camera).chain(&args.view.light)
}

fn existing(args: &Args) -> Existing {
    if args.output.no_clobber { Existing::Keep } else { Existing::Replace }
}

/// Loads and measures the data while the device starts. The assets and the renderer are never dropped: the process ends
/// with the command, and the operating system frees them faster.
fn start(args: &Args) -> Outcome<(Scene, ManuallyDrop<Assets>, ManuallyDrop<Renderer>)> {
    let device = std::thread::spawn(Gpu::from_env);
    let opened = open(args).inspect(|(scene, assets)| assets.measure_volumes(scene));
    let gpu = device.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let (scene, assets) = opened?;
    Ok((scene, ManuallyDrop::new(assets), ManuallyDrop::new(Renderer::new(gpu?))))
}

pub fn run(args: &Args) -> Outcome {
    let (is_bench, dump) = (args.checks.bench, args.checks.dump.as_deref());
    let frames = args.output.frames.unwrap_or(if is_bench { 10 } else { 1 });
    let sequence = Sequence { frames, fps: args.output.fps, orbit: args.output.orbit, is_frozen: args.output.freeze };
    let output = args.output.path.as_deref().map(|path| Output::of(path, args, sequence)).transpose()?;
    output.iter().flat_map(Output::paths).try_for_each(|path| existing(args).check(&path))?;
    let only_saves = !is_bench && dump.is_none();
    if only_saves && let Some(output @ Output::Scene(path)) = &output {
        let (scene, assets) = open(args)?;
        output.protect(args, &assets)?;
        return Ok(export::save_scene(&scene, path, existing(args))?);
    }

    let (scene, assets, mut renderer) = start(args)?;
    output.iter().try_for_each(|output| output.protect(args, &assets))?;
    if let Some(folder) = dump {
        let inputs: Vec<_> = inputs(args, &assets).cloned().chain(scene_file(&args.files)).collect();
        export::write_dump(&renderer.dump(&scene, &assets, scene.picture_size())?, folder, &inputs)?;
    }
    let first_frame = is_bench.then(|| bench(&mut renderer, &scene, &assets, sequence)).transpose()?;
    match (output, first_frame) {
        (Some(Output::Scene(path)), _) => export::save_scene(&scene, path, existing(args))?,
        (Some(Output::Pictures(film)), Some(picture)) => film.write_first(&picture)?,
        (Some(Output::Pictures(film)), None) => film.write(&mut renderer, &scene, &assets, show_progress())?,
        (None, _) => {}
    }
    warn(renderer.notices().to_vec());
    Ok(())
}

/// Shows the fraction done, if standard error is a terminal. A picture that is drawn in one go shows no bar.
fn show_progress() -> impl FnMut(f64) -> Result<()> {
    const STEPS: u64 = 1 << 20;
    let bar = progress_bar("Drawing {wide_bar} {percent}%, {eta} left", STEPS);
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

/// Writes a PNG instead, when there is no display to open a window on.
pub fn without_display(args: &Args) -> Outcome {
    let (scene, assets, mut renderer) = start(args)?;
    let path = export::write_new_png(&renderer.picture(&scene, &assets, scene.picture_size())?.0)?;
    warn(renderer.notices().to_vec());
    say(format_args!("There is no display to open a window on, so the picture was written to {}.", path.display()));
    Ok(())
}
