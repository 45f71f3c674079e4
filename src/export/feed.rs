//! Pictures on their way from the renderer to an encoder, which works on one while the next is drawn.

use std::io;
use std::sync::mpsc::{Receiver, sync_channel};

use image::RgbaImage;

use crate::{Error, Result};

/// The encoder's end of the channel. Pictures have one size, and arrive as bands of whole rows from the top.
pub(super) struct Feed {
    bands: Receiver<RgbaImage>,
    pub size: [u32; 2],
}

impl Feed {
    /// Returns the bands of the next picture.
    pub fn bands(&self) -> impl Iterator<Item = io::Result<RgbaImage>> {
        let mut rows = 0;
        std::iter::from_fn(move || {
            if rows >= self.size[1] {
                return None;
            }
            let band = self.bands.recv();
            rows += band.as_ref().map_or(0, |band| band.height());
            Some(band.map_err(io::Error::other))
        })
    }
}

/// Runs `encode` on a thread of its own, fed by what `draw` sends. Sending waits for the encoder to keep up, so memory
/// does not grow with the frames. If either fails, the other stops.
pub(super) fn overlap(
    size: [u32; 2],
    draw: impl FnOnce(&mut dyn FnMut(RgbaImage) -> Result<()>) -> Result<()>,
    encode: impl FnOnce(&Feed) -> Result<()> + Send,
) -> Result<()> {
    let (sender, bands) = sync_channel(1);
    std::thread::scope(|scope| {
        let encoder = scope.spawn(move || encode(&Feed { bands, size }));
        let mut has_encoder_ended = false;
        let drawn = draw(&mut |band| {
            has_encoder_ended = sender.send(band).is_err();
            if has_encoder_ended { Err(Error::Cancelled) } else { Ok(()) }
        });
        drop(sender);
        let encoded = encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // Report the error of the side that failed first. An encoder that fails cancels the drawing.
        if has_encoder_ended { encoded.and(drawn) } else { drawn.and(encoded) }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use super::*;

    fn fault(text: &str) -> Result<()> {
        Err(Error::Invalid(text.into()))
    }

    #[test]
    fn drawing_waits_for_the_encoder() {
        let drawn = AtomicU32::new(0);
        let draw = |send: &mut dyn FnMut(RgbaImage) -> Result<()>| {
            (0..200).try_for_each(|_| send(RgbaImage::new(1, 1)).inspect(|()| _ = drawn.fetch_add(1, SeqCst)))
        };
        let encode = |feed: &Feed| {
            for taken in 1..=200 {
                assert_eq!(feed.bands().count(), 1);
                std::thread::yield_now();
                assert!(drawn.load(SeqCst) <= taken + 1);
            }
            Ok(())
        };
        overlap([1, 1], draw, encode).unwrap();
    }

    #[test]
    fn the_side_that_fails_first_gives_the_error() {
        let starved = |feed: &Feed| feed.bands().try_for_each(|band| band.map(drop)).or(fault("starved"));
        assert_eq!(overlap([1, 1], |_| fault("drawing"), starved).unwrap_err().to_string(), "drawing");
        let endless = overlap([1, 1], |send| (0..).try_for_each(|_| send(RgbaImage::new(1, 1))), |_| fault("encoding"));
        assert_eq!(endless.unwrap_err().to_string(), "encoding");
    }
}
