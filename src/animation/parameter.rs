//! Animated parameters of materials, lights and cameras.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::attachment::IndexOffsets;
use super::track::Keyframes;
use crate::error::Result;
use crate::scene::{Camera, Light, LightKind, Material, Scene, Texture, TextureSlot};

/// Sets one parameter from the numbers of all its inputs, and leaves the others as they are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Setter {
    Material(fn(&mut Material, &[f32])),
    Texture(TextureSlot, fn(&mut Texture, &[f32])),
    Light(fn(&mut Light, &[f32])),
    /// A light's intensity, in a model that has not been scaled.
    Intensity(fn(&[f32]) -> Vec3),
    Camera(fn(&mut Camera, &[f32])),
}

/// A parameter may have several, such as a colour and a strength, of which only some change.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    Fixed(Vec<f32>),
    Animated(Arc<Keyframes>),
}

#[derive(Debug)]
pub(crate) struct AnimatedParameter {
    /// Of the material, light or camera, in the scene that the model was imported as.
    pub index: usize,
    pub setter: Setter,
    pub inputs: Vec<Input>,
}

impl AnimatedParameter {
    pub(super) fn end(&self) -> f64 {
        let end = |input: &Input| if let Input::Animated(keys) = input { keys.end() } else { 0.0 };
        self.inputs.iter().map(end).fold(0.0, f64::max)
    }

    pub(super) fn update(
        &self,
        seconds: f64,
        offsets: &IndexOffsets,
        to_world: &DAffine3,
        scene: &mut Scene,
    ) -> Result<()> {
        let numbers = |input: &Input| match input {
            Input::Fixed(numbers) => numbers.clone(),
            Input::Animated(keys) => keys.at(seconds).iter().map(|&value| value as f32).collect(),
        };
        let values: &Vec<f32> = &self.inputs.iter().flat_map(numbers).collect();
        let mut edit_material = |edit: &dyn Fn(&mut Material)| {
            offsets.materials.map_or(Ok(()), |first| scene.edit_material(first + self.index, edit))
        };
        match self.setter {
            Setter::Material(set) => edit_material(&|material| set(material, values)),
            Setter::Texture(slot, set) => edit_material(&|material| {
                material.textures.entry(slot).and_modify(|texture| set(texture, values));
            }),
            Setter::Light(set) => {
                scene.edit_light(offsets.lights + self.index, |light| set(light, values))
            }
            Setter::Intensity(of) => scene.edit_light(offsets.lights + self.index, |light| {
                // As `Scene::place` does, so that a scaled model stays as brightly lit.
                let scale = match light.kind {
                    LightKind::Directional => 1.0,
                    _ => to_world.matrix3.determinant().abs().cbrt() as f32,
                };
                light.intensity = of(values) * scale * scale;
            }),
            Setter::Camera(set) => offsets.cameras.map_or(Ok(()), |first| {
                scene.edit_camera(first + self.index, |camera| set(camera, values))
            }),
        }
    }
}
