//! Packs bitmaps and their mip levels into two texture arrays, one sRGB and one linear.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::layout;
use crate::math::{linear_to_srgb, srgb_to_linear, to_byte};
use crate::scene::{Bitmap, BitmapId, Scene, TextureSlot};

/// The largest page; positions on it are stored in 16 bits.
const MAX_PAGE: u32 = 16384;
/// WebGPU's default limit.
const MAX_LAYERS: u32 = 256;
/// The largest texture side that WebGPU promises.
const DEFAULT_PAGE: u32 = 8192;

/// All that [`Atlases`] depend on: the bitmaps, and whether each is used as sRGB, as data or both.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct AtlasKey {
    revision: u64,
    uses: BTreeSet<(BitmapId, bool)>,
    /// How often the largest bitmaps are halved beyond what the device's limits ask.
    halvings: u32,
}

#[derive(Default)]
pub(crate) struct Atlases {
    pub key: AtlasKey,
    pub srgb: Atlas,
    pub linear: Atlas,
    pub warnings: Vec<String>,
}

impl Atlases {
    pub fn key(scene: &Scene, halvings: u32) -> AtlasKey {
        let textures = scene.materials().flat_map(|(_, material)| &material.textures);
        let uses = textures.map(|(slot, texture)| (texture.bitmap, slot.is_srgb())).collect();
        AtlasKey { revision: scene.revisions.bitmaps, uses, halvings }
    }

    /// `limit` is the device's largest texture side. The largest bitmaps are halved until all fit.
    pub fn new(scene: &Scene, key: AtlasKey, limit: u32) -> Result<Self> {
        let page = limit.min(MAX_PAGE);
        // No API tells how much memory is free. Vulkan promises 2 GiB for one image.
        let most_bytes: u64 =
            if page > DEFAULT_PAGE && usize::BITS > 32 { 1 << 31 } else { 1 << 29 };
        let ids = [true, false].map(|srgb| -> Vec<_> {
            key.uses.iter().filter(|used| used.1 == srgb).map(|used| used.0).collect()
        });
        let size_at = |id: BitmapId, longest| fitted(scene.bitmap(id).size(), longest, page);
        let all_fit = |&longest: &u32| {
            ids.iter().all(|ids| {
                let rooms: Vec<_> =
                    ids.iter().flat_map(|&id| rectangles_for(size_at(id, longest))).collect();
                let size = shelve(&rooms, page).0;
                size[2] <= MAX_LAYERS
                    && 4 * size.map(u64::from).iter().product::<u64>() <= most_bytes
            })
        };
        let longest =
            (0..=page.ilog2()).map(|halvings| page >> halvings).find(all_fit).ok_or_else(|| {
                Error::Limit(format!(
                    "{} textures are more than the device can hold",
                    key.uses.len()
                ))
            })?;
        let sides = ids.iter().flatten().flat_map(|&id| size_at(id, longest));
        let longest = match key.halvings {
            0 => longest,
            halvings => (sides.max().unwrap_or(1) >> halvings).max(1),
        };

        let [srgb, linear] = [(&ids[0], true), (&ids[1], false)].map(|(ids, srgb)| {
            let chain = |&id: &BitmapId| mip_chain(scene.bitmap(id), srgb, size_at(id, longest));
            Atlas::new(ids, ids.par_iter().map(chain).collect(), page)
        });
        let sizes =
            ids.iter().flatten().map(|&id| (id, scene.bitmap(id).size(), size_at(id, longest)));
        let reduced: BTreeSet<_> = sizes.filter(|(_, full, kept)| full != kept).collect();
        let warning = reduced.first().map(|(id, [width, height], [w, h])| {
            let (index, others) = (id.index(), reduced.len() - 1);
            let rest = if others > 0 { format!(", and {others} more likewise") } else { String::new() };
            format!("image {index} was scaled down from {width}x{height} to {w}x{h} to fit the device{rest}")
        });
        Ok(Self { key, srgb, linear, warnings: warning.into_iter().collect() })
    }

    pub fn place_of(&self, bitmap: BitmapId, slot: TextureSlot) -> Option<layout::Texture> {
        let atlas = if slot.is_srgb() { &self.srgb } else { &self.linear };
        atlas.places.get(&bitmap).copied()
    }
}

