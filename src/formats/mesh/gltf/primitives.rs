//! One glTF primitive, as a mesh.

use glam::{DAffine3, DMat4, DVec2, DVec3, Vec3};

use super::buffers::Buffers;
use super::draco::Unpacked;
use super::schema::Primitive;
use crate::data::{Domain, Mesh, Normals, Property, Source, Vertices};
use crate::formats::Parsed;
use crate::formats::mesh::geometry::{recentred, renumber};
use crate::formats::mesh::polygons::{Faces, in_threes};
use crate::formats::presets::color_space::srgb_from_linear;

const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

impl Primitive {
    /// Lines are not drawn.
    pub fn is_drawn(&self) -> bool {
        self.attributes.contains_key("POSITION") && matches!(self.mode, None | Some(POINTS | TRIANGLES | STRIP | FAN))
    }

    /// An estimate of the vertex count or the triangle count, whichever is greater, for checking limits.
    pub fn size(&self, buffers: &Buffers) -> usize {
        let vertices = self.vertex_count(buffers);
        let Some(count) = self.indices.map(|indices| buffers.count(indices)) else { return vertices };
        if matches!(self.mode, Some(STRIP | FAN)) { count } else { vertices.min(count).max(count / 3) }
    }

    fn vertex_count(&self, buffers: &Buffers) -> usize {
        self.attributes.get("POSITION").map_or(0, |&accessor| buffers.count(accessor))
    }

    /// Returns the mesh, the translation to its origin, and its vertex count in the file. `weights` blend the morph
    /// targets, and then `joints` pose a skinned mesh.
    pub fn read(
        &self,
        buffers: &Buffers,
        uvs: Option<&str>,
        weights: &[f64],
        joints: Option<&[DMat4]>,
    ) -> Parsed<(Mesh, DAffine3, usize)> {
        let draco = self.extensions.draco.as_ref();
        let draco = draco.map(|draco| Unpacked::new(draco, self.size(buffers), buffers)).transpose()?;
        let mut indices = match &draco {
            Some(draco) => Some(draco.indices()),
            None => self.indices.map(|accessor| buffers.read(accessor, |[index]| index as u32)).transpose()?,
        };
        // Some exporters give every primitive all the model's vertices, of which each uses a few.
        let few =
            indices.as_deref_mut().filter(|indices| draco.is_none() && indices.len() < self.vertex_count(buffers));
        let attributes = Attributes { primitive: self, buffers, chosen: few.map(renumber), draco };
        let (vertices, origin) = attributes.vertices(uvs, weights, joints)?;
        let count = vertices.positions.len();
        let source = Source { properties: attributes.properties(count)?.into(), ..Source::default() };
        let triangles = self.triangles(indices.unwrap_or_else(|| (0..count as u32).collect()));
        let mesh = Mesh::build(vertices, triangles).map_err(|error| error.to_string())?.with_source(source);
        Ok((mesh, DAffine3::from_translation(origin), count))
    }

    fn triangles(&self, indices: Vec<u32>) -> Vec<[u32; 3]> {
        match self.mode.unwrap_or(TRIANGLES) {
            POINTS => Vec::new(),
            // Draco gives separate triangles, even for a strip.
            STRIP if self.extensions.draco.is_none() => {
                let mut faces = Faces::default();
                faces.push_strip(&indices);
                faces.triangulate(&[]).0
            }
            FAN => indices.array_windows().skip(1).map(|&[b, c]| [indices[0], b, c]).collect(),
            _ => in_threes(indices),
        }
    }
}

struct Attributes<'a> {
    primitive: &'a Primitive,
    buffers: &'a Buffers<'a>,
    /// The vertices to read, or `None` for all.
    chosen: Option<Vec<u32>>,
    draco: Option<Unpacked<'a>>,
}

impl Attributes<'_> {
    fn read<T: Clone + Send, const N: usize>(
        &self,
        name: &str,
        convert: impl Fn([f64; N]) -> T + Sync,
    ) -> Parsed<Option<Vec<T>>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(None) };
        let is_normalized = self.buffers.accessor(accessor)?.normalized;
        let packed = self.draco.as_ref().and_then(|draco| draco.read(name, is_normalized, &convert));
        packed.unwrap_or_else(|| self.buffers.read_some(accessor, self.chosen.as_deref(), convert)).map(Some)
    }

    /// Reads the custom attributes, whose names start with an underscore, for `count` vertices.
    fn properties(&self, count: usize) -> Parsed<Vec<Property>> {
        let mut properties = Vec::new();
        for (name, &accessor) in self.primitive.attributes.iter().filter(|(name, _)| name.starts_with('_')) {
            let (components, values) = match self.buffers.accessor(accessor)?.shape.as_str() {
                "VEC2" => (2, self.read(name, |value: [f64; 2]| value)?.map(Vec::into_flattened)),
                "VEC3" => (3, self.read(name, |value: [f64; 3]| value)?.map(Vec::into_flattened)),
                "VEC4" => (4, self.read(name, |value: [f64; 4]| value)?.map(Vec::into_flattened)),
                _ => (1, self.read(name, |[value]| value)?),
            };
            properties.extend(values.map(|values| Property::new(name, Domain::Vertex, components, values)));
        }
        properties.retain(|property| property.count() == count);
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(properties)
    }

    /// Reads the vertices, and returns them with the origin that their positions are relative to.
    fn vertices(&self, uvs: Option<&str>, weights: &[f64], joints: Option<&[DMat4]>) -> Parsed<(Vertices, DVec3)> {
        let mut positions = self.read("POSITION", DVec3::from_array)?.unwrap_or_default();
        let mut normals = self.read("NORMAL", |normal| DVec3::from_array(normal).as_vec3())?;
        for (target, &weight) in self.primitive.targets.iter().zip(weights).filter(|target| *target.1 != 0.0) {
            let weighted = |offset| DVec3::from_array(offset) * weight;
            let offsets = |name| match target.get(name) {
                Some(&accessor) => self.buffers.read_some(accessor, self.chosen.as_deref(), weighted),
                None => Ok(Vec::new()),
            };
            positions.iter_mut().zip(offsets("POSITION")?).for_each(|(position, offset)| *position += offset);
            for (normal, offset) in normals.iter_mut().flatten().zip(offsets("NORMAL")?) {
                *normal += offset.as_vec3();
            }
        }
        if let Some(joints) = joints {
            self.pose(joints, &mut positions, normals.as_deref_mut().unwrap_or_default())?;
        }
        let color = |color: [f64; 3]| {
            let [red, green, blue] = color.map(|light| srgb_from_linear(light as f32));
            [red, green, blue, 255]
        };
        let (positions, origin) = recentred(positions);
        let vertices = Vertices {
            positions,
            normals: normals.map(Normals::Given).unwrap_or_default(),
            colors: self.read("COLOR_0", color)?,
            uvs: self.read(uvs.unwrap_or_default(), |uv| DVec2::from_array(uv).as_vec2())?,
        };
        Ok((vertices, origin))
    }

    /// Linear blend skinning: moves each vertex to the rest pose of its joints.
    fn pose(&self, joints: &[DMat4], positions: &mut [DVec3], normals: &mut [Vec3]) -> Parsed<()> {
        let mut sums = vec![DMat4::ZERO; positions.len()];
        for set in 0.. {
            let read = |name| self.read(&format!("{name}_{set}"), |four: [f64; 4]| four);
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
