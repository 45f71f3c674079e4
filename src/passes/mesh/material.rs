//! How surfaces look.

use glam::{Vec3, Vec4};

use crate::data::Mesh;
use crate::gpu::shader_struct;
use crate::scene::{Color, MeshObject};

shader_struct! {
    /// The terms of Phong's formula that do not vary over a surface.
    pub(crate) struct PhongParams {
        pub ambient: Vec3,
        pub ambient_share: f32,
        pub diffuse: f32,
        pub specular: f32,
        pub shininess: f32,
        pub _a: f32,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Material {
    pub color: Vec4,
    pub vertex_colors: bool,
    pub textured: bool,
    /// The plane whose dot product with a world position runs from 0 to 1 along the ramp, and the colour at 1.
    pub ramp: (Vec4, Vec3),
    pub gloss: f32,
    pub phong: PhongParams,
}

impl Material {
    const UNLIT: PhongParams =
        PhongParams { ambient: Vec3::ZERO, ambient_share: 1.0, diffuse: 0.0, specular: 0.0, shininess: 1.0, _a: 0.0 };

    /// `object`'s material, without its ramp, for a mesh whose file may give it a colour and a texture.
    pub fn of(object: &MeshObject, mesh: &Mesh, file_color: Option<Vec3>, has_texture: bool) -> Self {
        const CLAY: Vec3 = Vec3::new(0.86, 0.8, 0.72);
        let vertex_colors = mesh.colors().is_some() && !(mesh.has_parts_colors && object.color.is_some());
        let textured = has_texture && mesh.uvs().is_some();
        let color = object.color.map(|color| color.0.truncate()).or(file_color);
        let lit = PhongParams {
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
            phong: if object.unlit { Self::UNLIT } else { lit },
        }
    }

    /// Returns the material's colour or, with a ramp, the colour halfway along the ramp.
    pub fn mean_color(&self) -> Vec4 {
        let (plane, far_color) = self.ramp;
        if plane == Vec4::ZERO { self.color } else { self.color.midpoint(far_color.extend(1.0)) }
    }

    /// The material of a line drawing's surfaces, which hide what is behind them and show only `color`.
    pub fn flat(color: Color) -> Self {
        Self { color: color.0, phong: Self::UNLIT, ..Self::default() }
    }
}
