//! 3MF, with its materials, production and beam lattice extensions, and what slicers add to it.

mod build;
mod groups;
mod lattice;
mod layers;
mod materials;
mod mesh;
mod model;
mod package;
mod painting;
mod slicer;
mod xml;

use package::Package;
use slicer::Project;

use super::{Imported, Options};
use crate::error::Result;

pub(super) fn import(bytes: &[u8], _: &Options) -> Result<Imported> {
    let package = Package::open(bytes)?;
    let mut imported = Imported::default();
    let models = package.models()?;
    let project = Project::read(&package, &mut imported);
    build::place(&models, &project, &|path| package.read(path), &mut imported)?;
    Ok(imported)
}
