//! Moves the camera: orbit, pan, zoom, fly and frame.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec2, DVec3, EulerRot, Vec2};

use crate::{Bounds, Camera, Projection, Scene};

/// Just short of straight up or down, where the yaw is undefined.
const MAX_PITCH: f64 = FRAC_PI_2 - 1e-3;
/// Within what two-point perspective can level.
const MAX_TWO_POINT_PITCH: f64 = 80f64.to_radians();

/// Keeps the distance to the pivot: the point straight ahead of the camera that it orbits.
#[derive(Clone)]
pub struct Navigator {
    distance: f64,
    scene_size: f64,
}

impl Navigator {
    pub(super) fn new(scene: &Scene, camera: &mut Camera) -> Self {
        let bounds = scene.subject_bounds();
        let scene_size = Some(bounds.size().length()).filter(|&size| size > 0.0).unwrap_or(1.0);
        let ahead = if bounds.is_empty() {
            0.0
        } else {
            (bounds.centre() - camera.position).dot(camera.forward())
        };
        let distance = match camera.aperture_radius > 0.0 {
            true => camera.focus_distance.into(),
            false => ahead.max(0.1 * scene_size),
        };
        let mut navigator = Self { distance, scene_size };
        navigator.set_distance(camera, distance);
        navigator
    }

    pub(super) fn scene_size(&self) -> f64 {
        self.scene_size
    }

    pub fn pivot(&self, camera: &Camera) -> DVec3 {
        camera.position + camera.forward() * self.distance
    }

    /// The focus moves with the pivot, so that what was sharp stays so.
    fn set_distance(&mut self, camera: &mut Camera, distance: f64) {
        let distance = distance.clamp(1e-5 * self.scene_size, 1e4 * self.scene_size);
        let offset = if camera.aperture_radius > 0.0 {
            f64::from(camera.focus_distance) - self.distance
        } else {
            0.0
        };
        camera.focus_distance = (distance + offset).max(0.1 * distance) as f32;
        self.distance = distance;
    }

    /// The height of the view at the pivot, in metres.
    pub(super) fn view_height(&self, camera: &Camera) -> f64 {
        height_at(camera, self.distance)
    }

    /// Turns on the spot, by radians to the right and down, and levels the horizon.
    pub(super) fn look(&self, camera: &mut Camera, turn: DVec2) {
        let (yaw, pitch, _) = camera.orientation.to_euler(EulerRot::YXZ);
        let most = if camera.is_two_point() { MAX_TWO_POINT_PITCH } else { MAX_PITCH };
        let pitch = (pitch - turn.y).clamp(-most, most);
        camera.orientation = DQuat::from_euler(EulerRot::YXZ, yaw - turn.x, pitch, 0.0);
    }

    pub(super) fn orbit(&self, camera: &mut Camera, turn: DVec2) {
        let pivot = self.pivot(camera);
        self.look(camera, turn);
        camera.position = pivot - camera.forward() * self.distance;
    }

    /// Drags the scene to the right and down, by heights of the view.
    pub fn pan(&self, camera: &mut Camera, drag: DVec2) {
        camera.position +=
            camera.orientation * DVec3::new(-drag.x, drag.y, 0.0) * self.view_height(camera);
    }

    /// Makes what is at the pivot look `factor` times as large.
    pub(super) fn zoom(&mut self, camera: &mut Camera, factor: f64) {
        if let Projection::Orthographic { height } = &mut camera.projection {
            *height = (f64::from(*height) / factor)
                .clamp(1e-5 * self.scene_size, 1e4 * self.scene_size) as f32;
            return;
        }
        let pivot = self.pivot(camera);
        self.set_distance(camera, self.distance / factor);
        camera.position = pivot - camera.forward() * self.distance;
    }

