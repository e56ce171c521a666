// Scattering by a whole fibre (Chiang et al. 2016, with the longitudinal lobes of d'Eon et al. 2011).
// Light is reflected, or crosses the fibre once, twice or more often. Each of these four orders is a
// cone about the fibre times a lobe around it, and between them they lose only what is absorbed.
//import bsdf/fresnel bsdf/lobe core/sampler

struct Hair {
    tangent: vec3f,
    // At right angles to the tangent, towards the viewer. Azimuths count from here.
    facing: vec3f,
    // Of the viewer's angle from the plane across the fibre.
    sine: f32,
    // In that plane, the angles to the normal outside and inside.
    angles: vec2f,
    // Of the first order's cone, and the scale of each logistic lobe.
    variance: f32,
    scale: f32,
    tilt: f32,
    reflectance: f32,
    // Of one crossing.
    transmittance: vec3f,
}

// Smoother lobes would be too narrow for f32.
const LEAST_HAIR_ROUGHNESS = 0.02;

// `roughness` is along the fibre and around it. `depth` is Rust's `Hair::scattering_depth`.
fn hair_for(tangent: vec3f, normal: vec3f, wo: vec3f, colour: vec3f, depth: f32, roughness: vec2f, tilt: f32, eta: f32) -> Hair {
    let sine = clamp(dot(wo, tangent), -0.999999, 0.999999);
    let cosine = sine_from_cosine(sine);
    let facing = normalize_or(wo - dot(wo, tangent) * tangent, basis_about(tangent)[0]);
    // Where the ray met the fibre, from -1 to 1 across it.
    let around = vec2f(dot(normal, facing), dot(normal, cross(tangent, facing)));
    let offset = clamp(-around.y / max(length(around), 1e-9), -0.999999, 0.999999);
    let index = max(eta, 1.0);
    let inner_cosine = sine_from_cosine(sine / index);
    let inner_offset = offset * cosine / (index * inner_cosine);

    let absorption_root = log(clamp(colour, vec3f(1e-30), vec3f(1.0))) / depth;
    let crossing = 2.0 * sine_from_cosine(inner_offset) / inner_cosine;
    let beta = max(roughness, vec2f(LEAST_HAIR_ROUGHNESS));
    let width = 0.726 * beta.x + 0.812 * square(beta.x) + 3.7 * pow(beta.x, 20.0);
    let scale = 0.626657 * (0.265 * beta.y + 1.194 * square(beta.y) + 5.372 * pow(beta.y, 22.0));
    let reflectance = fresnel(cosine * sine_from_cosine(offset), index);
    let transmittance = exp(-min(absorption_root * absorption_root * crossing, vec3f(80.0)));
    return Hair(tangent, facing, sine, asin(clamp(vec2f(offset, inner_offset), vec2f(-1.0), vec2f(1.0))), width * width, scale, tilt, reflectance, transmittance);
}

// The share of the light that each order carries.
fn hair_attenuations(hair: Hair) -> mat4x3f {
    let once = square(1.0 - hair.reflectance) * hair.transmittance;
    let again = hair.reflectance * hair.transmittance;
    return mat4x3f(vec3f(hair.reflectance), once, once * again, once * again * again / max(1.0 - again, vec3f(1e-9)));
}

fn hair_chances(attenuations: mat4x3f) -> vec4f {
    let weights = vec3f(1.0) * attenuations;
    return weights / max(dot(weights, vec4f(1.0)), 1e-20);
}

// For each order, the sine and cosine of the viewer's angle as the tilted scales turn it, and the variance.
// The tangent points to the tip, and scales send the reflection towards the root (Marschner et al. 2003).
fn hair_cones(hair: Hair) -> mat3x4f {
    let turns = hair.tilt * vec4f(2.0, -1.0, -4.0, 0.0);
    let cosine = sine_from_cosine(hair.sine);
    return mat3x4f(hair.sine * cos(turns) + cosine * sin(turns), abs(cosine * cos(turns) - hair.sine * sin(turns)), hair.variance * vec4f(1.0, 0.25, 4.0, 4.0));
}

// The azimuths by which a smooth fibre turns the first three orders.
fn hair_deflections(hair: Hair) -> vec3f {
    return vec3f(0.0, 1.0, 2.0) * (2.0 * hair.angles.y + PI) - 2.0 * hair.angles.x;
}

