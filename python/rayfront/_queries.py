"""Questions about a scene's geometry."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Doubles, Floats
from ._devices import adapter_choice
from ._scene import Scene
from ._work import Meter, Progress, run

MISS = 0xFFFFFFFF
"""The `primitive`, `instance` and `material` where nothing was found."""

CHUNK = 1 << 18
"""Rays or points in one call of the extension. It bounds the memory, and the work that goes on after Ctrl-C."""
HIT = np.dtype([("t", "f4"), ("u", "f4"), ("v", "f4"), ("primitive", "u4"), ("instance", "u4")])
Ids = NDArray[np.uint32]


@dataclasses.dataclass(frozen=True, eq=False)
class Hits:
    """The nearest hit of each ray. Every array has the rays' leading shape."""

    t: Floats
    """In lengths of the direction. It is inf for a miss."""
    u: Floats
    """On a triangle (a, b, c), the point is (1 - u - v) a + u b + v c."""
    v: Floats
    primitive: Ids
    """The row of `Object.faces`, or the number of a cloud's point."""
    instance: Ids
    """The `Object.id`."""
    normal: Floats
    """The unit normal of the surface's front, in the world."""
    shading_normal: Floats
    """As `normal`, but interpolated from the vertices' normals."""
    uv: Floats
    """The texture coordinates."""
    material: Ids
    """The id in `Scene.materials`."""
    point: Doubles
    """In the world. It is NaN for a miss."""

    @property
    def is_hit(self) -> NDArray[np.bool_]:
        return np.not_equal(self.instance, MISS)


@dataclasses.dataclass(frozen=True, eq=False)
class HitLists:
    """All hits of all rays, ray after ray and nearest first. The last six arrays have an entry for each hit."""

    counts: Ids
    """How many hits each ray has, in the rays' leading shape."""
    offsets: NDArray[np.int64]
    """The hits of ray i, counted through the flattened rays, are those from offsets[i] to offsets[i + 1]."""
    ray: NDArray[np.int64]
    """That i."""
    t: Floats
    u: Floats
    v: Floats
    primitive: Ids
    instance: Ids


@dataclasses.dataclass(frozen=True, eq=False)
class ClosestPoints:
    """The nearest point of any surface. The fields that `Hits` also has mean the same."""

    point: Doubles
    distance: Floats
    """It is inf in an empty scene."""
    normal: Floats
    u: Floats
    v: Floats
    primitive: Ids
    instance: Ids