/// A mip level with its border, and the x, y and layer at which it goes.
pub(crate) struct Tile {
    pub corner: [u32; 3],
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

#[derive(Default)]
pub(crate) struct Atlas {
    /// Width, height and layers; all zero if empty.
    pub size: [u32; 3],
    /// Taken when they are uploaded.
    pub tiles: Vec<Tile>,
    places: BTreeMap<BitmapId, layout::Texture>,
}

impl Atlas {
    fn new(ids: &[BitmapId], chains: Vec<Vec<Level>>, page: u32) -> Self {
        let rectangles: Vec<_> =
            chains.iter().flat_map(|chain| rectangles_for(chain[0].size)).collect();
        let (size, corners) = shelve(&rectangles, page);
        let mut atlas = Self { size, ..Self::default() };
        let halves = |low: u32, high: u32| low | high << 16;
        for ((&id, chain), corners) in ids.iter().zip(chains).zip(corners.chunks(2)) {
            let ([width, height], [x, y, layer], [mip_x, mip_y, mip_layer]) =
                (chain[0].size, corners[0], corners[1]);
            let place = layout::Texture {
                size: halves(width, height),
                last_level: chain.len() as u32 - 1,
                corner: halves(x, y),
                layer,
                mip_corner: halves(mip_x, mip_y),
                mip_layer,
                ..Default::default()
            };
            atlas.places.insert(id, place);
            atlas.tiles.extend((0..).zip(chain).map(|(index, level)| match index {
                0 => level.bordered([x, y, layer]),
                _ => level.bordered([mip_x, mip_y + rows_above(height, index), mip_layer]),
            }));
        }
        atlas
    }

    pub fn texel_size(&self) -> Vec2 {
        Vec2::new(self.size[0].max(1) as f32, self.size[1].max(1) as f32).recip()
    }
}

/// Where a level from 1 on starts in the column of small levels. `textures.wgsl` does this sum too.
fn rows_above(full_height: u32, level: u32) -> u32 {
    full_height - (full_height >> (level - 1)) + 3 * (level - 1)
}

/// The room for level 0, and for the column of the others.
fn rectangles_for([width, height]: [u32; 2]) -> [[u32; 2]; 2] {
    let levels = width.max(height).ilog2() + 1;
    [[width + 2, height + 2], [(width / 2).max(1) + 2, rows_above(height, levels)]]
}

fn half(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| (side / 2).max(1))
}

/// Halves a size until no side is above `longest`, and its rectangles fit on a page.
fn fitted(mut size: [u32; 2], longest: u32, page: u32) -> [u32; 2] {
    while size[0].max(size[1]) > longest
        || rectangles_for(size).as_flattened().iter().any(|&side| side > page)
    {
        size = half(size);
    }
    size
}

/// Places rectangles on shelves, tallest first. Returns the size used and each one's corner.
fn shelve(rectangles: &[[u32; 2]], page: u32) -> ([u32; 3], Vec<[u32; 3]>) {
    let area: f64 = rectangles.iter().map(|&[w, h]| f64::from(w) * f64::from(h)).sum();
    let widest = rectangles.iter().map(|r| r[0]).max().unwrap_or(0);
    let width = ((area.sqrt() * 1.2) as u32).max(widest).min(page);
    let mut order: Vec<usize> = (0..rectangles.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse((rectangles[index][1], rectangles[index][0])));

    let (mut used, mut corners) = ([0; 3], vec![[0; 3]; rectangles.len()]);
    let (mut x, mut y, mut layer, mut shelf_height) = (0, 0, 0, 0);
    for index in order {
        let [w, h] = rectangles[index];
        if x + w > width {
            (x, y, shelf_height) = (0, y + shelf_height, 0);
        }
        if y + h > page {
            (x, y, layer, shelf_height) = (0, 0, layer + 1, 0);
        }
        corners[index] = [x, y, layer];
        (x, shelf_height) = (x + w, shelf_height.max(h));
        used = [used[0].max(x), used[1].max(y + h), layer + 1];
    }
    (used, corners)
}

struct Level<'a> {
    size: [u32; 2],
    pixels: Cow<'a, [[u8; 4]]>,
}

