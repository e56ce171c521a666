"""Turns the forms in which strands are given into flat arrays."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _meshes
from ._arguments import Doubles

Basis: TypeAlias = Literal["linear", "catmull-rom", "b-spline", "bezier"]
BASES = get_args(Basis)
PerPoint: TypeAlias = ArrayLike | Sequence[ArrayLike]
"""An array, or a list with an array for each strand."""
Counts: TypeAlias = NDArray[np.int64]


def strands(points: PerPoint, counts: ArrayLike | None) -> tuple[Doubles, Counts]:
    """All the points, and how many each strand has."""
    array, lengths = _joined("points", points)
    positions = _meshes.positions("points", array)
    if counts is not None:
        if lengths is not None or array.ndim != 2:
            raise ValueError("counts go with points of the shape (n, 3), and these are in strands already")
        given = check.finite("counts", counts).reshape(-1)
        check.require_all("counts", (given == np.floor(given)) & (given >= 2), "is not a whole number of at least 2")
        if given.sum() != len(positions):
            raise ValueError(f"counts add up to {given.sum():.0f}, and there are {len(positions)} points")
        return positions, given.astype(np.int64)
    if array.ndim < 2 or (lengths is not None and array.ndim != 2):
        raise ValueError("each strand in points must have the shape (k, 3)")
    if lengths is None:
        lengths = np.full(len(positions) // array.shape[-2], array.shape[-2], np.int64)
    check.require_all("points", lengths >= 2, "is a strand of fewer than 2 points")
    return positions, lengths


def per_point(name: str, value: PerPoint, counts: Counts, value_axes: int) -> NDArray[Any]:
    """A value for each point, in its own dtype. The last `value_axes` axes are those of one value."""
    array, lengths = _joined(name, value)
    if lengths is not None and not np.array_equal(lengths, counts):
        raise ValueError(f"{name} must have as many strands as points has, and as many values in each")
    split = max(array.ndim - value_axes, 0)
    leading, own, total = array.shape[:split], array.shape[split:], int(counts.sum())
    if leading in ((), (1,), (total,)):
        return np.broadcast_to(array, (total, *own))
    # Strands may come in more than one axis, as grass on a lattice does.
    if len(leading) > 1 and leading[-1] == 1 and np.prod(leading) == len(counts):
        return np.repeat(array.reshape(len(counts), *own), counts, 0)
    allowed = f"the {total} points, or for each strand as ({len(counts)}, 1{', ...' * value_axes})"
    if (counts == counts[0]).all():
        if leading[-1] == counts[0] and np.prod(leading) in (counts[0], total):
            rows = array.reshape(-1, counts[0], *own)
            return np.broadcast_to(rows, (len(counts), *rows.shape[1:])).reshape(total, *own)
        allowed = f"the {counts[0]} points of a strand, for each of {allowed}"
    raise ValueError(f"{name} has the shape {array.shape}; give one value for all, one for each of {allowed}")


def _joined(name: str, value: Any) -> tuple[NDArray[Any], Counts | None]:
    """An array. A list of arrays that differ in length is joined, and comes with their lengths."""
    is_listed = isinstance(value, list | tuple) or (getattr(value, "dtype", None) == object and value.ndim == 1)
    if not is_listed or not all(isinstance(each, list | tuple) or getattr(each, "ndim", 0) for each in value):
        return check.numbers(name, value), None
    lengths = np.array([len(each) for each in value], np.int64)
    if len(set(lengths.tolist())) < 2:
        return check.numbers(name, list(value)), None
    arrays = [check.numbers(f"{name}[{index}]", each) for index, each in enumerate(value)]
    for index, array in enumerate(arrays):
        if array.shape[1:] != arrays[0].shape[1:]:
            raise ValueError(f"{name}[{index}] has the shape {array.shape}, and {name}[0] has {arrays[0].shape}")
    return np.concatenate(arrays), lengths
