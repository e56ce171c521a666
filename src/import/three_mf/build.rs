//! Places the build's items and their components.

use std::ops::Range;

use foldhash::HashMap;
use glam::DAffine3;

use super::lattice::Lattice;
use super::materials::Materials;
use super::mesh::MeshReader;
use super::model::{self, Model, Object, Reference};
use super::models::Models;
use super::slicer::{Plate, Project, ProjectObject, Role, Settings};
use crate::error::{Result, require};
use crate::import::polygons::Z_UP_TO_Y_UP;
use crate::import::{At, Imported, Resources, limits};
use crate::scene::{Geometry, Instance, Mesh, MeshId, Node, Nodes};

/// The path of an object's model, and its id.
type ObjectKey<'a> = (&'a str, u32);

pub(super) fn place(
    models: &Models,
    project: &Project,
    plate: Option<&Plate>,
    resources: &Resources,
    imported: &mut Imported,
) -> Result<()> {
    let root = models.root();
    require!(!root.items.is_empty(), "its build has no items");
    let mut builder = Builder {
        models,
        project,
        materials: Materials::new(resources),
        sizes: HashMap::default(),
        meshes: HashMap::default(),
        triangles: 0,
        nodes: Vec::new(),
        imported,
    };
    let mut total = 0;
    for item in &root.items {
        limits::NODES.spend(&mut total, builder.size(root, item, 1)?.nodes)?;
    }
    let transform = DAffine3::from_mat3(Z_UP_TO_Y_UP * root.unit);
    let top = Parent { node: None, transform, name: "", filament: 1 };
    let mut counts = HashMap::<u32, u32>::default();
    for item in &root.items {
        let count = counts.entry(item.object).or_default();
        if plate.is_none_or(|plate| plate.items.contains(&[item.object, *count])) {
            builder.add(root, item, None, top)?;
        }
        *count += 1;
    }
    imported.nodes = Nodes::new(builder.nodes).into();
    require!(imported.scene.instances().len() > 0, "its build has no triangles that are printed");
    Ok(())
}

struct Builder<'b, 'a> {
    models: &'a Models,
    project: &'a Project,
    materials: Materials<'a>,
    /// None while an object is being measured.
    sizes: HashMap<ObjectKey<'a>, Option<Size>>,
    /// By the object, its triangles and its filament.
    meshes: HashMap<(ObjectKey<'a>, Range<usize>, u32), MeshId>,
    triangles: u64,
    nodes: Vec<Node>,
    imported: &'b mut Imported,
}

/// Of an object with all its components.
#[derive(Clone, Copy)]
struct Size {
    nodes: u64,
    levels: usize,
}

/// What an object inherits.
#[derive(Clone, Copy)]
struct Parent<'p> {
    node: Option<usize>,
    transform: DAffine3,
    name: &'p str,
    filament: u32,
}

