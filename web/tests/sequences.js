// Plays the random sequences of calls in Chromium, against the unreliable host.
import assert from "node:assert/strict";
import { unanswered, until, visitWith } from "./network.js";
import { check, stepsFor } from "./sequence-model.js";

/** Runs in the page. Nothing is awaited between two steps but a time or a `rayfront-load`, in whose listener the next then runs. */
async function play([steps, isSeen]) {
  const viewer = document.body.appendChild(document.createElement("rayfront-viewer"));
  if (!isSeen) Object.assign(viewer, { style: "margin-top: 200vh" });
  const actions = {
    load({ slot, way, address }) {
      if (way === "call") return viewer.load(address);
      return void (way === "property" ? (viewer[slot] = address) : viewer.setAttribute(slot, address));
    },
    unload({ slot }) {
      viewer.setAttribute(slot, "anything");
      viewer.removeAttribute(slot);
    },
    settings: ({ values }) => viewer.setSettings(values),
    ask: ({ name }) => viewer[name](),
    move: () => void document.body.append(viewer),
    hide: () => void (viewer.hidden = true),
    show: () => void (viewer.hidden = false),
  };
  const [outcomes, titles] = [[], new Set()];
  viewer.addEventListener("rayfront-progress", () => titles.add(viewer.shadowRoot.querySelector(".area").ariaLabel));
  await new Promise((done) => {
    const run = async (index) => {
      const step = steps[index];
      if (!step) return done();
      if (step.type === "reattach") {
        viewer.remove();
        await new Promise((resolve) => setTimeout(resolve));
        document.body.append(viewer);
      }
      const promise = actions[step.type]?.(step);
      outcomes.push(promise && window.outcome(promise));
      if (step.after === 0) return run(index + 1);
      const proceed = () => {
        clearTimeout(timer);
        viewer.removeEventListener("rayfront-load", proceed);
        void run(index + 1);
      };
      const timer = setTimeout(proceed, step.after === "load" ? 1200 : step.after);
      if (step.after === "load") viewer.addEventListener("rayfront-load", proceed);
    };
    void run(0);
  });
  viewer.hidden = false;
  const state = await window.stateOf(viewer).catch((error) => error.message);
  return { outcomes: await Promise.all(outcomes), state, progress: viewer.progress, titles: [...titles] };
}

/** An element that is not seen compiles shaders only for the last picture, which is much faster. */
export async function playSeeds(test, seeds, isSeen) {
  const page = await visitWith(test, "<body>");
  for (const seed of seeds) {
    await test.test(`seed ${seed}`, { timeout: 300_000 }, async (test) => {
      const planned = stepsFor(seed, isSeen);
      const result = await page.evaluate(play, [planned, isSeen]);
      const steps = planned.map((step, order) => ({ ...step, order, outcome: result.outcomes[order] }));
      try {
        check(steps, result);
        await until(() => page.workers().length === (result.state.scene ? 1 : 0), "only the shown worker is left");
      } catch (error) {
        for (const line of [...steps, result.state]) test.diagnostic(JSON.stringify(line));
        throw error;
      } finally {
        await page.evaluate(() => window.viewer.remove());
      }
      await until(() => page.workers().length + unanswered.size === 0, "no worker and no download is left");
    });
  }
  assert.deepEqual(page.complaints.filter((text) => !text.startsWith("Failed to load resource")), []);
}
