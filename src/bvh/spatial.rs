//! Builds a binary tree with spatial splits (Stich, Friedrich and Dietrich 2009): where the two
//! sides of an object split would overlap, a plane may cut the triangles, and each side refers to
//! its piece.

use glam::Vec3A;

use super::Aabb;
use super::binary::{BinaryTree, PARALLEL_FROM_ITEMS};
use super::binned::{HALVE_FROM_DEPTH, Item, split, whole_parts};

/// A plane is looked for only where the overlap has this share of the root's area.
const LEAST_OVERLAP: f32 = 1e-5;
/// A wide node takes this many in any case.
const LEAST_ITEMS: usize = 8;
/// The most references that cutting may add, for each item.
const GROWTH: f32 = 0.5;

/// A triangle that may be cut.
#[derive(Clone, Copy)]
pub(crate) struct Divisible {
    pub corners: [Vec3A; 3],
    /// How far outside it a ray can pass and, by rounding, still hit it.
    pub margin: f32,
}

impl Divisible {
    /// The boxes of the parts of `piece` that lie below and above the plane.
    fn cut(&self, piece: Aabb, plane: Plane) -> [Aabb; 2] {
        let (Plane { axis, position }, mut sides) = (plane, [Aabb::EMPTY; 2]);
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(i, j)| (self.corners[i], self.corners[j]))
        {
            let [is_above, ends_above] = [from, to].map(|corner| corner[axis] > position);
            let side = &mut sides[usize::from(is_above)];
            *side = side.union(Aabb::around([from]));
            if is_above != ends_above {
                let share = (position - from[axis]) / (to[axis] - from[axis]);
                let crossing = Aabb::around([from + (to - from) * share]);
                sides = sides.map(|side| side.union(crossing));
            }
        }
        let sides = plane.trim(sides.map(|side| side.grown(self.margin).overlap(piece)));
        sides.map(|side| if side.is_empty() { Aabb::EMPTY } else { side })
    }
}

#[derive(Clone, Copy)]
struct Plane {
    axis: usize,
    position: f32,
}

impl Plane {
    /// What lies below it of the first box, and above it of the second.
    fn trim(self, [below, above]: [Aabb; 2]) -> [Aabb; 2] {
        let (is_axis, at) = (Vec3A::AXES[self.axis].cmpeq(Vec3A::ONE), Vec3A::splat(self.position));
        [
            Aabb { max: Vec3A::select(is_axis, below.max.min(at), below.max), ..below },
            Aabb { min: Vec3A::select(is_axis, above.min.max(at), above.min), ..above },
        ]
    }
}

/// A plane, and the box and number of the references on each side of it.
#[derive(Clone, Copy)]
struct Candidate {
    plane: Plane,
    sides: [(Aabb, u32); 2],
}

fn joined(a: (Aabb, u32), b: (Aabb, u32)) -> (Aabb, u32) {
    (a.0.union(b.0), a.1 + b.1)
}

fn cost_of(sides: [(Aabb, u32); 2]) -> f32 {
    sides.iter().map(|(bounds, count)| bounds.area() * *count as f32).sum()
}

fn bounds_of(items: &[Item]) -> Aabb {
    items.iter().fold(Aabb::EMPTY, |all, item| all.union(item.bounds()))
}

/// `triangle_of` gives nothing for an item that must stay whole. There must be some items.
pub(super) fn build(
    items: Vec<Item>,
    triangle_of: impl Fn(u32) -> Option<Divisible> + Sync,
) -> BinaryTree {
    let builder = Builder { triangle_of, least_overlap: LEAST_OVERLAP * bounds_of(&items).area() };
    let (mut tree, spare) = (BinaryTree::default(), (GROWTH * items.len() as f32) as usize);
    builder.grow(items, spare, 0, &mut tree);
    tree
}

struct Builder<F> {
    triangle_of: F,
    least_overlap: f32,
}