// The modified Bessel function I0 times exp(-x) (Abramowitz and Stegun 9.8.1 and 9.8.2).
fn scaled_bessel(x: vec4f) -> vec4f {
    let s = min(x * x / (3.75 * 3.75), vec4f(1.0));
    let small = 1.0 + s * (3.5156229 + s * (3.0899424 + s * (1.2067492 + s * (0.2659732 + s * (0.0360768 + s * 0.0045813)))));
    let far = max(x, vec4f(3.75));
    let r = 3.75 / far;
    let tail = 0.00916281 + r * (-0.02057706 + r * (0.02635537 + r * (-0.01647633 + r * 0.00392377)));
    let large = 0.39894228 + r * (0.01328592 + r * (0.00225319 + r * (-0.00157565 + r * tail)));
    return select(large * inverseSqrt(far), small * exp(-min(x, vec4f(3.75))), x < vec4f(3.75));
}

// The share of a logistic lobe that lies beyond half a turn, on each side.
fn logistic_tail(scale: f32) -> f32 {
    return 1.0 / (1.0 + exp(min(PI / scale, 80.0)));
}

fn hair_evaluate(hair: Hair, wi: vec3f) -> Scattered {
    let around = vec2f(dot(wi, hair.facing), dot(wi, cross(hair.tangent, hair.facing)));
    let cones = hair_cones(hair);
    let gaps = mat2x4f(dot(wi, hair.tangent) + cones[0], length(around) - cones[1]);
    let falloff = exp(-min(0.5 * (gaps[0] * gaps[0] + gaps[1] * gaps[1]) / cones[2], vec4f(80.0)));
    let along = falloff * scaled_bessel(length(around) * cones[1] / cones[2]) / (cones[2] * (1.0 - exp(-min(2.0 / cones[2], vec4f(80.0)))));

    let turns = (atan2(around.y, around.x + 1e-20) - hair_deflections(hair)) / TAU;
    let tails = exp(-min(TAU * abs(turns - round(turns)) / hair.scale, vec3f(80.0)));
    let across = tails / ((1.0 + tails) * (1.0 + tails) * hair.scale * (1.0 - 2.0 * logistic_tail(hair.scale)));
    let densities = along * vec4f(across, 1.0 / TAU);
    let attenuations = hair_attenuations(hair);
    return Scattered(attenuations * densities, dot(hair_chances(attenuations), densities));
}

fn hair_sample(hair: Hair, u: vec3f) -> LobeSample {
    let chances = hair_chances(hair_attenuations(hair));
    var pick = u.z;
    // One in the chosen order's place, since a dynamic index would be slow.
    var order = vec4f(0.0, 0.0, 0.0, 1.0);
    if decide(&pick, chances.x) {
        order = vec4f(1.0, 0.0, 0.0, 0.0);
    } else if decide(&pick, chances.y / max(chances.y + chances.z + chances.w, 1e-20)) {
        order = vec4f(0.0, 1.0, 0.0, 0.0);
    } else if decide(&pick, chances.z / max(chances.z + chances.w, 1e-20)) {
        order = vec4f(0.0, 0.0, 1.0, 0.0);
    }

    // A von Mises-Fisher lobe about any direction of the mirror cone.
    let cone = order * hair_cones(hair);
    let fall = clamp(-cone.z * log(1.0 - u.x * (1.0 - exp(-min(2.0 / cone.z, 80.0)))), 0.0, 2.0);
    let sine = clamp((fall - 1.0) * cone.x + sqrt(fall * (2.0 - fall)) * on_circle(pick).x * cone.y, -1.0, 1.0);

    let tail = logistic_tail(hair.scale);
    let below = clamp(mix(tail, 1.0 - tail, u.y), 1e-30, BELOW_ONE);
    let azimuth = dot(order.xyz, hair_deflections(hair)) + clamp(hair.scale * log(below / (1.0 - below)), -PI, PI);
    let turns = select(azimuth / TAU, u.y, order.w > 0.0);
    let angle = TAU * (turns - round(turns));
    let across = hair.facing * cos(angle) + cross(hair.tangent, hair.facing) * sin(angle);
    return rough_sample(normalize(hair.tangent * sine + across * sine_from_cosine(sine)), false);
}
