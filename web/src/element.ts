import { fileSetOf, droppedFileSet, isWeights, keepsScene } from "./file-sets.js";
import { InputForwarder } from "./input.js";
import { type FileSet, errorMessage, type FrameOutput, type ToPage } from "./messages.js";
import type { SceneWorker } from "./scene-worker.js";
import { StatusOverlay, STYLE } from "./status-overlay.js";
import type { Camera, Progress, Radiance, RayfrontEventMap, Settings, Source } from "./types.js";
import { aborted, WorkerManager } from "./worker-manager.js";

function ignore(): void {}

/** These name something in one file, so they do not hold for the next. */
const PER_SCENE = ["scene", "variant", "animation", "at", "camera"] as const;

/** The ways to place the camera. A setting of one replaces those of the others. */
const PLACINGS: (keyof Settings)[][] = [["camera"], ["view"], ["azimuth", "elevation"], ["lookFrom", "lookAt"]];

/** The settings as JSON, with keys in snake case as in a scene file. */
function settingsJson(settings: Settings): string {
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return JSON.stringify(Object.fromEntries(Object.entries(settings).map(([key, value]) => [snake(key), value])));
}

/**
 * `<rayfront-viewer src="model.glb">`: a path-traced picture that can be orbited. `environment` names a
 * map to light it, `weights` the neural denoiser's `.tza` file, and `panels` makes it the whole application.
 * Calls wait for any load before them.
 */
export class RayfrontViewer extends HTMLElement {
  static observedAttributes = ["src", "environment", "weights"];

