//! A mesh as compute shaders read it: in clusters, and in textures, which Mesa reads five times as fast as buffers.

use std::sync::OnceLock;

use glam::Vec4;
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::data::{Clusters, Mesh};
use crate::gpu::{Capabilities, Gpu};
use crate::graph::{Call, Graph};
use crate::{Error, Result};

/// Entries in a row, as in `mesh/tables.wgsl`.
const WIDTH: usize = 4096;

pub(crate) struct MeshTables {
    pub cluster_count: u32,
    triangles: wgpu::Texture,
    boxes: wgpu::Texture,
    positions: wgpu::Texture,
    /// The mesh's own index for each entry of the tables of vertices.
    vertices: Vec<u32>,
    /// The normals and the UVs, uploaded when the scan converter first needs them.
    shading: OnceLock<[wgpu::Texture; 2]>,
}

pub(crate) fn table<T: bytemuck::Pod>(gpu: &Gpu, label: &str, format: TextureFormat, entries: Vec<T>) -> wgpu::Texture {
    gpu.upload_rows(label, WIDTH, format, entries)
}

pub(crate) fn float_table(
    gpu: &Gpu,
    label: &str,
    count: usize,
    entry: impl Fn(usize) -> Vec4 + Sync + Send,
) -> wgpu::Texture {
    let entries: Vec<_> = (0..count).into_par_iter().with_min_len(1 << 15).map(entry).collect();
    table(gpu, label, TextureFormat::Rgba32Float, entries)
}

impl MeshTables {
    /// How many entries the longest of a mesh's tables has.
    pub fn entries_for(mesh: &Mesh) -> usize {
        mesh.triangles().len().max(mesh.positions().len())
    }

    pub fn most_entries(capabilities: &Capabilities) -> usize {
        WIDTH * capabilities.max_texture_edge as usize
    }

    /// Fails if a table cannot have so many entries.
    pub fn check(gpu: &Gpu, entries: usize) -> Result<()> {
        let limit = Self::most_entries(&gpu.profile().capabilities);
        let refusal = || format!("lines and scan conversion take meshes of up to {limit} triangles on this adapter");
        if entries <= limit { Ok(()) } else { Err(Error::Unsupported(refusal())) }
    }

    pub fn upload(gpu: &Gpu, mesh: &Mesh, Clusters { triangles, vertices, boxes }: Clusters) -> Self {
        Self {
            cluster_count: boxes.len() as u32,
            triangles: table(gpu, "mesh's clusters", TextureFormat::Rgba32Uint, triangles),
            boxes: table(gpu, "clusters' boxes", TextureFormat::Rgba32Float, boxes.into_flattened()),
            positions: float_table(gpu, "mesh's positions", vertices.len(), |entry| {
                mesh.positions()[vertices[entry] as usize].extend(1.0)
            }),
            vertices,
            shading: OnceLock::new(),
        }
    }

    /// Binds the geometry that `mesh/tables.wgsl` declares.
    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        call.bind("triangles", graph.import_texture("mesh's clusters", &self.triangles))
            .bind("boxes", graph.import_texture("clusters' boxes", &self.boxes))
            .bind("positions", graph.import_texture("mesh's positions", &self.positions))
    }

    /// Binds `normals`, whose `w` holds the vertex's colour as a whole number, and `uvs`.
    pub fn bind_shading(&self, graph: &mut Graph, mesh: &Mesh, call: Call) -> Call {
        let [normals, uvs] = self.shading.get_or_init(|| {
            let color = |index: usize| mesh.colors().map_or(0, |colors| u32::from_le_bytes(colors[index]) & 0xFF_FFFF);
            let index = |entry: usize| self.vertices[entry] as usize;
            let normal = |entry| mesh.normals()[index(entry)].extend(color(index(entry)) as f32);
            let uvs = mesh.uvs().map_or(vec![], |uvs| self.vertices.iter().map(|&index| uvs[index as usize]).collect());
            [
                float_table(graph.gpu, "mesh's normals", self.vertices.len(), normal),
                table(graph.gpu, "mesh's UVs", TextureFormat::Rg32Float, uvs),
            ]
        });
        call.bind("normals", graph.import_texture("mesh's normals", normals))
            .bind("uvs", graph.import_texture("mesh's UVs", uvs))
    }
}
