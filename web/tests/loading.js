// How loads and settings follow each other. Most elements here are hidden, since they then compile no shaders.
import assert from "node:assert/strict";
import { test } from "node:test";
import { asked, glb, map, scene, unanswered, until, visitWith } from "./network.js";
import { ownSky } from "./sequence-model.js";
import { playSeeds } from "./sequences.js";

const HIDDEN = '<rayfront-viewer style="margin-top: 200vh"></rayfront-viewer>';
const titleOf = (page) => page.getByRole("application").getAttribute("aria-label");
const nothingIsLeft = (page) => until(() => page.workers().length + unanswered.size === 0, "no worker and no download is left");

test("random sequences of calls against an unreliable host end in the latest state", (t) => playSeeds(t, [1, 2], false));

test("src and environment change together, and from a listener; the settings hold, and removing the map takes effect", async (t) => {
  const page = await visitWith(t, HIDDEN);
  const [state, withoutMap, isUnsaved] = await page.evaluate(async () => {
    const { viewer, next, stateOf } = window;
    await viewer.setSettings({ spp: 2, envStrength: 2 });
    const first = next("rayfront-load");
    viewer.addEventListener("rayfront-load", () => Object.assign(viewer, { environment: "/net/200/map5.hdr", src: "/net/0/scene2.toml" }));
    Object.assign(viewer, { src: "/net/100/scene1.toml", environment: "/net/0/map3.hdr" });
    await first;
    const [state, { isUnsaved }] = [await stateOf(viewer), viewer];
    viewer.removeAttribute("environment");
    return [state, await stateOf(viewer), isUnsaved];
  });
  assert.deepEqual([state, withoutMap, isUnsaved], [{ scene: 2, sky: 10, spp: 2 }, { scene: 2, sky: 2 * ownSky(2), spp: 2 }, false]);
  assert.deepEqual([page.complaints, await page.evaluate(() => window.errors)], [[], []]);
});

test("a stalled download blocks no later load, and removing the element ends everything", async (t) => {
  const page = await visitWith(t, HIDDEN);
  // There are more of them than the browser has connections to one host.
  const stalled = ["stall/scene1.toml", "stall-midway/scene1.toml", "stall-data/card.gltf", "stall/scene1", "stall/scene2.toml", "stall/scene3.toml", "stall/scene4.toml"];
  await page.evaluate(() => void (window.pending = []));
  for (const address of stalled) {
    await page.evaluate((address) => void window.pending.push(window.outcome(window.viewer.load(`/net/${address}`))), address);
    await until(() => [...unanswered].some(({ url }) => url.endsWith(address.replace("card.gltf", "data/caf%C3%A9%201.bin"))), `${address} stalls`);
  }
  const [outcomes, shown] = await page.evaluate(async () => {
    const { viewer, outcome, pending } = window;
    pending.push(outcome(viewer.load("/net/stall/map1.hdr")));
    await viewer.load("/net/0/scene7.toml");
    pending.push(outcome(viewer.load("/net/stall/scene8.toml")));
    await viewer.load("/net/0/map2.hdr");
    await viewer.load("/net/0/scene9.toml");
    return [await Promise.all(pending), await window.sceneOf(viewer)];
  });
  assert.deepEqual([outcomes.map((text) => text.split(":")[0]), shown], [Array(9).fill("AbortError"), 9]);
  await until(() => unanswered.size === 0, "the downloads are aborted");

  await page.evaluate(() => {
    const { viewer } = window;
    viewer.environment = "/net/stall/map1.hdr";
    window.pending = [viewer.load("/net/stall-data/card.gltf"), viewer.setSettings({ spp: 3 }), viewer.getCamera(), viewer.finished()].map(window.outcome);
  });
  await until(() => unanswered.size === 2 && page.workers().length === 2, "a second worker stalls");
  const ended = await page.evaluate(() => (window.viewer.remove(), Promise.all(window.pending)));
  assert.deepEqual(ended, Array(4).fill("AbortError: The viewer was disposed of."));
  await nothingIsLeft(page);
});

test("a failed load changes nothing, and an empty or removed src shows nothing", async (t) => {
  const page = await visitWith(t, HIDDEN.replace(">", ' src="">'));
  const seen = await page.evaluate(async () => {
    const { viewer, outcome, sceneOf } = window;
    const empty = [await outcome(viewer.getCamera()), viewer.progress.phase];
    const first = [await outcome(viewer.load("/net/missing/scene1.toml")), viewer.progress.phase];
    viewer.src = "/net/0/scene4.toml";
    await viewer.setSettings({ spp: 7 });
    const [before, failures] = [viewer.progress, []];
    for (const address of ["missing/scene1.toml", "garbage/scene1.toml", "cut/scene1.toml", "missing/map1.hdr", "garbage/map1.hdr", "garbage/weights1.tza"]) {
      failures.push([await outcome(viewer.load(`/net/${address}`)), viewer.progress, await sceneOf(viewer)]);
    }
    viewer.environment = "/net/0/scene5";
    const wrongKind = (await window.next("rayfront-error")).message;
    viewer.src = "";
    return { empty, first, before, failures, wrongKind, emptied: [await outcome(viewer.getCamera()), viewer.progress.phase], errors: window.errors };
  });
  for (const state of [seen.empty, seen.emptied]) assert.deepEqual(state, ["Error: No scene is open.", "idle"]);
  assert.match(seen.first.join(), /scene1\.toml: .*HTTP 404,idle/);
  assert.equal(seen.before.goal, 7);
  const reasons = [/scene1\.toml.*404/, /scene1\.toml/, /scene1\.toml.*cut off/, /map1\.hdr.*404/, /map1\.hdr/, /weights1\.tza/];
  for (const [index, [outcome, ...state]] of seen.failures.entries()) {
    assert.match(outcome, reasons[index]);
    assert.deepEqual(state, [seen.before, 4]);
  }
  assert.equal(seen.wrongKind, "scene5: this is not an .hdr or .exr environment map");
  assert.equal(seen.errors.length, 8, "each failure is one event");
  await nothingIsLeft(page);

  await page.evaluate(async () => {
    window.viewer.src = "/net/0/scene4.toml";
    await window.viewer.getCamera();
    window.viewer.removeAttribute("src");
  });
  await nothingIsLeft(page);
  await page.evaluate(() => window.viewer.load());
  assert.equal(await titleOf(page), "demo - rayfront");
});

