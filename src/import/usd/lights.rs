//! UsdLux's lights. Their intensity is a radiance, which `normalize` divides by the light's area.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat3, Vec2, Vec3};

use super::prim::Prim;
use super::values::{self, Samples};
use super::{Reader, shapes};
use crate::animation::{Input, Interpolation, Keyframes, Setter};
use crate::error::Result;
use crate::import::hierarchy::Content;
use crate::import::{At, files, images, light_profile_from_bytes, pbrt};
use crate::scene::{Environment, EnvironmentMap, Light, LightKind, Material, Mesh};

/// Reads a light's inputs, which older files name without their prefix.
struct Inputs<'a, 'stage>(&'a Prim<'stage>);

impl Inputs<'_, '_> {
    fn name(&self, name: &str) -> String {
        Some(format!("inputs:{name}"))
            .filter(|full| self.0.has(full))
            .unwrap_or_else(|| name.into())
    }

    fn number(&self, name: &str, default: f32) -> Result<f32> {
        self.0.number_or(&self.name(name), default)
    }

    fn file(&self, name: &str) -> Result<Option<String>> {
        Ok(self.0.value(&self.name(name))?.and_then(values::file))
    }

    /// Its colour and brightness at each time at which they change.
    fn radiance(&self, default: f32) -> Result<(Vec<f64>, Vec<Vec3>)> {
        let [intensity, exposure, colour] =
            ["intensity", "exposure", "color"].map(|name| self.0.samples(&self.name(name)));
        let (intensity, exposure, colour) = (intensity?, exposure?, colour?);
        let tint = match self.number("enableColorTemperature", 0.0)? != 0.0 {
            true => pbrt::white_of(self.number("colorTemperature", 6500.0)?.clamp(1000.0, 25000.0)),
            false => Vec3::ONE,
        };
        let animated = [&intensity, &exposure, &colour].into_iter().filter(|s| s.is_animated());
        let times = self.0.stage.timeline.key_times(animated.flat_map(|s| s.times.iter().copied()));
        let at = |&time: &f64| {
            let number = |samples: &Samples, default| {
                samples.at(time).first().map_or(default, |&n| n as f32)
            };
            let colour =
                colour.at(time).first_chunk().map_or(Vec3::ONE, |&c| DVec3::from(c).as_vec3());
            (tint * colour * number(&intensity, default) * number(&exposure, 0.0).exp2())
                .max(Vec3::ZERO)
        };
        let values = times.iter().map(at).collect();
        Ok((times, values))
    }
}

