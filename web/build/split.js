// With --split, moves the rare decoders out of `src/wasm/rayfront_bg.wasm` into modules of their own, with binaryen.
// It always writes `src/wasm/decoders.ts`, which lists them for `src/worker/decoders.ts`.
//
// The program asks for a decoder just before it calls that one's entry in `src/import/on_demand.rs`. So a function
// can be moved if every way to it leads through that entry.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Each decoder's own modules and crates. Nothing may use these before its entry has been called. */
const DECODERS = {
  basis: /\bbasisu::/,
  draco: /\bdraco_core::/,
  las: /\b(las|laz)::/,
  pbrt: /\bimport::pbrt::/,
  three_mf: /\b(import::three_mf|quick_xml)::/,
  tiff: /\b(tiff|weezl)::/,
  usd: /\b(import::usd|openusd|opensubdiv_rs|regex_lite)::/,
  volume: /\bimport::volume::/,
};
const PROGRAM = "rayfront_bg.wasm";

function run(tool, ...parameters) {
  return execFileSync(tool, parameters, { encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });
}

/** What each function calls, which ones are exported, and which ones have their addresses taken. */
function callGraph() {
  const [callees, exported, indirect] = [new Map(), [], []];
  for (const line of run("wasm-opt", PROGRAM, "--print-call-graph").split("\n")) {
    const [, name, rest] = line.match(/^ {2}"([^"]+)" (.*)/) ?? [];
    if (!name || rest.includes("turquoise")) continue;
    if (!callees.has(name)) callees.set(name, []);
    if (rest.startsWith("->")) callees.get(name).push(rest.split('"')[1]);
    else if (rest.includes('"gray"')) exported.push(name);
    else if (rest.includes("rounded")) indirect.push(name);
  }
  return { callees, exported, indirect };
}

function reachedFrom(roots, callees, barriers = new Set()) {
  const reached = new Set(roots);
  for (const name of reached) for (const callee of callees.get(name)) if (callees.has(callee) && !barriers.has(callee)) reached.add(callee);
  return reached;
}

/** The functions that each decoder's module gets. */
function partition({ callees, exported, indirect }) {
  const decoders = Object.entries(DECODERS).map(([decoder, pattern]) => {
    const entries = [...callees.keys()].filter((name) => name.includes(`on_demand::${decoder}::entry`));
    if (entries.length === 0) throw new Error(`The program has no entry for the decoder ${decoder}.`);
    // Only its name tells who calls a function through a pointer. But the compiler merges equal functions under one
    // name, so drop glue and whatever calls nothing else of the decoder's may also be another crate's.
    const isOwn = (name) => pattern.test(name) && !name.includes("drop_in_place");
    const callsOwn = (name) => [...reachedFrom([name], callees)].some((other) => other !== name && isOwn(other));
    return { decoder, entries, roots: [...entries, ...indirect.filter((name) => isOwn(name) && callsOwn(name))] };
  });
  const [entries, claimed] = ["entries", "roots"].map((key) => new Set(decoders.flatMap((decoder) => decoder[key])));
  const kept = reachedFrom([...exported, ...indirect.filter((name) => !claimed.has(name))], callees, entries);
  const reached = decoders.map(({ roots }) => reachedFrom(roots, callees, entries));
  const isMoved = (name) => !kept.has(name) && reached.filter((functions) => functions.has(name)).length === 1;
  return decoders.map(({ decoder }, index) => [decoder, [...reached[index]].filter(isMoved)]);
}

/** Returns each decoder's file. Their names, and a section of every module, say which build they belong to. */
function split() {
  const parts = partition(callGraph());
  // Alike functions compress better side by side.
  run("wasm-opt", PROGRAM, "--reorder-functions-by-name", "--debuginfo", "-o", PROGRAM);
  const build = createHash("sha256").update(readFileSync(PROGRAM)).update(JSON.stringify(parts)).digest("hex").slice(0, 8);
  writeFileSync("manifest", parts.map(([decoder, functions]) => `${decoder}-${build}\n${functions.join("\n")}\n`).join("\n"));
  run("wasm-split", "--multi-split", PROGRAM, "--manifest", "manifest", "--out-prefix", "./", "-o", PROGRAM);
  rmSync("manifest");
  const files = parts.map(([decoder]) => [decoder, `${decoder}-${build}.wasm`]);
  const section = Buffer.from(`\x05build${build}`);
  for (const file of [PROGRAM, ...files.map(([, file]) => file)]) appendFileSync(file, Buffer.from([0, section.length, ...section]));
  return files;
}

process.chdir(join(import.meta.dirname, "../src/wasm"));
// Bundlers recognise only this exact form of an address.
const lines = (process.argv.includes("--split") ? split() : []).map(([decoder, file]) => `  ${decoder}: new URL("./${file}", import.meta.url),\n`);
writeFileSync("decoders.ts", `export const DECODERS: Record<string, URL> = {\n${lines.join("")}};\n`);
