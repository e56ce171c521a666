//! Quadrics and NURBS, as triangles.

use std::f32::consts::PI;

use glam::{DVec3, DVec4, Vec2, Vec3};

use super::parameters::Parameters;
use super::subdivision::smooth_normals;
use crate::error::{Result, require};
use crate::scene::{MaterialId, Part};

const AROUND: u32 = 96;
/// As in version 3.
const NURBS_CELLS: u32 = 29;
const MAX_NURBS_ORDER: usize = 32;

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
    // The remainder closes a full turn exactly.
    let angle = |u: f32| (u * sweep.clamp(0.0, 360.0) % 360.0).to_radians();
    // A profile is the distance from the axis and the height, and its normal likewise.
    let revolve = |rows, profile: &dyn Fn(f32) -> (Vec2, Vec2)| {
        grid(AROUND, rows, |u, v| {
            let outward = Vec2::from_angle(angle(u));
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
        "hyperboloid" => {
            let start = given.point_or("p1", DVec3::ZERO).as_vec3();
            let end = given.point_or("p2", DVec3::ONE).as_vec3();
            grid(AROUND, AROUND / 2, |u, v| {
                let point = start.lerp(end, v).rotate_z(angle(u));
                let normal = Vec3::Z.cross(point).cross((end - start).rotate_z(angle(u)));
                (point, normal.normalize_or_zero())
            })
        }
        _ => return None,
    })
}

/// One direction of a NURBS surface.
struct SplineAxis<'a> {
    count: usize,
    order: usize,
    knots: &'a [f64],
    range: [f64; 2],
}

impl<'a> SplineAxis<'a> {
    fn new(given: &'a Parameters, axis: char) -> Result<Self> {
        let whole = |name: String| given.number_or(&name, 0.0) as u16 as usize;
        let (count, order) = (whole(format!("n{axis}")), whole(format!("{axis}order")));
        let knots = given.numbers(&format!("{axis}knots"));
        require!(
            (1..=count.min(MAX_NURBS_ORDER)).contains(&order),
            "'{axis}order' must be from 1 to 'n{axis}', and at most {MAX_NURBS_ORDER}"
        );
        require!(
            knots.len() == count + order && knots.is_sorted(),
            "'{axis}knots' must be {} rising numbers",
            count + order
        );
        let range = [(0, order - 1), (1, count)].map(|(end, knot)| {
            given.number(&format!("{axis}{end}")).map_or(knots[knot], f64::from)
        });
        Ok(Self { count, order, knots, range })
    }

    fn parameter(&self, share: f32) -> f64 {
        self.range[0] + (self.range[1] - self.range[0]) * f64::from(share)
    }

    /// De Boor's algorithm, on homogeneous points.
    fn evaluate(&self, share: f32, control: impl Fn(usize) -> DVec4) -> DVec4 {
        let (t, knots, order) = (self.parameter(share), self.knots, self.order);
        let first = knots[order..self.count].partition_point(|&knot| knot <= t);
        let mut points: Vec<_> = (first..first + order).map(control).collect();
        for left in (1..order).rev() {
            for i in 0..left {
                let [from, to] = [order - left, order].map(|offset| knots[first + i + offset]);
                points[i] = points[i].lerp(points[i + 1], (t - from) / (to - from).max(1e-30));
            }
        }
        points[0]
    }
}

pub(super) fn nurbs(given: &Parameters) -> Result<Part> {
    let (along_u, along_v) = (SplineAxis::new(given, 'u')?, SplineAxis::new(given, 'v')?);
    let control: Vec<_> = match given.tuples("P")? {
        [] => given.tuples("Pw")?.iter().map(|&point| DVec4::from(point)).collect(),
        points => points.iter().map(|&point| DVec3::from(point).extend(1.0)).collect(),
    };
    let needed = along_u.count * along_v.count;
    require!(control.len() == needed, "it has {} control points, not {needed}", control.len());
    let mut part = grid(NURBS_CELLS, NURBS_CELLS, |u, v| {
        let row = |row| along_u.evaluate(u, |column| control[row * along_u.count + column]);
        let point = along_v.evaluate(v, row);
        ((point.truncate() / point.w).as_vec3(), Vec3::Z)
    });
    for uv in &mut part.uvs[0] {
        *uv = Vec2::new(along_u.parameter(uv.x) as f32, 1.0 - along_v.parameter(1.0 - uv.y) as f32);
    }
    smooth_normals(&mut part);
    Ok(part)
}

/// Adds a part that has the same attributes.
pub(super) fn append(whole: &mut Part, part: Part) {
    let first = whole.positions.len() as u32;
    let triangles = part.triangles.iter().map(|triangle| triangle.map(|index| first + index));
    whole.triangles.extend(triangles);
    whole.segments.extend(part.segments.iter().map(|segment| segment.map(|index| first + index)));
    whole.radii.extend(part.radii);
    whole.positions.extend(part.positions);
    whole.normals.extend(part.normals);
    whole.uvs[0].extend(&part.uvs[0]);
}
