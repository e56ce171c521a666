//! Section planes: cuts a scene's meshes and caps the closed ones. The result is plain geometry, so
//! every kind of ray agrees on it and no shader pays for it.

mod caps;
mod cut;
mod cutter;
mod loops;
mod shapes;
mod shells;
mod stagger;
mod state;

use glam::{DVec3, Vec3};

pub(crate) use shapes::tessellated;
pub(super) use state::SectionState;

use crate::error::{Result, require};

/// One of the planes of a [`Section`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SectionPlane {
    /// Points to the side that is cut away. It need not have unit length.
    pub normal: DVec3,
    /// A point p lies beyond the plane if `normal.dot(p)` is above this. With `None` the plane goes
    /// through the middle of the model.
    pub distance: Option<f64>,
}

impl SectionPlane {
    /// The plane beyond which `normal.dot(p) > distance`.
    pub fn new(normal: DVec3, distance: f64) -> Self {
        Self { normal, distance: Some(distance) }
    }

    /// A plane through the middle of the model.
    pub fn through_middle(normal: DVec3) -> Self {
        Self { normal, distance: None }
    }
}

/// What [`Scene::cut`](crate::Scene::cut) takes away. The default takes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// At most [`Section::MAX_PLANES`]. What lies beyond all of them is cut away, so two planes take
    /// out a quarter.
    pub planes: Vec<SectionPlane>,
    /// Whether what lies beyond any one plane is cut away instead, so that two can leave a slice.
    pub cuts_at_each: bool,
    /// Paints the caps in this linear colour. Without it they have the material of what was cut.
    pub cap_colour: Option<Vec3>,
}

impl Section {
    /// Enough for a box.
    pub const MAX_PLANES: usize = 6;

    /// Cuts away what lies beyond all of these planes.
    pub fn new(planes: impl IntoIterator<Item = SectionPlane>) -> Self {
        Self { planes: planes.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let most = Self::MAX_PLANES;
        require!(self.planes.len() <= most, "a section has at most {most} planes");
        for SectionPlane { normal, distance } in &self.planes {
            require!(normal.try_normalize().is_some(), "a section plane's X,Y,Z has no direction");
            require!(distance.is_none_or(f64::is_finite), "a section plane's D is not finite");
        }
        Ok(())
    }
}
