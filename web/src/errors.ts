export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asError(error: unknown): Error {
  return error instanceof Error ? error : new Error(String(error));
}

export function aborted(why: string): Error {
  return new DOMException(why, "AbortError");
}

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}

export function unreachable(url: URL): Error {
  if (!url.host) return new Error(`this ${url.protocol} address is malformed, or has been revoked`);
  return new Error(`${url.host} cannot be reached, or does not let this page read it (CORS)`);
}

export function httpError(url: URL, status: number): Error {
  return new Error(`${url.host} answered HTTP ${status}`);
}

/** For a failure that is reported in another way. */
export function ignore(): void {}
