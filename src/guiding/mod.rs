//! Finds the foci of a scene's light: the gaps that it comes through, and the bright spots that it comes
//! from. They are fitted to the rays of training paths by expectation maximisation, with no use of a GPU.

mod focus;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::layout::{self, MOST_FOCI, TrainingRay};
use focus::Focus;

/// How many of a round's rays are drawn for the fit, by their light.
const DRAWN_RAYS: usize = 1500;
/// No ray stands for more draws than this, or a single bright one would get a focus of its own.
const MOST_DRAWS: f64 = 12.0;
/// What the rays of each earlier fit still count for.
const MEMORY: f64 = 0.6;
/// A new focus starts from each of this many rays, and the best is kept.
const STARTS: usize = 8;
const STEPS: u32 = 8;
/// It must raise the mean logarithm of the rays' density by this much.
const LEAST_GAIN: f64 = 0.004;
/// It is not fitted to fewer rays than this, which may meet by chance.
const FEWEST_RAYS: f64 = 5.0;
/// A ray says nothing of the focus's extent along it. A step keeps this share of that, which lets a focus
/// that starts long close in on a gap sooner.
const KEPT_DEPTH: f64 = 0.7;
/// A focus is at least this wide, in radians, from where its rays start.
const LEAST_ANGLE: f64 = 0.004;

struct Ray {
    origin: DVec3,
    direction: DVec3,
    length: f64,
    bsdf_pdf: f64,
    weight: f64,
}

/// A focus and its share of the light.
#[derive(Clone, Copy)]
struct Component {
    focus: Focus,
    share: f64,
}

/// The foci so far, and the rays that they were fitted to.
#[derive(Default)]
pub(crate) struct Foci {
    components: Vec<Component>,
    rays: Vec<Ray>,
}

impl Foci {
    pub fn records(&self) -> Vec<layout::Focus> {
        self.components.iter().map(|component| component.focus.record()).collect()
    }

    /// Fits the foci to a round's rays too, and adds any that are missing. Each keeps its place in the list.
    pub fn learn(&mut self, rays: &[TrainingRay]) {
        self.rays.iter_mut().for_each(|ray| ray.weight *= MEMORY);
        self.rays.extend(drawn(rays));
        self.refit();
        while self.components.len() < MOST_FOCI as usize && self.add_focus() {}
        self.refit();
    }

    /// The density of each ray under the BSDF and all the foci.
    fn densities(&self) -> Vec<f64> {
        let density = |ray: &Ray| {
            let aimed = self.components.iter().map(|c| c.share * (c.focus.pdf(ray) - ray.bsdf_pdf));
            (ray.bsdf_pdf + aimed.sum::<f64>()).max(1e-3 * ray.bsdf_pdf)
        };
        self.rays.iter().map(density).collect()
    }

    fn refit(&mut self) {
        for _ in 0..STEPS {
            let (rays, densities) = (&self.rays, self.densities());
            self.components.par_iter_mut().for_each(|component| {
                *component = component
                    .stepped(rays, |index, own| own / densities[index])
                    .unwrap_or(*component);
            });
        }
    }

    /// Returns whether one was worth adding.
    fn add_focus(&mut self) -> bool {
        let (rays, densities) = (&self.rays, &self.densities());
        let total: f64 = rays.iter().map(|ray| ray.weight).sum();
        let with = |component: &Component, index: usize, own: f64| {
            (1.0 - component.share) * densities[index] + own
        };
        let grown = |mut component: Component| {
            for _ in 0..STEPS {
                component =
                    component.stepped(rays, |index, own| own / with(&component, index, own))?;
            }
            let gain = |(index, ray): (usize, &Ray)| {
                let own = component.share * component.focus.pdf(ray);
                ray.weight * (with(&component, index, own) / densities[index]).ln()
            };
            Some((rays.iter().enumerate().map(gain).sum::<f64>() / total, component))
        };
        // It starts at the rays whose light the foci so far explain least.
        let unexplained: Vec<_> = rays
            .iter()
            .zip(densities)
            .map(|(ray, density)| ray.weight * ray.weight * ray.bsdf_pdf / density)
            .collect();
        let starts: Vec<_> = systematic(&unexplained, STARTS)
            .flat_map(|(index, _)| Component::starts_on(&rays[index]))
            .collect();
        let candidates: Vec<_> = starts.into_par_iter().filter_map(grown).collect();
        let best = candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, component)) = best.filter(|&(gain, _)| gain > LEAST_GAIN) else {
            return false;
        };
        self.components.iter_mut().for_each(|other| other.share *= 1.0 - component.share);
        self.components.push(component);
        true
    }
}

impl Component {
    /// A spot where the ray ends, and a gap somewhere along it.
    fn starts_on(ray: &Ray) -> impl Iterator<Item = Self> {
        [(1.0, 0.0), (0.5, 0.25)].into_iter().filter_map(|(along, depth)| {
            let covariance = DMat3::IDENTITY * 0.07f64.powi(2) + outer(ray.direction * depth);
            let focus = Focus::new(
                ray.origin + ray.direction * ray.length * along,
                covariance * ray.length.powi(2),
            )?;
            Some(Self { focus, share: 0.05 })
        })
    }

