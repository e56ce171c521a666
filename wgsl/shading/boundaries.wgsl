// Surfaces that only bound a medium, or lie hidden inside another.
//import state/queues scene/media scene/surface

// Queues the path to go on beyond the surface, if it is one of those. Returns whether it is.
fn pass_hidden_boundary(arriving: Path, hit: PathHit, surface: Surface, material: Material) -> bool {
    let cosine = dot(surface.normal, arriving.direction);
    let front = cosine <= 0.0;
    if !HAS_VOLUMES || !is_hidden_boundary(arriving.media, material, front) {
        return false;
    }
    var path = arriving;
    if !is_reentry(path.media.x, material.medium, front, hit.t, cosine) {
        path.media = media_crossing(path.media, material.medium, front);
    }
    path.resume_medium = select(material.medium, 0u, front);
    path.resume_t = hit.t;
    path.resume_instance = hit.instance;
    path.crossings += 1u;
    push_path(path);
    return true;
}
