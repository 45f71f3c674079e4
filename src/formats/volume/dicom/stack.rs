//! Orders one series' slices, places them, and decodes them in parallel.

use bytemuck::Pod;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::pixels;
use super::planes::Planes;
use super::series::Slice;
use crate::data::{Channel, Volume, Voxels, with_voxels};
use crate::formats::io::zeroed;
use crate::formats::volume::grid::checked_size;
use crate::formats::volume::{Axis, Space, rescaled};
use crate::formats::{Parsed, Progress, Reading};

pub(super) fn build(slices: Vec<Slice>, reading: &mut Reading) -> Parsed<Volume> {
    let first = slices[0];
    reading.metadata.modality = Some(first.image.series.modality.clone()).filter(|modality| !modality.is_empty());
    reading.metadata.channels = match first.image.is_color {
        true => Channel::primaries(),
        false => vec![Channel { window: first.frame.window, ..Channel::default() }],
    };
    let (normal, [columns, rows]) = (first.frame.normal(), first.image.size);
    if first.frame.directions.is_none() {
        reading.remark("gives no orientation, so its slices are taken for axial ones.");
    }
    let pixel = first.frame.spacing.unwrap_or_else(|| {
        reading.remark("gives no pixel spacing, so it is taken for 1 mm.");
        DVec2::new(1.0, first.frame.aspect.unwrap_or(1.0))
    });
    let thickness = first.frame.thickness.map_or(pixel.min_element(), f64::abs);
    if first.frame.thickness.is_none() && first.frame.position.is_none() && slices.len() > 1 {
        reading.remark(format!("gives no distance between its slices, so it is taken for {thickness} mm."));
    }
    let (placed, channel) = match first.frame.position {
        Some(_) => by_position(slices, normal, pixel.min_element(), reading)?,
        None => by_number(slices, normal * thickness, reading)?,
    };
    let (origin, span) = (placed[0].0, placed[placed.len() - 1].0 - placed[0].0);
    let planes = Planes::through(&placed, normal, pixel.max_element(), reading)?;
    let depth = planes.as_ref().map_or(placed.len(), Planes::count);
    // The step is taken from the positions, so that it follows any gantry tilt.
    let step = if depth > 1 { span / (depth - 1) as f64 } else { normal * thickness };
    let size = checked_size([columns.into(), rows.into(), depth as u64])?;

    let slices: Vec<_> = placed.into_iter().map(|(_, slice)| slice).collect();
    let remark = slices.iter().find_map(|slice| slice.image.format.as_ref().ok()?.mapping.remark());
    reading.remarks.extend(remark.map(Into::into));
    let kind = |slice: &Slice| {
        let format = slice.image.format.as_ref().ok();
        (format.map(|format| (format.scalar, format.mapping.table.is_some())), slice.frame.rescale)
    };
    let (is_uniform, rescale) = (slices.iter().all(|slice| kind(slice) == kind(&slices[0])), slices[0].frame.rescale);
    let mut voxels = decode(&slices, channel, is_uniform, reading.progress)?;
    if let Some(planes) = planes {
        let area = usize::from(columns) * usize::from(rows);
        with_voxels!(&mut voxels, values => *values = planes.resample(values, area)?);
    }
    let [along, down] = first.frame.axes();
    let volume = Space::Lps.place(size, voxels, &[along * pixel.x, down * pixel.y, step], origin)?;
    if is_uniform { rescaled(volume, rescale[0], rescale[1]) } else { Ok(volume) }
}

/// The slices of one time step, each with its position, and the channel to read from them.
type Placed<'a> = (Vec<(DVec3, Slice<'a>)>, usize);

fn pick_channel_and_frame(slice: Slice, frames: usize, reading: &mut Reading) -> Parsed<(usize, usize)> {
    let channels = if slice.image.is_color { 3 } else { 1 };
    let image = reading.pick_image(&[Axis::Channels(channels), Axis::Frames(frames as u64)])?;
    Ok(((image % channels) as usize, (image / channels) as usize))
}

fn sort_by_time(slices: &mut [Slice]) {
    // If nothing else differs, as within one file, the stored order decides, and not rounding in the positions.
    let key = |Slice { image, frame }| {
        (frame.time, &frame.indices, &image.location.path, frame.pieces.first().map(|piece| piece.start))
    };
    slices.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
}

