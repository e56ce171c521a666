// Draws some of a vertex's scattered rays from its cell's histogram, and the rest from the BSDF.
//import guiding/cells bsdf/layered

@group(2) @binding(0) var<storage, read> field: array<u32>;

// The BSDF keeps the rest, and so finds whatever training has missed.
const MOST_GUIDED = 0.75;

struct Guide {
    slot: u32,
    // The chance of drawing from the histogram, and the light in that.
    chance: f32,
    total: f32,
}

// A histogram holds only the light that stands out from the rest, so it gets about that share of the rays.
// `diffuse` is the share of the BSDF that suits it.
fn guide_in(slot: u32, cell: Cell, diffuse: f32) -> Guide {
    let total = light_before(slot, GUIDE_BINS);
    let standing_out = total / max(cell.scattered, 1e-30);
    return Guide(slot, select(0.0, diffuse * min(standing_out, MOST_GUIDED), total > 1e-30), total);
}

fn guide_direction(guide: Guide, u: vec2f) -> vec3f {
    let light = u.x * guide.total;
    var bin = 0u;
    var bounds = vec2f(0.0, guide.total);
    for (var step = 1u << firstLeadingBit(GUIDE_BINS - 1u); step > 0u; step >>= 1u) {
        let before = light_before(guide.slot, min(bin + step, GUIDE_BINS));
        let is_beyond = bin + step < GUIDE_BINS && before <= light;
        bin += select(0u, step, is_beyond);
        bounds = select(vec2f(bounds.x, before), vec2f(before, bounds.y), is_beyond);
    }
    // Keeping clear of the edges lets `guide_pdf` find the same bin.
    let within = mix(vec2f(2e-4), vec2f(1.0 - 2e-4), vec2f(saturate((light - bounds.x) / max(bounds.y - bounds.x, 1e-36)), u.y));
    let unit = (vec2f(vec2u(bin % GUIDE_COLUMNS, bin / GUIDE_COLUMNS)) + within) / vec2f(vec2u(GUIDE_COLUMNS, GUIDE_ROWS));
    let height = 2.0 * unit.y - 1.0;
    let around = on_circle(unit.x) * sine_from_cosine(height);
    return vec3f(around.x, height, around.y);
}

fn guide_pdf(guide: Guide, direction: vec3f) -> f32 {
    let bin = bin_at(bin_position(direction));
    return (light_before(guide.slot, bin + 1u) - light_before(guide.slot, bin)) / guide.total * (f32(GUIDE_BINS) / (4.0 * PI));
}

// The density of both ways together. Guided rays all leave from the viewer's side.
fn guided_pdf(guide: Guide, bsdf_pdf: f32, direction: vec3f, transmitted: bool) -> f32 {
    if !IS_GUIDED || guide.chance <= 0.0 {
        return bsdf_pdf;
    }
    return mix(bsdf_pdf, select(guide_pdf(guide, direction), 0.0, transmitted), guide.chance);
}

fn guided_sample(guide: Guide, bsdf: Bsdf, u: vec3f) -> BsdfSample {
    if !IS_GUIDED {
        return bsdf_sample(bsdf, u);
    }
    var pick = u.z;
    var sample: LobeSample;
    if decide(&pick, guide.chance) {
        sample = rough_sample(guide_direction(guide, u.xy), false);
    } else {
        sample = bsdf_sample_lobe(bsdf, vec3f(u.xy, pick));
    }
    if sample.is_delta {
        return BsdfSample(sample.wi, sample.transmitted, sample.weight / (1.0 - guide.chance), 0.0);
    }
    let all_lobes = bsdf_evaluate(bsdf, sample.wi, sample.transmitted);
    return rough_bsdf_sample(sample, Scattered(all_lobes.value, guided_pdf(guide, all_lobes.pdf, sample.wi, sample.transmitted)));
}
