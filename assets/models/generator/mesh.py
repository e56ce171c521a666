"""Triangles with normals and texture coordinates, and ways to place them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def unit(vectors: ArrayLike) -> Floats:
    lengths = np.linalg.norm(floats(vectors), axis=-1, keepdims=True)
    return floats(floats(vectors) / np.maximum(lengths, 1e-30))


def move(x: float = 0, y: float = 0, z: float = 0) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def scale(x: float, y: float, z: float) -> Floats:
    return np.diag(floats([x, y, z, 1]))


def turn(axis: str, degrees: float) -> Floats:
    first = "xyz".index(axis) + 1
    a, b = first % 3, (first + 1) % 3
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(4)
    matrix[[a, a, b, b], [a, b, a, b]] = cos, -sin, sin, cos
    return matrix


def face_normals(corners: Floats) -> Floats:
    """As long as twice each triangle's area."""
    return floats(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


@dataclass(frozen=True)
class Mesh:
    """Each array is indexed by triangle and then by corner. Writers weld equal corners."""

    corners: Floats
    normals: Floats
    uvs: Floats

    def placed(self, matrix: Floats) -> Mesh:
        linear = matrix[:3, :3]
        normals = unit(self.normals @ np.linalg.inv(linear))
        return Mesh(self.corners @ linear.T + matrix[:3, 3], normals, self.uvs)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> Mesh:
        return self.placed(move(x, y, z))

    def inside_out(self) -> Mesh:
        return Mesh(self.corners[:, ::-1], -self.normals[:, ::-1], self.uvs[:, ::-1])

    def faceted(self) -> Mesh:
        return replace(self, normals=unit(face_normals(self.corners))[:, None].repeat(3, axis=1))

    def smoothed(self) -> Mesh:
        """With one normal for all the corners that meet in a point."""
        keys = np.round(self.corners.reshape(-1, 3) * 1e7).astype(np.int64)
        points = np.unique(keys, axis=0, return_inverse=True)[1].reshape(-1, 3)
        sums = np.zeros((points.max() + 1, 3))
        np.add.at(sums, points, unit(face_normals(self.corners))[:, None])
        return replace(self, normals=unit(sums[points]))

    def projected(self, u: ArrayLike, v: ArrayLike, offset: ArrayLike = (0, 0)) -> Mesh:
        """With texture coordinates that grow along two vectors."""
        return replace(self, uvs=self.corners @ np.stack([floats(u), floats(v)], axis=-1) + floats(offset))

    def box_mapped(self, tile: float) -> Mesh:
        """With each triangle's texture coordinates taken along the axis nearest to its normal."""
        axes = np.abs(face_normals(self.corners)).argmax(axis=1)
        others = (axes[:, None, None] + np.array([1, 2])) % 3
        return replace(self, uvs=np.take_along_axis(self.corners, others, axis=2) / tile)


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = [(mesh.corners, mesh.normals, mesh.uvs) for mesh in meshes]
    return Mesh(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def triangles_of(rows: Floats) -> Floats:
    """Two triangles for each cell of a grid. They face along (next column) x (next row)."""
    a, b, c, d = rows[:-1, :-1], rows[:-1, 1:], rows[1:, 1:], rows[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, rows.shape[-1])


def grid(points: ArrayLike, normals: Floats | None = None) -> Mesh:
    """A surface through rows of points, less the triangles that have no area."""
    rows = floats(points)
    corners = triangles_of(rows)
    uvs = np.stack(np.meshgrid(*(np.linspace(0, 1, n) for n in rows.shape[1::-1])), axis=-1)
    kept = np.linalg.norm(face_normals(corners), axis=1) > 1e-13
    given = triangles_of(rows if normals is None else normals)
    mesh = Mesh(corners[kept], given[kept], triangles_of(uvs)[kept])
    return mesh.smoothed() if normals is None else mesh
