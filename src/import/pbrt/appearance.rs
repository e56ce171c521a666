//! Makes one of the scene's materials from a shape's material, area light, medium and alpha.

use glam::{DAffine3, Vec3};

use super::input::{MaterialInput, TextureKind};
use super::parameters::Parameters;
use super::shapes::{self, LocalShape, ShapeGeometry};
use super::{GraphicsState, SceneBuilder, curves, media};
use crate::error::Result;
use crate::scene::{AlphaMode, MaterialId, Texture, TextureSlot, Volume, Wrap};

/// A random walk under a surface takes many steps, which pbrt counts as one bounce.
const SUBSURFACE_BOUNCES: u32 = 256;

/// Everything that decides a shape's material. Shapes with equal keys share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialKey {
    pub material: usize,
    area_light: Option<usize>,
    /// The media on its two sides, unless they are the same.
    pub inside: Option<usize>,
    pub outside: Option<usize>,
    alpha: Alpha,
    /// The bits of the factor that gives the area light its power.
    emission_scale: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Alpha {
    /// The number's bits.
    Constant(u32),
    Texture {
        table: usize,
        index: usize,
    },
}

/// A material in the scene, and what it needs of its shapes.
#[derive(Clone, Copy)]
pub(super) struct Appearance {
    pub id: MaterialId,
    pub needs_uvs: bool,
    pub is_hair: bool,
    /// From the file's world space to the second set of texture coordinates.
    pub projection: Option<DAffine3>,
}

impl SceneBuilder<'_> {
    pub fn material_key(
        &mut self,
        shape: &LocalShape,
        given: &Parameters,
        state: &GraphicsState,
    ) -> Result<MaterialKey> {
        let alpha = match given.word("alpha") {
            Some(name) => {
                let table = self.texture_table(TextureKind::Float, name);
                Alpha::Texture { table, index: self.textures[table].index_of(name) }
            }
            None => Alpha::Constant(given.number_or("alpha", 1.0).to_bits()),
        };
        let face_area = state.area_light.and_then(|index| self.area_lights[index].face_area);
        let emission_scale = face_area.map_or(1.0, |wanted| {
            f64::from(wanted) / self.mean_face_area(shape, &state.transform).max(1e-20)
        });
        let is_boundary = state.inside_medium != state.outside_medium;
        Ok(MaterialKey {
            material: self.overridden_material(state.material, given)?,
            area_light: state.area_light,
            inside: state.inside_medium.filter(|_| is_boundary),
            outside: state.outside_medium.filter(|_| is_boundary),
            alpha,
            emission_scale: (emission_scale as f32).to_bits(),
        })
    }

    /// pbrt gives each face the whole of its light's power.
    fn mean_face_area(&mut self, shape: &LocalShape, transform: &DAffine3) -> f64 {
        let part = match &shape.geometry {
            ShapeGeometry::Sphere(radius) => return shapes::sphere_area(*radius, transform),
            ShapeGeometry::Part(part) if part.is_curves() => return curves::area(part, transform),
            ShapeGeometry::Part(part) => part,
        };
        let total: f64 = shapes::triangle_areas(part, transform).sum();
        let mean = total / part.triangles.len() as f64;
        let is_uneven = |area: f64| (area - mean).abs() > 0.02 * mean;
        if shape.faces > 1 && shapes::triangle_areas(part, transform).any(is_uneven) {
            self.warn("a lamp's 'power' is spread evenly over its faces, whatever their sizes");
        }
        total / shape.faces as f64
    }

    /// None for a shape that has no effect. `uv_length` is for a bump map: see `add_bump_map`.
    pub fn appearance(&mut self, key: &MaterialKey, uv_length: f32) -> Result<Option<Appearance>> {
        let mut pending = self.materials.get(key.material)?.clone();
        let mut area_light = key.area_light.map(|index| self.area_lights[index].clone());
        let medium = self.rendered_medium(key.inside)?;
        if pending.is_interface {
            if !self.is_v3() && area_light.take().is_some() {
                self.warn("a lamp with an 'interface' material does not shine, as in pbrt");
            }
            match medium {
                Some(medium) => pending.material = media::boundary(medium),
                None if area_light.is_some() => {}
                None => {
                    if key.inside.is_none() && key.outside.is_some() {
                        self.warn("an 'interface' with no medium inside it was left out");
                    }
                    return Ok(None);
                }
            }
        } else if pending.material.volume.as_ref().is_some_and(Volume::scatters) {
            let bounces = &mut self.imported.render.max_bounces;
            *bounces = (*bounces).max(Some(SUBSURFACE_BOUNCES));
        } else if medium.is_some() && pending.material.transmits() {
            if pending.material.volume.is_some() || pending.material.transmission == 0.0 {
                pending.material.volume = medium;
            } else {
                self.warn("a medium behind a thin sheet of glass was left out");
            }
        }

        let alpha = match key.alpha {
            Alpha::Constant(bits) => MaterialInput::constant(Vec3::splat(f32::from_bits(bits))),
            Alpha::Texture { table, index } => self.textures[table].get(index)?.clone(),
        };
        self.add_base_colour(&mut pending, alpha)?;
        self.add_bump_map(&mut pending, uv_length)?;
        let mut material = pending.material;
        material.name = self.materials.name(key.material).into();
        if let Some(area_light) = area_light {
            let radiance = area_light.radiance * f32::from_bits(key.emission_scale);
            material.emission = radiance.min(Vec3::splat(1e18));
            material.one_sided_emission = !area_light.is_two_sided;
            if let Some(image) = area_light.image {
                let bitmap = self.texture_cache.add_to_scene(&image, &mut self.imported.scene);
                let texture = Texture { wrap: [Wrap::Clamp; 2], ..Texture::new(bitmap) };
                material.textures.insert(TextureSlot::Emission, texture);
            }
            if material.alpha == 0.0 {
                // pbrt hides such a lamp and keeps its light.
                self.warn("lamps with an alpha of 0 are visible");
                (material.alpha, material.alpha_mode) = (1.0, AlphaMode::Opaque);
            }
        }
        let needs_uvs = material.anisotropy > 0.0 || !material.textures.is_empty();
        let is_hair = material.hair.is_some();
        let id = self.imported.scene.add_material(material)?;
        Ok(Some(Appearance { id, needs_uvs, is_hair, projection: pending.projection }))
    }
}
