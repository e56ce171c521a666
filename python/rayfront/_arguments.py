"""Checks and converts arguments. Every error names the argument."""

import difflib
import os
from collections.abc import Collection, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = Sequence[float] | NDArray[Any]
Colour: TypeAlias = float | Vector
"""Linear red, green and blue, or one number for a grey."""
Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]

LARGEST = float(np.finfo(np.float32).max)
T = TypeVar("T")


def numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """An array of real numbers, in its own dtype."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and not any(item is None for item in array.flat):
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise TypeError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        found = array.dtype if isinstance(value, np.ndarray) else type(value).__name__
        raise TypeError(f"{name} must hold real numbers, not {found}")
    return array


def require_all(name: str, holds: NDArray[np.bool_] | np.bool_, complaint: str) -> None:
    """Names the first element that fails."""
    if not holds.all():
        index = np.unravel_index(np.argmin(holds), np.shape(holds))
        raise ValueError(f"{name}{[int(i) for i in index] or ''} {complaint}")


def finite(name: str, value: ArrayLike) -> Doubles:
    """Numbers that a float32 can hold, as float64."""
    with np.errstate(over="ignore"):
        array = numbers(name, value).astype(np.float64, copy=False)
    if array.size and not -LARGEST <= array.min() <= array.max() <= LARGEST:
        require_all(name, np.abs(array) <= LARGEST, "is NaN, infinite or too large")
    return array


def vectors(name: str, value: ArrayLike, *lengths: int) -> Doubles:
    """An array of any leading shape, whose last axis has one of these lengths."""
    array = finite(name, value)
    if array.shape == (0,):
        return array.reshape(0, lengths[0])
    if array.ndim == 0 or array.shape[-1] not in lengths:
        wanted = " or ".join(f"(..., {length})" for length in lengths)
        raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")
    return array


def shaped(name: str, value: ArrayLike, *shapes: tuple[int, ...]) -> Doubles:
    array = finite(name, value)
    if array.shape not in shapes:
        raise ValueError(f"{name} must have the shape {' or '.join(map(str, shapes))}, not {array.shape}")
    return array


def vector(name: str, value: ArrayLike, length: int = 3) -> tuple[float, ...]:
    return tuple(shaped(name, value, (length,)).tolist())


def number(name: str, value: ArrayLike, least: float = -LARGEST, most: float = LARGEST) -> float:
    array = finite(name, value)
    if array.ndim:
        raise TypeError(f"{name} must be one number, not an array of the shape {array.shape}")
    if not least <= array <= most:
        limits = f"at least {least:g}" if most == LARGEST else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be {limits}, not {float(array):g}")
    return float(array)


def positive(name: str, value: ArrayLike) -> float:
    result = number(name, value)
    if not np.float32(result) > 0:
        raise ValueError(f"{name} must be above 0, not {result:g}")
    return result


def whole(name: str, value: object, least: int = 0, most: int = 2**32 - 1) -> int:
    if not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def colour(name: str, value: ArrayLike) -> tuple[float, ...]:
    array = shaped(name, value, (3,), ())
    require_all(name, array >= 0, "is negative")
    return tuple(np.broadcast_to(array, 3).tolist())


def image_size(name: str, value: ArrayLike) -> tuple[int, int]:
    width, height = sides = vector(name, value, 2)
    if not all(side >= 1 and side.is_integer() for side in sides):
        raise ValueError(f"{name} must be a width and a height in pixels, not {sides}")
    return int(width), int(height)


def affine(name: str, value: ArrayLike | None) -> Doubles:
    """A 4x4 matrix, from one of those, from its first three rows, or from a translation."""
    matrix = np.eye(4)
    if value is None:
        return matrix
    given = shaped(name, value, (4, 4), (3, 4), (3,))
    if given.ndim == 1:
        matrix[:3, 3] = given
    elif len(given) == 4 and not np.allclose(given[3], matrix[3], atol=1e-6):
        raise ValueError(f"{name} must end in the row (0, 0, 0, 1), not {given[3].tolist()}; is it transposed?")
    else:
        matrix[:3] = given[:3]
    return matrix


def affines(name: str, value: ArrayLike | None) -> Doubles:
    """Matrices of the shape (n, 4, 4), from one of what `affine` takes or from a list of them."""
    given = finite(name, () if value is None else value)
    # A matrix has four columns, so rows of three are translations.
    if given.size and given.ndim <= (1 if given.shape[-1:] == (3,) else 2):
        return affine(name, given)[None]
    return np.array([affine(f"{name}[{index}]", each) for index, each in enumerate(given)]).reshape(-1, 4, 4)


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be of the type {kind.__name__}, not {type(value).__name__}")
    return value


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_ | int):
        raise TypeError(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def text(name: str, value: object) -> str:
    """Bytes that a file's name could not decode become question marks."""
    return instance(name, value, str).encode(errors="replace").decode()


def suggestion(word: str, known: Collection[str]) -> str:
    """The end of a message about a word that is not known."""
    near = difflib.get_close_matches(word[:100], known, 1)
    return f"; did you mean {near[0]!r}?" if near else ""


def choice(name: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, known))}, not {value!r}")
    return value


def path(name: str, value: object) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    try:
        is_valid = b"\0" not in os.fsencode(value)
    except UnicodeError:
        is_valid = False
    if not is_valid:
        raise ValueError(f"{name} cannot be a file's name: {value!r}")
    return os.fsdecode(value)


def existing_path(name: str, value: object) -> str:
    """Raises `FileNotFoundError` and the like, as `open` would."""
    result = path(name, value)
    os.stat(result)
    return result


def broadcast(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"the leading shapes do not broadcast together: {listed}") from None


def ray_directions(value: ArrayLike) -> Floats:
    directions = vectors("directions", value, 3).astype(np.float32)
    is_long = np.abs(directions) >= np.finfo(np.float32).tiny
    require_all("directions", is_long[..., 0] | is_long[..., 1] | is_long[..., 2], "is zero")
    return directions


def floats(data: bytearray, *shape: int) -> Floats:
    """The array in what the extension has returned."""
    return np.frombuffer(data, np.float32).reshape(shape)
