//! Gives a posed scene the motion that its animation has while the shutter is open.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::Animation;
use crate::error::{Result, require};
use crate::math::Bounds;
use crate::scene::{Decomposed, Instance, InstanceId, Mesh, MeshId, Part, Scene};

/// The numbers of steps in which transforms are sampled, until the samples follow them.
const TRANSFORM_STEPS: [usize; 3] = [8, 32, 128];
/// With very many moving instances, the finer samplings would take too much memory.
const MAX_SAMPLED_TRANSFORMS: usize = 1 << 22;
/// Each shape is a copy of its mesh on the device, so these are few.
const SHAPE_STEPS: usize = 8;
/// A time between all the steps, which tells a wheel that turns once in each from one at rest.
const PROBE_TIME: f64 = 0.381_966;
/// Fewer steps may misplace a point by this share of its way, and by this share of the object's size.
const TOLERANCE_OF_WAY: f64 = 0.005;
const TOLERANCE_OF_SIZE: f64 = 0.0005;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mover {
    Instance(InstanceId),
    Camera(usize),
}

/// Where something is at even steps from the shutter's opening to its close.
struct Samples {
    transforms: Vec<DAffine3>,
    /// The points that errors are measured at, in its own space.
    corners: [DVec3; 8],
}

impl Animation {
    /// As [`Animation::pose`], with motion blur: instances, meshes and cameras also get the motion that
    /// they have for `shutter` seconds from then on. All else stays as it is at `seconds`.
    pub fn pose_blurred(&self, scene: &mut Scene, seconds: f64, shutter: f64) -> Result<()> {
        require!(shutter.is_finite() && shutter >= 0.0, "the shutter's time must not be negative");
        self.pose(scene, seconds)?;
        if shutter == 0.0 {
            return Ok(());
        }
        let moment = |time: f64| seconds + shutter * time;
        let (samples, shapes) =
            (self.sample_transforms(scene, moment)?, self.sample_shapes(scene, moment)?);
        for (mover, samples) in samples {
            let motion = samples.motion();
            match mover {
                Mover::Instance(id) => {
                    scene.set_instance(id, Instance { motion, ..scene.instance(id).clone() })?
                }
                Mover::Camera(index) => {
                    scene.edit_camera(index, |camera| camera.motion = motion)?
                }
            }
        }
        for (id, shapes) in shapes {
            let motion = fewest_shapes(scene.mesh(id), &shapes);
            if !motion.is_empty() {
                scene.set_mesh(id, scene.mesh(id).clone().with_motion(motion)?)?;
            }
        }
        Ok(())
    }

    fn sample_transforms(
        &self,
        scene: &Scene,
        moment: impl Fn(f64) -> f64,
    ) -> Result<BTreeMap<Mover, Samples>> {
        let mut later = scene.clone();
        let mut moved_at = |time: f64| {
            self.pose_with(&mut later, moment(time), false)?;
            let pairs = transforms(scene).zip(transforms(&later));
            Result::Ok(Vec::from_iter(pairs.filter(|(open, now)| open != now).map(|(_, now)| now)))
        };
        let (probed, mut all) = (moved_at(PROBE_TIME)?, BTreeMap::new());
        for steps in TRANSFORM_STEPS {
            if all.len() * steps > MAX_SAMPLED_TRANSFORMS {
                break;
            }
            let at_rest = |mover| Samples::at_rest(scene, mover, steps);
            all = probed.iter().map(|&(mover, _)| (mover, at_rest(mover))).collect();
            for step in 1..=steps {
                for (mover, transform) in moved_at(step as f64 / steps as f64)? {
                    all.entry(mover).or_insert_with(|| at_rest(mover)).transforms[step] = transform;
                }
            }
            let is_followed = probed.iter().all(|(mover, now)| all[mover].passes(PROBE_TIME, now));
            if is_followed && all.values().all(|samples| samples.widest_stride() > 1) {
                break;
            }
        }
        Ok(all)
    }

    /// The later shapes of each mesh that is deformed.
    fn sample_shapes(
        &self,
        scene: &Scene,
        moment: impl Fn(f64) -> f64 + Sync,
    ) -> Result<BTreeMap<MeshId, Vec<Arc<Mesh>>>> {
        let posed = |step: usize| {
            let mut later = scene.clone();
            self.pose(&mut later, moment(step as f64 / SHAPE_STEPS as f64))?;
            let pairs = scene.shared_meshes().zip(later.shared_meshes());
            let changed = pairs.filter(|((_, open), (_, now))| !Arc::ptr_eq(open, now));
            Ok(Vec::from_iter(changed.map(|(_, (id, now))| (id, now.clone()))))
        };
        let steps: Vec<_> = (1..=SHAPE_STEPS).into_par_iter().map(posed).collect::<Result<_>>()?;
        let mut all = BTreeMap::<_, Vec<_>>::new();
        steps.into_iter().flatten().for_each(|(id, shape)| all.entry(id).or_default().push(shape));
        Ok(all)
    }
}

fn transforms(scene: &Scene) -> impl Iterator<Item = (Mover, DAffine3)> {
    let instances = scene.instances().map(|(id, own)| (Mover::Instance(id), own.transform));
    let cameras = scene.cameras().iter().enumerate();
    instances.chain(cameras.map(|(index, own)| (Mover::Camera(index), own.pose())))
}

