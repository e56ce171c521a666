//! Executes a file's directives. Blocks, transforms and includes are handled here, and the rest
//! are passed to the builder.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4, DVec3};

use super::syntax::{Parameters, Parser};
use super::view::{self, View};
use super::world::World;
use super::{DEFAULT_DEPTH, GraphicsState, SceneBuilder};
use crate::error::{Result, require};
use crate::import::text::{self, quoted};
use crate::import::{At, Imported, files, invalid, limits};

/// Files give huge depths to mean no limit.
const MAX_DEPTH: u32 = 1024;

pub(super) struct Reader<'a> {
    builder: SceneBuilder<'a>,
    world: World,
    view: View,
    state: GraphicsState,
    saved: Vec<GraphicsState>,
    coordinate_systems: HashMap<String, DAffine3>,
    includes: Includes,
}

#[derive(Default)]
struct Includes {
    open: Vec<String>,
    seen: HashSet<String>,
    count: u64,
    repeated_bytes: u64,
}

impl<'a> Reader<'a> {
    pub fn new(builder: SceneBuilder<'a>) -> Self {
        let (world, view, state, saved, coordinate_systems, includes) = Default::default();
        Self { builder, world, view, state, saved, coordinate_systems, includes }
    }

    pub fn read(&mut self, text: &str) -> Result<()> {
        let mut parser = Parser::new(text);
        while parser.peek().is_some() {
            let line = parser.line;
            let directive = parser.word().at(format_args!("line {line}"))?;
            self.execute(directive, &mut parser)
                .at(format_args!("line {line}: {}", quoted(directive)))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Imported> {
        let SceneBuilder { mut imported, infinite_lights, .. } = self.builder;
        if !self.saved.is_empty() {
            imported.warn("a block has no end, so the file may be cut off".into());
        }
        let scene = &mut imported.scene;
        self.world.finish(self.view.axes(), scene)?;
        require!(scene.instances().len() > 0, "it has no shapes");
        scene.set_environment(infinite_lights.environment())?;
        if let Some(camera) = self.view.camera(imported.render.size).at("the camera")? {
            scene.add_camera(camera).at("the camera")?;
        }
        Ok(imported)
    }

    fn execute(&mut self, directive: &str, parser: &mut Parser) -> Result<()> {
        if let Some(transform) = self.transform_after(directive, parser)? {
            if self.state.moves_end_only {
                self.builder.warn("moving shapes stay where the shutter opens".into());
            } else {
                self.state.transform = transform;
            }
            return Ok(());
        }
        match directive {
            "AttributeBegin" | "TransformBegin" => self.save()?,
            "AttributeEnd" => self.state = self.restored()?,
            "TransformEnd" => self.state.transform = self.restored()?.transform,
            "ObjectBegin" => {
                self.world.begin_object(parser.string()?)?;
                self.save()?
            }
            "ObjectEnd" => {
                self.world.end_object(&mut self.builder.imported.scene)?;
                self.state = self.restored()?
            }
            "ObjectInstance" => self.world.place_object(parser.string()?, self.state.transform)?,
            "WorldBegin" => {
                (self.state.transform, self.state.moves_end_only) = (DAffine3::IDENTITY, false);
                self.coordinate_systems.insert("world".into(), DAffine3::IDENTITY);
            }
            "WorldEnd" => {}
            "CoordinateSystem" => {
                _ = self.coordinate_systems.insert(parser.string()?.into(), self.state.transform)
            }
            "ActiveTransform" => self.state.moves_end_only = parser.word()? == "EndTime",
            "TransformTimes" => _ = parser.numbers::<2>()?,
            "ReverseOrientation" => self.state.is_reversed ^= true,
            "NamedMaterial" => {
                self.state.material = self.builder.named_material(parser.string()?)?
            }
            "MediumInterface" => self.choose_media(parser)?,
            "Include" | "Import" => self.include(parser.string()?)?,
            "Option" => _ = parser.parameters()?,
            "Texture" => {
                let (name, is_float) = (parser.string()?, parser.string()? == "float");
                let (class, given) = (parser.string()?, parser.parameters()?);
                let texture = self.builder.texture(class, is_float, &given)?;
                self.builder.textures.insert(name.into(), texture);
                self.report_unused(directive, &given);
            }
            "Accelerator" | "PixelFilter" | "Sampler" | "SurfaceIntegrator"
            | "VolumeIntegrator" => {
                parser.string()?;
                parser.parameters()?;
            }
            "AreaLightSource" | "Attribute" | "Camera" | "ColorSpace" | "Film" | "Integrator"
            | "LightSource" | "MakeNamedMaterial" | "MakeNamedMedium" | "Material" | "Shape" => {
                let (name, given) = (parser.string()?, parser.parameters()?);
                self.define(directive, name, &given)?;
                self.report_unused(directive, &given);
            }
            _ => return Err(invalid("this is not a directive of pbrt")),
        }
        Ok(())
    }

    /// None if the directive is not a transform.
    fn transform_after(
        &mut self,
        directive: &str,
        parser: &mut Parser,
    ) -> Result<Option<DAffine3>> {
        let current = self.state.transform;
        let matrix = |columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns));
        Ok(Some(match directive {
            "Identity" => DAffine3::IDENTITY,
            "Translate" => current * DAffine3::from_translation(parser.numbers()?.into()),
            "Scale" => current * DAffine3::from_scale(parser.numbers()?.into()),
            "Rotate" => {
                let [degrees, axis @ ..] = parser.numbers::<4>()?;
                let axis = DVec3::from(axis).try_normalize();
                let turn = axis.map(|axis| DAffine3::from_axis_angle(axis, degrees.to_radians()));
                current * turn.unwrap_or_default()
            }
            "LookAt" => {
                let numbers @ [.., x, y, z] = parser.numbers::<9>()?;
                if !self.coordinate_systems.contains_key("camera") {
                    self.view.z_is_up = z > x.abs().max(y.abs());
                }
                current * view::look_at(numbers)?
            }
            "Transform" => matrix(parser.numbers()?),
            "ConcatTransform" => current * matrix(parser.numbers()?),
            "CoordSysTransform" => {
                let name = parser.string()?;
                let unknown = || invalid(format!("there is no coordinate system {}", quoted(name)));
                *self.coordinate_systems.get(name).ok_or_else(unknown)?
            }
            _ => return Ok(None),
        }))
    }

