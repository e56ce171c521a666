//! How an option is written, and what is said of it in help.

use super::parse::{self, Parsed};
use crate::settings::Choice;

#[derive(Clone, Copy, Debug)]
pub(super) struct Usage {
    pub value_name: Option<&'static str>,
    pub default: Option<&'static str>,
    pub unset_by: Option<&'static str>,
    pub conflicts: &'static [&'static str],
    pub is_interactive: bool,
}

/// How an option of this type is written.
pub(super) struct Syntax<T> {
    pub parse: fn(&str) -> Parsed<T>,
    pub usage: Usage,
}

const PLAIN: Usage =
    Usage { value_name: None, default: None, unset_by: None, conflicts: &[], is_interactive: true };

pub(super) const fn value<T>(name: &'static str, parse: fn(&str) -> Parsed<T>) -> Syntax<T> {
    Syntax { parse, usage: Usage { value_name: Some(name), ..PLAIN } }
}

pub(super) const fn choice<T: Choice>() -> Syntax<T> {
    Syntax { parse: parse::choice, usage: PLAIN }
}

pub(super) const fn switch() -> Syntax<bool> {
    Syntax { parse: parse::switch, usage: PLAIN }
}

impl<T> Syntax<T> {
    /// What happens without the option, in words.
    pub const fn default(mut self, text: &'static str) -> Self {
        self.usage.default = Some(text);
        self
    }

    /// The word that asks for the default, whatever a scene file says.
    pub const fn unset_by(mut self, word: &'static str) -> Self {
        self.usage.unset_by = Some(word);
        self
    }

    pub const fn conflicts(mut self, names: &'static [&'static str]) -> Self {
        self.usage.conflicts = names;
        self
    }

    /// Keeps it out of the viewer and the browser's element.
    pub const fn not_interactive(mut self) -> Self {
        self.usage.is_interactive = false;
        self
    }
}
