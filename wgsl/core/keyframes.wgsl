// Things that move are stored at even steps through the shutter's time, and blended linearly.

struct Keyframe {
    // The last key before the time, and how far on towards the next that is.
    index: u32,
    share: f32,
}

fn keyframe_at(time: f32, steps: u32) -> Keyframe {
    let place = time * f32(steps);
    let index = min(u32(place), max(steps, 1u) - 1u);
    return Keyframe(index, place - f32(index));
}

// A stored transform has a row for each of its axes, which ends with a coordinate of its position.
const TRANSFORM_ROWS = 3u;
