//! Looks for the fastest choices, one kind at a time.

use std::fmt::{self, Display};

use anyhow::Result;
use rayfront::Traversal;
use serde::Serialize;

use crate::stored_tuning::Choices;

/// A smaller gain is within the noise of timing.
const LEAST_GAIN: f64 = 1.03;

#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    MpathsPerSecond(f64),
    /// It failed, or its images differ from the plain ones.
    Refused(String),
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MpathsPerSecond(rate) => write!(f, "{rate:.3} Mpaths/s"),
            Self::Refused(cause) => write!(f, "refused: {cause}"),
        }
    }
}

/// The simplest kernels, whose images all others must agree with.
pub fn plain(usual: Choices) -> Choices {
    Choices { shared_stack: 0, rays_per_lane: 1, ..usual }
}

/// The kinds of choice, likely largest gain first. Each gives the rivals of the best so far.
const RIVALS: [fn(Choices) -> Vec<Choices>; 5] = [
    |best| vec![Choices { traversal: Traversal::Hardware, ..best }],
    |best| [1, 4, 16].map(|rays_per_lane| Choices { rays_per_lane, ..best }).into(),
    |best| [0, 4, 8, 16].map(|shared_stack| Choices { shared_stack, ..best }).into(),
    |best| [32, 64, 128].map(|workgroup_size| Choices { workgroup_size, ..best }).into(),
    |best| {
        let sizes = [best.pool_paths / 4, best.pool_paths * 2];
        sizes.map(|pool_paths| Choices { pool_paths, ..best }).into()
    },
];

/// `attempt` answers None once time is up.
pub async fn search(
    usual: Choices,
    mut attempt: impl AsyncFnMut(Choices) -> Result<Option<Outcome>>,
) -> Result<Choices> {
    // The plain choices stand only if the usual ones are refused.
    let (mut best, mut best_rate, mut tried) = (plain(usual), 0.0, Vec::new());
    let mut hardware_rate = 0.0;
    for kind in 0..=RIVALS.len() {
        let rivals = kind.checked_sub(1).map_or(vec![usual], |kind| RIVALS[kind](best));
        for choices in rivals {
            if tried.contains(&choices) {
                continue;
            }
            tried.push(choices);
            let Some(Outcome::MpathsPerSecond(rate)) = attempt(choices).await? else { continue };
            // Software traversal is tuned whichever wins, since the viewer and queries use it.
            if choices.traversal == Traversal::Hardware {
                hardware_rate = rate;
            } else if rate > LEAST_GAIN * best_rate {
                (best, best_rate) = (choices, rate);
            }
        }
    }
    if hardware_rate > LEAST_GAIN * best_rate {
        best.traversal = Traversal::Hardware;
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use rayfront::Tuning;

    use super::*;

    fn chosen(rate_of: impl Fn(Choices) -> Option<f64>) -> Choices {
        let attempt = async |choices| {
            let refused = Outcome::Refused("its image differs".into());
            Ok(Some(rate_of(choices).map_or(refused, Outcome::MpathsPerSecond)))
        };
        pollster::block_on(search(Choices::of(&Tuning::GPU), attempt)).unwrap()
    }

    #[test]
    fn the_fastest_choices_that_agree_win() {
        let usual = Choices::of(&Tuning::GPU);
        let gains = |choices: Choices| {
            let is_hardware = choices.traversal == Traversal::Hardware;
            let gains = [choices.rays_per_lane == 16, choices.workgroup_size == 32];
            1.0 + gains.iter().filter(|&&gains| gains).count() as f64 + 9.0 * f64::from(is_hardware)
        };
        let best = Choices { rays_per_lane: 16, workgroup_size: 32, ..usual };
        assert_eq!(chosen(|c| Some(gains(c))), Choices { traversal: Traversal::Hardware, ..best });
        assert_eq!(chosen(|c| (c.traversal == Traversal::Software).then(|| gains(c))), best);
        assert_eq!(chosen(|c| Some(1.0 + 0.001 * gains(c))), usual);
        assert_eq!(chosen(|_| None), plain(usual));
    }
}
