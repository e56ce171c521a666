// Notices a driver that limits an invocation's iterations, as Mesa 22's lavapipe does.

// Past the limit, every loop runs only once. Testing a loop's own condition again afterwards would not
// show that, since the compiler takes it to be false.
//
// `zero` is `scene.zero`, read before any loop. Mesa 26's lavapipe crashes in lanes that have no work
// if a binding is first used within a loop and then again after it.
fn has_iterations_left(zero: u32) -> bool {
    var count = zero;
    while count < 3u {
        count += 1u + zero;
    }
    return count == 3u;
}
