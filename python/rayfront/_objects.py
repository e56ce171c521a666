"""The handle of one object in a scene."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _meshes, _native
from ._arguments import Doubles, Floats
from ._lights import Visibility
from ._materials import Material, material_of
from ._store import MaterialChoice, Store


class Object:
    """A placed mesh, point cloud, set of curves, volume or shape. Assigning to its properties edits the scene.

    The arrays that it returns are read-only copies, so assign a new one to make a change.
    """

    __slots__ = ("_id", "_store")

    def __init__(self, store: Store, object_id: int) -> None:
        self._store, self._id = store, object_id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and (self._store, self._id) == (other._store, other._id)

    def __hash__(self) -> int:
        return hash((self._store, self._id))

    def __repr__(self) -> str:
        return f"<Object {self._id} {repr(self.name) if self._store.native.has_object(self._id) else '(removed)'}>"

    def _field(self, name: str) -> Any:
        return self._store.native.object(self._id)[name]

    @property
    def id(self) -> int:
        """Its number in `Image.ids` and in a hit's `instance`. No edit changes it, and none is used twice."""
        return self._id

    @property
    def name(self) -> str:
        return str(self._field("name"))

    @name.setter
    def name(self, name: str) -> None:
        self._store.native.set_name(self._id, check.text("name", name))

    @property
    def transform(self) -> Doubles:
        """The 4x4 matrix from its own space to the world. Three numbers are taken as a translation."""
        matrix = np.array(self._field("transform")) @ check.affine("origin", -self._store.origin(self._id))
        return _read_only(matrix)

    @transform.setter
    def transform(self, transform: ArrayLike) -> None:
        matrix = check.affine("transform", transform) @ check.affine("origin", self._store.origin(self._id))
        self._store.native.set_transform(self._id, matrix.tolist())

    @property
    def motion(self) -> Doubles:
        """For motion blur: its later transforms at even steps, the last as the shutter closes. (steps, 4, 4).

        Assign a transform, a list of them, or None. Between two steps it turns the short way round. A new
        `transform` takes the motion along.
        """
        fields, origin = self._store.native.object(self._id), self._store.origin(self._id)
        steps = np.array(fields["motion"]).reshape(-1, 4, 4)
        return _read_only(np.array(fields["transform"]) @ steps @ check.affine("origin", -origin))

    @motion.setter
    def motion(self, transforms: ArrayLike | None) -> None:
        later = check.affines("motion", transforms) @ check.affine("origin", self._store.origin(self._id))
        try:
            steps = np.linalg.inv(self._field("transform")) @ later if len(later) else later
        except np.linalg.LinAlgError:
            raise ValueError("motion: an object whose transform flattens it cannot move") from None
        _native.set_motion(self._store.native, self._id, steps.tolist())

    @property
    def visible(self) -> bool:
        """A hidden object is absent from pictures and queries, but stays on the device."""
        return bool(self._field("visible"))

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._store.native.set_visible(self._id, check.switch("visible", visible))

    @property
    def visibility(self) -> Visibility:
        """Which kinds of ray find it in a picture."""
        return Visibility(**self._field("visibility"))

    @visibility.setter
    def visibility(self, visibility: Visibility) -> None:
        self._store.native.set_visibility(self._id, check.instance("visibility", visibility, Visibility))

    @property
    def material_ids(self) -> list[int]:
        """The id in `Scene.materials` of each of its parts' materials."""
        return list(self._field("materials"))

    @property
    def material(self) -> Material:
        """That of its first part. Assigning a material, an id or a name changes all its parts, and no other object."""
        return material_of(self._store.native.material(self.material_ids[0]))

    @material.setter
    def material(self, material: MaterialChoice) -> None:
        before = self.material_ids
        index, is_own = self._store.material_id(material, self._id)
        if set(before) != {index}:
            self._store.native.set_object_material(self._id, index)
        if is_own:
            self._store.own(self._id, index)

    @property
    def bounds(self) -> Doubles | None:
        """The lowest and the highest corner of a box around it in the world. None for a plane."""
        corners = self._field("bounds")
        return None if corners is None else _read_only(np.array(corners))

    @property
    def vertices(self) -> Doubles:
        """Of the shape (n, 3), in its own space. A sphere, a box, a plane or a volume has none."""
        stored = check.floats(self._store.native.vertices(self._id), -1, 3)
        return _read_only(stored + self._store.origin(self._id))

    @property
    def faces(self) -> NDArray[np.uint32]:
        """Indices into `vertices`, of the shape (m, 3). A hit's `primitive` is a row of it."""
        return _read_only(np.frombuffer(self._store.native.faces(self._id), np.uint32).reshape(-1, 3))

    @property
    def segments(self) -> NDArray[np.uint32]:
        """As `faces`, for curves: the `vertices` at the two ends of each segment, of the shape (m, 2)."""
        return _read_only(np.frombuffer(self._store.native.segments(self._id), np.uint32).reshape(-1, 2))

    @property
    def uvs(self) -> Floats | None:
        """The first texture coordinates of each vertex, if it has any."""
        data = self._store.native.uvs(self._id)
        return _read_only(check.floats(data, -1, 2)) if data else None

    def set_vertices(self, vertices: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Moves the vertices of its mesh, also for other objects that place that. The BVH is only refitted.

        Without `normals`, a mesh that had some gets smooth ones. Any `vertex_motion` is dropped.
        """
        positions = _meshes.positions("vertices", vertices) - self._store.origin(self._id)
        arrays = _meshes.as_bytes(
            positions=positions, normals=_meshes.per_vertex("normals", normals, len(positions), 3)
        )
        self._store.native.set_vertices(self._id, arrays["positions"], arrays["normals"])

    @property
    def vertex_motion(self) -> Doubles:
        """For motion blur: its later `vertices` at even steps, the last as the shutter closes. (steps, n, 3).

        Assign one array of vertices, a list of them, or None. It holds for other objects that place the mesh too.
        """
        steps = [check.floats(step, -1, 3) for step in _native.vertex_motion(self._store.native, self._id)]
        stored = np.array(steps).reshape(len(steps), len(self.vertices), 3)
        return _read_only(stored + self._store.origin(self._id))

    @vertex_motion.setter
    def vertex_motion(self, vertices: ArrayLike | None) -> None:
        steps = _meshes.later_positions("vertex_motion", vertices, len(self.vertices)) - self._store.origin(self._id)
        _native.set_vertex_motion(self._store.native, self._id, [step.astype(np.float32).tobytes() for step in steps])

    def remove(self) -> None:
        """Takes it out of the scene for good."""
        self._store.remove(self._id)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
