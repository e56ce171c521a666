// Follows a path's ray to where it ends: in a medium, on a surface or in the sky.
//import shading/boundaries shading/emission shading/guides shading/wavelength scene/vertex

// Direct light also comes through panes, so a path that looks only for that goes on at one.
fn is_at_max_depth(path: Path, part_flags: u32) -> bool {
    return path.bounces >= batch.max_bounces || (ONLY_DIRECT && path.has_spread && !is_pane(part_flags));
}

// Adds the light emitted there to the path's result. Returns whether the path has a vertex there.
fn find_next_vertex(path: ptr<function, Path>, hit: PathHit, vertex: ptr<function, Vertex>) -> bool {
    let direction = (*path).direction;
    leaves_to_photons = (*path).follows_gather && has_turned(*path);
    if HAS_VOLUMES && (*path).media.x != 0u {
        let length = select(hit.t - (*path).resume_t, scene.diameter, hit.instance == NONE);
        let u = sample_set(sampler_of(*path), SET_MEDIUM, (*path).bounces + ((*path).crossings << 12u));
        let medium = mixed_medium((*path).media, u.z);
        let free_path = sample_distance(medium, length, (*path).throughput, u.xy);
        (*path).throughput *= free_path.weight;
        if free_path.scatters {
            *vertex = medium_vertex((*path).origin + direction * ((*path).resume_t + free_path.distance), -direction, (*path).media, medium.anisotropy);
            return true;
        }
    }
    if hit.instance == NONE {
        end_path(*path, distant_light_along(*path));
        if (*path).bounces == 0u {
            set_path_result_met_sky((*path).result, true);
        }
        return false;
    }

    let surface = surface_at(hit.instance, hit.slot, hit.uv, (*path).origin + direction * hit.t);
    let material = material_of(surface);
    if pass_hidden_boundary(*path, hit, surface, material) {
        return false;
    }
    if HAS_CATCHERS && (*path).bounces == 0u && (material.flags & MATERIAL_CATCHER) != 0u {
        add_radiance(*path, distant_light_along(*path));
        set_path_result_met_catcher((*path).result, true);
        (*path).was_caught = true;
    }

    let width = (*path).cone.x + (*path).cone.y * length(surface.position - (*path).origin);
    let lookup = Lookup(surface.coordinates, width * surface.uv_density);
    if HAS_UNLIT && (material.flags & MATERIAL_UNLIT) != 0u {
        end_path(*path, base_colour(material, lookup));
        return false;
    }
    if HAS_EMISSION {
        add_emission(*path, surface, material);
    }
    if is_at_max_depth(*path, surface.flags) {
        return false;
    }
    *vertex = surface_vertex(surface, material, lookup, -direction, (*path).media, hit.boundaries, choose_wavelength(path, material));
    return true;
}

fn end_path(path: Path, radiance: vec3f) {
    add_radiance(path, radiance);
    record_last_radiance(path, radiance);
}

fn wavelength_number(path: Path) -> f32 {
    return sample_set(sampler_of(path), SET_WAVELENGTH, 0u).x;
}
