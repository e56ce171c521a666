import { bundleOf, droppedBundle, isWeights, keepsScene } from "./bundles.js";
import { Card, STYLE } from "./card.js";
import { aborted, Director } from "./director.js";
import { Controls } from "./input.js";
import { type Bundle, describe, type Frame, type ToPage } from "./messages.js";
import type { Stage } from "./stage.js";
import type { Camera, Progress, Radiance, RayfrontEventMap, Settings, Source } from "./types.js";

function ignore(): void {}

/** The keys as a scene file spells them. */
function spelt(settings: Settings): string {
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
  readonly #card = new Card();
  readonly #controls = new Controls(this.#area, (input) => this.#director.tellAll({ type: "input", input }), () => this.#hasPanels);
  readonly #director: Director = new Director({
    isBare: () => !this.#hasPanels,
    onStage: (stage, isShown) => this.#onStage(stage, isShown),
    onPhase: (phase, bundle) => this.#onPhase(phase, bundle),
    onLoaded: (isScene) => this.#onLoaded(isScene),
    onError: (error, isFatal) => this.#onError(error, isFatal),
    onMessage: (message) => this.#onMessage(message),
  });
  /** Settles when all that has been asked for is open. */
  #opened: Promise<void> = Promise.resolve();
  #scene?: Bundle;
  /** Each scene has a worker of its own, which must be given them again. */
  #weights?: Bundle;
  #isStarted = false;
  #settings: Settings = {};
  #progress: Progress = { phase: "starting", samples: 0, goal: 0 };
  #frame?: Frame;

  constructor() {
    super();
    const [root, sheet] = [this.attachShadow({ mode: "open", delegatesFocus: true }), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.#area.append(this.#controls.field);
    root.append(this.#area, this.#card.element, this.#picker);
    this.#takeFiles();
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
   * If it fails the scene stays. It rejects with an `AbortError` if another scene overtakes it.
   */
  async load(source?: Source): Promise<void> {
    return this.#open(bundleOf(source), false);
  }

  async getCamera(): Promise<Camera> {
    return JSON.parse(await (await this.#stage()).call("camera")) as Camera;
  }

  async setCamera(camera: Partial<Camera>): Promise<void> {
    return (await this.#stage()).call("setCamera", JSON.stringify(camera));
  }

  /** The settings also hold for the scenes that are loaded later. */
  async setSettings(settings: Settings): Promise<void> {
    await this.#opened;
    await this.#director.shown?.call("setSettings", spelt(settings));
    Object.assign(this.#settings, settings);
  }

  /** Resolves when the picture has converged. */
  async finished(): Promise<void> {
    return (await this.#stage()).call("finished");
  }

  /**
   * The picture as it stands: after `finished` at the element's size in device pixels, and until
   * then perhaps smaller. It rejects if nothing has been drawn yet.
   */
  async readImage(): Promise<Radiance> {
    const [width, height, data] = await (await this.#stage()).call("readImage");
    return { width, height, data };
  }

  /** The same, as a file. A PNG looks as the picture does; an EXR holds radiance. */
  async toBlob(format: "png" | "exr" = "png"): Promise<Blob> {
    if (!["png", "exr"].includes(format)) throw new Error('The format must be "png" or "exr".');
    const bytes = await (await this.#stage()).call("encode", format === "png");
    return new Blob([bytes], { type: format === "png" ? "image/png" : "image/x-exr" });
  }

  /** Frees the worker and its device. Removing the element does this too; `load` starts it again. */
  dispose(): void {
    this.#director.end(aborted("The viewer was disposed of."));
    this.#card.hide();
    this.#frame = undefined;
  }

  connectedCallback(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    if (this.hasAttribute("src")) this.#loadAttribute("src");
  }

  disconnectedCallback(): void {
    // An element that is only moved is back by then.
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
    void this.#openFound(() => bundleOf(this.getAttribute(name) || undefined), false);
  }

  /** For what no caller awaits: its errors are shown, and sent as events. */
  async #openFound(find: () => Bundle | Promise<Bundle>, asksFirst: boolean): Promise<void> {
    try {
      const found = find();
      this.#open(found instanceof Promise ? await found : found, asksFirst).catch(ignore);
    } catch (problem) {
      this.#card.showError("That cannot be opened", describe(problem), "Dismiss", () => this.#card.hide());
      this.#emit("rayfront-error", new Error(describe(problem)));
    }
  }

  #open(bundle: Bundle, asksFirst: boolean): Promise<void> {
    const start = (): Promise<void> => this.#director.open(bundle, asksFirst);
    const equip = async (): Promise<void> => {
      const map = this.getAttribute("environment");
      if (map) await this.#director.open(bundleOf(map), false);
      const named = this.getAttribute("weights");
      const weights = this.#weights ?? (named ? bundleOf(named) : undefined);
      if (weights) await this.#director.open(weights, false);
    };
    const opening = keepsScene(bundle) ? this.#opened.then(start) : start().then(equip);
    if (!keepsScene(bundle)) this.#scene = bundle;
    if (isWeights(bundle)) opening.then(() => (this.#weights = bundle), ignore);
    // A question may never be answered.
    if (!asksFirst) this.#opened = opening.catch(ignore);
    return opening;
  }

  async #stage(): Promise<Stage> {
    await this.#opened;
    if (!this.#director.shown) throw new Error("No scene is open.");
    return this.#director.shown;
  }

  #takeFiles(): void {
    this.#picker.addEventListener("change", () => {
      if (this.#picker.files?.length) void this.#openFound(() => bundleOf([...(this.#picker.files ?? [])]), true);
      this.#picker.value = "";
    });
    for (const name of ["dragover", "dragleave", "drop"] as const) {
      this.addEventListener(name, (event) => {
        const transfer = event.dataTransfer;
        if (!this.#hasPanels || !transfer?.types.includes("Files")) return;
        event.preventDefault();
        this.#director.tellAll({ type: "input", input: { type: "hover", files: name === "dragover" } });
        if (name === "drop") void this.#openFound(() => droppedBundle(transfer), true);
      });
    }
  }

  #emit<Name extends keyof RayfrontEventMap>(name: Name, detail: RayfrontEventMap[Name]["detail"]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
  }

  #report(progress: Progress): void {
    if (JSON.stringify(progress) === JSON.stringify(this.#progress)) return;
    this.#progress = progress;
    this.#emit("rayfront-progress", progress);
  }

  #onStage(stage: Stage, isShown: boolean): void {
    this.#controls.describe();
    if (!isShown) return;
    this.#area.prepend(stage.canvas);
    this.#card.hide();
  }

  #onPhase(phase: Progress["phase"], bundle: Bundle): void {
    this.#report({ phase, samples: 0, goal: 0 });
    const title = `${phase === "building" ? "Building" : "Opening"} ${bundle.paths.length > 1 ? "the scene" : (bundle.paths[0] ?? "the demo")}`;
    if (this.#director.shown) this.#card.hide();
    else this.#card.showProgress(title, phase === "building" ? 0.5 : 0.15);
  }

  #onLoaded(isScene: boolean): void {
    if (isScene && Object.keys(this.#settings).length > 0) {
      this.#director.shown?.call("setSettings", spelt(this.#settings)).catch((error: Error) => this.#emit("rayfront-error", error));
    }
    this.#emit("rayfront-load", null);
  }

  #onError(error: Error, isFatal: boolean): void {
    if (isFatal) {
      this.#frame = undefined;
      const again = (): void => void this.#openFound(() => this.#scene ?? bundleOf(), false);
      this.#card.showError("rayfront cannot show this", error.message, "Try again", again);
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
    const { cursor, wantsText, copied, progress, title } = (this.#frame = message.frame);
    this.#area.style.cursor = cursor;
    this.#area.ariaLabel = title;
    this.#controls.wantsText = wantsText;
    // If the browser refuses, the text is still on the screen to be selected.
    if (copied !== null) navigator.clipboard.writeText(copied).catch(ignore);
    if (progress && !this.#director.isPreparing) this.#report(progress);
  }
}
