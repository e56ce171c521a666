// The share of each vertex's sky that nothing nearby hides. rayfront's WGSL comes before this.

struct Vertex {
    position: vec3f,
    normal: vec3f,
}

@group(0) @binding(0) var<storage, read> vertices: array<Vertex>;
@group(0) @binding(1) var<storage, read_write> openness: array<f32>;

const RAYS = 128u;
// In metres.
const REACH = 1.0;
const LIFT = 0.001;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&vertices) {
        return;
    }
    let vertex = vertices[id.x];
    var open = 0u;
    for (var i = 0u; i < RAYS; i++) {
        // A normal plus even points of the unit sphere gives directions weighted by their cosine.
        let height = 1.0 - (2.0 * f32(i) + 1.0) / f32(RAYS);
        let angle = 6.283185 * (fract(0.618034 * f32(i)) - 0.5);
        let on_sphere = vec3f(sqrt(1.0 - height * height) * vec2f(cos(angle), sin(angle)), height);
        let ray = RayfrontRay(vertex.position + LIFT * vertex.normal, 0.0, normalize(vertex.normal + on_sphere), REACH);
        open += u32(!rayfront_any_hit(ray));
    }
    openness[id.x] = f32(open) / f32(RAYS);
}
