//! Everything that is drawn without a window.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};

use super::args::Args;
use super::open::open;
use super::{Failure, Outcome, print, warn};
use crate::export::{self, Sequence};
use crate::gpu::Gpu;
use crate::{Assets, Renderer, Scene};

const FRAME_NUMBER: &str = "{frame}";

enum Output<'a> {
    Pictures(&'a Path),
    Scene(&'a Path),
}

impl<'a> Output<'a> {
    fn of(path: &'a Path, frames: u32) -> Outcome<Self> {
        let refuse = |cause: &str| Err(Failure::Usage(format!("-o {}: {cause}", path.display())));
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("png") if frames > 1 && !path.to_string_lossy().contains(FRAME_NUMBER) => {
                refuse("several frames need {frame} in the name, such as turn-{frame}.png")
            }
            Some("png") => Ok(Self::Pictures(path)),
            Some("toml") => Ok(Self::Scene(path)),
            _ => refuse("the name must end in .png, or in .toml for the scene"),
        }
    }
}

/// `path`, with the frame's number in it, padded so that the names sort.
fn numbered(path: &Path, index: u32, frames: u32) -> PathBuf {
    let digits = (frames - 1).to_string().len().max(4);
    path.to_str().map_or(path.into(), |name| name.replace(FRAME_NUMBER, &format!("{index:0digits$}")).into())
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
    let sequence = Sequence { frames, fps: args.output.fps, orbit: args.output.orbit };
    let output =
        args.output.path.as_deref().map(|path| Output::of(path, if is_bench { 1 } else { frames })).transpose()?;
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
        (Some(Output::Pictures(path)), Some(picture)) => export::write_png(&picture, &numbered(path, 0, frames))?,
        (Some(Output::Pictures(path)), None) => {
            let bar = if frames > 1 { ProgressBar::new(frames.into()) } else { ProgressBar::hidden() };
            for index in (0..frames).progress_with(bar.with_finish(ProgressFinish::AndClear)) {
                let frame = sequence.frame(&scene, &assets, index)?;
                export::write_png(
                    &renderer.picture(&frame, &assets, scene.picture_size())?.0,
                    &numbered(path, index, frames),
                )?;
            }
        }
        (None, _) => {}
    }
    warn(renderer.notices().to_vec());
    Ok(())
}

fn bench(renderer: &mut Renderer, scene: &Scene, assets: &Assets, sequence: Sequence) -> Outcome<image::RgbaImage> {
    warn(renderer.time_passes().err().map(|reason| format!("passes cannot be timed on this adapter, as {reason}.")));
    let (bench, first_frame) = export::bench(renderer, scene, assets, sequence)?;
    print(serde_json::json!(bench))?;
    Ok(first_frame)
}

/// What `lampyr` does in place of opening a window.
pub(super) fn without_display(args: &Args) -> Outcome {
    let (scene, assets, mut renderer) = start(args)?;
    let path = export::write_new_png(&renderer.picture(&scene, &assets, scene.picture_size())?.0, Path::new(""))?;
    warn(renderer.notices().to_vec());
    eprintln!("There is no display to open a window on, so the picture was written to {}.", path.display());
    Ok(())
}
