// The element's slow tests. `SEEDS=100,200` plays the sequences from 100 up to 200 instead.
import assert from "node:assert/strict";
import { test } from "node:test";
import { visitWith } from "./network.js";
import "./loading.js";
import "./embedding.js";
import "./panels.js";
import "./formats.js";
import { playSeeds } from "./sequences.js";

const [first, end] = (process.env.SEEDS ?? "10,26").split(",").map(Number);
const seeds = Array.from({ length: end - first }, (_, index) => first + index);

test("more random sequences of calls end in the latest state, out of sight", (t) => playSeeds(t, seeds.filter((seed) => seed % 4 > 0), false));
test("more random sequences of calls end in the latest state, while rendering", (t) => playSeeds(t, seeds.filter((seed) => seed % 4 === 0), true));

test("weights hold for a later scene, and removing them or `transparent` takes effect", async (t) => {
  const page = await visitWith(t, '<rayfront-viewer src="/net/0/scene1.toml" weights="/net/100/weights" transparent></rayfront-viewer>');
  const [alphas, withWeights, without] = await page.evaluate(async () => {
    const { viewer, stateOf } = window;
    const alpha = async () => (await viewer.finished(), (await viewer.readImage()).alpha?.[0] ?? "none");
    const alphas = [await alpha()];
    viewer.transparent = false;
    alphas.push(await alpha());
    await viewer.setSettings({ denoise: "neural" });
    viewer.src = "/net/0/scene8.toml";
    const withWeights = await stateOf(viewer);
    viewer.removeAttribute("weights");
    return [alphas, withWeights, await stateOf(viewer)];
  });
  assert.deepEqual([alphas, without.sky], [[0, "none"], 0.5]);
  // These weights are random, so they spoil the picture.
  assert(Math.abs(withWeights.sky - 0.5) > 0.02, `${withWeights.sky}`);
});
