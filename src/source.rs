//! Where paths start when no camera starts them: along given rays, or on given pieces of surface.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

/// A triangle or a parallelogram within one of the scene's triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fragment {
    pub instance: u32,
    pub primitive: u32,
    /// Barycentrics of one corner, and of the two beside it.
    pub corners: [Vec2; 3],
    pub is_parallelogram: bool,
    /// In proportion to its chance among the fragments of its pixel.
    pub weight: f32,
}

/// What starts the paths of one pixel.
#[derive(Clone, Debug)]
pub(crate) struct PathStart {
    /// The ray's origin, or a point just in front of the fragments. It decides the first media.
    pub origin: DVec3,
    pub direction: Vec3,
    /// Empty for a ray.
    pub fragments: Range<usize>,
}

/// A start for each pixel of the frame, row by row. Either all have fragments, or none has.
pub(crate) struct PathStarts {
    pub pixels: Vec<PathStart>,
    pub fragments: Vec<Fragment>,
}

/// What starts an accumulation's paths.
#[derive(Clone, Debug, Default)]
pub(crate) enum Source {
    #[default]
    Camera,
    #[cfg_attr(not(feature = "import-core"), expect(dead_code))]
    Given(Arc<PathStarts>),
}

impl Source {
    pub fn starts(&self) -> Option<&PathStarts> {
        match self {
            Self::Camera => None,
            Self::Given(starts) => Some(starts),
        }
    }

    /// Whether paths begin with a vertex on a white matte surface, and not with a ray.
    pub fn is_on_surfaces(&self) -> bool {
        self.starts().is_some_and(|starts| !starts.fragments.is_empty())
    }
}

/// The lists are too long to compare or print.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.starts().map(std::ptr::from_ref) == other.starts().map(std::ptr::from_ref)
    }
}

impl fmt::Debug for PathStarts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} starts", self.pixels.len())
    }
}
