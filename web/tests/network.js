// A host that delays, stalls and fails, and scenes and maps that can be told apart by one pixel and one camera.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ownSky } from "./sequence-model.js";
import { card, folder, root, routes, visit } from "./support.js";

/** Scene `n` has its camera at x = n, which sees only a sky of radiance `ownSky(n)`. */
export const scene = (n) => `version = 1
render = { spp = 1, max_bounces = 1, denoise = "off", tone = "linear", exposure = 0 }
environment = { colour = [${ownSky(n)}, ${ownSky(n)}, ${ownSky(n)}] }
camera = [{ position = [${n}, 0, 5], look_at = [${n}, 0, 9] }]
shape = [{ kind = "sphere" }]
`;

/** Map `n` has the radiance n. */
export const map = (n) => Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n"), Buffer.from([4 * n, 4 * n, 4 * n, 134])]);

function chunk(type, data) {
  const header = Buffer.alloc(8, `....${type}`);
  header.writeUInt32LE(data.length);
  return Buffer.concat([header, data]);
}

/** The red triangle in one file. */
export const glb = (() => {
  const json = JSON.stringify({ ...JSON.parse(card.text), buffers: [{ byteLength: card.buffer.length }] });
  const chunks = Buffer.concat([chunk("JSON", Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)))), chunk("BIN\0", card.buffer)]);
  return Buffer.concat([Buffer.from("glTF"), Buffer.from(new Uint32Array([2, 12 + chunks.length]).buffer), chunks]);
})();

const FILES = [
  [/^scene(\d+)/, scene],
  [/^map(\d+)/, map],
  [/^weights/, () => readFileSync(join(root, "target/small.tza"))],
  [/^model/, () => glb],
  [/^card/, () => card.text],
  [/^data\/café 1\.bin$/, () => card.buffer],
  [/^warns/, () => "mtllib absent.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"],
];

/** The addresses that have been asked for, and those whose answers are neither complete nor aborted. */
export const [asked, unanswered] = [[], new Set()];

// An address is /net/BEHAVIOUR/FILE, where a number as the behaviour is a delay in milliseconds.
routes.set("net", async (request, response) => {
  const [, behaviour, name] = decodeURIComponent(request.url).match(/^\/net\/([^/]*)\/([^?]*)/);
  const [pattern, make] = FILES.find(([pattern]) => pattern.test(name)) ?? [];
  const body = make && Buffer.from(make(Number(name.match(pattern)[1])));
  asked.push(request.url);
  unanswered.add(request);
  response.on("close", () => unanswered.delete(request)).setHeader("Cache-Control", "no-store");
  if (behaviour === "stall" || (behaviour === "stall-data" && name.startsWith("data/"))) return;
  if (behaviour === "moved") return response.writeHead(name.startsWith("data/") ? 404 : 302, { Location: `/net/0/${name}` }).end();
  if (behaviour === "missing" || !body) return response.writeHead(404).end();
  if (behaviour === "garbage") return response.end("neither a scene nor a map");
  if (behaviour === "cut" || behaviour === "stall-midway") {
    response.writeHead(200, { "Content-Length": body.length, "X-Content-Type-Options": "nosniff" });
    return response.write(body.subarray(0, body.length - 3), () => behaviour === "cut" && setTimeout(() => response.destroy(), 20));
  }
  await sleep(Number(behaviour) || 0);
  response.end(body);
});

/** Waits for a state, and never for a time. */
export async function until(isReached, what) {
  for (const end = Date.now() + 120_000; !(await isReached()); await sleep(25)) {
    if (Date.now() > end) throw new Error(`It did not come about that ${what}.`);
  }
}

/** These run in the page. */
function defineHelpers() {
  /** "ok", or the name and the message of the error. */
  window.outcome = (promise) => promise.then(() => "ok", (error) => `${error.name}: ${error.message}`);
  window.next = (name, target = window) => new Promise((resolve) => target.addEventListener(name, (event) => resolve(event.detail), { once: true }));
  window.sceneOf = async (viewer) => Math.round((await viewer.getCamera()).position[0]);
  window.stateOf = async (viewer) => {
    await viewer.finished();
    const sky = Number((await viewer.readImage()).data[0].toPrecision(3));
    return { scene: await window.sceneOf(viewer), sky, spp: viewer.progress.goal };
  };
}

let pages = 0;

/** A page with this body, which has the module and those helpers. */
export async function visitWith(test, body, options, module = "sub%20path/index.js") {
  const name = `page${++pages}.html`;
  const head = `<!doctype html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
    <style>body { margin: 0 } rayfront-viewer { width: 32px; height: 24px }</style>
    <script>(${defineHelpers})()</script><script type="module" src="${module}"></script>`;
  writeFileSync(join(folder, name), head + body);
  return visit(test, name, options);
}
