// The kind of a path's ray, and the objects that rays pass because they are hidden from their kind.
//import state/paths scene/visibility scene/medium_stack core/ray

fn kind_of(path: Path) -> u32 {
    return select(path.kind, RAY_CAMERA, path.bounces == 0u);
}

// A shadow catcher that is hidden from reflections must still show through glass. Paths that start on it
// must find it too, or a mirror that stands there would bring light from below and lose its shadow.
fn is_reflected_catcher(kind: u32, flags: u32) -> bool {
    return HAS_CATCHERS && kind == RAY_GLOSSY && (flags & (MATERIAL_CATCHER | HIDDEN_FROM_CAMERA)) == MATERIAL_CATCHER;
}

// `flags` are those of the hit's instance. A ray must find its way out of a medium that it is in. A shadow
// ray cannot tell which fogs those are, so fog is hidden only from the camera.
fn is_hidden_from_path(slot: u32, hit: Hit, flags: u32) -> bool {
    if !HAS_HIDDEN_OBJECTS || (flags & HIDDEN_FROM_ANY) == 0u {
        return false;
    }
    let kind = select(path_kind(slot), RAY_CAMERA, path_bounces(slot) == 0u);
    if is_reflected_catcher(kind, flags) && (path_was_caught(slot) || (HAS_SEE_THROUGH_GLASS && !path_has_left_glass(slot))) {
        return false;
    }
    var is_hidden = (flags & hiding_flag(kind)) != 0u;
    if HAS_VOLUMES && is_hidden {
        let medium = part_at(hit.instance, hit.slot).medium;
        let media = path_media(slot);
        is_hidden = all(media_crossing(media, medium, false) == media) && (kind == RAY_CAMERA || !is_fog(medium));
    }
    return is_hidden;
}

// A lamp that casts no shadows still hides its own far side.
fn is_hidden_from_shadow_ray(slot: u32, hit: Hit, flags: u32) -> bool {
    if !HAS_HIDDEN_OBJECTS || (flags & HIDDEN_FROM_ANY) == 0u {
        return false;
    }
    let kind = select(RAY_MATTE, RAY_GLOSSY, shadow_ray_is_glossy(slot));
    if is_reflected_catcher(kind, flags) && shadow_ray_meets_catchers(slot) {
        return false;
    }
    var is_hidden = (flags & hiding_flag(kind)) != 0u && shadow_ray_lamp(slot) != hit.instance + 1u;
    if HAS_VOLUMES && is_hidden {
        let medium = part_at(hit.instance, hit.slot).medium;
        is_hidden = medium == 0u || (medium != shadow_ray_solid(slot) && !is_fog(medium));
    }
    return is_hidden;
}
