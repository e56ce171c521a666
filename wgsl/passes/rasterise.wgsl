// Draws the meshes as one sample of the camera sees them. Depth is reversed: nearer is greater.
//import state/batch scene/instances

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) ids: vec2u,
    @location(1) barycentrics: vec2f,
}

// In render space, where the scene has about unit size.
const NEAR = 1e-6;

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) drawn: u32) -> Corner {
    let slot = vertex / 3u;
    var index = drawn;
    if is_merged(triangle_at(slot)) {
        index = tlas_instance_at(member_of(triangle_at(slot))).instance;
    }
    let instance = instance_at(index);
    let which = vertex % 3u;
    // Each of a triangle's rows starts with a corner.
    let local = bitcast<vec3f>(triangles_row(slot * TRIANGLE_ROWS + which).xyz);
    let placed = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis) * local + instance.position;
    let seen = (placed - batch.position) * mat3x3f(batch.right, -batch.up, -batch.back);

    let orthographic = batch.orthographic != 0u;
    let w = select(seen.z, 1.0, orthographic);
    let centre = vec2f(batch.centre_x, batch.centre_y) - vec2f(vec2u(batch.film_left, batch.film_top)) - filter_offset(batch.shared_jitter);
    let on_film = (seen.xy / batch.pixel_size + centre * w) / vec2f(vec2u(batch.film_width, batch.film_height));
    // Render space holds the scene within 32 units of its origin.
    let depth = select(NEAR, 1.0 - seen.z / (length(batch.position) + 64.0), orthographic);
    return Corner(vec4f((2.0 * on_film - w) * vec2f(1.0, -1.0), depth, w), vec2u(index + 1u, slot), vec2f(vec2u(which) == vec2u(1u, 2u)));
}

@fragment
fn visibility(point: Corner) -> @location(0) vec4u {
    return vec4u(point.ids, bitcast<vec2u>(point.barycentrics));
}
