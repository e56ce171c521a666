use std::io::Cursor;

use ::image::{ImageDecoder, RgbaImage};

use super::*;
use crate::image::{Metadata, Pixmap};

/// No multiple of a block, nor even.
const SIZE: [u32; 2] = [45, 37];

fn painted(has_alpha: bool, paint: impl Fn(u32, u32) -> [u8; 4]) -> Pixmap {
    let pixels = (0..SIZE[0] * SIZE[1]).map(|index| paint(index % SIZE[0], index / SIZE[0]));
    let bytes = pixels.flat_map(|pixel| pixel.into_iter().take(3 + usize::from(has_alpha)));
    Pixmap { size: SIZE, has_alpha, is_wide: false, bytes: bytes.collect() }
}

fn ramp(x: u32, y: u32) -> [u8; 4] {
    [40 + 4 * x, 220 - 3 * y, 90 + x + y, x * y % 256].map(|value| value as u8)
}

/// A JPEG and a WebP.
fn files(pixmap: impl Fn() -> Pixmap, quality: Option<u32>, notes: &Metadata) -> [Vec<u8>; 2] {
    let mut files = [Vec::new(), Vec::new()];
    jpeg::write(&mut files[0], pixmap(), quality, notes).unwrap();
    webp::write(&mut files[1], &pixmap(), quality, notes).unwrap();
    files
}

fn decoded(file: &[u8]) -> RgbaImage {
    let image = ::image::load_from_memory(file).unwrap().into_rgba8();
    assert_eq!([image.width(), image.height()], SIZE);
    image
}

fn worst_error(file: &[u8], wanted: impl Fn(u32, u32) -> [u8; 4], channels: usize) -> u8 {
    let image = decoded(file);
    let errors = image.enumerate_pixels().flat_map(|(x, y, pixel)| {
        pixel.0.into_iter().zip(wanted(x, y)).take(channels).map(|(own, other)| own.abs_diff(other))
    });
    errors.max().unwrap()
}

#[test]
fn every_pixel_is_close_and_a_lower_quality_is_smaller() {
    let at = |quality| files(|| painted(false, ramp), quality, &Metadata::default());
    for (usual, low) in at(None).iter().zip(at(Some(10))) {
        let errors = [usual, &low].map(|file| worst_error(file, ramp, 3));
        assert!(errors[0] <= 7 && errors[1] > errors[0], "{errors:?}");
        assert!(low.len() < usual.len());
    }
    assert_eq!(at(None), at(Some(USUAL_QUALITY)));
}

#[test]
fn webp_keeps_alpha_exactly_and_jpeg_lays_it_over_white() {
    let at = |quality| files(|| painted(true, ramp), Some(quality), &Metadata::default());
    let ([jpeg, lossless], [_, lossy]) = (at(100), at(90));
    assert_eq!(worst_error(&lossless, ramp, 4), 0);
    assert!(worst_error(&lossy, ramp, 3) <= 7);
    assert!(decoded(&lossy).enumerate_pixels().all(|(x, y, pixel)| pixel[3] == ramp(x, y)[3]));
    let over_white = |x, y| {
        let alpha = f32::from(ramp(x, y)[3]) / 255.0;
        ramp(x, y).map(|value| (f32::from(value) * alpha + 255.0 * (1.0 - alpha)).round() as u8)
    };
    // Even at 100, colours and coefficients are rounded.
    assert!(worst_error(&jpeg, over_white, 3) <= 7);
}

#[test]
fn a_white_border_stays_white_beside_a_red_box() {
    let is_inside = |x, y| (3..41).contains(&x) && (3..33).contains(&y);
    let paint = |x, y| if is_inside(x, y) { [200, 20, 20, 255] } else { [255; 4] };
    let darkest = |quality| {
        files(|| painted(false, paint), quality, &Metadata::default()).map(|file| {
            let image = decoded(&file);
            let border = image.enumerate_pixels().filter(|(x, y, _)| x % 44 == 0 || y % 36 == 0);
            border.flat_map(|(_, _, pixel)| pixel.0).min().unwrap()
        })
    };
    assert!(darkest(None).iter().all(|&level| level >= 251), "{:?}", darkest(None));
    assert!(darkest(Some(60)).iter().all(|&level| level < 250), "a given quality is not raised");
}

#[test]
fn white_is_exact_away_from_the_model() {
    let paint = |x: u32, y: u32| if x.max(y) < 11 { [200, 20, 20, 255] } else { [255; 4] };
    for file in files(|| painted(false, paint), None, &Metadata::default()) {
        let image = decoded(&file);
        assert!(image.enumerate_pixels().all(|(x, y, pixel)| x.max(y) < 32 || pixel.0 == [255; 4]));
    }
}

#[test]
fn notes_come_back_and_a_cut_file_is_not_whole() {
    let mut notes = Metadata::default();
    notes.note("spp", 16);
    notes.note("variant", "</rayfront:notes> \"Café\" & \\ \n");
    let read = |is_jpeg, bytes: &[u8]| {
        let file = || Cursor::new(bytes);
        match is_jpeg {
            true => (jpeg::read_metadata(file()).ok(), jpeg::verify(file()).is_ok()),
            false => (webp::read_metadata(file()).ok(), webp::verify(file()).is_ok()),
        }
    };
    for (bytes, is_jpeg) in files(|| painted(false, ramp), None, &notes).iter().zip([true, false]) {
        assert_eq!(read(is_jpeg, bytes), (Some(notes.clone()), true));
        assert!((0..bytes.len()).all(|length| !read(is_jpeg, &bytes[..length]).1));
    }
}

#[test]
fn a_jpeg_is_tagged_and_has_colour_at_full_resolution() {
    let stripes = |x, _| if x % 2 == 0 { [200, 60, 60, 255] } else { [60, 120, 200, 255] };
    let [jpeg, _] = files(|| painted(false, stripes), None, &Metadata::default());
    assert!(worst_error(&jpeg, stripes, 3) < 16);
    let mut decoder = ::image::codecs::jpeg::JpegDecoder::new(Cursor::new(jpeg)).unwrap();
    let profile = decoder.icc_profile().unwrap().unwrap();
    assert_eq!(profile[..4], (profile.len() as u32).to_be_bytes());
    assert_eq!(&profile[36..40], b"acsp");
}

#[test]
fn an_animated_webp_loops_at_its_rate_and_replaces_each_frame() {
    let paint = |frame: u32| move |x, y| ramp((x + 9 * frame) % SIZE[0], y);
    let (mut file, frames) = (Cursor::new(Vec::new()), (0..3).map(|n| Ok(painted(true, paint(n)))));
    webp::write_animation(&mut file, frames, 30.0, Some(100)).unwrap();
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file.into_inner())).unwrap();
    assert_eq!((decoder.num_frames(), decoder.loop_count()), (3, image_webp::LoopCount::Forever));
    let mut pixels = vec![0; decoder.output_buffer_size().unwrap()];
    for (frame, milliseconds) in [(0, 33), (1, 34), (2, 33)] {
        assert_eq!(decoder.read_frame(&mut pixels).unwrap(), milliseconds);
        assert!(pixels == painted(true, paint(frame)).bytes, "{frame}");
    }
}
