/** An address, a file, or a model together with the files that it refers to. */
export type Source = string | URL | File | Iterable<File>;

export type Point = [x: number, y: number, z: number];

/** Metres and degrees; +Y is up. */
export interface Camera {
  position: Point;
  lookAt: Point;
  /** The vertical field of view; null for an orthographic camera. */
  fov: number | null;
  /** The radius of the lens. */
  aperture: number;
  /** The distance that is sharp. */
  focus: number;
}

/** The `render` flags of the same names. Null returns one to its default. */
export interface Settings {
  /** The samples a pixel at which the picture is finished. */
  spp?: number | null;
  seed?: number | null;
  mode?: "path" | "direct" | "ao" | "cost" | null;
  aoDistance?: number | null;
  primary?: "traced" | "raster" | null;
  maxBounces?: number | null;
  filter?: "box" | "tent" | "gaussian" | null;
  clamp?: number | null;
  /** The default is "neural" once there are weights; until then the filter stands in for it. */
  denoise?: "off" | "filter" | "neural" | null;
  tone?: "neutral" | "agx" | "linear" | null;
  /** In stops; by default the picture is metered. */
  exposure?: number | null;
}

export interface Progress {
  phase: "starting" | "reading" | "building" | "compiling" | "rendering" | "converged";
  /** The samples a pixel so far. */
  samples: number;
  /** The samples at which it has converged; 0 until the scene is open. */
  goal: number;
}

/** Radiance in linear Rec.709: three numbers a pixel, from the top row down. */
export interface Radiance {
  width: number;
  height: number;
  data: Float32Array;
}

export interface RayfrontEventMap {
  "rayfront-progress": CustomEvent<Progress>;
  "rayfront-load": CustomEvent<null>;
  "rayfront-error": CustomEvent<Error>;
}
