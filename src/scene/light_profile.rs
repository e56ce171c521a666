//! How a luminaire's intensity varies with direction, as a photometric file has it.

use std::fmt;

use crate::error::{Result, require};

/// The most values in a profile, before its symmetry is spelt out. Half-degree steps take 260,281.
pub(crate) const MAX_PROFILE_VALUES: usize = 1 << 20;

/// A luminaire's intensity by direction, in type C photometry. It multiplies a [`Light`]'s intensity.
///
/// The polar angle is 0 along the light's direction. For a light that points down, azimuth 0 is +X and
/// azimuth 90 is -Z.
///
/// [`Light`]: super::Light
#[derive(Clone, PartialEq)]
pub struct LightProfile {
    /// In degrees, from 0 to 180, and from at most 0 to at least 360.
    polar_angles: Vec<f32>,
    azimuths: Vec<f32>,
    /// For each azimuth, one at each polar angle.
    values: Vec<f32>,
    /// Degrees between the light's direction and straight down, and what its lamp's output is
    /// multiplied by there. They ascend.
    pub(crate) tilts: Vec<[f32; 2]>,
    /// Where it was read from, for a scene file to name.
    pub(crate) file: Option<String>,
}

impl LightProfile {
    /// The angles are in degrees, and ascend. `candelas` has a value at each polar angle for the first
    /// azimuth, then for the second, and so on. There is no light beyond the polar angles.
    ///
    /// As in an IES file, one azimuth stands for all, those from 0 to 90 are mirrored into each quadrant,
    /// and those that span 180 degrees into the other half.
    pub fn new(polar_angles: &[f32], azimuths: &[f32], candelas: &[f32]) -> Result<Self> {
        let count = polar_angles.len().saturating_mul(azimuths.len());
        require!(
            polar_angles.len() >= 2 && !azimuths.is_empty(),
            "a profile needs at least two vertical angles and one horizontal angle"
        );
        require!(
            count <= MAX_PROFILE_VALUES,
            "a profile holds at most {MAX_PROFILE_VALUES} values"
        );
        require!(candelas.len() == count, "{} values for {count} directions", candelas.len());
        check_angles("vertical", polar_angles, [0.0, 180.0])?;
        check_angles("horizontal", azimuths, [-360.0, 720.0])?;
        require!(
            candelas.iter().all(|value| (0.0..=1e12).contains(value)),
            "a profile's values must be from 0 to 1e12"
        );
        require!(candelas.iter().any(|&value| value > 0.0), "the profile has no light in it");

        // The light ends at the first and last angles, so each is repeated with a value of 0.
        let (first, last) = (polar_angles[0], polar_angles[polar_angles.len() - 1]);
        let before = if first > 0.0 { &[0.0, first][..] } else { &[] };
        let after = if last < 180.0 { &[last, 180.0][..] } else { &[] };
        let (planes, mut values) = (all_planes(azimuths), Vec::new());
        for &(_, plane) in &planes {
            values.extend(before.iter().map(|_| 0.0));
            values.extend(&candelas[plane * polar_angles.len()..][..polar_angles.len()]);
            values.extend(after.iter().map(|_| 0.0));
        }
        Ok(Self {
            polar_angles: [before, polar_angles, after].concat(),
            azimuths: planes.iter().map(|plane| plane.0).collect(),
            values,
            tilts: Vec::new(),
            file: None,
        })
    }

    /// The value in a direction, whose angles are in degrees.
    pub fn at(&self, polar_angle: f32, azimuth: f32) -> f32 {
        let (row, down) = locate(&self.polar_angles, polar_angle);
        let (plane, around) = locate(&self.azimuths, azimuth.rem_euclid(360.0));
        let [before, after] = [plane, plane + 1].map(|plane| {
            let pair = &self.values[plane * self.polar_angles.len() + row..];
            pair[0] + (pair[1] - pair[0]) * down
        });
        before + (after - before) * around
    }

    /// Its greatest value.
    pub fn peak(&self) -> f32 {
        self.values.iter().copied().fold(0.0, f32::max)
    }

    /// Its integral over all directions, which is in lumens if its values are in candelas.
    pub fn flux(&self) -> f32 {
        let planes: Vec<_> = self.values.chunks(self.polar_angles.len()).collect();
        let wedge = |index: usize| {
            let [from, to] = [index, index + 1].map(|i| self.azimuths[i].clamp(0.0, 360.0));
            let width = f64::from(to - from).to_radians();
            width * (self.integral_of(planes[index]) + self.integral_of(planes[index + 1])) / 2.0
        };
        (0..planes.len() - 1).map(wedge).sum::<f64>() as f32
    }

