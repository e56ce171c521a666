//! Finds the options that were asked for but change nothing. A scene file's own keys are left out,
//! since one file serves for many kinds of render.

use std::path::Path;

use super::format::{ImageFormat, VideoFormat};
use crate::bake::BakeTarget;
use crate::document::SceneDocument;
use crate::film::ConvergenceTest;
use crate::import::Imported;
use crate::options::{EnvironmentChoice, OptionGroup, OptionInfo, RenderOptions};
use crate::renderer::sees_through_glass;
use crate::scene::{Camera, LightKind, Projection, Scene, TextureSlot};
use crate::scene_file::Origin;
use crate::settings::{Denoise, Mode, PixelFilter, Primary, Settings, Traversal};

/// Why an option has no effect; None if it may have one.
type Reason = Option<&'static str>;

const SHOWS_NO_LIGHT: &str = "this --mode shows no light";

impl Imported {
    /// A warning for each override that changes nothing in what was read or, given the document that
    /// was made of it, in its picture.
    pub fn options_without_effect(&self, document: Option<&SceneDocument>) -> Vec<String> {
        let overrides = self.overridden();
        let mut warnings = overrides.warn_of(|option| on_reading(option, self));
        if let Some(SceneDocument { scene, camera, .. }) = document {
            warnings.extend(overrides.without_effect_on(scene, camera, &self.render));
        }
        warnings
    }

    /// The options that differ from the file's own.
    pub(super) fn overridden(&self) -> RenderOptions {
        self.render.only(|option| option.get(&self.render) != option.get(&self.file_options))
    }
}

impl RenderOptions {
    /// A warning for each of these options that changes nothing in an image file of this format.
    /// `all` has them together with any others that the image is made with.
    pub fn without_effect_in(&self, format: ImageFormat, all: &Self) -> Vec<String> {
        self.warn_of(|option| on_writing(option, format, all))
    }

    pub(super) fn without_effect_in_video(&self, format: VideoFormat, all: &Self) -> Vec<String> {
        self.warn_of(|option| match format {
            VideoFormat::Apng => on_writing(option, ImageFormat::Png, all),
            VideoFormat::Gif if option.name() == "quality" => Some("a GIF always has 256 colours"),
            _ => on_writing(option, ImageFormat::Webp, all),
        })
    }

    pub(super) fn without_effect_on(
        &self,
        scene: &Scene,
        camera: &Camera,
        all: &Self,
    ) -> Vec<String> {
        self.warn_of(|option| on_rendering(option, scene, camera, all))
    }

    /// For a scene that was built or edited in code.
    pub(super) fn without_effect_on_built(&self, scene: &Scene, camera: &Camera) -> Vec<String> {
        let is_blurred = !camera.motion.is_empty()
            || scene.instances().any(|(_, instance)| scene.moves(instance));
        self.warn_of(|option| match option.group() {
            OptionGroup::File => Some("no file is read"),
            _ if option.name() == "shutter" && self.turntable != Some(true) && !is_blurred => {
                Some("nothing is animated; try --turntable")
            }
            _ => on_rendering(option, scene, camera, self),
        })
    }

    pub(super) fn without_effect_on_baking(&self, target: BakeTarget) -> Vec<String> {
        self.warn_of(|option| on_baking(option, target, self))
    }

    fn warn_of(&self, reason_for: impl Fn(&OptionInfo) -> Reason) -> Vec<String> {
        let warning = |option: &OptionInfo| {
            Some(format!("--{} has no effect, because {}", option.flag(), reason_for(option)?))
        };
        self.given().filter(|option| !option.is_off(self)).filter_map(warning).collect()
    }
}

