//! Reads the values of options as people type them, and checks their limits.

use std::ops::{Range, RangeInclusive};

use glam::{DVec3, Vec3};

use super::value::{EnvironmentChoice, FrameCount};
use crate::math::srgb_to_linear;
use crate::region::Region;
use crate::scene::{Environment, MAX_SHIFT, Studio};
use crate::settings::{Choice, Edges, MAX_SAMPLES, View, WhiteBalance};

pub(crate) const MAX_FRAMES: u32 = 100_000;
/// Longer than any render, and short enough for a `Duration`.
const MAX_SECONDS: f32 = 1e18;

/// The error says what is wrong with a value, and leaves naming the option to the caller.
pub(super) type Parsed<T> = Result<T, String>;

fn checked<T>(value: T, is_valid: impl FnOnce(&T) -> bool, rule: &str) -> Parsed<T> {
    Some(value).filter(is_valid).ok_or_else(|| rule.into())
}

pub fn switch(text: &str) -> Parsed<bool> {
    match text.trim().to_lowercase().as_str() {
        "yes" | "true" | "on" => Ok(true),
        "no" | "false" | "off" => Ok(false),
        _ => Err("expected true or false".into()),
    }
}

pub fn choice<T: Choice>(text: &str) -> Parsed<T> {
    let found = T::ALL.iter().find(|value| value.name().eq_ignore_ascii_case(text.trim()));
    // In serde's words, which a scene file's diagnostics turn into a suggestion.
    found.copied().ok_or_else(|| {
        let names: Vec<_> = T::ALL.iter().map(|value| format!("`{}`", value.name())).collect();
        format!("unknown variant `{text}`, expected one of {}", names.join(", "))
    })
}

pub fn name(text: &str) -> Parsed<String> {
    Ok(text.into())
}

pub fn whole_number(text: &str) -> Parsed<u32> {
    text.trim()
        .parse()
        .map_err(|_| format!("'{text}' is not a whole number from 0 to {}", u32::MAX))
}

pub fn samples(text: &str) -> Parsed<u32> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX_SAMPLES).contains(count));
    count.ok_or_else(|| format!("it must be from 1 to {MAX_SAMPLES}"))
}

pub fn quality(text: &str) -> Parsed<u32> {
    let quality = text.trim().trim_end_matches('%').parse().ok();
    let quality = quality.filter(|quality| (1..=100).contains(quality));
    quality.ok_or_else(|| "it must be a whole number from 1 to 100".into())
}

pub fn bit_depth(text: &str) -> Parsed<u32> {
    let bits = text.trim().parse().ok().filter(|bits| matches!(bits, 8 | 16));
    bits.ok_or_else(|| "it must be 8 or 16".into())
}

pub fn number(text: &str) -> Parsed<f64> {
    let value = text.trim().parse().ok().filter(|value: &f64| (*value as f32).is_finite());
    value.ok_or_else(|| format!("'{text}' is not a number"))
}

pub fn not_negative(text: &str) -> Parsed<f32> {
    checked(number(text)? as f32, |&value| value >= 0.0, "it must not be negative")
}

pub fn positive(text: &str) -> Parsed<f32> {
    checked(number(text)? as f32, |&value| value > 0.0, "it must be above 0")
}

/// From 0 to `most`, as a number or a percentage.
pub fn up_to(text: &str, most: f32) -> Parsed<f32> {
    let value = match text.trim().strip_suffix('%') {
        Some(percent) => number(percent)? / 100.0,
        None => number(text)?,
    };
    checked(
        value as f32,
        |value| (0.0..=most).contains(value),
        &format!("it must be from 0 to {most}"),
    )
}

pub fn white_balance(text: &str) -> Parsed<WhiteBalance> {
    match number(text.trim().trim_end_matches(['k', 'K'])) {
        Ok(kelvin @ 2000.0..=25000.0) => Ok(WhiteBalance::Kelvin(kelvin as f32)),
        _ if text.trim().eq_ignore_ascii_case("auto") => Ok(WhiteBalance::Auto),
        _ => Err("expected `auto`, or a temperature from 2000 to 25000 kelvin".into()),
    }
}

/// Above 0, and perhaps infinite.
pub fn limit(text: &str) -> Parsed<f32> {
    match text.trim().parse::<f64>() {
        Ok(value) if value as f32 == f32::INFINITY => Ok(f32::INFINITY),
        _ => positive(text),
    }
}

