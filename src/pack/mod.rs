//! Turns a scene into the plain tables that shaders read. Nothing here touches a GPU.

mod atlas;
mod attributes;
mod coincidence;
mod curves;
mod demand;
mod emitters;
mod environment;
mod face_order;
mod geometry;
mod glass;
mod huge_triangles;
mod light_profiles;
mod light_tree;
mod lights;
mod materials;
mod media;
mod merged;
mod mesh;
mod motion;
mod patch;
mod points;
mod prepared;
mod primitives;
mod requirements;
mod softbox_tree;
mod starts;
mod tangents;
mod top_level;
mod trees;
mod vertex;
mod visibility;
mod volumes;
mod voxels;

use bytemuck::Pod;

pub(crate) use atlas::{Atlas, Atlases};
pub(crate) use curves::sphere_on_curve;
pub(crate) use demand::{Demand, Detail};
pub(crate) use environment::SkyTables;
pub(crate) use geometry::Meshes;
pub(crate) use glass::{Glass, PhotonPlan, Viewpoint};
pub(crate) use lights::Lights;
pub(crate) use materials::{Materials, slot_declarations};
pub(crate) use media::{MAX_NESTED_MEDIA, media_around, medium_stack};
pub(crate) use motion::transform_rows;
pub(crate) use prepared::Draw;
pub use prepared::PreparedScene;
pub(crate) use top_level::TopLevel;
pub(crate) use trees::{Effort, opaque_materials};
pub(crate) use vertex::{corner_normal, usable};
use volumes::Volumes;
use voxels::Voxels;

use crate::layout::{self, NONE, Row, SceneHeader, ShaderVariant};
use crate::scene::{Geometry, Scene};

/// The relative error of the slab test and the triangle test together.
const BOX_SLACK: f32 = 8.0 * f32::EPSILON;

/// Every table that is small or changes with edits, joined for one storage binding.
pub(crate) struct Tables {
    pub header: SceneHeader,
    pub rows: Vec<Row>,
    /// The switches that follow from the scene.
    pub variant: ShaderVariant,
}

