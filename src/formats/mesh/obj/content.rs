//! The parsed content of an OBJ file, and its conversion to geometry.

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::data::Normals;
use crate::formats::mesh::geometry::{Geometry, Paint, color_byte, full_channel};
use crate::formats::mesh::polygons::Faces;

/// The index of a normal or a UV that a corner does not give.
pub(super) const ABSENT: u32 = u32::MAX;

/// Faces that share a material.
#[derive(Default)]
pub(super) struct Group {
    /// `None` for the faces before the first `usemtl` of the file, or of a range of its lines.
    pub material: Option<String>,
    pub faces: Faces,
    /// The same faces as indices of normals, and of UVs. Each list is empty if the file has no such data.
    pub normals: Faces,
    pub uvs: Faces,
}

#[derive(Default)]
pub(super) struct Content {
    pub positions: Vec<DVec3>,
    /// The vertices that have a colour, each with its colour.
    pub colors: Vec<(usize, Vec3)>,
    /// The original vertex of each copy. The copies follow the file's own vertices in `positions`.
    pub copies: Vec<u32>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub groups: Vec<Group>,
    pub libraries: Vec<String>,
    pub has_other_elements: bool,
    /// How many faces have fewer than three corners.
    pub short_faces: usize,
}

impl Content {
    /// Joins consecutive pieces of a file, with one group for each material. The first group has no material.
    pub fn join(pieces: Vec<Self>) -> Self {
        let mut all = Self { groups: vec![Group::default()], ..Self::default() };
        all.positions.reserve(pieces.iter().map(|piece| piece.positions.len()).sum());
        let (mut numbers, mut current) = (FxHashMap::default(), 0);
        for piece in pieces {
            all.positions.extend(piece.positions);
            all.colors.extend(piece.colors);
            all.normals.extend(piece.normals);
            all.uvs.extend(piece.uvs);
            all.libraries.extend(piece.libraries);
            all.short_faces += piece.short_faces;
            all.has_other_elements |= piece.has_other_elements;
            for Group { material, faces, normals, uvs } in piece.groups {
                if let Some(name) = material {
                    current = *numbers.entry(name).or_insert_with_key(|name: &String| {
                        all.groups.push(Group { material: Some(name.clone()), ..Group::default() });
                        all.groups.len() - 1
                    });
                }
                let group = &mut all.groups[current];
                group.faces.append(faces);
                group.normals.append(normals);
                group.uvs.append(uvs);
            }
        }
        all
    }

    /// `paints` has an entry for each group that has a material.
    pub fn into_geometry(mut self, paints: Vec<Paint>) -> Geometry {
        let mut colors = self.vertex_colors();
        let lacks_normal = |group: &mut Group| group.normals.corners_mut().any(|normal| *normal == ABSENT);
        let has_normals = !self.normals.is_empty() && !self.groups.iter_mut().any(lacks_normal);
        let has_uvs = paints.iter().any(|paint| paint.texture.is_some()) && !self.uvs.is_empty();
        let pairs =
            if has_normals || has_uvs { self.pair_up(has_normals, has_uvs, colors.as_mut()) } else { Vec::new() };

        // A point cloud has no faces to index its normals, so they are in the order of its points.
        let is_cloud = pairs.iter().all(Option::is_none);
        let normals = match has_normals {
            true if is_cloud && self.normals.len() == self.positions.len() => Normals::Given(self.normals),
            true if !is_cloud => Normals::Given(look_up(&pairs, 0, &self.normals, Vec3::Z)),
            _ => Normals::Creased,
        };
        let uvs = has_uvs.then(|| look_up(&pairs, 1, &self.uvs, Vec2::ZERO));
        let mut faces = self.groups.into_iter().map(|group| group.faces);
        let plain = faces.next().unwrap_or_default();
        let painted = faces.zip(paints).collect();
        let own = 0..(self.positions.len() - self.copies.len()) as u32;
        let file_vertices = (!self.copies.is_empty()).then(|| own.chain(self.copies).collect());
        let positions = self.positions;
        Geometry { positions, normals, colors, uvs, faces: plain, painted, file_vertices, ..Geometry::default() }
    }

    /// Gives each vertex the first normal and UV that it is paired with, and a copy for each other pair.
    fn pair_up(&mut self, normals: bool, uvs: bool, mut colors: Option<&mut Vec<[u8; 4]>>) -> Vec<Option<[u32; 2]>> {
        /// Keeps the work linear at the tip of a cone. Missing an existing copy only creates a duplicate.
        const MOST_COMPARED: usize = 32;
        let mut pairs = vec![None; self.positions.len()];
        // Links each vertex to its newest copy, and each copy to the one before.
        let mut links = vec![ABSENT; self.positions.len()];
        for group in &mut self.groups {
            let mut lists = [(normals, group.normals.corners_mut()), (uvs, group.uvs.corners_mut())];
            for vertex in group.faces.corners_mut() {
                let pair = lists
                    .each_mut()
                    .map(|(wanted, list)| list.next().filter(|_| *wanted).map_or(ABSENT, |index| *index));
                let original = *vertex as usize;
                if *pairs[original].get_or_insert(pair) != pair {
                    let next = |&from: &u32| Some(links[from as usize]).filter(|&copy| copy != ABSENT);
                    let mut copies = std::iter::successors(next(vertex), next).take(MOST_COMPARED);
                    *vertex = copies.find(|&copy| pairs[copy as usize] == Some(pair)).unwrap_or_else(|| {
                        let older = std::mem::replace(&mut links[original], pairs.len() as u32);
                        links.push(older);
                        pairs.push(Some(pair));
                        self.positions.push(self.positions[original]);
                        self.copies.push(original as u32);
                        if let Some(colors) = &mut colors {
                            colors.push(colors[original]);
                        }
                        links[original]
                    });
                }
            }
        }
        pairs
    }

    /// Vertices without a colour are white.
    fn vertex_colors(&self) -> Option<Vec<[u8; 4]>> {
        let brightest = self.colors.iter().map(|(_, color)| color.max_element()).reduce(f32::max)?;
        let full = full_channel(brightest);
        let mut colors = vec![[255; 4]; self.positions.len()];
        for &(vertex, color) in &self.colors {
            colors[vertex] = color.as_dvec3().extend(full).to_array().map(|channel| color_byte(channel, full));
        }
        Some(colors)
    }
}

fn look_up<T: Copy>(pairs: &[Option<[u32; 2]>], side: usize, values: &[T], default: T) -> Vec<T> {
    pairs.iter().map(|pair| pair.and_then(|pair| values.get(pair[side] as usize)).copied().unwrap_or(default)).collect()
}
