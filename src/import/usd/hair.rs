//! MaterialX's `chiang_hair_bsdf`, and the nodes that give it its absorption and roughness.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::Vec3;
use openusd::sdf::Value;

use super::network::{Input, Model, Source, Surface, input, source};
use super::prim::Prim;
use super::values;
use crate::error::Result;
use crate::import::Imported;
use crate::scene::Hair;

/// MaterialX's defaults: what passes through one unit of each pigment.
const EUMELANIN: [f32; 3] = [0.657_704, 0.498_077, 0.254_106];
const PHEOMELANIN: [f32; 3] = [0.829_443, 0.670_32, 0.349_937];

/// None unless the material's MaterialX surface is hair.
pub(super) fn surface(material: &Prim, imported: &mut Imported) -> Result<Option<Surface>> {
    let Some(surface) = node(material, "outputs:mtlx:surface", "ND_surface")? else {
        return Ok(None);
    };
    let Some(bsdf) = node(&surface, "inputs:bsdf", "ND_chiang_hair_bsdf")? else { return Ok(None) };
    for tint in ["tint_R", "tint_TT", "tint_TRT"] {
        if numbers(&bsdf, tint, [1.0; 3], imported)? != [1.0; 3] {
            imported.warn("the tints of hair were left out".into());
        }
    }
    let [roughness, radial_roughness] = roughnesses(&bsdf, imported)?;
    let [angle] = numbers(&bsdf, "cuticle_angle", [0.5], imported)?;
    let hair = Hair { radial_roughness, tilt: (angle - 0.5) * PI };
    let [ior] = numbers(&bsdf, "ior", [1.55], imported)?;
    let inputs = BTreeMap::from([
        ("diffuseColor", colour(&bsdf, hair, imported)?),
        ("roughness", Input::Value(Value::Float(roughness))),
        ("ior", Input::Value(Value::Float(ior))),
    ]);
    let name = material.name().into();
    Ok(Some(Surface { name, model: Model::Preview, inputs, hair: Some(hair) }))
}

/// The shader that a property is connected to, if it has this identifier.
fn node<'a>(prim: &Prim<'a>, property: &str, identifier: &str) -> Result<Option<Prim<'a>>> {
    let Some(Source::Shader(shader, _)) = source(prim, property)? else { return Ok(None) };
    Ok(shader.text("info:id")?.is_some_and(|own| own == identifier).then_some(shader))
}

/// For an input that cannot vary over the strands.
fn numbers<const N: usize>(
    shader: &Prim,
    name: &str,
    default: [f32; N],
    imported: &mut Imported,
) -> Result<[f32; N]> {
    Ok(match input(shader, &format!("inputs:{name}"), imported)? {
        Some(Input::Value(value)) => {
            values::floats(&value).first_chunk().copied().unwrap_or(default)
        }
        Some(_) => {
            imported.warn(format!("the texture or primvar on hair's {name} was left out"));
            default
        }
        None => default,
    })
}

/// Along the fibre and around it. The other lobes' follow from those of the reflection.
fn roughnesses(bsdf: &Prim, imported: &mut Imported) -> Result<[f32; 2]> {
    if let Some(node) = node(bsdf, "inputs:roughness_R", "ND_chiang_hair_roughness")? {
        let [along] = numbers(&node, "longitudinal", [0.1], imported)?;
        let [around] = numbers(&node, "azimuthal", [0.2], imported)?;
        return Ok([along, around]);
    }
    // These are a variance and a logistic scale: equations 7 and 8 of Chiang et al. (2016).
    let [variance, scale] = numbers(bsdf, "roughness_R", [0.1; 2], imported)?;
    Ok([
        solve(variance, |r| (0.726 * r + 0.812 * r * r + 3.7 * r.powi(20)).powi(2)),
        solve(scale, |r| 0.265 * r + 1.194 * r * r + 5.372 * r.powi(22)),
    ])
}

/// Where from 0 to 1 a rising function has this value.
fn solve(value: f32, function: impl Fn(f32) -> f32) -> f32 {
    let steps = (1..=24).map(|power| 0.5f32.powi(power));
    steps.fold(0.0, |low, step| if function(low + step) <= value { low + step } else { low })
}

fn colour(bsdf: &Prim, hair: Hair, imported: &mut Imported) -> Result<Input> {
    const ABSORPTION: &str = "inputs:absorption_coefficient";
    let absorption =
        if let Some(node) = node(bsdf, ABSORPTION, "ND_chiang_hair_absorption_from_color")? {
            if let Some(varying @ (Input::Image(_) | Input::Primvar(..))) =
                input(&node, "inputs:color", imported)?
            {
                return Ok(varying);
            }
            let [radial_roughness] = numbers(&node, "azimuthal_roughness", [0.2], imported)?;
            let depth = Hair { radial_roughness, ..hair }.scattering_depth();
            let colour = Vec3::from(numbers(&node, "color", [1.0; 3], imported)?);
            colour.map(|own| (own.clamp(1e-3, 1.0).ln() / depth).powi(2))
        } else if let Some(node) = node(bsdf, ABSORPTION, "ND_deon_hair_absorption_from_melanin")? {
            let [concentration] = numbers(&node, "melanin_concentration", [0.25], imported)?;
            let [redness] = numbers(&node, "melanin_redness", [0.5], imported)?;
            let brown = Vec3::from(numbers(&node, "eumelanin_color", EUMELANIN, imported)?);
            let red = Vec3::from(numbers(&node, "pheomelanin_color", PHEOMELANIN, imported)?);
            let [brown, red] = [brown, red].map(|passing| passing.map(|own| -own.max(1e-4).ln()));
            brown.lerp(red, redness) * -(1.0 - concentration).max(1e-4).ln()
        } else {
            numbers(bsdf, "absorption_coefficient", [0.0; 3], imported)?.into()
        };
    Ok(Input::Value(Value::FloatVec(hair.colour_of_absorption(absorption).to_array().into())))
}
