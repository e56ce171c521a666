"""Turns keywords into the text that the command line's flags take, so both have the same limits."""

import os
from collections.abc import Collection, Mapping

import numpy as np

from . import _native
from ._arguments import suggestion, text

EVERY = frozenset(_native.option_names(False))
FOR_BAKING = frozenset(_native.option_names(True))
MOST_ITEMS = 256


def flag_values(function: str, options: Mapping[str, object], known: Collection[str] = EVERY) -> list[tuple[str, str]]:
    """An option that is None counts as not given."""
    for name in options:
        if name not in known:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{suggestion(name, known)}")
    return [(name, _flag_value(name, value)) for name, value in options.items() if value is not None]


def _flag_value(name: str, value: object) -> str:
    if isinstance(value, range) and name in ("sample_range", "frame"):
        if value.step != 1:
            raise ValueError(f"{name} must have a step of 1")
        return f"{value.start}..{value.stop}" if name == "sample_range" else f"{value.start}-{value.stop - 1}"
    if name == "env" and getattr(value, "ndim", 0) > 1:
        raise TypeError("env takes a name, a path or a colour; give an array to Scene.set_environment")
    words = _words(name, value, 0)
    if name == "env" and isinstance(value, int | float | np.number):
        words *= 3
    return {"sample_range": "..", "frame": "-"}.get(name, ",").join(words)


def _words(name: str, value: object, depth: int) -> list[str]:
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, bool):
        return ["on" if value else "off"]
    if isinstance(value, float):
        return [repr(value).removesuffix(".0")]
    if isinstance(value, int | np.floating):
        return [str(value)]
    if isinstance(value, str | os.PathLike):
        return [text(name, os.fsdecode(value))]
    if isinstance(value, list | tuple | range) and depth < 2:
        if len(value[: MOST_ITEMS + 1]) > MOST_ITEMS:
            raise ValueError(f"{name} has too many values")
        return [word for item in value for word in _words(name, item, depth + 1)]
    raise TypeError(f"{name} takes numbers, text or a sequence of those, not {type(value).__name__}")
