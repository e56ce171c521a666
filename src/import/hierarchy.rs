//! A tree of nodes as an importer collects it, and the instances, lights, cameras and animation that
//! it becomes.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{At, Imported, invalid, limits, text};
use crate::animation::{
    AnimatedModel, AnimatedParameter, Animation, Attachment, DeformableMesh, DeformablePart, Input,
    Keyframes, LocalTransform, Property, RestPose, Setter, Skin, Track, light_direction,
};
use crate::error::Result;
use crate::scene::{self, Camera, Geometry, Instance, Light, MaterialId, MeshId, Nodes, Scene};

pub(super) struct Node {
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    pub transform: LocalTransform,
    /// Hides the nodes below it too.
    pub is_hidden: bool,
}

impl Node {
    pub fn new(name: impl Into<String>, parent: Option<usize>, matrix: DAffine3) -> Self {
        let transform = LocalTransform { matrix: Some(matrix), ..LocalTransform::IDENTITY };
        Self { name: name.into(), parent, transform, is_hidden: false }
    }
}

/// The animated parameters of a light or a camera.
pub(super) type Parameters = Vec<(Setter, Vec<Input>)>;

pub(super) enum Content {
    /// A mesh, placed once for each transform, which is relative to the node.
    Mesh(MeshId, Arc<[DAffine3]>),
    /// A mesh at the node, with other materials for its parts.
    #[cfg_attr(not(feature = "usd"), expect(dead_code))]
    Repainted(MeshId, Vec<Option<MaterialId>>),
    Deformable(Deformable),
    /// It sits at the node and shines along -Z, with its width along X. Its sizes are in metres.
    Light(Light, Parameters),
    /// It sits at the node and looks along -Z, with +Y up.
    Camera(Camera, Parameters),
    /// Another hierarchy, placed once for each transform. It is counted before it is copied, so
    /// prototypes that multiply each other are refused at once.
    Prototype(Arc<Hierarchy>, Arc<[DAffine3]>),
}

pub(super) struct Deformable {
    pub parts: Arc<Vec<DeformablePart>>,
    /// Each joint's node and inverse bind matrix. Empty if it has only morph targets.
    pub joints: Vec<(usize, DAffine3)>,
    /// Of the morph targets, where no track sets them.
    pub weights: Vec<f32>,
}

/// Nodes may be added in any order that has parents before their children.
#[derive(Default)]
pub(super) struct Hierarchy {
    entries: Vec<Entry>,
    /// With all that its prototypes add.
    size: Size,
    /// Whether it holds more than meshes that are shown and stay still, so that a copy needs nodes.
    needs_nodes: bool,
}

struct Entry {
    node: Node,
    global: DAffine3,
    contents: Vec<Content>,
    tracks: Vec<(Property, Keyframes)>,
}

/// What each copy of a hierarchy costs.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: u64,
    instances: u64,
    /// Of deformable meshes, which copies cannot share.
    vertices: u64,
    key_values: u64,
}

impl Size {
    fn add(&mut self, other: Self, copies: usize) -> Result<()> {
        let times = |count: u64| count.saturating_mul(copies as u64);
        limits::INSTANCES.spend(&mut self.instances, times(other.instances))?;
        limits::NODES.spend(&mut self.nodes, times(other.nodes))?;
        limits::VERTICES.spend(&mut self.vertices, times(other.vertices))?;
        limits::KEYFRAME_VALUES.spend(&mut self.key_values, times(other.key_values))
    }
}

impl Content {
    /// A mesh that is placed once, at its node.
    pub fn mesh(mesh: MeshId) -> Self {
        Self::Mesh(mesh, [DAffine3::IDENTITY].into())
    }