pub fn opening_angle(text: &str) -> Parsed<f32> {
    checked(positive(text)?, |&degrees| degrees < 180.0, "it must be below 180 degrees")
}

pub fn line_width(text: &str) -> Parsed<f32> {
    let rule = format!("it must be at most {} pixels", Edges::WIDEST);
    checked(positive(text.trim().trim_end_matches("px"))?, |&width| width <= Edges::WIDEST, &rule)
}

pub fn crease_angle(text: &str) -> Parsed<f32> {
    let is_valid = |degrees: &f32| (1.0..=180.0).contains(degrees);
    checked(number(text)? as f32, is_valid, "it must be from 1 to 180 degrees")
}

/// Between the normals of two faces, in degrees. `off` is 0.
pub fn edge_angle(text: &str) -> Parsed<f32> {
    let degrees = if text.trim().eq_ignore_ascii_case("off") { 0.0 } else { not_negative(text)? };
    checked(degrees, |&degrees| degrees <= 180.0, "it must be at most 180 degrees")
}

pub fn stops(text: &str) -> Parsed<f32> {
    checked(number(text)? as f32, |stops| stops.abs() <= 100.0, "it must be within 100 stops")
}

pub fn seconds(text: &str) -> Parsed<f32> {
    let seconds = positive(text.trim().trim_end_matches('s'))?;
    checked(seconds, |&seconds| seconds <= MAX_SECONDS, "it is too long")
}

/// A time in an animation, in seconds.
pub fn moment(text: &str) -> Parsed<f64> {
    let seconds = number(text.trim().trim_end_matches('s'))?;
    checked(seconds, |&seconds| seconds >= 0.0, "it must not be negative")
}

/// Seconds, which photographers write as a fraction.
pub fn shutter(text: &str) -> Parsed<f64> {
    let Some((count, per)) = text.split_once('/') else { return moment(text) };
    checked(moment(count)? / moment(per)?, |seconds| seconds.is_finite(), "it divides by 0")
}

/// A number below 1, or a percentage.
pub fn fraction(text: &str) -> Parsed<f32> {
    let value = match text.trim().strip_suffix('%') {
        Some(percent) => positive(percent)? / 100.0,
        None => positive(text)?,
    };
    checked(value, |&value| value < 1.0, "it must be below 1, as 0.02 or 2% is")
}

fn numbers<const N: usize>(text: &str, form: &str) -> Parsed<[f64; N]> {
    let items = text.trim().trim_matches(['(', ')', '[', ']']).split(',');
    items.map(number).collect::<Parsed<Vec<_>>>()?.try_into().map_err(|items: Vec<_>| {
        let hint = if items.len() > N { "; decimals take a point, as in 1.5" } else { "" };
        format!("expected {N} values ({form}), found {}{hint}", items.len())
    })
}

fn whole_numbers<const N: usize>(text: &str, form: &str) -> Parsed<[u32; N]> {
    let are_whole =
        |values: &[f64; N]| values.iter().all(|&value| f64::from(value as u32) == value);
    let values = checked(numbers(text, form)?, are_whole, "expected whole numbers of pixels")?;
    Ok(values.map(|value| value as u32))
}

pub fn point(text: &str) -> Parsed<[f64; 3]> {
    numbers(text, "X,Y,Z")
}

/// Linear RGB from 0 to 1. The `#` may be left out of six digits, since a shell takes it for a comment.
pub fn colour(text: &str) -> Parsed<Vec3> {
    let text = text.trim();
    if text.contains(',') {
        let linear = DVec3::from(numbers(text, "R,G,B")?).as_vec3();
        let rule = "R,G,B are linear and run from 0 to 1; write an sRGB colour as '#rrggbb'";
        return checked(linear, |&linear| linear == linear.saturate(), rule);
    }
    let digits: String = match (text.to_lowercase().as_str(), text.strip_prefix('#')) {
        ("white", _) => "ffffff".into(),
        ("black", _) => "000000".into(),
        (_, Some(short)) if short.len() == 3 => short.chars().flat_map(|one| [one; 2]).collect(),
        (_, digits) => digits.unwrap_or(text).into(),
    };
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let number = u32::from_str_radix(&digits, 16).ok().filter(|_| is_hex);
    let [_, bytes @ ..] = number
        .ok_or_else(|| format!("`{text}` is not a colour such as \"#ff8800\""))?
        .to_be_bytes();
    Ok(bytes.map(|byte| srgb_to_linear(f32::from(byte) / 255.0)).into())
}

