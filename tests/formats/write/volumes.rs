//! One phantom as NRRD, MetaImage, NIfTI, TIFF, MGH and NumPy.

use std::io::Cursor;

use lampyr::glam::{DAffine3, DMat4, DQuat, DVec3};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::{big_endian, joined};

#[derive(Clone)]
pub struct Phantom {
    pub size: [usize; 3],
    pub values: Vec<i16>,
    /// From a voxel's index to RAS.
    pub placement: DAffine3,
}

pub fn spaced(numbers: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn npy(code: &str, is_fortran: bool, shape: &[usize], bytes: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{code}', 'fortran_order': {order}, 'shape': ({},), }}", spaced(shape, ", "));
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), bytes].concat()
}

impl Phantom {
    /// Oblique, with a different spacing on each axis and no symmetry in its values.
    pub fn new(size: [usize; 3]) -> Self {
        let turn = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        let placement =
            DAffine3::from_scale_rotation_translation(DVec3::new(0.5, 0.75, 2.0), turn, DVec3::new(9.0, -7.0, 30.0));
        let values = (0..size.iter().product()).map(|index: usize| (index * 37 % 3001) as i16 - 1000).collect();
        Self { size, values, placement }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    /// The three steps and the origin, in a space whose axes point with or against those of RAS.
    pub fn columns(&self, signs: [f64; 3]) -> [DVec3; 4] {
        (DAffine3::from_scale(signs.into()) * self.placement).to_cols_array_2d().map(DVec3::from)
    }

    pub fn lps(&self) -> [DVec3; 4] {
        self.columns([-1.0, -1.0, 1.0])
    }

    /// Without the empty line that ends it.
    pub fn nrrd_header(&self, space: &str, signs: [f64; 3]) -> String {
        let [x, y, z, origin] = self.columns(signs).map(|column| format!("({})", spaced(column.to_array(), ",")));
        format!(
            "NRRD0004\n# a note\ntype: short\ndimension: 3\nspace: {space}\nsizes: {}\nspace directions: {x} {y} {z}\n\
            endian: little\nencoding: raw\nspace origin: {origin}\nmodality:=CT: head\n",
            spaced(self.size, " ")
        )
    }

    pub fn nrrd(&self) -> Vec<u8> {
        joined(self.nrrd_header("left-posterior-superior", [-1.0, -1.0, 1.0]) + "\n", self.bytes())
    }

    /// With some of the tags that follow the voxels.
    pub fn mgh(&self) -> Vec<u8> {
        let ([x, y, z], [axes @ .., _]) = (self.size.map(|length| length as i32), self.columns([1.0; 3]));
        let center = self.placement.transform_point3(DVec3::new(x.into(), y.into(), z.into()) / 2.0);
        let vectors =
            [DVec3::from(axes.map(DVec3::length))].into_iter().chain(axes.map(DVec3::normalize)).chain([center]);
        let geometry: Vec<_> = vectors.flat_map(|vector| vector.as_vec3().to_array()).collect();
        [
            big_endian(&[1, x, y, z, 1, 4, 0]),
            vec![0, 1],
            big_endian(&geometry),
            vec![0; 194],
            big_endian(&self.values),
            vec![7; 20],
        ]
        .concat()
    }

    pub fn npy(&self) -> Vec<u8> {
        npy("<i2", false, &[self.size[2], self.size[1], self.size[0]], &self.bytes())
    }

    /// Without the `ElementDataFile` that ends it.
    pub fn metaimage_header(&self) -> String {
        let [axes @ .., origin] = self.lps();
        format!(
            "ObjectType = Image\nNDims = 3\nTransformMatrix = {}\nOffset = {}\nElementSpacing = {}\nDimSize = {}\n\
            ElementType = MET_SHORT\n",
            spaced(axes.iter().flat_map(|axis| axis.normalize().to_array()), " "),
            spaced(origin.to_array(), " "),
            spaced(axes.map(DVec3::length), " "),
            spaced(self.size, " ")
        )
    }

    pub fn metaimage(&self) -> Vec<u8> {
        joined(self.metaimage_header() + "ElementDataFile = LOCAL\n", self.bytes())
    }

    pub fn nifti(&self) -> Nifti {
        Nifti {
            version: 1,
            is_big_endian: false,
            is_pair: false,
            dims: self.size.map(|length| length as f64).into(),
            pixdim: [1.0; 4],
            rescale: [0.0; 2],
            units: 2,
            qform: None,
            sform: Some(self.placement),
            values: self.values.clone(),
        }
    }

    /// A page for each slice, `description` on the first.
    pub fn tiff(&self, description: &str) -> Vec<u8> {
        let (mut bytes, [width, height, _]) = (Cursor::new(Vec::new()), self.size);
        let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
        for slice in self.values.chunks(width * height) {
            let mut page = encoder.new_image::<colortype::GrayI16>(width as u32, height as u32).unwrap();
            page.encoder().write_tag(Tag::ImageDescription, description).unwrap();
            page.x_resolution(tiff::encoder::Rational { n: 4, d: 1 });
            page.y_resolution(tiff::encoder::Rational { n: 4, d: 2 });
            page.write_data(slice).unwrap();
        }
        bytes.into_inner()
    }
}

#[derive(Clone)]
pub struct Nifti {
    pub version: usize,
    pub is_big_endian: bool,
    pub is_pair: bool,
    pub dims: Vec<f64>,
    pub pixdim: [f64; 4],
    pub rescale: [f64; 2],
    pub units: u8,
    /// b, c, d and the offset.
    pub qform: Option<[f64; 6]>,
    pub sform: Option<DAffine3>,
    pub values: Vec<i16>,
}

impl Nifti {
    pub fn header(&self) -> Vec<u8> {
        let length = [348, 540][self.version - 1];
        let mut header = vec![0; length + 4];
        // Each field's offset and width in the two versions. A negative width is a float's.
        let mut put = |places: [(usize, i32); 2], numbers: &[f64]| {
            let (offset, width) = places[self.version - 1];
            for (field, &number) in header[offset..].chunks_mut(width.unsigned_abs() as usize).zip(numbers) {
                let bits = match width {
                    -4 => (number as f32).to_bits().into(),
                    -8 => number.to_bits(),
                    _ => number as i64 as u64,
                };
                field.copy_from_slice(&bits.to_le_bytes()[..field.len()]);
                if self.is_big_endian {
                    field.reverse();
                }
            }
        };
        put([(0, 4), (0, 4)], &[length as f64]);
        put([(40, 2), (16, 8)], &[&[self.dims.len() as f64], &self.dims[..]].concat());
        put([(70, 2), (12, 2)], &[4.0, 16.0]);
        put([(76, -4), (104, -8)], &self.pixdim);
        put([(108, -4), (168, 8)], &[if self.is_pair { 0.0 } else { length as f64 + 4.0 }]);
        put([(112, -4), (176, -8)], &self.rescale);
        put([(123, 1), (500, 4)], &[self.units.into()]);
        put([(252, 2), (344, 4)], &[self.qform.is_some(), self.sform.is_some()].map(f64::from));
        put([(256, -4), (352, -8)], &self.qform.unwrap_or_default());
        put([(280, -4), (400, -8)], &DMat4::from(self.sform.unwrap_or_default()).transpose().to_cols_array()[..12]);
        let magic = format!("n{}{}\0", if self.is_pair { 'i' } else { '+' }, self.version);
        header[[344, 4][self.version - 1]..][..4].copy_from_slice(magic.as_bytes());
        header
    }

    pub fn data(&self) -> Vec<u8> {
        self.values
            .iter()
            .flat_map(|value| if self.is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() })
            .collect()
    }

    pub fn file(&self) -> Vec<u8> {
        joined(self.header(), self.data())
    }
}
