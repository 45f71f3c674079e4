//! The part of glTF's JSON that is read.

use glam::{Affine2, DAffine3, DMat4, DQuat, DVec3, Vec2};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::formats::Parsed;

/// Objects whose every key has a default.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type),*
        }
    )*};
}

objects! {
    Document {
        extensions_required: Vec<String>,
        animations: Vec<serde::de::IgnoredAny>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
    }
    Scene { nodes: Vec<usize> }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f64>>,
        matrix: Option<DMat4>,
        translation: DVec3,
        rotation: DQuat,
        scale: Option<DVec3>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: FxHashMap<String, usize> }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: FxHashMap<String, usize>,
        targets: Vec<FxHashMap<String, usize>>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    Draco { buffer_view: usize, attributes: FxHashMap<String, u32> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Material { pbr_metallic_roughness: Surface, alpha_mode: String, alpha_cutoff: Option<f32>, extensions: MaterialExtensions }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<Surface>,
    }
    Surface {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureUse>,
    }
    TextureUse { index: usize, tex_coord: usize, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform { offset: Vec2, rotation: f32, scale: Option<Vec2>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Sampler { wrap_s: u32, wrap_t: u32 }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize> }
    Buffer { uri: Option<String> }
}

/// The entry at `index` of the list that the file calls `name`.
pub(super) fn entry<'a, T>(list: &'a [T], name: &str, index: usize) -> Parsed<&'a T> {
    list.get(index).ok_or_else(|| format!("there is no `{name}[{index}]`: the file has {}", list.len()))
}

impl Node {
    pub fn parent_from_node(&self) -> DAffine3 {
        let composed = || compose(self.scale.unwrap_or(DVec3::ONE), self.rotation, self.translation);
        self.matrix.map_or_else(composed, DAffine3::from_mat4)
    }
}

pub(super) fn compose(scale: DVec3, rotation: DQuat, translation: DVec3) -> DAffine3 {
    let rotation = Some(rotation.normalize()).filter(|rotation| rotation.is_finite()).unwrap_or_default();
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

impl Material {
    pub fn surface(&self) -> &Surface {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }
}

impl TextureUse {
    /// The name of the attribute that holds the texture's UVs.
    pub fn attribute(&self) -> String {
        format!("TEXCOORD_{}", self.extensions.transform.tex_coord.unwrap_or(self.tex_coord))
    }

    pub fn texture_from_uv(&self) -> Affine2 {
        let TextureTransform { offset, rotation, scale, .. } = self.extensions.transform;
        // The angle is anticlockwise on the picture, where v runs downwards.
        Affine2::from_scale_angle_translation(scale.unwrap_or(Vec2::ONE), -rotation, offset)
    }
}
