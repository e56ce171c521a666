"""What is rendered and queried."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _curves, _meshes, _native, _trimesh, _volumes, _work
from ._arguments import Colour, Doubles, Path
from ._camera import Camera
from ._curves import Basis, PerPoint
from ._keywords import flag_values
from ._lights import Light
from ._materials import Material
from ._objects import Object
from ._options import RenderOptions
from ._store import MaterialChoice, Store
from ._tables import Key, Lights, Materials, Objects


class Scene:
    """Geometry, materials, lights and cameras. It stays on the device from one render to the next, and an edit
    sends only what it changes.

    Wherever a `transform` is taken, it is a 4x4 or 3x4 matrix, or a translation. A `material` is a `Material`, the
    id or name of one in `materials`, or the name of a preset.
    """

    __slots__ = ("__weakref__", "_store")

    def __init__(self) -> None:
        """An empty scene."""
        self._store = Store(_native.Scene())

    @classmethod
    def _of(cls, store: Store) -> Self:
        scene = cls.__new__(cls)
        scene._store = store
        return scene

    @classmethod
    def load(cls, path: Path, *more: Path, **options: Unpack[RenderOptions]) -> Self:
        """Reads a model or a scene file, or several models as one assembly.

        The options say how it is read, as `up="z"` does, and are the defaults of its renders.
        """
        paths = [check.existing_path("path", each) for each in (path, *more)]
        flags = flag_values("load", options)
        native = _work.run(lambda _: _native.Scene.load(paths, flags))
        store = Store(native)
        for message in native.warnings():
            _work.warn(f"{', '.join(paths)}: {message}")
        return cls._of(store)

    @classmethod
    def demo(cls) -> Self:
        """The scene that the command line renders when it is given none."""
        return cls._of(Store(_native.Scene.demo()))

    @classmethod
    def from_trimesh(cls, source: object) -> Self:
        """A new scene with what `add_trimesh` adds."""
        scene = cls()
        scene.add_trimesh(source)
        return scene

    def copy(self) -> Self:
        """A scene that can be edited apart from this one. It shares the meshes and textures in main memory."""
        return self._of(self._store.copy())

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        counts = f"{len(self.objects)} objects, {len(self.lights)} lights, {len(self.cameras)} cameras"
        return f"<Scene of {counts}>"

    def release(self) -> None:
        """Frees the device memory that renders of it use. The next one uploads it again."""
        _work.run(lambda _: self._store.native.release())

    @property
    def objects(self) -> Objects:
        """By id or name. `del` removes one."""
        return Objects(self._store)

    @property
    def materials(self) -> Materials:
        """By id or name. Assigning to one changes every object that has it."""
        return Materials(self._store)

    @property
    def lights(self) -> Lights:
        """By id or name. They can be assigned to, and removed with `del`."""
        return Lights(self._store)

    @property
    def cameras(self) -> tuple[Camera, ...]:
        """The viewpoints that the option `camera` chooses from. The first is the default."""
        return tuple(Camera(**fields) for fields in self._store.native.cameras())

    @cameras.setter
    def cameras(self, cameras: Iterable[Camera]) -> None:
        if not isinstance(cameras, Iterable):
            raise TypeError(f"cameras must be a list of cameras, not {type(cameras).__name__}")
        self._store.native.set_cameras([check.instance("each of cameras", camera, Camera) for camera in cameras])

    @property
    def bounds(self) -> Doubles | None:
        """The lowest and the highest corner of a box around all visible objects but planes. None without any."""
        corners = self._store.native.bounds()
        return None if corners is None else np.array(corners)

    @property
    def duration(self) -> float | None:
        """The length of its animation in seconds. None if nothing moves."""
        return self._store.native.duration()

    def pose(self, seconds: float, *, shutter: float | None = None) -> None:
        """Poses its animation, for queries as well as for renders.

        For motion blur, whatever is animated also gets the motion that it has for `shutter` seconds from then on.
        By default that is the shutter that the scene was loaded with, if any.
        """
        seconds = check.number("seconds", seconds, 0)
        self._store.native.pose(seconds, None if shutter is None else check.number("shutter", shutter, 0))
        self._store.posed_at = seconds

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        name: str = "",
        normals: ArrayLike | None = None,
        smooth: bool = False,
        uvs: ArrayLike | None = None,
        second_uvs: ArrayLike | None = None,
        colours: ArrayLike | None = None,
    ) -> Object:
        """Adds triangles, which are counter-clockwise seen from the front.

        Args:
            vertices: Of the shape (..., 3).
            faces: Indices of the shape (..., 3). Without them, every three vertices are a triangle.
            normals: One for each vertex. Without them the triangles are flat, unless `smooth` is set.
            uvs: (0, 0) is a texture's top left corner, as in glTF.
            second_uvs: A second set, which a lightmap then follows.
            colours: RGB or RGBA for each vertex, which multiplies the material's. uint8 is sRGB, and floats are linear.
        """
        if hasattr(vertices, "metadata"):
            raise TypeError("vertices must be an array; add a trimesh object with add_trimesh")
        positions = _meshes.positions("vertices", vertices)
        count = len(positions)
        attributes = {
            "triangles": _meshes.triangles(faces, count),
            "normals": _meshes.per_vertex("normals", normals, count, 3),
            "uvs": _meshes.per_vertex("uvs", uvs, count, 2),
            "second_uvs": _meshes.per_vertex("second_uvs", second_uvs, count, 2),
            "colours": _meshes.colours(colours, count),
        }
        is_smoothed = check.switch("smooth", smooth) and normals is None
        return self._add_arrays(positions, attributes, is_smoothed, material, transform, name)

    def add_points(
        self,
        points: ArrayLike,
        radius: ArrayLike,
        *,
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        name: str = "",
        colours: ArrayLike | None = None,
    ) -> Object:
        """Adds a point cloud as spheres, with one radius for all or one for each."""
        positions, radii = _meshes.positions("points", points), check.finite("radius", radius).reshape(-1)
        if len(radii) not in (1, len(positions)):
            raise ValueError(f"radius must be one number, or one for each of the {len(positions)} points")
        check.require_all("radius", radii >= 0, "is negative")
        attributes = {
            "radii": np.broadcast_to(radii, len(positions)),
            "colours": _meshes.colours(colours, len(positions)),
        }
        return self._add_arrays(positions, attributes, False, material, transform, name)

    def add_curves(
        self,
        points: PerPoint,
        radii: PerPoint,
        *,
        counts: ArrayLike | None = None,
        basis: Basis = "catmull-rom",
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        name: str = "",
        uvs: PerPoint | None = None,
        colours: PerPoint | None = None,
    ) -> Object:
        """Adds round curves, such as hair, grass or wires. For hair and fur, give them `Material.hair`.

        Args:
            points: An array (strands, k, 3), a list of arrays (k, 3) of any lengths, or an array (n, 3), which is
                one strand unless there are `counts`.
            radii: One for all, one for each point in any form that `points` may have, or (strands, 1). If every
                strand has k points, k radii serve them all.
            counts: How many of the points each strand takes in turn.
            basis: "linear" and "catmull-rom" pass through every point, and "b-spline" near them. "bezier" takes
                3n + 1 points for n segments.
            uvs: As `radii`, with a last axis of 2.
            colours: As `radii`, with a last axis of 3 or 4. They mean what they do for `add_mesh`.
        """
        basis_name = check.choice("basis", basis, _curves.BASES)
        positions, lengths = _curves.strands(points, counts)
        widths = check.finite("radii", _curves.per_point("radii", radii, lengths, 0))
        check.require_all("radii", widths >= 0, "is negative")
        uvs = None if uvs is None else _curves.per_point("uvs", uvs, lengths, 1)
        colours = None if colours is None else _curves.per_point("colours", colours, lengths, 1)
        attributes = {
            "radii": widths,
            "uvs": _meshes.per_vertex("uvs", uvs, len(positions), 2),
            "colours": _meshes.colours(colours, len(positions)),
        }
        strands = lengths.astype(np.uint32).tobytes(), basis_name
        return self._add_arrays(positions, attributes, False, material, transform, name, strands)

    def add_volume(
        self,
        density: ArrayLike | None = None,
        *,
        temperature: ArrayLike | None = None,
        emission: ArrayLike | None = None,
        voxel_size: ArrayLike | None = None,
        bounds: ArrayLike | None = None,
        density_scale: Colour | None = None,
        albedo: Colour | None = None,
        anisotropy: float | None = None,
        emission_scale: Colour | None = None,
        temperature_scale: float | None = None,
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        name: str = "",
    ) -> Object:
        """Adds smoke, a cloud or fire, from arrays that are indexed [x, y, z]. Ray queries do not see it.

        By default it is centred on its own origin, with cubic voxels and a longest side of 1 m. The first array
        decides that box, and the others fill it whatever their shapes. Negative values count as 0. The keywords from
        `density_scale` to `temperature_scale` are the fields of `GridMedium`, in place of a `material`.

        Args:
            density: Where it absorbs and scatters light.
            temperature: Colours the glow as a black body. Without `emission`, it gives the brightness too.
            emission: How brightly it glows.
            voxel_size: In metres, for all axes or for each.
            bounds: The lowest and the highest corner of the box that the voxels fill, in place of `voxel_size`.
        """
        medium: dict[str, Any] = {
            "density_scale": density_scale,
            "albedo": albedo,
            "anisotropy": anisotropy,
            "emission_scale": emission_scale,
            "temperature_scale": temperature_scale,
        }
        medium = {key: value for key, value in medium.items() if value is not None}
        if medium and material is not None:
            raise ValueError(f"{next(iter(medium))} cannot go with a material; give it to Material.smoke")
        material = Material.smoke(**medium) if material is None else material
        arrays = {"density": density, "emission": emission, "temperature": temperature}
        matrix, (grids, origin) = check.affine("transform", transform), _volumes.grids(arrays, voxel_size, bounds)
        return self._add(
            lambda *rest: _native.add_volume(self._store.native, grids, *rest), material, matrix, name, origin
        )

    def add_sphere(
        self,
        radius: float,
        *,
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        name: str = "",
    ) -> Object:
        """Adds an exact sphere around its own origin."""
        return self._add_shape([check.positive("radius", radius)], material, transform, name)

    def add_box(
        self,
        size: ArrayLike,
        *,
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        name: str = "",
    ) -> Object:
        """Adds a box around its own origin, with one length for all its edges or one for each axis."""
        sides = np.broadcast_to(check.shaped("size", size, (3,), ()), 3)
        return self._add_shape([check.positive("size", side) for side in sides], material, transform, name)

    def add_plane(
        self, *, material: MaterialChoice | None = None, transform: ArrayLike | None = None, name: str = ""
    ) -> Object:
        """Adds the infinite plane y = 0, which faces +Y."""
        return self._add_shape([], material, transform, name)

    def add_instance(self, of: Object | Key, transform: ArrayLike | None = None, *, name: str | None = None) -> Object:
        """Places an object's mesh once more, with the same materials. The mesh is stored only once."""
        store, original = self._store, self.objects._find("of", of)
        origin = store.origin(original.id)
        matrix = check.affine("transform", transform) @ check.affine("origin", origin)
        name = original.name if name is None else check.text("name", name)
        index = store.native.add_instance(original.id, matrix.tolist(), name)
        store.share(*original.material_ids)
        if origin.any():
            store.origins[index] = origin
        return Object(store, index)

    def add_trimesh(
        self,
        source: object,
        *,
        material: MaterialChoice | None = None,
        transform: ArrayLike | None = None,
        point_radius: float | None = None,
    ) -> list[Object]:
        """Adds a trimesh `Trimesh`, `PointCloud` or `Scene`, with its colours, textures and materials.

        Returns an object for each mesh that it places. `material` takes the place of their own. A cloud's points get
        `point_radius`, or one that suits their number.
        """
        matrix, added = check.affine("transform", transform), []
        originals: dict[int, Object] = {}
        materials: dict[int, int] = {}

        def material_for(geometry: Any) -> MaterialChoice | None:
            own = getattr(geometry.visual, "material", None)
            if material is not None or own is None:
                return material
            if id(own) not in materials:
                materials[id(own)] = self.add_material(_trimesh.material(own))
            return materials[id(own)]

        for name, geometry, placement in _trimesh.placements(source):
            place: dict[str, Any] = {"transform": matrix @ placement, "name": name}
            if id(geometry) in originals:
                new = self.add_instance(originals[id(geometry)], **place)
            elif hasattr(geometry, "faces"):
                new = self.add_mesh(**_trimesh.mesh_arguments(geometry), material=material_for(geometry), **place)
            else:
                points, colours = np.asarray(geometry.vertices), geometry.colors if len(geometry.colors) else None
                usual = float(np.linalg.norm(np.ptp(points, axis=0))) / 2 / len(points) ** 0.5 or 1.0
                radius = usual if point_radius is None else check.positive("point_radius", point_radius)
                new = self.add_points(points, radius, colours=colours, material=material, **place)
            originals.setdefault(id(geometry), new)
            added.append(new)
        return added

    def add_material(self, material: Material) -> int:
        """Adds a material for several objects to share, and returns its id."""
        return self._store.native.set_material(None, check.instance("material", material, Material))

    def add_light(self, light: Light) -> int:
        """Returns its id in `lights`."""
        return self._store.native.set_light(None, check.instance("light", light, Light))

    def add_camera(self, camera: Camera) -> None:
        """Adds to `cameras`. Its `size` is not kept."""
        self.cameras = (*self.cameras, check.instance("camera", camera, Camera))

    def set_environment(self, source: Path | ArrayLike | None, *, strength: float = 1, rotation: float = 0) -> None:
        """Sets the light from infinitely far away, in place of the file's or the default studio.

        Args:
            source: A grey or a colour, an equirectangular array (height, width, 3), or an .hdr or .exr file. None
                undoes it. The built-in skies are values of the option `env`.
            rotation: Turns it counter-clockwise seen from above, in degrees.
        """
        strength, rotation = check.number("strength", strength, 0), check.number("rotation", rotation)
        fields: Any = None
        if isinstance(source, str | os.PathLike):
            fields = check.existing_path("source", source)
        elif source is not None:
            array = check.finite("source", source)
            if array.ndim < 2:
                fields = check.colour("source", array)
            elif array.ndim == 3 and array.shape[2] in (3, 4) and array.size:
                fields = (array.shape[1::-1], array[..., :3].astype(np.float32).tobytes())
            else:
                raise ValueError(f"source must be a colour or have the shape (height, width, 3), not {array.shape}")
        _work.run(lambda _: self._store.native.set_sky(fields, strength, rotation))

    def _add_arrays(
        self,
        positions: Doubles,
        attributes: dict[str, Any],
        is_smoothed: bool,
        material: MaterialChoice | None,
        transform: ArrayLike | None,
        name: str,
        strands: tuple[bytes, str] | None = None,
    ) -> Object:
        origin = _meshes.origin_for(positions)
        arrays = {**_meshes.as_bytes(positions=positions - origin, **attributes), "strands": strands}
        matrix = check.affine("transform", transform)
        if material is None and attributes["colours"] is not None:
            material = Material(base_colour=(1, 1, 1))
        return self._add(
            lambda *rest: self._store.native.add_mesh(arrays, is_smoothed, *rest), material, matrix, name, origin
        )

    def _add_shape(
        self, lengths: list[float], material: MaterialChoice | None, transform: ArrayLike | None, name: str
    ) -> Object:
        matrix = check.affine("transform", transform)
        return self._add(lambda *rest: self._store.native.add_shape(lengths, *rest), material, matrix, name)

    def _add(
        self,
        add: Callable[[int, Any, str], int],
        material: MaterialChoice | None,
        matrix: Doubles,
        name: str,
        origin: Doubles | None = None,
    ) -> Object:
        """`origin` is what has been subtracted from the geometry's coordinates."""
        store, name = self._store, check.text("name", name)
        material_id, is_own = store.material_id(Material() if material is None else material)
        index = add(material_id, (matrix @ check.affine("origin", origin)).tolist(), name)
        if origin is not None and origin.any():
            store.origins[index] = origin
        if is_own:
            store.own(index, material_id)
        return Object(store, index)
