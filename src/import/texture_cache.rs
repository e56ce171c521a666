//! Loads each texture once, and packs images' channels in the order that a material's slots expect.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;

use super::{Imported, Resources, files, images, limits};
use crate::error::Result;
use crate::math::to_byte;
use crate::scene::{Bitmap, BitmapId, Scene};

pub(super) type SharedBitmap = Arc<Bitmap>;

/// One channel of an image, and a lookup table that is applied to its values.
#[derive(Clone)]
pub(super) struct TextureChannel {
    image: SharedBitmap,
    index: usize,
    curve: [u8; 256],
}

impl TextureChannel {
    pub fn new(image: &SharedBitmap, index: usize) -> Self {
        Self { image: image.clone(), index, curve: std::array::from_fn(|byte| byte as u8) }
    }

    pub fn grey(image: &SharedBitmap) -> Self {
        Self::new(image, 1)
    }

    /// The alpha channel, or the grey value if the image is opaque.
    pub fn coverage(image: &SharedBitmap) -> Self {
        let has_alpha = image.pixels().iter().any(|pixel| pixel[3] < 255);
        Self::new(image, if has_alpha { 3 } else { 1 })
    }

    pub fn is_alpha(&self) -> bool {
        self.index == 3
    }

    pub fn with_curve(self, curve: impl Fn(f32) -> f32) -> Self {
        Self { curve: self.curve.map(|byte| to_byte(curve(f32::from(byte) / 255.0))), ..self }
    }

    fn at(&self, place: [usize; 2], size: [u32; 2]) -> u8 {
        self.curve[usize::from(stretched_pixel(&self.image, place, size)[self.index])]
    }

    fn key(&self) -> ChannelKey {
        (Arc::as_ptr(&self.image) as usize, self.index, self.curve)
    }
}

/// The image's address, the channel's index and its lookup table.
type ChannelKey = (usize, usize, [u8; 256]);

/// What a bitmap in the scene was made from, so that it is made only once.
#[derive(PartialEq, Eq, Hash)]
enum BitmapKey {
    Whole(usize),
    Packed(Box<[Option<ChannelKey>; 4]>),
    NormalMap(Box<ChannelKey>, u32),
}

/// The pixel at `place` when the image is stretched to `size`.
pub(super) fn stretched_pixel(image: &Bitmap, place: [usize; 2], size: [u32; 2]) -> [u8; 4] {
    let own = image.size().map(|side| side as usize);
    let [x, y] = [0, 1].map(|axis| place[axis] * own[axis] / size[axis] as usize);
    image.pixels()[y * own[0] + x]
}

/// The largest width and height among the images.
pub(super) fn largest_size<'a>(images: impl Iterator<Item = &'a SharedBitmap>) -> [u32; 2] {
    images.fold([1, 1], |[w, h], image| [w.max(image.size()[0]), h.max(image.size()[1])])
}

/// Converts a UV scale and offset from a format whose v runs up to rayfront's, whose v runs down.
pub(super) fn uv_transform(scale: Vec2, offset: Vec2) -> Affine2 {
    Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y))
}

pub(super) struct TextureCache<'a> {
    resources: &'a Resources<'a>,
    pixels_spent: u64,
    loaded: HashMap<String, Option<SharedBitmap>>,
    /// Keys identify images by address, so none may be freed while the cache lives.
    generated: Vec<SharedBitmap>,
    in_scene: HashMap<BitmapKey, BitmapId>,
}

