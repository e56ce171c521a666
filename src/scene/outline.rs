//! The outermost points of a scene's subject, and the camera that just shows them all.

use std::f64::consts::PI;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DAffine3, DVec2, DVec3, Vec2};

use super::{AlphaMode, Camera, Geometry, LEAF_SIDE, Part, Projection, Revisions, Scene, Shape};
use crate::math::Bounds;

/// Cells across each face of the cube map that keeps the farthest point in each direction.
const CELLS: usize = 128;
/// Enough for a sphere's outline to be right to a thousandth of its radius.
const SPHERE_POINTS: usize = 2048;
const CLOUD_POINTS: usize = 1 << 17;
/// Past this many placed points, each instance's box stands in for its surface.
const MOST_POINTS: usize = 1 << 27;

/// Points whose convex hull is the subject's, to within a cell, however many vertices that has.
#[derive(Clone, Debug)]
pub(crate) struct Outline {
    points: Vec<DVec3>,
}

/// The last outline of a scene or of any clone, since a series of fitted views asks for the same.
#[derive(Clone, Debug, Default)]
pub(super) struct LastOutline(Arc<Mutex<Option<(OutlineKey, Outline)>>>);

type OutlineKey = (Revisions, bool);

impl Outline {
    /// Of what [`Scene::subject_boxes`] holds.
    pub fn of(scene: &Scene) -> Self {
        let key =
            (Revisions { lights: 0, environment: 0, ..scene.revisions }, scene.has_first_defaults);
        let last = || scene.last_outline.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().take().filter(|(own, _)| *own == key);
        let outline = known.map_or_else(|| Self::measure(scene), |(_, outline)| outline);
        *last() = Some((key, outline.clone()));
        outline
    }

    fn measure(scene: &Scene) -> Self {
        let subject = Bounds::union_of(scene.subject_boxes());
        if subject.size() == DVec3::ZERO {
            return Self { points: Vec::new() };
        }
        let slack = DVec3::splat(1e-6 * subject.size().length());
        let near = Bounds { min: subject.min - slack, max: subject.max + slack };
        let placed = scene.visible_instances().map(|(_, instance)| match instance.geometry {
            Geometry::Mesh(mesh) => {
                let parts = scene.mesh(mesh).parts().iter();
                parts
                    .map(|part| {
                        3 * part.triangles.len()
                            + part.point_count() * per_point(part)
                            + 2 * part.segments.len()
                    })
                    .sum()
            }
            Geometry::Shape(..) => SPHERE_POINTS,
        });
        if placed.fold(0, usize::saturating_add) > MOST_POINTS {
            return Self::around(
                subject,
                scene.subject_boxes().into_iter().flat_map(Bounds::corners),
            );
        }

        let mut farthest = FarthestPoints::new(subject);
        for (id, instance) in scene.visible_instances() {
            for (index, material) in scene.rendered_materials(id).into_iter().enumerate() {
                let material = scene.material(material);
                let add = |local: DVec3| {
                    let point = instance.transform.transform_point3(local);
                    // An opaque point outside is the backdrop's. Any other may be the clear corner of
                    // a card whose middle shows.
                    if near.contains(point) || material.alpha_mode != AlphaMode::Opaque {
                        farthest.add(point.clamp(near.min, near.max));
                    }
                };
                match instance.geometry {
                    _ if material.shadow_catcher => {}
                    Geometry::Mesh(mesh) if scene.mesh(mesh).parts()[index].is_cloud() => {
                        let part = &scene.mesh(mesh).parts()[index];
                        let ways: Vec<_> = match per_point(part) {
                            1 => vec![DVec3::ZERO],
                            count => on_sphere(count).collect(),
                        };
                        let around = |(at, radius): (DVec3, f64)| {
                            ways.iter().map(move |&way| way * radius + at)
                        };
                        part.spheres().flat_map(around).for_each(add)
                    }
                    Geometry::Mesh(mesh) => {
                        let part = &scene.mesh(mesh).parts()[index];
                        let corners = part.triangles.iter().flatten();
                        let corners = corners.map(|&at| part.positions[at as usize].as_dvec3());
                        corners.chain(on_curves(part)).chain(around_grids(part)).for_each(add);
                    }
                    Geometry::Shape(Shape::Sphere { radius }, _) => on_sphere(SPHERE_POINTS)
                        .map(|point| point * f64::from(radius))
                        .for_each(add),
                    Geometry::Shape(shape, _) => {
                        shape.bounds().into_iter().flat_map(Bounds::corners).for_each(add)
                    }
                }
            }
        }
        let outline = farthest.outline();
        if outline.bounds().size() == DVec3::ZERO {
            return Self { points: subject.corners().into() };
        }
        outline
    }

