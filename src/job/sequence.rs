//! The frames of an animation or a turntable, or the views of a still. They are counted from 1.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3};

use super::FrameState;
use super::views::Views;
use crate::error::{Error, Result, require};
use crate::image::Metadata;
use crate::options::{FrameCount, MAX_FRAMES};
use crate::scene::{Camera, Geometry, Instance, MAX_MOTION_STEPS, Material, Outline, Scene, Shape};

const USUAL_FPS: f32 = 24.0;
const TURNTABLE_SECONDS: f64 = 4.0;
/// In radians. A camera takes the chord of each such step, which is 0.005% nearer to the pivot.
const ORBIT_STEP: f64 = 0.02;
/// How many moments the default view is fitted to.
const FRAMED_MOMENTS: u32 = 24;

#[derive(Clone, Debug)]
pub(super) struct Sequence {
    pub count: u32,
    chosen: RangeInclusive<u32>,
    start: f64,
    pub fps: f64,
    /// The point that a turntable circles.
    pivot: Option<DVec3>,
    /// None if it is one of the scene's, which may be animated.
    camera: Option<Camera>,
    /// The studio's rotation in the first frame. Its lamps are placed for the camera, so they turn
    /// with it.
    studio_rotation: Option<f32>,
    /// If there are any, the frames are these, and no time passes between them.
    views: Option<Views>,
}

impl Sequence {
    pub fn of_views(views: Views, FrameState { options, .. }: &FrameState) -> Result<Self> {
        require!(
            options.frames.is_none() && options.turntable != Some(true),
            "--frames and --turntable take one view: give --view or --camera a single name"
        );
        let count = views.names().len() as u32;
        let sequence = Self {
            count,
            chosen: options.frame.clone().unwrap_or(1..=count),
            start: 0.0,
            fps: USUAL_FPS.into(),
            pivot: None,
            camera: None,
            studio_rotation: None,
            views: Some(views),
        };
        sequence.check(*sequence.chosen.end()).map(|()| sequence)
    }

    /// None for a still.
    pub fn plan(
        state: &mut FrameState,
        is_in_studio: bool,
        has_fixed_camera: bool,
    ) -> Result<Option<Self>> {
        let FrameState { scene, camera, options, animation } = &*state;
        let fps = f64::from(options.fps.unwrap_or(USUAL_FPS));
        let (start, is_turntable) =
            (options.moment().unwrap_or(0.0), options.turntable == Some(true));
        let count = match (options.frames, animation) {
            (None, _) if !is_turntable => return Ok(None),
            (None, _) => (TURNTABLE_SECONDS * fps).ceil(),
            (Some(FrameCount::Exactly(count)), _) => count.into(),
            (Some(FrameCount::All), Some(animation)) => {
                // Key times are f32, and may fall just short of a frame.
                ((animation.duration() - start).max(0.0) * fps + 1e-3).floor() + 1.0
            }
            (Some(FrameCount::All), None) => {
                return Err(Error::Invalid("--frames all needs an animation".into()));
            }
        };
        require!(count <= MAX_FRAMES.into(), "{count} frames are past the limit of {MAX_FRAMES}");
        let count = count as u32;
        let is_fixed = has_fixed_camera || options.aims_camera();
        let is_framed = !is_fixed && options.frames_subject(scene);
        let target =
            || options.look_at.map_or_else(|| scene.subject_bounds().centre(), DVec3::from);
        let mut sequence = Self {
            count,
            chosen: options.frame.clone().unwrap_or(1..=count),
            start,
            fps,
            pivot: is_turntable.then(target),
            camera: is_fixed.then(|| camera.clone()),
            studio_rotation: is_in_studio.then(|| scene.environment().rotation),
            views: None,
        };
        sequence.check(*sequence.chosen.end())?;
        if is_framed && options.fits_outline() {
            let (first, outline) = (camera.clone(), sequence.swept_outline(state)?);
            sequence.camera = Some(state.options.refit(first, &outline, state.aspect())?);
        } else if is_framed {
            let boxes = sequence.swept_boxes(state)?;
            sequence.camera = Some(state.options.camera_for(&boxes, state.aspect())?);
        }
        Ok(Some(sequence))
    }

    pub fn chosen(&self) -> RangeInclusive<u32> {
        self.chosen.clone()
    }

    pub fn is_turntable(&self) -> bool {
        self.pivot.is_some()
    }

    pub fn views(&self) -> Option<&Views> {
        self.views.as_ref()
    }

    /// Where a frame goes.
    pub fn path(&self, path: &Path, frame: u32) -> PathBuf {
        match &self.views {
            Some(views) => labelled(path, |_| views.names()[frame as usize - 1].into()),
            None => numbered(path, frame),
        }
    }

    pub fn note(&self, frame: u32, metadata: &mut Metadata) {
        if let Some(views) = &self.views {
            // The others decide the exposure, so a file from another list of views is not this one.
            metadata.note("views", views.names().join(","));
            return metadata.note("view", views.names()[frame as usize - 1]);
        }
        metadata.note("frame", frame);
        metadata.note("fps", self.fps);
    }

