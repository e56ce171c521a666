//! The options as notes in an image's metadata. Parts, checkpoints and finished frames are compared
//! by these, so a note's name and form are part of their stored format.

use crate::image::Metadata;
use crate::import::Imported;
use crate::lighting::Sky;
use crate::options::{EnvironmentChoice, OptionGroup, OptionInfo, RenderOptions};
use crate::scene::Scene;
use crate::settings::Up;

impl Imported {
    /// Notes what the default lighting has chosen where no option says it, so that samples which were
    /// lit otherwise are never mixed in.
    pub(super) fn note_lighting(&self, sky: &Sky, metadata: &mut Metadata) {
        let is_from_file = self.origin.sky().is_some_and(|own| own.strength == sky.strength);
        if sky.strength != 1.0 && !is_from_file {
            metadata.note("env-strength", sky.strength);
        }
        if sky.passes_backs() {
            metadata.note("env-passes-backs", "yes");
        }
    }
}

impl RenderOptions {
    /// Notes each option that is set, by its flag. `StoppingCriteria::metadata` later replaces those
    /// that it knows with the values in force.
    pub(super) fn note(&self, scene: &Scene, metadata: &mut Metadata) {
        for option in self.given().filter(|option| self.is_noted(option)) {
            let name = if option.name() == "scene" { "gltf-scene".into() } else { option.flag() };
            let text = self.special_note(option, scene).or_else(|| option.get(self));
            metadata.note(&name, text.unwrap_or_default());
        }
        scene.smoothing().inspect(|angles| metadata.note("smooth", angles));
    }

    fn is_noted(&self, option: &OptionInfo) -> bool {
        match (option.group(), option.name()) {
            // The camera and the frame that result from them are noted.
            (OptionGroup::Camera | OptionGroup::Frames, _) => false,
            // These change no sample, but a part hands them on to the merge.
            (OptionGroup::Output, _) => self.sample_range.is_some(),
            // What comes of glass is noted where it matters.
            (_, "traversal" | "opaque_glass") => false,
            // They are all in the note of `edges`.
            (_, "edge_width" | "edge_angle" | "edge_colour") => false,
            // What it did to the meshes is noted, since it also has a default for some.
            (_, "smooth") => false,
            (_, "up") => self.up != Some(Up::Y),
            _ => !option.is_switch() || option.get(self).as_deref() == Some("yes"),
        }
    }

    /// For the notes that are not spelt as their flags are.
    fn special_note(&self, option: &OptionInfo, scene: &Scene) -> Option<String> {
        let degrees = |radians: f32| format!("{:.3}", radians.to_degrees());
        Some(match (option.name(), &self.env) {
            ("env", Some(EnvironmentChoice::Constant(radiance))) => radiance.to_string(),
            ("env", Some(EnvironmentChoice::Map(_))) => {
                let pixels = scene.environment().map.as_ref()?.pixels();
                format!("{:08x}", crc32fast::hash(bytemuck::cast_slice(pixels)))
            }
            ("sun", _) => self.sun?.map(|angle| degrees(angle.to_radians() as f32)).join(","),
            ("light_angle", _) => degrees(self.light_angle?.to_radians()),
            _ => return None,
        })
    }

    /// The options that decide how [`PartialRenders`](crate::PartialRenders) with this metadata are
    /// to be denoised and written.
    pub fn of_parts(metadata: &Metadata) -> Self {
        let mut options = Self::default();
        let applies =
            |option: &&OptionInfo| option.group() == OptionGroup::Output || option.name() == "mode";
        for option in Self::ALL.iter().filter(applies) {
            // A value from a later release is left to the default.
            let _ = metadata.get(&option.flag()).map(|text| option.set(&mut options, text));
        }
        options
    }
}
