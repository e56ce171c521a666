// Runs the viewer: its frames, and what it needs of the browser.
import { type FileSet, type Calls, errorMessage, type FrameOutput, type Input, type ToPage, type ToWorker } from "../messages.js";
import init, { App, Painter } from "../wasm/rayfront.js";
import { read } from "./files.js";
import { compileInBackground, pipelinesReady } from "./pipelines.js";

/** A hidden page gets no animation frames, but should still load. */
const MAX_FRAME_GAP = 250;
/** Without a limit, frames would queue up faster than a slow device draws them. */
const MAX_FRAMES_IN_FLIGHT = 2;
const TRY_THE_DESKTOP = "Try again, or use a smaller scene or the rayfront desktop program.";

const fileSets = new Map<number, FileSet>([[0, { id: 0, paths: [] }]]);
const inputs: Input[] = [];
const frameWaiters: ((frame: FrameOutput) => void)[] = [];
let replacement: { onBuilding?: () => void; fail(error: string): void } | undefined;
let scheduled: { at: number; cancel(): void } | undefined;
let viewer: { app: App; canvas: OffscreenCanvas };
let hasDevice = false;
let framesInFlight = 0;
let isFrameDeferred = false;
let lastSent = "";

function post(message: ToPage): void {
  postMessage(message);
}

function fatal(error: unknown): void {
  hasDevice = false;
  // A panic reports itself before it traps, so a trap that gets here means that an allocation failed.
  const cause = error instanceof WebAssembly.RuntimeError ? "The renderer ran out of the 4 GB that a page may use." : errorMessage(error);
  post({ type: "fatal", error: `${cause}\n${TRY_THE_DESKTOP}` });
}

function requestFrame(delay: number): void {
  const at = performance.now() + delay;
  if (delay > 1e6 || (scheduled && scheduled.at <= at)) return;
  scheduled?.cancel();
  const timer = setTimeout(draw, delay || MAX_FRAME_GAP);
  const animation = delay === 0 ? requestAnimationFrame(draw) : 0;
  scheduled = {
    at,
    cancel: () => {
      clearTimeout(timer);
      cancelAnimationFrame(animation);
    },
  };
}

/** The calls that wait for the scene's file to be read again. */
const reopenings: { resolve(): void; reject(error: Error): void }[] = [];

function nextFrame(): Promise<FrameOutput> {
  requestFrame(0);
  return new Promise((resolve) => frameWaiters.push(resolve));
}

function draw(): void {
  scheduled?.cancel();
  scheduled = undefined;
  isFrameDeferred = framesInFlight >= MAX_FRAMES_IN_FLIGHT;
  if (!hasDevice || isFrameDeferred) return;
  framesInFlight += 1;
  const text = viewer.app.frame(JSON.stringify(inputs.splice(0)));
  const frame = JSON.parse(text) as FrameOutput;
  if (text !== lastSent) post({ type: "frame", frame });
  lastSent = text;
  frameWaiters.splice(0).forEach((resolve) => resolve(frame));
  if (frame.isDeviceLost) openDevice().catch(fatal);
}

async function openDevice(): Promise<void> {
  hasDevice = false;
  const painter = await Painter.open(viewer.canvas).catch((error: unknown) => {
    throw new Error(`The graphics device is lost, or cannot be opened: ${errorMessage(error)}`);
  });
  viewer.app.attach(painter);
  hasDevice = true;
  requestFrame(0);
}

/** `src/bin/rayfront-web/host.rs` declares these. */
const host = {
  requestFrame,
  pipelinesReady,
  frameDone(): void {
    framesInFlight -= 1;
    if (isFrameDeferred) requestFrame(0);
  },
  afterFrame: (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 30)),
  read: (id: number, path: string): Uint8Array => new Uint8Array(read(fileSets.get(id) as FileSet, path)),
  replace(id: number, onBuilding: () => void): Promise<string> {
    post({ type: "replace", fileSet: fileSets.get(id) as FileSet });
    return new Promise((fail) => (replacement = { onBuilding, fail }));
  },
  building: (): void => post({ type: "building" }),
  loaded(fileSet: number, error?: string): void {
    if (reopenings.length === 0) post({ type: "loaded", fileSet, error });
    for (const call of reopenings.splice(0)) {
      if (error === undefined) call.resolve();
      else call.reject(new Error(error));
    }
  },
  chooseFiles: (): void => post({ type: "chooseFiles" }),
  download: (name: string, bytes: Uint8Array<ArrayBuffer>): void => post({ type: "download", name, blob: new Blob([bytes]) }),
  warn: (text: string): void => console.warn(text),
  panicked: (text: string): void => fatal(`This is a fault in rayfront; please report it: ${text}`),
};

const calls: Calls = {
  camera: () => viewer.app.camera(),
  setCamera: (view) => viewer.app.setCamera(view),
  async setSettings(settings) {
    if (viewer.app.setSettings(settings)) await new Promise<void>((resolve, reject) => reopenings.push({ resolve, reject }));
  },
  readImage: () => viewer.app.readImage() as ReturnType<Calls["readImage"]>,
  encode: (extension) => viewer.app.encode(extension) as ReturnType<Calls["encode"]>,
  async finished() {
    for (let frame = await nextFrame(); frame.progress?.phase !== "converged"; frame = await nextFrame()) {
      if (frame.isStopped) throw new Error("Nothing is being rendered.");
    }
  },
};

async function answer(id: number, call: () => unknown): Promise<void> {
  try {
    post({ type: "answer", id, value: await call() });
  } catch (error) {
    post({ type: "answer", id, error: errorMessage(error) });
  }
}

async function handle(message: ToWorker): Promise<void> {
  switch (message.type) {
    case "start":
      compileInBackground();
      await init({ module_or_path: message.module });
      viewer = { app: new App(message.isEmbedded, navigator.userAgent), canvas: message.canvas };
      return openDevice();
    case "input":
      inputs.push(message.input);
      break;
    case "open":
      fileSets.set(message.fileSet.id, message.fileSet);
      viewer.app.open(message.fileSet.id, message.fileSet.paths, message.asksFirst, message.settings);
      break;
    case "replacementBuilding":
      replacement?.onBuilding?.();
      delete replacement?.onBuilding;
      break;
    case "replacementFailed":
      replacement?.fail(message.error);
      break;
    case "call":
      void answer(message.id, () => calls[message.name](message.argument as never));
  }
  requestFrame(0);
}

Object.assign(globalThis, { host });
let handled = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<ToWorker>) => void (handled = handled.then(() => handle(data)).catch(fatal)));
addEventListener("unhandledrejection", (event) => fatal(event.reason));
addEventListener("error", (event) => {
  event.preventDefault();
  fatal(event.error);
});
