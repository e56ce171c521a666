import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { blockMeans, card, folder, native, root, visit } from "./support.js";

const SCENE = `version = 1
render = { spp = 64, max_bounces = 4, denoise = "off", tone = "linear", exposure = -1 }
environment = { sun = [40, 30], strength = 0.6 }
camera = [{ position = [0, 1, 5], look_at = [0, 0, 0] }]
material = { glass = { like = "glass", roughness = 0.4 } }
shape = [{ kind = "plane", position = [0, -1, 0] }, { kind = "sphere", radius = 0.7, position = [1.3, -0.3, 0], material = "glass" }]
light = [{ position = [-2, 2, 2], intensity = 4 }]
model = [{ file = "card.gltf" }]
`;

test("the packed module runs in another page, and renders what the native program does", async (t) => {
  const run = (program, ...parameters) => execFileSync(program, parameters, { cwd: folder, encoding: "utf8" });
  run("tar", "xf", run("npm", "pack", "--silent", join(root, "web")).trim());
  mkdirSync(join(folder, "data"));
  const contents = {
    "data/café 1.bin": card.buffer,
    "card.gltf": card.text,
    "scene.toml": SCENE,
    "white.hdr": Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n"), Buffer.from([128, 128, 128, 130])]),
    "shop.html": `<!doctype html><link rel="icon" href="data:,"><script type="module" src="package/dist/index.js"></script>
      <rayfront-viewer src="scene.toml" style="width: 96px; height: 64px"></rayfront-viewer>`,
    "use.mts": `import type { Progress } from "./package/dist/index.js";
      const viewer = document.createElement("rayfront-viewer");
      viewer.addEventListener("rayfront-progress", (event): Progress => event.detail);
      // @ts-expect-error
      void viewer.setSettings({ tone: "sepia" });`,
  };
  for (const [name, content] of Object.entries(contents)) writeFileSync(join(folder, name), content);
  run(join(root, "web/node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "use.mts");

  const page = await visit(t, "shop.html");
  await page.waitForFunction(() => window.errors.length > 0 || window.viewer.progress.goal > 0);
  assert.deepEqual(await page.evaluate(() => window.errors), []);
  const picture = async (settings) => {
    const bytes = await page.evaluate(async (settings) => {
      await window.viewer.setSettings(settings);
      await window.viewer.finished();
      return [...new Uint8Array(await (await window.viewer.toBlob()).arrayBuffer())];
    }, settings);
    return blockMeans(Buffer.from(bytes));
  };
  const nativePicture = (...flags) => {
    native("render", "scene.toml", "-o", "native.png", "--size", "96x64", ...flags);
    return blockMeans(readFileSync(join(folder, "native.png")));
  };
  const apart = (means, others) => Math.max(...means.map((mean, index) => Math.abs(mean / others[index] - 1)));
  // The two take different samples, and the sun in the glass is noisy, so each is compared with its own kind.
  // Each step changes the setting, which starts the picture at the seed that the program uses.
  for (const primary of ["raster", "traced"]) {
    const worst = apart(await picture({ primary }), nativePicture("--primary", primary));
    t.diagnostic(`${primary}: block means differ by up to ${(100 * worst).toFixed(2)}%`);
    assert(worst < 0.01);
  }
  assert.deepEqual(await page.evaluate(() => window.viewer.progress), { phase: "converged", samples: 64, goal: 64 });
  copyFileSync(join(root, "target/small.tza"), join(folder, "small.tza"));
  await page.evaluate(() => window.viewer.load("small.tza"));
  const neural = await picture({ primary: "traced", denoise: "neural" });
  const [fromNeural, fromRaw] = [apart(neural, nativePicture("--denoise", "neural", "--weights", "small.tza")), apart(neural, nativePicture())];
  assert(fromNeural < 0.05 && fromRaw > 0.2, `${fromNeural} ${fromRaw}`);
  assert.deepEqual(page.complaints, []);

  const composited = await page.evaluate(async () => {
    const { viewer } = window;
    await viewer.setSettings({ spp: 2, denoise: "off", transparent: true, layers: true, size: [96, 64], region: [0, 0, 48, 64] });
    await viewer.finished();
    const [{ width, alpha }, exr] = [await viewer.readImage(), await (await viewer.toBlob("exr")).text()];
    const refusal = await viewer.setSettings({ turntable: true }).catch((error) => error.message);
    const missing = await viewer.setSettings({ scene: "Nowhere" }).catch((error) => error.message);
    await viewer.setSettings({ scene: 0, region: null, layers: null });
    await viewer.finished();
    document.body.style.background = "#00f";
    return { width, alphas: [alpha[0], alpha.at(-1)], hasLayers: exr.includes("depth.Z"), refusal, missing };
  });
  assert.deepEqual([composited.width, composited.alphas, composited.hasLayers], [48, [0, 1], true]);
  assert.match(composited.refusal, /`turntable` is only for/);
  assert.match(composited.missing, /card\.gltf.*Nowhere/);
  const corner = PNG.sync.read(await page.locator("rayfront-viewer").screenshot()).data.subarray(4 * 97, 4 * 97 + 3);
  assert.deepEqual([...corner], [0, 0, 255], "the page shows through");
  await page.evaluate(() => window.viewer.setSettings({ transparent: null, size: null }));

  const outcome = await page.evaluate(async () => {
    const { viewer } = window;
    const failure = (promise) => promise.then(() => "none", (error) => `${error.name}: ${error.message}`);
    const failures = [
      await failure(viewer.load("missing.glb")),
      await failure(viewer.load("a+b & 50%.glb")),
      await failure(viewer.setSettings({ spp: 0 })),
      await failure(viewer.setSettings({ bounces: 1 })),
      await failure(viewer.setCamera({ fov: 200 })),
      await failure(viewer.load("javascript:alert(1)")),
    ];
    await viewer.setSettings({ spp: 1, primary: null, denoise: "off" });
    const overtaken = failure(viewer.load("scene.toml"));
    void viewer.load("card.gltf");
    void viewer.load("white.hdr");
    await viewer.setCamera({ position: [0, 0, 9], lookAt: [9, 0, 9] });
    await viewer.finished();
    const [{ width, height, data }, { lookAt }, { goal }] = [await viewer.readImage(), await viewer.getCamera(), viewer.progress];
    viewer.dispose();
    return { failures: [...failures, await overtaken, await failure(viewer.readImage())], seen: [width, height, data[0], lookAt[0], goal] };
  });
  const reasons = [/missing\.glb.*404/, /a\+b & 50%\.glb.*404/, /spp: it must be/, /unknown field `bounces`/, /fov: it must be below 180/, /cannot be opened/, /AbortError/, /No scene/];
  reasons.forEach((reason, index) => assert.match(outcome.failures[index], reason));
  assert.deepEqual(outcome.seen.map((value) => Math.round(value * 10) / 10), [96, 64, 2, 9, 1]);
  while (page.workers().length > 0) await page.waitForTimeout(100);
});
