//! Reads the name of a material preset, and says what a wrong one may have meant.

use super::parse::Parsed;
use crate::scene::{Material, split_finish};

/// Comparing two names takes the product of their lengths.
const MOST_COMPARED: usize = 60;

/// The name as the library spells it.
pub(crate) fn preset_name(text: &str) -> Parsed<String> {
    if let Some(preset) = Material::preset(text) {
        return Ok(preset.name);
    }
    let names: Vec<_> = Material::presets().map(|preset| preset.name).collect();
    let wanted: String = text.to_lowercase().chars().take(MOST_COMPARED).collect();
    let rated =
        names.iter().map(|name| (name, strsim::normalized_damerau_levenshtein(&wanted, name)));
    if let Some((best, 0.7..)) = rated.max_by(|a, b| a.1.total_cmp(&b.1)) {
        return Err(format!("unknown preset `{text}`; did you mean `{best}`?"));
    }
    let plain: Vec<_> =
        names.iter().map(|name| &**name).filter(|n| split_finish(n).is_none()).collect();
    Err(format!(
        "unknown preset `{text}`; try one of {}. A metal may begin with polished-, satin-, brushed- \
         or blasted-",
        plain.join(", ")
    ))
}
