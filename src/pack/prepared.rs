//! The steps between a scene and its tables, kept so that an edit redoes only what depends on it.

use std::ops::Range;

use super::coincidence::Coincidence;
use super::geometry::Change;
use super::huge_triangles::huge_triangles;
use super::{
    Atlases, Demand, Detail, Effort, Glass, Lights, Materials, Meshes, SkyTables, TopLevel,
    Volumes, Voxels,
};
use crate::error::Result;
use crate::layout::HugeTriangle;
use crate::scene::{Environment, Revisions, Scene};

/// A map past 8192 texels wide would take gigabytes as floats.
const MAX_SKY_SIDE: u32 = 8193;

impl Demand {
    fn is_met_by(&self, meshes: &Meshes) -> bool {
        meshes.least_effort >= Some(self.effort)
            && !(self.needs_own_trees && meshes.merged.is_some())
    }
}

/// What the device does not have yet. The materials are always sent.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Fresh {
    /// Whether any has come, gone or moved in the tables. A refit leaves only patches.
    pub meshes: bool,
    pub top: bool,
    pub atlases: bool,
    pub sky: bool,
    pub voxels: bool,
    pub tables: bool,
}

/// A scene's BVH, atlases and light tree. Building them is the slow part of showing a new scene,
/// and needs no device, so an interactive program does it on another thread.
pub struct PreparedScene {
    revisions: Revisions,
    environment: Environment,
    /// Of the environment map; 0 for none.
    sky_stamp: u64,
    /// Its `SkyTables::hard_light`.
    hard_sky: f32,
    pub(crate) fresh: Fresh,
    pub(crate) meshes: Meshes,
    pub(crate) top: TopLevel,
    pub(crate) atlases: Atlases,
    pub(crate) materials: Materials,
    pub(crate) lights: Lights,
    pub(crate) glass: Glass,
    pub(crate) sky: Option<SkyTables>,
    pub(crate) voxels: Voxels,
    pub(super) volumes: Volumes,
    pub(super) huge_triangles: Vec<HugeTriangle>,
    pub(super) coincidence: Coincidence,
}

/// Triangles by their slots, and the instances that show them.
#[derive(Clone)]
pub(crate) struct Draw {
    pub slots: Range<u32>,
    pub instances: Range<u32>,
}

impl PreparedScene {
    /// For a device whose `max_texture_dimension_2d` is `texture_limit`.
    pub fn new(scene: &Scene, texture_limit: u32) -> Result<Self> {
        let effort = Effort::for_session(scene);
        Self::updated(None, scene, Demand::new(Detail::Everything, effort, texture_limit))
    }

    pub(crate) fn is_uploaded(&self, scene: &Scene, demand: Demand) -> bool {
        self.revisions == scene.revisions
            && self.fresh == Fresh::default()
            && demand.is_met_by(&self.meshes)
    }