    /// Of the values times the sine of the polar angle.
    fn integral_of(&self, plane: &[f32]) -> f64 {
        let band = |(angles, values): (&[f32], &[f32])| {
            let [a, b] = [angles[0], angles[1]].map(|angle| f64::from(angle).to_radians());
            let mean_cosine = if b > a { (b.sin() - a.sin()) / (b - a) } else { a.cos() };
            f64::from(values[0]) * (a.cos() - mean_cosine)
                + f64::from(values[1]) * (mean_cosine - b.cos())
        };
        self.polar_angles.windows(2).zip(plane.windows(2)).map(band).sum()
    }

    /// The polar angle in degrees beyond which it has no light.
    pub(crate) fn spread(&self) -> f32 {
        let planes = self.values.chunks(self.polar_angles.len());
        let last = planes.filter_map(|plane| plane.iter().rposition(|&value| value > 0.0)).max();
        last.and_then(|last| self.polar_angles.get(last + 1)).copied().unwrap_or(180.0)
    }

    /// What its lamp's output is multiplied by when it points this many degrees from straight down.
    pub(crate) fn tilt_factor(&self, tilt: f32) -> f32 {
        let next = self.tilts.partition_point(|pair| pair[0] <= tilt);
        match (self.tilts[..next].last(), self.tilts.get(next)) {
            (Some([a, from]), Some([b, to])) => from + (to - from) * (tilt - a) / (b - a),
            (Some([_, factor]), None) | (None, Some([_, factor])) => *factor,
            (None, None) => 1.0,
        }
    }

    /// The polar angles, the azimuths and the values.
    pub(crate) fn tables(&self) -> [&[f32]; 3] {
        [&self.polar_angles, &self.azimuths, &self.values]
    }
}

/// A scene's identity is made from this text, so it follows the numbers and not the file's name.
impl fmt::Debug for LightProfile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut sum = crc32fast::Hasher::new();
        for numbers in self.tables().into_iter().chain([self.tilts.as_flattened()]) {
            sum.update(bytemuck::cast_slice(numbers));
        }
        let size = [self.polar_angles.len(), self.azimuths.len()];
        f.debug_struct("LightProfile").field("size", &size).field("sum", &sum.finalize()).finish()
    }
}

pub(crate) fn check_angles(which: &str, angles: &[f32], [least, most]: [f32; 2]) -> Result<()> {
    for angle in angles {
        require!(
            (least..=most).contains(angle),
            "the {which} angle {angle} is not between {least} and {most}"
        );
    }
    for pair in angles.windows(2) {
        let (before, after) = (pair[0], pair[1]);
        require!(before <= after, "the {which} angles must ascend, but {after} follows {before}");
    }
    Ok(())
}

/// Azimuths that go all the way round, each with the index of the given one that it repeats.
fn all_planes(azimuths: &[f32]) -> Vec<(f32, usize)> {
    let mut planes: Vec<_> = azimuths.iter().copied().zip(0..).collect();
    let (first, last) = (azimuths[0], azimuths[azimuths.len() - 1]);
    let mut mirror = |about: f32| {
        let images = planes.iter().map(|&(angle, index)| (2.0 * about - angle, index));
        planes.extend(images.collect::<Vec<_>>());
    };
    if (first, last) == (0.0, 90.0) {
        mirror(90.0);
        mirror(180.0);
    } else if last - first == 180.0 {
        mirror(last);
    }
    planes.iter_mut().for_each(|plane| plane.0 = plane.0.rem_euclid(360.0));
    planes.sort_by(|a, b| a.0.total_cmp(&b.0));
    planes.dedup_by_key(|plane| plane.0);
    let (lowest, highest) = (planes[0], planes[planes.len() - 1]);
    if lowest.0 > 0.0 {
        planes.insert(0, (highest.0 - 360.0, highest.1));
    }
    planes.push((lowest.0 + 360.0, lowest.1));
    planes
}

/// The interval that holds `angle`, among two or more that ascend, and how far along it that is.
pub(crate) fn locate(angles: &[f32], angle: f32) -> (usize, f32) {
    let index = angles.partition_point(|&other| other <= angle).clamp(1, angles.len() - 1) - 1;
    let fraction = (angle - angles[index]) / (angles[index + 1] - angles[index]).max(1e-9);
    (index, fraction.clamp(0.0, 1.0))
}
