// Downloads the decoders that `build/split.js` has moved out of the program, when an importer is about to need one.
import { errorMessage } from "../errors.js";
import { DECODERS } from "../wasm/decoders.js";
import { contentsOf, download } from "./files.js";

function buildOf(module: WebAssembly.Module): string {
  return new TextDecoder().decode(WebAssembly.Module.customSections(module, "build")[0]);
}

export class Decoders {
  readonly #missing = new Map(Object.entries(DECODERS));

  constructor(private readonly program: WebAssembly.Module, private readonly exports: object) {}

  /** Nothing has changed if it throws, so it can be called again. */
  load(name: string): void {
    const url = this.#missing.get(name);
    if (!url) return;
    try {
      const module = new WebAssembly.Module(contentsOf(download(url)));
      if (buildOf(module) !== buildOf(this.program)) throw new Error("it is of another version of rayfront");
      // It puts its functions into the program's tables.
      new WebAssembly.Instance(module, { "": this.exports as WebAssembly.ModuleImports });
    } catch (cause) {
      const advice = "Check the connection and try again. If the site has been updated, save your work and reload the page.";
      throw new Error(`the decoder for this format could not be downloaded (${errorMessage(cause)}). ${advice}`, { cause });
    }
    this.#missing.delete(name);
  }
}
