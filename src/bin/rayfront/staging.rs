//! From a file and flags to a lit scene and a camera.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use rayfront::glam::DVec3;
use rayfront::import::{self, Animation, Imported, RenderOptions, Sky, SkySource};
use rayfront::{Camera, LightKind, Projection, Recipe, Scene};

use crate::reading::Reading;
use crate::values::{self, SkyName};

#[derive(Args)]
pub struct Staging {
    /// A model, or a .toml scene file [default: the built-in demo]
    scene: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    lighting: Lighting,
}

pub struct Stage {
    /// For messages.
    pub name: String,
    pub scene: Scene,
    pub camera: Camera,
    /// What the file asks for, at the size chosen.
    pub options: RenderOptions,
    pub load_time: Duration,
    pub animation: Option<Animation>,
    pub is_in_studio: bool,
    /// What tells the scene from others.
    pub notes: Recipe,
}

/// What decides where the camera is.
#[derive(PartialEq)]
pub enum Aim {
    Flags,
    FilesCamera,
    Framing,
}

impl Staging {
    pub fn is_demo(&self) -> bool {
        self.scene.is_none()
    }

    /// A `size` overrides the file's.
    pub fn stage(&self, size: Option<[u32; 2]>) -> Result<Stage> {
        let start = Instant::now();
        let (name, mut imported) = match &self.scene {
            Some(path) => (path.display().to_string(), self.reading.load(path)?.0),
            None => ("the demo".into(), Imported::demo()),
        };
        imported.render.size = size.or(imported.render.size);
        let camera =
            self.camera(&imported.scene, &imported.render).with_context(|| name.clone())?;
        let sky = self.lighting.sky(&imported, &camera)?;
        let mut scene = imported.scene;
        scene.set_environment(sky.environment())?;
        self.lighting.soften(&mut scene)?;
        if self.lighting.ground {
            scene.add_ground().with_context(|| name.clone())?;
        }
        let mut notes = Recipe::default();
        notes.note("scene", format_args!("{:08x}", imported.digest));
        self.reading.note(&mut notes);
        self.lighting.note(&scene, &mut notes);
        Ok(Stage {
            notes,
            name,
            scene,
            camera,
            options: imported.render,
            load_time: start.elapsed(),
            animation: imported.animation,
            is_in_studio: *sky.source() == SkySource::Studio,
        })
    }

    pub fn camera(&self, scene: &Scene, options: &RenderOptions) -> Result<Camera> {
        let [width, height] = options.settings(scene).size;
        self.view.camera(scene, width as f32 / height as f32)
    }

    pub fn aim(&self, scene: &Scene) -> Aim {
        match (self.view.look_from.or(self.view.look_at), scene.cameras()) {
            (Some(_), _) => Aim::Flags,
            (None, []) => Aim::Framing,
            _ => Aim::FilesCamera,
        }
    }

    /// The point of interest.
    pub fn target(&self, scene: &Scene) -> DVec3 {
        self.view.look_at.unwrap_or_else(|| scene.bounds().centre())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Camera")]
struct View {
    /// One of the file's cameras [default: the first, else a view that frames the scene]
    #[arg(long, value_name = "NAME|INDEX", conflicts_with_all = ["look_from", "look_at"])]
    camera: Option<String>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    look_from: Option<DVec3>,
    /// What it looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::opening_angle)]
    fov: Option<f32>,
    /// Parallel rays, with a view this many metres high
    #[arg(long, value_name = "HEIGHT", value_parser = values::positive, conflicts_with = "fov")]
    orthographic: Option<f32>,
    /// The radius of the lens, for depth of field
    #[arg(long, value_name = "METRES", value_parser = values::not_negative)]
    aperture: Option<f32>,
    /// The distance that is sharp [default: that of what is looked at]
    #[arg(long, value_name = "METRES", value_parser = values::positive)]
    focus: Option<f32>,
}

impl View {
    fn camera(&self, scene: &Scene, aspect: f32) -> Result<Camera> {
        let framing = || Camera::framing(scene, aspect, self.fov.unwrap_or(Camera::FRAMING_FOV));
        let mut camera = match &self.camera {
            Some(wanted) => find_camera(scene.cameras(), wanted)?.clone(),
            None => scene.cameras().first().cloned().unwrap_or_else(framing),
        };
        let middle = scene.bounds().centre();
        if self.look_from.is_some() || self.look_at.is_some() {
            camera = Camera::looking(
                self.look_from.unwrap_or(camera.position),
                self.look_at.unwrap_or(middle),
            )?;
        } else if camera.aperture_radius == 0.0 {
            camera.focus_distance =
                (camera.position.distance(middle) as f32).max(f32::MIN_POSITIVE);
        }
        camera.projection = match (self.fov, self.orthographic) {
            (Some(fov), _) => Projection::Perspective { fov },
            (_, Some(height)) => Projection::Orthographic { height },
            _ => camera.projection,
        };
        camera.aperture_radius = self.aperture.unwrap_or(camera.aperture_radius);
        camera.focus_distance = self.focus.unwrap_or(camera.focus_distance);
        Ok(camera)
    }
}

fn find_camera<'a>(cameras: &'a [Camera], wanted: &str) -> Result<&'a Camera> {
    let by_name = cameras.iter().find(|camera| camera.name.to_lowercase() == wanted.to_lowercase());
    by_name.or_else(|| cameras.get(wanted.parse::<usize>().ok()?)).with_context(|| {
        let names: Vec<_> = cameras
            .iter()
            .enumerate()
            .map(|(index, camera)| format!("{index} '{}'", camera.name))
            .collect();
        format!(
            "there is no camera '{wanted}': it has {}",
            if names.is_empty() { "none".into() } else { names.join(", ") }
        )
    })
}

