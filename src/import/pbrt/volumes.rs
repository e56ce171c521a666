//! Places the grid media that shapes or the camera use, each as an object with no surface.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, IVec3};

use super::SceneBuilder;
use super::grid_media::GridVolume;
use super::shapes::ShapeGeometry;
use crate::error::Result;
use crate::import::At;
use crate::import::text::quoted;
use crate::math::Bounds;
use crate::scene::{Geometry, Instance, Material, Mesh, Part};

/// A medium is sampled at this many points along each axis, to find how much of it is cut off.
const PROBES: i32 = 24;
/// More than this share of its mass earns a warning.
const NOTICED_SHARE: f32 = 0.05;

/// The space that some shapes hold, or somewhat more, in the file's world.
#[derive(Clone, Copy)]
struct Container {
    bounds: Bounds,
    /// To the space of a unit ball, if it is one sphere.
    into_ball: Option<DAffine3>,
}

impl Container {
    fn new(geometry: &ShapeGeometry, transform: DAffine3) -> Self {
        match geometry {
            ShapeGeometry::Part(part) => {
                Self { bounds: part.bounds().transformed(&transform), into_ball: None }
            }
            ShapeGeometry::Sphere(radius) => {
                let transform = transform * DAffine3::from_scale(DVec3::splat((*radius).into()));
                let bounds = Bounds::around([DVec3::NEG_ONE, DVec3::ONE]).transformed(&transform);
                Self { bounds, into_ball: Some(transform.inverse()) }
            }
        }
    }

    fn contains(&self, point: DVec3) -> bool {
        self.bounds.contains(point)
            && self.into_ball.is_none_or(|into| into.transform_point3(point).length() <= 1.0)
    }

    fn cuts(&self, volume: &GridVolume) -> bool {
        let Some(density) = &volume.grids.density else { return false };
        let (bounds, mut whole, mut outside) = (density.bounds(), 0.0, 0.0);
        for probe in 0..PROBES.pow(3) {
            let cell = IVec3::new(probe, probe / PROBES, probe / PROBES.pow(2)) % PROBES;
            let point = bounds.min + bounds.size() * (cell.as_dvec3() + 0.5) / f64::from(PROBES);
            let value = density.value_at(point);
            whole += value;
            outside += value * f32::from(!self.contains(volume.transform.transform_point3(point)));
        }
        outside > NOTICED_SHARE * whole
    }
}

#[derive(Default)]
struct Usage {
    /// Of the shapes that have it inside.
    container: Option<Container>,
    is_around_camera: bool,
    /// Whether it is inside an object that is placed more than once.
    is_copied: bool,
}

/// By the index of the medium.
#[derive(Default)]
pub(super) struct UsedMedia(BTreeMap<usize, Usage>);

impl UsedMedia {
    /// `transform` takes the shape to the file's world.
    pub fn add_inside(
        &mut self,
        medium: usize,
        shape: &ShapeGeometry,
        transform: DAffine3,
        is_copied: bool,
    ) {
        let (usage, own) = (self.0.entry(medium).or_default(), Container::new(shape, transform));
        let joined = |other: Container| Container {
            bounds: other.bounds.union(own.bounds),
            into_ball: None,
        };
        usage.container = Some(usage.container.map_or(own, joined));
        usage.is_copied |= is_copied;
    }

    pub fn add_outside(&mut self, medium: usize) {
        self.0.entry(medium).or_default();
    }

    pub fn add_camera(&mut self, medium: usize) {
        self.0.entry(medium).or_default().is_around_camera = true;
    }

    /// `axes` transforms the file's world space to rayfront's.
    pub fn place(self, axes: DAffine3, builder: &mut SceneBuilder) -> Result<()> {
        for (index, usage) in self.0 {
            let Some(volume) = builder.rendered_grid(index)? else { continue };
            let name = builder.media.name(index).to_owned();
            let medium = format!("the medium {}", quoted(&name));
            if usage.is_copied {
                builder.warn(format!("{medium} is not copied with its object, as in pbrt"));
            } else if !usage.is_around_camera
                && usage.container.is_some_and(|own| own.cuts(&volume))
            {
                builder.warn(format!("{medium} is shown whole, although its shape cuts it"));
            }
            add_volume(volume, name, axes, builder).at(medium)?;
        }
        Ok(())
    }
}

fn add_volume(
    volume: GridVolume,
    name: String,
    axes: DAffine3,
    builder: &mut SceneBuilder,
) -> Result<()> {
    if volume.grids.each().into_iter().flatten().all(|grid| grid.max_value() == 0.0) {
        return Ok(());
    }
    let scene = &mut builder.imported.scene;
    let material =
        scene.add_material(Material { name: name.clone(), ..Material::smoke(volume.medium) })?;
    let mesh = scene.add_mesh(Mesh::new(vec![Part::volume(volume.grids, material)])?)?;
    let placed = Instance::new(Geometry::Mesh(mesh), axes * volume.transform);
    scene.add_instance(Instance { name, ..placed }).map(drop)
}
