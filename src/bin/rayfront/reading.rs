//! The flags that choose what a file shows.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rayfront::Recipe;
use rayfront::import::{self, Imported, Up};

use crate::output::tell;
use crate::values;

#[derive(Clone, Copy, ValueEnum)]
enum Axis {
    Y,
    Z,
}

#[derive(Args)]
#[command(next_help_heading = "File")]
pub struct Reading {
    /// The axis that points up in an OBJ, PLY or STL file
    #[arg(long, value_enum, default_value = "y", ignore_case = true)]
    up: Axis,
    /// Which of a glTF file's scenes to show
    #[arg(long = "scene", value_name = "NAME|INDEX")]
    chosen_scene: Option<String>,
    /// The material variant to show
    #[arg(long, value_name = "NAME|INDEX")]
    variant: Option<String>,
    /// Apply baked occlusion textures on top of the occlusion that is traced
    #[arg(long)]
    occlusion_maps: bool,
    /// The one animation clip to play [default: the first, and all that move other things]
    #[arg(long, value_name = "NAME|INDEX")]
    animation: Option<String>,
    /// Pose the animation at this time [default: the rest pose]
    #[arg(long, value_name = "SECONDS", value_parser = values::moment)]
    at: Option<f64>,
}

impl Reading {
    /// Reads a scene, poses it and shows its warnings. Returns the time that it took, too.
    pub fn load(&self, path: &Path) -> Result<(Imported, Duration)> {
        let start = Instant::now();
        let mut imported = import::load(path, &self.options())?;
        match (&imported.animation, self.moment()) {
            (Some(animation), Some(seconds)) => {
                let posed = animation.pose(&mut imported.scene, seconds);
                posed.with_context(|| path.display().to_string())?
            }
            (None, Some(_)) => imported.warnings.push("nothing in it is animated".into()),
            _ => {}
        }
        for warning in &imported.warnings {
            tell("warning", &format!("{}: {warning}", path.display()));
        }
        Ok((imported, start.elapsed()))
    }

    /// None for the rest pose.
    pub fn moment(&self) -> Option<f64> {
        self.at.or(self.animation.as_ref().map(|_| 0.0))
    }

    pub fn note(&self, notes: &mut Recipe) {
        matches!(self.up, Axis::Z).then(|| notes.note("up", "z"));
        self.chosen_scene.as_ref().inspect(|name| notes.note("gltf-scene", name));
        self.variant.as_ref().inspect(|name| notes.note("variant", name));
        self.occlusion_maps.then(|| notes.note("occlusion-maps", "yes"));
        self.animation.as_ref().inspect(|name| notes.note("animation", name));
        self.at.inspect(|seconds| notes.note("at", seconds));
    }

    pub fn options(&self) -> import::Options {
        let mut options = import::Options::default();
        options.up = match self.up {
            Axis::Y => Up::Y,
            Axis::Z => Up::Z,
        };
        options.scene = self.chosen_scene.clone();
        options.variant = self.variant.clone();
        options.occlusion_maps = self.occlusion_maps;
        options.clip = self.animation.clone();
        options
    }
}
