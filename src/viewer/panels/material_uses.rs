//! Finds the kinds of geometry that a material is on, which decide the rows that it needs.

use egui::Ui;

use crate::{Geometry, MaterialId, Part, Scene};

#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// Triangles, points or shapes.
    pub surfaces: bool,
    pub curves: bool,
    /// Those that any of its volumes has.
    pub grids: Option<Grids>,
}

#[derive(Clone, Copy, Default)]
pub struct Grids {
    pub density: bool,
    pub emission: bool,
    pub temperature: bool,
}

impl Uses {
    /// It is kept, since a search of a large scene would take a while in every frame.
    pub fn of(ui: &Ui, scene: &Scene, id: MaterialId) -> Self {
        let slot = egui::Id::unique("material uses");
        let key = (id, scene.revisions.instances, scene.revisions.meshes);
        let kept = ui.data(|data| data.get_temp::<((MaterialId, u64, u64), Self)>(slot));
        let kept = kept.filter(|(known, _)| *known == key);
        let uses = kept.map_or_else(|| Self::search(scene, id), |(_, uses)| uses);
        ui.data_mut(|data| data.insert_temp(slot, (key, uses)));
        if uses.surfaces || uses.curves || uses.grids.is_some() {
            return uses;
        }
        // One that nothing has shows what it was made for.
        let material = scene.material(id);
        let all = Grids { density: true, emission: true, temperature: true };
        let (curves, grids) = (material.hair.is_some(), material.grid_medium.map(|_| all));
        Self { surfaces: !curves && grids.is_none(), curves, grids }
    }

    pub fn is_only_volumes(&self) -> bool {
        !self.surfaces && !self.curves
    }

    fn search(scene: &Scene, wanted: MaterialId) -> Self {
        let mut uses = Self::default();
        for (id, instance) in scene.instances() {
            let materials = scene.rendered_materials(id).into_iter().enumerate();
            for (part, _) in materials.filter(|&(_, own)| own == wanted) {
                match instance.geometry {
                    Geometry::Mesh(mesh) => uses.add(&scene.mesh(mesh).parts()[part]),
                    Geometry::Shape(..) => uses.surfaces = true,
                }
            }
        }
        uses
    }

    fn add(&mut self, part: &Part) {
        match part.grids() {
            Some(own) => {
                let grids = self.grids.get_or_insert_default();
                grids.density |= own.density.is_some();
                grids.emission |= own.emission.is_some();
                grids.temperature |= own.temperature.is_some();
            }
            None if part.is_curves() => self.curves = true,
            None => self.surfaces = true,
        }
    }
}
