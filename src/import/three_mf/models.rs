//! The models in a 3MF file that its build needs.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::model::{Model, Object, Reference};
use super::package::Package;
use super::xml;
use crate::error::{Result, require};
use crate::import::{Archive, At, invalid};

const RELATIONSHIPS: &str = "_rels/.rels";

impl Package {
    /// The root model, and all that it refers to.
    pub fn models(&self) -> Result<Models> {
        let root = self.root_path()?;
        let mut models = Models { root: Archive::key(&root), all: BTreeMap::new() };
        let mut waiting = BTreeMap::from([(models.root.clone(), root)]);
        while !waiting.is_empty() {
            let read: Vec<_> = waiting.par_iter().map(|(_, path)| self.model(path)).collect();
            let mut named = BTreeMap::new();
            for (key, model) in waiting.into_keys().zip(read) {
                let model = model?;
                let paths = model.references().filter_map(|reference| reference.path.clone());
                named.extend(paths.map(|path| (Archive::key(&path), path)));
                models.all.insert(key, model);
            }
            named.retain(|key, _| !models.all.contains_key(key));
            waiting = named;
        }
        Ok(models)
    }

    fn model(&self, path: &str) -> Result<Model> {
        let path = Archive::path_for(path);
        let bytes = self.read(&path).at(format_args!("cannot read '{path}'"))?;
        xml::parse(&bytes, |xml, root| Model::read(xml, root, &path)).at(&path)
    }

    fn root_path(&self) -> Result<String> {
        let targets = self.read(RELATIONSHIPS).ok().map(|bytes| {
            xml::parse(&bytes, |xml, root| {
                xml.list(root, "Relationship", |relationship| {
                    let [kind, target] = relationship.attributes(["Type", "Target"])?;
                    Ok(kind.text().ends_with("/3dmodel").then(|| target.text().to_owned()))
                })
            })
        });
        let named = targets.transpose().at(RELATIONSHIPS)?.into_iter().flatten().flatten().next();
        let is_model = |path: &&String| path.to_lowercase().ends_with(".model");
        let found = || self.paths().iter().filter(is_model).min_by_key(|path| path.len()).cloned();
        named.or_else(found).ok_or_else(|| invalid("the archive holds no 3MF model"))
    }
}

pub(super) struct Models {
    root: String,
    /// By [`Archive::key`].
    all: BTreeMap<String, Model>,
}

impl Models {
    pub fn root(&self) -> &Model {
        &self.all[&self.root]
    }

    /// The object that a reference in the model `from` leads to, and the model that holds it.
    pub fn resolve<'a>(
        &'a self,
        from: &'a Model,
        reference: &Reference,
    ) -> Result<(&'a Model, &'a Object)> {
        let model = reference.path.as_ref().map_or(from, |path| &self.all[&Archive::key(path)]);
        let id = reference.object;
        require!(model.objects.contains_key(&id), "{}: there is no object {id}", model.path);
        Ok((model, &model.objects[&id]))
    }
}
