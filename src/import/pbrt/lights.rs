//! Light sources, and the sky that the infinite ones add up to.

use std::f32::consts::{FRAC_2_PI, PI, TAU};

use glam::{DAffine3, DVec3, Mat3, Vec2, Vec3};

use super::SceneBuilder;
use super::syntax::Parameters;
use super::textures::ImageTexture;
use crate::error::Result;
use crate::import::text::quoted;
use crate::import::{At, files, images, invalid, radiance};
use crate::math::srgb_to_linear;
use crate::scene::{Environment, EnvironmentMap, Light, LightKind};

#[derive(Clone)]
pub(super) struct AreaLight {
    pub radiance: Vec3,
    pub map: Option<ImageTexture>,
    pub is_two_sided: bool,
    /// If given, the radiance is scaled to give this much from each shape.
    pub power: Option<f32>,
}

#[derive(Default)]
pub(super) struct InfiniteLights {
    constant: Vec3,
    mapped: Vec<MappedLight>,
}

struct MappedLight {
    map: EnvironmentMap,
    scale: Vec3,
    into_light: Mat3,
}

impl SceneBuilder<'_> {
    pub fn area_light(&mut self, given: &Parameters) -> Result<AreaLight> {
        Ok(AreaLight {
            radiance: self.emission(given, "L")?,
            map: given.word("filename").and_then(|path| self.plain_map(path)),
            is_two_sided: given.flag_or("twosided", false),
            power: given.number("power").filter(|&power| power > 0.0),
        })
    }

    pub fn add_light(&mut self, kind: &str, given: &Parameters, transform: DAffine3) -> Result<()> {
        let from = given.point_or("from", DVec3::ZERO);
        let direction = transform.transform_vector3(given.point_or("to", DVec3::Z) - from);
        let direction = direction.normalize_or_zero().as_vec3();
        let power = given.number("power").filter(|&power| power > 0.0);
        let point_light = |intensity: Vec3, solid_angle: f32| {
            let share = power.map_or(1.0, |power| power / solid_angle);
            Light::point(transform.transform_point3(from), intensity * share)
        };
        let light = match kind {
            "point" => point_light(self.emission(given, "I")?, 4.0 * PI),
            "goniometric" => {
                self.warn("'goniometric' lights are replaced by point lights".into());
                point_light(self.emission(given, "I")?, 4.0 * PI)
            }
            "spot" | "projection" => {
                if kind == "projection" {
                    self.warn("'projection' lights are replaced by spot lights".into());
                }
                let cone =
                    given.number("fov").map_or(given.number_or("coneangle", 30.0), |f| f / 2.0);
                let [inner_angle, outer_angle] =
                    [cone - given.number_or("conedeltaangle", 5.0), cone]
                        .map(|degrees| degrees.clamp(0.0, 180.0).to_radians());
                let solid_angle = PI * (2.0 - inner_angle.cos() - outer_angle.cos());
                let kind = LightKind::Spot { inner_angle, outer_angle };
                Light { kind, direction, ..point_light(self.emission(given, "I")?, solid_angle) }
            }
            "distant" => {
                let scale = given.number("illuminance").filter(|&lux| lux > 0.0).unwrap_or(1.0);
                Light::directional(direction, self.emission(given, "L")? * scale)
            }
            "infinite" => return self.add_infinite_light(given, transform),
            _ => return Err(invalid(format!("{} is not a kind of light", quoted(kind)))),
        };
        self.imported.scene.add_light(Light { name: kind.into(), ..light }).map(drop)
    }

    fn add_infinite_light(&mut self, given: &Parameters, transform: DAffine3) -> Result<()> {
        let mut scale = self.emission(given, "L")?;
        let path = given.word("filename|mapname").filter(|path| !path.is_empty());
        let map = path.and_then(|path| {
            let read = files::fetch(self.resources, path).and_then(|bytes| sky_map(&bytes));
            read.at(format_args!("the sky '{path}' was replaced by a plain one"))
                .map_err(|error| self.warn(error.to_string()))
                .ok()
        });
        let into_light = transform.matrix3.inverse().as_mat3();
        let light = map.map(|map| MappedLight { map, scale: Vec3::ONE, into_light });
        if let Some(lux) = given.number("illuminance").filter(|&lux| lux > 0.0) {
            scale *= lux / light.as_ref().map_or(PI, MappedLight::illuminance).max(1e-12);
        }
        match light {
            Some(light) => self.infinite_lights.mapped.push(MappedLight { scale, ..light }),
            None => self.infinite_lights.constant += scale,
        }
        crate::import::limits::SKY_MAPS.check(self.infinite_lights.mapped.len())
    }
}

