//! Static batching: merges a model's many small parts, since each mesh costs its own draws, dispatches and tables.

use std::sync::Arc;

use glam::{DAffine3, Mat3A};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bounds, Mesh, Model, Normals, Part, Source, Stored, Vertices, normal_matrix};

/// A mesh with this many triangles or more is not merged.
const LARGE: usize = 8192;
const FEWEST_PARTS: usize = 16;
/// Merging duplicates the mesh that instances share. They are not merged if that adds more triangles than this.
const MOST_ADDED: usize = 1 << 22;
/// The smallest part to merge, as a fraction of the model's size. A smaller one needs its own origin for precision.
const SMALLEST_SHARE: f64 = 1e-4;

impl Model {
    /// Returns the same triangles, in fewer parts if the model has many small parts.
    pub(crate) fn merged(self) -> Self {
        let least_size = SMALLEST_SHARE * self.bounds().size().length();
        let is_small = |part: &Part| {
            (1..LARGE).contains(&part.mesh.triangles().len())
                && part.mesh.properties().is_empty()
                && part.bounds().size().length() >= least_size
        };
        let mut seen = FxHashSet::default();
        let copies = self.parts.iter().filter(|part| is_small(part) && !seen.insert(Arc::as_ptr(&part.mesh)));
        let (shared, added): (FxHashSet<_>, Vec<_>) =
            copies.map(|part| (Arc::as_ptr(&part.mesh), part.mesh.triangles().len())).unzip();
        let takes_copies = added.into_iter().sum::<usize>() <= MOST_ADDED;

        let (mut groups, mut numbers) = (Vec::<Vec<Part>>::new(), FxHashMap::default());
        for part in self.parts {
            let may_merge = is_small(&part) && (takes_copies || !shared.contains(&Arc::as_ptr(&part.mesh)));
            let number =
                if may_merge { *numbers.entry(merge_key(&part)).or_insert(groups.len()) } else { groups.len() };
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(part);
        }
        let merge = |parts: Vec<Part>| match merge(&parts) {
            Some(merged) => vec![merged],
            None => parts,
        };
        Self { parts: groups.into_par_iter().flat_map_iter(merge).collect(), ..self }
    }
}

/// The key that parts must share to be merged. Their colours may differ where they can become vertex colours.
fn merge_key(part: &Part) -> impl std::hash::Hash + Eq + use<> {
    let has_colors = part.mesh.colors().is_some();
    let color = part.color.map(|color| has_colors.then(|| color.to_array().map(f32::to_bits)));
    (part.texture.as_ref().map(Arc::as_ptr), part.mesh.uvs().is_some(), has_colors, color)
}

/// Returns `None` if the parts are too few, or exceed the limits of one mesh.
fn merge(parts: &[Part]) -> Option<Part> {
    if parts.len() < FEWEST_PARTS {
        return None;
    }
    let center = parts.iter().map(Part::bounds).fold(Bounds::EMPTY, Bounds::union).center();
    let is_one_color = parts.iter().all(|part| part.color == parts[0].color);
    let (mut positions, mut normals, mut colors, mut uvs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut triangles, mut part_starts) = (Vec::new(), Vec::new());
    for Part { mesh, model_from_mesh, color, .. } in parts {
        let first = u32::try_from(positions.len()).ok()?;
        part_starts.push(first);
        triangles.extend(mesh.triangles().iter().map(|corners| corners.map(|corner| first + corner)));
        positions.extend(
            mesh.positions().iter().map(|at| (model_from_mesh.transform_point3(at.as_dvec3()) - center).as_vec3()),
        );
        let normal_transform = Mat3A::from(normal_matrix(model_from_mesh.matrix3).as_mat3());
        normals.extend(mesh.normals().iter().map(|&normal| normal_transform * normal));
        uvs.extend(mesh.uvs().unwrap_or_default());
        colors.extend(mesh.colors().unwrap_or_default());
        if let Some(color) = color.filter(|_| !is_one_color) {
            colors.resize(positions.len(), (color.saturate().extend(1.0) * 255.0).to_array().map(u8::near));
        }
    }
    let (colors, uvs) = ((!colors.is_empty()).then_some(colors), (!uvs.is_empty()).then_some(uvs));
    let vertices = Vertices { positions, normals: Normals::Given(normals), colors, uvs };
    let mut mesh = Mesh::build(vertices, triangles).ok()?.with_source(joined_source(parts));
    (mesh.part_starts, mesh.has_parts_colors) = (part_starts, !is_one_color);
    Some(Part {
        mesh: Arc::new(mesh),
        model_from_mesh: DAffine3::from_translation(center),
        color: parts[0].color.filter(|_| is_one_color),
        texture: parts[0].texture.clone(),
    })
}

/// Keeps the file's vertex and face indices only for pieces of one mesh, which share them. Other parts are renumbered.
fn joined_source(parts: &[Part]) -> Source {
    let join = |list: fn(&Source) -> Option<&[u32]>| {
        Some(parts.iter().map(|part| list(&part.mesh.source)).collect::<Option<Vec<_>>>()?.concat())
    };
    let faces = join(|source| source.faces.as_deref());
    Source {
        vertices: faces.as_ref().and_then(|_| join(|source| source.vertices.as_deref())),
        faces,
        has_face_colors: parts.iter().any(|part| part.mesh.source.has_face_colors),
        ..Source::default()
    }
}