    /// Moves right, up and back, in multiples of the distance to the pivot. Up is world +Y.
    pub(super) fn fly(&self, camera: &mut Camera, step: DVec3) {
        let speed = self.distance.max(0.02 * self.scene_size);
        camera.position += (camera.orientation * step.with_y(0.0) + DVec3::Y * step.y) * speed;
    }

    /// Keeps the direction, and makes this point the pivot.
    pub fn centre_on(&mut self, camera: &mut Camera, point: DVec3) {
        self.set_distance(camera, (point - camera.position).dot(camera.forward()));
        camera.position = point - camera.forward() * self.distance;
    }

    /// Keeps the direction, and fits the box into a view with this aspect ratio.
    pub(super) fn frame(&mut self, camera: &mut Camera, bounds: Bounds, aspect: f64) {
        const MARGIN: f64 = 1.12;
        if bounds.size() == DVec3::ZERO {
            return;
        }
        let seen = bounds
            .corners()
            .map(|corner| camera.orientation.inverse() * (corner - bounds.centre()));
        let height_for =
            |corner: &DVec3| 2.0 * MARGIN * corner.y.abs().max(corner.x.abs() / aspect);
        let mut distance = bounds.size().length();
        if let Projection::Orthographic { height } = &mut camera.projection {
            *height = seen.iter().map(height_for).fold(1e-3 * distance, f64::max) as f32;
        } else {
            let needed = |corner| height_for(corner) / f64::from(camera.view_height()) + corner.z;
            distance = seen.iter().map(needed).fold(distance / 2.0, f64::max);
        }
        self.set_distance(camera, distance);
        camera.focus_distance = self.distance as f32;
        camera.position = bounds.centre() - camera.forward() * self.distance;
    }
}

/// The height of the view at this depth, in metres.
pub fn height_at(camera: &Camera, depth: f64) -> f64 {
    let is_parallel = matches!(camera.projection, Projection::Orthographic { .. });
    f64::from(camera.view_height()) * if is_parallel { 1.0 } else { depth }
}

/// How far a `place` of 1 reaches across and down a picture of this size. A panorama is two of them
/// wide, whatever its shape.
pub fn place_unit(camera: &Camera, size: egui::Vec2) -> egui::Vec2 {
    egui::vec2(if camera.is_panorama() { size.x / 2.0 } else { size.y }, size.y)
}

/// The point at this depth that appears at `place`, which is measured rightwards and downwards from
/// the centre of the view, in heights of the view. Depth counts as the focus does.
pub fn unproject(camera: &Camera, place: DVec2, depth: f64) -> DVec3 {
    let lens = camera.as_rendered();
    let place = place - to_place(lens.shift);
    if camera.is_panorama() {
        let turn = DQuat::from_euler(EulerRot::YXZ, -place.x * PI, -place.y * PI, 0.0);
        return camera.position + lens.orientation * turn * DVec3::NEG_Z * depth;
    }
    let depth = depth * lens.forward().dot(camera.forward());
    let across = place * height_at(camera, depth);
    camera.position + lens.orientation * DVec3::new(across.x, -across.y, -depth)
}

/// The inverse of [`unproject`]; none for a point behind the camera.
pub fn project(camera: &Camera, point: DVec3) -> Option<(DVec2, f64)> {
    let lens = camera.as_rendered();
    let seen = lens.orientation.inverse() * (point - camera.position);
    if camera.is_panorama() {
        let angles = DVec2::new(seen.x.atan2(-seen.z), -seen.y.atan2(seen.x.hypot(seen.z)));
        return Some((angles / PI, seen.length()));
    }
    let place = DVec2::new(seen.x, -seen.y) / height_at(camera, -seen.z) + to_place(lens.shift);
    (seen.z < 0.0).then(|| (place, -seen.z / lens.forward().dot(camera.forward())))
}

/// Where a shift puts the camera's axis.
fn to_place(shift: Vec2) -> DVec2 {
    DVec2::new((-shift.x).into(), shift.y.into())
}
