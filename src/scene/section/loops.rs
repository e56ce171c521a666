//! The loops in which a plane meets the closed surfaces of a mesh.

use std::collections::BTreeMap;

use glam::Vec3;

use super::cutter::{Corner, Cutter};
use super::shells::Shells;
use crate::scene::Mesh;

/// Joining the ends at cracks takes quadratic time, so an outline with more is left as it is.
const MOST_LOOSE_ENDS: usize = 1 << 13;

/// A place on the mesh.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub part: usize,
    pub triangle: usize,
    pub weights: Vec3,
}

/// It touches itself nowhere.
pub(super) struct Loop {
    /// Counter-clockwise about the plane's normal if the surface faces away from what it encloses.
    pub points: Vec<Vec3>,
    pub shell: u32,
    /// The middle of the longest stretch in the part that has most of the loop.
    pub source: Source,
}

#[derive(Clone, Copy)]
struct Segment {
    ends: [usize; 2],
    /// None across a crack.
    source: Option<Source>,
}

/// The segments of one shell.
#[derive(Default)]
struct Graph {
    points: Vec<Vec3>,
    numbers: BTreeMap<[u32; 3], usize>,
    /// By their ends in ascending order, with how many more run up than down. Where two solids share
    /// a face, that is zero.
    segments: BTreeMap<[usize; 2], (i32, Source)>,
}

/// Each shell is cut by the plane with this number in its own cutter.
pub(super) fn loops(mesh: &Mesh, shells: &Shells, cutters: &[Cutter], number: usize) -> Vec<Loop> {
    let mut graphs = BTreeMap::<u32, Graph>::new();
    for (part, shells) in shells.numbers.iter().enumerate() {
        for (triangle, shell) in shells.iter().enumerate() {
            let Some(shell) = *shell else { continue };
            let plane = &cutters[shell as usize].planes[number];
            let corners = Corner::of(mesh.parts()[part].corners(triangle));
            let crossing = |comes_back: bool| {
                let mut edges = (0..3).filter(|&nth| plane.cuts(corners[nth]) == comes_back);
                edges.find_map(|nth| plane.crossing(corners[nth], corners[(nth + 1) % 3]))
            };
            if let Some((from, to)) = crossing(true).and_then(|from| Some((from, crossing(false)?)))
            {
                let source = Source { part, triangle, weights: from.weights.midpoint(to.weights) };
                graphs.entry(shell).or_default().add([from.position, to.position], source);
            }
        }
    }
    graphs.into_iter().flat_map(|(shell, graph)| graph.loops(shell)).collect()
}

impl Graph {
    fn add(&mut self, ends: [Vec3; 2], source: Source) {
        let [from, to] = ends.map(|point| {
            // Adding zero turns -0 into 0.
            *self.numbers.entry((point + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                self.points.push(point);
                self.points.len() - 1
            })
        });
        if from != to {
            let entry = self.segments.entry([from.min(to), from.max(to)]).or_insert((0, source));
            entry.0 += if from < to { 1 } else { -1 };
        }
    }

    /// Every point is an end of an even number of them, unless there are too many cracks.
    fn closed_segments(&self) -> Vec<Segment> {
        let directed = |(&[a, b], &(count, source)): (&[usize; 2], &(i32, Source))| {
            let ends = if count > 0 { [a, b] } else { [b, a] };
            (count != 0).then_some(Segment { ends, source: Some(source) })
        };
        let mut segments: Vec<_> = self.segments.iter().filter_map(directed).collect();
        let mut is_loose = vec![false; self.points.len()];
        segments.iter().flat_map(|segment| segment.ends).for_each(|end| is_loose[end] ^= true);
        let mut loose: Vec<_> = (0..is_loose.len()).filter(|&point| is_loose[point]).collect();
        while let Some(end) = loose.pop().filter(|_| loose.len() < MOST_LOOSE_ENDS) {
            let gap = |nth: &usize| self.points[loose[*nth]].distance(self.points[end]);
            let nearest = (0..loose.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            let other = nearest.map(|nth| loose.swap_remove(nth));
            segments.extend(other.map(|other| Segment { ends: [end, other], source: None }));
        }
        segments
    }

    /// Walks along the segments, and takes out a loop whenever it comes to a point for the second time.
    fn loops(&self, shell: u32) -> Vec<Loop> {
        let segments = self.closed_segments();
        let mut unused = vec![Vec::new(); self.points.len()];
        for (index, segment) in segments.iter().enumerate() {
            segment.ends.iter().for_each(|&end| unused[end].push(index));
        }
        let (mut loops, mut places) = (Vec::new(), vec![None; self.points.len()]);
        for start in 0..self.points.len() {
            let (mut at, mut walked) = (start, Vec::<(usize, Segment)>::new());
            // It goes against a segment only if it must, where a triangle is wound the wrong way.
            while let Some(&index) = unused[at].iter().min_by_key(|&&n| segments[n].ends[0] != at) {
                let segment @ Segment { ends: [a, b], .. } = segments[index];
                [a, b].iter().for_each(|&end| unused[end].retain(|&other| other != index));
                places[at] = Some(walked.len());
                walked.push((at, segment));
                at = a + b - at;
                if let Some(place) = places[at] {
                    loops.extend(self.loop_of(&walked[place..], shell));
                    walked.drain(place..).for_each(|(point, _)| places[point] = None);
                }
            }
            walked.iter().for_each(|&(point, _)| places[point] = None);
        }
        loops
    }

    /// `steps` has each point with the segment that was taken from it.
    fn loop_of(&self, steps: &[(usize, Segment)], shell: u32) -> Option<Loop> {
        let (mut forwards, mut parts) = (0.0, BTreeMap::new());
        for &(point, Segment { ends: [a, b], source }) in steps {
            let Some(source) = source else { continue };
            let length = self.points[a].distance(self.points[b]);
            forwards += if point == a { length } else { -length };
            let (total, longest) = parts.entry(source.part).or_insert((0.0, (length, source)));
            *total += length;
            if length > longest.0 {
                *longest = (length, source);
            }
        }
        let (_, (_, source)) = parts.into_values().max_by(|a, b| f32::total_cmp(&a.0, &b.0))?;
        let mut points: Vec<_> = steps.iter().map(|&(point, _)| self.points[point]).collect();
        if forwards < 0.0 {
            points.reverse();
        }
        (points.len() >= 3).then_some(Loop { points, shell, source })
    }
}
