//! Named values on a mesh's vertices or faces.

use std::sync::Arc;

use glam::Vec3;

/// What a [`Property`] has a value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// Each of the file's vertices; see [`Mesh::file_vertex`](super::Mesh::file_vertex).
    Vertex,
    /// Each polygon; see [`Mesh::face`](super::Mesh::face).
    Face,
}

/// The meaning of one integer value, such as a region of the brain.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// The integer value.
    pub value: i64,
    /// The label's name.
    pub name: String,
    /// The label's display colour.
    pub color: Option<Vec3>,
}

/// A quantity that a file gives for each vertex or each face, such as a thickness.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Property {
    /// The property's name in the file.
    pub name: String,
    /// Whether the values belong to vertices or to faces.
    pub domain: Domain,
    /// The number of components in each value: 1 for a scalar, and 3 for a vector.
    pub components: usize,
    /// The components of the first value, then those of the second, and so on.
    pub values: Vec<f64>,
    /// The names of the values, if they stand for regions.
    pub labels: Arc<[Label]>,
}

impl Property {
    /// The most numbers in all the properties of one file, which then take 1 GiB.
    pub(crate) const MAX_NUMBERS: usize = 1 << 27;

    pub(crate) fn new(name: impl Into<String>, domain: Domain, components: usize, values: Vec<f64>) -> Self {
        Self { name: name.into(), domain, components, values, labels: Arc::default() }
    }

    /// How many vertices or faces have a value.
    pub fn count(&self) -> usize {
        self.values.len() / self.components
    }

    /// The least and the greatest finite number, if there is any.
    pub fn range(&self) -> Option<[f64; 2]> {
        let finite = self.values.iter().filter(|value| value.is_finite());
        finite.map(|&value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// Keeps the values at `indices`, in that order.
    pub(crate) fn select(&mut self, indices: &[u32]) {
        let value = |&index: &u32| &self.values[index as usize * self.components..][..self.components];
        self.values = indices.iter().flat_map(value).copied().collect();
    }
}

/// The `values` at `indices`.
pub(crate) fn select<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}