fn sky_map(bytes: &[u8]) -> Result<EnvironmentMap> {
    if let Some(decode) = radiance::decoder_for(bytes) {
        return decode(bytes);
    }
    let image = images::decode(bytes)?;
    let linear = |byte: u8| srgb_to_linear(f32::from(byte) / 255.0);
    let pixels = image.pixels().map(|pixel| [pixel[0], pixel[1], pixel[2]].map(linear).into());
    EnvironmentMap::new(image.dimensions().into(), pixels.collect())
}

impl InfiniteLights {
    pub fn environment(&self) -> Environment {
        let Some(height) = self.mapped.iter().map(|light| light.map.size()[1]).max() else {
            return Environment::constant(self.constant);
        };
        let height = height.clamp(16, 4096);
        Environment::from_map(EnvironmentMap::from_fn([2 * height, height], |direction| {
            let local = |light: &MappedLight| (light.into_light * direction).normalize_or(Vec3::Z);
            let maps: Vec3 = self.mapped.iter().map(|l| l.scale * l.radiance(local(l))).sum();
            (self.constant + maps).min(Vec3::splat(1e18))
        }))
    }
}

impl MappedLight {
    /// A square map is version 4's octahedron; any other is version 3's, with +Z at the top.
    fn radiance(&self, direction: Vec3) -> Vec3 {
        let [width, height] = self.map.size().map(|side| side as i32);
        let at = if width == height { equal_area_square(direction) } else { polar(direction) };
        let at = at * Vec2::new(width as f32, height as f32) - 0.5;
        let texel = |step_x: i32, step_y: i32| {
            let (x, y) = (at.x.floor() as i32 + step_x, at.y.floor() as i32 + step_y);
            let x = if width == height { x.clamp(0, width - 1) } else { x.rem_euclid(width) };
            self.map.pixels()[(y.clamp(0, height - 1) * width + x) as usize]
        };
        let share = at - at.floor();
        texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
    }

    /// On a surface that faces +Z.
    fn illuminance(&self) -> f32 {
        const STEPS: u32 = 512;
        let sample = |index: u32| {
            let [u, v] = [index % STEPS, index / STEPS].map(|i| (i as f32 + 0.5) / STEPS as f32);
            let direction = (Vec2::from_angle(u * TAU) * v.sqrt()).extend((1.0 - v).sqrt());
            f64::from(crate::math::luminance(self.radiance(direction)))
        };
        PI * ((0..STEPS * STEPS).map(sample).sum::<f64>() / f64::from(STEPS * STEPS)) as f32
    }
}

fn polar(direction: Vec3) -> Vec2 {
    let turn = (direction.y.atan2(direction.x) / TAU).rem_euclid(1.0);
    Vec2::new(turn, direction.z.clamp(-1.0, 1.0).acos() / PI)
}

/// Clarberg's (2008) equal-area octahedral map.
fn equal_area_square(direction: Vec3) -> Vec2 {
    let radius = (1.0 - direction.z.abs()).max(0.0).sqrt();
    let v = radius * direction.y.abs().atan2(direction.x.abs()) * FRAC_2_PI;
    let upper = Vec2::new(radius - v, v);
    let folded = if direction.z < 0.0 { 1.0 - Vec2::new(upper.y, upper.x) } else { upper };
    folded.copysign(direction.truncate()) * 0.5 + 0.5
}
