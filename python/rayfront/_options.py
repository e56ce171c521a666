# Made from `src/options/table.rs` by `scripts/test --lib -- --ignored write_the_python`.
"""The keywords that are the command line's flags. None is the same as leaving one out."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import NDArray

from ._arguments import Path, Vector

View: TypeAlias = Literal["front", "back", "left", "right", "top", "bottom", "iso", "iso-left", "iso-back", "three-quarter"]


class RenderOptions(TypedDict, total=False):
    """Every option of `render`."""

    quality: int | None
    """The quality of a JPEG, a WebP or a video. At 100 a WebP is lossless [default: 90]"""
    bit_depth: int | None
    """The bits in each channel of a PNG [default: 8]"""
    denoise: Literal["off", "filter", "neural"] | None
    """What is done about noise [default: neural if there are weights, else filter]"""
    tone: Literal["neutral", "agx", "linear"] | None
    """The tone curve, for every format but EXR. `agx` is Troy Sobotka's original with Wrensch's polynomial,
    which shows mid-grey as 128, and not Blender's AgX, which shows it as 118 [default: neutral]"""
    exposure: float | Literal["auto"] | None
    """The exposure in stops, for every format but EXR [default: auto]"""
    white_balance: float | Literal["auto", "off"] | None
    """The light that is shown as white: the picture's own, or 3200 for tungsten lamps, say [default: off]"""
    background: Path | Vector | None
    """A colour such as '#ffffff', or a picture, that shows in place of the sky and lights nothing [default:
    off]"""
    size: Sequence[int] | NDArray[Any] | None
    """The image's size in pixels [default: 1280x720, or 2048x1024 for a panorama]"""
    spp: int | None
    """Samples a pixel; with `noise` or `time`, the most [default: 256, or 16 on a software adapter; with
    `noise`, 16 times that]"""
    time: float | Literal["off"] | None
    """Stop sampling after this many seconds [default: off]"""
    noise: float | Literal["off"] | None
    """Stop sampling each pixel at about this relative error: 0.05 for a draft, 0.02 for a final [default:
    off]"""
    sample_range: range | None
    """Only samples A to B-1 of the `spp`, as an EXR to be merged with others"""
    seed: int | None
    """The same seed gives the same image on one adapter [default: 0]"""
    mode: Literal["path", "direct", "ao", "cost"] | None
    """All light, direct light with mirror reflections, ambient occlusion, or a heat map of traversal
    [default: path]"""
    ao_distance: float | None
    """How far ambient occlusion looks [default: a tenth of the scene's size]"""
    primary: Literal["traced", "raster"] | None
    """How camera rays find their surfaces [default: traced]"""
    traversal: Literal["software", "hardware"] | None
    """What traces the rays; hardware needs an adapter with ray queries [default: software, or what `rayfront
    tune` chose]"""
    max_bounces: int | None
    """Scattering events on a path; 1 is direct light [default: 16, or 256 with fog, volumes or hair]"""
    caustics: Literal["on", "windows", "off"] | None
    """Light through glass and off mirrors: all of it, only through windows and bulbs, or only what plain path
    tracing finds [default: on]"""
    guiding: Literal["auto", "on", "off"] | None
    """Learn where light comes from before a still, and send more paths that way [default: auto: where a trial
    shows that it pays]"""
    shutter: float | Literal["off"] | None
    """Motion blur: the shutter stays open this long from the frame's time, as 0.02 or 1/48 [default: off]"""
    filter: Literal["box", "tent", "gaussian"] | None
    """The pixel filter [default: gaussian]"""
    clamp: float | Literal["off"] | None
    """The most that one sample of indirect light may add [default: off]"""
    transparent: bool | None
    """Leave out the background, and add an alpha channel"""
    ground: bool | None
    """Stand the model on a ground that is invisible except for the model's shadow"""
    shadow: float | None
    """How dark the shadow on the ground is, from 0 to 2 [default: 1]"""
    shadow_fade: float | None
    """The share of the frame, from each edge, over which that shadow fades out; up to 0.5 [default: 0.2 with
    `ground` and either `background` or `transparent`, else 0]"""
    opaque_glass: bool | None
    """Let glass show the environment and a grey ground, and not the background"""
    layers: bool | None
    """Add albedo, normal, depth, object id, variance and sample count to an EXR"""
    region: Sequence[int] | NDArray[Any] | Literal["off"] | None
    """Render only these pixels, counted from the top left [default: off]"""
    clip: str | Vector | Sequence[str | Vector] | None
    """Cut away each point p with dot((X,Y,Z), p) > D, and cap closed meshes. An axis such as x or -y cuts
    through the middle, z=0.02 at that place, and x,z takes out a quarter [default: off]"""
    clip_each: bool | None
    """Cut away what lies beyond any one of the planes, and not only what lies beyond all"""
    cap_colour: str | Vector | None
    """Paint the caps of the cut in this colour [default: the material that is cut]"""
    edges: bool | None
    """Draw silhouettes, creases and the borders of parts as lines over the picture"""
    edge_width: float | None
    """The width of those lines [default: 1.5]"""
    edge_angle: float | None
    """Faces that meet at more than this many degrees get a line [default: 25]"""
    edge_colour: str | Vector | None
    """The colour of the lines [default: #000000]"""
    up: Literal["y", "z"] | None
    """The axis that points up in an OBJ, PLY, STL, XYZ, PTS or volume file [default: y]"""
    scene: str | int | None
    """Which of a glTF file's scenes, or of a 3MF project's plates, to show"""
    variant: str | int | None
    """The glTF material variant or the USD variant to show"""
    occlusion_maps: bool | None
    """Apply baked occlusion textures on top of the occlusion that is traced"""
    smooth: float | Literal["off"] | None
    """Shade meshes that have no normals smoothly across edges that are flatter than this [default: 30 for STL
    and 3MF, else off]"""
    solid_glass: bool | None
    """Make thin glass solid where it encloses something, so that it bends light"""
    point_radius: float | Literal["auto"] | None
    """The radius of the spheres that show a cloud's points [default: just large enough to close up]"""
    material: str | None
    """Replace the model's materials with a preset, such as steel, brushed-aluminium, car-paint or diamond
    [default: own]"""
    colour: str | Vector | None
    """The colour of the model's materials, as sRGB '#rrggbb' or linear R,G,B [default: own]"""
    animation: str | int | None
    """The one animation clip to play [default: the first, and all that move other things]"""
    at: float | Literal["rest"] | None
    """Pose the animation at this time, in seconds [default: rest]"""
    view: View | list[View] | tuple[View, ...] | None
    """Fit the model in the frame from front, back, left, right, top, bottom, iso, iso-left, iso-back or
    three-quarter. A list gives an image of each: OUT_front and so on"""
    azimuth: float | None
    """Fit the model in the frame from this direction: 0 is the front (+Z), 90 the right (+X)"""
    elevation: float | None
    """Fit the model in the frame from this far above the horizon, from -90 to 90"""
    padding: float | None
    """The share of the frame that stays clear on each side of a fitted model, as 0.1 or 10% [default: 0.08]"""
    look_from: Vector | None
    """Where the camera is"""
    look_at: Vector | None
    """What it looks at [default: the middle of the scene]"""
    projection: Literal["perspective", "orthographic", "equirectangular"] | None
    """Perspective, parallel rays in a view of the height that fits, or a full panorama [default: that of the
    camera]"""
    fov: float | None
    """The vertical field of view, in degrees"""
    orthographic: float | None
    """Parallel rays, with a view this many metres high"""
    shift: Vector | None
    """Slide the frame right and up by these fractions of its height, without turning the camera"""
    two_point: bool | None
    """Keep verticals vertical, by levelling the camera and shifting its frame"""
    aperture: float | None
    """The radius of the lens, for depth of field"""
    focus: float | None
    """The distance that is sharp [default: that of what is looked at]"""
    env: Path | float | Vector | None
    """An .hdr or .exr map, a constant radiance, `sky`, or a studio: `studio`, `product`, `jewellery` or
    `metal` [default: the studio, unless the file has a camera and lamps of its own]"""
    env_strength: float | None
    """Multiplies the environment [default: 1; for the studios and `sky`, enough to match strong lamps in the
    file]"""
    env_rotation: float | None
    """Turns the environment counter-clockwise, seen from above, in degrees"""
    sun: Vector | None
    """Where the sun of the `sky` environment is, in degrees; the azimuth runs from +Z to +X [default: 35,-25]"""
    light_strength: float | None
    """Multiplies the file's lights and softboxes [default: 1]"""
    light_radius: float | None
    """Gives the file's point and spot lights this radius, for soft shadows"""
    light_angle: float | None
    """Gives the file's directional lights this angular diameter in degrees; the sun's is 0.53"""
    frames: int | Literal["all", "off"] | None
    """Write a video or numbered images, from the time `at` on: OUT_0001 and so on, or in place of #### in OUT
    [default: off]"""
    frame: int | range | None
    """Only these of the frames, counted from 1"""
    fps: float | None
    """Frames a second [default: 24]"""
    turntable: bool | None
    """Circle the scene once over the frames, which last 4 seconds unless `frames` is given"""


