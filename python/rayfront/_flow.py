"""Optical flow: where the surface in each pixel is seen in another state of the scene, or from another camera."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Doubles, Floats
from ._camera import Camera
from ._queries import RayCaster
from ._scene import Scene

DEPTH_SLACK = 1e-4
"""The share of its depth within which a pixel's triangle is looked for."""


def flow(
    pixels: Doubles,
    depth: Floats,
    ids: NDArray[np.int32],
    cameras: tuple[Camera, Camera],
    scenes: tuple[Scene, Scene] | None,
    adapter: str | None,
) -> Floats:
    """`pixels` are the coordinates in the first camera. `ids` is negative for whatever stands still."""
    before, after = cameras
    origins, directions = before._rays_through(pixels, None)
    is_sky = np.isinf(depth)
    points = origins + directions * np.where(is_sky, 0, depth)[..., None]
    if scenes is not None:
        flat = [array.reshape(-1, 3) for array in (points, origins, directions)]
        points = _moved(*flat, depth=depth.ravel(), ids=ids.ravel(), scenes=scenes, adapter=adapter).reshape(
            points.shape
        )
    # The sky is infinitely far away, so it shows only the camera's turn.
    offsets = np.where(is_sky[..., None], directions, points - np.asarray(after.position))
    motion = after._project_offsets(offsets, None) - pixels
    if after.projection == "orthographic":
        motion[is_sky] = 0
    if before.projection == after.projection == "equirectangular":
        width = after._size(None)[0]
        motion[..., 0] = (motion[..., 0] + width / 2) % width - width / 2
    return motion.astype(np.float32)


def _moved(
    points: Doubles,
    origins: Doubles,
    directions: Doubles,
    *,
    depth: Floats,
    ids: NDArray[np.int32],
    scenes: tuple[Scene, Scene],
    adapter: str | None,
) -> Doubles:
    """Where the points are in the second scene. They are NaN on an object that has been removed or hidden."""
    before, after = (scene._store.native for scene in scenes)
    points, caster = points.copy(), None
    order = np.argsort(ids, kind="stable")
    present, starts = np.unique(ids[order], return_index=True)
    for index, own in zip(present.tolist(), np.split(order, starts[1:]), strict=True):
        if index < 0:
            continue
        if not (after.has_object(index) and after.object(index)["visible"]):
            points[own] = np.nan
            continue
        old, new = (np.array(native.object(index)["transform"]) for native in (before, after))
        # The pseudo-inverse also serves for a transform that flattens.
        local = (points[own] - old[:3, 3]) @ np.linalg.pinv(old[:3, :3]).T
        deformation = _deformation(scenes, index)
        if deformation is not None:
            caster = caster or RayCaster(scenes[0], adapter=adapter)
            local += _displacements(caster, origins[own], directions[own], depth[own], index, *deformation)
        points[own] = local @ new[:3, :3].T + new[:3, 3]
    return points


def _deformation(scenes: tuple[Scene, Scene], index: int) -> tuple[Doubles, NDArray[Any]] | None:
    """How far each vertex moves in its own space, and the faces. None unless it is the same mesh, deformed.

    A curve's segment counts as a face whose u runs along it, and whose v changes nothing.
    """
    before, after = (scene._store.native for scene in scenes)
    if before.mesh_address(index) == after.mesh_address(index):
        return None
    old, new = (np.frombuffer(native.vertices(index), np.float32).reshape(-1, 3) for native in (before, after))
    if old.shape != new.shape or before.faces(index) != after.faces(index):
        return None
    if not len(old):
        return None
    own = scenes[0].objects[index]
    return new.astype(np.float64) - old, own.faces if len(own.faces) else own.segments[:, [0, 1, 0]]


def _displacements(
    caster: RayCaster,
    origins: Doubles,
    directions: Doubles,
    depth: Floats,
    index: int,
    moves: Doubles,
    faces: NDArray[Any],
) -> Doubles:
    # Queries know no alpha or culling, so each ray starts just before the surface that the picture shows.
    hits = caster.closest_hits(origins, directions, t_min=depth * (1 - DEPTH_SLACK), t_max=depth * (1 + DEPTH_SLACK))
    is_found = hits.instance == index
    primitive, u, v = hits.primitive.copy(), hits.u.copy(), hits.v.copy()
    if not is_found.all():
        # A ray that grazes the surface may just miss it.
        lost = ~is_found
        nearest = caster.closest_points(origins[lost] + directions[lost] * depth[lost, None])
        primitive[lost], u[lost], v[lost], is_found[lost] = (
            nearest.primitive,
            nearest.u,
            nearest.v,
            nearest.instance == index,
        )
    primitive = np.where(is_found, primitive, 0)
    if len(faces):
        is_found &= primitive < len(faces)
        a, b, c = np.moveaxis(moves[faces[np.where(is_found, primitive, 0)]], 1, 0)
        moved = a + u[:, None] * (b - a) + v[:, None] * (c - a)
    else:
        moved = moves[primitive]
    return np.where(is_found[:, None], moved, np.nan)
