//! Moves, turns and scales items.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Item;
use crate::document::SceneDocument;
use crate::error::{Result, require};
use crate::scene::{Camera, Instance, Light, SectionPlane};
use crate::scene_file::PlacedModel;

impl SceneDocument {
    pub(crate) fn can_move(&self, item: Item) -> bool {
        match item {
            Item::Camera(index) => self.is_own_camera(index),
            other => !matches!(other, Item::Material(_)),
        }
    }

    /// From an item's own coordinates to the world. For a node it is that of the rest pose.
    pub(crate) fn transform_of(&self, item: Item) -> DAffine3 {
        match item {
            Item::Model(model) => self.models[model].transform,
            Item::Node(model, node) => {
                let model = &self.models[model];
                moved_to_world(model, Some(node)) * model.contents.nodes[node].transform
            }
            Item::Object(id) => self.scene.instance(id).transform,
            Item::Light(id) => {
                let light = self.scene.light(id);
                let [right, up, ahead] = light.axes().map(|axis| axis.as_dvec3());
                DAffine3::from_mat3_translation(DMat3::from_cols(right, up, -ahead), light.position)
            }
            Item::Camera(index) => {
                let Camera { orientation, position, .. } = self.scene.cameras()[index];
                DAffine3::from_rotation_translation(orientation, position)
            }
            Item::Section(index) => {
                let turn = DQuat::from_rotation_arc(
                    DVec3::Z,
                    self.section_planes()[index].normal.normalize(),
                );
                DAffine3::from_rotation_translation(turn, self.point_on_section(index))
            }
            Item::Material(_) => DAffine3::IDENTITY,
        }
    }

    pub(crate) fn set_transform(&mut self, item: Item, transform: DAffine3) -> Result<()> {
        if let Item::Object(id) = item {
            return self
                .scene
                .set_instance(id, Instance { transform, ..self.scene.instance(id).clone() });
        }
        self.transform(&[item], transform * self.transform_of(item).inverse())?;
        if let Item::Model(model) = item {
            // Without the rounding of the step.
            self.models[model].transform = transform;
        }
        Ok(())
    }

    /// Applies a step in the world's coordinates to the items and all below them.
    pub(crate) fn transform(&mut self, items: &[Item], step: DAffine3) -> Result<()> {
        require!(
            step.is_finite() && step.matrix3.determinant() != 0.0,
            "a model or a group cannot be scaled to or from 0"
        );
        for item in self.outermost(items) {
            for id in Vec::from_iter(self.objects_in(item)) {
                let instance = self.scene.instance(id).clone();
                self.scene.set_instance(
                    id,
                    Instance { transform: step * instance.transform, ..instance },
                )?;
            }
            for id in Vec::from_iter(self.lights_in(item)) {
                let light = self.scene.light(id);
                self.scene.set_light(
                    id,
                    if item == Item::Light(id) {
                        moved_alone(light, &step)
                    } else {
                        light.placed(&step)
                    },
                )?;
            }
            match item {
                Item::Model(model) => {
                    self.models[model].transform = step * self.models[model].transform;
                    self.models[model]
                        .cameras()
                        .try_for_each(|index| self.move_camera(index, &step))?
                }
                Item::Node(model, node) => {
                    let model = &mut self.models[model];
                    let above = moved_to_world(model, model.contents.nodes[node].parent);
                    let offset = &mut model.node_edits.entry(node).or_default().offset;
                    *offset = above.inverse() * step * above * *offset;
                }
                Item::Camera(index) if self.is_own_camera(index) => {
                    self.move_camera(index, &step)?
                }
                Item::Section(index) => {
                    let normal = (step.matrix3.inverse().transpose()
                        * self.section_planes()[index].normal)
                        .normalize();
                    let plane = SectionPlane::new(
                        normal + 0.0,
                        normal.dot(step.transform_point3(self.point_on_section(index))),
                    );
                    self.render.clip.iter_mut().for_each(|planes| planes[index] = plane);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn move_camera(&mut self, index: usize, step: &DAffine3) -> Result<()> {
        let moved = self.scene.cameras()[index].placed(step);
        moved.validate().map(|()| self.scene.cameras_mut()[index] = moved)
    }
}

/// The model's transform, with the offsets of this node and those above it.
fn moved_to_world(model: &PlacedModel, node: Option<usize>) -> DAffine3 {
    let upwards = std::iter::successors(node, |&node| model.contents.nodes[node].parent);
    let offsets = upwards.filter_map(|node| model.node_edits.get(&node)).map(|edit| edit.offset);
    model.transform * offsets.fold(DAffine3::IDENTITY, |below, offset| offset * below)
}

/// It keeps its intensity, and a softbox's sides turn and stretch as a rectangle's would.
fn moved_alone(light: &Light, step: &DAffine3) -> Light {
    let position = step.transform_point3(light.position);
    if step.matrix3 == DMat3::IDENTITY {
        return Light { position, ..light.clone() };
    }
    let [right, up, ahead] =
        light.axes().map(|axis| step.transform_vector3(axis.as_dvec3()).as_vec3());
    let mut moved = Light { position, direction: ahead.normalize(), roll: 0.0, ..light.clone() };
    if light.is_softbox() || light.profile.is_some() {
        let [level, above, _] = moved.axes();
        moved.roll = right.dot(above).atan2(right.dot(level));
    }
    match moved.kind.size_mut() {
        Some(size) => *size *= glam::Vec2::new(right.length(), up.length()),
        None if light.kind.is_from_a_point() => moved.radius = light.placed(step).radius,
        None => {}
    }
    moved
}
