"""Turns the arrays of a mesh or a point cloud into what the extension takes."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from ._arguments import Doubles

FAR = 1024
"""A mesh this many times its size from the origin would lose ten bits of its float32 coordinates."""
ATTRIBUTES = ("positions", "triangles", "normals", "uvs", "second_uvs", "colours", "radii")


def as_bytes(**arrays: NDArray[Any] | None) -> dict[str, bytes]:
    def packed(name: str) -> bytes:
        array = arrays.get(name)
        return b"" if array is None else array.astype(np.uint32 if name == "triangles" else np.float32).tobytes()

    return {name: packed(name) for name in ATTRIBUTES}


def origin_for(positions: Doubles) -> Doubles:
    """What to subtract before rounding to float32. It is zero unless the mesh lies at map coordinates."""
    low, high = positions.min(0), positions.max(0)
    middle: Doubles = (low + high) / 2
    return middle if np.abs(middle).max() > FAR * (high - low).max() else np.zeros(3)


def positions(name: str, value: ArrayLike) -> Doubles:
    array = check.vectors(name, value, 3).reshape(-1, 3)
    if not len(array):
        raise ValueError(f"{name} is empty")
    return array


def later_positions(name: str, value: ArrayLike | None, count: int) -> Doubles:
    """Of the shape (steps, count, 3), from one array of vertices or from a list of them."""
    array = check.vectors(name, () if value is None else value, 3)
    if not array.size:
        return np.zeros((0, count, 3))
    if count not in (math.prod(array.shape[:-1]), math.prod(array.shape[1:-1]) * (array.ndim > 2)):
        raise ValueError(f"{name} must have the shape ({count}, 3) or (steps, {count}, 3), not {array.shape}")
    return array.reshape(-1, count, 3)


def triangles(value: ArrayLike | None, count: int) -> NDArray[Any]:
    if value is None:
        if count % 3:
            raise ValueError(f"without faces, every three vertices are a triangle, but there are {count}")
        return np.arange(count)
    faces = check.vectors("faces", value, 3)
    if not faces.size:
        raise ValueError("faces is empty")
    check.require_all("faces", faces == np.floor(faces), "is not a whole number")
    check.require_all("faces", (faces >= 0) & (faces < count), f"is not the index of one of the {count} vertices")
    return faces


def per_vertex(name: str, value: ArrayLike | None, count: int, *lengths: int) -> Doubles | None:
    if value is None:
        return None
    array = check.vectors(name, value, *lengths)
    array = array.reshape(-1, array.shape[-1])
    if len(array) != count:
        raise ValueError(f"{name} must have a row for each of the {count} vertices, not {len(array)}")
    return array


def colours(value: ArrayLike | None, count: int) -> Doubles | None:
    """Linear RGBA. uint8 is sRGB."""
    given = per_vertex("colours", value, count, 3, 4)
    if given is None or value is None:
        return None
    rgba = np.ones((count, 4))
    is_srgb = np.asarray(value).dtype == np.uint8
    rgba[:, : given.shape[1]] = given / 255 if is_srgb else given
    check.require_all("colours", (rgba >= 0) & (rgba <= 1 + 1e-6), "is outside 0 to 1; sRGB bytes must be uint8")
    if is_srgb:
        rgba[:, :3] = linear(rgba[:, :3])
    return rgba


def linear(srgb: Doubles) -> Doubles:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
