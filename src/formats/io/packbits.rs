//! PackBits, the run-length coding of TIFF and of DICOM's RLE.

/// The highest possible compression ratio.
pub const BEST_RATIO: usize = 64;

/// Fills `bytes`, and ignores the rest of `packed`. Returns `None` if `packed` is cut short.
pub fn unpack(mut packed: &[u8], mut bytes: &mut [u8]) -> Option<()> {
    while !bytes.is_empty() {
        match usize::from(*packed.split_off_first()?) {
            literal @ ..128 => {
                let run = bytes.split_off_mut(..bytes.len().min(literal + 1))?;
                run.copy_from_slice(&packed.split_off(..=literal)?[..run.len()]);
            }
            128 => {}
            repeat => bytes.split_off_mut(..bytes.len().min(257 - repeat))?.fill(*packed.split_off_first()?),
        }
    }
    Some(())
}
