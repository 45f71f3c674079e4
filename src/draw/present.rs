//! A finished picture, in a window. A software driver takes several times as long to do this with egui's own shader.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};

use crate::Result;
use crate::gpu::{Gpu, RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Binding, Cache, Call, Geometry, Graph, Rect, TextureShape};

pub(super) static SHADER: Shader = wgsl!("present");

shader_struct! {
    pub(super) struct Placing {
        corner: Vec2,
        size: Vec2,
    }
}

#[derive(Default)]
pub(crate) struct Presenter(Cache);

impl Presenter {
    /// Clears `target` to `surround`, and stretches each picture over its columns.
    pub fn draw<'a>(
        &mut self,
        gpu: &Gpu,
        pictures: impl Iterator<Item = (&'a wgpu::Texture, Range<u32>)>,
        target: &wgpu::TextureView,
        surround: Vec4,
    ) -> Result<()> {
        let (mut graph, shape) = (Graph::new(gpu, &mut self.0), TextureShape::of(target.texture()));
        let draws = pictures.map(|(picture, columns)| {
            let corner = UVec2::new(columns.start, 0);
            let (rect, picture) =
                (Rect { min: corner, max: shape.size.with_x(columns.end) }, graph.import_texture("picture", picture));
            let sampler = if picture.shape.size == rect.size() { &gpu.nearest } else { &gpu.linear };
            Call::new(&SHADER)
                .bind("placing", graph.uniform(&Placing { corner: corner.as_vec2(), size: rect.size().as_vec2() }))
                .bind("picture", picture)
                .bind("picture_sampler", Binding::Sampler(sampler.clone()))
                .constant("UNDOES_SRGB", shape.format.is_srgb() && !picture.shape.format.is_srgb())
                .draw(["vertex", "fragment"], RasterState::default(), Geometry::generated(3))
                .within(rect)
        });
        let draws: Vec<_> = draws.collect();
        let output = graph.output(target, shape);
        graph.render("present".into(), (output, Some(surround)), None, draws);
        graph.execute(None).map(drop)
    }
}
