//! How the points of a curves prim make strands and segments, and how primvars vary over them.

use std::ops::{Add, Mul, Range};

use super::prim::Prim;
use crate::error::{Result, require};
use crate::import::polygon_mesh::{Attribute, Rate};
use crate::import::{invalid, text};
use crate::scene::CurveBasis;

/// A value that can be blended.
pub(super) trait Blend:
    Copy + Default + Add<Output = Self> + Mul<f32, Output = Self>
{
}
impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Blend for T {}

#[derive(Clone, Copy, PartialEq)]
enum Wrap {
    /// A spline then stops short of its first and last points.
    Open,
    Periodic,
    Pinned,
}

pub(super) struct Strands {
    /// The points of each.
    pub ranges: Vec<Range<usize>>,
    pub basis: CurveBasis,
    wrap: Wrap,
}

impl Strands {
    /// The primvars of NURBS vary as those of the B-splines that they are taken for here.
    pub fn read(prim: &Prim, points: usize) -> Result<Self> {
        let counts = prim.indices("curveVertexCounts")?;
        let needed: u64 = counts.iter().map(|&count| u64::from(count)).sum();
        require!(needed == points as u64, "its curves need {needed} points, but it has {points}");
        let ranges = counts.iter().scan(0, |end: &mut usize, &count| {
            Some(std::mem::replace(end, *end + count as usize)..*end)
        });
        let word = |name, default: &str| prim.text(name).map(|word| word.unwrap_or(default.into()));
        let unknown =
            |name, word: &str| invalid(format!("{} is not a known {name}", text::quoted(word)));
        let basis = match (&*word("type", "cubic")?, &*word("basis", "bezier")?) {
            _ if prim.kind == "NurbsCurves" => CurveBasis::BSpline,
            ("linear", _) => CurveBasis::Linear,
            ("cubic", "bezier") => CurveBasis::Bezier,
            ("cubic", "bspline") => CurveBasis::BSpline,
            ("cubic", "catmullRom") => CurveBasis::CatmullRom,
            ("cubic", other) => return Err(unknown("basis", other)),
            (other, _) => return Err(unknown("type", other)),
        };
        let wrap = match &*word("wrap", "nonperiodic")? {
            "nonperiodic" => Wrap::Open,
            "periodic" => Wrap::Periodic,
            "pinned" => Wrap::Pinned,
            other => return Err(unknown("wrap", other)),
        };
        Ok(Self { ranges: ranges.collect(), basis, wrap })
    }

    fn is_spline(&self) -> bool {
        matches!(self.basis, CurveBasis::BSpline | CurveBasis::CatmullRom)
    }

    /// Of a strand with this many points.
    fn segment_count(&self, points: usize) -> usize {
        let stride = if self.basis == CurveBasis::Bezier { 3 } else { 1 };
        let spare = match self.wrap {
            Wrap::Periodic if points > 1 => 0,
            Wrap::Open if self.is_spline() => 3,
            _ => 1,
        };
        points.saturating_sub(spare) / stride
    }

    pub fn has_short_strands(&self) -> bool {
        self.ranges.iter().any(|strand| self.segment_count(strand.len()) == 0)
    }

    /// For `Part::of_segments`, which reads a repeated index as USD does a pinned end.
    pub fn segments(&self) -> Vec<[u32; 4]> {
        let of_strand = |strand: &Range<usize>| {
            let (first, count) = (strand.start as i64, strand.len() as i64);
            (0..self.segment_count(strand.len()) as i64).map(move |segment| {
                let lowest = match (self.basis, self.wrap) {
                    (CurveBasis::Bezier, _) => 3 * segment,
                    (_, Wrap::Open | Wrap::Periodic) if self.is_spline() => segment,
                    _ => segment - 1,
                };
                [0, 1, 2, 3].map(|step| match self.wrap {
                    Wrap::Periodic => (first + (lowest + step).rem_euclid(count)) as u32,
                    _ => (first + (lowest + step).clamp(0, count - 1)) as u32,
                })
            })
        };
        self.ranges.iter().flat_map(of_strand).collect()
    }

    /// A `varying` primvar has a value wherever a segment starts or ends.
    fn varying_count(&self, points: usize) -> usize {
        self.segment_count(points) + usize::from(self.wrap != Wrap::Periodic)
    }

    /// The values of one strand's `varying` primvar, at one of its points.
    fn varying_at<T: Blend>(&self, values: &[T], point: usize) -> T {
        let Some(last) = values.len().checked_sub(1) else { return T::default() };
        let place = match self.basis {
            CurveBasis::Bezier => point as f32 / 3.0,
            _ if self.is_spline() && self.wrap != Wrap::Pinned => point as f32 - 1.0,
            _ => point as f32,
        };
        // Before an open spline's first segment and after its last, the values go on straight.
        let (below, above) = match self.wrap {
            Wrap::Periodic => {
                let below = place.floor().rem_euclid(values.len() as f32) as usize % values.len();
                return values[below] * (1.0 - place.fract())
                    + values[(below + 1) % values.len()] * place.fract();
            }
            _ => ((place as usize).min(last.saturating_sub(1)), (place as usize + 1).min(last)),
        };
        let share = place - below as f32;
        values[below] * (1.0 - share) + values[above] * share
    }

    /// A primvar's value at each point. Empty if it is absent, and None if it does not fit. Exporters
    /// mislabel primvars, so it is their number that tells `vertex` from `varying`.
    pub fn per_point<T: Blend>(&self, primvar: Attribute<T>) -> Option<Vec<T>> {
        let Attribute { rate, mut values, indices } = primvar;
        if !indices.is_empty() {
            values = indices
                .iter()
                .map(|&index| values.get(index as usize).copied())
                .collect::<Option<_>>()?;
        }
        let points = self.ranges.last().map_or(0, |last| last.end);
        let varying: usize = self.ranges.iter().map(|own| self.varying_count(own.len())).sum();
        match values.len() {
            count if count == 0 || count == points => Some(values),
            count if count == varying && rate != Rate::Face => {
                let (mut rest, mut all) = (&values[..], Vec::with_capacity(points));
                for strand in &self.ranges {
                    let own = rest.split_off(..self.varying_count(strand.len()))?;
                    all.extend((0..strand.len()).map(|point| self.varying_at(own, point)));
                }
                Some(all)
            }
            count if count == self.ranges.len() => {
                let pairs = self.ranges.iter().zip(values);
                Some(pairs.flat_map(|(own, value)| std::iter::repeat_n(value, own.len())).collect())
            }
            count => (count == 1 || rate == Rate::Mesh).then(|| vec![values[0]; points]),
        }
    }
}
