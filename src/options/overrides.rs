//! Options that take the place of a file's own.

use super::{OptionGroup, OptionInfo, RenderOptions};
use crate::error::Result;

/// Together these say when to stop, so they are overridden together: `--spp` alone then takes exactly
/// that many samples, whatever the file says.
const STOPPING: [&str; 3] = ["spp", "time", "noise"];

/// Changes to the options that a file asks for, such as a command line's flags. Unlike plain
/// [`RenderOptions`], which convert into it, it can also unset an option.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    values: RenderOptions,
    /// The options that are to return to their defaults.
    unset: Vec<&'static str>,
}

impl From<RenderOptions> for Overrides {
    fn from(values: RenderOptions) -> Self {
        Self { values, unset: Vec::new() }
    }
}

impl Overrides {
    /// Sets an option from text; see [`OptionInfo::set`].
    pub fn set(&mut self, option: &OptionInfo, text: &str) -> Result<()> {
        option.set(&mut self.values, text)?;
        if option.get(&self.values).is_none() {
            self.unset(option);
        }
        Ok(())
    }

    /// Returns an option to its default, whatever the file says.
    pub fn unset(&mut self, option: &OptionInfo) {
        option.unset(&mut self.values);
        self.unset.push(option.name);
    }

    /// Leaves an option as the file has it.
    pub fn forget(&mut self, option: &OptionInfo) {
        option.unset(&mut self.values);
        self.unset.retain(|name| *name != option.name);
    }

    /// The same changes, which also drop what a scene file asks only of its pictures: their size,
    /// exposure, tone curve, section and so on. Its camera stays, since a studio turns with that.
    pub fn for_baking(mut self) -> Self {
        for option in RenderOptions::ALL {
            let is_for_pictures = ["size", "exposure", "tone"].contains(&option.name)
                || !(option.applies_to_baking() || option.group == OptionGroup::Camera);
            if is_for_pictures && option.get(&self.values).is_none() {
                self.unset(option);
            }
        }
        self
    }

    /// The options that it sets.
    pub fn values(&self) -> &RenderOptions {
        &self.values
    }

    /// A file's options with these changes. Those of the file's that conflict with a change are
    /// dropped, and so are its `spp`, `time` and `noise` if any of the three is set here.
    pub fn over(&self, file: &RenderOptions) -> RenderOptions {
        let mut options = file.clone();
        let is_stopping = |option: &&OptionInfo| STOPPING.contains(&option.name);
        if self.values.given().any(|option| is_stopping(&option)) {
            RenderOptions::ALL
                .iter()
                .filter(is_stopping)
                .for_each(|other| other.unset(&mut options));
        }
        self.edit(&mut options);
        options
    }

    /// These changes on top of earlier ones.
    pub(crate) fn after(&self, earlier: &Self) -> Self {
        Self { values: self.over(&earlier.values), unset: [&*earlier.unset, &*self.unset].concat() }
    }

    /// Makes each change by itself, dropping only what conflicts with it.
    pub(crate) fn edit(&self, options: &mut RenderOptions) {
        for option in RenderOptions::ALL {
            let is_changed =
                option.get(&self.values).is_some() || self.unset.contains(&option.name);
            let excludes =
                |other: &OptionInfo| other.conflicts_with(option) && !other.is_off(&self.values);
            if is_changed || self.values.given().any(excludes) {
                (option.copy)(&self.values, options);
            }
        }
    }
}
