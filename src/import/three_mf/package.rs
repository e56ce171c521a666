//! The ZIP archive of a 3MF file, and the models in it that its build needs.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::model::{Model, Object, Reference};
use super::xml;
use crate::error::{Result, require};
use crate::import::{Archive, At, invalid};

const RELATIONSHIPS: &str = "_rels/.rels";

pub(super) struct Package {
    archive: Archive,
    /// A file can be asked for under many spellings, so each read counts.
    unpacked: Mutex<u64>,
}

impl Package {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        Ok(Self { archive: Archive::open(bytes)?, unpacked: Mutex::default() })
    }

    pub fn paths(&self) -> &[String] {
        self.archive.paths()
    }

    /// Some writers percent-encode a name in the XML alone, and some in the archive too.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.archive.read(path).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                self.archive.read(&percent_decode_str(path).decode_utf8_lossy())
            }
            _ => Err(error),
        })?;
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        Archive::count_bytes(&mut unpacked, bytes.len() as u64).map_err(io::Error::other)?;
        Ok(bytes)
    }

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
