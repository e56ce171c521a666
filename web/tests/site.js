import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync, constants } from "node:zlib";
import { PNG } from "pngjs";
import { download, enter, files, isRed, pick, pixel, settle, SITE } from "./application.js";
import { card, decoderFiles, folder, launch, root, visit } from "./support.js";

test("the site opens on the demo; a user picks a model, orbits, edits and downloads", async (t) => {
  const page = await visit(t, SITE, { viewport: { width: 900, height: 520 } });
  await page.evaluate(() => window.viewer.setSettings({ spp: 1, maxBounces: 1 }));
  await settle(page);
  assert.equal(await page.getByRole("application").getAttribute("aria-label"), "demo - rayfront");

  const requested = page.requests.length;
  await pick(page, () => page.keyboard.press("Control+o"), files);
  await page.getByLabel(card.name).waitFor();
  await settle(page);
  assert(isRed(await pixel(page, 405, 280)));
  assert.deepEqual(page.requests.slice(requested).filter((url) => !url.endsWith(".js")), []);

  const before = await page.evaluate(() => window.viewer.getCamera());
  await page.mouse.move(250, 60);
  await page.mouse.down();
  for (const x of [260, 275, 290]) await page.mouse.move(x, 60).then(() => page.waitForTimeout(500));
  await settle(page);
  await page.mouse.up();
  const after = await page.evaluate(() => window.viewer.getCamera());
  assert(Math.abs(after.position[0] - before.position[0]) > 0.3 && Math.abs(after.lookAt[0] - before.lookAt[0]) < 1e-6);

  await page.mouse.click(405, 280);
  while (!isRed(await pixel(page, 790, 404))) await settle(page); // The swatch of the picked material.
  await page.mouse.click(858, 458); // Roughness.
  await enter(page, "0.25");
  await settle(page);
  assert.match(String(await download(page, "Control+s", "edited.toml")), /materials\.Red\]\nroughness = 0\.25/);
  const image = PNG.sync.read(await download(page, "Control+e", "picture.png"));
  assert(isRed(image.data.subarray((Math.round(image.height * 0.55) * image.width + (image.width >> 1)) * 4)));
  assert.equal((await download(page, "Control+e", "picture.exr")).readUInt32LE(), 20000630);

  await pick(page, () => page.keyboard.press("Control+o"), files[1]);
  await page.waitForFunction(() => window.errors.length > 0);
  assert.match(await page.evaluate(() => window.errors[0]), /^<img.*café 1\.bin.*not among the files/);
  await settle(page);
  assert(isRed(await pixel(page, 400, 270)), "the scene stays");
  assert.deepEqual(page.complaints, []);
});

test("on a phone, fingers orbit and zoom; a lost device is replaced until that is hopeless", async (t) => {
  writeFileSync(join(folder, "ball.toml"), 'version = 1\nrender = { spp = 1, mode = "ao" }\nshape = [{ kind = "sphere" }]');
  const page = await visit(t, `${SITE}?scene=../ball.toml`, { viewport: { width: 360, height: 500 }, hasTouch: true, isMobile: true });
  await settle(page);
  const session = await page.context().newCDPSession(page);
  const gesture = async (...steps) => {
    for (const [index, xs] of [...steps, []].entries()) {
      const type = index === 0 ? "touchStart" : xs.length > 0 ? "touchMove" : "touchEnd";
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 150, id })) });
      await settle(page);
    }
    return (await page.evaluate(() => window.viewer.getCamera())).position;
  };
  const { position } = await page.evaluate(() => window.viewer.getCamera());
  const orbited = await gesture([100], [130], [160]);
  assert(Math.abs(orbited[0] - position[0]) > 0.5);
  assert(Math.hypot(...(await gesture([150, 210], [135, 225], [120, 240]))) < 0.7 * Math.hypot(...orbited));

  const breakDevices = (count) =>
    page.workers()[0].evaluate((count) => {
      const [{ createCommandEncoder }, broken] = [GPUDevice.prototype, new Set()];
      GPUDevice.prototype.createCommandEncoder = function (descriptor) {
        if (broken.size < count && broken.add(this)) this.destroy();
        return createCommandEncoder.call(this, descriptor);
      };
    }, count);
  await breakDevices(1);
  await Promise.all([page.waitForEvent("console", (note) => note.text().includes("lost")), page.touchscreen.tap(30, 200)]);
  await settle(page);
  assert((await page.evaluate(async () => (await window.viewer.readImage()).data.some((value) => value > 0.5))));
  await breakDevices(99);
  await page.touchscreen.tap(30, 200);
  assert.match(await page.getByRole("alert").textContent(), /device was lost.*Try again/s);
});

test("glass with caustics stands on an exact background, and is saved in each format", async (t) => {
  writeFileSync(join(folder, "shop.toml"), `version = 1
render = { spp = 4, size = [64, 64], ground = true, background = "#204060", edges = true, denoise = "off" }
material = { glass = { like = "glass" } }
shape = [{ kind = "sphere", material = "glass" }]
light = [{ position = [-4, 6, 4], intensity = 40 }]`);
  const page = await visit(t, `${SITE}?scene=../shop.toml`);
  await settle(page);
  const [png, jpeg, webp] = await page.evaluate(async () => {
    const files = [];
    for (const format of ["png", "jpeg", "webp"]) {
      const context = new OffscreenCanvas(64, 64).getContext("2d", { willReadFrequently: true });
      context.drawImage(await createImageBitmap(await window.viewer.toBlob(format)), 0, 0);
      files.push([0, 32].flatMap((at) => [...context.getImageData(at, at, 1, 1).data]));
    }
    return files;
  });
  assert.deepEqual(png.slice(0, 4), [0x20, 0x40, 0x60, 255]);
  assert(png[6] > png[4] + 20, `the background shows through the glass: ${png}`);
  for (const file of [jpeg, webp]) assert(file.slice(0, 4).every((value, index) => Math.abs(value - png[index]) <= 5), `${file}`);
  assert.deepEqual([page.complaints, await page.evaluate(() => window.errors)], [[], []]);
});

test("without WebGPU the page says what to do", async (t) => {
  const browser = await launch(["--disable-gpu", "--disable-software-rasterizer"]);
  const page = await visit(t, SITE, {}, browser);
  t.after(() => browser.close());
  assert.match(await page.getByRole("alert").textContent(), /WebGPU.*Use a current Chrome/);
  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.reload();
  assert.match(await page.getByRole("alert").textContent(), /has no WebGPU/);
});

test("the first download is at most 4 MB after Brotli", (t) => {
  const entries = readdirSync(join(root, "target/site"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const params = { [constants.BROTLI_PARAM_QUALITY]: 6 };
  let first = 0;
  for (const { parentPath, name } of entries) {
    const size = brotliCompressSync(readFileSync(join(parentPath, name)), { params }).length;
    // `formats.js` checks that only their own formats fetch these.
    if (decoderFiles().includes(name)) t.diagnostic(`${name}: ${size} bytes on demand`);
    else first += size;
  }
  t.diagnostic(`${first} bytes`);
  assert(first <= 4e6);
});
