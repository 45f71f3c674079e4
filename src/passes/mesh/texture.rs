//! Meshes' textures on the GPU.

use crate::data::{Texture, Wrap};
use crate::gpu::{Gpu, texture_descriptor};
use crate::graph::{Binding, Call, Graph};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct GpuTexture {
    levels: wgpu::Texture,
    sampler: wgpu::Sampler,
    pub cutout: bool,
}

impl GpuTexture {
    /// Uploads the texture and its mipmaps, leaving out any levels that are too large for the adapter.
    pub fn upload(gpu: &Gpu, texture: &Texture) -> Result<Self> {
        if texture.pixels.is_empty() {
            return Err(Error::Invalid("a mesh's texture has no pixels".into()));
        }
        let mipmaps = texture.mipmaps();
        let levels: Vec<_> = std::iter::once(&texture.pixels)
            .chain(&mipmaps)
            .filter(|level| level.width().max(level.height()) <= gpu.limits.max_texture_dimension_2d)
            .collect();
        let size = glam::UVec3::new(levels[0].width(), levels[0].height(), 1);
        let mut descriptor = texture_descriptor("mesh's texture", size, wgpu::TextureFormat::Rgba8Unorm);
        descriptor.mip_level_count = levels.len() as u32;
        let mipmapped = gpu.device.create_texture(&descriptor);
        for (mip_level, level) in (0..).zip(levels) {
            let target = wgpu::TexelCopyTextureInfo { mip_level, ..mipmapped.as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * level.width()), ..Default::default() };
            let extent = descriptor.size.mip_level_size(mip_level, descriptor.dimension);
            gpu.queue.write_texture(target, level, layout, extent);
        }
        let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        // Exporters mark many opaque textures as cutouts, which would keep their meshes from the scan converter.
        let cutout = texture.cutout && texture.pixels.pixels().any(|pixel| pixel[3] < 128);
        Ok(Self { levels: mipmapped, sampler, cutout })
    }

    /// Binds the texture of `mesh/surface.wgsl`.
    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        call.bind("color_texture", graph.import_texture("mesh's texture", &self.levels))
            .bind("color_sampler", Binding::Sampler(self.sampler.clone()))
    }
}
