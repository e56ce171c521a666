// One load, from the request until it settles.
import type { FileKind } from "./file-kinds.js";
import type { FileSet, Notice } from "./messages.js";
import type { SceneWorker } from "./scene-worker.js";

export interface LoadRequest {
  /** An attribute's load waits until the element can be seen. */
  origin: "attribute" | "call" | "user";
  /** None if only the file's contents can tell. */
  kind?: FileKind;
  name: string;
  /** The attribute's value. */
  address?: string;
  read(signal: AbortSignal, onKind: (kind: FileKind) => void): Promise<FileSet>;
}

export class Load {
  readonly settled: Promise<void>;
  kind?: FileKind;
  /** Calls after this point wait for it. It is before `order` if this load has overtaken one that they waited for. */
  awaitedFrom: number;
  /** Once a worker has a map or the like, it is too late to overtake it. */
  stage: "waiting" | "starting" | "reading" | "building" | "applying" = "waiting";
  isRunning = false;
  /** The hidden worker that a scene is loading in, and what that has had to say. */
  worker?: SceneWorker;
  readonly notices: Notice[] = [];
  /** The worker in whose panels the user asked for it, which waits to hear how it goes. */
  asker?: { worker: SceneWorker; fileSet: number };
  readonly #abort = new AbortController();
  #resolve!: () => void;
  #reject!: (error: Error) => void;

  /** `order` counts the page's calls. */
  constructor(readonly request: LoadRequest, readonly order: number) {
    [this.kind, this.awaitedFrom] = [request.kind, order];
    this.settled = new Promise((resolve, reject) => ([this.#resolve, this.#reject] = [resolve, reject]));
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get mayBeScene(): boolean {
    return this.kind === "scene" || this.kind === undefined;
  }

  /** With an error, it also ends the download and the hidden worker. */
  settle(error?: Error): void {
    if (!error) return this.#resolve();
    this.#abort.abort(error);
    this.worker?.terminate(error);
    this.asker?.worker.send({ type: "replacementFailed", fileSet: this.asker.fileSet, error: error.message });
    this.#reject(error);
  }
}
