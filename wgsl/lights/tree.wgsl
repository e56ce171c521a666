// Chooses among local lights by walking a tree of bounds (Conty Estevez and Kulla 2018).
//import lights/light scene/tables core/sampler

struct Choice {
    emitter: u32,
    probability: f32,
    // Its node.
    leaf: u32,
}

fn light_node_at(index: u32) -> LightNode {
    return read_light_node(scene.light_nodes + index * LIGHT_NODE_ROWS);
}

// The emitters follow the nodes.
fn light_node_count() -> u32 {
    return (scene.emitters - scene.light_nodes) / LIGHT_NODE_ROWS;
}

fn emitter_at(index: u32) -> Emitter {
    return read_emitter(scene.emitters + index * EMITTER_ROWS);
}

// Angles are (cosine, sine) pairs. Returns max(a - b, 0).
fn angle_less(a: vec2f, b: vec2f) -> vec2f {
    return select(vec2f(dot(a, b), a.y * b.x - a.x * b.y), vec2f(1.0, 0.0), a.x >= b.x);
}

fn angle_of(cosine: f32) -> vec2f {
    return vec2f(cosine, sine_from_cosine(cosine));
}

// Estimates the light that a node sends to the receiver, and is 0 only where it can send none.
fn importance(node: LightNode, receiver: Receiver) -> f32 {
    let towards = node.centre - receiver.position;
    let distance_squared = max(length_squared(towards), 1e-24);
    let direction = towards * inverseSqrt(distance_squared);
    let sine_squared = node.radius * node.radius / distance_squared;
    let subtended = select(vec2f(-1.0, 0.0), vec2f(safe_sqrt(1.0 - sine_squared), sqrt(sine_squared)), sine_squared < 1.0);

    // The spread of the lights' axes, and how far from its axis each one shines.
    let cones = unpack2x16snorm(node.cones);
    var facing = -dot(unpack_direction(node.axis), direction);
    facing = select(facing, abs(facing), (node.link & LIGHT_NODE_TWO_SIDED) != 0u);
    let off_axes = angle_less(angle_of(facing), angle_of(cones.x));
    let at_best = angle_less(off_axes, subtended).x;
    // The best case alone overrates a large light that is seen edge on.
    let leaving = select(0.0, mix(at_best, max(off_axes.x, 0.0), 0.7), at_best > cones.y);

    var arriving = 1.0;
    if is_one_sided(receiver) {
        let cosine = dot(receiver.normal, direction);
        // The floor serves lobes about other normals, such as a clear coat's.
        arriving = max(mix(angle_less(angle_of(cosine), subtended).x, max(cosine, 0.0), 0.5), 0.01);
    }
    return node.power * leaving * arriving / max(distance_squared, 0.5 * node.radius * node.radius);
}

// Walks from the root to a leaf: at random with `u` if `trail` is NONE, and otherwise along the
// trail, whose bits say where to take the second child. What is left of `u` can be used again.
fn walk_light_tree(receiver: Receiver, trail: u32, u: ptr<function, f32>) -> Choice {
    var link = light_node_at(0u).link;
    var probability = 1.0;
    var turns = trail;
    var leaf = 0u;
    while (link & LIGHT_NODE_LEAF) == 0u && probability > 0.0 {
        let first = light_node_at(link & LIGHT_NODE_INDEX);
        let second = light_node_at((link & LIGHT_NODE_INDEX) + 1u);
        let weights = vec2f(importance(first, receiver), importance(second, receiver));
        let shares = weights / max(weights.x + weights.y, 1e-36);
        var takes_first = (turns & 1u) == 0u;
        if trail == NONE {
            takes_first = decide(u, shares.x);
        }
        turns >>= 1u;
        probability *= select(shares.y, shares.x, takes_first);
        leaf = (link & LIGHT_NODE_INDEX) + u32(!takes_first);
        link = select(second.link, first.link, takes_first);
    }
    return Choice(link & LIGHT_NODE_INDEX, probability, leaf);
}

// Among a few lights, weighing every leaf takes no more work than a walk, and all lanes read the same
// nodes. The choice is at random with `u` if `emitter` is NONE.
fn weigh_leaves(receiver: Receiver, emitter: u32, u: ptr<function, f32>) -> Choice {
    var chosen = Choice();
    var total = 0.0;
    for (var index = 0u; index < light_node_count(); index++) {
        let node = light_node_at(index);
        if (node.link & LIGHT_NODE_LEAF) != 0u {
            let weight = importance(node, receiver);
            total += weight;
            var is_taken = (node.link & LIGHT_NODE_INDEX) == emitter;
            if emitter == NONE {
                is_taken = decide(u, weight / max(total, 1e-36));
            }
            if is_taken {
                chosen = Choice(node.link & LIGHT_NODE_INDEX, weight, index);
            }
        }
    }
    return Choice(chosen.emitter, chosen.probability / max(total, 1e-36), chosen.leaf);
}

// Among many lights, a `trail` other than NONE says which to take.
fn choose_emitter(receiver: Receiver, trail: u32, u: ptr<function, f32>) -> Choice {
    if HAS_FEW_LIGHTS {
        return weigh_leaves(receiver, NONE, u);
    }
    return walk_light_tree(receiver, trail, u);
}

fn emitter_probability(receiver: Receiver, index: u32) -> f32 {
    var unused = 0.0;
    if HAS_FEW_LIGHTS {
        return weigh_leaves(receiver, index, &unused).probability;
    }
    let trail = emitter_at(index).trail;
    if trail == NONE {
        return 0.0;
    }
    return walk_light_tree(receiver, trail, &unused).probability;
}
