//! Nodes, which in glTF may translate, rotate and scale, but not shear.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use super::container::{Container, named};

/// Axes count as perpendicular below this cosine, which rounding to f32 may have left.
const SHEAR: f64 = 1e-6;
const SWEEPS: usize = 16;

/// Adds `node`, and returns its root. A shear takes a second node, so that the mesh can stay shared.
pub(super) fn add_node(
    file: &mut Container,
    name: &str,
    mut node: Value,
    transform: DAffine3,
) -> usize {
    let (axes, turn) = without_shear(transform.matrix3);
    if turn != DMat3::IDENTITY {
        node["rotation"] = json!(DQuat::from_mat3(&turn).normalize().to_array());
        node = json!({ "children": [file.push("nodes", named(name, node))] });
    }
    let (rotation, scale) = rotation_and_scale(axes);
    if transform.translation != DVec3::ZERO {
        node["translation"] = json!(transform.translation.to_array());
    }
    if rotation != DQuat::IDENTITY {
        node["rotation"] = json!(rotation.to_array());
    }
    if scale != DVec3::ONE {
        node["scale"] = json!(scale.to_array());
    }
    file.push("nodes", named(name, node))
}

/// Perpendicular axes and a rotation whose product is the matrix, by one-sided Jacobi rotations
/// (Hestenes 1958).
fn without_shear(mut axes: DMat3) -> (DMat3, DMat3) {
    let mut turn = DMat3::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let [one, other] = [1, 2].map(|step| axes.col((axis + step) % 3));
        if one.dot(other).abs() > SHEAR * one.length() * other.length() {
            let angle =
                (2.0 * one.dot(other) / (one.length_squared() - other.length_squared())).atan();
            let rotation = DMat3::from_axis_angle(DVec3::AXES[axis], angle / 2.0);
            (axes, turn) = (axes * rotation, rotation.transpose() * turn);
        }
    }
    (axes, turn)
}

/// Of perpendicular axes, which may mirror or have no length.
fn rotation_and_scale(axes: DMat3) -> (DQuat, DVec3) {
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| axes.col(b).length().total_cmp(&axes.col(a).length()));
    let [long, middle, short] = order;
    let mut units = DVec3::AXES;
    units[long] = axes.col(long).normalize_or(units[long]);
    let across = axes.col(middle).reject_from_normalized(units[long]);
    let is_rounding = across.length() <= 1e-12 * axes.col(long).length();
    let across = across.try_normalize().filter(|_| !is_rounding);
    units[middle] = across.unwrap_or_else(|| units[long].any_orthonormal_vector());
    units[short] = units[(short + 1) % 3].cross(units[(short + 2) % 3]);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(units[0], units[1], units[2])).normalize();
    (rotation, DVec3::from([0, 1, 2].map(|axis| axes.col(axis).dot(units[axis]))))
}
