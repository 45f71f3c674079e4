//! Draws a finished picture into a window or an sRGB texture. egui's shader is far slower on a software driver.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};

use crate::Result;
use crate::gpu::{Gpu, RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Binding, Cache, Call, Draw, Graph, Rect, Texture, TextureShape};

pub(super) static SHADER: Shader = wgsl!("present");

shader_struct! {
    pub(super) struct PresentUniforms {
        corner: Vec2,
        size: Vec2,
    }
}

/// A picture that is stretched over some of a window's columns.
pub(crate) struct Strip {
    pub picture: wgpu::Texture,
    pub columns: Range<u32>,
    /// The part of `columns` that is shown.
    pub shown: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Presenter(Cache);

impl Presenter {
    /// Clears `target` to `surround`, and lays the strips over it.
    pub fn draw(&mut self, gpu: &Gpu, strips: &[Strip], target: &wgpu::TextureView, surround: Vec4) -> Result<()> {
        let (mut graph, shape) = (Graph::new(gpu, &mut self.0), TextureShape::of(target.texture()));
        let area =
            |columns: &Range<u32>| Rect { min: UVec2::new(columns.start, 0), max: shape.size.with_x(columns.end) };
        let mut draws = Vec::new();
        for strip in strips {
            let picture = graph.import_texture("picture", &strip.picture);
            let shown = area(&strip.shown).intersection(Rect::of(shape.size));
            draws.push(stretch(&mut graph, picture, area(&strip.columns), shape.format, true).within(shown));
        }
        let output = graph.output(target, shape);
        graph.clear("clear".into(), output, surround);
        graph.render("present".into(), output, None, draws);
        graph.execute(None).map(drop)
    }
}

/// Copies `picture` into `target`, so that the stored values are the same even if `target` is sRGB.
pub(crate) fn copy(graph: &mut Graph, picture: Texture, target: Texture) {
    let draw = stretch(graph, picture, Rect::of(target.shape.size), target.shape.format, false);
    graph.clear("clear".into(), target, Vec4::ZERO);
    graph.render("present".into(), target, None, [draw]);
}

fn stretch(graph: &mut Graph, picture: Texture, rect: Rect, format: wgpu::TextureFormat, on_white: bool) -> Draw {
    let sampler = if picture.shape.size == rect.size() { &graph.gpu.nearest } else { &graph.gpu.linear };
    Call::new(&SHADER)
        .bind("placement", graph.uniform(&PresentUniforms { corner: rect.min.as_vec2(), size: rect.size().as_vec2() }))
        .bind("picture", picture)
        .bind("picture_sampler", Binding::Sampler(sampler.clone()))
        .constant("ON_WHITE", on_white)
        .constant("UNDOES_SRGB", format.is_srgb() && !picture.shape.format.is_srgb())
        .draw_screen("fragment", RasterState::default())
        .within(rect)
}