#[derive(Args)]
#[command(next_help_heading = "Lighting")]
struct Lighting {
    /// An .hdr or .exr map, a constant radiance, `studio` or `sky` [default: the studio, unless the
    /// file has a camera and lamps of its own]
    #[arg(long, value_name = "FILE|R,G,B|studio|sky", value_parser = values::sky)]
    env: Option<SkyName>,
    /// Multiplies the environment
    #[arg(long, value_name = "X", value_parser = values::not_negative)]
    env_strength: Option<f32>,
    /// Turns the environment counter-clockwise, seen from above
    #[arg(long, value_name = "DEGREES", value_parser = values::number, allow_negative_numbers = true)]
    env_rotation: Option<f64>,
    /// Where the sun of `--env sky` is, in degrees; the azimuth runs from +Z to +X [default: 35,-25]
    #[arg(long, value_name = "ELEVATION,AZIMUTH", value_parser = values::sun_position)]
    sun: Option<[f32; 2]>,
    /// Gives the file's point and spot lights this radius, for soft shadows
    #[arg(long, value_name = "METRES", value_parser = values::not_negative)]
    light_radius: Option<f32>,
    /// Gives the file's directional lights this angular diameter; the sun's is 0.53
    #[arg(long, value_name = "DEGREES", value_parser = values::opening_angle)]
    light_angle: Option<f32>,
    /// Stand the model on a ground that shows only its shadows
    #[arg(long, help_heading = "Compositing")]
    ground: bool,
}

impl Lighting {
    fn note(&self, scene: &Scene, notes: &mut Recipe) {
        let map = scene.environment().map.as_ref();
        let digest = || crc32fast::hash(bytemuck::cast_slice(map.map_or(&[], |map| map.pixels())));
        match &self.env {
            Some(SkyName::Studio) => notes.note("env", "studio"),
            Some(SkyName::Daylight) => notes.note("env", "sky"),
            Some(SkyName::Constant(radiance)) => notes.note("env", radiance),
            Some(SkyName::Map(_)) => notes.note("env", format_args!("{:08x}", digest())),
            None => {}
        }
        let degrees = |angle: f32| format!("{:.3}", angle.to_degrees());
        self.env_strength.inspect(|strength| notes.note("env-strength", strength));
        self.env_rotation.inspect(|turn| notes.note("env-rotation", turn));
        self.sun.inspect(|sun| notes.note("sun", sun.map(degrees).join(",")));
        self.light_radius.inspect(|radius| notes.note("light-radius", radius));
        self.light_angle.inspect(|&angle| notes.note("light-angle", degrees(angle)));
        self.ground.then(|| notes.note("ground", "yes"));
    }

    fn soften(&self, scene: &mut Scene) -> Result<()> {
        let lights: Vec<_> = scene.lights().map(|(id, light)| (id, light.clone())).collect();
        for (id, mut light) in lights {
            let is_sun = light.kind == LightKind::Directional;
            let radius =
                if is_sun { self.light_angle.map(|angle| angle / 2.0) } else { self.light_radius };
            light.radius = radius.unwrap_or(light.radius);
            scene.set_light(id, light)?;
        }
        Ok(())
    }

    fn sky(&self, imported: &Imported, camera: &Camera) -> Result<Sky> {
        let mut sky = match self.env.as_ref().or(self.sun.and(Some(&SkyName::Daylight))) {
            None => imported.sky(camera),
            Some(SkyName::Studio) => Sky::studio(camera),
            Some(SkyName::Constant(radiance)) => Sky::constant(*radiance),
            Some(SkyName::Map(path)) => {
                Sky::map(&path.to_string_lossy(), import::load_environment(path)?)
            }
            Some(SkyName::Daylight) => Sky::daylight(self.sun.unwrap_or(Sky::MORNING_SUN))?,
        };
        sky.strength = self.env_strength.unwrap_or(sky.strength);
        sky.rotation = self.env_rotation.map_or(sky.rotation, |turn| turn.to_radians() as f32);
        Ok(sky)
    }
}
