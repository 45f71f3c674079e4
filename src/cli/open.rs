//! From arguments to a scene and its assets. Files come first, then flags, then `--set`.

use std::path::PathBuf;

use super::args::{Args, Raw};
use super::failure::{Failure, Outcome};
use super::loading;
use super::terminal::warn;
use crate::assets::{self, Assets, Demo};
use crate::export::Format;
use crate::formats::{Notes, Progress};
use crate::scene::{Color, Engine, Mode, Picture, Scene, Style, VolumeObject};

pub fn open(args: &Args) -> Outcome<(Scene, Assets)> {
    let mut assets = Assets::default();
    let (scene, notes) = open_with(args, &mut assets, &[], &Progress::default())?;
    warn(notes);
    Ok((scene, assets))
}

/// Loads only what `assets` lacks. The paths in `optional` may fail to load.
pub fn open_with(
    args: &Args,
    assets: &mut Assets,
    optional: &[PathBuf],
    progress: &Progress,
) -> Outcome<(Scene, Notes)> {
    let mut scene = match args.files[..] {
        [] => args.demo.unwrap_or(Demo::Mirror).scene(),
        _ => assets::scene_of(&args.files, args.raw.dims.is_some())?,
    };
    let mut notes = idle_options(args, &scene);
    // Camera and light files need the data, and what is loaded depends on the flags; so the flags are applied twice.
    let mut flagged = apply_options(args, scene.clone())?;
    notes.extend(loading::load(assets, &flagged, optional, progress)?);
    if args.view.camera.is_some() || args.view.light.is_some() {
        if let Some(path) = &args.view.camera {
            assets::apply_camera_file(&mut flagged, assets, path, &mut notes)?;
            scene.camera = flagged.camera;
            scene.camera.stretch = args.output.size.is_some() && args.is_headless();
        }
        if let Some(path) = &args.view.light {
            assets::apply_light_file(&mut scene, path, args.view.camera.as_deref())?;
        }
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
    let white = (is_drawing && scene.picture.background == Picture::default().background).then_some(Color::WHITE);
    replace(&mut scene.picture.background, output.background.or(white));
    replace(&mut scene.picture.antialias, output.antialias);
    scene.picture.scale_bar |= output.scale_bar;
    scene.picture.color_bar |= output.color_bar;

    scene.clip.extend(&view.clip);

    let camera = &mut scene.camera;
    replace(&mut camera.eye, view.eye);
    replace(&mut camera.target, view.target);
    replace(&mut camera.up, view.up);
    replace(&mut camera.fov, view.fov);
    if view.fov.is_some() {
        camera.lens = None;
    }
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
        if volumes.transfer.is_some() {
            volume.points = None;
        }
        replace(&mut volume.mode, volumes.mode.or(volumes.iso.map(|_| Mode::Iso)));
        replace(&mut volume.iso, volumes.iso.map(|value| value as f32));
        replace(&mut volume.shade, volumes.shade);
        replace(&mut volume.step, volumes.step);
        volume.slices = volumes.slices.or(volume.slices.filter(|_| volumes.step.is_none()));
        args.raw.apply(volume);
    }

    for (path, value) in &args.set {
        scene.set(path, value).map_err(|error| Failure::Usage(format!("--set {error}")))?;
    }
    scene.validate().map_err(|error| Failure::Usage(error.to_string()))?;
    Ok(scene)
}

impl Raw {
    pub fn apply(&self, volume: &mut VolumeObject) {
        replace(&mut volume.dims, self.dims);
        replace(&mut volume.scalar, self.scalar);
        replace(&mut volume.spacing, self.spacing);
        replace(&mut volume.series, self.series.clone());
        replace(&mut volume.frame, self.frame);
        replace(&mut volume.channel, self.channel);
    }
}

/// A warning for each option that has nothing to act on.
fn idle_options(args: &Args, scene: &Scene) -> Vec<String> {
    let Args { output, meshes, volumes, raw, mirror, .. } = args;
    let of_mirror = [
        ("--shows", mirror.shows.is_some()),
        ("--reflection", mirror.reflection.is_some()),
        ("--cubemap", mirror.cubemap.is_some()),
    ];
    let of_meshes = [
        ("--style", meshes.style.is_some()),
        ("--contour-rule", meshes.contour_rule.is_some()),
        ("--hidden-lines", meshes.hidden_lines.is_some()),
    ];
    let of_volumes = [
        ("--transfer", volumes.transfer.is_some()),
        ("--step", volumes.step.is_some()),
        ("--slices", volumes.slices.is_some()),
        ("--engine", volumes.engine.is_some()),
        ("--mode", volumes.mode.is_some()),
        ("--iso", volumes.iso.is_some()),
        ("--shade", volumes.shade.is_some()),
        ("--dims", raw.dims.is_some()),
        ("--type", raw.scalar.is_some()),
        ("--spacing", raw.spacing.is_some()),
        ("--series", raw.series.is_some()),
        ("--frame", raw.frame.is_some()),
        ("--channel", raw.channel.is_some()),
    ];
    let lacks: [(bool, _, &[_]); _] = [
        (scene.mirror.is_none(), "the scene has no mirror", &of_mirror),
        (scene.meshes.is_empty(), "the scene has no mesh", &of_meshes),
        (scene.volumes.is_empty(), "the scene has no volume", &of_volumes),
        (!args.is_headless(), "there is no -o", &[("--frames", output.frames.is_some())]),
        (output.frames.is_none() && !args.checks.bench, "there is no --frames", &[("--orbit", output.orbit != 0.0)]),
    ];
    let warnings = lacks.iter().filter(|lack| lack.0).flat_map(|(_, reason, options)| {
        options.iter().filter(|option| option.1).map(move |(name, _)| format!("{name} does nothing, as {reason}."))
    });
    warnings.collect()
}
