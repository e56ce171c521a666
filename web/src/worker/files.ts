// Reads a file set's files when an importer asks for them. The reads are synchronous, which a worker allows.
import { httpError, unreachable } from "../errors.js";
import type { FileSet } from "../messages.js";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** Reading a scene again, or packing it, then needs no network and sees the same bytes. */
const downloaded = new Map<string, Blob>();

export function download(url: URL): Blob {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "blob";
  try {
    request.send();
  } catch {
    throw unreachable(url);
  }
  if (request.status !== 200) throw httpError(url, request.status);
  return request.response as Blob;
}

function referredTo(base: string, path: string): Blob {
  if (!/^https?:/.test(base)) throw new Error("a blob: or data: address cannot refer to other files; pass them all to `load`");
  const url = new URL(`./${path.split(/[/\\]/).map(encodeURIComponent).join("/")}`, base);
  const blob = downloaded.get(url.href) ?? download(url);
  downloaded.set(url.href, blob);
  return blob;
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

export function contentsOf(blob: Blob): ArrayBuffer {
  return new FileReaderSync().readAsArrayBuffer(blob);
}

/** Dropped files refer only to each other, and an address only to its own host. */
export function read({ paths, files, url }: FileSet, path: string): ArrayBuffer {
  const blob = url === undefined || path === paths[0] ? (files[indexOf(paths, path)] as Blob) : referredTo(url, path);
  return contentsOf(blob);
}
