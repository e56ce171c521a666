//! Follows a material's connections to the values, images and primvars that its surface is made of.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec4};
use openusd::sdf::{Path, Value};

use super::prim::{Prim, Stage};
use super::values;
use crate::error::Result;
use crate::import::{Imported, invalid, text};
use crate::scene::{Hair, Wrap};

/// A longer chain of connections is taken for a cycle.
const MOST_CONNECTIONS: usize = 64;

/// The inputs that are read: UsdPreviewSurface's name, Standard Surface's and OpenPBR's. Where
/// the first has no such input, the second's name is used.
const INPUTS: &[[&str; 3]] = &[
    ["diffuseColor", "base_color", "base_color"],
    ["emissiveColor", "emission_color", "emission_color"],
    ["metallic", "metalness", "base_metalness"],
    ["roughness", "specular_roughness", "specular_roughness"],
    ["ior", "specular_IOR", "specular_ior"],
    ["opacity", "opacity", "geometry_opacity"],
    ["normal", "normal", "geometry_normal"],
    ["clearcoat", "coat", "coat_weight"],
    ["clearcoatRoughness", "coat_roughness", "coat_roughness"],
    ["base", "base", "base_weight"],
    ["emission", "emission", "emission_luminance"],
    ["transmission", "transmission", "transmission_weight"],
    ["transmission_color", "transmission_color", "transmission_color"],
    ["useSpecularWorkflow", "", ""],
    ["specularColor", "", ""],
    ["opacityThreshold", "", ""],
    ["opacityMode", "", ""],
    ["occlusion", "", ""],
    ["displacement", "", ""],
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Model {
    Preview,
    Standard,
    OpenPbr,
}

pub(super) struct Surface {
    pub name: String,
    pub model: Model,
    /// By the first of their names in [`INPUTS`].
    pub inputs: BTreeMap<&'static str, Input>,
    pub hair: Option<Hair>,
}

pub(super) enum Input {
    Value(Value),
    Image(Image),
    /// A primvar's name, and the value for a mesh that lacks it.
    Primvar(String, Option<Value>),
}

pub(super) struct Image {
    pub path: String,
    /// The one channel that is read, or none for red, green and blue.
    pub channel: Option<usize>,
    /// None if that is left to the renderer.
    pub is_srgb: Option<bool>,
    pub scale: Vec4,
    pub bias: Vec4,
    pub wrap: [Wrap; 2],
    /// The name of its texture coordinates; empty for a mesh's usual ones.
    pub primvar: String,
    /// Of coordinates whose v runs up.
    pub transform: Affine2,
    /// For when the file cannot be read.
    pub fallback: Option<Value>,
}

impl Surface {
    /// None if the material has no surface that rayfront knows.
    pub fn of(stage: &Stage, material: &Path, imported: &mut Imported) -> Result<Option<Self>> {
        let material = stage.prim(material.clone())?;
        for output in ["outputs:surface", "outputs:mtlx:surface"] {
            let Some(Source::Shader(shader, _)) = source(&material, output)? else { continue };
            let model = match &*identifier(&shader)? {
                "UsdPreviewSurface" => Model::Preview,
                "standard_surface" => Model::Standard,
                "open_pbr_surface" => Model::OpenPbr,
                _ => continue,
            };
            let mut inputs = BTreeMap::new();
            for names in INPUTS {
                let name = format!("inputs:{}", names[model as usize]);
                inputs.extend(input(&shader, &name, imported)?.map(|input| (names[0], input)));
            }
            return Ok(Some(Self { name: material.name().into(), model, inputs, hair: None }));
        }
        Ok(None)
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> + Clone {
        self.inputs.values().filter_map(|input| match input {
            Input::Image(image) => Some(image),
            _ => None,
        })
    }

    /// The names of the texture coordinates that it reads, in the order of a mesh's two sets.
    pub fn uv_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for image in self.images() {
            if !names.contains(&&*image.primvar) {
                names.push(&*image.primvar);
            }
        }
        names
    }
}

pub(super) enum Source<'a> {
    Value(Value),
    /// With the name of its output.
    Shader(Prim<'a>, String),
}

/// Looks through the inputs and outputs of materials and node graphs, which only pass values on.
pub(super) fn source<'a>(prim: &Prim<'a>, name: &str) -> Result<Option<Source<'a>>> {
    let (mut value, mut next) = (prim.value(name)?, prim.connection(name)?);
    for _ in 0..MOST_CONNECTIONS {
        let Some((path, name)) = next.as_ref().and_then(Path::split_property) else {
            return Ok(value.map(Source::Value));
        };
        let other = prim.stage.prim(path)?;
        if let Some(output) = name.strip_prefix("outputs:").filter(|_| other.has("info:id")) {
            return Ok(Some(Source::Shader(other, output.into())));
        }
        (value, next) = (other.value(name)?.or(value), other.connection(name)?);
    }
    Err(invalid(format!("the connections of {} form a cycle", prim.path())))
}

