//! The one description of a render, from which every front end's flags, keys and types follow.

mod background;
mod camera;
mod drawing;
mod keys;
mod overrides;
mod parse;
mod planes;
mod preset;
#[cfg(test)]
mod python;
mod resolve;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod typescript;
mod value;

pub use background::BackgroundChoice;
pub use overrides::Overrides;
use parse::Parsed;
pub(crate) use parse::{MAX_FRAMES, colour as parse_colour};
pub(crate) use preset::preset_name;
use syntax::Usage;
pub use table::RenderOptions;
use value::Kind;
pub(crate) use value::colour_text;
#[cfg(feature = "viewer")]
pub(crate) use value::hex_colour;
pub use value::{EnvironmentChoice, FrameCount};

use crate::error::{Error, Result};

/// The options that are shown together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionGroup {
    /// What is made of the samples. These also apply when parts are merged.
    Output,
    /// What is sampled, and for how long.
    Sampling,
    /// For putting the picture into another.
    Compositing,
    /// What a file shows.
    File,
    /// The view.
    Camera,
    /// The environment and the lights.
    Lighting,
    /// Sequences.
    Frames,
    /// Sections and feature edges, as a technical drawing has them.
    Drawing,
}

impl OptionGroup {
    /// Whether its options become part of a document's camera, sky and lights when that is opened.
    pub(crate) fn is_applied_once(self) -> bool {
        matches!(self, Self::Camera | Self::Lighting)
    }
}

/// One of [`RenderOptions::ALL`]. Its values are read and written as a flag spells them.
#[derive(Debug)]
pub struct OptionInfo {
    name: &'static str,
    group: OptionGroup,
    help: &'static str,
    kind: Kind,
    usage: Usage,
    get: fn(&RenderOptions) -> Option<String>,
    set: fn(&mut RenderOptions, Option<&str>) -> Parsed<()>,
    pub(crate) copy: fn(&RenderOptions, &mut RenderOptions),
}

impl OptionInfo {
    /// The field's and the key's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The flag, without its dashes.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    /// The options that it is shown with.
    pub fn group(&self) -> OptionGroup {
        self.group
    }

    /// What it does, and its default if that needs saying.
    pub fn help(&self) -> String {
        let (help, Usage { default, unset_by, .. }) = (self.help.trim(), self.usage);
        match default.or(unset_by) {
            Some(default) => format!("{} [default: {default}]", help.trim_end_matches('.')),
            None => help.trim_end_matches('.').into(),
        }
    }

    /// The form of its value, such as `WxH`. None for a switch or a choice.
    pub fn value_name(&self) -> Option<&'static str> {
        self.usage.value_name
    }

    /// Whether it is on or off, spelt `yes` or `no`.
    pub fn is_switch(&self) -> bool {
        matches!(self.kind, Kind::Switch)
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn is_colour(&self) -> bool {
        matches!(self.kind, Kind::Colour)
    }

    /// The names of its values, if it is a choice.
    pub fn choices(&self) -> Vec<&'static str> {
        if let Kind::Choice(names) = self.kind { names() } else { Vec::new() }
    }

    /// Whether it means anything for a picture that is shown while it is rendered.
    pub fn is_interactive(&self) -> bool {
        self.usage.is_interactive
    }

    /// Whether [`RenderJob::bake`](crate::RenderJob::bake) takes it.
    pub fn applies_to_baking(&self) -> bool {
        match self.group {
            OptionGroup::File | OptionGroup::Lighting => true,
            OptionGroup::Output => !matches!(self.name, "background" | "white_balance"),
            OptionGroup::Sampling => !matches!(self.name, "sample_range" | "shutter"),
            OptionGroup::Compositing => self.name == "ground",
            OptionGroup::Camera | OptionGroup::Frames | OptionGroup::Drawing => false,
        }
    }

    /// Whether the two cannot be set together.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.usage.conflicts.contains(&other.name) || other.usage.conflicts.contains(&self.name)
    }

    /// Whether it is a switch that these options turn off.
    pub(crate) fn is_off(&self, options: &RenderOptions) -> bool {
        self.is_switch() && self.get(options).as_deref() == Some("no")
    }

    /// Its value in these options, if it is set.
    pub fn get(&self, options: &RenderOptions) -> Option<String> {
        (self.get)(options)
    }

    /// Sets it from text. Some options have a word that unsets them, such as `off`.
    pub fn set(&self, options: &mut RenderOptions, text: &str) -> Result<()> {
        let unsets = self.usage.unset_by.is_some_and(|word| word.eq_ignore_ascii_case(text.trim()));
        (self.set)(options, (!unsets).then_some(text)).map_err(Error::Invalid)
    }

    /// What an empty text field shows: a short default, or else the form of a value.
    #[cfg(feature = "viewer")]
    pub(crate) fn placeholder(&self) -> &'static str {
        let Usage { default, unset_by, value_name, .. } = self.usage;
        default.filter(|text| !text.contains(' ')).or(unset_by).or(value_name).unwrap_or_default()
    }

    pub(crate) fn unset(&self, options: &mut RenderOptions) {
        (self.copy)(&RenderOptions::default(), options);
    }

    /// The command line's words for its value in these options. None if no flag can say it.
    #[cfg(any(test, feature = "viewer"))]
    pub(crate) fn arguments(&self, options: &RenderOptions) -> Option<Vec<String>> {
        let flag = format!("--{}", self.flag());
        Some(match (self.get(options).as_deref(), self.is_switch()) {
            (Some("yes"), true) => vec![flag],
            (_, true) => vec![format!("{flag}=no")],
            // A name must not pass for a flag.
            (Some(text), _) if text.starts_with("--") => vec![format!("{flag}={text}")],
            (text, _) => vec![flag, text.or(self.usage.unset_by)?.into()],
        })
    }
}
