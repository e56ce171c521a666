"""Writes binary glTF."""

import json
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mesh import Floats, Mesh, floats, move, scale, unit
from numpy.typing import ArrayLike, NDArray
from png import rgb

Json = dict[str, Any]
COMPONENT_TYPES = {"int8": 5120, "int16": 5122, "uint16": 5123, "float32": 5126}
VERTICES, INDICES = 34962, 34963


def linear(colour: str) -> list[float]:
    encoded = rgb(colour) / 255
    return numbers(np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4), 4)


def numbers(values: ArrayLike, digits: int) -> list[float]:
    # Adding zero turns -0.0 into 0.0, and whole numbers are shorter without their point.
    short = [round(float(value), digits) + 0.0 for value in floats(values).flat]
    return [int(value) if value.is_integer() else value for value in short]


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    colour: str = "#ffffff"
    roughness: float = 0.5
    metallic: float = 0
    # PNG files.
    colour_map: bytes | None = None
    metallic_roughness_map: bytes | None = None
    # By their names after `KHR_materials_`.
    extensions: Mapping[str, Json] = field(default_factory=dict)


Parts = Sequence[tuple[Mesh, Material]]


class Document:
    """Stores equal data once. If `is_compact`, positions take 16 bits and normals 8."""

    def __init__(self, is_compact: bool = False) -> None:
        self.is_compact = is_compact
        self.binary = bytearray()
        self.offsets: dict[bytes, int] = {}
        self.lists: dict[str, list[Json]] = {}

    def index(self, kind: str, entry: Json) -> int:
        entries = self.lists.setdefault(kind, [])
        if entry not in entries:
            entries.append(entry)
        return entries.index(entry)

    def view(self, data: bytes, **more: int) -> int:
        if data not in self.offsets:
            self.offsets[data] = len(self.binary)
            self.binary += data + bytes(-len(data) % 4)
        place = {"buffer": 0, "byteOffset": self.offsets[data], "byteLength": len(data)}
        return self.index("bufferViews", place | more)

    def accessor(self, values: NDArray[Any], has_bounds: bool = False) -> int:
        entry: Json = {"componentType": COMPONENT_TYPES[values.dtype.name], "count": len(values)}
        if values.ndim == 1:
            entry |= {"type": "SCALAR", "bufferView": self.view(values.tobytes(), target=INDICES)}
            return self.index("accessors", entry)
        is_integer = values.dtype.kind == "i"
        aligned = np.pad(values, [(0, 0), (0, int(is_integer))])
        view = self.view(aligned.tobytes(), target=VERTICES, byteStride=aligned[0].nbytes)
        entry |= {"type": f"VEC{values.shape[1]}", "bufferView": view}
        if values.dtype == np.int8:
            entry["normalized"] = True
        if has_bounds:
            entry |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.index("accessors", entry)

    def texture(self, png: bytes) -> Json:
        image = self.index("images", {"bufferView": self.view(png), "mimeType": "image/png"})
        return {"index": self.index("textures", {"source": image})}

    def material(self, material: Material) -> int:
        base: Json = {
            "baseColorFactor": [*linear(material.colour), 1],
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        if material.colour_map:
            base["baseColorTexture"] = self.texture(material.colour_map)
        if material.metallic_roughness_map:
            base["metallicRoughnessTexture"] = self.texture(material.metallic_roughness_map)
        entry: Json = {"name": material.name, "pbrMetallicRoughness": base}
        if "volume" not in material.extensions:
            entry["doubleSided"] = True
        if material.extensions:
            entry["extensions"] = {f"KHR_materials_{name}": keys for name, keys in material.extensions.items()}
        return self.index("materials", entry)

    def primitive(self, mesh: Mesh, material: Material) -> Json:
        uvs = np.round(mesh.uvs, 5) * bool(material.colour_map)
        if self.is_compact:
            columns = [np.round(mesh.corners), np.round(mesh.normals * 127), uvs]
        else:
            columns = [np.round(mesh.corners, 7), np.round(mesh.normals, 5), uvs]
        corners = np.concatenate(columns, axis=-1).reshape(-1, 8) + 0.0
        vertices, indices = np.unique(corners, axis=0, return_inverse=True)
        assert len(vertices) < 65535, "too many vertices for 16-bit indices"
        position_type, normal_type = ("<i2", "i1") if self.is_compact else ("<f4", "<f4")
        attributes = {
            "POSITION": self.accessor(vertices[:, :3].astype(position_type), has_bounds=True),
            "NORMAL": self.accessor(vertices[:, 3:6].astype(normal_type)),
        }
        if material.colour_map:
            attributes["TEXCOORD_0"] = self.accessor(vertices[:, 6:].astype("<f4"))
        return {
            "attributes": attributes,
            "indices": self.accessor(indices.ravel().astype("<u2")),
            "material": self.material(material),
        }

    def add(self, name: str, parts: Parts, *places: Floats) -> None:
        """Adds an object at the origin, or a numbered one at each place."""
        step = 1.0
        if self.is_compact:
            reach = max(np.abs(mesh.corners).max() for mesh, _ in parts)
            step = 1e-4 * np.ceil(reach / 3.2)
        in_steps = scale(1 / step, 1 / step, 1 / step)
        primitives = [self.primitive(mesh.placed(in_steps), material) for mesh, material in parts]
        node: Json = {"mesh": self.index("meshes", {"primitives": primitives})}
        for number, place in enumerate(places or [move()], 1):
            matrix = place @ scale(step, step, step)
            if not np.array_equal(matrix, move()):
                node["matrix"] = numbers(matrix.T, 10)
            self.index("nodes", {"name": f"{name} {number}" if len(places) > 1 else name, **node})

    def add_camera(self, name: str, position: ArrayLike, look_at: ArrayLike, fov: float) -> None:
        back = unit(floats(position) - floats(look_at))
        right = unit(np.cross([0, 1, 0], back))
        matrix = np.eye(4)
        matrix[:3] = np.stack([right, np.cross(back, right), back, floats(position)], axis=-1)
        lens = {"yfov": round(float(np.radians(fov)), 6), "znear": 0.05}
        camera = self.index("cameras", {"name": name, "type": "perspective", "perspective": lens})
        self.index("nodes", {"name": name, "camera": camera, "matrix": numbers(matrix.T, 7)})

    def to_bytes(self) -> bytes:
        required = ["KHR_mesh_quantization"] * self.is_compact
        used = {name for material in self.lists["materials"] for name in material.get("extensions", {})}
        root: Json = {
            "asset": {"version": "2.0", "generator": "rayfront's model generator"},
            "extensionsUsed": sorted(used) + required,
            **({"extensionsRequired": required} if required else {}),
            "scene": 0,
            "scenes": [{"nodes": list(range(len(self.lists["nodes"])))}],
            "buffers": [{"byteLength": len(self.binary)}],
            **self.lists,
        }
        text = json.dumps(root, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
