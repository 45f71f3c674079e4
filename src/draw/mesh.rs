//! Meshes on the GPU, their materials, and the hardware rasteriser.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use glam::{DAffine3, DMat4, DVec3, Mat4, Vec3, Vec4};
use parking_lot::Mutex;
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::mesh_tables::MeshTables;
use super::outline_tables::OutlineTables;
use super::texture::GpuTexture;
use super::views::matrix;
use super::{ViewSet, World, points, vertex_buffer};
use crate::Result;
use crate::data::{Bounds, Clusters, Creases, Mesh};
use crate::gpu::{Gpu, RasterState, Shader, shader_struct, wgsl};
use crate::graph::{Buffer, Call, Draw, Geometry, Graph, Rect};
use crate::scene::{Color, MeshObject, Style};

pub(super) static SHADER: Shader = wgsl!("mesh", "view", "phong", "skybox", "clip", "surface");

/// A mesh on the GPU, which all its copies share. Each rasteriser's form of it is made when that first needs it.
pub(crate) struct GpuMesh {
    pub data: Arc<Mesh>,
    buffers: OnceLock<Buffers>,
    tables: OnceLock<MeshTables>,
    /// Without creases, and with the latest that were asked for.
    outlines: [Mutex<Option<Arc<OutlineTables>>>; 2],
    seen_area: OnceLock<f64>,
    /// The extents along the directions that ramps have asked for.
    extents: Mutex<Vec<(DVec3, [f64; 2])>>,
}

struct Buffers {
    /// Positions, normals, colours and UVs. The normals stand in, unread, for what the mesh lacks.
    streams: [wgpu::Buffer; 4],
    indices: wgpu::Buffer,
}

fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|value| cell.get_or_init(|| value)), Ok)
}

impl GpuMesh {
    pub fn new(data: Arc<Mesh>) -> Self {
        let (buffers, tables, outlines, seen_area, extents) = Default::default();
        Self { data, buffers, tables, outlines, seen_area, extents }
    }

    pub fn triangle_count(&self) -> u32 {
        self.data.triangles().len() as u32
    }

    /// Triangles, or else points.
    pub(super) fn primitive_count(&self) -> u32 {
        self.data.points().map_or(self.triangle_count(), |_| self.data.positions().len() as u32)
    }

    fn buffers(&self, gpu: &Gpu) -> Result<&Buffers> {
        get_or_try(&self.buffers, || {
            let data = &self.data;
            let stream = |label, bytes: &[u8]| gpu.upload_buffer(label, bytes, BufferUsages::VERTEX);
            let normals = stream("mesh's normals", cast_slice(data.normals()))?;
            let or_normals =
                |label, bytes: Option<&[u8]>| bytes.map_or(Ok(normals.clone()), |bytes| stream(label, bytes));
            let colors = or_normals("mesh's colours", data.colors().map(cast_slice))?;
            let uvs = or_normals("mesh's UVs", data.uvs().map(cast_slice))?;
            Ok(Buffers {
                streams: [stream("mesh's positions", cast_slice(data.positions()))?, normals, colors, uvs],
                indices: gpu.upload_buffer("mesh's triangles", data.triangles(), BufferUsages::INDEX)?,
            })
        })
    }

    /// The first `count` of positions, normals, colours and UVs.
    pub(super) fn vertex_buffers(&self, graph: &mut Graph, count: usize) -> Result<Vec<Buffer>> {
        let streams = &self.buffers(graph.gpu)?.streams[..count];
        Ok(streams.iter().map(|buffer| graph.import_buffer("mesh's vertices", buffer)).collect())
    }

    /// All its triangles, with the first `streams` of [`Self::vertex_buffers`].
    pub(super) fn triangles(&self, graph: &mut Graph, streams: usize) -> Result<Geometry> {
        let buffers = self.vertex_buffers(graph, streams)?;
        let indices = graph.import_buffer("mesh's triangles", &self.buffers(graph.gpu)?.indices);
        Ok(Geometry::Indexed { buffers, indices, range: 0..3 * self.triangle_count() })
    }

    pub(super) fn tables(&self, gpu: &Gpu) -> Result<&MeshTables> {
        MeshTables::check(gpu, MeshTables::entries_for(&self.data))?;
        Ok(self.tables.get_or_init(|| MeshTables::upload(gpu, &self.data, Clusters::of(&self.data))))
    }

