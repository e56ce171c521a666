//! A first pass over a stage, which finds its variants and refuses one that is too large.
//!
//! References can multiply each other, so prims that are composed of the same specs are entered once.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use openusd::sdf;

use super::prim::{Stage, failure};
use super::prototype::Prototype;
use super::{subdivision, values};
use crate::error::Result;
use crate::import::limits;

/// The layers and paths of the specs that a prim is composed of, strongest first.
pub(super) type Specs = Vec<(String, sdf::Path)>;

#[derive(Default)]
pub(super) struct Survey {
    /// By variant set, its variants.
    pub variants: BTreeMap<String, BTreeSet<String>>,
    /// Each prim that has a variant, with the set's name and the variant's. Empty unless `is_thorough`.
    pub offers: Vec<(sdf::Path, String, String)>,
    /// Of the distinct meshes that are subdivision surfaces.
    pub subdivided_faces: u64,
    /// Whether to enter every prim that is in no instance, and not only one of each kind.
    is_thorough: bool,
    sizes: HashMap<Specs, u64>,
    /// The first instance of each, and the offers within that.
    prototypes: HashMap<Prototype, (sdf::Path, Range<usize>)>,
    prims: u64,
}

impl Survey {
    pub fn of(stage: &Stage) -> Result<Self> {
        Self::default().run(stage)
    }

    /// With the offers. It is only for a stage that [`Survey::of`] has accepted.
    pub fn thorough(stage: &Stage) -> Result<Self> {
        Self { is_thorough: true, ..Self::default() }.run(stage)
    }

    fn run(mut self, stage: &Stage) -> Result<Self> {
        self.enter_children(stage, &sdf::Path::abs_root()).map(|_| self)
    }

    fn enter_children(&mut self, stage: &Stage, path: &sdf::Path) -> Result<u64> {
        stage.children(path)?.iter().map(|child| self.enter(stage, child)).sum()
    }

    /// Returns how many prims another copy of this one would add. An instance adds only itself.
    fn enter(&mut self, stage: &Stage, path: &sdf::Path) -> Result<u64> {
        let prim = stage.composed.prim(path);
        let specs = prim.prim_stack().map_err(failure)?;
        if let Some(&size) = self.sizes.get(&specs).filter(|_| !self.is_thorough) {
            return limits::PRIMS.spend(&mut self.prims, size).map(|()| size);
        }
        limits::PRIMS.spend(&mut self.prims, 1)?;
        self.note_variants(stage, path, &specs);
        if !self.is_thorough && prim.type_name().map_err(failure)?.is_some_and(|k| k == "Mesh") {
            let mesh = stage.prim(path.clone())?;
            if subdivision::scheme_of(&mesh)?.is_some() {
                self.subdivided_faces += mesh.indices("faceVertexCounts")?.len() as u64;
            }
        }
        let size = match Prototype::of(stage, path)? {
            None => 1 + self.enter_children(stage, path)?,
            Some(prototype) => self.enter_instance(stage, path, prototype).map(|()| 1)?,
        };
        self.sizes.insert(specs, size);
        Ok(size)
    }

    fn enter_instance(
        &mut self,
        stage: &Stage,
        path: &sdf::Path,
        prototype: Prototype,
    ) -> Result<()> {
        if let Some((first, offers)) = self.prototypes.get(&prototype) {
            // Each will have to become an ordinary prim if its variant is chosen.
            limits::PRIMS.spend(&mut self.prims, offers.len())?;
            for index in offers.clone() {
                let (prim, set, variant) = self.offers[index].clone();
                self.offers
                    .extend(prim.replace_prefix(first, path).map(|prim| (prim, set, variant)));
            }
            return Ok(());
        }
        let start = self.offers.len();
        self.enter_children(stage, path)?;
        self.prototypes.insert(prototype, (path.clone(), start..self.offers.len()));
        Ok(())
    }

    fn note_variants(&mut self, stage: &Stage, path: &sdf::Path, specs: &Specs) {
        for (layer, spec) in specs {
            let Some(layer) = stage.composed.layer(layer) else { continue };
            let names = |spec: &sdf::Path, field: sdf::ChildrenKey| {
                let names = layer.data().try_field(spec, field.as_str()).ok().flatten();
                names.map(|names| values::texts(names.into_owned())).unwrap_or_default()
            };
            for set in names(spec, sdf::ChildrenKey::VariantSetChildren) {
                let set_spec = spec.append_variant_selection(&set, "");
                for variant in names(&set_spec, sdf::ChildrenKey::VariantChildren) {
                    if self.is_thorough {
                        self.offers.push((path.clone(), set.clone(), variant.clone()));
                    }
                    self.variants.entry(set.clone()).or_default().insert(variant);
                }
            }
        }
    }
}
