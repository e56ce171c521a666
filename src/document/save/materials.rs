//! Records new and changed materials, and finds the names by which entries refer to them.

use std::collections::{BTreeMap, HashMap};

use toml::Spanned;

use super::keys::Keys;
use crate::document::SceneDocument;
use crate::error::Result;
use crate::scene::{Material, MaterialId, Scene};
use crate::scene_file::PlacedModel;
use crate::scene_file::entries::{Named, SceneFile};
use crate::scene_file::material::MaterialEntry;
use crate::scene_file::values::unspanned;

/// By material. The plain material of a shape that names none has no name.
pub(super) struct MaterialNames(Vec<Option<String>>);

impl MaterialNames {
    pub fn of(&self, id: MaterialId) -> Option<Spanned<String>> {
        self.0[id.index()].clone().map(unspanned)
    }
}

/// Records the materials that belong to no model. The first `read` of the scene's came with the file.
/// `models` are those that it will list.
pub(super) fn record(
    file: &mut SceneFile,
    before: &Scene,
    read: usize,
    document: &SceneDocument,
    models: &[&PlacedModel],
) -> Result<MaterialNames> {
    let scene = &document.scene;
    let mut names: Vec<_> = file.material.keys().cloned().map(Some).collect();
    names.resize(scene.materials().len(), None);
    for (number, contents) in models.iter().map(|model| &model.contents).enumerate() {
        // Equal entries have the same materials.
        if contents.materials.clone().next().is_some_and(|first| names[first].is_none()) {
            let keys = Keys::new(contents.material_names.iter());
            for (own, index) in contents.materials.clone().enumerate() {
                names[index] = Some(format!("#{number}/{}", keys.of(own)));
            }
        }
    }

    let mut is_own = vec![true; names.len()];
    document.models.iter().for_each(|model| is_own[model.contents.materials.clone()].fill(false));
    let in_models = document.models.iter().flat_map(|model| model.instances());
    let mut is_in_model = vec![false; names.len()];
    for id in in_models
        .flat_map(|index| scene.material_overrides(crate::InstanceId(index as u32)))
        .flatten()
    {
        is_in_model[id.index()] = true;
    }
    let mut numbers = HashMap::new();
    for (id, after) in scene.materials().filter(|(id, _)| is_own[id.index()]) {
        let index = id.index();
        let (name, before) = match &names[index] {
            Some(name) => (name.clone(), before.material(id).clone()),
            None if index < read && before.material(id) == after && !is_in_model[index] => continue,
            None => {
                let name = unused_name(&file.material, after, &mut numbers);
                let label = if after.name.is_empty() { String::new() } else { name.clone() };
                (name, Material { name: label, ..Material::default() })
            }
        };
        let entry = file.material.entry(name.clone()).or_insert(unspanned(Default::default()));
        entry.get_mut().record(&before, after, &document.bitmap_files)?;
        names[index] = Some(name);
    }
    Ok(MaterialNames(names))
}

/// `numbers` holds the last number that each name was given.
fn unused_name(
    taken: &Named<MaterialEntry>,
    material: &Material,
    numbers: &mut HashMap<String, u32>,
) -> String {
    // A name that begins as an index does could be taken for a model's material.
    let stem = Some(material.name.trim_start_matches('#'))
        .filter(|name| !name.is_empty())
        .unwrap_or("Material");
    let (mut name, number) = (stem.to_owned(), numbers.entry(stem.into()).or_insert(1));
    while taken.contains_key(&name) {
        *number += 1;
        name = format!("{stem} {number}");
    }
    name
}

/// The `materials` of a model's entry, with the changes made since it was read.
pub(super) fn of_model(
    model: &PlacedModel,
    before: &Scene,
    document: &SceneDocument,
) -> Result<Named<MaterialEntry>> {
    let (contents, mut table) = (&model.contents, model.entry.materials.clone());
    let ids = contents.materials.clone().map(|index| MaterialId(index as u32)).enumerate();
    let changed = BTreeMap::from_iter(
        ids.filter(|&(_, id)| before.material(id) != document.scene.material(id)),
    );
    if changed.is_empty() {
        return Ok(table);
    }
    let keys = Keys::new(contents.material_names.iter());
    for (own, id) in changed {
        // An entry by index is applied last, so it must be the one that changes.
        let key = Some(format!("#{own}"))
            .filter(|key| table.contains_key(key))
            .unwrap_or_else(|| keys.of(own));
        let entry = table.entry(key).or_insert(unspanned(Default::default()));
        entry.get_mut().record(
            before.material(id),
            document.scene.material(id),
            &document.bitmap_files,
        )?;
    }
    Ok(table)
}
