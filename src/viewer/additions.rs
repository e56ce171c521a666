//! What the Add menu adds, and where.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::document::Document;
use super::framing;
use super::history::Change;
use super::navigation::Navigator;
use crate::document::Item;
use crate::import::Imported;
use crate::{
    Geometry, Instance, Light, LightKind, LightProfile, Material, SceneDocument, SectionPlane,
    Shape,
};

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
    Camera,
    SectionPlane,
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
            Self::Camera => "Camera",
            Self::SectionPlane => "Section plane",
        }
    }
}

/// Where new things go, and how large and how bright they are, to suit the view.
struct Setting {
    /// The point that the camera orbits.
    pivot: DVec3,
    size: f64,
    /// What multiplies a light's intensity to offset the exposure and the scene's light strength.
    gain: f32,
}

impl Setting {
    fn of(document: &Document) -> Self {
        let SceneDocument { camera, scene, .. } = document.edited();
        let strength = Some(scene.light_strength()).filter(|&times| times > 0.0).unwrap_or(1.0);
        Self {
            pivot: document.navigator.pivot(camera),
            size: 0.25 * document.navigator.view_height(camera),
            gain: (-document.shown_exposure().unwrap_or_default()).exp2() / strength,
        }
    }
}

pub fn add(document: &mut Document, addition: Addition) -> crate::Result<Item> {
    let setting = Setting::of(document);
    document.change(Change::Command, |edited| {
        let name = edited.unused_name(addition.name());
        match addition {
            Addition::Sphere | Addition::Box | Addition::Floor => {
                add_shape(edited, addition, name, &setting)
            }
            Addition::Camera => edited.add_camera(edited.camera.clone(), &name),
            Addition::SectionPlane => edited.add_section(next_section_plane(edited)),
            _ => {
                let light = new_light(edited, addition, &setting);
                edited.scene.add_light(Light { name, ..light }).map(Item::Light)
            }
        }
    })
}

/// The view moves only if the model would not be seen otherwise. `size` is the picture's.
pub fn add_model(
    document: &mut Document,
    path: &str,
    model: Imported,
    size: [u32; 2],
) -> crate::Result<Item> {
    let was_empty = document.edited().scene.bounds().is_empty();
    let item = document.change(Change::Command, |edited| edited.add_model(path, model))?;
    let pivot = document.navigator.pivot(&document.edited().camera);
    let SceneDocument { scene, camera, .. } = document.history.current();
    // Its steps and limits suit the scene's size.
    document.navigator = Navigator::new(scene, &mut camera.clone());
    document.navigate(|navigator, camera| navigator.centre_on(camera, pivot));
    if was_empty {
        framing::frame_all(document, size)
    } else {
        framing::bring_into_view(document, item, size)
    }
    Ok(item)
}

/// Gives the profile to the selected point or spot light, or else to a new one that points down. The
/// light stays as bright as it was in its brightest direction.
pub fn add_profile(document: &mut Document, profile: LightProfile) -> crate::Result<Item> {
    let Setting { pivot, size, gain } = Setting::of(document);
    let selected = match document.selection.only().map(|item| document.edited().meaning(item)) {
        Some(Item::Light(id)) => Some(id),
        _ => None,
    };
    document.change(Change::Command, |edited| {
        let scene = &mut edited.scene;
        let id = match selected.filter(|&id| scene.light(id).kind.is_from_a_point()) {
            Some(id) => id,
            None => {
                let intensity = Vec3::splat(12.0 * gain * (size * size) as f32);
                let light = Light::point(pivot + DVec3::Y * 2.0 * size, intensity);
                scene.add_light(Light { name: "Luminaire".into(), ..light })?
            }
        };
        let mut light = scene.light(id).clone();
        light.intensity *=
            light.profile.as_deref().map_or(1.0, LightProfile::peak) / profile.peak();
        light.profile = Some(Arc::new(profile));
        scene.set_light(id, light).map(|()| edited.listed_as(Item::Light(id)))
    })
}

fn add_shape(
    edited: &mut SceneDocument,
    addition: Addition,
    name: String,
    &Setting { pivot, size, .. }: &Setting,
) -> crate::Result<Item> {
    let bounds = edited.scene.subject_bounds();
    let (shape, position) = match addition {
        Addition::Sphere => (Shape::Sphere { radius: size as f32 / 2.0 }, pivot),
        Addition::Box => (Shape::Box { size: Vec3::splat(size as f32) }, pivot),
        _ if bounds.is_empty() => (Shape::Plane, DVec3::ZERO),
        // Slightly below, so that it does not coincide with the model's base.
        _ => (Shape::Plane, pivot.with_y(bounds.min.y - 1e-4 * bounds.size().y)),
    };
    let material = Material { name: edited.unused_material_name(&name), ..Material::default() };
    let geometry = Geometry::Shape(shape, edited.scene.add_material(material)?);
    let instance = Instance::new(geometry, DAffine3::from_translation(position));
    edited.scene.add_instance(Instance { name, ..instance }).map(Item::Object)
}

/// The first is a key light, the second a fill and the third a rim light. All point at the pivot.
fn new_light(
    edited: &SceneDocument,
    addition: Addition,
    &Setting { pivot, size, gain }: &Setting,
) -> Light {
    // From the pivot in the view's axes, and the share of the key's brightness.
    const ROLES: [(DVec3, f32); 3] = [
        (DVec3::new(-0.55, 0.63, 0.55), 1.0),
        (DVec3::new(0.8, 0.25, 0.55), 0.4),
        (DVec3::new(0.35, 0.6, -0.72), 0.8),
    ];
    let (towards, share) = ROLES[edited.top_lights().count() % ROLES.len()];
    let (towards, brightness) =
        (edited.camera.orientation * towards.normalize(), Vec3::splat(gain * share));
    let (position, side) = (pivot + towards * 4.4 * size, 3.0 * size as f32);
    let lamp = Light {
        direction: -towards.as_vec3(),
        radius: 0.05 * size as f32,
        ..Light::point(position, 2.5 * brightness * position.distance_squared(pivot) as f32)
    };
    match addition {
        Addition::Softbox => Light::rectangle(position, pivot, Vec2::splat(side), 6.0 * brightness),
        Addition::RoundSoftbox => Light::disc(position, pivot, side, 7.0 * brightness),
        Addition::SpotLight => Light {
            kind: LightKind::Spot {
                inner_angle: 20f32.to_radians(),
                outer_angle: 30f32.to_radians(),
            },
            ..lamp
        },
        Addition::Sun => Light {
            kind: LightKind::Directional,
            intensity: 2.5 * brightness,
            radius: 1f32.to_radians(),
            ..lamp
        },
        _ => lamp,
    }
}

/// Through the subject's middle, across the axis that faces the camera most and has no plane yet.
fn next_section_plane(edited: &SceneDocument) -> SectionPlane {
    let (back, bounds) = (-edited.camera.forward(), edited.scene.subject_bounds());
    let is_free =
        |axis: &DVec3| edited.section_planes().iter().all(|plane| plane.normal.abs() != *axis);
    let axis = DVec3::AXES
        .into_iter()
        .filter(is_free)
        .max_by(|a, b| a.dot(back).abs().total_cmp(&b.dot(back).abs()));
    let normal = axis.map_or(back, |axis| axis * axis.dot(back).signum() + 0.0);
    SectionPlane::new(normal, if bounds.is_empty() { 0.0 } else { normal.dot(bounds.centre()) })
}
