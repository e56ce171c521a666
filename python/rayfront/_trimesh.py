"""Reads `trimesh` objects by their attributes, so that trimesh need not be installed."""

from typing import Any

import numpy as np

from ._materials import Material, Texture
from ._meshes import linear

SLOTS = {
    "baseColorTexture": "base_colour",
    "metallicRoughnessTexture": "metallic_roughness",
    "normalTexture": "normal",
    "emissiveTexture": "emission",
}


def placements(source: Any) -> list[tuple[str, Any, Any]]:
    """The name, the geometry and the transform of each mesh and point cloud."""
    if hasattr(source, "graph") and hasattr(source, "geometry"):
        nodes = [(name, *source.graph[name]) for name in source.graph.nodes_geometry]
        placed = [(str(name), source.geometry[geometry], matrix) for name, matrix, geometry in nodes]
        return [(name, geometry, matrix) for name, geometry, matrix in placed if _has_surface(geometry)]
    if not _has_surface(source):
        raise TypeError(f"source must be a trimesh Trimesh, PointCloud or Scene that is not empty, not {source!r:.80}")
    return [(str(source.metadata.get("name", "")), source, np.eye(4))]


def _has_surface(geometry: Any) -> bool:
    if not hasattr(geometry, "metadata") or hasattr(geometry, "entities"):
        return False
    return len(getattr(geometry, "faces", getattr(geometry, "vertices", ()))) > 0


def mesh_arguments(mesh: Any) -> dict[str, Any]:
    """For `Scene.add_mesh`."""
    visual, faces = mesh.visual, np.asarray(mesh.faces)
    arrays = {"vertices": np.asarray(mesh.vertices)}
    # Asking for them would compute them, and smooth the edges of a faceted model.
    if "vertex_normals" in mesh._cache:
        arrays["normals"] = mesh.vertex_normals
    if getattr(visual, "uv", None) is not None and len(visual.uv) == len(mesh.vertices):
        arrays["uvs"] = visual.uv[:, :2] * (1, -1) + (0, 1)
    if visual.kind == "vertex":
        arrays["colours"] = visual.vertex_colors
    if visual.kind == "face":
        corners = {name: array[faces] for name, array in arrays.items()}
        return {**corners, "colours": np.repeat(visual.face_colors, 3, axis=0)}
    return {**arrays, "faces": faces}


def material(source: Any) -> Material:
    if hasattr(source, "to_pbr"):
        # An OBJ's colour is sRGB, and is left at a default grey beside a texture.
        textures = {} if source.image is None else {"base_colour": Texture(source.image)}
        colour = (1, 1, 1) if textures else linear(np.asarray(source.diffuse[:3]) / 255)
        return Material(name=str(source.name or ""), base_colour=colour, textures=textures)

    def given(name: str, default: Any) -> Any:
        value = getattr(source, name, None)
        return default if value is None else value

    colour = np.asarray(given("baseColorFactor", (255,) * 4)) / 255
    return Material(
        name=str(given("name", "")),
        base_colour=colour[:3],
        alpha=colour[3],
        alpha_mode=given("alphaMode", "opaque").lower(),
        alpha_cutoff=given("alphaCutoff", 0.5),
        metallic=given("metallicFactor", 1),
        roughness=given("roughnessFactor", 1),
        emission=given("emissiveFactor", (0, 0, 0)),
        textures={slot: Texture(given(name, None)) for name, slot in SLOTS.items() if given(name, None) is not None},
    )
