//! Gives shapes their materials, and gathers them into objects and instances.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DAffine3, Vec3};

use super::shapes::{self, Form};
use super::syntax::Parameters;
use super::{State, Workshop};
use crate::error::Result;
use crate::import::text::quoted;
use crate::import::{At, invalid, limits};
use crate::scene::{Geometry, Instance, MaterialId, Mesh, Part, Scene, Shape, TextureSlot};

/// All that decides a shape's material: the finish, glow and medium, and the bits of its alpha and
/// of the scale that gives its glow's power.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Dress(usize, Option<usize>, Option<usize>, Option<(String, u32)>, u32);

enum Body {
    Parts(Vec<Part>),
    Sphere(f32, MaterialId),
}

struct Piece {
    body: Body,
    transform: DAffine3,
    is_curves: bool,
}

#[derive(Default)]
pub(super) struct World {
    pieces: Vec<Piece>,
    /// The object that is being defined: its name, and where its pieces start.
    open_object: Option<(String, usize)>,
    /// Their names, in the order in which they were first mentioned, index `objects`.
    names: HashMap<String, usize>,
    objects: Vec<Option<Vec<(Geometry, DAffine3)>>>,
    /// They are expanded last, once their total is known.
    placements: Vec<(usize, DAffine3)>,
}

impl World {
    pub fn add_shape(
        &mut self,
        kind: &str,
        given: &Parameters,
        state: &State,
        workshop: &mut Workshop,
    ) -> Result<()> {
        let Some((form, inner)) = workshop.shape(kind, given, state.is_reversed)? else {
            return Ok(());
        };
        let transform = state.transform * inner;
        let Some(material) = workshop.dress(&form, &transform, given, state)? else {
            return Ok(());
        };
        let mut part = match form {
            Form::Triangles(part) => Part { material, ..*part },
            Form::Sphere(radius) => {
                Shape::Sphere { radius }.validate()?;
                self.pieces.push(Piece {
                    body: Body::Sphere(radius, material),
                    transform,
                    is_curves: false,
                });
                return Ok(());
            }
        };
        if part.uvs[0].is_empty() && !workshop.imported.scene.material(material).textures.is_empty()
        {
            shapes::give_default_uvs(&mut part);
        }

        // One mesh for an object or a head of hair saves millions of instances.
        let is_curves = kind == "curve";
        let start = self.open_object.as_ref().map(|object| object.1);
        if let Some(last) = self.pieces[start.unwrap_or(0)..].last_mut()
            && let Body::Parts(parts) = &mut last.body
            && last.transform == transform
            && last.is_curves == is_curves
            && (is_curves || start.is_some())
        {
            match parts.last_mut().filter(|hair| is_curves && hair.material == material) {
                Some(hair) => append(hair, part),
                None => parts.push(part),
            }
        } else {
            self.pieces.push(Piece { body: Body::Parts(vec![part]), transform, is_curves });
        }
        Ok(())
    }

    pub fn begin_object(&mut self, name: &str) -> Result<()> {
        match self.open_object.replace((name.into(), self.pieces.len())) {
            Some((open, _)) => Err(invalid(format!("the object {} has not ended", quoted(&open)))),
            None => Ok(()),
        }
    }

    pub fn end_object(&mut self, scene: &mut Scene) -> Result<()> {
        let (name, start) =
            self.open_object.take().ok_or_else(|| invalid("no object has begun"))?;
        let index = self.index_of(&name);
        self.objects[index] = Some(geometries(self.pieces.split_off(start), scene)?);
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

    /// `axes` leads from the file's world to ours.
    pub fn finish(self, axes: DAffine3, scene: &mut Scene) -> Result<()> {
        let mut names: Vec<_> = self.names.iter().collect();
        names.sort_by_key(|(_, index)| **index);
        let loose = geometries(self.pieces, scene)?;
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

fn geometries(pieces: Vec<Piece>, scene: &mut Scene) -> Result<Vec<(Geometry, DAffine3)>> {
    let add = |Piece { body, transform, .. }| {
        let geometry = match body {
            Body::Parts(parts) => Geometry::Mesh(scene.add_mesh(Mesh::new(parts)?)?),
            Body::Sphere(radius, material) => Geometry::Shape(Shape::Sphere { radius }, material),
        };
        Ok((geometry, transform))
    };
    pieces.into_iter().map(add).collect()
}

impl Workshop<'_> {
    /// None for a shape that nothing can see.
    fn dress(
        &mut self,
        form: &Form,
        transform: &DAffine3,
        given: &Parameters,
        state: &State,
    ) -> Result<Option<MaterialId>> {
        let glow = state.glow.map(|index| self.glows[index].clone());
        let scale = glow.as_ref().and_then(|glow| {
            let sides = if glow.is_two_sided { 2.0 } else { 1.0 };
            Some(f64::from(glow.power?) / (PI * sides * form.area(transform)).max(1e-20))
        });
        let scale = scale.unwrap_or(1.0) as f32;
        let alpha = self.input(given, "alpha")?;
        let alpha_key = alpha.as_ref().map(|alpha| {
            (given.word("alpha").unwrap_or_default().to_owned(), alpha.factor.y.to_bits())
        });
        let key = Dress(state.finish, state.glow, state.medium, alpha_key, scale.to_bits());
        if let Some(&known) = self.dressed.get(&key) {
            return Ok(known);
        }

        let finish = self.finishes[state.finish].clone();
        let medium = state.medium.and_then(|index| self.media[index]);
        let is_empty_boundary = finish.is_interface && medium.is_none();
        let mut material = self.complete(finish, alpha)?;
        if material.volume.is_some() {
            material.volume = medium.or(material.volume);
        }
        let is_seen = !is_empty_boundary || glow.is_some();
        if let Some(glow) = glow {
            material.emission = (glow.radiance * scale).min(Vec3::splat(1e18));
            material.double_sided = glow.is_two_sided;
            self.add_colour_map(&mut material, TextureSlot::Emission, glow.map, None)?;
            if material.alpha == 0.0 {
                // pbrt hides such a lamp and keeps its light.
                self.warn("lamps with an alpha of 0 are visible".into());
                material.alpha = 1.0;
            }
        }
        let id = is_seen.then(|| self.imported.scene.add_material(material)).transpose()?;
        self.dressed.insert(key, id);
        Ok(id)
    }
}
