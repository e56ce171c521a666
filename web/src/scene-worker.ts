// A worker and its canvas, which together show one scene.
import { type Calls, errorMessage, type ToPage, type ToWorker } from "./messages.js";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Not streamed, since that needs the host to send a particular content type. */
async function download(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("./wasm/rayfront_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

async function loadModule(): Promise<WebAssembly.Module> {
  if (!isSecureContext) throw new Error("WebGPU needs a secure page. Open this one over https://, or on localhost.");
  const advice = "Use a current Chrome, Edge, Firefox or Safari with hardware acceleration on, or the rayfront desktop program.";
  if (!navigator.gpu) throw new Error(`This browser has no WebGPU. ${advice}`);
  if (!(await navigator.gpu.requestAdapter())) throw new Error(`WebGPU finds no graphics device here. ${advice}`);
  return (compiled ??= download()).catch((error: unknown) => {
    compiled = undefined;
    throw new Error(`The renderer could not be downloaded (${errorMessage(error)}). Check the connection and try again.`);
  });
}

function startWorker(): Worker {
  // Bundlers recognise only this exact form.
  if (new URL(import.meta.url).origin === location.origin) return new Worker(new URL("./worker/main.js", import.meta.url), { type: "module" });
  // A worker's first script must be of the page's own origin.
  const script = `import ${JSON.stringify(import.meta.resolve("./worker/main.js"))};`;
  return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
}

export class SceneWorker {
  readonly canvas = document.createElement("canvas");
  readonly #worker: Promise<Worker | undefined>;
  readonly #calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #lastCall = 0;
  #isTerminated = false;

  constructor(isEmbedded: boolean, private readonly onMessage: (worker: SceneWorker, message: ToPage) => void) {
    this.#worker = this.#start(isEmbedded).catch((error: unknown) => void this.#receive({ type: "fatal", error: errorMessage(error) }));
  }

  async #start(isEmbedded: boolean): Promise<Worker> {
    const module = await loadModule();
    const [worker, canvas] = [startWorker(), this.canvas.transferControlToOffscreen()];
    worker.onmessage = ({ data }: MessageEvent<ToPage>) => this.#receive(data);
    worker.onerror = () => this.#receive({ type: "fatal", error: "The renderer's script could not be loaded. Try again." });
    worker.postMessage({ type: "start", module, canvas, isEmbedded } satisfies ToWorker, [canvas]);
    return worker;
  }

  #receive(message: ToPage): void {
    if (this.#isTerminated) return;
    if (message.type !== "answer") return this.onMessage(this, message);
    const call = this.#calls.get(message.id);
    this.#calls.delete(message.id);
    if (message.error === undefined) call?.resolve(message.value);
    else call?.reject(new Error(message.error));
  }

  send(message: ToWorker): void {
    void this.#worker.then((worker) => worker?.postMessage(message));
  }

  call<Name extends keyof Calls>(name: Name, ...[argument]: Parameters<Calls[Name]>): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return new Promise((resolve, reject) => {
      this.#calls.set(++this.#lastCall, { resolve, reject });
      this.send({ type: "call", id: this.#lastCall, name, argument });
    });
  }

  /** Frees its memory and its device. */
  terminate(reason: Error): void {
    this.#isTerminated = true;
    this.canvas.remove();
    this.#calls.forEach((call) => call.reject(reason));
    void this.#worker.then((worker) => worker?.terminate());
  }
}