    fn around(bounds: Bounds, points: impl Iterator<Item = DVec3>) -> Self {
        let mut farthest = FarthestPoints::new(bounds);
        points.for_each(|point| farthest.add(point));
        farthest.outline()
    }

    /// Around several, each moved by a transform.
    #[cfg(feature = "import-core")]
    pub fn union_of(outlines: &[(Self, DAffine3)]) -> Self {
        let points = || {
            outlines.iter().flat_map(|(outline, transform)| {
                outline.points.iter().map(|&point| transform.transform_point3(point))
            })
        };
        Self::around(Bounds::around(points()), points())
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points.iter().copied())
    }
}

/// How many points stand for each sphere of a cloud. In a large one, the centre does.
fn per_point(cloud: &Part) -> usize {
    let count = CLOUD_POINTS / cloud.radii.len().max(1);
    if count < 8 { 1 } else { count.min(SPHERE_POINTS) }
}

/// Of many curves, the ends of the segments. Of few, balls along them.
fn on_curves(part: &Part) -> impl Iterator<Item = DVec3> {
    let are_few = part.segments.len() < CLOUD_POINTS / 512;
    let (steps, ways) = if are_few { (8, on_sphere(64).collect()) } else { (1, vec![DVec3::ZERO]) };
    let balls = part.shown_segments().flat_map(move |segment| {
        (0..=steps).map(move |step| f64::from(step) / f64::from(steps)).map(move |u| {
            (segment.point_at(u), segment.radii[0] + (segment.radii[1] - segment.radii[0]) * u)
        })
    });
    let count = ways.len();
    let pairs = balls.flat_map(move |ball| (0..count).map(move |way| (ball, way)));
    pairs.map(move |((at, radius), way)| at + ways[way] * radius)
}

/// The corners of the leaves that hold a volume.
fn around_grids(part: &Part) -> impl Iterator<Item = DVec3> {
    let grids = part.grids().into_iter().flat_map(|grids| grids.density.iter().chain(grids.glow()));
    grids.flat_map(|grid| {
        grid.leaves().flat_map(|(place, _)| {
            let (min, support) = ((place * LEAF_SIDE).as_dvec3(), grid.support());
            let corners =
                Bounds { min: min - 0.5, max: min - 0.5 + f64::from(LEAF_SIDE) }.corners();
            corners
                .map(|at| grid.transform().transform_point3(at.max(support.min).min(support.max)))
        })
    })
}

/// The Fibonacci lattice.
fn on_sphere(count: usize) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let height = 1.0 - 2.0 * index as f64 / (count - 1) as f64;
        let around = DVec2::from_angle(index as f64 * PI * (3.0 - 5f64.sqrt()));
        let ring = around * (1.0 - height * height).sqrt();
        DVec3::new(ring.x, height, ring.y)
    })
}

struct FarthestPoints {
    /// Makes the box a cube about the origin, so that a long thin model uses every cell.
    to_cube: DAffine3,
    /// Each point with its squared distance in that cube.
    cells: Vec<(f64, DVec3)>,
}

impl FarthestPoints {
    fn new(bounds: Bounds) -> Self {
        let size = bounds.size().max(DVec3::splat(1e-3 * bounds.size().length()));
        let to_cube =
            DAffine3::from_scale(size.recip()) * DAffine3::from_translation(-bounds.centre());
        Self { to_cube, cells: vec![(0.0, DVec3::ZERO); 6 * CELLS * CELLS] }
    }

    fn add(&mut self, point: DVec3) {
        let way = self.to_cube.transform_point3(point);
        let axis = way.abs().max_position();
        let [column, row] = [1, 2].map(|step| {
            let share = 0.5 + 0.5 * way[(axis + step) % 3] / way[axis].abs();
            ((share * CELLS as f64) as usize).min(CELLS - 1)
        });
        let face = 2 * axis + usize::from(way[axis] < 0.0);
        let cell = &mut self.cells[(face * CELLS + row) * CELLS + column];
        if way.length_squared() > cell.0 {
            *cell = (way.length_squared(), point);
        }
    }

