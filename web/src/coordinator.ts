// Holds what the page wants (a scene, a map, weights and settings) and moves the workers to the latest of it.
//
// Every call gets a number, its `order`, and the outcome follows from those numbers and not from which download
// ends first. A new scene loads in a new, hidden worker, which replaces the shown one only once it has loaded.
import { aborted, asError, ignore, isAbort } from "./errors.js";
import { type FileKind, kindOf } from "./file-kinds.js";
import { Load, type LoadRequest } from "./load.js";
import { DEMO, type FileSet, type Notice, type ToPage } from "./messages.js";
import { type Held, type HeldKind, OpenScene } from "./open-scene.js";
import type { SettingsCheck } from "./program.js";
import { ofFileSet } from "./requests.js";
import type { SceneWorker } from "./scene-worker.js";
import { type Task, TaskQueue } from "./task-queue.js";
import type { Progress, Settings } from "./types.js";
import { isPerScene, refusalOf, type Setting, settingsJson, WantedSettings } from "./wanted-settings.js";

/** What the coordinator needs of the element. None of these may call back into it at once. */
export interface Surroundings {
  hasPanels(): boolean;
  isVisible(): boolean;
  /** Whether the attributes' files are loaded even while the element cannot be seen. */
  isEager(): boolean;
  startWorker(onMessage: (worker: SceneWorker, message: ToPage) => void): SceneWorker;
  loadSettingsCheck(): Promise<SettingsCheck>;
  /** `shown`, `progress`, `loading` or `failure` may have changed. */
  onChange(): void;
  onLoad(): void;
  onNotice(severity: Notice["severity"], notice: Error): void;
  /** Any other message from the shown worker. */
  onMessage(worker: SceneWorker, message: ToPage): void;
}

const HELD_KINDS = ["environment", "weights"] as const;

function isHeld(kind?: FileKind): kind is HeldKind {
  return kind === "environment" || kind === "weights";
}

/** Whether a change of the settings or the camera waits for this load. `transparent` takes the place of a background. */
function precedesChange(load: Load, order: number): boolean {
  return load.awaitedFrom < order && (load.mayBeScene || load.kind === "background");
}

function overtaken(): Error {
  return aborted("Something else was opened.");
}

export class Coordinator {
  /** With panels, a worker is shown even when it has no scene, for its menus. */
  shown?: SceneWorker;
  /** Why there is no scene, and what to try again. `isFatal` says that a worker could not start, or has died. */
  failure?: { error: Error; isFatal: boolean; request?: LoadRequest };
  #scene?: OpenScene;
  /** Whether the shown scene has caught up with the calls that were made while it loaded. */
  #isReady = false;
  /** The last scene that was shown, and the last that `src` named. One comes back after `dispose` and `resume`. */
  #lastScene: { shown?: LoadRequest; named?: LoadRequest } = {};
  #loads: Load[] = [];
  #held: Record<HeldKind, Held & { address?: string }> = { environment: { order: 0 }, weights: { order: 0 } };
  /** The order of the last request of each kind. */
  readonly #latest: Partial<Record<FileKind, number>> = {};
  readonly #settings: WantedSettings;
  readonly #tasks = new TaskQueue(() => this.update());
  #order = 0;
  /** Before the element is connected, and after it is disposed of, loads that are waiting stay so. */
  #isStopped = true;
  #isUpdateDue = false;

  constructor(private readonly surroundings: Surroundings) {
    this.#settings = new WantedSettings(() => surroundings.loadSettingsCheck());
  }

  /** The scene that is being loaded. */
  get loading(): Load | undefined {
    return this.#loads.findLast((load) => load.mayBeScene && load.stage !== "waiting");
  }

  get progress(): Progress {
    const [loading, shown] = [this.loading, this.shown?.progress];
    if (loading) return { phase: loading.stage === "starting" || loading.stage === "building" ? loading.stage : "reading", samples: 0, goal: 0 };
    if (!shown) return { phase: "idle", samples: 0, goal: 0 };
    return this.#loads.some((load) => load.stage !== "waiting") ? { ...shown, phase: "reading" } : shown;
  }

