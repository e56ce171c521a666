//! Parses the values of flags, as people type them.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayfront::glam::{DVec3, Vec3};
use rayfront::{Choice, Region};

type Parsed<T> = Result<T, String>;

pub fn number(text: &str) -> Parsed<f64> {
    let value = text.trim().parse().ok().filter(|value: &f64| (*value as f32).is_finite());
    value.ok_or_else(|| format!("'{text}' is not a number"))
}

pub fn not_negative(text: &str) -> Parsed<f32> {
    Some(number(text)? as f32)
        .filter(|&value| value >= 0.0)
        .ok_or_else(|| "it must not be negative".into())
}

pub fn positive(text: &str) -> Parsed<f32> {
    Some(number(text)? as f32)
        .filter(|&value| value > 0.0)
        .ok_or_else(|| "it must be above 0".into())
}

/// Degrees strictly between 0 and 180, as radians.
pub fn opening_angle(text: &str) -> Parsed<f32> {
    let degrees = Some(positive(text)?).filter(|&degrees| degrees < 180.0);
    degrees.map(f32::to_radians).ok_or_else(|| "it must be below 180 degrees".into())
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    Duration::try_from_secs_f32(positive(text.trim().trim_end_matches('s'))?)
        .map_err(|error| error.to_string())
}

/// A time in an animation, in seconds.
pub fn moment(text: &str) -> Parsed<f64> {
    Some(number(text.trim().trim_end_matches('s'))?)
        .filter(|&seconds| seconds >= 0.0)
        .ok_or_else(|| "it must not be negative".into())
}

fn numbers<const N: usize>(text: &str, form: &str) -> Parsed<[f64; N]> {
    let parts = text.trim().trim_matches(['(', ')', '[', ']']).split(',');
    parts
        .map(number)
        .collect::<Parsed<Vec<_>>>()?
        .try_into()
        .map_err(|_| format!("expected {form}"))
}

pub fn point(text: &str) -> Parsed<DVec3> {
    numbers(text, "X,Y,Z").map(DVec3::from)
}

/// Elevation and azimuth in degrees, as radians.
pub fn sun_position(text: &str) -> Parsed<[f32; 2]> {
    let angles = numbers(text, "ELEVATION,AZIMUTH")?;
    if !(0.0..=90.0).contains(&angles[0]) {
        return Err("the elevation must be from 0 to 90 degrees".into());
    }
    Ok(angles.map(|degrees| degrees.to_radians() as f32))
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected WIDTHxHEIGHT, such as 1920x1080".into())
}

pub fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|value| value.name()))
        .try_map(|name| named(&name).ok_or("no such value"))
}

pub fn named<T: Choice>(name: &str) -> Option<T> {
    T::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
}

/// A number below 1, or a percentage.
pub fn fraction(text: &str) -> Parsed<f32> {
    let value = match text.trim().strip_suffix('%') {
        Some(percent) => positive(percent)? / 100.0,
        None => positive(text)?,
    };
    Some(value)
        .filter(|&value| value < 1.0)
        .ok_or_else(|| "it must be below 1, as 0.02 or 2% is".into())
}

pub fn region(text: &str) -> Parsed<Region> {
    let values = numbers(text, "X,Y,WIDTH,HEIGHT")?;
    let [x, y, width, height] = values.map(|value| value as u32);
    let is_whole = values.iter().all(|&value| f64::from(value as u32) == value);
    let region =
        Some(Region::new([x, y], [width, height])).filter(|_| is_whole && width > 0 && height > 0);
    region.ok_or_else(|| "expected whole numbers of pixels, and a width and height above 0".into())
}

pub fn sample_range(text: &str) -> Parsed<Range<u32>> {
    let ends = text.split_once("..");
    let range =
        ends.and_then(|(start, end)| Some(start.trim().parse().ok()?..end.trim().parse().ok()?));
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "expected A..B with A below B, such as 0..64".into())
}

/// A number, or one word that stands for its absence.
#[derive(Clone, Copy)]
pub struct NumberOrWord(pub Option<f32>);

pub fn clamp(text: &str) -> Parsed<NumberOrWord> {
    Ok(NumberOrWord(if text.eq_ignore_ascii_case("off") { None } else { Some(positive(text)?) }))
}

pub fn exposure(text: &str) -> Parsed<NumberOrWord> {
    let stops = if text.eq_ignore_ascii_case("auto") { None } else { Some(number(text)? as f32) };
    if stops.is_some_and(|stops| stops.abs() > 100.0) {
        return Err("it must be within 100 stops".into());
    }
    Ok(NumberOrWord(stops))
}

#[derive(Clone, Debug, PartialEq)]
pub enum SkyName {
    Studio,
    Daylight,
    Constant(Vec3),
    Map(PathBuf),
}

pub fn sky(text: &str) -> Parsed<SkyName> {
    let is_numeric = |letter: char| letter.is_ascii_digit() || ",.+-eE ()[]".contains(letter);
    Ok(match text.to_lowercase().as_str() {
        "studio" => SkyName::Studio,
        "sky" => SkyName::Daylight,
        _ if text.chars().all(is_numeric) => {
            let radiance = DVec3::from(numbers(text, "R,G,B")?).as_vec3();
            if radiance.min_element() < 0.0 {
                return Err("a radiance must not be negative".into());
            }
            SkyName::Constant(radiance)
        }
        _ => SkyName::Map(text.into()),
    })
}
