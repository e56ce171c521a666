//! The lights that send photons, and the share of them that each gets.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::Glass;
use super::targets::{Viewpoint, targets};
use crate::layout::{
    HARD_LIGHT_DENSITY, HIDDEN_FROM_REFLECTIONS, HIDDEN_FROM_SHADOWS, Light, PART_SMALL_LAMP,
    PhotonSource, PhotonTarget, SOURCE_LAMP, SOURCE_POINT, SOURCE_SKY, SOURCE_SUN,
};
use crate::pack::lights::Lamp;
use crate::pack::{Lights, Materials, TopLevel, media_around, medium_stack};
use crate::scene::Scene;

/// Among more casters than this, a lamp's size is judged from an even selection.
const MOST_CASTERS_TO_MEASURE: usize = 256;

pub(super) struct Source {
    /// Without its probability.
    pub record: PhotonSource,
    /// None for a distant light.
    position: Option<DVec3>,
    /// Its intensity, or a distant light's irradiance.
    strength: f64,
}

/// Where the photons of one view come from, and where they go.
pub(crate) struct PhotonPlan {
    pub targets: Vec<PhotonTarget>,
    pub sources: Vec<PhotonSource>,
    /// Roughly the power that reaches the targets, each counted by its importance.
    pub flux: f32,
    /// Whether they carry nothing but the faint reflections of panes.
    pub is_faint: bool,
}

impl Source {
    fn flux_onto(&self, target: &PhotonTarget) -> f64 {
        let area = PI * f64::from(target.radius).powi(2);
        let size = self.position.map_or(area, |position| {
            (area / position.distance_squared(target.centre.as_dvec3())).min(2.0 * TAU)
        });
        self.strength * size * f64::from(target.importance)
    }
}

fn throws_caustics(light: &Light) -> bool {
    light.flags & (HIDDEN_FROM_REFLECTIONS | HIDDEN_FROM_SHADOWS) == 0
}

impl Glass {
    pub(super) fn find_sources(
        &mut self,
        scene: &Scene,
        top: &TopLevel,
        materials: &Materials,
        lights: &Lights,
        hard_sky: f32,
    ) {
        if self.casters.is_empty() {
            return;
        }
        let distant = |kind, first, irradiance: f32| Source {
            record: PhotonSource { kind, first, ..PhotonSource::default() },
            position: None,
            strength: irradiance.into(),
        };
        let sky = scene.environment();
        let from_sky = hard_sky * sky.radiance.element_sum() / 3.0;
        if from_sky > 0.0 && !sky.passes_backs {
            self.sources.push(distant(SOURCE_SKY, 0, from_sky));
        }
        for (slot, sun) in (0..lights.sun_count).zip(&lights.punctual) {
            if std::f32::consts::TAU * sun.size * HARD_LIGHT_DENSITY as f32 <= 1.0
                && throws_caustics(sun)
            {
                self.sources.push(distant(SOURCE_SUN, slot, sun.intensity.element_sum() / 3.0));
            }
        }
        for lamp in lights.lamps.iter().filter(|lamp| lamp.intensity > 0.0) {
            let position = lamp.centre.as_dvec3();
            let kind = match lamp.part {
                None if !throws_caustics(&lights.punctual[lamp.records.start as usize]) => continue,
                None if lamp.area == 0.0 => SOURCE_POINT,
                None if self.is_small(lamp) => {
                    self.small_softboxes.push(lamp.records.start);
                    SOURCE_POINT
                }
                Some(part)
                    if scene.instance(part.0).visibility.is_all_lighting()
                        && self.is_small(lamp) =>
                {
                    *self.flags.entry(part).or_default() |= PART_SMALL_LAMP;
                    SOURCE_LAMP
                }
                _ => continue,
            };
            let mut media =
                media_around(scene, materials, position / top.space.scale + top.space.origin);
            // Photons start on the outside of a lamp that is a solid itself.
            let own = lamp.part.map(|(id, index)| scene.rendered_materials(id)[index]);
            media.retain(|&medium| {
                own.is_none_or(|own| materials.records[own.index()].medium != medium)
            });
            let (first, count) = (lamp.records.start, lamp.records.len() as u32);
            let media = medium_stack(&media);
            let record = PhotonSource { media, kind, first, count, ..PhotonSource::default() };
            self.sources.push(Source {
                record,
                position: Some(position),
                strength: lamp.intensity,
            });
        }
    }

    /// Whether it looks small from the far side of the nearest caster or, if it is inside that, from well
    /// outside.
    fn is_small(&self, lamp: &Lamp) -> bool {
        let casters = self.casters.iter().step_by(self.casters.len() / MOST_CASTERS_TO_MEASURE + 1);
        let distances = casters.map(|caster| {
            let distance = caster.bounds.centre().distance(lamp.centre.as_dvec3());
            if distance < caster.radius { 4.0 * caster.radius } else { distance + caster.radius }
        });
        lamp.area * f64::from(HARD_LIGHT_DENSITY) < distances.fold(f64::MAX, f64::min).powi(2)
    }

    pub fn plan(&self, view: &Viewpoint) -> PhotonPlan {
        let targets = targets(&self.casters, view);
        let flux_of = |source: &Source| targets.iter().map(|target| source.flux_onto(target)).sum();
        let fluxes: Vec<f64> = self.sources.iter().map(flux_of).collect();
        // The root favours weak lights, which may be all that reaches a place.
        let total: f64 = fluxes.iter().map(|flux| flux.sqrt()).sum();
        let mut start = 0.0;
        let sources = self.sources.iter().zip(&fluxes).map(|(source, flux)| {
            let probability = flux.sqrt() / total;
            let record = PhotonSource {
                start: start as f32,
                probability: probability as f32,
                ..source.record
            };
            start += probability;
            record
        });
        PhotonPlan {
            sources: sources.collect(),
            flux: fluxes.iter().sum::<f64>().clamp(1e-36, 1e36) as f32,
            is_faint: self.casters.iter().all(|caster| caster.is_pane),
            targets,
        }
    }
}
