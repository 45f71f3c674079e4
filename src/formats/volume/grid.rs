//! Arrays of any dimension, and reading one 3D image from them as a volume.

use std::io::{self, Read};

use glam::UVec3;

use crate::data::{ScalarType, Volume, Voxels};
use crate::formats::io::{ByteOrder, Rounding, Skip, file, read_voxels};
use crate::formats::{Parsed, Reading};

/// The most that a file's images may unpack to, all together.
const MAX_BYTES: u64 = 64 << 30;

/// How many bytes are read past the voxels, to reach a checksum. FreeSurfer keeps a history before the checksum.
const MOST_REST: u64 = 1 << 18;

/// An axis of a file's array. The non-spatial axes together index the file's 3D images, the fastest axis first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    Space(u64),
    Channels(u64),
    /// Time steps, or any other repetition, such as echoes.
    Frames(u64),
}

impl Axis {
    /// The index of the 3D image that holds item `index` of an array with these `axes`.
    pub fn image_of(axes: &[Self], mut index: u64) -> u64 {
        let (mut image, mut faster_images) = (0, 1);
        for &axis in axes {
            if !axis.is_space() {
                image += index % axis.length() * faster_images;
                faster_images *= axis.length();
            }
            index /= axis.length();
        }
        image
    }

    /// The index of the 3D image with this channel and frame, both from 0.
    pub fn image_at(axes: &[Self], mut channel: u64, mut frame: u64) -> u64 {
        let (mut image, mut faster_images) = (0, 1);
        for &axis in axes.iter().filter(|axis| !axis.is_space()) {
            let index = if matches!(axis, Self::Channels(_)) { &mut channel } else { &mut frame };
            image += *index % axis.length() * faster_images;
            *index /= axis.length();
            faster_images *= axis.length();
        }
        image
    }

    /// The product of the lengths of the `axes` that pass `test`.
    pub fn count(axes: &[Self], test: impl Fn(&Self) -> bool) -> u64 {
        axes.iter().filter(|axis| test(axis)).fold(1, |count, axis| count.saturating_mul(axis.length()))
    }

    /// Treats the first three `lengths` as space, the fourth as time, and any others as channels.
    pub fn space_first(lengths: impl IntoIterator<Item = u64>) -> impl Iterator<Item = Self> {
        (0..).zip(lengths).map(|(index, length)| match index {
            0..3 => Self::Space(length),
            3 => Self::Frames(length),
            _ => Self::Channels(length),
        })
    }

    pub fn is_space(&self) -> bool {
        matches!(self, Self::Space(_))
    }

    pub fn length(self) -> u64 {
        let (Self::Space(length) | Self::Channels(length) | Self::Frames(length)) = self;
        length
    }

    pub fn set_length(&mut self, length: u64) {
        let (Self::Space(own) | Self::Channels(own) | Self::Frames(own)) = self;
        *own = length;
    }
}

/// The layout of a file's array, which has been checked against the size limits.
pub struct Grid {
    /// The axes, the fastest first.
    axes: Vec<Axis>,
    pub size: UVec3,
    pub scalar: ScalarType,
    pub order: ByteOrder,
    /// The total size of all the images.
    pub bytes: u64,
}

impl Grid {
    pub fn new(axes: impl IntoIterator<Item = Axis>, scalar: ScalarType, order: ByteOrder) -> Parsed<Self> {
        let axes: Vec<_> = axes.into_iter().filter(|axis| axis.is_space() || axis.length() != 1).collect();
        let mut space = axes.iter().filter(|axis| axis.is_space()).map(|axis| axis.length());
        let size = checked_size([(); 3].map(|()| space.next().unwrap_or(1)))?;
        if space.next().is_some() {
            return Err("a volume has at most three axes in space".into());
        }
        match axes.iter().fold(scalar.size() as u64, |bytes, axis| bytes.saturating_mul(axis.length())) {
            0 => Err("the file declares no frames".into()),
            bytes @ ..=MAX_BYTES => Ok(Self { axes, size, scalar, order, bytes }),
            _ => Err(format!("the file declares more than the limit of {} GiB in all its frames", MAX_BYTES >> 30)),
        }
    }

    pub fn images(&self) -> u64 {
        Axis::count(&self.axes, |axis| !axis.is_space())
    }

    /// The error for a file that holds `found` bytes of voxels.
    pub fn mismatch(&self, found: impl std::fmt::Display) -> String {
        format!("it holds {found} bytes, but {self} take {}", self.bytes)
    }

