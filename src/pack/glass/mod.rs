//! Finds the panes that shadow rays pass, and the glass and mirrors that photons are aimed at.

mod pieces;
mod sources;
mod targets;

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3};

use pieces::{Piece, is_thin};
pub(crate) use sources::PhotonPlan;
use sources::Source;
use targets::Caster;
pub(crate) use targets::Viewpoint;

use super::{Lights, Materials, TopLevel};
use crate::layout::{
    MATERIAL_CASTER, MATERIAL_PANE, PART_CASTER, PART_PANE, PART_SHELL, SOURCE_SKY, ShaderVariant,
};
use crate::math::Bounds;
use crate::scene::{Geometry, InstanceId, Part, Scene, Shape};

/// A part with more pieces is aimed at as a whole.
const MOST_PIECES_TO_AIM_AT: usize = 64;

#[derive(Default)]
pub(crate) struct Glass {
    flags: HashMap<(InstanceId, usize), u32>,
    has_panes: bool,
    casters: Vec<Caster>,
    sources: Vec<Source>,
    /// The slots of the softboxes that send photons.
    pub small_softboxes: Vec<u32>,
}

/// What the instances of a mesh's part have in common.
struct Outline {
    whole: Piece,
    pieces: Vec<Piece>,
    /// Whether it is all slabs, and whether it is thin-walled, by `shape_key`.
    is_slabs: HashMap<[i16; 9], bool>,
    is_thin_walled: HashMap<[i16; 9], bool>,
}

impl Glass {
    /// `hard_sky` is the irradiance of the sun in the environment's map.
    pub fn new(
        scene: &Scene,
        top: &TopLevel,
        materials: &Materials,
        lights: &Lights,
        hard_sky: f32,
    ) -> Self {
        let mut glass = Self::default();
        if materials.records.iter().all(|record| record.flags & MATERIAL_CASTER == 0) {
            return glass;
        }
        let mut outlines = HashMap::new();
        let mut lamps: Vec<_> = lights.lamps.iter().map(|lamp| lamp.centre.as_dvec3()).collect();
        lamps.sort_by(|a, b| a.x.total_cmp(&b.x));
        for (id, instance) in scene.visible_instances() {
            let placing = top.space.entering() * instance.transform;
            for (index, material) in scene.rendered_materials(id).into_iter().enumerate() {
                let record = &materials.records[material.index()];
                if record.flags & MATERIAL_CASTER == 0 || top.transforms[id.index()].is_none() {
                    continue;
                }
                let (is_smooth, is_solid) = (record.flags & MATERIAL_PANE != 0, record.medium != 0);
                let mut flags = if is_smooth && !is_solid { PART_PANE } else { 0 };
                let mut spheres = Vec::new();
                match instance.geometry {
                    Geometry::Mesh(mesh) if !scene.mesh(mesh).parts()[index].is_triangles() => {
                        // A shadow ray could not tell a curve's overlapping segments from its faces.
                        flags *= u32::from(scene.mesh(mesh).parts()[index].is_cloud());
                        let bounds = scene.mesh(mesh).bounds();
                        spheres.push((bounds, bounds.size().length() / 2.0));
                    }
                    Geometry::Mesh(mesh) => {
                        let part = &scene.mesh(mesh).parts()[index];
                        let outline =
                            outlines.entry((mesh, index)).or_insert_with(|| Outline::new(part));
                        if is_smooth && is_solid {
                            flags = outline.pane_flags(part, &placing, &lamps);
                        }
                        spheres.extend(outline.aimed_at().iter().map(|p| (p.bounds, p.radius)));
                    }
                    Geometry::Shape(shape, _) => {
                        if is_smooth && is_thin_box(shape, placing.matrix3) {
                            flags = PART_PANE;
                        }
                        spheres.extend(shape.bounds().map(|bounds| match shape {
                            Shape::Sphere { radius } => (bounds, radius.into()),
                            _ => (bounds, bounds.size().length() / 2.0),
                        }));
                    }
                }
                let is_pane = flags & PART_PANE != 0;
                // Nothing can be aimed at an infinite plane. If it is a pane, photons must still pass it.
                flags |= if is_pane || !spheres.is_empty() { PART_CASTER } else { 0 };
                let caster = |(bounds, radius)| Caster::new(bounds, radius, &placing, is_pane);
                match scene.moves(instance).then(|| scene.swept_bounds_of(instance)).flatten() {
                    Some(swept) => glass.casters.push(Caster::new(
                        swept,
                        f64::INFINITY,
                        &top.space.entering(),
                        is_pane,
                    )),
                    None => glass.casters.extend(spheres.into_iter().map(caster)),
                }
                glass.has_panes |= is_pane;
                glass.flags.insert((id, index), flags);
            }
        }
        glass.find_sources(scene, top, materials, lights, hard_sky);
        glass
    }

