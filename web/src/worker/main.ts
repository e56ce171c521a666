// Runs the viewer: its frames, and what it needs of the browser.
import { type Bundle, type Calls, describe, type Frame, type Input, type ToPage, type ToWorker } from "../messages.js";
import init, { App, Painter } from "../wasm/rayfront.js";
import { read } from "./files.js";
import { compileInBackground, pipelinesReady } from "./pipelines.js";

/** A hidden page gets no animation frames, but should still load. */
const LONGEST_FRAME_GAP = 250;
/** The browser would let a slow device fall ever further behind. */
const MOST_FRAMES_IN_FLIGHT = 2;
const TRY_THE_DESKTOP = "Try again, or use a smaller scene or the rayfront desktop program.";

const bundles = new Map<number, Bundle>([[0, { id: 0, paths: [] }]]);
const inputs: Input[] = [];
const frameWaiters: ((frame: Frame) => void)[] = [];
let successor: { onBuilding?: () => void; fail(error: string): void } | undefined;
let planned: { at: number; cancel(): void } | undefined;
let viewer: { app: App; canvas: OffscreenCanvas };
let hasDevice = false;
let framesInFlight = 0;
let isFrameOwed = false;
let lastSent = "";

function post(message: ToPage): void {
  postMessage(message);
}

function fatal(error: unknown): void {
  hasDevice = false;
  // A panic has been reported by then; a trap without one is a failed allocation.
  const cause = error instanceof WebAssembly.RuntimeError ? "The renderer ran out of the 4 GB that a page may use." : describe(error);
  post({ type: "fatal", error: `${cause}\n${TRY_THE_DESKTOP}` });
}

function requestFrame(delay: number): void {
  const at = performance.now() + delay;
  if (delay > 1e6 || (planned && planned.at <= at)) return;
  planned?.cancel();
  const timer = setTimeout(draw, delay || LONGEST_FRAME_GAP);
  const animation = delay === 0 ? requestAnimationFrame(draw) : 0;
  planned = {
    at,
    cancel: () => {
      clearTimeout(timer);
      cancelAnimationFrame(animation);
    },
  };
}

function nextFrame(): Promise<Frame> {
  requestFrame(0);
  return new Promise((resolve) => frameWaiters.push(resolve));
}

function draw(): void {
  planned?.cancel();
  planned = undefined;
  isFrameOwed = framesInFlight >= MOST_FRAMES_IN_FLIGHT;
  if (!hasDevice || isFrameOwed) return;
  framesInFlight += 1;
  const text = viewer.app.frame(JSON.stringify(inputs.splice(0)));
  const frame = JSON.parse(text) as Frame;
  if (text !== lastSent) post({ type: "frame", frame });
  lastSent = text;
  frameWaiters.splice(0).forEach((resolve) => resolve(frame));
  if (frame.isDeviceLost) openDevice().catch(fatal);
}

async function openDevice(): Promise<void> {
  hasDevice = false;
  const painter = await Painter.open(viewer.canvas).catch((error: unknown) => {
    throw new Error(`The graphics device is lost, or cannot be opened: ${describe(error)}`);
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
    if (isFrameOwed) requestFrame(0);
  },
  afterFrame: (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 30)),
  read: (id: number, path: string): Uint8Array => new Uint8Array(read(bundles.get(id) as Bundle, path)),
  replace(id: number, onBuilding: () => void): Promise<string> {
    post({ type: "replace", bundle: bundles.get(id) as Bundle });
    return new Promise((fail) => (successor = { onBuilding, fail }));
  },
  building: (): void => post({ type: "building" }),
  loaded: (bundle: number, error?: string): void => post({ type: "loaded", bundle, error }),
  chooseFiles: (): void => post({ type: "chooseFiles" }),
  download: (name: string, bytes: Uint8Array<ArrayBuffer>): void => post({ type: "download", name, blob: new Blob([bytes]) }),
  warn: (text: string): void => console.warn(text),
  panicked: (text: string): void => fatal(`This is a fault in rayfront; please report it: ${text}`),
};

const calls: Calls = {
  camera: () => viewer.app.camera(),
  setCamera: (view) => viewer.app.setCamera(view),
  setSettings: (settings) => viewer.app.setSettings(settings),
  readImage: () => viewer.app.readImage() as ReturnType<Calls["readImage"]>,
  encode: (isPng) => viewer.app.encode(isPng) as ReturnType<Calls["encode"]>,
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
    post({ type: "answer", id, error: describe(error) });
  }
}

async function take(message: ToWorker): Promise<void> {
  switch (message.type) {
    case "start":
      compileInBackground();
      await init({ module_or_path: message.module });
      viewer = { app: new App(message.isBare, navigator.userAgent), canvas: message.canvas };
      return openDevice();
    case "input":
      inputs.push(message.input);
      break;
    case "open":
      bundles.set(message.bundle.id, message.bundle);
      viewer.app.open(message.bundle.id, message.bundle.paths, message.asksFirst);
      break;
    case "successorBuilding":
      successor?.onBuilding?.();
      delete successor?.onBuilding;
      break;
    case "successorFailed":
      successor?.fail(message.error);
      break;
    case "call":
      void answer(message.id, () => calls[message.name](message.argument as never));
  }
  requestFrame(0);
}

Object.assign(globalThis, { host });
let taken = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<ToWorker>) => void (taken = taken.then(() => take(data)).catch(fatal)));
addEventListener("unhandledrejection", (event) => fatal(event.reason));
addEventListener("error", (event) => {
  event.preventDefault();
  fatal(event.error);
});
