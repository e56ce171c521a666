// Where a photon leaves a light, which way, and with what power.
//import state/batch photons/aim lights/area lights/environment lights/punctual lights/softbox

@group(2) @binding(0) var<storage, read> targets: array<PhotonTarget>;
@group(2) @binding(1) var<storage, read> sources: array<PhotonSource>;

struct Emission {
    origin: vec3f,
    direction: vec3f,
    power: vec3f,
    media: vec4u,
}

// The source whose stretch of [0, 1) holds `u`.
fn find_source(u: f32) -> PhotonSource {
    var low = 0u;
    var high = batch.photon_sources - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if u < sources[middle].start {
            high = middle - 1u;
        } else {
            low = middle;
        }
    }
    return sources[low];
}

// One of a lamp's triangles, by its power.
fn choose_piece(lamp: PhotonSource, u: f32) -> Choice {
    var low = lamp.first;
    var high = lamp.first + lamp.count - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if u < emitter_at(middle).cumulative_share {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    let before = select(0.0, emitter_at(max(low, 1u) - 1u).cumulative_share, low > lamp.first);
    return Choice(low, emitter_at(low).cumulative_share - before, 0u);
}

struct LampPoint {
    surface: Surface,
    // The reciprocal of its density.
    area: f32,
}

fn point_on_lamp(lamp: PhotonSource, u: vec4f) -> LampPoint {
    let choice = choose_piece(lamp, u.z);
    let emitter = emitter_at(choice.emitter);
    let instance = instance_at(emitter.instance);
    var point: LampPoint;
    if HAS_SHAPE_LIGHTS && instance.shape != 0u {
        let local = shape_uniform_point(instance.shape, instance.size, u.xyw);
        point.surface = shape_surface(instance, instance.position + linear_part(instance) * local.position, local.face);
        point.area = local.area / (abs(instance.inverse_determinant) * length(point.surface.normal * linear_part(instance)));
    } else {
        let triangle = triangle_of(instance, emitter.slot);
        point.surface = triangle_surface(instance, triangle, in_triangle(u.xy));
        point.area = 0.5 * length(cross(linear_part(instance) * (triangle.b - triangle.a), linear_part(instance) * (triangle.c - triangle.a)));
    }
    point.area = select(0.0, point.area / max(choice.probability, 1e-12), choice.probability > 0.0);
    return point;
}

// `lattice` chooses the source and aims. `u` chooses a point on the source.
fn emit_photon(lattice: vec2f, u: vec4f) -> Emission {
    let source = find_source(lattice.x);
    let is_parallel = source.kind == SOURCE_SUN || source.kind == SOURCE_SKY;
    var start: vec3f;
    var light: Light;
    var point: LampPoint;
    var emission: Emission;
    if HAS_HARD_SKY && source.kind == SOURCE_SKY {
        let sample = sample_sky(Receiver(), u.xy);
        start = -sample.direction;
        emission.power = sample.weight * f32(is_hard(sample.pdf));
    } else if HAS_SUNS && source.kind == SOURCE_SUN {
        let sample = sample_sun(light_at(source.first), u.xy);
        start = -sample.direction;
        emission.power = sample.weight;
    } else if HAS_AREA_LIGHTS && source.kind == SOURCE_LAMP {
        point = point_on_lamp(source, u);
        start = point.surface.position;
    } else {
        light = light_at(source.first);
        start = light.position;
        if is_softbox(light) {
            start += on_softbox(light, u.xy);
        }
    }

    let aim = aim_photon(is_parallel, start, light.size, vec2f(min((lattice.x - source.start) / source.probability, BELOW_ONE), lattice.y));
    emission.direction = aim.direction;
    if is_parallel {
        emission.origin = aim.origin - aim.direction * (1.5 * scene.diameter);
    } else if HAS_AREA_LIGHTS && source.kind == SOURCE_LAMP {
        let surface = point.surface;
        let material = material_at(surface.material);
        let cosine = dot(surface.normal, aim.direction);
        emission.origin = start + surface.normal * (side(cosine) * surface.offset);
        emission.power = emitted(material, surface, aim.direction) * (coverage(material, surface) * abs(cosine) * point.area);
        emission.power *= f32(!(is_twinned(surface) && cosine < 0.0));
    } else if is_softbox(light) {
        emission.origin = start + light.direction * (64.0 * ULP * max3(abs(start)));
        emission.power = light.intensity * (max(dot(light.direction, aim.direction), 0.0) * softbox_area(light));
    } else {
        // Starting a little way out lets a light that sits on a surface shine.
        emission.origin = start + basis_about(aim.direction) * cosine_direction(u.xy) * light.size + aim.direction * (64.0 * ULP * max3(abs(start)));
        emission.power = intensity_towards(light, aim.direction);
    }
    emission.power /= max(aim.pdf * source.probability, 1e-36);
    emission.media = source.media;
    return emission;
}
