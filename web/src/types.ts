/** An address, a file, or a model together with the files that it refers to. */
export type Source = string | URL | File | Iterable<File>;

export type Point = [x: number, y: number, z: number];

/** Metres and degrees; +Y is up. */
export interface Camera {
  position: Point;
  lookAt: Point;
  /** The vertical field of view; null for an orthographic camera or a panorama. */
  fov: number | null;
  /** The radius of the lens. */
  aperture: number;
  /** The distance that is sharp. */
  focus: number;
}

export type { Settings } from "./settings.js";

export interface Progress {
  /** `idle` while there is no scene to render, and none is being loaded. */
  phase: "idle" | "starting" | "reading" | "building" | "compiling" | "rendering" | "converged";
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
  /** With `transparent`, one number a pixel, which `data` is premultiplied by. */
  alpha?: Float32Array;
}

export interface RayfrontEventMap {
  "rayfront-progress": CustomEvent<Progress>;
  "rayfront-load": CustomEvent<null>;
  "rayfront-warning": CustomEvent<Error>;
  "rayfront-error": CustomEvent<Error>;
}
