//! The formats that are written: stills, animated images, and videos through a mock `ffmpeg`.

use std::io::Cursor;

use image::AnimationDecoder;
use rayfront::Metadata;

use crate::support::*;

const SCENE: &str = r#"version = 1
render = { size = [23, 15], max_bounces = 1, spp = 1, denoise = "off", exposure = 0 }
shape = [{ kind = "box" }]
"#;
const TURN: &str = "render box.toml --turntable --frames 3";

fn with_box() -> Folder {
    let folder = Folder::new();
    folder.write("box.toml", SCENE);
    folder
}

fn opened(folder: &Folder, name: &str) -> image::DynamicImage {
    image::open(folder.path(name)).unwrap()
}

#[test]
fn every_format_shows_the_same_picture() {
    let folder = with_box();
    folder.succeeds("render box.toml --transparent --sample-range 0..1 --quality 100 -o a.exr");
    folder.fails("merge a.exr -o a.png --quality 5", 0, &["--quality has no effect"]);
    folder.fails("merge a.exr -o a.webp --bit-depth 16", 0, &["--bit-depth has no effect"]);
    folder.fails("merge a.exr -o a.JPEG", 0, &["a.JPEG", "over white"]);
    folder.succeeds("merge a.exr -o deep.png --bit-depth 16");

    let png = opened(&folder, "a.png").into_rgba8();
    assert_eq!(opened(&folder, "a.webp").into_rgba8(), png);
    let deep = opened(&folder, "deep.png");
    let deep = deep.as_rgba16().unwrap();
    let is_close = |(&fine, &coarse): (&u16, &u8)| fine.abs_diff(257 * u16::from(coarse)) <= 257;
    assert!(deep.iter().zip(png.iter()).all(is_close) && deep.iter().any(|fine| fine % 257 != 0));
    let jpeg = opened(&folder, "a.JPEG").into_rgba8();
    assert_eq!([png[(0, 0)][3], png[(11, 7)][3]], [0, 255]);
    assert!(jpeg[(0, 0)].0.iter().all(|&level| level >= 252));
    assert!(
        jpeg[(11, 7)].0.iter().zip(png[(11, 7)].0).all(|(own, other)| own.abs_diff(other) <= 3)
    );

    let note = |file: &str, name| {
        Metadata::of_file(folder.path(file)).unwrap().get(name).map(str::to_owned)
    };
    assert_eq!(note("a.JPEG", "quality").as_deref(), Some("100"));
    assert_eq!(note("a.webp", "spp").as_deref(), Some("1"));
    assert_eq!(note("deep.png", "bit-depth").as_deref(), Some("16"));
    assert_eq!(note("a.png", "quality"), None);
}

#[test]
fn what_a_format_cannot_hold_is_refused_before_rendering() {
    let folder = with_box();
    for (flags, code, phrase) in [
        ("-o a.webp --size 16384x2", 1, "a.webp: a size of 16384x2 is past the limit of 16383"),
        ("-o a.mp4 --size 2x16386 --turntable", 1, "limit of 16384"),
        ("-o a.mp4", 1, "a.mp4: a video needs --frames or --turntable"),
        ("-o a.apng --frames 2 --fps 5000", 1, "--fps must be"),
        ("-o a.apng --frames 2 --layers", 1, "need an .exr"),
        ("-o a.jpg --quality 0", 2, "--quality"),
        ("-o a.jpg --quality 0.9", 2, "from 1 to 100"),
        ("-o a.png --bit-depth 12", 2, "8 or 16"),
        ("-o a.avi", 2, ".mp4"),
    ] {
        folder.fails(&format!("render box.toml --adapter none {flags}"), code, &[phrase]);
    }
    let plan = |flags: &str| folder.succeeds(&format!("render box.toml --dry-run {flags}"));
    assert_eq!(plan("-o a.webp --size 16384x2 --region 0,0,9,2"), "one image\n");
    assert_eq!(plan("-o a.webp --frames 2"), "frames 1-2 in one file\n");
    assert_eq!(plan("-o a-##.webp --frames 2"), "frames 1-2\n");
}

#[test]
fn a_lossy_frame_is_skipped_unless_its_quality_differs() {
    let folder = with_box();
    folder.succeeds(&format!("{TURN} -o a.jpg --frame 1-2"));
    let second = folder.read("a_0002.jpg");
    folder.write("a_0002.jpg", &second[..second.len() - 9]);
    folder.fails(&format!("{TURN} -o a.jpg"), 0, &["skipped: a_0001.jpg", "wrote: a_0002.jpg"]);
    folder.fails(&format!("{TURN} -o a.jpg --quality 50"), 0, &["wrote: a_0001.jpg"]);
}

