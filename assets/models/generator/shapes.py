"""Turned, bevelled and upholstered shapes, with +Y up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from mesh import Floats, Mesh, floats, grid, join, turn, unit
from numpy.typing import ArrayLike

# A corner of an outline: two coordinates, and the radius that it is rounded to.
Corner = tuple[float, float, float]


def rounded(corners: Sequence[Corner], steps: int = 4) -> tuple[Floats, Floats]:
    """The points of an open outline and the normals on its right. A right angle takes `steps`."""
    points = floats(corners)[:, :2]
    along = unit(np.diff(points, axis=0))
    right = along[:, ::-1] * [1, -1]
    rows = [(points[0], right[0])]
    for index, (_, _, radius) in enumerate(corners[1:-1]):
        before, after = right[index], right[index + 1]
        bend = np.arctan2(before[0] * after[1] - before[1] * after[0], before @ after)
        signed = radius * np.sign(bend)
        start = points[index + 1] - along[index] * radius * np.tan(abs(bend) / 2)
        count = max(1, round(abs(bend) / (np.pi / 2) * steps)) if radius else 1
        for angle in np.arctan2(before[1], before[0]) + np.linspace(0, bend, count + 1):
            normal = floats([np.cos(angle), np.sin(angle)])
            rows.append((start + (normal - before) * signed, normal))
    rows.append((points[-1], right[-1]))
    return floats([point for point, _ in rows]), floats([normal for _, normal in rows])


def lathe(profile: Sequence[Corner], segments: int = 24, steps: int = 4, apart: tuple[float, float] = (0, 0)) -> Mesh:
    """Turns a profile of radius and height, which runs upwards on the outside, about Y.

    The four quarters are moved `apart` along X and Z, which gives a rounded rectangle in plan.
    """
    points, normals = rounded(profile, steps)
    quarter = np.linspace(0, np.pi / 2, segments // 4 + 1)
    angles = np.concatenate([quarter + side * np.pi / 2 for side in range(4)] + [quarter[:1]])
    signs = np.repeat([[1, 1], [1, -1], [-1, -1], [-1, 1]], len(quarter), axis=0)
    centres = np.insert(np.vstack([signs, signs[:1]]) * floats(apart), 1, 0, axis=1)
    outward = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=-1)

    def swept(pairs: Floats) -> Floats:
        return floats(pairs[:, :1, None] * outward + pairs[:, 1:, None] * [0, 1, 0])

    parts = [grid(swept(points) + centres, swept(normals))]
    x, z = apart
    for (radius, y), side in (points[0], -1), (points[-1], 1):
        if radius == 0 and x and z:
            parts.append(grid([[(-x, y, side * z), (x, y, side * z)], [(-x, y, -side * z), (x, y, -side * z)]]))
    return join(parts)


def slab(size: tuple[float, float, float], corner: float, edge: float, steps: int = 2) -> Mesh:
    """A box that stands on the origin, with one radius in plan and a smaller one on its edges."""
    width, height, depth = size
    profile = [(0, 0, 0), (corner, 0, edge), (corner, height, edge), (0, height, 0)]
    segments = 4 * steps * (1 if corner == edge else 3)
    return lathe(profile, segments, steps, (width / 2 - corner, depth / 2 - corner))


def board(low: tuple[float, float, float], high: tuple[float, float, float], bevel: float = 0.003) -> Mesh:
    """A bevelled box between two corners."""
    size = (high[0] - low[0], high[1] - low[1], high[2] - low[2])
    return slab(size, bevel, bevel, 1).at(low[0] + size[0] / 2, low[1], low[2] + size[2] / 2)


def sheet(width: float, height: float) -> Mesh:
    """A rectangle about the origin that faces +Z, and shows a texture upright."""
    mesh = grid([[(x * width / 2, y * height / 2, 0) for x in (-1, 1)] for y in (-1, 1)])
    return mesh.projected((1 / width, 0, 0), (0, -1 / height, 0), (0.5, 0.5))


def six_sides(front: Mesh) -> Mesh:
    turns = [turn("y", angle) for angle in (0, 90, 180, 270)] + [turn("x", 90), turn("x", -90)]
    return join(front.placed(matrix) for matrix in turns)


def block(low: ArrayLike, high: ArrayLike) -> Mesh:
    """A box with sharp edges."""
    cube = six_sides(sheet(1, 1).at(z=0.5))
    return replace(cube, corners=(cube.corners + 0.5) * (floats(high) - floats(low)) + floats(low))


def moulding(profile: Sequence[Corner], start: float, end: float) -> Mesh:
    """Draws a profile of Z and Y, which runs upwards on the side that faces +Z, along X."""
    points, normals = rounded(profile, 3)
    rows = [[(x, y, z) for x in (start, end)] for z, y in points]
    return grid(rows, floats([[(0, y, z)] * 2 for z, y in normals]))


def tube(path: ArrayLike, radius: ArrayLike, sides: int = 8) -> Mesh:
    """An open tube along a path, with one radius or one for each point."""
    points = floats(path)
    tangents = unit(np.gradient(points, axis=0))
    across = np.eye(3)[np.abs(tangents[0]).argmin()]
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    rings = []
    for tangent in tangents:
        across = unit(across - tangent * (across @ tangent))
        rings.append(np.cos(angles) * across + np.sin(angles) * np.cross(tangent, across))
    normals = floats(rings)
    return grid(points[:, None] + normals * floats(radius).reshape(-1, 1, 1), normals)


def curve(controls: ArrayLike, count: int) -> Floats:
    """Points on a Bezier curve, by de Casteljau's algorithm."""
    points = floats(controls)[:, None]
    along = np.linspace(0, 1, count)[:, None]
    while len(points) > 1:
        points = points[:-1] * (1 - along) + points[1:] * along
    return floats(points[0])


def cushion(size: tuple[float, float, float], radius: float, crown: ArrayLike) -> Mesh:
    """A rounded box about the origin, whose faces swell by `crown` along each axis."""
    half = floats(size) / 2
    marks = floats([-4, -3, -2, -1.4, -0.6, 0.6, 1.4, 2, 3, 4])
    cube = six_sides(grid([[(x, y, 4) for x in marks] for y in marks]))
    core = np.clip(cube.corners, -2, 2)
    points = core / 2 * (half - radius) + unit(cube.corners - core) * radius
    slack = 1 - (points / half) ** 2
    swell = np.roll(slack, 1, axis=-1) * np.roll(slack, 2, axis=-1) * points / half
    return replace(cube, corners=points + swell * floats(crown)).smoothed()


def pillow(width: float, height: float, thickness: float) -> Mesh:
    """Two stuffed squares, sewn together in the XY plane, that stand on the origin."""
    u, v = np.meshgrid(*[np.sin(np.linspace(-np.pi / 2, np.pi / 2, 17))] * 2)
    fullness = ((1 - u**2) * (1 - v**2)) ** 0.42
    creases = 1 + 0.09 * np.sin(11 * np.arctan2(v, u) + 1) * (u**2 + v**2) - 0.14 * v
    x = u * (1 - 0.09 * (1 - v**2)) * width / 2
    y = (v * (1 - (0.09 + 0.05 * v) * (1 - u**2)) + 1) * height / 2
    front = grid(np.stack([x, y, fullness * creases * thickness / 2], axis=-1))
    return join([front, front.placed(turn("y", 180))])
