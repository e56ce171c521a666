// Seeded random sequences of calls, and what each must end in.
import assert from "node:assert/strict";

/** The radiance of the sky that scene `n` has by itself. */
export const ownSky = (n) => n / 16;

const GOOD = ["0", "0", "40", "150", "400", "moved"];
const FAILING = ["missing", "garbage", "cut"];
const STALLING = ["stall", "stall-midway"];
const FILES = { src: ["scene", ".toml"], environment: ["map", ".hdr"], weights: ["weights", ".tza"] };

/** Lehmer's generator, with Park and Miller's constants. */
export function randomFrom(seed) {
  let state = seed * 7919 + 1;
  return (choices) => choices[((state = (state * 48271) % 2147483647) >> 4) % choices.length];
}

export function stepsFor(seed, isSeen) {
  const [pick, steps] = [randomFrom(seed), []];
  const load = (slot, behaviours, hasExtension = pick([true, true, false])) => {
    const [behaviour, n, way] = [pick(behaviours), steps.length + 1, pick(["call", "property", "attribute"])];
    // Only a scene is sure to be known for what it is in time, when `load` gets no extension.
    const isBare = !hasExtension && (way !== "call" || slot === "src") && behaviour !== "garbage";
    const address = `/net/${behaviour}/${FILES[slot][0]}${n}${isBare ? "" : FILES[slot][1]}`;
    return { type: "load", slot, way, n, address, isGood: GOOD.includes(behaviour), stalls: STALLING.includes(behaviour), isKnown: !isBare || way !== "call" };
  };
  const anyLoad = (slot) => () => load(slot, pick([GOOD, GOOD, GOOD, FAILING, STALLING]));
  const settings = (values, isBad = false) => ({ type: "settings", values, isBad });
  const makers = [
    ...["src", "src", "src", "environment", "environment", "environment", "weights"].map(anyLoad),
    () => settings({ spp: pick([1, 2, 3]) }),
    () => settings({ envStrength: pick([0.5, 2]) }),
    () => settings(pick([{ env: "40,40,40" }, { spp: 4, envStrength: 3 }])),
    () => settings({ ...pick([{ maxBounces: -1 }, { tone: "sepia" }, { turntable: true }]), spp: pick([5, 6]) }, true),
    () => ({ type: "unload", slot: pick(["src", "environment", "environment", "weights"]) }),
    () => ({ type: "ask", name: pick(["getCamera", isSeen ? "finished" : "getCamera"]) }),
    () => ({ type: pick(["reattach", "move", "hide", "show"]) }),
  ];
  const add = (step) => steps.push({ ...step, after: pick([0, 0, 0, 0, 5, 60, 300, "load"]) });
  add(load("src", GOOD, true));
  while (steps.length < 14) add(pick(makers)());
  // A download that stalls holds up the calls after it until another takes its place.
  for (const slot of Object.keys(FILES)) {
    const last = steps.findLast((step) => step.slot === slot && (step.type === "unload" || step.stalls || step.isKnown));
    // An element that comes back may ask for its `src` again.
    const named = steps.findLast((step) => step.slot === slot && step.way !== "call");
    const stallsAgain = slot === "src" && named?.stalls && steps.some(({ type }) => type === "reattach");
    if (last?.stalls || stallsAgain || (last?.type === "unload" && slot === "src")) add(load(slot, pick([GOOD, GOOD, FAILING]), true));
  }
  return steps;
}

/** The loads that may be the one in effect, where undefined is none. There is a choice only if the last one failed. */
function candidates(steps, slot) {
  const found = [];
  for (const step of steps.toReversed()) {
    // An element that comes back asks for its `src`, and has nothing to keep if that fails.
    if (step.type === "reattach" && slot === "src" && steps.findLast((other) => other.slot === slot).isGood === false) found.push(undefined);
    if (step.slot !== slot) continue;
    if (step.type === "unload") break;
    if (step.isGood && !step.outcome?.startsWith("AbortError")) found.push(step);
    if ((step.isGood && step.outcome === "ok") || (step.isGood && step.way !== "call" && !steps.some((other) => other.slot === slot && other.order > step.order))) return found;
  }
  return [...found, undefined];
}

export function check(steps, { state, progress, titles }) {
  for (const step of steps.filter(({ outcome }) => outcome)) {
    const overtakes = (other) => (step.slot && other.slot === step.slot) || (step.slot === "environment" && other.values?.env);
    const isEnded = steps.some((other) => other.order > step.order && (other.type === "reattach" || overtakes(other)));
    if (isEnded && step.outcome.startsWith("AbortError")) continue;
    // With no scene, a map is only downloaded, and is read when one comes.
    const mayLackScene = steps.some((other) => other.slot === "src" && !other.isGood);
    if (mayLackScene && step.slot !== "src" && step.address?.includes("garbage") && step.outcome === "ok") continue;
    if (step.type === "load") assert.match(step.outcome, step.isGood ? /^ok$/ : new RegExp(`^Error: \\D+${step.n}\\b`), step.address);
    if (step.type === "settings") assert.match(step.outcome, step.isBad ? /max_bounces|sepia|turntable/ : /^ok$/);
    if (step.type === "ask") assert.match(step.outcome, /^ok$|No scene is open/);
  }
  assert(!titles.some((title) => title.includes("demo")), "the demo was shown");
  const scenes = candidates(steps, "src").map((step) => step?.n);
  assert(scenes.includes(state.scene), `the scene is none of ${scenes}`);
  if (state.scene === undefined) return assert.deepEqual([state, progress], ["No scene is open.", { phase: "idle", samples: 0, goal: 0 }]);

  const last = (name) => steps.findLast((step) => step.values?.[name]);
  const [spp, strength, env] = [last("spp")?.values.spp ?? 1, last("envStrength")?.values.envStrength ?? 1, last("env")];
  const skies = candidates(steps, "environment").map((map) => (map && !(env?.order > map.order) ? map.n : env ? 40 : ownSky(state.scene)));
  assert(skies.some((sky) => Math.abs(state.sky / (sky * strength) - 1) < 0.02), `the sky is none of ${skies}, times ${strength}`);
  if ("weights" in state) assert(candidates(steps, "weights").some((step) => step?.n === state.weights), "those are the wrong weights");
  assert.deepEqual(progress, { phase: "converged", samples: spp, goal: spp });
}
