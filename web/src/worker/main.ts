// Runs the viewer: its frames, and what it needs of the browser.
import { errorMessage } from "../errors.js";
import { type Calls, DEMO, EMPTY_SCENE, type FileSet, type FrameOutput, type Input, type ToPage, type ToWorker } from "../messages.js";
import type { Progress } from "../types.js";
import init, { App, Painter } from "../wasm/rayfront.js";
import { Decoders } from "./decoders.js";
import { read } from "./files.js";
import { compileInBackground, pipelinesReady } from "./pipelines.js";

/** A hidden page gets no animation frames, but should still load. */
const MAX_FRAME_GAP = 250;
/** A paused viewer draws nothing, but its loads advance only in frames. */
const PAUSED_FRAME_GAP = 8;
/** Without a limit, frames would queue up faster than a slow device draws them. */
const MAX_FRAMES_IN_FLIGHT = 2;
const TRY_THE_DESKTOP = "Try again, or use a smaller scene or the rayfront desktop program.";

/** None is ever dropped, since saving a scene reads its files again. */
const fileSets = new Map([DEMO, EMPTY_SCENE].map((fileSet) => [fileSet.id, fileSet]));
const inputs: Input[] = [];
const frameWaiters: ((frame: FrameOutput) => void)[] = [];
/** The calls that wait for a load. One with no file set waits for the scene's file to be read again. */
const loadWaiters = new Set<{ fileSet?: number; settle(error?: string): void }>();
/** The errors that the page hears of in another way than as notices. */
const knownErrors = new Set<string>();
let replacement: { fileSet: number; onBuilding?: () => void; fail(error: string): void } | undefined;
/** Why the replacement failed, which the page has told this worker. */
let replacementError: string | undefined;
let onChosen: ((json: string | null) => void) | undefined;
let mode = { isEmbedded: true, isPaused: true };
/** The calls that need a picture, whether or not anyone sees it. */
let pictureCalls = 0;
let scheduled: { at: number; cancel(): void } | undefined;
let viewer: { app: App; canvas: OffscreenCanvas };
let decoders: Decoders;
let hasDevice = false;
let framesInFlight = 0;
let isFrameDeferred = false;
let lastFrame: FrameOutput | undefined;
const lastSent = { frame: "", progress: "null" };

function post(message: ToPage): void {
  postMessage(message);
}

function fatal(error: unknown): void {
  hasDevice = false;
  // A panic reports itself before it traps, so a trap that gets here means that an allocation failed.
  const cause = error instanceof WebAssembly.RuntimeError ? "The renderer ran out of the 4 GB that a page may use." : errorMessage(error);
  post({ type: "fatal", error: `${cause}\n${TRY_THE_DESKTOP}` });
}

function isPaused(): boolean {
  return mode.isPaused && pictureCalls === 0;
}

function requestFrame(soonest: number): void {
  const delay = isPaused() ? Math.max(soonest, PAUSED_FRAME_GAP) : soonest;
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

function nextFrame(): Promise<FrameOutput> {
  requestFrame(0);
  return new Promise((resolve) => frameWaiters.push(resolve));
}

function cancelFrame(): void {
  scheduled?.cancel();
  scheduled = undefined;
}

function postProgress(): Progress | null {
  const text = viewer.app.progress();
  const progress = JSON.parse(text) as Progress | null;
  // The picture is away only for a while during an export, or until there is a new device.
  const isAway = !progress && (lastFrame?.isBusy || lastFrame?.isDeviceLost);
  if (text !== lastSent.progress && !isAway) {
    post({ type: "progress", progress });
    lastSent.progress = text;
  }
  return progress;
}

function draw(): void {
  cancelFrame();
  const isDrawn = !isPaused();
  isFrameDeferred = isDrawn && framesInFlight >= MAX_FRAMES_IN_FLIGHT;
  if (!hasDevice || isFrameDeferred) return;
  if (isDrawn) framesInFlight += 1;
  const text = viewer.app.frame(JSON.stringify(inputs.splice(0)), !isDrawn);
  const frame = (lastFrame = JSON.parse(text) as FrameOutput);
  if (text !== lastSent.frame) post({ type: "frame", frame });
  lastSent.frame = text;
  postProgress();
  for (const notice of frame.notices) if (!knownErrors.has(notice.text)) post({ type: "notice", notice });
  knownErrors.clear();
  if (!frame.isBusy) {
    // The viewer drops the loads that are queued when the user opens a scene.
    loadWaiters.forEach((waiter) => waiter.settle("Something else was opened in the panels."));
    // Animations in the panels must not keep a paused viewer awake.
    if (!isDrawn) cancelFrame();
  }
  frameWaiters.splice(0).forEach((resolve) => resolve(frame));
  if (frame.isDeviceLost) openDevice().catch(fatal);
}

function loaded(fileSet?: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const settle = (error?: string): void => {
      loadWaiters.delete(waiter);
      if (error === undefined) resolve();
      else reject(new Error(error));
    };
    const waiter = { fileSet, settle };
    loadWaiters.add(waiter);
  });
}

