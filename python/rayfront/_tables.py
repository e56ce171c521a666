"""A scene's objects, materials and lights, by id or by name."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from . import _arguments as check
from ._lights import Light, light_of
from ._materials import Material, material_of
from ._objects import Object
from ._store import Store

T = TypeVar("T")
Key = int | np.integer | str


class Table(ABC, Generic[T]):
    """Iterating gives the items. A name that several share finds the first of them."""

    _kind: str

    def __init__(self, store: Store) -> None:
        self._store = store

    @abstractmethod
    def _names(self) -> list[tuple[int, str]]: ...

    @abstractmethod
    def _item(self, index: int) -> T: ...

    def _has(self, index: int) -> bool:
        return index in self.names

    def _id(self, key: Key) -> int:
        if not isinstance(key, int | np.integer | str):
            raise TypeError(f"{self._kind}s are found by id or name, not by {type(key).__name__}")
        if not isinstance(key, str):
            if 0 <= key < 2**32 and self._has(int(key)):
                return int(key)
            raise KeyError(f"there is no {self._kind} with the id {key}")
        ids = {name: index for index, name in reversed(self._names())}
        if key not in ids:
            raise KeyError(f"there is no {self._kind} named {key!r}{check.suggestion(key, ids)}")
        return ids[key]

    @property
    def names(self) -> dict[int, str]:
        """By id."""
        return dict(self._names())

    def __getitem__(self, key: Key) -> T:
        return self._item(self._id(key))

    def __contains__(self, key: object) -> bool:
        if isinstance(key, str):
            return key in self.names.values()
        return key in self.names if isinstance(key, int | np.integer) else any(item == key for item in self)

    def __iter__(self) -> Iterator[T]:
        return (self._item(index) for index in self.names)

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.names}>"


class Objects(Table[Object]):
    _kind = "object"

    def _names(self) -> list[tuple[int, str]]:
        return self._store.native.object_names()

    def _has(self, index: int) -> bool:
        return self._store.native.has_object(index)

    def _item(self, index: int) -> Object:
        return Object(self._store, index)

    def _find(self, name: str, given: Object | Key) -> Object:
        if isinstance(given, Object) and given._store is not self._store:
            raise ValueError(f"{name}: {given!r} belongs to another scene")
        return self[given.id if isinstance(given, Object) else given]

    def __delitem__(self, key: Key) -> None:
        self[key].remove()


class Materials(Table[Material]):
    """Assigning to an item changes every object that has it."""

    _kind = "material"

    def _names(self) -> list[tuple[int, str]]:
        return self._store.native.material_names()

    def _item(self, index: int) -> Material:
        return material_of(self._store.native.material(index))

    def __setitem__(self, key: Key, material: Material) -> None:
        index, material = self._id(key), check.instance("material", material, Material)
        self._store.native.set_material(index, material if material.name else material.replace(name=self.names[index]))


class Lights(Table[Light]):
    _kind = "light"

    def _names(self) -> list[tuple[int, str]]:
        return self._store.native.light_names()

    def _item(self, index: int) -> Light:
        return light_of(self._store.native.light(index))

    def __setitem__(self, key: Key, light: Light) -> None:
        index, light = self._id(key), check.instance("light", light, Light)
        self._store.native.set_light(index, light if light.name else light.replace(name=self.names[index]))

    def __delitem__(self, key: Key) -> None:
        self._store.native.remove_light(self._id(key))
