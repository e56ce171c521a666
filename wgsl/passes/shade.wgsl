// Takes every queued path through one event: it gathers what the ray found, queues a shadow ray
// towards a light, and scatters.
//import state/paths state/queues scene/vertex lights/direct

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.ray_count {
        return;
    }
    let index = queued(queues.ray_queue, id.x);
    let source = sampler_of_path(index);
    var path = load_path(index);
    var vertex: Vertex;
    if !arrive(index, source, &path, &vertex) {
        return;
    }
    let distance = length(vertex.position - path.origin);
    path.cone.x += path.cone.y * distance;
    if KEEPS_GUIDES && (path.flags & PATH_HAS_GUIDES) == 0u {
        record_guides(index, &path, vertex, distance);
    }
    if is_spent(path) {
        return;
    }
    if bsdf_rough_share(vertex.bsdf) > 0.0 {
        queue_shadow_ray(index, path, vertex, sample_set(source, SET_LIGHT, path.bounces));
    }
    if scatter(&path, vertex, sample_set(source, SET_SCATTER, path.bounces)) {
        if is_catcher_at(path, 1u) {
            note_unshadowed(index, path.throughput * distant_light(previous_receiver(path), path.direction, path.pdf));
        }
        store_path(index, path);
        push_ray(index);
    }
}

// Whether the path met a shadow catcher, and has scattered this often.
fn is_catcher_at(path: Path, bounces: u32) -> bool {
    return HAS_CATCHERS && (path.flags & PATH_WAS_CAUGHT) != 0u && path.bounces == bounces;
}

// Adds to the light that the catcher would get if nothing stood on it.
fn note_unshadowed(index: u32, light: vec3f) {
    if is_finite(light) {
        store_floats(PLANE_SCATTERED, index, load_floats(PLANE_SCATTERED, index) + vec4f(0.0, 0.0, 0.0, luminance(light)));
    }
}

fn note_met(index: u32, what: f32) {
    pool[PLANE_SEEN * batch.capacity + index].w = bitcast<u32>(what);
}

fn is_spent(path: Path) -> bool {
    return path.bounces >= batch.max_bounces || (ONLY_DIRECT && (path.flags & PATH_HAS_SPREAD) != 0u);
}

fn previous_receiver(path: Path) -> Receiver {
    return Receiver(path.origin, select(vec3f(0.0), path.normal, (path.flags & PATH_ONE_SIDED) != 0u));
}

