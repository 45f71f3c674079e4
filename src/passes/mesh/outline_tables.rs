//! What `lines/contour.wgsl` reads of a mesh, beyond its clusters.

use wgpu::TextureFormat;

use super::tables::{MeshTables, float_table, table};
use crate::Result;
use crate::data::{Clusters, Creases, Mesh, Outline, normal_cones};
use crate::gpu::Gpu;
use crate::graph::{Call, Graph};

pub(crate) struct OutlineTables {
    pub creases: Creases,
    /// Tables to use in place of the mesh's own, if its creases needed more vertices than it has.
    pub split: Option<MeshTables>,
    /// Each vertex's tangent plane: the normal N, with N·position in `w`.
    planes: wgpu::Texture,
    cones: wgpu::Texture,
    /// The gentle folds of a coarse mesh, the creases, and then the borders: four positions each.
    edges: wgpu::Texture,
    /// How many of the edges are folds. `None` if the mesh is fine enough for smooth contours.
    pub fold_count: Option<u32>,
    crease_count: u32,
    border_count: u32,
}

impl OutlineTables {
    pub fn upload(gpu: &Gpu, mesh: &Mesh, rule: Creases) -> Result<Self> {
        MeshTables::check(gpu, MeshTables::entries_for(mesh))?;
        let Outline { normals, split, folds, creases, borders } = Outline::of(mesh, rule);
        let edges = [folds.as_deref().unwrap_or_default(), &creases, &borders].concat();
        MeshTables::check(gpu, 4 * edges.len())?;
        let data = split.as_ref().unwrap_or(mesh);
        // Sorting again, once, costs less than keeping the triangles' order for meshes that never need it.
        let clusters = Clusters::of(data);
        let order = clusters.vertices.clone();
        let normal = |entry: usize| normals[order[entry] as usize];
        let plane = |entry: usize| normal(entry).extend(normal(entry).dot(data.positions()[order[entry] as usize]));
        let cones = normal_cones(&clusters.triangles, normal);
        // This is uploaded before the next table is made, so that the clusters are freed first.
        let split = split.as_ref().map(move |split| MeshTables::upload(gpu, split, clusters));
        let corners = edges.as_flattened();
        let corner = |entry: usize| data.positions()[corners[entry] as usize].extend(1.0);
        Ok(Self {
            creases: rule,
            planes: float_table(gpu, "mesh's tangent planes", order.len(), plane),
            split,
            cones: table(gpu, "clusters' cones", TextureFormat::Rgba32Float, cones),
            fold_count: folds.as_ref().map(|folds| folds.len() as u32),
            crease_count: creases.len() as u32,
            border_count: borders.len() as u32,
            edges: float_table(gpu, "mesh's edges", corners.len(), corner),
        })
    }

    pub fn edge_count(&self, with_borders: bool) -> u32 {
        self.fold_count.unwrap_or(0) + self.crease_count + if with_borders { self.border_count } else { 0 }
    }

    pub fn bind(&self, graph: &mut Graph, call: Call) -> Call {
        call.bind("planes", graph.import_texture("mesh's tangent planes", &self.planes))
            .bind("cones", graph.import_texture("clusters' cones", &self.cones))
            .bind("edges", graph.import_texture("mesh's edges", &self.edges))
    }
}
