//! The skybox.

use super::views::ViewSet;
use crate::data::Sky;
use crate::gpu::{Gpu, RasterState, Shader, wgsl};
use crate::graph::{Draw, Geometry, Graph, Texture};
use crate::{Error, Result};

pub(super) static SHADER: Shader = wgsl!("sky", "common/view", "common/skybox");

pub(crate) fn upload(gpu: &Gpu, sky: &Sky) -> Result<wgpu::Texture> {
    let (size, limit) = (sky.size, gpu.limits.max_texture_dimension_2d);
    if size > limit {
        return Err(Error::Unsupported(format!(
            "the sky's faces are {size} pixels wide, and this adapter allows {limit}"
        )));
    }
    Ok(gpu.upload_texture(
        "sky",
        wgpu::TextureDimension::D2,
        [size, size, 6],
        wgpu::TextureFormat::Rgba8Unorm,
        &sky.pixels,
    ))
}

/// Returns a draw that fills the pixels that no surface covers.
pub(crate) fn draw(graph: &mut Graph, views: &ViewSet, skybox: Texture) -> Draw {
    let state = RasterState { depth_test: Some(wgpu::CompareFunction::GreaterEqual), ..Default::default() };
    views.call(graph, &SHADER).bind("skybox", skybox).draw(["vertex", "fragment"], state, Geometry::generated(3))
}
