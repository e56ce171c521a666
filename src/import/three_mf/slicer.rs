//! What a slicer's project adds to its models: names, filaments, and volumes that are not printed.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use glam::Vec4;
use serde::Deserialize;

use super::groups::colour;
use super::package::Package;
use super::xml::{self, Element, Xml};
use crate::error::Result;
use crate::import::{At, Imported, invalid, text};

/// Of Bambu Studio and OrcaSlicer, and of PrusaSlicer.
const OBJECT_FILES: [&str; 2] =
    ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"];
const BAMBU_SETTINGS: &str = "Metadata/project_settings.config";
const PRUSA_SETTINGS: &str = "Metadata/Slic3r_PE.config";

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Printed,
    /// It is cut out of the other volumes.
    Negative,
    Support,
    /// It changes the settings of what it overlaps.
    Modifier,
}

/// Of an object, or of one of its volumes.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub name: String,
    pub role: Role,
    /// Counted from 1.
    pub filament: Option<u32>,
}

impl Settings {
    /// From the attributes of an `object` element.
    pub fn of_object(name: &str, kind: &str) -> Self {
        let role = match kind {
            "support" | "solidsupport" => Role::Support,
            "other" => Role::Modifier,
            _ => Role::Printed,
        };
        Self { name: xml::short(name), role, filament: None }
    }

    pub fn set(&mut self, key: &str, value: &str) {
        let is_on = value == "1" || value.eq_ignore_ascii_case("true");
        match (key.strip_prefix("cura:").unwrap_or(key), value) {
            ("name", _) => self.name = xml::short(value),
            ("extruder", _) => self.filament = value.parse().ok().filter(|&number| number > 0),
            ("extruder_nr", _) => self.filament = value.parse().ok().map(|n: u8| u32::from(n) + 1),
            ("volume_type", "" | "ModelPart" | "normal_part") => self.role = Role::Printed,
            ("volume_type", "NegativeVolume" | "negative_part") => self.role = Role::Negative,
            ("volume_type", _) => self.role = Role::Modifier,
            ("support_mesh", _) if is_on => self.role = Role::Support,
            ("modifier" | "anti_overhang_mesh" | "cutting_mesh" | "infill_mesh", _) if is_on => {
                self.role = Role::Modifier
            }
            _ => {}
        }
    }

    /// These settings, with `others` for what they leave unset.
    pub fn over(&self, others: &Self) -> Self {
        Self {
            name: if self.name.is_empty() { &others.name } else { &self.name }.clone(),
            role: if self.role == Role::Printed { others.role } else { self.role },
            filament: self.filament.or(others.filament),
        }
    }

    /// Passes the children that are not settings to `other`.
    fn read<'a>(
        xml: &mut Xml<'a>,
        element: &Element,
        mut other: impl FnMut(&mut Xml<'a>, &Element) -> Result<()>,
    ) -> Result<Self> {
        let mut settings = Self::default();
        settings.set("volume_type", element.attributes(["subtype"])?[0].text());
        while let Some(child) = xml.child(element)? {
            let [key, value] = child.attributes(["key", "value"])?;
            match child.name() {
                "metadata" => settings.set(key.text(), value.text()),
                _ => other(xml, &child)?,
            }
        }
        Ok(settings)
    }
}

#[derive(Default)]
pub(super) struct ProjectObject {
    pub settings: Settings,
    /// Bambu Studio's volumes are components. Each has the id of its object.
    parts: Vec<(u32, Settings)>,
    /// PrusaSlicer's are ranges of one mesh's triangles.
    pub volumes: Vec<(Range<usize>, Settings)>,
}

impl ProjectObject {
    /// Components may share an object, so a part is known by its place too.
    pub fn part(&self, place: usize, object: u32) -> Option<&Settings> {
        let is_it = |part: &&(u32, Settings)| part.0 == object;
        let found = self.parts.get(place).filter(is_it);
        found.or_else(|| self.parts.iter().take(256).find(is_it)).map(|part| &part.1)
    }

