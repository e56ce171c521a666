// Archives, the formats whose decoders are downloaded on demand, and those that are not read.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { glb, scene, visitWith } from "./network.js";
import { fireNpz, las, npy, pbrt, threeMf, tiff, usda, usdz, xyz, zipped, zippedObj } from "./samples.js";
import { ownSky } from "./sequence-model.js";
import { card, decoderFiles, folder, routes, visit } from "./support.js";

const decoderIn = (url) => url.match(/\/wasm\/(\w+)-\w+\.wasm$/)?.[1];
/** The decoders that have been asked for, and how the host answers for one, if not with its file. */
const host = { asked: [], answer: undefined };

routes.set("decoders", (request, response) => {
  const [decoder, path] = [decoderIn(request.url), request.url.replace("/decoders", "sub path")];
  if (decoder) host.asked.push(decoder);
  response.setHeader("Cache-Control", "no-store").setHeader("Content-Type", path.endsWith(".js") ? "text/javascript" : "application/octet-stream");
  const file = readFileSync(join(folder, path));
  return decoder && host.answer ? host.answer(response, file) : response.end(file);
});

/** The element, from a host that notes the decoders. */
async function visitElement(t) {
  assert(decoderFiles().length > 0, "the site must be built with binaryen");
  Object.assign(host, { asked: [], answer: undefined });
  const page = await visitWith(t, "<rayfront-viewer></rayfront-viewer>", {}, "decoders/index.js");
  await page.evaluate(() => window.viewer.setSettings({ spp: 1, maxBounces: 1, denoise: "off" }));
  return page;
}

/** "ok", or the error. */
function load(page, files) {
  const entries = Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
  return page.evaluate((entries) => window.outcome(window.viewer.load(entries.map(([name, bytes]) => new File([new Uint8Array(bytes)], name)))), entries);
}

async function assertShowsRed(page, name) {
  const [red, green] = await page.evaluate(async () => {
    await window.viewer.finished();
    const { width, height, data } = await window.viewer.readImage();
    const middle = [-2, -1, 0, 1].flatMap((y) => [-2, -1, 0, 1].map((x) => 3 * ((height / 2 + y) * width + width / 2 + x)));
    return [0, 1].map((channel) => middle.reduce((sum, at) => sum + data[at + channel], 0));
  });
  assert(red > 1.5 * green, `${name}: ${red} ${green}`);
  assert.equal(await page.getByRole("application").getAttribute("aria-label"), `${name} - rayfront`);
}

test("each format opens, with or without its extension, and downloads only its own decoder", async (t) => {
  const page = await visitElement(t);
  for (const [name, contents, decoder] of [
    ["a.glb", glb],
    ["a.zip", zippedObj],
    ["a.xyz", xyz],
    ["a.usdz", usdz, "usd"],
    ["a.usda", usda, "usd"],
    ["a.3mf", threeMf, "three_mf"],
    ["a.las", las, "las"],
    ["a.pbrt", pbrt, "pbrt"],
    ["a.zip", zipped({ "print.txt": "", "a.3mf": threeMf }), "three_mf"],
  ]) {
    for (const given of ["a", name]) {
      assert.equal(await load(page, { [given]: contents }), "ok");
      assert.deepEqual(host.asked.splice(0), decoder ? [decoder] : [], name);
      assert.equal(await page.getByRole("application").getAttribute("aria-label"), `${name} - rayfront`);
    }
    await assertShowsRed(page, name);
  }
  assert.equal(await load(page, { "box.usda": usda, "shot.usda": "#usda 1.0\n(subLayers = [@box.usda@])\n" }), "ok");
  await assertShowsRed(page, "shot.usda");
  assert.deepEqual([page.complaints, await page.evaluate(() => window.errors)], [[], []]);
});

test("a glTF file downloads the decoders that its data needs", async (t) => {
  const page = await visitElement(t);
  const gltf = { ...JSON.parse(card.text), buffers: [{ byteLength: 36, uri: "a.bin" }] };
  const textured = { ...gltf, images: [{ uri: "a.ktx2" }], textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }] };
  textured.materials = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }];
  // The data is garbage, which only the decoders can tell. This is the start of a texture of 4x4 pixels.
  const ktx2 = Buffer.concat([Buffer.from("\xabKTX 20", "latin1"), Buffer.alloc(13), Buffer.from([4, 0, 0, 0, 4]), Buffer.alloc(99)]);
  assert.equal(await load(page, { "a.gltf": JSON.stringify(textured), "a.bin": card.buffer, "a.ktx2": ktx2 }), "ok");
  assert.match(await page.evaluate(() => window.warnings.join()), /not a whole Basis Universal texture/);
  gltf.meshes[0].primitives[0].extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } };
  assert.match(await load(page, { "a.gltf": JSON.stringify(gltf), "a.bin": card.buffer }), /its Draco data: (?!the decoder)/);
  assert.deepEqual(host.asked, ["basis", "draco"]);
});

