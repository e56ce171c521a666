//! Runs the renderer's denoisers on a lightmap, without letting its charts run together.

use std::collections::VecDeque;

use glam::{Vec3, Vec4};

use super::lightmap::{Lightmap, SIDES, Texel};
use crate::error::Result;
use crate::film::{Film, MeterReading, Plane, network_gain_of};
use crate::gpu::Gpu;
use crate::image::zeroed_plane;
use crate::layout::NONE;
use crate::postprocess::{FilmSnapshot, ImageRequest, Levels, tiles};
use crate::region::Region;

/// `samples` has a pixel for each footprint, with guides. Returns false if `keep_going` said no.
pub(crate) async fn denoise(
    gpu: &Gpu,
    map: &mut Lightmap,
    samples: &FilmSnapshot,
    request: ImageRequest<'_>,
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<bool> {
    let film = padded_film(map, samples)?;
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
    for (light, _) in map.light.iter_mut().zip(&map.texels).filter(|(_, own)| !own.is_baked()) {
        *light = Vec3::ZERO;
    }
    Ok(true)
}

/// A film with no gaps, in which each island has an albedo and a depth of its own, as an object would.
fn padded_film(map: &Lightmap, samples: &FilmSnapshot) -> Result<FilmSnapshot> {
    let window = Region::whole(map.size.to_array());
    let mut film = FilmSnapshot { window, planes: Default::default() };
    let kept =
        [Plane::Radiance, Plane::Seen, Plane::Albedo, Plane::NormalDepth].map(|own| own as usize);
    for plane in kept {
        film.planes[plane] = zeroed_plane(window)?;
    }
    let islands = islands(map);
    for (index, nearest) in nearest_baked(map).into_iter().enumerate().filter(|own| own.1 != NONE) {
        let (nearest, island) = (nearest as usize, islands[nearest as usize]);
        // A denoiser would take copies of one noisy texel for a feature, so the island is mirrored.
        let mirrored = map.index(2 * map.position(nearest) - map.position(index));
        let source = mirrored.filter(|&other| islands[other] == island).unwrap_or(nearest);
        let Texel::Baked { footprint, .. } = map.texels[source] else { continue };
        let [radiance, seen, _, normal] =
            kept.map(|plane| samples.planes[plane][footprint as usize]);
        let [red, green, depth, id] = island.wrapping_mul(0x9e37_79b9).to_be_bytes().map(f32::from);
        let albedo = 0.6 + Vec3::new(red, green, id) * (0.4 / 255.0);
        let values = [
            radiance,
            Vec4::W * seen.w,
            albedo.extend(1.0 + (island % (1 << 24)) as f32),
            normal.truncate().normalize_or(Vec3::Y).extend((depth / 8.0).exp2()),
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
