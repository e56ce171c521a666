//! What can be selected in a scene, and the tree that those things form.

use std::collections::BTreeSet;

use crate::document::SceneDocument;
use crate::math::Bounds;
use crate::scene::{InstanceId, LightId, LightKind, MaterialId, SectionPlane};
use crate::scene_file::PlacedModel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Item {
    Model(usize),
    /// A model, and one of its nodes. A node that holds just one object or light stands for that too.
    Node(usize, usize),
    Object(InstanceId),
    Light(LightId),
    Camera(usize),
    /// An index into the section's planes.
    Section(usize),
    Material(MaterialId),
}

type Numbers = std::ops::Range<usize>;

fn shifted(range: &Numbers, by: usize) -> Numbers {
    range.start + by..range.end + by
}

impl SceneDocument {
    /// The numbers of the instances and lights in an item or below it, removed ones too.
    fn numbers(&self, item: Item) -> (Numbers, Numbers) {
        let one = |index: usize| index..index + 1;
        match item {
            Item::Model(model) => self
                .models
                .get(model)
                .map(|model| (model.instances(), model.lights()))
                .unwrap_or_default(),
            Item::Node(model, node) => {
                self.models.get(model).map_or_else(Default::default, |model| {
                    let node = &model.contents.nodes[node];
                    (
                        shifted(&node.instances, model.first_instance),
                        shifted(&node.lights, model.first_light),
                    )
                })
            }
            Item::Object(id) => (one(id.index()), 0..0),
            Item::Light(id) => (0..0, one(id.index())),
            Item::Camera(_) | Item::Section(_) | Item::Material(_) => (0..0, 0..0),
        }
    }

    /// Those of a node itself, without the nodes below it.
    fn own_numbers(&self, model: usize, node: usize) -> (Numbers, Numbers) {
        let model = &self.models[model];
        let (instances, lights) = model.contents.nodes.own(node);
        (shifted(&instances, model.first_instance), shifted(&lights, model.first_light))
    }

    pub(crate) fn objects_in(&self, item: Item) -> impl Iterator<Item = InstanceId> {
        self.numbers(item)
            .0
            .map(|index| InstanceId(index as u32))
            .filter(|&id| self.scene.has_instance(id))
    }

    pub(crate) fn lights_in(&self, item: Item) -> impl Iterator<Item = LightId> {
        self.numbers(item)
            .1
            .map(|index| LightId(index as u32))
            .filter(|&id| self.scene.has_light(id))
    }

    pub(crate) fn section_planes(&self) -> &[SectionPlane] {
        self.render.clip.as_deref().unwrap_or_default()
    }

    /// False once it is deleted, or its addition has been undone.
    pub(crate) fn has(&self, item: Item) -> bool {
        match item {
            Item::Camera(index) => index < self.scene.cameras().len(),
            Item::Section(index) => index < self.section_planes().len(),
            Item::Material(id) => id.index() < self.scene.materials().len(),
            _ => self.objects_in(item).next().is_some() || self.lights_in(item).next().is_some(),
        }
    }

    /// The one object or light that an item stands for, or else the item itself. A model of one object
    /// stands for it.
    pub(crate) fn meaning(&self, item: Item) -> Item {
        let only = match item {
            Item::Model(_) => {
                let mut objects = self.objects_in(item);
                let first = objects
                    .next()
                    .filter(|_| objects.next().is_none() && self.lights_in(item).next().is_none());
                first.map(Item::Object)
            }
            Item::Node(model, node) => match self.own_numbers(model, node) {
                (instances, lights) if instances.len() + lights.len() != 1 => None,
                (instances, _) if !instances.is_empty() => {
                    Some(Item::Object(InstanceId(instances.start as u32)))
                }
                (_, lights) => Some(Item::Light(LightId(lights.start as u32))),
            },
            _ => None,
        };
        only.filter(|&only| self.has(only)).unwrap_or(item)
    }

    /// The item that the list shows for an object or a light.
    pub(crate) fn listed_as(&self, item: Item) -> Item {
        self.ancestors(item).filter(|&above| self.meaning(above) == item).last().unwrap_or(item)
    }

    fn parent(&self, item: Item) -> Option<Item> {
        let (model, node) = match item {
            Item::Node(model, node) => (model, self.models[model].contents.nodes[node].parent),
            Item::Object(id) => {
                let model = self.model_with(id.index(), PlacedModel::instances)?;
                let PlacedModel { contents, first_instance, .. } = &self.models[model];
                (model, contents.nodes.holder(id.index() - first_instance, |node| &node.instances))
            }
            Item::Light(id) => {
                let model = self.model_with(id.index(), PlacedModel::lights)?;
                let PlacedModel { contents, first_light, .. } = &self.models[model];
                (model, contents.nodes.holder(id.index() - first_light, |node| &node.lights))
            }
            _ => return None,
        };
        Some(node.map_or(Item::Model(model), |node| Item::Node(model, node)))
    }

    /// From its parent up to its model.
    pub(crate) fn ancestors(&self, item: Item) -> impl Iterator<Item = Item> {
        std::iter::successors(self.parent(item), |&above| self.parent(above))
    }

