//! GIF files that play for ever.

use std::io::{self, Write};
use std::ops::Range;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::feed::Feed;
use super::palette::{Palette, TRANSPARENT};

/// Delays are in hundredths of a second, and browsers slow down any shorter than two.
pub(super) const MAX_FPS: f64 = 50.0;

pub(super) fn encode(
    writer: &mut dyn Write,
    feed: &Feed,
    palette: &Palette,
    frames: Range<u32>,
    fps: f64,
    is_opaque: bool,
) -> io::Result<()> {
    let [width, height] = feed.size.map(|edge| edge as u16);
    let mut gif = Encoder::new(writer, width, height, &palette.table()).map_err(io::Error::other)?;
    gif.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
    // Round each frame's start time and not its delay, so that the errors do not add up.
    let start = |frame: u32| (100.0 * f64::from(frame) / fps).round();
    let mut shown = vec![TRANSPARENT; usize::from(width) * usize::from(height)];
    for number in frames {
        let mut indices = Vec::new();
        for band in feed.bands() {
            indices.extend(palette.indices(&band?, indices.len() / usize::from(width)));
        }
        // An opaque frame is drawn over the previous one, so unchanged pixels can be transparent.
        if is_opaque {
            for (index, shown) in indices.iter_mut().zip(&mut shown) {
                let previous = std::mem::replace(shown, *index);
                *index = if previous == *index { TRANSPARENT } else { *index };
            }
        }
        let frame = Frame {
            delay: (start(number + 1) - start(number)) as u16,
            dispose: if is_opaque { DisposalMethod::Keep } else { DisposalMethod::Background },
            transparent: Some(TRANSPARENT),
            width,
            height,
            buffer: indices.into(),
            ..Frame::default()
        };
        gif.write_frame(&frame).map_err(io::Error::other)?;
    }
    gif.into_inner().map(drop).map_err(io::Error::other)
}
