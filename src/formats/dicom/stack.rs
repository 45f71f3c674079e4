//! Orders one series' slices, places them on an even grid, and decodes them in parallel.

use bytemuck::Pod;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::pixels;
use super::series::Slice;
use crate::data::{ScalarType, Volume, Voxels, with_voxels};
use crate::formats::binary::zeroed;
use crate::formats::grid::checked_size;
use crate::formats::placement::{Space, rescaled};
use crate::formats::{Parsed, Progress, Reading, file};

/// The slices that one plane of the volume is blended from, each with its weight.
type Blend<'a> = Vec<(Slice<'a>, f64)>;

pub(super) fn build(slices: Vec<Slice>, reading: &mut Reading) -> Parsed<Volume> {
    let first = slices[0];
    let (normal, [columns, rows]) = (first.frame.normal(), first.image.size);
    if first.frame.directions.is_none() {
        reading.remark("gives no orientation, so its slices are taken for axial ones.");
    }
    let pixel = first.frame.spacing.unwrap_or_else(|| {
        reading.remark("gives no pixel spacing, so it is taken for 1 mm.");
        DVec2::ONE
    });
    let thickness = first.frame.thickness.map_or(pixel.min_element(), f64::abs);
    if first.frame.thickness.is_none() && first.frame.position.is_none() && slices.len() > 1 {
        reading.remark(format!("gives no distance between its slices, so it is taken for {thickness} mm."));
    }
    let placed = match first.frame.position {
        Some(_) => by_position(slices, normal, pixel.min_element(), reading)?,
        None => by_number(slices, normal * thickness, reading)?,
    };
    let (origin, span) = (placed[0].0, placed[placed.len() - 1].0 - placed[0].0);
    let planes = planes(&placed, normal, pixel.max_element(), reading)?;
    // Taken from the positions, the step leans with a tilted gantry.
    let step = if planes.len() > 1 { span / (planes.len() - 1) as f64 } else { normal * thickness };
    let size = checked_size([columns.into(), rows.into(), planes.len() as u64])?;

    let kind = |slice: Slice| (slice.image.format.as_ref().ok().map(|format| format.scalar), slice.frame.rescale);
    let (scalar, rescale) = kind(placed[0].1);
    let is_uniform = placed.iter().all(|&(_, slice)| kind(slice) == (scalar, rescale));
    let decoder = Decoder { planes, is_uniform, progress: reading.progress };
    let voxels = match scalar.filter(|_| is_uniform) {
        Some(ScalarType::Uint8) => Voxels::U8(decoder.run(|value| value.round() as u8)?),
        Some(ScalarType::Uint16) => Voxels::U16(decoder.run(|value| value.round() as u16)?),
        Some(ScalarType::Int8 | ScalarType::Int16) => Voxels::I16(decoder.run(|value| value.round() as i16)?),
        _ => Voxels::F32(decoder.run(|value| value)?),
    };
    let [along, down] = first.frame.axes();
    let volume = Space::Lps.place(size, voxels, &[along * pixel.x, down * pixel.y, step], origin)?;
    if is_uniform { rescaled(volume, rescale[0], rescale[1]) } else { Ok(volume) }
}

fn sort_by_time(slices: &mut [Slice]) {
    // Where nothing else differs, as within one file, the stored order decides, and not the positions' rounding.
    let key = |Slice { image, frame }| (frame.time, &image.path, frame.pieces.first().map(|piece| piece.start));
    slices.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
}

/// One slice for each position, in order along `normal`. Those that share a position are the frames of a 4D scan.
fn by_position<'a>(
    mut slices: Vec<Slice<'a>>,
    normal: DVec3,
    pixel: f64,
    reading: &mut Reading,
) -> Parsed<Vec<(DVec3, Slice<'a>)>> {
    let position = |slice: &Slice| slice.frame.position.unwrap_or_default();
    slices.sort_by(|a, b| position(a).dot(normal).total_cmp(&position(b).dot(normal)));
    let same_plane = |a: &Slice, b: &Slice| (position(b) - position(a)).dot(normal) < 0.01 * pixel;
    let mut places: Vec<_> = slices.chunk_by(same_plane).map(<[Slice]>::to_vec).collect();
    for place in &mut places {
        sort_by_time(place);
        place.sort_by_key(|slice| (!slice.image.kind.starts_with("ORIGINAL"), &slice.image.kind));
        // A file and its copy are one slice.
        place.dedup_by(|a, b| {
            a.image.path != b.image.path && (&a.image.uid, a.frame.time) == (&b.image.uid, b.frame.time)
        });
    }
    let frames = places.iter().map(Vec::len).min().unwrap_or(1);
    let spare: usize = places.iter().map(|place| place.len() - frames).sum();
    if spare > 0 {
        reading.remark(format!(
            "repeats some positions and not others; the later slices there, {spare} in all, are left out."
        ));
    }
    let frame = reading.pick_frame(frames as u64)? as usize;
    Ok(places.iter().map(|place| (position(&place[frame]), place[frame])).collect())
}

