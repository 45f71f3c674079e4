//! Frames as a host application draws them: into its own sRGB texture, on a device opened with wgpu's defaults.

use std::time::Instant;

use lampyr::export::Sequence;
use lampyr::{Error, Gpu, Renderer, Result, wgpu};

use crate::cases::{NEW_TRANSFER, SIZES, cases};
use crate::table::Table;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8UnormSrgb;

fn plain_gpu() -> Result<Gpu> {
    let adapter = Gpu::from_env()?.adapter().clone();
    let required_limits = wgpu::Limits::default().or_worse_values_from(&adapter.limits());
    let opened =
        pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }));
    let (device, queue) = opened.map_err(|error| Error::Driver(error.to_string()))?;
    Gpu::from_device(adapter, device, queue)
}

fn target(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    gpu.device().create_texture(&descriptor).create_view(&Default::default())
}

pub fn run(table: &mut Table) -> Result<()> {
    for size in &SIZES {
        let mut cases: Vec<_> = cases(size)?.into_iter().map(|(name, scene)| (format!("host {name}"), scene)).collect();
        cases.retain(|(name, _)| table.wants(name) && !name.contains("multiview") && !name.contains(NEW_TRANSFER));
        if cases.is_empty() {
            continue;
        }
        table.heading(&format!("For a host, {}", size.title()));
        let (gpu, mut assets) = (plain_gpu()?, size.assets()?);
        let (target, mut renderer) = (target(&gpu, size.picture), Renderer::new(gpu.clone()));
        let sequence = Sequence { frames: size.frames + 1, orbit: 12.0, ..Sequence::default() };
        for (name, scene) in cases {
            assets.load(&scene)?;
            let time = |index| {
                let start = Instant::now();
                renderer.render(&sequence.frame(&scene, &assets, index)?, &assets, &target, FORMAT)?;
                gpu.wait().map(|()| start.elapsed().as_secs_f64() * 1e3)
            };
            // The first frame warms up.
            table.times(&name, (0..sequence.frames).map(time).collect::<Result<Vec<_>>>()?.split_off(1));
        }
    }
    Ok(())
}
