//! The file's lights. FBX gives their intensity no unit, so it is read as its exporter means it.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use ufbx::{LightAreaShape, LightDecay, LightType, Scene};

use super::document::{self, Exporter};
use super::nodes::Tree;
use super::takes::Takes;
use super::{aim, convert};
use crate::animation::{Input, Setter};
use crate::error::Result;
use crate::import::Imported;
use crate::import::hierarchy::Content;
use crate::math::Bounds;
use crate::scene::{Light, LightKind};

/// `bounds` are those of the meshes.
pub(super) fn add(
    scene: &Scene,
    takes: &Takes,
    bounds: Bounds,
    tree: &mut Tree,
    imported: &mut Imported,
) -> Result<()> {
    let exporter = Exporter::of(scene);
    // The irradiance of an intensity of 1. Maya's is Arnold's; elsewhere it makes white show as white.
    let unit_irradiance = if exporter == Exporter::Maya { 1.0 } else { PI };
    for node in &scene.nodes {
        let Some(source) = node.light.as_deref().filter(|light| light.cast_light) else { continue };
        let global = tree.global(node);
        let kind = kind(source, &global, exporter, imported);
        let scale = match (kind, exporter) {
            (LightKind::Directional, Exporter::Blender) => 1.0,
            // Watts, as Cycles spreads them.
            (LightKind::Rectangle { size }, Exporter::Blender) => {
                1.0 / (PI * size.element_product())
            }
            (_, Exporter::Blender) => 1.0 / (4.0 * PI),
            (LightKind::Directional, _) => unit_irradiance,
            _ => {
                let area = kind.size().map_or(1.0, Vec2::element_product);
                let unit = document::unit(scene);
                unit_irradiance * reach(source, global.translation, bounds, unit, imported) / area
            }
        };
        let (colour, strength) = (convert::vector(source.color).as_vec3(), source.intensity as f32);
        if (colour * strength).min_element() < 0.0 {
            imported.warn("negative lights were left out".into());
            continue;
        }
        let intensity = colour * strength * scale;
        let light = Light { kind, ..Light::point(DVec3::ZERO, intensity) };
        let colours = takes.input::<3>(&source.element, "Color")?;
        let strengths = takes.input::<1>(&source.element, "Intensity")?;
        let parameter = (colours.is_some() || strengths.is_some()).then(|| {
            // The property is a percentage.
            let inputs = vec![
                colours.unwrap_or(Input::Fixed(colour.to_array().into())),
                strengths.unwrap_or(Input::Fixed(vec![100.0 * strength])),
                Input::Fixed(vec![scale / 100.0]),
            ];
            (Setter::Intensity(|v| (Vec3::from_slice(v) * v[3] * v[4]).max(Vec3::ZERO)), inputs)
        });
        let holder = aim::holder(scene, node, takes, tree)?;
        tree.hierarchy.attach(holder, Content::Light(light, Vec::from_iter(parameter)))?;
    }
    Ok(())
}

fn kind(
    light: &ufbx::Light,
    global: &DAffine3,
    exporter: Exporter,
    imported: &mut Imported,
) -> LightKind {
    match light.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Spot => {
            // The file's angles are across the whole cone. Maya's penumbra may lie on either side.
            let [one, other] = [light.inner_angle, light.outer_angle]
                .map(|degrees| (degrees as f32 / 2.0).clamp(0.0, 90.0).to_radians());
            let outer_angle = Some(one.max(other)).filter(|&angle| angle > 0.0);
            LightKind::Spot {
                inner_angle: one.min(other),
                outer_angle: outer_angle.unwrap_or(PI / 8.0),
            }
        }
        LightType::Area if light.area_shape == LightAreaShape::Rectangle => {
            if exporter == Exporter::Blender {
                imported.warn("Blender does not export an area light's size, so it is 1 m".into());
            }
            let side = if exporter == Exporter::Maya { 2.0 } else { 1.0 };
            let axes = [global.matrix3.x_axis, global.matrix3.y_axis];
            let size = Vec2::from(axes.map(|axis| side * axis.length() as f32));
            LightKind::Rectangle { size: size.max(Vec2::splat(1e-4)) }
        }
        LightType::Point => LightKind::Point,
        LightType::Area | LightType::Volume => {
            imported.warn("spherical and volume lights are point lights".into());
            LightKind::Point
        }
    }
}

/// The light's share of its intensity at the meshes, times the square of its distance from them.
fn reach(
    light: &ufbx::Light,
    position: DVec3,
    bounds: Bounds,
    unit: f32,
    imported: &mut Imported,
) -> f32 {
    let power = match light.decay {
        LightDecay::None => 0,
        LightDecay::Linear => 1,
        LightDecay::Quadratic => 2,
        LightDecay::Cubic => 3,
    };
    if power != 2 {
        imported.warn(
            "lights that do not fade with the square of distance now do, and keep their \
             brightness at the middle of the scene"
                .into(),
        );
    }
    let start = convert::number(&light.element, "DecayStart").filter(|&start| start > 0.0);
    let distance = position.distance(bounds.centre()).max(bounds.size().length() / 4.0) as f32;
    let distance = if distance.is_normal() { distance } else { 1.0 };
    (start.unwrap_or(1.0) * unit / distance).powi(power) * distance * distance
}
