//! A mesh as compute shaders read it: in clusters, and in textures, which Mesa reads five times as fast as buffers.

use std::sync::OnceLock;

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use wgpu::TextureFormat;

use crate::data::{Clusters, Mesh, normal_cones};
use crate::gpu::Gpu;
use crate::graph::{Call, Graph};
use crate::{Error, Result};

/// Entries in a row, as in `lib/mesh_tables.wgsl`.
const WIDTH: usize = 4096;

pub(super) struct MeshTables {
    pub cluster_count: u32,
    triangles: wgpu::Texture,
    boxes: wgpu::Texture,
    positions: wgpu::Texture,
    /// Made when the scan converter first needs them: normals, and UVs.
    shading: OnceLock<[wgpu::Texture; 2]>,
    /// Made when contours first need them: tangent planes of the welded mesh, and each cluster's cone of normals.
    outlining: OnceLock<[wgpu::Texture; 2]>,
}

fn table<T: bytemuck::Pod>(gpu: &Gpu, label: &str, format: TextureFormat, entries: Vec<T>) -> wgpu::Texture {
    gpu.upload_rows(label, WIDTH, format, entries)
}

fn float_table(gpu: &Gpu, label: &str, count: usize, entry: impl Fn(usize) -> Vec4 + Sync + Send) -> wgpu::Texture {
    let entries: Vec<_> = (0..count).into_par_iter().with_min_len(1 << 15).map(entry).collect();
    table(gpu, label, TextureFormat::Rgba32Float, entries)
}

impl MeshTables {
    pub fn can_hold(gpu: &Gpu, mesh: &Mesh) -> bool {
        mesh.triangles().len().max(mesh.positions().len()) <= Self::capacity(gpu)
    }

    fn capacity(gpu: &Gpu) -> usize {
        WIDTH * gpu.limits.max_texture_dimension_2d as usize
    }

    pub fn upload(gpu: &Gpu, mesh: &Mesh) -> Result<Self> {
        if !Self::can_hold(gpu, mesh) {
            let limit = Self::capacity(gpu);
            return Err(Error::Unsupported(format!(
                "contours and scan conversion take meshes of up to {limit} triangles on this adapter"
            )));
        }
        let Clusters { triangles, boxes } = Clusters::of(mesh);
        Ok(Self {
            cluster_count: boxes.len() as u32,
            triangles: table(gpu, "mesh's clusters", TextureFormat::Rgba32Uint, triangles),
            boxes: table(gpu, "clusters' boxes", TextureFormat::Rgba32Float, boxes.into_flattened()),
            positions: float_table(gpu, "mesh's positions", mesh.positions().len(), |index| {
                mesh.positions()[index].extend(1.0)
            }),
            shading: OnceLock::new(),
            outlining: OnceLock::new(),
        })
    }

    /// Binds the geometry that `lib/mesh_tables.wgsl` declares.
    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        call.bind("triangles", graph.import_texture("mesh's clusters", &self.triangles))
            .bind("boxes", graph.import_texture("clusters' boxes", &self.boxes))
            .bind("positions", graph.import_texture("mesh's positions", &self.positions))
    }

    /// Binds `normals`, whose `w` holds the vertex's colour as a whole number, and `uvs`.
    pub fn bind_shading(&self, graph: &mut Graph, mesh: &Mesh, call: Call) -> Call {
        let [normals, uvs] = self.shading.get_or_init(|| {
            let color = |index: usize| mesh.colors().map_or(0, |colors| u32::from_le_bytes(colors[index]) & 0xFF_FFFF);
            let normal = |index: usize| mesh.normals()[index].extend(color(index) as f32);
            let uvs = mesh.uvs().unwrap_or(&[glam::Vec2::ZERO]);
            [
                float_table(graph.gpu, "mesh's normals", mesh.normals().len(), normal),
                table(graph.gpu, "mesh's UVs", TextureFormat::Rg32Float, uvs.to_vec()),
            ]
        });
        call.bind("normals", graph.import_texture("mesh's normals", normals))
            .bind("uvs", graph.import_texture("mesh's UVs", uvs))
    }

    /// Binds `planes`, each a vertex's welded normal with its product with the position in `w`, and `cones`.
    pub fn bind_outlining(&self, graph: &mut Graph, mesh: &Mesh, call: Call) -> Call {
        let [planes, cones] = self.outlining.get_or_init(|| {
            let normals: Vec<Vec3> = mesh.welded_normals();
            // Sorting again, once, costs less than keeping the order for meshes that never need it.
            let cones = normal_cones(&Clusters::of(mesh).triangles, &normals);
            let plane = |index: usize| normals[index].extend(normals[index].dot(mesh.positions()[index]));
            [
                float_table(graph.gpu, "mesh's tangent planes", normals.len(), plane),
                table(graph.gpu, "clusters' cones", TextureFormat::Rgba32Float, cones),
            ]
        });
        call.bind("planes", graph.import_texture("mesh's tangent planes", planes))
            .bind("cones", graph.import_texture("clusters' cones", cones))
    }
}
