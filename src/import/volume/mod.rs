//! Volumes from OpenVDB, NanoVDB and NumPy files.

mod compression;
mod cursor;
mod medium;
mod nanovdb;
mod numpy;
mod openvdb;
mod openvdb_tree;
mod tree;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::DVec3;

pub(super) use medium::default_medium;

use super::{At, Imported, Options, extension_of, files, invalid, limits, on_demand, polygons};
use crate::error::{Error, Result, require};
use crate::scene::{Grid, Material, Part, VolumeGrids};
use crate::scene_file::entries::VolumeReading;

/// The usual names of each kind of grid, in lower case. The earliest is preferred.
pub(super) const DENSITY_NAMES: &[&str] = &["density", "density_noise", "smoke", "soot"];
/// Beside `flame`, Blender's caches may have an `emission` that marks where smoke flows in.
pub(super) const EMISSION_NAMES: &[&str] =
    &["flame", "flame_noise", "flames", "fire", "emission", "heat"];
pub(super) const TEMPERATURE_NAMES: &[&str] = &["temperature"];

/// A grid of numbers that has not been decoded.
struct StoredGrid<'a> {
    name: String,
    decode: Box<dyn Fn() -> Result<Grid> + 'a>,
}

impl StoredGrid<'_> {
    fn read(&self) -> Result<Grid> {
        (self.decode)().at(format_args!("the grid '{}'", self.name))
    }
}

/// What a file holds.
#[derive(Default)]
struct Contents<'a> {
    grids: Vec<StoredGrid<'a>>,
    /// The names of the grids of vectors, points and the like.
    skipped: Vec<String>,
    /// How many grids have each name.
    namesakes: HashMap<String, usize>,
}

impl<'a> Contents<'a> {
    fn of(name: &str, bytes: &'a [u8]) -> Result<Self> {
        files::check_is_content(bytes)?;
        match &*extension_of(name) {
            "vdb" => openvdb::contents(bytes),
            "nvdb" => nanovdb::contents(bytes),
            "npy" => numpy::array_contents(bytes),
            "npz" => numpy::archive_contents(bytes),
            _ => Err(invalid("a volume's file must end in .vdb, .nvdb, .npy or .npz")),
        }
    }

    /// The second grid with a name becomes `name[1]`, as in OpenVDB's tools.
    fn add(&mut self, name: String, decode: impl Fn() -> Result<Grid> + 'a) -> Result<()> {
        let earlier = self.namesakes.entry(name.clone()).or_default();
        let name = if *earlier == 0 { name } else { format!("{name}[{earlier}]") };
        *earlier += 1;
        self.grids.push(StoredGrid { name, decode: Box::new(decode) });
        limits::GRIDS.check(self.grids.len() + self.skipped.len())
    }

    fn skip(&mut self, name: String) -> Result<()> {
        self.skipped.push(name);
        limits::GRIDS.check(self.grids.len() + self.skipped.len())
    }

    fn names(&self) -> String {
        files::listed(&Vec::from_iter(self.grids.iter().map(|grid| grid.name.clone())))
    }

    /// The grid that was asked for, or else one with a usual name. An empty name asks for none.
    fn choose(&self, given: Option<&str>, usual: &[&str]) -> Result<Option<usize>> {
        let names = || self.grids.iter().map(|grid| &grid.name);
        let like = |name: &&str| names().position(|own| own.eq_ignore_ascii_case(name));
        match given {
            None => Ok(usual.iter().find_map(like)),
            Some("") => Ok(None),
            Some(name) => names().position(|own| own == name).map(Some).ok_or_else(|| {
                invalid(format!("it has no grid of numbers named '{name}', only {}", self.names()))
            }),
        }
    }
}

/// The grids of numbers whose names are `wanted`, in the file's order and its own coordinates. The
/// extension of `name` picks the format.
pub(super) fn read_grids(
    name: &str,
    bytes: &[u8],
    wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<(String, Grid)>> {
    let read = on_demand::volume(|| {
        let contents = Contents::of(name, bytes)?;
        let chosen = contents.grids.iter().filter(|grid| wanted(&grid.name));
        chosen.map(|grid| Ok((grid.name.clone(), grid.read()?))).collect()
    });
    read.map_err(|error| Error::in_file(name, error))
}

pub(super) fn import(
    name: &str,
    bytes: &[u8],
    options: &Options,
    reading: &VolumeReading,
) -> Result<Imported> {
    let (contents, mut imported) = (Contents::of(name, bytes)?, Imported::default());
    let grids = chosen_grids(&contents, reading, &mut imported)?;
    if grids.bounds().is_empty() {
        imported.warn("the volume is empty: it has no value above 0".into());
    } else if !reading.has_density {
        medium::warn_of_density(&grids, &mut imported);
    }
    let material = Material { name: "smoke".into(), ..Material::smoke(default_medium(&grids)) };
    let part = Part::volume(grids, imported.scene.add_material(material)?);
    polygons::place(vec![part], DVec3::ZERO, options, &mut imported)?;
    Ok(imported)
}

fn chosen_grids(
    contents: &Contents,
    reading: &VolumeReading,
    imported: &mut Imported,
) -> Result<VolumeGrids> {
    if contents.grids.is_empty() {
        return Err(invalid(match &*contents.skipped {
            [] => "it holds no grids".into(),
            others => format!("it holds no 3D grid of numbers, only {}", files::listed(others)),
        }));
    }
    let temperature = contents.choose(reading.names.temperature.as_deref(), TEMPERATURE_NAMES)?;
    let emission = contents.choose(reading.names.emission.as_deref(), EMISSION_NAMES)?;
    let mut density = contents.choose(reading.names.density.as_deref(), DENSITY_NAMES)?;
    if density.or(emission).or(temperature).is_none() {
        require!(reading.names.density.is_none(), "none of its grids is chosen");
        density = Some(0);
        if contents.grids.len() > 1 {
            imported.warn(format!(
                "the first of the grids {} is taken for the density; `density_grid` in a scene \
                 file's [[volume]] chooses another",
                contents.names()
            ));
        }
    }
    if let (Some(index), None) = (density, &reading.names.density) {
        let name = &contents.grids[index].name;
        if contents.namesakes.get(name).is_some_and(|&count| count > 1) {
            imported.warn(format!(
                "only the first grid named '{name}' is shown; `density_grid = \"{name}[1]\"` in a \
                 scene file's [[volume]] shows the next"
            ));
        }
    }

    let mut read = HashMap::new();
    for index in [density, emission, temperature].into_iter().flatten() {
        if let Entry::Vacant(entry) = read.entry(index) {
            entry.insert(Arc::new(contents.grids[index].read()?));
        }
    }
    let [density, emission, temperature] =
        [density, emission, temperature].map(|index| read.get(&index?).cloned());
    // Flames at 0 K would be black.
    let temperature = temperature.filter(|grid| grid.max_value() > 0.0 || emission.is_none());
    Ok(VolumeGrids { density, emission, temperature })
}

/// A name from a file, as a message can show it.
fn printable(name: &[u8]) -> String {
    const LONGEST: usize = 256;
    String::from_utf8_lossy(&name[..name.len().min(LONGEST)]).replace(char::is_control, "?")
}
