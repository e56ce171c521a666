// The manual's two snippets, verbatim, in a project that has installed the packed package.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { PNG } from "pngjs";
import { build, createServer } from "vite";
import { glb, map } from "./network.js";
import { usda } from "./samples.js";
import { folder, root, visit } from "./support.js";

const project = join(folder, "project");
const run = (program, ...parameters) => execFileSync(program, parameters, { cwd: project, encoding: "utf8" });
const SMALL = { viewport: { width: 80, height: 120 } };

function snippet(language) {
  const blocks = [...readFileSync(join(root, "docs/element.md"), "utf8").matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))];
  assert.equal(blocks.length, 1);
  return blocks[0][1];
}

/** `getCamera` waits for the model. The map has then been opened too, once the phase is past reading. */
async function assertOpens(test, address) {
  const page = await visit(test, address, SMALL);
  await page.waitForFunction(() => window.errors.length > 0 || (window.viewer?.progress?.goal > 0 && window.viewer.progress.phase !== "reading"));
  assert.deepEqual(await page.evaluate(() => window.errors), []);
  assert.equal(await page.getByRole("application").getAttribute("aria-label"), "model.glb - rayfront");
  assert(page.requests.some((url) => url.endsWith("/sky.hdr")));
  // Its decoder may be a file of its own, which a bundler must have found.
  await page.evaluate((text) => window.viewer.load(new File([text], "box.usda")), usda);
  await page.close();
}

describe("the manual's snippets", () => {
  before(() => {
    mkdirSync(join(project, "public"), { recursive: true });
    const files = {
      "package.json": '{ "type": "module" }',
      "index.html": snippet("html"),
      "script.html": '<script type="module" src="./main.js"></script>',
      "main.js": snippet("js"),
      "typed.ts": snippet("js"),
      "model.glb": glb,
      "sky.hdr": map(1),
      "public/model.glb": glb,
      "public/sky.hdr": map(1),
    };
    for (const [name, contents] of Object.entries(files)) writeFileSync(join(project, name), contents);
    run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${run("npm", "pack", "--silent", join(root, "web")).trim()}`);
  });

  test("the package can be imported in Node", () => {
    const script = 'console.log(typeof (await import("rayfront")).RayfrontViewer, typeof (await import("rayfront/dist/index.js")).RayfrontViewer)';
    assert.equal(run("node", "--input-type=module", "--eval", script), "function function\n");
  });

  test("the script passes strict tsc, as JavaScript and as TypeScript", () => {
    const flags = ["--noEmit", "--strict", "--checkJs", "--module", "nodenext"];
    assert.equal(run(join(root, "web/node_modules/.bin/tsc"), ...flags, "main.js", "typed.ts"), "");
  });

  test("the HTML works from a static server", (t) => assertOpens(t, "project/index.html"));

  test("both work in Vite's development server", async (t) => {
    const server = await (await createServer({ root: project, logLevel: "error", server: { host: "localhost", port: 0 } })).listen();
    t.after(() => server.close());
    for (const name of ["index.html", "script.html"]) await assertOpens(t, server.resolvedUrls.local[0] + name);
  });

  test("both work once Vite has built them, and the script ends with its image", async (t) => {
    const input = ["index.html", "script.html"].map((name) => join(project, name));
    await build({ root: project, base: "./", logLevel: "error", build: { rollupOptions: { input } } });
    await assertOpens(t, "project/dist/index.html");
    const page = await visit(t, "project/dist/script.html", SMALL);
    await page.waitForFunction(() => window.errors.length > 0 || document.querySelector("body > img")?.naturalWidth > 0);
    assert.deepEqual(await page.evaluate(() => [window.errors, window.viewer.progress]), [[], { phase: "converged", samples: 32, goal: 32 }]);
    const { width, height, data } = PNG.sync.read(await page.locator("body > img").screenshot());
    const [red, green] = data.subarray(4 * (width * Math.round(0.7 * height) + width / 2));
    assert(red > green + 40, `the triangle is red: ${red} ${green}`);
  });
});
