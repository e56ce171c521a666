import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, root, visit } from "./support.js";

async function assertNoMessages(t, makesPipelines) {
  const shaders = readFileSync(join(root, "target/shaders.txt"), "utf8").split("\0");
  assert(shaders.length > 50);
  writeFileSync(join(folder, "empty.html"), '<!doctype html><link rel="icon" href="data:,">');
  const page = await visit(t, "empty.html");
  const messages = await page.evaluate(async ([shaders, makesPipelines]) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const compile = async (shader) => {
      const [, label, code] = shader.match(/^(.*?)\n(.*)$/s);
      const module = device.createShaderModule({ label, code });
      const { messages } = await module.getCompilationInfo();
      const create = () => code.includes("@compute")
        ? device.createComputePipelineAsync({ layout: "auto", compute: { module } })
        : device.createRenderPipelineAsync({ layout: "auto", vertex: { module }, fragment: { module, targets: [{ format: "rgba32uint" }] } });
      const failures = makesPipelines ? await create().then(() => [], (error) => [error]) : [];
      return [...messages, ...failures].map(({ message }) => `${label}: ${message}`);
    };
    return (await Promise.all(shaders.map(compile))).flat();
  }, [shaders, makesPipelines]);
  assert.deepEqual([...new Set(messages), ...page.complaints], []);
}

// Chromium refuses some WGSL that naga accepts. This takes seconds, and the pipelines take minutes.
test("every pass is valid WGSL, for every pair of features", (t) => assertNoMessages(t, false));
test("every pass compiles with no message, for every pair of features", (t) => assertNoMessages(t, true));
