//! The types that options have, and how each is written.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use glam::Vec3;

use crate::math::{linear_to_srgb, srgb_to_linear, to_byte};
use crate::region::Region;
use crate::scene::Studio;
use crate::settings::{Choice, View, WhiteBalance};

/// The value of [`RenderOptions::env`](crate::RenderOptions::env).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EnvironmentChoice {
    /// The built-in studio, which turns to face the camera.
    Studio,
    /// Sun and sky.
    Daylight,
    /// The same radiance from everywhere.
    Constant(Vec3),
    /// An equirectangular `.hdr` or `.exr` file.
    Map(PathBuf),
    /// A built-in studio for one kind of subject, which also turns to face the camera.
    StudioFor(Studio),
}

/// The value of [`RenderOptions::frames`](crate::RenderOptions::frames).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameCount {
    /// Up to the animation's last keyframe.
    All,
    /// From 1 to 100,000.
    Exactly(u32),
}

/// What a value is in TOML, JSON and TypeScript.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Switch,
    Integer,
    Number,
    /// An array of this length.
    Integers(usize),
    Numbers(usize),
    Choice(fn() -> Vec<&'static str>),
    /// Words with commas between them, or an array of words.
    Words,
    /// Text that `parse::colour` reads.
    Colour,
    Text,
}

pub(super) trait Value {
    const KIND: Kind;

    /// As a flag spells it. The option's parser must give the same value back.
    fn text(&self) -> String;
}

macro_rules! values {
    ($($kind:ty as $shape:expr, |$value:ident| $text:expr;)+) => {$(
        impl Value for $kind {
            const KIND: Kind = $shape;

            fn text(&self) -> String {
                let $value = self;
                $text
            }
        }
    )+};
}

fn list(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

/// As `#rrggbb` where that is exact.
pub(crate) fn colour_text(linear: Vec3) -> String {
    let nearest =
        linear.map(|value| srgb_to_linear(f32::from(to_byte(linear_to_srgb(value))) / 255.0));
    if nearest == linear { hex_colour(linear) } else { list(&linear.to_array()) }
}

/// The nearest `#rrggbb`.
pub(crate) fn hex_colour(linear: Vec3) -> String {
    let [red, green, blue] = linear.to_array().map(|value| to_byte(linear_to_srgb(value)));
    format!("#{red:02x}{green:02x}{blue:02x}")
}

values! {
    bool as Kind::Switch, |is_on| if *is_on { "yes" } else { "no" }.into();
    u32 as Kind::Integer, |number| number.to_string();
    f32 as Kind::Number, |number| number.to_string();
    f64 as Kind::Number, |number| number.to_string();
    String as Kind::Text, |name| name.clone();
    [u32; 2] as Kind::Integers(2), |size| format!("{}x{}", size[0], size[1]);
    [f64; 2] as Kind::Numbers(2), |numbers| list(numbers);
    [f64; 3] as Kind::Numbers(3), |numbers| list(numbers);
    Vec3 as Kind::Colour, |linear| colour_text(*linear);
    Vec<View> as Kind::Words, |views| list(&Vec::from_iter(views.iter().map(|view| view.name())));
    Region as Kind::Integers(4), |region| region.to_string();
    Range<u32> as Kind::Text, |range| format!("{range:?}");
    RangeInclusive<u32> as Kind::Text, |range| format!("{}-{}", range.start(), range.end());
    WhiteBalance as Kind::Text, |balance| match balance {
        WhiteBalance::Auto => "auto".into(),
        WhiteBalance::Kelvin(kelvin) => kelvin.to_string(),
    };
    FrameCount as Kind::Text, |count| match count {
        FrameCount::All => "all".into(),
        FrameCount::Exactly(count) => count.to_string(),
    };
    EnvironmentChoice as Kind::Text, |choice| match choice {
        EnvironmentChoice::Studio => "studio".into(),
        EnvironmentChoice::StudioFor(Studio::Product) => "product".into(),
        EnvironmentChoice::StudioFor(Studio::Jewellery) => "jewellery".into(),
        EnvironmentChoice::StudioFor(Studio::Metal) => "metal".into(),
        EnvironmentChoice::Daylight => "sky".into(),
        EnvironmentChoice::Constant(radiance) => list(&radiance.to_array()),
        EnvironmentChoice::Map(path) => path.to_string_lossy().into(),
    };
}

impl<T: Choice> Value for T {
    const KIND: Kind = Kind::Choice(|| T::ALL.iter().map(|value| value.name()).collect());

    fn text(&self) -> String {
        self.name().into()
    }
}
