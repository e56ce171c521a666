//! Light records, and the tree over every light that has a position.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use super::emitters::{EmissiveMaterial, EmissivePart};
use super::light_profiles::{LightProfiles, PackedProfile};
use super::light_tree::{self, Cluster};
use super::visibility::hiding_flags;
use super::{Meshes, TopLevel, emitters, softbox_tree};
use crate::error::{Error, Result};
use crate::layout::{self, Emitter, LightNode, NONE, Row, ShaderVariant, SoftboxNode};
use crate::math::Space;
use crate::scene::{InstanceId, Light, LightKind, Scene};

/// Every shading point weighs every directional light.
const MAX_SUNS: usize = 64;
/// Each instance of an emissive triangle is a light of its own.
const MAX_EMITTERS: u64 = 1 << 24;

/// A light that has a position, or all the triangles of an emissive part.
pub(super) struct Lamp {
    /// None for a light.
    pub part: Option<(InstanceId, usize)>,
    /// Its emitters, or its one light.
    pub records: Range<u32>,
    pub centre: Vec3,
    /// These two are means over all directions.
    pub intensity: f64,
    pub area: f64,
}

#[derive(Default)]
pub(crate) struct Lights {
    /// Directional lights, then the others.
    pub punctual: Vec<layout::Light>,
    pub sun_count: u32,
    pub emitters: Vec<Emitter>,
    pub nodes: Vec<LightNode>,
    pub softbox_nodes: Vec<SoftboxNode>,
    profiles: LightProfiles,
    pub(super) lamps: Vec<Lamp>,
    first_emitters: HashMap<(InstanceId, usize), u32>,
    has_shapes: bool,
    materials: Vec<EmissiveMaterial>,
}

impl Lights {
    pub fn new(scene: &Scene, meshes: &Meshes, top: &TopLevel) -> Result<Self> {
        let all = scene.shining_lights().chain(scene.environment().placed_sun());
        let shining = all.filter(|light| light.intensity != Vec3::ZERO);
        let (suns, local_lights): (Vec<_>, Vec<_>) =
            shining.partition(|light| light.kind == LightKind::Directional);
        if suns.len() > MAX_SUNS {
            return Err(Error::Limit(format!(
                "at most {MAX_SUNS} directional lights are supported"
            )));
        }
        let count = emitters::count(scene);
        if count > MAX_EMITTERS {
            return Err(Error::Limit(format!(
                "{count} placed emissive triangles are past the limit of {MAX_EMITTERS}"
            )));
        }
        let materials = emitters::emissive_materials(scene);
        let mut lights = Self { sun_count: suns.len() as u32, materials, ..Self::default() };
        lights.punctual.extend(suns.iter().map(sun_record));

        let mut clusters = Vec::new();
        for light in &local_lights {
            lights.add_local_light(&mut clusters, light, &top.space);
        }
        lights.softbox_nodes = softbox_tree::build(&lights.punctual);
        let parts =
            if count > 0 { emitters::emissive_parts(scene, meshes, top) } else { Vec::new() };
        for part in parts {
            lights.first_emitters.insert((part.instance, part.index), lights.emitters.len() as u32);
            lights.has_shapes |= part.is_shape;
            for &(slot, cluster) in &part.pieces {
                lights.add(&mut clusters, part.instance.0, slot, cluster);
            }
            lights.add_lamp(&part);
        }
        lights.nodes = light_tree::build(clusters, &mut lights.emitters);
        Ok(lights)
    }

    /// Whether the scene's materials would give the same lights.
    pub fn suit_materials_of(&self, scene: &Scene) -> bool {
        self.materials == emitters::emissive_materials(scene)
    }

    fn add(
        &mut self,
        clusters: &mut Vec<(u32, Cluster)>,
        instance: u32,
        slot: u32,
        cluster: Option<Cluster>,
    ) {
        clusters.extend(cluster.filter(|c| c.power > 0.0).map(|c| (self.emitters.len() as u32, c)));
        self.emitters.push(Emitter { instance, slot, trail: NONE, cumulative_share: 0.0 });
    }

    fn add_local_light(
        &mut self,
        clusters: &mut Vec<(u32, Cluster)>,
        light: &Light,
        space: &Space,
    ) {
        let profile = light.profile.as_ref().map(|profile| self.profiles.add(profile));
        let record = layout::Light {
            profile: profile.map_or(NONE, |profile| profile.first_word),
            emitter: self.emitters.len() as u32,
            ..match light.kind.size() {
                Some(size) => softbox_record(light, size, space),
                None => point_light_record(light, space),
            }
        };
        let area = light.area() * space.scale * space.scale;
        let cluster = match light.is_softbox() {
            true => softbox_cluster(&record, area),
            false => point_light_cluster(light, &record, profile),
        };
        let slot = self.punctual.len() as u32;
        self.punctual.push(record);
        self.add(clusters, NONE, slot, Some(cluster));
        let intensity = if light.is_softbox() { cluster.power / 4.0 } else { cluster.power };
        let (records, centre) = (slot..slot + 1, cluster.centre);
        self.lamps.push(Lamp { part: None, records, centre, intensity, area: area / 4.0 });
    }

