"""Lightmaps and ambient occlusion, as textures or vertex colours."""

import pathlib
import tempfile
from collections.abc import Iterable
from typing import Literal, Unpack

from . import _arguments as check
from . import _native
from ._arguments import Floats, Path
from ._jobs import new_job
from ._objects import Object
from ._options import BakeOptions
from ._scene import Scene
from ._tables import Key
from ._work import Meter, Progress, run, warn


class Baked:
    """What `bake` returns. Its values are what a white matte surface would show: irradiance over pi."""

    def __init__(self, native: _native.Baked) -> None:
        self._native = native
        image, objects = native.image(), native.objects()
        self.rgb: Floats | None = None if image is None else check.floats(image[1], *image[0][::-1], 3)
        """The texture, of the shape (height, width, 3), with row 0 at v = 0. None if vertices were baked."""
        self.uvs: dict[int, Floats] = {index: check.floats(uvs, -1, 3, 2) for index, uvs, _ in objects if uvs}
        """By object id, the place in the texture of each corner of each of `Object.faces`: (faces, 3, 2)."""
        self.colours: dict[int, Floats] = {index: check.floats(rgb, -1, 3) for index, _, rgb in objects if rgb}
        """By object id, the colour of each of `Object.vertices`, if vertices were baked."""
        self.is_unwrapped: bool = native.is_unwrapped
        """Whether `uvs` are new, and not the meshes' own."""
        paths, rays, seconds = native.work()
        self.paths: int = paths
        self.rays: int = rays
        self.seconds: float = seconds
        """The time spent sampling, without unwrapping, compiling and denoising."""

    def __repr__(self) -> str:
        target = "vertices" if self.rgb is None else f"{self.rgb.shape[1]}x{self.rgb.shape[0]}"
        return f"<Baked {target}, {len(self.uvs or self.colours)} objects>"

    def _repr_png_(self) -> bytes | None:
        if self.rgb is None:
            return None
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "baked.png")
            self.save(path)
            return path.read_bytes()

    def save(self, path: Path) -> None:
        """Writes the texture as .exr, .png, .jpg or .webp, or the objects with their light as .glb."""
        name = check.path("path", path)
        run(lambda _: self._native.save(name))
        if name.lower().endswith(".glb"):
            for message in self._native.left_out_of_glb():
                warn(f"{name}: {message}")


def bake(
    scene: Scene,
    /,
    objects: Object | Key | Iterable[Object | Key] | None = None,
    *,
    target: Literal["texture", "vertices"] = "texture",
    unwrap: Literal["auto", "always", "never"] = "auto",
    margin: int | None = None,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Unpack[BakeOptions],
) -> Baked:
    """Bakes the light on some objects, or with `mode="ao"` their ambient occlusion, as `rayfront bake` does.

    Args:
        objects: Objects, ids or names. By default it is all of them. The rest of the scene still lights them.
        unwrap: "auto" makes new UVs where the meshes' own cannot hold a lightmap.
        margin: The texels between the charts of a new unwrap. By default there are 4.
        options: Those of `render` that apply: see `BakeOptions`. `size` is the texture's.
    """
    table = check.instance("scene", scene, Scene).objects
    ids = []
    if objects is not None:
        listed = objects if isinstance(objects, Iterable) and not isinstance(objects, str) else [objects]
        ids = [table._find("objects", each).id for each in listed]
        if not ids:
            raise ValueError("objects is empty; leave it out to bake all of them")
    fields = {
        "objects": ids,
        "target": check.text("target", target),
        "unwrap": check.text("unwrap", unwrap),
        "margin": None if margin is None else check.whole("margin", margin),
    }
    with Meter("Baking", progress) as meter:
        job = new_job("bake", scene, None, adapter, weights, options, is_for_baking=True)
        baked = run(lambda task: job.bake(fields, task), meter.show)
        meter.show(1.0)
    return Baked(baked)
