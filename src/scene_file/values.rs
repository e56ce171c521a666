//! Values that a scene file can spell in more than one way.

use glam::{DVec3, Vec2, Vec3};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::options::parse_colour;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or three as in [1, 2, 3]")]
pub(crate) enum Triple {
    All(f64),
    Each([f64; 3]),
}

impl From<Triple> for DVec3 {
    fn from(triple: Triple) -> Self {
        match triple {
            Triple::All(value) => Self::splat(value),
            Triple::Each(values) => values.into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or two as in [1, 2]")]
pub(crate) enum Pair {
    Both(f32),
    Each([f32; 2]),
}

impl From<Pair> for Vec2 {
    fn from(pair: Pair) -> Self {
        match pair {
            Pair::Both(value) => Self::splat(value),
            Pair::Each(values) => values.into(),
        }
    }
}

/// One of a model's scenes, variants or animations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a name or an index")]
pub(crate) enum Name {
    Index(u32),
    Text(String),
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Linear RGB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "WrittenColour")]
pub(crate) struct Colour([f32; 3]);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a colour: a number, [red, green, blue] or \"#rrggbb\"")]
enum WrittenColour {
    Linear(Triple),
    Srgb(String),
}

impl TryFrom<WrittenColour> for Colour {
    type Error = String;

    fn try_from(written: WrittenColour) -> Result<Self, String> {
        match written {
            WrittenColour::Linear(triple) => {
                let colour = DVec3::from(triple).as_vec3();
                let usable = colour.is_finite() && colour.min_element() >= 0.0;
                usable
                    .then_some(colour.into())
                    .ok_or("a colour must be finite and not negative".into())
            }
            WrittenColour::Srgb(text) => parse_colour(&text).map(Self::from),
        }
    }
}

impl From<Vec3> for Colour {
    fn from(colour: Vec3) -> Self {
        Self(colour.max(Vec3::ZERO).into())
    }
}

impl From<Colour> for Vec3 {
    fn from(colour: Colour) -> Self {
        colour.0.into()
    }
}

/// A finite number that is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Amount(#[serde(deserialize_with = "not_negative")] f32);

fn not_negative<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    let number = Some(f32::deserialize(deserializer)?).filter(|own| own.is_finite() && *own >= 0.0);
    number.ok_or_else(|| de::Error::custom("it must be finite and not negative"))
}

impl From<f32> for Amount {
    fn from(number: f32) -> Self {
        Self(number.max(0.0))
    }
}

impl From<Amount> for f32 {
    fn from(amount: Amount) -> Self {
        amount.0
    }
}

/// An array of just this length. Left alone, the parser drops extra items, such as those that a
/// decimal comma makes.
pub(crate) fn exactly<'de, D, T, R, const N: usize>(deserializer: D) -> Result<R, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
    R: ArrayOf<T, N>,
{
    let wrong = |items: Vec<T>| {
        let hint = if items.len() > N { "; decimals take a point, as in 1.5" } else { "" };
        de::Error::custom(format!("expected {N} values, found {}{hint}", items.len()))
    };
    <[T; N]>::try_from(Vec::deserialize(deserializer)?).map(R::from).map_err(wrong)
}

/// An array, or an optional one.
pub(crate) trait ArrayOf<T, const N: usize>: From<[T; N]> {}
impl<T, const N: usize> ArrayOf<T, N> for [T; N] {}
impl<T, const N: usize> ArrayOf<T, N> for Option<[T; N]> {}

/// Drops the digits that are only the rounding of a change of units, so that 90 stays 90.
pub(crate) fn tidy(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value) + 0.0
}

pub(super) fn invalid(rule: &str) -> crate::Error {
    crate::Error::Invalid(rule.into())
}

/// For a value that comes from no file's text.
pub(crate) fn unspanned<T>(value: T) -> toml::Spanned<T> {
    toml::Spanned::new(0..0, value)
}
