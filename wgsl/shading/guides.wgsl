// What the denoisers are guided by. Depth and id are those of the first surface. Albedo and normal
// come from the first that is not mostly mirror or clear glass, so that what those show stays sharp.
//import state/paths bsdf/layered

// `place` is the path's in its queue.
fn record_first_hit(path: Path, place: u32, distance: f32) {
    if KEEPS_GUIDES && path.bounces == 0u {
        set_path_result_depth(path.result, distance);
        set_path_result_id(path.result, path_hit_instance(place) + 1u);
    }
}

fn record_guides(path: ptr<function, Path>, bsdf: Bsdf) {
    if !KEEPS_GUIDES || (*path).has_guides {
        return;
    }
    let result = (*path).result;
    (*path).has_guides = bsdf_rough_share(bsdf) > 0.2;
    set_path_result_normal(result, select(bsdf.lambert.normal, -bsdf.phase.forward, bsdf.in_medium));
    set_path_result_albedo(result, min((*path).throughput * bsdf.albedo, vec3f(3.0)));
    if (*path).bounces == 0u && !(*path).has_guides {
        set_path_result_is_specular(result, true);
    }
}

// The sky or an unlit surface, seen in a mirror, is its own guide.
fn record_last_radiance(path: Path, radiance: vec3f) {
    if KEEPS_GUIDES && path.bounces > 0u && !path.has_guides {
        set_path_result_albedo(path.result, min(path.throughput * radiance, vec3f(1.0)));
    }
}
