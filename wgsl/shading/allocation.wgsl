// How many rays a vertex deserves, by the share of its pixel's light that they can be expected to bring
// (after Vorba and Křivánek 2016, and Rath et al. 2022). Below one is roulette, and above is splitting.
//import state/paths guiding/sampling scene/vertex shading/see_through

// The scattered rays of a vertex that brings all its pixel's light, and the fewest for any vertex.
const RAYS_FOR_ALL_LIGHT = 3.0;
const FEWEST_RAYS = 0.2;
// At a path's first cell, where one ray is then mostly guided and one not.
const FIRST_RAYS = 2.0;
// As the first two, for shadow rays.
const SHADOW_RAYS_FOR_ALL_LIGHT = 3.0;
const FEWEST_SHADOW_RAYS = 0.1;

struct Allocation {
    guide: Guide,
    // The mean numbers of rays. 0 scattered rays leaves the choice to plain roulette.
    scattered_rays: f32,
    shadow_rays: f32,
    // NO_KEY where the BSDF is too unlike a matte surface's for the field to serve it.
    key: u32,
}

// What the result gains for each unit of a cell's light.
fn response_of(path: Path, bsdf: Bsdf) -> f32 {
    return luminance(path.throughput * bsdf.albedo);
}

fn allocate(path: ptr<function, Path>, vertex: Vertex, bsdf: Bsdf) -> Allocation {
    var allocation = Allocation(Guide(), 0.0, 1.0, NO_KEY);
    let diffuse = bsdf.chances.x + bsdf.chances.z;
    // A sample has room for only one view through glass, so that must not split.
    if !IS_GUIDED || vertex.in_medium || diffuse < 0.3 || (is_glass(vertex) && is_camera_view(*path)) {
        return allocation;
    }
    allocation.key = cell_key(vertex.position, bsdf.geometric_normal);
    let slot = find_slot(allocation.key);
    let cell = cell_in(select(slot, 0u, slot == NONE));
    let is_trusted = slot != NONE && cell.samples >= TRUSTED_SAMPLES;
    let chances = select(vec4u(0u), four_words(chances_at(select(0u, slot, is_trusted))), is_trusted);
    allocation.guide = guide_from(vertex.position, select(chances, with_exploration(chances), TRAINS), diffuse);
    if !is_trusted {
        return allocation;
    }

    let response = response_of(*path, bsdf);
    let is_first = (*path).pixel_light == 0.0;
    if is_first {
        // The pixel may be in a shadow, however bright the rest of its cell.
        (*path).pixel_light = response * (cell.scattered + min(cell.direct, cell.scattered));
    }
    if (*path).pixel_light > 1e-30 && !TRAINS {
        let share = response / (*path).pixel_light;
        allocation.scattered_rays = clamp(RAYS_FOR_ALL_LIGHT * share * cell.scattered, FEWEST_RAYS, f32((*path).spare_slots + 1u));
        // Light that seldom arrives is the noisier for it.
        let shadow_rays = SHADOW_RAYS_FOR_ALL_LIGHT * share * cell.direct * inverseSqrt(max(cell.visibility, 1e-3));
        allocation.shadow_rays = clamp(shadow_rays, FEWEST_SHADOW_RAYS, 1.0);
        if is_first {
            allocation.scattered_rays = FIRST_RAYS;
            allocation.shadow_rays = 1.0;
        }
    }
    return allocation;
}
