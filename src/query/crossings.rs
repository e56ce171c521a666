//! Counts and lists all the hits of rays, with `wgsl/passes/find_crossings.wgsl`.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BindGroup;

use super::list_pass::{Answers, ListPass, in_turn};
use super::{Hit, Ray};
use crate::error::Result;
use crate::layout::MAY_HAVE_REPEATS;
use crate::memory;

/// Every hit of each of some rays.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitLists {
    /// One more than there are rays. The hits of ray `i` are `hits[offsets[i]..offsets[i + 1]]`.
    pub offsets: Vec<usize>,
    /// Ray by ray, and for each ray in order of (t, instance, primitive).
    pub hits: Vec<Hit>,
}

impl HitLists {
    /// Each ray's hits.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        self.offsets.windows(2).map(|ends| &self.hits[ends[0]..ends[1]])
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ListedRay {
    ray: Ray,
    /// Where its first crossing goes in the dispatch's list.
    first: u32,
    unused: [u32; 3],
}

/// As `first`: so far past the end of any list that nothing is written.
const NOT_LISTED: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Crossing {
    hit: Hit,
    /// Tells the two hits of a ray that only touches a sphere from a triangle that is listed twice.
    back: u32,
}

/// What the device counted for a ray.
#[derive(Clone, Copy)]
struct Tally {
    ray: usize,
    count: u32,
    /// Whether `count` may hold a triangle more than once, so that only a list gives the true count.
    may_have_repeats: bool,
}

pub(super) struct Crossings<'a> {
    pub pass: &'a ListPass,
    pub scene: &'a BindGroup,
    pub rays: &'a [Ray],
    /// The rays' indices, in the order in which they are traced.
    pub order: Vec<usize>,
}

impl Crossings<'_> {
    pub async fn counts(&self) -> Result<Vec<u32>> {
        let (mut tallies, mut counts) = (self.tallies().await?, vec![0; self.rays.len()]);
        tallies.iter().for_each(|tally| counts[tally.ray] = tally.count);
        tallies.retain(|tally| tally.may_have_repeats);
        let mut crossings = self.list(&tallies).await?;
        for (tally, own) in tallies.iter().zip(sorted_lists(&tallies, &mut crossings)) {
            counts[tally.ray] = own.len() as u32;
        }
        Ok(counts)
    }

    pub async fn lists(&self) -> Result<HitLists> {
        let mut tallies = self.tallies().await?;
        tallies.retain(|tally| tally.count > 0);
        let mut crossings = self.list(&tallies).await?;
        let lists = sorted_lists(&tallies, &mut crossings);
        let mut offsets = vec![0; self.rays.len() + 1];
        tallies.iter().zip(&lists).for_each(|(tally, own)| offsets[tally.ray + 1] = own.len());
        (1..offsets.len()).for_each(|ray| offsets[ray] += offsets[ray - 1]);
        let mut hits = memory::zeroed::<Hit>("the hits", offsets[self.rays.len()])?;
        for (tally, own) in tallies.iter().zip(lists) {
            let places = hits[offsets[tally.ray]..].iter_mut();
            places.zip(own).for_each(|(place, crossing)| *place = crossing.hit);
        }
        Ok(HitLists { offsets, hits })
    }

    fn listed(&self, ray: usize, first: u32) -> ListedRay {
        ListedRay { ray: self.rays[ray], first, unused: [0; 3] }
    }

    async fn tallies(&self) -> Result<Vec<Tally>> {
        let dispatches = self.order.chunks(self.pass.chunk()).map(|chunk| {
            let items: Vec<_> = chunk.iter().map(|&ray| self.listed(ray, NOT_LISTED)).collect();
            self.pass.submit::<_, Crossing>(self.scene, &items, 0)
        });
        let mut words = Vec::with_capacity(self.order.len());
        in_turn(dispatches, |answers| words.extend(answers.words)).await?;
        let tally = |(&ray, word): (&usize, u32)| Tally {
            ray,
            count: word & !MAY_HAVE_REPEATS,
            may_have_repeats: word & MAY_HAVE_REPEATS != 0,
        };
        Ok(self.order.iter().zip(words).map(tally).collect())
    }

    /// Traces these rays again, and returns their crossings end to end. Each dispatch fills one
    /// stretch of that list, so a ray that reaches into several is traced in each of them.
    async fn list(&self, tallies: &[Tally]) -> Result<Vec<Crossing>> {
        let mut starts = vec![0usize];
        for (nth, tally) in tallies.iter().enumerate() {
            starts.push(starts[nth].saturating_add(tally.count as usize));
        }
        let total = starts[tallies.len()];
        let mut crossings = memory::zeroed::<Crossing>("the hits", total)?;
        let (mut submitted, mut received) = (0, 0);
        let dispatches = std::iter::from_fn(|| {
            let from = Some(submitted).filter(|&from| from < total)?;
            let first = starts.partition_point(|&start| start <= from) - 1;
            let most_rays = tallies.len().min(first + self.pass.chunk());
            submitted = starts[most_rays].min(from + self.pass.most_details());
            let items: Vec<_> = (first..starts.partition_point(|&start| start < submitted))
                .map(|nth| self.listed(tallies[nth].ray, starts[nth].wrapping_sub(from) as u32))
                .collect();
            Some(self.pass.submit(self.scene, &items, submitted - from))
        });
        let take = |Answers { details, .. }: Answers<Crossing>| {
            crossings[received..][..details.len()].copy_from_slice(&details);
            received += details.len();
        };
        in_turn(dispatches, take).await?;
        Ok(crossings)
    }
}

/// Each ray's crossings, in order and without repeats.
fn sorted_lists<'a>(tallies: &[Tally], mut crossings: &'a mut [Crossing]) -> Vec<&'a [Crossing]> {
    let next_list = |tally: &Tally| crossings.split_off_mut(..tally.count as usize);
    let lists: Vec<_> = tallies.iter().filter_map(next_list).collect();
    lists.into_par_iter().with_min_len(1 << 10).map(sorted_without_repeats).collect()
}

fn sorted_without_repeats(list: &mut [Crossing]) -> &[Crossing] {
    let ids = |crossing: &Crossing| (crossing.hit.instance, crossing.hit.primitive, crossing.back);
    list.sort_unstable_by(|a, b| a.hit.t.total_cmp(&b.hit.t).then(ids(a).cmp(&ids(b))));
    let mut kept = 0;
    for nth in 0..list.len() {
        if kept == 0 || list[nth] != list[kept - 1] {
            list[kept] = list[nth];
            kept += 1;
        }
    }
    &list[..kept]
}
