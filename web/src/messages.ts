// What the page and a worker say to each other.
import type { Progress } from "./types.js";

/** Files that came together. The demo and the empty scene have none. */
export interface FileSet {
  id: number;
  paths: string[];
  /** In the order of `paths`. */
  files: Blob[];
  /** Where its one file was downloaded from, after any redirects. The files that it refers to are found from there. */
  url?: string;
}

export const DEMO: FileSet = { id: 0, paths: [], files: [] };
export const EMPTY_SCENE: FileSet = { id: 0xffff_ffff, paths: [], files: [] };

export interface Notice {
  severity: "info" | "warning" | "error";
  text: string;
}

/** `PageEvent` in `src/bin/rayfront-web/input.rs`. */
export type Input =
  | { type: "resize"; width: number; height: number; scale: number }
  | { type: "modifiers"; alt: boolean; ctrl: boolean; shift: boolean; meta: boolean }
  | { type: "move"; x: number; y: number }
  | { type: "button"; x: number; y: number; button: number; pressed: boolean }
  | { type: "touch"; x: number; y: number; id: number; phase: "start" | "move" | "end" }
  | { type: "wheel"; x: number; y: number; lines: boolean }
  | { type: "key"; key: string; pressed: boolean }
  | { type: "text" | "paste"; text: string }
  | { type: "leave" | "copy" | "cut" }
  | { type: "focus"; focused: boolean }
  | { type: "hover"; files: boolean };

/** `FrameOutput` in `src/bin/rayfront-web/main.rs`. */
export interface FrameOutput {
  cursor: string;
  wantsText: boolean;
  copied: string | null;
  title: string;
  isUnsaved: boolean;
  isSeeThrough: boolean;
  isDeviceLost: boolean;
  isBusy: boolean;
  notices: Notice[];
}

/** What a worker answers. Views and settings are JSON. */
export interface Calls {
  /** Resolves once all that the set holds has been opened. Only the settings about reading files are used. */
  openScene(fileSet: FileSet, settings: string): Promise<void>;
  /** Opens a set's one map, background, light profile or file of weights. */
  add(fileSet: FileSet): Promise<void>;
  /** Resolves once nothing is being loaded. */
  idle(): Promise<void>;
  restoreSky(): void;
  clearWeights(): void;
  camera(): string;
  setCamera(view: string): void;
  setSettings(settings: string): Promise<void>;
  finished(): Promise<void>;
  readImage(): Promise<[number, number, Float32Array, Float32Array | undefined]>;
  encode(extension: string): Promise<Uint8Array<ArrayBuffer>>;
}

export type ToWorker =
  | { type: "start"; module: WebAssembly.Module; canvas: OffscreenCanvas }
  | { type: "mode"; isEmbedded: boolean; isPaused: boolean }
  | { type: "input"; input: Input }
  | { type: "dropped"; fileSet: FileSet }
  | { type: "chosen"; fileSet?: FileSet }
  | { type: "showError"; error: string }
  | { type: "replacementBuilding"; fileSet: number }
  | { type: "replacementFailed"; fileSet: number; error: string }
  | { type: "call"; id: number; name: keyof Calls; parameters: unknown[] };

export type ToPage =
  | { type: "frame"; frame: FrameOutput }
  | { type: "progress"; progress: Progress | null }
  | { type: "notice"; notice: Notice }
  | { type: "building"; bringsSky: boolean }
  | { type: "chooseFiles" }
  /** The user has opened a file in this worker. */
  | { type: "loaded"; fileSet: FileSet }
  /** The user has asked for a scene that needs a worker of its own. */
  | { type: "replace"; fileSet: FileSet }
  | { type: "download"; name: string; blob: Blob }
  | { type: "answer"; id: number; value?: unknown; error?: string }
  | { type: "fatal"; error: string };

/** Plain JSON would turn a NaN into null, which is a valid value. As text, it is refused. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) => (typeof item === "number" && !Number.isFinite(item) ? String(item) : item));
}
