// The element with `panels`: the files that the user opens, and what the page adds to them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { glb, map, scene, until, visitWith } from "./network.js";
import { ownSky } from "./sequence-model.js";
import { visit } from "./support.js";

const SMALL = { viewport: { width: 200, height: 200 } };
const file = (name, contents) => ({ name, mimeType: "", buffer: Buffer.from(contents) });
const openDialog = async (page) => (await Promise.all([page.waitForEvent("filechooser"), page.keyboard.press("Control+o")]))[0];
const pick = async (page, ...files) => (await openDialog(page)).setFiles(files);

test("a scene file that the user opens on the site keeps its sky, and not the address's", async (t) => {
  const page = await visit(t, "sub%20path/index.html?environment=/net/0/map7.hdr&scene=/net/missing/scene1.toml", SMALL);
  await page.waitForFunction(() => window.errors.length > 0);
  await page.evaluate(() => window.viewer.setSettings({ spp: 2 }));
  // After the failure, the worker that shows the menus has no scene, and opens the first one itself.
  await pick(page, file("first.glb", glb));
  await page.getByLabel("first.glb - rayfront").waitFor();
  await page.evaluate(() => window.viewer.getCamera());
  assert.deepEqual(await page.evaluate(() => [window.viewer.progress.goal, window.viewer.isUnsaved]), [2, false]);

  await pick(page, file("broken.toml", "version ="));
  await page.waitForFunction(() => window.errors.length > 1);
  await pick(page, file("saved.toml", scene(4)));
  await page.getByLabel("saved.toml - rayfront").waitFor();
  const [sky, errors] = await page.evaluate(async () => {
    await window.viewer.finished();
    return [(await window.viewer.readImage()).data[0], window.errors];
  });
  assert(Math.abs(sky - ownSky(4)) < 0.01, `${sky}`);
  assert.match(errors.join("|"), /^scene1\.toml[^|]*404\|broken\.toml[^|]*$/);
});

test("panels come and go over one scene; a model that the user picks gets the page's map, unless it brings one", async (t) => {
  const page = await visitWith(t, '<rayfront-viewer src="/net/0/scene16.toml" style="width: 240px; height: 240px"></rayfront-viewer>');
  const corner = async () => PNG.sync.read(await page.screenshot({ clip: { x: 120, y: 5, width: 1, height: 1 } })).data[0];
  await page.evaluate(() => window.viewer.finished());
  const [worker] = page.workers();
  for (const panels of [true, false, true]) {
    await page.evaluate((panels) => (window.viewer.panels = panels), panels);
    await until(async () => (await corner()) < 128 === panels, `the menu bar is ${panels ? "there" : "gone"}`);
  }
  assert.deepEqual(page.workers(), [worker]);

  await page.evaluate(async () => {
    await Promise.all([window.viewer.load("/net/0/map6.hdr"), window.viewer.setSettings({ spp: 1, maxBounces: 1, denoise: "off", envStrength: 2 })]);
    window.viewer.focus();
  });
  // A dialog that is cancelled leaves the viewer ready for the next.
  await (await openDialog(page)).element().dispatchEvent("cancel");
  for (const [files, sky] of [[[file("plain.glb", glb)], 12], [[file("lit.glb", glb), file("own.hdr", map(5))], 5]]) {
    await pick(page, ...files);
    await page.getByLabel(files[0].name).waitFor();
    assert.equal((await page.evaluate(() => window.stateOf(window.viewer))).sky, sky);
    await page.evaluate(() => window.viewer.focus());
  }

  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    for (const file of [new File(["not a model"], "broken.glb"), new File([new Uint8Array(bytes)], "unused.hdr")]) dataTransfer.items.add(file);
    window.viewer.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, [...map(9)]);
  await page.waitForFunction(() => window.errors.length > 0);
  assert.equal((await page.evaluate(() => window.stateOf(window.viewer))).sky, 5, "a map that came with a broken model is not used");
  assert.match(await page.evaluate(() => window.errors.join("|")), /^broken\.glb[^|]*$/);
  assert.deepEqual(page.complaints, []);
});