fn on_reading(option: &OptionInfo, imported: &Imported) -> Reason {
    let has_model = |extensions: &[&str]| {
        imported.model_names().into_iter().any(|name| {
            let own = Path::new(name).extension().unwrap_or_default();
            // An archive that a scene file places may hold any format.
            extensions.iter().chain(&["zip"]).any(|extension| own.eq_ignore_ascii_case(extension))
        })
    };
    let mut materials = imported.scene.materials().map(|(_, material)| material);
    match option.name() {
        "up" if !has_model(&["npy", "npz", "nvdb", "obj", "ply", "pts", "stl", "vdb", "xyz"]) => {
            Some("no model is an OBJ, PLY, STL, XYZ, PTS or volume file")
        }
        "scene" if !has_model(&["3mf", "glb", "gltf"]) => Some("no model is a glTF or 3MF file"),
        "variant" if !has_model(&["glb", "gltf", "usd", "usda", "usdc", "usdz"]) => {
            Some("no model is a glTF or USD file")
        }
        "occlusion_maps" if materials.all(|own| own.texture(TextureSlot::Occlusion).is_none()) => {
            Some("no material has an occlusion texture")
        }
        "material" | "colour"
            if !has_model(crate::import::EXTENSIONS) && !imported.is_from_code() =>
        {
            Some("no model is read from a file")
        }
        "smooth" if imported.render.smooth != Some(0.0) && imported.scene.smoothing().is_none() => {
            Some("no mesh without normals has an edge that is flatter")
        }
        "solid_glass" if !imported.has_solidified => {
            Some("no model has thin glass on a closed mesh, other than window panes")
        }
        "point_radius" if imported.scene.meshes().all(|(_, mesh)| mesh.point_count() == 0) => {
            Some("no model has points")
        }
        "shutter" if imported.animation.is_none() && imported.render.turntable != Some(true) => {
            Some("nothing is animated; try --turntable")
        }
        // A file has had this warning when it was posed.
        "at" | "animation" if matches!(imported.origin, Origin::Demo) => {
            Some("nothing is animated")
        }
        _ => None,
    }
}

