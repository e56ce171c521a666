//! The file's cameras.

use serde_json::Value;

use super::document::{Document, Fields, item};
use super::nodes::FlatNode;
use crate::animation::Attachment;
use crate::error::Result;
use crate::import::{Imported, invalid};
use crate::scene::{Camera, Projection};

/// Adds them in the order of the file's `cameras`. An invalid one is left out, with a warning.
pub(super) fn add(
    document: &Document,
    nodes: &[FlatNode],
    imported: &mut Imported,
) -> Result<Vec<(usize, Attachment)>> {
    let mut attachments = Vec::new();
    let mut camera_nodes: Vec<_> =
        nodes.iter().filter_map(|flat| Some((flat.node.camera?, flat))).collect();
    camera_nodes.sort_by_key(|(index, _)| *index);
    for (index, flat) in camera_nodes {
        let camera = camera(item(&document.cameras, "camera", index)?, flat);
        match camera.and_then(|camera| imported.scene.add_camera(camera)) {
            Ok(()) => attachments
                .push((flat.index, Attachment::Camera(imported.scene.cameras().len() - 1))),
            Err(error) => imported.warn(format!("cameras[{index}] was left out: {error}")),
        }
    }
    Ok(attachments)
}

fn camera(definition: &Value, flat: &FlatNode) -> Result<Camera> {
    let projection = match definition.field_or("type", "")? {
        "orthographic" => Projection::Orthographic {
            height: 2.0 * definition["orthographic"].field_or("ymag", 0f32)?.abs(),
        },
        _ => Projection::Perspective { fov: definition["perspective"].field_or("yfov", 0.0)? },
    };
    let posed =
        Camera::posed(&flat.transform).ok_or_else(|| invalid("its node has no orientation"))?;
    let name = flat.node.name.clone().or(definition.field("name")?).unwrap_or_default();
    Ok(Camera { name, projection, ..posed })
}
