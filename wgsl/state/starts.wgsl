// The table of path starts: a `PathStart` for each pixel of the frame, and then the fragments.
//import state/paths

@group(2) @binding(0) var<storage, read_write> starts: array<vec4u>;

fn starts_row(at: u32) -> vec4u {
    return starts[at];
}

fn path_start_at(pixel: vec2u) -> PathStart {
    return read_path_start((pixel.y * batch.frame_width + pixel.x) * PATH_START_ROWS);
}

fn fragment_at(index: u32) -> Fragment {
    return read_fragment(batch.frame_width * batch.frame_height * PATH_START_ROWS + index * FRAGMENT_ROWS);
}
