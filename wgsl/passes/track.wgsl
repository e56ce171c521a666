// Finds where each queued path's ray collides in a volume before its hit, and makes that the hit.
//
// One colour channel leads, and all three weigh the result by how likely each was to lead to it (Miller,
// Georgiev and Jarosz 2019). That weight holds for all that the ray finds on its way. Volumes that overlap
// are tracked apart, and the first collision wins.
//import volumes/march_rays state/ray_kind

var<private> ray: Ray;
var<private> hiding: u32;
var<private> leading_channel: vec3f;
// The number that decides the next march.
var<private> level: f32;
var<private> likelihoods: vec3f;
var<private> collided_volume: u32;

fn channel_chances(throughput: vec3f) -> vec3f {
    return throughput / max(throughput.x + throughput.y + throughput.z, 1e-30);
}

fn start_ray(place: u32) {
    let path = open_path(place);
    ray = Ray(path.origin, path.resume_t, path.direction, select(path_hit_t(place), FAR, path_hit_instance(place) == NONE));
    hiding = hiding_flag(kind_of(path));
    let u = sample_set(sampler_of(path), SET_MEDIUM, grid_step(path));
    let chances = channel_chances(path.throughput);
    let is_before = u.yy < vec2f(chances.x, chances.x + chances.y);
    leading_channel = vec3f(vec3(is_before.x, is_before.y && !is_before.x, !is_before.y));
    level = u.x;
    random_state = random_seed(path, 0u);
    likelihoods = vec3f(1.0);
    collided_volume = NONE;
}

fn enter_volume(volume: GridVolume) {
    if !is_volume_hidden(volume, hiding) {
        begin_march(ray, volume, dot(volume.shares, leading_channel), exponential(level));
    }
}

fn leave_volume(number: u32) {
    likelihoods *= march_transmittance() * select(vec3f(1.0), march.shares, march.is_stopped);
    likelihoods /= max(max3(likelihoods), 1e-30);
    if march.is_stopped {
        ray.t_max = march.start + march.t;
        collided_volume = number;
    }
    level = unit_float(next_random());
}

fn finish_ray(place: u32) {
    if any(likelihoods != vec3f(1.0)) {
        let throughput = path_throughput(queued_path(place));
        set_path_throughput(queued_path(place), throughput * likelihoods / max(dot(channel_chances(throughput), likelihoods), 1e-30));
    }
    if collided_volume != NONE {
        var hit: PathHit;
        hit.instance = volume_at(collided_volume).instance;
        hit.slot = collided_volume;
        hit.t = ray.t_max;
        hit.is_in_volume = true;
        store_path_hit(place, hit);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    march_rays(queues.path_count, invocation);
}
