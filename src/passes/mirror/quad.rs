//! The mirror: the views that it reflects, the part of them that it can show, and its quad.

use glam::{DAffine3, DMat4, DVec3, DVec4, Mat4, UVec2, Vec3, Vec4};

use crate::data::{Bounds, CUBE_FACES};
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Draw, Geometry, Graph, Rect, Texture};
use crate::passes::views::{View, ViewSet, clip_polygon, matrix, rect_around};
use crate::scene::{Color, Viewpoint};

pub(crate) static SHADER: Shader = wgsl!("mirror/quad", "common/view");
pub(crate) static CUBE_FACE: Shader = wgsl!("mirror/cube_face", "common/view");

/// The mirror in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MirrorQuad {
    pub world_from_quad: DAffine3,
    /// The colour of a hairline round its edge, where nothing else would tell it from the background.
    pub rim: Option<Color>,
}

shader_struct! {
    pub(crate) struct MirrorUniforms {
        world_from_quad: Mat4,
        reflected_from_pixel: [Vec4; 3],
        rim_color: Vec3,
        rim_width: f32,
    }
}

/// The sides of a view, as planes in clip space.
const SIDES: [DVec4; 4] = [
    DVec4::new(1.0, 0.0, 0.0, 1.0),
    DVec4::new(-1.0, 0.0, 0.0, 1.0),
    DVec4::new(0.0, 1.0, 0.0, 1.0),
    DVec4::new(0.0, -1.0, 0.0, 1.0),
];

/// Clips a polygon to a view's four side planes, which are first moved out by the factor `widening`.
fn inside_sides(polygon: Vec<DVec4>, clip_from_world: DMat4, widening: f64) -> Vec<DVec4> {
    let widened = SIDES.map(|side| side * DVec4::new(1.0, 1.0, 1.0, widening));
    widened.iter().fold(polygon, |polygon, side| clip_polygon(&polygon, |point| side.dot(clip_from_world * point)))
}

impl MirrorQuad {
    pub const BOUNDS: Bounds = Bounds { min: DVec3::new(-1.0, -1.0, 0.0), max: DVec3::new(1.0, 1.0, 0.0) };

    fn normal(&self) -> DVec3 {
        self.world_from_quad.z_axis.normalize()
    }

    /// The six views of `content` from the mirror's centre. Unless `whole`, each one's scissor holds only what `main`
    /// can see reflected.
    pub fn cube_views(&self, content: Bounds, main: &ViewSet, resolution: u32, whole: bool) -> ViewSet {
        /// Bilinear filtering reaches one texel, across seams too; the rest is for rounding.
        const MARGIN: f64 = 3.0;
        // The mirror also averages texels up to half a pixel's diagonal away. At a face's corner, that angle spans
        // three times the texels that it does at the middle.
        let Viewpoint { right, up, orthographic, .. } = main.views[0].point;
        let half_pixel = (right / f64::from(main.size.x) + up / f64::from(main.size.y)).length();
        let margin = MARGIN + if orthographic { 0.0 } else { 1.5 * half_pixel * f64::from(resolution) };
        // In a very small face, the margin goes most of the way round the cube.
        let whole = whole || f64::from(resolution) <= margin;
        let size = UVec2::splat(resolution);
        let reflected = self.reflected_directions(&main.views[0]);
        let views = CUBE_FACES.map(|face| {
            let point = Viewpoint::of_cube_face(face, self.world_from_quad.translation);
            let view = View::around(point, content, self.world_from_quad.x_axis.length(), Rect::of(size));
            let clip_from_world = view.clip_from_world();
            let seen = inside_sides(reflected.clone(), clip_from_world, 1.0 + 2.0 * margin / f64::from(resolution));
            let scissor = rect_around(seen.into_iter().map(|direction| clip_from_world * direction), size, margin);
            if whole { view } else { View { scissor, ..view } }
        });
        ViewSet { label: "cube", views: views.to_vec(), size, pixel_scale: 1.0, ..*main }
    }

