//! What the camera options do. Flags, scene files, the viewer and the browser's element all use this.

use glam::{DQuat, DVec2, DVec3, EulerRot};

use super::RenderOptions;
use crate::error::{Error, Result, require};
use crate::scene::{Camera, Outline, Projection, Scene};
use crate::settings::{Choice, ProjectionKind, View};

/// A ten-thousandth of a degree short of straight down, a camera still has a heading for the studio to
/// follow, and no picture shows the difference.
const STEEPEST: f64 = 89.9999;

/// What the `camera` option asks for.
enum Wanted<'a> {
    Own(&'a Camera),
    Framing,
    All,
}

impl RenderOptions {
    /// Whether they say where the camera is or looks.
    pub(crate) fn aims_camera(&self) -> bool {
        self.look_from.or(self.look_at).is_some()
    }

    /// Whether they say from which side the subject is seen.
    pub(crate) fn names_view(&self) -> bool {
        self.view.is_some() || self.azimuth.or(self.elevation).is_some()
    }

    /// Whether the camera is placed to show the scene's subject, and not by the file or the user.
    pub(crate) fn frames_subject(&self, scene: &Scene) -> bool {
        !self.aims_camera() && matches!(self.wanted(scene), Ok(Wanted::Framing))
    }

    /// Whether such a camera is fitted to the subject's outline. Stored checkpoints hold the default
    /// view, which is fitted to boxes.
    pub(crate) fn fits_outline(&self) -> bool {
        self.names_view()
            || self.padding.is_some()
            || self.two_point == Some(true)
            || self.projection.is_some_and(|kind| kind != ProjectionKind::Perspective)
    }

    /// Whether they ask for an image from each of a list of cameras.
    pub(crate) fn has_several_views(&self, scene: &Scene) -> bool {
        self.view.as_ref().is_some_and(|views| views.len() > 1)
            || matches!(self.wanted(scene), Ok(Wanted::All))
    }

