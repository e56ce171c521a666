//! The result of baking, and its files.

use std::io::{Cursor, Write};
use std::path::Path;
use std::time::Duration;

use glam::{Vec2, Vec3};

use super::format::{ImageFormat, extension};
use super::output::{OutputFile, failure};
use crate::error::{Error, Result};
use crate::export::{self, BakedMesh, Baking, Map};
use crate::image::Image;
use crate::options::RenderOptions;
use crate::scene::{InstanceId, Scene};
use crate::settings::{Mode, ToneCurve};

/// What [`RenderJob::bake`](super::RenderJob::bake) has made, and what it took. Light is irradiance
/// over pi, which is what a white matte surface would show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The map, with row 0 at v = 0. None if the vertices were baked.
    pub image: Option<Image>,
    /// In the order of their ids.
    pub objects: Vec<BakedObject>,
    /// Whether the map follows new texture coordinates, which only [`BakedObject::uvs`] and a saved
    /// GLB have.
    pub is_unwrapped: bool,
    /// The exposure of every file but an EXR. Unless an option sets it, it fits the light below 1.
    pub stops: f32,
    /// Samples for each texel or vertex that was baked, on average.
    pub samples: f64,
    /// The paths of them all.
    pub paths: u64,
    /// Bounce and shadow rays together.
    pub rays: u64,
    /// Spent compiling the shaders that trace paths.
    pub compile_time: Duration,
    /// Spent tracing paths.
    pub render_time: Duration,
    pub(super) scene: Scene,
    pub(super) options: RenderOptions,
}

/// One of [`Baked::objects`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BakedObject {
    /// The object.
    pub instance: InstanceId,
    /// Where the corners of each triangle lie on the map. Empty if the vertices were baked.
    pub uvs: Vec<[Vec2; 3]>,
    /// The light at each vertex, counted through the mesh's parts. Empty if a map was baked.
    pub colours: Vec<Vec3>,
}

impl Baked {
    /// Writes the map as `.exr`, `.png`, `.jpg` or `.webp`, or the whole scene with what was baked as
    /// `.glb`. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if extension(path) == "glb" {
            let bytes = self.glb().map_err(|error| failure(path, error))?;
            return OutputFile::claim(path)?.write(|file| file.write_all(&bytes));
        }
        let refusal = |cause| Error::in_file(path.display(), cause);
        let image = self.image.clone();
        let mut image = image.ok_or_else(|| refusal("only a .glb file can hold vertex colours"))?;
        let unknown = |_| refusal("the name must end in .exr, .png, .jpg, .webp or .glb");
        let format = ImageFormat::of(path).map_err(unknown)?;
        OutputFile::claim(path)?.write(|file| self.options.write_image(&mut image, format, file))
    }

    /// A warning for each kind of thing in the scene that a saved GLB lacks, but for the environment.
    pub fn left_out_of_glb(&self) -> Vec<String> {
        // The environment is in what was baked, and is often only the default lighting.
        let mut scene = self.scene.clone();
        let _ = scene.set_environment(Default::default());
        export::left_out(&scene)
    }

    fn glb(&self) -> Result<Vec<u8>> {
        let (gain, mut png) = (self.stops.exp2(), Cursor::new(Vec::new()));
        if let Some(mut image) = self.image.clone() {
            let is_occlusion = self.is_occlusion();
            // glTF takes occlusion as linear, and the encoder applies sRGB's curve.
            for pixel in image.pixels.iter_mut().filter(|_| is_occlusion) {
                *pixel = pixel.map(crate::math::srgb_to_linear);
            }
            let options = RenderOptions { tone: Some(ToneCurve::Linear), ..self.options.clone() };
            let written = options.write_image(&mut image, ImageFormat::Png, &mut png);
            written.map_err(|error| Error::Invalid(error.to_string()))?;
        }
        let exposed = |own: &BakedObject| own.colours.iter().map(|colour| colour * gain).collect();
        let colours: Vec<Vec<Vec3>> = self.objects.iter().map(exposed).collect();
        let objects = self.objects.iter().zip(&colours);
        let objects = objects.map(|(own, colours)| BakedMesh {
            instance: own.instance,
            uvs: &own.uvs,
            colours,
        });
        let map = self.image.as_ref().map(|_| Map { png: png.get_ref(), intensity: gain.recip() });
        let baking = Baking { objects: objects.collect(), map, is_occlusion: self.is_occlusion() };
        export::glb(&self.scene, &baking)
    }

    fn is_occlusion(&self) -> bool {
        self.options.mode == Some(Mode::AmbientOcclusion)
    }
}
