//! Meshes' textures on the GPU.

use crate::data::{Texture, Wrap};
use crate::gpu::Gpu;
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
        let descriptor = wgpu::TextureDescriptor {
            label: Some("mesh's texture"),
            size: wgpu::Extent3d { width: levels[0].width(), height: levels[0].height(), depth_or_array_layers: 1 },
            mip_level_count: levels.len() as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let mipmapped = gpu.device.create_texture(&descriptor);
        for (mip_level, level) in (0..).zip(levels) {
            let target = wgpu::TexelCopyTextureInfo { mip_level, ..mipmapped.as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * level.width()), ..Default::default() };
            gpu.queue.write_texture(
                target,
                level,
                layout,
                descriptor.size.mip_level_size(mip_level, descriptor.dimension),
            );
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
    pub(crate) fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        call.bind("color_texture", graph.import_texture("mesh's texture", &self.levels))
            .bind("color_sampler", Binding::Sampler(self.sampler.clone()))
    }
}
