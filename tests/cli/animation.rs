//! GIF, APNG and MP4, parts of a run, and runs that are cut short.

use std::io::Cursor;

use lampyr::image::RgbaImage;

use crate::support::Folder;

const TURN: &str = "room.toml --size 41x31 --frames 6 --orbit 60 --set light.position=1,5,9";

/// Each frame as it is shown, with its delay.
fn gif_frames(bytes: &[u8]) -> Vec<(RgbaImage, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(bytes).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let mut screen = RgbaImage::new(decoder.width().into(), decoder.height().into());
    let show = |frame: Result<gif::Frame, _>| {
        let frame = frame.unwrap();
        let painted = screen.chunks_mut(4).zip(frame.buffer.chunks(4)).filter(|pixel| pixel.1[3] > 0);
        painted.for_each(|(shown, pixel)| shown.copy_from_slice(pixel));
        let shown = screen.clone();
        if frame.dispose == gif::DisposalMethod::Background {
            screen.fill(0);
        }
        (shown, frame.delay)
    };
    decoder.into_iter().map(show).collect()
}

fn chunk_names(png: &[u8]) -> Vec<&str> {
    let next = |rest: &&[u8]| u32::from_be_bytes(rest[..4].try_into().unwrap()) as usize + 12;
    let chunks =
        std::iter::successors(Some(&png[8..]), |rest| Some(&rest[next(rest)..]).filter(|rest| !rest.is_empty()));
    chunks.map(|chunk| str::from_utf8(&chunk[4..8]).unwrap()).collect()
}

#[test]
fn an_apng_holds_the_numbered_frames_and_nothing_else() {
    let folder = Folder::new();
    folder.succeed(&format!("{TURN} -o f{{frame}}.png"));
    folder.succeed(&format!("{TURN} -o turn.apng"));
    let (still, bytes) = (folder.bytes("f0000.png"), folder.bytes("turn.apng"));
    for name in chunk_names(&still).into_iter().chain(chunk_names(&bytes)) {
        assert!(["IHDR", "acTL", "fcTL", "IDAT", "fdAT", "IEND"].contains(&name), "{name}");
    }
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let control = reader.info().animation_control.unwrap();
    assert_eq!((control.num_frames, control.num_plays), (6, 0));
    for index in 0..6 {
        let mut frame = RgbaImage::new(41, 31);
        reader.next_frame(&mut frame).unwrap();
        assert_eq!(frame, folder.image(&format!("f000{index}.png")));
        let timing = reader.info().frame_control.unwrap();
        assert_eq!(timing.delay_den, 30 * timing.delay_num);
    }
}

#[test]
fn a_gif_keeps_time_and_colours_and_what_stands_still_does_not_flicker() {
    let folder = Folder::new();
    let arguments = "--demo phong --size 96x96 --frames 6 --set sky.path=builtin:dusk --set mesh.0.spin=0,90,0";
    folder.succeed(&format!("{arguments} -o f{{frame}}.png"));
    folder.succeed(&format!("{arguments} -o turn.gif"));
    let frames = gif_frames(&folder.bytes("turn.gif"));
    assert_eq!(frames.iter().map(|frame| frame.1).collect::<Vec<_>>(), [3, 4, 3, 3, 4, 3]);
    let exact: Vec<_> = (0..6).map(|index| folder.image(&format!("f000{index}.png"))).collect();
    for (index, (frame, _)) in frames.iter().enumerate() {
        let [seen, meant] = [frame, &exact[index]].map(|picture| lampyr::image::imageops::thumbnail(picture, 24, 24));
        let errors = seen.iter().zip(&*meant).map(|(a, b)| u32::from(a.abs_diff(*b)));
        assert!(errors.clone().sum::<u32>() < 24 * 24 * 3 && errors.max() < Some(8), "frame {index}");
        let mut still = frame.enumerate_pixels().filter(|&(x, y, _)| exact[index][(x, y)] == exact[0][(x, y)]);
        assert!(still.clone().count() > 4000 && still.all(|(x, y, pixel)| frames[0].0[(x, y)] == *pixel));
    }
}

#[test]
fn a_turntable_ends_one_step_before_its_start_or_warns_of_a_jump() {
    let folder = Folder::new();
    let arguments = "room.toml --size 40x30 --background transparent --eye 0,9,30 --set mesh.0.scale=3";
    let warning = folder.succeed(&format!("{arguments} --frames 4 --orbit 360 -o jump.apng")).stderr;
    assert!(warning.contains("jump") && warning.contains("--freeze"), "{warning}");
    // The ball spins once in twelve seconds, and sways three times.
    assert_eq!(folder.succeed(&format!("{arguments} --frames 3 --fps 0.25 --orbit 360 -o whole.apng")).stderr, "");

    folder.succeed(&format!("{arguments} --frames 4 --orbit 360 --freeze -o turn.gif"));
    let frames = gif_frames(&folder.bytes("turn.gif"));
    assert_eq!(frames.len(), 4);
    let last = folder.picture(&format!("{arguments} --eye -30,9,0"));
    let differing = frames[3].0.pixels().zip(last.pixels()).filter(|(a, b)| a[3].abs_diff(b[3]) == 255);
    assert!(differing.count() == 0 && frames[3].0 != frames[0].0);
}

