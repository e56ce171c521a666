//! The file's cameras.

use glam::Vec2;
use ufbx::{ApertureMode, ProjectionMode, Scene};

use super::nodes::{self, Tree};
use super::takes::Takes;
use super::{aim, convert};
use crate::animation::{Input, Setter};
use crate::error::Result;
use crate::import::hierarchy::{Content, Parameters};
use crate::scene::{Camera, Projection};

pub(super) fn add(scene: &Scene, takes: &Takes, tree: &mut Tree) -> Result<()> {
    // MotionBuilder saves the views of its own windows as "Producer" cameras.
    for node in scene.nodes.iter().filter(|node| !nodes::name_of(node).starts_with("Producer ")) {
        let Some(source) = node.camera.as_deref() else { continue };
        let (projection, parameters) = match source.projection_mode {
            ProjectionMode::Orthographic => {
                let height = source.orthographic_size.y * tree.global(node).matrix3.y_axis.length();
                (Projection::Orthographic { height: height as f32 }, Vec::new())
            }
            ProjectionMode::Perspective => {
                let fov = source.field_of_view_deg.y.to_radians() as f32;
                (Projection::Perspective { fov }, zoom(source, takes)?)
            }
        };
        let offset = ["FilmOffsetX", "FilmOffsetY"]
            .map(|name| convert::number(&source.element, name).unwrap_or(0.0));
        let shift = Vec2::from(offset) / source.aperture_size_inch.y as f32;
        let shift = if shift.is_finite() { shift } else { Vec2::ZERO };
        let camera = Camera { projection, shift, ..Camera::default() };
        let holder = aim::holder(scene, node, takes, tree)?;
        tree.hierarchy.attach(holder, Content::Camera(camera, parameters))?;
    }
    Ok(())
}

/// The fixed inputs are the rest pose's tangent of half the view, and its value of the property.
fn zoom(camera: &ufbx::Camera, takes: &Takes) -> Result<Parameters> {
    fn set(camera: &mut Camera, tangent: f32) {
        camera.projection = Projection::Perspective { fov: 2.0 * tangent.atan() };
    }
    let by_length: fn(&mut Camera, &[f32]) = |camera, v| set(camera, v[0] * v[1] / v[2]);
    let by_angle: fn(&mut Camera, &[f32]) = |camera, v| {
        let [rest, now] = [v[1], v[2]].map(|degrees| (degrees / 2.0).to_radians().tan());
        set(camera, v[0] * now / rest)
    };
    let (name, setter) = match camera.aperture_mode {
        ApertureMode::FocalLength => ("FocalLength", by_length),
        ApertureMode::HorizontalAndVertical => ("FieldOfViewY", by_angle),
        _ => ("FieldOfView", by_angle),
    };
    let keys = takes.input::<1>(&camera.element, name)?;
    let parameter = keys.zip(convert::number(&camera.element, name)).map(|(keys, rest)| {
        let fixed = Input::Fixed(vec![camera.field_of_view_tan.y as f32, rest]);
        (Setter::Camera(setter), vec![fixed, keys])
    });
    Ok(parameter.into_iter().collect())
}
