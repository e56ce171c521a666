//! Quadrics and curves, as triangles.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::syntax::Parameters;
use crate::error::{Result, require};
use crate::scene::{MaterialId, Part};

const AROUND: u32 = 96;
const CURVE_SIDES: u32 = 3;
const STEPS_PER_SEGMENT: u32 = 4;

/// A grid of `columns` by `rows` cells. `point` gives the position and the normal at (u, v).
pub(super) fn grid(columns: u32, rows: u32, point: impl Fn(f32, f32) -> (Vec3, Vec3)) -> Part {
    let mut part = Part::new(Vec::new(), Vec::new(), MaterialId(0));
    for row in 0..=rows {
        for column in 0..=columns {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = point(u, v);
            part.positions.push(position);
            part.normals.push(normal);
            part.uvs[0].push(Vec2::new(u, 1.0 - v));
            if row < rows && column < columns {
                let [low, high] = [row, row + 1].map(|row| row * (columns + 1) + column);
                part.triangles.extend([[low, low + 1, high + 1], [low, high + 1, high]]);
            }
        }
    }
    part
}

/// None if `kind` is not a surface of revolution about Z.
pub(super) fn quadric(kind: &str, given: &Parameters) -> Option<Part> {
    let (radius, sweep) = (given.number_or("radius", 1.0), given.number_or("phimax", 360.0));
    // A profile is the distance from the axis and the height, and its normal likewise.
    let revolve = |rows, profile: &dyn Fn(f32) -> (Vec2, Vec2)| {
        grid(AROUND, rows, |u, v| {
            // The remainder closes a full turn exactly.
            let outward = Vec2::from_angle((u * sweep.clamp(0.0, 360.0) % 360.0).to_radians());
            let (point, normal) = profile(v);
            ((outward * point.x).extend(point.y), (outward * normal.x).extend(normal.y))
        })
    };
    let heights = |low, high| {
        let [low, high] = [given.number_or("zmin", low), given.number_or("zmax", high)];
        (low.min(high), low.max(high))
    };
    Some(match kind {
        "sphere" => {
            let (low, high) = heights(-radius, radius);
            let [from, to] = [low, high].map(|z| (z / radius).clamp(-1.0, 1.0).asin());
            revolve(AROUND / 2, &|v| {
                let angle = from + (to - from) * v;
                let normal = Vec2::new((PI / 2.0 - angle.abs()).sin(), angle.sin());
                (normal * radius, normal)
            })
        }
        "cylinder" => {
            let (low, high) = heights(-1.0, 1.0);
            revolve(1, &|v| (Vec2::new(radius, low + (high - low) * v), Vec2::X))
        }
        "disk" => {
            let [inner, height] = ["innerradius", "height"].map(|name| given.number_or(name, 0.0));
            revolve(1, &|v| (Vec2::new(radius + (inner - radius) * v, height), Vec2::Y))
        }
        "cone" => {
            let height = given.number_or("height", 1.0);
            revolve(8, &|v| (Vec2::new(radius * (1.0 - v), height * v), Vec2::new(height, radius)))
        }
        "paraboloid" => {
            let (low, high) = heights(0.0, 1.0);
            revolve(AROUND / 2, &|v| {
                let z = low + (high - low) * v;
                let share = (z / high).max(0.0).sqrt();
                (Vec2::new(radius * share, z), Vec2::new(2.0 * high * share, -radius))
            })
        }
        _ => return None,
    })
}

/// A tube along a Bézier curve or a uniform B-spline.
pub(super) fn curve(points: &[Vec3], given: &Parameters) -> Result<Part> {
    given.mark_used("type|N|splitdepth");
    let degree = given.number_or("degree", 3.0) as usize;
    let is_spline = given.word("basis") == Some("bspline");
    require!(matches!(degree, 2 | 3), "a curve's degree must be 2 or 3");
    let stride = if is_spline { 1 } else { degree };
    let spare = points.len().checked_sub(degree + 1).filter(|spare| spare % stride == 0);
    require!(spare.is_some(), "{} points make no curve of degree {degree}", points.len());
    let segments = spare.unwrap_or(0) / stride + 1;

    let centre = |along: f32| {
        let along = along.clamp(0.0, 1.0) * segments as f32;
        let segment = (along as usize).min(segments - 1);
        let (t, mut control) = (along - segment as f32, [Vec3::ZERO; 4]);
        control[..=degree].copy_from_slice(&points[segment * stride..][..=degree]);
        // De Casteljau's steps, or de Boor's.
        for left in (1..=degree).rev() {
            for i in 0..left {
                let share = if is_spline { (t + (left - 1 - i) as f32) / left as f32 } else { t };
                control[i] = control[i].lerp(control[i + 1], share);
            }
        }
        control[0]
    };
    let width = given.number_or("width", 1.0);
    let [start, end] = ["width0", "width1"].map(|name| given.number_or(name, width) / 2.0);
    let rows = segments as u32 * STEPS_PER_SEGMENT;
    let sideways = (centre(1.0) - centre(0.0)).normalize_or(Vec3::Z).any_orthonormal_vector();
    Ok(grid(CURVE_SIDES, rows, |u, v| {
        let step = 0.25 / rows as f32;
        let tangent = (centre(v + step) - centre(v - step)).normalize_or(Vec3::Z);
        let across = sideways.reject_from(tangent).normalize_or(tangent.any_orthonormal_vector());
        let (sin, cos) = (u.fract() * TAU).sin_cos();
        let normal = across * cos + tangent.cross(across) * sin;
        (centre(v) + normal * (start + (end - start) * v), normal)
    }))
}
