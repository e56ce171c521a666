// The WebAssembly program, which is downloaded and compiled once for all elements and workers.
import { errorMessage } from "./errors.js";

let compiled: Promise<WebAssembly.Module> | undefined;
let checker: Promise<SettingsCheck> | undefined;

/** Throws if the settings, as JSON, are wrong for any scene. Returns the names of the options that they exclude. */
export type SettingsCheck = (json: string) => string[];

/** Not streamed, since that needs the host to send a particular content type. */
async function download(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("./wasm/rayfront_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

export async function loadProgram(): Promise<WebAssembly.Module> {
  if (!isSecureContext) throw new Error("WebGPU needs a secure page. Open this one over https://, or on localhost.");
  const advice = "Use a current Chrome, Edge, Firefox or Safari with hardware acceleration on, or the rayfront desktop program.";
  if (!navigator.gpu) throw new Error(`This browser has no WebGPU. ${advice}`);
  if (!(await navigator.gpu.requestAdapter())) throw new Error(`WebGPU finds no graphics device here. ${advice}`);
  return (compiled ??= download()).catch((error: unknown) => {
    compiled = undefined;
    throw new Error(`The renderer could not be downloaded (${errorMessage(error)}). Check the connection and try again.`);
  });
}

async function instantiate(): Promise<SettingsCheck> {
  const [module, bindings] = await Promise.all([loadProgram(), import("./wasm/rayfront.js")]);
  await bindings.default({ module_or_path: module });
  return bindings.checkSettings;
}

/** The check runs on the page, because there may be no worker, or only one that is busy with a file. */
export function loadSettingsCheck(): Promise<SettingsCheck> {
  return (checker ??= instantiate()).catch((error: unknown) => {
    checker = undefined;
    throw error;
  });
}
