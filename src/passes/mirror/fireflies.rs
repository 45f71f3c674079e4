//! Fireflies, moved by a compute pass that writes their vertex buffer.

use glam::{DAffine3, DVec3, DVec4, Vec3, Vec4};

use crate::data::Bounds;
use crate::gpu::{Program, RasterState, Shader, shader_struct, vertex_buffer, wgsl};
use crate::graph::{Buffer, Call, Draw, Geometry, Graph, Groups};
use crate::passes::composite::{Depth, Layer};
use crate::passes::views::{ONE_VIEW, ViewSet};
use crate::scene::Fireflies;

pub(crate) static SHADER: Shader = wgsl!("mirror/fireflies", "common/view", "common/threads");

shader_struct! {
    pub(crate) struct Particle {
        pub position: Vec3,
        pub t: f32,
    }
}

shader_struct! {
    pub(crate) struct FireflyUniforms {
        curves: [Vec4; 20],
        colors: [Vec4; 5],
        time: f32,
        count: u32,
        radius: f32,
        first: u32,
        glass: Vec4,
    }
}

/// A sprite is a triangle with a copy of its particle in each vertex, since a software driver takes far longer over
/// an instance than over three vertices.
pub(crate) const CORNERS: u32 = 3;

/// The most fireflies in one buffer, which must stay under the 128 MiB that every adapter can bind.
const BATCH_SIZE: u32 = 1 << 21;

static BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] =
    [vertex_buffer!(Vertex, size_of::<Particle>(), 0 => Float32x4), vertex_buffer!(Vertex, 4, 1 => Float32)];

/// The state of a draw that adds its light to the target.
fn additive() -> RasterState {
    let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
    let blend = Some(wgpu::BlendState { color: add, alpha: add });
    RasterState { vertex_buffers: &BUFFERS, blend, ..Default::default() }
}

/// Fireflies with consecutive numbers, and their vertex buffer.
#[derive(Clone, Copy)]
pub(crate) struct FireflyBatch {
    pub particles: Buffer,
    pub count: u32,
    first: u32,
}

/// The fireflies at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FireflyParams {
    pub bounds: Bounds,
    uniforms: FireflyUniforms,
}

impl FireflyParams {
    /// The fireflies' positions are relative to `anchor`.
    pub fn new(fireflies: &Fireflies, anchor: DVec3, time: f64) -> Self {
        let Fireflies { count, size: radius, .. } = *fireflies;
        let points: [DVec3; 20] = std::array::from_fn(|index| fireflies.curves[index / 4][index % 4] - anchor);
        let (curves, colors) = (points.map(|point| point.as_vec3().extend(1.0)), fireflies.colors.map(|color| color.0));
        let uniforms = FireflyUniforms { curves, colors, time: time as f32, radius, count, ..Default::default() };
        let (hull, glow) = (Bounds::around(points), 1.5 * f64::from(radius));
        Self { bounds: Bounds { min: hull.min - glow, max: hull.max + glow }, uniforms }
    }

    /// Hides the fireflies whose dot product with `plane` is positive.
    pub fn cut_by(self, plane: DVec4) -> Self {
        Self { uniforms: FireflyUniforms { glass: plane.as_vec4(), ..self.uniforms }, ..self }
    }

    /// Declares the pass that places the fireflies. `flights` has each one's speed, delay and lifetime.
    pub fn simulate(&self, graph: &mut Graph, flights: &wgpu::Buffer) -> Vec<FireflyBatch> {
        let call = Call::new(Program { shader: &SHADER, variant: Some(&ONE_VIEW) });
        let call = call.bind("flights", graph.import_buffer("fireflies' flights", flights));
        let simulate_batch = |first: u32| {
            let count = BATCH_SIZE.min(self.uniforms.count - first);
            let particles = graph.buffer("fireflies", u64::from(CORNERS * count) * size_of::<Particle>() as u64);
            let batch = FireflyBatch { particles, count, first };
            let call = self.bind(graph, call.clone(), batch).bind("particles", particles);
            graph.compute("fireflies".into(), [call.dispatch("fly", Groups::threads(count))]);
            batch
        };
        (0..self.uniforms.count).step_by(BATCH_SIZE as usize).map(simulate_batch).collect()
    }

    /// A draw for the surfaces' own render pass, whose depth test hides them.
    pub fn draw(&self, graph: &mut Graph, views: &ViewSet, batch: FireflyBatch) -> Draw {
        let (call, depth_test) = (views.call(graph, &SHADER), Some(wgpu::CompareFunction::Greater));
        let state = RasterState { vertex_buffers: &BUFFERS[..1], depth_test, ..additive() };
        let draw = self.bind(graph, call, batch).draw(["vertex", "fragment"], state, batch.geometry(None));
        draw.within(views.rect_of(self.bounds, DAffine3::IDENTITY))
    }

    /// A layer to lay over the volumes. `occlusion` has the share of each firefly's light that the volumes absorb.
    pub fn layer(
        &self,
        graph: &mut Graph,
        views: &ViewSet,
        batch: FireflyBatch,
        occlusion: Buffer,
        depth: Option<Depth>,
    ) -> Layer {
        let call = views.call(graph, &SHADER);
        let (call, fragment) = match depth {
            Some(Depth(depth)) => (call.bind("depth", depth), "fragment_among_surfaces"),
            None => (call, "fragment"),
        };
        let call = self.bind(graph, call, batch);
        let draw = call.draw(["dimmed_vertex", fragment], additive(), batch.geometry(Some(occlusion)));
        Layer::Light(draw.within(views.rect_of(self.bounds, DAffine3::IDENTITY)))
    }

    fn bind(&self, graph: &mut Graph, call: Call, FireflyBatch { count, first, .. }: FireflyBatch) -> Call {
        call.bind("fireflies", graph.uniform(&FireflyUniforms { count, first, ..self.uniforms }))
    }
}

impl FireflyBatch {
    fn geometry(self, occlusion: Option<Buffer>) -> Geometry {
        let buffers = [self.particles].into_iter().chain(occlusion).collect();
        Geometry::Direct { buffers, vertices: 0..CORNERS * self.count, instances: 0..1 }
    }
}
