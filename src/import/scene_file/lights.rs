//! Reads the entries of lights, and the profiles that they name.

use std::collections::HashMap;
use std::sync::Arc;

use toml::Spanned;

use super::Built;
use crate::import::{Resources, files, light_profile_from_bytes};
use crate::scene::{Light, LightProfile};
use crate::scene_file::WithSpan;
use crate::scene_file::light::LightEntry;

/// Those that have been read, by their names in the file.
#[derive(Default)]
pub(super) struct Profiles(HashMap<String, Arc<LightProfile>>);

impl Profiles {
    /// `base`, with whatever the entry gives.
    pub fn light(
        &mut self,
        entry: &Spanned<LightEntry>,
        base: &Light,
        resources: &Resources,
    ) -> Built<Light> {
        let profile = match &entry.get_ref().profile {
            Some(name) => Some(self.read(name.get_ref(), resources).span_of(name)?),
            None => None,
        };
        entry.get_ref().over(base, profile).span_of(entry)
    }

    fn read(&mut self, name: &str, resources: &Resources) -> crate::Result<Arc<LightProfile>> {
        if let Some(known) = self.0.get(name) {
            return Ok(known.clone());
        }
        let (path, bytes) = (files::local_path(name)?, files::fetch(resources, name)?);
        let beside = |relative: &str| resources(&files::beside(&path, relative));
        let profile = Arc::new(light_profile_from_bytes(name, &bytes, &beside)?);
        self.0.insert(name.into(), profile.clone());
        Ok(profile)
    }
}