impl Reader<'_> {
    /// A sphere, disc, rectangle or distant light. None if it has no area to shine from.
    pub fn light(&mut self, prim: &Prim, global: DAffine3) -> Result<Option<Content>> {
        let (inputs, is_distant) = (Inputs(prim), prim.kind == "DistantLight");
        let is_normalised = inputs.number("normalize", 0.0)? != 0.0;
        let scale =
            Vec2::new(global.matrix3.x_axis.length() as f32, global.matrix3.y_axis.length() as f32);
        let unit_area = (self.metres_per_unit as f32).powi(2);
        let mut light = Light::point(DVec3::ZERO, Vec3::ONE);
        // What takes its `intensity` to rayfront's.
        let mut factor;
        if is_distant {
            light.kind = LightKind::Directional;
            light.radius = (inputs.number("angle", 0.53)?.to_radians() / 2.0).clamp(0.0, FRAC_PI_2);
            factor = if is_normalised || light.radius == 0.0 {
                1.0
            } else {
                PI * light.radius.sin().powi(2)
            };
            // Blender writes a quarter of its sun's strength.
            factor *= if self.materials.is_from_blender { 4.0 } else { 1.0 };
        } else if prim.kind == "SphereLight" {
            light.radius = inputs.number("radius", 0.5)?.abs() * scale.x;
            let has_area = !is_normalised && light.radius > 0.0;
            factor = if has_area { PI * light.radius.powi(2) } else { unit_area / 4.0 };
            light.radius *= f32::from(prim.number_or("treatAsPoint", 0.0)? == 0.0);
        } else {
            light = Light::rectangle(DVec3::ZERO, DVec3::NEG_Z, Vec2::ONE, Vec3::ONE);
            light.kind = match &*prim.kind {
                "DiskLight" => {
                    LightKind::Disc { size: 2.0 * inputs.number("radius", 0.5)? * scale }
                }
                _ => {
                    let size =
                        Vec2::new(inputs.number("width", 1.0)?, inputs.number("height", 1.0)?);
                    LightKind::Rectangle { size: size * scale }
                }
            };
            if light.kind.size().is_some_and(|size| size.min_element() <= 0.0) {
                return Ok(None);
            }
            factor = if is_normalised { unit_area / light.area() as f32 } else { 1.0 };
            if inputs.file("texture:file")?.is_some() {
                self.imported.warn("the textures of rectangular lights were left out".into());
            }
        }
        if !is_distant {
            factor *= self.shape_light(&inputs, &mut light)?;
        }

        let (times, radiances) = inputs.radiance(if is_distant { 50_000.0 } else { 1.0 })?;
        light.intensity = radiances[0] * factor;
        let mut parameters = Vec::new();
        if times.len() > 1 {
            let values = radiances.iter().flat_map(|value| (value * factor).to_array()).collect();
            let seconds = prim.stage.timeline.seconds(&times);
            let keys = Keyframes::new(Interpolation::Linear, seconds, values, Some(3))?;
            let setter = match light.is_softbox() {
                true => Setter::Light(|light, values| light.intensity = Vec3::from_slice(values)),
                false => Setter::Intensity(Vec3::from_slice),
            };
            parameters.push((setter, vec![Input::Animated(Arc::new(keys))]));
        }
        Ok(Some(Content::Light(light, parameters)))
    }

    /// Gives it its cone and its profile. Returns what that multiplies its intensity by.
    fn shape_light(&mut self, inputs: &Inputs, light: &mut Light) -> Result<f32> {
        let outer_angle = inputs.number("shaping:cone:angle", 180.0)?.to_radians().max(0.0);
        let has_cone = outer_angle < if light.is_softbox() { FRAC_PI_2 } else { PI } - 1e-3;
        if inputs.number("shaping:focus", 0.0)? > 0.0 {
            self.imported.warn("the focus of lights was left out".into());
        }
        if let Some(path) = inputs.file("shaping:ies:file")? {
            let profile = files::fetch(self.resources, &path).and_then(|bytes| {
                light_profile_from_bytes(&path, &bytes, &|name| {
                    (self.resources)(&files::beside(&path, name))
                })
            });
            let warn =
                |error| self.imported.warn(format!("a light's profile was left out: {error}"));
            light.profile = profile.map_err(warn).ok().map(Arc::new);
        }
        let mut factor = 1.0;
        if let Some(profile) = &light.profile
            && inputs.number("shaping:ies:normalize", 0.0)? != 0.0
        {
            factor = 2.0 * TAU / profile.flux();
        }
        if light.is_softbox() && (has_cone || light.profile.is_some()) {
            self.imported.warn("flat lights with a cone or a profile became round ones".into());
            let area = light.area() as f32;
            (light.kind, light.radius) = (LightKind::Point, (area / PI).sqrt());
            (light.visibility, factor) = (crate::scene::Visibility::ALL, factor * area);
        }
        if has_cone {
            let softness = inputs.number("shaping:cone:softness", 0.0)?.clamp(0.0, 1.0);
            light.kind =
                LightKind::Spot { inner_angle: outer_angle * (1.0 - softness), outer_angle };
        }
        Ok(factor)
    }

    /// A glowing tube.
    pub fn cylinder_light(&mut self, prim: &Prim, global: DAffine3) -> Result<Content> {
        let inputs = Inputs(prim);
        let (radius, length) = (inputs.number("radius", 0.5)?, inputs.number("length", 1.0)?);
        let mut radiance = self.fixed_radiance(&inputs)?;
        if inputs.number("normalize", 0.0)? != 0.0 {
            let scale = global.matrix3.x_axis.length() * global.matrix3.y_axis.length();
            let area = TAU * radius * length * (scale / self.metres_per_unit.powi(2)) as f32;
            radiance *= if area > 0.0 { area.recip() } else { 0.0 };
        }
        let lamp = Material {
            name: prim.name().into(),
            one_sided_emission: true,
            ..Material::lamp(radiance)
        };
        let material = self.imported.scene.add_material(lamp)?;
        let parts = shapes::tube(radius, length).parts(|_| Some(material))?;
        let mesh = Mesh::new(parts.into_iter().map(|part| part.rest).collect())?;
        self.imported.scene.add_mesh(mesh).map(Content::mesh)
    }

    fn fixed_radiance(&mut self, inputs: &Inputs) -> Result<Vec3> {
        let (times, radiances) = inputs.radiance(1.0)?;
        if times.len() > 1 {
            self.stage.held.borrow_mut().insert(format!("the intensity of a {}", inputs.0.kind));
        }
        Ok(radiances[0])
    }

    /// Makes it the sky.
    pub fn dome_light(&mut self, prim: &Prim, global: DAffine3) -> Result<()> {
        let inputs = Inputs(prim);
        let mut sky = Environment::constant(self.fixed_radiance(&inputs)?);
        if let Some(path) = inputs.file("texture:file")? {
            let map =
                files::fetch(self.resources, &path).and_then(|bytes| images::environment(&bytes));
            match map.at(format_args!("the dome light's image '{path}' was left out")) {
                Ok(map) => {
                    let (map, rotation) = self.turned(prim, map, global)?;
                    sky = Environment { map: Some(map.into()), rotation, ..sky };
                }
                // Without its image it would light the scene by a strength that was not meant.
                Err(error) => {
                    self.imported.warn(error.to_string());
                    return Ok(());
                }
            }
            if prim
                .text(&inputs.name("texture:format"))?
                .is_some_and(|f| f != "latlong" && f != "automatic")
            {
                self.imported
                    .warn("the dome light's image is read as an equirectangular map".into());
            }
        }
        let before = self.imported.scene.environment();
        if before.map.is_none() && sky.map.is_none() {
            sky.radiance += before.radiance;
        } else if before.radiance != Vec3::ZERO {
            let is_replaced = before.map.is_none();
            self.imported
                .warn("of several dome lights, only the first with an image is used".into());
            if !is_replaced {
                return Ok(());
            }
        }
        self.imported.scene.set_environment(sky)
    }

    /// The map, and its turn about +Y. A tilted one is resampled.
    fn turned(
        &self,
        prim: &Prim,
        map: EnvironmentMap,
        global: DAffine3,
    ) -> Result<(EnvironmentMap, f32)> {
        let axes = global.matrix3.as_mat3();
        let axes =
            Mat3::from_cols_array_2d(&[0, 1, 2].map(|i| axes.col(i).normalize_or_zero().into()));
        let has_z_pole = match prim.text("poleAxis")?.as_deref() {
            Some("Y") => false,
            Some("Z") => true,
            _ if prim.kind == "DomeLight_1" => self.is_z_up,
            // The older kind's pole is its Y axis, but tools with Z up often mean an upright sky.
            _ => self.is_z_up && axes.z_axis.y > 0.999,
        };
        let pole = if has_z_pole { Mat3::from_rotation_x(FRAC_PI_2) } else { Mat3::IDENTITY };
        // The middle of a USD map is +Z.
        let to_world = axes * pole * Mat3::from_rotation_y(-FRAC_PI_2);
        if to_world.y_axis.y > 0.999_999 && to_world.determinant() > 0.0 {
            return Ok((map, f32::atan2(-to_world.x_axis.z, to_world.x_axis.x)));
        }
        let ([width, height], to_map) = (map.size(), to_world.transpose());
        let resampled = EnvironmentMap::from_fn(map.size(), |direction| {
            let direction = to_map * direction;
            let column = ((direction.z.atan2(direction.x) / TAU + 0.5) * width as f32) as u32;
            let row = (direction.y.clamp(-1.0, 1.0).acos() / PI * height as f32) as u32;
            map.pixels()[(row.min(height - 1) * width + column.min(width - 1)) as usize]
        });
        Ok((resampled, 0.0))
    }
}
