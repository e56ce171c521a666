// The scene's geometry and tables. All positions are in render space, where the scene has about unit size.

@group(0) @binding(0) var<uniform> scene: SceneHeader;
@group(0) @binding(1) var<storage, read> nodes: array<vec4u>;
@group(0) @binding(2) var<storage, read> triangles: array<vec4u>;
@group(0) @binding(4) var<storage, read> tables: array<vec4u>;

// A table that outgrows its binding goes on in one of these.
@group(0) @binding(11) var more_nodes: texture_2d<u32>;
@group(0) @binding(12) var more_triangles: texture_2d<u32>;
@group(0) @binding(14) var more_tables: texture_2d<u32>;

fn overflow_texel(row: u32) -> vec2u {
    return vec2u(row % OVERFLOW_WIDTH, row / OVERFLOW_WIDTH);
}

fn nodes_row(at: u32) -> vec4u {
    if NODES_OVERFLOW && at >= arrayLength(&nodes) {
        return textureLoad(more_nodes, overflow_texel(at - arrayLength(&nodes)), 0);
    }
    return nodes[at];
}

fn triangles_row(at: u32) -> vec4u {
    if TRIANGLES_OVERFLOW && at >= arrayLength(&triangles) {
        return textureLoad(more_triangles, overflow_texel(at - arrayLength(&triangles)), 0);
    }
    return triangles[at];
}

fn tables_row(at: u32) -> vec4u {
    if TABLES_OVERFLOW && at >= arrayLength(&tables) {
        return textureLoad(more_tables, overflow_texel(at - arrayLength(&tables)), 0);
    }
    return tables[at];
}

// Passes a value through an integer that no compiler can know. It is then rounded here, and not
// fused or reassociated with what follows, as fast math on Metal would allow.
fn rounded(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) | vec3u(scene.zero));
}

fn triangle_at(slot: u32) -> Triangle {
    return read_triangle(slot * TRIANGLE_ROWS);
}

// In the merged tree, a triangle's `part` also names the TLAS instance that it belongs to.
fn is_merged(triangle: Triangle) -> bool {
    return HAS_MERGED && (triangle.part & MERGED_TRIANGLE) != 0u;
}

fn is_curve(stored: Triangle) -> bool {
    return HAS_CURVES && (stored.part & (MERGED_TRIANGLE | CURVE_MARK)) == CURVE_MARK;
}

fn member_of(triangle: Triangle) -> u32 {
    return (triangle.part & ~MERGED_TRIANGLE) >> MERGED_PART_BITS;
}

fn part_index_of(triangle: Triangle) -> u32 {
    let unmerged = select(triangle.part, triangle.part & ((1u << CURVE_PART_BITS) - 1u), is_curve(triangle));
    return select(unmerged, triangle.part & ((1u << MERGED_PART_BITS) - 1u), is_merged(triangle));
}

fn part_of(instance: Instance, index: u32) -> Part {
    return read_part(scene.parts + (instance.first_part + index) * PART_ROWS);
}

fn material_at(index: u32) -> Material {
    return read_material(scene.materials + index * MATERIAL_ROWS);
}
