//! The options that change how a model looks, whatever its format: its material, its glass, its
//! smoothing and the size of its points.

use std::collections::BTreeSet;

use super::{Imported, invalid, text};
use crate::error::Result;
use crate::options::{RenderOptions, preset_name};
use crate::scene::{Material, MaterialId, Scene};

/// The options that are read here.
pub(crate) const OPTIONS: [&str; 5] =
    ["material", "colour", "solid_glass", "smooth", "point_radius"];

/// In degrees. STL and 3MF files cannot hold normals, so their facets are no author's choice.
const STL_SMOOTHING: f32 = 30.0;
const MOST_NAMED: usize = 5;

impl Imported {
    /// For a model that was read from a file with this extension.
    pub(crate) fn set_appearance(
        &mut self,
        extension: &str,
        options: &RenderOptions,
    ) -> Result<()> {
        if options.material.is_some() || options.colour.is_some() {
            repaint(&mut self.scene, options)?;
            self.animation.iter_mut().for_each(|animation| animation.leave_materials());
        }
        options.point_radius.map(|metres| self.scene.set_point_radius(metres)).transpose()?;
        match options.solid_glass {
            // An animation finds a mesh's parts by their numbers.
            Some(true) => {
                self.has_solidified = self.scene.make_glass_solid(self.animation.is_none())?
            }
            // In pbrt, thin glass is a material that its author asked for by name.
            None if extension != "pbrt" => self.hollow_glass = self.scene.hollow_glass(),
            _ => {}
        }
        let has_no_normals = matches!(extension, "3mf" | "stl");
        if let Some(degrees) = options.smooth.or(has_no_normals.then_some(STL_SMOOTHING)) {
            self.scene.smooth(degrees);
        }
        Ok(())
    }

    /// Leaves out the glass that a scene file has since changed, replaced or hidden.
    pub(super) fn warn_of_hollow_glass(&mut self) {
        let (scene, hollow) = (&self.scene, &self.hollow_glass);
        if hollow.is_empty() {
            return;
        }
        let shown = scene.visible_instances().flat_map(|(id, _)| scene.rendered_materials(id));
        let left: BTreeSet<MaterialId> =
            shown.filter(|id| hollow.contains(id) && scene.material(*id).is_thin_glass()).collect();
        let name = |&id: &MaterialId| match &*scene.material(id).name {
            "" => format!("#{}", id.index()),
            name => text::quoted(name),
        };
        let mut names = Vec::from_iter(left.iter().map(name).collect::<BTreeSet<_>>());
        let (noun, verb) = match names.len() {
            0 => return,
            1 => ("material", "is"),
            _ => ("materials", "are"),
        };
        if names.len() > MOST_NAMED {
            names.truncate(MOST_NAMED);
            names.push("others".into());
        }
        self.warn(format!(
            "the {noun} {} {verb} thin glass on a closed mesh, which bends no light; --solid-glass \
             makes such glass solid",
            names.join(", ")
        ));
    }

    /// For a checkpoint of the first release, which did not smooth STL files.
    pub(crate) fn undo_default_smoothing(&mut self) {
        if self.render.smooth.is_none() {
            self.scene.undo_smoothing();
        }
    }
}

/// Lamps and fog stay, so that a room is still lit, and a volume takes only the colour.
/// Each material keeps its name, by which a scene file may change it further.
fn repaint(scene: &mut Scene, options: &RenderOptions) -> Result<()> {
    let name = options.material.as_deref().map(preset_name).transpose().map_err(invalid)?;
    let preset = name.and_then(|name| Material::preset(&name));
    let is_kept = |own: &Material| own.is_lamp() || own.is_fog_boundary();
    let painted = |own: &Material| {
        let preset = preset.as_ref().filter(|_| own.grid_medium.is_none());
        let material = preset.map_or_else(|| own.clone(), |preset| preset.in_place_of(own));
        options.colour.into_iter().fold(material, Material::with_colour)
    };
    let changed = scene.materials().filter(|(_, own)| !is_kept(own));
    for (id, material) in changed.map(|(id, own)| (id, painted(own))).collect::<Vec<_>>() {
        scene.set_material(id, material)?;
    }
    scene.remove_vertex_colours();
    Ok(())
}
