//! Cameras as passes see them.

use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::data::{Bounds, span};
use crate::gpu::{Program, Shader, shader_struct, wgsl};
use crate::graph::{Call, Draw, Graph, Rect, Texture, TextureShape};
use crate::scene::Viewpoint;

pub(crate) static ONE_VIEW: Shader = wgsl!("common/one_view");
pub(crate) static MULTIVIEW: Shader = wgsl!("common/multiview");

/// One camera, relative to the frame's anchor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub point: Viewpoint,
    /// How far the picture's centre is from the line of sight, in units of the point's `right` and `up`.
    pub shift: DVec2,
    pub near: f64,
    pub far: f64,
    /// The pixels that are needed. What a pass leaves outside them is undefined.
    pub scissor: Rect,
}

impl View {
    /// Fits the near and far planes around `content`. The near plane stays well short of the distance `focus`.
    pub fn around(point: Viewpoint, content: Bounds, focus: f64, scissor: Rect) -> Self {
        let content = if content.is_empty() { Bounds::around([point.eye + point.forward * focus]) } else { content };
        let [nearest, farthest] = span(content.corners().map(|corner| (corner - point.eye).dot(point.forward)));
        let farthest = farthest.max(focus * 0.1);
        let slack = 0.01 * content.size().length().max(focus * 1e-3);
        let closest_allowed = (farthest * 1e-3).min(focus * 1e-2).max(farthest * 1e-6).min(focus * 0.1);
        Self { point, shift: DVec2::ZERO, near: (nearest - slack).max(closest_allowed), far: farthest + slack, scissor }
    }

    /// Depth runs from 1 at the near plane to 0 at the far one, where floats are densest.
    pub fn clip_from_world(&self) -> DMat4 {
        let Viewpoint { eye, forward, right, up, orthographic } = self.point;
        let along = |axis: DVec3| (axis / axis.length_squared()).extend(-eye.dot(axis) / axis.length_squared());
        let before_far = (DVec4::W * self.far - along(forward)) / (self.far - self.near);
        let (z, w) = if orthographic { (before_far, DVec4::W) } else { (before_far * self.near, along(forward)) };
        DMat4::from_cols(along(right) - w * self.shift.x, along(up) - w * self.shift.y, z, w).transpose()
    }

    /// From the line of sight to the picture's centre: at distance 1 or, if orthographic, at any distance.
    pub fn offset(&self) -> DVec3 {
        self.point.right * self.shift.x + self.point.up * self.shift.y
    }

    /// Crops or grows the view to the part of the picture with this centre and half size in device coordinates.
    fn reframed(&self, center: DVec2, half: DVec2, scissor: Rect) -> Self {
        let point = Viewpoint { right: self.point.right * half.x, up: self.point.up * half.y, ..self.point };
        Self { point, shift: (self.shift + center) / half, scissor, ..*self }
    }

    /// The pixels within the scissor that a box may touch, in a picture of `size`.
    pub fn rect_of(&self, bounds: Bounds, world_from_box: DAffine3, size: UVec2) -> Rect {
        rect_around(self.outline(bounds, world_from_box), size, 1.0).intersection(self.scissor)
    }

    /// The corners, in clip space, of the part of a box that is past the near plane, in the picture or not.
    pub fn outline(&self, bounds: Bounds, world_from_box: DAffine3) -> Vec<DVec4> {
        if bounds.is_empty() {
            return Vec::new();
        }
        let clip_from_box = self.clip_from_world() * DMat4::from(world_from_box);
        let corners = bounds.corners().map(|corner| clip_from_box * corner.extend(1.0));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [corners[from], corners[from | axis]]));
        edges.flat_map(|edge| clip_polygon(&edge, |clip| clip.w - clip.z)).collect()
    }
}