fn on_rendering(
    option: &OptionInfo,
    scene: &Scene,
    camera: &Camera,
    all: &RenderOptions,
) -> Reason {
    let (mode, sky) = (all.mode.unwrap_or_default(), scene.environment());
    let is_about_light = option.group() == OptionGroup::Lighting
        || ["max_bounces", "clamp", "caustics"].contains(&option.name());
    let is_sky_black = sky.radiance == glam::Vec3::ZERO && all.env_strength != Some(0.0);
    let mut are_directional =
        scene.visible_lights().map(|light| light.kind == LightKind::Directional);
    let is_rasterised = all.primary == Some(Primary::Rasterised);
    let is_hardware = all.traversal == Some(Traversal::Hardware);
    let has_catchers =
        all.ground == Some(true) || scene.materials().any(|(_, own)| own.shadow_catcher);
    let with_clear_glass = Settings { opaque_glass: false, ..all.settings(scene) };
    let is_still = all.frames.is_none() && all.turntable != Some(true);
    Some(match option.name() {
        _ if is_about_light && !mode.shows_light() => SHOWS_NO_LIGHT,
        "noise" if all.spp.is_some_and(|most| most <= ConvergenceTest::next_after(0)) => {
            "--spp ends the render before any pixel is tested"
        }
        "caustics" if !scene.has_glass_or_mirrors() => "the scene has no smooth glass or mirror",
        "shadow" | "shadow_fade" if !has_catchers => "it needs --ground",
        "shadow_fade" if camera.is_panorama() => "a panorama has no edges",
        "opaque_glass" if !sees_through_glass(scene, &with_clear_glass) => {
            "it needs glass, and --background, --transparent or --ground"
        }
        "guiding" if mode != Mode::Path => "it needs --mode path",
        "clip" if scene.is_missed_by_section() => "nothing that can be cut lies beyond the plane",
        "clip_each" if all.clip.as_ref().is_none_or(|planes| planes.len() < 2) => {
            "it needs a --clip with two planes or more"
        }
        "cap_colour" if all.clip.is_none() => "it needs --clip",
        "edge_width" | "edge_angle" | "edge_colour" if all.edges != Some(true) => {
            "it needs --edges"
        }
        "ao_distance" if mode != Mode::AmbientOcclusion => "it needs --mode ao",
        "shift" | "aperture" | "focus" if camera.is_panorama() => "a panorama has no lens",
        "two_point" if !camera.is_two_point() => "verticals are vertical in this projection anyway",
        "fov" if !matches!(camera.projection, Projection::Perspective { .. }) => {
            "the --projection is not perspective"
        }
        "orthographic" if !matches!(camera.projection, Projection::Orthographic { .. }) => {
            "the --projection is not orthographic"
        }
        "padding" if !all.frames_subject(scene) => {
            "the camera is not fitted to the model; try --view or --camera auto"
        }
        "padding" if camera.is_panorama() => "a panorama shows everything",
        "padding" if all.orthographic.is_some() => {
            "--orthographic sets the view's height; try --projection orthographic"
        }
        "primary" if is_rasterised && camera.is_panorama() => "a panorama's rays are always traced",
        "primary" if is_rasterised && camera.aperture_radius > 0.0 => {
            "camera rays through an aperture are always traced"
        }
        "primary" if is_rasterised && !camera.motion.is_empty() => {
            "a moving camera's rays are always traced"
        }
        "primary" if is_rasterised && !camera.has_square_pixels() => {
            "only square pixels are rasterised"
        }
        "primary" if is_rasterised && mode == Mode::TraversalCost => "--mode cost traces every ray",
        "traversal" if is_hardware && mode == Mode::TraversalCost => {
            "--mode cost counts the steps of software traversal"
        }
        "clamp" if all.max_bounces.is_some_and(|most| most < 2) => {
            "it limits only indirect light, which takes two bounces"
        }
        "focus" if camera.aperture_radius == 0.0 => "everything is sharp without an --aperture",
        "sun" if all.env.as_ref().is_some_and(|env| *env != EnvironmentChoice::Daylight) => {
            "only --env sky has a sun"
        }
        "env_strength" | "env_rotation" if is_sky_black => "the environment is black",
        "env_rotation" if sky.map.is_none() && sky.sun.is_none() => {
            "the environment is the same in every direction"
        }
        "light_strength" if are_directional.next().is_none() => {
            "the scene has no lights or softboxes"
        }
        "light_radius" if !scene.visible_lights().any(|light| light.kind.is_from_a_point()) => {
            "the scene has no point or spot lights"
        }
        "light_angle" if !are_directional.any(|is| is) => "the scene has no directional lights",
        "frame" if all.has_several_views(scene) => return None,
        "frame" | "fps" if is_still => "it needs --frames or --turntable",
        _ => return None,
    })
}

fn on_baking(option: &OptionInfo, target: BakeTarget, given: &RenderOptions) -> Reason {
    let has_map = target == BakeTarget::Texture;
    Some(match option.name() {
        "filter" if given.filter != Some(PixelFilter::Box) => {
            "a texel holds the mean over its own area"
        }
        "primary" if given.primary == Some(Primary::Rasterised) => "baking has no camera rays",
        "size" if !has_map => "vertex colours have no map",
        "denoise" if !has_map && given.denoise != Some(Denoise::Off) => {
            "vertex colours are not denoised"
        }
        _ => return None,
    })
}

fn on_writing(option: &OptionInfo, format: ImageFormat, all: &RenderOptions) -> Reason {
    // A part hands these on to the merge.
    let is_final_exr = format == ImageFormat::Exr && all.sample_range.is_none();
    let is_lossy = matches!(format, ImageFormat::Jpeg | ImageFormat::Webp);
    match option.name() {
        "quality" if is_final_exr || format == ImageFormat::Png => Some("this format is lossless"),
        "bit_depth" if is_final_exr => Some("an EXR holds 32-bit floats"),
        "bit_depth" if is_lossy && all.bit_depth == Some(16) => Some("only a PNG can have 16 bits"),
        "tone" | "exposure" | "white_balance" if is_final_exr => {
            Some("an EXR holds radiance as it is")
        }
        "tone" | "exposure" | "white_balance" if !all.mode.unwrap_or_default().shows_light() => {
            Some(SHOWS_NO_LIGHT)
        }
        _ => None,
    }
}
