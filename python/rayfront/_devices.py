"""The machine's GPUs."""

from typing import NamedTuple

from . import _native


class Adapter(NamedTuple):
    """A GPU or a software driver, as one back end offers it."""

    name: str
    backend: str
    is_software: bool


def adapters() -> list[Adapter]:
    """The adapters, likely fastest first. `adapter=` takes an index here, or a part of a name."""
    return [Adapter(*fields) for fields in _native.adapters()]


def adapter_choice(adapter: int | str | None) -> str | None:
    if not isinstance(adapter, int | str | None):
        raise TypeError(f"adapter must be an index or a name, not {type(adapter).__name__}")
    return None if adapter is None else str(adapter)
