//! Choosing an adapter, with errors that say what to do when there is none.

use std::path::Path;

use wgpu::{Adapter, Backend, Backends, DeviceType, Instance, InstanceDescriptor, InstanceFlags};

use crate::{Error, Result};

const BACKENDS: [(&str, Backend); 4] =
    [("vulkan", Backend::Vulkan), ("metal", Backend::Metal), ("dx12", Backend::Dx12), ("gl", Backend::Gl)];

/// Which adapters may be used.
#[derive(Clone, Debug, Default)]
pub(crate) struct AdapterChoice {
    /// `None` allows any.
    pub backend: Option<Backend>,
    /// Part of the adapter's name, in any case.
    pub name: Option<String>,
}

impl AdapterChoice {
    /// From `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`. An empty variable counts as unset.
    pub fn from_env() -> Result<Self> {
        let variable = |name| {
            let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let backend = variable("WGPU_BACKEND").map(|value| parse_backend(&value)).transpose()?;
        Ok(Self { backend, name: variable("WGPU_ADAPTER_NAME") })
    }

    /// Every adapter of the chosen backend, whatever its name or abilities.
    pub fn list(&self) -> Result<Vec<Adapter>> {
        let backends = self.backend.map_or(Backends::all(), Backends::from);
        let adapters = enumerate(InstanceDescriptor::new_without_display_handle(), backends).1;
        if adapters.is_empty() { Err(self.nothing_found(&[])) } else { Ok(adapters) }
    }

    /// Returns the best adapter that `usable` accepts, and its instance. `descriptor` carries a window's display
    /// handle.
    pub fn pick(
        &self,
        descriptor: impl Fn() -> InstanceDescriptor,
        usable: impl Fn(&Instance, &Adapter) -> bool,
    ) -> Result<(Instance, Adapter)> {
        let rounds = self.backend.map_or(vec![Backends::PRIMARY, Backends::GL], |backend| vec![backend.into()]);
        let mut seen = Vec::new();
        let mut best: Option<(Instance, Adapter)> = None;
        for backends in rounds {
            // Starting GL takes tens of milliseconds, so it is tried only where it could do better.
            if best.as_ref().is_some_and(|(_, adapter)| !is_software(adapter) || !may_have_graphics_card()) {
                break;
            }
            let (instance, adapters) = enumerate(descriptor(), backends);
            for adapter in adapters {
                let better = best.as_ref().is_none_or(|(_, best)| rank(&adapter) < rank(best));
                if better && self.matches_name(&adapter) && has_compute(&adapter) && usable(&instance, &adapter) {
                    best = Some((instance.clone(), adapter.clone()));
                }
                seen.push(adapter);
            }
        }
        best.ok_or_else(|| self.nothing_found(&seen))
    }

    fn matches_name(&self, adapter: &Adapter) -> bool {
        self.name.as_ref().is_none_or(|name| adapter.get_info().name.to_lowercase().contains(&name.to_lowercase()))
    }

    fn nothing_found(&self, seen: &[Adapter]) -> Error {
        let names = seen.iter().map(|adapter| adapter.get_info().name).collect::<Vec<_>>().join(", ");
        let named: Vec<_> = seen.iter().filter(|adapter| self.matches_name(adapter)).collect();
        Error::Unsupported(match (self.backend, &self.name) {
            (Some(backend), _) if !Instance::enabled_backend_features().contains(backend.into()) => {
                format!("WGPU_BACKEND={backend} does not exist on this system: unset it, or run `lampyr adapters`")
            }
            (Some(backend), _) if seen.is_empty() => {
                format!("no {backend} adapter was found: unset WGPU_BACKEND, or {INSTALL_ADVICE}")
            }
            _ if seen.is_empty() => format!("no graphics adapter was found: {INSTALL_ADVICE}"),
            (_, Some(name)) if named.is_empty() => {
                format!("WGPU_ADAPTER_NAME={name} matches none of the adapters ({names}): correct it or unset it")
            }
            _ if named.iter().any(|adapter| has_compute(adapter)) => {
                format!("none of the adapters ({names}) can draw in this window: try another WGPU_BACKEND, or use -o")
            }
            _ => format!(
                "{} has no compute shaders, which need Vulkan, Metal, DX12, OpenGL 4.3 or OpenGL ES 3.1: \
                 try another WGPU_BACKEND, or {INSTALL_ADVICE}",
                named[0].get_info().name
            ),
        })
    }
}

const INSTALL_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a driver; with no GPU, Mesa's will do (apt install mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri)"
} else {
    "update the graphics driver"
};

/// The name is checked here because wgpu only logs a wrong value, and then fails obscurely.
fn parse_backend(value: &str) -> Result<Backend> {
    let backend = BACKENDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    backend.map(|entry| entry.1).ok_or_else(|| {
        Error::Unsupported(format!("WGPU_BACKEND={value} is not a backend: use vulkan, metal, dx12 or gl, or unset it"))
    })
}

fn enumerate(descriptor: InstanceDescriptor, backends: Backends) -> (Instance, Vec<Adapter>) {
    // Our indirect arguments are in range by construction, and checking them costs two pipelines at every start.
    // Validation layers are left to WGPU_VALIDATION=1, since old ones report false errors.
    let flags = InstanceFlags::empty().with_env();
    let backend_options = wgpu::BackendOptions::default().with_env();
    let instance = Instance::new(InstanceDescriptor { backends, flags, backend_options, ..descriptor });
    let adapters = pollster::block_on(instance.enumerate_adapters(backends));
    (instance, adapters)
}

pub(super) fn has_compute(adapter: &Adapter) -> bool {
    let info = adapter.get_info();
    let is_too_old = info.backend == Backend::Gl && is_before_gl_4_3(&info.driver_info);
    !is_too_old && adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

/// wgpu asks for OpenGL 3.3, and NVIDIA gives exactly that. wgpu then claims compute shaders because of an extension,
/// but cannot translate them. Only desktop GL's versions start with a digit.
fn is_before_gl_4_3(version: &str) -> bool {
    version.starts_with(|first: char| first.is_ascii_digit()) && version < "4.3"
}

pub(super) fn is_software(adapter: &Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

fn may_have_graphics_card() -> bool {
    !cfg!(target_os = "linux") || ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|node| Path::new(node).exists())
}

fn rank(adapter: &Adapter) -> u8 {
    match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn desktop_gl_before_4_3_is_told_from_later_versions_and_from_gl_es() {
        let versions = ["3.3.0 NVIDIA 580.178.04", "4.2", "4.3", "4.5 (Core Profile) Mesa 22.3.6", "OpenGL ES 3.2"];
        assert_eq!(versions.map(is_before_gl_4_3), [true, true, false, false, false]);
    }
}
