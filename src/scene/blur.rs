//! How instances, meshes and cameras move while the shutter is open. Time runs from 0, when it opens,
//! to 1.

use glam::DAffine3;

use super::transform_keys::{Decomposed, fine_keys};
use super::{Camera, Geometry, Instance, Mesh, Scene};
use crate::error::{Result, require};
use crate::math::{Bounds, Space};

const MAX_SHAPE_STEPS: usize = 32;

impl Instance {
    /// See [`fine_keys`]. There is only one if it stands still.
    pub(crate) fn motion_keys(&self) -> Vec<DAffine3> {
        fine_keys(self.transform, &self.motion)
    }
}

impl Camera {
    /// From the camera's axes to the world.
    pub(crate) fn pose(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.orientation, self.position)
    }

    /// As [`Camera::pose`], at a time from 0 to 1.
    #[cfg(feature = "import-core")]
    pub(crate) fn pose_at(&self, time: f64) -> DAffine3 {
        let steps = self.motion.len();
        let key = |step: usize| match step.min(steps) {
            0 => Decomposed::new(DAffine3::IDENTITY),
            step => Decomposed::new(self.motion[step - 1]),
        };
        let place = time * steps as f64;
        self.pose() * key(place as usize).blended(&key(place as usize + 1), place.fract())
    }

    /// As [`Instance::motion_keys`], for [`Camera::as_rendered`].
    pub(crate) fn motion_keys(&self) -> Vec<DAffine3> {
        let still = Self { motion: Vec::new(), ..self.clone() };
        let rendered = |key: DAffine3| {
            let Decomposed { rotation: orientation, translation: position, .. } =
                Decomposed::new(key);
            Self { position, orientation, ..still.clone() }.as_rendered().pose()
        };
        fine_keys(self.pose(), &self.motion).into_iter().map(rendered).collect()
    }
}

impl Mesh {
    /// Makes it deform while the shutter is open: it takes these shapes at even steps, the last as the
    /// shutter closes. They must have its parts, with as many triangles, points or segments in each.
    /// Vertices move in straight lines from one shape to the next.
    pub fn with_motion(mut self, shapes: Vec<Mesh>) -> Result<Self> {
        let steps = shapes.len();
        require!(steps <= MAX_SHAPE_STEPS, "a mesh's motion has at most {MAX_SHAPE_STEPS} steps");
        for (step, shape) in shapes.iter().enumerate() {
            require!(self.can_become(shape), "step {step} of a mesh's motion has other primitives");
        }
        let still = |shape: Mesh| Mesh { motion: Default::default(), ..shape };
        self.motion = shapes.into_iter().map(still).collect();
        Ok(self)
    }

    /// The shapes that [`Mesh::with_motion`] gave it.
    pub fn motion(&self) -> &[Mesh] {
        &self.motion
    }

    pub(crate) fn can_become(&self, shape: &Self) -> bool {
        let counts =
            |part: &super::Part| (part.triangles.len(), part.point_count(), part.segments.len());
        self.parts().iter().map(counts).eq(shape.parts().iter().map(counts))
    }

    /// Itself, and then its later shapes.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = &Mesh> + Clone {
        [self].into_iter().chain(self.motion())
    }

    /// The space that all its shapes are stored in on a device.
    pub(crate) fn stored_space(&self) -> Space {
        Space::fitting(self.swept_bounds())
    }

    /// As [`Mesh::bounds`], over all its shapes.
    pub(crate) fn swept_bounds(&self) -> Bounds {
        Bounds::union_of(self.shapes().map(Self::bounds))
    }
}

impl Scene {
    /// Whether the instance or its mesh has a motion.
    pub(crate) fn moves(&self, instance: &Instance) -> bool {
        let deforms = |id| self.try_mesh(id).is_ok_and(|mesh| !mesh.motion().is_empty());
        !instance.motion.is_empty()
            || matches!(instance.geometry, Geometry::Mesh(id) if deforms(id))
    }

    /// As [`Scene::bounds_of`], for as long as the shutter is open.
    pub(crate) fn swept_bounds_of(&self, instance: &Instance) -> Option<Bounds> {
        if !self.moves(instance) {
            return self.bounds_of(instance);
        }
        let local = match instance.geometry {
            Geometry::Mesh(id) => self.try_mesh(id).map_or(Bounds::EMPTY, Mesh::swept_bounds),
            Geometry::Shape(shape, _) => shape.bounds()?,
        };
        Some(Bounds::union_of(instance.motion_keys().iter().map(|key| local.transformed(key))))
    }

    /// As [`Scene::bounds`], for as long as the shutter is open.
    pub(crate) fn swept_bounds(&self) -> Bounds {
        Bounds::union_of(self.visible_instances().filter_map(|(_, own)| self.swept_bounds_of(own)))
    }
}
