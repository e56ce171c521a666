// Walks the scene's trees a step at a time: the merged tree or the only mesh first, and then the
// tree over the other instances. It skips what lies beyond `nearest`.
//
// The including shader imports a stack, and defines `test_triangle`, `test_point`, `test_curve` and
// `intersect_shape`, as `traversal/traverse.wgsl` does. It also defines what `traversal/refine.wgsl` needs.
//import core/ray scene/instances traversal/node traversal/refine scene/curves scene/points

struct Traversal {
    ray: Ray,
    local: LocalRay,
    // Of the ray that boxes are tested with.
    slabs: Slabs,
    waiting: NodeHits,
    // The triangles of an earlier node, which are tested while later nodes are visited.
    testing: vec2u,
    height: u32,
    // The stack's height below the current tree, or 0 in the top level.
    height_at_entry: u32,
    tree: u32,
    // Of the current mesh.
    deformation: Deformation,
}

const IN_TOP_LEVEL = 0u;
const IN_MESH = 1u;
const IN_MERGED = 2u;

var<private> walk: Traversal;
var<private> nearest: Hit;
// Nodes visited and triangles tested, if COUNTS_WORK or SHOWS_COST.
var<private> work_done: vec2u;
// For a ray whose nearest triangle is known.
var<private> only_shapes: bool;

// Such a ray is still traced against the meshes that only this walk knows.
fn skips_mesh(index: u32) -> bool {
    return only_shapes && !(HAS_SOFTWARE_MESHES && (tlas_instance_at(index).flags & INSTANCE_NEEDS_SOFTWARE) != 0u);
}

fn into_instance_space(ray: Ray, index: u32) -> LocalRay {
    return into_space_of(ray, moved_tlas_instance_at(index), index);
}

fn into_space_of(ray: Ray, tlas_instance: TlasInstance, index: u32) -> LocalRay {
    let from_position = ray.origin - tlas_instance.position;
    let origin = vec3f(dot(tlas_instance.row_x, from_position), dot(tlas_instance.row_y, from_position), dot(tlas_instance.row_z, from_position));
    let direction = vec3f(dot(tlas_instance.row_x, ray.direction), dot(tlas_instance.row_y, ray.direction), dot(tlas_instance.row_z, ray.direction));
    return LocalRay(origin, direction, index, tlas_instance.instance, tlas_instance.flags);
}

// A scene with one kind of tree lets the compiler drop the code for the others.
fn current_tree() -> u32 {
    return select(select(IN_MESH, IN_MERGED, HAS_MERGED), walk.tree, HAS_TOP_LEVEL);
}

fn root_of(node: u32) -> vec2u {
    return vec2u(node, select(0u, 0x80000000u, node != NONE));
}

fn push(entry: vec2u) {
    set_stack_entry(walk.height, entry);
    walk.height += 1u;
}

fn has_children() -> bool {
    return walk.waiting.children.y >= FIRST_CHILD_BIT;
}

fn begin_traversal(ray: Ray) {
    nearest = Hit(ray.t_max, vec2f(0.0), NONE, NONE, 0u);
    walk = Traversal(ray, LocalRay(ray.origin, ray.direction, NONE, NONE, 0u), Slabs(), NodeHits(), vec2u(), 0u, 0u, IN_TOP_LEVEL, Deformation());
    for (var index = scene.first_loose_shape; HAS_SHAPES && index < scene.loose_shapes_end; index++) {
        intersect_shape(into_instance_space(ray, index));
    }
    var root = top_root();
    var direction = ray.direction;
    if HAS_TOP_LEVEL {
        walk.waiting.children = root_of(root);
    }
    if HAS_MERGED && scene.merged_root != NONE && !only_shapes {
        root = scene.merged_root;
        enter_tree(root, IN_MERGED);
    } else if (HAS_ANY_TREES || !(HAS_TOP_LEVEL || HAS_MERGED)) && scene.only_mesh != NONE && !skips_mesh(scene.only_mesh) {
        walk.local = into_instance_space(ray, scene.only_mesh);
        direction = walk.local.direction;
        root = enter_mesh(tlas_instance_at(scene.only_mesh).root);
    }
    walk.slabs = slabs_for(direction);
    // Every ray begins at the same node, and one load for all lanes is far cheaper than one for each.
    if has_children() {
        visit_node(node_at(root));
    }
}

fn visit_node(node: Node) {
    let origin = select(walk.ray.origin, walk.local.origin, current_tree() == IN_MESH);
    // The slack keeps boxes that may hold a tie.
    walk.waiting = intersect_node(node, origin, walk.slabs, walk.ray.t_min, nearest.t + abs(nearest.t) * 0x1p-16f);
    work_done.x += u32(COUNTS_WORK || SHOWS_COST);
}

