//! Primitives that are packed with `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use rustc_hash::FxHashMap;

use super::buffers::Buffers;
use super::schema::Draco;
use crate::formats::Parsed;

pub(super) struct Unpacked<'a> {
    mesh: draco_core::Mesh,
    /// Draco's unique ID for each of glTF's attributes.
    ids: &'a FxHashMap<String, u32>,
}

impl<'a> Unpacked<'a> {
    /// `size` is the greater of the counts of vertices and of triangles that the primitive declares.
    pub fn new(draco: &'a Draco, size: usize, buffers: &Buffers) -> Parsed<Self> {
        /// Draco splits vertices at seams, and some writers declare the count from before that.
        const MOST_POINTS_PER_TRIANGLE: u64 = 3;
        const MOST_BYTES_PER_POINT: u64 = 256;
        let points = MOST_POINTS_PER_TRIANGLE * size as u64 + 1024;
        let limits = DecodeLimits::default()
            .with_max_points(points)
            .with_max_faces(points)
            .with_max_decoded_bytes(MOST_BYTES_PER_POINT * points);
        let (mut packed, mut mesh) =
            (DecoderBuffer::new(buffers.view(draco.buffer_view)?).with_limits(limits), draco_core::Mesh::new());
        MeshDecoder::new()
            .decode(&mut packed, &mut mesh)
            .map_err(|error| format!("its Draco data cannot be read as triangles: {error}"))?;
        Ok(Self { mesh, ids: &draco.attributes })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|corner| corner.0).collect()
    }

    /// Converts the first `N` components for each vertex. Returns `None` if the attribute is not Draco-compressed.
    pub fn read<T, const N: usize>(
        &self,
        name: &str,
        is_normalized: bool,
        convert: impl Fn([f64; N]) -> T,
    ) -> Option<Parsed<Vec<T>>> {
        let Some(attribute) = self.mesh.attribute_by_unique_id(*self.ids.get(name)?) else {
            return Some(Err(format!("its Draco data lacks the attribute `{name}`")));
        };
        let full = match attribute.data_type() {
            _ if !is_normalized => 1.0,
            DataType::Int8 => i8::MAX.into(),
            DataType::Uint8 => u8::MAX.into(),
            DataType::Int16 => i16::MAX.into(),
            DataType::Uint16 => u16::MAX.into(),
            _ => 1.0,
        };
        let numbers = attribute.read_f32s(self.mesh.num_points(), N);
        let convert = |row: &[f32; N]| convert(row.map(|number| f64::from(number) / full));
        Some(Ok(numbers.as_chunks().0.iter().map(convert).collect()))
    }
}
