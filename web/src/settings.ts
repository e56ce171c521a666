// Made from `src/options/table.rs` by `scripts/test --lib -- --ignored write_the_typescript`.

/** The `render` flags of the same names, in camel case. Null returns one to its default. */
export interface Settings {
  /** The quality of a JPEG, a WebP or a video. At 100 a WebP is lossless [default: 90] */
  quality?: number | null;
  /** The bits in each channel of a PNG [default: 8] */
  bitDepth?: number | null;
  /** What is done about noise [default: neural if there are weights, else filter] */
  denoise?: "off" | "filter" | "neural" | null;
  /** The tone curve, for every format but EXR. `agx` is Troy Sobotka's original with Wrensch's polynomial, which shows mid-grey as 128, and not Blender's AgX, which shows it as 118 [default: neutral] */
  tone?: "neutral" | "agx" | "linear" | null;
  /** The exposure in stops, for every format but EXR [default: auto] */
  exposure?: number | null;
  /** The light that is shown as white: the picture's own, or 3200 for tungsten lamps, say [default: off] */
  whiteBalance?: "auto" | number | null;
  /** A colour such as '#ffffff', or a picture, that shows in place of the sky and lights nothing [default: off] */
  background?: string | null;
  /** The image's size in pixels [default: 1280x720, or 2048x1024 for a panorama] */
  size?: [number, number] | null;
  /** Samples a pixel; with `noise` or `time`, the most [default: 256, or 16 on a software adapter; with `noise`, 16 times that] */
  spp?: number | null;
  /** Stop sampling after this many seconds [default: off] */
  time?: number | null;
  /** Stop sampling each pixel at about this relative error: 0.05 for a draft, 0.02 for a final [default: off] */
  noise?: number | null;
  /** The same seed gives the same image on one adapter [default: 0] */
  seed?: number | null;
  /** All light, direct light with mirror reflections, ambient occlusion, or a heat map of traversal [default: path] */
  mode?: "path" | "direct" | "ao" | "cost" | null;
  /** How far ambient occlusion looks [default: a tenth of the scene's size] */
  aoDistance?: number | null;
  /** How camera rays find their surfaces [default: traced] */
  primary?: "traced" | "raster" | null;
  /** Scattering events on a path; 1 is direct light [default: 16, or 256 with fog, volumes or hair] */
  maxBounces?: number | null;
  /** Light through glass and off mirrors: all of it, only through windows and bulbs, or only what plain path tracing finds [default: on] */
  caustics?: "on" | "windows" | "off" | null;
  /** Motion blur: the shutter stays open this long from the frame's time, as 0.02 or 1/48 [default: off] */
  shutter?: number | null;
  /** The pixel filter [default: gaussian] */
  filter?: "box" | "tent" | "gaussian" | null;
  /** The most that one sample of indirect light may add [default: off] */
  clamp?: number | null;
  /** Leave out the background, and add an alpha channel */
  transparent?: boolean | null;
  /** Stand the model on a ground that is invisible except for the model's shadow */
  ground?: boolean | null;
  /** How dark the shadow on the ground is, from 0 to 2 [default: 1] */
  shadow?: number | null;
  /** The share of the frame, from each edge, over which that shadow fades out; up to 0.5 [default: 0.2 with `ground` and either `background` or `transparent`, else 0] */
  shadowFade?: number | null;
  /** Let glass show the environment and a grey ground, and not the background */
  opaqueGlass?: boolean | null;
  /** Add albedo, normal, depth, object id, variance and sample count to an EXR */
  layers?: boolean | null;
  /** Render only these pixels, counted from the top left [default: off] */
  region?: [number, number, number, number] | null;
  /** Cut away each point p with dot((X,Y,Z), p) > D, and cap closed meshes. An axis such as x or -y cuts through the middle, z=0.02 at that place, and x,z takes out a quarter [default: off] */
  clip?: string | null;
  /** Cut away what lies beyond any one of the planes, and not only what lies beyond all */
  clipEach?: boolean | null;
  /** Paint the caps of the cut in this colour [default: the material that is cut] */
  capColour?: string | null;
  /** Draw silhouettes, creases and the borders of parts as lines over the picture */
  edges?: boolean | null;
  /** The width of those lines [default: 1.5] */
  edgeWidth?: number | null;
  /** Faces that meet at more than this many degrees get a line [default: 25] */
  edgeAngle?: number | null;
  /** The colour of the lines [default: #000000] */
  edgeColour?: string | null;
  /** The axis that points up in an OBJ, PLY, STL, XYZ, PTS or volume file [default: y] */
  up?: "y" | "z" | null;
  /** Which of a glTF file's scenes, or of a 3MF project's plates, to show */
  scene?: string | number | null;
  /** The glTF material variant or the USD variant to show */
  variant?: string | number | null;
  /** Apply baked occlusion textures on top of the occlusion that is traced */
  occlusionMaps?: boolean | null;
  /** Shade meshes that have no normals smoothly across edges that are flatter than this [default: 30 for STL and 3MF, else off] */
  smooth?: number | null;
  /** Make thin glass solid where it encloses something, so that it bends light */
  solidGlass?: boolean | null;
  /** The radius of the spheres that show a cloud's points [default: just large enough to close up] */
  pointRadius?: number | null;
  /** Replace the model's materials with a preset, such as steel, brushed-aluminium, car-paint or diamond [default: own] */
  material?: string | null;
  /** The colour of the model's materials, as sRGB '#rrggbb' or linear R,G,B [default: own] */
  colour?: string | null;
  /** The one animation clip to play [default: the first, and all that move other things] */
  animation?: string | number | null;
  /** Pose the animation at this time, in seconds [default: rest] */
  at?: number | null;
  /** One of the file's cameras; `auto` for a view that frames the scene; `all` for an image from each [default: the first, else a view that frames the scene] */
  camera?: string | number | null;
  /** Fit the model in the frame from front, back, left, right, top, bottom, iso, iso-left, iso-back or three-quarter. A list gives an image of each: OUT_front and so on */
  view?: string | string[] | null;
  /** Fit the model in the frame from this direction: 0 is the front (+Z), 90 the right (+X) */
  azimuth?: number | null;
  /** Fit the model in the frame from this far above the horizon, from -90 to 90 */
  elevation?: number | null;
  /** The share of the frame that stays clear on each side of a fitted model, as 0.1 or 10% [default: 0.08] */
  padding?: number | null;
  /** Where the camera is */
  lookFrom?: [number, number, number] | null;
  /** What it looks at [default: the middle of the scene] */
  lookAt?: [number, number, number] | null;
  /** Perspective, parallel rays in a view of the height that fits, or a full panorama [default: that of the camera] */
  projection?: "perspective" | "orthographic" | "equirectangular" | null;
  /** The vertical field of view, in degrees */
  fov?: number | null;
  /** Parallel rays, with a view this many metres high */
  orthographic?: number | null;
  /** Slide the frame right and up by these fractions of its height, without turning the camera */
  shift?: [number, number] | null;
  /** Keep verticals vertical, by levelling the camera and shifting its frame */
  twoPoint?: boolean | null;
  /** The radius of the lens, for depth of field */
  aperture?: number | null;
  /** The distance that is sharp [default: that of what is looked at] */
  focus?: number | null;
  /** An .hdr or .exr map, a constant radiance, `sky`, or a studio: `studio`, `product`, `jewellery` or `metal` [default: the studio, unless the file has a camera and lamps of its own] */
  env?: string | null;
  /** Multiplies the environment [default: 1; for the studios and `sky`, enough to match strong lamps in the file] */
  envStrength?: number | null;
  /** Turns the environment counter-clockwise, seen from above, in degrees */
  envRotation?: number | null;
  /** Where the sun of the `sky` environment is, in degrees; the azimuth runs from +Z to +X [default: 35,-25] */
  sun?: [number, number] | null;
  /** Multiplies the file's lights and softboxes [default: 1] */
  lightStrength?: number | null;
  /** Gives the file's point and spot lights this radius, for soft shadows */
  lightRadius?: number | null;
  /** Gives the file's directional lights this angular diameter in degrees; the sun's is 0.53 */
  lightAngle?: number | null;
}