class RayCaster:
    """Keeps a scene's geometry on the device, and follows its edits.

    Queries see geometry from both sides, with no alpha. `origins`, `directions` and `points` have the shape (..., 3).
    Origins, directions, `t_min` and `t_max` broadcast together, and results have that leading shape. A direction
    need not have unit length, and hits lie in (t_min, t_max].
    """

    def __init__(self, scene: Scene, *, adapter: int | str | None = None, progress: Progress = None) -> None:
        """`adapter` and `progress` are as for `render`."""
        native, choice = check.instance("scene", scene, Scene)._store.native, adapter_choice(adapter)
        Meter("", progress)
        self._progress = progress
        self._native = run(lambda _: _native.Caster(native, choice))

    def closest_hits(
        self, origins: ArrayLike, directions: ArrayLike, *, t_min: ArrayLike = 0, t_max: ArrayLike = math.inf
    ) -> Hits:
        """The nearest hit of each ray, with the surface there."""
        shape, rays = _rays(origins, directions, t_min, t_max)
        found, normal, shading, uv, material = self._ask(self._native.closest_hits, rays)
        hits = _shaped(found, HIT, shape)
        t = hits["t"]
        point = rays[0] + rays[1] * np.where(np.isinf(t), np.nan, t.astype(np.float64))[..., None]
        return Hits(
            **{name: hits[name].copy() for name in HIT.names or ()},
            normal=check.floats(normal, *shape, 3),
            shading_normal=check.floats(shading, *shape, 3),
            uv=check.floats(uv, *shape, 2),
            material=_shaped(material, np.uint32, shape),
            point=point,
        )

    def any_hits(
        self, origins: ArrayLike, directions: ArrayLike, *, t_min: ArrayLike = 0, t_max: ArrayLike = math.inf
    ) -> NDArray[np.bool_]:
        """Whether each ray hits anything."""
        shape, rays = _rays(origins, directions, t_min, t_max)
        return _shaped(self._ask(self._native.any_hits, rays)[0], np.bool_, shape)

    def count_hits(
        self, origins: ArrayLike, directions: ArrayLike, *, t_min: ArrayLike = 0, t_max: ArrayLike = math.inf
    ) -> Ids:
        """How many surfaces each ray crosses. A ray through a shared edge or vertex crosses once."""
        shape, rays = _rays(origins, directions, t_min, t_max)
        return _shaped(self._ask(self._native.count_hits, rays)[0], np.uint32, shape)

    def all_hits(
        self, origins: ArrayLike, directions: ArrayLike, *, t_min: ArrayLike = 0, t_max: ArrayLike = math.inf
    ) -> HitLists:
        """Every hit that `count_hits` counts."""
        shape, rays = _rays(origins, directions, t_min, t_max)
        numbers, found = self._ask(self._native.all_hits, rays)
        counts, hits = np.frombuffer(numbers, np.uint32), np.frombuffer(found, HIT)
        offsets = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
        ray = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
        return HitLists(counts.reshape(shape), offsets, ray, *(hits[name].copy() for name in HIT.names or ()))

    def closest_points(self, points: ArrayLike) -> ClosestPoints:
        """The point of any surface that is nearest to each."""
        array = check.vectors("points", points, 3)
        shape = array.shape[:-1]
        point, distance, normal, weights, numbers = self._ask(self._native.closest_points, [array])
        uv, ids = check.floats(weights, *shape, 2), _shaped(numbers, np.uint32, (*shape, 2))
        return ClosestPoints(
            _shaped(point, np.float64, array.shape),
            check.floats(distance, *shape),
            check.floats(normal, *array.shape),
            u=uv[..., 0].copy(),
            v=uv[..., 1].copy(),
            primitive=ids[..., 0].copy(),
            instance=ids[..., 1].copy(),
        )

    def distance(self, points: ArrayLike) -> Floats:
        """From each point to the nearest surface."""
        return self._of_points(self._native.distances, points, np.float32)

    def signed_distance(self, points: ArrayLike) -> Floats:
        """As `distance`, but negative inside. Small holes in a mesh do not change the sign."""
        return self._of_points(self._native.signed_distances, points, np.float32)

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point is inside, as `signed_distance` decides that."""
        return self._of_points(self._native.contains, points, np.bool_)

    def _of_points(self, query: Callable[[bytes], bytearray], points: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
        array = check.vectors("points", points, 3)
        return _shaped(self._ask(query, [array])[0], dtype, array.shape[:-1])

    def _ask(self, query: Callable[..., Any], arrays: Sequence[NDArray[Any]]) -> list[bytearray]:
        """Each of the query's results, joined over the chunks."""
        rows = [array.reshape(-1, array.shape[-1]) for array in arrays]
        count = len(rows[0])

        def answer(start: int) -> tuple[bytearray, ...]:
            results = run(lambda _: query(*(array[start : start + CHUNK].tobytes() for array in rows)))
            meter.show(min((start + CHUNK) / max(count, 1), 1.0))
            return results if isinstance(results, tuple) else (results,)

        with Meter("Querying", self._progress) as meter:
            chunks = [answer(start) for start in range(0, max(count, 1), CHUNK)]
        return [parts[0] if len(parts) == 1 else bytearray().join(parts) for parts in zip(*chunks, strict=True)]


def _shaped(data: bytearray, dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
    return np.frombuffer(data, dtype).reshape(shape)


def _rays(
    origins: ArrayLike, directions: ArrayLike, t_min: ArrayLike, t_max: ArrayLike
) -> tuple[tuple[int, ...], list[NDArray[Any]]]:
    """The leading shape, and the origins, directions and intervals in that."""
    starts, ways = check.vectors("origins", origins, 3), check.ray_directions(directions)
    near, far = check.numbers("t_min", t_min), check.numbers("t_max", t_max)
    check.require_all("t_min", ~np.isnan(near), "is NaN")
    check.require_all("t_max", ~np.isnan(far), "is NaN")
    shape = check.broadcast(origins=starts.shape[:-1], directions=ways.shape[:-1], t_min=near.shape, t_max=far.shape)
    intervals = np.empty((*shape, 2), np.float32)
    with np.errstate(over="ignore"):
        intervals[..., 0], intervals[..., 1] = near, far
    return shape, [np.broadcast_to(starts, (*shape, 3)), np.broadcast_to(ways, (*shape, 3)), intervals]
