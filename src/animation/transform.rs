//! A node's transform relative to its parent.

use glam::{DAffine3, DQuat, DVec3, DVec4};

#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalTransform {
    /// If there is one, the other three fields are ignored.
    pub matrix: Option<DAffine3>,
    pub translation: DVec3,
    /// A quaternion, which need not be normalised.
    pub rotation: DVec4,
    pub scale: DVec3,
}

impl LocalTransform {
    pub const IDENTITY: Self =
        Self { matrix: None, translation: DVec3::ZERO, rotation: DVec4::W, scale: DVec3::ONE };

    pub fn to_affine(self) -> DAffine3 {
        self.matrix.unwrap_or_else(|| {
            let rotation = DQuat::from_vec4(self.rotation.normalize_or(DVec4::W));
            DAffine3::from_scale_rotation_translation(self.scale, rotation, self.translation)
        })
    }

    /// The transform relative to the model's root. `globals` must already hold the parent's.
    pub fn to_global(self, parent: Option<usize>, globals: &[DAffine3]) -> DAffine3 {
        parent.map_or(DAffine3::IDENTITY, |parent| globals[parent]) * self.to_affine()
    }
}
