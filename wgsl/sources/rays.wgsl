// A caller's rays, one for each pixel. They see what a camera would.
//import state/starts

fn start_path(pixel: vec2u, source: Sampler) -> Path {
    let start = path_start_at(pixel);
    var path: Path;
    path.origin = start.origin;
    path.direction = start.direction;
    path.throughput = vec3f(1.0);
    path.media = start.media;
    return path;
}
