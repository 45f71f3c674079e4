//! Drawing a sequence's frames into files, of any size and in any number.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::feed::{Feed, overlap};
use super::file::{self, Existing};
use super::palette::Palette;
use super::svg::write_svg;
use super::{Sequence, gif, mp4, png};
use crate::{Assets, Error, Renderer, Result, Scene};

const FRAME_NUMBER: &str = "{frame}";

/// A kind of file that frames are written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A PNG file for each frame.
    Png,
    /// An SVG file for each frame, with the meshes' lines as paths.
    Svg,
    /// A lossless animated PNG.
    Apng,
    /// An animated GIF, dithered to 255 colours.
    Gif,
    /// H.264, through ffmpeg. It has no transparency, so the background is composited over white.
    Mp4,
}

impl Format {
    /// Returns the format that `path`'s extension names.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let known =
            [("png", Self::Png), ("svg", Self::Svg), ("apng", Self::Apng), ("gif", Self::Gif), ("mp4", Self::Mp4)];
        known.into_iter().find(|entry| extension.eq_ignore_ascii_case(entry.0)).map(|entry| entry.1)
    }

    fn is_animation(self) -> bool {
        !matches!(self, Self::Png | Self::Svg)
    }
}

/// An export job: a range of a sequence's frames, and the files to write them to.
#[derive(Clone, Debug)]
pub struct Film {
    path: PathBuf,
    format: Format,
    sequence: Sequence,
    frames: Range<u32>,
    existing: Existing,
}

impl Film {
    /// `{frame}` in `path` becomes each frame's number or, for an animation, its first frame's. A frame has the same
    /// pixels whichever others are written with it.
    pub fn new(path: &Path, format: Format, sequence: Sequence, frames: Range<u32>) -> Result<Self> {
        let Sequence { frames: count, fps, .. } = sequence;
        let max_fps = if format == Format::Gif { gif::MAX_FPS } else { 1000.0 };
        if frames.is_empty() || frames.end > count {
            return Err(Error::Invalid(format!("the frames {frames:?} are not among the 0..{count} that there are")));
        }
        let is_numbered = path.to_str().is_some_and(|name| name.contains(FRAME_NUMBER));
        if !format.is_animation() && frames.len() > 1 && !is_numbered {
            let advice = "several frames need {frame} in the name, such as turn-{frame}.png, or a .gif, .apng or .mp4";
            return Err(Error::file(path, advice));
        }
        if format.is_animation() && !(0.01..=max_fps).contains(&fps) {
            return Err(Error::file(path, format!("it can have 0.01 to {max_fps} frames a second, not {fps}")));
        }
        Ok(Self { path: path.into(), format, sequence, frames, existing: Existing::Replace })
    }

    pub(crate) fn with_existing(self, existing: Existing) -> Self {
        Self { existing, ..self }
    }

    /// Writes a picture that is already drawn as the first frame, in PNG.
    pub(crate) fn write_first(&self, picture: &image::RgbaImage) -> Result<()> {
        file::write(&self.path_of(self.frames.start), self.existing, |writer| png::encode(picture, writer))
    }

    /// The file that starts with frame `index`. Numbers are padded so that the names sort.
    pub(crate) fn path_of(&self, index: u32) -> PathBuf {
        let digits = (self.sequence.frames - 1).to_string().len().max(4);
        let numbered = |name: &str| name.replace(FRAME_NUMBER, &format!("{index:0digits$}")).into();
        self.path.to_str().map_or(self.path.clone(), numbered)
    }

