//! The device and what is built on it once: shader modules, pipelines and uploads.

mod adapters;
mod device;
mod layout;
mod pipelines;
mod profile;
mod shader;

pub(crate) use adapters::AdapterChoice;
pub use device::Gpu;
pub(crate) use device::texture_descriptor;
#[cfg(test)]
pub(crate) use layout::Layout;
pub(crate) use layout::{ShaderStruct, shader_struct};
pub(crate) use pipelines::{
    Pipeline, PipelineKey, Pipelines, RasterState, RawPipeline, Stages, Targets, vertex_buffer,
};
pub use profile::{Capabilities, DeviceProfile, Tuning};
pub(crate) use shader::{Program, Shader, Slot, wgsl};
