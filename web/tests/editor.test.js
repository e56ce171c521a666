// The editor on the site: its files, its keys and its panels on a phone.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { download, enter, files, isRed, pick, pixel, settle, SITE } from "./application.js";
import { until } from "./network.js";
import { card, folder, native, visit } from "./support.js";

const BALL = `${SITE}?scene=../red-ball.toml`;
const DESKTOP = { viewport: { width: 900, height: 640 } };
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
const file = (name, contents) => ({ name, mimeType: "", buffer: Buffer.from(contents) });
const open = (page, picked) => pick(page, () => page.keyboard.press("Control+o"), picked);
const position = (page) => page.evaluate(async () => (await window.viewer.getCamera()).position);

writeFileSync(join(folder, "red-ball.toml"), `version = 1
render = { spp = 1, max_bounces = 1, denoise = "off" }
environment = { colour = 0.5 }
material.Red = { like = "matte", base_colour = [0.8, 0, 0] }
shape = [{ name = "Ball", kind = "sphere", material = "Red" }]`);

async function click(page, ...places) {
  for (const place of places) {
    await page.mouse.click(...place, { delay: 50 });
    await settle(page);
  }
}

test("a scene is built from nothing, and packed in one file that opens alone; its scene file names all that it lacks", async (t) => {
  const page = await visit(t, BALL, DESKTOP);
  await page.evaluate(() => window.viewer.setSettings({ spp: 1, maxBounces: 1, denoise: "off" }));
  await settle(page);
  await click(page, [26, 16]);
  await page.mouse.click(30, 46); // File, New.
  await page.getByLabel("untitled - rayfront").waitFor();
  await settle(page);
  await click(page, [105, 16]);
  await pick(page, () => page.mouse.click(110, 46), files); // Add, Model.
  await until(async () => isRed(await pixel(page, 390, 380)), "the model shows");

  const green = new PNG({ width: 1, height: 1 });
  green.data.set([0, 200, 0, 255]);
  await click(page, [635, 487]); // Textures.
  await pick(page, () => page.mouse.click(725, 514), file("green.png", PNG.sync.write(green)));
  const isGreen = async () => ((await pixel(page, 390, 380)).slice(0, 2).reduce((red, green) => green > 2 * red + 40));
  await until(isGreen, "the texture shows");
  const [loose, packed] = [await download(page, "Control+s", "shop.toml"), await download(page, "Control+Shift+s", "shop.zip")];
  writeFileSync(join(folder, "shop.zip"), packed);
  native("render", "shop.zip", "-o", "shop.png", "--size", "16x16");

  await settle(page);
  await open(page, file("shop.toml", loose));
  await page.waitForFunction(() => window.errors.length > 0);
  assert((await page.evaluate(() => window.errors[0])).endsWith(`2 files are missing: '${card.name}', 'green.png'`));
  await open(page, file("alone.zip", packed));
  await page.getByLabel("alone.zip - rayfront").waitFor();
  await until(isGreen, "it opens as it was");
  assert.deepEqual([page.complaints, await page.evaluate(() => window.warnings)], [[], []]);
});

test("errors cover nothing; two models both open; an image keeps its extension, and one that is too large is refused", async (t) => {
  const page = await visit(t, BALL, DESKTOP);
  await page.evaluate(() => window.viewer.setSettings({ spp: 1, maxBounces: 1, denoise: "off" }));
  await settle(page);
  for (const [index, name] of ["a", "b", "c", "d", "e"].entries()) {
    await open(page, file(`${name}.glb`, "glTF"));
    await page.waitForFunction((count) => window.errors.length > count, index);
  }
  await settle(page);
  for (const y of [200, 260, 320]) assert(isRed(await pixel(page, 405, y)), `the ball shows at ${y}`);

  assert.deepEqual([...(await download(page, "Control+e", "x.jpg")).subarray(0, 2)], [0xff, 0xd8]);
  await settle(page);
  await click(page, [50, 105]); // The ball.
  await page.keyboard.press("v");
  await settle(page);
  await page.keyboard.press("Control+e");
  await settle(page);
  await click(page, [368, 279]); // The width.
  await enter(page, "30000");
  await settle(page);
  await page.keyboard.press("Enter");
  await settle(page);
  await page.keyboard.press("Escape");
  await settle(page);
  assert.deepEqual(await page.evaluate(() => [window.errors.length, window.viewer.isUnsaved]), [5, true], "the edit is still there");

  await download(page, "Control+s", "ball.toml");
  await settle(page);
  await open(page, [file("lid.obj", TRIANGLE), file("jar.obj", TRIANGLE)]);
  await page.getByLabel("assembly - rayfront").waitFor();
  await settle(page);
  assert.match(String(await download(page, "Control+s", "both.toml")), /"lid\.obj".*"jar\.obj"/s);
});

test("on a Mac, the view stays after Command+S, whose key never comes up", async (t) => {
  const page = await visit(t, BALL, { ...DESKTOP, userAgent: "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)" });
  await settle(page);
  const before = await position(page);
  await page.keyboard.down("Meta");
  await page.keyboard.down("s");
  await page.keyboard.up("Meta");
  await page.waitForFunction(() => window.viewer.shadowRoot.activeElement?.tagName === "INPUT");
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => window.viewer.shadowRoot.activeElement?.tagName !== "INPUT");
  await settle(page);
  assert.deepEqual(await position(page), before);
});

test("on a phone, a swipe from a slider scrolls; on its side, the picture fills the height", async (t) => {
  const page = await visit(t, BALL, PHONE);
  await settle(page);
  for (const place of [[32, 366], [60, 503]]) await page.touchscreen.tap(...place).then(() => settle(page)); // Scene, and the material.
  await until(async () => isRed(await pixel(page, 240, 489)), "the material's swatch shows");
  const session = await page.context().newCDPSession(page);
  for (const [index, y] of [516, 506, 491, 476, 476, undefined].entries()) {
    const type = index === 0 ? "touchStart" : y ? "touchMove" : "touchEnd";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 200, y }] : [] }); // From Metallic.
    await settle(page);
  }
  assert(!isRed(await pixel(page, 240, 489)), "the sheet has scrolled");
  assert.equal(await page.evaluate(() => window.viewer.isUnsaved), false);

  await page.setViewportSize({ width: 740, height: 360 });
  await settle(page);
  const { height } = await page.evaluate(async () => ({ height: (await window.viewer.readImage()).height }));
  assert(height > 290, `${height}`);
});
