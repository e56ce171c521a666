//! The studios that are made for one kind of subject.
//!
//! Angles are in degrees. Azimuth 0 is behind the camera, 90 is to its right, and 180 is behind the
//! subject. Most light comes from high up, which keeps the ground's shadow close to the subject.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use super::{Camera, Environment, EnvironmentMap};
use crate::math::smoothstep;

/// A built-in studio that is made for one kind of subject. Its light is neutral in colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Studio {
    /// Bright and soft, with strip lights, and dark cards that outline glass against white.
    Product,
    /// Many small lamps in the dark gaps between soft panels, for the sparkle of gems.
    Jewellery,
    /// Light and dark bands, gradients and a horizon, which show the form of polished metal.
    Metal,
}

/// A soft box or a dark card, which hides what is listed before it.
struct Panel {
    /// Of its middle.
    azimuth: f32,
    elevation: f32,
    /// In azimuth and in elevation.
    size: [f32; 2],
    /// How wide its edges fade, likewise.
    feather: [f32; 2],
    /// At its lower and upper edges.
    radiance: [f32; 2],
}

/// Small round lamps, spread evenly over the sky above an elevation.
struct Spots {
    count: u32,
    lowest: f32,
    radius: f32,
    radiance: f32,
}

struct Rig {
    /// Elevations in rising order, each with its radiance.
    backdrop: &'static [(f32, f32)],
    panels: &'static [Panel],
    spots: Option<Spots>,
}

const fn panel(at: [f32; 2], size: [f32; 2], feather: [f32; 2], radiance: [f32; 2]) -> Panel {
    Panel { azimuth: at[0], elevation: at[1], size, feather, radiance }
}

const PRODUCT: Rig = Rig {
    backdrop: &[(-90.0, 0.5), (-10.0, 0.6), (10.0, 0.45), (45.0, 0.4), (62.0, 1.6), (90.0, 1.9)],
    panels: &[
        // A glow behind the subject, for its upper faces.
        panel([180.0, 25.0], [70.0, 44.0], [40.0, 30.0], [0.7, 1.2]),
        // Cards, which draw the edges of glass and gloss.
        panel([-112.0, 0.0], [40.0, 110.0], [10.0, 16.0], [0.03, 0.03]),
        panel([128.0, 0.0], [34.0, 110.0], [10.0, 16.0], [0.03, 0.03]),
        panel([14.0, 0.0], [36.0, 90.0], [24.0, 20.0], [0.12, 0.12]),
        // The key light, and a strip opposite.
        panel([-48.0, 12.0], [36.0, 96.0], [8.0, 14.0], [1.2, 4.2]),
        panel([78.0, 8.0], [14.0, 100.0], [4.0, 14.0], [1.8, 3.6]),
    ],
    spots: None,
};

const JEWELLERY: Rig = Rig {
    backdrop: &[
        (-90.0, 0.7),
        (-20.0, 0.6),
        (0.0, 0.25),
        (12.0, 0.03),
        (62.0, 0.03),
        (70.0, 1.3),
        (90.0, 1.6),
    ],
    panels: &[
        panel([-45.0, 30.0], [50.0, 56.0], [8.0, 8.0], [0.8, 2.2]),
        panel([55.0, 24.0], [34.0, 60.0], [8.0, 8.0], [1.8, 0.8]),
        panel([180.0, 32.0], [56.0, 44.0], [16.0, 12.0], [0.7, 1.6]),
        panel([-115.0, 22.0], [22.0, 56.0], [5.0, 8.0], [1.6, 0.8]),
        panel([112.0, 30.0], [20.0, 50.0], [5.0, 8.0], [0.8, 1.6]),
    ],
    spots: Some(Spots { count: 48, lowest: 20.0, radius: 1.3, radiance: 30.0 }),
};