impl Tables {
    pub fn new(scene: &Scene, built: &PreparedScene) -> Self {
        let PreparedScene {
            meshes,
            top,
            atlases,
            materials,
            lights,
            glass,
            coincidence,
            volumes,
            ..
        } = built;
        let (mut has_points, mut has_curves) = (false, false);
        let (mut instances, mut parts) = (top.instances.clone(), Vec::new());
        let mut flags = vec![0; instances.len()];
        // Instances of a mesh share its parts' records, unless they are lights or differ from it.
        let mut shared = vec![None; scene.meshes().last().map_or(0, |(id, _)| id.index() + 1)];
        for (id, instance) in scene.visible_instances() {
            let packed = meshes.of(id, instance);
            let is_plain = !meshes.has_copy_for(id)
                && scene.material_overrides(id).is_empty()
                && !coincidence.singles_out(id);
            let sharing = match instance.geometry {
                Geometry::Mesh(mesh) if is_plain => &mut shared[mesh.index()],
                _ => &mut None,
            };
            // One instance may be stretched into a pane, or hold a lamp, and another not.
            let is_alike = |&(first_part, _): &(u32, u32)| {
                let shared: &[layout::Part] = &parts[first_part as usize..];
                (0..packed.map_or(0, |packed| packed.parts.len())).all(|index| {
                    shared[index].flags & !(layout::PART_TWINNED | layout::PART_CURVES)
                        == glass.flags(id, index)
                })
            };
            let (first_part, joined_flags) = sharing.filter(is_alike).unwrap_or_else(|| {
                let (first_part, mut joined_flags, mut emits) = (parts.len() as u32, 0, false);
                for (index, material) in scene.rendered_materials(id).into_iter().enumerate() {
                    let flags = glass.flags(id, index);
                    let unmet =
                        if flags & layout::PART_PANE == 0 { layout::MATERIAL_PANE } else { 0 };
                    joined_flags |= materials.records[material.index()].flags & !unmet;
                    emits |= scene.material(material).emits();
                    let own = packed.map_or_else(Default::default, |packed| packed.parts[index]);
                    let may_enclose = own.flags & layout::PART_CURVES == 0;
                    let part = layout::Part {
                        material: material.0,
                        flags: flags | own.flags,
                        medium: materials.records[material.index()].medium * u32::from(may_enclose),
                        first_emitter: lights.first_emitter(id, index).unwrap_or(NONE),
                        ..own
                    };
                    parts.push(coincidence.ranked(part, id, instance.geometry, index));
                }
                *sharing = (!emits).then_some((first_part, joined_flags));
                (first_part, joined_flags)
            });
            instances[id.index()].first_part = first_part;
            instances[id.index()].hidden_from = visibility::hiding_flags(instance.visibility);
            flags[id.index()] = joined_flags | instances[id.index()].hidden_from;
            flags[id.index()] |= top.motion_flags(id);
            if let Some(packed) =
                packed.filter(|packed| packed.root() != NONE && packed.needs_software(instance))
            {
                flags[id.index()] |= layout::INSTANCE_NEEDS_SOFTWARE;
                has_points |= packed.has_points;
                has_curves |= packed.has_curves;
            }
        }
        let with_flags = |p: &layout::TlasInstance| layout::TlasInstance {
            flags: flags[p.instance as usize],
            ..*p
        };
        let tlas_instances: Vec<_> = top.tlas_instances.iter().map(with_flags).collect();

        let sky = scene.environment();
        let per_instance =
            (size_of::<layout::TlasInstance>() + size_of::<layout::Instance>()) / size_of::<Row>();
        let mut rows = Vec::with_capacity(per_instance * instances.len() + 4096);
        append(&mut rows, &tlas_instances);
        let header = SceneHeader {
            origin: top.space.origin.as_vec3(),
            coincidence_distance: coincidence.distance.unwrap_or_default(),
            units_per_metre: top.space.scale as f32,
            metres_per_unit: top.space.scale.recip() as f32,
            diameter: top.diameter,
            top_root: top.root,
            merged_root: meshes.merged.as_ref().map_or(NONE, |merged| merged.root()),
            only_mesh: top.only_mesh,
            first_loose_shape: top.loose_shapes.start,
            loose_shapes_end: top.loose_shapes.end,
            box_slack: meshes.merged.as_ref().map_or(BOX_SLACK, |merged| merged.box_slack),
            sky_radiance: sky.radiance,
            sky_turns: (sky.rotation / std::f32::consts::TAU).rem_euclid(1.0),
            srgb_texel: atlases.srgb.texel_size(),
            linear_texel: atlases.linear.texel_size(),
            instances: append(&mut rows, &instances),
            parts: append(&mut rows, &parts),
            materials: append(&mut rows, &materials.records),
            textures: append(&mut rows, &materials.textures),
            media: append(&mut rows, &materials.media),
            lights: append(&mut rows, &lights.records(&glass.small_softboxes)),
            light_profiles: append(&mut rows, &lights.profile_rows()),
            softbox_nodes: append(&mut rows, &lights.softbox_nodes),
            softbox_node_count: lights.softbox_nodes.len() as u32,
            light_nodes: append(&mut rows, &lights.nodes),
            emitters: append(&mut rows, &lights.emitters),
            huge_triangles: append(&mut rows, &built.huge_triangles),
            huge_triangle_count: built.huge_triangles.len() as u32,
            motions: append(&mut rows, &top.motions),
            top_slices: top.slices,
            top_slice_nodes: top.nodes.len() as u32 / top.slices,
            volumes: append(&mut rows, &volumes.rows()),
            volume_count: volumes.count(),
            sun_count: lights.sun_count,
            ..SceneHeader::default()
        };

        let has_attribute = |bit| parts.iter().any(|part| part.attributes & bit != 0);
        let has_flag = |flag| flags.iter().any(|flags| flags & flag != 0);
        let is_shape = |geometry| matches!(geometry, Geometry::Shape(..));
        let has_sky = sky.radiance.max_element() > 0.0;
        let mut variant = ShaderVariant {
            has_shapes: scene.visible_instances().any(|(_, instance)| is_shape(instance.geometry)),
            has_points,
            has_curves,
            has_deformation: has_flag(layout::INSTANCE_DEFORMS),
            has_motion: has_flag(layout::INSTANCE_MOVES | layout::INSTANCE_DEFORMS),
            has_software_meshes: has_flag(layout::INSTANCE_NEEDS_SOFTWARE),
            has_coincident_faces: coincidence.distance.is_some(),
            has_huge_triangles: !built.huge_triangles.is_empty(),
            has_top_level: top.root != NONE,
            has_merged: meshes.merged.is_some(),
            has_vertex_normals: has_attribute(layout::VERTEX_NORMAL),
            has_tangents: has_attribute(layout::VERTEX_TANGENT),
            has_vertex_colours: has_attribute(layout::VERTEX_COLOUR),
            has_sky,
            has_sky_map: has_sky && sky.map.is_some(),
            sky_passes_backs: has_sky && sky.passes_backs,
            stack_size: top.stack_size,
            ..ShaderVariant::default()
        };
        materials.switch_on(&mut variant);
        lights.switch_on(&mut variant);
        visibility::switch_on(scene, &mut variant);
        glass.switch_on(&mut variant);
        volumes.switch_on(&mut variant);
        Self { header, rows, variant }
    }
}

/// Returns the row at which the records start.
fn append<T: Pod>(rows: &mut Vec<Row>, records: &[T]) -> u32 {
    let start = rows.len() as u32;
    rows.extend_from_slice(bytemuck::cast_slice(records));
    start
}
