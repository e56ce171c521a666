// Gathers the files that a user or a page hands over. Nothing is read here.
import type { FileSet } from "./messages.js";

const MAX_DROPPED = 10_000;
let lastId = 0;

export function fileSetOf(entries: [path: string, file: Blob][], url?: string): FileSet {
  if (entries.length === 0) throw new Error("There is no file to open.");
  // The first model is the one that is opened, so those in the fewest folders come first.
  entries.sort(([a], [b]) => a.split("/").length - b.split("/").length);
  return { id: ++lastId, paths: entries.map(([path]) => path), files: entries.map(([, file]) => file), url };
}

export function withPaths(files: Iterable<File>): [string, Blob][] {
  return [...files].map((file) => [file.webkitRelativePath || file.name, file]);
}

/** Dropped files, and all that is in dropped folders. */
export async function droppedFileSet(transfer: DataTransfer): Promise<FileSet> {
  const waiting = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!waiting.some((entry) => entry.isDirectory)) return fileSetOf(withPaths(transfer.files));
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
  return fileSetOf(found);
}
