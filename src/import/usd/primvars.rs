//! A mesh's colours and texture coordinates.

use glam::{Vec2, Vec3, Vec4};
use openusd::sdf::{Path, Value};

use super::inherited::Inherited;
use super::network::Input;
use super::prim::Prim;
use super::subset::Subset;
use super::{Reader, values};
use crate::error::Result;
use crate::import::polygon_mesh::{Attribute, Corner, PolygonMesh, Rate};

/// The usual names of a mesh's texture coordinates.
const UV_NAMES: [&str; 6] = ["st", "st0", "st_0", "uv", "UVMap", "map1"];

impl Reader<'_> {
    /// Gives the subsets the colour and opacity that they take from primvars, or the mesh its vertex
    /// colours if those vary. Returns the ancestors that such primvars came from.
    pub fn paint(
        &mut self,
        prim: &Prim,
        inherited: &Inherited,
        mesh: &mut PolygonMesh,
        subsets: &mut [Subset],
    ) -> Result<[Option<Path>; 2]> {
        let mut painters = [None, None];
        let mut varying = [Attribute::<Vec3>::default(), Attribute::default()];
        for Subset { bound, usage, .. } in subsets {
            let inputs = [("diffuseColor", "displayColor"), ("opacity", "displayOpacity")];
            for (index, (input, display)) in inputs.into_iter().enumerate() {
                let name = match bound.as_ref().map(|(_, surface)| surface.inputs.get(input)) {
                    None => format!("primvars:{display}"),
                    Some(Some(Input::Primvar(name, _))) => format!("primvars:{name}"),
                    Some(_) => continue,
                };
                let Some(holder) = inherited.holder(prim, &name)? else { continue };
                let primvar = holder.primvar(&name, if index == 0 { colours } else { greys })?;
                let Some(&first) = primvar.at(Corner { face: 0, point: 0, index: 0 }) else {
                    continue;
                };
                let varies =
                    primvar.rate != Rate::Mesh && primvar.values.iter().any(|&v| v != first);
                let value = if varies { Vec3::ONE } else { first };
                match index {
                    0 => (usage.colour, usage.has_vertex_colour) = (Some(value), varies),
                    _ => (usage.opacity, usage.has_vertex_opacity) = (Some(value.x), varies),
                }
                if varies {
                    painters[index] =
                        Some(holder.path().clone()).filter(|path| path != prim.path());
                    varying[index] = primvar;
                }
            }
        }
        let [colours, opacities] = varying;
        let is_paired = (colours.rate, colours.values.len(), &colours.indices)
            == (opacities.rate, opacities.values.len(), &opacities.indices);
        mesh.colours = if colours.values.is_empty() {
            let values =
                opacities.values.iter().map(|opacity| Vec4::ONE.with_w(opacity.x)).collect();
            Attribute { values, rate: opacities.rate, indices: opacities.indices }
        } else {
            if !is_paired && !opacities.values.is_empty() {
                self.imported
                    .warn("opacities that vary otherwise than their colours were left out".into());
            }
            let opacity = |index: usize| if is_paired { opacities.values[index].x } else { 1.0 };
            let values =
                colours.values.iter().enumerate().map(|(i, c)| c.extend(opacity(i))).collect();
            Attribute { values, rate: colours.rate, indices: colours.indices }
        };
        Ok(painters)
    }

    /// Exporters mislabel primvars often enough that USD's own tools only warn.
    pub fn drop_misfits(&mut self, mesh: &mut PolygonMesh) {
        fn refit<T>(attribute: &mut Attribute<T>, mesh: &PolygonMesh) -> bool {
            let count = if attribute.indices.is_empty() {
                attribute.values.len()
            } else {
                attribute.indices.len()
            };
            if !attribute.fits(mesh) || attribute.rate == Rate::Mesh {
                let rates =
                    [(mesh.positions.len(), Rate::Point), (mesh.corners.len(), Rate::Corner)];
                let meant = rates.iter().find(|&&(needed, _)| needed == count);
                attribute.rate = meant.map_or(attribute.rate, |&(_, rate)| rate);
            }
            let fits = attribute.fits(mesh);
            if !fits {
                *attribute = Attribute::default();
            }
            fits
        }
        let (mut normals, mut uvs, mut colours) = (
            std::mem::take(&mut mesh.normals),
            std::mem::take(&mut mesh.uvs),
            std::mem::take(&mut mesh.colours),
        );
        for (what, fits) in [
            ("normals", refit(&mut normals, mesh)),
            ("texture coordinates", refit(&mut uvs[0], mesh)),
            ("texture coordinates", refit(&mut uvs[1], mesh)),
            ("colours", refit(&mut colours, mesh)),
        ] {
            if !fits {
                self.imported.warn(format!("{what} that do not match their mesh were left out"));
            }
        }
        (mesh.normals, mesh.uvs, mesh.colours) = (normals, uvs, colours);
    }
}

fn colours(value: Value) -> Vec<Vec3> {
    match value {
        Value::Vec4fVec(_) | Value::Vec4f(_) => {
            values::vectors::<4, Vec4>(&value).into_iter().map(Vec4::truncate).collect()
        }
        other => values::points(other),
    }
}

pub(super) fn greys(value: Value) -> Vec<Vec3> {
    values::floats(&value).into_iter().map(Vec3::splat).collect()
}

/// A mesh that lacks the primvar that a material names gives its usual one.
pub(super) fn texture_coordinates(prim: &Prim, name: &str) -> Result<Attribute<Vec2>> {
    let mut named = [name].into_iter().chain(UV_NAMES).map(|name| format!("primvars:{name}"));
    let is_typed = |name: &&String| {
        let kind = prim.field(name, "typeName").ok().flatten().and_then(values::text);
        kind.is_some_and(|kind| kind.starts_with("texCoord2"))
    };
    let primvars = prim.properties.iter().filter(|name| name.starts_with("primvars:"));
    let found =
        named.find(|name| prim.has(name)).or_else(|| primvars.clone().find(is_typed).cloned());
    found.map_or(Ok(Attribute::default()), |name| {
        prim.primvar(&name, |value| match value {
            Value::Vec3fVec(_) => values::points(value).into_iter().map(Vec3::truncate).collect(),
            _ => values::vectors::<2, _>(&value),
        })
    })
}
