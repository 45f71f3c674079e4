//! A texture such as a host application draws into.

use lampyr::image::RgbaImage;
use lampyr::{Renderer, wgpu};

/// Of 64 × 48, whose rows need no padding to be read back.
pub fn texture_descriptor(format: wgpu::TextureFormat) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 64, height: 48, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    }
}

/// What `draw` leaves in such a texture.
pub fn drawn_into_texture(
    renderer: &mut Renderer,
    format: wgpu::TextureFormat,
    draw: impl FnOnce(&mut Renderer, &wgpu::TextureView),
) -> RgbaImage {
    let gpu = renderer.gpu().clone();
    let texture = gpu.device().create_texture(&texture_descriptor(format));
    draw(renderer, &texture.create_view(&Default::default()));

    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let descriptor = wgpu::BufferDescriptor { label: None, size: 256 * 48, usage, mapped_at_creation: false };
    let (buffer, device) = (gpu.device().create_buffer(&descriptor), gpu.device());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    gpu.queue().submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    gpu.wait().unwrap();
    RgbaImage::from_raw(64, 48, buffer.get_mapped_range(..).unwrap().to_vec()).unwrap()
}