    fn size(&self) -> (Size, usize) {
        let one = Size { instances: 1, ..Size::default() };
        match self {
            Self::Mesh(_, copies) => (one, copies.len()),
            Self::Repainted(..) => (one, 1),
            Self::Deformable(Deformable { parts, .. }) => {
                let vertices = parts.iter().map(|part| part.rest.positions.len() as u64).sum();
                (Size { vertices, ..one }, 1)
            }
            Self::Light(..) | Self::Camera(..) => (Size::default(), 1),
            Self::Prototype(other, copies) => {
                let nodes = if other.needs_nodes { other.size.nodes + 1 } else { 0 };
                (Size { nodes, ..other.size }, copies.len())
            }
        }
    }
}

impl Hierarchy {
    /// Returns the node's number.
    pub fn add(&mut self, node: Node) -> Result<usize> {
        limits::NODES.spend(&mut self.size.nodes, 1)?;
        self.needs_nodes |= node.is_hidden;
        let parent = node.parent.map_or(DAffine3::IDENTITY, |parent| self.global(parent));
        let global = parent * node.transform.to_affine();
        self.entries.push(Entry { node, global, contents: Vec::new(), tracks: Vec::new() });
        Ok(self.entries.len() - 1)
    }

    /// A node's transform in the rest pose, with its ancestors'.
    pub fn global(&self, node: usize) -> DAffine3 {
        self.entries[node].global
    }

    pub fn attach(&mut self, node: usize, content: Content) -> Result<()> {
        let (size, copies) = content.size();
        self.size.add(size, copies)?;
        self.needs_nodes |= match &content {
            Content::Mesh(..) | Content::Repainted(..) => false,
            Content::Prototype(other, _) => other.needs_nodes,
            _ => true,
        };
        // Otherwise copies of copies of nothing could take any time to count through.
        if size.instances + size.nodes > 0 || !matches!(content, Content::Prototype(..)) {
            self.entries[node].contents.push(content);
        }
        Ok(())
    }

    /// A track of translation, rotation or scale makes the node's other two count, and not its matrix.
    pub fn animate(&mut self, node: usize, property: Property, keys: Keyframes) -> Result<()> {
        limits::KEYFRAME_VALUES.spend(&mut self.size.key_values, keys.value_count())?;
        self.needs_nodes = true;
        self.entries[node].tracks.push((property, keys));
        Ok(())
    }

    /// Adds the instances, lights and cameras, depth first, and sets the nodes and the animation.
    /// `parameters` are those of materials.
    pub fn place(&self, parameters: Vec<AnimatedParameter>, imported: &mut Imported) -> Result<()> {
        let mut flat = Vec::new();
        self.flatten(None, &mut flat);
        let hierarchy = flat.iter().enumerate().map(|(index, node)| (index, node.parent)).collect();
        let transforms = flat.iter().map(|node| node.transform).collect();
        let hides = flat.iter().map(FlatNode::hides).collect();
        let rest = RestPose { hierarchy, transforms, hides };
        let (mut globals, mut hidden) = (Vec::new(), Vec::<bool>::new());
        for node in &flat {
            globals.push(node.transform.to_global(node.parent, &globals));
            hidden.push(node.hides() || node.parent.is_some_and(|parent| hidden[parent]));
        }

        let (mut attachments, mut nodes, mut tracks) = (Vec::new(), Vec::new(), Vec::new());
        let mut placer = Placer { imported, globals: &globals, parameters };
        for (number, node) in flat.iter().enumerate() {
            let (name, starts) = (node.name(), placer.counts());
            for content in node.entry.iter().flat_map(|entry| &entry.contents) {
                let added = placer.add(content, number, node, hidden[number]);
                let added = added.at(text::quoted(name))?;
                attachments.extend(added.map(|attachment| (number, attachment)));
            }
            for (property, keys) in node.entry.iter().flat_map(|entry| &entry.tracks) {
                tracks.push(Track { node: number, property: *property, keys: keys.clone() });
            }
            let ends = placer.counts();
            nodes.push(scene::Node {
                name: name.into(),
                number,
                parent: node.parent,
                end: 0,
                transform: globals[number],
                instances: starts[0]..ends[0],
                lights: starts[1]..ends[1],
            });
        }
        let parameters = placer.parameters;
        imported.nodes = Nodes::new(nodes).into();
        if !tracks.is_empty() || !parameters.is_empty() {
            let model = AnimatedModel::new(rest, tracks, parameters, attachments);
            imported.animation = Some(Animation::of(model));
        }
        Ok(())
    }

