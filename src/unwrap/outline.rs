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

/// Whether an outline, with the inside on the left of each edge, encloses some place twice. It also
/// says yes if there is too much to compare.
pub(super) fn overlaps_itself(mut edges: Vec<[DVec2; 2]>, tolerance: f64) -> bool {
    let left = |[a, b]: &[DVec2; 2]| a.x.min(b.x);
    edges.sort_by(|a, b| left(a).total_cmp(&left(b)));
    // Where no edges cross, each place that is enclosed twice lies just inside one of them.
    let just_inside =
        |&[a, b]: &[DVec2; 2]| a.midpoint(b) + (b - a).normalize_or_zero().perp() * tolerance;
    let probes: Vec<_> = edges.iter().map(just_inside).collect();
    let mut windings: Vec<_> =
        edges.iter().zip(&probes).map(|(&own, &at)| winding(own, at)).collect();
    let mut budget = PAIRS_PER_EDGE * edges.len();
    for (i, &one) in edges.iter().enumerate() {
        let right = one[0].x.max(one[1].x) + tolerance;
        for (j, &other) in (i + 1..).zip(&edges[i + 1..]).take_while(|(_, e)| left(e) <= right) {
            if budget == 0 || straddles(one, other, tolerance) && straddles(other, one, tolerance) {
                return true;
            }
            windings[i] += winding(other, probes[i]);
            windings[j] += winding(one, probes[j]);
            budget -= 1;
        }
    }
    windings.iter().any(|&winding| winding > 1)
}

/// What an edge adds to a point's winding number, by a ray from the point towards -y.
fn winding([from, to]: [DVec2; 2], point: DVec2) -> i32 {
    let direction = i32::from(from.x <= point.x) - i32::from(to.x <= point.x);
    if f64::from(direction) * (to - from).perp_dot(point - from) > 0.0 { direction } else { 0 }
}

/// Whether the ends of an edge lie clearly on opposite sides of a line.
fn straddles(edge: [DVec2; 2], [from, to]: [DVec2; 2], tolerance: f64) -> bool {
    let [a, b] = edge.map(|end| (to - from).perp_dot(end - from));
    a * b < 0.0 && a.abs().min(b.abs()) > tolerance * from.distance(to)
}
