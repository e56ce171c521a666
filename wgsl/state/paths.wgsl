// The path pool: a plane of 16 bytes a path for each group of values that passes read together.
// Paths never move; queues carry their indices.
//import state/batch core/math core/sampler

@group(1) @binding(1) var<storage, read_write> pool: array<vec4u>;

fn load_plane(plane: u32, path: u32) -> vec4u {
    return pool[plane * batch.capacity + path];
}

fn store_plane(plane: u32, path: u32, value: vec4u) {
    pool[plane * batch.capacity + path] = value;
}

fn load_floats(plane: u32, path: u32) -> vec4f {
    return bitcast<vec4f>(load_plane(plane, path));
}

fn store_floats(plane: u32, path: u32, value: vec4f) {
    store_plane(plane, path, bitcast<vec4u>(value));
}

fn store_vector(plane: u32, path: u32, vector: vec3f, word: u32) {
    store_plane(plane, path, vec4u(bitcast<vec3u>(vector), word));
}

// Where on the film one of the batch's pixels is. Adaptive sampling lists them.
fn film_pixel(nth: u32) -> vec2u {
    if batch.is_listed != 0u {
        let packed = load_plane(PLANE_LISTED_PIXELS, nth >> 2u)[nth & 3u];
        return vec2u(packed & 0xffffu, packed >> 16u);
    }
    return pixel_of(batch.first_pixel + nth);
}

fn image_pixel_of_path(path: u32) -> vec2u {
    return film_pixel(path / batch.sample_count) + vec2u(batch.film_left, batch.film_top);
}

fn sampler_of_path(path: u32) -> Sampler {
    return sampler_for(batch.seed, image_pixel_of_path(path), batch.first_sample + path % batch.sample_count);
}

// What the camera ray met, in the last word of PLANE_SEEN.
const MET_OBJECT = 0.0;
const MET_SKY = 1.0;
const MET_CATCHER = 2.0;

// The last scattering point gathered light on one side only, that of `normal`.
const PATH_ONE_SIDED = 1u;
const PATH_HAS_GUIDES = 2u;
const PATH_HAS_WAVELENGTH = 4u;
const PATH_HAS_SPREAD = 8u;
// The camera ray met a shadow catcher.
const PATH_WAS_CAUGHT = 16u;

struct Path {
    origin: vec3f,
    direction: vec3f,
    throughput: vec3f,
    // The density of the direction; 0 from the camera or a smooth lobe.
    pdf: f32,
    // The shading normal at the origin.
    normal: vec3f,
    bounces: u32,
    flags: u32,
    // The ray cone's width at the origin, and its growth with distance (Akenine-Möller et al. 2019).
    cone: vec2f,
    media: vec4u,
    // The last hidden boundary on this ray. The ray goes on from there with its origin unchanged,
    // which MIS needs.
    resume_t: f32,
    resume_instance: u32,
    // The medium that the ray left there, or 0.
    resume_medium: u32,
    crossings: u32,
}

fn load_path(index: u32) -> Path {
    let origin = load_floats(PLANE_ORIGIN, index);
    let direction = load_plane(PLANE_DIRECTION, index);
    let throughput = load_plane(PLANE_THROUGHPUT, index);
    var path: Path;
    path.origin = origin.xyz;
    path.pdf = origin.w;
    path.direction = bitcast<vec3f>(direction.xyz);
    path.bounces = direction.w >> 16u;
    path.flags = direction.w & 0xffffu;
    path.throughput = bitcast<vec3f>(throughput.xyz);
    path.normal = unpack_direction(throughput.w);
    if HAS_VOLUMES || USED_SLOTS != 0u {
        let words = load_plane(PLANE_CONE_AND_MEDIA, index);
        path.cone = bitcast<vec2f>(words.xy);
        path.media = (words.zzww >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    }
    if HAS_VOLUMES {
        let words = load_plane(PLANE_SPAN, index);
        path.resume_t = bitcast<f32>(words.x);
        path.resume_instance = words.y;
        path.resume_medium = words.z >> 16u;
        path.crossings = words.z & 0xffffu;
    }
    return path;
}

fn store_path(index: u32, path: Path) {
    store_floats(PLANE_ORIGIN, index, vec4f(path.origin, path.pdf));
    store_vector(PLANE_DIRECTION, index, path.direction, (path.bounces << 16u) | path.flags);
    store_vector(PLANE_THROUGHPUT, index, path.throughput, pack_direction(path.normal));
    if HAS_VOLUMES || USED_SLOTS != 0u {
        store_plane(PLANE_CONE_AND_MEDIA, index, vec4u(bitcast<vec2u>(path.cone), path.media.xz | (path.media.yw << vec2u(16u))));
    }
    if HAS_VOLUMES {
        store_plane(PLANE_SPAN, index, vec4u(bitcast<u32>(path.resume_t), path.resume_instance, (path.resume_medium << 16u) | path.crossings, 0u));
    }
}

struct PathHit {
    instance: u32,
    slot: u32,
    // A triangle's barycentrics.
    uv: vec2f,
    // Kept only in scenes that need it: those with shapes or volumes.
    t: f32,
}

fn store_hit(index: u32, hit: PathHit) {
    store_plane(PLANE_HIT, index, vec4u(hit.instance, hit.slot, bitcast<vec2u>(hit.uv)));
    if HAS_SHAPES || HAS_VOLUMES {
        pool[PLANE_SPAN * batch.capacity + index].w = bitcast<u32>(hit.t);
    }
}

fn load_hit(index: u32) -> PathHit {
    let words = load_plane(PLANE_HIT, index);
    var hit = PathHit(words.x, words.y, bitcast<vec2f>(words.zw), 0.0);
    if HAS_SHAPES || HAS_VOLUMES {
        hit.t = load_floats(PLANE_SPAN, index).w;
    }
    return hit;
}

struct ShadowRay {
    origin: vec3f,
    direction: vec3f,
    length: f32,
    // What the path gains if nothing is in the way.
    light: vec3f,
    medium: u32,
    bounces: u32,
}

fn store_shadow_ray(index: u32, ray: ShadowRay) {
    store_floats(PLANE_SHADOW_ORIGIN, index, vec4f(ray.origin, ray.length));
    store_vector(PLANE_SHADOW_DIRECTION, index, ray.direction, (ray.bounces << 16u) | ray.medium);
    store_vector(PLANE_SHADOW_LIGHT, index, ray.light, 0u);
}

fn load_shadow_ray(index: u32) -> ShadowRay {
    let origin = load_floats(PLANE_SHADOW_ORIGIN, index);
    let direction = load_plane(PLANE_SHADOW_DIRECTION, index);
    let light = load_floats(PLANE_SHADOW_LIGHT, index).rgb;
    return ShadowRay(origin.xyz, bitcast<vec3f>(direction.xyz), origin.w, light, direction.w & 0xffffu, direction.w >> 16u);
}

// Adds light that scattered `bounces` times. The firefly clamp spares direct light.
fn gather(index: u32, light: vec3f, bounces: u32) {
    let brightest = max3(light);
    if is_finite(light) && brightest > 0.0 {
        let plane = select(PLANE_SCATTERED, PLANE_SEEN, bounces == 0u);
        let kept = select(1.0, min(batch.clamp, brightest) / brightest, bounces > 1u && brightest > batch.clamp);
        store_floats(plane, index, load_floats(plane, index) + vec4f(max(light, vec3f(0.0)) * kept, 0.0));
    }
}
