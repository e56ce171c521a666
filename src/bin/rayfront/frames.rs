//! Numbered images of an animation or a turntable.

use std::f64::consts::TAU;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayfront::glam::{DAffine3, DQuat, DVec3};
use rayfront::{Camera, Geometry, Instance, Material, Scene, Shape};

use crate::output::tell;
use crate::staging::{Aim, Stage, Staging};
use crate::values;

const MAX_FRAMES: u32 = 100_000;
const TURNTABLE_SECONDS: f64 = 4.0;
/// How many moments the default view is fitted to.
const FRAMED_MOMENTS: u32 = 24;

#[derive(Clone, Copy)]
enum Count {
    WholeAnimation,
    Exactly(u32),
}

fn count(text: &str) -> Result<Count, String> {
    match text.trim().parse() {
        Ok(count @ 1..=MAX_FRAMES) => Ok(Count::Exactly(count)),
        _ if text.eq_ignore_ascii_case("all") => Ok(Count::WholeAnimation),
        _ => Err(format!("expected `all`, or a number from 1 to {MAX_FRAMES}")),
    }
}

/// Counted from 0.
fn span(text: &str) -> Result<Range<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match [first, last].map(|number| number.trim().parse()) {
        [Ok(first @ 1..), Ok(last)] if first <= last => Ok(first - 1..last),
        _ => Err("expected a frame's number, or the first and last as in 25-48; they count from 1"),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Frames")]
#[group(skip)]
#[command(group(clap::ArgGroup::new("sequence").args(["frames", "turntable"]).multiple(true)))]
pub struct Frames {
    /// Write numbered images, from `--at` on: OUT_0001 and so on, or in place of #### in OUT
    #[arg(long, value_name = "N|all", value_parser = count)]
    frames: Option<Count>,
    /// Only these of the frames
    #[arg(long, value_name = "N|A-B", value_parser = span, requires = "sequence")]
    frame: Option<Range<u32>>,
    /// Frames a second
    #[arg(long, value_name = "X", default_value_t = 24.0, value_parser = values::positive, requires = "sequence")]
    fps: f32,
    /// Circle the scene once over the frames [default: 4 seconds of them]
    #[arg(long)]
    turntable: bool,
}

pub struct Sequence {
    pub count: u32,
    pub chosen: Range<u32>,
    start: f64,
    fps: f64,
    /// The point that a turntable circles.
    pivot: Option<DVec3>,
    camera: Camera,
    sky_rotation: f32,
}

impl Frames {
    /// Where a frame goes, counting from 0. A still keeps the name that it was given.
    pub fn path(&self, output: &Path, frame: u32) -> PathBuf {
        if self.frames.is_none() && !self.turntable {
            return output.into();
        }
        let stem = output.file_stem().unwrap_or_default().to_string_lossy();
        let extension = output.extension().map(|end| format!(".{}", end.display()));
        let extension = extension.unwrap_or_default();
        let (before, after) = stem.rsplit_once('#').unwrap_or((&stem, ""));
        let (kept, number) = (before.trim_end_matches('#'), frame + 1);
        output.with_file_name(match stem.len() - kept.len() - after.len() {
            0 => format!("{stem}_{number:04}{extension}"),
            width => format!("{kept}{number:0width$}{after}{extension}"),
        })
    }

    /// None for a still.
    pub fn plan(&self, staging: &Staging, stage: &mut Stage) -> Result<Option<Sequence>> {
        let (fps, start) = (f64::from(self.fps), staging.reading.moment().unwrap_or(0.0));
        let count = match (self.frames, &stage.animation) {
            (None, _) if !self.turntable => return Ok(None),
            (None, _) => (TURNTABLE_SECONDS * fps).ceil(),
            (Some(Count::Exactly(count)), _) => count.into(),
            (Some(Count::WholeAnimation), animation) => {
                let animation = animation.as_ref().context("--frames all needs an animation")?;
                // Key times are f32, and may fall just short of a frame.
                ((animation.duration() - start).max(0.0) * fps + 1e-3).floor() + 1.0
            }
        };
        ensure!(count <= MAX_FRAMES.into(), "{count} frames are past the limit of {MAX_FRAMES}");
        if stage.animation.is_none() && !self.turntable {
            tell(
                "warning",
                &format!("{}: nothing moves in these frames; try --turntable", stage.name),
            );
        }
        let count = count as u32;
        let chosen = self.frame.clone().unwrap_or(0..count);
        ensure!(chosen.end <= count, "there is no frame {}: the last is {count}", chosen.end);
        let mut sequence = Sequence {
            count,
            chosen,
            start,
            fps,
            pivot: self.turntable.then(|| staging.target(&stage.scene)),
            camera: stage.camera.clone(),
            sky_rotation: stage.scene.environment().rotation,
        };
        if staging.aim(&stage.scene) == Aim::Framing {
            sequence.camera = staging.camera(&sequence.reach(stage)?, &stage.options)?;
        }
        Ok(Some(sequence))
    }
}

impl Sequence {
    /// Poses the scene and the camera.
    pub fn show(&self, frame: u32, staging: &Staging, stage: &mut Stage) -> Result<()> {
        self.pose(frame, stage)?;
        stage.notes.note("frame", frame + 1);
        stage.notes.note("fps", self.fps);
        stage.camera = match staging.aim(&stage.scene) {
            Aim::FilesCamera => staging.camera(&stage.scene, &stage.options)?,
            _ => self.camera.clone(),
        };
        let Some(pivot) = self.pivot else { return Ok(()) };
        let turn = DQuat::from_rotation_y(self.angle(frame));
        stage.camera.position = pivot + turn * (stage.camera.position - pivot);
        stage.camera.orientation = turn * stage.camera.orientation;
        if stage.is_in_studio {
            // Its lamps are placed for the camera.
            let mut sky = stage.scene.environment().clone();
            sky.rotation = self.sky_rotation + self.angle(frame) as f32;
            stage.scene.set_environment(sky)?;
        }
        Ok(())
    }

    fn angle(&self, frame: u32) -> f64 {
        TAU * f64::from(frame) / f64::from(self.count)
    }

    fn pose(&self, frame: u32, stage: &mut Stage) -> Result<()> {
        let Some(animation) = &stage.animation else { return Ok(()) };
        Ok(animation.pose(&mut stage.scene, self.start + f64::from(frame) / self.fps)?)
    }

    /// A box for each of some moments, where the scene is as the first frame's camera would see it.
    fn reach(&self, stage: &mut Stage) -> Result<Scene> {
        let mut boxes = Scene::new();
        let material = boxes.add_material(Material::default())?;
        let last = self.count - 1;
        for frame in (0..last).step_by(self.count.div_ceil(FRAMED_MOMENTS) as usize).chain([last]) {
            self.pose(frame, stage)?;
            let bounds = stage.scene.bounds();
            if bounds.size() == DVec3::ZERO {
                continue;
            }
            let size = bounds.size().max(DVec3::splat(bounds.size().length() * 1e-6)).as_vec3();
            let turned = self.pivot.map_or(DAffine3::IDENTITY, |pivot| {
                let back = DQuat::from_rotation_y(-self.angle(frame));
                DAffine3::from_rotation_translation(back, pivot - back * pivot)
            });
            let transform = turned * DAffine3::from_translation(bounds.centre());
            boxes.add_instance(Instance::new(
                Geometry::Shape(Shape::Box { size }, material),
                transform,
            ))?;
        }
        Ok(boxes)
    }
}