/// The levels from `first_size` down to one texel.
fn mip_chain(bitmap: &Bitmap, srgb: bool, first_size: [u32; 2]) -> Vec<Level<'_>> {
    let whole = Level { size: bitmap.size(), pixels: bitmap.pixels().into() };
    let levels =
        std::iter::successors(Some(whole), |last| (last.size != [1, 1]).then(|| last.halved(srgb)));
    levels.skip_while(|level| level.size != first_size).collect()
}

impl Level<'_> {
    /// Averages colour in linear light, so that a fine pattern keeps its brightness.
    fn halved(&self, srgb: bool) -> Self {
        const STEPS: f32 = 65535.0;
        static TO_SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
            (0..=STEPS as u32).map(|step| to_byte(linear_to_srgb(step as f32 / STEPS))).collect()
        });
        let unit = |byte: usize| byte as f32 / 255.0;
        let decode: [f32; 256] =
            std::array::from_fn(|b| if srgb { srgb_to_linear(unit(b)) } else { unit(b) });
        let to_srgb = &TO_SRGB[..];
        let encode = |value: f32| {
            if srgb { to_srgb[(value * STEPS + 0.5) as usize] } else { to_byte(value) }
        };
        let [from_width, from_height] = self.size.map(|side| side as usize);
        let size = half(self.size);
        let [width, height] = size.map(|side| side as usize);
        let pixel = |index: usize| {
            let (x, y) = (index % width, index / width);
            let (mut sum, mut count) = (Vec4::ZERO, 0.0);
            for row in y * from_height / height..(y + 1) * from_height / height {
                for column in x * from_width / width..(x + 1) * from_width / width {
                    let [r, g, b, a] = self.pixels[row * from_width + column].map(usize::from);
                    sum += Vec4::new(decode[r], decode[g], decode[b], unit(a));
                    count += 1.0;
                }
            }
            let mean = sum / count;
            [encode(mean.x), encode(mean.y), encode(mean.z), to_byte(mean.w)]
        };
        Self { size, pixels: (0..width * height).map(pixel).collect() }
    }

    /// Adds a ring of texels from the opposite edges.
    fn bordered(self, corner: [u32; 3]) -> Tile {
        let [width, height] = self.size.map(|side| side as usize);
        let mut pixels = Vec::with_capacity((width + 2) * (height + 2));
        for y in 0..height + 2 {
            let row = &self.pixels[(y + height - 1) % height * width..][..width];
            pixels.push(row[width - 1]);
            pixels.extend_from_slice(row);
            pixels.push(row[0]);
        }
        Tile { corner, size: self.size.map(|side| side + 2), pixels }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_never_overlap_or_leave_the_page() {
        let mut random = fastrand::Rng::with_seed(3);
        let ids: Vec<_> = (0..60).map(BitmapId).collect();
        let bitmaps = ids.iter().map(|_| {
            let size = [random.u32(1..300), random.u32(1..300)];
            Bitmap::new(size, vec![[0; 4]; (size[0] * size[1]) as usize]).unwrap()
        });
        let bitmaps: Vec<_> = bitmaps.collect();
        let chains =
            bitmaps.iter().map(|bitmap| mip_chain(bitmap, true, fitted(bitmap.size(), 256, 256)));
        let atlas = Atlas::new(&ids, chains.collect(), 256);
        assert!(atlas.size[0] <= 256 && atlas.size[1] <= 256 && atlas.size[2] > 1);
        let mut taken = BTreeSet::new();
        for Tile { corner: [x, y, layer], size: [width, height], .. } in atlas.tiles {
            assert!(x + width <= atlas.size[0] && y + height <= atlas.size[1]);
            assert!((0..width * height).all(|i| taken.insert((
                x + i % width,
                y + i / width,
                layer
            ))));
        }
    }

    #[test]
    fn colour_is_averaged_in_linear_light() {
        let bitmap = Bitmap::new([2, 1], vec![[0; 4], [255; 4]]).unwrap();
        assert_eq!(mip_chain(&bitmap, true, [2, 1])[1].pixels[..], [[188, 188, 188, 128]]);
        assert_eq!(mip_chain(&bitmap, false, [2, 1])[1].pixels[..], [[128; 4]]);
    }
}