#[test]
fn only_some_frames_have_the_bytes_of_a_whole_run() {
    let folder = Folder::new();
    let arguments = format!("{TURN} slab_4x4x8_uint8.raw --transfer fog.json --set volume.0.position=-4,-2,7 --freeze");
    for name in ["whole-{frame}.png", "part-{frame}.png --only 3..5", "whole.gif", "part-{frame}.gif --only 3..5"] {
        folder.succeed(&format!("{arguments} -o {name}"));
    }
    let parts: Vec<_> = folder.list("").into_iter().filter(|name| name.starts_with("part")).collect();
    assert_eq!(parts, ["part-0003.gif", "part-0003.png", "part-0004.png"]);
    for index in [3, 4] {
        assert_eq!(folder.bytes(&format!("part-000{index}.png")), folder.bytes(&format!("whole-000{index}.png")));
    }
    assert_eq!(gif_frames(&folder.bytes("part-0003.gif")), gif_frames(&folder.bytes("whole.gif"))[3..5]);
}

#[test]
fn senseless_animations_are_refused() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("--only 4..7 -o f{frame}.png", &["4..7", "0..6"][..]),
        ("--only 3..3 -o f{frame}.png", &["--only", "A below B"]),
        ("--only 3 -o f{frame}.png", &["--only", "A..B"]),
        ("--only 0..2", &["--output"]),
        ("--fps 60 -o turn.gif", &["turn.gif", "50"]),
        ("--bench -o turn.gif", &["--bench", ".png"]),
    ] {
        folder.fail(&format!("{TURN} {arguments}"), 2, words);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;
    use std::time::Duration;

    use super::*;

    /// Its `ffmpeg` is `script`, in which `$target` is the file to write.
    fn with_ffmpeg(script: &str) -> Folder {
        let folder = Folder::with_variables(&[("PATH", "bin")]);
        let start = "#!/bin/sh\nPATH=/bin:/usr/bin\nfor last; do target=${last#file:}; done\n";
        folder.write("bin/ffmpeg", [start, script].concat());
        std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
        folder
    }

    #[test]
    fn ffmpeg_gets_bare_opaque_pixels_of_an_even_size() {
        let folder = with_ffmpeg("echo \"$@\" > arguments; cat > \"$target\"");
        let run = folder.succeed(&format!("{TURN} --background transparent --fps 24 -o turn.mp4"));
        assert!(run.stderr.contains("no transparency"), "{run:?}");
        let arguments = folder.text("arguments");
        assert!(["42x32", "-framerate 24", "-map_metadata -1"].iter().all(|words| arguments.contains(words)));
        assert!(!arguments.contains("room"), "{arguments}");
        folder.succeed(&format!("{TURN} --background white --fps 24 --only 5..6 -o last.png"));
        let last = folder.image("last.png");
        let padded = RgbaImage::from_fn(42, 32, |x, y| last[(x.min(40), y.min(30))]);
        assert_eq!(folder.bytes("turn.mp4")[5 * padded.len()..], *padded);
    }

    #[test]
    fn a_missing_or_failing_ffmpeg_is_named_and_leaves_the_old_file() {
        let broken = with_ffmpeg("echo half > \"$target\"; echo 'Unknown encoder' >&2; exit 1");
        // As version 5 does on a full disk.
        let careless = with_ffmpeg("cat > \"$target\"; echo '[error] No space left on device' >&2");
        let missing = Folder::with_variables(&[("PATH", "bin")]);
        for (folder, cause) in [(missing, "install"), (broken, "Unknown encoder"), (careless, "No space left")] {
            folder.write("turn.mp4", "precious");
            let before = folder.list("");
            folder.fail(&format!("{TURN} --size 300x300 -o turn.mp4"), 1, &["turn.mp4", "ffmpeg", cause]);
            assert_eq!((folder.text("turn.mp4"), folder.list("")), ("precious".into(), before));
        }
    }

    #[test]
    fn an_interrupted_run_leaves_the_folder_as_it_was() {
        for (name, signal) in [
            ("turn.gif", "INT"),
            ("turn.apng", "TERM"),
            ("turn.mp4", "INT"),
            ("turn.gif", "XCPU"),
            ("turn.gif", "USR1"),
        ] {
            let folder = with_ffmpeg("exec cat > \"$target\"");
            folder.write(name, "precious");
            let before = folder.list("");
            let mut run = folder.command(&format!("square.obj --size 8x8 --frames 1000000 -o {name}")).spawn().unwrap();
            while folder.list("") == before {
                assert_eq!(run.try_wait().unwrap(), None, "{name}");
                std::thread::sleep(Duration::from_millis(5));
            }
            Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap();
            assert_eq!(run.wait().unwrap().code(), Some(130), "{name}");
            assert_eq!((folder.text(name), folder.list("")), ("precious".into(), before));
        }
    }
}
