//! Divides a surface into regions that face roughly one way and end at creases.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::DVec3;

use super::cancel::Cancel;
use super::surface::Surface;

/// The least cosine between a face's normal and its region's mean.
const CONE: f64 = 0.5;
/// A scrap has at most this share of the area of the region that takes it in.
const SCRAP: f64 = 0.1;
const NONE: u32 = u32::MAX;

/// The faces of each region, which is connected. `texel` is about the side of one.
pub(super) fn grow(surface: &Surface, texel: f64, cancel: &Cancel) -> Option<Vec<Vec<u32>>> {
    let mut seeds: Vec<u32> = (0..surface.faces.len() as u32).collect();
    seeds.retain(|&face| surface[face].area > 0.0);
    seeds.sort_by_cached_key(|&face| {
        (surface[face].is_sliver, Reverse(surface[face].area.to_bits()))
    });
    let (mut owners, mut count) = (vec![NONE; surface.faces.len()], 0);
    for seed in seeds {
        if owners[seed as usize] == NONE {
            grow_from(surface, seed, count, &mut owners, cancel)?;
            count += 1;
        }
    }
    for _ in 0..2 {
        cancel.check()?;
        absorb_scraps(surface, &mut owners, count, texel);
        straighten_borders(surface, &mut owners);
    }
    let regions = members(&owners, count).into_iter();
    Some(regions.flat_map(|faces| surface.components(faces)).collect())
}

/// Takes the faces that turn least from the mean normal first.
fn grow_from(
    surface: &Surface,
    seed: u32,
    region: u32,
    owners: &mut [u32],
    cancel: &Cancel,
) -> Option<()> {
    let (mut sum, mut normal) = (DVec3::ZERO, surface[seed].normal);
    let mut waiting = BinaryHeap::from([(0, seed)]);
    while let Some((_, index)) = waiting.pop() {
        cancel.check()?;
        let face = &surface[index];
        if owners[index as usize] != NONE || !face.is_sliver && face.normal.dot(normal) < CONE {
            continue;
        }
        owners[index as usize] = region;
        sum += face.normal * face.area;
        normal = sum.normalize_or(normal);
        for link in face.links.iter().flatten() {
            if !link.is_crease && owners[link.face as usize] == NONE {
                waiting.push(((surface[link.face].normal.dot(normal) * 1e6) as i32, link.face));
            }
        }
    }
    Some(())
}

fn members(owners: &[u32], count: u32) -> Vec<Vec<u32>> {
    let mut regions = vec![Vec::new(); count as usize];
    for (face, &owner) in (0..).zip(owners).filter(|(_, owner)| **owner != NONE) {
        regions[owner as usize].push(face);
    }
    regions
}

/// Gives each small region to a large one that borders much of it. Below a texel, creases are
/// taken for noise.
fn absorb_scraps(surface: &Surface, owners: &mut [u32], count: u32, texel: f64) {
    let regions = members(owners, count);
    let area_of = |faces: &Vec<u32>| faces.iter().map(|&face| surface[face].area).sum();
    let areas: Vec<f64> = regions.iter().map(area_of).collect();
    let mut order: Vec<usize> = (0..regions.len()).collect();
    order.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));
    for region in order {
        let (mut perimeter, mut borders) = (0.0, BTreeMap::<u32, [f64; 2]>::new());
        for (length, link) in regions[region].iter().flat_map(|&face| surface.sides(face)) {
            let other = link.map_or(NONE, |link| owners[link.face as usize]);
            perimeter += if other == region as u32 { 0.0 } else { length };
            if let Some(link) = link
                && other != NONE
                && areas[region] < SCRAP * areas[other as usize]
            {
                borders.entry(other).or_default()[usize::from(link.is_crease)] += length;
            }
        }
        let is_speck = areas[region] < texel * texel;
        let weight =
            |[smooth, creased]: [f64; 2]| smooth + if is_speck { creased / 2.0 } else { 0.0 };
        let weights = borders.into_iter().map(|(other, lengths)| (other, weight(lengths)));
        if let Some((other, weight)) = weights.max_by(|a, b| a.1.total_cmp(&b.1))
            && weight > 0.4 * perimeter
        {
            regions[region].iter().for_each(|&face| owners[face as usize] = other);
        }
    }
}

/// Moves each face that juts into another region over to it.
fn straighten_borders(surface: &Surface, owners: &mut [u32]) {
    for (index, face) in surface.faces.iter().enumerate() {
        let smooth = face.links.map(|link| link.filter(|link| !link.is_crease));
        let [a, b, c] = smooth.map(|link| link.map_or(NONE, |link| owners[link.face as usize]));
        let most = if a == b || a == c {
            a
        } else if b == c {
            b
        } else {
            NONE
        };
        if most != NONE {
            owners[index] = most;
        }
    }
}