  get workers(): SceneWorker[] {
    return [this.shown, ...this.#loads.map((load) => load.worker)].filter((worker) => worker !== undefined);
  }

  load(request: LoadRequest): Promise<void> {
    if (request.origin !== "attribute") this.resume();
    const load = this.#add(request);
    if (request.origin !== "attribute") this.#startLoads();
    else if (request.kind === "scene") this.#lastScene.named = request;
    return load.settled;
  }

  /** The attribute's value that is loaded or being loaded, if that is where this kind of file last came from. */
  addressOf(kind: "scene" | HeldKind): string | undefined {
    const pending = this.#loads.findLast((load) => load.kind === kind || load.kind === undefined);
    if (kind === "scene") return (pending ?? this.#scene)?.request.address;
    if (kind === "environment" && this.#settings.choosesSkyAfter((pending ?? this.#held[kind]).order)) return undefined;
    return (pending?.request ?? this.#held[kind]).address;
  }

  /** Goes back to no scene, no map or no weights. */
  unload(kind: "scene" | HeldKind): void {
    const order = (this.#latest[kind] = ++this.#order);
    for (const load of this.#loads) if (load.kind === kind && load.stage !== "applying") this.#settle(load, overtaken());
    if (kind === "scene") {
      this.#lastScene = {};
      this.#endEarlierScenes(order);
      this.#show(undefined, undefined);
    } else {
      this.#held[kind] = { order };
      this.#inBackground({ order, isRepeated: true, run: () => this.#applyHeld(this.#scene) });
    }
  }

  /** `isTrusted` is for the element's own values, which need no check and start no load. */
  async setSettings(values: Settings, isTrusted = false): Promise<void> {
    const order = ++this.#order;
    const [settings, checked] = [this.#settings.add(values, order, isTrusted), this.#settings.checked];
    // A page may configure many elements that are out of sight, and that must not load them all.
    const isOnlyHeld = isTrusted || (!this.#scene && !this.loading && !this.#mayStart);
    if (!isOnlyHeld) this.#startLoads();
    let isAnswered = isOnlyHeld;
    const run = async (): Promise<void> => {
      await checked;
      const [scene, wanted] = [this.#scene, this.#settings.remaining(settings)];
      // A scene that was asked for later has been opened with them.
      if (!scene || scene.order > order) return;
      await scene.applySettings(wanted);
      this.#settings.confirm(wanted, scene.request);
      await this.#applyHeld(scene);
      if (isAnswered) this.report(refusalOf(wanted));
    };
    const applied = this.#tasks.add({ order, waitsFor: (load) => precedesChange(load, order), isRepeated: true, run });
    await Promise.race([checked, applied]);
    isAnswered ||= refusalOf(settings) !== undefined;
    if (!isAnswered) await applied;
    const refusal = refusalOf(settings);
    if (refusal) throw refusal;
  }

  setCamera(view: string): Promise<void> {
    const order = ++this.#order;
    this.#startLoads();
    const run = async (): Promise<void> => {
      const scene = this.#requireScene();
      if (scene.order < order) await scene.worker.call("setCamera", view);
    };
    return this.#tasks.add({ order, waitsFor: (load) => !this.#isStopped && precedesChange(load, order), isRepeated: true, run });
  }

  /** Asks the shown worker once the earlier loads are done: those of scenes for the camera, and all for the picture. */
  ask<T>(about: "camera" | "progress" | "picture", question: (worker: SceneWorker) => Promise<T>): Promise<T> {
    const order = ++this.#order;
    this.#startLoads();
    return this.#tasks.add({
      order,
      waitsFor: (load) => !this.#isStopped && load.awaitedFrom < order && (about !== "camera" || load.mayBeScene),
      isConcurrent: true,
      isRepeated: about !== "picture",
      run: () => question(this.#requireScene().worker),
    });
  }

  /** Opens files that the user has dropped. The shown worker decides what they are for. */
  drop(fileSet: FileSet): void {
    if (this.shown) this.shown.send({ type: "dropped", fileSet });
    else this.load({ ...ofFileSet(fileSet), origin: "user" }).catch(ignore);
  }

  retry(): void {
    const request = this.failure?.request;
    this.failure = undefined;
    if (request) this.#add(request);
    this.resume();
  }

  resume(): void {
    this.#isStopped = false;
    this.update();
  }

  /** Ends every worker and download, and rejects every call. What is wanted is loaded again after `resume`. */
  dispose(): void {
    const reason = aborted("The viewer was disposed of.");
    const pending = this.#loads;
    const kept = pending.filter((load) => load.request.origin === "attribute");
    const scene = kept.find((load) => load.kind === "scene")?.request ?? this.#lastScene.shown ?? this.#lastScene.named;
    this.#isStopped = true;
    for (const load of pending) this.#settle(load, reason);
    this.#tasks.rejectAll(reason);
    this.#show(undefined, undefined, reason);
    for (const { request, order } of kept) if (request.kind !== "scene") this.#enlist(new Load(request, order));
    // It comes after all the settings so far, so it is opened with them.
    if (scene) this.#enlist(new Load(scene, ++this.#order));
  }

  /** Acts on the present state, once the page's script has made all its changes. */
  update(): void {
    if (this.#isUpdateDue) return;
    this.#isUpdateDue = true;
    queueMicrotask(() => {
      this.#isUpdateDue = false;
      const hasPanels = this.surroundings.hasPanels();
      if (this.#mayStart) this.#startLoads();
      for (const load of this.#loads) if (load.stage !== "waiting" && !load.isRunning) void this.#run(load);
      if (!this.#scene && !hasPanels) this.#endShown(aborted("The panels were taken away."));
      if (!this.shown && hasPanels && this.#mayStart && !this.loading && !this.failure?.isFatal) {
        this.shown = this.#startWorker();
        if (this.failure) this.shown.send({ type: "showError", error: this.failure.error.message });
      }
      this.#tasks.advance(this.#loads);
      this.shown?.setMode(!hasPanels, !this.surroundings.isVisible() || (this.#scene !== undefined && !this.#isReady));
      this.surroundings.onChange();
    });
  }

  get #mayStart(): boolean {
    return !this.#isStopped && (this.surroundings.isVisible() || this.surroundings.isEager());
  }

  #startLoads(): void {
    if (this.#isStopped) return;
    for (const load of this.#loads) {
      if (load.stage !== "waiting") continue;
      load.stage = this.shown ? "reading" : "starting";
      this.update();
    }
  }

  #startWorker(): SceneWorker {
    const worker = this.surroundings.startWorker((from, message) => this.#onMessage(from, message));
    worker.setMode(!this.surroundings.hasPanels(), true);
    return worker;
  }

  #add(request: LoadRequest): Load {
    const load = this.#enlist(new Load(request, ++this.#order));
    if (load.kind) this.#onKind(load, load.kind);
    return load;
  }

  #enlist(load: Load): Load {
    // Its failure is also an event, so nobody has to await it.
    load.settled.catch(ignore);
    this.#loads = [...this.#loads, load];
    this.update();
    return load;
  }

  /** Of two loads of one kind the later wins, and the calls that waited for the earlier wait for it. */
  #onKind(load: Load, kind: FileKind): void {
    load.kind = kind;
    const latest = (this.#latest[kind] = Math.max(this.#latest[kind] ?? 0, load.order));
    const rivals = kind === "profile" ? [] : this.#loads.filter((other) => other.kind === kind && other.stage !== "applying");
    const winner = rivals.find(({ order }) => order === latest);
    for (const loser of rivals.filter((other) => other !== winner)) {
      if (winner) winner.awaitedFrom = Math.min(winner.awaitedFrom, loser.awaitedFrom);
      if (winner && loser.stage !== "waiting" && winner.stage === "waiting") winner.stage = "reading";
      // The viewer has itself dropped a load that the user has followed with another.
      if (winner?.request.origin === "user") loser.asker = undefined;
      if (kind === "scene") this.#settings.dropPerScene(loser.order, latest);
      this.#settle(loser, overtaken());
    }
    // A map and the like need something to go with.
    const hasScene = this.#latest.scene !== undefined || this.#loads.some((other) => other.mayBeScene);
    if (!hasScene && load.request.origin === "call") {
      this.#latest.scene = load.order - 0.5;
      this.#enlist(new Load(ofFileSet(DEMO), this.#latest.scene)).stage = "starting";
    }
    this.update();
  }

  async #run(load: Load): Promise<void> {
    load.isRunning = true;
    try {
      // The worker starts while the file is on its way.
      if (load.kind === "scene") load.worker = this.#startWorker();
      const fileSet = await load.request.read(load.signal, (kind) => !load.kind && !load.signal.aborted && this.#onKind(load, kind));
      load.signal.throwIfAborted();
      await (load.kind === "scene" ? this.#openScene(load, fileSet) : this.#addToScene(load, fileSet));
    } catch (error) {
      this.#fail(load, asError(error), false);
    }
  }

  async #openScene(load: Load, fileSet: FileSet): Promise<void> {
    let worker = (load.worker ??= this.#startWorker());
    await this.#settings.checked;
    const wanted = (): Setting[] => this.#settings.forScene(load.request, load.order, !this.#scene);
    const settings = wanted();
    try {
      await worker.call("openScene", fileSet, settingsJson(settings));
    } catch (error) {
      if (worker.isTerminated || !settings.some(isPerScene)) throw error;
      // The file may only lack what a setting names. That setting is then refused by itself, further on.
      worker.terminate(asError(error));
      worker = load.worker = this.#startWorker();
      await worker.call("openScene", fileSet, "{}");
    }
    const scene = new OpenScene(worker, load.request, load.order, fileSet);
    const given = await this.#prepare(scene, wanted);
    load.signal.throwIfAborted();
    this.#settings.confirm(given, load.request);
    this.#endEarlierScenes(load.order, load.request);
    this.#show(worker, scene);
    for (const { severity, text } of new Map(load.notices.map((notice) => [notice.text, notice])).values()) {
      this.surroundings.onNotice(severity, new Error(text));
    }
    this.surroundings.onLoad();
    this.#settle(load);
  }

  /** Gives a new scene the page's settings, map and weights. Returns those settings. */
  async #prepare(scene: OpenScene, wanted: () => Setting[]): Promise<Setting[]> {
    for (;;) {
      const settings = wanted();
      await scene.applySettings(settings);
      const refusal = refusalOf(settings);
      if (!refusal) return this.#applyHeld(scene).then(() => settings);
      // The values that the refused ones had replaced hold again.
      this.report(refusal);
    }
  }

  async #applyHeld(scene?: OpenScene): Promise<void> {
    for (const kind of HELD_KINDS) {
      for (let held; scene && held !== this.#held[kind]; ) {
        held = this.#held[kind];
        try {
          await scene.apply(kind, held);
        } catch (error) {
          if (isAbort(error)) throw error;
          if (held.fallback && held === this.#held[kind]) this.#held[kind] = held.fallback;
          if (scene.worker.isTerminated) throw error;
          this.report(asError(error));
        }
      }
    }
  }

  /** A map or weights go to whichever scene is shown. The others are for the scene that was asked for before them. */
  #addToScene(load: Load, fileSet: FileSet): Promise<void> {
    const { kind, order, request } = load;
    const run = async (): Promise<void> => {
      if (load.signal.aborted) return;
      const scene = this.#scene;
      load.stage = "applying";
      if (isHeld(kind)) {
        const held = { order, fileSet, address: request.address, fallback: this.#held[kind] };
        if (order > this.#held[kind].order) await scene?.apply(kind, held);
        if (order > this.#held[kind].order) this.#held[kind] = held;
        if (scene?.hasChosenSince(kind, order)) return this.#settle(load, overtaken());
      } else if (!scene) throw new Error(`${request.name}: no scene is open`);
      else if (scene.order > order) return this.#settle(load, overtaken());
      else await scene.worker.call("add", fileSet);
      if (scene) this.surroundings.onLoad();
      this.#settle(load);
    };
    const waitsFor = (other: Load): boolean => other.mayBeScene && (isHeld(kind) ? !this.#scene : other.awaitedFrom < order);
    return this.#tasks.add({ order, waitsFor, isRepeated: true, run });
  }

  #requireScene(): OpenScene {
    if (!this.#scene) throw new Error("No scene is open.");
    return this.#scene;
  }

  #inBackground(task: Task<void>): void {
    // It fails only if the worker has ended, which is reported where that happens.
    this.#tasks.add(task).catch(ignore);
  }

  /** Ends what was meant for the scenes before this one. A file whose first bytes have still not come counts as such a scene. */
  #endEarlierScenes(order: number, kept?: LoadRequest): void {
    for (const load of this.#loads) if (load.order < order && !isHeld(load.kind)) this.#settle(load, overtaken());
    this.#settings.dropPerScene(0, order, kept);
  }

  #endShown(reason: Error): void {
    this.shown?.terminate(reason);
    this.shown = undefined;
  }

  #show(worker?: SceneWorker, scene?: OpenScene, reason = aborted("Another scene was opened.")): void {
    if (worker !== this.shown) this.#endShown(reason);
    [this.shown, this.#scene, this.failure, this.#isReady] = [worker, scene, undefined, false];
    this.update();
    if (!scene) return;
    this.#lastScene.shown = scene.request;
    this.#inBackground({ order: 0, run: () => this.#applyHeld(scene) });
    // Rendering any sooner would compile shaders for settings that are about to change.
    this.#inBackground({ order: this.#order, run: () => Promise.resolve(void (this.#isReady ||= scene === this.#scene)) });
  }

  #settle(load: Load, error?: Error): void {
    if (!this.#loads.includes(load)) return;
    this.#loads = this.#loads.filter((other) => other !== load);
    load.settle(error);
    this.update();
  }

  #fail(load: Load, error: Error, isFatal: boolean): void {
    if (!this.#loads.includes(load)) return;
    if (load.mayBeScene && !this.#scene) this.failure = { error, isFatal: isFatal && !this.shown, request: load.request };
    // The panels that asked for it show the error themselves.
    if (load.asker) this.surroundings.onNotice("error", error);
    else if (load.mayBeScene || error !== this.failure?.error) this.report(error);
    if (load.kind === "scene") for (const other of this.#loads) if (!other.kind && other.order < load.order) this.#settle(other, overtaken());
    this.#settle(load, error);
  }

  /** Tells the page, and shows it in the panels if there are any. */
  report(error?: Error): void {
    if (!error) return;
    this.shown?.send({ type: "showError", error: error.message });
    this.surroundings.onNotice("error", error);
  }

  #onMessage(worker: SceneWorker, message: ToPage): void {
    const load = this.#loads.find((other) => other.worker === worker);
    if (load) this.#onHiddenMessage(load, message);
    else if (worker === this.shown) this.#onShownMessage(worker, message);
    this.update();
  }

  #onHiddenMessage(load: Load, message: ToPage): void {
    if (message.type === "fatal") this.#fail(load, new Error(message.error), true);
    if (message.type === "notice") load.notices.push(message.notice);
    if (message.type === "building") {
      load.stage = "building";
      load.asker?.worker.send({ type: "replacementBuilding", fileSet: load.asker.fileSet });
    }
  }

  #onShownMessage(worker: SceneWorker, message: ToPage): void {
    switch (message.type) {
      case "replace":
        this.#add({ ...ofFileSet(message.fileSet), origin: "user" }).asker = { worker, fileSet: message.fileSet.id };
        return this.#startLoads();
      case "loaded":
        return this.#onUserLoaded(worker, message.fileSet);
      case "notice":
        return this.surroundings.onNotice(message.notice.severity, new Error(message.notice.text));
      case "fatal": {
        const failure = { error: new Error(message.error), isFatal: true, request: this.#scene?.request ?? this.failure?.request };
        this.#show(undefined, undefined, failure.error);
        this.failure = failure;
        return this.report(failure.error);
      }
      default:
        this.surroundings.onMessage(worker, message);
    }
  }

  #onUserLoaded(worker: SceneWorker, fileSet: FileSet): void {
    // A scene that the user opens next keeps the denoiser.
    if (fileSet.paths.length > 0 && fileSet.paths.every((path) => kindOf(path) === "weights")) {
      this.#held.weights = { order: (this.#latest.weights = ++this.#order), fileSet };
    } else if (!this.#scene) this.#adopt(worker, fileSet);
    this.surroundings.onLoad();
  }

  /** A worker that had no scene opens the user's first one itself. */
  #adopt(worker: SceneWorker, fileSet: FileSet): void {
    const [request, order] = [{ ...ofFileSet(fileSet), origin: "user" } as const, (this.#latest.scene = ++this.#order)];
    const scene = new OpenScene(worker, request, order, fileSet);
    const run = async (): Promise<void> => {
      await Promise.all([worker.call("idle"), this.#settings.checked]);
      this.#settings.confirm(await this.#prepare(scene, () => this.#settings.forScene(request, order, true)), request);
      this.#settings.dropPerScene(0, order, request);
    };
    this.#inBackground({ order: 0, run });
    for (const load of this.#loads) if (load.mayBeScene) this.#settle(load, overtaken());
    this.#show(worker, scene);
  }
}