impl<'a> Builder<'_, 'a> {
    /// Measures each object once, so that components which multiply each other are refused at once.
    fn size(&mut self, from: &'a Model, reference: &Reference, depth: usize) -> Result<Size> {
        limits::NESTED_NODES.check(depth)?;
        let (model, object) = self.models.resolve(from, reference)?;
        let key = (&*model.path, object.id);
        let size = match self.sizes.get(&key) {
            Some(&Some(size)) => size,
            found => {
                require!(found.is_none(), "{}: object {} is a component of itself", key.0, key.1);
                self.sizes.insert(key, None);
                let volumes = self.in_project(model, object).map_or(0, |own| own.volumes.len());
                let mut size = Size { nodes: 1 + volumes as u64, levels: 0 };
                for component in &object.components {
                    let own = self.size(model, component, depth + 1)?;
                    limits::NODES.spend(&mut size.nodes, own.nodes)?;
                    size.levels = size.levels.max(own.levels + 1);
                }
                self.sizes.insert(key, Some(size));
                size
            }
        };
        limits::NESTED_NODES.check(depth + size.levels).map(|()| size)
    }

    fn in_project(&self, model: &Model, object: &Object) -> Option<&'a ProjectObject> {
        self.project.objects.get(&object.id).filter(|_| std::ptr::eq(model, self.models.root()))
    }

    /// `as_part` is what the project says of this component of its parent.
    fn add(
        &mut self,
        from: &'a Model,
        reference: &Reference,
        as_part: Option<&Settings>,
        parent: Parent,
    ) -> Result<()> {
        let (model, object) = self.models.resolve(from, reference)?;
        let in_project = self.in_project(model, object);
        let own = as_part.or(in_project.map(|own| &own.settings));
        let mut settings = own.map_or(object.settings.clone(), |own| own.over(&object.settings));
        // Components share meshes, whose type suits only the first part that used them.
        settings.role = as_part.map_or(settings.role, |part| part.role);
        let Some(this) = self.add_node(&settings, reference.transform, parent) else {
            return Ok(());
        };
        if let Some(shape) = &object.other_shape {
            self.imported.warn(format!("objects with a '{shape}' element were left out"));
        }
        if let Some(mesh) = &object.mesh {
            let volumes = in_project.map_or(&[][..], |own| &own.volumes);
            let added = self.add_volumes(model, object, mesh, volumes, this);
            added.at(format_args!("{}: object {}", model.path, object.id))?;
        }
        object.components.iter().enumerate().try_for_each(|(place, component)| {
            let as_part = in_project.and_then(|own| own.part(place, component.object));
            self.add(model, component, as_part, this)
        })
    }

    /// None if it is not printed.
    fn add_node<'p>(
        &mut self,
        settings: &'p Settings,
        transform: DAffine3,
        parent: Parent<'p>,
    ) -> Option<Parent<'p>> {
        let filament = settings.filament.unwrap_or(parent.filament);
        let warning = match settings.role {
            Role::Negative => Some("negative volumes are not cut out"),
            Role::Support => Some("supports were left out"),
            Role::Modifier if filament != parent.filament && self.project.has_filaments() => {
                Some("modifiers do not change the filament of what they overlap")
            }
            _ => None,
        };
        warning.into_iter().for_each(|warning| self.imported.warn(warning.into()));
        if settings.role != Role::Printed {
            return None;
        }
        let name = if settings.name.is_empty() { parent.name } else { &settings.name };
        let (number, first) = (self.nodes.len(), self.imported.scene.instances().len());
        let transform = parent.transform * transform;
        self.nodes.push(Node {
            name: name.into(),
            number,
            parent: parent.node,
            end: 0,
            transform,
            instances: first..first,
            lights: 0..0,
        });
        Some(Parent { node: Some(number), transform, name, filament })
    }

    fn add_volumes(
        &mut self,
        model: &'a Model,
        object: &'a Object,
        mesh: &model::Mesh,
        volumes: &[(Range<usize>, Settings)],
        this: Parent,
    ) -> Result<()> {
        let count = mesh.triangles.len();
        if volumes.is_empty() {
            return self.add_instance(model, object, mesh, 0..count, this);
        }
        for (range, settings) in volumes {
            let fits = range.start <= range.end && range.end <= count;
            require!(fits, "the slicer's volumes do not match its {count} triangles");
            // An only volume is the object itself, which is what a user renames.
            let name = if volumes.len() == 1 { this.name } else { &settings.name }.into();
            let settings = Settings { name, ..*settings };
            if let Some(volume) = self.add_node(&settings, DAffine3::IDENTITY, this) {
                self.add_instance(model, object, mesh, range.clone(), volume)?;
            }
        }
        Ok(())
    }

    /// `node` is the latest.
    fn add_instance(
        &mut self,
        model: &'a Model,
        object: &'a Object,
        mesh: &model::Mesh,
        range: Range<usize>,
        node: Parent,
    ) -> Result<()> {
        let count = range.len() + mesh.lattice.as_ref().map_or(0, Lattice::triangle_count);
        if count == 0 {
            return Ok(());
        }
        let (project, mut filament) = (self.project, node.filament);
        if project.colour(filament).is_none() {
            if project.has_filaments() {
                let warning =
                    "parts in a filament that has no colour, such as a mixed one, are grey";
                self.imported.warn(warning.into());
            }
            filament = 0;
        }
        let key = ((&*model.path, object.id), range.clone(), filament);
        if !self.meshes.contains_key(&key) {
            limits::TRIANGLES.check(self.triangles + count as u64)?;
            let (materials, imported) = (&mut self.materials, &mut *self.imported);
            let mut reader = MeshReader { model, object, project, filament, materials, imported };
            let built = Mesh::new(reader.parts(mesh, range)?)?;
            limits::TRIANGLES.spend(&mut self.triangles, built.triangle_count())?;
            self.meshes.insert(key.clone(), self.imported.scene.add_mesh(built)?);
        }
        let transform = node.transform * DAffine3::from_translation(mesh.origin);
        let instance = Instance::new(Geometry::Mesh(self.meshes[&key]), transform);
        self.imported.scene.add_instance(Instance { name: node.name.into(), ..instance })?;
        self.nodes.last_mut().into_iter().for_each(|node| node.instances.end += 1);
        Ok(())
    }
}