fn by_number<'a>(mut slices: Vec<Slice<'a>>, step: DVec3, reading: &mut Reading) -> Parsed<Vec<(DVec3, Slice<'a>)>> {
    reading.pick_frame(1)?;
    if slices.len() > 1 {
        reading.remark("gives no positions, so its slices are stacked by number; left and right may be swapped.");
    }
    sort_by_time(&mut slices);
    Ok(slices.into_iter().enumerate().map(|(index, slice)| (step * index as f64, slice)).collect())
}

/// Evenly spaced planes from the first slice to the last: the slices themselves, unless their gaps differ.
fn planes<'a>(
    placed: &[(DVec3, Slice<'a>)],
    normal: DVec3,
    pixel: f64,
    reading: &mut Reading,
) -> Parsed<Vec<Blend<'a>>> {
    /// Positions are written with few digits, so they may be off by this much of a gap.
    const SLACK: f64 = 0.1;
    const MOST_PLANES_PER_GAP: f64 = 4.0;
    let (origin, gaps) = (placed[0].0, (placed.len() - 1) as f64);
    let span = placed[placed.len() - 1].0 - origin;
    let fractions: Vec<_> =
        placed.iter().map(|(position, _)| (position - origin).dot(normal) / span.dot(normal)).collect();
    for ((position, slice), fraction) in placed.iter().zip(&fractions) {
        let aside = position.distance(origin + span * fraction);
        if aside > pixel {
            let path = slice.image.path.display();
            return Err(format!(
                "{path}: this slice lies {aside:.1} mm to the side of the others, so they form no stack"
            ));
        }
    }
    if !(0..).zip(&fractions).any(|(index, fraction)| (fraction * gaps - f64::from(index)).abs() > SLACK) {
        return Ok(placed.iter().map(|&(_, slice)| vec![(slice, 1.0)]).collect());
    }

    let widths = || fractions.array_windows().map(|[low, high]| high - low);
    let (least, most) = (widths().fold(1.0, f64::min), widths().fold(0.0, f64::max));
    let steps = least.recip().min(MOST_PLANES_PER_GAP * gaps).round().max(1.0);
    let [least, most, step] = [least, most, steps.recip()].map(|fraction| fraction * span.dot(normal));
    reading
        .remark(format!("has gaps of {least:.2} to {most:.2} mm between slices; it is resampled every {step:.2} mm."));
    let blend = |index: usize| {
        let at = index as f64 / steps;
        let high = fractions.partition_point(|&fraction| fraction < at).clamp(1, placed.len() - 1);
        let weight = (at - fractions[high - 1]) / (fractions[high] - fractions[high - 1]);
        let parts = [(placed[high - 1].1, 1.0 - weight), (placed[high].1, weight)];
        parts.into_iter().filter(|part| part.1 > 1e-9).collect()
    };
    Ok((0..=steps as usize).map(blend).collect())
}

struct Decoder<'a> {
    planes: Vec<Blend<'a>>,
    /// Whether all slices store their values alike. If not, real values are stored.
    is_uniform: bool,
    progress: &'a Progress,
}

impl Decoder<'_> {
    fn run<T: Pod + Send>(&self, store: impl Fn(f32) -> T + Sync) -> Parsed<Vec<T>> {
        let area = self.planes[0][0].0.image.size.map(usize::from).iter().product();
        // Compressed data bears out the size that is claimed for it only when it is decoded.
        pixels::decode(self.planes[0][0].0)?;
        let mut voxels = zeroed::<T>(area * self.planes.len()).map_err(file::describe)?;
        self.progress.expect(size_of_val(&voxels[..]) as u64);
        let fill = |(plane, blend): (&mut [T], &Blend)| {
            self.progress.advance(size_of_val(plane) as u64);
            if let ([(slice, _)], true) = (&blend[..], self.is_uniform) {
                with_voxels!(pixels::decode(*slice)?, values => plane.copy_from_slice(bytemuck::cast_slice(&values)));
                return Ok(());
            }
            let mut sums = vec![0.0; area];
            for &(slice, weight) in blend {
                let rescale = if self.is_uniform { [1.0, 0.0] } else { slice.frame.rescale };
                with_voxels!(pixels::decode(slice)?, values => add(&mut sums, &values, rescale.map(|term| term * weight)));
            }
            plane.iter_mut().zip(sums).for_each(|(voxel, sum)| *voxel = store(sum as f32));
            Ok(())
        };
        let fault = voxels.par_chunks_mut(area).zip(&self.planes).map(fill).find_map_first(Parsed::err);
        fault.map_or(Ok(voxels), Err)
    }
}

fn add<T: Copy + Into<f64>>(sums: &mut [f64], values: &[T], [slope, intercept]: [f64; 2]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value.into() * slope + intercept);
}
