// The resident scene. All positions are in render space, where the scene has about unit size.

@group(0) @binding(0) var<uniform> scene: SceneHeader;
@group(0) @binding(1) var<storage, read> nodes: array<vec4u>;
@group(0) @binding(2) var<storage, read> triangles: array<vec4u>;
@group(0) @binding(3) var<storage, read> attributes: array<u32>;
@group(0) @binding(4) var<storage, read> tables: array<vec4u>;

fn triangle_at(slot: u32) -> Triangle {
    return read_triangle(slot * TRIANGLE_ROWS);
}

// Placements lead the tables, so that traversal adds no offset.
fn placement_at(slot: u32) -> Placement {
    return read_placement(slot * PLACEMENT_ROWS);
}

fn instance_at(index: u32) -> Instance {
    return read_instance(scene.instances + index * INSTANCE_ROWS);
}

fn part_of(instance: Instance, index: u32) -> Part {
    return read_part(scene.parts + (instance.first_part + index) * PART_ROWS);
}

fn material_at(index: u32) -> Material {
    return read_material(scene.materials + index * MATERIAL_ROWS);
}
