"""Writes large scenes, renders each, and prints its times and peak memory. Needs NumPy and Pillow, and
for LAS and LAZ files laspy[lazrs].

    python3 tests/large/measure.py target/release/rayfront FOLDER [NAME...]
"""

import json
import os
import struct
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image


def terrain(triangles):
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)
    height = 0.1 * np.sin(9 * x) * np.cos(7 * z)
    slopes = [-0.9 * np.cos(9 * x) * np.cos(7 * z), np.ones_like(x), 0.7 * np.sin(9 * x) * np.sin(7 * z)]
    normals = np.stack(slopes, -1).reshape(-1, 3)
    corner = np.arange(side * side, dtype="u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = corner + np.array([0, side, 1, 1, side, side + 1], "u4")
    return {
        "POSITION": np.stack([x, height, z], -1).reshape(-1, 3),
        "NORMAL": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        "TEXCOORD_0": np.stack([x, z], -1).reshape(-1, 2) / 2 + 0.5,
    }, faces.reshape(-1, 3)


def write_glb(path, mesh, places=None, images=(), is_bumpy=False):
    arrays = []

    def accessor(array):
        arrays.append(array)
        return len(arrays) - 1

    vertices, faces = mesh
    primitive = {"attributes": {name: accessor(array) for name, array in vertices.items()},
                 "indices": accessor(faces.reshape(-1, 1))}
    count = max(len(images), 1)
    nodes = [{"mesh": i, "translation": [i % 10 * 2.1, 0, i // 10 * 2.1]} for i in range(count)]
    if places is not None:
        nodes[0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": accessor(places)}}}
    starts = np.cumsum([0] + [array.nbytes for array in arrays]).tolist()
    paints = [{"baseColorTexture": {"index": i}} for i in range(len(images))] or [{}]
    bumps = {"normalTexture": {"index": 0}} if is_bumpy else {}
    text = json.dumps({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [primitive | {"material": i}]} for i in range(count)],
        "materials": [{"pbrMetallicRoughness": paint | {"metallicFactor": 0}} | bumps for paint in paints],
        "textures": [{"source": i} for i in range(len(images))],
        "images": [{"uri": name} for name in images],
        "accessors": [{"bufferView": i, "componentType": 5126 if array.dtype == "f4" else 5125, "count": len(array),
                       "type": ["SCALAR", "VEC2", "VEC3"][array.shape[1] - 1]} for i, array in enumerate(arrays)],
        "bufferViews": [{"buffer": 0, "byteOffset": at, "byteLength": array.nbytes} for at, array in zip(starts, arrays)],
        "buffers": [{"byteLength": starts[-1]}],
    }).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + starts[-1], len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", starts[-1], b"BIN\0"))
        file.writelines(array.tobytes() for array in arrays)


def write_obj(path, mesh):
    vertices, faces = mesh
    with path.open("w") as file:
        for keyword, array in zip(["v", "vn", "vt"], vertices.values()):
            file.writelines(map((keyword + " %.6f" * array.shape[1] + "\n").__mod__, zip(*array.T.tolist())))
        file.writelines(f"f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}\n" for a, b, c in zip(*(faces.T + 1).tolist()))


def write_ply(path, mesh):
    vertices, faces = mesh
    records = np.empty(len(faces), [("count", "u1"), ("corners", "<u4", 3)])
    records["count"], records["corners"] = 3, faces
    columns = "".join(f"property float {name}\n" for name in ["x", "y", "z", "nx", "ny", "nz", "s", "t"])
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices['POSITION'])}\n{columns}"
              f"element face {len(faces)}\nproperty list uchar uint vertex_indices\nend_header\n")
    path.write_bytes(header.encode() + np.hstack(list(vertices.values())).tobytes() + records.tobytes())


def write_stl(path, mesh):
    vertices, faces = mesh
    records = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = vertices["POSITION"][faces]
    path.write_bytes(struct.pack("<80xI", len(faces)) + records.tobytes())


def write_cloud(path, count):
    """Coloured points at random places on the terrain, in no order."""
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, count))
    height = 0.1 * np.sin(9 * x) * np.cos(7 * y)
    places = 500 * np.stack([x, y, height], -1)
    colours = (128 + 127 * np.stack([x, y, 10 * height], -1)).astype("u1")
    if path.suffix == ".xyz":
        np.savetxt(path, np.hstack([places, colours]), "%.3f %.3f %.3f %d %d %d")
    elif path.suffix == ".ply":
        records = np.empty(count, [("place", "<f4", 3), ("colour", "u1", 3)])
        records["place"], records["colour"] = places, colours
        columns = [f"float {axis}" for axis in "xyz"] + [f"uchar {name}" for name in ["red", "green", "blue"]]
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
        header += "".join(f"property {column}\n" for column in columns) + "end_header\n"
        path.write_bytes(header.encode() + records.tobytes())
    else:
        import laspy

        survey = laspy.create(point_format=2)
        survey.x, survey.y, survey.z = places.T
        survey.red, survey.green, survey.blue = colours.T.astype("u2") * 257
        survey.write(path)


def write(path):
    """The name says what: 5000000.ply has that many triangles, and 5000000-points.ply that many points."""
    if path.stem == "instances":
        places = np.mgrid[:1000, :1, :1000].reshape(3, -1).T * 2.5
        write_glb(path, terrain(200), places=places.astype("f4"))
    elif path.stem == "textures":
        names = [f"{index}.jpg" for index in range(50)]
        for index, name in enumerate(names):
            colours = np.random.default_rng(index).integers(0, 256, (4, 4, 3), "u1")
            Image.fromarray(colours).resize((4096, 4096), Image.NEAREST).save(path.with_name(name))
        write_glb(path, terrain(200), images=names)
    elif path.stem.endswith("-points"):
        write_cloud(path, int(path.stem.removesuffix("-points")))
    elif path.stem.endswith("-bumpy"):
        Image.new("RGB", (4, 4), (128, 128, 255)).save(path.with_name("flat.png"))
        write_glb(path, terrain(int(path.stem.removesuffix("-bumpy"))), images=["flat.png"], is_bumpy=True)
    else:
        writers = {".glb": write_glb, ".obj": write_obj, ".ply": write_ply, ".stl": write_stl}
        writers[path.suffix](path, terrain(int(path.stem)))


def measure(program, path):
    stats = path.with_suffix(".json")
    flags = ["-o", f"{path}.png", "--size", "320x180", "--spp", "4", "--stats", stats]
    _, status, usage = os.wait4(subprocess.Popen([program, "render", path, *flags]).pid, 0)
    times = {} if status else json.loads(stats.read_text())
    figures = [f"{step} {times[f'{step}_seconds']:.2f} s" for step in ["load", "build", "render"] if times]
    print(path.name, *figures, f"CPU {usage.ru_utime + usage.ru_stime:.1f} s", f"peak {usage.ru_maxrss >> 10} MiB", sep="\t")


if __name__ == "__main__":
    program, folder, *names = sys.argv[1:]
    sized = [f"{count}{kind}" for kind in [".glb", "-bumpy.glb", ".ply", ".stl", ".obj"] for count in [500_000, 5_000_000]]
    Path(folder).mkdir(exist_ok=True)
    for name in names or ["2.glb", *sized, "instances.glb", "textures.glb", "10000000-points.ply"]:
        path = Path(folder, name)
        if not path.exists():
            # A child's peak memory starts from its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as writer:
                writer.submit(write, path).result()
        measure(program, path)
