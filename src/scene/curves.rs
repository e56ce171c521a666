//! The parts that are curves, such as hair, fur, grass and wires.

use glam::Vec3;

use super::segment::{CurveBasis, Segment};
use super::{MaterialId, Part};
use crate::error::{Result, require};

impl Part {
    /// Round curves. The strands take the positions in turn, each as many as its entry in `counts`.
    /// There is a radius for each position, as there may be a colour and texture coordinates.
    pub fn curves(
        positions: Vec<Vec3>,
        radii: Vec<f32>,
        counts: &[usize],
        basis: CurveBasis,
        material: MaterialId,
    ) -> Result<Self> {
        let (total, given) =
            (counts.iter().copied().fold(0, usize::saturating_add), positions.len());
        require!(total == given, "the strands need {total} points, and there are {given}");
        require!(total <= u32::MAX as usize, "{total} points are too many for one part");
        let (mut segments, mut first) = (Vec::new(), 0);
        for (strand, &count) in counts.iter().enumerate() {
            require!(count >= 2, "strand {strand} has fewer than 2 points");
            let last = first + count as u32 - 1;
            if basis == CurveBasis::Bezier {
                require!(
                    count % 3 == 1,
                    "Bézier strand {strand} has {count} points, and not 3n + 1"
                );
                segments.extend((first..last).step_by(3).map(|at| [at, at + 1, at + 2, at + 3]));
            } else {
                let around = |at: u32| [at.max(first + 1) - 1, at, at + 1, last.min(at + 2)];
                segments.extend((first..last).map(around));
            }
            first = last + 1;
        }
        Ok(Self::of_segments(positions, radii, segments, basis, material))
    }

    /// Each segment names four positions. Unless it is a Bézier segment, it runs from about the second
    /// to about the third. An outer index that repeats its neighbour then marks the end of a strand,
    /// and the curve reaches that point. A linear segment ignores the outer two.
    pub(crate) fn of_segments(
        positions: Vec<Vec3>,
        radii: Vec<f32>,
        segments: Vec<[u32; 4]>,
        basis: CurveBasis,
        material: MaterialId,
    ) -> Self {
        Self { radii, segments, basis: Some(basis), ..Self::new(positions, Vec::new(), material) }
    }

    /// None unless it is made of curves.
    pub fn curve_basis(&self) -> Option<CurveBasis> {
        self.basis
    }

    /// The positions that each segment of its curves runs between, or for a B-spline near.
    pub fn segments(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.segments.len()).map(|index| self.segment_ends(index))
    }

    pub(crate) fn is_curves(&self) -> bool {
        self.basis.is_some()
    }

    /// The vertices whose colours and texture coordinates the segment's two ends have.
    pub(crate) fn segment_ends(&self, index: usize) -> [usize; 2] {
        let [a, b, c, d] = self.segments[index].map(|vertex| vertex as usize);
        if self.basis == Some(CurveBasis::Bezier) { [a, d] } else { [b, c] }
    }

    pub(crate) fn segment(&self, index: usize) -> Segment {
        let (indices, basis) = (self.segments[index], self.basis.unwrap_or_default());
        let values = indices
            .map(|vertex| vertex as usize)
            .map(|vertex| self.positions[vertex].as_dvec3().extend(self.radii[vertex].into()));
        let [a, b, c, d] = values;
        // Past the end of a strand, it goes on straight.
        let a = if indices[0] == indices[1] { 2.0 * b - c } else { a };
        let d = if indices[3] == indices[2] { 2.0 * c - b } else { d };
        let thirds = [(2.0 * b + c) / 3.0, (b + 2.0 * c) / 3.0];
        let bezier = match basis {
            CurveBasis::Linear => [b, thirds[0], thirds[1], c],
            CurveBasis::CatmullRom => [b, b + (c - a) / 6.0, c - (d - b) / 6.0, c],
            CurveBasis::BSpline => {
                [(a + 4.0 * b + c) / 6.0, thirds[0], thirds[1], (b + 4.0 * c + d) / 6.0]
            }
            CurveBasis::Bezier => values,
        };
        let radii = [bezier[0].w.max(0.0), bezier[3].w.max(0.0)];
        Segment { points: bezier.map(|point| point.truncate()), radii }
    }

    /// Those that have a width.
    pub(crate) fn shown_segments(&self) -> impl Iterator<Item = Segment> {
        let all = (0..self.segments.len()).map(|index| self.segment(index));
        all.filter(|segment| segment.widest_radius() > 0.0)
    }
}
