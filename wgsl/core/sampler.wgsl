// Owen-scrambled Sobol points, padded in sets of four dimensions (Burley 2020).
// A number depends on seed, pixel, sample and set alone, never on a path's place in a queue.
//import core/math

struct Sampler {
    seed: u32,
    index: u32,
}

// Each use has its own sets, so that turning a feature on leaves the others' numbers alone.
const SET_CAMERA = 0u;
const SET_SCATTER = 1u;
const SET_LIGHT = 2u;
const SET_MEDIUM = 3u;
const SET_WAVELENGTH = 4u;
const SET_ALPHA = 5u;
const SET_PHOTONS = 6u;
const SET_REUSE = 7u;

// Wellons's "lowbias32" integer hash.
fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn unit_float(bits: u32) -> f32 {
    return f32(bits >> 8u) * 0x1p-24f;
}

// The Sobol matrices have 16 columns, so each block of 65,536 samples is scrambled afresh.
fn sampler_for(seed: u32, pixel: vec2u, sample: u32) -> Sampler {
    return Sampler(hash(hash(hash(seed) + (sample >> 16u)) ^ hash(pixel.x + (pixel.y << 16u))), sample & 0xffffu);
}

fn set_seed(source: Sampler, usage: u32, step: u32) -> u32 {
    return hash(source.seed + (step * 8u + usage) * 0x9e3779b9u);
}

// Flips each bit by a hash of the bits below it (Laine and Karras 2011, with Vegdahl's constants).
fn owen_scramble(reversed: vec4u, seed: vec4u) -> vec4u {
    var x = reversed ^ (reversed * 0x3d20adeau);
    x = (x + seed) * ((seed >> vec4u(16u)) | vec4u(1u));
    x ^= x * 0x05526c56u;
    return reverseBits(x ^ (x * 0x53a22864u));
}

// Four stratified numbers in [0, 1); the first two are best as a pair.
fn sample_set(source: Sampler, usage: u32, step: u32) -> vec4f {
    let seed = set_seed(source, usage, step);
    let index = owen_scramble(vec4u(reverseBits(source.index)), vec4u(seed)).x & 0xffffu;
    var packed = vec2u(0u);
    for (var bit = 0u; bit < 16u; bit++) {
        packed ^= select(vec2u(0u), SOBOL_COLUMNS[bit], (index & (1u << bit)) != 0u);
    }
    let reversed = vec4u(index, packed.x, packed.y & 0xffffu, packed.y >> 16u);
    let seeds = vec4u(hash(seed + 1u), hash(seed + 2u), hash(seed + 3u), hash(seed + 4u));
    return vec4f(owen_scramble(reversed, seeds) >> vec4u(8u)) * 0x1p-24f;
}

// Decides an event of this probability, and stretches what is left of `u` back over [0, 1).
fn decide(u: ptr<function, f32>, probability: f32) -> bool {
    let happens = *u < probability;
    let within = select(*u - probability, *u, happens);
    *u = min(within / max(select(1.0 - probability, probability, happens), 1e-30), BELOW_ONE);
    return happens;
}
