// Takes files from the user: in the browser's file dialog, or dropped on the element.
import { asError } from "./errors.js";
import { droppedFileSet, fileSetOf, withPaths } from "./file-sets.js";
import type { FileSet } from "./messages.js";

export interface FileListener {
  takesDrops(): boolean;
  onHover(hasFiles: boolean): void;
  onDrop(fileSet: FileSet): void;
  onError(error: Error): void;
}

export class FileInput {
  readonly picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  #onChosen?: (fileSet?: FileSet) => void;

  constructor(target: HTMLElement, private readonly listener: FileListener) {
    for (const name of ["change", "cancel"]) this.picker.addEventListener(name, () => this.#answer());
    for (const name of ["dragover", "dragleave", "drop"] as const) {
      target.addEventListener(name, (event) => {
        const transfer = event.dataTransfer;
        if (!listener.takesDrops() || !transfer?.types.includes("Files")) return;
        event.preventDefault();
        listener.onHover(name === "dragover");
        if (name === "drop") droppedFileSet(transfer).then((fileSet) => listener.onDrop(fileSet), (error) => listener.onError(asError(error)));
      });
    }
  }

  /** Opens the dialog. `onChosen` gets no file set if the user cancels. */
  choose(onChosen: (fileSet?: FileSet) => void): void {
    this.#onChosen = onChosen;
    try {
      // Unlike a click, this throws if the browser refuses, so the viewer is not left waiting.
      this.picker.showPicker();
    } catch {
      this.#answer();
      this.listener.onError(new Error("The browser did not open its file dialog. Try again, or drop the files here."));
    }
  }

  #answer(): void {
    const [files, onChosen] = [withPaths(this.picker.files ?? []), this.#onChosen];
    [this.picker.value, this.#onChosen] = ["", undefined];
    const fileSet = files.length > 0 ? fileSetOf(files) : undefined;
    if (onChosen) onChosen(fileSet);
    else if (fileSet) this.listener.onDrop(fileSet);
  }
}
