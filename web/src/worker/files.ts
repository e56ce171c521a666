// Reads a file set's files when an importer asks for them. The reads are synchronous, which a worker allows.
import type { FileSet } from "../messages.js";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

function fetched(url: URL): ArrayBuffer {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    throw new Error(`${url.host} cannot be reached, or does not let this page read it (CORS)`);
  }
  if (request.status !== 200) throw new Error(`${url.host} answered HTTP ${request.status}`);
  return request.response as ArrayBuffer;
}

function segments(path: string): string[] {
  const kept: string[] = [];
  for (const segment of path.normalize().toLowerCase().split(/[/\\]/)) {
    if (segment === "..") kept.pop();
    else if (segment !== "." && segment !== "") kept.push(segment);
  }
  return kept;
}

/** A file picker loses folders, so a file is found by its name alone if no other has that name. */
function indexOf(paths: string[], path: string): number {
  const wanted = segments(path);
  const matching = (test: (other: string[]) => boolean): number[] => paths.flatMap((other, index) => (test(segments(other)) ? [index] : []));
  const [placed, named] = [matching((other) => other.join("/") === wanted.join("/")), matching((other) => other.at(-1) === wanted.at(-1))];
  const found = paths.includes(path) ? paths.indexOf(path) : (placed[0] ?? (named.length === 1 ? named[0] : undefined));
  if (found === undefined) throw new Error("it was not among the files; pick them all together, or drop their folder");
  return found;
}

/** Dropped files refer only to each other, and an address only to its own host. */
export function read({ paths, files, url }: FileSet, path: string): ArrayBuffer {
  if (files) return new FileReaderSync().readAsArrayBuffer(files[indexOf(paths, path)] as Blob);
  return fetched(new URL(path === paths[0] ? "" : `./${path.split(/[/\\]/).map(encodeURIComponent).join("/")}`, url));
}
