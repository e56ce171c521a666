//! 3MF, with its materials, production and beam lattice extensions, and what slicers add to it.

mod build;
mod groups;
mod lattice;
mod layers;
mod materials;
mod mesh;
mod model;
mod models;
mod package;
mod painting;
mod slicer;
mod xml;

use package::Package;
use slicer::{Plate, Project};

use super::{Imported, Options, gltf};
use crate::error::Result;

pub(super) fn import(bytes: &[u8], options: &Options) -> Result<Imported> {
    let package = Package::open(bytes)?;
    let mut imported = Imported::default();
    let models = package.models()?;
    let project = Project::read(&package, &mut imported);
    let plate = chosen_plate(&project.plates, options, &mut imported)?;
    build::place(&models, &project, plate, &|path| package.read(path), &mut imported)?;
    Ok(imported)
}

/// Several plates are scenes, after one that shows them all. So plate 1 is scene 1.
fn chosen_plate<'a>(
    plates: &'a [Plate],
    options: &Options,
    imported: &mut Imported,
) -> Result<Option<&'a Plate>> {
    if plates.len() < 2 {
        return Ok(None);
    }
    let names = (1..).zip(plates).map(|(number, plate)| match &*plate.name {
        "" => format!("Plate {number}"),
        name => name.into(),
    });
    imported.scenes = ["All plates".into()].into_iter().chain(names).collect();
    let Some(wanted) = &options.scene else { return Ok(None) };
    let index = gltf::choose("scene", wanted, imported.scenes.iter())?;
    Ok(index.checked_sub(1).map(|index| &plates[index]))
}