    pub(super) fn outline_tables(&self, gpu: &Gpu, creases: Creases) -> Result<Arc<OutlineTables>> {
        let mut kept = self.outlines[usize::from(creases != Creases::None)].lock();
        let tables = match kept.take().filter(|kept| kept.creases == creases) {
            Some(tables) => tables,
            None => Arc::new(OutlineTables::upload(gpu, self, creases)?),
        };
        Ok(kept.insert(tables).clone())
    }

    /// What its triangles or dots show to an eye, hidden or not, in its own units.
    pub(super) fn seen_area(&self) -> f64 {
        if let Some(points) = self.data.points() {
            return f64::from(self.primitive_count()) * PI * f64::from(points.radius).powi(2);
        }
        // On average a triangle is seen at half its area.
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.data.positions()[corner as usize].as_dvec3());
            (b - a).cross(c - a).length() / 4.0
        };
        *self.seen_area.get_or_init(|| self.data.triangles().par_iter().with_min_len(1 << 15).map(area).sum())
    }

    /// The least and greatest of `direction` · position.
    pub fn extent_along(&self, direction: DVec3) -> [f64; 2] {
        const REMEMBERED: usize = 64;
        let mut extents = self.extents.lock();
        if let Some(known) = extents.iter().find(|known| known.0 == direction) {
            return known.1;
        }
        let heights = self.data.positions().par_iter().map(|position| [position.as_dvec3().dot(direction); 2]);
        let extent = heights.reduce(|| [f64::MAX, f64::MIN], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        extents.truncate(REMEMBERED);
        extents.insert(0, (direction, extent));
        extent
    }
}

shader_struct! {
    /// The terms of Phong's formula that do not vary over a surface.
    pub(crate) struct Finish {
        pub ambient: Vec3,
        pub ambient_share: f32,
        pub diffuse: f32,
        pub specular: f32,
        pub shininess: f32,
        pub _a: f32,
    }
}

shader_struct! {
    pub(super) struct Instance {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        color: Vec4,
        ramp: Vec4,
        ramp_color: Vec3,
        gloss: f32,
        finish: Finish,
        seen_in: u32,
        _a: [u32; 3],
    }
}

/// How a surface looks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Material {
    pub color: Vec4,
    pub vertex_colors: bool,
    pub textured: bool,
    /// The plane whose value at a world position is the ramp's fraction, and the colour at 1.
    pub ramp: (Vec4, Vec3),
    pub gloss: f32,
    pub finish: Finish,
}

impl Material {
    const UNLIT: Finish =
        Finish { ambient: Vec3::ZERO, ambient_share: 1.0, diffuse: 0.0, specular: 0.0, shininess: 1.0, _a: 0.0 };

    /// `object`'s material, without its ramp, for a mesh whose file may give it a colour and a texture.
    pub fn of(object: &MeshObject, mesh: &Mesh, file_color: Option<Vec3>, has_texture: bool) -> Self {
        const CLAY: Vec3 = Vec3::new(0.86, 0.8, 0.72);
        let vertex_colors = mesh.colors().is_some() && !(mesh.has_parts_colors && object.color.is_some());
        let textured = has_texture && mesh.uvs().is_some();
        let color = object.color.map(|color| color.0.truncate()).or(file_color);
        let lit = Finish {
            ambient: object.ambient.map_or(Vec3::ZERO, |ambient| ambient.0.truncate()),
            ambient_share: if object.ambient.is_some() { 0.0 } else { 0.2 },
            diffuse: object.diffuse,
            specular: object.specular,
            shininess: object.shininess,
            _a: 0.0,
        };
        Self {
            color: color.unwrap_or(if vertex_colors || textured { Vec3::ONE } else { CLAY }).extend(1.0),
            vertex_colors,
            textured,
            ramp: Default::default(),
            gloss: object.gloss,
            finish: if object.unlit { Self::UNLIT } else { lit },
        }
    }

    /// Hides what is behind it and shows only `color`, as a line drawing's surfaces do.
    pub fn paper(color: Color) -> Self {
        Self { color: color.0, finish: Self::UNLIT, ..Self::default() }
    }
}

/// A mesh in its place.
#[derive(Clone)]
pub(crate) struct MeshInstance {
    pub mesh: Arc<GpuMesh>,
    pub world_from_mesh: DAffine3,
    pub material: Material,
    pub texture: Option<GpuTexture>,
    pub style: Style,
    /// Whether clip planes cut it.
    pub clipped: bool,
}

impl MeshInstance {
    /// The inverse transpose, scaled to keep normals near unit length.
    pub(super) fn normal_from_mesh(&self) -> Mat4 {
        let linear = self.world_from_mesh.matrix3;
        DMat4::from_mat3(linear.inverse().transpose() * linear.determinant().abs().cbrt()).as_mat4()
    }

