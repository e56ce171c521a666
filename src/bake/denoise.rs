//! Runs the renderer's denoisers on a lightmap, without letting its charts run together.

use std::collections::VecDeque;

use foldhash::HashMap;
use glam::{DVec4, Vec3, Vec4};

use super::blend::blend;
use super::footprints::Footprints;
use super::lightmap::{Lightmap, SIDES, Texel};
use crate::error::Result;
use crate::film::{Film, MeterReading, Plane, network_gain_of};
use crate::gpu::Gpu;
use crate::image::zeroed_plane;
use crate::layout::NONE;
use crate::math::luminance;
use crate::postprocess::{FilmSnapshot, ImageRequest, Levels, tiles};
use crate::region::Region;

/// `samples` has a pixel for each footprint, with guides. Returns false if `keep_going` said no.
pub(crate) async fn denoise(
    gpu: &Gpu,
    map: &mut Lightmap,
    footprints: &Footprints,
    samples: &FilmSnapshot,
    request: ImageRequest<'_>,
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<bool> {
    let islands = islands(map);
    let means = means(map, &islands);
    let film = padded_film(map, samples, &islands, &means)?;
    let gain = network_gain_of(&film.planes[0], film.window.size());
    let levels = Some(Levels::metered(&MeterReading::default(), gain));
    let request = ImageRequest { levels, ..request };
    for tile in tiles(film.window, film.window, false, Film::capacity(gpu), request.denoise) {
        if !keep_going() {
            return Ok(false);
        }
        let image = request.image(&film.film(gpu, tile.film)?, tile.film).await?;
        tile.film.copy(&image.pixels, tile.kept, film.window, &mut map.light);
    }
    drop(film);
    for (light, island) in map.light.iter_mut().zip(&islands) {
        *light *= means.get(island).copied().unwrap_or_default();
    }
    blend(map, &islands, footprints, samples);
    Ok(true)
}

/// Each island's mean light.
fn means(map: &Lightmap, islands: &[u32]) -> HashMap<u32, Vec3> {
    let mut sums = HashMap::<_, DVec4>::default();
    for index in map.baked() {
        *sums.entry(islands[index]).or_default() += map.light[index].as_dvec3().extend(1.0);
    }
    sums.into_iter().map(|(island, sum)| (island, (sum / sum.w).truncate().as_vec3())).collect()
}

/// A film with no gaps. Each island is divided by its mean, so that those side by side have little to
/// give each other, and lies at a depth of its own, as an object would.
fn padded_film(
    map: &Lightmap,
    samples: &FilmSnapshot,
    islands: &[u32],
    means: &HashMap<u32, Vec3>,
) -> Result<FilmSnapshot> {
    let window = Region::whole(map.size.to_array());
    let mut film = FilmSnapshot { window, planes: Default::default() };
    let kept =
        [Plane::Radiance, Plane::Seen, Plane::Albedo, Plane::NormalDepth].map(|own| own as usize);
    for plane in kept {
        film.planes[plane] = zeroed_plane(window)?;
    }
    for (index, nearest) in nearest_baked(map).into_iter().enumerate().filter(|own| own.1 != NONE) {
        let (nearest, island) = (nearest as usize, islands[nearest as usize]);
        // A denoiser would take copies of one noisy texel for a feature, so the island is mirrored.
        let mirrored = map.index(2 * map.position(nearest) - map.position(index));
        let source = mirrored.filter(|&other| islands[other] == island).unwrap_or(nearest);
        let Texel::Baked { footprint, .. } = map.texels[source] else { continue };
        let [radiance, seen, _, normal] =
            kept.map(|plane| samples.planes[plane][footprint as usize]);
        let (mean, least) = (means[&island], Vec3::splat(1e-18));
        let relative = Vec3::select(mean.cmpgt(least), radiance.truncate() / mean, Vec3::ONE);
        let depth = (f32::from(island.wrapping_mul(0x9e37_79b9).to_be_bytes()[0]) / 8.0).exp2();
        let values = [
            relative.extend(radiance.w),
            Vec4::W * (seen.w / luminance(mean.max(least)).powi(2)).min(1e30),
            Vec3::ONE.extend(1.0 + (island % (1 << 24)) as f32),
            normal.truncate().normalize_or(Vec3::Y).extend(depth),
        ];
        kept.into_iter().zip(values).for_each(|(plane, value)| film.planes[plane][index] = value);
    }
    Ok(film)
}

/// For each baked texel, the first of those that are joined with it. NONE for the rest.
fn islands(map: &Lightmap) -> Vec<u32> {
    let (mut islands, mut open) = (vec![NONE; map.texels.len()], Vec::new());
    for first in map.baked() {
        open.push(first);
        while let Some(index) = open.pop() {
            if islands[index] == NONE && map.texels[index].is_baked() {
                islands[index] = first as u32;
                open.extend(SIDES.iter().filter_map(|&step| map.beside(index, step)));
            }
        }
    }
    islands
}

/// NONE if no texel is baked.
fn nearest_baked(map: &Lightmap) -> Vec<u32> {
    let (mut nearest, mut open) = (vec![NONE; map.texels.len()], VecDeque::from_iter(map.baked()));
    open.iter().for_each(|&index| nearest[index] = index as u32);
    while let Some(index) = open.pop_front() {
        for other in SIDES.iter().filter_map(|&step| map.beside(index, step)) {
            if nearest[other] == NONE {
                nearest[other] = nearest[index];
                open.push_back(other);
            }
        }
    }
    nearest
}
