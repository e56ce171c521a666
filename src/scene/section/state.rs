//! Puts cut meshes in the place of a scene's own, and takes them out again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::cut::{Finish, cut_mesh};
use super::cutter::{Cutter, Plane, Remains};
use super::shapes::tessellated;
use super::shells::Shells;
use super::{Section, SectionPlane, stagger};
use crate::error::Result;
use crate::scene::{
    Geometry, Instance, InstanceId, Material, MaterialId, Mesh, MeshId, Part, Scene, stamp,
};

/// What a scene knows of its section.
#[derive(Clone, Debug, Default)]
pub(in crate::scene) struct SectionState {
    /// The planes are in the world. None while the scene is whole.
    cutter: Option<Cutter>,
    /// The instances that place a cut mesh, with their own geometry and material overrides.
    replaced: Vec<(InstanceId, Geometry, Vec<Option<MaterialId>>)>,
    hidden_instances: Vec<InstanceId>,
    hidden_meshes: Vec<MeshId>,
    lacks_caps: bool,
    is_painted: bool,
    /// These keep their ids from one cut to the next.
    paint: Option<MaterialId>,
    meshes: BTreeMap<InstanceId, MeshId>,
    /// Clones of the scene share it, since a viewer cuts a new clone after every edit.
    cache: Arc<Mutex<Cache>>,
}

/// The work of the last cut. A renderer keeps the BVH of a mesh that is taken from here.
#[derive(Debug, Default)]
struct Cache {
    solids: BTreeMap<MeshId, Arc<Solid>>,
    cuts: BTreeMap<InstanceId, Cut>,
}

/// A whole mesh, and its shells once they have been needed.
#[derive(Debug)]
struct Solid {
    mesh: Arc<Mesh>,
    shells: OnceLock<Shells>,
}

#[derive(Clone, Debug)]
struct Cut {
    solid: Arc<Solid>,
    cutter: Cutter,
    finishes: Vec<Finish>,
    mesh: Arc<Mesh>,
    has_caps: bool,
}

/// An instance that some of the planes pass through.
struct Crossed {
    id: InstanceId,
    solid: Arc<Solid>,
    planes: Vec<usize>,
}

impl Scene {
    /// Cuts away a part of every mesh, sphere and box, and caps those that are closed. Lights,
    /// infinite planes and shadow catchers stay whole.
    ///
    /// A cut instance keeps its id and places a new mesh, and one that is cut away whole is hidden.
    /// Cutting again first undoes the last cut, so do that after an edit or a new pose, or with
    /// `Section::default()` to get the whole scene back.
    pub fn cut(&mut self, section: &Section) -> Result<()> {
        section.validate()?;
        self.restore_whole()?;
        if section.planes.is_empty() {
            self.replace_section_cache(Cache::default());
            return Ok(());
        }
        self.section.is_painted = section.cap_colour.is_some();
        section.cap_colour.map(|colour| self.set_cap_paint(colour)).transpose()?;
        let needs_middle = section.planes.iter().any(|plane| plane.distance.is_none());
        let subject = needs_middle.then(|| self.subject_bounds()).filter(|all| !all.is_empty());
        let middle = subject.map_or(DVec3::ZERO, |bounds| bounds.centre());
        let mut planes = Vec::new();
        for &SectionPlane { normal, distance } in &section.planes {
            let distance = distance.unwrap_or(normal.dot(middle)) / normal.length();
            let plane = Plane { normal: normal.normalize(), distance, tolerance: 0.0 };
            if !planes.contains(&plane) {
                planes.push(plane);
            }
        }
        self.cut_with(Cutter { planes, cuts_at_each: section.cuts_at_each })
    }

    /// Edits the uncut scene, and cuts it again. The planes stay where they are.
    pub(crate) fn edit_whole(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let cutter = self.section.cutter.clone();
        self.restore_whole()?;
        edit(self)?;
        cutter.map_or(Ok(()), |cutter| self.cut_with(cutter))
    }

    /// Whether it has a section that takes nothing away.
    pub(crate) fn is_missed_by_section(&self) -> bool {
        let SectionState { cutter, replaced, hidden_instances, .. } = &self.section;
        cutter.is_some() && replaced.is_empty() && hidden_instances.is_empty()
    }

