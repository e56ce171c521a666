//! Keyframes, and the values between them.

use glam::{DQuat, DVec4};

use crate::error::{Result, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    /// The columns of a 3x3 matrix, which is then the node's whole transform.
    Stretch,
    /// Of the morph targets.
    Weights,
    /// Of one morph target.
    Weight(usize),
    /// Zero hides the node and all below it.
    Visibility,
}

impl Property {
    /// How many numbers make one value; none if the keys decide.
    pub fn width(self) -> Option<usize> {
        match self {
            Self::Translation | Self::Scale => Some(3),
            Self::Rotation => Some(4),
            Self::Stretch => Some(9),
            Self::Weights => None,
            Self::Weight(_) | Self::Visibility => Some(1),
        }
    }

    pub fn is_morph(self) -> bool {
        matches!(self, Self::Weights | Self::Weight(_))
    }
}

/// How one property of one node changes. The keys must have the property's width.
#[derive(Debug)]
pub(crate) struct Track {
    pub node: usize,
    pub property: Property,
    pub keys: Keyframes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Of quaternions.
    Spherical,
    /// Each key has three values: the slope before it, its own, and the slope after it.
    CubicSpline,
}

#[derive(Clone, Debug)]
pub(crate) struct Keyframes {
    interpolation: Interpolation,
    /// Not empty, and in order.
    times: Vec<f32>,
    values: Vec<f32>,
    /// How many numbers make one value.
    width: usize,
}

impl Keyframes {
    pub fn new(
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
        width: Option<usize>,
    ) -> Result<Self> {
        require!(times.iter().chain(&values).all(|value| value.is_finite()), "a key is not finite");
        require!(!times.is_empty() && times.is_sorted(), "its times are missing or out of order");
        let keys = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = width.unwrap_or(values.len() / keys);
        require!(width * keys == values.len(), "its values do not match its {} times", times.len());
        Ok(Self { interpolation, times, values, width })
    }

    #[cfg(any(feature = "fbx", feature = "usd"))]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// Before the first key the value is the first key's, and after the last it is the last's.
    pub fn at(&self, seconds: f64) -> Vec<f64> {
        // In f32, so that a frame's time falls exactly on the key that was written for it.
        let next = self.times.partition_point(|&time| time <= seconds as f32);
        let (before, after) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = f64::from(self.times[after]) - f64::from(self.times[before]);
        let t = if span > 0.0 {
            ((seconds - f64::from(self.times[before])) / span).max(0.0)
        } else {
            0.0
        };
        let blend = |terms: &[(usize, f64)]| -> Vec<f64> {
            let term = |component, &(row, weight): &(usize, f64)| {
                weight * f64::from(self.values[row * self.width + component])
            };
            (0..self.width)
                .map(|component| terms.iter().map(|t| term(component, t)).sum())
                .collect()
        };
        match self.interpolation {
            Interpolation::Step => blend(&[(before, 1.0)]),
            Interpolation::Spherical => {
                let [from, to] = [before, after].map(|key| {
                    DQuat::from_vec4(
                        DVec4::from_slice(&blend(&[(key, 1.0)])).normalize_or(DVec4::W),
                    )
                });
                from.slerp(to, t).to_array().into()
            }
            Interpolation::Linear => blend(&[(before, 1.0 - t), (after, t)]),
            Interpolation::CubicSpline => {
                let ease = t * t * (3.0 - 2.0 * t);
                blend(&[
                    (3 * before + 1, 1.0 - ease),
                    (3 * before + 2, span * t * (1.0 - t) * (1.0 - t)),
                    (3 * after, span * t * t * (t - 1.0)),
                    (3 * after + 1, ease),
                ])
            }
        }
    }
}
