//! Transforms at even steps through the time that the shutter is open, and blending them.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::error::{Result, require};

/// The most steps that a transform's motion may have.
pub(crate) const MAX_MOTION_STEPS: usize = 256;
/// Shaders blend matrices linearly. Over a step of this many radians, that shrinks a wheel by 0.03%.
const WIDEST_TURN: f64 = 0.05;

/// A transform as a stretch, a rotation and a translation, which are blended apart so that what turns
/// keeps its shape (Shoemake and Duff 1992).
#[derive(Clone, Copy)]
pub(crate) struct Decomposed {
    pub stretch: DMat3,
    pub rotation: DQuat,
    pub translation: DVec3,
}

impl Decomposed {
    pub fn new(DAffine3 { matrix3, translation }: DAffine3) -> Self {
        // Newton's iteration for the polar decomposition, with Higham's (1986) scaling.
        let mut turn = matrix3;
        for _ in 0..16 {
            let unit = turn * turn.determinant().cbrt().recip();
            turn = (unit + unit.inverse().transpose()) * 0.5;
            if !turn.is_finite() || turn.abs_diff_eq(unit, 1e-9) {
                break;
            }
        }
        let rotation =
            if turn.is_finite() { DQuat::from_mat3(&turn).normalize() } else { DQuat::IDENTITY };
        Self { stretch: DMat3::from_quat(rotation.inverse()) * matrix3, rotation, translation }
    }

    pub fn blended(&self, next: &Self, share: f64) -> DAffine3 {
        let stretch = self.stretch + (next.stretch - self.stretch) * share;
        DAffine3::from_mat3_translation(
            DMat3::from_quat(self.rotation.slerp(next.rotation, share)) * stretch,
            self.translation.lerp(next.translation, share),
        )
    }
}

/// The transforms at even steps from time 0 to 1, which are close enough to be blended linearly.
pub(super) fn fine_keys(first: DAffine3, motion: &[DAffine3]) -> Vec<DAffine3> {
    let later = motion.iter().map(|step| first * *step);
    let keys: Vec<_> = [first].into_iter().chain(later).map(Decomposed::new).collect();
    let turns = keys.windows(2).map(|pair| pair[0].rotation.angle_between(pair[1].rotation));
    let wanted = (turns.fold(0.0, f64::max) / WIDEST_TURN).ceil() as usize;
    let parts = wanted.min(4 * MAX_MOTION_STEPS / motion.len().max(1)).max(1);
    let between = keys.windows(2).flat_map(|pair| {
        (1..=parts).map(|part| pair[0].blended(&pair[1], part as f64 / parts as f64))
    });
    [first].into_iter().chain(between).collect()
}

pub(super) fn validate_motion(motion: &[DAffine3]) -> Result<()> {
    let steps = motion.len();
    require!(
        steps <= MAX_MOTION_STEPS,
        "a motion has at most {MAX_MOTION_STEPS} steps, not {steps}"
    );
    require!(motion.iter().all(|step| step.as_affine3a().is_finite()), "a motion is not finite");
    Ok(())
}