fn enter_tree(root: u32, tree: u32) {
    if HAS_TOP_LEVEL && has_children() {
        push(walk.waiting.children);
    }
    if HAS_TOP_LEVEL && walk.waiting.items.y != 0u {
        push(walk.waiting.items);
    }
    walk.waiting = NodeHits(root_of(root), vec2u(0u));
    walk.height_at_entry = walk.height;
    walk.tree = tree;
}

// For the instance of `walk.local`. Returns the root of its tree for the ray's time.
fn enter_mesh(first_root: u32) -> u32 {
    var root = first_root;
    walk.deformation = Deformation();
    if HAS_DEFORMATION && (walk.local.flags & INSTANCE_DEFORMS) != 0u {
        let instance = resting_instance_at(walk.local.instance);
        let motion = motion_at(instance.motion);
        root += keyframe_at(ray_time, motion.slices).index * motion.slice_nodes;
        walk.deformation = deformation_of(instance);
    }
    enter_tree(root, IN_MESH);
    return root;
}

fn is_traversal_done(any_hit: bool) -> bool {
    let is_empty = (walk.height | walk.waiting.items.y | walk.testing.y) == 0u && !has_children();
    return is_empty || (any_hit && nearest.instance != NONE);
}

fn first_of(items: vec2u) -> u32 {
    return items.x + firstTrailingBit(items.y);
}

fn promote_triangles() {
    if walk.testing.y == 0u && current_tree() != IN_TOP_LEVEL {
        walk.testing = walk.waiting.items;
        walk.waiting.items.y = 0u;
    }
}

fn pop() {
    if HAS_TOP_LEVEL && walk.height == walk.height_at_entry {
        walk.slabs = slabs_for(walk.ray.direction);
        walk.height_at_entry = 0u;
        walk.tree = IN_TOP_LEVEL;
    }
    walk.height -= 1u;
    let entry = stack_entry(walk.height);
    // Only the top level leaves items on the stack.
    let is_children = !HAS_TOP_LEVEL || entry.y >= FIRST_CHILD_BIT;
    walk.waiting = NodeHits(select(vec2u(0u), entry, is_children), select(entry, vec2u(0u), is_children));
}

// The nearest child that waits. Its siblings go on the stack.
fn take_child() -> u32 {
    let children = walk.waiting.children;
    let bit = firstLeadingBit(children.y);
    let others = children.y ^ (1u << bit);
    if others >= FIRST_CHILD_BIT {
        push(vec2u(children.x, others));
    }
    return children.x + countOneBits(children.y & ((1u << ((bit - 24u) ^ walk.slabs.octant)) - 1u));
}

// Tests a triangle and visits a node, so that few lanes are idle for either. Both are loaded before
// either is used, so that their cache misses overlap.
fn step_traversal() {
    let triangle_tree = current_tree();
    promote_triangles();
    let has_triangle = walk.testing.y != 0u;
    let slot = select(0u, first_of(walk.testing), has_triangle);
    walk.testing.y &= walk.testing.y - 1u;
    promote_triangles();
    // Triangles need the ray in their own space, so their tree is not left before they are done.
    let floor = select(0u, walk.height_at_entry, HAS_TOP_LEVEL && walk.testing.y != 0u);
    if walk.waiting.items.y == 0u && !has_children() && walk.height > floor {
        pop();
    }
    let has_node = walk.waiting.items.y == 0u && has_children();
    var index = 0u;
    if has_node {
        index = take_child();
    }

    let triangle = triangle_at(slot + select(0u, walk.deformation.offset, HAS_DEFORMATION && has_triangle));
    let node = node_at(index);
    if HAS_CURVES && has_triangle && is_curve(triangle) {
        test_curve(deformed_curve(triangle, slot, walk.deformation), triangle, slot);
    } else if HAS_POINTS && has_triangle && is_point(triangle) {
        test_point(deformed(triangle, slot, walk.deformation), slot);
    } else if has_triangle {
        test_triangle(deformed(triangle, slot, walk.deformation), slot, triangle_tree);
    }
    if has_node {
        visit_node(node);
    }
    if current_tree() == IN_TOP_LEVEL && walk.waiting.items.y != 0u {
        let tlas_instance = first_of(walk.waiting.items);
        walk.waiting.items.y &= walk.waiting.items.y - 1u;
        visit_instance(tlas_instance);
    }
}

fn visit_instance(index: u32) {
    let tlas_instance = tlas_instance_at(index);
    walk.local = into_instance_space(walk.ray, index);
    if HAS_SHAPES && tlas_instance.shape != 0u {
        intersect_shape(walk.local);
    } else if !skips_mesh(index) {
        enter_mesh(tlas_instance.root);
        walk.slabs = slabs_for(walk.local.direction);
    }
}

// One ray from start to end. With `any_hit`, the first hit found ends it.
fn traverse(ray: Ray, any_hit: bool) -> Hit {
    begin_traversal(ray);
    while !is_traversal_done(any_hit) {
        step_traversal();
    }
    if !is_traversal_done(any_hit) {
        nearest.instance = CUT_SHORT;
    }
    return nearest;
}
