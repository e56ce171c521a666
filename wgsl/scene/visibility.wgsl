// Hidden objects and lights. A ray is of one of three kinds, and each can have its own hidden from it.
//import scene/instances

// It has left a diffuse lobe or a medium. Photons are of this kind too.
const RAY_MATTE = 0u;
// It has left any other lobe.
const RAY_GLOSSY = 1u;
const RAY_CAMERA = 2u;

// The flag that hides an object from this kind of ray.
fn hiding_flag(kind: u32) -> u32 {
    return select(select(HIDDEN_FROM_SHADOWS, HIDDEN_FROM_REFLECTIONS, kind == RAY_GLOSSY), HIDDEN_FROM_CAMERA, kind == RAY_CAMERA);
}

// The part that a ray has hit.
fn part_at(instance_index: u32, slot: u32) -> Part {
    let instance = resting_instance_at(instance_index);
    return part_of(instance, select(0u, part_index_of(triangle_at(slot)), instance.shape == 0u));
}