    fn read(xml: &mut Xml, element: &Element) -> Result<Self> {
        let (mut parts, mut volumes) = (Vec::new(), Vec::new());
        let settings = Settings::read(xml, element, |xml, child| {
            let [id, first, last] = child.attributes(["id", "firstid", "lastid"])?;
            let mut settings = || Settings::read(xml, child, |_, _| Ok(()));
            match child.name() {
                "part" => parts.push((id.required()?, settings()?)),
                "volume" => {
                    let end = last.required::<usize>()?.saturating_add(1);
                    volumes.push((first.required()?..end, settings()?));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { settings, parts, volumes })
    }
}

/// One of the print beds that Bambu Studio lays out side by side.
#[derive(Default)]
pub(super) struct Plate {
    pub name: String,
    /// The id of an object, and a number among the build's items of that object.
    pub items: BTreeSet<[u32; 2]>,
}

impl Plate {
    fn read(xml: &mut Xml, element: &Element) -> Result<Self> {
        let mut plate = Self::default();
        while let Some(child) = xml.child(element)? {
            let [key, value] = child.attributes(["key", "value"])?;
            if key.text() == "plater_name" {
                plate.name = xml::short(value.text());
            } else if child.name() == "model_instance" {
                let mut item = [0; 2];
                while let Some(entry) = xml.child(&child)? {
                    let [key, value] = entry.attributes(["key", "value"])?;
                    match key.text() {
                        "object_id" => item[0] = value.required()?,
                        "instance_id" => item[1] = value.required()?,
                        _ => {}
                    }
                }
                plate.items.insert(item);
            }
        }
        Ok(plate)
    }
}

/// Empty if no slicer saved the file.
#[derive(Default)]
pub(super) struct Project {
    filaments: Vec<Option<Vec4>>,
    /// By their ids in the root model.
    pub objects: HashMap<u32, ProjectObject>,
    pub plates: Vec<Plate>,
}

impl Project {
    /// The models can do without it, so a fault is only a warning.
    pub fn read(package: &Package, imported: &mut Imported) -> Self {
        let mut project = Self::default();
        for outcome in [project.read_objects(package), project.read_filaments(package)] {
            if let Err(error) = outcome {
                imported.warn(format!("the slicer's settings were left out: {error}"));
            }
        }
        project
    }

    /// Filaments are counted from 1.
    pub fn colour(&self, filament: u32) -> Option<Vec4> {
        *self.filaments.get((filament as usize).checked_sub(1)?)?
    }

    pub fn has_filaments(&self) -> bool {
        self.filaments.iter().any(Option::is_some)
    }

    pub fn has_several_filaments(&self) -> bool {
        self.filaments.len() > 1
    }

    fn read_objects(&mut self, package: &Package) -> Result<()> {
        for path in OBJECT_FILES {
            let Some(bytes) = optional(package, path)? else { continue };
            let read = xml::parse(&bytes, |xml, root| {
                while let Some(child) = xml.child(root)? {
                    if child.name() == "object" {
                        let id = child.attributes(["id"])?[0].required()?;
                        self.objects.insert(id, ProjectObject::read(xml, &child)?);
                    } else if child.name() == "plate" {
                        self.plates.push(Plate::read(xml, &child)?);
                    }
                }
                Ok(())
            });
            read.at(path)?;
        }
        Ok(())
    }

    fn read_filaments(&mut self, package: &Package) -> Result<()> {
        let filaments = if let Some(bytes) = optional(package, BAMBU_SETTINGS)? {
            bambu_filaments(&bytes).at(BAMBU_SETTINGS)?
        } else if let Some(bytes) = optional(package, PRUSA_SETTINGS)? {
            prusa_filaments(&text::decode(&bytes))
        } else {
            cura_filaments(package)?
        };
        self.filaments = filaments.into_iter().map(|colour| Some(colour?.with_w(1.0))).collect();
        Ok(())
    }
}

fn optional(package: &Package, path: &str) -> Result<Option<Vec<u8>>> {
    match package.read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).at(path),
    }
}

fn bambu_filaments(bytes: &[u8]) -> Result<Vec<Option<Vec4>>> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        filament_colour: Vec<String>,
    }
    let file: File = serde_json::from_slice(bytes).map_err(invalid)?;
    Ok(file.filament_colour.iter().map(|text| colour(text)).collect())
}

/// The lines that have the form `key = value`, after any `;`.
fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = file.lines().filter_map(|line| line.trim_start_matches(';').split_once('='));
    pairs.map(|(key, value)| (key.trim(), value.trim()))
}

/// An extruder's colour is shown in place of its filament's.
fn prusa_filaments(file: &str) -> Vec<Option<Vec4>> {
    let [extruders, filaments] = ["extruder_colour", "filament_colour"].map(|wanted| {
        let list = entries(file).find(|entry| entry.0 == wanted).unwrap_or_default().1;
        list.split(';').map(|word| colour(word.trim_matches('"'))).collect::<Vec<_>>()
    });
    let at = |list: &[Option<Vec4>], index| list.get(index).copied().flatten();
    let indices = 0..extruders.len().max(filaments.len());
    indices.map(|index| at(&extruders, index).or(at(&filaments, index))).collect()
}

/// Each extruder lists its profiles. One of their names begins with that of a material's file.
fn cura_filaments(package: &Package) -> Result<Vec<Option<Vec4>>> {
    const MOST: usize = 64;
    let files = |suffix: &'static str| {
        let stem =
            move |path: &String| Some(path.strip_prefix("Cura/")?.strip_suffix(suffix)?.to_owned());
        package.paths().iter().filter_map(move |path| Some((stem(path)?, path))).take(MOST)
    };
    let (materials, mut filaments) = (Vec::from_iter(files(".xml.fdm_material")), Vec::new());
    for (_, path) in files(".extruder.cfg") {
        let bytes = package.read(path).at(path)?;
        let file = text::decode(&bytes);
        let position = entries(&file).find(|entry| entry.0 == "position");
        let Some(position) = position.and_then(|entry| entry.1.parse::<u8>().ok()) else {
            continue;
        };
        let is_used = |name: &str| entries(&file).any(|entry| entry.1.starts_with(name));
        let used = materials.iter().filter(|(name, _)| is_used(name));
        let Some((_, path)) = used.max_by_key(|(name, _)| name.len()) else { continue };
        let position = usize::from(position);
        filaments.resize(filaments.len().max(position + 1), None);
        filaments[position] = cura_colour(&package.read(path).at(path)?).at(path)?;
    }
    Ok(filaments)
}

fn cura_colour(bytes: &[u8]) -> Result<Option<Vec4>> {
    xml::parse(bytes, |xml, root| {
        while let Some(section) = xml.child(root)? {
            while let Some(entry) = xml.child(&section)? {
                if entry.name() == "color_code" {
                    return Ok(colour(&xml.text(&entry)?));
                }
            }
        }
        Ok(None)
    })
}
