//! glTF 2, as JSON or GLB: the default scene's meshes in their places, with base colours and textures.
//!
//! Written here because the `gltf` crate holds node transforms as `f32`, which loses map coordinates, and panics on
//! an accessor whose type does not suit its use.

mod buffers;
mod draco;
mod materials;
mod primitives;
mod schema;

use std::collections::BTreeSet;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::buffers::Buffers;
use self::schema::{Document, Node, Primitive, compose, entry};
use super::geometry::{CountedPart, MAX_PARTS, Paint, model_of_parts};
use crate::data::{Mesh, Model, Part};
use crate::formats::io::{Neighbours, file};
use crate::formats::{Parsed, Remarks};

pub fn parse(bytes: &[u8], neighbours: &Neighbours, remarks: &mut Remarks) -> Parsed<Model> {
    let (json, chunk) = buffers::split(bytes)?;
    let document: Document = serde_json::from_str(file::decode(json).trim_end_matches('\0'))
        .map_err(|error| format!("this is not glTF 2: {error}"))?;
    if let Some(extension) =
        document.extensions_required.iter().find(|name| name.ends_with("_compression") && !is_known(name))
    {
        return Err(format!(
            "its meshes are packed with {extension}, which is not read; export it without compression"
        ));
    }
    if let Some(extension) = document.extensions_required.iter().find(|name| !is_known(name)) {
        remarks.push(format!("needs {extension}, which is not read, so it may not look as it should."));
    }
    if !document.animations.is_empty() {
        remarks.push("has animations, which are not played.".into());
    }
    let buffers = Buffers::new(&document, neighbours, chunk);
    let reader = Reader { placements: placements(&document)?, document: &document, buffers: &buffers };
    let uses = reader.uses()?;
    let paints = materials::paints(&document, &buffers, remarks);
    if document.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| !primitive.is_drawn()) {
        remarks.push("has lines; only its triangles and points are drawn.".into());
    }

    let keys: BTreeSet<_> = uses.iter().map(|&(key, _)| key).collect();
    let read: Vec<_> = keys.into_par_iter().map(|key| Ok((key, reader.parts(key, &paints)?))).collect();
    let meshes: FxHashMap<_, _> = read.into_iter().collect::<Parsed<_>>()?;
    let placed = |(key, placement): (MeshKey, DAffine3)| {
        meshes[&key].iter().map(move |(part, count)| {
            (Part { model_from_mesh: placement * part.model_from_mesh, ..part.clone() }, *count)
        })
    };
    model_of_parts(uses.into_iter().flat_map(placed).collect())
}

/// Whether an extension is read, or affects only lighting. A texture that cannot be read gets its own remark.
fn is_known(extension: &str) -> bool {
    let starts = ["KHR_materials_", "KHR_lights_", "KHR_texture_", "EXT_texture_"];
    starts.iter().any(|start| extension.starts_with(start))
        || ["KHR_mesh_quantization", "KHR_node_visibility", "EXT_mesh_gpu_instancing", "KHR_draco_mesh_compression"]
            .contains(&extension)
}

/// Returns each node's global transform and its root. The root is `None` if the node or an ancestor is hidden.
fn placements(document: &Document) -> Parsed<Vec<(DAffine3, Option<usize>)>> {
    let mut parents = vec![0; document.nodes.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        entry(&document.nodes, "nodes", child)?;
        parents[child] += 1;
    }
    let roots = (0..parents.len()).filter(|&node| parents[node] == 0);
    let mut pending: Vec<_> = roots.map(|root| (root, DAffine3::IDENTITY, Some(root))).collect();
    let mut placements = vec![None; parents.len()];
    while let Some((index, parent, root)) = pending.pop().filter(|&(index, ..)| parents[index] <= 1) {
        let placement = parent * document.nodes[index].parent_from_node();
        let root = root.filter(|_| document.nodes[index].extensions.visibility.visible != Some(false));
        placements[index] = Some((placement, root));
        pending.extend(document.nodes[index].children.iter().map(|&child| (child, placement, root)));
    }
    placements
        .into_iter()
        .collect::<Option<_>>()
        .ok_or("its nodes do not form trees: one has two parents, or is its own".into())
}

/// The indices of a mesh, of its skin, and of its node if the node has its own morph weights.
type MeshKey = (usize, Option<usize>, Option<usize>);

struct Reader<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    placements: Vec<(DAffine3, Option<usize>)>,
}

