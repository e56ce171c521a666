"""What a scene and the handles of its objects share."""

import copy

import numpy as np

from . import _arguments as check
from . import _native
from ._arguments import Doubles
from ._materials import Material

MaterialChoice = Material | int | str
"""A material, the id or the name of one in the scene, or the name of a preset."""


class Store:
    """The extension's scene, with the bookkeeping that keeps a long series of edits from making it grow."""

    def __init__(self, native: _native.Scene) -> None:
        self.native = native
        self.origins: dict[int, Doubles] = {}
        """What was subtracted from a mesh's vertices, by object. The extension's transform adds it back."""
        self.posed_at: float | None = None
        """The time of the last `Scene.pose`."""
        self._own_materials: dict[int, int] = {}
        """The materials that were added for one object, and that nothing else uses."""
        self._spare_materials: list[int] = []

    def copy(self) -> "Store":
        other = Store(self.native.copy())
        vars(other).update({name: copy.copy(value) for name, value in vars(self).items() if name != "native"})
        return other

    def origin(self, object_id: int) -> Doubles:
        return self.origins.get(object_id, np.zeros(3))

    def material_id(self, material: MaterialChoice, object_id: int | None = None) -> tuple[int, bool]:
        """The id, and whether the material is one object's own. It takes the place of that object's last."""
        if isinstance(material, str):
            names = {name: index for index, name in reversed(self.native.material_names())}
            material = names[material] if material in names else self._preset(material, list(names))
        if isinstance(material, Material):
            own = None if object_id is None else self._own_materials.get(object_id)
            index = self.native.set_material(next(iter(self._spare_materials), None) if own is None else own, material)
            self._spare_materials = [spare for spare in self._spare_materials if spare != index]
            return index, True
        if not isinstance(material, int | np.integer):
            raise TypeError(f"material must be a Material, an id or a name, not {type(material).__name__}")
        index = check.whole("material", material)
        self.share(index)
        return index, False

    def _preset(self, name: str, known: list[str]) -> Material:
        if _native.preset(check.text("material", name), None) is None:
            hint = check.suggestion(name, known + Material.preset_names())
            raise ValueError(f"material: {name!r} is neither one of the scene's nor a preset{hint}")
        return Material.preset(name)

    def own(self, object_id: int, material_id: int) -> None:
        self._own_materials[object_id] = material_id

    def share(self, *material_ids: int) -> None:
        """From now on they stay as they are when an object gets another."""
        self._own_materials = {key: own for key, own in self._own_materials.items() if own not in material_ids}
        self._spare_materials = [spare for spare in self._spare_materials if spare not in material_ids]

    def discard_material(self, material_id: int) -> None:
        # An unused material would still keep its textures on the device.
        self.native.set_material(material_id, Material())
        self._spare_materials.append(material_id)

    def remove(self, object_id: int) -> None:
        self.native.remove_object(object_id)
        self.origins.pop(object_id, None)
        if object_id in self._own_materials:
            self.discard_material(self._own_materials.pop(object_id))
