// Real headless Chromium, and a static host that sends no special headers.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import sirv from "sirv";

export const root = join(import.meta.dirname, "../..");
export const folder = mkdtempSync(join(tmpdir(), "rayfront-"));
symlinkSync(join(root, "target/site"), join(folder, "sub path"));

/** The site's modules that are downloaded on demand. A quick build has none. */
export const decoderFiles = () => readdirSync(join(root, "target/site/wasm")).filter((name) => /-\w+\.wasm$/.test(name));

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];
/** Handlers for the addresses in a folder, by its name. The other addresses are files. */
export const routes = new Map();
const serveFile = sirv(folder, { dev: true });
const server = createServer((request, response) => (routes.get(request.url.split("/")[1]) ?? serveFile)(request, response));
let browser;

export function launch(flags) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [...OFFLINE, ...flags] });
}

before(async () => {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  browser = await launch(WEBGPU);
});

after(async () => {
  await browser?.close();
  server.close();
  server.closeAllConnections();
  rmSync(folder, { recursive: true });
});

/** The page notes its `complaints`, its `requests` and the viewer's `errors` and `warnings`. */
export async function visit(test, path, options = {}, on = browser) {
  const page = await on.newPage({ viewport: { width: 900, height: 420 }, ...options });
  test.after(() => page.close());
  page.setDefaultTimeout(120_000);
  Object.assign(page, { complaints: [], requests: [] });
  page.on("console", (note) => ["error", "warning"].includes(note.type()) && page.complaints.push(note.text()));
  page.on("pageerror", (error) => page.complaints.push(error.message));
  page.on("request", (request) => page.requests.push(request.url()));
  await page.addInitScript(() => {
    [window.errors, window.warnings] = [[], []];
    addEventListener("rayfront-warning", (event) => window.warnings.push(event.detail.message));
    addEventListener("rayfront-error", (event) => window.errors.push(event.detail.message));
    Object.defineProperty(window, "viewer", { get: () => document.querySelector("rayfront-viewer") });
  });
  await page.goto(new URL(path, `http://localhost:${server.address().port}`).href);
  return page;
}

export function native(...parameters) {
  execFileSync(join(root, "target/debug/rayfront"), parameters, { cwd: folder });
}

/** The mean linear red, green and blue of each of 4 by 4 blocks. */
export function blockMeans(file) {
  const { width, height, data } = PNG.sync.read(file);
  const means = new Array(48).fill(0);
  for (let index = 0; index < width * height * 3; index++) {
    const [pixel, channel] = [Math.floor(index / 3), index % 3];
    const block = Math.floor(((pixel % width) * 4) / width) + 4 * Math.floor((pixel * 4) / (width * height));
    const value = data[pixel * 4 + channel] / 255;
    means[block * 3 + channel] += ((value < 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4) * 16) / (width * height);
  }
  return means;
}

/** A red triangle with its buffer in a folder, under a name that would do harm as markup. */
export const card = {
  name: "<img src=x onerror=alert(1)>.gltf",
  buffer: Buffer.from(new Float32Array([-1, -1, 0, 1, -1, 0, 0, 1, 0]).buffer),
  text: JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: "Card", mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ name: "Red", doubleSided: true, pbrMetallicRoughness: { baseColorFactor: [0.8, 0.02, 0.02, 1], metallicFactor: 0 } }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36, uri: "data/caf%C3%A9%201.bin" }],
  }),
};
