"""Turns the arrays of a volume into the extension's grids."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _meshes, _native, _work
from ._arguments import Doubles


def grids(
    arrays: Mapping[str, ArrayLike | None], voxel_size: ArrayLike | None, bounds: ArrayLike | None
) -> tuple[list[_native.Grid | None], Doubles]:
    """A grid for each array, and what has been subtracted from their coordinates."""
    given = {name: _voxels(name, value) for name, value in arrays.items() if value is not None}
    if not given:
        raise TypeError("a volume needs a density, a temperature or an emission")
    box = _box(next(iter(given.values())).shape, voxel_size, bounds)
    origin = _meshes.origin_for(box)
    return [_grid(name, given[name], box - origin) if name in given else None for name in arrays], origin


def _voxels(name: str, value: ArrayLike) -> NDArray[Any]:
    array = check.numbers(name, value)
    if array.ndim != 3 or not array.size:
        raise ValueError(f"{name} must have the shape (x, y, z), not {array.shape}")
    return array


def _box(shape: tuple[int, ...], voxel_size: ArrayLike | None, bounds: ArrayLike | None) -> Doubles:
    if bounds is not None:
        if voxel_size is not None:
            raise ValueError("a volume takes either voxel_size or bounds")
        box = check.shaped("bounds", bounds, (2, 3))
        check.require_all("bounds[1]", box[1] > box[0], "must be above the lowest corner's")
        return box
    sides = check.shaped("voxel_size", 1 / max(shape) if voxel_size is None else voxel_size, (3,), ())
    check.require_all("voxel_size", sides > 0, "must be above 0")
    return np.outer([-0.5, 0.5], sides * np.array(shape))


def _grid(name: str, array: NDArray[Any], box: Doubles) -> _native.Grid:
    voxel = (box[1] - box[0]) / np.array(array.shape)
    to_centre = check.affine("bounds", np.column_stack([np.diag(voxel), box[0] + voxel / 2]))
    # The extension names any voxel that is too large for a float32.
    with np.errstate(over="ignore"):
        values = np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])
    return _work.run(lambda _: _native.Grid(name, values, to_centre.tolist()))
