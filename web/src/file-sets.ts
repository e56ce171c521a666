// Gathers what a user or a page wants opened. Nothing is read here.
import type { FileSet } from "./messages.js";
import type { Source } from "./types.js";

const MAX_DROPPED = 10_000;
let lastId = 0;

function ofFiles(entries: [string, Blob][]): FileSet {
  if (entries.length === 0) throw new Error("There is no file to open.");
  // The first model is the one that is opened, so those in the fewest folders come first.
  entries.sort(([a], [b]) => a.split("/").length - b.split("/").length);
  return { id: ++lastId, paths: entries.map(([path]) => path), files: entries.map(([, file]) => file) };
}

/** Unlike `decodeURIComponent`, this parser takes a stray `%` as it stands. */
function fileName(url: URL): string {
  const encoded = url.pathname.replace(/.*\//, "").replace(/[+&]/g, encodeURIComponent);
  return new URLSearchParams(`name=${encoded}`).get("name") ?? "";
}

export function fileSetOf(source?: Source): FileSet {
  if (source === undefined) return { id: 0, paths: [] };
  if (typeof source === "string" || source instanceof URL) {
    const url = new URL(source, document.baseURI);
    if (!["http:", "https:"].includes(url.protocol)) throw new Error(`${url.protocol} addresses cannot be opened.`);
    return { id: ++lastId, paths: [fileName(url)], url: url.href };
  }
  const files = source instanceof File ? [source] : [...source];
  return ofFiles(files.map((file) => [file.webkitRelativePath || file.name, file]));
}

/** Whether it holds only maps, IES profiles and denoiser weights, which add to the scene that is open. */
export function keepsScene(fileSet: FileSet): boolean {
  return fileSet.paths.length > 0 && fileSet.paths.every((path) => /\.(hdr|exr|ies|tza)$/i.test(path));
}

export function isWeights(fileSet: FileSet): boolean {
  return fileSet.paths.length === 1 && /\.tza$/i.test(fileSet.paths[0] ?? "");
}

/** Dropped files, and all that is in dropped folders. */
export async function droppedFileSet(transfer: DataTransfer): Promise<FileSet> {
  const waiting = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!waiting.some((entry) => entry.isDirectory)) return fileSetOf(transfer.files);
  const found: [string, Blob][] = [];
  for (const entry of waiting) {
    if (waiting.length > MAX_DROPPED) throw new Error(`A dropped folder may hold up to ${MAX_DROPPED} files.`);
    if (entry.isFile) {
      found.push([entry.fullPath.slice(1), await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle))]);
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const more = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
    for (let some = await more(); some.length > 0; some = await more()) waiting.push(...some);
  }
  return ofFiles(found);
}