    /// For the part whose emitters were added last.
    fn add_lamp(&mut self, part: &EmissivePart) {
        let clusters = || part.pieces.iter().filter_map(|&(_, cluster)| cluster);
        let power: f64 = clusters().map(|cluster| cluster.power).sum();
        if power <= 0.0 {
            return;
        }
        let (first, mut sum) = (self.emitters.len() - part.pieces.len(), 0.0);
        for (emitter, (_, cluster)) in self.emitters[first..].iter_mut().zip(&part.pieces) {
            sum += cluster.map_or(0.0, |cluster| cluster.power);
            emitter.cumulative_share = (sum / power) as f32;
        }
        let moment: DVec3 =
            clusters().map(|cluster| cluster.centre.as_dvec3() * cluster.power).sum();
        // A surface shows a quarter of its area on average, which a shape's power has in it already.
        let intensity = if part.is_shape { power } else { power / 4.0 };
        self.lamps.push(Lamp {
            part: Some((part.instance, part.index)),
            records: first as u32..self.emitters.len() as u32,
            centre: (moment / power).as_vec3(),
            intensity,
            area: intensity / f64::from(part.radiance),
        });
    }

    pub fn first_emitter(&self, instance: InstanceId, part: usize) -> Option<u32> {
        self.first_emitters.get(&(instance, part)).copied()
    }

    /// The lights' records. `small` has the slots of the softboxes that send photons.
    pub fn records(&self, small: &[u32]) -> Vec<layout::Light> {
        let mut records = self.punctual.clone();
        small.iter().for_each(|&slot| records[slot as usize].flags |= layout::LIGHT_SMALL);
        records
    }

    pub fn profile_rows(&self) -> Vec<Row> {
        self.profiles.rows()
    }

    pub fn switch_on(&self, variant: &mut ShaderVariant) {
        let in_tree = || self.emitters.iter().filter(|emitter| emitter.trail != NONE);
        variant.has_suns = self.sun_count > 0;
        variant.has_point_lights = in_tree().any(|emitter| emitter.instance == NONE);
        variant.has_softboxes = !self.softbox_nodes.is_empty();
        let local = &self.punctual[self.sun_count as usize..];
        variant.has_light_profiles = local.iter().any(|light| light.profile != NONE);
        variant.has_area_lights = in_tree().any(|emitter| emitter.instance != NONE);
        variant.has_shape_lights = self.has_shapes;
        variant.has_few_lights = in_tree().count() <= 16;
        // More candidates pay only where the tree's estimates are coarse.
        variant.tree_draws = if self.nodes.len() < 64 { 1 } else { 3 };
    }
}

fn sun_record(light: &Light) -> layout::Light {
    let cap_height = 2.0 * (light.radius / 2.0).sin().powi(2);
    layout::Light {
        direction: light.direction.normalize(),
        intensity: light.intensity,
        // f32 directions cannot resolve a smaller disc.
        size: if light.radius < 1e-4 { 0.0 } else { cap_height },
        flags: hiding_flags(light.visibility),
        ..Default::default()
    }
}

/// What every light with a position has.
fn placed_record(light: &Light, space: &Space) -> layout::Light {
    let [right, _, direction] = light.axes();
    let (position, flags) = (space.point(light.position).as_vec3(), hiding_flags(light.visibility));
    layout::Light { position, direction, right, flags, ..Default::default() }
}

fn softbox_record(light: &Light, size: Vec2, space: &Space) -> layout::Light {
    let is_disc = matches!(light.kind, LightKind::Disc { .. });
    let (placed, half_size) = (placed_record(light, space), size.as_dvec2() * space.scale / 2.0);
    layout::Light {
        flags: placed.flags | if is_disc { layout::LIGHT_DISC } else { layout::LIGHT_RECTANGLE },
        half_size: half_size.map(|side| side.clamp(1e-12, 1e9)).as_vec2(),
        intensity: light.intensity.min(Vec3::splat(1e18)),
        ..placed
    }
}

fn softbox_cluster(record: &layout::Light, area: f64) -> Cluster {
    let right = record.right * record.half_size.x;
    let up = record.right.cross(record.direction) * record.half_size.y;
    let corners = [right + up, right - up, up - right, -right - up].map(|to| record.position + to);
    let power = area * f64::from(record.intensity.element_sum()) / 3.0;
    Cluster {
        axis: record.direction,
        spread: 0.0,
        is_surface: true,
        ..Cluster::around(&corners, power)
    }
}

fn point_light_record(light: &Light, space: &Space) -> layout::Light {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = (inner_angle.cos() - outer_angle.cos()).max(1e-3).recip();
            (scale, -outer_angle.cos() * scale)
        }
        _ => (0.0, 1.0),
    };
    layout::Light {
        size: (f64::from(light.radius) * space.scale).min(1e15) as f32,
        intensity: (light.tilted_intensity().as_dvec3() * space.scale * space.scale)
            .as_vec3()
            .min(Vec3::splat(1e30)),
        cone_scale,
        cone_offset,
        ..placed_record(light, space)
    }
}

fn point_light_cluster(
    light: &Light,
    record: &layout::Light,
    profile: Option<PackedProfile>,
) -> Cluster {
    let (spread, mean) = profile.map_or((PI, 1.0), |profile| (profile.spread, profile.mean));
    let power = f64::from(record.intensity.element_sum()) / 3.0 * f64::from(mean);
    let ball = Cluster::ball(record.position, record.size, power);
    match light.kind {
        LightKind::Spot { outer_angle, .. } => {
            Cluster { axis: record.direction, spread: outer_angle.min(spread), ..ball }
        }
        _ if spread < PI => Cluster { axis: record.direction, spread, ..ball },
        _ => ball,
    }
}
