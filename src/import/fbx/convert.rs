//! From ufbx's types to glam's.

use glam::{DAffine3, DVec3, DVec4, Vec3};

use crate::animation::LocalTransform;

pub(super) fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub(super) fn rgb(v: ufbx::Vec4) -> Vec3 {
    DVec3::new(v.x, v.y, v.z).as_vec3()
}

pub(super) fn quaternion(q: ufbx::Quat) -> DVec4 {
    DVec4::new(q.x, q.y, q.z, q.w)
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

pub(super) fn transform(transform: &ufbx::Transform) -> LocalTransform {
    LocalTransform {
        matrix: None,
        translation: vector(transform.translation),
        rotation: quaternion(transform.rotation),
        scale: vector(transform.scale),
    }
}

/// A property of one number, if the element has it and it is finite.
pub(super) fn number(element: &ufbx::Element, name: &str) -> Option<f32> {
    let value = element.props.find_prop(name)?.value_vec4.x as f32;
    value.is_finite().then_some(value)
}