test("volumes and TIFF textures download their decoders, also from within another format", async (t) => {
  const page = await visitElement(t);
  assert.equal(await load(page, { a: npy }), "ok");
  assert.deepEqual(host.asked.splice(0), ["volume"]);
  assert.equal(await load(page, { "a.npz": fireNpz }), "ok");
  await assertShowsRed(page, "a.npz");
  host.asked.length = 0;
  const volume = `#usda 1.0
    def Volume "Fire" {
      rel field:flame = </Fire/flame>
      def OpenVDBAsset "flame" {
        asset filePath = @a.npz@
        token fieldName = "flame"
      }
    }`;
  assert.equal(await load(page, { "a.usda": volume, "a.npz": fireNpz }), "ok");
  await assertShowsRed(page, "a.usda");
  assert.deepEqual(host.asked.splice(0), ["usd", "volume"]);
  const obj = "mtllib a.mtl\nusemtl red\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n";
  assert.equal(await load(page, { "a.obj": obj, "a.mtl": "newmtl red\nmap_Kd a.tif\n", "a.tif": tiff }), "ok");
  await assertShowsRed(page, "a.obj");
  assert.deepEqual([host.asked, page.complaints], [["tiff"], []]);
});

test("a format that is not read gets advice, and the scene stays", async (t) => {
  const page = await visitElement(t);
  await load(page, { "a.glb": glb });
  for (const [files, advice] of [
    [{ "a.fbx": "Kaydara FBX Binary" }, /a\.fbx: FBX files cannot be read in a browser; use the rayfront desktop program/],
    [{ "a.zip": zipped({ "source/a.fbx": "Kaydara FBX Binary" }) }, /a\.zip: source\/a\.fbx: FBX files cannot/],
    [{ "wood.png": "", "a.blend": "BLENDER" }, /a\.blend: rayfront does not read .* Blender, which is free/],
    [{ part: "ISO-10303-21;" }, /does not read STEP files; open it in FreeCAD/],
    [{ "a.zip": zipped({ "a.glb": glb, "b.glb": glb }) }, /holds 2 models: 'a\.glb', 'b\.glb'/],
  ]) {
    assert.match(await load(page, files), advice);
  }
  await assertShowsRed(page, "a.glb");
});

test("a decoder that does not arrive is an ordinary error, and can be tried again", async (t) => {
  const page = await visitElement(t);
  await load(page, { "a.glb": glb });
  for (const [answer, cause] of [
    [(response) => response.writeHead(503).end(), /answered HTTP 503/],
    [(response) => response.end("<!doctype html>"), /WebAssembly/],
    [(response, file) => response.end(Buffer.concat([file.subarray(0, -1), Buffer.from("!")])), /another version/],
  ]) {
    host.answer = answer;
    const outcome = await load(page, { "a.usdz": usdz });
    assert.match(outcome, /a\.usdz: the decoder for this format could not be downloaded/);
    assert.match(outcome, cause);
  }
  await assertShowsRed(page, "a.glb");
  host.answer = undefined;
  assert.equal(await load(page, { "a.usdz": usdz }), "ok");
  await assertShowsRed(page, "a.usdz");
});

test("the address's map lights a zipped model that the user drops, but not a packed scene", async (t) => {
  const page = await visit(t, "sub%20path/index.html?environment=/net/0/map7.hdr&scene=/net/0/scene1.toml", { viewport: { width: 200, height: 200 } });
  await page.evaluate(() => window.viewer.setSettings({ spp: 1, maxBounces: 1, denoise: "off" }));
  for (const [name, contents, sky] of [["model.zip", zippedObj, 7], ["packed.zip", zipped({ "scene.toml": scene(4) }), ownSky(4)]]) {
    await page.evaluate(([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      window.viewer.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, [name, [...contents]]);
    await page.getByLabel(`${name} - rayfront`).waitFor();
    const corner = await page.evaluate(() => window.viewer.finished().then(async () => (await window.viewer.readImage()).data[0]));
    assert(Math.abs(corner / sky - 1) < 0.02, `${name}: ${corner}`);
  }
});