impl<F: Fn(u32) -> Option<Divisible> + Sync> Builder<F> {
    /// Adds a branch to the tree, with at most `spare` references more than it is given.
    fn grow(&self, mut items: Vec<Item>, spare: usize, depth: u32, tree: &mut BinaryTree) {
        let count = items.len();
        if count <= LEAST_ITEMS || spare == 0 || depth >= HALVE_FROM_DEPTH {
            return tree.append(BinaryTree::over(items, depth));
        }
        let middle = split(&mut items, depth);
        let sides =
            [&items[..middle], &items[middle..]].map(|side| (bounds_of(side), side.len() as u32));
        let (whole, overlap) = (sides[0].0.union(sides[1].0), sides[0].0.overlap(sides[1].0));
        let candidate = match count {
            _ if overlap.is_empty() || overlap.area() <= self.least_overlap => None,
            ..256 => best_plane::<8>(&items, whole, cost_of(sides)),
            _ => best_plane::<32>(&items, whole, cost_of(sides)),
        };
        let is_affordable = |[left, right]: &[Vec<Item>; 2]| {
            !left.is_empty() && !right.is_empty() && left.len() + right.len() <= count + spare
        };
        let cut = candidate.map(|candidate| self.cut(&items, candidate)).filter(is_affordable);
        let [left, right] = cut.unwrap_or_else(|| {
            let right = items.split_off(middle);
            [items, right]
        });

        let total = left.len() + right.len();
        let spare = (count + spare).saturating_sub(total);
        let left_spare = (spare as u64 * left.len() as u64 / total as u64) as usize;
        let (node, first_item) = (tree.left_counts.len(), tree.items.len());
        tree.left_counts.push(0);
        let grow_left = || {
            self.grow(left, left_spare, depth + 1, tree);
            tree.left_counts[node] = (tree.items.len() - first_item) as u32;
        };
        let grow_right = |tree: &mut _| self.grow(right, spare - left_spare, depth + 1, tree);
        if total < PARALLEL_FROM_ITEMS {
            grow_left();
            grow_right(tree);
        } else {
            let mut branch = BinaryTree::default();
            rayon::join(grow_left, || grow_right(&mut branch));
            tree.append(branch);
        }
    }

    /// A reference that crosses the plane stays whole if that is cheaper than its two pieces.
    fn cut(&self, items: &[Item], Candidate { plane, mut sides }: Candidate) -> [Vec<Item>; 2] {
        let mut parts = sides.map(|(_, count)| Vec::with_capacity(count as usize));
        for &item in items {
            let bounds = item.bounds();
            let is_across =
                bounds.min[plane.axis] < plane.position && bounds.max[plane.axis] > plane.position;
            let Some(triangle) = is_across.then(|| (self.triangle_of)(item.index())).flatten()
            else {
                parts[usize::from(bounds.middle()[plane.axis] > 2.0 * plane.position)].push(item);
                continue;
            };
            let kept_whole = [0, 1].map(|side| {
                let mut sides = sides;
                sides[side].0 = sides[side].0.union(bounds);
                sides[1 - side].1 = sides[1 - side].1.saturating_sub(1);
                sides
            });
            let side = usize::from(cost_of(kept_whole[1]) < cost_of(kept_whole[0]));
            let pieces = triangle.cut(bounds, plane);
            if cost_of(kept_whole[side]) <= cost_of(sides) || pieces.iter().all(Aabb::is_empty) {
                sides = kept_whole[side];
                parts[side].push(item);
                continue;
            }
            for (part, piece) in parts.iter_mut().zip(pieces) {
                part.extend((!piece.is_empty()).then(|| Item::new((item.index(), piece))));
            }
        }
        parts
    }
}

/// The cheapest of the planes between even bins, if it costs less than `limit`. It judges by
/// cutting boxes and not triangles, which would take most of a build's time.
fn best_plane<const BINS: usize>(items: &[Item], whole: Aabb, mut limit: f32) -> Option<Candidate> {
    let width = ((whole.max - whole.min) / BINS as f32).max(Vec3A::splat(1e-30));
    let plane = |axis: usize, bin: usize| Plane {
        axis,
        position: whole.min[axis] + width[axis] * bin as f32,
    };
    let scale = 0.9999 * width.recip();
    let bins_of = |point: Vec3A| whole_parts::<BINS>((point - whole.min) * scale);
    // For each bin, the box and number of the references that begin there, and that end there.
    let mut bins = [[[(Aabb::EMPTY, 0u32); 2]; BINS]; 3];
    for item in items {
        let bounds = item.bounds();
        for (end, corner) in [bounds.min, bounds.max].into_iter().enumerate() {
            for (bins, bin) in bins.iter_mut().zip(bins_of(corner)) {
                bins[bin][end] = joined(bins[bin][end], (bounds, 1));
            }
        }
    }

    let mut best = None;
    for (axis, bins) in bins.iter().enumerate() {
        let (mut above, mut side) = ([(Aabb::EMPTY, 0); BINS], (Aabb::EMPTY, 0));
        for (above, [_, ending]) in above.iter_mut().zip(bins).rev() {
            side = joined(side, *ending);
            *above = side;
        }
        let mut below = (Aabb::EMPTY, 0);
        for (index, [beginning, _]) in (1..BINS).zip(bins) {
            below = joined(below, *beginning);
            let (plane, above) = (plane(axis, index), above[index]);
            let [low, high] = plane.trim([below.0, above.0]);
            let sides = [(low, below.1), (high, above.1)];
            if below.1.min(above.1) > 0 && cost_of(sides) < limit {
                (limit, best) = (cost_of(sides), Some(Candidate { plane, sides }));
            }
        }
    }
    best
}
