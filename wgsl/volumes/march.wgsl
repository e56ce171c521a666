// Estimates the transmittance along a ray through one volume, by residual ratio tracking (Novák, Selle and
// Jarosz 2014): each cell's least density is integrated exactly, and the rest is found at random points.
//
// The march ends where one channel's estimate falls to a given level. With a uniform random level, that
// point is distributed as a collision of delta tracking is, and one stratified number decides it.
//import volumes/grid core/sampler

// The optical depth that any one ray is given at most, so that none takes too many steps.
const DEEPEST_MARCH = 3e4;

struct March {
    blocks: Blocks,
    // In voxels. The origin is where the march began, which keeps t precise.
    origin: vec3f,
    direction: vec3f,
    reciprocal: vec3f,
    cell: vec3i,
    start: f32,
    t: f32,
    end: f32,
    // The densest channel's extinction for a value of 1, and each channel's as a share of that.
    extinction: f32,
    shares: vec3f,
    // The share of the channel that ends the march, and the optical depth that it has left.
    leading_share: f32,
    budget: f32,
    // The residual's optical depth up to the next lookup.
    flight: f32,
    // The two factors of the transmittance.
    least_depth: f32,
    ratios: vec3f,
    is_stopped: bool,
}

var<private> march: March;
var<private> random_state: u32;

fn next_random() -> u32 {
    random_state += 0x9e3779b9u;
    return hash(random_state);
}

fn exponential(u: f32) -> f32 {
    return -log(1.0 - u);
}

fn is_marching() -> bool {
    return march.t < march.end && !march.is_stopped;
}

fn begin_march(ray: Ray, volume: GridVolume, leading_share: f32, budget: f32) {
    let grid = grid_at(volume.density);
    let local = into_voxels(ray, volume, grid);
    let span = span_in(grid, local);
    let start = select(0.0, span.x, span.x < span.y);
    let origin = local.origin + start * local.direction;
    march = March(
        blocks_of(grid), origin, local.direction, safe_reciprocal(local.direction), cell_at(blocks_of(grid), origin),
        start, 0.0, span.y - span.x, volume.extinction, volume.shares, leading_share, budget,
        exponential(unit_float(next_random())), 0.0, vec3f(1.0), false);
}

// Up to where it has come, without the lookup that stopped it.
fn march_transmittance() -> vec3f {
    return march.ratios * exp(-min(march.shares * march.least_depth, vec3f(80.0)));
}

// Goes on to the next lookup, or out of the current region.
fn step_march() {
    let region = region_at(march.blocks, march.cell);
    let negative = march.reciprocal < vec3f(0.0);
    let lowest = march.cell & vec3i(-region.cells);
    let exits = (vec3f(lowest + select(vec3i(region.cells), vec3i(0), negative)) * CELL_SIDE - march.origin) * march.reciprocal;
    let exit = clamp(min3(exits), march.t, march.end);

    let bounds = min(region.range, vec2f(DEEPEST_MARCH / max(march.end * march.extinction, 1e-30))) * march.extinction;
    let residual = bounds.y - bounds.x;
    let looks_up = march.flight < residual * (exit - march.t);
    var length = select(exit - march.t, march.flight / max(residual, 1e-30), looks_up);
    let spending = march.leading_share * bounds.x;
    march.is_stopped = spending * length > march.budget;
    length = select(length, march.budget / max(spending, 1e-30), march.is_stopped);
    march.budget -= spending * length;
    march.least_depth += bounds.x * length;
    march.flight -= residual * length;
    march.t = select(exit, march.t + length, looks_up || march.is_stopped);
    let point = march.origin + march.t * march.direction;

    if looks_up && !march.is_stopped {
        let value = random_voxel(region.voxels, point - vec3f(march.cell) * CELL_SIDE, next_random());
        march.budget += log(max(1.0 - march.leading_share * value, 1e-30));
        march.is_stopped = march.budget < 0.0;
        march.ratios *= select(1.0 - march.shares * value, vec3f(1.0), march.is_stopped);
        march.flight = exponential(unit_float(next_random()));
    } else {
        // No coordinate ever goes back, so rounding cannot make the march circle.
        let within = clamp(vec3i(point / CELL_SIDE), select(march.cell, lowest, negative), select(lowest + region.cells - 1, march.cell, negative));
        march.cell = select(within, select(lowest + region.cells, lowest - 1, negative), exits <= vec3f(min3(exits)));
        if any(vec3u(march.cell) >= vec3u(march.blocks.counts * BLOCK_CELLS)) {
            march.end = march.t;
        }
    }
}
