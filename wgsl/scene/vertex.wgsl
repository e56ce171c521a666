// A point at which a path scatters, and how new rays leave it.
//import scene/materials scene/medium_stack bsdf/dispersion lights/light

struct Vertex {
    position: vec3f,
    // Towards the viewer.
    wo: vec3f,
    // All zero in a medium.
    layers: Layers,
    in_medium: bool,
    // Of the phase function.
    anisotropy: f32,
    // As in `Surface`; all zero in a medium. The bulge is towards the viewer.
    offset: f32,
    bulge: f32,
    size: f32,
    // The media on the viewer's side and on the far side.
    media: vec4u,
    media_beyond: vec4u,
    // What radiance is multiplied by on its way from the far side: the ratio of squared indices.
    compression: f32,
    occlusion: f32,
    // Those of its part, and whether the viewer sees the front.
    flags: u32,
    front: bool,
}

fn medium_vertex(position: vec3f, wo: vec3f, media: vec4u, anisotropy: f32) -> Vertex {
    return Vertex(position, wo, Layers(), true, anisotropy, 0.0, 0.0, 0.0, media, media, 1.0, 1.0, 0u, true);
}

// The front of a surface as if it were white and matte, so that its radiance is irradiance over pi.
// No photon rests on a caster, so that must stay one.
fn white_vertex(surface: Surface, media: vec4u) -> Vertex {
    var layers: Layers;
    layers.geometric_normal = surface.normal;
    layers.normal = surface.shading_normal;
    layers.base_colour = vec3f(1.0);
    layers.roughness = 1.0;
    layers.eta = 1.5;
    return Vertex(surface.position, surface.normal, layers, false, 0.0, surface.offset, surface.bulge, surface.size, media, media, 1.0, 1.0, surface.flags & PART_CASTER, true);
}

// `wavelength` is 0 for a path that still carries all colours.
fn medium_ior(id: u32, wavelength: f32) -> f32 {
    if !HAS_VOLUMES {
        return 1.0;
    }
    let medium = medium_at(id);
    if HAS_DISPERSION && wavelength > 0.0 {
        return dispersed_ior(medium.ior, medium.dispersion, wavelength);
    }
    return medium.ior;
}

// `boundaries` are those of the media that end or begin here too. Light that goes through crosses
// them all at once, so a liquid and its glass have one interface.
fn surface_vertex(surface: Surface, material: Material, lookup: Lookup, wo: vec3f, media: vec4u, boundaries: vec2u, wavelength: f32) -> Vertex {
    let front = dot(surface.normal, wo) >= 0.0;
    let facing = select(-1.0, 1.0, front);
    let other = select(boundaries.x, boundaries.y, boundaries.x == boundary_of(material.medium, !front));
    let beyond = media_crossing(media_crossing(media, other / 2u, other % 2u == 0u), material.medium, front);
    var layers = layers_at(material, surface, lookup, facing);
    layers.solid = HAS_VOLUMES && material.medium != 0u;
    layers.eta = material.ior / medium_ior(innermost_solid(media), wavelength);
    if layers.solid {
        let inward = medium_ior(material.medium, wavelength) / medium_ior(innermost_solid(select(beyond, media, front)), wavelength);
        layers.eta = select(1.0 / inward, inward, front);
    }
    let compression = select(1.0, 1.0 / square(layers.eta), layers.solid);
    return Vertex(surface.position, wo, layers, false, 0.0, surface.offset, surface.bulge * facing, surface.size, media, beyond, compression, baked_occlusion(material, lookup), surface.flags, front);
}

fn bsdf_at(vertex: Vertex) -> Bsdf {
    if HAS_PHASE && vertex.in_medium {
        return bsdf_in_medium(-vertex.wo, vertex.anisotropy);
    }
    if HAS_HAIR && vertex.layers.is_hair {
        return bsdf_of_hair(vertex.layers, vertex.wo);
    }
    return bsdf_for(vertex.layers, vertex.wo);
}

// Photons scatter at glass and mirrors, and come to rest on every other surface.
fn is_caster(part_flags: u32) -> bool {
    return HAS_PHOTONS && (part_flags & PART_CASTER) != 0u;
}

// False only where light sampling can find nothing.
fn may_be_rough(vertex: Vertex) -> bool {
    return vertex.in_medium || !is_only_smooth(vertex.layers);
}

fn receiver_at(vertex: Vertex) -> Receiver {
    return Receiver(vertex.position, select(vertex.layers.normal, vec3f(0.0), may_transmit(vertex.layers)));
}

// Where a ray towards `wi` starts. One that grazes a smooth-shaded triangle starts up on the
// curved surface that the normals describe, so that the facets cast no shadows on each other
// (after Hanika 2021). It rises no further than it needs to clear the triangle.
fn spawn_origin(vertex: Vertex, wi: vec3f, transmitted: bool) -> vec3f {
    let normal = vertex.layers.geometric_normal;
    // Hair's lobe has taken the ray through the fibre already, so it starts on the side that it leaves by.
    if HAS_HAIR && vertex.layers.is_hair && dot(wi, normal) < 0.0 {
        let outward = normalize_or(wi - dot(wi, vertex.layers.tangent) * vertex.layers.tangent, normal);
        return vertex.position + (outward * (vertex.size + vertex.offset) - normal * vertex.size);
    }
    var height = select(vertex.offset, -vertex.offset, transmitted);
    if HAS_VERTEX_NORMALS && !may_transmit(vertex.layers) {
        height += max(min((0.05 - dot(normal, wi)) * vertex.size, 2.0 * vertex.bulge), 0.0);
    }
    return vertex.position + normal * height;
}
