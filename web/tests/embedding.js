// The element as a part of someone's page: what it shows, what it says, and what it leaves to the page.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { until, visitWith } from "./network.js";
import { folder } from "./support.js";

const [BLUE, GREEN, AMBER] = [[0, 0, 255], [0, 255, 0], [0xf2, 0xb1, 0x4b]];
const TALL = "<style>body { height: 4000px; background: #00f } body rayfront-viewer { width: 96px; height: 64px }</style>";
writeFileSync(join(folder, "poster.svg"), '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 2"><path d="M0 0H3V2H0" fill="#0f0"/></svg>');

async function pixel(page, x, y) {
  return [...PNG.sync.read(await page.screenshot({ clip: { x, y, width: 1, height: 1 } })).data.subarray(0, 3)];
}

const shows = (page, x, y, colour) => until(async () => String(await pixel(page, x, y)) === String(colour), `${x},${y} is ${colour}`);
const hasFocus = (page) => page.evaluate(() => document.activeElement === window.viewer);
const spoken = (page, manner) => page.locator(`[aria-live=${manner}]`).ariaSnapshot();

test("a poster stands in until a transparent picture comes; messages cover neither; out of sight there is no work", async (t) => {
  const page = await visitWith(t, `${TALL}<rayfront-viewer src="/net/missing/model.glb" poster="poster.svg" transparent></rayfront-viewer>`);
  await page.waitForFunction(() => window.errors.length === 1);
  await shows(page, 48, 32, GREEN);
  assert.match(await spoken(page, "assertive"), /model\.glb: .*404/);
  await page.evaluate(() => window.viewer.removeAttribute("poster"));
  assert.match(await page.getByRole("alert").textContent(), /model\.glb: .*404.*Try again/);

  await page.evaluate(() => Object.assign(window.viewer, { poster: "poster.svg", src: "/net/stall/model.glb" }));
  await page.getByRole("progressbar", { name: "Opening model.glb" }).waitFor();
  await shows(page, 48, 32, GREEN);

  await page.evaluate(() => {
    window.viewer.src = "/net/0/warns.obj";
    return window.viewer.setSettings({ spp: 1, maxBounces: 1, denoise: "off" });
  });
  assert.match(await page.evaluate(() => window.warnings.join("|")), /^warns\.obj: .*absent\.mtl[^|]*$/s);
  assert.match(await spoken(page, "polite"), /absent\.mtl/);
  await page.evaluate(() => window.viewer.finished());
  await shows(page, 2, 2, BLUE);
  assert.match(await page.evaluate(() => window.outcome(window.viewer.load("/net/garbage/model2.glb"))), /model2\.glb/);
  assert.match(await spoken(page, "assertive"), /model2\.glb/);
  await until(async () => {
    const { data } = PNG.sync.read(await page.locator("rayfront-viewer").screenshot());
    const blueShare = data.filter((_, at) => at % 4 === 0 && String([...data.subarray(at, at + 3)]) === String(BLUE)).length / (96 * 64);
    return blueShare > 0.6 && blueShare < 0.95;
  }, "only the model covers the page");

  const [worker] = page.workers();
  await worker.evaluate(() => {
    const { submit } = GPUQueue.prototype;
    self.submissions = 0;
    addEventListener("message", ({ data }) => data.type === "mode" && (self.isPaused = data.isPaused));
    GPUQueue.prototype.submit = function (buffers) {
      self.submissions += 1;
      return submit.call(this, buffers);
    };
  });
  const works = async () => {
    const count = await worker.evaluate(() => self.submissions);
    await page.waitForTimeout(500);
    return count < (await worker.evaluate(() => self.submissions));
  };
  await page.evaluate(() => window.viewer.setSettings({ spp: 1_000_000 }));
  for (const style of ["margin-top: 3000px", "display: none", "visibility: hidden"]) {
    await until(works, "it renders");
    await page.evaluate((style) => (window.viewer.style = style), style);
    await until(() => worker.evaluate(() => self.isPaused), `the worker hears of ${style}`);
    await page.evaluate((fov) => window.viewer.setCamera({ fov }), 20 + style.length);
    assert(!(await works()), `it rests with ${style}, even after a change`);
    await page.evaluate(() => (window.viewer.style = ""));
  }
  await until(works, "it renders again");
});