pub fn views(text: &str) -> Parsed<Vec<View>> {
    let views = text.split(',').map(choice).collect::<Parsed<Vec<View>>>()?;
    let repeated = views.iter().enumerate().find(|(index, view)| views[..*index].contains(view));
    match repeated {
        Some((_, view)) => Err(format!("`{}` is listed twice", view.name())),
        None => Ok(views),
    }
}

pub fn elevation(text: &str) -> Parsed<f64> {
    checked(number(text)?, |degrees| degrees.abs() <= 90.0, "it must be from -90 to 90 degrees")
}

pub fn padding(text: &str) -> Parsed<f32> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => number(percent)? / 100.0,
        None => number(text)?,
    };
    let rule = "it must be from 0 to 0.45, or from 0% to 45%";
    checked(share as f32, |share| (0.0..=0.45).contains(share), rule)
}

pub fn shift(text: &str) -> Parsed<[f64; 2]> {
    let is_near = |shift: &[f64; 2]| shift.iter().all(|part| part.abs() <= MAX_SHIFT.into());
    let rule = format!("each must be from -{MAX_SHIFT} to {MAX_SHIFT} heights of the frame");
    checked(numbers(text, "X,Y")?, is_near, &rule)
}

pub fn sun_position(text: &str) -> Parsed<[f64; 2]> {
    let lowest = Environment::LOWEST_SUN;
    let lights_the_sky = |angles: &[f64; 2]| (lowest.into()..=90.0).contains(&angles[0]);
    let angles = numbers(text, "ELEVATION,AZIMUTH")?;
    checked(angles, lights_the_sky, &format!("the elevation must be from {lowest} to 90 degrees"))
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    match whole_numbers(&text.replace(['x', 'X', '×'], ","), "") {
        Ok(size) if !size.contains(&0) => Ok(size),
        Ok([width, height]) => Err(format!("an image of {width}x{height} has no pixels")),
        Err(_) => Err("expected a width and a height, such as 1920x1080 or [1920, 1080]".into()),
    }
}

pub fn region(text: &str) -> Parsed<Region> {
    let [x, y, width, height] = whole_numbers(text, "X,Y,WIDTH,HEIGHT")?;
    let region = Region::new([x, y], [width, height]);
    checked(region, |region| region.area() > 0, "its width and height must be above 0")
}

pub fn sample_range(text: &str) -> Parsed<Range<u32>> {
    let ends = text.split_once("..");
    let range =
        ends.and_then(|(start, end)| Some(start.trim().parse().ok()?..end.trim().parse().ok()?));
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "expected A..B with A below B, such as 0..64".into())
}

pub fn frame_count(text: &str) -> Parsed<FrameCount> {
    match text.trim().parse() {
        Ok(count @ 1..=MAX_FRAMES) => Ok(FrameCount::Exactly(count)),
        _ if text.trim().eq_ignore_ascii_case("all") => Ok(FrameCount::All),
        _ => Err(format!("expected `all`, or a number from 1 to {MAX_FRAMES}")),
    }
}

pub fn frame_range(text: &str) -> Parsed<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match [first, last].map(|number| number.trim().parse()) {
        [Ok(first @ 1..), Ok(last)] if first <= last => Ok(first..=last),
        _ => Err("expected a frame's number, or the first and last as in 25-48; they count from 1"
            .into()),
    }
}

pub fn environment(text: &str) -> Parsed<EnvironmentChoice> {
    let is_numeric = |letter: char| letter.is_ascii_digit() || ",.+-eE ()[]".contains(letter);
    Ok(match text.to_lowercase().as_str() {
        "studio" => EnvironmentChoice::Studio,
        "product" => EnvironmentChoice::StudioFor(Studio::Product),
        "jewellery" | "jewelry" => EnvironmentChoice::StudioFor(Studio::Jewellery),
        "metal" => EnvironmentChoice::StudioFor(Studio::Metal),
        "sky" => EnvironmentChoice::Daylight,
        _ if text.chars().all(is_numeric) => {
            let radiance = DVec3::from(numbers(text, "R,G,B")?).as_vec3();
            let rule = "a radiance must not be negative";
            EnvironmentChoice::Constant(checked(radiance, |rgb| rgb.min_element() >= 0.0, rule)?)
        }
        _ => EnvironmentChoice::Map(text.into()),
    })
}
