//! Parses a file within limits, into metres and +Y up, and tells which program wrote it.

use ufbx::{AllocatorOpts, CoordinateAxes, ErrorType, Scene, SceneRoot, WarningType};

use crate::error::{Error, Result};
use crate::import::{Imported, invalid, limits};

/// Deflate packs about this many bytes into one at best, so a small file cannot need more.
const MOST_GROWTH: u64 = 1024;
const LEAST_MEMORY: u64 = 64 << 20;
/// The version of the exporter in Blender 2.80, as ufbx packs it.
const PRINCIPLED_EXPORTER: u32 = 4_012_000;

pub(super) fn load(bytes: &[u8], imported: &mut Imported) -> Result<SceneRoot> {
    let memory = (LEAST_MEMORY + MOST_GROWTH * bytes.len() as u64).min(limits::FBX_MEMORY.0);
    let axes = CoordinateAxes::right_handed_y_up();
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(memory),
        result_allocator: allocator(memory),
        node_depth_limit: limits::NESTED_NODES.0 as u32,
        file_format: ufbx::FileFormat::Fbx,
        target_axes: axes,
        target_camera_axes: axes,
        target_light_axes: axes,
        target_unit_meters: 1.0,
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        // With these, each node is a plain child of its parent, as the animation needs.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        skip_mesh_parts: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ErrorType::MemoryLimit => {
            Error::Limit(format!("parsing it takes more than the limit of {memory} bytes"))
        }
        _ if !is_fbx(bytes) => invalid("this is not an FBX file"),
        _ => explained(&error),
    })?;
    limits::NODES.check(scene.nodes.len())?;
    for warning in &scene.metadata.warnings {
        let text = match warning.type_ {
            WarningType::IndexClamped => "indices that are out of range were replaced",
            WarningType::TruncatedArray => "arrays that are too short were filled up",
            WarningType::MissingGeometryData => "meshes with missing data were left out",
            WarningType::BadBase64Content => "damaged embedded files were left out",
            WarningType::UnsupportedVersion => "its version of FBX is unknown, and may be misread",
            _ => continue,
        };
        imported.warn(text.into());
    }
    Ok(scene)
}

fn is_fbx(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(1 << 16)].windows(3).any(|word| word.eq_ignore_ascii_case(b"FBX"))
}

fn allocator(bytes: u64) -> AllocatorOpts {
    AllocatorOpts { memory_limit: bytes.try_into().unwrap_or(usize::MAX), ..Default::default() }
}

/// For what is computed from a parsed file: keyframes and tessellation.
pub(super) fn working_memory() -> AllocatorOpts {
    allocator(limits::UNPACKED_BYTES.0)
}

pub(super) fn explained(error: &ufbx::Error) -> Error {
    match error.type_ {
        ErrorType::TruncatedFile => invalid("the file is cut off"),
        ErrorType::MemoryLimit => Error::Limit("it needs more memory than the limit".into()),
        ErrorType::NodeDepthLimit => Error::Limit(format!(
            "its nodes are in a cycle, or nest past the limit of {}",
            limits::NESTED_NODES.0
        )),
        ErrorType::Unknown => {
            invalid("its data is damaged or cut off, or has a bad index or a cycle of nodes")
        }
        _ => invalid(format!("its data is damaged: {}", error.description.to_lowercase())),
    }
}

/// Programs give the same properties different meanings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exporter {
    /// Blender 2.80 or later.
    Blender,
    Maya,
    Other,
}

impl Exporter {
    pub fn of(scene: &Scene) -> Self {
        let metadata = &scene.metadata;
        let is_blender = metadata.exporter == ufbx::Exporter::BlenderBinary;
        if is_blender && metadata.exporter_version >= PRINCIPLED_EXPORTER {
            Self::Blender
        } else if metadata.original_application.name.contains("Maya") {
            Self::Maya
        } else {
            Self::Other
        }
    }
}

/// The file's unit of length, in metres.
pub(super) fn unit(scene: &Scene) -> f32 {
    scene.root_node.local_transform.scale.y.abs() as f32
}