    pub(crate) fn children(&self, item: Item) -> impl Iterator<Item = Item> {
        let stands_for_one = self.meaning(item) != item;
        let (own, nodes) = match item {
            Item::Model(_) if stands_for_one => (None, None),
            Item::Model(model) if self.models[model].contents.nodes.is_empty() => {
                (Some(self.numbers(item)), None)
            }
            Item::Model(model) => (None, Some((model, None))),
            Item::Node(model, node) => (
                (!stands_for_one).then(|| self.own_numbers(model, node)),
                Some((model, Some(node))),
            ),
            _ => (None, None),
        };
        let (instances, lights) = own.unwrap_or_default();
        let nodes = nodes.into_iter().flat_map(|(model, parent)| {
            self.models[model]
                .contents
                .nodes
                .children(parent)
                .map(move |node| Item::Node(model, node))
        });
        let objects = instances.map(|index| Item::Object(InstanceId(index as u32)));
        let lights = lights.map(|index| Item::Light(LightId(index as u32)));
        objects.chain(lights).chain(nodes).filter(|&child| self.has(child))
    }

    /// The models, and then the shapes.
    pub(crate) fn top_objects(&self) -> impl Iterator<Item = Item> {
        let starts = [0].into_iter().chain(self.models.iter().map(|model| model.instances().end));
        let ends = self
            .models
            .iter()
            .map(|model| model.first_instance)
            .chain([self.scene.instance_numbers()]);
        let shapes = starts
            .zip(ends)
            .flat_map(|(start, end)| start..end)
            .map(|index| Item::Object(InstanceId(index as u32)));
        (0..self.models.len()).map(Item::Model).chain(shapes).filter(|&item| self.has(item))
    }

    /// The lights that belong to no model.
    pub(crate) fn top_lights(&self) -> impl Iterator<Item = Item> {
        let own = self
            .scene
            .lights()
            .filter(|(id, _)| self.model_with(id.index(), PlacedModel::lights).is_none());
        own.map(|(id, _)| Item::Light(id))
    }

    /// All but those of the models that were deleted.
    pub(crate) fn listed_materials(&self) -> impl Iterator<Item = MaterialId> {
        let mut is_listed = vec![true; self.scene.materials().len()];
        for is_left in [false, true] {
            let models = self
                .models
                .iter()
                .enumerate()
                .filter(|&(index, _)| self.has(Item::Model(index)) == is_left);
            models.for_each(|(_, model)| is_listed[model.contents.materials.clone()].fill(is_left));
        }
        self.scene.materials().map(|(id, _)| id).filter(move |id| is_listed[id.index()])
    }

    /// Without those that are below another, so that an edit reaches each thing once.
    pub(super) fn outermost(&self, items: &[Item]) -> Vec<Item> {
        let all = BTreeSet::from_iter(items.iter().copied().filter(|&item| self.has(item)));
        all.iter()
            .copied()
            .filter(|&item| !self.ancestors(item).any(|above| all.contains(&above)))
            .collect()
    }

    /// Its own name, or one such as "Light 3".
    pub(crate) fn name_of(&self, item: Item) -> String {
        let (name, kind, index) = match item {
            Item::Model(index) => {
                let model = &self.models[index];
                (model.name.as_deref().unwrap_or(model.file_stem()), "Model", index)
            }
            Item::Node(model, index) => {
                let PlacedModel { contents, node_edits, .. } = &self.models[model];
                let renamed = node_edits.get(&index).and_then(|edit| edit.name.as_deref());
                let name = renamed.unwrap_or(&contents.nodes[index].name);
                match self.meaning(item) {
                    only if name.is_empty() && only != item => return self.name_of(only),
                    _ => (name, "Group", index),
                }
            }
            Item::Object(id) => (&*self.scene.instance(id).name, "Object", id.index()),
            Item::Light(id) => (&*self.scene.light(id).name, "Light", id.index()),
            Item::Camera(index) => (&*self.scene.cameras()[index].name, "Camera", index),
            Item::Section(index) => ("", "Section plane", index + 1),
            Item::Material(id) => (&*self.scene.material(id).name, "Material", id.index()),
        };
        if name.is_empty() { format!("{kind} {index}") } else { name.into() }
    }

    /// Whether nothing in it shows or shines. None for what cannot be hidden.
    pub(crate) fn is_hidden(&self, item: Item) -> Option<bool> {
        let objects = self.objects_in(item).map(|id| self.scene.is_instance_hidden(id));
        let mut all =
            objects.chain(self.lights_in(item).map(|id| self.scene.is_light_hidden(id))).peekable();
        all.peek().is_some().then(|| all.all(|is_hidden| is_hidden))
    }

    /// A box around the items' objects, or if they have none, around the places that they have.
    pub(crate) fn bounds_of(&self, items: &[Item]) -> Bounds {
        let objects = || {
            items.iter().flat_map(|&item| self.objects_in(item)).map(|id| self.scene.instance(id))
        };
        let bounds =
            Bounds::union_of(objects().filter_map(|instance| self.scene.bounds_of(instance)));
        if !bounds.is_empty() {
            return bounds;
        }
        let lights =
            items.iter().flat_map(|&item| self.lights_in(item)).map(|id| self.scene.light(id));
        let lamps =
            lights.filter(|light| light.kind != LightKind::Directional).map(|light| light.position);
        let others = items.iter().filter_map(|&item| match item {
            Item::Camera(index) => Some(self.scene.cameras()[index].position),
            Item::Section(index) => Some(self.point_on_section(index)),
            _ => None,
        });
        Bounds::around(
            objects().map(|plane| plane.transform.translation).chain(lamps).chain(others),
        )
    }

    /// The point of a section plane that is nearest to the middle of the subject.
    pub(super) fn point_on_section(&self, index: usize) -> glam::DVec3 {
        let (SectionPlane { normal, distance }, bounds) =
            (self.section_planes()[index], self.scene.subject_bounds());
        let middle = if bounds.is_empty() { glam::DVec3::ZERO } else { bounds.centre() };
        middle
            + normal
                * distance.map_or(0.0, |distance| {
                    (distance - normal.dot(middle)) / normal.length_squared()
                })
    }
}
