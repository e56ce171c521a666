"""Renders one large mesh from each format, and compares the time and memory with the GLB's.
Needs NumPy, Pillow and usd-core.

    python3 tests/large/formats.py target/release/rayfront FOLDER [TRIANGLES]

It fails if a format takes more than twice the GLB's time or peak memory.
"""

import json
import os
import struct
import subprocess
import sys
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from measure import terrain, write_glb
from pxr import Sdf, Usd, UsdGeom, Vt

MOST = 2


def fbx_value(value):
    if isinstance(value, np.ndarray):
        packed = zlib.compress(value.tobytes(), 1)
        return struct.pack("<cIII", value.dtype.char.encode(), value.size, 1, len(packed)) + packed
    if isinstance(value, str):
        return struct.pack("<cI", b"S", len(value)) + value.encode()
    return struct.pack("<cd", b"D", value) if isinstance(value, float) else struct.pack("<cq", b"L", value)


def fbx_records(records, start):
    """Each record is a name, its values and any records within it. `start` is their place in the file."""
    pieces = []
    for name, values, *children in records:
        data = b"".join(map(fbx_value, values))
        start += 13 + len(name) + len(data)
        inner = fbx_records(children, start) if children else b""
        start += len(inner)
        pieces += [struct.pack("<IIIB", start, len(values), len(data), len(name)), name.encode(), data, inner]
    return b"".join(pieces) + bytes(13)


def write_fbx(path, mesh):
    """As Blender writes it: compressed doubles, with an index for each corner's normal and UV."""
    vertices, faces = mesh
    corners = faces.astype("i4")
    ended = corners.copy()
    ended[:, -1] = ~ended[:, -1]

    def layer(kind, name, values):
        return (f"LayerElement{kind}", [0], ("MappingInformationType", ["ByPolygonVertex"]),
                ("ReferenceInformationType", ["IndexToDirect"]), (name, [values.astype("f8")]), (f"{name}Index", [corners]))

    geometry = ("Geometry", [1, "terrain\0\1Geometry", "Mesh"], ("Vertices", [vertices["POSITION"].astype("f8")]),
                ("PolygonVertexIndex", [ended]), layer("Normal", "Normals", vertices["NORMAL"]),
                layer("UV", "UV", vertices["TEXCOORD_0"]))
    records = [
        ("GlobalSettings", [], ("Properties70", [], ("P", ["UnitScaleFactor", "double", "Number", "", 100.0]))),
        ("Objects", [], geometry, ("Model", [2, "terrain\0\1Model", "Mesh"])),
        ("Connections", [], ("C", ["OO", 1, 2]), ("C", ["OO", 2, 0])),
    ]
    header = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
    path.write_bytes(header + fbx_records(records, len(header)))


def write_usdc(path, mesh):
    """As Blender writes it: a normal for each corner, and an index for each corner's UV."""
    vertices, faces = mesh
    corners = faces.astype("i4").ravel()
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    prim = UsdGeom.Mesh.Define(stage, "/terrain")
    prim.CreateSubdivisionSchemeAttr("none")
    prim.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(vertices["POSITION"]))
    prim.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(faces), 3, "i4")))
    prim.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(corners))
    prim.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(vertices["NORMAL"][corners]))
    prim.SetNormalsInterpolation("faceVarying")
    uvs = UsdGeom.PrimvarsAPI(prim).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying")
    uvs.Set(Vt.Vec2fArray.FromNumpy(vertices["TEXCOORD_0"]))
    uvs.SetIndices(Vt.IntArray.FromNumpy(corners))
    stage.Save()


# The first is what the others are compared with.
WRITERS = {".glb": write_glb, ".fbx": write_fbx, ".usdc": write_usdc}


def write(path):
    """The name says how many triangles."""
    WRITERS[path.suffix](path, terrain(int(path.stem)))


def measure(program, path):
    """The seconds to load, the seconds of the whole command, and its peak memory in MiB."""
    stats, start = Path(f"{path}.json"), time.monotonic()
    flags = ["-o", f"{path}.png", "--size", "320x180", "--spp", "4", "--stats", stats]
    _, status, usage = os.wait4(subprocess.Popen([program, "render", path, *flags]).pid, 0)
    if status:
        sys.exit(f"{path} was not rendered")
    return json.loads(stats.read_text())["load_seconds"], time.monotonic() - start, usage.ru_maxrss / 1024


def main(program, folder, triangles="5000000"):
    Path(folder).mkdir(exist_ok=True)
    paths = [Path(folder, triangles + suffix) for suffix in WRITERS]
    # A child's peak memory starts from its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as writer:
        list(writer.map(write, [path for path in paths if not path.exists()]))
    # The driver compiles and stores the shaders in the first run, which would flatter the other formats.
    measure(program, paths[0])
    figures = [measure(program, path) for path in paths]
    ratios = np.divide(figures, figures[0])
    for path, (load, whole, peak), ratio in zip(paths, figures, ratios):
        print(path.name, f"load {load:.2f} s ({ratio[0]:.2f}x)", f"whole {whole:.2f} s ({ratio[1]:.2f}x)",
              f"peak {peak:.0f} MiB ({ratio[2]:.2f}x)", sep="\t")
    if ratios[:, 1:].max() > MOST:
        sys.exit(f"a format takes more than {MOST} times the GLB's time or memory")


if __name__ == "__main__":
    main(*sys.argv[1:])
