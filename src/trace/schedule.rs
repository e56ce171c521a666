//! What a batch runs: where its rays come from, and the passes of each round.

use crate::layout::{
    DISPATCH_PATH_RAYS, DISPATCH_PATHS, DISPATCH_SHADOW_RAYS, MAX_CROSSINGS, ShaderVariant,
};
use crate::settings::{Mode, Settings};
use crate::source::Source;

/// What the time to find the hits of camera rays is counted under.
pub(crate) const PRIMARY: &str = "primary";

/// One dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pass {
    /// Its file in `wgsl/passes/`.
    pub name: &'static str,
    pub size: Size,
    pub input: Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Size {
    One,
    /// An invocation for each path that the batch starts.
    LaunchParameters,
    /// An invocation for each photon of the map.
    Photons,
    /// An invocation for each slot of the guiding field.
    GuideSlots,
    /// As the last `ADVANCE` wrote it in this row.
    Indirect(u32),
}

/// What a pass needs beside the scene and the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Input {
    Nothing,
    /// The module of `wgsl/sources/` that starts its paths.
    Source(&'static str),
    /// Such a module, and the table of starts that it reads.
    Starts(&'static str),
    /// The device's acceleration structure, if traversal is in hardware.
    Accelerator,
    Rasterised,
    Dispatches,
    /// The sources and targets of photons.
    PhotonPlan,
    PhotonMap,
    GuideField,
    /// The guiding field, to be written, and the sums of its training.
    GuideSums,
    /// Where a trial's results go.
    Noise,
    Reservoirs,
    Voxels,
}

const fn queued(name: &'static str, row: u32, input: Input) -> Pass {
    Pass { name, size: Size::Indirect(row), input }
}

fn generate(settings: &Settings, variant: &ShaderVariant) -> Pass {
    let input = match &settings.source {
        Source::Camera if settings.pass.is_id_pass => Input::Source("centres"),
        Source::Camera if variant.has_camera_motion => Input::Starts("moving_camera"),
        Source::Camera => Input::Source("camera"),
        given if given.is_on_surfaces() => Input::Starts("fragments"),
        Source::Given(_) => Input::Starts("rays"),
    };
    Pass { name: "generate", size: Size::LaunchParameters, input }
}

const ADVANCE: Pass = Pass { name: "advance", size: Size::One, input: Input::Dispatches };
const EXTEND: Pass = queued("extend", DISPATCH_PATH_RAYS, Input::Accelerator);
const RESOLVE: Pass = queued("resolve", DISPATCH_PATHS, Input::Rasterised);
const SHADE: Pass = queued("shade", DISPATCH_PATHS, Input::GuideField);
const OCCLUDE: Pass = queued("occlude", DISPATCH_PATHS, Input::Nothing);
const RECORD_IDS: Pass = queued("record_ids", DISPATCH_PATHS, Input::Nothing);
const SHADOW: Pass = queued("shadow", DISPATCH_SHADOW_RAYS, Input::Accelerator);
const TRACK: Pass = queued("track", DISPATCH_PATH_RAYS, Input::Voxels);
const ADD_GLOW: Pass = queued("add_glow", DISPATCH_PATHS, Input::Voxels);
const TRACK_SHADOWS: Pass = queued("track_shadows", DISPATCH_SHADOW_RAYS, Input::Voxels);
/// Finds the sky behind the one-sided walls that scattered rays have met.
const SKY_BEHIND_WALLS: &[Pass] = &[
    queued("connect_sky", DISPATCH_PATHS, Input::Nothing),
    Pass { name: "advance_shadows", ..ADVANCE },
    SHADOW,
];

const RESAMPLE_LIGHTS: Pass = queued("resample_lights", DISPATCH_PATHS, Input::Reservoirs);
const EMIT_PHOTONS: Pass =
    Pass { name: "emit_photons", size: Size::LaunchParameters, input: Input::PhotonPlan };
const SHADE_PHOTONS: Pass = queued("shade_photons", DISPATCH_PATHS, Input::PhotonMap);
const GATHER_PHOTONS: Pass = queued("gather_photons", DISPATCH_PATHS, Input::PhotonMap);
const WEIGH_PHOTONS: Pass =
    Pass { name: "weigh_photons", size: Size::Photons, input: Input::PhotonMap };
const LINK_PHOTONS: Pass = Pass { name: "link_photons", ..WEIGH_PHOTONS };
const TRAIN_GUIDE: Pass =
    Pass { name: "train_guide", size: Size::LaunchParameters, input: Input::GuideSums };
const UPDATE_GUIDE: Pass =
    Pass { name: "update_guide", size: Size::GuideSlots, input: Input::GuideSums };
const MEASURE_NOISE: Pass =
    Pass { name: "measure_noise", size: Size::LaunchParameters, input: Input::Noise };

pub(crate) struct Schedule {
    /// The most that a path can need.
    pub rounds: u32,
    generate: Pass,
    /// With the name that its time is counted under. None if paths start with a hit.
    first_hit: Option<(Pass, &'static str)>,
    /// What follows each search for hits, and what comes before each pass of shadow rays.
    in_volumes: &'static [Pass],
    before_shadows: Option<Pass>,
    /// What follows the search for hits ahead of the rest: in the first round, and in the others.
    after_first_hit: &'static [Pass],
    after_bounce: &'static [Pass],
    /// What follows the search for hits in each round, and in the last.
    rest: Vec<Pass>,
    last: Vec<Pass>,
    /// For batches that are not for the film: what follows each, and the last of a run of them.
    pub after_batch: &'static [Pass],
    pub after_run: &'static [Pass],
}

impl Schedule {
    pub fn new(settings: &Settings, variant: &ShaderVariant) -> Self {
        let crossings = if variant.has_volumes { MAX_CROSSINGS } else { 0 };
        let (more_rounds, rest, last) = match settings.mode {
            _ if settings.pass.is_id_pass => {
                (crossings, vec![RECORD_IDS, ADVANCE], vec![RECORD_IDS])
            }
            Mode::TraversalCost => (0, vec![], vec![]),
            Mode::AmbientOcclusion => (0, vec![], vec![OCCLUDE, ADVANCE, SHADOW]),
            // After its last bounce a path only adds the emission that it hits.
            Mode::Path | Mode::Direct => {
                let gather = variant.has_photons.then_some(GATHER_PHOTONS);
                let light: Vec<_> = gather.into_iter().chain([SHADE, ADVANCE, SHADOW]).collect();
                let last = if crossings == 0 { vec![SHADE] } else { light.clone() };
                (settings.max_bounces + crossings, light, last)
            }
        };
        let is_lit = settings.mode.shows_light() && !settings.pass.is_id_pass;
        Self {
            rounds: 1 + more_rounds,
            generate: generate(settings, variant),
            first_hit: (!variant.starts_on_surfaces)
                .then_some((if variant.rasterises { RESOLVE } else { EXTEND }, PRIMARY)),
            in_volumes: match is_lit && variant.has_grids {
                true if variant.has_glow => &[TRACK, ADD_GLOW],
                true => &[TRACK],
                false => &[],
            },
            before_shadows: (is_lit && variant.has_grids).then_some(TRACK_SHADOWS),
            after_first_hit: if variant.resamples_lights { &[RESAMPLE_LIGHTS] } else { &[] },
            after_bounce: if is_lit && variant.sky_passes_backs { SKY_BEHIND_WALLS } else { &[] },
            rest,
            last,
            after_batch: &[],
            after_run: &[],
        }
    }

    /// Traces paths that train the guiding field or, if the variant does not, that measure the noise.
    pub fn for_guiding(settings: &Settings, variant: &ShaderVariant) -> Self {
        let (after_batch, after_run): (&[_], &[_]) = match variant.trains {
            true => (&[TRAIN_GUIDE], &[UPDATE_GUIDE]),
            false => (&[MEASURE_NOISE], &[]),
        };
        Self { after_batch, after_run, ..Self::new(settings, variant) }
    }

    /// Traces the photons of a map, and then makes its grid.
    pub fn for_photons(settings: &Settings, variant: &ShaderVariant) -> Self {
        Self {
            rounds: settings.max_bounces + if variant.has_volumes { MAX_CROSSINGS } else { 0 },
            generate: EMIT_PHOTONS,
            first_hit: Some(EXTEND.named()),
            in_volumes: if variant.has_grids { &[TRACK] } else { &[] },
            before_shadows: None,
            after_first_hit: &[],
            after_bounce: &[],
            rest: vec![SHADE_PHOTONS, ADVANCE],
            last: vec![SHADE_PHOTONS],
            after_batch: &[],
            after_run: &[WEIGH_PHOTONS, LINK_PHOTONS],
        }
    }

    /// Each pass, with the name that its time is counted under.
    pub fn round(&self, number: u32) -> impl Iterator<Item = (Pass, &'static str)> {
        let start = [self.generate, ADVANCE].into_iter().filter(move |_| number == 0);
        let hits = if number == 0 { self.first_hit } else { Some(EXTEND.named()) };
        let rest = if number + 1 < self.rounds { &self.rest } else { &self.last };
        let after_hits = if number > 0 { self.after_bounce } else { self.after_first_hit };
        let in_volumes = self.in_volumes.iter().filter(move |_| hits.is_some());
        let later = in_volumes.chain(after_hits).chain(rest).flat_map(|&pass| {
            self.before_shadows.filter(|_| pass == SHADOW).into_iter().chain([pass])
        });
        start.map(Pass::named).chain(hits).chain(later.map(Pass::named))
    }

    /// Every pass that it has, perhaps more than once.
    pub fn passes(&self) -> impl Iterator<Item = Pass> {
        let rounds = [0, self.rounds - 1].into_iter().flat_map(|round| self.round(round));
        rounds.map(|step| step.0).chain(self.after_batch.iter().chain(self.after_run).copied())
    }
}

impl Pass {
    pub fn named(self) -> (Self, &'static str) {
        (self, self.name)
    }
}
