import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, root, visit } from "./support.js";

test("every pass compiles with no message, for every pair of features", async (t) => {
  const shaders = readFileSync(join(root, "target/shaders.txt"), "utf8").split("\0");
  assert(shaders.length > 50);
  writeFileSync(join(folder, "empty.html"), '<!doctype html><link rel="icon" href="data:,">');
  const page = await visit(t, "empty.html");
  const messages = await page.evaluate(async (shaders) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const compile = async (shader) => {
      const [, label, code] = shader.match(/^(.*?)\n(.*)$/s);
      const module = device.createShaderModule({ label, code });
      const { messages } = await module.getCompilationInfo();
      const creating = code.includes("@compute")
        ? device.createComputePipelineAsync({ layout: "auto", compute: { module } })
        : device.createRenderPipelineAsync({ layout: "auto", vertex: { module }, fragment: { module, targets: [{ format: "rgba32uint" }] } });
      const failures = await creating.then(() => [], (error) => [error]);
      return [...messages, ...failures].map(({ message }) => `${label}: ${message}`);
    };
    return (await Promise.all(shaders.map(compile))).flat();
  }, shaders);
  assert.deepEqual([...new Set(messages), ...page.complaints], []);
});
