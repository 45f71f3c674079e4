//! A mesh on the GPU, in the forms that its rasterisers and its lines need.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use glam::DVec3;
use parking_lot::Mutex;
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::outline_tables::OutlineTables;
use super::tables::MeshTables;
use crate::Result;
use crate::data::{Clusters, Creases, Mesh, span};
use crate::gpu::Gpu;
use crate::graph::{Buffer, Geometry, Graph};

/// Every instance of the mesh shares this. Each form is uploaded when it is first needed, so `new` needs no GPU.
pub(crate) struct GpuMesh {
    pub data: Arc<Mesh>,
    buffers: OnceLock<Buffers>,
    tables: OnceLock<MeshTables>,
    /// The tables without creases, and those with the crease angle that was last asked for.
    outlines: [Mutex<Option<Arc<OutlineTables>>>; 2],
    projected_area: OnceLock<f64>,
    /// The extents along the directions that ramps have asked for.
    extents: Mutex<Vec<(DVec3, [f64; 2])>>,
}

struct Buffers {
    /// Positions, normals, colours and UVs. The normals stand in, unread, for any stream that the mesh lacks.
    streams: [wgpu::Buffer; 4],
    indices: wgpu::Buffer,
}

impl std::fmt::Debug for GpuMesh {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} primitives", self.primitive_count())
    }
}

impl GpuMesh {
    pub fn new(data: Arc<Mesh>) -> Self {
        let (buffers, tables, outlines, projected_area, extents) = Default::default();
        Self { data, buffers, tables, outlines, projected_area, extents }
    }

    pub fn triangle_count(&self) -> u32 {
        self.data.triangles().len() as u32
    }

    /// How many triangles it has or, for a cloud, how many points.
    pub fn primitive_count(&self) -> u32 {
        self.data.points().map_or(self.triangle_count(), |_| self.data.positions().len() as u32)
    }

    fn buffers(&self, gpu: &Gpu) -> Result<&Buffers> {
        if let Some(buffers) = self.buffers.get() {
            return Ok(buffers);
        }
        let data = &self.data;
        let stream = |label, bytes: &[u8]| gpu.upload_buffer(label, bytes, BufferUsages::VERTEX);
        let normals = stream("mesh's normals", cast_slice(data.normals()))?;
        let or_normals = |label, bytes: Option<&[u8]>| bytes.map_or(Ok(normals.clone()), |bytes| stream(label, bytes));
        let colors = or_normals("mesh's colours", data.colors().map(cast_slice))?;
        let uvs = or_normals("mesh's UVs", data.uvs().map(cast_slice))?;
        let positions = stream("mesh's positions", cast_slice(data.positions()))?;
        let indices = gpu.upload_buffer("mesh's triangles", data.triangles(), BufferUsages::INDEX)?;
        Ok(self.buffers.get_or_init(|| Buffers { streams: [positions, normals, colors, uvs], indices }))
    }

    /// The first `count` of positions, normals, colours and UVs.
    pub fn vertex_buffers(&self, graph: &mut Graph, count: usize) -> Result<Vec<Buffer>> {
        let streams = &self.buffers(graph.gpu)?.streams[..count];
        Ok(streams.iter().map(|buffer| graph.import_buffer("mesh's vertices", buffer)).collect())
    }

    /// All its triangles, with the first `streams` of [`Self::vertex_buffers`].
    pub fn triangles(&self, graph: &mut Graph, streams: usize) -> Result<Geometry> {
        let buffers = self.vertex_buffers(graph, streams)?;
        let indices = graph.import_buffer("mesh's triangles", &self.buffers(graph.gpu)?.indices);
        Ok(Geometry::Indexed { buffers, indices, count: 3 * self.triangle_count() })
    }

    pub fn tables(&self, gpu: &Gpu) -> Result<&MeshTables> {
        MeshTables::check(gpu, MeshTables::entries_for(&self.data))?;
        Ok(self.tables.get_or_init(|| MeshTables::upload(gpu, &self.data, Clusters::of(&self.data))))
    }

    pub fn outline_tables(&self, gpu: &Gpu, creases: Creases) -> Result<Arc<OutlineTables>> {
        let mut kept = self.outlines[usize::from(creases != Creases::None)].lock();
        let tables = match kept.take().filter(|kept| kept.creases == creases) {
            Some(tables) => tables,
            None => Arc::new(OutlineTables::upload(gpu, &self.data, creases)?),
        };
        Ok(kept.insert(tables).clone())
    }

    /// The mean area that its triangles or dots project to, hidden or not, in its own units.
    pub fn projected_area(&self) -> f64 {
        if let Some(points) = self.data.points() {
            return f64::from(self.primitive_count()) * PI * f64::from(points.radius).powi(2);
        }
        // On average a triangle is seen at half its area.
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.data.positions()[corner as usize].as_dvec3());
            (b - a).cross(c - a).length() / 4.0
        };
        *self.projected_area.get_or_init(|| self.data.triangles().par_iter().with_min_len(1 << 15).map(area).sum())
    }

    /// The least and greatest of `direction` · position.
    pub fn extent_along(&self, direction: DVec3) -> [f64; 2] {
        const REMEMBERED: usize = 64;
        let mut extents = self.extents.lock();
        if let Some(known) = extents.iter().find(|known| known.0 == direction) {
            return known.1;
        }
        let of_chunk = |chunk: &[glam::Vec3]| span(chunk.iter().map(|position| position.as_dvec3().dot(direction)));
        let extent = span(self.data.positions().par_chunks(1 << 16).flat_map_iter(of_chunk).collect::<Vec<_>>());
        extents.truncate(REMEMBERED);
        extents.insert(0, (direction, extent));
        extent
    }
}
