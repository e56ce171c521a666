//! Keywords, which go through the same parsers as flags.

use pyo3::prelude::*;
use rayfront::{Overrides, RenderOptions};

use super::errors::{Result, invalid};

/// Each option's name, with its value as a flag spells it.
pub type Keywords = Vec<(String, String)>;

pub fn overrides(keywords: &Keywords) -> Result<Overrides> {
    let mut overrides = Overrides::default();
    for (name, text) in keywords {
        let option = RenderOptions::option(name).ok_or_else(|| invalid(format!("no `{name}`")))?;
        overrides.set(option, text).map_err(|error| invalid(format!("{name}: {error}")))?;
    }
    Ok(overrides)
}

/// Of every option, or of those that a bake takes.
#[pyfunction]
pub fn option_names(for_baking: bool) -> Vec<&'static str> {
    let options = RenderOptions::ALL.iter();
    options.filter(|own| !for_baking || own.applies_to_baking()).map(|own| own.name()).collect()
}
