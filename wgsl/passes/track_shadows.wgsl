// Dims every queued shadow ray by the volumes that it passes.
//import volumes/march_rays scene/visibility

// Below this transmittance, a ray plays Russian roulette.
const ROULETTE_TRANSMITTANCE = 0.1;

var<private> ray: Ray;
var<private> hiding: u32;
var<private> passing: vec3f;

fn start_ray(slot: u32) {
    ray = Ray(shadow_ray_origin(slot), 0.0, shadow_ray_direction(slot), shadow_ray_length(slot));
    ray_time = shadow_ray_time(slot);
    hiding = hiding_flag(select(RAY_MATTE, RAY_GLOSSY, shadow_ray_is_glossy(slot)));
    random_state = shadow_ray_seed(slot);
    passing = vec3f(1.0);
}

// The clearest channel leads.
fn enter_volume(volume: GridVolume) {
    if !is_volume_hidden(volume, hiding) {
        begin_march(ray, volume, min3(volume.shares), exponential(unit_float(next_random())) - log(ROULETTE_TRANSMITTANCE));
    }
}

fn leave_volume(number: u32) {
    let found = march_transmittance();
    passing *= select(found * max(ROULETTE_TRANSMITTANCE / max(max3(found), 1e-30), 1.0), vec3f(0.0), march.is_stopped);
    ray.t_max = select(ray.t_max, 0.0, march.is_stopped);
}

fn finish_ray(slot: u32) {
    set_shadow_ray_light(slot, shadow_ray_light(slot) * passing);
    // One that was stopped need not be traced, unless it also decides whether its path has found the sky.
    if !shadow_ray_is_past_wall(slot) {
        set_shadow_ray_length(slot, ray.t_max);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    march_rays(queues.shadow_count, invocation);
}