    fn define(&mut self, directive: &str, name: &str, given: &Parameters) -> Result<()> {
        let (builder, state) = (&mut self.builder, &mut self.state);
        match directive {
            "Shape" => self.world.add_shape(name, given, state, builder)?,
            "LightSource" => builder.add_light(name, given, self.view.axes() * state.transform)?,
            "AreaLightSource" => {
                let area_light = builder.area_light(given)?;
                state.area_light = Some(builder.area_lights.len());
                builder.area_lights.push(area_light);
            }
            "Material" | "MakeNamedMaterial" => {
                let is_named = directive != "Material";
                let kind = if is_named { given.word("type") } else { Some(name) };
                let kind = kind.ok_or_else(|| invalid("it has no type"))?;
                let mut pending = builder.material(kind, given)?;
                pending.material.name = name.into();
                match is_named {
                    true => _ = builder.material_names.insert(name.into(), builder.materials.len()),
                    false => state.material = builder.materials.len(),
                }
                builder.materials.push(pending);
            }
            "MakeNamedMedium" => {
                let medium = builder.medium(given)?;
                builder.medium_names.insert(name.into(), builder.media.len());
                builder.media.push(medium);
            }
            "Camera" => {
                require!(state.transform.inverse().is_finite(), "its transform has no inverse");
                self.view.read_camera(
                    name,
                    given,
                    state.transform.inverse(),
                    &mut builder.imported,
                );
                self.coordinate_systems.insert("camera".into(), state.transform.inverse());
            }
            "Film" => builder.sensitivity = view::read_film(given, &mut builder.imported)?,
            "Integrator" => {
                let depth = given.number_or("maxdepth", DEFAULT_DEPTH as f32) as u32;
                builder.imported.render.max_bounces = Some(depth.min(MAX_DEPTH));
                given.unused().for_each(|name| given.mark_used(name));
            }
            "ColorSpace" if name != "srgb" => {
                builder.warn(format!("colours in {} are taken as sRGB", quoted(name)))
            }
            _ => {}
        }
        Ok(())
    }

    fn report_unused(&mut self, directive: &str, given: &Parameters) {
        given.mark_used("nsamples|samples");
        for name in given.unused() {
            self.builder.warn(format!("the parameter {} of {directive} was ignored", quoted(name)));
        }
    }

    fn choose_media(&mut self, parser: &mut Parser) -> Result<()> {
        let inside = parser.string()?;
        let outside = if parser.peek() == Some('"') { parser.string()? } else { inside };
        if !outside.is_empty() {
            self.builder.warn("a medium fills only the shapes that have it inside".into());
        }
        self.state.medium = self.builder.medium_names.get(inside).copied();
        require!(
            inside.is_empty() || self.state.medium.is_some(),
            "there is no medium {}",
            quoted(inside)
        );
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.saved.push(self.state.clone());
        limits::NESTED_BLOCKS.check(self.saved.len())
    }

    fn restored(&mut self) -> Result<GraphicsState> {
        self.saved.pop().ok_or_else(|| invalid("no block has begun"))
    }

    fn include(&mut self, path: &str) -> Result<()> {
        let Includes { open, seen, count, repeated_bytes } = &mut self.includes;
        require!(!open.iter().any(|name| name == path), "{} includes itself", quoted(path));
        open.push(path.into());
        limits::NESTED_INCLUDES.check(open.len())?;
        limits::INCLUDES.spend(count, 1)?;
        let bytes = files::fetch_unpacked(self.builder.resources, path)?;
        if !seen.insert(path.into()) {
            limits::REPEATED_BYTES.spend(repeated_bytes, bytes.len())?;
        }
        self.read(&text::decode(&bytes)).at(path)?;
        self.includes.open.pop();
        Ok(())
    }
}