// Follows the ray to its end and gathers the light there. Returns whether the path scatters.
fn arrive(index: u32, source: Sampler, path: ptr<function, Path>, vertex: ptr<function, Vertex>) -> bool {
    let hit = load_hit(index);
    let direction = (*path).direction;
    if HAS_VOLUMES && (*path).media.x != 0u && batch.is_survey == 0u {
        let length = select(hit.t - (*path).resume_t, scene.diameter, hit.instance == NONE);
        let u = sample_set(source, SET_MEDIUM, (*path).bounces + ((*path).crossings << 12u));
        let flight = fly(medium_at((*path).media.x), length, (*path).throughput, u.xy);
        (*path).throughput *= flight.weight;
        if flight.scatters {
            *vertex = medium_vertex((*path).origin + direction * ((*path).resume_t + flight.distance), direction, (*path).media);
            return true;
        }
    }
    if hit.instance == NONE {
        finish(index, *path, distant_light(previous_receiver(*path), direction, (*path).pdf));
        if (*path).bounces == 0u {
            note_met(index, MET_SKY);
        }
        return false;
    }

    let surface = surface_at(hit.instance, hit.slot, hit.uv, (*path).origin + direction * hit.t);
    let material = material_at(surface.material);
    let cosine = dot(surface.normal, direction);
    let front = cosine <= 0.0;
    if HAS_VOLUMES && is_hidden_boundary((*path).media, material, front) {
        if !is_reentry((*path).media.x, material.medium, front, hit.t, cosine) {
            (*path).media = media_crossing((*path).media, material.medium, front);
        }
        (*path).resume_medium = select(material.medium, 0u, front);
        (*path).resume_t = hit.t;
        (*path).resume_instance = hit.instance;
        (*path).crossings += 1u;
        store_path(index, *path);
        push_ray(index);
        return false;
    }

    if KEEPS_GUIDES && batch.is_survey != 0u {
        let depth = dot(batch.position - surface.position, batch.back) * scene.metres_per_unit;
        store_floats(PLANE_NORMAL_DEPTH, index, vec4f(0.0, 0.0, 0.0, depth));
        store_floats(PLANE_ALBEDO, index, vec4f(0.0, 0.0, 0.0, f32(hit.instance + 1u)));
        return false;
    }
    if HAS_CATCHERS && (*path).bounces == 0u && (material.flags & MATERIAL_CATCHER) != 0u {
        gather(index, (*path).throughput * distant_light(previous_receiver(*path), direction, 0.0), 0u);
        note_met(index, MET_CATCHER);
        (*path).flags |= PATH_WAS_CAUGHT;
    }

    let width = (*path).cone.x + (*path).cone.y * length(surface.position - (*path).origin);
    let lookup = Lookup(surface.coordinates, width * surface.uv_density);
    if HAS_UNLIT && (material.flags & MATERIAL_UNLIT) != 0u {
        finish(index, *path, base_colour(material, lookup));
        return false;
    }
    if HAS_EMISSION {
        gather_emission(index, *path, surface, material);
    }
    if is_spent(*path) {
        return false;
    }
    *vertex = surface_vertex(surface, material, lookup, -direction, (*path).media, path_wavelength(source, path, material));
    if HAS_SCATTERING && (*path).resume_medium != 0u && (hit.t - (*path).resume_t) * abs(cosine) < COINCIDENT {
        (*vertex).media = media_entering((*path).media, (*path).resume_medium);
    }
    return true;
}

fn gather_emission(index: u32, path: Path, surface: Surface, material: Material) {
    let radiance = emitted(material, surface, -path.direction);
    if max3(radiance) > 0.0 {
        var light_pdf = 0.0;
        if path.pdf > 0.0 {
            light_pdf = local_light_pdf(previous_receiver(path), surface);
        }
        // Only sampling a lamp can tell a catcher what it would get unshadowed.
        if !is_catcher_at(path, 1u) || light_pdf == 0.0 {
            gather(index, path.throughput * radiance * scatter_weight(path.pdf, light_pdf), path.bounces);
        }
    }
}

// Ends a path on the sky or an unlit surface. Seen in a mirror, that is what guides the denoiser.
fn finish(index: u32, path: Path, radiance: vec3f) {
    gather(index, path.throughput * radiance, path.bounces);
    if KEEPS_GUIDES && path.bounces > 0u && (path.flags & PATH_HAS_GUIDES) == 0u {
        store_floats(PLANE_ALBEDO, index, vec4f(min(path.throughput * radiance, vec3f(1.0)), load_floats(PLANE_ALBEDO, index).w));
    }
}

// Narrows the path to one wavelength at its first dispersive surface. Returns 0 until then.
fn path_wavelength(source: Sampler, path: ptr<function, Path>, material: Material) -> f32 {
    let has_one = ((*path).flags & PATH_HAS_WAVELENGTH) != 0u;
    if !HAS_DISPERSION || !(has_one || medium_at(material.medium).dispersion > 0.0) {
        return 0.0;
    }
    let u = sample_set(source, SET_WAVELENGTH, 0u).x;
    if !has_one {
        (*path).throughput *= wavelength_colour(u);
        (*path).flags |= PATH_HAS_WAVELENGTH;
    }
    return wavelength_from(u);
}

