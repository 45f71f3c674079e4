//! `lampyr adapters`.

use super::failure::Outcome;
use super::terminal::print;
use crate::gpu::{AdapterChoice, DeviceProfile, Gpu, Tuning};
use crate::inspect::Timing;
use crate::scene::CubemapPath;
use crate::{Renderer, Result};

pub fn run() -> Outcome {
    let choice = AdapterChoice::from_env()?;
    // A misspelt profile is the user's fault, and no adapter's.
    Tuning::from_env(false)?;
    let chosen = choice.pick(wgpu::InstanceDescriptor::new_without_display_handle, |_, _| true);
    let chosen = chosen.ok().map(|(_, adapter)| adapter.get_info());
    for adapter in choice.list()? {
        let info = adapter.get_info();
        print(format_args!("{}{}", info.name, if chosen.as_ref() == Some(&info) { " (used by default)" } else { "" }))?;
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        let facts = [("backend", info.backend.to_str().to_owned()), ("driver", driver)];
        let paths = paths(adapter).unwrap_or_else(|error| vec![("unusable", error.to_string())]);
        facts.into_iter().chain(paths).try_for_each(|(name, value)| print(format_args!("  {name:<11}{value}")))?;
    }
    Ok(())
}

fn paths(adapter: wgpu::Adapter) -> Result<Vec<(&'static str, String)>> {
    let mut renderer = Renderer::new(Gpu::open(adapter)?);
    let cubemap = match renderer.faces_per_pass(CubemapPath::Auto)? {
        1 if renderer.multiview().is_ok() => "six-pass, as that is faster on a software driver",
        1 => "six-pass",
        _ => "multiview",
    };
    let multiview = match renderer.multiview() {
        Ok(layers) => format!("up to {layers} faces a pass"),
        Err(reason) => format!("unusable, as {reason}"),
    };
    let timing = renderer
        .time_passes(Some(Timing::Timestamps))
        .map_or_else(|reason| format!("whole frames only, as {reason}"), |()| "each pass".into());
    let DeviceProfile { capabilities, tuning } = renderer.gpu().profile();
    let choose = |test: bool, yes: &str, no: &str| if test { yes } else { no }.to_owned();
    let formats: Vec<_> = capabilities.filterable.iter().map(|format| format!("{format:?}")).collect();
    let meshes = choose(tuning.rasterizes_in_compute, "dense ones are rasterised in compute", "all use the rasteriser");
    Ok(vec![
        ("profile", tuning.name.into()),
        ("meshes", meshes),
        ("volumes", choose(tuning.packs_voxels, "four channels a voxel, which saves samples", "one channel a voxel")),
        ("cubemap", cubemap.into()),
        ("multiview", multiview),
        ("timing", timing),
        ("atomics", choose(capabilities.has_wide_atomics, "64-bit", "32-bit")),
        ("blending", choose(capabilities.blends_float32, "32-bit floats", "16-bit floats")),
        ("filtering", choose(formats.is_empty(), "8-bit and half-float formats only", &formats.join(", "))),
    ])
}