    /// A camera of the file's that is named `auto` or `all` comes before what those words mean.
    fn wanted<'a>(&self, scene: &'a Scene) -> Result<Wanted<'a>> {
        let cameras = scene.cameras();
        let Some(name) = &self.camera else {
            let first = cameras.first().filter(|_| !self.names_view());
            return Ok(first.map_or(Wanted::Framing, Wanted::Own));
        };
        let word = name.to_lowercase();
        let by_name = cameras.iter().find(|camera| camera.name.to_lowercase() == word);
        match (by_name.or_else(|| cameras.get(word.parse::<usize>().ok()?)), word.as_str()) {
            (Some(camera), _) => Ok(Wanted::Own(camera)),
            (None, "auto") => Ok(Wanted::Framing),
            (None, "all") => {
                require!(
                    !cameras.is_empty(),
                    "--camera all needs cameras, and it has none; try --view front,left,top"
                );
                Ok(Wanted::All)
            }
            (None, _) => {
                let label = |(index, own): (usize, &Camera)| format!("{index} '{}'", own.name);
                let names: Vec<_> = cameras.iter().enumerate().map(label).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                Err(Error::Invalid(format!("there is no camera '{name}': it has {names}")))
            }
        }
    }

    /// The camera for a picture of this width over height: the scene's own, or else one that frames
    /// the scene, with the camera options applied. Of several, it is the first.
    pub(crate) fn camera_for(&self, scene: &Scene, aspect: f32) -> Result<Camera> {
        let fov = self.fov.map_or(Camera::FRAMING_FOV, f32::to_radians);
        let mut camera = match self.wanted(scene)? {
            Wanted::Own(camera) => camera.clone(),
            Wanted::All => scene.cameras()[0].clone(),
            Wanted::Framing => Camera::framing(scene, aspect, fov),
        };
        if !(self.frames_subject(scene) && self.fits_outline()) {
            return self.starting_from(camera, scene);
        }
        if self.projection == Some(ProjectionKind::Equirectangular) && scene.is_enclosed() {
            camera.position = scene.subject_bounds().centre();
        }
        self.refit(camera, &Outline::of(scene), aspect)
    }

    /// Each of the several views or of all the cameras, with its name. `first` is the first of them.
    pub(crate) fn every_camera(
        &self,
        first: &Camera,
        scene: &Scene,
        aspect: f32,
    ) -> Result<Option<Vec<Camera>>> {
        if !self.has_several_views(scene) {
            return Ok(None);
        }
        let Some(views) = &self.view else {
            let adjusted = |(index, own): (usize, &Camera)| {
                let camera = self.starting_from(own.clone(), scene);
                camera.map_err(|error| error.about(&format!("camera {index}")))
            };
            return scene
                .cameras()
                .iter()
                .enumerate()
                .map(adjusted)
                .collect::<Result<_>>()
                .map(Some);
        };
        let outline = Outline::of(scene);
        let fitted = |view: &View| {
            let camera = Camera { name: view.name().into(), ..first.clone() };
            Self { view: Some(vec![*view]), ..self.clone() }.refit(camera, &outline, aspect)
        };
        views.iter().map(fitted).collect::<Result<_>>().map(Some)
    }

    fn starting_from(&self, mut camera: Camera, scene: &Scene) -> Result<Camera> {
        if self.aims_camera() {
            // A view of one's own does not inherit the lens of the file's.
            camera = Camera { position: camera.position, ..Camera::default() };
        } else if camera.aperture_radius == 0.0 {
            // Stored checkpoints hold a pinhole's focus, which was on the whole scene.
            let has_lens = self.aperture.is_some_and(|radius| radius > 0.0);
            let middle = if has_lens { scene.subject_bounds() } else { scene.bounds() }.centre();
            // A pinhole's focus means nothing, and an aperture may now be given.
            camera.focus_distance =
                (camera.position.distance(middle) as f32).max(f32::MIN_POSITIVE);
        }
        self.adjust_camera(camera, || scene.subject_bounds().centre())
    }

    /// Turns the camera to the view that the options name, changes its lens as they say, and moves it
    /// until the outline fills the picture. An angle that they leave out is kept.
    pub(crate) fn refit(
        &self,
        mut camera: Camera,
        outline: &Outline,
        aspect: f32,
    ) -> Result<Camera> {
        if self.names_view() {
            let [azimuth, elevation] = match self.view.as_deref() {
                Some([first, ..]) => angles_of(*first),
                _ => camera.angles(),
            };
            let yaw = self.azimuth.unwrap_or(azimuth).to_radians();
            let pitch =
                -self.elevation.unwrap_or(elevation).clamp(-STEEPEST, STEEPEST).to_radians();
            camera.orientation = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0);
        }
        camera.motion.clear();
        let lens = self.adjust_camera(camera, || outline.bounds().centre())?;
        let fitted = lens.fitted_to(outline, aspect, self.padding.unwrap_or(Camera::USUAL_PADDING));
        // A height or a focus that is given wins over the fitted one.
        self.adjust_camera(fitted, || outline.bounds().centre())
    }

    /// Changes what the options set, and keeps the rest. A camera that is moved or turned is upright,
    /// and looks at and focuses on `target` unless they say otherwise.
    pub(crate) fn adjust_camera(
        &self,
        mut camera: Camera,
        target: impl FnOnce() -> DVec3,
    ) -> Result<Camera> {
        if self.aims_camera() {
            let from = self.look_from.map_or(camera.position, DVec3::from);
            let mut target = self.look_at.map_or_else(target, DVec3::from);
            // A panorama is often taken from the very middle, and needs nothing to look at.
            let is_panorama = self.projection == Some(ProjectionKind::Equirectangular);
            if is_panorama && self.look_at.is_none() && target.with_y(from.y) == from {
                target = from + DVec3::NEG_Z;
            }
            let Camera { position, orientation, focus_distance, .. } =
                Camera::looking(from, target)?;
            camera = Camera { position, orientation, focus_distance, motion: Vec::new(), ..camera };
        }
        camera.projection = self.projection_for(&camera)?;
        camera.shift = self.shift.map_or(camera.shift, |shift| DVec2::from(shift).as_vec2());
        camera.two_point = self.two_point.unwrap_or(camera.two_point);
        camera.aperture_radius = self.aperture.unwrap_or(camera.aperture_radius);
        camera.focus_distance = self.focus.unwrap_or(camera.focus_distance);
        camera.validate().map(|()| camera)
    }

    /// `projection` decides the kind, and `fov` or `orthographic` the extent of their own kind.
    fn projection_for(&self, camera: &Camera) -> Result<Projection> {
        let perspective =
            self.fov.map(|degrees| Projection::Perspective { fov: degrees.to_radians() });
        let parallel = self.orthographic.map(|height| Projection::Orthographic { height });
        require!(perspective.and(parallel).is_none(), "give either `fov` or `orthographic`");
        let fov = match camera.projection {
            Projection::Perspective { fov } => fov,
            _ => Camera::FRAMING_FOV,
        };
        Ok(match (self.projection, camera.projection) {
            (None, own) => perspective.or(parallel).unwrap_or(own),
            (Some(ProjectionKind::Perspective), _) => {
                perspective.unwrap_or(Projection::Perspective { fov })
            }
            (Some(ProjectionKind::Orthographic), own @ Projection::Orthographic { .. }) => {
                parallel.unwrap_or(own)
            }
            // What is looked at keeps its size.
            (Some(ProjectionKind::Orthographic), _) => {
                parallel.unwrap_or(Projection::Orthographic {
                    height: 2.0 * (fov / 2.0).tan() * camera.focus_distance,
                })
            }
            (Some(ProjectionKind::Equirectangular), _) => Projection::Equirectangular,
        })
    }
}

impl Camera {
    /// The azimuth and the elevation that it looks from, in degrees.
    pub(crate) fn angles(&self) -> [f64; 2] {
        let back = -self.forward();
        [back.x.atan2(back.z), back.y.atan2(back.x.hypot(back.z))].map(f64::to_degrees)
    }

    /// The image's size where no option gives one, if that is not the usual default.
    pub(crate) fn usual_size(&self) -> Option<[u32; 2]> {
        self.is_panorama().then_some([2048, 1024])
    }
}

/// The azimuth and the elevation, in degrees.
fn angles_of(view: View) -> [f64; 2] {
    // Along a cube's diagonal.
    let isometric = 0.5f64.sqrt().atan().to_degrees();
    match view {
        View::ThreeQuarter => {
            Camera { orientation: Camera::three_quarter(), ..Camera::default() }.angles()
        }
        View::Front => [0.0, 0.0],
        View::Back => [180.0, 0.0],
        View::Left => [-90.0, 0.0],
        View::Right => [90.0, 0.0],
        View::Top => [0.0, 90.0],
        View::Bottom => [0.0, -90.0],
        View::Iso => [45.0, isometric],
        View::IsoLeft => [-45.0, isometric],
        View::IsoBack => [-135.0, isometric],
    }
}