    /// Appends its nodes, and those of the prototypes that need theirs, depth first.
    fn flatten<'a>(&'a self, root: Option<usize>, flat: &mut Vec<FlatNode<'a>>) {
        let mut children = vec![Vec::new(); self.entries.len()];
        let mut waiting = Vec::new();
        for (index, entry) in self.entries.iter().enumerate().rev() {
            entry.node.parent.map_or(&mut waiting, |parent| &mut children[parent]).push(index);
        }
        let mut numbers = vec![0; self.entries.len()];
        while let Some(index) = waiting.pop() {
            let entry = &self.entries[index];
            let parent = entry.node.parent.map(|parent| numbers[parent]).or(root);
            numbers[index] = flat.len();
            let transform = entry.node.transform;
            flat.push(FlatNode { entry: Some(entry), parent, transform, numbers: None });
            for content in &entry.contents {
                let Content::Prototype(other, copies) = content else { continue };
                for &copy in copies.iter().filter(|_| other.needs_nodes) {
                    // A copy that is where its node is needs no node of its own.
                    let mut root = numbers[index];
                    if copy != DAffine3::IDENTITY {
                        let parent = Some(std::mem::replace(&mut root, flat.len()));
                        let transform = Node::new("", None, copy).transform;
                        flat.push(FlatNode { entry: None, parent, transform, numbers: None });
                    }
                    other.flatten(Some(root), flat);
                }
            }
            waiting.append(&mut children[index]);
        }
        let numbers = Arc::<[usize]>::from(numbers);
        numbers.iter().for_each(|&number| flat[number].numbers = Some(numbers.clone()));
    }

    /// Calls `found` with each mesh, for a hierarchy that needs no nodes.
    fn each_mesh(&self, to_node: DAffine3, found: &mut MeshVisitor) {
        for entry in &self.entries {
            for content in &entry.contents {
                content.each_mesh(to_node * entry.global, found);
            }
        }
    }
}

impl Content {
    fn each_mesh(&self, to_node: DAffine3, found: &mut MeshVisitor) {
        match self {
            Self::Mesh(mesh, copies) => {
                copies.iter().for_each(|&copy| found(*mesh, to_node * copy, &[]))
            }
            Self::Repainted(mesh, materials) => found(*mesh, to_node, materials),
            Self::Prototype(other, copies) if !other.needs_nodes => {
                copies.iter().for_each(|&copy| other.each_mesh(to_node * copy, found))
            }
            _ => {}
        }
    }
}

/// Takes a mesh, its transform and its material overrides.
type MeshVisitor<'a> = dyn FnMut(MeshId, DAffine3, &[Option<MaterialId>]) + 'a;

struct FlatNode<'a> {
    /// None for the root of a prototype's copy.
    entry: Option<&'a Entry>,
    parent: Option<usize>,
    transform: LocalTransform,
    /// The flat numbers of the nodes of its hierarchy, by which a skin finds its joints.
    numbers: Option<Arc<[usize]>>,
}

impl FlatNode<'_> {
    fn name(&self) -> &str {
        self.entry.map_or("", |entry| &entry.node.name)
    }

    fn hides(&self) -> bool {
        self.entry.is_some_and(|entry| entry.node.is_hidden)
    }
}

struct Placer<'a> {
    imported: &'a mut Imported,
    globals: &'a [DAffine3],
    parameters: Vec<AnimatedParameter>,
}

