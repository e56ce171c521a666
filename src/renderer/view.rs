//! The part of a batch that stays the same through a render.

use std::f32::consts::TAU;

use glam::{DMat3, UVec4};

use crate::layout::{self, LaunchParameters, Row};
use crate::pack::{TopLevel, transform_rows};
use crate::scene::{Camera, Projection};
use crate::settings::{PixelFilter, Settings};

/// As `wgsl/sources/moving_camera.wgsl` reads them.
pub(super) fn motion_rows(camera: &Camera, top: &TopLevel) -> Vec<Row> {
    let keys = camera.motion_keys();
    let rows = keys.iter().flat_map(|key| {
        let way = (key.translation - keys[0].translation) * top.space.scale;
        transform_rows(key.matrix3 * keys[0].matrix3.transpose(), way)
    });
    [[keys.len() as u32 - 1; 4]].into_iter().chain(rows).collect()
}

pub(super) fn batch_for(
    camera: &Camera,
    settings: &Settings,
    top: &TopLevel,
    media: UVec4,
) -> LaunchParameters {
    let (camera, space) = (camera.as_rendered(), &top.space);
    let in_units = |metres: f32| (f64::from(metres) * space.scale) as f32;
    let (orthographic, view_height) = match camera.projection {
        Projection::Perspective { .. } | Projection::Equirectangular => (0, camera.view_height()),
        Projection::Orthographic { height } => (1, in_units(height)),
    };
    let mut axes = DMat3::from_quat(camera.orientation).as_mat3();
    if !camera.has_square_pixels() {
        axes.x_axis *= camera.pixel_aspect;
        axes.y_axis += axes.x_axis * camera.skew;
    }
    let ([width, height], window) = (settings.size, settings.window());
    LaunchParameters {
        position: space.point(camera.position).as_vec3(),
        right: axes.x_axis,
        up: axes.y_axis,
        back: axes.z_axis,
        orthographic,
        aperture_radius: in_units(camera.aperture_radius),
        focus_distance: in_units(camera.focus_distance).clamp(1e-18, 1e18),
        pixel_size: view_height / height as f32,
        media,
        column_angle: if camera.is_panorama() { TAU / width as f32 } else { 0.0 },
        centre_x: width as f32 / 2.0 - camera.shift.x * height as f32,
        centre_y: height as f32 / 2.0 + camera.shift.y * height as f32,
        pixel_filter: match settings.filter {
            PixelFilter::Box => layout::FILTER_BOX,
            PixelFilter::Tent => layout::FILTER_TENT,
            PixelFilter::Gaussian => layout::FILTER_GAUSSIAN,
        },
        seed: settings.seed,
        film_left: window.origin.x,
        film_top: window.origin.y,
        film_width: window.size.x,
        film_height: window.size.y,
        is_transparent: settings.transparent.into(),
        frame_width: width,
        frame_height: height,
        shadow_strength: settings.shadow_strength,
        shadow_fade: settings.shadow_fade,
        max_bounces: settings.max_bounces,
        clamp: settings.clamp.map_or(f32::MAX, |clamp| clamp.min(f32::MAX)),
        occlusion_distance: settings
            .occlusion_distance
            .map_or(0.1 * top.diameter, in_units)
            .min(1e18),
        ..LaunchParameters::default()
    }
}
