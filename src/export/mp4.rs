//! MP4 files, through ffmpeg. It is sent bare pixels, and told to add no metadata.

use std::ffi::OsString;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::feed::Feed;
use super::unfinished;

/// H.264 in the form that browsers, phones and slide shows all play, with its colours declared. A filter declares them,
/// as ffmpeg 7.1 and later take them from the frames and ignore the output's options.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
    -c:v libx264 -preset fast -crf 17 -movflags +faststart \
    -map_metadata -1 -fflags +bitexact -flags:v +bitexact -f mp4 -y";

pub(super) fn encode(path: &Path, feed: &Feed, frames: u32, fps: f64) -> io::Result<()> {
    let [width, height] = feed.size.map(|edge| edge.next_multiple_of(2));
    let input = format!(
        "-v level+error -xerror -f rawvideo -pixel_format rgba -video_size {width}x{height} -framerate {fps} -i -"
    );
    // The prefix stops ffmpeg from taking any part of the name for an option or a protocol.
    let target = OsString::from_iter(["file:".as_ref(), path.as_os_str()]);
    let mut command = Command::new("ffmpeg");
    command.args(input.split_whitespace()).args(ENCODING.split_whitespace()).arg(target);
    let child = unfinished::encoder(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()));
    let child = child.map_err(|error| {
        let cause = if error.kind() == io::ErrorKind::NotFound {
            "is not on the PATH".into()
        } else {
            format!("would not start ({error})")
        };
        io::Error::other(format!(
            "MP4 needs ffmpeg, which {cause}: install it, or write .gif, .apng or numbered .png files"
        ))
    })?;
    let pixels = child.lock().stdin.take().expect("it is piped");
    let mut log = child.lock().stderr.take().expect("it is piped");

    let (sent, log) = std::thread::scope(|scope| {
        let reader = scope.spawn(move || {
            let mut bytes = Vec::new();
            log.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
        });
        (send(BufWriter::with_capacity(1 << 16, pixels), feed, frames), reader.join())
    });
    let status = child.lock().wait()?;
    let log = log.ok().and_then(Result::ok).unwrap_or_default();
    // ffmpeg 5 can exit with 0 when the disk fills, but it still logs the failure with the level `[error]`. That level
    // distinguishes the failure from the dynamic loader's warnings.
    if status.success() && !log.to_lowercase().contains("error") {
        return sent;
    }
    Err(io::Error::other(format!("ffmpeg failed ({status}): {}", log.trim())))
}

/// Sends the frames to ffmpeg. H.264 needs even dimensions, so an odd picture's last column and row are repeated.
/// Dropping `writer` tells ffmpeg that there are no more frames.
fn send(mut writer: impl Write, feed: &Feed, frames: u32) -> io::Result<()> {
    let [width, height] = feed.size.map(|edge| edge as usize);
    for _ in 0..frames {
        let mut last_row = Vec::new();
        for band in feed.bands() {
            for row in band?.chunks(4 * width) {
                last_row = [row, &row[4 * (width - width % 2)..]].concat();
                writer.write_all(&last_row)?;
            }
        }
        writer.write_all(&last_row.repeat(height % 2))?;
    }
    writer.flush()
}
