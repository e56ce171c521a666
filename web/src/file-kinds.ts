// Tells what opening a file does, from its name or else from its contents.
// The extensions are those of `src/viewer/file_kinds.rs` and `src/import/formats.rs`.

export type FileKind = "scene" | "environment" | "background" | "profile" | "weights";

const SCENES = `3mf fbx glb gltf las laz npy npz nvdb obj pbrt ply pts stl toml usd usda usdc usdz vdb xyz zip`;
/** These count as scenes, so that the importer says how to convert them. */
const UNSUPPORTED = `step stp iges igs fcstd brep dxf dwg ifc ifczip 3dm skp sldprt sldasm ipt iam f3d blend abc max ma mb c4d
  dae 3ds lwo amf wrl x3d off e57 pcd ptx splat ksplat spz sog rar 7z tar tgz`;

const EXTENSIONS: [FileKind, RegExp][] = [
  ["scene", new RegExp(`\\.(${`${SCENES} ${UNSUPPORTED}`.replace(/\s+/g, "|")})$`, "i")],
  ["environment", /\.(hdr|exr)$/i],
  ["background", /\.(bmp|jpe?g|png|tiff?|webp)$/i],
  ["profile", /\.ies$/i],
  ["weights", /\.tza$/i],
];

/** How files begin, with a byte for each character. */
const SIGNATURES = Object.entries({
  glb: "glTF",
  zip: "PK\x03\x04",
  ply: "ply",
  usdc: "PXR-USDC",
  usda: "#usda",
  fbx: "Kaydara",
  las: "LASF",
  vdb: " BDV",
  nvdb: "NanoVDB",
  npy: "\x93NUMPY",
  blend: "BLENDER",
  step: "ISO-1030",
  e57: "ASTM-E57",
  rar: "Rar!",
  "7z": "7z\xbc\xaf",
  hdr: "#?",
  exr: "v/1\x01",
  tza: "\xd7\x41",
  ies: "IESNA",
  png: "\x89PNG",
  jpg: "\xff\xd8\xff",
  webp: "RIFF",
  tif: "II*\0",
  tiff: "MM\0*",
});

/** Text formats have no signature, but have lines that the others do not. */
const TEXT_FORMATS = Object.entries({
  gltf: /^(\xef\xbb\xbf)?\s*\{/,
  fbx: /^; FBX /,
  dae: /<COLLADA\b/,
  stl: /^\s*solid\b/,
  toml: /^\s*version\s*=/m,
  pbrt: /^\s*(WorldBegin|LookAt|Camera|Film|Integrator)\b/m,
  obj: /^\s*(v\s+[-+.\d]|mtllib\s)/m,
  xyz: /^\s*([-+]?[\d.][\d.e+-]*[ \t,;]+){2}[-+]?[\d.]/,
});

/** So many bytes tell a scene from any other kind of file. */
export const SIGNATURE_BYTES = 8;
const TEXT_BYTES = 1 << 16;

export function kindOf(name: string): FileKind | undefined {
  return EXTENSIONS.find(([, pattern]) => pattern.test(name))?.[0];
}

async function beginning(file: Blob, length: number): Promise<string> {
  return Array.from(new Uint8Array(await file.slice(0, length).arrayBuffer()), (byte) => String.fromCharCode(byte)).join("");
}

function bySignature(text: string): string | undefined {
  return SIGNATURES.find(([, signature]) => text.startsWith(signature))?.[0];
}

/** A little-endian integer. */
function numberAt(text: string, start: number, length: number): number {
  return [...text.slice(start, start + length)].reduceRight((value, byte) => value * 256 + byte.charCodeAt(0), 0);
}

/** USDZ and 3MF files are ZIP archives too. `start` is the file's beginning. */
async function packageExtension(start: string, file: Blob): Promise<string> {
  const [isStored, firstName] = [numberAt(start, 8, 2) === 0, start.slice(30, 30 + numberAt(start, 26, 2))];
  if (isStored && /\.usd[ac]?$/.test(firstName)) return "usdz";
  // The record at the end gives the size of the list of files, which is just before it.
  const end = await beginning(file.slice(-TEXT_BYTES), TEXT_BYTES);
  const record = end.lastIndexOf("PK\x05\x06");
  const listing = end.substring(record - numberAt(end, record + 12, 4), record);
  return listing.includes("_rels/.rels") && listing.includes(".model") ? "3mf" : "zip";
}

/** What is not known counts as a scene, so that the importer reports it. */
export async function kindOfContents(start: Blob): Promise<FileKind> {
  return kindOf(`.${bySignature(await beginning(start, SIGNATURE_BYTES))}`) ?? "scene";
}

/** The name, with the extension that the contents call for if it has no known one. The importers go by the extension. */
export async function withExtension(name: string, file: Blob): Promise<string> {
  if (kindOf(name)) return name;
  const text = await beginning(file, TEXT_BYTES);
  // A binary STL file has any 80 bytes, a count of triangles, and 50 bytes for each.
  const isStl = file.size === 84 + 50 * numberAt(text, 80, 4);
  const extension = bySignature(text) ?? (isStl ? "stl" : TEXT_FORMATS.find(([, pattern]) => pattern.test(text))?.[0]);
  return extension ? `${name}.${extension === "zip" ? await packageExtension(text, file) : extension}` : name;
}