/// Picks one slice for each position, in order along `normal`. Slices that share a position are frames of a 4D scan.
fn by_position<'a>(mut slices: Vec<Slice<'a>>, normal: DVec3, pixel: f64, reading: &mut Reading) -> Parsed<Placed<'a>> {
    // Some converters copy the first slice's position into all the others.
    let has_one_position = slices.iter().all(|slice| slice.frame.position == slices[0].frame.position);
    if has_one_position {
        sort_by_time(&mut slices);
    }
    let first = slices[0].frame;
    let height = |slice: &Slice| slice.frame.location.zip(first.location).map(|(own, first)| own - first);
    let goes_by_location = has_one_position
        && slices.iter().all(|slice| height(slice).is_some())
        && slices.iter().any(|slice| height(slice).is_some_and(|height| height.abs() > 0.01 * pixel));
    if goes_by_location {
        reading.remark("gives all its slices one position, so they go by `SliceLocation`; the stack may be mirrored.");
    }
    let position = |slice: &Slice| {
        slice.frame.position.unwrap_or_default() + normal * height(slice).filter(|_| goes_by_location).unwrap_or(0.0)
    };
    slices.sort_by(|a, b| position(a).dot(normal).total_cmp(&position(b).dot(normal)));
    let same_plane = |a: &Slice, b: &Slice| (position(b) - position(a)).dot(normal) < 0.01 * pixel;
    let mut places: Vec<_> = slices.chunk_by(same_plane).map(<[Slice]>::to_vec).collect();
    for place in &mut places {
        sort_by_time(place);
        place.sort_by_key(|slice| (!slice.image.kind.starts_with("ORIGINAL"), &slice.image.kind));
        // A file and its copy are one slice.
        place.dedup_by(|a, b| {
            a.image.location.path != b.image.location.path
                && (&a.image.uid, a.frame.time) == (&b.image.uid, b.frame.time)
        });
    }
    // If the positions disagree on the order of b-values and gradient directions, sort each position's slices by them.
    let differs = |place: &Vec<Slice>| {
        place.iter().zip(&places[0]).any(|(own, first)| own.frame.diffusion != first.frame.diffusion)
    };
    if places.iter().any(differs) {
        for place in &mut places {
            place
                .sort_by(|a, b| a.frame.diffusion.partial_cmp(&b.frame.diffusion).unwrap_or(std::cmp::Ordering::Equal));
        }
    }
    let frames = places.iter().map(Vec::len).min().unwrap_or(1);
    let spare: usize = places.iter().map(|place| place.len() - frames).sum();
    if spare > 0 {
        reading.remark(format!(
            "repeats some positions and not others; the later slices there, {spare} in all, are left out."
        ));
    }
    let (channel, frame) = pick_channel_and_frame(slices[0], frames, reading)?;
    Ok((places.iter().map(|place| (position(&place[frame]), place[frame])).collect(), channel))
}

fn by_number<'a>(mut slices: Vec<Slice<'a>>, step: DVec3, reading: &mut Reading) -> Parsed<Placed<'a>> {
    let (channel, _) = pick_channel_and_frame(slices[0], 1, reading)?;
    if slices.len() > 1 {
        reading.remark("gives no positions, so its slices are stacked by number; left and right may be swapped.");
    }
    sort_by_time(&mut slices);
    Ok((slices.into_iter().enumerate().map(|(index, slice)| (step * index as f64, slice)).collect(), channel))
}

/// Decodes all the slices. If `are_alike` in type and rescale, they keep their stored values; otherwise, real values.
fn decode(slices: &[Slice], channel: usize, are_alike: bool, progress: &Progress) -> Parsed<Voxels> {
    fn real<T: Copy + Into<f64>>(stored: &[T], [slope, intercept]: [f64; 2]) -> Voxels {
        Voxels::F32(stored.iter().map(|&value| (value.into() * slope + intercept) as f32).collect())
    }
    let decode = |slice: Slice| {
        let stored = pixels::decode(slice, channel)?;
        Ok(if are_alike { stored } else { with_voxels!(stored, values => real(&values, slice.frame.rescale)) })
    };
    // The first slice is decoded before the volume is allocated, as only decoding verifies a compressed slice's size.
    let mut voxels = decode(slices[0])?;
    with_voxels!(&mut voxels, values => append(values, &slices[1..], decode, progress))?;
    Ok(voxels)
}

/// Appends `slices` to `values`, which holds the first slice. `decode` must give voxels of the same type.
fn append<T: Pod + Send>(
    values: &mut Vec<T>,
    slices: &[Slice],
    decode: impl Fn(Slice) -> Parsed<Voxels> + Sync,
    progress: &Progress,
) -> Parsed<()> {
    let all = zeroed(values.len() * (1 + slices.len()))?;
    let first = std::mem::replace(values, all);
    let (start, rest) = values.split_at_mut(first.len());
    start.copy_from_slice(&first);
    progress.expect(size_of_val(rest) as u64);
    let fill = |(plane, &slice): (&mut [T], &Slice)| {
        with_voxels!(decode(slice)?, values => plane.copy_from_slice(bytemuck::cast_slice(&values)));
        progress.advance(size_of_val(plane) as u64);
        Ok(())
    };
    rest.par_chunks_mut(first.len()).zip(slices).map(fill).find_map_first(Parsed::err).map_or(Ok(()), Err)
}
