//! Viewpoints.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec2};

use super::Scene;
use crate::error::{Result, require};
use crate::math::Bounds;

/// From the subject towards the default view.
const THREE_QUARTER: DVec3 = DVec3::new(0.55, 0.36, 1.0);
/// In degrees. Towards straight up or down, the shift that two-point perspective needs has no bound.
const STEEPEST_TWO_POINT: f64 = 85.0;
/// In heights of the frame. Much further, an f32 would no longer tell the pixels apart.
pub(crate) const MAX_SHIFT: f32 = 10.0;

/// How a [`Camera`] maps the world to the image. The image's size sets the horizontal extent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Rays fan out from the lens.
    Perspective {
        /// The vertical field of view, in radians.
        fov: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The height of the view, in metres.
        height: f32,
    },
    /// An upright panorama of every direction, whose centre column is the way that the camera faces.
    /// It has no shift and no depth of field.
    Equirectangular,
}

/// A viewpoint. It looks down its own -Z, with +Y up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// A label for people.
    pub name: String,
    /// The centre of the lens.
    pub position: DVec3,
    /// From the camera's axes to the world's.
    pub orientation: DQuat,
    /// Perspective, orthographic or a panorama.
    pub projection: Projection,
    /// Slides the frame right and up by these fractions of its height, without turning the camera.
    pub shift: Vec2,
    /// A pixel's width over its height, which is fy / fx of a calibrated camera. A panorama ignores
    /// it and `skew`.
    pub pixel_aspect: f32,
    /// Leans the picture: a point moves right by this many pixels for each that it lies below the
    /// optical axis. It is s / fy of a calibrated camera.
    pub skew: f32,
    /// Whether a perspective view keeps verticals vertical. The picture is then taken with a level
    /// camera, whose frame is shifted so that what this one looks at stays in the middle.
    pub two_point: bool,
    /// The radius of a thin lens in metres; 0 keeps everything sharp.
    pub aperture_radius: f32,
    /// The distance along the view to the sharp plane.
    pub focus_distance: f32,
    /// For motion blur: how it moves along its own axes while the shutter is open, as in
    /// [`Instance::motion`](super::Instance::motion).
    pub motion: Vec<DAffine3>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            name: String::new(),
            position: DVec3::ZERO,
            orientation: DQuat::IDENTITY,
            projection: Projection::Perspective { fov: 40f32.to_radians() },
            shift: Vec2::ZERO,
            pixel_aspect: 1.0,
            skew: 0.0,
            two_point: false,
            aperture_radius: 0.0,
            focus_distance: 1.0,
            motion: Vec::new(),
        }
    }
}

impl Camera {
    /// A field of view that flatters a model, for [`Camera::framing`].
    pub const FRAMING_FOV: f32 = 35f32.to_radians();

    /// An upright camera focused on `target`, with a vertical field of view of 40 degrees.
    pub fn looking(position: DVec3, target: DVec3) -> Result<Self> {
        let orientation = facing(target - position, DVec3::Y);
        require!(orientation.is_some(), "a camera at {position} cannot look at {target}");
        let orientation = orientation.unwrap_or_default();
        let focus_distance = position.distance(target) as f32;
        Ok(Self { position, orientation, focus_distance, ..Self::default() })
    }

    /// A three-quarter view of the scene, for an image of this width over height and this vertical
    /// field of view in radians. It ignores what cannot be seen, and a ground or dome that is far
    /// larger than the rest.
    pub fn framing(scene: &Scene, aspect: f32, fov: f32) -> Self {
        const MARGIN: f64 = 1.08;
        let boxes = scene.subject_boxes();
        let mut bounds = Bounds::union_of(boxes.iter().copied());
        if bounds.size() == DVec3::ZERO {
            bounds = Bounds::around([DVec3::NEG_ONE, DVec3::ONE]);
        }
        let (back, orientation) = (THREE_QUARTER.normalize(), Self::three_quarter());
        let rise = f64::from(fov / 2.0).tan() / MARGIN;
        let distance_to_fit = |corner: DVec3| {
            let seen = orientation.inverse() * (corner - bounds.centre());
            seen.z + (seen.y.abs() / rise).max(seen.x.abs() / (rise * f64::from(aspect)))
        };
        // Each instance's own box fits more closely than the box around them all.
        let corners = boxes.into_iter().flat_map(Bounds::corners);
        let distance = corners.map(distance_to_fit).fold(bounds.size().length() / 2.0, f64::max);
        Self {
            position: bounds.centre() + back * distance,
            orientation,
            projection: Projection::Perspective { fov },
            focus_distance: distance as f32,
            ..Self::default()
        }
    }

    pub(crate) fn three_quarter() -> DQuat {
        facing(-THREE_QUARTER.normalize(), DVec3::Y).unwrap_or_default()
    }

