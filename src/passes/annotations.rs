//! Boxes and words, painted on the CPU and laid over the finished picture.

use ab_glyph::{Font, FontRef, Glyph, ScaleFont};
use glam::{IVec2, UVec2, Vec2, Vec4};

use super::views::ViewSet;
use crate::gpu::{Gpu, RasterState, Shader, shader_struct, texture_descriptor, wgsl};
use crate::graph::{Graph, Rect, Texture};

pub(super) static SHADER: Shader = wgsl!("annotations", "common/view");

/// Half the height of a digit, as a share of the font's height.
pub(crate) const HALF_A_DIGIT: f32 = 0.31;

shader_struct! {
    pub(super) struct LegendUniforms {
        corner: Vec2,
        _a: Vec2,
    }
}

/// A box or some text. Positions are in the whole picture's pixels, and colours are premultiplied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mark {
    Box(Rect, Vec4),
    /// `start` is halfway up the first digit's left side.
    Text {
        start: Vec2,
        height: f32,
        text: String,
        color: Vec4,
    },
}

fn font() -> FontRef<'static> {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the font is valid")
}

/// The glyphs of `text`, and where the last one ends.
fn typeset(text: &str, start: Vec2, height: f32) -> (Vec<Glyph>, f32) {
    let (font, mut x) = (font().into_scaled(height), start.x);
    let baseline = (start.y + HALF_A_DIGIT * height).round();
    let place = |letter| {
        let glyph = font.glyph_id(letter).with_scale_and_position(height, (x, baseline));
        x += font.h_advance(glyph.id);
        glyph
    };
    (text.chars().map(place).collect(), x)
}

pub(crate) fn text_width(text: &str, height: f32) -> f32 {
    typeset(text, Vec2::ZERO, height).1
}

/// Paints the part of `marks` that lies in `rect` into a texture, each mark over the earlier ones.
pub(crate) fn paint(gpu: &Gpu, marks: &[Mark], rect: Rect) -> wgpu::Texture {
    let (size, font) = (rect.size(), font());
    let mut texels = vec![[0u8; 4]; rect.area() as usize];
    let mut cover = |pixel: IVec2, color: Vec4| {
        // Negative coordinates wrap round to large ones, and so fail the bounds test.
        let at = (pixel - rect.min.as_ivec2()).as_uvec2();
        if at.cmplt(size).all() {
            let texel = &mut texels[(at.y * size.x + at.x) as usize];
            let mixed = color * 255.0 + Vec4::from(texel.map(f32::from)) * (1.0 - color.w) + 0.5;
            *texel = mixed.to_array().map(|level| level as u8);
        }
    };
    for mark in marks {
        match *mark {
            Mark::Box(place, color) => {
                let Rect { min, max } = place.intersection(rect);
                for y in min.y..max.y {
                    (min.x..max.x).for_each(|x| cover(UVec2::new(x, y).as_ivec2(), color));
                }
            }
            Mark::Text { start, height, ref text, color } => {
                for outline in typeset(text, start, height).0.into_iter().filter_map(|glyph| font.outline_glyph(glyph))
                {
                    let corner = IVec2::new(outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
                    // The font is a light one, and its strokes would look grey at their true coverage.
                    outline.draw(|x, y, share| {
                        cover(corner + UVec2::new(x, y).as_ivec2(), color * (1.4 * share).min(1.0))
                    });
                }
            }
        }
    }
    let descriptor = texture_descriptor("legend", size.extend(1), wgpu::TextureFormat::Rgba8Unorm);
    gpu.upload_texture(&descriptor, texels.as_flattened())
}

/// Lays `painted` over `target`, with its first texel at `corner`.
pub(crate) fn draw(graph: &mut Graph, views: &ViewSet, painted: &wgpu::Texture, corner: UVec2, target: Texture) {
    let paint = graph.import_texture("legend", painted);
    let legend = graph.uniform(&LegendUniforms { corner: corner.as_vec2(), _a: Vec2::ZERO });
    let call = views.call(graph, &SHADER).bind("paint", paint).bind("legend", legend);
    let rect = Rect { min: corner, max: corner + paint.shape.size };
    let draw = call.draw_screen("fragment", RasterState::blended()).within(rect);
    graph.render(views.pass("legend"), target, None, [draw]);
}
