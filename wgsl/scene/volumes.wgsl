// The volumes that are shaped by grids. They have no surface, and are in no tree.
//import scene/tables

// A constant index lets a driver load the record once for all lanes.
fn volume_at(index: u32) -> GridVolume {
    return read_grid_volume(scene.volumes + select(0u, index, HAS_SEVERAL_VOLUMES) * GRID_VOLUME_ROWS);
}

fn volume_count() -> u32 {
    return select(1u, scene.volume_count, HAS_SEVERAL_VOLUMES);
}
