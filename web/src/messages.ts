// What the page and a worker say to each other.
import type { Progress } from "./types.js";

/** Files that came together, or the address of one. The demo has neither, and the id 0. */
export interface FileSet {
  id: number;
  paths: string[];
  /** In the order of `paths`. */
  files?: Blob[];
  url?: string;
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
  isStopped: boolean;
  progress: Progress | null;
}

/** What a worker answers. The strings are JSON. */
export interface Calls {
  camera(): string;
  setCamera(view: string): void;
  setSettings(settings: string): Promise<void>;
  finished(): Promise<void>;
  readImage(): Promise<[number, number, Float32Array, Float32Array | undefined]>;
  encode(extension: string): Promise<Uint8Array<ArrayBuffer>>;
}

export type ToWorker =
  | { type: "start"; module: WebAssembly.Module; canvas: OffscreenCanvas; isEmbedded: boolean }
  | { type: "input"; input: Input }
  | { type: "open"; fileSet: FileSet; asksFirst: boolean; settings: string }
  | { type: "replacementBuilding" }
  | { type: "replacementFailed"; error: string }
  | { type: "call"; id: number; name: keyof Calls; argument: unknown };

export type ToPage =
  | { type: "frame"; frame: FrameOutput }
  | { type: "building" | "chooseFiles" }
  | { type: "loaded"; fileSet: number; error?: string }
  | { type: "replace"; fileSet: FileSet }
  | { type: "download"; name: string; blob: Blob }
  | { type: "answer"; id: number; value?: unknown; error?: string }
  | { type: "fatal"; error: string };

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
