"""Path tracing, ray and distance queries, and baking on any GPU.

Units are metres and degrees, axes are right-handed with +Y up, and colours are linear Rec.709.
"""

from ._baking import Baked, bake
from ._camera import Camera
from ._devices import Adapter, adapters
from ._image import Image
from ._lights import Light, Visibility
from ._materials import Fibre, GridMedium, Material, Medium, Texture
from ._native import VERSION as __version__
from ._native import DeviceError, FileError, LimitError, NoAdapterError
from ._objects import Object
from ._options import BakeOptions, ImageOptions, OutputOptions, RenderOptions
from ._queries import MISS, ClosestPoints, HitLists, Hits, RayCaster
from ._rendering import radiance, render, render_frames, render_to_file
from ._scene import Scene
from ._work import RenderWarning

__all__ = [
    "MISS",
    "Adapter",
    "BakeOptions",
    "Baked",
    "Camera",
    "ClosestPoints",
    "DeviceError",
    "Fibre",
    "FileError",
    "GridMedium",
    "HitLists",
    "Hits",
    "Image",
    "ImageOptions",
    "Light",
    "LimitError",
    "Material",
    "Medium",
    "NoAdapterError",
    "Object",
    "OutputOptions",
    "RayCaster",
    "RenderOptions",
    "RenderWarning",
    "Scene",
    "Texture",
    "Visibility",
    "__version__",
    "adapters",
    "bake",
    "radiance",
    "render",
    "render_frames",
    "render_to_file",
]