    /// One step of the fit. `responsibility` turns its part of a ray's density into its share of that ray.
    ///
    /// Across a ray, the density is Student's t with four degrees of freedom. Where along the ray the focus
    /// lies is unknown, except that it is not beyond the ray's end.
    fn stepped(&self, rays: &[Ray], responsibility: impl Fn(usize, f64) -> f64) -> Option<Self> {
        let Focus { centre, covariance, whitening } = self.focus;
        let (mut total, mut mass, mut squares, mut reach) = (0.0, 0.0, 0.0, 0.0);
        // All of these are in the focus's own space.
        let (mut normal_matrix, mut pull, mut scatter) = (DMat3::ZERO, DVec3::ZERO, DMat3::ZERO);
        for (index, ray) in rays.iter().enumerate() {
            total += ray.weight;
            let weight = ray.weight * responsibility(index, self.share * self.focus.pdf(ray));
            if weight < 1e-3 * ray.weight {
                continue;
            }
            let origin = whitening * (ray.origin - centre);
            let (direction, stretch) = (whitening * ray.direction).normalize_and_length();
            let nearest = -origin.dot(direction);
            let along = nearest.clamp(0.0, ray.length * stretch);
            let miss = origin + direction * along;
            let robust = weight * 6.0 / (4.0 + miss.length_squared());
            let free = if along == nearest { outer(direction) } else { DMat3::ZERO };
            normal_matrix += (DMat3::IDENTITY - free) * robust;
            pull += miss * robust;
            scatter += outer(miss) * robust + free * (KEPT_DEPTH * weight);
            mass += weight;
            squares += weight * weight;
            reach += weight * along / stretch;
        }
        let effective_rays = mass * mass / squares;
        if effective_rays.is_nan() || effective_rays < FEWEST_RAYS {
            return None;
        }
        // The added term holds the centre where parallel rays leave it free.
        let shift = (normal_matrix + DMat3::IDENTITY * (0.02 * mass)).inverse() * pull;
        let colouring = covariance * whitening.transpose();
        let floor = DMat3::IDENTITY * (LEAST_ANGLE * reach / mass).powi(2);
        let covariance =
            colouring * (scatter / mass * (1.0 + 2.0 / effective_rays)) * colouring.transpose()
                + floor;
        Some(Self {
            focus: Focus::new(centre + colouring * shift, covariance)?,
            share: (mass / total).min(0.95),
        })
    }
}

fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// Rays are drawn by their light as a share of their pixel's, as noise is judged.
fn drawn(rays: &[TrainingRay]) -> Vec<Ray> {
    let is_sound = |ray: &&TrainingRay| ray.light.is_normal() && ray.pixel_light.is_finite();
    let rays: Vec<_> = rays.iter().filter(is_sound).collect();
    let typical =
        crate::math::percentile(rays.iter().map(|ray| ray.pixel_light), 0.5).unwrap_or(0.0);
    let weight =
        |ray: &&TrainingRay| f64::from(ray.light) / (f64::from(ray.pixel_light + typical) + 1e-30);
    let weights: Vec<_> = rays.iter().map(weight).collect();
    let ray = |(index, draws): (usize, f64)| Ray {
        origin: rays[index].origin.as_dvec3(),
        direction: rays[index].direction.as_dvec3(),
        length: rays[index].length.into(),
        bsdf_pdf: rays[index].bsdf_pdf.into(),
        weight: draws.min(MOST_DRAWS),
    };
    systematic(&weights, DRAWN_RAYS).map(ray).collect()
}

/// Draws indices by their weights, at even steps. Each comes with how often it was drawn.
fn systematic(weights: &[f64], count: usize) -> impl Iterator<Item = (usize, f64)> {
    let (scale, mut sum) = (count as f64 / weights.iter().sum::<f64>(), 0.0f64);
    let draws = weights.iter().map(move |weight| {
        let before = sum.round();
        sum += weight * scale;
        sum.round() - before
    });
    draws.enumerate().filter(|&(_, draws)| draws > 0.0)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn rays_through_a_slit_get_a_focus_there_and_even_light_gets_none() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut ray = || {
            let [x, y, height, turn] = [0; 4].map(|_| random.f32());
            let (sine, cosine) = (turn * std::f32::consts::TAU).sin_cos();
            let (level, z) = (height.sqrt(), (1.0 - height).sqrt());
            let (origin, direction) =
                (Vec3::new(x - 0.5, y - 0.5, 0.0), Vec3::new(level * cosine, level * sine, z));
            let bsdf_pdf = z / std::f32::consts::PI;
            TrainingRay {
                origin,
                direction,
                bsdf_pdf,
                length: 3.0,
                light: 1.0,
                pixel_light: 1.0,
                ..Default::default()
            }
        };
        let mut rays: Vec<_> = (0..30_000).map(|_| ray()).collect();
        let mut foci = Foci::default();
        foci.learn(&rays);
        foci.learn(&[]);
        assert!(foci.components.iter().map(|component| component.share).sum::<f64>() < 0.1);

        for ray in &mut rays {
            let crossing = ray.origin + ray.direction / ray.direction.z;
            ray.light =
                if (crossing.x - 0.2).abs() < 0.02 && crossing.y.abs() < 0.4 { 1.0 } else { 0.002 };
        }
        let mut foci = Foci::default();
        (0..3).for_each(|_| foci.learn(&rays));
        let near =
            |c: &&Component| c.focus.centre.with_y(0.0).distance(DVec3::new(0.2, 0.0, 1.0)) < 0.03;
        assert!(
            foci.components.iter().filter(near).map(|component| component.share).sum::<f64>() > 0.6
        );
    }
}
