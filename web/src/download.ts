// Downloads on the page, where a download can be aborted and holds up no worker.
import { httpError, unreachable } from "./errors.js";
import { SIGNATURE_BYTES } from "./file-kinds.js";

/** Unlike `decodeURIComponent`, this parser takes a stray `%` as it stands. */
export function fileName(url: URL): string {
  const encoded = url.host ? url.pathname.replace(/.*\//, "").replace(/[+&]/g, encodeURIComponent) : "";
  return new URLSearchParams(`name=${encoded}`).get("name")?.replace(/[/\\]/g, "_") || "file";
}

/** Gives the file and its address after any redirects. `onStart` gets its first bytes as soon as they have come. */
export async function download(url: URL, signal: AbortSignal, onStart: (start: Blob) => Promise<void>): Promise<[Blob, URL]> {
  const response = await fetch(url, { signal }).catch(() => Promise.reject(unreachable(url)));
  const final = response.redirected ? new URL(response.url) : url;
  if (!response.ok) throw httpError(final, response.status);
  const [reader, chunks] = [response.body?.getReader(), [] as Uint8Array<ArrayBuffer>[]];
  const readUpTo = async (size: number): Promise<Blob> => {
    for (let count = 0; reader && count < size; ) {
      const { value } = await reader.read().catch(() => Promise.reject(new Error(`the download from ${final.host} was cut off`)));
      if (!value) break;
      chunks.push(value);
      count += value.length;
    }
    return new Blob(chunks);
  };
  await onStart(await readUpTo(SIGNATURE_BYTES));
  return [await readUpTo(Infinity), final];
}
