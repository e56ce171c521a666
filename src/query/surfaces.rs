//! What lies at a hit. It is looked up in the scene's own meshes, so the device needs no vertex
//! attributes, sends back no more than the hit, and rounds no normal to 16 bits.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::{Hit, Ray};
use crate::pack::{Meshes, corner_normal, sphere_on_curve, usable};
use crate::scene::{Geometry, MaterialId, Mesh, Part, Scene, Shape};

/// Fewer hits do not repay handing them to another thread.
const HITS_PER_TASK: usize = 1 << 11;

/// A ray's nearest hit, and the surface there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// As [`RayCaster::closest_hits`](crate::RayCaster::closest_hits) gives it.
    pub hit: Hit,
    /// The geometric normal in the world: of unit length, and on the front, whichever side the ray
    /// met. Zero for a miss.
    pub normal: Vec3,
    /// The interpolated vertex normal, turned to the front, or else `normal`. No normal map is applied.
    pub shading_normal: Vec3,
    /// The first set of texture coordinates, or zero if there is none.
    pub uv: Vec2,
    /// With the instance's overrides. None for a miss.
    pub material: Option<MaterialId>,
}

/// The scene's instances as they were last synced, by id.
#[derive(Default)]
pub(super) struct SurfaceTable(Vec<Option<Placed>>);

struct Placed {
    from_world: DAffine3,
    form: Form,
    overrides: Box<[Option<MaterialId>]>,
}

enum Form {
    /// With the number of each part's first primitive.
    Mesh(Arc<Mesh>, Arc<[usize]>),
    Shape(Shape, MaterialId),
}

/// In an instance's own space. The normals are of any length.
struct LocalSurface {
    normal: DVec3,
    shading_normal: Option<DVec3>,
    uv: Vec2,
}

/// A ray in an instance's own space, with the t of its hit.
struct LocalRay {
    origin: DVec3,
    direction: DVec3,
    t_min: f64,
    t: f64,
}

impl SurfaceTable {
    pub fn new(scene: &Scene, meshes: &Meshes) -> Self {
        let mut placed: Vec<_> = (0..scene.instance_numbers()).map(|_| None).collect();
        let mut firsts = HashMap::new();
        for (id, instance) in scene.visible_instances() {
            let mut to_world = instance.transform;
            let form = match (instance.geometry, meshes.of(id, instance)) {
                (Geometry::Shape(shape, material), _) => Form::Shape(shape, material),
                (Geometry::Mesh(mesh), Some(packed)) => {
                    if packed.is_flattened() {
                        to_world.matrix3 = DMat3::IDENTITY;
                    }
                    let firsts: &Arc<[usize]> = firsts.entry(mesh).or_insert_with(|| {
                        packed.parts.iter().map(|part| part.first_primitive as usize).collect()
                    });
                    Form::Mesh(packed.source.clone(), firsts.clone())
                }
                (Geometry::Mesh(_), None) => continue,
            };
            // One that has no inverse is never hit.
            let Some(inverse) = to_world.matrix3.try_inverse() else { continue };
            let from_world =
                DAffine3::from_mat3_translation(inverse, inverse * -to_world.translation);
            let overrides = scene.material_overrides(id).into();
            placed[id.index()] = Some(Placed { from_world, form, overrides });
        }
        Self(placed)
    }

    /// The rays' origins are relative to `origin`.
    pub fn at(&self, hits: &[Hit], rays: &[Ray], origin: DVec3) -> Vec<SurfaceHit> {
        let surface = |(&hit, ray): (&Hit, &Ray)| match self.0.get(hit.instance as usize) {
            Some(Some(placed)) => placed.surface(hit, ray, origin),
            _ => {
                let (normal, uv) = (Vec3::ZERO, Vec2::ZERO);
                SurfaceHit { hit, normal, shading_normal: normal, uv, material: None }
            }
        };
        hits.par_iter().zip(rays).with_min_len(HITS_PER_TASK).map(surface).collect()
    }
}

impl Placed {
    fn surface(&self, hit: Hit, ray: &Ray, origin: DVec3) -> SurfaceHit {
        let local_ray = || LocalRay {
            origin: self.from_world.transform_point3(origin + ray.origin.as_dvec3()),
            direction: self.from_world.transform_vector3(ray.direction.as_dvec3()),
            t_min: ray.t_min.into(),
            t: hit.t.into(),
        };
        let (local, part_index, material) = match &self.form {
            Form::Shape(shape, material) => (on_shape(*shape, &local_ray()), 0, *material),
            Form::Mesh(mesh, firsts) => {
                let index = firsts.partition_point(|&first| first <= hit.primitive as usize) - 1;
                let (part, within) = (&mesh.parts()[index], hit.primitive as usize - firsts[index]);
                let local = match part.is_cloud() {
                    _ if part.is_curves() => on_curve(mesh, index, within, hit.u, &local_ray()),
                    true => on_point(part, within, &local_ray()),
                    false => on_triangle(part, within, hit),
                };
                (local, index, part.material)
            }
        };
        let to_world =
            |normal: DVec3| (self.from_world.matrix3.transpose() * normal).try_normalize();
        let normal = to_world(local.normal).unwrap_or(DVec3::Z);
        let shading = local.shading_normal.and_then(to_world).unwrap_or(normal);
        // Files exist whose normals oppose their winding; the winding decides which side is the front.
        let shading = if shading.dot(normal) < 0.0 { -shading } else { shading };
        SurfaceHit {
            hit,
            normal: normal.as_vec3(),
            shading_normal: shading.as_vec3(),
            uv: local.uv,
            material: self.overrides.get(part_index).copied().flatten().or(Some(material)),
        }
    }
}

