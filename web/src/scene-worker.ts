// A worker and its canvas, which together show one scene.
import { errorMessage } from "./errors.js";
import type { Calls, FrameOutput, ToPage, ToWorker } from "./messages.js";
import { loadProgram } from "./program.js";
import type { Progress } from "./types.js";

let forwardingScript: string | undefined;

function startWorker(): Worker {
  // Bundlers recognise only this exact form.
  if (new URL(import.meta.url).origin === location.origin) return new Worker(new URL("./worker/main.js", import.meta.url), { type: "module" });
  // A worker's first script must be of the page's own origin.
  const script = `import ${JSON.stringify(import.meta.resolve("./worker/main.js"))};`;
  forwardingScript ??= URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  return new Worker(forwardingScript, { type: "module" });
}

export class SceneWorker {
  readonly canvas = document.createElement("canvas");
  frame?: FrameOutput;
  /** Null while it has no scene, or has given up rendering it. */
  progress: Progress | null = null;
  /** Whether it has drawn its scene yet. */
  hasPicture = false;
  /** Whether the scene that it has read says itself how it is lit. */
  bringsSky = false;
  readonly #worker: Promise<Worker | undefined>;
  readonly #calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #lastCall = 0;
  #mode = { isEmbedded: true, isPaused: true };
  #terminatedBy?: Error;

  constructor(private readonly onMessage: (worker: SceneWorker, message: ToPage) => void) {
    this.#worker = this.#start().catch((error: unknown) => void this.#receive({ type: "fatal", error: errorMessage(error) }));
  }

  async #start(): Promise<Worker | undefined> {
    const module = await loadProgram();
    if (this.#terminatedBy) return undefined;
    const [worker, canvas] = [startWorker(), this.canvas.transferControlToOffscreen()];
    worker.onmessage = ({ data }: MessageEvent<ToPage>) => this.#receive(data);
    worker.onerror = () => this.#receive({ type: "fatal", error: "The renderer's script could not be loaded. Try again." });
    worker.postMessage({ type: "start", module, canvas } satisfies ToWorker, [canvas]);
    return worker;
  }

  #receive(message: ToPage): void {
    if (this.#terminatedBy) return;
    if (message.type === "frame") this.frame = message.frame;
    if (message.type === "building") this.bringsSky = message.bringsSky;
    if (message.type === "progress") this.progress = message.progress;
    this.hasPicture ||= this.progress?.phase === "rendering" || this.progress?.phase === "converged";
    if (message.type !== "answer") return this.onMessage(this, message);
    const call = this.#calls.get(message.id);
    this.#calls.delete(message.id);
    if (message.error === undefined) call?.resolve(message.value);
    else call?.reject(new Error(message.error));
  }

  get isTerminated(): boolean {
    return this.#terminatedBy !== undefined;
  }

  send(message: ToWorker): void {
    void this.#worker.then((worker) => worker?.postMessage(message));
  }

  /** A paused worker loads, but renders only for a call that needs the picture. */
  setMode(isEmbedded: boolean, isPaused: boolean): void {
    if (isEmbedded === this.#mode.isEmbedded && isPaused === this.#mode.isPaused) return;
    this.#mode = { isEmbedded, isPaused };
    this.send({ type: "mode", ...this.#mode });
  }

  call<Name extends keyof Calls>(name: Name, ...parameters: Parameters<Calls[Name]>): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#terminatedBy) return reject(this.#terminatedBy);
      this.#calls.set(++this.#lastCall, { resolve, reject });
      this.send({ type: "call", id: this.#lastCall, name, parameters });
    });
  }

  /** Frees its memory and its device. Its calls reject with the reason, and so do any later ones. */
  terminate(reason: Error): void {
    this.#terminatedBy ??= reason;
    this.canvas.remove();
    this.#calls.forEach((call) => call.reject(reason));
    void this.#worker.then((worker) => worker?.terminate());
  }
}
