//! Loads the pictures that materials name, and packs them as the material's slots read them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;

use super::{Imported, Resources, files, limits, pictures};
use crate::error::Result;
use crate::math::to_byte;
use crate::scene::{Bitmap, BitmapId, Scene};

pub(super) type Picture = Arc<Bitmap>;

/// One channel of a picture, through a curve.
#[derive(Clone)]
pub(super) struct Lane {
    picture: Picture,
    channel: usize,
    curve: [u8; 256],
}

impl Lane {
    pub fn channel(picture: &Picture, channel: usize) -> Self {
        Self { picture: picture.clone(), channel, curve: std::array::from_fn(|byte| byte as u8) }
    }

    pub fn grey(picture: &Picture) -> Self {
        Self::channel(picture, 1)
    }

    /// The alpha channel if it says anything, else the grey value.
    pub fn coverage(picture: &Picture) -> Self {
        let has_alpha = picture.pixels().iter().any(|pixel| pixel[3] < 255);
        Self::channel(picture, if has_alpha { 3 } else { 1 })
    }

    pub fn is_alpha(&self) -> bool {
        self.channel == 3
    }

    pub fn through(self, curve: impl Fn(f32) -> f32) -> Self {
        Self { curve: self.curve.map(|byte| to_byte(curve(f32::from(byte) / 255.0))), ..self }
    }

    fn at(&self, place: [usize; 2], size: [u32; 2]) -> u8 {
        self.curve[usize::from(stretched(&self.picture, place, size)[self.channel])]
    }

    fn key(&self) -> LaneKey {
        (Arc::as_ptr(&self.picture) as usize, self.channel, self.curve)
    }
}

type LaneKey = (usize, usize, [u8; 256]);

#[derive(PartialEq, Eq, Hash)]
enum Recipe {
    Whole(usize),
    Packed(Box<[Option<LaneKey>; 4]>),
    Normals(Box<LaneKey>, u32),
}

/// The pixel at `place`, were the picture stretched to `size`.
pub(super) fn stretched(picture: &Bitmap, place: [usize; 2], size: [u32; 2]) -> [u8; 4] {
    let own = picture.size().map(|side| side as usize);
    let [x, y] = [0, 1].map(|axis| place[axis] * own[axis] / size[axis] as usize);
    picture.pixels()[y * own[0] + x]
}

/// The largest width and height among the pictures.
pub(super) fn covering<'a>(pictures: impl Iterator<Item = &'a Picture>) -> [u32; 2] {
    pictures.fold([1, 1], |[w, h], picture| [w.max(picture.size()[0]), h.max(picture.size()[1])])
}

/// A scale and an offset for coordinates whose v runs up, as a transform of ours, whose v runs down.
pub(super) fn placed(scale: Vec2, offset: Vec2) -> Affine2 {
    Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y))
}

pub(super) struct Gallery<'a> {
    resources: &'a Resources<'a>,
    pixels_spent: u64,
    loaded: HashMap<String, Option<Picture>>,
    /// Recipes name pictures by address, so every picture is kept to the end.
    painted: Vec<Picture>,
    shown: HashMap<Recipe, BitmapId>,
}

impl<'a> Gallery<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        let (loaded, painted, shown) = Default::default();
        Self { resources, pixels_spent: 0, loaded, painted, shown }
    }

    /// Decodes the files in parallel. One that cannot be read costs a warning.
    pub fn preload<'p>(&mut self, paths: impl Iterator<Item = &'p str>, imported: &mut Imported) {
        let paths: BTreeSet<_> = paths.filter(|&path| !self.loaded.contains_key(path)).collect();
        let files: Vec<_> = paths.iter().map(|path| files::fetch(self.resources, path)).collect();
        let decoded = pictures::bitmaps(files, &mut self.pixels_spent, imported);
        for (path, bitmap) in paths.into_iter().zip(decoded) {
            if let Err(error) = &bitmap {
                imported.warn(format!("the texture '{path}' was left out: {error}"));
            }
            self.loaded.insert(path.into(), bitmap.ok().map(Arc::new));
        }
    }

    pub fn picture(&mut self, path: &str, imported: &mut Imported) -> Option<Picture> {
        self.preload([path].into_iter(), imported);
        self.loaded[path].clone()
    }

    pub fn paint(
        &mut self,
        size: [u32; 2],
        pixel: impl Fn([usize; 2]) -> [u8; 4] + Sync,
    ) -> Result<Picture> {
        let [width, height] = size.map(|side| side as usize);
        limits::TEXTURE_PIXELS.spend(&mut self.pixels_spent, width * height)?;
        let pixels = (0..width * height).into_par_iter().map(|i| pixel([i % width, i / width]));
        let picture = Arc::new(Bitmap::new(size, pixels.collect())?);
        self.painted.push(picture.clone());
        Ok(picture)
    }

    pub fn show(&mut self, picture: &Picture, scene: &mut Scene) -> BitmapId {
        let recipe = Recipe::Whole(Arc::as_ptr(picture) as usize);
        *self.shown.entry(recipe).or_insert_with(|| scene.add_bitmap(picture.clone()))
    }

    /// Red, green, blue and alpha from any pictures. A missing lane is 1; a missing alpha is anything.
    pub fn pack(&mut self, lanes: [Option<Lane>; 4], scene: &mut Scene) -> Result<BitmapId> {
        let keys = lanes.each_ref().map(|lane| lane.as_ref().map(Lane::key));
        if let Some(Lane { picture, .. }) = &lanes[0] {
            let is_unchanged = |i: usize| keys[i] == Some(Lane::channel(picture, i).key());
            if (0..3).all(is_unchanged) && (keys[3].is_none() || is_unchanged(3)) {
                return Ok(self.show(picture, scene));
            }
        }
        let size = covering(lanes.iter().flatten().map(|lane| &lane.picture));
        self.make(Recipe::Packed(keys.into()), size, scene, |place| {
            lanes.each_ref().map(|lane| lane.as_ref().map_or(255, |lane| lane.at(place, size)))
        })
    }

    /// A normal map of heights whose full range is `height` texture widths.
    pub fn normals(&mut self, heights: Lane, height: f32, scene: &mut Scene) -> Result<BitmapId> {
        let size = heights.picture.size();
        let [width, rows] = size.map(|side| side as usize);
        let per_step = Vec2::new(width as f32, rows as f32) * height / (2.0 * 255.0);
        self.make(Recipe::Normals(heights.key().into(), height.to_bits()), size, scene, |[x, y]| {
            let at = |x: usize, y: usize| f32::from(heights.at([x % width, y % rows], size));
            let fall =
                Vec2::new(at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + rows - 1));
            let normal = (fall * per_step).extend(1.0).normalize_or(Vec3::Z);
            (normal * 0.5 + 0.5).extend(1.0).to_array().map(to_byte)
        })
    }

    fn make(
        &mut self,
        recipe: Recipe,
        size: [u32; 2],
        scene: &mut Scene,
        pixel: impl Fn([usize; 2]) -> [u8; 4] + Sync,
    ) -> Result<BitmapId> {
        if let Some(&id) = self.shown.get(&recipe) {
            return Ok(id);
        }
        let id = scene.add_bitmap(self.paint(size, pixel)?);
        self.shown.insert(recipe, id);
        Ok(id)
    }
}
