// Decides which worker is shown. A new scene loads in a new, hidden worker, which replaces the shown one
// only once it has loaded.
import { keepsScene } from "./file-sets.js";
import type { FileSet, ToPage, ToWorker } from "./messages.js";
import { SceneWorker } from "./scene-worker.js";
import type { Progress } from "./types.js";

export interface WorkerListener {
  isEmbedded(): boolean;
  /** The settings for the next scene, as JSON. */
  settings(): string;
  /** A worker has been created, or has become the shown one. */
  onWorker(worker: SceneWorker, isShown: boolean): void;
  onPhase(phase: Progress["phase"], fileSet: FileSet): void;
  onLoaded(isScene: boolean): void;
  /** After a fatal error, no worker is shown. */
  onError(error: Error, isFatal: boolean): void;
  /** Any other message from the shown worker. */
  onMessage(message: ToPage): void;
}

interface OpenRequest {
  fileSet: FileSet;
  resolve(): void;
  reject(error: Error): void;
}

export function aborted(why: string): Error {
  return new DOMException(why, "AbortError");
}

export class WorkerManager {
  shown?: SceneWorker;
  #next?: { worker: SceneWorker; fileSet: FileSet };
  #request?: OpenRequest;

  constructor(private readonly listener: WorkerListener) {}

  /** With `asksFirst`, the viewer first asks about unsaved edits. If the user cancels, this does not settle. */
  open(fileSet: FileSet, asksFirst: boolean): Promise<void> {
    const superseded = aborted("Something else was opened.");
    this.#request?.reject(superseded);
    this.#next?.worker.terminate(superseded);
    this.#next = undefined;
    this.listener.onPhase(this.shown ? "reading" : "starting", fileSet);
    if (this.shown) this.shown.send({ type: "open", fileSet, asksFirst, settings: "{}" });
    else this.#startNext(fileSet);
    return new Promise((resolve, reject) => (this.#request = { fileSet, resolve, reject }));
  }

  get isLoadingNext(): boolean {
    return this.#next !== undefined;
  }

  broadcast(message: ToWorker): void {
    this.shown?.send(message);
    this.#next?.worker.send(message);
  }

  terminate(reason: Error): void {
    this.#request?.reject(reason);
    this.#next?.worker.terminate(reason);
    this.shown?.terminate(reason);
    this.#request = this.#next = this.shown = undefined;
  }

  #startNext(fileSet: FileSet): void {
    const worker = new SceneWorker(this.listener.isEmbedded(), (from, message) => from === this.shown ? this.#onShownMessage(message) : this.#onNextMessage(message));
    this.#next?.worker.terminate(aborted("Something else was opened."));
    this.#next = { worker, fileSet };
    this.listener.onWorker(worker, false);
    worker.send({ type: "open", fileSet, asksFirst: false, settings: this.listener.settings() });
  }

  #onShownMessage(message: ToPage): void {
    if (message.type === "replace") this.#startNext(message.fileSet);
    else if (message.type === "loaded") this.#settle(message.fileSet, message.error);
    else if (message.type === "fatal") this.#fail(message.error);
    else this.listener.onMessage(message);
  }

  #onNextMessage(message: ToPage): void {
    if (!this.#next) return;
    const { worker, fileSet } = this.#next;
    if (message.type === "building") {
      this.shown?.send({ type: "replacementBuilding" });
      this.listener.onPhase("building", fileSet);
    }
    if (message.type !== "loaded" && message.type !== "fatal") return;
    const { error } = message;
    if (this.shown && error !== undefined) {
      worker.terminate(new Error(error));
      this.#next = undefined;
      return this.shown.send({ type: "replacementFailed", error });
    }
    if (message.type === "fatal") return this.#fail(message.error);
    // If there is no other worker, even one whose load failed is shown, for its error message and its menus.
    this.shown?.terminate(aborted("Another scene was opened."));
    [this.shown, this.#next] = [worker, undefined];
    this.listener.onWorker(worker, true);
    this.#settle(message.fileSet, error);
  }

  #settle(id: number, problem?: string): void {
    const request = this.#request?.fileSet.id === id ? this.#request : undefined;
    if (request) this.#request = undefined;
    if (problem === undefined) {
      this.listener.onLoaded(request !== undefined && !keepsScene(request.fileSet));
      return request?.resolve();
    }
    const error = new Error(problem);
    this.listener.onError(error, false);
    request?.reject(error);
  }

  #fail(problem: string): void {
    const error = new Error(problem);
    this.terminate(error);
    this.listener.onError(error, true);
  }
}
