//! Gives shapes their materials, and gathers them into objects and instances.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DAffine3, Vec3};

use super::shapes::{self, ShapeGeometry};
use super::syntax::Parameters;
use super::{GraphicsState, SceneBuilder};
use crate::error::Result;
use crate::import::text::quoted;
use crate::import::{At, invalid, limits};
use crate::scene::{Geometry, Instance, MaterialId, Mesh, Part, Scene, Shape, TextureSlot};

/// Everything that decides a shape's material. Shapes with equal keys share one.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct MaterialKey {
    material: usize,
    area_light: Option<usize>,
    medium: Option<usize>,
    /// The alpha texture's name, and the bits of its factor.
    alpha: Option<(String, u32)>,
    /// The bits of the factor that gives the area light its power.
    emission_scale: u32,
}

enum PendingGeometry {
    Parts(Vec<Part>),
    Sphere(f32, MaterialId),
}

struct PendingInstance {
    geometry: PendingGeometry,
    transform: DAffine3,
    is_curves: bool,
}

#[derive(Default)]
pub(super) struct World {
    pending: Vec<PendingInstance>,
    /// The object that is being defined: its name, and where its pieces start.
    open_object: Option<(String, usize)>,
    /// Each object's index in `objects`. It gets one when it is first mentioned.
    names: HashMap<String, usize>,
    objects: Vec<Option<Vec<(Geometry, DAffine3)>>>,
    /// Each `ObjectInstance`. They become instances at the end, when their total can be checked.
    placements: Vec<(usize, DAffine3)>,
}

impl World {
    pub fn add_shape(
        &mut self,
        kind: &str,
        given: &Parameters,
        state: &GraphicsState,
        builder: &mut SceneBuilder,
    ) -> Result<()> {
        let Some((geometry, inner)) = builder.shape(kind, given, state.is_reversed)? else {
            return Ok(());
        };
        let transform = state.transform * inner;
        let Some(material) = builder.shape_material(&geometry, &transform, given, state)? else {
            return Ok(());
        };
        let mut part = match geometry {
            ShapeGeometry::Triangles(part) => Part { material, ..*part },
            ShapeGeometry::Sphere(radius) => {
                Shape::Sphere { radius }.validate()?;
                self.pending.push(PendingInstance {
                    geometry: PendingGeometry::Sphere(radius, material),
                    transform,
                    is_curves: false,
                });
                return Ok(());
            }
        };
        if part.uvs[0].is_empty() && !builder.imported.scene.material(material).textures.is_empty()
        {
            shapes::add_default_uvs(&mut part);
        }

        // Merging an object's shapes, or a run of curves, can save millions of instances.
        let is_curves = kind == "curve";
        let start = self.open_object.as_ref().map(|object| object.1);
        if let Some(last) = self.pending[start.unwrap_or(0)..].last_mut()
            && let PendingGeometry::Parts(parts) = &mut last.geometry
            && last.transform == transform
            && last.is_curves == is_curves
            && (is_curves || start.is_some())
        {
            match parts.last_mut().filter(|hair| is_curves && hair.material == material) {
                Some(hair) => append(hair, part),
                None => parts.push(part),
            }
        } else {
            self.pending.push(PendingInstance {
                geometry: PendingGeometry::Parts(vec![part]),
                transform,
                is_curves,
            });
        }
        Ok(())
    }

    pub fn begin_object(&mut self, name: &str) -> Result<()> {
        match self.open_object.replace((name.into(), self.pending.len())) {
            Some((open, _)) => Err(invalid(format!("the object {} has not ended", quoted(&open)))),
            None => Ok(()),
        }
    }

    pub fn end_object(&mut self, scene: &mut Scene) -> Result<()> {
        let (name, start) =
            self.open_object.take().ok_or_else(|| invalid("no object has begun"))?;
        let index = self.index_of(&name);
        self.objects[index] = Some(geometries(self.pending.split_off(start), scene)?);
        Ok(())
    }

    pub fn place_object(&mut self, name: &str, transform: DAffine3) -> Result<()> {
        if self.open_object.is_some() {
            return Err(invalid("an object cannot hold instances"));
        }
        let index = self.index_of(name);
        self.placements.push((index, transform));
        limits::INSTANCES.check(self.placements.len())
    }