impl Placer<'_> {
    /// Of instances and of lights.
    fn counts(&self) -> [usize; 2] {
        [self.imported.scene.instances().len(), self.imported.scene.lights().len()]
    }

    fn add(
        &mut self,
        content: &Content,
        number: usize,
        node: &FlatNode,
        is_hidden: bool,
    ) -> Result<Option<Attachment>> {
        let (name, global) = (node.name(), self.globals[number]);
        let scene = &mut self.imported.scene;
        let add_instance = |scene: &mut Scene, mesh, transform| {
            let instance = Instance::new(Geometry::Mesh(mesh), transform);
            let id = scene.add_instance(Instance { name: name.into(), ..instance })?;
            scene.set_instance_hidden(id, is_hidden).map(|()| id)
        };
        let attachment = match content {
            Content::Mesh(..) | Content::Repainted(..) | Content::Prototype(..) => {
                let (mut first, mut instances, mut outcome) = (None, Vec::new(), Ok(()));
                content.each_mesh(DAffine3::IDENTITY, &mut |mesh, copy, materials| {
                    first.get_or_insert(mesh);
                    let added = add_instance(scene, mesh, global * copy);
                    match added.and_then(|id| match materials {
                        [] => Ok(id),
                        _ => scene.set_material_overrides(id, materials).map(|()| id),
                    }) {
                        Ok(id) => instances.push((id, copy)),
                        Err(error) => outcome = Err(error),
                    }
                });
                outcome?;
                first.map(|mesh| Attachment::Mesh { mesh, deformable: None, instances })
            }
            Content::Deformable(Deformable { parts, joints, weights }) => {
                let numbers = node.numbers.as_deref().unwrap_or_default();
                let joints: Vec<_> = joints.iter().map(|&(at, bind)| (numbers[at], bind)).collect();
                let skin = (!joints.is_empty()).then(|| Arc::new(Skin { joints }));
                let deformable =
                    DeformableMesh::new(number, parts.clone(), skin, weights.clone(), self.globals);
                let (mesh, transform) = deformable.deform(self.globals, None)?;
                let mesh = scene.add_mesh(mesh)?;
                let instances = vec![(add_instance(scene, mesh, transform)?, DAffine3::IDENTITY)];
                Some(Attachment::Mesh { mesh, deformable: Some(deformable), instances })
            }
            Content::Light(light, parameters) => {
                let id = scene.add_light(posed_light(light, name, &global))?;
                scene.set_light_hidden(id, is_hidden)?;
                self.bind(id.index(), parameters);
                Some(Attachment::Light(id))
            }
            Content::Camera(camera, parameters) => {
                let posed = Camera::posed(&global).ok_or_else(|| invalid("it has no orientation"));
                let added = posed.and_then(|Camera { position, orientation, .. }| {
                    let name = name.into();
                    scene.add_camera(Camera { name, position, orientation, ..camera.clone() })
                });
                if let Err(error) = added {
                    let name = text::quoted(name);
                    self.imported.warn(format!("the camera {name} was left out: {error}"));
                    return Ok(None);
                }
                let index = scene.cameras().len() - 1;
                self.bind(index, parameters);
                Some(Attachment::Camera(index))
            }
        };
        Ok(attachment)
    }

    fn bind(&mut self, index: usize, parameters: &Parameters) {
        let bound = parameters.iter().cloned();
        self.parameters.extend(bound.map(|(setter, inputs)| AnimatedParameter {
            index,
            setter,
            inputs,
        }));
    }
}

fn posed_light(light: &Light, name: &str, global: &DAffine3) -> Light {
    let (position, direction) = (global.translation, light_direction(global));
    let mut posed = Light { name: name.into(), position, direction, roll: 0.0, ..light.clone() };
    if posed.is_softbox() || posed.profile.is_some() {
        let [right, up, _] = posed.axes();
        let width = global.matrix3.x_axis.normalize_or(DVec3::X).as_vec3();
        posed.roll = light.roll + width.dot(up).atan2(width.dot(right));
    }
    posed
}
