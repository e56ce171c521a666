// Small files of the formats that come in archives or need a decoder of their own.
import { crc32 } from "node:zlib";

const words = (...values) => Buffer.from(new Uint32Array(values).buffer);

/** An uncompressed ZIP archive of these contents, by their paths. */
export function zipped(files) {
  const [body, directory] = [[], []];
  for (const [path, contents] of Object.entries(files)) {
    const [name, bytes, offset] = [Buffer.from(path), Buffer.from(contents), Buffer.concat(body).length];
    // The version, the flags, the method and the time come first.
    const header = Buffer.concat([Buffer.from([20, 0]), words(0, 0x210000, crc32(bytes), bytes.length, bytes.length, name.length)]);
    body.push(Buffer.from("PK\x03\x04"), header, name, bytes);
    directory.push(Buffer.from("PK\x01\x02\x14\0"), header, Buffer.alloc(10), words(offset), name);
  }
  const [entries, listing] = [body, directory].map((parts) => Buffer.concat(parts));
  const end = words(0, Object.keys(files).length * 0x10001, listing.length, entries.length);
  return Buffer.concat([entries, listing, Buffer.from("PK\x05\x06"), end, Buffer.alloc(2)]);
}

/** Each model is red, and fills the middle of its default view. */
export const usda = `#usda 1.0
(upAxis = "Y"
metersPerUnit = 1)
def Cube "Box" {
  color3f[] primvars:displayColor = [(0.8, 0.02, 0.02)]
}
`;
export const usdz = zipped({ "box.usda": usda });

const CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]];
const FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 4], [3, 1, 4], [2, 3, 4]];
export const threeMf = zipped({
  "_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
    <Relationship Id="a" Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>`,
  "3D/3dmodel.model": `<model unit="meter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>
    <basematerials id="1"><base name="Red" displaycolor="#E02020"/></basematerials>
    <object id="2" type="model" pid="1" pindex="0"><mesh>
    <vertices>${CORNERS.map(([x, y, z]) => `<vertex x="${x}" y="${y}" z="${z}"/>`).join("")}</vertices>
    <triangles>${FACES.map(([a, b, c]) => `<triangle v1="${a}" v2="${b}" v3="${c}"/>`).join("")}</triangles>
    </mesh></object></resources><build><item objectid="2"/></build></model>`,
});

export const zippedObj = zipped({
  "source/solid.zip": zipped({
    "solid.obj": `mtllib C:\\work\\solid.mtl\nusemtl red\n${CORNERS.map((at) => `v ${at.join(" ")}\n`).join("")}${FACES.map((face) => `f ${face.map((corner) => corner + 1).join(" ")}\n`).join("")}`,
  }),
  "materials/solid.mtl": "newmtl red\nKd 0.8 0.02 0.02\n",
});

const POINTS = Array.from({ length: 512 }, (_, index) => [index & 7, (index >> 3) & 7, index >> 6]);
export const xyz = POINTS.map((point) => `${point.join(" ")} 224 32 32\n`).join("");

/** Version 1.2, with records of format 2, which has colours. */
export const las = (() => {
  const header = Buffer.alloc(227);
  header.write("LASF");
  header.set([1, 2], 24);
  header.writeUInt16LE(header.length, 94);
  header.writeUInt32LE(header.length, 96);
  header.set([2, 26], 104);
  header.writeUInt32LE(POINTS.length, 107);
  // The scales, the offsets, and each axis's most and least.
  header.set(Buffer.from(new Float64Array([1, 1, 1, 0, 0, 0, 7, 0, 7, 0, 7, 0]).buffer), 131);
  const rest = Buffer.from(new Uint16Array([0, 9, 0, 0, 0xe000, 0x2000, 0x2000]).buffer);
  return Buffer.concat([header, ...POINTS.flatMap((point) => [words(...point), rest])]);
})();

/** An array of 4x4x4 ones. */
export const npy = Buffer.concat([
  Buffer.from("\x93NUMPY\x01\0\x76\0", "latin1"),
  Buffer.from(`${"{'descr': '<f4', 'fortran_order': False, 'shape': (4, 4, 4), }".padEnd(0x75)}\n`),
  Buffer.from(new Float32Array(64).fill(1).buffer),
]);
export const fireNpz = zipped({ "flame.npy": npy });

/** One pixel. The tags are its width, height, bits, colour model, offset, channels and length. */
export const tiff = (() => {
  const tags = [[256, 1], [257, 1], [258, 8], [262, 2], [273, 8], [277, 3], [279, 3]];
  const entries = tags.map(([tag, value]) => words(tag | 3 << 16, 1, value));
  return Buffer.concat([Buffer.from("II*\0"), words(12), Buffer.from([224, 32, 32, 0, tags.length, 0]), ...entries, words(0)]);
})();

export const pbrt = `LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" "float fov" 30
WorldBegin LightSource "infinite" Material "diffuse" "rgb reflectance" [0.8 0.02 0.02] Shape "sphere"`;
