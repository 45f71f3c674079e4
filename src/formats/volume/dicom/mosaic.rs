//! Mosaics: the slices of an MR volume as the tiles of one picture, as Siemens and United Imaging store them.

use glam::{DVec2, DVec3};

use super::elements::DataSet;
use super::image::Frame;
use super::tags;
use crate::formats::Parsed;

pub(super) struct Mosaic {
    count: usize,
    /// The number of tiles in a row of the picture.
    across: usize,
    /// Columns and rows of a tile.
    pub tile_size: [u16; 2],
    /// Siemens positions the whole picture as one large slice, whose centre is the first tile's centre.
    is_centred: bool,
    /// The direction in which the slices follow each other, if the file gives it.
    direction: Option<DVec3>,
}

impl Mosaic {
    /// Reads the layout of a file with one frame of `size`. Returns `None` for an ordinary slice.
    pub fn of(data: &DataSet, size: [u16; 2]) -> Parsed<Option<Self>> {
        let values = &data.values;
        let header = values.bytes(tags::SIEMENS_HEADER);
        let is_siemens = values.text(tags::IMAGE_TYPE).split('\\').any(|kind| kind.trim() == "MOSAIC");
        let count = if is_siemens {
            let in_header = siemens_numbers(header, tags::SIEMENS_TILE_COUNT.1).first().copied();
            let count = in_header.or(data.short(tags::SIEMENS_TILE_COUNT).map(f64::from));
            count.ok_or("this is a Siemens mosaic, and the private tags that count its slices have been removed")?
        } else if values.text(tags::MANUFACTURER).starts_with("UIH") {
            values.numbers(tags::UIH_TILE_COUNT)?.map_or(1.0, |[count]| count)
        } else {
            1.0
        };
        if count <= 1.0 {
            return Ok(None);
        }
        let across = count.sqrt().ceil();
        let grid = [across, if is_siemens { across } else { (count / across).ceil() }];
        let tile_size = [0, 1].map(|axis| f64::from(size[axis]) / grid[axis]);
        if count > f64::from(u16::MAX) || tile_size.iter().any(|length| length.fract() != 0.0) {
            return Err(format!("its {} × {} pixels cannot be a mosaic of {count} slices", size[0], size[1]));
        }
        let direction = <[f64; 3]>::try_from(siemens_numbers(header, "SliceNormalVector")).ok().map(DVec3::from);
        let tile_size = tile_size.map(|length| length as u16);
        Ok(Some(Self { count: count as usize, across: across as usize, tile_size, is_centred: is_siemens, direction }))
    }

    /// Returns a frame for each tile of `whole`, which has `size`.
    pub fn tiles(&self, whole: &Frame, size: [u16; 2], data: &DataSet) -> Parsed<Vec<Frame>> {
        let [tile_size, size] = [self.tile_size, size].map(|size| DVec2::from(size.map(f64::from)));
        let inset =
            if self.is_centred { (size - tile_size) / 2.0 * whole.spacing.unwrap_or(DVec2::ONE) } else { DVec2::ZERO };
        let first = whole.position.map(|corner| corner + whole.axes()[0] * inset.x + whole.axes()[1] * inset.y);
        let sign = self.direction.map_or(1.0, |direction| direction.dot(whole.normal()).signum());
        let step = whole.thickness.map(|thickness| whole.normal() * thickness.abs() * sign);
        let tile = |index: usize| {
            let own = data.frames.get(index).map(|own| own.numbers(tags::POSITION)).transpose()?.flatten();
            let position = own.map(DVec3::from).or(first.zip(step).map(|(first, step)| first + step * index as f64));
            let corner = [index % self.across * tile_size.x as usize, index / self.across * tile_size.y as usize];
            Ok(Frame { position, tile_corner: Some(corner), ..whole.clone() })
        };
        (0..self.count).map(tile).collect()
    }
}

/// Reads the numbers of one field of Siemens' private CSA header. A field is a 64-byte name, five 32-bit words, and
/// then items, each of which is four words and some text.
fn siemens_numbers(header: &[u8], name: &str) -> Vec<f64> {
    const NAME_BYTES: usize = 64;
    let word = |bytes: &[u8], index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]) as usize;
    let numbers = || {
        let mut rest = header.get(memchr::memmem::find(header, format!("{name}\0").as_bytes())? + NAME_BYTES..)?;
        let count = word(rest.split_off(..20)?, 3);
        let item = |_| {
            let length = word(rest.split_off(..16)?, 1);
            let text = rest.split_off(..length.checked_next_multiple_of(4)?)?.split(|&byte| byte == 0).next()?;
            str::from_utf8(text).ok()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
        };
        Some((0..count).map_while(item).collect())
    };
    numbers().unwrap_or_default()
}