class ImageOptions(TypedDict, total=False):
    """Those with which `render` gives one image."""

    quality: int | None
    """The quality of a JPEG, a WebP or a video. At 100 a WebP is lossless [default: 90]"""
    bit_depth: int | None
    """The bits in each channel of a PNG [default: 8]"""
    denoise: Literal["off", "filter", "neural"] | None
    """What is done about noise [default: neural if there are weights, else filter]"""
    tone: Literal["neutral", "agx", "linear"] | None
    """The tone curve, for every format but EXR. `agx` is Troy Sobotka's original with Wrensch's polynomial,
    which shows mid-grey as 128, and not Blender's AgX, which shows it as 118 [default: neutral]"""
    exposure: float | Literal["auto"] | None
    """The exposure in stops, for every format but EXR [default: auto]"""
    white_balance: float | Literal["auto", "off"] | None
    """The light that is shown as white: the picture's own, or 3200 for tungsten lamps, say [default: off]"""
    background: Path | Vector | None
    """A colour such as '#ffffff', or a picture, that shows in place of the sky and lights nothing [default:
    off]"""
    size: Sequence[int] | NDArray[Any] | None
    """The image's size in pixels [default: 1280x720, or 2048x1024 for a panorama]"""
    spp: int | None
    """Samples a pixel; with `noise` or `time`, the most [default: 256, or 16 on a software adapter; with
    `noise`, 16 times that]"""
    time: float | Literal["off"] | None
    """Stop sampling after this many seconds [default: off]"""
    noise: float | Literal["off"] | None
    """Stop sampling each pixel at about this relative error: 0.05 for a draft, 0.02 for a final [default:
    off]"""
    sample_range: range | None
    """Only samples A to B-1 of the `spp`, as an EXR to be merged with others"""
    seed: int | None
    """The same seed gives the same image on one adapter [default: 0]"""
    mode: Literal["path", "direct", "ao", "cost"] | None
    """All light, direct light with mirror reflections, ambient occlusion, or a heat map of traversal
    [default: path]"""
    ao_distance: float | None
    """How far ambient occlusion looks [default: a tenth of the scene's size]"""
    primary: Literal["traced", "raster"] | None
    """How camera rays find their surfaces [default: traced]"""
    traversal: Literal["software", "hardware"] | None
    """What traces the rays; hardware needs an adapter with ray queries [default: software, or what `rayfront
    tune` chose]"""
    max_bounces: int | None
    """Scattering events on a path; 1 is direct light [default: 16, or 256 with fog, volumes or hair]"""
    caustics: Literal["on", "windows", "off"] | None
    """Light through glass and off mirrors: all of it, only through windows and bulbs, or only what plain path
    tracing finds [default: on]"""
    guiding: Literal["auto", "on", "off"] | None
    """Learn where light comes from before a still, and send more paths that way [default: auto: where a trial
    shows that it pays]"""
    shutter: float | Literal["off"] | None
    """Motion blur: the shutter stays open this long from the frame's time, as 0.02 or 1/48 [default: off]"""
    filter: Literal["box", "tent", "gaussian"] | None
    """The pixel filter [default: gaussian]"""
    clamp: float | Literal["off"] | None
    """The most that one sample of indirect light may add [default: off]"""
    transparent: bool | None
    """Leave out the background, and add an alpha channel"""
    ground: bool | None
    """Stand the model on a ground that is invisible except for the model's shadow"""
    shadow: float | None
    """How dark the shadow on the ground is, from 0 to 2 [default: 1]"""
    shadow_fade: float | None
    """The share of the frame, from each edge, over which that shadow fades out; up to 0.5 [default: 0.2 with
    `ground` and either `background` or `transparent`, else 0]"""
    opaque_glass: bool | None
    """Let glass show the environment and a grey ground, and not the background"""
    layers: bool | None
    """Add albedo, normal, depth, object id, variance and sample count to an EXR"""
    region: Sequence[int] | NDArray[Any] | Literal["off"] | None
    """Render only these pixels, counted from the top left [default: off]"""
    clip: str | Vector | Sequence[str | Vector] | None
    """Cut away each point p with dot((X,Y,Z), p) > D, and cap closed meshes. An axis such as x or -y cuts
    through the middle, z=0.02 at that place, and x,z takes out a quarter [default: off]"""
    clip_each: bool | None
    """Cut away what lies beyond any one of the planes, and not only what lies beyond all"""
    cap_colour: str | Vector | None
    """Paint the caps of the cut in this colour [default: the material that is cut]"""
    edges: bool | None
    """Draw silhouettes, creases and the borders of parts as lines over the picture"""
    edge_width: float | None
    """The width of those lines [default: 1.5]"""
    edge_angle: float | None
    """Faces that meet at more than this many degrees get a line [default: 25]"""
    edge_colour: str | Vector | None
    """The colour of the lines [default: #000000]"""
    up: Literal["y", "z"] | None
    """The axis that points up in an OBJ, PLY, STL, XYZ, PTS or volume file [default: y]"""
    scene: str | int | None
    """Which of a glTF file's scenes, or of a 3MF project's plates, to show"""
    variant: str | int | None
    """The glTF material variant or the USD variant to show"""
    occlusion_maps: bool | None
    """Apply baked occlusion textures on top of the occlusion that is traced"""
    smooth: float | Literal["off"] | None
    """Shade meshes that have no normals smoothly across edges that are flatter than this [default: 30 for STL
    and 3MF, else off]"""
    solid_glass: bool | None
    """Make thin glass solid where it encloses something, so that it bends light"""
    point_radius: float | Literal["auto"] | None
    """The radius of the spheres that show a cloud's points [default: just large enough to close up]"""
    material: str | None
    """Replace the model's materials with a preset, such as steel, brushed-aluminium, car-paint or diamond
    [default: own]"""
    colour: str | Vector | None
    """The colour of the model's materials, as sRGB '#rrggbb' or linear R,G,B [default: own]"""
    animation: str | int | None
    """The one animation clip to play [default: the first, and all that move other things]"""
    at: float | Literal["rest"] | None
    """Pose the animation at this time, in seconds [default: rest]"""
    view: View | None
    """Fit the model in the frame from front, back, left, right, top, bottom, iso, iso-left, iso-back or
    three-quarter. A list gives an image of each: OUT_front and so on"""
    azimuth: float | None
    """Fit the model in the frame from this direction: 0 is the front (+Z), 90 the right (+X)"""
    elevation: float | None
    """Fit the model in the frame from this far above the horizon, from -90 to 90"""
    padding: float | None
    """The share of the frame that stays clear on each side of a fitted model, as 0.1 or 10% [default: 0.08]"""
    look_from: Vector | None
    """Where the camera is"""
    look_at: Vector | None
    """What it looks at [default: the middle of the scene]"""
    projection: Literal["perspective", "orthographic", "equirectangular"] | None
    """Perspective, parallel rays in a view of the height that fits, or a full panorama [default: that of the
    camera]"""
    fov: float | None
    """The vertical field of view, in degrees"""
    orthographic: float | None
    """Parallel rays, with a view this many metres high"""
    shift: Vector | None
    """Slide the frame right and up by these fractions of its height, without turning the camera"""
    two_point: bool | None
    """Keep verticals vertical, by levelling the camera and shifting its frame"""
    aperture: float | None
    """The radius of the lens, for depth of field"""
    focus: float | None
    """The distance that is sharp [default: that of what is looked at]"""
    env: Path | float | Vector | None
    """An .hdr or .exr map, a constant radiance, `sky`, or a studio: `studio`, `product`, `jewellery` or
    `metal` [default: the studio, unless the file has a camera and lamps of its own]"""
    env_strength: float | None
    """Multiplies the environment [default: 1; for the studios and `sky`, enough to match strong lamps in the
    file]"""
    env_rotation: float | None
    """Turns the environment counter-clockwise, seen from above, in degrees"""
    sun: Vector | None
    """Where the sun of the `sky` environment is, in degrees; the azimuth runs from +Z to +X [default: 35,-25]"""
    light_strength: float | None
    """Multiplies the file's lights and softboxes [default: 1]"""
    light_radius: float | None
    """Gives the file's point and spot lights this radius, for soft shadows"""
    light_angle: float | None
    """Gives the file's directional lights this angular diameter in degrees; the sun's is 0.53"""


