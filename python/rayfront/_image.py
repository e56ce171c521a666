"""A finished picture, and its layers."""

from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arguments as check
from . import _flow, _native, _work
from ._arguments import Doubles, Floats, Path
from ._camera import Camera
from ._keywords import flag_values
from ._objects import Object
from ._options import OutputOptions
from ._scene import Scene
from ._store import Store

OUTPUT_OPTIONS = frozenset(OutputOptions.__annotations__)


class Image:
    """What `render` returns. Arrays have row 0 at the top. All but `rgb` and `alpha` need `layers=True`."""

    def __init__(self, frame: _native.Frame, adapter: str | None) -> None:
        self._frame, self._adapter, self._facts = frame, adapter, frame.facts()
        width, height = self._facts["size"]
        self._shape = height, width
        self.size: tuple[int, int] = width, height
        """The width and the height."""
        self.samples: float = self._facts["samples"]
        """Samples a pixel, on average."""
        self.rays: int = self._facts["rays"]
        self.seconds: float = self._facts["seconds"]
        """The time spent rendering, without loading, uploading and compiling."""
        self.exposure: float = self._facts["exposure"]
        """The stops that `srgb` and `save` apply."""

    def __repr__(self) -> str:
        return f"<Image {self.size[0]}x{self.size[1]}, {self.samples:.0f} spp>"

    def _repr_png_(self) -> bytes:
        return bytes(self._frame.png())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.rgb, dtype) if copy else np.asarray(self.rgb, dtype)

    @cached_property
    def _colours(self) -> tuple[bytearray, bytearray | None]:
        return self._frame.colours()

    @cached_property
    def rgb(self) -> Floats:
        """Linear radiance of the shape (height, width, 3), premultiplied by `alpha`."""
        return check.floats(self._colours[0], *self._shape, 3)

    @cached_property
    def alpha(self) -> Floats:
        """Of the shape (height, width). It is 1 everywhere without `transparent=True`."""
        data = self._colours[1]
        return np.ones(self._shape, np.float32) if data is None else check.floats(data, *self._shape)

    @cached_property
    def camera(self) -> Camera:
        """The camera that took it, with the size of the whole frame."""
        return Camera(**self._facts["camera"], size=self._facts["frame"])

    def _channel(self, layer: str, name: str) -> Floats:
        data = self._frame.channel(name)
        if data is None:
            raise ValueError(f"this image has no {layer}; render it with layers=True")
        return check.floats(data, *self._shape)

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        """The `Object.id` at each pixel's centre, and -1 for the sky."""
        return self._channel("ids", "id.Y").astype(np.int32) - 1

    @cached_property
    def names(self) -> dict[int, str]:
        """The name of each object that `ids` holds."""
        seen = set(np.unique(self.ids).tolist())
        return {index: name for index, name in self._frame.names().items() if index in seen}

    @cached_property
    def depth(self) -> Floats:
        """Metres along the camera's axis at each pixel's centre, or along the ray in a panorama. The sky's is inf."""
        depth = self._channel("depth", "depth.Z")
        depth[self.ids < 0] = np.inf
        return depth

    @cached_property
    def normals(self) -> Floats:
        """Shading normals in the world, averaged over each pixel. The sky's are 0."""
        return np.stack([self._channel("normals", f"normal.{axis}") for axis in "XYZ"], -1)

    @cached_property
    def albedo(self) -> Floats:
        """The colour of the surfaces, averaged over each pixel."""
        return np.stack([self._channel("albedo", f"albedo.{channel}") for channel in "RGB"], -1)

    @cached_property
    def variance(self) -> Floats:
        """The variance of each pixel's mean luminance, before denoising."""
        return self._channel("variance", "variance.Y")

    @cached_property
    def positions(self) -> Doubles:
        """The point in the world at each pixel's centre. The sky's is NaN."""
        origins, directions = self.camera._rays_through(self._pixels(), None)
        return origins + directions * np.where(self.ids < 0, np.nan, self.depth)[..., None]

    def _pixels(self) -> Doubles:
        """Their coordinates in the whole frame."""
        (left, top), (width, height) = self._facts["origin"], self.size
        return np.stack(np.meshgrid(np.arange(width) + float(left), np.arange(height) + float(top)), -1)

    def _scene(self) -> Scene:
        native = self._frame.scene()
        if native is None:
            raise ValueError("optical flow needs images that were rendered with layers=True")
        return Scene._of(Store(native))

    def flow_to(self, target: "Image | Scene | Camera", camera: Camera | None = None) -> Floats:
        """Optical flow of the shape (height, width, 2): how many pixels right and down each pixel's surface moves.

        It follows the camera, and objects that move or deform, and takes no account of what comes to hide them. It is
        NaN where the surface is removed, is made invisible, or ends behind the camera.

        Args:
            target: Another image of the same scene, the scene as it is now, or only another camera.
            camera: The camera for a `Scene`. By default it stays where it was.
        """
        if not isinstance(target, Image | Scene | Camera):
            raise TypeError(f"target must be an Image, a Scene or a Camera, not {type(target).__name__}")
        if camera is not None and not isinstance(target, Scene):
            raise TypeError("camera is taken only if target is a Scene")
        if isinstance(target, Image):
            scenes, camera = (self._scene(), target._scene()), target.camera
        elif isinstance(target, Scene):
            scenes, camera = (self._scene(), target), self.camera if camera is None else camera
        else:
            scenes, camera = None, target
        camera = check.instance("camera", camera, Camera)
        cameras = self.camera, camera if camera.size else camera.replace(size=self.camera.size)
        # The option `ground` adds an object to the picture that is in no scene.
        ids = np.where(self.ids == self._facts["ground"], -1, self.ids)
        return _flow.flow(self._pixels(), self.depth, ids, cameras, scenes, self._adapter)

    def mask(self, *objects: Object | int | str) -> NDArray[np.bool_]:
        """The pixels that show any of these objects, ids or names."""
        keys = {key.id if isinstance(key, Object) else key for key in objects}
        return np.isin(self.ids, [index for index, name in self.names.items() if index in keys or name in keys])

    def srgb(self, **options: Unpack[OutputOptions]) -> NDArray[np.uint8]:
        """The tone-mapped pixels that a PNG would have: RGB, or RGBA if the image is transparent."""
        data = self._frame.display_pixels(flag_values("srgb", options, OUTPUT_OPTIONS))
        pixels = np.frombuffer(data, np.uint8).reshape(*self._shape, 4)
        return np.ascontiguousarray(pixels[..., :3]) if self._colours[1] is None else pixels

    def save(self, path: Path, **options: Unpack[OutputOptions]) -> None:
        """Writes a tone-mapped .png, .jpg or .webp, or an .exr with the radiance and the layers."""
        path, flags = check.path("path", path), flag_values("save", options, OUTPUT_OPTIONS)
        _work.run(lambda task: self._frame.save(path, flags, task))
