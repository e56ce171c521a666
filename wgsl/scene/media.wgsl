// Homogeneous media, and the stack of those that a path is inside.
//
// A stack holds up to four medium ids, innermost first; id 0 is the vacuum. Where volumes overlap,
// the one entered last fills the overlap, and the other's surface there is hidden.
//import scene/tables core/math

fn medium_at(id: u32) -> Medium {
    var medium = read_medium(scene.media + id * MEDIUM_ROWS);
    medium.extinction *= scene.metres_per_unit;
    return medium;
}

fn media_entering(stack: vec4u, id: u32) -> vec4u {
    // Fog does not displace the glass or liquid that reaches into it.
    let medium = medium_at(id);
    if medium.ior == 1.0 && max3(medium.albedo) > 0.0 && medium_at(stack.x).ior != 1.0 {
        return vec4u(stack.x, id, stack.yz);
    }
    return vec4u(id, stack.xyz);
}

fn media_leaving(stack: vec4u, id: u32) -> vec4u {
    let found = stack == vec4u(id);
    let moves_up = vec4(found.x, any(found.xy), any(found.xyz), any(found));
    return select(stack, vec4u(stack.yzw, 0u), moves_up);
}

fn media_crossing(stack: vec4u, id: u32, front: bool) -> vec4u {
    if !HAS_VOLUMES || id == 0u {
        return stack;
    }
    return select(media_leaving(stack, id), media_entering(stack, id), front);
}

// Whether a ray goes through this surface as if it were not there.
fn is_hidden_boundary(stack: vec4u, material: Material, front: bool) -> bool {
    let overlapped = !front && material.medium != 0u && material.medium != stack.x && any(stack == vec4u(material.medium));
    return overlapped || (material.flags & MATERIAL_FOG_BOUNDARY) != 0u;
}

// Fog often rests exactly on a floor, and rounding decides which of the two a ray meets first.
// Within this distance the floor counts as inside the fog.
const COINCIDENT = 2e-5;

// Whether a ray that leaves such a floor meets the underside of the fog that it is already in.
fn is_reentry(current: u32, medium: u32, front: bool, t: f32, cosine: f32) -> bool {
    return front && medium == current && t * abs(cosine) < COINCIDENT;
}

fn transmittance(optical_depth: vec3f) -> vec3f {
    return exp(-clamp(optical_depth, vec3f(0.0), vec3f(80.0)));
}

struct DistanceSample {
    scatters: bool,
    distance: f32,
    weight: vec3f,
}

// Samples a free path of at most `length`. A colour channel is chosen by its share of the
// throughput, and all three weigh the result (Chiang, Kutz and Burley 2016).
fn sample_distance(medium: Medium, length: f32, throughput: vec3f, u: vec2f) -> DistanceSample {
    if !HAS_SCATTERING || max3(medium.albedo) <= 0.0 {
        return DistanceSample(false, length, transmittance(medium.extinction * length));
    }
    let shares = throughput / max(throughput.x + throughput.y + throughput.z, 1e-30);
    let extinction = select(select(medium.extinction.z, medium.extinction.y, u.y < shares.x + shares.y), medium.extinction.x, u.y < shares.x);
    let optical_depth = -log(1.0 - u.x);
    let scatters = optical_depth < extinction * length;
    let distance = select(length, optical_depth / max(extinction, 1e-30), scatters);
    let density = transmittance(medium.extinction * distance) * select(vec3f(1.0), medium.extinction, scatters);
    let albedo = select(vec3f(1.0), medium.albedo, scatters);
    return DistanceSample(scatters, distance, albedo * density / max(dot(shares, density), 1e-30));
}
