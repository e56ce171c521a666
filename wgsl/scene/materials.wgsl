// Reads a material and its textures at a surface point.
//import scene/textures bsdf/layered

// Radiance leaving towards `outgoing`.
fn emitted(material: Material, surface: Surface, outgoing: vec3f) -> vec3f {
    let cosine = dot(surface.normal, outgoing);
    if max3(material.emission) <= 0.0 || (cosine < 0.0 && (material.flags & MATERIAL_SINGLE_SIDED) != 0u) {
        return vec3f(0.0);
    }
    let lookup = sharp_lookup(surface);
    var radiance = material.emission * texel(material, SLOT_EMISSION, lookup).rgb;
    if (FLOAT_SLOTS & SLOT_EMISSION) != 0u {
        // The factor and the texel are each within this bound, which keeps later products finite.
        radiance = min(radiance, vec3f(1e18));
    }
    if HAS_CLEARCOAT {
        radiance *= 1.0 - material.clearcoat * texel(material, SLOT_CLEARCOAT, lookup).r * fresnel(abs(cosine), COAT_IOR);
    }
    return radiance;
}

fn base_colour(material: Material, lookup: Lookup) -> vec3f {
    return material.base_colour * lookup.coordinates.colour.rgb * texel(material, SLOT_BASE_COLOUR, lookup).rgb;
}

fn baked_occlusion(material: Material, lookup: Lookup) -> f32 {
    return mix(1.0, texel(material, SLOT_OCCLUSION, lookup).r, material.occlusion_strength);
}

// Any frame about the normal serves where the tangent is missing or collapsed. Anisotropy would show
// that frame's seam, so its tangent then circles the vertical, as a sphere's does.
fn tangent_frame(surface: Surface, is_anisotropic: bool) -> mat3x3f {
    let n = surface.shading_normal;
    let circling = select(vec3f(n.z, 0.0, -n.x), vec3f(1.0, 0.0, 0.0), abs(n.y) > 0.999);
    let given = normalize_or(surface.tangent.xyz, select(n, circling, is_anisotropic));
    let across = given - n * dot(n, given);
    let tangent = normalize(select(basis_about(n)[0], across, length_squared(across) > 1e-8));
    return mat3x3f(tangent, cross(n, tangent) * side(surface.tangent.w), n);
}

fn mapped_normal(material: Material, slot: u32, scale: f32, lookup: Lookup, frame: mat3x3f) -> vec3f {
    if !has_texture(material, slot) {
        return frame[2];
    }
    let local = (2.0 * texel(material, slot, lookup).xyz - 1.0) * vec3f(scale, scale, 1.0);
    return normalize(frame * vec3f(local.xy, max(local.z, 0.01)));
}

// `facing` is 1 if the front is seen and -1 for the back. The caller sets `eta` and `solid`.
fn layers_at(material: Material, surface: Surface, lookup: Lookup, facing: f32) -> Layers {
    var layers: Layers;
    let frame = tangent_frame(surface, HAS_ANISOTROPY && material.anisotropy > 0.0);
    layers.geometric_normal = surface.normal * facing;
    layers.normal = mapped_normal(material, SLOT_NORMAL, material.normal_scale, lookup, frame) * facing;
    layers.tangent = frame[0];
    layers.base_colour = base_colour(material, lookup);
    if HAS_HAIR && is_on_curve(surface) && (material.flags & MATERIAL_HAIR) != 0u {
        layers.is_hair = true;
        layers.hair = vec3f(material.hair_radial_roughness, material.hair_tilt, material.hair_depth);
        layers.tangent = surface.tangent.xyz;
        layers.roughness = material.roughness * texel(material, SLOT_METALLIC_ROUGHNESS, lookup).g;
        return layers;
    }

    if HAS_SPECULAR {
        let packed = texel(material, SLOT_METALLIC_ROUGHNESS, lookup);
        let glossy = texel(material, SLOT_SPECULAR_GLOSSINESS, lookup);
        layers.metallic = material.metallic * packed.b;
        layers.roughness = 1.0 - (1.0 - material.roughness * packed.g) * glossy.a;
        layers.specular = material.specular * texel(material, SLOT_SPECULAR, lookup).a;
        layers.specular_colour = material.specular_colour * glossy.rgb * texel(material, SLOT_SPECULAR_COLOUR, lookup).rgb;
    }
    if HAS_TRANSMISSION {
        layers.transmission = material.transmission * texel(material, SLOT_TRANSMISSION, lookup).r;
    }
    if HAS_DIFFUSE_TRANSMISSION {
        layers.diffuse_transmission = material.diffuse_transmission * texel(material, SLOT_DIFFUSE_TRANSMISSION, lookup).a;
        layers.diffuse_transmission_colour = material.diffuse_transmission_colour * texel(material, SLOT_DIFFUSE_TRANSMISSION_COLOUR, lookup).rgb;
    }
    if HAS_CLEARCOAT {
        layers.clearcoat = material.clearcoat * texel(material, SLOT_CLEARCOAT, lookup).r;
        layers.clearcoat_roughness = material.clearcoat_roughness * texel(material, SLOT_CLEARCOAT_ROUGHNESS, lookup).g;
        layers.clearcoat_normal = mapped_normal(material, SLOT_CLEARCOAT_NORMAL, material.clearcoat_normal_scale, lookup, frame) * facing;
    }
    if HAS_SHEEN {
        layers.sheen_colour = material.sheen_colour * texel(material, SLOT_SHEEN_COLOUR, lookup).rgb;
        layers.sheen_roughness = material.sheen_roughness * texel(material, SLOT_SHEEN_ROUGHNESS, lookup).a;
    }
    if HAS_ANISOTROPY {
        let value = texel(material, SLOT_ANISOTROPY, lookup);
        let given = select(vec2f(1.0, 0.0), 2.0 * value.rg - 1.0, has_texture(material, SLOT_ANISOTROPY));
        let turn = vec2f(material.anisotropy_cos, material.anisotropy_sin);
        layers.tangent = frame * vec3f(turn * given.x + vec2f(-turn.y, turn.x) * given.y, 0.0);
        layers.anisotropy = material.anisotropy * value.b;
    }
    if HAS_IRIDESCENCE {
        layers.iridescence = material.iridescence * texel(material, SLOT_IRIDESCENCE, lookup).r;
        layers.film_ior = material.film_ior;
        layers.film_thickness = mix(material.film_thinnest, material.film_thickest, texel(material, SLOT_IRIDESCENCE_THICKNESS, lookup).g);
    }
    return layers;
}

@group(0) @binding(10) var albedo_table: texture_3d<f32>;

fn albedo_texel(at: vec3f) -> vec4f {
    return textureSampleLevel(albedo_table, bilinear, at, 0.0);
}