impl<'a> TextureCache<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        let (loaded, generated, in_scene) = Default::default();
        Self { resources, pixels_spent: 0, loaded, generated, in_scene }
    }

    /// Decodes the files in parallel. One that cannot be read is left out, with a warning.
    pub fn preload<'p>(&mut self, paths: impl Iterator<Item = &'p str>, imported: &mut Imported) {
        let paths: BTreeSet<_> = paths.filter(|&path| !self.loaded.contains_key(path)).collect();
        let files: Vec<_> = paths.iter().map(|path| files::fetch(self.resources, path)).collect();
        let decoded = images::bitmaps(files, &mut self.pixels_spent, imported);
        for (path, bitmap) in paths.into_iter().zip(decoded) {
            if let Err(error) = &bitmap {
                imported.warn(format!("the texture '{path}' was left out: {error}"));
            }
            self.loaded.insert(path.into(), bitmap.ok().map(Arc::new));
        }
    }

    pub fn load(&mut self, path: &str, imported: &mut Imported) -> Option<SharedBitmap> {
        self.preload([path].into_iter(), imported);
        self.loaded[path].clone()
    }

    pub fn generate(
        &mut self,
        size: [u32; 2],
        pixel: impl Fn([usize; 2]) -> [u8; 4] + Sync,
    ) -> Result<SharedBitmap> {
        let [width, height] = size.map(|side| side as usize);
        limits::TEXTURE_PIXELS.spend(&mut self.pixels_spent, width * height)?;
        let pixels = (0..width * height).into_par_iter().map(|i| pixel([i % width, i / width]));
        let image = Arc::new(Bitmap::new(size, pixels.collect())?);
        self.generated.push(image.clone());
        Ok(image)
    }

    pub fn add_to_scene(&mut self, image: &SharedBitmap, scene: &mut Scene) -> BitmapId {
        let key = BitmapKey::Whole(Arc::as_ptr(image) as usize);
        *self.in_scene.entry(key).or_insert_with(|| scene.add_bitmap(image.clone()))
    }

    /// Packs red, green, blue and alpha from any images into one bitmap. A missing colour channel
    /// is 1. If alpha is missing, its value is unspecified.
    pub fn pack(
        &mut self,
        channels: [Option<TextureChannel>; 4],
        scene: &mut Scene,
    ) -> Result<BitmapId> {
        let keys = channels.each_ref().map(|channel| channel.as_ref().map(TextureChannel::key));
        if let Some(TextureChannel { image, .. }) = &channels[0] {
            let is_unchanged = |i: usize| keys[i] == Some(TextureChannel::new(image, i).key());
            if (0..3).all(is_unchanged) && (keys[3].is_none() || is_unchanged(3)) {
                return Ok(self.add_to_scene(image, scene));
            }
        }
        let size = largest_size(channels.iter().flatten().map(|channel| &channel.image));
        self.add_generated(BitmapKey::Packed(keys.into()), size, scene, |place| {
            channels
                .each_ref()
                .map(|channel| channel.as_ref().map_or(255, |channel| channel.at(place, size)))
        })
    }

    /// Converts a height map, whose white is `height` texture widths above its black.
    pub fn normal_map(
        &mut self,
        heights: TextureChannel,
        height: f32,
        scene: &mut Scene,
    ) -> Result<BitmapId> {
        let size = heights.image.size();
        let [width, rows] = size.map(|side| side as usize);
        let per_step = Vec2::new(width as f32, rows as f32) * height / (2.0 * 255.0);
        self.add_generated(
            BitmapKey::NormalMap(heights.key().into(), height.to_bits()),
            size,
            scene,
            |[x, y]| {
                let at = |x: usize, y: usize| f32::from(heights.at([x % width, y % rows], size));
                let fall = Vec2::new(
                    at(x + width - 1, y) - at(x + 1, y),
                    at(x, y + 1) - at(x, y + rows - 1),
                );
                let normal = (fall * per_step).extend(1.0).normalize_or(Vec3::Z);
                (normal * 0.5 + 0.5).extend(1.0).to_array().map(to_byte)
            },
        )
    }

    fn add_generated(
        &mut self,
        key: BitmapKey,
        size: [u32; 2],
        scene: &mut Scene,
        pixel: impl Fn([usize; 2]) -> [u8; 4] + Sync,
    ) -> Result<BitmapId> {
        if let Some(&id) = self.in_scene.get(&key) {
            return Ok(id);
        }
        let id = scene.add_bitmap(self.generate(size, pixel)?);
        self.in_scene.insert(key, id);
        Ok(id)
    }
}
