//! One array of a VTK image, as a volume.

use glam::DVec3;

use super::arrays::{DataArray, Role, Section};
use super::{Dataset, ImageGeometry};
use crate::data::{Channel, Volume};
use crate::formats::grid::{Axis, Grid};
use crate::formats::placement::spacing_or_one;
use crate::formats::reading::SeriesName;
use crate::formats::{Parsed, Reading, not_read};

pub(super) fn read(dataset: Dataset, reading: &mut Reading) -> Parsed<Volume> {
    let ImageGeometry { mut first, mut size, origin, spacing, directions } =
        dataset.image.ok_or("it holds no image")?;
    let [arrays] = &dataset.pieces[..] else {
        return Err(format!("its image is in {} pieces; save it as one", dataset.pieces.len()));
    };
    let arrays: Vec<_> =
        arrays.iter().filter(|array| matches!(array.section, Section::PointData | Section::CellData)).collect();
    let rank = |&index: &usize| {
        (
            !matches!(arrays[index].role, Role::Scalars | Role::Colors),
            arrays[index].components > 1,
            arrays[index].section == Section::CellData,
        )
    };
    let usual = (0..arrays.len()).min_by_key(rank).ok_or("its image has no array of numbers")?;
    let name = |(array, number): (&&DataArray, usize)| SeriesName {
        keys: vec![array.name.clone(), number.to_string()],
        shown: format!("{number} ({})", array.name.escape_debug()),
    };
    let array = arrays[reading.pick_series(&Vec::from_iter(arrays.iter().zip(1..).map(name)), usual)?];
    reading.remarks.extend(not_read(&dataset.left_out));

    // A cell's value lies between its points.
    for axis in (0..3).filter(|_| array.section == Section::CellData) {
        if size[axis] > 1 {
            size[axis] -= 1;
            first[axis] += 0.5;
        }
    }
    let grid = Grid::new(
        [Axis::Channels(array.components)].into_iter().chain(size.map(Axis::Space)),
        array.scalar,
        array.order,
    )?;
    let source =
        DataArray { tuples: size.iter().product(), ..array.clone() }.open().map_err(|cause| array.blame(cause))?;
    let voxels = grid.read(source, reading)?.0;
    let is_colour = array.is_colour() && array.components >= 3;
    reading.metadata.channels = if is_colour {
        Channel::primaries()
    } else {
        vec![Channel { name: Some(array.name.clone()), ..Channel::default() }]
    };
    let steps = DVec3::AXES.map(|axis| directions * (axis * spacing.map(spacing_or_one)));
    let origin = origin + directions * (first * spacing);
    dataset.space.place(grid.size, voxels, &steps, origin)
}
