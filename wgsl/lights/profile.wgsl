// Measured distributions of intensity. `src/pack/light_profiles.rs` lays out their words: the two counts,
// the polar angles, the azimuths, and for each azimuth a value at each polar angle.
//import scene/tables core/math

fn profile_word(at: u32) -> u32 {
    return tables_row(scene.light_profiles + at / 4u)[at % 4u];
}

fn profile_number(at: u32) -> f32 {
    return bitcast<f32>(profile_word(at));
}

struct Between {
    index: u32,
    fraction: f32,
}

// Where `angle` is among two or more that ascend.
fn find_angle(first: u32, count: u32, angle: f32) -> Between {
    var low = 0u;
    var high = count - 1u;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if angle < profile_number(first + middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    let start = profile_number(first + low);
    return Between(low, saturate((angle - start) / max(profile_number(first + high) - start, 1e-9)));
}

// What multiplies the light's intensity in this direction.
fn profile_towards(light: Light, outgoing: vec3f) -> f32 {
    if !HAS_LIGHT_PROFILES || light.profile == NONE {
        return 1.0;
    }
    let across = vec2f(dot(outgoing, light.right), dot(outgoing, cross(light.right, light.direction)));
    let along = dot(outgoing, light.direction);
    // Neither of atan2's arguments may be 0 on every back end.
    let polar = atan2(max(length(across), 1e-12), select(along, 1e-12, along == 0.0));
    let safe = select(across, vec2f(1e-12), across == vec2f(0.0));
    let turned = atan2(safe.y, safe.x);

    let polar_count = profile_word(light.profile);
    let azimuth_count = profile_word(light.profile + 1u);
    let polar_angles = light.profile + 2u;
    let azimuths = polar_angles + polar_count;
    let down = find_angle(polar_angles, polar_count, polar);
    let around = find_angle(azimuths, azimuth_count, select(turned, turned + TAU, turned < 0.0));
    let at = azimuths + azimuth_count + around.index * polar_count + down.index;
    let before = mix(profile_number(at), profile_number(at + 1u), down.fraction);
    let after = mix(profile_number(at + polar_count), profile_number(at + polar_count + 1u), down.fraction);
    return mix(before, after, around.fraction);
}
