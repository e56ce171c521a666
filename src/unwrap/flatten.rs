//! Lays a chart flat as rigidly as possible (Liu, Zhang, Xu, Gotsman and Gortler 2008).

use glam::{DVec2, DVec3};

use super::cancel::Cancel;
use super::chart::Chart;
use super::surface::Surface;

/// A mean stretch that is not worth improving.
const GOOD_STRETCH: f64 = 1.005;
/// Another round follows only if the last has lowered the mean stretch by this much.
const LEAST_GAIN: f64 = 0.004;
const MAX_ROUNDS: usize = 8;
const MAX_SOLVER_STEPS: usize = 120;
/// That many steps would not carry a change across a larger chart, so it is left as it is.
const MAX_FACES: usize = 1 << 15;
/// Thinner triangles count for less, as their stiffness would stall the solver.
const MAX_STIFFNESS: f64 = 1e3;

/// How far lengths in a chart are from those on the surface, as a factor of at least 1.
pub(super) struct Stretch {
    /// The worst in any direction. It is infinite for a flipped face.
    pub by_face: Vec<f64>,
    /// By area, with no face counting for more than 3.
    pub mean: f64,
}

/// Projects the chart along its mean normal.
pub(super) fn project(surface: &Surface, chart: &mut Chart) {
    let normal: DVec3 = chart.faces.iter().map(|&f| surface[f].normal * surface[f].area).sum();
    let normal = normal.normalize_or(DVec3::Z);
    let (u, origin) = (normal.any_orthonormal_vector(), surface.centre(chart.faces[0]));
    let v = normal.cross(u);
    for (&face, triangle) in chart.faces.iter().zip(&chart.triangles) {
        for (corner, &index) in surface.corners(face).into_iter().zip(triangle) {
            chart.uvs[index as usize] = DVec2::new(u.dot(corner - origin), v.dot(corner - origin));
        }
    }
}

/// Improves the chart's UVs, and gives it the area that it has on the surface.
pub(super) fn relax(surface: &Surface, chart: &mut Chart, cancel: &Cancel) -> Option<Stretch> {
    let shapes: Vec<_> = chart.faces.iter().map(|&face| RestShape::new(surface, face)).collect();
    let (mut stretch, mut laplacian) = (rescale(chart, &shapes), None);
    for round in 0..MAX_ROUNDS {
        let has_flips = stretch.by_face.contains(&f64::INFINITY);
        if stretch.mean < GOOD_STRETCH && !has_flips || shapes.len() > MAX_FACES {
            break;
        }
        let mut pulls = vec![DVec2::ZERO; chart.uvs.len()];
        for (index, shape) in shapes.iter().enumerate() {
            let rotation = shape.jacobian(chart.corners(index))[0].normalize_or(DVec2::X);
            for (&vertex, gradient) in chart.triangles[index].iter().zip(shape.gradients) {
                pulls[vertex as usize] += rotation.rotate(gradient) * shape.weight;
            }
        }
        let laplacian = laplacian.get_or_insert_with(|| Laplacian::new(chart, &shapes));
        laplacian.solve(&pulls, &mut chart.uvs, cancel)?;
        let before = std::mem::replace(&mut stretch, rescale(chart, &shapes)).mean;
        if round > 0 && before - stretch.mean < LEAST_GAIN {
            break;
        }
    }
    cancel.check().map(|()| stretch)
}

/// A face in its own plane.
struct RestShape {
    /// Of its barycentric coordinates.
    gradients: [DVec2; 3],
    /// Zero for a sliver, whose stretch means nothing.
    area: f64,
    weight: f64,
}

impl RestShape {
    fn new(surface: &Surface, face: u32) -> Self {
        let ([a, b, c], own) = (surface.corners(face), &surface[face]);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let (base, area) = (a.distance(b), own.area.max(1e-9 * longest * longest));
        let apex = DVec2::new((c - a).dot(b - a), 2.0 * area) / base;
        let opposite_sides = [apex - DVec2::X * base, -apex, DVec2::X * base];
        let gradients = opposite_sides.map(|side| side.perp() / (2.0 * area));
        // A transform may have flattened a side to nothing.
        let gradients = if apex.is_finite() { gradients } else { [DVec2::ZERO; 3] };
        let weight = area * (MAX_STIFFNESS * 4.0 * area / (longest * longest)).min(1.0);
        Self { gradients, area: if own.is_sliver { 0.0 } else { own.area }, weight }
    }

