//! The resources of the materials extension, as a model declares them.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

use super::xml::{Element, Value, Xml, short};
use crate::error::Result;
use crate::import::{invalid, limits};
use crate::math::srgb_to_linear;
use crate::scene::Wrap;

/// Each by its id.
#[derive(Default)]
pub(super) struct Groups {
    pub properties: HashMap<u32, Group>,
    pub images: HashMap<u32, Image>,
    pub finishes: HashMap<u32, Vec<Finish>>,
}

pub(super) struct Group {
    pub entries: Entries,
    /// The id of its display properties.
    pub finishes: Option<u32>,
}

pub(super) enum Entries {
    Bases(Vec<Base>),
    Colours(Vec<Vec4>),
    /// With v running up.
    Coordinates {
        image: u32,
        uvs: Vec<Vec2>,
    },
    /// Each entry has a weight for each of the `members` of a group of base materials.
    Mixtures {
        bases: u32,
        members: Vec<u32>,
        weights: Vec<Vec<f64>>,
    },
    /// Each entry has an index into each of the layers' groups, from the bottom up.
    Stacks {
        layers: Vec<(u32, Blend)>,
        indices: Vec<Vec<u32>>,
    },
}

pub(super) struct Base {
    pub name: String,
    pub colour: Vec4,
    /// Early files give the id of the display properties here, and not on the group.
    pub finishes: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Blend {
    Mix,
    Multiply,
}

pub(super) struct Image {
    pub path: String,
    pub wrap: [Wrap; 2],
    pub is_nearest: bool,
}

/// An entry of display properties. `images` holds the ids of textures for its last two values.
#[derive(Clone, Copy)]
pub(super) enum Finish {
    Metallic {
        tint: Vec3,
        metallic: f32,
        roughness: f32,
        images: [Option<u32>; 2],
    },
    Specular {
        tint: Vec3,
        specular: Vec3,
        glossiness: f32,
        images: [Option<u32>; 2],
    },
    /// `attenuation` is per metre.
    Translucent {
        attenuation: Vec3,
        ior: f32,
        roughness: f32,
    },
}

impl Groups {
    /// Ignores a resource of any other kind.
    pub fn read(&mut self, xml: &mut Xml, element: &Element) -> Result<()> {
        let [id, finishes] = element.attributes(["id", "displaypropertiesid"])?;
        if let Some(entries) = Entries::read(xml, element)? {
            let group = Group { entries, finishes: finishes.optional()? };
            self.properties.insert(id.required()?, group);
        } else if let Some(finishes) = Finish::read_group(xml, element)? {
            self.finishes.insert(id.required()?, finishes);
        } else if element.name() == "texture2d" {
            self.images.insert(id.required()?, Image::read(element)?);
        }
        Ok(())
    }
}

impl Entries {
    fn read(xml: &mut Xml, group: &Element) -> Result<Option<Self>> {
        Ok(Some(match group.name() {
            "basematerials" => Self::Bases(xml.list(group, "base", |base| {
                let [name, colour, finishes] =
                    base.attributes(["name", "displaycolor", "displaypropertiesid"])?;
                let colour = colour_or(&colour, Vec3::splat(0.6))?;
                Ok(Base { name: short(name.text()), colour, finishes: finishes.optional()? })
            })?),
            "colorgroup" => Self::Colours(xml.list(group, "color", |entry| {
                colour_or(&entry.attributes(["color"])?[0], Vec3::ONE)
            })?),
            "texture2dgroup" => Self::Coordinates {
                image: group.attributes(["texid"])?[0].required()?,
                uvs: xml.list(group, "tex2coord", |entry| {
                    let [u, v] = entry.attributes(["u", "v"])?;
                    Ok(Vec2::new(u.number()? as f32, v.number()? as f32))
                })?,
            },
            "compositematerials" => {
                let [bases, members] = group.attributes(["matid", "matindices"])?;
                let weights = |entry: &Element| entry.attributes(["values"])?[0].numbers();
                let (weights, members) =
                    (xml.list(group, "composite", weights)?, members.indices()?);
                limits::LAYERS.check(members.len())?;
                Self::Mixtures { bases: bases.required()?, members, weights }
            }
            "multiproperties" => {
                let [groups, methods] = group.attributes(["pids", "blendmethods"])?;
                let blend = |word| if word == "multiply" { Blend::Multiply } else { Blend::Mix };
                // The methods are for the layers above the first.
                let words = [""].into_iter().chain(methods.text().split_whitespace());
                let blends = words.map(blend).chain(std::iter::repeat(Blend::Mix));
                let layers: Vec<_> = groups.indices()?.into_iter().zip(blends).collect();
                limits::LAYERS.check(layers.len())?;
                let indices = |entry: &Element| entry.attributes(["pindices"])?[0].indices();
                Self::Stacks { layers, indices: xml.list(group, "multi", indices)? }
            }
            _ => return Ok(None),
        }))
    }
}

impl Image {
    fn read(element: &Element) -> Result<Self> {
        let [path, across, up, filter] =
            element.attributes(["path", "tilestyleu", "tilestylev", "filter"])?;
        let wrap = [across, up].map(|style| match style.text() {
            "mirror" => Wrap::Mirror,
            "clamp" | "none" => Wrap::Clamp,
            _ => Wrap::Repeat,
        });
        Ok(Self { path: path.required()?, wrap, is_nearest: filter.text() == "nearest" })
    }
}

impl Finish {
    fn read_group(xml: &mut Xml, group: &Element) -> Result<Option<Vec<Self>>> {
        let rgb = |value: &Value, default| colour_or(value, default).map(Vec4::truncate);
        let (tint, images) = (Vec3::ONE, [None; 2]);
        Ok(Some(match group.name() {
            "pbmetallicdisplayproperties" => xml.list(group, "pbmetallic", |entry| {
                let [metallic, roughness] = entry.attributes(["metallicness", "roughness"])?;
                let (metallic, roughness) = (metallic.number_or(0.0)?, roughness.number_or(1.0)?);
                Ok(Self::Metallic { tint, metallic, roughness, images })
            })?,
            "pbspeculardisplayproperties" => xml.list(group, "pbspecular", |entry| {
                let [specular, glossiness] = entry.attributes(["specularcolor", "glossiness"])?;
                let specular = rgb(&specular, Vec3::splat(0.04))?;
                Ok(Self::Specular {
                    tint,
                    specular,
                    glossiness: glossiness.number_or(0.0)?,
                    images,
                })
            })?,
            "translucentdisplayproperties" => xml.list(group, "translucent", |entry| {
                let [attenuation, iors, roughness] =
                    entry.attributes(["attenuation", "refractiveindex", "roughness"])?;
                let rates = <[f64; 3]>::try_from(attenuation.numbers()?);
                Ok(Self::Translucent {
                    attenuation: rates.map_err(|_| attenuation.fault())?.map(|r| r as f32).into(),
                    ior: iors.numbers()?.get(1).map_or(1.0, |&green| green as f32),
                    roughness: roughness.number_or(0.0)?,
                })
            })?,
            "pbmetallictexturedisplayproperties" => {
                let [tint, metallic, roughness] =
                    group.attributes(["basecolorfactor", "metallicfactor", "roughnessfactor"])?;
                let [first, second] =
                    group.attributes(["metallictextureid", "roughnesstextureid"])?;
                vec![Self::Metallic {
                    tint: rgb(&tint, Vec3::ONE)?,
                    metallic: metallic.number_or(1.0)?,
                    roughness: roughness.number_or(1.0)?,
                    images: [first.optional()?, second.optional()?],
                }]
            }
            "pbspeculartexturedisplayproperties" => {
                let [tint, specular, glossiness] =
                    group.attributes(["diffusefactor", "specularfactor", "glossinessfactor"])?;
                let [first, second] =
                    group.attributes(["speculartextureid", "glossinesstextureid"])?;
                vec![Self::Specular {
                    tint: rgb(&tint, Vec3::ONE)?,
                    specular: rgb(&specular, Vec3::ONE)?,
                    glossiness: glossiness.number_or(1.0)?,
                    images: [first.optional()?, second.optional()?],
                }]
            }
            _ => return Ok(None),
        }))
    }
}

fn colour_or(value: &Value, default: Vec3) -> Result<Vec4> {
    match value.text() {
        "" => Ok(default.extend(1.0)),
        text => colour(text).ok_or_else(|| value.fault()),
    }
}

/// `#RRGGBB` or `#RRGGBBAA` as linear RGBA.
pub(super) fn colour(text: &str) -> Option<Vec4> {
    let digits = text.strip_prefix('#')?;
    let word = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some(linear((word << 8 | 255).to_be_bytes())),
        8 => Some(linear(word.to_be_bytes())),
        _ => None,
    }
}

pub(super) fn linear(pixel: [u8; 4]) -> Vec4 {
    let encoded = Vec4::from(pixel.map(f32::from)) / 255.0;
    encoded.truncate().map(srgb_to_linear).extend(encoded.w)
}

/// An entry of the group with this id.
pub(super) fn entry<T>(entries: &[T], group: u32, index: u32) -> Result<&T> {
    let count = entries.len();
    let absent = || invalid(format!("index {index} is past the {count} entries of group {group}"));
    entries.get(index as usize).ok_or_else(absent)
}
