//! One glTF primitive, as a mesh.

use glam::{DAffine3, DMat4, DVec2, DVec3, Vec3};

use super::buffers::Buffers;
use super::schema::Primitive;
use crate::data::{Bounds, Mesh, Normals, Vertices};
use crate::formats::Parsed;
use crate::formats::color_space::srgb_from_linear;
use crate::formats::geometry::{color_byte, local_origin};
use crate::formats::polygons::Faces;

const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

impl Primitive {
    /// Lines are not drawn.
    pub fn is_drawn(&self) -> bool {
        self.attributes.contains_key("POSITION") && matches!(self.mode, None | Some(POINTS | TRIANGLES | STRIP | FAN))
    }

    /// The mesh, where its origin lies, and how many vertices the file gives it. `joints` pose a skinned one.
    pub fn read(
        &self,
        buffers: &Buffers,
        uvs: Option<&str>,
        joints: Option<&[DMat4]>,
    ) -> Parsed<(Mesh, DAffine3, usize)> {
        let indices = || self.indices.map(|accessor| buffers.read(accessor, |[index]| index as u32)).transpose();
        let (vertices, indices) = rayon::join(|| self.vertices(buffers, uvs, joints), indices);
        let (vertices, origin) = vertices?;
        let count = vertices.positions.len();
        let triangles = self.triangles(indices?.unwrap_or_else(|| (0..count as u32).collect()));
        let mesh = Mesh::build(vertices, triangles).map_err(|error| error.to_string())?;
        Ok((mesh, DAffine3::from_translation(origin), count))
    }

    /// With the origin that they are measured from.
    fn vertices(&self, buffers: &Buffers, uvs: Option<&str>, joints: Option<&[DMat4]>) -> Parsed<(Vertices, DVec3)> {
        let mut positions = self.attribute(buffers, "POSITION", DVec3::from_array)?.unwrap_or_default();
        let mut normals = self.attribute(buffers, "NORMAL", |normal| DVec3::from_array(normal).as_vec3())?;
        if let Some(joints) = joints {
            self.pose(buffers, joints, &mut positions, normals.as_deref_mut().unwrap_or_default())?;
        }
        let color = |color: [f64; 3]| {
            let [red, green, blue] = color.map(|light| color_byte(srgb_from_linear(light as f32).into(), 1.0));
            [red, green, blue, 255]
        };
        let origin = local_origin(Bounds::around(positions.iter().copied()));
        let vertices = Vertices {
            positions: positions.into_iter().map(|position| (position - origin).as_vec3()).collect(),
            normals: normals.map(Normals::Given).unwrap_or_default(),
            colors: self.attribute(buffers, "COLOR_0", color)?,
            uvs: self.attribute(buffers, uvs.unwrap_or_default(), |uv| DVec2::from_array(uv).as_vec2())?,
        };
        Ok((vertices, origin))
    }

    fn attribute<T: Clone, const N: usize>(
        &self,
        buffers: &Buffers,
        name: &str,
        convert: impl Fn([f64; N]) -> T,
    ) -> Parsed<Option<Vec<T>>> {
        self.attributes.get(name).map(|&accessor| buffers.read(accessor, convert)).transpose()
    }

    fn triangles(&self, mut indices: Vec<u32>) -> Vec<[u32; 3]> {
        match self.mode.unwrap_or(TRIANGLES) {
            POINTS => Vec::new(),
            STRIP => {
                let mut faces = Faces::default();
                faces.push_strip(&indices);
                faces.triangulate(&[])
            }
            FAN => indices.array_windows().skip(1).map(|&[b, c]| [indices[0], b, c]).collect(),
            _ => {
                indices.truncate(indices.len() / 3 * 3);
                bytemuck::cast_slice_box(indices.into_boxed_slice()).into_vec()
            }
        }
    }

    /// Moves each vertex with its joints, to where they rest.
    fn pose(&self, buffers: &Buffers, joints: &[DMat4], positions: &mut [DVec3], normals: &mut [Vec3]) -> Parsed<()> {
        let mut sums = vec![DMat4::ZERO; positions.len()];
        for set in 0.. {
            let read = |name| self.attribute(buffers, &format!("{name}_{set}"), |four: [f64; 4]| four);
            let Some((numbers, weights)) = read("JOINTS")?.zip(read("WEIGHTS")?) else { break };
            for (sum, (numbers, weights)) in sums.iter_mut().zip(numbers.into_iter().zip(weights)) {
                for (number, weight) in numbers.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                    *sum +=
                        *joints.get(number as usize).ok_or_else(|| format!("its skin has no joint {number}"))? * weight;
                }
            }
        }
        for (vertex, sum) in sums.iter().enumerate().filter(|(_, sum)| sum.w_axis.w > 0.0) {
            let pose = DAffine3::from_mat4(*sum / sum.w_axis.w);
            positions[vertex] = pose.transform_point3(positions[vertex]);
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = (pose.matrix3.inverse().transpose() * normal.as_dvec3()).as_vec3();
            }
        }
        Ok(())
    }
}