#[test]
fn animated_images_hold_the_frames_of_the_sequence() {
    let folder = with_box();
    folder.succeeds(&format!("{TURN} --fps 12.5 -o a.png"));
    folder.fails(&format!("{TURN} --fps 12.5 -o a.apng"), 0, &["wrote: a.apng (3 frames)"]);
    folder.succeeds(&format!("{TURN} --fps 12.5 -o a.webp --quality 100"));
    let apng = image::codecs::png::PngDecoder::new(Cursor::new(folder.read("a.apng"))).unwrap();
    let webp = image::codecs::webp::WebPDecoder::new(Cursor::new(folder.read("a.webp"))).unwrap();
    for frames in [apng.apng().unwrap().into_frames(), webp.into_frames()] {
        let frames = frames.collect_frames().unwrap();
        assert_eq!(frames.len(), 3);
        for (frame, number) in frames.iter().zip(1..) {
            assert_eq!(std::time::Duration::from(frame.delay()).as_millis(), 80);
            assert_eq!(
                frame.buffer(),
                &opened(&folder, &format!("a_000{number}.png")).into_rgba8()
            );
        }
    }
    assert!(!folder.path("a.apng.frames").exists());
}

/// Returns the exit code and the messages. `script` is all that there is of an ffmpeg.
#[cfg(unix)]
fn with_ffmpeg(folder: &Folder, script: Option<&str>, flags: &str) -> (Option<i32>, String) {
    if let Some(script) = script {
        // A program that this process had open for writing could be found busy.
        let mut copy = std::process::Command::new("install");
        folder.write("script", format!("#!/bin/sh\nPATH=/bin:/usr/bin\n{script}"));
        assert!(
            copy.args(["script", "ffmpeg"].map(|name| folder.path(name)))
                .status()
                .unwrap()
                .success()
        );
    }
    let mut command = folder.command(&format!("{TURN} {flags}"));
    let output = command.env("PATH", folder.path("")).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[cfg(unix)]
#[test]
fn a_video_that_cannot_be_made_fails_at_once() {
    let folder = with_box();
    for (script, cause) in [
        (None, "needs ffmpeg on the path"),
        (Some("echo ' V..... mpeg4 MPEG-4 part 2'"), "no libx264 or libopenh264 encoder"),
    ] {
        let (code, message) = with_ffmpeg(&folder, script, "-o a.mp4 --adapter none");
        assert_eq!(code, Some(1));
        assert!(message.contains(cause) && message.contains(".apng or .webp"), "{message}");
    }
    assert!(!folder.path("a.mp4.frames").exists());
}

#[cfg(unix)]
#[test]
fn a_failure_of_ffmpeg_loses_neither_the_frames_nor_the_earlier_video() {
    const START: &str = r#"
        [ "$2" = -encoders ] && echo ' V....D libx264 H.264' && exit
        echo "$@" >arguments
        for output; do :; done
    "#;
    let (folder, name) = (with_box(), "-concat:a.mp4");
    let flags = format!("--output={name} --fps 29.97 --quality 50 --transparent");
    folder.write(name, "earlier");
    let failing = format!("{START} echo half >\"$output\"; echo 'No room' >&2; exit 3");
    let (code, message) = with_ffmpeg(&folder, Some(&failing), &flags);
    assert!(code == Some(1) && message.contains("No room"), "{message}");
    assert!(message.contains("over white") && !message.contains("no effect"), "{message}");
    assert_eq!(folder.read(name), b"earlier");
    let second = opened(&folder, &format!("{name}.frames/0002.png")).into_rgba8();

    let (code, message) = with_ffmpeg(&folder, Some(&format!("{START} cat >\"$output\"")), &flags);
    assert!(code == Some(0) && message.matches("skipped").count() == 3, "{message}");
    assert!(!folder.path(&format!("{name}.frames")).exists());
    let (video, pixel) = (folder.read(name), 3 * (24 * 16 + 24 * 7 + 11));
    assert_eq!(video.len(), 3 * 24 * 16 * 3);
    assert_eq!(video[pixel..][..3], second[(11, 7)].0[..3]);
    assert_eq!(video[video.len() - 3..], [255; 3]);
    let arguments = String::from_utf8(folder.read("arguments")).unwrap();
    for wanted in ["24x16", "-framerate 29.97 ", "-crf 32.5", "yuv420p", "matrix=bt709", "-f mp4 /"]
    {
        assert!(arguments.contains(wanted), "{arguments}");
    }
}