impl Samples {
    fn at_rest(scene: &Scene, mover: Mover, steps: usize) -> Self {
        let around_origin = |reach: f64| Bounds::around([-reach, reach].map(DVec3::splat));
        let (transform, bounds) = match mover {
            Mover::Instance(id) => {
                let instance = scene.instance(id);
                let unplaced = Instance::new(instance.geometry, DAffine3::IDENTITY);
                let bounds = scene.bounds_of(&unplaced).filter(|bounds| !bounds.is_empty());
                (instance.transform, bounds.unwrap_or(around_origin(1.0)))
            }
            Mover::Camera(index) => {
                let camera = &scene.cameras()[index];
                (camera.pose(), around_origin(0.1 * f64::from(camera.focus_distance)))
            }
        };
        Self { transforms: vec![transform; steps + 1], corners: bounds.corners() }
    }

    fn distance(&self, one: &DAffine3, other: &DAffine3) -> f64 {
        let apart = |&at: &DVec3| one.transform_point3(at).distance(other.transform_point3(at));
        self.corners.iter().map(apart).fold(0.0, f64::max)
    }

    fn tolerance(&self) -> f64 {
        let first = &self.transforms[0];
        let way = self.transforms.iter().map(|own| self.distance(first, own)).fold(0.0, f64::max);
        tolerance(way, first.transform_vector3(self.corners[7] - self.corners[0]).length())
    }

    /// Whether the blend of the samples is near this transform at that time.
    fn passes(&self, time: f64, transform: &DAffine3) -> bool {
        let place = time * (self.transforms.len() - 1) as f64;
        let [from, to] = [0, 1].map(|next| Decomposed::new(self.transforms[place as usize + next]));
        self.distance(&from.blended(&to, place.fract()), transform) <= self.tolerance()
    }

    fn widest_stride(&self) -> usize {
        let keys: Vec<_> = self.transforms.iter().copied().map(Decomposed::new).collect();
        let tolerance = self.tolerance();
        widest_stride(keys.len() - 1, |[from, step, to], share| {
            self.distance(&keys[from].blended(&keys[to], share), &self.transforms[step])
                <= tolerance
        })
    }

    /// For `Instance::motion`. What begins scaled to nothing has no space of its own to move in.
    fn motion(&self) -> Vec<DAffine3> {
        let back = self.transforms[0].inverse();
        let kept = self.transforms.iter().step_by(self.widest_stride()).skip(1);
        let motion: Vec<_> = kept.map(|transform| back * *transform).collect();
        if motion.iter().all(|step| step.as_affine3a().is_finite()) { motion } else { Vec::new() }
    }
}

fn tolerance(way: f64, size: f64) -> f64 {
    TOLERANCE_OF_WAY * way + TOLERANCE_OF_SIZE * size
}

/// The largest power of two such that only every so many of the steps need be kept. `is_near` tells
/// whether the middle one of three steps is near this blend of the other two.
fn widest_stride(steps: usize, is_near: impl Fn([usize; 3], f64) -> bool) -> usize {
    let serves = |&stride: &usize| {
        (1..steps).filter(|step| step % stride != 0).all(|step| {
            let from = step / stride * stride;
            is_near([from, step, from + stride], (step - from) as f64 / stride as f64)
        })
    };
    (1..=steps.ilog2()).map(|power| 1 << power).take_while(serves).last().unwrap_or(1)
}

/// None if the mesh keeps its shape.
fn fewest_shapes(first: &Mesh, later: &[Arc<Mesh>]) -> Vec<Mesh> {
    if !later.iter().all(|shape| first.can_become(shape)) {
        return Vec::new();
    }
    let shapes: Vec<_> = [first].into_iter().chain(later.iter().map(|shape| &**shape)).collect();
    // Smoothing may give each shape other vertices, but its triangles are the same.
    let is_renumbered = |part: usize| {
        shapes.iter().any(|own| own.parts()[part].triangles != first.parts()[part].triangles)
    };
    let by_corners: Vec<_> = (0..first.parts().len()).map(is_renumbered).collect();
    let points = |mesh: &&Mesh| -> Vec<Vec3> {
        let of_part = |(part, &by_corners): (&Part, &bool)| match by_corners {
            true => (0..part.triangles.len()).flat_map(|nth| part.corners(nth)).collect(),
            false => part.positions.clone(),
        };
        mesh.parts().iter().zip(&by_corners).flat_map(of_part).collect()
    };
    let shapes: Vec<_> = shapes.iter().map(points).collect();
    let moves = shapes[1..].iter().flat_map(|shape| shape.iter().zip(&shapes[0]));
    let way = f64::from(moves.map(|(now, open)| now.distance(*open)).fold(0.0, f32::max));
    let size = first.bounds().size().length();
    if way <= 1e-6 * size {
        return Vec::new();
    }
    let tolerance = tolerance(way, size) as f32;
    let stride = widest_stride(later.len(), |[from, step, to], share| {
        let blends = shapes[from].iter().zip(&shapes[to]).map(|(a, b)| a.lerp(*b, share as f32));
        blends.zip(&shapes[step]).all(|(blend, at)| blend.distance(*at) <= tolerance)
    });
    later.iter().skip(stride - 1).step_by(stride).map(|shape| Mesh::clone(shape)).collect()
}
