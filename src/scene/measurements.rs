//! What has been measured of a mesh's parts. Framing, the ground and the default lighting ask for it
//! at every render, and it takes a pass over every triangle.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use glam::{DVec3, IVec3};

use super::{AlphaMode, Bitmap, Material, Texture, TextureSlot};
use crate::math::Bounds;

/// The triangles of a part that have an area and are not clear, or its points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Around the level triangles in the lower half of the mesh, which may be a ground.
    pub floor: Bounds,
    /// Around all the others.
    pub body: Bounds,
    pub triangles: usize,
    pub area: f64,
    /// The sum of the triangles' areas times their normals, which is zero for a closed surface.
    pub facing: DVec3,
    /// The signed volume between the triangles and `apex`.
    pub volume: f64,
    pub apex: DVec3,
}

/// All that decides where a material is clear.
#[derive(Clone, Debug)]
pub(super) struct Cutout {
    alpha: (AlphaMode, f32, Option<Texture>),
    bitmap: Weak<Bitmap>,
}

impl Cutout {
    /// None for an opaque material.
    pub fn of(material: &Material, bitmaps: &[Arc<Bitmap>]) -> Option<Self> {
        let texture = material.texture(TextureSlot::BaseColour).copied();
        (material.alpha_mode != AlphaMode::Opaque).then(|| Self {
            alpha: (material.alpha_mode, material.alpha, texture),
            bitmap: texture.map_or(Weak::new(), |own| Arc::downgrade(&bitmaps[own.bitmap.index()])),
        })
    }
}

impl PartialEq for Cutout {
    fn eq(&self, other: &Self) -> bool {
        self.alpha == other.alpha && self.bitmap.ptr_eq(&other.bitmap)
    }
}

type Known = HashMap<(usize, IVec3), (Option<Cutout>, Extent)>;

/// By part, and by the axis that points up.
#[derive(Debug, Default)]
pub(super) struct Measurements(Mutex<Known>);

/// A mesh is copied in order to be changed.
impl Clone for Measurements {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Measurements {
    pub fn get_or_measure(
        &self,
        key: (usize, IVec3),
        cutout: Option<Cutout>,
        measure: impl FnOnce() -> Extent,
    ) -> Extent {
        let known = self.known().get(&key).filter(|own| own.0 == cutout).map(|own| own.1);
        // Measuring is parallel, which could deadlock within the lock.
        known.unwrap_or_else(|| {
            let extent = measure();
            self.known().insert(key, (cutout, extent));
            extent
        })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
