//! Has the `ffmpeg` program make a video of frames.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::format::VideoFormat;
use crate::image::Pixmap;

const PROGRAM: &str = "ffmpeg";
const ADVICE: &str = "an animated .apng or .webp needs no ffmpeg";
/// How many of the last lines that it printed are reported.
const REPORTED_LINES: usize = 6;

/// Without being told, ffmpeg converts with the BT.601 matrix, and players assume BT.709.
const TO_BT709: &str =
    "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int";
/// The transfer curve is tagged as what it is, so that the video has the colours of a still.
const TAGS: &str =
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
/// One palette for all frames and an ordered dither, so that still parts do not flicker.
const TO_PALETTE: &str = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4";

/// An encoder that the installed ffmpeg has.
pub(super) struct Ffmpeg {
    format: VideoFormat,
    encoder: &'static str,
}

impl Ffmpeg {
    pub fn find(format: VideoFormat) -> io::Result<Self> {
        let wanted: &[_] = match format {
            VideoFormat::Gif => &["gif"],
            VideoFormat::Webm => &["libvpx-vp9"],
            // Builds without GPL code have only the second.
            _ => &["libx264", "libopenh264"],
        };
        let asked = Command::new(PROGRAM).args(["-hide_banner", "-encoders"]).output();
        let answer = asked.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => format!("this format needs ffmpeg on the path; {ADVICE}"),
            _ => format!("ffmpeg cannot be started: {error}; {ADVICE}"),
        });
        let answer = answer.map_err(io::Error::other)?;
        if !answer.status.success() {
            return Err(failure(answer.status, &answer.stderr));
        }
        let list = String::from_utf8_lossy(&answer.stdout);
        let is_listed =
            |name| list.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
        // A wrapper may keep the list to itself, and then the usual encoder is worth a try.
        let found = wanted.iter().find(|&&name| list.trim().is_empty() || is_listed(name));
        found.map(|encoder| Self { format, encoder }).ok_or_else(|| {
            io::Error::other(format!(
                "this ffmpeg has no {} encoder; {ADVICE}",
                wanted.join(" or ")
            ))
        })
    }

    /// The frames must all be of one size and kind, with 8 bits. `scratch` is a folder to work in.
    pub fn write(
        &self,
        mut writer: impl Write,
        frames: impl Iterator<Item = io::Result<Pixmap>>,
        fps: f64,
        quality: u32,
        scratch: &Path,
    ) -> io::Result<()> {
        // Two by two pixels share their colour.
        let block = if self.format == VideoFormat::Gif { 1 } else { 2 };
        let mut frames = frames.map(|frame| frame?.padded(block));
        let first = frames.next().ok_or(io::ErrorKind::InvalidInput)??;
        // The only name that ffmpeg sees is absolute, so it cannot pass for an option or a protocol.
        let scratch = std::path::absolute(scratch)?;
        let draft = tempfile::Builder::new().prefix(".rayfront-").tempfile_in(&scratch)?;
        let draft = draft.into_temp_path();
        // A pipe that nobody reads would fill up, and stall it.
        let mut log = tempfile::tempfile_in(&scratch)?;
        let mut child = Command::new(PROGRAM)
            .args(self.arguments(&first, fps, quality).split(' '))
            .arg(&draft)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            .spawn()?;
        // Waiting for the child closes it.
        let input = child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut sent = Ok(());
        for frame in [Ok(first)].into_iter().chain(frames) {
            sent = match frame {
                Ok(frame) => input.write_all(&frame.bytes),
                Err(error) => {
                    let _ = child.kill().and_then(|()| child.wait());
                    return Err(error);
                }
            };
            if sent.is_err() {
                break;
            }
        }
        let status = child.wait()?;
        if !status.success() {
            let mut printed = Vec::new();
            log.rewind().and_then(|()| log.read_to_end(&mut printed))?;
            return Err(failure(status, &printed));
        }
        sent.map_err(|error| {
            io::Error::other(format!("ffmpeg did not take every frame: {error}"))
        })?;
        match io::copy(&mut std::fs::File::open(&draft)?, &mut writer)? {
            0 => Err(io::Error::other("ffmpeg wrote nothing")),
            _ => Ok(()),
        }
    }

    /// All but the output's name, with spaces between them.
    fn arguments(&self, frame: &Pixmap, fps: f64, quality: u32) -> String {
        let (Self { format, encoder }, [width, height]) = (self, frame.size);
        let (given, stored) =
            if frame.has_alpha { ("rgba", "yuva420p") } else { ("rgb24", "yuv420p") };
        let loss = f64::from(100 - quality);
        let rate = match *encoder {
            // Never 0: few players take lossless H.264.
            "libx264" => format!("-crf {:.1}", 14.0 + 0.37 * loss),
            "libvpx-vp9" => format!("-crf {:.0} -b:v 0 -row-mt 1", 16.0 + 0.47 * loss),
            // It has no constant quality.
            _ => {
                let bits = f64::from(width * height) * fps * 0.4 * (-loss / 16.0).exp2();
                format!("-b:v {:.0}", bits.clamp(1e5, 2e8))
            }
        };
        let video = format!("-vf {TO_BT709},format={stored},{TAGS} -c:v {encoder} {rate}");
        let output = match format {
            VideoFormat::Gif => format!("-vf {TO_PALETTE} -loop 0 -f gif"),
            VideoFormat::Webm => format!("{video} -f webm"),
            VideoFormat::Mkv => format!("{video} -f matroska"),
            VideoFormat::Mov => format!("{video} -movflags +faststart -f mov"),
            _ => format!("{video} -movflags +faststart -f mp4"),
        };
        // It was given with the digits of an f32.
        let fps = fps as f32;
        format!(
            "-hide_banner -loglevel error -y -f rawvideo -pixel_format {given} \
             -video_size {width}x{height} -framerate {fps} -i pipe:0 {output}"
        )
    }
}

fn failure(status: std::process::ExitStatus, printed: &[u8]) -> io::Error {
    let printed = String::from_utf8_lossy(printed);
    let lines: Vec<_> = printed.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(REPORTED_LINES)..];
    let quoted: String = last.iter().map(|line| format!("\n    {line}")).collect();
    io::Error::other(format!("ffmpeg failed ({status}){quoted}"))
}
