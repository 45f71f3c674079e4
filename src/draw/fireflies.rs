//! Fireflies, moved by a compute pass that writes their vertex buffer.

use glam::{DVec3, Vec3, Vec4};

use super::{ViewSet, vertex_buffer};
use crate::data::Bounds;
use crate::gpu::{RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Draw, Geometry, Graph, Groups, Uniform};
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
        }
    }
}

/// A sprite is a triangle with a copy of its particle in each vertex, since a software driver takes far longer over
/// an instance than over three vertices.
pub(crate) const CORNERS: u32 = 3;

/// The most in one buffer, which must stay under the 128 MiB that every adapter can bind.
const FLOCK_SIZE: u32 = 1 << 21;

/// Fireflies with consecutive numbers, and their vertex buffer.
#[derive(Clone, Copy)]
pub(crate) struct Flock {
    pub particles: Buffer,
    count: u32,
    uniform: Uniform,
}

/// The fireflies at one moment.
pub(crate) struct Swarm {
    pub flocks: Vec<Flock>,
    pub bounds: Bounds,
}

impl Swarm {
    /// Declares the pass that places them, which runs only if something draws them.
    pub fn fly(graph: &mut Graph, fireflies: &Fireflies, traits: &wgpu::Buffer, anchor: DVec3, time: f64) -> Self {
        let Fireflies { count, size: radius, .. } = *fireflies;
        let points: [DVec3; 20] = std::array::from_fn(|index| fireflies.curves[index / 4][index % 4] - anchor);
        let (curves, colors) = (points.map(|point| point.as_vec3().extend(1.0)), fireflies.colors.map(|color| color.0));
        let call = Call::new(crate::gpu::Program { shader: &SHADER, variant: Some(&super::views::ONE_VIEW) })
            .bind("traits", graph.import_buffer("fireflies' traits", traits));
        let fly = |first: u32| {
            let count = FLOCK_SIZE.min(count - first);
            let uniform = graph.uniform(&uniforms::Swarm { curves, colors, time: time as f32, count, radius, first });
            let particles = graph.buffer("fireflies", u64::from(CORNERS * count) * size_of::<Particle>() as u64);
            let call = call.clone().bind("swarm", uniform).bind("particles", particles);
            graph.compute("fireflies".into(), [call.dispatch("fly", Groups::threads(count))]);
            Flock { particles, count, uniform }
        };
        let flocks = (0..count).step_by(FLOCK_SIZE as usize).map(fly).collect();
        let (hull, glow) = (Bounds::around(points), 1.5 * f64::from(radius));
        Self { flocks, bounds: Bounds { min: hull.min - glow, max: hull.max + glow } }
    }

    pub(super) fn draws(&self, graph: &mut Graph, views: &ViewSet) -> Vec<Draw> {
        static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] =
            [vertex_buffer!(Vertex, size_of::<Particle>(), 0 => Float32x4)];
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let state = RasterState {
            vertex_buffers: &BUFFERS,
            topology: wgpu::PrimitiveTopology::TriangleList,
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
            depth_test: Some(wgpu::CompareFunction::Greater),
            depth_write: false,
        };
        let (call, rect) = (views.call(graph, &SHADER), views.rect_of(self.bounds, glam::DAffine3::IDENTITY));
        let draw = |&Flock { particles, count, uniform }| {
            let geometry = Geometry::Direct { buffers: vec![particles], vertices: 0..CORNERS * count, instances: 0..1 };
            call.clone().bind("swarm", uniform).draw(["vertex", "fragment"], state.clone(), geometry).within(rect)
        };
        self.flocks.iter().map(draw).collect()
    }
}