test("a lazy element loads nothing until it is seen, and a hidden one that is not lazy still loads", async (t) => {
  const page = await visitWith(t, `${TALL}<rayfront-viewer src="/net/0/scene11.toml" environment="/net/0/map11.hdr" loading="lazy" style="margin-top: 3000px"></rayfront-viewer>`);
  await page.evaluate(() => window.viewer.setSettings({ spp: 3 }));
  await page.waitForTimeout(300);
  assert.deepEqual([page.requests.filter((url) => url.includes("/net/")), page.workers()], [[], []]);
  await page.evaluate(() => window.viewer.scrollIntoView());
  await page.waitForFunction(() => window.viewer.progress.goal === 3);

  await page.evaluate(() => {
    const hidden = Object.assign(document.createElement("rayfront-viewer"), { hidden: true, src: "/net/0/scene1.toml" });
    window.viewer.replaceWith(hidden);
    return new Promise((resolve) => hidden.addEventListener("rayfront-load", resolve));
  });
});

test("a finger scrolls past an element that was not tapped, and orbits in one that was", async (t) => {
  const body = `${TALL}<rayfront-viewer src="/net/0/scene1.toml" style="width: 300px; height: 300px"></rayfront-viewer>`;
  const page = await visitWith(t, body, { viewport: { width: 360, height: 500 }, hasTouch: true, isMobile: true });
  const session = await page.context().newCDPSession(page);
  const position = () => page.evaluate(async () => String((await window.viewer.getCamera()).position));
  const touch = (type, ...ys) => session.send("Input.dispatchTouchEvent", { type, touchPoints: ys.map((y) => ({ x: 150, y })) });
  const before = await position();
  await touch("touchStart", 250);
  for (const y of [230, 210, 190, 190]) await touch("touchMove", y);
  await page.waitForFunction(() => scrollY > 0);
  await touch("touchCancel");
  assert.deepEqual([await position(), await hasFocus(page)], [before, false]);

  await page.touchscreen.tap(150, 100);
  await until(() => hasFocus(page), "a tap gives it the focus");
  const scrolled = await page.evaluate(() => scrollY);
  let y = 200;
  await touch("touchStart", y);
  await until(async () => (await touch("touchMove", (y = y === 150 ? 120 : 150)), (await position()) !== before), "the finger orbits");
  await touch("touchEnd");
  assert.equal(await page.evaluate(() => scrollY), scrolled);
  await page.touchscreen.tap(340, 450);
  await until(async () => !(await hasFocus(page)), "a tap elsewhere lets go");
});

test("the focus shows, arrows orbit and do not scroll, and Escape lets go", async (t) => {
  const page = await visitWith(t, `${TALL}<rayfront-viewer src="/net/0/scene1.toml"></rayfront-viewer>`);
  const position = () => page.evaluate(async () => String((await window.viewer.getCamera()).position));
  const before = await position();
  await page.keyboard.press("Tab");
  await shows(page, 1, 30, AMBER);
  await page.keyboard.down("ArrowDown");
  await until(async () => (await position()) !== before, "the arrow orbits");
  await page.keyboard.up("ArrowDown");
  assert.equal(await page.evaluate(() => scrollY), 0);
  await page.keyboard.press("Escape");
  assert.equal(await hasFocus(page), false);
  await until(async () => String(await pixel(page, 1, 30)) !== String(AMBER), "the ring goes");
  await page.keyboard.press("ArrowDown");
  await page.waitForFunction(() => scrollY > 0);
});

test("panels take their keys from the browser, until the attribute is removed", async (t) => {
  const page = await visitWith(t, '<rayfront-viewer panels style="width: 200px; height: 200px"></rayfront-viewer>');
  const taken = (keys) =>
    page.getByRole("application").evaluate(
      (area, keys) => keys.filter((key) => !area.dispatchEvent(new KeyboardEvent("keydown", { key: key.replace("^", ""), ctrlKey: key[0] === "^", cancelable: true }))),
      keys,
    );
  const keys = ["^a", "^d", "^e", "^i", "^k", "^s", "^y", "^z", "Delete", "F1", "F2", " ", "ArrowUp", "+"];
  assert.deepEqual(await taken([...keys, "^r", "^l", "F5", "Tab"]), keys);
  await until(() => page.workers().length === 1, "the menus have a worker");
  await page.evaluate(() => window.viewer.removeAttribute("panels"));
  assert.deepEqual(await taken(keys), ["ArrowUp", "+"]);
  await until(() => page.workers().length === 0, "the menus' worker ends");
});
