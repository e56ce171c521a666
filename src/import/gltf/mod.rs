//! glTF 2.0, as `.glb` and `.gltf`.

mod accessor;
mod container;
mod document;
mod material;
mod mesh;
mod nodes;
mod props;
mod textures;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::Value;

use container::Container;
use document::{Fields, item};

use super::{At, Imported, Options, Resources, invalid};
use crate::error::{Result, require};
use crate::scene::{Geometry, Instance, MaterialId, MeshId};

const EXTENSIONS: &[&str] = &[
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_materials_volume_scatter",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    // Metadata, with no effect on a picture.
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub(super) fn import(bytes: &[u8], resources: &Resources, options: &Options) -> Result<Imported> {
    let file = Container::open(bytes, resources)?;
    let document = &file.document;
    let mut imported = Imported::default();
    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    if let Some(name) = document.extensions_required.iter().find(is_unknown) {
        return Err(invalid(format!("it requires the extension {name}, which is not supported")));
    }
    for name in document.extensions_used.iter().filter(is_unknown) {
        imported.warn(format!("the extension {name} is not supported, and was ignored"));
    }
    let variants: Vec<Value> =
        document.extensions["KHR_materials_variants"].field_or("variants", Vec::new())?;
    imported.variants = variants
        .iter()
        .map(|variant| variant.field_or("name", String::new()))
        .collect::<Result<_>>()?;
    let variant = options
        .variant
        .as_deref()
        .map(|name| find_variant(name, &imported.variants))
        .transpose()?;

    let placed = nodes::flatten(document)?;
    let used = placed.iter().filter_map(|placed| placed.node.mesh).collect();
    let meshes = add_meshes(&file, &used, variant, options, &mut imported)?;
    for placed in &placed {
        if let Some(mesh) = placed.node.mesh {
            let name =
                placed.node.name.clone().or(document.meshes[mesh].name.clone()).unwrap_or_default();
            let instance = Instance {
                name,
                geometry: Geometry::Mesh(meshes[&mesh]),
                transform: placed.transform,
            };
            imported.scene.add_instance(instance).at(format_args!("nodes[{}]", placed.index))?;
        }
    }
    props::add_lights(document, &placed, &mut imported)?;
    props::add_cameras(document, &placed, &mut imported)?;
    let triangles: usize = imported.scene.meshes().map(|(_, mesh)| mesh.triangle_count()).sum();
    require!(triangles > 0, "its scene has no triangles");
    Ok(imported)
}

fn find_variant(wanted: &str, names: &[String]) -> Result<usize> {
    let by_name = names.iter().position(|name| name.to_lowercase() == wanted.trim().to_lowercase());
    by_name.or(wanted.parse().ok().filter(|&index| index < names.len())).ok_or_else(|| {
        let known = if names.is_empty() {
            "it has none".into()
        } else {
            format!("it has '{}'", names.join("', '"))
        };
        invalid(format!("there is no material variant '{wanted}': {known}"))
    })
}

/// Adds only the meshes and materials in use, so that the rest cost neither time nor shader features.
fn add_meshes(
    file: &Container,
    used: &BTreeSet<usize>,
    variant: Option<usize>,
    options: &Options,
    imported: &mut Imported,
) -> Result<BTreeMap<usize, MeshId>> {
    let mut choices = BTreeMap::new();
    for &index in used {
        let primitives = &item(&file.document.meshes, "mesh", index)?.primitives;
        let materials: Result<Vec<_>> =
            primitives.iter().map(|primitive| mesh::material_of(primitive, variant)).collect();
        choices.insert(index, materials.at(format_args!("meshes[{index}]"))?);
        if primitives.iter().any(|primitive| !mesh::is_surface(primitive)) {
            imported.warn("points and lines are not rendered".into());
        }
    }
    let materials = textures::add_materials(
        file,
        choices.values().flatten().copied().collect(),
        options,
        imported,
    )?;

    let read = |(&index, choices): (&usize, &Vec<Option<usize>>)| {
        let materials: Vec<MaterialId> = choices.iter().map(|choice| materials[choice]).collect();
        (
            index,
            mesh::read(file, &file.document.meshes[index], &materials)
                .at(format_args!("meshes[{index}]")),
        )
    };
    let meshes: Vec<_> = choices.par_iter().map(read).collect();
    meshes.into_iter().map(|(index, mesh)| Ok((index, imported.scene.add_mesh(mesh?)?))).collect()
}
