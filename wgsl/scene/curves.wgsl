// The segments of curves: cubics that take the place of triangles in a mesh's tree. One is traced as a
// few straight pieces, each of them the solid that a sphere sweeps. Rays meet it only from outside.
//import scene/instances core/math

struct Curve {
    start: vec3f,
    chord: vec3f,
    // How far its two inner Bézier points lie from the thirds of the chord.
    first_bend: vec3f,
    second_bend: vec3f,
    radii: vec2f,
    pieces: u32,
}

// As `src/pack/curves.rs` stores it.
fn curve_in(stored: Triangle) -> Curve {
    let bits = bitcast<vec3u>(stored.c);
    let words = (bits & vec3u(0x1fffffffu)) | ((bits >> vec3u(31u)) << vec3u(29u));
    let unit = power_of_two(-7 - i32((stored.part >> CURVE_PART_BITS) & 15u));
    let radii = bitcast<vec2f>((((vec2u(words.z) >> vec2u(0u, 15u)) & vec2u(0x7fffu)) << vec2u(13u)) + vec2u(97u << 23u));
    let pieces = ((stored.part >> (CURVE_PART_BITS + 4u)) & 15u) + 1u;
    return Curve(stored.a, stored.b - stored.a, bend_in(words.x) * unit, bend_in(words.y) * unit, radii, pieces);
}