/// The part of a convex polygon where `inside` is not negative.
pub(crate) fn clip_polygon(polygon: &[DVec4], inside: impl Fn(DVec4) -> f64) -> Vec<DVec4> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (at_from, at_to) = (inside(from), inside(to));
        if at_from >= 0.0 {
            kept.push(from);
        }
        if (at_from >= 0.0) != (at_to >= 0.0) {
            kept.push(from.lerp(to, at_from / (at_from - at_to)));
        }
    }
    kept
}

/// The pixels within `margin` of the box around some points in clip space.
pub(crate) fn rect_around(points: impl IntoIterator<Item = DVec4>, size: UVec2, margin: f64) -> Rect {
    let pixel = |clip: DVec4| (DVec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size.as_dvec2();
    let bounds = Bounds::around(points.into_iter().map(|clip| pixel(clip).extend(0.0)));
    let (min, max) = ((bounds.min.truncate() - margin).floor(), (bounds.max.truncate() + margin).ceil());
    Rect { min: min.as_uvec2(), max: max.as_uvec2() }.intersection(Rect::of(size))
}

/// The views that one pass draws: one, or several that share an eye, each into its own layer.
#[derive(Clone, Debug)]
pub(crate) struct ViewSet {
    /// The prefix of the labels of this set's passes.
    pub label: &'static str,
    pub views: Vec<View>,
    pub size: UVec2,
    /// The light's position or, with w = 0, the direction towards it.
    pub light: DVec4,
    pub light_color: Vec3,
    /// Line widths are multiplied by this, so that a large picture looks like a small one enlarged.
    pub pixel_scale: f32,
    /// Whether a mesh's passes are kept to the pixels that its box may touch.
    pub culls_by_bounds: bool,
}

impl ViewSet {
    /// Views with no light, and nothing culled.
    pub fn unlit(label: &'static str, views: Vec<View>, size: UVec2) -> Self {
        let (light, light_color) = (DVec4::W, Vec3::ZERO);
        Self { label, views, size, light, light_color, pixel_scale: 1.0, culls_by_bounds: false }
    }

    /// Returns the views cropped to one tile of the picture.
    pub fn cropped(&self, tile: Rect) -> Self {
        let (size, whole) = (tile.size(), self.size.as_dvec2());
        let center = ((tile.min + tile.max).as_dvec2() / whole - 1.0) * DVec2::new(1.0, -1.0);
        let crop = |view: &View| view.reframed(center, size.as_dvec2() / whole, Rect::of(size));
        Self { views: self.views.iter().map(crop).collect(), size, ..*self }
    }

    /// Batches of up to `most` consecutive views, each with the number of its first. A multiview pass draws everything
    /// in every one of its views, so views with an empty scissor are left out.
    pub fn batches(&self, most: usize) -> impl Iterator<Item = (u32, Self)> {
        let runs = self.views.chunk_by(|a, b| a.scissor.is_empty() == b.scissor.is_empty());
        let (mut batches, mut first) = (Vec::new(), 0);
        for views in runs.flat_map(|run| run.chunks(most)) {
            if !views[0].scissor.is_empty() {
                batches.push((first, Self { views: views.to_vec(), ..*self }));
            }
            first += views.len() as u32;
        }
        batches.into_iter()
    }

    /// Each view alone, with its number in this set.
    pub fn each(&self) -> impl Iterator<Item = (u32, Self)> {
        (0..self.views.len() as u32).map(|number| (number, self.only(number)))
    }

    pub fn only(&self, number: u32) -> Self {
        Self { views: vec![self.views[number as usize]], ..*self }
    }

    /// The same views with `factor` times the pixels along each edge.
    pub fn scaled(&self, factor: u32) -> Self {
        let views = self.views.iter().map(|view| View { scissor: view.scissor.scaled(factor), ..*view }).collect();
        Self { views, size: self.size * factor, pixel_scale: self.pixel_scale * factor as f32, ..*self }
    }

    /// For culling things that reach `pixels` past their bounds: the same views, grown by that much on every side.
    pub fn with_margin(&self, pixels: u32) -> Self {
        let size = self.size + 2 * pixels;
        let growth = size.as_dvec2() / self.size.as_dvec2();
        let grow = |view: &View| {
            view.reframed(DVec2::ZERO, growth, Rect { max: view.scissor.max + 2 * pixels, ..view.scissor })
        };
        Self { views: self.views.iter().map(grow).collect(), size, ..*self }
    }

    /// Returns the union of the views' scissors, since a layered pass has only one.
    pub fn scissor(&self) -> Rect {
        Rect::around(self.views.iter().map(|view| view.scissor))
    }

    /// The pixels within the scissor that a box may touch in any of the views.
    pub fn rect_of(&self, bounds: Bounds, world_from_box: DAffine3) -> Rect {
        Rect::around(self.views.iter().map(|view| view.rect_of(bounds, world_from_box, self.size)))
    }

    /// The full name of one of its passes or resources.
    pub fn pass(&self, name: &str) -> String {
        format!("{} {name}", self.label)
    }

    /// A texture with a layer for each view.
    pub fn texture(&self, graph: &mut Graph, name: &str, format: wgpu::TextureFormat) -> Texture {
        graph.texture(&self.pass(name), TextureShape { size: self.size, layers: self.views.len() as u32, format })
    }

    /// Clears `texture` to `color` before its next use.
    pub fn clear(&self, graph: &mut Graph, texture: Texture, color: Vec4) {
        graph.clear(self.pass("clear"), texture, color);
    }

    /// Declares a render pass that is kept within the scissor.
    pub fn render(
        &self,
        graph: &mut Graph,
        name: &str,
        color: Texture,
        depth: Option<Texture>,
        draws: impl IntoIterator<Item = Draw>,
    ) {
        graph.render(self.pass(name), color, depth, draws.into_iter().map(|draw| draw.within(self.scissor())));
    }

    /// A call to `shader`, completed for this many views and with `views` bound.
    pub fn call(&self, graph: &mut Graph, shader: &'static Shader) -> Call {
        let variant = Some(if self.views.len() > 1 { &MULTIVIEW } else { &ONE_VIEW });
        Call::new(Program { shader, variant }).bind("views", graph.uniform(&self.uniform()))
    }

    fn uniform(&self) -> uniforms::Views {
        let first = self.views[0].point;
        let mut all = uniforms::Views {
            eye: first.eye.as_vec3(),
            perspective: if first.orthographic { 0.0 } else { 1.0 },
            viewer: first.as_seen().as_vec4(),
            light: self.light.as_vec4(),
            light_color: self.light_color,
            size: self.size.as_vec2(),
            ..Default::default()
        };
        for (each, view) in all.each.iter_mut().zip(&self.views) {
            each.clip_from_world = view.clip_from_world().as_mat4();
            [each.forward, each.right, each.up] =
                [view.point.forward, view.point.right, view.point.up].map(|v| v.as_vec3());
            each.offset = view.offset().as_vec3();
        }
        all
    }
}

/// An affine transform as shaders take it.
pub(crate) fn matrix(transform: DAffine3) -> Mat4 {
    DMat4::from(transform).as_mat4()
}

pub(crate) mod uniforms {
    use super::*;

    shader_struct! {
        pub struct View {
            pub clip_from_world: Mat4,
            pub forward: Vec3,
            pub _a: f32,
            pub right: Vec3,
            pub _b: f32,
            pub up: Vec3,
            pub _c: f32,
            pub offset: Vec3,
            pub _d: f32,
        }
    }

    shader_struct! {
        pub struct Views {
            pub each: [View; 6],
            pub eye: Vec3,
            pub perspective: f32,
            pub viewer: Vec4,
            pub light: Vec4,
            pub light_color: Vec3,
            pub _a: f32,
            pub size: Vec2,
            pub _b: Vec2,
        }
    }
}
