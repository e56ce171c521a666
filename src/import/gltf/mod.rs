//! glTF 2.0, as `.glb` and `.gltf`.

mod accessor;
mod cameras;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod instances;
mod lights;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod pointers;
mod skins;
mod textures;
mod tracks;

use serde_json::Value;

use container::Container;
pub(super) use document::choose;
use document::{Document, Fields};
pub(super) use material::single_scattering_albedo;
use tracks::Channels;

use super::{Imported, Options, Resources, decoders, invalid};
use crate::animation::{AnimatedModel, Animation};
use crate::error::{Result, require};

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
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
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // Metadata, with no effect on a render.
    "KHR_xmp",
    "KHR_xmp_json_ld",
    // Baked light, which path tracing finds itself.
    "MOZ_lightmap",
];

pub(super) fn import(bytes: &[u8], resources: &Resources, options: &Options) -> Result<Imported> {
    let file = Container::open(bytes, resources)?;
    let document = &file.document;
    let mut imported = Imported::default();
    check_extensions(document, &mut imported)?;
    let variants: Vec<Value> =
        document.extensions["KHR_materials_variants"].field_or("variants", Vec::new())?;
    imported.variants = variants
        .iter()
        .map(|variant| variant.field_or("name", String::new()))
        .collect::<Result<_>>()?;
    imported.scenes = document.scenes.iter().map(|scene| scene.name.clone()).collect();
    imported.clips = document.animations.iter().map(|clip| clip.name.clone()).collect();
    let chosen = |what, wanted: &Option<String>, names: &[String]| {
        wanted.as_deref().map(|wanted| choose(what, wanted, names.iter())).transpose()
    };
    let variant = chosen("material variant", &options.variant, &imported.variants)?;
    let scene = chosen("scene", &options.scene, &imported.scenes)?;
    // A scene file asks all its models for the clip, so one with no clips must not be an error.
    let clip = options.clip.clone().filter(|_| !imported.clips.is_empty());
    let clip = chosen("animation", &clip, &imported.clips)?;

    let tree = nodes::NodeTree::new(document, scene)?;
    let Channels { tracks, pointers } =
        tracks::read(&file, clip, &mut imported).unwrap_or_else(|error| {
            imported.warn(format!("the animation was left out: {error}"));
            Channels::default()
        });
    let (mut attachments, materials) =
        instances::add(&file, &tree, &tracks, variant, options, &mut imported)?;
    attachments.extend(lights::add(document, tree.shown(), &mut imported)?);
    attachments.extend(cameras::add(document, tree.shown(), &mut imported)?);
    let counts = |node: &document::Node| {
        let instances = node.mesh.map_or(Ok(0), |_| instances::copy_count(&file, node))?;
        Ok([instances, usize::from(lights::of(node)?.is_some())])
    };
    imported.nodes = tree.with_contents(document, counts)?.into();
    let triangles = imported.scene.unique_triangles();
    require!(
        triangles > 0,
        "its scene has no triangles or points{}",
        if imported.scene.meshes().len() > 0 { ", only lines" } else { "" }
    );
    if imported.scene.visible_instances().next().is_none() {
        imported.warn("KHR_node_visibility hides every mesh in the rest pose".into());
    }
    let parameters = pointers::bind(document, pointers, &materials, &attachments);
    if !tracks.is_empty() || !parameters.is_empty() {
        let model = AnimatedModel::new(tree.rest_pose(), tracks, parameters, attachments);
        imported.animation = Some(Animation::of(model));
    }
    Ok(imported)
}

/// The paths of the buffers and images that a file names and that cannot be read.
pub(super) fn missing_files(bytes: &[u8], resources: &Resources) -> Vec<String> {
    Container::open(bytes, resources).map(|file| file.missing_files()).unwrap_or_default()
}

/// An extension that cannot be read is an error if the file requires it, and otherwise a warning.
fn check_extensions(document: &Document, imported: &mut Imported) -> Result<()> {
    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    if let Some(name) = document.extensions_required.iter().find(is_unknown) {
        return Err(invalid(format!("it requires the extension {name}, which is not supported")));
    }
    for name in document.extensions_used.iter().filter(is_unknown) {
        imported.warn(format!("the extension {name} is not supported, and was ignored"));
    }
    let missing = |name: &String| decoders::describe_missing(name);
    if let Some(extension) = document.extensions_required.iter().find_map(missing) {
        return Err(invalid(format!("it requires {extension}")));
    }
    for extension in document.extensions_used.iter().filter_map(missing) {
        imported.warn(format!("the fallback is used in place of {extension}"));
    }
    Ok(())
}