    /// Says why a section may not look as its user expects.
    pub(crate) fn section_warning(&self) -> Option<&'static str> {
        let SectionState { replaced, hidden_instances, lacks_caps, .. } = &self.section;
        if !hidden_instances.is_empty() && self.bounds().is_empty() {
            return Some("--clip cuts away the whole model");
        }
        (!replaced.is_empty() && *lacks_caps).then_some(
            "--clip leaves no caps, because none of the meshes that it cuts is a closed solid",
        )
    }

    fn set_cap_paint(&mut self, base_colour: Vec3) -> Result<()> {
        let paint = Material { name: "Section caps".into(), ..Material::matte(base_colour) };
        match self.section.paint {
            Some(id) => self.set_material(id, paint),
            None => self.add_material(paint).map(|id| self.section.paint = Some(id)),
        }
    }

    fn replace_section_cache(&self, cache: Cache) -> Cache {
        let mut own = self.section.cache.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut own, cache)
    }

    /// Whatever has been removed since the cut stays so.
    fn restore_whole(&mut self) -> Result<()> {
        self.section.cutter = None;
        for mesh in std::mem::take(&mut self.section.hidden_meshes) {
            let _ = self.set_mesh_hidden(mesh, false);
        }
        for id in std::mem::take(&mut self.section.hidden_instances) {
            let _ = self.set_instance_hidden(id, false);
        }
        for (id, geometry, overrides) in std::mem::take(&mut self.section.replaced) {
            let _ = self.set_mesh_hidden(self.section.meshes[&id], true);
            let Ok(instance) = self.try_instance(id) else { continue };
            if matches!(geometry, Geometry::Mesh(mesh) if self.try_mesh(mesh).is_err()) {
                self.remove_instance(id)?;
                continue;
            }
            self.set_instance(id, Instance { geometry, ..instance.clone() })?;
            self.set_material_overrides(id, &overrides)?;
        }
        Ok(())
    }

    fn cut_with(&mut self, cutter: Cutter) -> Result<()> {
        let earlier = self.replace_section_cache(Cache::default());
        let mut cache = Cache::default();
        let (crossed, mut lost) = self.sort_instances(&cutter, &earlier, &mut cache)?;
        let placed = |Crossed { id, solid, .. }: &Crossed| {
            solid.mesh.bounds().transformed(&self.instance(*id).transform)
        };
        let depths = stagger::depths(&Vec::from_iter(crossed.iter().map(placed)));
        // Finding shells is parallel itself, and could deadlock if it began inside the tasks below.
        for Crossed { solid, .. } in &crossed {
            solid.shells.get_or_init(|| Shells::of(&solid.mesh));
        }
        let cuts = crossed.par_iter().zip(depths).map(|(crossed, depth)| {
            Ok((crossed.id, self.cut_instance(crossed, &cutter, depth, &earlier)?))
        });
        cache.cuts = cuts.collect::<Result<_>>()?;

        let touched = lost.iter().chain(cache.cuts.keys());
        let mut unused: BTreeSet<_> =
            touched.filter_map(|&id| mesh_of(self.instance(id))).collect();
        for (&id, cut) in &cache.cuts {
            match cut.mesh.primitive_count() + cut.mesh.volume_count() {
                0 => lost.push(id),
                _ => self.place_cut_mesh(id, cut.mesh.clone())?,
            }
        }
        lost.iter().try_for_each(|&id| self.set_instance_hidden(id, true))?;
        // No BVH is built for a hidden mesh.
        for mesh in self.visible_instances().filter_map(|(_, instance)| mesh_of(instance)) {
            unused.remove(&mesh);
        }
        unused.iter().try_for_each(|&mesh| self.set_mesh_hidden(mesh, true))?;

        let state = &mut self.section;
        (state.hidden_instances, state.hidden_meshes) = (lost, unused.into_iter().collect());
        state.cutter = Some(cutter);
        // Nobody expects caps on a cloud.
        state.lacks_caps = cache.cuts.values().all(|cut| !cut.has_caps)
            && cache.cuts.values().any(|cut| cut.solid.mesh.triangle_count() > 0);
        self.replace_section_cache(cache);
        Ok(())
    }

    /// The instances that the planes pass through, and those that are cut away whole.
    fn sort_instances(
        &self,
        cutter: &Cutter,
        earlier: &Cache,
        cache: &mut Cache,
    ) -> Result<(Vec<Crossed>, Vec<InstanceId>)> {
        let (mut crossed, mut lost) = (Vec::new(), Vec::new());
        for (id, instance) in self.visible_instances() {
            let bounds = match instance.geometry {
                Geometry::Mesh(mesh) => Some(self.mesh(mesh).bounds()),
                Geometry::Shape(shape, _) => shape.bounds(),
            };
            let is_ground =
                self.rendered_materials(id).iter().all(|&id| self.material(id).shadow_catcher);
            let Some(bounds) = bounds.filter(|all| !all.is_empty() && !is_ground) else { continue };
            let planes =
                cutter.planes.iter().map(|plane| plane.within(&instance.transform, bounds));
            let local = Cutter { planes: planes.collect(), ..*cutter };
            let (mut remains, mut solid) = (local.remains_of(bounds.corners().into_iter()), None);
            if let Remains::Some(_) = remains {
                solid = self.solid_of(instance.geometry, earlier, cache)?;
            }
            if solid.as_ref().is_some_and(|solid| solid.mesh.parts().iter().all(Part::is_triangles))
            {
                let parts = solid.iter().flat_map(|solid| solid.mesh.parts());
                let corners = parts.flat_map(|p| (0..p.triangles.len()).flat_map(|n| p.corners(n)));
                remains = local.remains_of(corners.map(Vec3::as_dvec3));
            }
            match remains {
                Remains::All => {}
                Remains::Nothing => lost.push(id),
                Remains::Some(planes) => {
                    crossed.extend(solid.map(|solid| Crossed { id, solid, planes }))
                }
            }
        }
        Ok((crossed, lost))
    }

    fn solid_of(
        &self,
        geometry: Geometry,
        earlier: &Cache,
        cache: &mut Cache,
    ) -> Result<Option<Arc<Solid>>> {
        let new = |mesh| Arc::new(Solid { mesh, shells: OnceLock::new() });
        Ok(match geometry {
            Geometry::Mesh(id) => {
                let mesh = self.meshes.require(id.0)?;
                let known = earlier.solids.get(&id).filter(|solid| Arc::ptr_eq(&solid.mesh, mesh));
                let found = || known.cloned().unwrap_or_else(|| new(mesh.clone()));
                Some(cache.solids.entry(id).or_insert_with(found).clone())
            }
            Geometry::Shape(shape, material) => {
                let mesh = tessellated(shape, material).map(|part| Mesh::new(vec![part]));
                mesh.transpose()?.map(|mesh| new(Arc::new(mesh)))
            }
        })
    }

    /// Its caps are sunk by `depth`.
    fn cut_instance(
        &self,
        Crossed { id, solid, planes }: &Crossed,
        world: &Cutter,
        depth: f64,
        earlier: &Cache,
    ) -> Result<Cut> {
        let (world, transform) = (world.sunk(depth), &self.instance(*id).transform);
        let local = |&number: &usize| world.planes[number].within(transform, solid.mesh.bounds());
        let cutter = Cutter { planes: planes.iter().map(local).collect(), ..world };
        let paint = self.section.paint.filter(|_| self.section.is_painted);
        let finish = |material| Finish::new(material, self.material(material), paint);
        let finishes: Vec<_> = self.rendered_materials(*id).into_iter().map(finish).collect();
        let is_same = |cut: &&Cut| {
            Arc::ptr_eq(&cut.solid, solid) && cut.cutter == cutter && cut.finishes == finishes
        };
        if let Some(cut) = earlier.cuts.get(id).filter(is_same) {
            return Ok(cut.clone());
        }
        let shells = solid.shells.get_or_init(|| Shells::of(&solid.mesh));
        let cut = cut_mesh(&solid.mesh, shells, &cutter, &finishes)?;
        let (mesh, has_caps) = (Arc::new(cut.mesh), cut.has_caps);
        Ok(Cut { solid: solid.clone(), cutter, finishes, mesh, has_caps })
    }

    fn place_cut_mesh(&mut self, id: InstanceId, mesh: Arc<Mesh>) -> Result<()> {
        let slot = match self.section.meshes.get(&id).filter(|&&slot| self.try_mesh(slot).is_ok()) {
            Some(&slot) => self.meshes.replace(slot.0, mesh).map(|()| slot)?,
            None => MeshId(self.meshes.push(mesh)),
        };
        self.revisions.meshes = stamp();
        self.set_mesh_hidden(slot, false)?;
        self.section.meshes.insert(id, slot);
        let whole = self.instance(id).clone();
        self.section.replaced.push((id, whole.geometry, self.material_overrides(id).into()));
        self.set_instance(id, Instance { geometry: Geometry::Mesh(slot), ..whole })
    }
}

fn mesh_of(instance: &Instance) -> Option<MeshId> {
    if let Geometry::Mesh(mesh) = instance.geometry { Some(mesh) } else { None }
}