    /// Reads the requested image. If it is the only image, also returns the start of any data after it.
    pub fn read(&self, source: Box<dyn Skip + '_>, reading: &mut Reading) -> Parsed<(Voxels, Vec<u8>)> {
        self.read_image(reading.pick_image(&self.axes)?, source, reading)
    }

    /// Like [`Self::read`], for the image with this index.
    pub fn read_image(
        &self,
        image: u64,
        source: Box<dyn Skip + '_>,
        reading: &mut Reading,
    ) -> Parsed<(Voxels, Vec<u8>)> {
        let (mut source, mut run, mut faster_images) = (source, self.bytes, self.images());
        for &axis in self.axes.iter().rev() {
            run /= axis.length();
            if let Axis::Channels(count) | Axis::Frames(count) = axis {
                faster_images /= count;
                let before = image / faster_images % count * run;
                source = Box::new(Runs { source, before, left: run, run, gap: (count - 1) * run });
            }
        }
        let count = self.size.as_u64vec3().element_product();
        reading.progress.expect(count * self.scalar.size() as u64);
        let read = || -> io::Result<_> {
            let count = count.try_into().map_err(io::Error::other)?;
            let (voxels, rounding) =
                read_voxels(&mut reading.progress.watch(&mut source), count, self.scalar, self.order)?;
            match rounding {
                Rounding::Harmless => {}
                Rounding::OfIntegers(exact) => reading.integers = Some(exact),
                Rounding::OfRange(remark) => reading.remark(remark),
            }
            // Reading to the end also makes a compressed stream verify its checksum.
            let mut rest = Vec::new();
            source.take(if self.images() == 1 { MOST_REST } else { 0 }).read_to_end(&mut rest)?;
            Ok((voxels, rest))
        };
        read().map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.mismatch("too few"),
            _ => file::describe(error),
        })
    }
}

impl std::fmt::Display for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let lengths: Vec<_> = self.axes.iter().map(|axis| axis.length().to_string()).collect();
        write!(formatter, "{} voxels of {}", lengths.join(" × "), self.scalar)
    }
}

/// A volume's size, if it is within the limit.
pub fn checked_size(lengths: [u64; 3]) -> Parsed<UVec3> {
    let [x, y, z] = lengths;
    let is_allowed = (1..=Volume::MAX_VOXELS).contains(&x.saturating_mul(y).saturating_mul(z));
    let size = UVec3::try_from(glam::U64Vec3::from(lengths)).ok().filter(|_| is_allowed);
    size.ok_or_else(|| format!("a volume has from 1 to {} voxels, not {x} × {y} × {z}", Volume::MAX_VOXELS))
}

/// A strided reader that selects one index along one axis: it reads `run` bytes, skips `gap` bytes, and repeats.
struct Runs<'a> {
    source: Box<dyn Skip + 'a>,
    /// The bytes still to skip before the current run. `left` is the bytes left in that run.
    before: u64,
    left: u64,
    run: u64,
    gap: u64,
}

impl Runs<'_> {
    /// Reads `count` runs with their gaps, and keeps the runs. Interleaved channels have runs of one number.
    fn gather(&mut self, buffer: &mut [u8], count: usize) -> io::Result<usize> {
        let (run, gap) = (self.run as usize, self.gap as usize);
        let mut all = vec![0; count * (gap + run)];
        self.source.read_exact(&mut all)?;
        for byte in 0..run {
            for (kept, both) in buffer.chunks_exact_mut(run).zip(all.chunks_exact(gap + run)) {
                kept[byte] = both[gap + byte];
            }
        }
        Ok(count * run)
    }
}

impl Read for Runs<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const SHORT_RUN: u64 = 8;
        const MOST_GATHERED: u64 = 1 << 16;
        if self.left == 0 {
            let count = (buffer.len() as u64 / self.run).min(MOST_GATHERED / (self.gap + self.run));
            if self.run <= SHORT_RUN && count > 1 {
                return self.gather(buffer, count as usize);
            }
            (self.before, self.left) = (self.gap, self.run);
        }
        self.source.skip(std::mem::take(&mut self.before))?;
        let wanted = self.left.min(buffer.len() as u64) as usize;
        self.source.read(&mut buffer[..wanted]).inspect(|&count| self.left -= count as u64)
    }
}

impl Skip for Runs<'_> {}