    /// What a part's record gets.
    pub fn flags(&self, instance: InstanceId, part: usize) -> u32 {
        self.flags.get(&(instance, part)).copied().unwrap_or(0)
    }

    pub fn switch_on(&self, variant: &mut ShaderVariant) {
        variant.has_panes = self.has_panes;
        variant.has_photons = !self.sources.is_empty();
        variant.has_hard_sky = self.sources.iter().any(|source| source.record.kind == SOURCE_SKY);
    }
}

impl Outline {
    fn new(part: &Part) -> Self {
        let (is_slabs, is_thin_walled) = Default::default();
        Self { whole: Piece::whole(part), pieces: Piece::all_of(part), is_slabs, is_thin_walled }
    }

    fn aimed_at(&self) -> &[Piece] {
        match self.pieces.len() {
            ..=MOST_PIECES_TO_AIM_AT => &self.pieces,
            _ => std::slice::from_ref(&self.whole),
        }
    }

    /// For smooth, solid glass. A curved wall bends light a little, which matters only if the light
    /// is far from it. `lamps` are sorted by x.
    fn pane_flags(&mut self, part: &Part, placing: &DAffine3, lamps: &[DVec3]) -> u32 {
        let (matrix, key) = (placing.matrix3, shape_key(placing.matrix3));
        let is_slabs = || self.pieces.iter().all(|piece| piece.is_slab(part, matrix));
        if *self.is_slabs.entry(key).or_insert_with(is_slabs) {
            return PART_PANE;
        }
        let is_thin_walled = || self.whole.is_thin_walled(part, matrix);
        let is_shell = holds_any(self.whole.bounds.transformed(placing), lamps)
            && *self.is_thin_walled.entry(key).or_insert_with(is_thin_walled);
        if is_shell { PART_PANE | PART_SHELL } else { 0 }
    }
}

fn holds_any(bounds: Bounds, sorted_by_x: &[DVec3]) -> bool {
    let from = &sorted_by_x[sorted_by_x.partition_point(|point| point.x < bounds.min.x)..];
    from.iter().take_while(|point| point.x <= bounds.max.x).any(|&point| bounds.contains(point))
}

/// The same for matrices that differ only by a rotation and a uniform scale.
fn shape_key(matrix: DMat3) -> [i16; 9] {
    let gram = (matrix.transpose() * matrix).to_cols_array();
    let trace = gram[0] + gram[4] + gram[8];
    gram.map(|entry| ((entry / trace).cbrt() * 1000.0).round() as i16)
}

fn is_thin_box(shape: Shape, matrix: DMat3) -> bool {
    let Shape::Box { size } = shape else { return false };
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis) * f64::from(size[axis]));
    let face =
        [x.cross(y), y.cross(z), z.cross(x)].map(DVec3::length).into_iter().fold(0.0, f64::max);
    is_thin(x.cross(y).dot(z).abs() / face, face)
}
