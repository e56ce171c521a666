// Reads the sparse grids of `src/pack/voxels.rs`. A dense table of blocks leads to 4³ cells in each, and
// a cell to the 9³ voxels at the corners of its 8³ cubes, so that no lookup leaves its cell.
//import scene/instances scene/volumes core/math core/ray

@group(2) @binding(0) var<storage, read> voxels: array<u32>;
@group(2) @binding(1) var more_voxels: texture_2d<u32>;

const CELL_SIDE = 8.0;
const BLOCK_CELLS = 4;

fn voxel_word(at: u32) -> u32 {
    if VOXELS_OVERFLOW && at >= arrayLength(&voxels) {
        return textureLoad(more_voxels, overflow_texel((at - arrayLength(&voxels)) / 4u), 0)[at % 4u];
    }
    return voxels[at];
}

fn grid_at(index: u32) -> VoxelGrid {
    return read_voxel_grid(scene.volumes + volume_count() * GRID_VOLUME_ROWS + index * VOXEL_GRID_ROWS);
}

// The table of a grid's blocks.
struct Blocks {
    first: u32,
    counts: vec3i,
}

fn blocks_of(grid: VoxelGrid) -> Blocks {
    return Blocks(grid.first_block, vec3i(vec3u(grid.blocks_x, grid.blocks_y, grid.blocks_z)));
}

// A cell, or a whole block that has one value.
struct Region {
    // The word at which its voxels start, or 0 if they are all alike.
    voxels: u32,
    // Its least value and its greatest.
    range: vec2f,
    cells: i32,
}

fn region_at(blocks: Blocks, cell: vec3i) -> Region {
    let block = cell >> vec3u(2u);
    var at = blocks.first + 2u * u32((block.x * blocks.counts.y + block.y) * blocks.counts.z + block.z);
    var start = voxel_word(at);
    let is_whole_block = start == 0u;
    if !is_whole_block {
        let within = vec3u(cell) & vec3u(3u);
        at = start + 2u * ((within.x * 4u + within.y) * 4u + within.z);
        start = voxel_word(at);
    }
    let values = voxel_word(at + 1u);
    let range = bitcast<vec2f>(select(vec2u(values << 16u, values & 0xffff0000u), vec2u(values), start == 0u));
    return Region(start, range, select(1, BLOCK_CELLS, is_whole_block));
}

// From 0 to 1 through the cell's range. It takes one of the eight voxels around the point, by its weight
// in a trilinear blend, so the mean is that blend. `point` is from the cell's lowest voxel.
fn random_voxel(start: u32, point: vec3f, random: u32) -> f32 {
    let jitter = (vec3f(vec3i((vec3u(random) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) + 0.5) / 1024.0;
    let voxel = vec3i(clamp(point + jitter, vec3f(0.0), vec3f(CELL_SIDE)));
    // A third of z, with no division.
    let word = (voxel.z * 11) >> 5u;
    let bits = voxel_word(start + u32((voxel.x * 9 + voxel.y) * 3 + word)) >> u32(10 * (voxel.z - 3 * word));
    return f32(i32(bits & 1023u)) * (1.0 / 1023.0);
}

fn cell_at(blocks: Blocks, point: vec3f) -> vec3i {
    return vec3i(clamp(point / CELL_SIDE, vec3f(0.0), vec3f(blocks.counts * BLOCK_CELLS - 1)));
}

// As `random_voxel`, for any point in the grid's voxels.
fn random_value(grid: VoxelGrid, point: vec3f, random: u32) -> f32 {
    let cell = cell_at(blocks_of(grid), point);
    let region = region_at(blocks_of(grid), cell);
    var value = region.range.x;
    if region.voxels != 0u {
        value += (region.range.y - value) * random_voxel(region.voxels, point - vec3f(cell) * CELL_SIDE, random);
    }
    return select(0.0, value, all(point >= grid.low) && all(point <= grid.high));
}

// The ray in a grid's voxels, with the same t.
fn into_voxels(ray: Ray, volume: GridVolume, grid: VoxelGrid) -> Ray {
    var origin = ray.origin;
    var direction = ray.direction;
    // A grid's record places it as the shutter opens.
    if HAS_MOTION && resting_instance_at(volume.instance).motion != 0u {
        let now = instance_at(volume.instance);
        let resting = resting_instance_at(volume.instance);
        origin = linear_part(resting) * ((origin - now.position) * normal_matrix(now)) + resting.position;
        direction = linear_part(resting) * (direction * normal_matrix(now));
    }
    let rows = mat3x3f(grid.row_x, grid.row_y, grid.row_z);
    return Ray((origin - grid.position) * rows, ray.t_min, direction * rows, ray.t_max);
}

// Zero becomes a tiny positive component, so that every product stays finite.
fn safe_reciprocal(direction: vec3f) -> vec3f {
    let size = max(abs(direction), vec3f(max3(abs(direction)) * 0x1p-40f + 1e-25));
    return 1.0 / select(size, -size, direction < vec3f(0.0));
}

// The range of t in which a ray from `into_voxels` is in the grid's box. It may be empty.
fn span_in(grid: VoxelGrid, ray: Ray) -> vec2f {
    let low = (grid.low - ray.origin) * safe_reciprocal(ray.direction);
    let high = (grid.high - ray.origin) * safe_reciprocal(ray.direction);
    return vec2f(max(max3(min(low, high)), ray.t_min), min(min3(max(low, high)), ray.t_max));
}

// `hiding` is the flag that hides an object from the ray.
fn is_volume_hidden(volume: GridVolume, hiding: u32) -> bool {
    return HAS_HIDDEN_OBJECTS && (resting_instance_at(volume.instance).hidden_from & hiding) != 0u;
}