    /// Poses the scene and the camera.
    pub fn show(&self, frame: u32, state: &mut FrameState) -> Result<()> {
        self.check(frame)?;
        if let Some(views) = &self.views {
            return views.show(frame, state);
        }
        let shutter = state.options.shutter_time();
        self.pose(frame, shutter, state)?;
        state.camera = match &self.camera {
            Some(camera) => camera.clone(),
            None => state.options.camera_for(&state.scene, state.aspect())?,
        };
        let (Some(pivot), FrameState { scene, camera, .. }) = (self.pivot, state) else {
            return Ok(());
        };
        camera.motion = circling(camera, pivot, self.angle(2) * self.fps * shutter);
        let turn = DQuat::from_rotation_y(self.angle(frame));
        camera.position = pivot + turn * (camera.position - pivot);
        camera.orientation = turn * camera.orientation;
        if let Some(rotation) = self.studio_rotation {
            let mut studio = scene.environment().clone();
            studio.rotation = rotation + self.angle(frame) as f32;
            scene.set_environment(studio)?;
        }
        Ok(())
    }

    fn check(&self, frame: u32) -> Result<()> {
        let count = self.count;
        require!((1..=count).contains(&frame), "there is no frame {frame}: the last is {count}");
        Ok(())
    }

    fn angle(&self, frame: u32) -> f64 {
        TAU * f64::from(frame - 1) / f64::from(self.count)
    }

    fn pose(&self, frame: u32, shutter: f64, state: &mut FrameState) -> Result<()> {
        let FrameState { scene, animation, .. } = state;
        let seconds = self.start + f64::from(frame - 1) / self.fps;
        let Some(animation) = animation else { return Ok(()) };
        scene.edit_whole(|scene| animation.pose_blurred(scene, seconds, shutter))
    }

    /// The frames that a view is fitted to.
    fn framed_moments(&self) -> impl Iterator<Item = u32> {
        (1..self.count).step_by(self.count.div_ceil(FRAMED_MOMENTS) as usize).chain([self.count])
    }

    /// Places the scene of a frame as the first frame's camera would see it.
    fn turning_back(&self, frame: u32) -> DAffine3 {
        self.pivot.map_or(DAffine3::IDENTITY, |pivot| turning(pivot, -self.angle(frame)))
    }

    fn swept_outline(&self, state: &mut FrameState) -> Result<Outline> {
        let unmoving = state.animation.is_none().then(|| Outline::of(&state.scene));
        let moments = self.framed_moments().map(|frame| {
            self.pose(frame, 0.0, state)?;
            let outline = unmoving.clone().unwrap_or_else(|| Outline::of(&state.scene));
            Ok((outline, self.turning_back(frame)))
        });
        Ok(Outline::union_of(&moments.collect::<Result<Vec<_>>>()?))
    }

    /// The scene's bounds at some moments, each placed as the first frame's camera would see it.
    fn swept_boxes(&self, state: &mut FrameState) -> Result<Scene> {
        let mut boxes = Scene::new();
        let material = boxes.add_material(Material::default())?;
        for frame in self.framed_moments() {
            self.pose(frame, 0.0, state)?;
            let bounds = state.scene.subject_bounds();
            if bounds.size() == DVec3::ZERO {
                continue;
            }
            let size = bounds.size().max(DVec3::splat(bounds.size().length() * 1e-6)).as_vec3();
            let transform = self.turning_back(frame) * DAffine3::from_translation(bounds.centre());
            let geometry = Geometry::Shape(Shape::Box { size }, material);
            boxes.add_instance(Instance::new(geometry, transform))?;
        }
        Ok(boxes)
    }
}

/// About the vertical through the pivot.
fn turning(pivot: DVec3, angle: f64) -> DAffine3 {
    let turn = DQuat::from_rotation_y(angle);
    DAffine3::from_rotation_translation(turn, pivot - turn * pivot)
}

/// The camera's own motion, while it also circles the pivot by this angle.
fn circling(camera: &Camera, pivot: DVec3, angle: f64) -> Vec<DAffine3> {
    if angle == 0.0 {
        return camera.motion.clone();
    }
    let steps =
        ((angle / ORBIT_STEP).ceil() as usize).clamp(camera.motion.len().max(1), MAX_MOTION_STEPS);
    let step = |step: usize| {
        let time = step as f64 / steps as f64;
        camera.pose().inverse() * turning(pivot, angle * time) * camera.pose_at(time)
    };
    (1..=steps).map(step).collect()
}

pub(super) fn numbered(path: &Path, number: u32) -> PathBuf {
    labelled(path, |width| format!("{number:0width$}"))
}

/// The label goes in place of the name's last run of `#`, or else after the name. It is told how many
/// digits that leaves for a number.
fn labelled(path: &Path, label: impl FnOnce(usize) -> String) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().map(|end| format!(".{}", end.display())).unwrap_or_default();
    let (before, after) = stem.rsplit_once('#').unwrap_or((&stem, ""));
    let kept = before.trim_end_matches('#');
    path.with_file_name(match stem.len() - kept.len() - after.len() {
        0 => format!("{stem}_{}{extension}", label(4)),
        width => format!("{kept}{}{after}{extension}", label(width)),
    })
}
