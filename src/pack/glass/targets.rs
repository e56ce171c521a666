//! Covers the glass and mirrors with a few spheres, and says how many photons each deserves.

use glam::{DAffine3, DVec3};

use crate::layout::PhotonTarget;
use crate::math::Bounds;

/// Each photon is tested against all of them.
const MOST_TARGETS: usize = 32;
/// Photons carry only what a pane reflects, which is about this share of the light.
const PANE_IMPORTANCE: f64 = 0.1;
/// Glass far from the view can still throw light into it, so no target gets less than this share of the
/// densest one's photons.
const LEAST_IMPORTANCE: f64 = 1e-3;

/// A piece of glass or mirror, or a group of them, in render space.
#[derive(Clone, Copy)]
pub(super) struct Caster {
    pub bounds: Bounds,
    /// Of a sphere about the box's centre.
    pub radius: f64,
    pub is_pane: bool,
}

/// A camera in render space.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub position: DVec3,
    pub forward: DVec3,
    /// Half the view's diagonal at the camera, and its growth with each unit of distance.
    pub reach: f64,
    pub spread: f64,
}

impl Caster {
    pub fn new(bounds: Bounds, radius: f64, placing: &DAffine3, is_pane: bool) -> Self {
        // No eigenvalue of the Gram matrix is larger than the sum over one of its columns.
        let gram = placing.matrix3.transpose() * placing.matrix3;
        let sums = [0, 1, 2].map(|axis| gram.col(axis).abs().element_sum());
        let stretch = DVec3::from(sums).max_element().sqrt();
        let around = Self::around(bounds.transformed(placing), is_pane);
        Self { radius: around.radius.min(radius * stretch), ..around }
    }

    fn around(bounds: Bounds, is_pane: bool) -> Self {
        Self { bounds, radius: bounds.size().length() / 2.0, is_pane }
    }

    fn joined(group: &[Self]) -> Self {
        let around =
            Self::around(Bounds::union_of(group.iter().map(|c| c.bounds)), group[0].is_pane);
        let reach = |c: &Self| c.bounds.centre().distance(around.bounds.centre()) + c.radius;
        Self { radius: around.radius.min(group.iter().map(reach).fold(0.0, f64::max)), ..around }
    }

    /// The view's half width at the caster, and how far outside the view the caster is.
    fn place_in(&self, view: &Viewpoint) -> (f64, f64) {
        let towards = self.bounds.centre() - view.position;
        let width = view.reach + view.spread * towards.length();
        let depth = towards.dot(view.forward).max(0.0);
        (width, (towards.distance(view.forward * depth) - width - self.radius).max(0.0))
    }

    /// Photons for each unit of area: about the pixels that its caustic may cover.
    fn importance(&self, view: &Viewpoint) -> f64 {
        let (width, outside) = self.place_in(view);
        let share = if self.is_pane { PANE_IMPORTANCE } else { 1.0 };
        share / [width, outside, self.radius].iter().map(|length| length * length).sum::<f64>()
    }

    /// A flat caster that is larger than the view, in two halves, since only one may matter.
    fn halves(&self, view: &Viewpoint) -> Option<[Vec<Self>; 2]> {
        let (axis, middle) = (self.bounds.size().max_position(), self.bounds.centre());
        let (mut low, mut high) = (self.bounds, self.bounds);
        (low.max[axis], high.min[axis]) = (middle[axis], middle[axis]);
        let halves = [low, high].map(|bounds| Self::around(bounds, self.is_pane));
        let is_flat = 2.0 * halves[0].radius.powi(2) < 1.3 * self.radius.powi(2);
        (is_flat && self.radius > self.place_in(view).0).then(|| halves.map(|half| vec![half]))
    }
}

/// None if one sphere serves the group as well as two would.
fn divided(group: &[Caster], view: &Viewpoint) -> Option<[Vec<Caster>; 2]> {
    let whole = Caster::joined(group);
    if group.iter().any(|caster| caster.radius > 0.9 * whole.radius) {
        return whole.halves(view);
    }
    let centres = Bounds::around(group.iter().map(|caster| caster.bounds.centre()));
    let (axis, middle) = (centres.size().max_position(), centres.centre());
    let (low, high): (Vec<_>, Vec<_>) =
        group.iter().partition(|caster| caster.bounds.centre()[axis] < middle[axis]);
    (!low.is_empty() && !high.is_empty()).then_some([low, high])
}

/// Divides the group that would get the most photons, for as long as there is room.
pub(super) fn targets(casters: &[Caster], view: &Viewpoint) -> Vec<PhotonTarget> {
    let (panes, others) = casters.iter().partition(|caster| caster.is_pane);
    let with_sphere = |group: Vec<Caster>| (Caster::joined(&group), group);
    let mut open: Vec<_> = [panes, others]
        .into_iter()
        .filter(|group: &Vec<_>| !group.is_empty())
        .map(with_sphere)
        .collect();
    let mut done = Vec::new();
    while let Some((sphere, group)) = open.pop() {
        match divided(&group, view).filter(|_| open.len() + done.len() + 2 <= MOST_TARGETS) {
            Some(halves) => open.extend(halves.map(with_sphere)),
            None => done.push(sphere),
        }
        let photons = |sphere: &Caster| sphere.importance(view) * sphere.radius.powi(2);
        open.sort_by(|a, b| photons(&a.0).total_cmp(&photons(&b.0)));
    }
    let most = done.iter().map(|sphere| sphere.importance(view)).fold(f64::MIN_POSITIVE, f64::max);
    let record = |sphere: &Caster| PhotonTarget {
        centre: sphere.bounds.centre().as_vec3(),
        radius: (sphere.radius * 1.001 + 1e-6 * sphere.bounds.centre().length()) as f32,
        importance: (sphere.importance(view) / most).max(LEAST_IMPORTANCE) as f32,
        ..PhotonTarget::default()
    };
    done.iter().map(record).collect()
}