    pub(super) fn bounds(&self) -> Bounds {
        let (bounds, reach) = (self.mesh.data.bounds(), self.mesh.data.points().map_or(0.0, |points| points.radius));
        Bounds { min: bounds.min - f64::from(reach), max: bounds.max + f64::from(reach) }
    }

    pub(super) fn texture(&self) -> Option<&GpuTexture> {
        self.texture.as_ref().filter(|_| self.material.textured)
    }

    /// Of its dots, in the world. The least scale keeps every dot inside the instance's box.
    pub(super) fn dot_radius(&self) -> f64 {
        let scale = self.world_from_mesh.to_scale_rotation_translation().0.abs().min_element();
        self.mesh.data.points().map_or(0.0, |points| f64::from(points.radius) * scale)
    }

    /// The fragment entry point that shades it.
    fn fragment(&self) -> &'static str {
        match self.texture() {
            Some(texture) if texture.cutout => "cutout_fragment",
            Some(_) => "textured_fragment",
            None if self.material.vertex_colors => "colored_fragment",
            None => "plain_fragment",
        }
    }

    /// The pixels that it may touch. A mesh pulsed down to nothing touches none.
    pub(super) fn rect(&self, world: &World, views: &ViewSet) -> Rect {
        match () {
            _ if !self.normal_from_mesh().is_finite() => Rect::EMPTY,
            _ if world.scene.render.exhaustive => views.wanted(),
            _ => views.rect_of(self.bounds(), self.world_from_mesh),
        }
    }

    /// Binds what `lib/surface.wgsl` declares.
    pub(super) fn bind_surface(&self, graph: &mut Graph, world: &World, views: &ViewSet, call: Call) -> Call {
        let Material { color, vertex_colors, ramp: (ramp, ramp_color), gloss, finish, .. } = self.material;
        let (world_from_mesh, normal_from_mesh) = (matrix(self.world_from_mesh), self.normal_from_mesh());
        let seen_in = views.each().map(|(number, view)| u32::from(!self.rect(world, &view).is_empty()) << number).sum();
        let instance =
            Instance { world_from_mesh, normal_from_mesh, color, ramp, ramp_color, gloss, finish, seen_in, _a: [0; 3] };
        let call = self.texture().into_iter().fold(call, |call, texture| texture.bind(graph, call));
        world
            .clips
            .bind(call, self.clipped)
            .bind("instance", graph.uniform(&instance))
            .bind("skybox", world.skybox)
            .constant("USUAL_SHININESS", finish.shininess == 32.0 || finish.specular == 0.0)
            .constant("RAMPED", ramp != Vec4::ZERO)
            .constant("HEADLIGHT", views.light == views.views[0].point.as_seen())
            .constant("GLOSSY", gloss > 0.0)
            .constant("COLORED", vertex_colors)
    }
}

/// The depth state of everything opaque. The first of two equal depths wins.
pub(super) fn opaque() -> RasterState {
    RasterState { depth_test: Some(wgpu::CompareFunction::Greater), depth_write: true, ..Default::default() }
}

pub(super) fn draws(
    graph: &mut Graph,
    world: &World,
    views: &ViewSet,
    instances: &[MeshInstance],
) -> Result<Vec<Draw>> {
    static BUFFERS: [Option<wgpu::VertexBufferLayout>; 4] = [
        vertex_buffer!(Vertex, 12, 0 => Float32x3),
        vertex_buffer!(Vertex, 12, 1 => Float32x3),
        vertex_buffer!(Vertex, 4, 2 => Unorm8x4),
        vertex_buffer!(Vertex, 8, 3 => Float32x2),
    ];
    let call = views.call(graph, &SHADER);
    let draw = |instance: &MeshInstance| {
        let mesh = &instance.mesh;
        if let Some(points) = mesh.data.points() {
            return points::draw(graph, world, views, instance, points);
        }
        let is_painted = instance.material.vertex_colors || instance.material.textured;
        let (vertex, streams) = if is_painted { ("painted_vertex", 4) } else { ("plain_vertex", 2) };
        let state = RasterState { vertex_buffers: &BUFFERS[..streams], ..opaque() };
        let geometry = mesh.triangles(graph, streams)?;
        let entries = [vertex, instance.fragment()];
        Ok(instance
            .bind_surface(graph, world, views, call.clone())
            .draw(entries, state, geometry)
            .within(instance.rect(world, views)))
    };
    instances.iter().filter(|instance| !instance.rect(world, views).is_empty()).map(draw).collect()
}
