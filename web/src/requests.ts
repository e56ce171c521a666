// Turns an address or some files into requests for loads.
import { download, fileName } from "./download.js";
import { errorMessage } from "./errors.js";
import { type FileKind, kindOf, kindOfContents, withExtension } from "./file-kinds.js";
import { fileSetOf, withPaths } from "./file-sets.js";
import type { LoadRequest } from "./load.js";
import { DEMO, type FileSet } from "./messages.js";
import type { Source } from "./types.js";

export const ATTRIBUTE_KINDS = { src: "scene", environment: "environment", weights: "weights" } as const;

const DESCRIPTIONS: Partial<Record<FileKind, string>> = {
  scene: "a model or a scene file",
  environment: "an .hdr or .exr environment map",
  weights: "a .tza file of weights",
};

function parse(address: string | URL, base: string): URL {
  if (!URL.canParse(address, base)) throw new Error(`${String(address)}: this is not a valid address`);
  const url = new URL(address, base);
  if (!["http:", "https:", "blob:", "data:"].includes(url.protocol)) throw new Error(`${url.protocol} addresses cannot be opened.`);
  return url;
}

/** `wanted` is the kind that it must be, if any. */
function ofAddress(url: URL, wanted?: FileKind): LoadRequest {
  const name = fileName(url);
  const read: LoadRequest["read"] = async (signal, onKind) => {
    const onStart = async (start: Blob): Promise<void> => {
      const kind = kindOf(name) ?? (await kindOfContents(start));
      if (wanted && kind !== wanted) throw new Error(`this is not ${DESCRIPTIONS[wanted]}`);
      onKind(kind);
    };
    try {
      const [file, final] = await download(url, signal, onStart);
      const [own, redirected] = [await withExtension(name, file), fileName(final)];
      return fileSetOf([[!kindOf(own) && kindOf(redirected) === "scene" ? redirected : own, file]], final.href);
    } catch (cause) {
      throw new Error(`${name}: ${errorMessage(cause)}`, { cause });
    }
  };
  return { origin: "call", kind: wanted ?? kindOf(name), name, read };
}

export function ofFileSet(fileSet: FileSet, kind: FileKind = "scene"): LoadRequest {
  const name = fileSet.id === DEMO.id ? "the demo" : fileSet.paths.length === 1 ? String(fileSet.paths[0]) : "the scene";
  return { origin: "call", kind, name, read: () => Promise.resolve(fileSet) };
}

function ofUnknownFile(name: string, file: Blob): LoadRequest {
  const read: LoadRequest["read"] = async (_, onKind) => {
    onKind(await kindOfContents(file));
    return fileSetOf([[await withExtension(name, file), file]]);
  };
  return { origin: "call", name, read };
}

/** A scene takes all the files that come with it. Without one, a map, a profile and weights are a load each. */
function ofFiles(entries: [string, Blob][]): LoadRequest[] {
  const having = (...kinds: (FileKind | undefined)[]): [string, Blob][] => entries.filter(([path]) => kinds.includes(kindOf(path)));
  const [first] = entries;
  if (first && entries.length === 1 && !kindOf(first[0])) return [ofUnknownFile(...first)];
  const kinds = (["environment", "profile", "weights"] as const).filter((kind) => having(kind).length > 0);
  // A profile may refer to a file of any name.
  if (having("scene").length === 0 && kinds.length > 0) return kinds.map((kind) => ofFileSet(fileSetOf(having(kind, undefined)), kind));
  const isBackground = having("scene").length === 0 && having("background").length > 0;
  return [isBackground ? ofFileSet(fileSetOf(having("background")), "background") : ofFileSet(fileSetOf(entries))];
}

/** For `load`. It throws if the source cannot be one. */
export function requestsOf(source: Source | undefined, base: string): LoadRequest[] {
  if (source === undefined) return [ofFileSet(DEMO)];
  if (source === "") throw new Error("The address is empty.");
  if (typeof source === "string" || source instanceof URL) return [ofAddress(parse(source, base))];
  const files = Symbol.iterator in Object(source) ? [...(source as Iterable<File>)] : [source as File];
  if (!files.every((file) => typeof file?.name === "string")) throw new TypeError("The source must be an address, a file or a list of files.");
  return ofFiles(withPaths(files));
}

/** A bad address fails as a download does, since no caller is there to catch an error. */
export function requestOfAttribute(kind: FileKind, address: string, base: string): LoadRequest {
  const read: LoadRequest["read"] = async (...parameters) => ofAddress(parse(address, base), kind).read(...parameters);
  return { origin: "attribute", kind, name: URL.canParse(address, base) ? fileName(new URL(address, base)) : address, address, read };
}
