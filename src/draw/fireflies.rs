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
            pub _a: f32,
        }
    }
}

/// The fireflies at one moment.
pub(crate) struct Swarm {
    pub particles: Buffer,
    pub count: u32,
    pub bounds: Bounds,
    uniform: Uniform,
}

impl Swarm {
    /// Declares the pass that places them, which runs only if something draws them.
    pub fn fly(graph: &mut Graph, fireflies: &Fireflies, traits: &wgpu::Buffer, anchor: DVec3, time: f64) -> Self {
        let Fireflies { count, size: radius, .. } = *fireflies;
        let points: [DVec3; 20] = std::array::from_fn(|index| fireflies.curves[index / 4][index % 4] - anchor);
        let uniform = graph.uniform(&uniforms::Swarm {
            curves: points.map(|point| point.as_vec3().extend(1.0)),
            colors: fireflies.colors.map(|color| color.0),
            time: time as f32,
            count,
            radius,
            _a: 0.0,
        });
        let particles = graph.buffer("fireflies", u64::from(count.max(1)) * size_of::<Particle>() as u64);
        let call = Call::new(crate::gpu::Program { shader: &SHADER, variant: Some(&super::views::ONE_VIEW) })
            .bind("swarm", uniform)
            .bind("traits", graph.import_buffer("fireflies' traits", traits))
            .bind("particles", particles);
        graph.compute("fireflies".into(), [call.dispatch("fly", Groups::threads(count, 1))]);
        let (hull, glow) = (Bounds::around(points), 1.5 * f64::from(radius));
        Self { particles, count, bounds: Bounds { min: hull.min - glow, max: hull.max + glow }, uniform }
    }

    pub(super) fn draw(&self, graph: &mut Graph, views: &ViewSet) -> Draw {
        static BUFFERS: [Option<wgpu::VertexBufferLayout>; 1] =
            [vertex_buffer!(Instance, size_of::<Particle>(), 0 => Float32x4)];
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let state = RasterState {
            vertex_buffers: &BUFFERS,
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
            depth_test: Some(wgpu::CompareFunction::Greater),
            depth_write: false,
        };
        let geometry = Geometry::Direct { buffers: vec![self.particles], vertices: 0..4, instances: 0..self.count };
        let draw = views.call(graph, &SHADER).bind("swarm", self.uniform).draw(["vertex", "fragment"], state, geometry);
        draw.within(views.rect_of(self.bounds, glam::DAffine3::IDENTITY))
    }
}