  readonly #area: HTMLElement = Object.assign(document.createElement("div"), { className: "area", tabIndex: 0, role: "application", ariaLabel: "3D picture" });
  readonly #picker: HTMLInputElement = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  readonly #status = new StatusOverlay();
  readonly #input = new InputForwarder(this.#area, (input) => this.#workers.broadcast({ type: "input", input }), () => this.#hasPanels);
  readonly #workers: WorkerManager = new WorkerManager({
    isEmbedded: () => !this.#hasPanels,
    settings: () => settingsJson(this.#settings),
    onWorker: (worker, isShown) => this.#onWorker(worker, isShown),
    onPhase: (phase, fileSet) => this.#onPhase(phase, fileSet),
    onLoaded: (isScene) => this.#onLoaded(isScene),
    onError: (error, isFatal) => this.#onError(error, isFatal),
    onMessage: (message) => this.#onMessage(message),
  });
  /** Settles when every load so far has finished. */
  #opened: Promise<void> = Promise.resolve();
  #scene?: FileSet;
  /** Kept because each new scene's worker must load them again. */
  #weights?: FileSet;
  #isStarted = false;
  #settings: Settings = {};
  #progress: Progress = { phase: "starting", samples: 0, goal: 0 };
  #frame?: FrameOutput;

  constructor() {
    super();
    const [root, sheet] = [this.attachShadow({ mode: "open", delegatesFocus: true }), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.#area.append(this.#input.field);
    root.append(this.#area, this.#status.element, this.#picker);
    this.#listenForFiles();
  }

  /** How far it has got. The event `rayfront-progress` reports each change. */
  get progress(): Progress {
    return this.#progress;
  }

  /** Whether edits made in the panels are in no downloaded scene file yet. */
  get isUnsaved(): boolean {
    return this.#frame?.isUnsaved ?? false;
  }

  /**
   * Opens a model or a scene file, relights with an `.hdr` or `.exr` map, takes `.tza` weights, or
   * with no source opens the demo.
   * If it fails the scene stays. It rejects with an `AbortError` if another scene is opened before it has loaded.
   */
  async load(source?: Source): Promise<void> {
    return this.#open(fileSetOf(source), false);
  }

  async getCamera(): Promise<Camera> {
    return JSON.parse(await (await this.#shownWorker()).call("camera")) as Camera;
  }

  async setCamera(camera: Partial<Camera>): Promise<void> {
    return (await this.#shownWorker()).call("setCamera", JSON.stringify(camera));
  }

  /**
   * The settings also hold for the scenes that are loaded later, except `scene`, `variant`, `animation`, `at` and
   * `camera`, which are for the scene that is open, or else the next.
   */
  async setSettings(settings: Settings): Promise<void> {
    const applying = this.#opened.then(async () => {
      await this.#workers.shown?.call("setSettings", settingsJson(settings));
      if (PLACINGS.flat().some((name) => name in settings)) {
        const others = PLACINGS.filter((names) => !names.some((name) => name in settings));
        for (const name of others.flat()) delete this.#settings[name];
      }
      Object.assign(this.#settings, settings);
      if (this.#workers.shown) this.#forgetPerSceneSettings();
    });
    // It may read the file again, which later calls must wait for.
    this.#opened = applying.catch(ignore);
    return applying;
  }

  /** Resolves when the picture has converged. */
  async finished(): Promise<void> {
    return (await this.#shownWorker()).call("finished");
  }

  /**
   * The picture as it stands: after `finished` at the element's size in device pixels, and until
   * then perhaps smaller. It rejects if nothing has been drawn yet.
   */
  async readImage(): Promise<Radiance> {
    const [width, height, data, alpha] = await (await this.#shownWorker()).call("readImage");
    return alpha ? { width, height, data, alpha } : { width, height, data };
  }

  /** The same, as a file. An EXR holds radiance, and the others look as the picture does. */
  async toBlob(format: "png" | "jpeg" | "jpg" | "webp" | "exr" = "png"): Promise<Blob> {
    const types = { png: "image/png", jpeg: "image/jpeg", jpg: "image/jpeg", webp: "image/webp", exr: "image/x-exr" };
    if (!Object.keys(types).includes(format)) throw new Error('The format must be "png", "jpeg", "webp" or "exr".');
    const bytes = await (await this.#shownWorker()).call("encode", format);
    return new Blob([bytes], { type: types[format] });
  }

  /** Frees the worker and its device. Removing the element does this too; `load` starts it again. */
  dispose(): void {
    this.#workers.terminate(aborted("The viewer was disposed of."));
    this.#status.hide();
    this.#frame = undefined;
  }

  connectedCallback(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    if (this.hasAttribute("src")) this.#loadAttribute("src");
  }

  disconnectedCallback(): void {
    // An element that is only being moved is connected again before this microtask runs.
    queueMicrotask(() => {
      this.#isStarted = this.isConnected;
      if (!this.isConnected) this.dispose();
    });
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (this.#isStarted && now && now !== before && (name === "src" || this.#scene)) this.#loadAttribute(name);
  }

  get #hasPanels(): boolean {
    return this.hasAttribute("panels");
  }

  #loadAttribute(name: string): void {
    void this.#openAndReport(() => fileSetOf(this.getAttribute(name) || undefined), false);
  }

  /** For loads that no caller awaits, so errors are shown and sent as events. */
  async #openAndReport(find: () => FileSet | Promise<FileSet>, asksFirst: boolean): Promise<void> {
    try {
      const found = find();
      this.#open(found instanceof Promise ? await found : found, asksFirst).catch(ignore);
    } catch (problem) {
      this.#status.showError("That cannot be opened", errorMessage(problem), "Dismiss", () => this.#status.hide());
      this.#emit("rayfront-error", new Error(errorMessage(problem)));
    }
  }

  #open(fileSet: FileSet, asksFirst: boolean): Promise<void> {
    const start = (): Promise<void> => this.#workers.open(fileSet, asksFirst);
    const loadMapAndWeights = async (): Promise<void> => {
      const map = this.getAttribute("environment");
      if (map) await this.#workers.open(fileSetOf(map), false);
      const named = this.getAttribute("weights");
      const weights = this.#weights ?? (named ? fileSetOf(named) : undefined);
      if (weights) await this.#workers.open(weights, false);
    };
    const opening = keepsScene(fileSet) ? this.#opened.then(start) : start().then(loadMapAndWeights);
    if (!keepsScene(fileSet)) this.#scene = fileSet;
    if (isWeights(fileSet)) opening.then(() => (this.#weights = fileSet), ignore);
    // Later calls must not wait for a question about unsaved edits, which may never be answered.
    if (!asksFirst) this.#opened = opening.catch(ignore);
    return opening;
  }

  async #shownWorker(): Promise<SceneWorker> {
    await this.#opened;
    if (!this.#workers.shown) throw new Error("No scene is open.");
    return this.#workers.shown;
  }

  #listenForFiles(): void {
    this.#picker.addEventListener("change", () => {
      if (this.#picker.files?.length) void this.#openAndReport(() => fileSetOf([...(this.#picker.files ?? [])]), true);
      this.#picker.value = "";
    });
    for (const name of ["dragover", "dragleave", "drop"] as const) {
      this.addEventListener(name, (event) => {
        const transfer = event.dataTransfer;
        if (!this.#hasPanels || !transfer?.types.includes("Files")) return;
        event.preventDefault();
        this.#workers.broadcast({ type: "input", input: { type: "hover", files: name === "dragover" } });
        if (name === "drop") void this.#openAndReport(() => droppedFileSet(transfer), true);
      });
    }
  }

  #emit<Name extends keyof RayfrontEventMap>(name: Name, detail: RayfrontEventMap[Name]["detail"]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
  }

  #setProgress(progress: Progress): void {
    if (JSON.stringify(progress) === JSON.stringify(this.#progress)) return;
    this.#progress = progress;
    this.#emit("rayfront-progress", progress);
  }

  #onWorker(worker: SceneWorker, isShown: boolean): void {
    this.#input.sendState();
    if (!isShown) return;
    this.#area.prepend(worker.canvas);
    this.#status.hide();
  }

  #onPhase(phase: Progress["phase"], fileSet: FileSet): void {
    this.#setProgress({ phase, samples: 0, goal: 0 });
    const title = `${phase === "building" ? "Building" : "Opening"} ${fileSet.paths.length > 1 ? "the scene" : (fileSet.paths[0] ?? "the demo")}`;
    if (this.#workers.shown) this.#status.hide();
    else this.#status.showProgress(title, phase === "building" ? 0.5 : 0.15);
  }

  #onLoaded(isScene: boolean): void {
    if (isScene && Object.keys(this.#settings).length > 0) {
      this.#workers.shown?.call("setSettings", settingsJson(this.#settings)).catch((error: Error) => this.#emit("rayfront-error", error));
      this.#forgetPerSceneSettings();
    }
    this.#emit("rayfront-load", null);
  }

  #forgetPerSceneSettings(): void {
    for (const name of PER_SCENE) delete this.#settings[name];
  }

  #onError(error: Error, isFatal: boolean): void {
    if (isFatal) {
      this.#frame = undefined;
      const again = (): void => void this.#openAndReport(() => this.#scene ?? fileSetOf(), false);
      this.#status.showError("rayfront cannot show this", error.message, "Try again", again);
    }
    this.#emit("rayfront-error", error);
  }

  #onMessage(message: ToPage): void {
    if (message.type === "chooseFiles") this.#picker.click();
    if (message.type === "download") {
      const href = URL.createObjectURL(message.blob);
      Object.assign(document.createElement("a"), { href, download: message.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    if (message.type !== "frame") return;
    const { cursor, wantsText, copied, progress, title, isSeeThrough } = (this.#frame = message.frame);
    this.#area.style.cursor = cursor;
    this.#area.ariaLabel = title;
    this.#area.classList.toggle("see-through", isSeeThrough);
    this.#input.wantsText = wantsText;
    // If the browser refuses, the text is still on the screen to be selected.
    if (copied !== null) navigator.clipboard.writeText(copied).catch(ignore);
    if (progress && !this.#workers.isLoadingNext) this.#setProgress(progress);
  }
}