fn on_triangle(part: &Part, triangle: usize, hit: Hit) -> LocalSurface {
    let [a, b, c] = part.corners(triangle).map(Vec3::as_dvec3);
    let indices = part.triangles[triangle].map(|index| index as usize);
    let corners = || indices.into_iter().zip([1.0 - hit.u - hit.v, hit.u, hit.v]);
    let normal_at = |(index, weight)| corner_normal(part, triangle, index) * weight;
    let uv_at = |(index, weight)| uv_of(part, index) * weight;
    LocalSurface {
        normal: (b - a).cross(c - a),
        shading_normal: (!part.normals.is_empty())
            .then(|| corners().map(normal_at).sum::<Vec3>().as_dvec3()),
        uv: corners().map(uv_at).sum(),
    }
}

fn uv_of(part: &Part, vertex: usize) -> Vec2 {
    part.uvs[0].get(vertex).copied().map(usable).unwrap_or_default()
}

fn on_point(part: &Part, point: usize, ray: &LocalRay) -> LocalSurface {
    let normal = ray.normal_on_sphere(part.positions[point].as_dvec3(), part.radii[point].into());
    LocalSurface { normal, shading_normal: None, uv: uv_of(part, point) }
}

fn on_curve(mesh: &Mesh, part: usize, segment: usize, u: f32, ray: &LocalRay) -> LocalSurface {
    let ((centre, radius), part) = (sphere_on_curve(mesh, part, segment, u), &mesh.parts()[part]);
    let [first, last] = part.segment_ends(segment).map(|vertex| uv_of(part, vertex));
    // Rays only ever enter a curve.
    let entering = LocalRay { t: f64::NEG_INFINITY, ..*ray };
    LocalSurface {
        normal: entering.normal_on_sphere(centre, radius),
        shading_normal: None,
        uv: first.lerp(last, u),
    }
}

/// With the texture coordinates of `shape_point` in `wgsl/scene/shapes.wgsl`.
fn on_shape(shape: Shape, ray: &LocalRay) -> LocalSurface {
    let point = ray.origin + ray.t * ray.direction;
    let (normal, uv) = match shape {
        Shape::Sphere { radius } => {
            let n = ray.normal_on_sphere(DVec3::ZERO, radius.into()).normalize_or(DVec3::Y);
            (n, DVec2::new(n.x.atan2(n.z) / TAU + 0.5, n.y.clamp(-1.0, 1.0).acos() / PI))
        }
        Shape::Plane => (DVec3::Y, DVec2::new(point.x, point.z)),
        Shape::Box { size } => {
            let half = size.as_dvec3() / 2.0;
            let n = ray.normal_on_box(half);
            let tangent = if n.y == 0.0 { DVec3::new(n.z, 0.0, -n.x) } else { DVec3::X };
            let unit = (point / half).clamp(DVec3::NEG_ONE, DVec3::ONE);
            (n, 0.5 + 0.5 * DVec2::new(unit.dot(tangent), unit.dot(tangent.cross(n))))
        }
    };
    LocalSurface { normal, shading_normal: None, uv: uv.as_vec2() }
}

impl LocalRay {
    /// Whether the hit is where it leaves a convex solid. Far away, the rounding of t may be more
    /// than the solid's size, but a ray that starts well before the solid meets its near side.
    fn leaves(&self, enters_at: f64, leaves_at: f64) -> bool {
        let half_chord = (leaves_at - enters_at) / 2.0;
        self.t - enters_at > half_chord && enters_at - self.t_min < half_chord
    }

    /// It comes from the line's nearest point to the centre, and not from the rounded t.
    fn normal_on_sphere(&self, centre: DVec3, radius: f64) -> DVec3 {
        let (origin, speed_squared) = (self.origin - centre, self.direction.length_squared());
        let middle = -origin.dot(self.direction) / speed_squared;
        let across = origin + middle * self.direction;
        let half = ((radius * radius - across.length_squared()).max(0.0) / speed_squared).sqrt();
        let along = if self.leaves(middle - half, middle + half) { half } else { -half };
        across + along * self.direction
    }

    fn normal_on_box(&self, half: DVec3) -> DVec3 {
        let (ahead, moves) = (half.copysign(self.direction), self.direction.cmpne(DVec3::ZERO));
        let t_at = |corner: DVec3| (corner - self.origin) / self.direction;
        let enter = DVec3::select(moves, t_at(-ahead), DVec3::NEG_INFINITY);
        let leave = DVec3::select(moves, t_at(ahead), DVec3::INFINITY);
        let (axis, outward) = match self.leaves(enter.max_element(), leave.min_element()) {
            true => (leave.min_position(), ahead),
            false => (enter.max_position(), -ahead),
        };
        DVec3::AXES[axis] * outward[axis].signum()
    }
}
