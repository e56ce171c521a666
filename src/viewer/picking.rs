//! Finds what is under a click, and selects it, focuses on it or orbits around it.

use glam::DVec2;

use super::document::Document;
use super::history::Change;
use super::navigation::unproject;
use super::volume_picking::{Ray, volumes_along};
use crate::document::Item;
use crate::{Camera, Geometry, Hit, InstanceId, MaterialId, Scene, SceneDocument, Viewport};

/// The optical depths at which a click stops in a volume: one that can just be seen, to select it, and
/// one that hides half of what is behind it, to focus or orbit.
const FAINT: f64 = 0.05;
const THICK: f64 = std::f64::consts::LN_2;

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
    /// It ends at the hit.
    ray: Ray,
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
        let t_max = if hit.is_miss() { f64::INFINITY } else { hit.t.into() };
        Some(Pick { purpose, hit, ray: Ray { origin, direction: ahead - origin, t_max } })
    }
}

impl Pick {
    pub fn apply(self, document: &mut Document) -> crate::Result<()> {
        let Self { purpose, hit, ray } = self;
        if let PickPurpose::Select { toggles } = purpose {
            return self.select(document, toggles);
        }
        let volumes = volumes_along(&document.edited().scene, ray, THICK);
        let Some(depth) =
            volumes.first().map(|own| own.t).or((!hit.is_miss()).then_some(ray.t_max))
        else {
            return Ok(());
        };
        if let PickPurpose::SetPivot = purpose {
            let point = ray.origin + ray.direction * depth;
            document.navigate(|navigator, camera| navigator.centre_on(camera, point));
            return Ok(());
        }
        document.change(Change::Camera, |edited| {
            edited.camera.focus_distance = depth as f32;
            // A pinhole camera is sharp everywhere, so open the lens to show the focus.
            if edited.camera.aperture_radius == 0.0 {
                edited.camera.aperture_radius = 0.01 * depth as f32;
            }
            Ok(())
        })
    }

    /// A click on a volume that is selected goes on to what is in it or behind it.
    fn select(&self, document: &mut Document, toggles: bool) -> crate::Result<()> {
        let edited @ SceneDocument { scene, render, .. } = document.history.current();
        // A cut mesh numbers its triangles anew, and its caps' paint is not the document's.
        let scene = render.remains_of(scene)?;
        let volumes = volumes_along(&scene, self.ray, FAINT).into_iter();
        let volumes = volumes.map(|own| (own.instance, Some(own.material)));
        let all = volumes.chain(surface_at(&scene, self.hit));
        let all = Vec::from_iter(all.map(|(id, own)| (edited.listed_as(Item::Object(id)), own)));
        let selected = document.selection.only().filter(|_| !toggles);
        let passed = all.iter().rposition(|&(item, _)| Some(item) == selected);
        let next = passed.and_then(|index| all.get(index + 1)).or(all.first());
        let (item, material) = next.copied().unzip();
        document.selection.click(item, toggles);
        document.selection.material = material.flatten();
        document.selection.keep_existing(edited);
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
