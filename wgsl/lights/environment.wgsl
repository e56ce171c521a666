// The sky. A map is bilinear between texel centres, and so is its sampling density: the alpha
// channel holds the density at each texel, and the distribution runs over the cells between them.
//import lights/light scene/tables core/warp

@group(0) @binding(8) var environment_map: texture_2d<f32>;
// A row for each row of cells, and a last column over the rows: cumulative shares, ending at 1.
@group(0) @binding(9) var environment_cdf: texture_2d<f32>;

// Cell (x, y) reaches from texel (x, y - 1) to (x + 1, y); those at the poles are half as high.
fn cell_corners(cell: vec2i) -> mat4x4f {
    let size = vec2i(textureDimensions(environment_map));
    let right = select(cell.x + 1, 0, cell.x + 1 >= size.x);
    let rows = clamp(vec2i(cell.y - 1, cell.y), vec2i(0), vec2i(size.y - 1));
    return mat4x4f(
        textureLoad(environment_map, vec2i(cell.x, rows.x), 0), textureLoad(environment_map, vec2i(right, rows.x), 0),
        textureLoad(environment_map, vec2i(cell.x, rows.y), 0), textureLoad(environment_map, vec2i(right, rows.y), 0));
}

// The cosines of the polar angle at a row's top and bottom, as distances from the nearer pole's.
fn row_drops(row: i32) -> vec2f {
    let height = f32(textureDimensions(environment_map).y);
    let mirrored = min(f32(row), height - f32(row));
    let sines = sin(max(vec2f(mirrored - 0.5, mirrored + 0.5), vec2f(0.0)) * (0.5 * PI / height));
    return 2.0 * sines * sines;
}

// Radiance (rgb) and density (a) within a cell.
fn within_cell(corners: mat4x4f, f: vec2f) -> vec4f {
    let value = mix(mix(corners[0], corners[1], f.x), mix(corners[2], corners[3], f.x), f.y);
    return vec4f(value.rgb * scene.sky_radiance, value.a);
}

fn is_southern(row: i32) -> bool {
    return 2 * row > i32(textureDimensions(environment_map).y);
}

// Radiance (rgb) and the density with which `sample_sky` picks this direction (a).
fn sky_towards(receiver: Receiver, direction: vec3f) -> vec4f {
    if !HAS_SKY_MAP {
        return vec4f(scene.sky_radiance, select(0.25, max(dot(receiver.normal, direction), 0.0), is_one_sided(receiver)) / PI);
    }
    let size = vec2f(textureDimensions(environment_map));
    let level = length(direction.xz);
    let azimuth = atan2(direction.z, select(1.0, direction.x, level > 0.0));
    let x = fract(azimuth / TAU + 0.5 + scene.sky_turns - 0.5 / size.x) * size.x;
    let cell = vec2i(vec2f(min(x, size.x - 1.0), atan2(level, direction.y) / PI * size.y + 0.5));
    // Rows are interpolated by the cosine, in which solid angle is uniform.
    let southern = is_southern(cell.y);
    let rise = select(direction.y, -direction.y, southern);
    let drop = select(1.0 - rise, level * level / (1.0 + abs(rise)), rise > 0.0);
    let drops = row_drops(cell.y);
    let from_pole = saturate((drop - drops.x) / max(drops.y - drops.x, 1e-20));
    return within_cell(cell_corners(cell), vec2f(x - f32(cell.x), select(from_pole, 1.0 - from_pole, southern)));
}

// Finds `u` among `count` cumulative shares that start at `first` and lie `stride` apart.
// Returns the index, and where `u` falls within that share.
fn search_shares(first: vec2i, stride: vec2i, count: i32, u: f32) -> vec2f {
    var low = 0;
    var high = count - 1;
    var bounds = vec2f(0.0, 1.0);
    while low < high {
        let middle = (low + high) >> 1u;
        let share = textureLoad(environment_cdf, first + stride * middle, 0).r;
        if u < share {
            high = middle;
            bounds.y = share;
        } else {
            low = middle + 1;
            bounds.x = share;
        }
    }
    return vec2f(f32(low), min((u - bounds.x) / max(bounds.y - bounds.x, 1e-20), BELOW_ONE));
}

// A point in [0, 1] whose density runs linearly from a to b.
fn along_ramp(u: f32, a: f32, b: f32) -> f32 {
    let start = a / max(a + b, 1e-30);
    return saturate(u / max(start + sqrt(mix(square(start), square(1.0 - start), u)), 1e-20));
}

fn sample_sky(receiver: Receiver, u: vec2f) -> LightSample {
    var direction: vec3f;
    var value: vec4f;
    if HAS_SKY_MAP {
        let size = vec2i(textureDimensions(environment_map));
        let row = search_shares(vec2i(size.x, 0), vec2i(0, 1), size.y + 1, u.y);
        let column = search_shares(vec2i(0, i32(row.x)), vec2i(1, 0), size.x, u.x);
        let cell = vec2i(vec2f(column.x, row.x));
        let corners = cell_corners(cell);
        let y = along_ramp(row.y, corners[0].a + corners[1].a, corners[2].a + corners[3].a);
        let x = along_ramp(column.y, mix(corners[0].a, corners[2].a, y), mix(corners[1].a, corners[3].a, y));
        let southern = is_southern(cell.y);
        let drops = row_drops(cell.y);
        let drop = mix(drops.x, drops.y, select(y, 1.0 - y, southern));
        let around = on_circle(fract((column.x + x + 0.5) / f32(size.x) - scene.sky_turns)) * safe_sqrt(drop * (2.0 - drop));
        direction = vec3f(around.x, select(1.0 - drop, drop - 1.0, southern), around.y);
        value = within_cell(corners, vec2f(x, y));
    } else {
        direction = select(cap_direction(u, 2.0), basis_about(receiver.normal) * cosine_direction(u), is_one_sided(receiver));
        value = sky_towards(receiver, direction);
    }
    return light_sample(direction, vec3f(0.0), select(vec3f(0.0), value.rgb / max(value.a, 1e-12), value.a > 1e-12), value.a);
}
