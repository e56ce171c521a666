// Follows a path's ray to where it ends: in a medium, on a surface or in the sky.
//import shading/boundaries shading/emission shading/guides shading/see_through shading/wavelength scene/vertex scene/volumes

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
        end_in_sky(*path);
        return false;
    }

    if HAS_GRIDS && hit.is_in_volume {
        let volume = volume_at(hit.slot);
        (*path).throughput *= volume.albedo;
        *vertex = medium_vertex((*path).origin + direction * hit.t, -direction, (*path).media, volume.anisotropy);
        return true;
    }

    let surface = surface_at(hit.instance, hit.slot, hit.uv, (*path).origin + direction * hit.t);
    if STARTS_ON_SURFACES && (*path).bounces == 0u {
        *vertex = white_vertex(surface, (*path).media);
        return !is_at_max_depth(*path, 0u);
    }
    let material = material_of(surface);
    if pass_hidden_boundary(*path, hit, surface, material) {
        return false;
    }
    if HAS_CATCHERS && is_camera_view(*path) && (material.flags & MATERIAL_CATCHER) != 0u {
        meet_catcher(path);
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

fn end_in_sky(path: Path) {
    var light = distant_light_along(path);
    if path.bounces == 0u {
        set_path_result_met_sky(path.result, true);
    } else if HAS_SEE_THROUGH_GLASS && !path.has_left_glass {
        let share = background_share(path, path.direction);
        light *= 1.0 - share;
        if !path.was_caught {
            set_path_result_transmitted(path.result, path.throughput * share);
        } else if !is_catcher_at(path, 1u) {
            add_tint(path.result, luminance(light) * (path.throughput - luminance(path.throughput)));
        }
    }
    end_path(path, light);
}

// From here on the path measures the catcher's light alone, so it starts afresh.
fn meet_catcher(path: ptr<function, Path>) {
    let result = (*path).result;
    leaves_to_photons = false;
    // No shadow ray has found this sky, since the catcher is in the way.
    let sky = distant_light(previous_receiver(*path), (*path).direction, 0.0, light_hiding_flags(*path));
    if HAS_SEE_THROUGH_GLASS && (*path).bounces > 0u {
        set_path_result_transmitted(result, (*path).throughput * select(sky, vec3f(1.0), batch.is_transparent != 0u));
        set_path_result_before_catcher(result, path_result_scattered(result));
        set_path_result_scattered(result, vec3f(0.0));
        (*path).throughput = vec3f(1.0);
        (*path).caught_at = (*path).bounces;
    } else {
        add_seen(result, (*path).throughput * sky);
        if HAS_GLOW {
            set_path_result_before_catcher(result, path_result_scattered(result));
            set_path_result_scattered(result, vec3f(0.0));
        }
    }
    set_path_result_met_catcher(result, true);
    (*path).was_caught = true;
}

fn end_path(path: Path, radiance: vec3f) {
    add_radiance(path, radiance);
    record_last_radiance(path, radiance);
}

fn wavelength_number(path: Path) -> f32 {
    return sample_set(sampler_of(path), SET_WAVELENGTH, 0u).x;
}
