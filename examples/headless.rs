// Draws a volume from memory with the host's own device, into the host's own texture.

use lampyr::data::{Volume, Voxels};
use lampyr::glam::{DVec3, UVec3};
use lampyr::scene::VolumeObject;
use lampyr::{Assets, Gpu, Renderer, Scene, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 800, height: 600, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });

    let wave = |step: u32| (step as f32 * 0.2).sin();
    let voxels = (0..64 * 64 * 64).map(|index| wave(index % 64) + wave(index / 64 % 64) + wave(index / 4096));
    let mut assets = Assets::default();
    assets.insert_volume("waves", Volume::with_spacing(UVec3::splat(64), Voxels::F32(voxels.collect()), DVec3::ONE)?);
    let scene = Scene { volumes: vec![VolumeObject::new("waves")], ..Scene::default() };

    let mut renderer = Renderer::new(Gpu::from_device(adapter, device, queue)?);
    let report = renderer.render(&scene, &assets, &texture.create_view(&Default::default()), texture.format())?;
    println!("Drew into the texture in {} passes.", report.passes.len());

    // With no texture of your own, ask for the pixels.
    let (picture, _) = renderer.picture(&scene, &assets, [800, 600])?;
    Ok(picture.save("waves.png")?)
}
