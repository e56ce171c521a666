//! Plane geometry for the outline of a chart.

use glam::DVec2;

/// How many of a hull's longest edges are tried as a side of its box, and as many again of the rest.
const DIRECTIONS: usize = 24;
/// The pairs that are compared for each edge, beyond which cutting the chart is the quicker way.
const PAIRS_PER_EDGE: usize = 512;

pub(super) fn bounds(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    points.fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

/// The direction of the longer side of a small box around the points. The smallest has a side along
/// an edge of their hull (Freeman and Shapira 1975).
pub(super) fn long_axis(points: &[DVec2]) -> DVec2 {
    let hull = convex_hull(points);
    let mut edges: Vec<_> = (0..hull.len()).map(|i| hull[(i + 1) % hull.len()] - hull[i]).collect();
    let spread: Vec<_> = edges.iter().copied().step_by(edges.len() / DIRECTIONS + 1).collect();
    edges.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let boxes = edges.into_iter().take(DIRECTIONS).chain(spread).map(|edge| {
        let axis = edge.normalize_or(DVec2::X);
        let [low, high] = bounds(hull.iter().map(|&p| DVec2::new(axis.dot(p), axis.perp_dot(p))));
        let size = high - low;
        // Counting a margin makes a right triangle lie along its legs.
        let cost = (size + 0.05 * size.min_element()).element_product();
        (cost, if size.x < size.y { axis.perp() } else { axis })
    });
    boxes.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec2::X, |(_, axis)| axis)
}

/// By monotone chains (Andrew 1979).
fn convex_hull(points: &[DVec2]) -> Vec<DVec2> {
    let mut sorted = points.to_vec();
    sorted.sort_unstable_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &sorted {
            while let [.., a, b] = hull[start..]
                && DVec2::perp_dot(b - a, point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        sorted.reverse();
    }
    hull
}

/// Whether two directed edges cross, or run the same way on top of each other. Two that run against
/// each other are only the sides of a crack. It also says yes if there is too much to compare.
pub(super) fn crosses_itself(mut edges: Vec<[DVec2; 2]>, tolerance: f64) -> bool {
    let left = |[a, b]: &[DVec2; 2]| a.x.min(b.x);
    edges.sort_by(|a, b| left(a).total_cmp(&left(b)));
    let mut budget = PAIRS_PER_EDGE * edges.len();
    for (index, &[a, b]) in edges.iter().enumerate() {
        let (low, high) = (a.min(b) - tolerance, a.max(b) + tolerance);
        for &[c, d] in edges[index + 1..].iter().take_while(|other| left(other) <= high.x) {
            let is_near = c.y.min(d.y) <= high.y && c.y.max(d.y) >= low.y;
            if budget == 0 || is_near && meet([a, b], [c, d], tolerance) {
                return true;
            }
            budget -= 1;
        }
    }
    false
}

fn meet(one: [DVec2; 2], other: [DVec2; 2], tolerance: f64) -> bool {
    // Along an edge from its start, and to its left.
    let seen_from = |[from, to]: [DVec2; 2], points: [DVec2; 2]| {
        let axis = (to - from).normalize_or_zero();
        points.map(|point| DVec2::new(axis.dot(point - from), axis.perp_dot(point - from)))
    };
    let straddles = |[a, b]: [DVec2; 2]| a.y.min(b.y) < -tolerance && a.y.max(b.y) > tolerance;
    let [from, to] = seen_from(one, other);
    if from.y.abs().max(to.y.abs()) <= tolerance {
        return to.x.min(one[0].distance(one[1])) - from.x.max(0.0) > tolerance;
    }
    straddles([from, to]) && straddles(seen_from(other, one))
}
