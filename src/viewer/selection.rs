//! The thing in the scene that the panels edit.

use crate::{InstanceId, LightId, MaterialId, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    /// With the material of the part that was picked.
    Instance(InstanceId, Option<MaterialId>),
    Material(MaterialId),
    Light(LightId),
}

impl Selection {
    /// False once its addition has been undone.
    pub fn exists_in(self, scene: &Scene) -> bool {
        match self {
            Self::Instance(id, _) => id.index() < scene.instances().len(),
            Self::Material(id) => id.index() < scene.materials().len(),
            Self::Light(id) => id.index() < scene.lights().len(),
        }
    }
}
