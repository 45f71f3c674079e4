//! The skybox.

use super::views::ViewSet;
use crate::data::Sky;
use crate::gpu::{Gpu, RasterState, Shader, texture_descriptor, wgsl};
use crate::graph::{Draw, Graph, Texture};
use crate::{Error, Result};

pub(super) static SHADER: Shader = wgsl!("sky", "common/view", "common/skybox");

pub(crate) fn upload(gpu: &Gpu, sky: &Sky) -> Result<wgpu::Texture> {
    let (size, limit) = (sky.size, gpu.limits.max_texture_dimension_2d);
    if size > limit {
        return Err(Error::Unsupported(format!(
            "the sky's faces are {size} pixels wide, and this adapter allows {limit}"
        )));
    }
    let descriptor = texture_descriptor("sky", glam::UVec3::new(size, size, 6), wgpu::TextureFormat::Rgba8Unorm);
    Ok(gpu.upload_texture(&descriptor, &sky.pixels))
}

/// Returns a draw that fills the pixels that no surface covers.
pub(crate) fn draw(graph: &mut Graph, views: &ViewSet, skybox: Texture) -> Draw {
    let state = RasterState { depth_test: Some(wgpu::CompareFunction::GreaterEqual), ..Default::default() };
    views.call(graph, &SHADER).bind("skybox", skybox).draw_screen("fragment", state)
}
