//! Finds glass that is a thin sheet around a closed shape, as Blender exports it, and makes it solid.

use std::collections::{BTreeMap, BTreeSet};

use glam::DMat3;

use super::shells::Shell;
use super::topology::Welded;
use super::{Geometry, Material, MaterialId, Mesh, MeshId, Scene, TextureSlot, Volume};
use crate::error::Result;

/// An instance's scale can make a pane of a cube. So many of a mesh's instances are looked at.
const MOST_PLACINGS: usize = 8;

impl Material {
    /// A transmission texture cuts windows into something else, and an index of 1 bends no light.
    pub(crate) fn is_thin_glass(&self) -> bool {
        let is_metal =
            self.metallic >= 1.0 && self.texture(TextureSlot::MetallicRoughness).is_none();
        self.transmission > 0.0
            && self.volume.is_none()
            && self.ior > 1.01
            && self.texture(TextureSlot::Transmission).is_none()
            && !(is_metal || self.unlit)
    }
}

/// The parts of one mesh that have one thin glass.
struct GlassSurface {
    mesh: MeshId,
    material: MaterialId,
    /// For each triangle of a shell, whether it must be turned over. None for those of open sheets.
    flips: Vec<Option<bool>>,
    /// Whether any shell is more than a window pane.
    has_body: bool,
}

impl Scene {
    /// The thin glasses that enclose something other than a window pane.
    pub(crate) fn hollow_glass(&self) -> BTreeSet<MaterialId> {
        with_bodies(&self.glass_surfaces())
    }

    /// Makes those solid, and returns whether there were any. Light still crosses the same surfaces,
    /// so it gets the same tint. Open sheets get a copy of the material, which stays thin. A part that
    /// has both is cut into runs if it `may_split`, and else stays thin.
    pub(crate) fn make_glass_solid(&mut self, may_split: bool) -> Result<bool> {
        let surfaces = self.glass_surfaces();
        let (hollow, mut thin_copies) = (with_bodies(&surfaces), BTreeMap::new());
        for surface in surfaces.iter().filter(|surface| hollow.contains(&surface.material)) {
            let material = surface.material;
            if surface.flips.contains(&None) && !thin_copies.contains_key(&material) {
                thin_copies.insert(material, self.add_material(self.material(material).clone())?);
            }
            let thin = thin_copies.get(&material).copied().unwrap_or(material);
            if surface.flips.iter().any(|&flip| flip != Some(false)) {
                let mesh = surface.divide(self.mesh(surface.mesh), thin, may_split);
                self.set_mesh(surface.mesh, mesh)?;
            }
        }
        for &id in &hollow {
            let solid = Material { volume: Some(Volume::default()), ..self.material(id).clone() };
            self.set_material(id, solid)?;
        }
        Ok(!hollow.is_empty())
    }

    fn glass_surfaces(&self) -> Vec<GlassSurface> {
        if !self.materials.iter().any(Material::is_thin_glass) {
            return Vec::new();
        }
        let mut placings = BTreeMap::<MeshId, Vec<DMat3>>::new();
        for (_, instance) in self.instances() {
            if let Geometry::Mesh(mesh) = instance.geometry {
                let known = placings.entry(mesh).or_default();
                let matrix = instance.transform.matrix3;
                known.extend((known.len() < MOST_PLACINGS).then_some(matrix));
            }
        }
        let mut surfaces = Vec::new();
        for (mesh, matrices) in placings {
            let mut glasses = BTreeMap::<_, Vec<_>>::new();
            let parts = self.mesh(mesh).parts().iter();
            let parts = parts.filter(|part| part.is_triangles());
            for part in parts.filter(|part| self.material(part.material).is_thin_glass()) {
                glasses.entry(part.material).or_default().push(part);
            }
            for (material, parts) in glasses {
                let welded = Welded::new(parts);
                let shells = Shell::all_of(&welded);
                let is_body = |shell: &Shell| matrices.iter().any(|&m| !shell.is_slab(&welded, m));
                // A collapsed triangle is never hit, so it need not start a run of its own.
                let unjoined = |triangle| welded.is_collapsed(triangle).then_some(false);
                let mut flips: Vec<_> = (0..welded.triangles.len()).map(unjoined).collect();
                for &(triangle, is_flipped) in shells.iter().flat_map(|shell| &shell.triangles) {
                    flips[triangle] = Some(is_flipped);
                }
                let has_body = shells.iter().any(is_body);
                surfaces.push(GlassSurface { mesh, material, flips, has_body });
            }
        }
        surfaces
    }
}

fn with_bodies(surfaces: &[GlassSurface]) -> BTreeSet<MaterialId> {
    surfaces.iter().filter(|surface| surface.has_body).map(|surface| surface.material).collect()
}

impl GlassSurface {
    /// The mesh with its shells facing outwards, and its open sheets in the `thin` material.
    fn divide(&self, mesh: &Mesh, thin: MaterialId, may_split: bool) -> Mesh {
        let (mut parts, mut rest) = (Vec::new(), &self.flips[..]);
        for mut part in mesh.parts().iter().cloned() {
            let own = if part.material == self.material { part.triangles.len() } else { 0 };
            let flips = rest.split_off(..own).unwrap_or_default();
            for (triangle, _) in part.triangles.iter_mut().zip(flips).filter(|f| *f.1 == Some(true))
            {
                triangle.swap(1, 2);
            }
            let runs = flips.chunk_by(|one, other| one.is_some() == other.is_some());
            if !may_split || runs.clone().count() < 2 {
                part.material = if flips.contains(&None) { thin } else { part.material };
                parts.push(part);
                continue;
            }
            let mut start = 0;
            for run in runs {
                let mut piece = part.extract(start..start + run.len());
                piece.material = run[0].map_or(thin, |_| self.material);
                parts.push(piece);
                start += run.len();
            }
        }
        mesh.with_parts(parts)
    }
}