// Depth and id are those of the first surface. Albedo and normal come from the first that is not
// mostly mirror or clear glass, so that what is seen in those stays sharp.
fn record_guides(index: u32, path: ptr<function, Path>, vertex: Vertex, distance: f32) {
    let depth = select(load_floats(PLANE_NORMAL_DEPTH, index).w, distance, (*path).bounces == 0u);
    let is_rough = bsdf_rough_share(vertex.bsdf) > 0.2;
    let own_id = f32(load_hit(index).instance + 1u) * select(-1.0, 1.0, is_rough);
    let id = select(load_floats(PLANE_ALBEDO, index).w, own_id, (*path).bounces == 0u);
    let normal = select(vertex.bsdf.lambert.normal, -(*path).direction, vertex.bsdf.in_medium);
    store_floats(PLANE_NORMAL_DEPTH, index, vec4f(normal, depth));
    store_floats(PLANE_ALBEDO, index, vec4f(min((*path).throughput * vertex.bsdf.albedo, vec3f(3.0)), id));
    if is_rough {
        (*path).flags |= PATH_HAS_GUIDES;
    }
}

fn queue_shadow_ray(index: u32, path: Path, vertex: Vertex, u: vec4f) {
    let direct = sample_direct_light(receiver_at(vertex), vertex.bsdf, vertex.occlusion, is_catcher_at(path, 0u), u);
    var ray = ShadowRay(departure(vertex, direct.direction, direct.transmitted), direct.direction, FAR, path.throughput * direct.light, vertex.media.x, path.bounces + 1u);
    if max3(ray.light) <= 0.0 {
        return;
    }
    if direct.transmitted {
        ray.light *= vertex.compression;
        ray.medium = vertex.media_beyond.x;
    }
    if !direct.is_distant {
        ray.direction = normalize_or(direct.end - ray.origin, direct.direction);
        ray.length = length(direct.end - ray.origin) * (1.0 - 16.0 * ULP);
    }
    if is_catcher_at(path, 0u) {
        note_unshadowed(index, ray.light);
    }
    store_shadow_ray(index, ray);
    push_shadow(index);
}

// Picks the next ray, and returns whether the path goes on.
fn scatter(path: ptr<function, Path>, vertex: Vertex, u: vec4f) -> bool {
    let sample = bsdf_sample(vertex.bsdf, u.xyz);
    (*path).throughput *= sample.weight * (vertex.occlusion * select(1.0, vertex.compression, sample.transmitted));
    (*path).media = select(vertex.media, vertex.media_beyond, sample.transmitted);
    (*path).bounces += 1u;

    // Russian roulette, on the throughput that will be left once the path is out of any glass.
    let strength = max3((*path).throughput) * square(medium_ior((*path).media.x, 0.0));
    let survival = select(f32(strength > 0.0), min(strength * ROULETTE_GRACE, 1.0), (*path).bounces >= ROULETTE_FROM_BOUNCE);
    if u.w >= survival {
        return false;
    }
    (*path).throughput /= survival;

    let receiver = receiver_at(vertex);
    (*path).origin = departure(vertex, sample.wi, sample.transmitted);
    (*path).direction = sample.wi;
    (*path).pdf = sample.pdf;
    (*path).normal = receiver.normal;
    (*path).flags = ((*path).flags & ~PATH_ONE_SIDED) | select(0u, PATH_ONE_SIDED, is_one_sided(receiver));
    (*path).resume_t = 0.0;
    (*path).resume_medium = 0u;
    if sample.pdf > 0.0 {
        (*path).flags |= PATH_HAS_SPREAD;
        // A small fraction of the lobe's width, so that coarser textures never show.
        (*path).cone.y = max((*path).cone.y, 0.02 * inverseSqrt(max(sample.pdf, 0.1)));
    }
    return true;
}

const ROULETTE_FROM_BOUNCE = 2u;
// Paths are spared until their throughput falls below one over this.
const ROULETTE_GRACE = 4.0;
