//! The settings that an image carries in its file.

use std::collections::BTreeMap;

use crate::error::{Result, require};

/// Sets our notes apart from other programs' in a file's metadata.
const PREFIX: &str = "rayfront/";

/// The note that holds a checksum of the scene's contents. Its number goes up whenever a release sums
/// them differently. Files without it, or with another number, are compared by their other notes.
pub(crate) const CONTENTS: &str = "scene-contents-1";

/// The note that holds a checksum of the neural denoiser's weights. Early files lack it.
pub(crate) const WEIGHTS: &str = "weights";

/// The note that holds `Settings::caustics`, unless that is off or the scene has no glass or mirror.
pub(crate) const CAUSTICS: &str = "caustics";

/// The note that says that the background or a shadow catcher shows through glass.
pub(crate) const SEE_THROUGH_GLASS: &str = "see-through-glass";

/// The note that holds `Settings::shadow_fade`, unless that is 0.
pub(crate) const SHADOW_FADE: &str = "shadow-fade";

/// The note that is there if the image's left and right edges meet.
pub(crate) const PANORAMA: &str = "panorama";

/// What an image was made with, as text by name. Files keep each note as `rayfront/NAME`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata(BTreeMap<String, String>);

impl Metadata {
    /// Adds or replaces a note.
    pub fn note(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.into(), value.to_string());
    }

    /// The note of this name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Adds another's notes, which replace those of the same name.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// How it differs from what is wanted, in words; None if it does not.
    pub fn difference(&self, wanted: &Self) -> Option<String> {
        let mut names: Vec<_> = self.0.keys().chain(wanted.0.keys()).collect();
        names.retain(|name| {
            let (own, other) = (self.get(name), wanted.get(name));
            let is_checksum =
                *name == WEIGHTS || name.starts_with(CONTENTS.trim_end_matches(char::is_numeric));
            own != other && (!is_checksum || own.and(other).is_some())
        });
        names.sort();
        names.dedup();
        let describe = |name: &&String| {
            let [own, other] = [self, wanted].map(|metadata| metadata.get(name).unwrap_or("unset"));
            format!("its {name} is {own}, not {other}")
        };
        (!names.is_empty()).then(|| names.iter().map(describe).collect::<Vec<_>>().join("; "))
    }

    /// Fails if the file that it came from is of a later format than this.
    pub(crate) fn check_format(&self, known: u32) -> Result<()> {
        let format = self.get("format").unwrap_or("unknown");
        require!(
            format.parse().is_ok_and(|format: u32| (1..=known).contains(&format)),
            "its format is {format}, and this rayfront reads up to {known}; use a newer release"
        );
        Ok(())
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub(super) fn attributes(&self) -> impl Iterator<Item = (String, &str)> {
        self.0.iter().map(|(name, value)| (format!("{PREFIX}{name}"), value.as_str()))
    }

    pub(super) fn from_attributes(attributes: impl Iterator<Item = (String, String)>) -> Self {
        let ours = |(name, value): (String, _)| Some((name.strip_prefix(PREFIX)?.into(), value));
        Self(attributes.filter_map(ours).collect())
    }
}
