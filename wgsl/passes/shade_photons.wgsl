// Takes every queued photon through one event. It scatters at glass or a mirror, and ends at any other
// surface. It is stored there unless it came straight, as light sampling finds that light.
//import shading/boundaries shading/leave shading/panes shading/wavelength scene/coverage

@group(2) @binding(0) var<storage, read_write> photons: array<Photon>;

// One more dimension of the lattice that the photons were emitted in, so that neighbours differ in it.
// The step is the fraction of an irrational number.
fn lattice_number(path: Path, step: u32) -> f32 {
    return unit_float(path.result * step + hash(batch.photon_seed ^ step));
}

// The step is the root of 2.
fn wavelength_number(path: Path) -> f32 {
    return lattice_number(path, 0x6a09e667u);
}

// The roots of 3 and 7 choose the lobes where a photon goes into glass and out again.
fn lobe_number(path: Path, otherwise: f32) -> f32 {
    return select(otherwise, lattice_number(path, select(0xbb67ae85u, 0xa54ff53bu, path.bounces == 2u)), path.bounces <= 2u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    var path = open_path(id.x);
    let hit = load_path_hit(id.x);
    // What a volume scatters is left to the paths.
    if hit.instance == NONE || hit.is_in_volume || !(max3(path.throughput) > 0.0) {
        return;
    }
    if HAS_VOLUMES && path.media.x != 0u {
        // What a medium scatters is left to the paths.
        path.throughput *= transmittance(mixed_medium(path.media, 0.0).extinction * (hit.t - path.resume_t));
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    let material = material_of(surface);
    if pass_hidden_boundary(path, hit, surface, material) {
        return;
    }
    if !is_caster(surface.flags) {
        if has_turned(path) && is_finite(path.throughput) {
            let normal = surface.normal * -side(dot(surface.normal, path.direction));
            photons[path.result] = Photon(surface.position, 0.0, path.throughput, pack_direction(-path.direction), pack_direction(normal), path.bounces, vec2f(0.0));
        }
        return;
    }
    if path.bounces >= batch.max_bounces {
        return;
    }

    let vertex = surface_vertex(surface, material, sharp_lookup(surface), -path.direction, path.media, hit.boundaries, choose_wavelength(&path, material));
    let u = sample_set(sampler_of(path), SET_SCATTER, path.bounces);
    let sample = bsdf_sample(bsdf_at(vertex), vec3f(u.xy, lobe_number(path, u.z)));
    // Roulette keeps the photons' powers alike. Unlike radiance, power is not compressed by refraction.
    let weight = sample.weight * vertex.occlusion;
    let survival = min(4.0 * max3(weight), 1.0);
    if u.w >= survival {
        return;
    }
    path.throughput *= weight / survival;
    path.pane_balance = balance_beyond(path, vertex, sample.wi);
    path.is_turned |= !passes_pane(vertex, sample);
    leave_vertex(&path, vertex, sample);
    push_path(path);
}
