//! MTL files: each material's numbers and maps, by their keywords in lower case.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2, Vec3};

use super::statements::{self, numbers};
use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{Imported, Resources, files};

const NUMBERS: &[&str] = &[
    "kd", "ks", "ke", "tf", "kt", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc", "pcr",
    "aniso", "anisor",
];
const MAPS: &[&str] =
    &["map_kd", "map_ks", "map_ke", "map_d", "map_pr", "map_pm", "map_ps", "norm", "bump"];

pub(super) struct TextureMap {
    pub path: String,
    pub scale: Vec2,
    pub offset: Vec2,
    pub clamp: bool,
    pub bump_strength: f32,
}

#[derive(Default)]
pub(super) struct MaterialDefinition {
    pub name: String,
    pub values: BTreeMap<&'static str, Vec3>,
    pub maps: BTreeMap<&'static str, TextureMap>,
}

pub(super) struct Library {
    definitions: BTreeMap<String, MaterialDefinition>,
    /// Whether every file could be read.
    pub is_complete: bool,
}

impl Library {
    /// `statements` holds what follows each `mtllib`. A missing file gives only a warning.
    pub fn read(statements: &[String], resources: &Resources, imported: &mut Imported) -> Self {
        let mut library = Self { definitions: BTreeMap::new(), is_complete: true };
        let mut seen = BTreeSet::new();
        for statement in statements.iter().filter(|&statement| seen.insert(statement)) {
            for path in file_names(statement) {
                match files::fetch(resources, &path) {
                    Ok(bytes) => library.add_file(&path, &text::decode(&bytes), imported),
                    Err(error) => {
                        library.is_complete = false;
                        imported.warn(format!("a material library was left out: {error}"));
                    }
                }
            }
        }
        library
    }

    pub fn find(&self, name: &str) -> Option<&MaterialDefinition> {
        let uncommented = || statements::words(name).collect::<Vec<_>>().join(" ");
        self.definitions.get(name).or_else(|| self.definitions.get(&uncommented()))
    }

    fn add_file(&mut self, path: &str, text: &str, imported: &mut Imported) {
        let mut definitions = Vec::new();
        // A line that cannot be read is skipped with a warning, so nothing here fails.
        let _ = statements::each(text, |line, keyword, rest| {
            let keyword = keyword.to_lowercase();
            if keyword == "newmtl" {
                definitions.push(MaterialDefinition {
                    name: statements::name(rest),
                    ..Default::default()
                });
            } else if let Some(Err(error)) = definitions
                .last_mut()
                .map(|last| last.read_statement(&keyword, rest, path, imported))
            {
                imported.warn(format!("'{path}': line {line} was ignored: {error}"));
            }
            Ok(())
        });
        for definition in definitions {
            self.definitions.entry(definition.name.clone()).or_insert(definition);
        }
    }
}

/// Spaces separate file names and also occur within them, so each name runs up to its `.mtl`.
fn file_names(statement: &str) -> Vec<String> {
    let unquoted = statement.replace("\\ ", " ").replace('"', "");
    let mut names = vec![String::new()];
    for word in unquoted.split_inclusive(char::is_whitespace) {
        let last = names.len() - 1;
        if names[last].trim().is_empty() && last > 0 && word.starts_with('#') {
            break;
        }
        names[last].push_str(word);
        if word.trim().to_lowercase().ends_with(".mtl") {
            names.push(String::new());
        }
    }
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

impl MaterialDefinition {
    fn read_statement(
        &mut self,
        keyword: &str,
        rest: &str,
        path: &str,
        imported: &mut Imported,
    ) -> Result<()> {
        let keyword = match keyword {
            "map_bump" => "bump",
            "map_kn" | "map_normal" => "norm",
            other => other,
        };
        if let Some(key) = NUMBERS.iter().find(|&&key| key == keyword) {
            let (values, count) = numbers(rest.trim_start_matches("-halo"), 1)?;
            let value = if count < 3 { DVec3::splat(values[0]) } else { values.into() }.as_vec3();
            require!(value.is_finite(), "it is not finite");
            self.values.insert(key, value.max(Vec3::ZERO));
        } else if let Some(key) = MAPS.iter().find(|&&key| key == keyword) {
            self.maps.insert(key, TextureMap::read(rest, path)?);
        } else if !matches!(keyword, "ka" | "map_ka" | "sharpness") {
            // Those three only imitate ambient light and reflections, which are path traced.
            imported.warn(format!("the material statement {} was ignored", quoted(keyword)));
        }
        Ok(())
    }
}

impl TextureMap {
    /// Options come first, and the rest of the line is the file's name.
    fn read(mut rest: &str, library: &str) -> Result<Self> {
        let (mut scale, mut offset, mut clamp, mut bump_strength) =
            (Vec2::ONE, Vec2::ZERO, false, 1.0);
        loop {
            let (option, after) = text::keyword(rest);
            let mut values = Vec::new();
            match option {
                "-s" | "-o" | "-t" | "-mm" | "-bm" | "-boost" | "-texres" => {
                    rest = after;
                    while let (word, after) = text::keyword(rest)
                        && let Ok(value) = text::number(word)
                    {
                        require!((value as f32).is_finite(), "{option} is not finite");
                        values.push(value as f32);
                        rest = after;
                    }
                }
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    let (value, after) = text::keyword(after);
                    clamp |= (option, value) == ("-clamp", "on");
                    rest = after;
                }
                _ => break,
            }
            let pair = |default| Vec2::from([0, 1].map(|i| *values.get(i).unwrap_or(&default)));
            match option {
                "-s" => scale = pair(1.0),
                "-o" => offset = pair(0.0),
                "-bm" => bump_strength = pair(1.0).x,
                _ => {}
            }
        }
        require!(!rest.is_empty(), "it names no file");
        let path = files::beside(library, rest.trim_matches('"'));
        Ok(Self { path, scale, offset, clamp, bump_strength })
    }
}