    /// Every file that [`Self::write`] writes.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let count = if self.format.is_animation() { 1 } else { usize::MAX };
        self.frames.clone().take(count).map(|index| self.path_of(index))
    }

    /// Returns warnings about how `scene` will look in this format.
    fn notices(&self, scene: &Scene) -> Vec<String> {
        let Sequence { frames, fps, orbit, is_frozen } = self.sequence;
        let seconds = f64::from(frames) / fps;
        let is_turntable =
            matches!(self.format, Format::Gif | Format::Apng) && frames > 1 && orbit != 0.0 && orbit % 360.0 == 0.0;
        let jump = (is_turntable && !is_frozen && !scene.repeats_after(seconds)).then(|| {
            format!("the scene's own motion does not repeat in {seconds:.2} s, so the loop will jump; the `freeze` option holds it still.")
        });
        let alpha = match self.format {
            Format::Gif => Some("a GIF's pixels are clear or solid, so those between are dithered; .apng keeps them."),
            Format::Mp4 => Some("an MP4 has no transparency, so the picture is laid on white; .apng keeps it."),
            Format::Png | Format::Svg | Format::Apng => None,
        };
        jump.into_iter().chain(alpha.filter(|_| !is_opaque(scene)).map(String::from)).collect()
    }

    /// Draws and writes the frames, encoding each while the next is drawn. `progress` is given the fraction drawn, and
    /// stops the work by returning an error, such as [`Error::Cancelled`]. Any warnings are left in
    /// [`Renderer::notices`]. Fails rather than replace a file that `assets` were read from.
    pub fn write(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        assets: &Assets,
        progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<()> {
        file::protect_inputs(self.paths(), assets.files())?;
        self.write_frames(renderer, scene, assets, progress)?;
        renderer.add_notices(self.notices(scene));
        Ok(())
    }

    fn write_frames(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        assets: &Assets,
        mut progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<()> {
        if self.format == Format::Svg {
            return self.frames.clone().zip(1..).try_for_each(|(index, done)| {
                let drawing =
                    renderer.drawing(&self.sequence.frame(scene, assets, index)?, assets, scene.picture_size())?;
                progress(f64::from(done) / self.frames.len() as f64)?;
                write_svg(&drawing, &self.path_of(index), self.existing)
            });
        }
        let mut scene = scene.clone();
        if self.format == Format::Mp4 {
            scene.picture.background = scene.picture.background.over_white();
        }
        let (scene, size) = (&scene, scene.picture_size());
        let palette = (self.format == Format::Gif).then(|| self.palette(renderer, scene, assets)).transpose()?;
        let (mut rows, all_rows) = (0.0, self.frames.len() as f64 * f64::from(size[1]));
        let draw = |send: &mut dyn FnMut(_) -> Result<()>| {
            self.frames.clone().try_for_each(|index| {
                // A cubemap kept from another frame may differ in its last bits from one drawn for this.
                renderer.forget_reflection();
                let frame = self.sequence.frame(scene, assets, index)?;
                let report = renderer.picture_in_bands(&frame, assets, size, |band| {
                    rows += f64::from(band.height());
                    progress(rows / all_rows).and_then(|()| send(band))
                });
                report.map(drop)
            })
        };
        overlap(size, draw, |feed| self.encode(feed, palette.as_ref(), is_opaque(scene)))
    }

    fn encode(&self, feed: &Feed, palette: Option<&Palette>, is_opaque: bool) -> Result<()> {
        let (path, mut frames, fps) = (self.path_of(self.frames.start), self.frames.clone(), self.sequence.fps);
        let count = frames.len() as u32;
        match (self.format, palette) {
            (_, Some(palette)) => {
                file::write(&path, self.existing, |writer| gif::encode(writer, feed, palette, frames, fps, is_opaque))
            }
            (Format::Apng, _) => {
                file::write(&path, self.existing, |writer| png::encode_animation(writer, feed, count, fps))
            }
            (Format::Mp4, _) => {
                file::write_staged(&path, self.existing, |staged| mp4::encode(staged.path(), feed, count, fps))
            }
            _ => frames.try_for_each(|index| {
                file::write(&self.path_of(index), self.existing, |writer| {
                    png::encode_bands(writer, feed.size, feed.bands())
                })
            }),
        }
    }

    /// Builds a palette from small pictures of a few frames of the whole sequence, whichever part is being written.
    fn palette(&self, renderer: &mut Renderer, scene: &Scene, assets: &Assets) -> Result<Palette> {
        const MAX_FRAMES: u32 = 8;
        const MAX_PIXELS: f64 = 100_000.0;
        let size = glam::UVec2::from(scene.picture_size()).as_dvec2();
        let size = (size * (MAX_PIXELS / size.element_product()).sqrt().min(1.0)).ceil().as_uvec2();
        let indices = (0..self.sequence.frames).step_by(self.sequence.frames.div_ceil(MAX_FRAMES) as usize);
        let sample = |index| Ok(renderer.picture(&self.sequence.frame(scene, assets, index)?, assets, size.into())?.0);
        let samples = indices.map(sample).collect::<Result<Vec<_>>>()?;
        let background = (scene.picture.background.0.truncate() * 255.0).round().to_array().map(|level| level as u8);
        Ok(Palette::new(background, &samples))
    }
}

fn is_opaque(scene: &Scene) -> bool {
    scene.sky.is_some() || scene.picture.background.0.w == 1.0
}