fn bend_in(word: u32) -> vec3f {
    return vec3f(vec3i((vec3u(word) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512);
}

// The arguments are as for `deformed`.
fn deformed_curve(earlier: Triangle, slot: u32, deformation: Deformation) -> Curve {
    let a = curve_in(earlier);
    if !deforms(deformation) {
        return a;
    }
    let b = curve_in(triangle_at(slot + deformation.offset + deformation.stride));
    let share = deformation.share;
    return Curve(blended(a.start, b.start, share), mix(a.chord, b.chord, share), mix(a.first_bend, b.first_bend, share), mix(a.second_bend, b.second_bend, share), mix(a.radii, b.radii, share), a.pieces);
}

// From its start to the point at `u`, which runs from 0 to 1.
fn curve_offset(curve: Curve, u: f32) -> vec3f {
    return u * curve.chord + (3.0 * u * (1.0 - u)) * mix(curve.first_bend, curve.second_bend, u);
}

fn curve_derivative(curve: Curve, u: f32) -> vec3f {
    return curve.chord + 3.0 * ((1.0 - u) * (1.0 - 3.0 * u) * curve.first_bend + u * (2.0 - 3.0 * u) * curve.second_bend);
}

fn curve_radius(curve: Curve, u: f32) -> f32 {
    return mix(curve.radii.x, curve.radii.y, u);
}

// A sphere that moves from `start` along `axis`, while its radius grows by `growth`.
struct CurvePiece {
    start: vec3f,
    radius: f32,
    axis: vec3f,
    growth: f32,
}

fn curve_piece(curve: Curve, index: u32) -> CurvePiece {
    let step = 1.0 / f32(curve.pieces);
    let offset = curve_offset(curve, f32(index) * step);
    let axis = curve_offset(curve, f32(index + 1u) * step) - offset;
    return CurvePiece(curve.start + offset, curve_radius(curve, f32(index) * step), axis, (curve.radii.y - curve.radii.x) * step);
}

// The piece's sphere at this share of its way, with the radius in w.
fn piece_sphere(piece: CurvePiece, share: f32) -> vec4f {
    return vec4f(piece.start + share * piece.axis, piece.radius + share * piece.growth);
}

// The share of the way at which the piece's sphere is first entered by a ray along the z axis. The depth
// of entry is convex in the share, so its least value can be clamped.
fn first_share(piece: CurvePiece) -> f32 {
    let at = piece.start.xy;
    let along = piece.axis;
    let least = 1e-10 * length_squared(along) + 1e-37;
    let spread = dot(along.xy, along.xy) - square(piece.growth);
    let is_swallowed = spread + along.z * along.z <= least;
    // One end then hides the rest from the ray.
    if is_swallowed || (spread <= least && along.z * piece.growth <= 0.0) {
        return f32(select((along.z < 0.0), (piece.growth > 0.0), is_swallowed));
    }
    let width = piece.radius * along.xy - piece.growth * at;
    let depth = safe_sqrt((dot(width, width) - square(at.x * along.y - at.y * along.x)) / (spread + along.z * along.z));
    return saturate((piece.radius * piece.growth - dot(at, along.xy) - along.z * depth) / (side(spread) * max(abs(spread), least)));
}

struct CurveHit {
    is_hit: bool,
    t: f32,
    // The place along the segment, and `packed_normal`.
    uv: vec2f,
}

// Where the ray first enters it after `t_min`.
fn intersect_curve(curve: Curve, origin: vec3f, direction: vec3f, t_min: f32) -> CurveHit {
    let size = max3(abs(direction));
    let frame = basis_about(normalize(direction / size));
    let seen = Curve((curve.start - origin) * frame, curve.chord * frame, curve.first_bend * frame, curve.second_bend * frame, curve.radii, curve.pieces);
    // Most rays through its box pass wide of the strip along its chord that holds it.
    let across = vec2f(-seen.chord.y, seen.chord.x);
    let bows = 0.75 * vec3f(dot(across, seen.first_bend.xy), dot(across, seen.second_bend.xy), 0.0);
    let strip = dot(across, seen.start.xy) + vec2f(min3(bows), max3(bows));
    let reach = max(curve.radii.x, curve.radii.y) * length(across);
    var hit = CurveHit(false, FAR, vec2f(0.0));
    var normal = vec3f(0.0);
    let per_length = 1.0 / dot(direction, frame[2]);
    for (var index = select(0u, curve.pieces, strip.x > reach || strip.y < -reach); index < curve.pieces; index++) {
        let piece = curve_piece(seen, index);
        let share = first_share(piece);
        let ball = piece_sphere(piece, share);
        let depth_squared = ball.w * ball.w - dot(ball.xy, ball.xy);
        let t = (ball.z - safe_sqrt(depth_squared)) * per_length;
        if depth_squared > 0.0 && t > t_min && t < hit.t {
            hit = CurveHit(true, t, vec2f((f32(index) + share) / f32(curve.pieces), 0.0));
            normal = -vec3f(ball.xy, sqrt(depth_squared)) / ball.w;
        }
    }
    hit.uv.y = packed_normal(frame * normal);
    return hit;
}

// Two coordinates of 12 bits, as a whole number that a float holds exactly.
fn packed_normal(normal: vec3f) -> f32 {
    return dot(round((to_octahedral(normal) + 1.0) * 2047.0), vec2f(4096.0, 1.0));
}

fn unpacked_normal(packed: f32) -> vec3f {
    return from_octahedral(vec2f(vec2u(u32(packed) >> 12u, u32(packed) & 4095u)) / 2047.0 - 1.0);
}

// The segment's sphere whose surface a point is least far above, as `piece_sphere`, and where along it that is.
struct NearestSphere {
    sphere: vec4f,
    u: f32,
}

fn nearest_sphere(curve: Curve, point: vec3f) -> NearestSphere {
    var found: NearestSphere;
    var least = FAR;
    for (var index = 0u; index < curve.pieces; index++) {
        let piece = curve_piece(curve, index);
        let squared = max(length_squared(piece.axis), 1e-30);
        let foot = dot(point - piece.start, piece.axis) / squared;
        // On a cone, the nearest sphere lies further towards the thick end.
        let lean = piece.growth * inverseSqrt(max(squared - square(piece.growth), 1e-30)) * inverseSqrt(squared);
        let share = saturate(foot + lean * distance(point, piece.start + foot * piece.axis));
        let ball = piece_sphere(piece, share);
        let height = distance(point, ball.xyz) - ball.w;
        if height < least {
            least = height;
            found = NearestSphere(ball, (f32(index) + share) / f32(curve.pieces));
        }
    }
    return found;
}
