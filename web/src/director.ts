// Decides which worker is on show. A new scene loads in a new worker, behind the one that is showing,
// and takes its place only once it has loaded.
import { keepsScene } from "./bundles.js";
import type { Bundle, ToPage, ToWorker } from "./messages.js";
import { Stage } from "./stage.js";
import type { Progress } from "./types.js";

export interface Audience {
  isBare(): boolean;
  /** A stage has been made, or has come on show. */
  onStage(stage: Stage, isShown: boolean): void;
  onPhase(phase: Progress["phase"], bundle: Bundle): void;
  onLoaded(isScene: boolean): void;
  /** If it is fatal, nothing is on show any more. */
  onError(error: Error, isFatal: boolean): void;
  /** The other messages of the stage on show. */
  onMessage(message: ToPage): void;
}

interface Request {
  bundle: Bundle;
  resolve(): void;
  reject(error: Error): void;
}

export function aborted(why: string): Error {
  return new DOMException(why, "AbortError");
}

export class Director {
  shown?: Stage;
  #next?: { stage: Stage; bundle: Bundle };
  #request?: Request;

  constructor(private readonly audience: Audience) {}

  /** With `asksFirst`, the viewer asks about unsaved edits, and may never open it. */
  open(bundle: Bundle, asksFirst: boolean): Promise<void> {
    const superseded = aborted("Something else was opened.");
    this.#request?.reject(superseded);
    this.#next?.stage.end(superseded);
    this.#next = undefined;
    this.audience.onPhase(this.shown ? "reading" : "starting", bundle);
    if (this.shown) this.shown.send({ type: "open", bundle, asksFirst });
    else this.#prepare(bundle);
    return new Promise((resolve, reject) => (this.#request = { bundle, resolve, reject }));
  }

  get isPreparing(): boolean {
    return this.#next !== undefined;
  }

  tellAll(message: ToWorker): void {
    this.shown?.send(message);
    this.#next?.stage.send(message);
  }

  end(reason: Error): void {
    this.#request?.reject(reason);
    this.#next?.stage.end(reason);
    this.shown?.end(reason);
    this.#request = this.#next = this.shown = undefined;
  }

  #prepare(bundle: Bundle): void {
    const stage = new Stage(this.audience.isBare(), (from, message) => from === this.shown ? this.#hearShown(message) : this.#hearNext(message));
    this.#next?.stage.end(aborted("Something else was opened."));
    this.#next = { stage, bundle };
    this.audience.onStage(stage, false);
    stage.send({ type: "open", bundle, asksFirst: false });
  }

  #hearShown(message: ToPage): void {
    if (message.type === "replace") this.#prepare(message.bundle);
    else if (message.type === "loaded") this.#settle(message.bundle, message.error);
    else if (message.type === "fatal") this.#fail(message.error);
    else this.audience.onMessage(message);
  }

  #hearNext(message: ToPage): void {
    if (!this.#next) return;
    const { stage, bundle } = this.#next;
    if (message.type === "building") {
      this.shown?.send({ type: "successorBuilding" });
      this.audience.onPhase("building", bundle);
    }
    if (message.type !== "loaded" && message.type !== "fatal") return;
    const { error } = message;
    if (this.shown && error !== undefined) {
      stage.end(new Error(error));
      this.#next = undefined;
      return this.shown.send({ type: "successorFailed", error });
    }
    if (message.type === "fatal") return this.#fail(message.error);
    // With nothing else to show, even one that failed is shown: it has the error, and the menus.
    this.shown?.end(aborted("Another scene was opened."));
    [this.shown, this.#next] = [stage, undefined];
    this.audience.onStage(stage, true);
    this.#settle(message.bundle, error);
  }

  #settle(id: number, problem?: string): void {
    const request = this.#request?.bundle.id === id ? this.#request : undefined;
    if (request) this.#request = undefined;
    if (problem === undefined) {
      this.audience.onLoaded(request !== undefined && !keepsScene(request.bundle));
      return request?.resolve();
    }
    const error = new Error(problem);
    this.audience.onError(error, false);
    request?.reject(error);
  }

  #fail(problem: string): void {
    const error = new Error(problem);
    this.end(error);
    this.audience.onError(error, true);
  }
}
