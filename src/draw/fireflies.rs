//! Fireflies, moved by a compute pass that writes their vertex buffer.

use glam::{DVec3, DVec4, Vec3, Vec4};

use super::compose::Depth;
use super::layer::Layer;
use super::volume::occlusion;
use super::{ViewSet, World, vertex_buffer};
use crate::data::Bounds;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Draw, Geometry, Graph, Groups, Rect, Uniform};
use crate::scene::Fireflies;

pub(super) static SHADER: Shader = wgsl!("fireflies", "view", "threads");

shader_struct! {
    pub(crate) struct Particle {
        pub position: Vec3,
        pub t: f32,
    }
}

pub(super) mod uniforms {
    use super::Vec4;

    crate::gpu::shader_struct! {
        pub struct Swarm {
            pub curves: [Vec4; 20],
            pub colors: [Vec4; 5],
            pub time: f32,
            pub count: u32,
            pub radius: f32,
            pub first: u32,
            pub glass: Vec4,
        }
    }
}

/// A sprite is a triangle with a copy of its particle in each vertex, since a software driver takes far longer over
/// an instance than over three vertices.
pub(crate) const CORNERS: u32 = 3;

/// The most in one buffer, which must stay under the 128 MiB that every adapter can bind.
const FLOCK_SIZE: u32 = 1 << 21;

static BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] =
    [vertex_buffer!(Vertex, size_of::<Particle>(), 0 => Float32x4), vertex_buffer!(Vertex, 4, 1 => Float32)];

const ADD: wgpu::BlendComponent =
    wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
const ADDED: RasterState = RasterState {
    vertex_buffers: &BUFFERS,
    topology: wgpu::PrimitiveTopology::TriangleList,
    blend: Some(wgpu::BlendState { color: ADD, alpha: ADD }),
    depth_test: None,
    depth_write: false,
};

/// Fireflies with consecutive numbers, and their vertex buffer.
#[derive(Clone, Copy)]
pub(crate) struct Flock {
    pub particles: Buffer,
    pub count: u32,
    first: u32,
}

impl Flock {
    fn geometry(&self, occlusion: Option<Buffer>) -> Geometry {
        let buffers = [self.particles].into_iter().chain(occlusion).collect();
        Geometry::Direct { buffers, vertices: 0..CORNERS * self.count, instances: 0..1 }
    }
}

/// The fireflies at one moment.
#[derive(Clone)]
pub(crate) struct Swarm {
    pub flocks: Vec<Flock>,
    pub bounds: Bounds,
    settings: uniforms::Swarm,
}

impl Swarm {
    /// Declares the pass that places them, which runs only if something draws them.
    pub fn fly(graph: &mut Graph, fireflies: &Fireflies, traits: &wgpu::Buffer, anchor: DVec3, time: f64) -> Self {
        let Fireflies { count, size: radius, .. } = *fireflies;
        let points: [DVec3; 20] = std::array::from_fn(|index| fireflies.curves[index / 4][index % 4] - anchor);
        let (curves, colors) = (points.map(|point| point.as_vec3().extend(1.0)), fireflies.colors.map(|color| color.0));
        let call = Call::new(crate::gpu::Program { shader: &SHADER, variant: Some(&super::views::ONE_VIEW) })
            .bind("traits", graph.import_buffer("fireflies' traits", traits));
        let settings = uniforms::Swarm { curves, colors, time: time as f32, radius, ..Default::default() };
        let fly = |first: u32| {
            let count = FLOCK_SIZE.min(count - first);
            let uniform = graph.uniform(&uniforms::Swarm { count, first, ..settings });
            let particles = graph.buffer("fireflies", u64::from(CORNERS * count) * size_of::<Particle>() as u64);
            let call = call.clone().bind("swarm", uniform).bind("particles", particles);
            graph.compute("fireflies".into(), [call.dispatch("fly", Groups::threads(count))]);
            Flock { particles, count, first }
        };
        let flocks = (0..count).step_by(FLOCK_SIZE as usize).map(fly).collect();
        let (hull, glow) = (Bounds::around(points), 1.5 * f64::from(radius));
        Self { flocks, bounds: Bounds { min: hull.min - glow, max: hull.max + glow }, settings }
    }

    /// For the surfaces' own pass, with its depth test.
    pub(super) fn draws(&self, graph: &mut Graph, views: &ViewSet) -> Vec<Draw> {
        let draw = |flock: &Flock| {
            let call = views.call(graph, &SHADER).bind("swarm", self.uniform(graph, flock));
            let depth_test = Some(wgpu::CompareFunction::Greater);
            let state = RasterState { vertex_buffers: &BUFFERS[..1], depth_test, ..ADDED };
            call.draw(["vertex", "fragment"], state, flock.geometry(None)).within(self.rect(views))
        };
        self.flocks.iter().map(draw).collect()
    }

    /// To lay over the volumes, each firefly dimmed by what lies before it.
    pub(super) fn layers(&self, graph: &mut Graph, world: &World, views: &ViewSet, depth: Option<Depth>) -> Vec<Layer> {
        let layer = |flock: &Flock| {
            let geometry = flock.geometry(Some(occlusion::of(graph, world, views, *flock)));
            let call = views.call(graph, &SHADER).bind("swarm", self.uniform(graph, flock));
            let (call, fragment) = match depth {
                Some(Depth(depth)) => (call.bind("depth", depth), "fragment_among_surfaces"),
                None => (call, "fragment"),
            };
            Layer::Light(call.draw(["dimmed_vertex", fragment], ADDED, geometry).within(self.rect(views)))
        };
        self.flocks.iter().map(layer).collect()
    }

    fn uniform(&self, graph: &mut Graph, flock: &Flock) -> Uniform {
        graph.uniform(&uniforms::Swarm { count: flock.count, first: flock.first, ..self.settings })
    }

    fn rect(&self, views: &ViewSet) -> Rect {
        views.rect_of(self.bounds, glam::DAffine3::IDENTITY)
    }

    /// Without those whose product with `plane` is positive.
    pub fn cut_by(&self, plane: DVec4) -> Self {
        Self { settings: uniforms::Swarm { glass: plane.as_vec4(), ..self.settings }, ..self.clone() }
    }
}