function open(fileSet: FileSet, asksFirst: boolean, settings = "{}"): void {
  fileSets.set(fileSet.id, fileSet);
  viewer.app.open(fileSet.id, fileSet.paths, asksFirst, settings);
}

async function whileRendering<T>(work: () => Promise<T>): Promise<T> {
  pictureCalls += 1;
  try {
    return await work();
  } finally {
    pictureCalls -= 1;
  }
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
    return new Promise((fail) => (replacement = { fileSet: id, onBuilding, fail }));
  },
  loadDecoder: (name: string): void => decoders.load(name),
  building: (bringsSky: boolean): void => post({ type: "building", bringsSky }),
  loaded(id: number, error?: string): void {
    const waiters = [...loadWaiters];
    const waiter = waiters.find(({ fileSet }) => fileSet === id) ?? waiters.find(({ fileSet }) => fileSet === undefined);
    if (error !== undefined && (waiter || error === replacementError)) knownErrors.add(error);
    if (error === replacementError) replacementError = undefined;
    if (waiter) waiter.settle(error);
    else if (error === undefined) post({ type: "loaded", fileSet: fileSets.get(id) as FileSet });
  },
  chooseFiles(): Promise<string | null> {
    onChosen?.(null);
    post({ type: "chooseFiles" });
    return new Promise((resolve) => (onChosen = resolve));
  },
  download: (name: string, bytes: Uint8Array<ArrayBuffer>): void => post({ type: "download", name, blob: new Blob([bytes]) }),
  warn: (text: string): void => console.warn(text),
  panicked: (text: string): void => fatal(`This is a fault in rayfront; please report it: ${text}`),
};

const calls: Calls = {
  async openScene(fileSet, settings) {
    open(fileSet, false, settings);
    await loaded(fileSet.id);
    await calls.idle();
    viewer.app.markSaved();
  },
  async add(fileSet) {
    const wasUnsaved = viewer.app.isUnsaved();
    open(fileSet, false);
    await loaded(fileSet.id);
    // What the page opens is no edit of the user's.
    if (!wasUnsaved) viewer.app.markSaved();
    await nextFrame();
  },
  async idle() {
    while ((await nextFrame()).isBusy);
  },
  restoreSky: () => viewer.app.restoreSky(),
  clearWeights: () => viewer.app.clearWeights(),
  camera: () => viewer.app.camera(),
  setCamera: (view) => viewer.app.setCamera(view),
  async setSettings(settings) {
    if (viewer.app.setSettings(settings)) await loaded();
  },
  readImage: () => viewer.app.readImage() as ReturnType<Calls["readImage"]>,
  encode: (extension) => whileRendering(() => viewer.app.encode(extension) as ReturnType<Calls["encode"]>),
  finished: () =>
    whileRendering(async () => {
      for (;;) {
        const [{ isBusy, isDeviceLost }, progress] = [await nextFrame(), postProgress()];
        if (progress?.phase === "converged") return;
        if (!progress && !isBusy && !isDeviceLost) throw new Error("Nothing is being rendered.");
      }
    }),
};

async function answer(id: number, call: () => unknown): Promise<void> {
  try {
    const value = await call();
    postProgress();
    post({ type: "answer", id, value });
  } catch (error) {
    post({ type: "answer", id, error: errorMessage(error) });
  }
}

async function handle(message: ToWorker): Promise<void> {
  switch (message.type) {
    case "start":
      compileInBackground();
      decoders = new Decoders(message.module, await init({ module_or_path: message.module }));
      viewer = { app: new App(mode.isEmbedded, navigator.userAgent), canvas: message.canvas };
      return openDevice();
    case "input":
      inputs.push(message.input);
      break;
    case "mode":
      if (message.isEmbedded !== mode.isEmbedded) viewer.app.setEmbedded(message.isEmbedded);
      mode = message;
      break;
    case "dropped":
      open(message.fileSet, true);
      break;
    case "chosen": {
      const { fileSet } = message;
      if (fileSet) fileSets.set(fileSet.id, fileSet);
      onChosen?.(fileSet ? JSON.stringify({ id: fileSet.id, paths: fileSet.paths }) : null);
      break;
    }
    case "showError":
      viewer.app.showError(message.error);
      break;
    case "replacementBuilding":
      if (replacement?.fileSet !== message.fileSet) break;
      replacement.onBuilding?.();
      delete replacement.onBuilding;
      break;
    case "replacementFailed":
      if (replacement?.fileSet !== message.fileSet) break;
      replacement.fail(message.error);
      replacementError = message.error;
      break;
    case "call":
      void answer(message.id, () => (calls[message.name] as (...parameters: unknown[]) => unknown)(...message.parameters));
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
