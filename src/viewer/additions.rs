//! The shapes and lights of the Add menu.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::document::Document;
use super::history::Change;
use super::selection::Selection;
use crate::{Geometry, Instance, Light, LightKind, LightProfile, Material, SceneDocument, Shape};

#[derive(Clone, Copy, PartialEq)]
pub enum Addition {
    Sphere,
    Box,
    Floor,
    PointLight,
    SpotLight,
    Sun,
    Softbox,
    RoundSoftbox,
}

impl Addition {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sphere => "Sphere",
            Self::Box => "Box",
            Self::Floor => "Floor",
            Self::PointLight => "Point light",
            Self::SpotLight => "Spot light",
            Self::Sun => "Sun",
            Self::Softbox => "Softbox",
            Self::RoundSoftbox => "Round softbox",
        }
    }
}

/// Adds it at the point that the camera orbits, at a size that suits the view.
pub fn add(document: &mut Document, addition: Addition) -> crate::Result<Selection> {
    let (pivot, size) = place(document);
    document.change(Change::Addition, |edited| add_to(edited, addition, pivot, size))
}

/// Gives the profile to the selected point or spot light, or else to a new one that points down. The
/// light stays as bright as it was in its brightest direction.
pub fn add_profile(document: &mut Document, profile: LightProfile) -> crate::Result<Selection> {
    let (pivot, size) = place(document);
    let selected = match document.selection {
        Some(Selection::Light(id)) => Some(id),
        _ => None,
    };
    document.change(Change::Addition, |edited| {
        let scene = &mut edited.scene;
        let id = match selected.filter(|&id| scene.light(id).kind.is_from_a_point()) {
            Some(id) => id,
            None => {
                let intensity = Vec3::splat(12.0 * (size * size) as f32);
                let light = Light::point(pivot + DVec3::Y * 2.0 * size, intensity);
                scene.add_light(Light { name: "Luminaire".into(), ..light })?
            }
        };
        let mut light = scene.light(id).clone();
        light.intensity *=
            light.profile.as_deref().map_or(1.0, LightProfile::peak) / profile.peak();
        light.profile = Some(Arc::new(profile));
        scene.set_light(id, light).map(|()| Selection::Light(id))
    })
}

/// The point that the camera orbits, and a size that suits the view.
fn place(document: &Document) -> (DVec3, f64) {
    let camera = &document.edited().camera;
    (document.navigator.pivot(camera), 0.25 * document.navigator.view_height(camera))
}

/// A shape goes at `pivot`, and a light goes above it on the camera's side.
fn add_to(
    edited: &mut SceneDocument,
    addition: Addition,
    pivot: DVec3,
    size: f64,
) -> crate::Result<Selection> {
    let (name, bounds) = (addition.name(), edited.scene.subject_bounds());
    let (shape, position) = match addition {
        Addition::Sphere => (Shape::Sphere { radius: size as f32 / 2.0 }, pivot),
        Addition::Box => (Shape::Box { size: Vec3::splat(size as f32) }, pivot),
        // Slightly below, so that it does not coincide with the model's base.
        Addition::Floor if !bounds.is_empty() => {
            (Shape::Plane, pivot.with_y(bounds.min.y - 1e-4 * bounds.size().y))
        }
        Addition::Floor => (Shape::Plane, DVec3::ZERO),
        Addition::Softbox | Addition::RoundSoftbox => {
            let position = pivot + edited.camera.orientation * DVec3::new(-2.4, 2.8, 2.4) * size;
            let (side, radiance) = (3.0 * size as f32, Vec3::splat(7.0));
            let light = match addition {
                Addition::Softbox => Light::rectangle(position, pivot, Vec2::splat(side), radiance),
                _ => Light::disc(position, pivot, side, radiance),
            };
            let added = edited.scene.add_light(Light { name: name.into(), ..light });
            return added.map(Selection::Light);
        }
        Addition::PointLight | Addition::SpotLight | Addition::Sun => {
            let offset = edited.camera.orientation * DVec3::new(1.2, 1.4, 1.2) * size;
            let mut light =
                Light::point(pivot + offset, Vec3::splat(3.0 * offset.length_squared() as f32));
            (light.name, light.direction, light.radius) =
                (name.into(), -offset.normalize().as_vec3(), 0.05 * size as f32);
            if addition == Addition::SpotLight {
                light.kind = LightKind::Spot {
                    inner_angle: 20f32.to_radians(),
                    outer_angle: 30f32.to_radians(),
                };
            } else if addition == Addition::Sun {
                (light.kind, light.intensity, light.radius) =
                    (LightKind::Directional, Vec3::splat(3.0), 1f32.to_radians());
            }
            return edited.scene.add_light(light).map(Selection::Light);
        }
    };
    let material = Material { name: name.into(), ..Material::default() };
    let material = edited.scene.add_material(material)?;
    let mut instance =
        Instance::new(Geometry::Shape(shape, material), DAffine3::from_translation(position));
    instance.name = name.into();
    edited.scene.add_instance(instance).map(|id| Selection::Instance(id, None))
}