    pub(crate) fn updated(
        mut previous: Option<Self>,
        scene: &Scene,
        demand: Demand,
    ) -> Result<Self> {
        let Demand { detail, texture_limit, .. } = demand;
        let (now, full) = (scene.revisions, detail == Detail::Everything);
        let (before, old_stamp, mut fresh) = previous
            .as_ref()
            .map_or_else(Default::default, |p| (p.revisions, Some(p.sky_stamp), p.fresh));
        let same_sky =
            previous.as_ref().is_some_and(|p| p.environment.is_alike_unturned(scene.environment()));
        let mut hard_sky = previous.as_ref().map_or(0.0, |p| p.hard_sky);
        let voxels = previous.as_mut().map(|p| std::mem::take(&mut p.voxels));
        let (meshes, top, atlases, old_materials, lights, glass, mut sky, faces) = match previous {
            Some(p) => (
                Some(p.meshes),
                Some(p.top),
                Some(p.atlases),
                Some(p.materials),
                Some(p.lights),
                Some(p.glass),
                p.sky,
                Some((p.huge_triangles, p.coincidence)),
            ),
            None => Default::default(),
        };

        fresh.meshes |= meshes.is_none();
        let mut meshes = meshes.unwrap_or_default();
        let change = meshes.update(scene, demand)?;
        let same_top = top.is_some() && change == Change::None && before.instances == now.instances;
        fresh.meshes |= change == Change::Rearranged;
        fresh.top |= !same_top;
        let top = match top {
            Some(top) if same_top => top,
            earlier => TopLevel::new(scene, &meshes, earlier)?,
        };

        let key = full.then(|| Atlases::key(scene, demand.texture_halvings));
        let key = key.unwrap_or_default();
        let atlases = atlases.filter(|atlases| atlases.key == key);
        fresh.atlases |= atlases.is_none();
        let atlases = atlases.map_or_else(|| Atlases::new(scene, key, texture_limit), Ok)?;

        let map = scene.environment().map.as_deref().filter(|_| full);
        let sky_stamp = map.map_or(0, |map| map.stamp);
        if old_stamp != Some(sky_stamp) {
            sky = map.map(|map| SkyTables::new(map, texture_limit.min(MAX_SKY_SIDE)));
            hard_sky = sky.as_ref().map_or(0.0, |sky| sky.hard_light);
            fresh.sky = true;
        }

        let voxels = voxels.filter(|voxels| !full || voxels.suit(scene));
        fresh.voxels |= voxels.is_none();
        let voxels = match voxels {
            None if full => Voxels::new(scene)?,
            kept => kept.unwrap_or_default(),
        };
        let volumes = Volumes::new(scene, &top, &voxels)?;

        let materials = Materials::new(scene, &atlases)?;
        let same_lights =
            same_top && same_sky && (before.lights, before.bitmaps) == (now.lights, now.bitmaps);
        let lights =
            lights.filter(|lights| same_lights && (!full || lights.suit_materials_of(scene)));
        let faces = faces.filter(|(_, coincidence)| {
            same_top
                && before.lights == now.lights
                && (!full || coincidence.suits_materials_of(scene))
        });
        fresh.tables |= lights.is_none()
            || faces.is_none()
            || fresh.atlases
            || fresh.voxels
            || !old_materials.is_some_and(|old| materials.can_replace(&old));
        let lights = match lights {
            Some(lights) => lights,
            None if full => Lights::new(scene, &meshes, &top)?,
            None => Lights::default(),
        };
        let glass = match glass {
            Some(glass) if !fresh.tables => glass,
            _ if full => Glass::new(scene, &top, &materials, &lights, hard_sky),
            _ => Glass::default(),
        };
        // A studio turns with the camera, which changes nothing but the tables' header.
        fresh.tables |= before.environment != now.environment;
        let (huge_triangles, coincidence) = faces.unwrap_or_else(|| {
            let huge = huge_triangles(scene, &meshes, &top);
            let coincidence = full.then(|| Coincidence::new(scene, &meshes, &top, &huge));
            (huge, coincidence.unwrap_or_default())
        });
        Ok(Self {
            revisions: now,
            environment: scene.environment().clone(),
            sky_stamp,
            hard_sky,
            fresh,
            meshes,
            top,
            atlases,
            materials,
            lights,
            glass,
            sky,
            voxels,
            volumes,
            huge_triangles,
            coincidence,
        })
    }

    /// Every visible instance that can be rasterised, with neighbours that share a mesh joined.
    pub(crate) fn draws(&self, scene: &Scene) -> Vec<Draw> {
        // A merged triangle names its own instance.
        let merged = self.meshes.merged.iter().map(|merged| 0..merged.size().triangles as u32);
        let mut draws: Vec<_> = merged.map(|slots| Draw { slots, instances: 0..1 }).collect();
        for (id, instance) in
            scene.instances().filter(|(id, _)| self.top.transforms[id.index()].is_some())
        {
            let mesh = self.meshes.of(id, instance);
            let Some(mesh) = mesh.filter(|mesh| !mesh.is_merged && !mesh.needs_software(instance))
            else {
                continue;
            };
            match draws.last_mut() {
                Some(last) if last.slots == mesh.stored() && last.instances.end == id.0 => {
                    last.instances.end += 1
                }
                _ => draws.push(Draw { slots: mesh.stored(), instances: id.0..id.0 + 1 }),
            }
        }
        draws
    }
}
