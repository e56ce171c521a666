//! Finds the volumes along a ray on the CPU, since ray queries do not see them.

use glam::{DAffine3, DVec3};

use crate::{Geometry, GridMedium, InstanceId, MaterialId, Scene, VolumeGrids};

const STEPS: u32 = 512;
/// A glow blocks no light. At its brightest it counts as this optical depth across its volume.
const GLOW_DEPTH: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    pub t_max: f64,
}

#[derive(Debug)]
pub struct VolumeHit {
    pub instance: InstanceId,
    pub material: MaterialId,
    pub t: f64,
}

/// Where the ray has passed through this optical depth, in each visible volume that is so thick. The
/// nearest comes first.
pub fn volumes_along(scene: &Scene, ray: Ray, optical_depth: f64) -> Vec<VolumeHit> {
    let mut hits = Vec::new();
    for (id, instance) in scene.seen_instances() {
        let Geometry::Mesh(mesh) = instance.geometry else { continue };
        for (index, part) in scene.mesh(mesh).parts().iter().enumerate() {
            let Some(grids) = part.grids() else { continue };
            let material = scene.rendered_materials(id)[index];
            let medium = scene.material(material).grid_medium.unwrap_or_default();
            let t = march(grids, &medium, &instance.transform, ray, optical_depth);
            hits.extend(t.map(|t| VolumeHit { instance: id, material, t }));
        }
    }
    hits.sort_by(|one, other| one.t.total_cmp(&other.t));
    hits
}

fn march(
    grids: &VolumeGrids,
    medium: &GridMedium,
    to_world: &DAffine3,
    ray: Ray,
    optical_depth: f64,
) -> Option<f64> {
    let (back, bounds) = (to_world.inverse(), grids.bounds());
    let (origin, direction) =
        (back.transform_point3(ray.origin), back.transform_vector3(ray.direction));
    let [one, other] = [bounds.min, bounds.max].map(|corner| (corner - origin) / direction);
    let (near, far) =
        (one.min(other).max_element().max(0.0), one.max(other).min_element().min(ray.t_max));
    if bounds.is_empty() || !back.is_finite() || near >= far {
        return None;
    }
    // Both are for each unit of t.
    let extinction = f64::from(medium.density.element_sum() / 3.0) * ray.direction.length();
    let glow_weight = GLOW_DEPTH * direction.length() / bounds.size().length();
    let glow =
        grids.glow().filter(|own| own.max_value() > 0.0 && medium.emission.max_element() > 0.0);

    let (step, mut passed) = ((far - near) / f64::from(STEPS), 0.0);
    (0..STEPS).map(|index| near + step * (f64::from(index) + 0.5)).find(|t| {
        let point = origin + direction * t;
        let density = grids.density.as_ref().map_or(0.0, |own| own.value_at(point));
        let brightness = glow.map_or(0.0, |own| own.value_at(point) / own.max_value());
        passed += step * (extinction * f64::from(density) + glow_weight * f64::from(brightness));
        passed >= optical_depth
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, Instance, Material, Mesh, Part};

    #[test]
    fn a_ray_stops_at_the_optical_depth_in_the_worlds_metres() {
        let mut scene = Scene::new();
        let grid = Grid::new([4; 3], &[0.25; 64], DAffine3::IDENTITY).unwrap();
        let material = scene.add_material(Material::default()).unwrap();
        let part = Part::volume(VolumeGrids::of_density(grid), material);
        let mesh = Geometry::Mesh(scene.add_mesh(Mesh::new(vec![part]).unwrap()).unwrap());
        let id = scene.add_instance(Instance::new(mesh, DAffine3::from_scale(DVec3::splat(2.0))));
        // The voxels fill the cube from -1 to 7, so the optical depth is 1 at x = 3.
        let ray = Ray { origin: DVec3::new(-5.0, 3.0, 3.0), direction: DVec3::X * 4.0, t_max: 9.0 };
        let found =
            |scene: &Scene, ray, depth| volumes_along(scene, ray, depth).first().map(|hit| hit.t);
        assert!((found(&scene, ray, 1.0).unwrap() - 2.0).abs() < 0.01);
        assert_eq!(found(&scene, ray, 2.1), None);
        assert_eq!(found(&scene, Ray { t_max: 1.9, ..ray }, 1.0), None);
        assert_eq!(found(&scene, Ray { direction: -ray.direction, ..ray }, 0.01), None);
        scene.set_instance_hidden(id.unwrap(), true).unwrap();
        assert_eq!(found(&scene, ray, 1.0), None);
    }
}
