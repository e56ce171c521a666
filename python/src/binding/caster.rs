//! Queries about a scene's geometry, which follow its edits.

use std::sync::{Arc, Mutex};

use pollster::block_on;
use pyo3::prelude::*;
use rayfront::glam::{DVec3, Vec2, Vec3};
use rayfront::{Hit, Ray, RayCaster};

use super::arrays::{Array, values};
use super::contents::Contents;
use super::device::{Device, Request};
use super::driver::drive;
use super::errors::Result;
use super::process::{OnDevice, lock};
use super::scene::Scene;

/// Each field is an array with an entry for each ray or point.
type Surfaces = (Array<Hit>, Array<Vec3>, Array<Vec3>, Array<Vec2>, Array<u32>);
type ClosestPoints = (Array<DVec3>, Array<f32>, Array<Vec3>, Array<[f32; 2]>, Array<[u32; 2]>);

#[pyclass(frozen, module = "rayfront._native")]
pub struct Caster {
    contents: Arc<Mutex<Contents>>,
    request: Request,
    /// With the serial number of its device.
    caster: OnDevice<(u64, RayCaster)>,
}

impl Caster {
    /// `query` also gets the point that the caster's coordinates are relative to.
    fn ask<T: Send>(
        &self,
        py: Python,
        query: impl AsyncFnOnce(&RayCaster, DVec3) -> rayfront::Result<T> + Send,
    ) -> Result<T> {
        drive(py, true, || {
            let mut kept = self.caster.lock()?;
            let Device { gpu, serial } = Device::get(&self.request)?;
            let contents = lock(&self.contents);
            let caster = match kept.take().filter(|(own, _)| *own == serial) {
                Some((_, mut caster)) => caster.sync(contents.scene()).map(|()| caster)?,
                None => RayCaster::new(&gpu, contents.scene())?,
            };
            drop(contents);
            let (_, caster) = kept.insert((serial, caster));
            let centre = caster.recentre();
            Ok(block_on(query(caster, centre))?)
        })
    }
}

fn relative(points: &[u8], centre: DVec3) -> Vec<Vec3> {
    values::<DVec3>(points).iter().map(|point| (point - centre).as_vec3()).collect()
}

/// The origins are f64, and the rest f32.
fn rays(origins: &[u8], directions: &[u8], intervals: &[u8], centre: DVec3) -> Vec<Ray> {
    let rest = values(directions).into_iter().zip(values::<[f32; 2]>(intervals));
    let ray = |(origin, (direction, [near, far])): (_, (_, [f32; 2]))| {
        Ray::new(origin, direction).within(near, far)
    };
    relative(origins, centre).into_iter().zip(rest).map(ray).collect()
}

#[pymethods]
impl Caster {
    #[new]
    fn new(py: Python, scene: &Scene, adapter: Option<String>) -> Result<Self> {
        let request = Request { adapter, needs_ray_queries: false };
        let caster =
            Self { contents: scene.contents.clone(), request, caster: OnDevice::default() };
        caster.ask(py, async |_, _| Ok(()))?;
        Ok(caster)
    }

    fn closest_hits(
        &self,
        py: Python,
        origins: &[u8],
        directions: &[u8],
        intervals: &[u8],
    ) -> Result<Surfaces> {
        self.ask(py, async |caster, centre| {
            let all = caster.surfaces(&rays(origins, directions, intervals, centre)).await?;
            Ok((
                all.iter().map(|own| own.hit).collect(),
                all.iter().map(|own| own.normal).collect(),
                all.iter().map(|own| own.shading_normal).collect(),
                all.iter().map(|own| own.uv).collect(),
                all.iter()
                    .map(|own| own.material.map_or(u32::MAX, |id| id.index() as u32))
                    .collect(),
            ))
        })
    }

    fn any_hits(
        &self,
        py: Python,
        origins: &[u8],
        directions: &[u8],
        intervals: &[u8],
    ) -> Result<Array<bool>> {
        self.ask(py, async |caster, centre| {
            caster.any_hits(&rays(origins, directions, intervals, centre)).await.map(Array)
        })
    }

    fn count_hits(
        &self,
        py: Python,
        origins: &[u8],
        directions: &[u8],
        intervals: &[u8],
    ) -> Result<Array<u32>> {
        self.ask(py, async |caster, centre| {
            caster.count_hits(&rays(origins, directions, intervals, centre)).await.map(Array)
        })
    }

    /// The number of each ray's hits, and all of them.
    fn all_hits(
        &self,
        py: Python,
        origins: &[u8],
        directions: &[u8],
        intervals: &[u8],
    ) -> Result<(Array<u32>, Array<Hit>)> {
        self.ask(py, async |caster, centre| {
            let lists = caster.all_hits(&rays(origins, directions, intervals, centre)).await?;
            let counts = lists.offsets.windows(2).map(|ends| (ends[1] - ends[0]) as u32).collect();
            Ok((counts, Array(lists.hits)))
        })
    }

    fn closest_points(&self, py: Python, points: &[u8]) -> Result<ClosestPoints> {
        self.ask(py, async |caster, centre| {
            let all = caster.closest_points(&relative(points, centre)).await?;
            Ok((
                all.iter().map(|own| own.point.as_dvec3() + centre).collect(),
                all.iter().map(|own| own.distance).collect(),
                all.iter().map(|own| own.normal).collect(),
                all.iter().map(|own| [own.u, own.v]).collect(),
                all.iter().map(|own| [own.primitive, own.instance]).collect(),
            ))
        })
    }

    fn distances(&self, py: Python, points: &[u8]) -> Result<Array<f32>> {
        self.ask(py, async |caster, centre| {
            caster.distances(&relative(points, centre)).await.map(Array)
        })
    }

    fn signed_distances(&self, py: Python, points: &[u8]) -> Result<Array<f32>> {
        self.ask(py, async |all, centre| {
            all.signed_distances(&relative(points, centre)).await.map(Array)
        })
    }

    fn contains(&self, py: Python, points: &[u8]) -> Result<Array<bool>> {
        self.ask(py, async |caster, centre| {
            caster.contains(&relative(points, centre)).await.map(Array)
        })
    }
}
