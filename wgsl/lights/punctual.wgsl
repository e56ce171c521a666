// Point, spot and directional lights (KHR_lights_punctual), optionally with a size.
//import lights/light lights/profile scene/tables core/warp

// Directional lights come first.
fn light_at(index: u32) -> Light {
    return read_light(scene.lights + index * LIGHT_ROWS);
}

fn light_hidden_from(light: Light) -> u32 {
    return select(0u, light.flags & HIDDEN_FROM_ANY, HAS_HIDDEN_LIGHTS);
}

// A directional light's `size` is the height of its cap, 1 - cos(angular radius).
fn sun_pdf(light: Light) -> f32 {
    return select(0.0, 1.0 / (TAU * max(light.size, 1e-30)), light.size > 0.0);
}

// Dividing by the cap's mean cosine gives a facing surface the stated irradiance at any size.
fn sun_weight(light: Light) -> vec3f {
    return light.intensity / (1.0 - 0.5 * light.size);
}

fn sample_sun(light: Light, u: vec2f) -> LightSample {
    let direction = basis_about(-light.direction) * cap_direction(u, light.size);
    return light_sample(direction, vec3f(0.0), sun_weight(light), sun_pdf(light));
}

// Radiance (rgb) and density (a) of a ray that left the scene.
fn sun_towards(light: Light, direction: vec3f) -> vec4f {
    let inside = 0.5 * length_squared(direction + light.direction) < light.size;
    return select(vec4f(0.0), vec4f(sun_weight(light), 1.0) * sun_pdf(light), inside);
}

// Of a point or spot light.
fn intensity_towards(light: Light, outgoing: vec3f) -> vec3f {
    let in_cone = square(saturate(dot(light.direction, outgoing) * light.cone_scale + light.cone_offset));
    return light.intensity * in_cone * profile_towards(light, outgoing);
}

// A light with a radius is an emissive sphere that only shadow rays see.
fn sample_point_light(light: Light, position: vec3f, u: vec2f) -> LightSample {
    let to_centre = light.position - position;
    let distance_squared = max(length_squared(to_centre), 1e-24);
    let axis = normalize_or(to_centre, vec3f(0.0, 1.0, 0.0));
    let sine_squared = min(light.size * light.size / distance_squared, 1.0);
    let cosine = sqrt(1.0 - sine_squared);
    let local = cap_direction(u, sine_squared / (1.0 + cosine));
    let direction = basis_about(axis) * local;
    let reach = sqrt(distance_squared) * (local.z - safe_sqrt(sine_squared - dot(local.xy, local.xy)));
    let falloff = 2.0 / ((1.0 + cosine) * max(distance_squared, light.size * light.size));
    // Stopping just short lets a light that sits on a surface shine.
    return light_sample(direction, position + direction * (reach * 0.9999), intensity_towards(light, -axis) * falloff, 0.0);
}
