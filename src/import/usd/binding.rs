//! Which material a prim has: its own, an ancestor's, or that of a collection that it is in.

use openusd::sdf::Path;

use super::prim::Prim;
use super::values;
use crate::error::Result;

/// The purposes that a binding can have, from the one that suits a final render most.
const PURPOSES: [&str; 3] = [":full", "", ":preview"];
const COLLECTION: &str = "material:binding:collection:";

/// The bindings that reach a prim, with those of the outermost ancestor first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Bindings(Vec<Binding>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Binding {
    material: Path,
    /// An index into [`PURPOSES`].
    purpose: usize,
    overrides_descendants: bool,
    /// The paths that a collection includes (true) and excludes. None for a direct binding.
    collection: Option<Vec<(Path, bool)>>,
}

impl Bindings {
    /// Adds the prim's own.
    pub fn with(&self, prim: &Prim) -> Result<Self> {
        let mut bindings = self.0.clone();
        let overrides = |name: &str| -> Result<bool> {
            let strength = prim.field(name, "bindMaterialAs")?.and_then(values::text);
            Ok(strength.is_some_and(|strength| strength == "strongerThanDescendants"))
        };
        for (purpose, suffix) in PURPOSES.iter().enumerate() {
            let name = format!("material:binding{suffix}");
            if let Some(material) = prim.target(&name)? {
                let overrides_descendants = overrides(&name)?;
                bindings.push(Binding {
                    material,
                    purpose,
                    overrides_descendants,
                    collection: None,
                });
            }
        }
        // Later entries win, and a prim's first collection is its strongest binding.
        for name in prim.properties.iter().rev().filter(|name| name.starts_with(COLLECTION)) {
            let Ok([collection, material]) = <[_; 2]>::try_from(prim.targets(name)?) else {
                continue;
            };
            let Some((owner, property)) = collection.split_property() else { continue };
            let owner = prim.stage.prim(owner)?;
            let mut members = Vec::new();
            for (list, is_included) in [("includes", true), ("excludes", false)] {
                let paths = owner.targets(&format!("{property}:{list}"))?;
                members.extend(paths.into_iter().map(|path| (path, is_included)));
            }
            let purpose = name[COLLECTION.len() - 1..].rsplit_once(':').unwrap_or_default().0;
            let Some(purpose) = PURPOSES.iter().position(|&own| own == purpose) else { continue };
            let (overrides_descendants, collection) = (overrides(name)?, Some(members));
            bindings.push(Binding { material, purpose, overrides_descendants, collection });
        }
        Ok(Self(bindings))
    }

    /// The prim's material for each purpose that it has one for, the best suited first.
    pub fn materials(&self, path: &Path) -> Vec<Path> {
        let for_purpose = |purpose| {
            let mut found = self.0.iter().filter(|b| b.purpose == purpose && b.reaches(path));
            let overriding = found.clone().find(|binding| binding.overrides_descendants);
            overriding.or(found.next_back()).map(|binding| binding.material.clone())
        };
        (0..PURPOSES.len()).filter_map(for_purpose).collect()
    }

    /// The same for this prim and all below it, in a form that names no other prim. So the
    /// instances of a prototype have equal bindings if they look alike.
    pub fn within(&self, path: &Path) -> Self {
        let simplified = self.0.iter().filter_map(|binding| {
            let mut members = binding.collection.iter().flatten();
            match members.any(|(member, _)| member != path && member.has_prefix(path)) {
                true => Some(binding.clone()),
                false => {
                    binding.reaches(path).then(|| Binding { collection: None, ..binding.clone() })
                }
            }
        });
        Self(simplified.collect())
    }
}

impl Binding {
    fn reaches(&self, path: &Path) -> bool {
        self.collection.as_ref().is_none_or(|members| {
            let above = members.iter().filter(|(member, _)| path.has_prefix(member));
            above.max_by_key(|(member, _)| member.as_str().len()).is_some_and(|nearest| nearest.1)
        })
    }
}
