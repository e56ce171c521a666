//! A film's sums on the CPU, where they can be stored and added to others.

use glam::Vec4;

use crate::error::{Error, Result};
use crate::film::{AovMask, Film, Plane};
use crate::gpu::Gpu;
use crate::image::{Image, zeroed_plane};
use crate::math::luminance;
use crate::region::Region;

/// What files call each plane's four values, after `film.`.
const NAMES: [[&str; 4]; Plane::ALL.len()] = [
    ["red", "green", "blue", "count"],
    ["seen_red", "seen_green", "seen_blue", "scattered_squares"],
    ["albedo_red", "albedo_green", "albedo_blue", "instance"],
    ["normal_x", "normal_y", "normal_z", "distance"],
    ["uncovered", "squares", "unshadowed", "caught"],
    ["chroma_red", "chroma_blue", "coverage", "glass_coverage"],
];

#[derive(Clone, Debug)]
pub(crate) struct FilmSnapshot {
    pub window: Region,
    /// As `wgsl/passes/accumulate.wgsl` describes them. One that is not kept is empty.
    pub planes: [Vec<Vec4>; Plane::ALL.len()],
}

impl FilmSnapshot {
    pub async fn of(film: &Film, window: Region) -> Result<Self> {
        let mut snapshot = Self { window, planes: Default::default() };
        let kept = Vec::from_iter(Plane::ALL.into_iter().filter(|&plane| film.aovs.has(plane)));
        for (&plane, values) in kept.iter().zip(film.read_all(&kept).await?) {
            snapshot.planes[plane as usize] = values;
        }
        Ok(snapshot)
    }

    pub fn aovs(&self) -> AovMask {
        let has = |plane: Plane| !self.planes[plane as usize].is_empty();
        AovMask {
            guides: [Plane::Seen, Plane::Albedo, Plane::NormalDepth].into_iter().all(has),
            matte: has(Plane::Matte),
            glass: has(Plane::Glass),
        }
    }

    /// Fills a film of the same size with a part of it.
    pub fn load(&self, part: Region, film: &Film) {
        for plane in Plane::ALL.into_iter().filter(|&plane| film.aovs.has(plane)) {
            film.write(plane, &self.window.crop_around(&self.planes[plane as usize], part));
        }
    }

    pub fn film(&self, gpu: &Gpu, part: Region) -> Result<Film> {
        let film = Film::new(gpu, part.size(), self.aovs())?;
        self.load(part, &film);
        Ok(film)
    }

    /// Adds it to an image of the same window, as channels.
    pub fn store(&self, image: &mut Image) {
        for (plane, names) in self.planes.iter().zip(NAMES).filter(|(plane, _)| !plane.is_empty()) {
            for (nth, name) in names.iter().enumerate() {
                image.add_channel(&format!("film.{name}"), plane.iter().map(|pixel| pixel[nth]));
            }
        }
    }

    /// Takes out what [`FilmSnapshot::store`] added. A value that is not finite would spread, so a
    /// pixel with one loses its samples.
    pub fn take_from(image: &mut Image) -> Result<Self> {
        let mut planes: [Vec<Vec4>; Plane::ALL.len()] = Default::default();
        for (plane, names) in planes.iter_mut().zip(NAMES) {
            let channels = names.map(|name| image.channels.remove(&format!("film.{name}")));
            if let [Some(x), Some(y), Some(z), Some(w)] = channels {
                *plane = zeroed_plane(image.window)?;
                (0..x.len()).for_each(|at| plane[at] = Vec4::new(x[at], y[at], z[at], w[at]));
            }
        }
        if planes[0].is_empty() {
            return Err(Error::Invalid("its film.* channels are missing".into()));
        }
        for at in 0..image.window.area() {
            if planes.iter().filter_map(|plane| plane.get(at)).any(|values| !values.is_finite()) {
                planes
                    .iter_mut()
                    .filter_map(|plane| plane.get_mut(at))
                    .for_each(|values| *values = Vec4::ZERO);
            }
        }
        Ok(Self { window: image.window, planes })
    }

    /// Adds later samples of the same pixels, joining sums of squares as Chan et al. 1979 do. Both
    /// must keep the same planes, with the guides and the matte.
    pub fn add(&mut self, later: &Self) {
        for at in 0..self.window.area() {
            let [a, b] = [&*self, later].map(|sums| {
                sums.planes.each_ref().map(|plane| plane.get(at).copied().unwrap_or_default())
            });
            let count = a[0].w + b[0].w;
            let share = b[0].w / count.max(1.0);
            let spread = |of: fn(&[Vec4; Plane::ALL.len()]) -> f32| {
                (of(&b) - of(&a)).clamp(-1e15, 1e15).powi(2) * a[0].w * share
            };
            let [radiance, seen, albedo, normal_depth, matte, glass] =
                std::array::from_fn(|plane| a[plane] + (b[plane] - a[plane]) * share);
            let scattered_spread = spread(|sums| luminance((sums[0] - sums[1]).truncate()));
            let whole_spread = spread(|sums| over_white(sums[0], sums[4]));
            let joined = [
                radiance.with_w(count),
                seen.with_w(a[1].w + b[1].w + scattered_spread),
                albedo.with_w(a[2].w),
                normal_depth,
                (a[4] + b[4] + Vec4::Y * whole_spread).with_x(matte.x),
                glass,
            ];
            let kept = self.planes.iter_mut().zip(joined).filter(|(plane, _)| !plane.is_empty());
            kept.for_each(|(plane, sums)| plane[at] = sums);
        }
    }
}

/// What `variance.Y` and adaptive sampling measure: a pixel's luminance over a white backdrop.
fn over_white(radiance: Vec4, matte: Vec4) -> f32 {
    luminance(radiance.truncate()) + matte.x
}
