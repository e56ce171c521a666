// Instances, and the triangles of deforming meshes, as they are at `ray_time`.
//import scene/tables core/keyframes core/math core/time

fn motion_at(row: u32) -> InstanceMotion {
    return read_instance_motion(scene.motions + row);
}

// Every pass must find the very same numbers, and so must all triangles that share a corner.
fn blended(before: vec3f, after: vec3f, share: f32) -> vec3f {
    return rounded(before + rounded(share * rounded(after - before)));
}

// As it is when the shutter opens.
fn resting_instance_at(index: u32) -> Instance {
    return read_instance(scene.instances + index * INSTANCE_ROWS);
}

fn instance_at(index: u32) -> Instance {
    let instance = resting_instance_at(index);
    // An instance that stands still reads the empty first record. Skipping that read crashes lavapipe 26
    // in the loop over lights.
    if HAS_MOTION && motion_at(instance.motion).transform_steps != 0u {
        return moved(instance);
    }
    return instance;
}

// For an instance whose motion has transforms.
fn moved(resting: Instance) -> Instance {
    let key = keyframe_at(ray_time, motion_at(resting.motion).transform_steps);
    let at = scene.motions + resting.motion + INSTANCE_MOTION_ROWS + key.index * TRANSFORM_ROWS;
    let a = transform_at(at);
    let b = transform_at(at + TRANSFORM_ROWS);
    var instance = resting;
    instance.x_axis = blended(a[0].xyz, b[0].xyz, key.share);
    instance.y_axis = blended(a[1].xyz, b[1].xyz, key.share);
    instance.z_axis = blended(a[2].xyz, b[2].xyz, key.share);
    instance.position = blended(transpose(a)[3], transpose(b)[3], key.share);
    let volume = dot(instance.x_axis, cross(instance.y_axis, instance.z_axis));
    instance.inverse_determinant = side(volume) / max(abs(volume), 1e-36);
    return instance;
}

fn transform_at(row: u32) -> mat3x4f {
    return mat3x4f(bitcast<vec4f>(tables_row(row)), bitcast<vec4f>(tables_row(row + 1u)), bitcast<vec4f>(tables_row(row + 2u)));
}

// These lead the tables, so that traversal adds no offset. This one is as it is when the shutter opens.
fn tlas_instance_at(slot: u32) -> TlasInstance {
    return read_tlas_instance(slot * TLAS_INSTANCE_ROWS);
}

fn moved_tlas_instance_at(slot: u32) -> TlasInstance {
    var placed = tlas_instance_at(slot);
    if HAS_MOTION && (placed.flags & INSTANCE_MOVES) != 0u {
        let instance = moved(resting_instance_at(placed.instance));
        let rows = normal_matrix(instance);
        placed.row_x = rows[0];
        placed.row_y = rows[1];
        placed.row_z = rows[2];
        placed.position = instance.position;
    }
    return placed;
}

// Where things move, a tree is stored once for each slice of the shutter's time, with boxes that fit it.
fn top_root() -> u32 {
    if HAS_MOTION {
        return scene.top_root + keyframe_at(ray_time, scene.top_slices).index * scene.top_slice_nodes;
    }
    return scene.top_root;
}

fn linear_part(instance: Instance) -> mat3x3f {
    return mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
}

// The inverse transpose: `m * n` carries a normal out, and `v * m` a vector in.
fn normal_matrix(instance: Instance) -> mat3x3f {
    let cofactors = mat3x3f(cross(instance.y_axis, instance.z_axis), cross(instance.z_axis, instance.x_axis), cross(instance.x_axis, instance.y_axis));
    return cofactors * instance.inverse_determinant;
}

// The two shapes of a deforming mesh that it is between. Each is a copy of its triangles, and trees and
// hits name the slots of the first.
struct Deformation {
    // What leads from such a slot to the earlier shape, and from there to the later; 0 for a rigid mesh.
    offset: u32,
    stride: u32,
    share: f32,
}

fn deformation_of(instance: Instance) -> Deformation {
    if !HAS_DEFORMATION {
        return Deformation();
    }
    let motion = motion_at(instance.motion);
    let key = keyframe_at(ray_time, motion.shape_steps);
    return Deformation(key.index * motion.shape_slots, motion.shape_slots, key.share);
}

fn deforms(deformation: Deformation) -> bool {
    return HAS_DEFORMATION && deformation.stride != 0u;
}

// `earlier` is the triangle or point in the earlier shape. It gets the attributes of the nearer one.
fn deformed(earlier: Triangle, slot: u32, deformation: Deformation) -> Triangle {
    var triangle = earlier;
    if deforms(deformation) {
        let later = triangle_at(slot + deformation.offset + deformation.stride);
        triangle.a = blended(earlier.a, later.a, deformation.share);
        triangle.b = blended(earlier.b, later.b, deformation.share);
        triangle.c = blended(earlier.c, later.c, deformation.share);
        triangle.vertices = select(earlier.vertices, later.vertices, deformation.share > 0.5);
    }
    return triangle;
}

fn triangle_of(instance: Instance, slot: u32) -> Triangle {
    let deformation = deformation_of(instance);
    return deformed(triangle_at(slot + deformation.offset), slot, deformation);
}
