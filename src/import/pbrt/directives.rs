//! Executes a file's directives. Blocks, transforms and includes are handled here, and the rest
//! are passed to the builder.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4, DVec3};

use super::colour::ColourSpace;
use super::definitions::TextureDefinition;
use super::input::TextureKind;
use super::motion::{Animator, Motion};
use super::parameters::Parameters;
use super::syntax::Parser;
use super::view::{self, View};
use super::world::World;
use super::{ActiveTransform, GraphicsState, SceneBuilder};
use crate::error::{Result, require};
use crate::import::text::{self, composed, quoted};
use crate::import::{At, Imported, files, invalid, limits};

/// What `Attribute` can give defaults to, in the order of `GraphicsState::attributes`.
const TARGETS: [&str; 5] = ["shape", "light", "material", "medium", "texture"];
/// Every directive searches its target's defaults.
const MAX_ATTRIBUTES: usize = 256;

pub(super) struct Reader<'a> {
    builder: SceneBuilder<'a>,
    world: World,
    view: View,
    state: GraphicsState,
    /// Each with the scopes of the materials and the two kinds of texture.
    saved: Vec<(GraphicsState, [usize; 3])>,
    coordinate_systems: HashMap<String, [DAffine3; 2]>,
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
        let (view, state, saved, coordinate_systems, includes) = Default::default();
        Self { builder, world: World::new(), view, state, saved, coordinate_systems, includes }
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

    /// `size` takes the place of the film's resolution, if it is given.
    pub fn finish(self, size: Option<[u32; 2]>) -> Result<Imported> {
        let Self { mut builder, world, view, saved, .. } = self;
        if !saved.is_empty() {
            builder.warn("a block has no end, so the file may be cut off");
        }
        builder.finish_film(size)?;
        builder.define_postponed()?;
        world.check_outside_media(view.medium, &mut builder)?;
        let (mut animator, media) = (Animator::default(), world.used_media(view.medium, &builder));
        world.finish(view.axes(), &mut animator, &mut builder)?;
        media.place(view.axes(), &mut builder)?;
        let imported = &mut builder.imported;
        require!(imported.scene.instances().len() > 0, "it has no shapes");
        imported.scene.set_environment(builder.infinite_lights.environment())?;
        if let Some(camera) = view.camera(builder.film.size, imported).at("the camera")? {
            imported.scene.add_camera(camera).at("the camera")?;
        }
        builder.surround_with_medium(view.medium)?;
        if let Some(motion) = view.motion {
            // Version 3 makes its camera last.
            let times = if builder.is_v3() { builder.transform_times } else { motion.times };
            animator.add_camera(view.axes(), &Motion { times, ..motion })?;
        }
        let shutter = builder.film.shutter_interval();
        animator.finish(shutter, &mut builder.imported).at("an animated transform")?;
        Ok(builder.imported)
    }

    fn execute(&mut self, directive: &str, parser: &mut Parser) -> Result<()> {
        if let Some([start, end]) = self.transforms_after(directive, parser)? {
            match self.state.active_transform {
                ActiveTransform::All => self.state.set_transforms([start, end]),
                ActiveTransform::Start => self.state.transform = start,
                ActiveTransform::End => self.state.end_transform = end,
            }
            return Ok(());
        }
        match directive {
            "AttributeBegin" | "TransformBegin" => self.save()?,
            "TransformEnd" if self.builder.is_v3() => self.restore_transform(),
            "AttributeEnd" | "TransformEnd" => self.restore(),
            "ObjectBegin" => {
                self.world.begin_object(parser.string()?)?;
                self.save()?
            }
            "ObjectEnd" => {
                self.world.end_object()?;
                self.restore()
            }
            "ObjectInstance" => {
                let motion = self.state.motion(self.builder.transform_times);
                self.world.place_object(parser.string()?, self.state.transform, motion)?
            }
            "WorldBegin" => {
                self.state.set_transforms([DAffine3::IDENTITY; 2]);
                self.state.active_transform = ActiveTransform::All;
                self.coordinate_systems.insert("world".into(), self.state.transforms());
            }
            "WorldEnd" => {}
            "CoordinateSystem" => {
                let name = composed(parser.string()?).into();
                self.coordinate_systems.insert(name, self.state.transforms());
            }
            "CoordSysTransform" => {
                let name = parser.string()?;
                match self.coordinate_systems.get(&*composed(name)) {
                    Some(&transforms) => self.state.set_transforms(transforms),
                    None => {
                        self.builder.warn(format!("there is no coordinate system {}", quoted(name)))
                    }
                }
            }
            "ActiveTransform" => {
                self.state.active_transform = match parser.word()? {
                    "All" => ActiveTransform::All,
                    "StartTime" => ActiveTransform::Start,
                    "EndTime" => ActiveTransform::End,
                    _ => return Err(invalid("it must be All, StartTime or EndTime")),
                }
            }
            "TransformTimes" => self.builder.transform_times = parser.numbers()?,
            "ReverseOrientation" => self.state.is_reversed ^= true,
            "ColorSpace" => {
                let name = parser.string()?;
                match ColourSpace::named(name) {
                    Some(space) => self.state.colour_space = space,
                    None => self.builder.warn(format!("there is no colour space {}", quoted(name))),
                }
            }
            "NamedMaterial" => {
                self.state.material = self.builder.materials.index_of(parser.string()?)
            }
            "MediumInterface" => {
                let inside = parser.string()?;
                let outside = if parser.peek() == Some('"') { parser.string()? } else { inside };
                [self.state.inside_medium, self.state.outside_medium] = [inside, outside]
                    .map(|name| (!name.is_empty()).then(|| self.builder.media.index_of(name)));
            }
            "Include" => self.include(parser.string()?)?,
            "Import" => {
                let before = self.state.clone();
                self.include(parser.string()?)?;
                self.state = before;
            }
            "Option" => self.builder.read_option(&parser.option()?),
            "Attribute" => self.add_attributes(parser)?,
            "Texture" => {
                let name = parser.string()?;
                let is_float = parser.string()? == "float";
                let kind = if is_float { TextureKind::Float } else { TextureKind::Spectrum };
                let (class, given) = (parser.string()?.into(), self.parameters(parser, "texture")?);
                let transform = self.state.transform;
                self.builder
                    .define_texture(name, TextureDefinition { kind, class, given, transform })?
            }
            "Material" => {
                let (kind, given) = (parser.string()?, self.parameters(parser, "material")?);
                self.state.material = self.builder.define_material(None, kind, given)?
            }
            "MakeNamedMaterial" => {
                let (name, given) = (parser.string()?, self.parameters(parser, "material")?);
                let kind = given.get("type").and_then(|kind| kind.words.first().cloned());
                let kind = kind.ok_or_else(|| invalid("it has no type"))?;
                self.builder.define_material(Some(name), &kind, given)?;
            }
            _ => self.execute_with_parameters(directive, parser)?,
        }
        Ok(())
    }

    /// At both ends of a motion. None if the directive is not a transform.
    fn transforms_after(
        &mut self,
        directive: &str,
        parser: &mut Parser,
    ) -> Result<Option<[DAffine3; 2]>> {
        let step = match directive {
            "Identity" => return Ok(Some([DAffine3::IDENTITY; 2])),
            "Translate" => DAffine3::from_translation(parser.numbers()?.into()),
            "Scale" => DAffine3::from_scale(parser.numbers()?.into()),
            "Rotate" => {
                let [degrees, axis @ ..] = parser.numbers::<4>()?;
                let axis = DVec3::from(axis).try_normalize();
                let turn = axis.map(|axis| DAffine3::from_axis_angle(axis, degrees.to_radians()));
                turn.unwrap_or_default()
            }
            "LookAt" => {
                let numbers @ [.., x, y, z] = parser.numbers::<9>()?;
                if !self.coordinate_systems.contains_key("camera") {
                    self.view.z_is_up = z > x.abs().max(y.abs());
                }
                view::look_at(numbers)?
            }
            "Transform" => return Ok(Some([self.matrix(parser)?; 2])),
            "ConcatTransform" => self.matrix(parser)?,
            _ => return Ok(None),
        };
        Ok(Some(self.state.transforms().map(|current| current * step)))
    }

    fn matrix(&mut self, parser: &mut Parser) -> Result<DAffine3> {
        let matrix = DMat4::from_cols_array(&parser.numbers()?);
        let [x, y, z, w] = matrix.row(3).to_array();
        if x.abs().max(y.abs()).max(z.abs()) > 1e-6 * w.abs() || w == 0.0 {
            self.builder.warn("a transform's perspective was ignored");
            return Ok(DAffine3::from_mat4(matrix));
        }
        Ok(DAffine3::from_mat4(matrix / w))
    }

    /// With the defaults that `Attribute` has set for this target.
    fn parameters(&self, parser: &mut Parser, target: &str) -> Result<Parameters> {
        let given = parser.parameters(self.state.colour_space)?;
        Ok(match TARGETS.iter().position(|&known| known == target) {
            Some(index) => given.with_defaults(&self.state.attributes[index]),
            None => given,
        })
    }

    fn add_attributes(&mut self, parser: &mut Parser) -> Result<()> {
        let target = parser.string()?;
        let index = TARGETS.iter().position(|&known| known == target);
        let index = index
            .ok_or_else(|| invalid(format!("its target must be one of {}", TARGETS.join(", "))))?;
        let mut defaults = self.parameters(parser, target)?;
        defaults.mark_all_used();
        let mut names = HashSet::new();
        defaults.list.reverse();
        defaults.list.retain(|parameter| names.insert(parameter.name.clone()));
        require!(names.len() <= MAX_ATTRIBUTES, "it sets more than {MAX_ATTRIBUTES} parameters");
        self.state.attributes[index] = defaults.into();
        Ok(())
    }

    /// The directives that have a kind or a name, and then parameters.
    fn execute_with_parameters(&mut self, directive: &str, parser: &mut Parser) -> Result<()> {
        let target = match directive {
            "Shape" => "shape",
            "LightSource" | "AreaLightSource" => "light",
            "MakeNamedMedium" => "medium",
            "Camera" | "Film" | "Integrator" | "PixelFilter" | "Sampler" | "Accelerator"
            | "SurfaceIntegrator" | "VolumeIntegrator" => "",
            _ => return Err(invalid("this is not a directive of pbrt")),
        };
        let (name, given) = (parser.string()?, &self.parameters(parser, target)?);
        let (builder, state) = (&mut self.builder, &mut self.state);
        if matches!(directive, "LightSource" | "MakeNamedMedium")
            && state.transform != state.end_transform
        {
            builder.warn("lights and media stay where their motion starts, as in pbrt");
        }
        match directive {
            "Shape" => self.world.add_shape(name, given, state, builder)?,
            "LightSource" => builder.add_light(name, given, self.view.axes(), state.transform)?,
            "AreaLightSource" => {
                let area_light = builder.area_light(given)?;
                state.area_light = Some(builder.area_lights.len());
                builder.area_lights.push(area_light);
            }
            "MakeNamedMedium" => {
                let medium = builder.medium(given, state.transform)?;
                builder.media.define(name, medium);
            }
            "Camera" => {
                let to_world = state.transforms().map(|transform| transform.inverse());
                require!(to_world.iter().all(DAffine3::is_finite), "its transform has no inverse");
                builder.film.read_shutter(given);
                let times = builder.transform_times;
                self.view.read_camera(name, given, to_world, times, &mut builder.imported);
                self.view.medium = state.outside_medium;
                self.coordinate_systems.insert("camera".into(), to_world);
            }
            "Film" => builder.read_film(name, given)?,
            "Integrator" => builder.read_integrator(name, given),
            _ => {}
        }
        // The other directives' parameters tune pbrt's own algorithms.
        if !target.is_empty() || matches!(directive, "Camera" | "Film") {
            builder.report_unused(directive, given);
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let SceneBuilder { materials, textures: [spectra, floats], .. } = &self.builder;
        let scopes = [materials.begin_scope(), spectra.begin_scope(), floats.begin_scope()];
        self.saved.push((self.state.clone(), scopes));
        limits::NESTED_BLOCKS.check(self.saved.len())
    }

    fn pop(&mut self) -> Option<(GraphicsState, [usize; 3])> {
        if self.saved.is_empty() {
            self.builder.warn("the end of a block that has not begun was ignored");
        }
        self.saved.pop()
    }

    fn restore(&mut self) {
        let Some((state, [materials, spectra, floats])) = self.pop() else { return };
        self.state = state;
        self.builder.materials.end_scope(materials);
        self.builder.textures[0].end_scope(spectra);
        self.builder.textures[1].end_scope(floats);
    }

    fn restore_transform(&mut self) {
        let Some((saved, _)) = self.pop() else { return };
        self.state.set_transforms(saved.transforms());
        self.state.active_transform = saved.active_transform;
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
