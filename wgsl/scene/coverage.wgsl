// Alpha: how much of a surface is there.
//import scene/textures core/ray core/sampler

fn coverage(material: Material, surface: Surface) -> f32 {
    if !HAS_ALPHA || (material.flags & (MATERIAL_MASK | MATERIAL_BLEND)) == 0u {
        return 1.0;
    }
    let alpha = material.alpha * surface.coordinates.colour.a * texel(material, SLOT_BASE_COLOUR, sharp_lookup(surface)).a;
    return select(alpha, step(material.alpha_cutoff, alpha), (material.flags & MATERIAL_MASK) != 0u);
}

// A face and its twin are the two sides of one sheet, so a ray that passes one does not meet the other.
fn coverage_from(material: Material, surface: Surface, back: bool) -> f32 {
    let is_hidden = is_twinned(surface) && back && (material.flags & (MATERIAL_MASK | MATERIAL_BLEND)) != 0u;
    return select(coverage(material, surface), 0.0, is_hidden);
}

fn surface_of(ray: Ray, hit: Hit, kind: u32) -> Surface {
    return surface_on(kind, hit.instance, hit.slot, hit.uv, ray.origin + hit.t * ray.direction);
}

// Whether a partly covered surface stops this ray. The answer is a function of the ray and the
// surface, so the order in which traversal finds surfaces cannot matter.
fn is_covered(alpha: f32, hit: Hit, back: bool, source: Sampler, bounces: u32) -> bool {
    let seed = hash(set_seed(source, SET_ALPHA, bounces) + hash(hit.instance * 2u + u32(back)) + hit.primitive);
    let shuffled = owen_scramble(vec4u(reverseBits(source.index)), vec4u(seed));
    return unit_float(owen_scramble(shuffled, vec4u(hash(seed))).x) < alpha;
}
