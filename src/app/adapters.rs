//! `lampyr adapters`.

use super::{Outcome, print};
use crate::gpu::{AdapterChoice, Gpu};
use crate::inspect::Timing;
use crate::{Renderer, Result};

pub(super) fn run() -> Outcome {
    let choice = AdapterChoice::from_env()?;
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
    let cubemap =
        renderer.automatic_multiview().map_or_else(|why| format!("six-pass, as {why}"), |_| "multiview".into());
    let multiview = match renderer.multiview() {
        Ok(layers) => format!("up to {layers} faces a pass"),
        Err(reason) => format!("unusable, as {reason}"),
    };
    let timing = renderer
        .time_passes(Some(Timing::Timestamps))
        .map_or_else(|reason| format!("whole frames only, as {reason}"), |()| "each pass".into());
    Ok(vec![("cubemap", cubemap), ("multiview", multiview), ("timing", timing)])
}
