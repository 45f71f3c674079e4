//! The textures that pictures are drawn into, and then shown from.

use crate::gpu::texture_descriptor;
use crate::{Gpu, Result};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn target(gpu: &Gpu, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> Result<wgpu::TextureView> {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    let descriptor =
        wgpu::TextureDescriptor { usage, ..texture_descriptor("window", [width, height, 1].into(), format) };
    gpu.checked(|| Ok(gpu.device().create_texture(&descriptor).create_view(&Default::default())))
}
