// Panes: smooth glass that light leaves in the direction in which it came, so that shadow rays can
// pass it. `src/pack/glass` finds them.
//
// A ray has gone straight through solid panes if the cosines at the faces that it entered cancel those
// at the faces that it left. Their signed sum is its balance.
//import bsdf/layered

const BALANCE_TOLERANCE = 5e-4;

fn is_pane(part_flags: u32) -> bool {
    return HAS_PANES && (part_flags & PART_PANE) != 0u;
}

// What a face adds to the balance. `cosine` is of the ray outside the glass, and negative going in.
fn balance_at(part_flags: u32, is_solid: bool, cosine: f32) -> f32 {
    return select(0.0, select(cosine, side(cosine), (part_flags & PART_SHELL) != 0u), is_solid);
}

fn is_balanced(balance: f32) -> bool {
    return !HAS_PANES || abs(balance) < BALANCE_TOLERANCE;
}

// The share of the light that one face lets through, as `specular_split` has it for a smooth lobe.
// `layers.eta` and `cosine` are those of the way in, for either face.
fn face_transmittance(layers: Layers, cosine: f32) -> vec3f {
    let head_on = min(fresnel_head_on(layers.eta) * layers.specular_colour, vec3f(1.0)) * layers.specular;
    let rise = fresnel_rise(cosine, select(max(layers.eta, 1.0 / layers.eta), layers.eta, layers.solid));
    let reflected = max3(mix(head_on, vec3f(layers.specular), rise));
    return (1.0 - layers.metallic) * layers.transmission * (1.0 - reflected) * layers.base_colour;
}

// The length of the refracted path through a pane, over that of the straight one.
fn refracted_length(eta: f32, cosine: f32) -> f32 {
    return cosine * inverseSqrt(max(1.0 - (1.0 - cosine * cosine) / square(eta), 1e-4));
}