    /// The parts of the map to these corners that turn and that mirror, as complex numbers. Its
    /// singular values are the sum and the difference of their lengths.
    fn jacobian(&self, [a, b, c]: [DVec2; 3]) -> [DVec2; 2] {
        let [_, to_b, to_c] = self.gradients;
        let [x, y] = [0, 1].map(|axis| (b - a) * to_b[axis] + (c - a) * to_c[axis]);
        [(x - y.perp()) / 2.0, (x + y.perp()) / 2.0]
    }
}

fn rescale(chart: &mut Chart, shapes: &[RestShape]) -> Stretch {
    let corners = (0..shapes.len()).map(|index| chart.corners(index));
    let area: f64 = corners.map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum();
    let scale = (chart.area / area).sqrt();
    if scale.is_normal() {
        chart.uvs.iter_mut().for_each(|uv| *uv *= scale);
    }
    let of_face = |(index, shape): (usize, &RestShape)| {
        let [turning, mirroring] = shape.jacobian(chart.corners(index)).map(DVec2::length);
        match turning > mirroring {
            _ if shape.area == 0.0 => 1.0,
            true => (turning + mirroring).max((turning - mirroring).recip()),
            false => f64::INFINITY,
        }
    };
    let by_face: Vec<f64> = shapes.iter().enumerate().map(of_face).collect();
    let excess = by_face.iter().zip(shapes).map(|(own, shape)| (own.min(3.0) - 1.0) * shape.area);
    Stretch { mean: 1.0 + excess.sum::<f64>() / chart.area, by_face }
}

/// The cotangent Laplacian.
struct Laplacian {
    edges: Vec<([u32; 2], f64)>,
    inverse_diagonal: Vec<f64>,
}

impl Laplacian {
    fn new(chart: &Chart, shapes: &[RestShape]) -> Self {
        let (mut edges, mut diagonal) = (Vec::new(), vec![0.0; chart.uvs.len()]);
        for (triangle, RestShape { gradients, weight, .. }) in chart.triangles.iter().zip(shapes) {
            for [i, j] in [[0, 1], [1, 2], [2, 0]] {
                let [a, b] = [triangle[i], triangle[j]];
                edges.push(([a.min(b), a.max(b)], -weight * gradients[i].dot(gradients[j])));
                diagonal[a as usize] += weight * gradients[i].length_squared();
            }
        }
        edges.sort_by_key(|edge| edge.0);
        let sum = |same: &[([u32; 2], f64)]| (same[0].0, same.iter().map(|edge| edge.1).sum());
        let inverse = |sum: f64| if sum > 0.0 { sum.recip() } else { 0.0 };
        Self {
            edges: edges.chunk_by(|a, b| a.0 == b.0).map(sum).collect(),
            inverse_diagonal: diagonal.into_iter().map(inverse).collect(),
        }
    }

    fn apply(&self, values: &[DVec2], result: &mut [DVec2]) {
        result.fill(DVec2::ZERO);
        for &([a, b], weight) in &self.edges {
            let force = (values[a as usize] - values[b as usize]) * weight;
            result[a as usize] += force;
            result[b as usize] -= force;
        }
    }

    /// By conjugate gradients with Jacobi's preconditioner, from `uvs` as they are.
    fn solve(&self, pulls: &[DVec2], uvs: &mut [DVec2], cancel: &Cancel) -> Option<()> {
        let (mut direction, mut product) = (vec![DVec2::ZERO; uvs.len()], pulls.to_vec());
        self.apply(uvs, &mut product);
        let mut residual: Vec<_> = pulls.iter().zip(&product).map(|(a, b)| a - b).collect();
        let (mut first, mut previous) = (None, f64::INFINITY);
        for _ in 0..MAX_SOLVER_STEPS {
            cancel.check()?;
            let scaled = || residual.iter().zip(&self.inverse_diagonal).map(|(r, d)| r * d);
            let error: f64 = scaled().zip(&residual).map(|(a, b)| a.dot(*b)).sum();
            if error <= 1e-3 * *first.get_or_insert(error) {
                break;
            }
            let kept = error / std::mem::replace(&mut previous, error);
            direction.iter_mut().zip(scaled()).for_each(|(d, r)| *d = r + *d * kept);
            self.apply(&direction, &mut product);
            let curvature: f64 = direction.iter().zip(&product).map(|(a, b)| a.dot(*b)).sum();
            // Only rounding is left once the direction is a translation, which costs nothing.
            let step = error / curvature;
            if !(0.0..1e9).contains(&step) {
                break;
            }
            uvs.iter_mut().zip(&direction).for_each(|(uv, d)| *uv += d * step);
            residual.iter_mut().zip(&product).for_each(|(r, p)| *r -= p * step);
        }
        Some(())
    }
}
