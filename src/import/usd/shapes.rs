//! USD's basic shapes, as polygons.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::prim::Prim;
use crate::error::Result;
use crate::import::polygon_mesh::{Attribute, PolygonMesh, Rate};

/// Faces around a round shape's axis. Its outline is then within 0.05% of the true one.
const SECTORS: u32 = 96;

/// None if the prim is no such shape.
pub(super) fn read(prim: &Prim) -> Result<Option<PolygonMesh>> {
    let radii = |default| -> Result<[f32; 2]> {
        let both = prim.number_or("radius", default)?;
        Ok([prim.number_or("radiusBottom", both)?, prim.number_or("radiusTop", both)?])
    };
    let half = |name, default| prim.number_or(name, default).map(|length| length / 2.0);
    let mut shape = Shape::default();
    match &*prim.kind {
        "Cube" => shape.add_cube(half("size", 2.0)?),
        "Plane" => {
            let (width, length) = (half("width", 2.0)?, half("length", 2.0)?);
            // Its width lies along Z if its axis is X, and otherwise along X.
            let is_upright = matches!(prim.text("axis")?.as_deref(), Some("X" | "Y"));
            let [across, along] = if is_upright { [length, width] } else { [width, length] };
            shape.add_quad(Vec3::ZERO, Vec3::X * across, Vec3::Y * along);
        }
        "Sphere" => shape.add_capsule([prim.number_or("radius", 1.0)?; 2], 0.0),
        "Capsule" | "Capsule_1" => shape.add_capsule(radii(0.5)?, half("height", 1.0)?),
        "Cylinder" | "Cylinder_1" => shape.add_frustum(radii(1.0)?, half("height", 2.0)?, true),
        "Cone" => shape.add_frustum([radii(1.0)?[0], 0.0], half("height", 2.0)?, true),
        _ => return Ok(None),
    }
    Ok(Some(shape.along(prim.text("axis")?.as_deref().unwrap_or("Z"))))
}

/// An open tube along X.
pub(super) fn tube(radius: f32, length: f32) -> PolygonMesh {
    let mut shape = Shape::default();
    shape.add_frustum([radius; 2], length / 2.0, false);
    shape.along("X")
}

/// Its axis is Z.
#[derive(Default)]
struct Shape {
    mesh: PolygonMesh,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
}

impl Shape {
    fn along(mut self, axis: &str) -> PolygonMesh {
        for vector in self.mesh.positions.iter_mut().chain(&mut self.normals) {
            *vector = match axis {
                "X" => vector.zxy(),
                "Y" => vector.yzx(),
                _ => *vector,
            };
        }
        let uvs = [Attribute::new(Rate::Point, self.uvs), Attribute::default()];
        PolygonMesh { normals: Attribute::new(Rate::Point, self.normals), uvs, ..self.mesh }
    }

    fn add_point(&mut self, position: Vec3, normal: Vec3, uv: Vec2) -> u32 {
        self.mesh.positions.push(position);
        self.normals.push(normal);
        self.uvs.push(uv);
        self.uvs.len() as u32 - 1
    }

    fn add_face(&mut self, points: &[u32]) {
        self.mesh.face_sizes.push(points.len() as u32);
        self.mesh.corners.extend(points);
    }

    fn add_quad(&mut self, centre: Vec3, right: Vec3, up: Vec3) {
        let normal = right.cross(up).normalize_or(Vec3::Z);
        let points = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| {
            let offset = uv * 2.0 - 1.0;
            self.add_point(centre + right * offset.x + up * offset.y, normal, uv)
        });
        self.add_face(&points);
    }

    fn add_cube(&mut self, half: f32) {
        for axis in 0..3 {
            let [out, right, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * half);
            self.add_quad(out, right, up);
            self.add_quad(-out, -right, up);
        }
    }

    fn add_frustum(&mut self, [bottom, top]: [f32; 2], half: f32, is_closed: bool) {
        let (bottom, top) = (Vec2::new(bottom, -half), Vec2::new(top, half));
        let ends = [[bottom * Vec2::Y, bottom], [top, top * Vec2::Y]];
        for [from, to] in [[bottom, top]].into_iter().chain(ends.into_iter().filter(|_| is_closed))
        {
            let normal = -(to - from).perp().normalize_or_zero();
            self.add_revolved(&[(from, normal), (to, normal)]);
        }
    }

    /// Two balls, and the cone that touches both.
    fn add_capsule(&mut self, [bottom, top]: [f32; 2], half: f32) {
        let slope =
            if half > 0.0 { ((bottom - top) / (2.0 * half)).clamp(-1.0, 1.0).asin() } else { 0.0 };
        let arc = |radius: f32, height: f32, from: f32, to: f32| {
            let steps = SECTORS / 4;
            (0..=steps).map(move |step| {
                let latitude = from + (to - from) * step as f32 / steps as f32;
                // The poles must be exactly on the axis.
                let normal =
                    Vec2::from_angle(latitude).map(|c| if c.abs() < 1e-6 { 0.0 } else { c });
                (normal * radius + Vec2::Y * height, normal)
            })
        };
        let arcs = arc(bottom, -half, -FRAC_PI_2, slope).chain(arc(top, half, slope, FRAC_PI_2));
        let mut profile = Vec::from_iter(arcs);
        profile.dedup();
        self.add_revolved(&profile);
    }

    /// The profile has a distance from the axis and a height for each point, and for its normal.
    fn add_revolved(&mut self, profile: &[(Vec2, Vec2)]) {
        let first = self.uvs.len() as u32;
        for (ring, (point, normal)) in profile.iter().enumerate() {
            for sector in 0..=SECTORS {
                let around = Vec2::from_angle((sector % SECTORS) as f32 / SECTORS as f32 * TAU);
                let [position, normal] = [point, normal].map(|v| (around * v.x).extend(v.y));
                let v = ring as f32 / (profile.len() - 1) as f32;
                self.add_point(position, normal, Vec2::new(sector as f32 / SECTORS as f32, v));
            }
        }
        for (ring, pair) in (0..).zip(profile.windows(2)) {
            for sector in 0..SECTORS {
                let low = first + ring * (SECTORS + 1) + sector;
                let high = low + SECTORS + 1;
                match (pair[0].0.x == 0.0, pair[1].0.x == 0.0) {
                    (true, true) => {}
                    (true, false) => self.add_face(&[low, high + 1, high]),
                    (false, true) => self.add_face(&[low, low + 1, high]),
                    (false, false) => self.add_face(&[low, low + 1, high + 1, high]),
                }
            }
        }
    }
}
