//! One array of a VTK image, as a volume.

use super::arrays::{DataArray, Role, Section};
use super::{Dataset, ImageGeometry};
use crate::data::{Channel, Volume};
use crate::formats::volume::{Axis, Grid, SeriesName, spacing_or_one};
use crate::formats::{Parsed, Reading, not_read};

pub(super) fn read(dataset: Dataset, reading: &mut Reading) -> Parsed<Volume> {
    let ImageGeometry { mut first, mut size, origin, spacing, directions } =
        dataset.image.ok_or("it holds no image")?;
    let [arrays] = &dataset.pieces[..] else {
        return Err(format!("its image is in {} pieces; save it as one", dataset.pieces.len()));
    };
    let arrays: Vec<_> =
        arrays.iter().filter(|array| matches!(array.section, Section::PointData | Section::CellData)).collect();
    let rank = |array: &DataArray| {
        (!matches!(array.role, Role::Scalars | Role::Colors), array.components > 1, array.section == Section::CellData)
    };
    let usual = (0..arrays.len()).min_by_key(|&index| rank(arrays[index]));
    let usual = usual.ok_or("its image has no array of numbers; arrays of bits and of strings are not read")?;
    let name = |(array, number): (&&DataArray, usize)| SeriesName {
        keys: vec![array.name.clone(), number.to_string()],
        shown: format!("{number} ({})", array.name.escape_debug()),
    };
    let array = arrays[reading.pick_series(&Vec::from_iter(arrays.iter().zip(1..).map(name)), usual)?];
    reading.remarks.extend(not_read(&dataset.left_out));

    // A cell's value lies between its points.
    for axis in 0..3 {
        if array.section == Section::CellData && size[axis] > 1 {
            size[axis] -= 1;
            first[axis] += 0.5;
        }
    }
    if (0..3).any(|axis| size[axis] > 1 && spacing_or_one(spacing[axis]) != spacing[axis]) {
        reading.remark(format!("gives the spacing {spacing}, in which 1 stands for what is zero or not finite."));
    }
    // A single slice must be one voxel deep along its last axis. Moving an axis of length 1 keeps the voxels in order.
    let mut axes = [0, 1, 2];
    axes.sort_by_key(|&axis| size[axis] == 1);
    let in_space = axes.map(|axis| Axis::Space(size[axis]));
    let grid = Grid::new([Axis::Channels(array.components)].into_iter().chain(in_space), array.scalar, array.order)?;
    let source =
        DataArray { tuples: size.iter().product(), ..array.clone() }.open().map_err(|cause| array.blame(cause))?;
    let voxels = grid.read(source, reading)?.0;
    let is_color = array.is_color() && array.components >= 3;
    reading.metadata.channels = if is_color {
        Channel::primaries()
    } else {
        vec![Channel { name: Some(array.name.clone()), ..Channel::default() }]
    };
    reading.metadata.has_rising_rows = !dataset.space.is_anatomical();
    let steps = axes.map(|axis| directions.col(axis) * spacing_or_one(spacing[axis]));
    let origin = origin + directions * (first * spacing);
    dataset.space.place(grid.size, voxels, &steps, origin)
}
