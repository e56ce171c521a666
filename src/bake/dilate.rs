//! Spreads light into the texels that have none of their own, since filtering reads those too.

use glam::{IVec2, Vec3};

use super::lightmap::{Lightmap, SIDES, Texel};
use crate::math::luminance;

/// Deeper inside a solid, texels stay black. It may be a room that someone looks into.
const BURIED_RINGS: u32 = 2;
const CORNERS: [IVec2; 4] = [IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)];

/// Fills the empty texels, and the rim of the buried ones, a ring at a time.
pub(crate) fn dilate(map: &mut Lightmap) {
    let mut is_filled: Vec<_> = map.texels.iter().map(|texel| texel.is_baked()).collect();
    let mut is_reached = is_filled.clone();
    let mut ring: Vec<_> = map.baked().collect();
    for depth in 1.. {
        let mut next = Vec::new();
        for index in ring {
            for other in SIDES.iter().chain(&CORNERS).filter_map(|&step| map.beside(index, step)) {
                let is_too_deep = depth > BURIED_RINGS && map.texels[other] == Texel::Buried;
                if !is_too_deep && !std::mem::replace(&mut is_reached[other], true) {
                    next.push(other);
                }
            }
        }
        if next.is_empty() {
            return;
        }
        for &index in &next {
            map.light[index] = light_beside(map, &is_filled, index);
        }
        next.iter().for_each(|&index| is_filled[index] = true);
        ring = next;
    }
}

/// The mean of the nearest filled texels. But a buried one between two sides of a wall is read from
/// both, so it takes the darker: a dim foot on a lit wall shows less than light in a dark room.
fn light_beside(map: &Lightmap, is_filled: &[bool], index: usize) -> Vec3 {
    let filled = |steps: &'static [IVec2; 4]| {
        steps.iter().filter_map(move |&step| {
            let other = map.beside(index, step).filter(|&other| is_filled[other])?;
            Some((step, map.light[other]))
        })
    };
    let all = || filled(&SIDES).chain(filled(&CORNERS));
    let is_between = all().any(|(one, _)| all().any(|(other, _)| one.dot(other) < 0));
    if is_between && map.texels[index] == Texel::Buried {
        let darkest = all().map(|own| own.1).min_by(|a, b| luminance(*a).total_cmp(&luminance(*b)));
        return darkest.unwrap_or_default();
    }
    let nearest = if filled(&SIDES).next().is_some() { &SIDES } else { &CORNERS };
    filled(nearest).map(|own| own.1).sum::<Vec3>() / filled(nearest).count() as f32
}
