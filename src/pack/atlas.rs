//! Packs bitmaps and their mip levels into two texture arrays, one sRGB and one linear.

use std::collections::{BTreeMap, BTreeSet};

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

/// All that [`Atlases`] depend on: the bitmaps, and whether each is used as sRGB, as data or both.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recipe {
    revision: u64,
    uses: BTreeSet<(BitmapId, bool)>,
}

#[derive(Default)]
pub(crate) struct Atlases {
    pub recipe: Recipe,
    pub srgb: Atlas,
    pub linear: Atlas,
    pub warnings: Vec<String>,
}

impl Atlases {
    pub fn recipe(scene: &Scene) -> Recipe {
        let textures = scene.materials().flat_map(|(_, material)| &material.textures);
        let uses = textures.map(|(slot, texture)| (texture.bitmap, slot.is_srgb())).collect();
        Recipe { revision: scene.revisions.bitmaps, uses }
    }

    /// `limit` is the device's largest texture side.
    pub fn new(scene: &Scene, recipe: Recipe, limit: u32) -> Result<Self> {
        let page = limit.min(MAX_PAGE);
        let mut warnings = Vec::new();
        let mut atlas = |srgb: bool| {
            let ids: Vec<_> =
                recipe.uses.iter().filter(|used| used.1 == srgb).map(|used| used.0).collect();
            let chains: Vec<_> =
                ids.par_iter().map(|&id| mip_chain(scene.bitmap(id), srgb, page - 2)).collect();
            for (id, chain) in ids.iter().zip(&chains) {
                let ([width, height], [w, h]) = (scene.bitmap(*id).size(), chain[0].size);
                if [width, height] != [w, h] {
                    let index = id.index();
                    warnings.push(format!("image {index} was reduced from {width}x{height} to {w}x{h} to fit the device"));
                }
            }
            Atlas::new(&ids, chains, page)
        };
        let (srgb, linear) = (atlas(true)?, atlas(false)?);
        Ok(Self { recipe, srgb, linear, warnings })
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
    fn new(ids: &[BitmapId], chains: Vec<Vec<Level>>, page: u32) -> Result<Self> {
        let rectangles: Vec<_> = chains.iter().flat_map(|chain| rectangles_for(chain)).collect();
        let (size, corners) = shelve(&rectangles, page);
        if size[2] > MAX_LAYERS {
            return Err(Error::Limit(format!(
                "the textures need more than {MAX_LAYERS} pages of {page}x{page}"
            )));
        }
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
        Ok(atlas)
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
fn rectangles_for(chain: &[Level]) -> [[u32; 2]; 2] {
    let [width, height] = chain[0].size;
    [[width + 2, height + 2], [(width / 2).max(1) + 2, rows_above(height, chain.len() as u32)]]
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

struct Level {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

/// The levels down to one texel, less any at the start that would not fit with their column.
fn mip_chain(bitmap: &Bitmap, srgb: bool, longest_side: u32) -> Vec<Level> {
    let mut chain = vec![Level { size: bitmap.size(), pixels: bitmap.pixels().to_vec() }];
    while let Some(last) = chain.last().filter(|level| level.size != [1, 1]) {
        chain.push(last.halved(srgb));
    }
    while rectangles_for(&chain).as_flattened().iter().any(|&side| side > longest_side + 2) {
        chain.remove(0);
    }
    chain
}

impl Level {
    /// Averages colour in linear light, so that a fine pattern keeps its brightness.
    fn halved(&self, srgb: bool) -> Self {
        let unit = |byte: usize| byte as f32 / 255.0;
        let decode: [f32; 256] =
            std::array::from_fn(|b| if srgb { srgb_to_linear(unit(b)) } else { unit(b) });
        let encode = |value: f32| to_byte(if srgb { linear_to_srgb(value) } else { value });
        let [from_width, from_height] = self.size.map(|side| side as usize);
        let size = self.size.map(|side| (side / 2).max(1));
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
        let chains = ids.iter().map(|_| {
            let size = [random.u32(1..300), random.u32(1..300)];
            let bitmap = Bitmap::new(size, vec![[0; 4]; (size[0] * size[1]) as usize]).unwrap();
            mip_chain(&bitmap, true, 254)
        });
        let atlas = Atlas::new(&ids, chains.collect(), 256).unwrap();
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
        assert_eq!(mip_chain(&bitmap, true, 64)[1].pixels, [[188, 188, 188, 128]]);
        assert_eq!(mip_chain(&bitmap, false, 64)[1].pixels, [[128; 4]]);
    }
}