const METAL: Rig = Rig {
    backdrop: &[
        (-90.0, 0.4),
        (-30.0, 0.22),
        (-3.0, 0.02),
        (0.0, 0.02),
        (2.0, 0.7),
        (30.0, 0.12),
        (50.0, 0.1),
        (62.0, 1.8),
        (90.0, 2.4),
    ],
    panels: &[
        // Off centre behind the subject, so that a gradient runs across level faces.
        panel([-154.0, 28.0], [60.0, 50.0], [44.0, 16.0], [0.9, 1.9]),
        panel([140.0, -10.0], [44.0, 70.0], [36.0, 12.0], [0.5, 0.9]),
        // Cards and strips that reach below the horizon, where upright faces look.
        panel([-8.0, -5.0], [30.0, 110.0], [6.0, 12.0], [0.015, 0.015]),
        panel([92.0, -5.0], [26.0, 110.0], [8.0, 12.0], [0.015, 0.015]),
        panel([-104.0, -5.0], [22.0, 110.0], [8.0, 12.0], [0.015, 0.015]),
        panel([-52.0, 0.0], [46.0, 110.0], [30.0, 12.0], [0.9, 3.0]),
        panel([48.0, 0.0], [56.0, 110.0], [40.0, 12.0], [0.6, 1.0]),
        panel([70.0, 0.0], [16.0, 110.0], [3.0, 12.0], [1.4, 2.8]),
    ],
    spots: None,
};

impl Panel {
    fn over(&self, behind: f32, azimuth: f32, elevation: f32) -> f32 {
        let across = (azimuth - self.azimuth + 180.0).rem_euclid(360.0) - 180.0;
        let offset = Vec2::new(across, elevation - self.elevation);
        let inside = (Vec2::from(self.size) / 2.0 - offset.abs()) / Vec2::from(self.feather);
        let cover = smoothstep(-0.5, 0.5, inside.x) * smoothstep(-0.5, 0.5, inside.y);
        let [lower, upper] = self.radiance;
        let own = lower + (upper - lower) * (offset.y / self.size[1] + 0.5).clamp(0.0, 1.0);
        behind + (own - behind) * cover
    }
}

impl Spots {
    /// A Fibonacci spiral, which has no rows for facets to fall between.
    fn directions(&self) -> Vec<Vec3> {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let lowest = self.lowest.to_radians().sin();
        let direction = |index: u32| {
            let y = lowest + (1.0 - lowest) * (index as f32 + 0.5) / self.count as f32;
            Vec3::new(0.0, y, (1.0 - y * y).sqrt()).rotate_y(index as f32 * GOLDEN_ANGLE)
        };
        (0..self.count).map(direction).collect()
    }

    fn radiance_at(&self, distance: f32) -> f32 {
        self.radiance * smoothstep(1.3, 0.7, distance / self.radius.to_radians())
    }
}

impl Rig {
    fn backdrop_at(&self, elevation: f32) -> f32 {
        let steps = self.backdrop.windows(2).map(|pair| {
            let ((from, below), (to, above)) = (pair[0], pair[1]);
            (above - below) * smoothstep(from, to, elevation)
        });
        self.backdrop[0].1 + steps.sum::<f32>()
    }

    fn map(&self) -> EnvironmentMap {
        let spots = self.spots.as_ref().map(|spots| (spots, spots.directions()));
        EnvironmentMap::from_fn([512, 256], |direction| {
            let azimuth = direction.x.atan2(direction.z).to_degrees();
            let elevation = direction.y.asin().to_degrees();
            let soft = self.panels.iter().fold(self.backdrop_at(elevation), |behind, panel| {
                panel.over(behind, azimuth, elevation)
            });
            let sparkle = spots.as_ref().map_or(0.0, |(spots, directions)| {
                let distances = directions.iter().map(|spot| spot.distance(direction));
                spots.radiance_at(distances.fold(f32::MAX, f32::min))
            });
            Vec3::splat(soft + sparkle)
        })
    }
}

impl Environment {
    /// A studio for one kind of subject, turned to suit this camera.
    pub fn studio_for(studio: Studio, camera: &Camera) -> Self {
        static MAPS: [OnceLock<Arc<EnvironmentMap>>; 3] = [const { OnceLock::new() }; 3];
        let rig = match studio {
            Studio::Product => PRODUCT,
            Studio::Jewellery => JEWELLERY,
            Studio::Metal => METAL,
        };
        Self {
            rotation: camera.heading(),
            ..Self::from_kept_map(&MAPS[studio as usize], || rig.map())
        }
    }
}