    /// The glass's plane, whose dot product is positive with the points on its far side from `view`.
    pub fn plane(&self, view: &View) -> DVec4 {
        let plane = self.normal().extend(-self.normal().dot(self.world_from_quad.translation));
        plane * -plane.dot(view.point.as_seen()).signum()
    }

    /// Returns the view of `main`'s camera reflected in the glass, with the same pixels. Unless `whole`, its scissor
    /// holds only the glass.
    pub fn planar_views(&self, content: Bounds, main: &ViewSet, focus: f64, whole: bool) -> ViewSet {
        let seen = main.views[0];
        let point = seen.point.reflected(self.world_from_quad.translation, self.normal());
        let scissor = if whole { seen.scissor } else { main.rect_of(Self::BOUNDS, self.world_from_quad) };
        let view = View::around(point, content, focus, scissor);
        ViewSet { label: "mirror", views: vec![View { shift: seen.shift, ..view }], ..*main }
    }

    /// The corners of the cone of directions that the quad's visible part reflects the view's rays into.
    fn reflected_directions(&self, view: &View) -> Vec<DVec4> {
        let corners = Self::BOUNDS.corners();
        let quad = [0, 1, 3, 2].map(|index| self.world_from_quad.transform_point3(corners[index]).extend(1.0));
        let ray =
            |point: DVec4| if view.point.orthographic { view.point.forward } else { point.truncate() - view.point.eye };
        let visible = inside_sides(quad.to_vec(), view.clip_from_world(), 1.0);
        visible.into_iter().map(|point| ray(point).reflect(self.normal()).extend(0.0)).collect()
    }

    /// `reflection` is a cubemap, or the one layer that [`Self::planar_views`] drew.
    pub fn draw(&self, graph: &mut Graph, views: &ViewSet, reflection: Texture) -> Draw {
        const RIM_WIDTH: f32 = 1.5;
        let (view, size) = (views.views[0], views.size.as_dvec2());
        let Viewpoint { forward, right, up, orthographic, .. } = view.point;
        let spread = [2.0 * right / size.x, -2.0 * up / size.y, view.offset() - right + up];
        let [across, down, corner] = if orthographic { [DVec3::ZERO; 3] } else { spread };
        let uniforms = MirrorUniforms {
            world_from_quad: matrix(self.world_from_quad),
            reflected_from_pixel: [across, down, forward + corner]
                .map(|ray| ray.reflect(self.normal()).as_vec3().extend(0.0)),
            rim_width: RIM_WIDTH * views.pixel_scale,
            rim_color: self.rim.map_or(Vec3::ZERO, |color| color.0.truncate()),
        };
        let [name, fragment] =
            if reflection.shape.layers == 1 { ["flat_reflection", "planar"] } else { ["cubemap", "cubic"] };
        let call = views.call(graph, &SHADER).bind("mirror", graph.uniform(&uniforms)).bind(name, reflection);
        let call = call.constant("RIMMED", self.rim.is_some());
        let state = RasterState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..RasterState::opaque() };
        call.draw(["vertex", fragment], state, Geometry::generated(4))
            .within(views.rect_of(Self::BOUNDS, self.world_from_quad))
    }
}

/// Copies each face of `cubemap` into a texture of its own, which every backend can read back.
pub(crate) fn unfold(graph: &mut Graph, cube_views: &ViewSet, cubemap: Texture) -> Vec<Texture> {
    let copy = |(_, view): (u32, ViewSet)| {
        let face = view.texture(graph, "face", cubemap.shape.format);
        let call = view.call(graph, &CUBE_FACE).bind("cubemap", cubemap);
        graph.render(view.pass("unfolding"), face, None, [call.draw_screen("fragment", RasterState::default())]);
        face
    };
    cube_views.each().map(copy).collect()
}
