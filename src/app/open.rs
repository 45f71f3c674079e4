//! From arguments to a scene and its assets. Files come first, then flags, then `--set`.

use super::args::{Args, Raw};
use super::{Failure, Outcome, loading, warn};
use crate::Error;
use crate::assets::{self, Assets, Demo};
use crate::export::Format;
use crate::formats::{Notes, Progress};
use crate::scene::{Color, Engine, Mode, Picture, Scene, Style, VolumeObject};

pub(super) fn open(args: &Args) -> Outcome<(Scene, Assets)> {
    let mut assets = Assets::default();
    let (scene, notes) = open_with(args, &mut assets, &Progress::default())?;
    warn(notes);
    Ok((scene, assets))
}

/// Loads only what `assets` lacks.
pub(super) fn open_with(args: &Args, assets: &mut Assets, progress: &Progress) -> Outcome<(Scene, Notes)> {
    let mut scene = match args.files[..] {
        [] => args.demo.unwrap_or(Demo::Mirror).scene(),
        _ => assets::scene_of(&args.files, args.raw.dims.is_some())?,
    };
    warn(idle_options(args, &scene));
    // Camera and light files need the data, and what is loaded depends on the flags; so the flags are applied twice.
    let mut flagged = apply_options(args, scene.clone())?;
    let mut notes = loading::load(assets, &flagged, progress)?;
    if args.view.camera.is_some() || args.view.light.is_some() {
        let apply_camera = |path| assets::apply_camera_file(&mut flagged, assets, path, &mut notes);
        let axes = args.view.camera.as_deref().map(apply_camera).transpose()?;
        if axes.is_some() {
            scene.camera = flagged.camera;
            scene.camera.stretch = args.output.size.is_some() && args.is_headless();
        }
        args.view.light.as_deref().map(|path| assets::apply_light_file(&mut scene, path, axes)).transpose()?;
        flagged = apply_options(args, scene)?;
    }
    notes.extend(flagged.is_empty().then(|| "the scene has nothing in it, so only the background shows.".into()));
    Ok((flagged, notes))
}

fn replace<T>(setting: &mut T, given: Option<impl Into<T>>) {
    if let Some(value) = given {
        *setting = value.into();
    }
}

fn apply_options(args: &Args, mut scene: Scene) -> Outcome<Scene> {
    let Args { output, view, meshes, volumes, mirror, .. } = args;
    replace(&mut scene.time, output.time);
    replace(&mut scene.picture.size, output.size);
    let is_svg = output.path.as_deref().and_then(Format::of) == Some(Format::Svg);
    let is_drawing = is_svg || (meshes.style == Some(Style::Lines) && scene.volumes.is_empty());
    let paper = (is_drawing && scene.picture.background == Picture::default().background).then_some(Color::WHITE);
    replace(&mut scene.picture.background, output.background.or(paper));
    replace(&mut scene.picture.antialias, output.antialias);
    scene.picture.scale_bar |= output.scale_bar;
    scene.picture.color_bar |= output.color_bar;

    scene.clip.extend(&view.clip);

    let camera = &mut scene.camera;
    replace(&mut camera.eye, view.eye);
    replace(&mut camera.target, view.target);
    replace(&mut camera.up, view.up);
    replace(&mut camera.fov, view.fov);
    camera.lens = camera.lens.filter(|_| view.fov.is_none());
    camera.orthographic |= view.orthographic;

    replace(&mut scene.lines.rule, meshes.contour_rule);
    replace(&mut scene.lines.hidden, meshes.hidden_lines);
    replace(&mut scene.render.raster, meshes.raster);
    replace(&mut scene.render.cubemap, mirror.cubemap);
    replace(&mut scene.render.engine, volumes.engine.or(volumes.slices.map(|_| Engine::Slices)));
    scene.render.exhaustive |= args.checks.exhaustive;
    scene.meshes.iter_mut().for_each(|mesh| replace(&mut mesh.style, meshes.style));
    if let Some(glass) = &mut scene.mirror {
        replace(&mut glass.shows, mirror.shows);
        replace(&mut glass.reflection, mirror.reflection);
    }
    for volume in &mut scene.volumes {
        replace(&mut volume.transfer, volumes.transfer.clone());
        volume.points.take_if(|_| volumes.transfer.is_some());
        replace(&mut volume.mode, volumes.mode.or(volumes.iso.map(|_| Mode::Iso)));
        replace(&mut volume.iso, volumes.iso.map(|value| value as f32));
        replace(&mut volume.shade, volumes.shade);
        replace(&mut volume.step, volumes.step);
        volume.slices = volumes.slices.or(volume.slices.filter(|_| volumes.step.is_none()));
        args.raw.apply(volume);
    }

    let usage = |error: Error| Failure::Usage(error.to_string());
    args.set
        .iter()
        .try_for_each(|(path, value)| scene.set(path, value))
        .map_err(|error| Failure::Usage(format!("--set {error}")))?;
    ink_maxima_on_paper(&mut scene);
    scene.validate().map_err(usage)?;
    Ok(scene)
}

/// A maximum is white unless told otherwise, which a light background would swallow.
fn ink_maxima_on_paper(scene: &mut Scene) {
    let is_on_paper = scene.sky.is_none() && scene.picture.background.contrasting() == Color::BLACK;
    for volume in &mut scene.volumes {
        if is_on_paper && volume.mode == Mode::Mip && volume.points.is_none() {
            volume.transfer.get_or_insert_with(|| "ink".into());
        }
    }
}

impl Raw {
    pub fn apply(&self, volume: &mut VolumeObject) {
        replace(&mut volume.dims, self.dims);
        replace(&mut volume.scalar, self.scalar);
        replace(&mut volume.spacing, self.spacing);
        replace(&mut volume.series, self.series.clone());
        replace(&mut volume.frame, self.frame);
    }
}

/// A warning for each option that has nothing to act on.
fn idle_options(args: &Args, scene: &Scene) -> Vec<String> {
    let Args { output, meshes, volumes, mirror, .. } = args;
    let (no_mesh, no_volume) = (scene.meshes.is_empty(), scene.volumes.is_empty());
    let options = [
        ("--shows", mirror.shows.is_some() && scene.mirror.is_none(), "the scene has no mirror"),
        ("--reflection", mirror.reflection.is_some() && scene.mirror.is_none(), "the scene has no mirror"),
        ("--style", meshes.style.is_some() && no_mesh, "the scene has no mesh"),
        ("--transfer", volumes.transfer.is_some() && no_volume, "the scene has no volume"),
        ("--step", volumes.step.is_some() && no_volume, "the scene has no volume"),
        ("--dims", args.raw.dims.is_some() && no_volume, "the scene has no volume"),
        ("--type", args.raw.scalar.is_some() && no_volume, "the scene has no volume"),
        ("--spacing", args.raw.spacing.is_some() && no_volume, "the scene has no volume"),
        ("--slices", volumes.slices.is_some() && no_volume, "the scene has no volume"),
        ("--series", args.raw.series.is_some() && no_volume, "the scene has no volume"),
        ("--frame", args.raw.frame.is_some() && no_volume, "the scene has no volume"),
        ("--frames", output.frames.is_some() && !args.is_headless(), "there is no -o"),
        ("--orbit", output.orbit != 0.0 && output.frames.is_none() && !args.checks.bench, "there is no --frames"),
    ];
    options
        .iter()
        .filter(|option| option.1)
        .map(|(name, _, reason)| format!("{name} does nothing, as {reason}."))
        .collect()
}
