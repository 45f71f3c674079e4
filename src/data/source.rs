//! How a mesh's vertices and triangles relate to its file's vertices and polygons.

use std::sync::Arc;

use super::{Mesh, Property, select};

/// Maps a mesh's indices back to its file's. They differ because vertices are copied and polygons are triangulated.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// The file's index for each vertex, or `None` if the indices are the same.
    pub vertices: Option<Vec<u32>>,
    /// The face of each triangle, or `None` if each triangle is a face. The triangles of one face are consecutive.
    pub faces: Option<Vec<u32>>,
    /// The file's properties, which all its pieces share.
    pub properties: Arc<[Property]>,
    /// Whether the vertex colours came from the file's face colours.
    pub has_face_colors: bool,
}

impl Mesh {
    /// Records that the vertices and triangles given to [`Mesh::build`] came from `source`.
    pub(crate) fn with_source(mut self, mut source: Source) -> Self {
        source.vertices = match (source.vertices, self.source.vertices) {
            (Some(before_shading), Some(own)) => Some(select(&before_shading, &own)),
            (before_shading, own) => before_shading.or(own),
        };
        self.source = source;
        self
    }

    /// The index of `vertex` in the file, and so in a per-vertex property. Several vertices can share one index.
    pub fn file_vertex(&self, vertex: u32) -> u32 {
        self.source.vertices.as_ref().map_or(vertex, |vertices| vertices[vertex as usize])
    }

    /// The index of the polygon that `triangle` was cut from, which is its index in a per-face property.
    pub fn face(&self, triangle: usize) -> u32 {
        self.source.faces.as_ref().map_or(triangle as u32, |faces| faces[triangle])
    }

    /// The named values that the file gives its vertices and faces.
    pub fn properties(&self) -> &[Property] {
        &self.source.properties
    }

    /// The triangles of each polygon.
    pub fn polygons(&self) -> impl Iterator<Item = &[[u32; 3]]> {
        let (mut rest, mut first) = (self.triangles(), 0);
        std::iter::from_fn(move || {
            let is_of_polygon = |triangle: &usize| self.face(*triangle) == self.face(first);
            let count = (first..self.triangles().len()).take_while(is_of_polygon).count();
            first += count;
            rest.split_off(..count).filter(|polygon| !polygon.is_empty())
        })
    }

    /// The edges of each polygon, without the diagonals of its triangulation. A shared edge is listed for each polygon.
    pub fn polygon_edges(&self) -> Vec<[u32; 2]> {
        let in_file = |edge: &[u32; 2]| {
            let [a, b] = edge.map(|vertex| self.file_vertex(vertex));
            [a.min(b), a.max(b)]
        };
        let (mut edges, mut own) = (Vec::new(), Vec::new());
        for polygon in self.polygons() {
            own.clear();
            own.extend(polygon.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
            own.sort_unstable_by_key(in_file);
            edges.extend(own.chunk_by(|a, b| in_file(a) == in_file(b)).filter(|uses| uses.len() == 1).flatten());
        }
        edges
    }
}
