import { Coordinator } from "./coordinator.js";
import { ignore } from "./errors.js";
import { FileInput } from "./file-input.js";
import { InputForwarder } from "./input.js";
import { type Input, type Notice, toJson, type ToPage } from "./messages.js";
import { loadSettingsCheck } from "./program.js";
import { ATTRIBUTE_KINDS, requestOfAttribute, requestsOf } from "./requests.js";
import { SceneWorker } from "./scene-worker.js";
import { StatusOverlay } from "./status-overlay.js";
import { STYLE } from "./style.js";
import type { Camera, Progress, Radiance, RayfrontEventMap, Settings, Source } from "./types.js";
import { Visibility } from "./visibility.js";

const ATTRIBUTES = ["src", "environment", "weights", "poster", "loading", "panels", "transparent"] as const;

/** A server that renders pages imports the package too, and has no elements. */
const BaseElement = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);

/**
 * `<rayfront-viewer src="model.glb">`: a path-traced picture that can be orbited. It moves to the latest scene, map,
 * weights and settings that it was given, in whatever order their files arrive. Calls wait for the loads before them.
 */
export class RayfrontViewer extends BaseElement {
  static observedAttributes: string[] = [...ATTRIBUTES];

  readonly #area: HTMLElement = Object.assign(document.createElement("div"), { className: "area", tabIndex: 0, role: "application", ariaLabel: "3D picture" });
  readonly #input = new InputForwarder(this.#area, (input) => this.#sendInput(input), () => this.panels);
  readonly #visibility = new Visibility(this, () => this.#coordinator.update());
  readonly #status = new StatusOverlay(
    () => this.#coordinator.retry(),
    (address) => this.#notify("warning", new Error(`${address}: the poster cannot be shown`)),
  );
  readonly #files = new FileInput(this, {
    takesDrops: () => this.panels,
    onHover: (files) => this.#sendInput({ type: "hover", files }),
    onDrop: (fileSet) => this.#coordinator.drop(fileSet),
    onError: (error) => this.#coordinator.report(error),
  });
  readonly #coordinator: Coordinator = new Coordinator({
    hasPanels: () => this.panels,
    isVisible: () => this.#visibility.isVisible,
    isEager: () => this.loading === "eager",
    startWorker: (onMessage) => {
      const worker = new SceneWorker(onMessage);
      for (const input of this.#input.state) worker.send({ type: "input", input });
      return worker;
    },
    loadSettingsCheck,
    onChange: () => this.#render(),
    onLoad: () => this.#afterRendering(() => this.#emit("rayfront-load", null)),
    onNotice: (severity, notice) => this.#notify(severity, notice),
    onMessage: (worker, message) => this.#onMessage(worker, message),
  });
  #reportedProgress = JSON.stringify(this.progress);
  #isAttached = false;

  constructor() {
    super();
    const [root, sheet] = [this.attachShadow({ mode: "open", delegatesFocus: true }), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.#area.append(this.#input.field);
    root.append(this.#area, ...this.#status.elements, this.#files.picker);
  }

  /** The address of a model or a scene file. Without one, nothing is shown. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }
  set src(address: string | null) {
    this.#reflect("src", address);
  }

  /** The address of an `.hdr` or `.exr` map to light the scene. Without one, the scene has its own sky. */
  get environment(): string {
    return this.getAttribute("environment") ?? "";
  }
  set environment(address: string | null) {
    this.#reflect("environment", address);
  }

  /** The address of the neural denoiser's `.tza` file. */
  get weights(): string {
    return this.getAttribute("weights") ?? "";
  }
  set weights(address: string | null) {
    this.#reflect("weights", address);
  }

  /** The address of an image to show while there is no picture. */
  get poster(): string {
    return this.getAttribute("poster") ?? "";
  }
  set poster(address: string | null) {
    this.#reflect("poster", address);
  }

  /** With `lazy`, the attributes' files are not loaded until the element can be seen. */
  get loading(): "lazy" | "eager" {
    return this.getAttribute("loading")?.toLowerCase() === "lazy" ? "lazy" : "eager";
  }
  set loading(value: "lazy" | "eager") {
    this.#reflect("loading", value);
  }

  /** Whether it is the whole application, and not only the picture. */
  get panels(): boolean {
    return this.hasAttribute("panels");
  }
  set panels(isOn: boolean) {
    this.toggleAttribute("panels", Boolean(isOn));
  }

  /** Whether the page shows in place of the sky. */
  get transparent(): boolean {
    return this.hasAttribute("transparent");
  }
  set transparent(isOn: boolean) {
    this.toggleAttribute("transparent", Boolean(isOn));
  }

  /** How far it has got. The event `rayfront-progress` reports each change. */
  get progress(): Progress {
    return this.#coordinator.progress;
  }

  /** Whether edits made in the panels are in no downloaded scene file yet. */
  get isUnsaved(): boolean {
    return this.#coordinator.shown?.frame?.isUnsaved ?? false;
  }

  /**
   * Opens a model or a scene file, relights with an `.hdr` or `.exr` map, takes `.tza` weights, or
   * with no source opens the demo.
   * If it fails, nothing changes. It rejects with an `AbortError` if a later load of the same kind overtakes it.
   */
  async load(source?: Source): Promise<void> {
    await Promise.all(requestsOf(source, this.baseURI).map((request) => this.#coordinator.load(request)));
  }

  async getCamera(): Promise<Camera> {
    return JSON.parse(await this.#coordinator.ask("camera", (worker) => worker.call("camera"))) as Camera;
  }

  async setCamera(camera: Partial<Camera>): Promise<void> {
    return this.#coordinator.setCamera(toJson(camera));
  }

  /**
   * The settings also hold for the scenes that are loaded later, except `scene`, `variant`, `animation`, `at` and
   * `camera`, which are for the scene that is open, or else the next. If a value is bad it rejects, and the others hold.
   */
  async setSettings(settings: Settings): Promise<void> {
    if (typeof settings !== "object" || settings === null) throw new TypeError("The settings must be an object.");
    this.#visibility.refresh();
    return this.#coordinator.setSettings(settings);
  }

  /** Resolves when the picture has converged. Until then it is rendered even if the element cannot be seen. */
  async finished(): Promise<void> {
    return this.#coordinator.ask("progress", (worker) => worker.call("finished"));
  }

  /**
   * The picture as it stands: after `finished` at the element's size in device pixels, and until
   * then perhaps smaller. It rejects if nothing has been drawn yet.
   */
  async readImage(): Promise<Radiance> {
    const [width, height, data, alpha] = await this.#coordinator.ask("picture", (worker) => worker.call("readImage"));
    return alpha ? { width, height, data, alpha } : { width, height, data };
  }

  /** The same, as a file. An EXR holds radiance, and the others look as the picture does. */
  async toBlob(format: "png" | "jpeg" | "jpg" | "webp" | "exr" = "png"): Promise<Blob> {
    const types = { png: "image/png", jpeg: "image/jpeg", jpg: "image/jpeg", webp: "image/webp", exr: "image/x-exr" };
    if (!Object.keys(types).includes(format)) throw new Error('The format must be "png", "jpeg", "webp" or "exr".');
    const bytes = await this.#coordinator.ask("picture", (worker) => worker.call("encode", format));
    return new Blob([bytes], { type: types[format] });
  }

  /** Frees the worker and its device. Removing the element does this too; `load` or a new `src` starts it again. */
  dispose(): void {
    this.#coordinator.dispose();
  }

  connectedCallback(): void {
    if (this.#isAttached) return;
    this.#isAttached = true;
    // A property that was set before the element was defined hides the accessor.
    for (const name of ATTRIBUTES.filter((name) => Object.hasOwn(this, name))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#visibility.start();
    this.#coordinator.resume();
  }

  disconnectedCallback(): void {
    // An element that is only being moved is connected again before this microtask runs.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#isAttached = false;
      this.#visibility.stop();
      this.dispose();
    });
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (name === "src" || name === "environment" || name === "weights") {
      const [kind, address] = [ATTRIBUTE_KINDS[name], now?.trim()];
      if (!address && before?.trim()) this.#coordinator.unload(kind);
      if (address && address !== this.#coordinator.addressOf(kind)) {
        this.#coordinator.load(requestOfAttribute(kind, address, this.baseURI)).catch(ignore);
      }
      if (address && name === "src" && this.isConnected) this.#coordinator.resume();
    }
    if (name === "transparent" && (before === null) !== (now === null)) {
      this.#coordinator.setSettings({ transparent: now === null ? null : true }, true).catch(ignore);
    }
    this.#coordinator.update();
  }

  #reflect(name: string, value: string | null | undefined): void {
    if (value !== null && value !== undefined) this.setAttribute(name, value);
    else if (this.getAttribute(name)) this.removeAttribute(name);
    else {
      this.removeAttribute(name);
      // What `load` opened has no attribute to remove.
      if (name === "environment" || name === "weights") this.#coordinator.unload(name);
    }
  }

  /** The page's listeners may call anything, so they never run in the middle of a change. */
  #afterRendering(action: () => void): void {
    queueMicrotask(() => {
      this.#render();
      action();
    });
  }

  #emit<Name extends keyof RayfrontEventMap>(name: Name, detail: RayfrontEventMap[Name]["detail"]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
  }

  #notify(severity: Notice["severity"], notice: Error): void {
    this.#afterRendering(() => {
      if (!this.#status.isShowing(notice)) this.#status.announce(severity, notice.message);
      if (severity !== "info") this.#emit(`rayfront-${severity}`, notice);
    });
  }

  /** A worker that is still loading needs only the size and the focus. */
  #sendInput(input: Input): void {
    const { shown, workers } = this.#coordinator;
    for (const worker of workers) if (worker === shown || input.type === "resize" || input.type === "focus") worker.send({ type: "input", input });
  }

  #render(): void {
    const { shown, loading, failure, progress } = this.#coordinator;
    const isBlank = !shown || !(shown.hasPicture || this.panels);
    if (shown && shown.canvas.parentNode !== this.#area) this.#area.prepend(shown.canvas);
    this.#area.classList.toggle("blank", isBlank);
    this.#area.style.cursor = shown?.frame?.cursor ?? "";
    this.#area.ariaLabel = shown?.frame?.title ?? "3D picture";
    this.#input.wantsText = shown?.frame?.wantsText ?? false;
    const label = loading ? `Opening ${loading.request.name}` : "Preparing the picture";
    this.#status.show({
      poster: isBlank ? this.poster : "",
      waiting: isBlank || progress.phase === "reading" || loading ? { phase: progress.phase, label } : undefined,
      failure: shown || loading ? undefined : failure?.error,
    });
    if (JSON.stringify(progress) === this.#reportedProgress) return;
    this.#reportedProgress = JSON.stringify(progress);
    this.#emit("rayfront-progress", progress);
  }

  #onMessage(worker: SceneWorker, message: ToPage): void {
    if (message.type === "chooseFiles") this.#files.choose((fileSet) => worker.send({ type: "chosen", fileSet }));
    if (message.type === "download") {
      const href = URL.createObjectURL(message.blob);
      Object.assign(document.createElement("a"), { href, download: message.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    // If the browser refuses, the text is still on the screen to be selected.
    if (message.type === "frame" && message.frame.copied !== null) navigator.clipboard.writeText(message.frame.copied).catch(ignore);
  }
}
