// A path that meets a shadow catcher computes both the shadowed and the unshadowed light there.
//import state/paths

// Whether the path met a shadow catcher, and has scattered this often since.
fn is_catcher_at(path: Path, bounces: u32) -> bool {
    return HAS_CATCHERS && path.was_caught && path.bounces == path.caught_at + bounces;
}

// A catcher's shadows are grey, except for the light that glass or a mirror has coloured. `tint` is what
// that light differs by from a grey one.
fn add_tint(result: u32, tint: vec3f) {
    if is_finite(tint) {
        set_path_result_tint(result, path_result_tint(result) + tint);
    }
}

// Adds to the light that the catcher would get if nothing stood on it.
fn add_unshadowed(path: Path, light: vec3f) {
    if is_finite(light) {
        set_path_result_unshadowed(path.result, path_result_unshadowed(path.result) + luminance(light));
    }
}
