//! One `.model` file: its objects, its build items and its property groups.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec3};

use super::groups::Groups;
use super::lattice::Lattice;
use super::slicer::Settings;
use super::xml::{Element, Value, Xml};
use crate::error::{Result, require};
use crate::import::{invalid, limits, polygons, text};

/// What the URIs of the extensions that are read contain. A sliced file has its meshes too.
const EXTENSIONS: [&str; 6] =
    ["/core/", "/material/", "/production/", "/beamlattice/", "/slice/", "/trianglesets/"];

#[derive(Default)]
pub(super) struct Model {
    pub path: String,
    /// In metres.
    pub unit: f64,
    pub objects: BTreeMap<u32, Object>,
    pub items: Vec<Reference>,
    pub groups: Groups,
}

/// A build item or a component.
pub(super) struct Reference {
    /// The model that holds the object, if that is another.
    pub path: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

#[derive(Default)]
pub(super) struct Object {
    pub id: u32,
    pub settings: Settings,
    /// For the triangles that have none.
    pub properties: Option<Properties>,
    pub mesh: Option<Mesh>,
    pub components: Vec<Reference>,
    /// The name of an element that gives it a shape in a way that is not supported.
    pub other_shape: Option<String>,
}

/// A property group's id, and an index into that group for each corner.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Properties {
    pub group: u32,
    pub indices: [u32; 3],
}

#[derive(Default)]
pub(super) struct Mesh {
    /// Relative to `origin`.
    pub positions: Vec<Vec3>,
    pub origin: DVec3,
    pub triangles: Vec<[u32; 3]>,
    /// By triangle. It ends at the last one that has any.
    pub properties: Vec<Option<Properties>>,
    /// What a slicer has painted on each triangle, by the triangle's number.
    pub painting: BTreeMap<usize, Box<str>>,
    pub lattice: Option<Lattice>,
}

impl Model {
    pub fn read<'a>(xml: &mut Xml<'a>, root: &Element<'a>, path: &str) -> Result<Self> {
        require!(root.name() == "model", "this is not a 3MF model");
        let [unit, required] = root.attributes(["unit", "requiredextensions"])?;
        for prefix in required.text().split_whitespace().take(64) {
            let uri = root.namespace(prefix).unwrap_or_else(|| prefix.into());
            let is_known = EXTENSIONS.iter().any(|known| uri.contains(known));
            require!(is_known, "it requires the extension {uri}, which is not supported");
        }
        let mut model = Self { path: path.into(), unit: metres(&unit)?, ..Self::default() };
        while let Some(section) = xml.child(root)? {
            match section.name() {
                "resources" => model.read_resources(xml, &section)?,
                "build" => model.items = xml.list(&section, "item", Reference::read)?,
                _ => {}
            }
        }
        Ok(model)
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.items.iter().chain(self.objects.values().flat_map(|object| &object.components))
    }

    fn read_resources<'a>(&mut self, xml: &mut Xml<'a>, resources: &Element) -> Result<()> {
        while let Some(resource) = xml.child(resources)? {
            if resource.name() == "object" {
                let object = Object::read(xml, &resource)?;
                let id = object.id;
                require!(self.objects.insert(id, object).is_none(), "two objects have id {id}");
                limits::NODES.check(self.objects.len())?;
            } else {
                self.groups.read(xml, &resource)?;
            }
        }
        Ok(())
    }
}

fn metres(unit: &Value) -> Result<f64> {
    Ok(match &*unit.text().to_lowercase() {
        "micron" => 1e-6,
        "" | "millimeter" => 1e-3,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "meter" => 1.0,
        other => return Err(invalid(format!("{} is not a unit", text::quoted(other)))),
    })
}

impl Reference {
    fn read(element: &Element) -> Result<Self> {
        let [object, path, matrix] = element.attributes(["objectid", "path", "transform"])?;
        let transform = match &matrix.numbers()?[..] {
            [] => DAffine3::IDENTITY,
            numbers if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            _ => return Err(matrix.fault()),
        };
        Ok(Self { path: path.optional()?, object: object.required()?, transform })
    }
}

impl Object {
    fn read<'a>(xml: &mut Xml<'a>, element: &Element) -> Result<Self> {
        let [id, name, kind, group, index] =
            element.attributes(["id", "name", "type", "pid", "pindex"])?;
        let indices = [index.optional()?.unwrap_or(0); 3];
        let mut object = Self {
            id: id.required()?,
            settings: Settings::of_object(name.text(), kind.text()),
            properties: group.optional()?.map(|group| Properties { group, indices }),
            ..Self::default()
        };
        while let Some(child) = xml.child(element)? {
            match child.name() {
                "mesh" => object.mesh = Some(Mesh::read(xml, &child, object.properties)?),
                "components" => {
                    object.components = xml.list(&child, "component", Reference::read)?
                }
                "metadatagroup" => {
                    while let Some(entry) = xml.child(&child)? {
                        let [key] = entry.attributes(["name"])?;
                        object.settings.set(key.text(), &xml.text(&entry)?);
                    }
                }
                name @ ("booleanshape" | "displacementmesh" | "levelset") => {
                    object.other_shape = Some(name.into())
                }
                _ => {}
            }
        }
        Ok(object)
    }
}

impl Mesh {
    fn read<'a>(xml: &mut Xml<'a>, element: &Element, usual: Option<Properties>) -> Result<Self> {
        let mut mesh = Self::default();
        while let Some(child) = xml.child(element)? {
            match child.name() {
                "vertices" => {
                    require!(mesh.positions.is_empty(), "a mesh has two lists of vertices");
                    let positions = xml.list(&child, "vertex", |vertex| {
                        let [x, y, z] = vertex.attributes(["x", "y", "z"])?;
                        Ok(DVec3::new(x.number()?, y.number()?, z.number()?))
                    })?;
                    (mesh.positions, mesh.origin) = polygons::recentre(positions);
                }
                "triangles" => {
                    xml.list(&child, "triangle", |triangle| mesh.add_triangle(triangle, usual))?;
                }
                "beamlattice" => {
                    mesh.lattice = Some(Lattice::read(xml, &child, |value| mesh.vertex(value))?)
                }
                _ => {}
            }
        }
        Ok(mesh)
    }

    pub fn vertex(&self, value: &Value) -> Result<u32> {
        let (index, count) = (value.required()?, self.positions.len());
        require!((index as usize) < count, "index {index} is past the {count} vertices");
        Ok(index)
    }

    fn add_triangle(&mut self, element: &Element, usual: Option<Properties>) -> Result<()> {
        let names = ["v1", "v2", "v3", "pid", "p1", "p2", "p3", "paint_color", "mmu_segmentation"];
        let [a, b, c, group, first, second, third, paint @ ..] = element.attributes(names)?;
        let number = self.triangles.len();
        self.triangles.push([self.vertex(&a)?, self.vertex(&b)?, self.vertex(&c)?]);
        let group = group.optional()?.or(usual.map(|properties| properties.group));
        if let Some((group, first)) = group.zip(first.optional()?) {
            let [second, third] = [second.optional()?, third.optional()?];
            let indices = [first, second.unwrap_or(first), third.unwrap_or(first)];
            self.properties.resize(number, None);
            self.properties.push(Some(Properties { group, indices }));
        }
        if let Some(code) = paint.iter().map(Value::text).find(|code| !code.is_empty()) {
            self.painting.insert(number, code.into());
        }
        Ok(())
    }
}