    fn outline(self) -> Outline {
        let filled = self.cells.into_iter().filter(|cell| cell.0 > 0.0);
        Outline { points: filled.map(|cell| cell.1).collect() }
    }
}

impl Camera {
    /// The share of the frame that a fitted view leaves clear on each side, unless it is told another.
    pub const USUAL_PADDING: f32 = 0.08;

    /// Keeps the direction and the lens, and moves so that the scene's subject just fills an image of
    /// this width over height. `padding`, from 0 to 0.45, is the share of the frame that stays clear on
    /// each side. An orthographic view gets the height that fits, and any shift then slides the frame.
    pub fn fitted(self, scene: &Scene, aspect: f32, padding: f32) -> Self {
        self.fitted_to(&Outline::of(scene), aspect, padding)
    }

    pub(crate) fn fitted_to(mut self, outline: &Outline, aspect: f32, padding: f32) -> Self {
        let bounds = outline.bounds();
        let size = bounds.size().length();
        // A panorama that stands in a room sees all of it.
        if size == 0.0 || (self.is_panorama() && bounds.contains(self.position)) {
            return self;
        }
        let lens = Self { shift: Vec2::ZERO, ..self.clone() }.as_rendered();
        let to_camera = lens.orientation.inverse();
        let seen: Vec<_> =
            outline.points.iter().map(|&point| to_camera * (point - bounds.centre())).collect();
        let extent = Bounds::around(seen.iter().copied());
        let filled =
            DVec2::new(aspect.into(), 1.0) * f64::from(1.0 - 2.0 * padding.clamp(0.0, 0.45));
        let place = match self.projection {
            Projection::Orthographic { .. } => {
                let height = (extent.size().truncate() / filled).max_element().max(1e-3 * size);
                self.projection = Projection::Orthographic { height: height as f32 };
                extent.centre().with_z(extent.max.z + size)
            }
            Projection::Perspective { .. } => {
                let height = f64::from(lens.view_height());
                let middle = lens.shift.as_dvec2() * height;
                nearest_place(&seen, middle, filled * height / 2.0, extent.max.z + 0.01 * size)
            }
            Projection::Equirectangular => DVec3::Z * size,
        };
        self.position = bounds.centre() + lens.orientation * place;
        // The focus counts along the camera's own direction, which may not be the level one.
        let run = if self.is_panorama() { 1.0 } else { lens.forward().dot(self.forward()) };
        self.focus_distance = (place.z / run) as f32;
        self
    }
}

/// The nearest place, with z at least `least`, from which every point's slope (across over depth) is
/// within `reach` of `middle`, and the picture is centred. The camera looks down -Z.
fn nearest_place(points: &[DVec3], middle: DVec2, reach: DVec2, least: f64) -> DVec3 {
    // Where the frustum's opposite sides, pushed up against the points, cross the plane z = 0.
    let sides = [0, 1].map(|axis| {
        let crossings = |slope: f64| points.iter().map(move |point| point[axis] + slope * point.z);
        let high = crossings(middle[axis] + reach[axis]).fold(f64::MIN, f64::max);
        (crossings(middle[axis] - reach[axis]).fold(f64::MAX, f64::min), high)
    });
    let distances = [0, 1].map(|axis| (sides[axis].1 - sides[axis].0) / (2.0 * reach[axis]));
    let z = distances.into_iter().fold(least, f64::max);
    // Along one axis there is room to spare, which bisection shares out evenly in the picture.
    let [x, y] = [0, 1].map(|axis| {
        let mut low = sides[axis].1 - (middle[axis] + reach[axis]) * z;
        let mut high = sides[axis].0 - (middle[axis] - reach[axis]) * z;
        for _ in 0..24 {
            let place = low.midpoint(high);
            let slopes = points.iter().map(|point| (point[axis] - place) / (z - point.z));
            let (min, max) =
                slopes.fold((f64::MAX, f64::MIN), |(min, max), v| (min.min(v), max.max(v)));
            *(if min.midpoint(max) > middle[axis] { &mut low } else { &mut high }) = place;
        }
        low.midpoint(high)
    });
    DVec3::new(x, y, z)
}
