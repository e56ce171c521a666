//! A `[[volume]]`, which is another way to write a `[[model]]` whose file holds grids.

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::entries::{ModelEntry, ObjectEntry, SceneFile, VolumeEntry};
use super::material::MaterialEntry;
use super::values::{Amount, Colour, unspanned};
use super::{Diagnostic, WithSpan};
use crate::scene::GridMedium;

const EXTENSIONS: [&str; 4] = ["npy", "npz", "nvdb", "vdb"];
/// The key of a volume's one material, and of its one object.
const ONLY: &str = "#0";

pub(crate) fn is_volume_file(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Which of a file's grids to read. None leaves it to their names, and an empty name chooses no grid.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct GridNames {
    pub density: Option<String>,
    pub emission: Option<String>,
    pub temperature: Option<String>,
}

/// What the importer needs to know of an entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct VolumeReading {
    pub names: GridNames,
    /// Whether the entry says how dense it is, so that the file's own density is no cause for a warning.
    pub has_density: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GridMediumEntry {
    density: Option<Colour>,
    albedo: Option<Colour>,
    anisotropy: Option<f32>,
    emission: Option<Colour>,
    emission_strength: Option<Amount>,
    temperature: Option<Amount>,
}

impl GridMediumEntry {
    pub fn over(&self, base: GridMedium) -> GridMedium {
        GridMedium {
            density: self.density.map_or(base.density, Into::into),
            albedo: self.albedo.map_or(base.albedo, Into::into),
            anisotropy: self.anisotropy.unwrap_or(base.anisotropy),
            emission: self.emission.map_or(base.emission, Into::into)
                * self.emission_strength.map_or(1.0, f32::from),
            temperature: self.temperature.map_or(base.temperature, Into::into),
        }
    }

    /// Adds the keys that turn `before` into `after`, or all of them if there was no medium before.
    pub fn record(&mut self, before: Option<GridMedium>, after: GridMedium) {
        macro_rules! record {
            ($($field:ident)*) => {$(
                if before.is_none_or(|before| before.$field != after.$field) {
                    self.$field = Some(after.$field.into());
                }
            )*};
        }
        record!(density albedo anisotropy emission temperature);
        self.emission_strength.take_if(|_| before.is_none_or(|was| was.emission != after.emission));
    }
}

/// A value of one kind of entry, with these fields and those that both kinds have taken from the other.
macro_rules! converted {
    ($from:ident => $kind:ident { $($fields:tt)* }) => {
        converted!($from => $kind { $($fields)* } name file up material only position rotation scale matrix
            visible_to_camera visible_in_reflections casts_shadows materials nodes objects)
    };
    ($from:ident => $kind:ident { $($fields:tt)* } $($shared:ident)+) => {
        $kind { $($shared: $from.$shared,)+ $($fields)* }
    };
}

impl VolumeEntry {
    fn into_model(self) -> Result<ModelEntry, &'static str> {
        let mut volume = self;
        let file = volume.file.as_ref().ok_or("a volume needs a `file`")?;
        if !is_volume_file(file.get_ref()) {
            return Err("a volume's file must end in .vdb, .nvdb, .npy or .npz");
        }
        let span = file.span();
        let Self { density, albedo, anisotropy, emission, emission_strength, temperature, .. } =
            volume;
        let medium = GridMediumEntry {
            density,
            albedo,
            anisotropy,
            emission,
            emission_strength,
            temperature,
        };
        if medium != GridMediumEntry::default() {
            if volume.material.is_some() {
                return Err("give either `material`, or keys such as `density` and `albedo`");
            }
            let plain = Spanned::new(span.clone(), MaterialEntry::default());
            let material = volume.materials.entry(ONLY.into()).or_insert(plain).get_mut();
            if material.grid_medium.replace(medium).is_some() {
                return Err("give either a `grid_medium`, or keys such as `density` and `albedo`");
            }
        }
        if volume.visible.is_some() {
            let plain = Spanned::new(span, ObjectEntry::default());
            volume.objects.entry(ONLY.into()).or_insert(plain).get_mut().visible = volume.visible;
        }
        let names = GridNames {
            density: volume.density_grid,
            emission: volume.emission_grid,
            temperature: volume.temperature_grid,
        };
        // Density goes by the world's metres, so a scale changes the look as it does.
        let has_density = density.is_some()
            || volume.material.is_some()
            || volume.scale.is_some()
            || volume.matrix.is_some();
        let reading = VolumeReading { names, has_density };
        Ok(converted!(volume => ModelEntry { volume: reading, ..ModelEntry::default() }))
    }

    fn of(mut model: ModelEntry) -> Self {
        // An entry by index is applied last, as the volume's own keys are.
        let key =
            model.materials.keys().min_by_key(|key| *key != ONLY).cloned().unwrap_or_default();
        let medium = model.materials.get_mut(&key).and_then(|own| own.get_mut().grid_medium.take());
        model.materials.retain(|_, own| *own.get_ref() != MaterialEntry::default());
        let GridMediumEntry {
            density,
            albedo,
            anisotropy,
            emission,
            emission_strength,
            temperature,
        } = medium.unwrap_or_default();

        let mut visible = None;
        model.objects.retain(|_, object| {
            visible = object.get_mut().visible.take();
            visible.is_none() || !object.get_ref().is_empty()
        });
        let names = model.volume.names;
        converted!(model => Self {
            density, albedo, anisotropy, emission, emission_strength, temperature, visible,
            density_grid: names.density,
            emission_grid: names.emission,
            temperature_grid: names.temperature,
        })
    }
}

impl SceneFile {
    /// Moves the volumes to the end of the models, which is how the rest of the crate sees them.
    pub(super) fn read_volumes_as_models(&mut self) -> Result<(), Diagnostic> {
        for entry in std::mem::take(&mut self.volume) {
            let model = entry.get_ref().clone().into_model().span_of(&entry)?;
            self.model.push(Spanned::new(entry.span(), model));
        }
        Ok(())
    }

    /// The reverse, for the models at the end whose files hold grids.
    pub fn write_models_as_volumes(&mut self) {
        let is_volume = |entry: &&Spanned<ModelEntry>| {
            entry.get_ref().file.as_ref().is_some_and(|file| is_volume_file(file.get_ref()))
        };
        let first = self.model.len() - self.model.iter().rev().take_while(is_volume).count();
        let volumes = self.model.drain(first..).map(|entry| VolumeEntry::of(entry.into_inner()));
        self.volume.extend(volumes.map(unspanned));
    }
}
