// Ends every compute pass, and so counts those that the device really ran.

@group(0) @binding(0) var<storage, read_write> finished: atomic<u32>;

@compute @workgroup_size(1)
fn main() {
    atomicAdd(&finished, 1u);
}
