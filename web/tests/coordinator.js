// The same random sequences as in Chromium, with a stand-in for the workers and a clock that takes no time.
// A thousand orders of events then take seconds. `SEED_COUNT` plays more.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { Coordinator } from "../dist/coordinator.js";
import { ATTRIBUTE_KINDS, requestOfAttribute, requestsOf } from "../dist/requests.js";
import { check, ownSky, randomFrom, stepsFor } from "./sequence-model.js";

const BASE = "http://localhost/";

class Clock {
  #now = 0;
  #timers = [];

  sleep(time) {
    return new Promise((wake) => this.#timers.push({ at: this.#now + time, wake }));
  }

  /** Moves on until nothing is left to happen. */
  async run() {
    for (await turn(); this.#timers.length > 0; await turn()) {
      const { at, wake } = this.#timers.sort((a, b) => a.at - b.at).shift();
      this.#now = at;
      wake();
    }
  }
}

/** Answers its calls in order, each after a random time. */
class StandIn {
  progress = null;
  state = { spp: 1, strength: 1, weights: undefined };
  #queue = Promise.resolve();
  #end;

  constructor(delay) {
    this.delay = delay;
    this.ended = new Promise((_, reject) => (this.#end = reject));
    this.ended.catch(() => {});
  }

  send() {}
  setMode() {}

  terminate(reason) {
    this.isTerminated = true;
    this.#end(reason);
  }

  call(name, ...parameters) {
    const answer = this.#queue.then(this.delay).then(async () => {
      await this[name]?.(...parameters);
      this.progress = { phase: "converged", samples: this.state.spp, goal: this.state.spp };
    });
    this.#queue = answer.catch(() => {});
    return Promise.race([this.ended, answer]);
  }

  #numberIn({ paths: [name], files: [file] }) {
    if (file.size < 20) throw new Error(`${name}: it is garbage`);
    return Number(name.match(/\d+/)[0]);
  }

  openScene(fileSet) {
    this.state.scene = this.#numberIn(fileSet);
    this.restoreSky();
  }

  add(fileSet) {
    const n = this.#numberIn(fileSet);
    Object.assign(this.state, fileSet.paths[0].endsWith(".tza") ? { weights: n } : { sky: n, strength: 1 });
  }

  restoreSky() {
    Object.assign(this.state, { sky: ownSky(this.state.scene), strength: 1 });
  }

  clearWeights() {
    this.state.weights = undefined;
  }

  setSettings(json) {
    const { spp, env, env_strength: strength } = JSON.parse(json);
    Object.assign(this.state, spp && { spp }, env && { sky: 40, strength: 1 }, strength && { strength });
  }
}

function checkSettings(json) {
  const [bad] = json.match(/max_bounces|sepia|turntable/) ?? [];
  if (bad) throw new Error(bad);
  return [];
}

async function play(test, seed, steps) {
  const [clock, pick, workers, stalled] = [new Clock(), randomFrom(seed), [], new Set()];
  const delay = () => clock.sleep(pick([0, 1, 10, 100, 300]));
  const fetching = test.mock.method(globalThis, "fetch", async (url, { signal }) => {
    const [, , behaviour, name] = url.pathname.split("/");
    if (behaviour.startsWith("stall")) {
      stalled.add(signal);
      await new Promise((_, reject) => signal.addEventListener("abort", reject));
    }
    await clock.sleep(Number(behaviour) || 0);
    const text = behaviour === "garbage" ? "garbage" : `${{ s: "version = 1", m: "#?RADIANCE", w: "\xd7\x41" }[name[0]]} and so on and on and on`;
    return new Response(Buffer.from(text, "latin1"), { status: ["missing", "cut"].includes(behaviour) ? 404 : 200 });
  });
  const [program, page] = [delay().then(() => checkSettings), { isVisible: true, onLoad() {} }];
  const coordinator = new Coordinator({
    hasPanels: () => false,
    isVisible: () => page.isVisible,
    isEager: () => false,
    startWorker: () => workers[workers.push(new StandIn(delay)) - 1],
    loadSettingsCheck: () => program,
    onChange() {},
    onLoad: () => page.onLoad(),
    onNotice() {},
  });
  const setVisible = (isVisible) => {
    page.isVisible = isVisible;
    coordinator.update();
  };
  const actions = {
    load({ slot, way, address }) {
      if (way === "call") return coordinator.load(requestsOf(address, BASE)[0]);
      void coordinator.load(requestOfAttribute(ATTRIBUTE_KINDS[slot], address, BASE));
    },
    unload: ({ slot }) => coordinator.unload(ATTRIBUTE_KINDS[slot]),
    settings: ({ values }) => coordinator.setSettings(values),
    ask: ({ name }) => coordinator.ask(name === "finished" ? "progress" : "camera", (worker) => worker.call(name)),
    reattach() {
      coordinator.dispose();
      coordinator.resume();
    },
    hide: () => setVisible(false),
    show: () => setVisible(true),
  };
  let state = "The last call did not settle.";
  void (async () => {
    coordinator.resume();
    for (const step of steps) {
      const promise = actions[step.type]?.(step);
      if (promise) step.outcome = "unsettled";
      promise?.then(() => (step.outcome = "ok"), (error) => (step.outcome = `${error.name}: ${error.message}`));
      if (step.after === "load") await Promise.race([new Promise((resolve) => (page.onLoad = resolve)), clock.sleep(1200)]);
      else if (step.after > 0) await clock.sleep(step.after);
    }
    const read = async ({ state: { sky, strength, ...rest } }) => ({ ...rest, sky: sky * strength });
    state = await coordinator.ask("picture", read).catch((error) => error.message);
  })();
  await clock.run();
  fetching.mock.restore();
  const running = workers.filter((worker) => !worker.isTerminated).length + [...stalled].filter((signal) => !signal.aborted).length;
  return { state, progress: coordinator.progress, titles: [], running };
}

test("a thousand random sequences of calls end in the latest state", async (t) => {
  for (let seed = 1; seed <= Number(process.env.SEED_COUNT ?? 1000); seed++) {
    const steps = stepsFor(seed, true).map((step, order) => ({ ...step, order }));
    const result = await play(t, seed, steps);
    try {
      check(steps, result);
      assert.equal(result.running, result.state.scene ? 1 : 0, "only the shown worker is left");
    } catch (error) {
      for (const line of [seed, ...steps, result]) t.diagnostic(JSON.stringify(line));
      throw error;
    }
  }
});
