//! Cameras.

use std::sync::Arc;

use glam::{DAffine3, Vec2};

use super::prim::Prim;
use crate::animation::{Input, Interpolation, Keyframes, Setter};
use crate::error::Result;
use crate::import::hierarchy::Content;
use crate::scene::{Camera, MAX_SHIFT, Projection};

const FILM_HEIGHT: f32 = 15.2908;
/// The default image, 720 pixels high, is this many times as wide.
const USUAL_ASPECT: f32 = 16.0 / 9.0;

/// An image size that shows all of the film, if the default one would cut off its sides.
pub(super) fn wide_size(prim: &Prim) -> Result<Option<[u32; 2]>> {
    let aspect = prim.number_or("horizontalAperture", 20.955)?
        / prim.number_or("verticalAperture", FILM_HEIGHT)?;
    let is_wide = (1.01 * USUAL_ASPECT..=4.0).contains(&aspect);
    Ok(is_wide.then(|| [2 * (360.0 * aspect).round() as u32, 720]))
}

/// `global` takes the camera's units to metres.
pub(super) fn read(prim: &Prim, global: DAffine3) -> Result<Content> {
    let metres = global.matrix3.determinant().abs().cbrt() as f32;
    // The lens and the film are measured in tenths of a unit.
    let height = prim.number_or("verticalAperture", FILM_HEIGHT)?;
    let offset = |name| prim.number_or(name, 0.0).map(|offset| offset / height);
    let shift = Vec2::new(offset("horizontalApertureOffset")?, offset("verticalApertureOffset")?);
    let mut camera =
        Camera { shift: shift.map(|s| s.clamp(-MAX_SHIFT, MAX_SHIFT)), ..Camera::default() };
    if prim.text("projection")?.is_some_and(|projection| projection == "orthographic") {
        camera.projection = Projection::Orthographic { height: height / 10.0 * metres };
        return Ok(Content::Camera(camera, Vec::new()));
    }

    let (focal_length, distance) = (prim.samples("focalLength")?, prim.samples("focusDistance")?);
    let f_stop = prim.number_or("fStop", 0.0)?;
    let lens = |time: f64| {
        let length = focal_length.at(time).first().map_or(50.0, |&length| length as f32);
        let distance = distance.at(time).first().map_or(0.0, |&distance| distance as f32) * metres;
        let is_blurred = f_stop > 0.0 && distance > 0.0;
        let radius = if is_blurred { length / 10.0 * metres / (2.0 * f_stop) } else { 0.0 };
        [
            2.0 * (height / (2.0 * length)).atan(),
            radius,
            if distance > 0.0 { distance } else { 1.0 },
        ]
    };
    let set: fn(&mut Camera, &[f32]) = |camera, lens| {
        camera.projection = Projection::Perspective { fov: lens[0] };
        (camera.aperture_radius, camera.focus_distance) = (lens[1], lens[2]);
    };
    let timeline = prim.stage.timeline;
    set(&mut camera, &lens(timeline.start));
    let mut parameters = Vec::new();
    if focal_length.is_animated() || distance.is_animated() {
        let times = timeline.key_times([&focal_length.times[..], &distance.times].concat());
        let values = times.iter().flat_map(|&time| lens(time)).collect();
        let keys =
            Keyframes::new(Interpolation::Linear, timeline.seconds(&times), values, Some(3))?;
        parameters.push((Setter::Camera(set), vec![Input::Animated(Arc::new(keys))]));
    }
    Ok(Content::Camera(camera, parameters))
}
