//! What a prim takes from its ancestors.

use std::collections::BTreeMap;

use openusd::sdf::Path;

use super::binding::Bindings;
use super::prim::Prim;
use crate::error::Result;

/// Besides primvars, the properties that reach the prims below theirs.
const SKELETON_PROPERTIES: [&str; 3] = ["skel:skeleton", "skel:animationSource", "skel:joints"];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Inherited {
    /// Whether it or an ancestor is never visible.
    pub is_invisible: bool,
    pub purpose: Purpose,
    pub bindings: Bindings,
    /// By the name of a property, the nearest ancestor that has it.
    holders: BTreeMap<String, Path>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    #[default]
    Render,
    Proxy,
    Guide,
}

impl Inherited {
    /// With the prim's own purpose and bindings.
    pub fn at(&self, prim: &Prim) -> Result<Self> {
        let purpose = match prim.text("purpose")?.as_deref() {
            Some("render") => Purpose::Render,
            Some("proxy") => Purpose::Proxy,
            Some("guide") => Purpose::Guide,
            _ => self.purpose,
        };
        let (bindings, holders) = (self.bindings.with(prim)?, self.holders.clone());
        Ok(Self { is_invisible: self.is_invisible, purpose, bindings, holders })
    }

    /// For the children of this prim.
    pub fn below(mut self, prim: &Prim) -> Self {
        let is_passed_on = |name: &&String| {
            name.starts_with("primvars:") || SKELETON_PROPERTIES.contains(&name.as_str())
        };
        let own = prim.properties.iter().filter(is_passed_on);
        self.holders.extend(own.map(|name| (name.clone(), prim.path().clone())));
        self
    }

    /// The prim itself or its nearest ancestor that has this property.
    pub fn holder<'a>(&self, prim: &Prim<'a>, name: &str) -> Result<Option<Prim<'a>>> {
        match self.holders.get(name) {
            _ if prim.has(name) => Ok(Some(prim.clone())),
            Some(path) => prim.stage.prim(path.clone()).map(Some),
            None => Ok(None),
        }
    }

    pub fn has_skeleton(&self) -> bool {
        self.holders.keys().any(|name| name.starts_with("skel:"))
    }

    pub fn target(&self, prim: &Prim, name: &str) -> Result<Option<Path>> {
        self.holder(prim, name)?.map_or(Ok(None), |holder| holder.target(name))
    }
}
