//! Perspective and orthographic cameras.

use glam::DAffine3;
use serde_json::json;

use super::container::{Container, named};
use super::transforms::add_node;
use crate::scene::{Projection, Scene};

/// The far plane's distance over the near one's, which a depth buffer can still resolve.
const DEPTH_RANGE: f64 = 1e4;

/// Returns their nodes.
pub(super) fn add(file: &mut Container, scene: &Scene) -> Vec<usize> {
    let (bounds, mut nodes) = (scene.bounds(), Vec::new());
    for camera in scene.cameras() {
        let reach = camera.position.distance(bounds.centre()) + bounds.size().length();
        let far = if reach.is_normal() { 2.0 * reach } else { 100.0 };
        let (kind, mut lens) = match camera.projection {
            Projection::Perspective { fov } => ("perspective", json!({ "yfov": fov })),
            Projection::Orthographic { height } => {
                ("orthographic", json!({ "xmag": height / 2.0, "ymag": height / 2.0 }))
            }
            Projection::Equirectangular => continue,
        };
        (lens["znear"], lens["zfar"]) = ((far / DEPTH_RANGE).into(), far.into());
        let index = file.push("cameras", named(&camera.name, json!({ "type": kind, kind: lens })));
        let transform = DAffine3::from_rotation_translation(camera.orientation, camera.position);
        nodes.push(add_node(file, &camera.name, json!({ "camera": index }), transform));
    }
    nodes
}
