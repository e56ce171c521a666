//! Every option of a render. One entry here gives an option its field, flag, scene-file key,
//! TypeScript property and metadata, and its place in the viewer's copied command.

use std::ops::{Range, RangeInclusive};

use super::background::BackgroundChoice;
use glam::Vec3;

use super::syntax::{Syntax, choice, switch, value};
use super::value::{EnvironmentChoice, FrameCount, Value};
use super::{OptionGroup, OptionInfo, parse, planes, preset_name};
use crate::region::Region;
use crate::scene::SectionPlane;
use crate::settings::{
    Caustics, Denoise, Guiding, Mode, PixelFilter, Primary, ToneCurve, Traversal, Up, WhiteBalance,
};
use crate::settings::{ProjectionKind, View};

/// An entry's doc comment is also its help text.
macro_rules! options {
    ($($group:ident { $($(#[doc = $help:literal])+ $name:ident: $kind:ty = $syntax:expr;)+ })+) => {
        /// How a scene is to be read and rendered. Whatever is `None` is left to its default.
        ///
        /// Each field is the `render` flag and the scene file's `[render]` key of the same name, in
        /// the same units: metres, degrees and seconds.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct RenderOptions {
            $($($(#[doc = $help])+ pub $name: Option<$kind>,)+)+
        }

        impl RenderOptions {
            /// Every option, for front ends to make their flags and controls from.
            pub const ALL: &[OptionInfo] = &[$($({
                const SYNTAX: Syntax<$kind> = $syntax;
                OptionInfo {
                    name: stringify!($name),
                    group: OptionGroup::$group,
                    help: concat!($($help),+),
                    kind: <$kind>::KIND,
                    usage: SYNTAX.usage,
                    get: |options| options.$name.as_ref().map(Value::text),
                    set: |options, text| {
                        options.$name = text.map(SYNTAX.parse).transpose()?;
                        Ok(())
                    },
                    copy: |from, to| to.$name.clone_from(&from.$name),
                }
            },)+)+];

            pub(super) const NAMES: &[&str] = &[$($(stringify!($name),)+)+];
        }
    };
}

options! {
    Output {
        /// The quality of a JPEG, a WebP or a video. At 100 a WebP is lossless.
        quality: u32 = value("1..100", parse::quality).default("90");
        /// The bits in each channel of a PNG.
        bit_depth: u32 = value("8|16", parse::bit_depth).default("8");
        /// What is done about noise.
        denoise: Denoise = choice().default("neural if there are weights, else filter");
        /// The tone curve, for every format but EXR. `agx` is Troy Sobotka's original with Wrensch's
        /// polynomial, which shows mid-grey as 128, and not Blender's AgX, which shows it as 118.
        tone: ToneCurve = choice().default("neutral");
        /// The exposure in stops, for every format but EXR.
        exposure: f32 = value("auto|STOPS", parse::stops).unset_by("auto");
        /// The light that is shown as white: the picture's own, or 3200 for tungsten lamps, say.
        white_balance: WhiteBalance = value("auto|KELVIN", parse::white_balance).unset_by("off");
        /// A colour such as '#ffffff', or a picture, that shows in place of the sky and lights nothing.
        background: BackgroundChoice = value("COLOUR|FILE", BackgroundChoice::parse).unset_by("off").conflicts(&["transparent"]);
    }

    Sampling {
        /// The image's size in pixels.
        size: [u32; 2] = value("WxH", parse::size).default("1280x720, or 2048x1024 for a panorama");
        /// Samples a pixel; with `noise` or `time`, the most.
        spp: u32 = value("N", parse::samples)
            .default("256, or 16 on a software adapter; with `noise`, 16 times that");
        /// Stop sampling after this many seconds.
        time: f32 = value("SECONDS", parse::seconds).unset_by("off");
        /// Stop sampling each pixel at about this relative error: 0.05 for a draft, 0.02 for a final.
        noise: f32 = value("THRESHOLD", parse::fraction).unset_by("off");
        /// Only samples A to B-1 of the `spp`, as an EXR to be merged with others.
        sample_range: Range<u32> =
            value("A..B", parse::sample_range).conflicts(&["time", "noise"]).not_interactive();
        /// The same seed gives the same image on one adapter.
        seed: u32 = value("N", parse::whole_number).default("0");
        /// All light, direct light with mirror reflections, ambient occlusion, or a heat map of
        /// traversal.
        mode: Mode = choice().default("path");
        /// How far ambient occlusion looks.
        ao_distance: f32 = value("METRES", parse::limit).default("a tenth of the scene's size");
        /// How camera rays find their surfaces.
        primary: Primary = choice().default("traced");
        /// What traces the rays; hardware needs an adapter with ray queries.
        traversal: Traversal =
            choice().default("software, or what `rayfront tune` chose").not_interactive();
        /// Scattering events on a path; 1 is direct light.
        max_bounces: u32 = value("N", parse::whole_number).default("16, or 256 with fog, volumes or hair");
        /// Light through glass and off mirrors: all of it, only through windows and bulbs, or only
        /// what plain path tracing finds.
        caustics: Caustics = choice().default("on");
        /// Learn where light comes from before a still, and send more paths that way.
        guiding: Guiding = choice().default("auto: where a trial shows that it pays").not_interactive();
        /// Motion blur: the shutter stays open this long from the frame's time, as 0.02 or 1/48.
        shutter: f64 = value("SECONDS", parse::shutter).unset_by("off");
        /// The pixel filter.
        filter: PixelFilter = choice().default("gaussian");
        /// The most that one sample of indirect light may add.
        clamp: f32 = value("off|X", parse::limit).unset_by("off");
    }

    Compositing {
        /// Leave out the background, and add an alpha channel.
        transparent: bool = switch();
        /// Stand the model on a ground that is invisible except for the model's shadow.
        ground: bool = switch();
        /// How dark the shadow on the ground is, from 0 to 2.
        shadow: f32 = value("STRENGTH", |text| parse::up_to(text, 2.0)).default("1");
        /// The share of the frame, from each edge, over which that shadow fades out; up to 0.5.
        shadow_fade: f32 = value("SHARE", |text| parse::up_to(text, 0.5))
            .default("0.2 with `ground` and either `background` or `transparent`, else 0");
        /// Let glass show the environment and a grey ground, and not the background.
        opaque_glass: bool = switch();
        /// Add albedo, normal, depth, object id, variance and sample count to an EXR.
        layers: bool = switch();
        /// Render only these pixels, counted from the top left.
        region: Region = value("X,Y,W,H", parse::region).unset_by("off");
    }

    Drawing {
        /// Cut away each point p with dot((X,Y,Z), p) > D, and cap closed meshes. An axis such as x or
        /// -y cuts through the middle, z=0.02 at that place, and x,z takes out a quarter.
        clip: Vec<SectionPlane> = value("X,Y,Z,D|AXIS", planes::parse).unset_by("off");
        /// Cut away what lies beyond any one of the planes, and not only what lies beyond all.
        clip_each: bool = switch();
        /// Paint the caps of the cut in this colour.
        cap_colour: glam::Vec3 = value("COLOUR", parse::colour).default("the material that is cut").unset_by("off");
        /// Draw silhouettes, creases and the borders of parts as lines over the picture.
        edges: bool = switch();
        /// The width of those lines.
        edge_width: f32 = value("PIXELS", parse::line_width).default("1.5");
        /// Faces that meet at more than this many degrees get a line.
        edge_angle: f32 = value("DEGREES", parse::crease_angle).default("25");
        /// The colour of the lines.
        edge_colour: glam::Vec3 = value("COLOUR", parse::colour).default("#000000");
    }

    File {
        /// The axis that points up in an OBJ, PLY, STL, XYZ, PTS or volume file.
        up: Up = choice().default("y");
        /// Which of a glTF file's scenes, or of a 3MF project's plates, to show.
        scene: String = value("NAME|INDEX", parse::name);
        /// The glTF material variant or the USD variant to show.
        variant: String = value("NAME|INDEX", parse::name);
        /// Apply baked occlusion textures on top of the occlusion that is traced.
        occlusion_maps: bool = switch();
        /// Shade meshes that have no normals smoothly across edges that are flatter than this.
        smooth: f32 = value("off|DEGREES", parse::edge_angle).default("30 for STL and 3MF, else off");
        /// Make thin glass solid where it encloses something, so that it bends light.
        solid_glass: bool = switch();
        /// The radius of the spheres that show a cloud's points.
        point_radius: f32 = value("auto|METRES", parse::positive).default("just large enough to close up").unset_by("auto");
        /// Replace the model's materials with a preset, such as steel, brushed-aluminium, car-paint or
        /// diamond.
        material: String = value("PRESET", preset_name).unset_by("own");
        /// The colour of the model's materials, as sRGB '#rrggbb' or linear R,G,B.
        colour: Vec3 = value("COLOUR", parse::colour).unset_by("own");
        /// The one animation clip to play.
        animation: String =
            value("NAME|INDEX", parse::name).default("the first, and all that move other things");
        /// Pose the animation at this time, in seconds.
        at: f64 = value("SECONDS", parse::moment).unset_by("rest");
    }

    Camera {
        /// One of the file's cameras; `auto` for a view that frames the scene; `all` for an image from
        /// each.
        camera: String = value("NAME|INDEX", parse::name)
            .default("the first, else a view that frames the scene")
            .conflicts(&["look_from", "look_at"]);
        /// Fit the model in the frame from front, back, left, right, top, bottom, iso, iso-left,
        /// iso-back or three-quarter. A list gives an image of each: OUT_front and so on.
        view: Vec<View> = value("SIDE[,SIDE...]", parse::views)
            .conflicts(&["camera", "look_from", "look_at", "azimuth", "elevation"]);
        /// Fit the model in the frame from this direction: 0 is the front (+Z), 90 the right (+X).
        azimuth: f64 = value("DEGREES", parse::number).conflicts(&["camera", "look_from", "look_at"]);
        /// Fit the model in the frame from this far above the horizon, from -90 to 90.
        elevation: f64 =
            value("DEGREES", parse::elevation).conflicts(&["camera", "look_from", "look_at"]);
        /// The share of the frame that stays clear on each side of a fitted model, as 0.1 or 10%.
        padding: f32 = value("SHARE", parse::padding).default("0.08");
        /// Where the camera is.
        look_from: [f64; 3] = value("X,Y,Z", parse::point);
        /// What it looks at.
        look_at: [f64; 3] = value("X,Y,Z", parse::point).default("the middle of the scene");
        /// Perspective, parallel rays in a view of the height that fits, or a full panorama.
        projection: ProjectionKind = choice().default("that of the camera");
        /// The vertical field of view, in degrees.
        fov: f32 = value("DEGREES", parse::opening_angle);
        /// Parallel rays, with a view this many metres high.
        orthographic: f32 = value("HEIGHT", parse::positive).conflicts(&["fov"]);
        /// Slide the frame right and up by these fractions of its height, without turning the camera.
        shift: [f64; 2] = value("X,Y", parse::shift);
        /// Keep verticals vertical, by levelling the camera and shifting its frame.
        two_point: bool = switch();
        /// The radius of the lens, for depth of field.
        aperture: f32 = value("METRES", parse::not_negative);
        /// The distance that is sharp.
        focus: f32 = value("METRES", parse::positive).default("that of what is looked at");
    }

    Lighting {
        /// An .hdr or .exr map, a constant radiance, `sky`, or a studio: `studio`, `product`,
        /// `jewellery` or `metal`.
        env: EnvironmentChoice = value("FILE|R,G,B|sky|STUDIO", parse::environment)
            .default("the studio, unless the file has a camera and lamps of its own");
        /// Multiplies the environment.
        env_strength: f32 = value("X", parse::not_negative)
            .default("1; for the studios and `sky`, enough to match strong lamps in the file");
        /// Turns the environment counter-clockwise, seen from above, in degrees.
        env_rotation: f64 = value("DEGREES", parse::number);
        /// Where the sun of the `sky` environment is, in degrees; the azimuth runs from +Z to +X.
        sun: [f64; 2] = value("ELEVATION,AZIMUTH", parse::sun_position).default("35,-25");
        /// Multiplies the file's lights and softboxes.
        light_strength: f32 = value("X", parse::not_negative).default("1");
        /// Gives the file's point and spot lights this radius, for soft shadows.
        light_radius: f32 = value("METRES", parse::not_negative);
        /// Gives the file's directional lights this angular diameter in degrees; the sun's is 0.53.
        light_angle: f32 = value("DEGREES", parse::opening_angle);
    }

    Frames {
        /// Write a video or numbered images, from the time `at` on: OUT_0001 and so on, or in place of
        /// #### in OUT.
        frames: FrameCount = value("N|all", parse::frame_count).unset_by("off").not_interactive();
        /// Only these of the frames, counted from 1.
        frame: RangeInclusive<u32> = value("N|A-B", parse::frame_range).not_interactive();
        /// Frames a second.
        fps: f32 = value("X", parse::positive).default("24").not_interactive();
        /// Circle the scene once over the frames, which last 4 seconds unless `frames` is given.
        turntable: bool = switch().not_interactive();
    }
}