/// A shader's kind. MaterialX wraps it in a prefix and the type of its result.
fn identifier(shader: &Prim) -> Result<String> {
    let identifier = shader.text("info:id")?.unwrap_or_default();
    let name = identifier.trim_start_matches("ND_");
    let types = ["_surfaceshader", "_float", "_color", "_vector", "_normal", "_23"];
    Ok(name[..types.iter().filter_map(|kind| name.find(kind)).min().unwrap_or(name.len())].into())
}

fn constant(shader: &Prim, name: &str) -> Result<Option<Value>> {
    Ok(match source(shader, &format!("inputs:{name}"))? {
        Some(Source::Value(value)) => Some(value),
        _ => None,
    })
}

fn vector<const N: usize>(shader: &Prim, name: &str, default: f32) -> Result<[f32; N]> {
    let numbers = constant(shader, name)?.as_ref().map(values::floats).unwrap_or_default();
    Ok(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(default)))
}

fn word(shader: &Prim, name: &str) -> Result<String> {
    Ok(constant(shader, name)?.and_then(values::text).unwrap_or_default())
}

pub(super) fn input(surface: &Prim, name: &str, imported: &mut Imported) -> Result<Option<Input>> {
    let mut found = source(surface, name)?;
    if let Some(Source::Shader(shader, _)) = &found
        && identifier(shader)? == "normalmap"
    {
        found = source(shader, "inputs:in")?;
    }
    let (shader, output) = match found {
        Some(Source::Shader(shader, output)) => (shader, output),
        Some(Source::Value(value)) => return Ok(Some(Input::Value(value))),
        None => return Ok(None),
    };
    Ok(match &*identifier(&shader)? {
        "UsdUVTexture" | "image" | "tiledimage" => image(&shader, &output, imported)?,
        "UsdPrimvarReader" => {
            Some(Input::Primvar(word(&shader, "varname")?, constant(&shader, "fallback")?))
        }
        "geompropvalue" => {
            Some(Input::Primvar(word(&shader, "geomprop")?, constant(&shader, "default")?))
        }
        "constant" => constant(&shader, "value")?.map(Input::Value),
        other => {
            imported.warn(format!("shaders of the kind {} were left out", text::quoted(other)));
            surface.value(name)?.map(Input::Value)
        }
    })
}

fn image(shader: &Prim, output: &str, imported: &mut Imported) -> Result<Option<Input>> {
    let channel = ["r", "g", "b", "a"].iter().position(|&name| name == output);
    let fallback =
        constant(shader, "fallback")?.map(|value| match (channel, values::floats(&value)) {
            (Some(channel), numbers) if channel < numbers.len() => Value::Float(numbers[channel]),
            _ => value,
        });
    let Some(path) = constant(shader, "file")?.and_then(values::file) else {
        return Ok(fallback.map(Input::Value));
    };
    let mut wrap = [Wrap::Repeat; 2];
    for (wrap, names) in wrap.iter_mut().zip([["wrapS", "uaddressmode"], ["wrapT", "vaddressmode"]])
    {
        match &*(word(shader, names[0])? + &word(shader, names[1])?) {
            "mirror" => *wrap = Wrap::Mirror,
            "clamp" => *wrap = Wrap::Clamp,
            "black" | "constant" => {
                imported.warn("textures that are black past their edges repeat the edges".into());
                *wrap = Wrap::Clamp;
            }
            _ => {}
        }
    }
    let colour_space = shader.field("inputs:file", "colorSpace")?.and_then(values::text);
    let is_srgb = match &*word(shader, "sourceColorSpace")? {
        "sRGB" => Some(true),
        "raw" => Some(false),
        _ => colour_space.map(|space| space.to_lowercase()).and_then(|space| match &*space {
            "raw" | "data" | "linear" => Some(false),
            _ if space.starts_with("lin_") => Some(false),
            _ => space.starts_with("srgb").then_some(true),
        }),
    };
    let (primvar, transform) = coordinates(shader)?;
    let (scale, bias) = (vector(shader, "scale", 1.0)?.into(), vector(shader, "bias", 0.0)?.into());
    let image = Image { path, channel, is_srgb, scale, bias, wrap, primvar, transform, fallback };
    Ok(Some(Input::Image(image)))
}

/// The primvar that an image is looked up by, and what is done to it on the way.
fn coordinates(image: &Prim) -> Result<(String, Affine2)> {
    let (tiling, offset) = (vector(image, "uvtiling", 1.0)?, vector(image, "uvoffset", 0.0)?);
    let mut transform =
        Affine2::from_scale_angle_translation(tiling.into(), 0.0, -Vec2::from(offset));
    let mut next = source(image, "inputs:st")?.or(source(image, "inputs:texcoord")?);
    for _ in 0..MOST_CONNECTIONS {
        let Some(Source::Shader(shader, _)) = next else { break };
        if identifier(&shader)? != "UsdTransform2d" {
            return Ok((word(&shader, "varname")? + &word(&shader, "geomprop")?, transform));
        }
        let (scale, [degrees]) =
            (vector(&shader, "scale", 1.0)?, vector(&shader, "rotation", 0.0)?);
        let offset = vector(&shader, "translation", 0.0)?.into();
        transform *=
            Affine2::from_scale_angle_translation(scale.into(), degrees.to_radians(), offset);
        next = source(&shader, "inputs:in")?;
    }
    Ok((String::new(), transform))
}