class OutputOptions(TypedDict, total=False):
    """Those that can be changed once it is rendered."""

    quality: int | None
    """The quality of a JPEG, a WebP or a video. At 100 a WebP is lossless [default: 90]"""
    bit_depth: int | None
    """The bits in each channel of a PNG [default: 8]"""
    tone: Literal["neutral", "agx", "linear"] | None
    """The tone curve, for every format but EXR. `agx` is Troy Sobotka's original with Wrensch's polynomial,
    which shows mid-grey as 128, and not Blender's AgX, which shows it as 118 [default: neutral]"""
    exposure: float | Literal["auto"] | None
    """The exposure in stops, for every format but EXR [default: auto]"""
    white_balance: float | Literal["auto", "off"] | None
    """The light that is shown as white: the picture's own, or 3200 for tungsten lamps, say [default: off]"""


class BakeOptions(TypedDict, total=False):
    """Those of `bake` and `radiance`."""

    quality: int | None
    """The quality of a JPEG, a WebP or a video. At 100 a WebP is lossless [default: 90]"""
    bit_depth: int | None
    """The bits in each channel of a PNG [default: 8]"""
    denoise: Literal["off", "filter", "neural"] | None
    """What is done about noise [default: neural if there are weights, else filter]"""
    tone: Literal["neutral", "agx", "linear"] | None
    """The tone curve, for every format but EXR. `agx` is Troy Sobotka's original with Wrensch's polynomial,
    which shows mid-grey as 128, and not Blender's AgX, which shows it as 118 [default: neutral]"""
    exposure: float | Literal["auto"] | None
    """The exposure in stops, for every format but EXR [default: auto]"""
    size: Sequence[int] | NDArray[Any] | None
    """The image's size in pixels [default: 1280x720, or 2048x1024 for a panorama]"""
    spp: int | None
    """Samples a pixel; with `noise` or `time`, the most [default: 256, or 16 on a software adapter; with
    `noise`, 16 times that]"""
    time: float | Literal["off"] | None
    """Stop sampling after this many seconds [default: off]"""
    noise: float | Literal["off"] | None
    """Stop sampling each pixel at about this relative error: 0.05 for a draft, 0.02 for a final [default:
    off]"""
    seed: int | None
    """The same seed gives the same image on one adapter [default: 0]"""
    mode: Literal["path", "direct", "ao", "cost"] | None
    """All light, direct light with mirror reflections, ambient occlusion, or a heat map of traversal
    [default: path]"""
    ao_distance: float | None
    """How far ambient occlusion looks [default: a tenth of the scene's size]"""
    primary: Literal["traced", "raster"] | None
    """How camera rays find their surfaces [default: traced]"""
    traversal: Literal["software", "hardware"] | None
    """What traces the rays; hardware needs an adapter with ray queries [default: software, or what `rayfront
    tune` chose]"""
    max_bounces: int | None
    """Scattering events on a path; 1 is direct light [default: 16, or 256 with fog, volumes or hair]"""
    caustics: Literal["on", "windows", "off"] | None
    """Light through glass and off mirrors: all of it, only through windows and bulbs, or only what plain path
    tracing finds [default: on]"""
    guiding: Literal["auto", "on", "off"] | None
    """Learn where light comes from before a still, and send more paths that way [default: auto: where a trial
    shows that it pays]"""
    filter: Literal["box", "tent", "gaussian"] | None
    """The pixel filter [default: gaussian]"""
    clamp: float | Literal["off"] | None
    """The most that one sample of indirect light may add [default: off]"""
    ground: bool | None
    """Stand the model on a ground that is invisible except for the model's shadow"""
    up: Literal["y", "z"] | None
    """The axis that points up in an OBJ, PLY, STL, XYZ, PTS or volume file [default: y]"""
    scene: str | int | None
    """Which of a glTF file's scenes, or of a 3MF project's plates, to show"""
    variant: str | int | None
    """The glTF material variant or the USD variant to show"""
    occlusion_maps: bool | None
    """Apply baked occlusion textures on top of the occlusion that is traced"""
    smooth: float | Literal["off"] | None
    """Shade meshes that have no normals smoothly across edges that are flatter than this [default: 30 for STL
    and 3MF, else off]"""
    solid_glass: bool | None
    """Make thin glass solid where it encloses something, so that it bends light"""
    point_radius: float | Literal["auto"] | None
    """The radius of the spheres that show a cloud's points [default: just large enough to close up]"""
    material: str | None
    """Replace the model's materials with a preset, such as steel, brushed-aluminium, car-paint or diamond
    [default: own]"""
    colour: str | Vector | None
    """The colour of the model's materials, as sRGB '#rrggbb' or linear R,G,B [default: own]"""
    animation: str | int | None
    """The one animation clip to play [default: the first, and all that move other things]"""
    at: float | Literal["rest"] | None
    """Pose the animation at this time, in seconds [default: rest]"""
    env: Path | float | Vector | None
    """An .hdr or .exr map, a constant radiance, `sky`, or a studio: `studio`, `product`, `jewellery` or
    `metal` [default: the studio, unless the file has a camera and lamps of its own]"""
    env_strength: float | None
    """Multiplies the environment [default: 1; for the studios and `sky`, enough to match strong lamps in the
    file]"""
    env_rotation: float | None
    """Turns the environment counter-clockwise, seen from above, in degrees"""
    sun: Vector | None
    """Where the sun of the `sky` environment is, in degrees; the azimuth runs from +Z to +X [default: 35,-25]"""
    light_strength: float | None
    """Multiplies the file's lights and softboxes [default: 1]"""
    light_radius: float | None
    """Gives the file's point and spot lights this radius, for soft shadows"""
    light_angle: float | None
    """Gives the file's directional lights this angular diameter in degrees; the sun's is 0.53"""
