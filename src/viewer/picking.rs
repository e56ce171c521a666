//! Finds what is under a click, and selects it, focuses on it or orbits around it.

use glam::{DVec2, DVec3};

use super::document::Document;
use super::history::Change;
use super::navigation::unproject;
use crate::document::Item;
use crate::{Camera, Geometry, Hit, InstanceId, MaterialId, Scene, SceneDocument, Viewport};

#[derive(Clone, Copy)]
pub enum PickPurpose {
    /// With `toggles`, what is hit joins or leaves the selection.
    Select {
        toggles: bool,
    },
    Focus,
    SetPivot,
}

pub struct Pick {
    purpose: PickPurpose,
    hit: Hit,
    point: DVec3,
}

/// Casts a ray through `place`, which is measured from the picture's centre in picture heights.
/// It gives none if the device fails.
pub fn pick(
    viewport: &Viewport,
    camera: &Camera,
    place: DVec2,
    purpose: PickPurpose,
) -> impl Future<Output = Option<Pick>> + use<> {
    // The direction is scaled so that a hit's t is its depth.
    let [origin, ahead] = [0.0, 1.0].map(|depth| unproject(camera, place, depth));
    let query = viewport.pick(origin, ahead - origin);
    async move {
        let hit = query.await.ok()?;
        Some(Pick { purpose, hit, point: origin + (ahead - origin) * f64::from(hit.t) })
    }
}

impl Pick {
    pub fn apply(self, document: &mut Document) -> crate::Result<()> {
        let Self { purpose, hit, point } = self;
        match purpose {
            PickPurpose::Select { toggles } => {
                // A cut mesh numbers its triangles anew, and its caps' paint is not the document's.
                let edited @ SceneDocument { scene, render, .. } = document.history.current();
                let (id, material) = surface_at(&*render.remains_of(scene)?, hit).unzip();
                document.selection.click(id.map(|id| edited.listed_as(Item::Object(id))), toggles);
                document.selection.material = material.flatten();
                document.selection.keep_existing(edited);
            }
            _ if hit.is_miss() => {}
            PickPurpose::SetPivot => {
                document.navigate(|navigator, camera| navigator.centre_on(camera, point))
            }
            PickPurpose::Focus => document.change(Change::Camera, |edited| {
                edited.camera.focus_distance = hit.t;
                // A pinhole camera is sharp everywhere, so open the lens to show the focus.
                if edited.camera.aperture_radius == 0.0 {
                    edited.camera.aperture_radius = 0.01 * hit.t;
                }
                Ok(())
            })?,
        }
        Ok(())
    }
}

/// The instance that was hit, with the material of the triangle or point that was hit.
fn surface_at(scene: &Scene, hit: Hit) -> Option<(InstanceId, Option<MaterialId>)> {
    // The ground is not in the edited scene.
    let id = hit.instance_id()?;
    let instance = scene.try_instance(id).ok()?;
    let mut primitives = 0;
    let part = match instance.geometry {
        Geometry::Mesh(mesh) => scene.mesh(mesh).parts().iter().position(|part| {
            primitives += part.primitive_count();
            (hit.primitive as usize) < primitives
        }),
        _ => None,
    };
    Some((id, part.map(|part| scene.rendered_materials(id)[part])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_selects_the_material_that_is_rendered() {
        let mut scene = Scene::demo();
        let (id, _) = scene.instances().find(|(_, instance)| instance.name == "Knot").unwrap();
        let own = scene.add_material(crate::Material::default()).unwrap();
        scene.set_material_overrides(id, &[Some(own)]).unwrap();
        let hit = Hit { instance: id.index() as u32, ..bytemuck::Zeroable::zeroed() };
        assert_eq!(surface_at(&scene, hit), Some((id, Some(own))));
    }
}