    fn index_of(&mut self, name: &str) -> usize {
        let index = *self.names.entry(name.into()).or_insert(self.objects.len());
        self.objects.resize(self.names.len(), None);
        index
    }

    /// `axes` transforms the file's world space to rayfront's.
    pub fn finish(self, axes: DAffine3, scene: &mut Scene) -> Result<()> {
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|(_, index)| **index);
        let loose = geometries(self.pending, scene)?;
        let mut placed = vec![("", &loose, DAffine3::IDENTITY)];
        for &(index, transform) in &self.placements {
            let name = names[index].0;
            let object = self.objects[index].as_ref();
            let object =
                object.ok_or_else(|| invalid(format!("there is no object {}", quoted(name))))?;
            placed.push((name, object, transform));
        }
        limits::INSTANCES
            .check(placed.iter().map(|(_, object, _)| object.len() as u64).sum::<u64>())?;
        for (name, object, outer) in placed {
            for &(geometry, inner) in object {
                let instance =
                    Instance { name: name.into(), geometry, transform: axes * outer * inner };
                scene.add_instance(instance).at("a shape")?;
            }
        }
        Ok(())
    }
}

fn append(whole: &mut Part, part: Part) {
    let first = whole.positions.len() as u32;
    whole
        .triangles
        .extend(part.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    whole.positions.extend(part.positions);
    whole.normals.extend(part.normals);
    whole.uvs[0].extend(&part.uvs[0]);
}

fn geometries(
    pending: Vec<PendingInstance>,
    scene: &mut Scene,
) -> Result<Vec<(Geometry, DAffine3)>> {
    let add = |PendingInstance { geometry, transform, .. }| {
        let geometry = match geometry {
            PendingGeometry::Parts(parts) => Geometry::Mesh(scene.add_mesh(Mesh::new(parts)?)?),
            PendingGeometry::Sphere(radius, material) => {
                Geometry::Shape(Shape::Sphere { radius }, material)
            }
        };
        Ok((geometry, transform))
    };
    pending.into_iter().map(add).collect()
}

impl SceneBuilder<'_> {
    /// None for an invisible shape: a medium boundary with no medium and no emission.
    fn shape_material(
        &mut self,
        geometry: &ShapeGeometry,
        transform: &DAffine3,
        given: &Parameters,
        state: &GraphicsState,
    ) -> Result<Option<MaterialId>> {
        let area_light = state.area_light.map(|index| self.area_lights[index].clone());
        let scale = area_light.as_ref().and_then(|area_light| {
            let sides = if area_light.is_two_sided { 2.0 } else { 1.0 };
            Some(f64::from(area_light.power?) / (PI * sides * geometry.area(transform)).max(1e-20))
        });
        let scale = scale.unwrap_or(1.0) as f32;
        let alpha = self.input(given, "alpha")?;
        let alpha_key = alpha.as_ref().map(|alpha| {
            (given.word("alpha").unwrap_or_default().to_owned(), alpha.factor.y.to_bits())
        });
        let key = MaterialKey {
            material: state.material,
            area_light: state.area_light,
            medium: state.medium,
            alpha: alpha_key,
            emission_scale: scale.to_bits(),
        };
        if let Some(&known) = self.material_ids.get(&key) {
            return Ok(known);
        }

        let pending = self.materials[state.material].clone();
        let medium = state.medium.and_then(|index| self.media[index]);
        let is_empty_boundary = pending.is_interface && medium.is_none();
        let mut material = self.complete(pending, alpha)?;
        if material.volume.is_some() {
            material.volume = medium.or(material.volume);
        }
        let is_seen = !is_empty_boundary || area_light.is_some();
        if let Some(area_light) = area_light {
            material.emission = (area_light.radiance * scale).min(Vec3::splat(1e18));
            material.double_sided = area_light.is_two_sided;
            self.add_colour_map(&mut material, TextureSlot::Emission, area_light.map, None)?;
            if material.alpha == 0.0 {
                // pbrt hides such a lamp and keeps its light.
                self.warn("lamps with an alpha of 0 are visible".into());
                material.alpha = 1.0;
            }
        }
        let id = is_seen.then(|| self.imported.scene.add_material(material)).transpose()?;
        self.material_ids.insert(key, id);
        Ok(id)
    }
}
