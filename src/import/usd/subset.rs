//! The groups of a mesh's faces that each have a material.

use super::Reader;
use super::inherited::Inherited;
use super::material::{Bound, Usage};
use super::prim::Prim;
use crate::error::Result;
use crate::import::udim;

/// Some of a mesh's faces, and their material.
pub(super) struct Subset {
    pub name: String,
    pub faces: Vec<u32>,
    pub bound: Bound,
    pub usage: Usage,
}

impl Subset {
    /// Vertex colours multiply any material, but are meant only for those that read them.
    pub fn is_painted(&self) -> bool {
        self.usage.has_vertex_colour || self.usage.has_vertex_opacity
    }
}

impl Reader<'_> {
    /// The first has the mesh's own material, and stands for the faces that are in no other.
    pub fn subsets(&mut self, prim: &Prim, inherited: &Inherited) -> Result<Vec<Subset>> {
        let own = inherited.bindings.materials(prim.path());
        let mut found = vec![(String::new(), Vec::new(), own.clone())];
        for child in self.stage.children(prim.path())? {
            let child = self.stage.prim(child)?;
            if child.kind == "GeomSubset"
                && child.text("elementType")?.is_none_or(|kind| kind == "face")
            {
                let materials = inherited.bindings.with(&child)?.materials(child.path());
                if materials != own {
                    found.push((child.name().into(), child.indices("indices")?, materials));
                }
            }
        }
        let subset = |(name, faces, materials)| {
            let bound = self.materials.first_of(materials, self.stage, &mut self.imported)?;
            Ok(Subset { name, faces, bound, usage: Usage::default() })
        };
        found.into_iter().map(subset).collect()
    }
}

/// The primvars that become the mesh's two sets of texture coordinates. A mesh with no textures
/// keeps its usual ones, for a texture that a user gives it.
pub(super) fn uv_names(subsets: &[Subset]) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for (_, surface) in subsets.iter().flat_map(|subset| &subset.bound) {
        let new =
            surface.uv_names().into_iter().filter(|name| !names.iter().any(|own| own == name));
        names.extend(Vec::from_iter(new.map(String::from)));
    }
    names.resize(names.len().clamp(1, 2), String::new());
    names
}

/// The UV set and the transform of a subset's UDIM texture, if it has one.
pub(super) fn tiled_image(subset: &Subset) -> Option<(usize, glam::Affine2)> {
    let image = subset.bound.as_ref()?.1.images().find(|image| udim::is_pattern(&image.path))?;
    Some((subset.usage.uv_names.iter().position(|name| *name == image.primvar)?, image.transform))
}
