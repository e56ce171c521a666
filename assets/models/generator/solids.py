"""Closed solids as CAD tessellates them, with +Z up, and their binary STL."""

import struct
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from mesh import Floats, face_normals, floats, triangles_of, unit
from numpy.typing import NDArray
from shapes import Corner, rounded


def ring(plan: Floats, z: float) -> Floats:
    return np.insert(plan, 2, z, axis=1)


def circle(radius: float, segments: int) -> Floats:
    angles = np.arange(segments) * 2 * np.pi / segments
    return floats(radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1))


def rings(profile: Sequence[Corner], segments: int) -> list[Floats]:
    """The circles through a profile of radius and height."""
    return [ring(circle(radius, segments), z) for radius, z in rounded(profile, 4)[0]]


def skin(loops: Sequence[Floats]) -> Floats:
    """The wall through counter-clockwise loops of equal length. It faces out where they rise."""
    rows = floats(loops)
    triangles = triangles_of(np.concatenate([rows, rows[:, :1]], axis=1))
    return floats(triangles[np.linalg.norm(face_normals(triangles), axis=1) > 1e-9])


def turned(profile: Sequence[Corner], segments: int) -> Floats:
    return skin(rings(profile, segments))


def side(a: Floats, b: Floats, point: Floats) -> Floats:
    """Positive for a point on the left of the line from a to b."""
    along, to = b - a, point - a
    return floats(along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0])


def face(outline: Floats, holes: Sequence[Floats] = (), faces_up: bool = True) -> Floats:
    """Fills a level loop around its holes, by the greedy triangulation: shortest edges first."""
    loops = [outline, *(hole[::-1] for hole in holes)]
    points = np.concatenate(loops)
    starts = np.cumsum([0, *map(len, loops)])
    border = [edge for low, high in pairwise(starts) for edge in pairwise([*range(low, high), low])]
    tails, heads = points[np.array(border).T]
    edges = list(border)
    wanted = 3 * (len(points) + len(holes) - 1) - len(border)

    def is_inside(point: Floats) -> bool:
        spans = (tails[:, 1] > point[1]) != (heads[:, 1] > point[1])
        return bool((spans & ((side(tails, heads, point) > 0) == (heads[:, 1] > tails[:, 1]))).sum() % 2)

    neighbours: list[set[int]] = [set() for _ in points]
    for a, b in border:
        neighbours[a].add(b)
        neighbours[b].add(a)
    pairs = np.stack(np.triu_indices(len(points), 1), axis=-1)
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    c, d = tails, heads
    for a, b in pairs[np.argsort(np.round(lengths, 6), kind="stable")]:
        if len(edges) == wanted:
            break
        p, q = points[a], points[b]
        if (
            b in neighbours[a]
            or ((side(p, q, c) * side(p, q, d) < -1e-9) & (side(c, d, p) * side(c, d, q) < -1e-9)).any()
        ):
            continue
        is_between = ((points - p) * (points - q)).sum(axis=1) < -1e-9
        if is_inside((p + q) / 2) and not (is_between & (np.abs(side(p, q, points)) < 1e-4)).any():
            edges.append((a, b))
            neighbours[a].add(b)
            neighbours[b].add(a)
            c, d = np.vstack([c, p]), np.vstack([d, q])

    triangles = set()
    for a, b in edges + [(b, a) for a, b in edges[len(border) :]]:
        areas = {apex: side(points[a], points[b], points[apex]) for apex in neighbours[a] & neighbours[b]}
        apex = min((float(area), apex) for apex, area in areas.items() if area > 0)[1]
        triangles.add(min((a, b, apex), (b, apex, a), (apex, a, b)))
    corners = points[np.array(sorted(triangles))]
    return floats(corners if faces_up else corners[:, ::-1])


def stl(name: str, surfaces: Sequence[Floats]) -> bytes:
    corners = floats(np.round(np.concatenate(surfaces), 4) + 0.0)
    points = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(-1, 3).tolist()
    edges = [edge for a, b, c in points for edge in ((a, b), (b, c), (c, a))]
    is_manifold = len(set(edges)) == len(edges) and set(edges) == {(b, a) for a, b in edges}
    assert is_manifold, f"{name} is not closed and manifold"
    facets: NDArray[np.void] = np.zeros(
        len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")]
    )
    facets["normal"], facets["corners"] = np.round(unit(face_normals(corners)), 6) + 0.0, corners
    return struct.pack("<80sI", f"{name}, in millimetres with Z up".encode(), len(facets)) + facets.tobytes()