impl Reader<'_> {
    /// Lists each mesh instance in the scene with its transform, and checks the limits before any mesh is read.
    fn uses(&self) -> Parsed<Vec<(MeshKey, DAffine3)>> {
        let Document { scenes, scene, nodes, meshes, .. } = self.document;
        let roots = (!scenes.is_empty()).then(|| entry(scenes, "scenes", *scene)).transpose()?;
        let roots: Option<BTreeSet<_>> = roots.map(|scene| scene.nodes.iter().copied().collect());
        let (mut uses, mut parts, mut elements) = (Vec::new(), 0, 0usize);
        for (number, (node, &(placement, root))) in nodes.iter().zip(&self.placements).enumerate() {
            let is_shown = root.is_some_and(|root| roots.as_ref().is_none_or(|roots| roots.contains(&root)));
            let Some(mesh) = node.mesh.filter(|_| is_shown) else {
                continue;
            };
            // Joints alone place a skinned mesh.
            let instances =
                if node.skin.is_some() { vec![DAffine3::IDENTITY] } else { self.instances(node, placement)? };
            let primitives = &entry(meshes, "meshes", mesh)?.primitives;
            let size = primitives.iter().map(|primitive| primitive.size(self.buffers)).fold(0, usize::saturating_add);
            parts += instances.len() * primitives.len().max(1);
            elements = elements.saturating_add(size.saturating_mul(instances.len()));
            if parts > MAX_PARTS || elements > Mesh::MAX_ELEMENTS {
                let limit = Mesh::MAX_ELEMENTS;
                return Err(format!(
                    "its scene is past the limit of {limit} vertices or triangles, in {MAX_PARTS} parts"
                ));
            }
            let key = (mesh, node.skin, node.weights.as_ref().map(|_| number));
            uses.extend(instances.into_iter().map(|instance| (key, instance)));
        }
        Ok(uses)
    }

    fn instances(&self, node: &Node, placement: DAffine3) -> Parsed<Vec<DAffine3>> {
        let Some(instancing) = &node.extensions.instancing else { return Ok(vec![placement]) };
        let accessor = |name| instancing.attributes.get(name).copied();
        let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |index| self.buffers.read(index, DVec3::from_array));
        let (scales, offsets) = (vectors("SCALE")?, vectors("TRANSLATION")?);
        let rotations =
            accessor("ROTATION").map_or(Ok(Vec::new()), |index| self.buffers.read(index, DQuat::from_array))?;
        let instance = |index: usize| {
            let scale = scales.get(index).copied().unwrap_or(DVec3::ONE);
            let rotation = rotations.get(index).copied().unwrap_or_default();
            placement * compose(scale, rotation, offsets.get(index).copied().unwrap_or_default())
        };
        Ok((0..scales.len().max(rotations.len()).max(offsets.len()).min(MAX_PARTS + 1)).map(instance).collect())
    }

    /// Returns each joint's matrix, from the bind pose to the rest pose.
    fn joints(&self, skin: usize) -> Parsed<Vec<DMat4>> {
        let skin = entry(&self.document.skins, "skins", skin)?;
        let read = |accessor| self.buffers.read(accessor, |columns| DMat4::from_cols_array(&columns));
        let inverse_binds = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), read)?;
        let joint = |(number, &node): (usize, &usize)| {
            Ok(entry(&self.placements, "nodes", node)?.0 * inverse_binds.get(number).copied().unwrap_or_default())
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }

    /// Reads a mesh's primitives, as one part each.
    fn parts(&self, (mesh, skin, node): MeshKey, paints: &[Paint]) -> Parsed<Vec<CountedPart>> {
        let joints = skin.map(|skin| self.joints(skin)).transpose()?;
        let weights = node
            .and_then(|node| self.document.nodes[node].weights.as_ref())
            .unwrap_or(&self.document.meshes[mesh].weights);
        let part = |primitive: &Primitive| {
            let paint = primitive.material.map(|index| entry(paints, "materials", index)).transpose()?;
            let material = primitive.material.map(|index| &self.document.materials[index]);
            let uvs = material.and_then(|material| Some(material.surface().base_color_texture.as_ref()?.attribute()));
            let (mesh, origin, count) = primitive.read(self.buffers, uvs.as_deref(), weights, joints.as_deref())?;
            Ok((paint.cloned().unwrap_or_default().apply(mesh, origin), count))
        };
        let primitives = self.document.meshes[mesh].primitives.par_iter();
        let parts: Vec<_> = primitives.filter(|&it| it.is_drawn() && it.size(self.buffers) > 0).map(part).collect();
        parts.into_iter().collect::<Parsed<_>>().map_err(|cause| format!("`meshes[{mesh}]`: {cause}"))
    }
}