    /// The height of the view: in metres if it is orthographic, else at one metre from the lens. A
    /// panorama's is measured from pole to pole.
    pub fn view_height(&self) -> f32 {
        match self.projection {
            Projection::Perspective { fov } => 2.0 * (fov / 2.0).tan(),
            Projection::Orthographic { height } => height,
            Projection::Equirectangular => std::f32::consts::PI,
        }
    }

    pub(crate) fn is_panorama(&self) -> bool {
        self.projection == Projection::Equirectangular
    }

    pub(crate) fn has_square_pixels(&self) -> bool {
        (self.pixel_aspect, self.skew) == (1.0, 0.0) || self.is_panorama()
    }

    /// Whether `two_point` has an effect. Verticals are vertical in the other projections anyway.
    pub(crate) fn is_two_point(&self) -> bool {
        self.two_point && matches!(self.projection, Projection::Perspective { .. })
    }

    /// The camera that takes the picture: a level one for a panorama or two-point perspective.
    pub fn as_rendered(&self) -> Self {
        let (forward, plain) = (self.forward(), Self { two_point: false, ..self.clone() });
        let orientation = DQuat::from_rotation_y((-forward.x).atan2(-forward.z));
        if self.is_panorama() {
            Self { orientation, shift: Vec2::ZERO, aperture_radius: 0.0, ..plain }
        } else if self.is_two_point() {
            let run = forward.x.hypot(forward.z);
            let shift = self.shift + Vec2::Y * (forward.y / run) as f32 / self.view_height();
            Self { orientation, shift, focus_distance: self.focus_distance * run as f32, ..plain }
        } else {
            plain
        }
    }

    /// The way that the camera looks.
    pub fn forward(&self) -> DVec3 {
        self.orientation * DVec3::NEG_Z
    }

    /// Whether the two are in one place and look the same way.
    #[cfg(feature = "viewer")]
    pub(crate) fn has_pose_of(&self, other: &Self) -> bool {
        self.position == other.position && self.orientation.angle_between(other.orientation) < 1e-6
    }

    /// The angle about +Y from looking along -Z to the way that it looks.
    pub(crate) fn heading(&self) -> f32 {
        let back = -self.forward();
        back.x.atan2(back.z) as f32
    }

    /// A camera posed by a transform, whose scale is ignored.
    #[cfg(feature = "import-core")]
    pub(crate) fn posed(transform: &DAffine3) -> Option<Self> {
        let orientation = facing(-transform.matrix3.z_axis, transform.matrix3.y_axis)?;
        Some(Self { position: transform.translation, orientation, ..Self::default() })
    }

    /// Checks that it can be rendered from.
    pub fn validate(&self) -> Result<()> {
        require!(
            self.position.as_vec3().is_finite() && self.orientation.is_normalized(),
            "the camera's position or orientation is not valid"
        );
        match self.projection {
            Projection::Perspective { fov } => {
                let degrees = fov.to_degrees();
                require!(
                    degrees > 0.0 && degrees < 180.0,
                    "a field of view of {degrees} degrees is not between 0 and 180"
                );
            }
            Projection::Orthographic { height } => {
                require!(is_positive(height), "an orthographic height of {height} is not above 0");
            }
            Projection::Equirectangular => {}
        }
        require!(
            self.shift.abs().cmple(Vec2::splat(MAX_SHIFT)).all(),
            "the shift must be within {MAX_SHIFT} heights of the frame"
        );
        require!(
            (0.01..=100.0).contains(&self.pixel_aspect) && self.skew.abs() <= 100.0,
            "the pixel aspect must be from 0.01 to 100, and the skew from -100 to 100"
        );
        require!(
            !self.is_two_point() || self.forward().y.abs() <= STEEPEST_TWO_POINT.to_radians().sin(),
            "--two-point cannot level a camera that looks straight up or down, or within {} degrees \
             of that",
            90.0 - STEEPEST_TWO_POINT
        );
        require!(
            self.aperture_radius == 0.0 || is_positive(self.aperture_radius),
            "the aperture must be finite and not negative"
        );
        require!(is_positive(self.focus_distance), "the focus distance must be above 0");
        super::transform_keys::validate_motion(&self.motion)
    }
}

fn is_positive(value: f32) -> bool {
    value > 0.0 && value.is_finite()
}

/// The rotation that takes -Z to `forward`. Looking along `up`, -Z takes its place.
pub(crate) fn facing(forward: DVec3, up: DVec3) -> Option<DQuat> {
    let back = -forward.try_normalize()?;
    let right = up.cross(back).try_normalize().or(DVec3::NEG_Z.cross(back).try_normalize())?;
    Some(DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize())
}