test("a bad setting is refused at once, and voids no other", async (t) => {
  const page = await visitWith(t, HIDDEN);
  const seen = await page.evaluate(async () => {
    const { viewer, outcome } = window;
    await viewer.setSettings({ spp: 5, orthographic: 2 });
    const refusals = [await outcome(viewer.setSettings({ spp: 0, fov: 33 })), await outcome(viewer.setSettings({ exposure: NaN, bounces: 1 }))];
    // Only a scene can refuse these.
    await viewer.setSettings({ scene: "Nowhere", env: "sky.hdr", aperture: 0.25 });
    const stalled = outcome(viewer.load("/net/stall/scene1.toml"));
    refusals.push(await outcome(viewer.setSettings({ tone: "sepia" })));
    await viewer.load("/net/0/card.gltf");
    refusals.push(await outcome(viewer.setSettings({ camera: "Nobody", focus: 3 })), await stalled);
    const { fov, aperture, focus } = await viewer.getCamera();
    return { refusals, held: [viewer.progress.goal, Math.round(fov), aperture, focus], errors: window.errors };
  });
  [/^Error: spp: it must be/, /exposure.*\n.*`bounces`/, /sepia/, /no camera 'Nobody'/, /^AbortError/].forEach((reason, index) => assert.match(seen.refusals[index], reason));
  assert.deepEqual(seen.held, [5, 33, 0.25, 3]);
  assert.match(seen.errors.join("|"), /^card\.gltf.*Nowhere.*\n.*must be opened as a file$/);
});

test("blob: and data: addresses, addresses with no extension and a redirected glTF load", async (t) => {
  const page = await visitWith(t, HIDDEN);
  const addressOf = (bytes) => page.evaluate((bytes) => URL.createObjectURL(new Blob([new Uint8Array(bytes)])), [...Buffer.from(bytes)]);
  const stl = Buffer.concat([Buffer.alloc(80), Buffer.from([1, 0, 0, 0]), Buffer.from(new Float32Array([0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer), Buffer.alloc(2)]);
  const cases = [
    [await addressOf(glb), "file.glb"],
    [await addressOf(stl), "file.stl"],
    [`data:,${encodeURIComponent(scene(1))}`, "file.toml"],
    ["/net/0/model.php?id=1", "model.php.glb"],
    ["/net/0/warns", "warns.obj"],
    ["/net/moved/card", "card.gltf"],
    ["/net/moved/card2.gltf", "card2.gltf"],
    [await addressOf(map(2)), "card2.gltf"],
  ];
  for (const [address, name] of cases) {
    await page.evaluate((address) => window.viewer.load(address), address);
    assert.equal(await titleOf(page), `${name} - rayfront`);
  }
  const count = asked.length;
  await page.evaluate(() => window.viewer.setSettings({ occlusionMaps: true }));
  assert.equal(asked.length, count, "reading the file again downloads nothing");
  const failure = async (address) => page.evaluate((address) => window.outcome(window.viewer.load(address)), address);
  assert.match(await failure(await addressOf("what is this?")), /file: this is not a known kind of scene file/);
  assert.match(await failure("blob:nothing"), /revoked/);
  assert.match(await failure(await addressOf("PK\x03\x04 and no more")), /^Error: file\.zip/);
});

test("attributes are properties, also when they were set before the element was defined", async (t) => {
  const page = await visitWith(t, `${HIDDEN}<script>viewer.src = "/net/0/scene6.toml"</script>`);
  const seen = await page.evaluate(async () => {
    const { viewer } = window;
    const early = [viewer.getAttribute("src"), await window.sceneOf(viewer)];
    const values = { src: "a.glb", environment: "b.hdr", weights: "c.tza", poster: "d.png", loading: "lazy", panels: true, transparent: true };
    const other = Object.assign(document.createElement("rayfront-viewer"), values);
    const [markup, read] = [other.outerHTML, Object.keys(values).every((name) => other[name] === values[name])];
    for (const name of Object.keys(values)) other[name] = null;
    const cleared = [other.attributes.length, other.src, other.loading, other.panels];

    await viewer.setSettings({ spp: 9 });
    await viewer.load("/net/0/scene8.toml");
    // The second time, the scene is still on its way back.
    for (let count = 0; count < 2; count++) {
      viewer.remove();
      await new Promise((resolve) => setTimeout(resolve));
      document.body.append(viewer);
      await new Promise((resolve) => setTimeout(resolve));
    }
    return { early, markup, read, cleared, back: [await window.sceneOf(viewer), viewer.progress.goal] };
  });
  assert.deepEqual(seen, {
    early: ["/net/0/scene6.toml", 6],
    markup: '<rayfront-viewer src="a.glb" environment="b.hdr" weights="c.tza" poster="d.png" loading="lazy" panels="" transparent=""></rayfront-viewer>',
    read: true,
    cleared: [0, "", "eager", false],
    back: [8, 9],
  });
});
