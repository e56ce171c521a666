"""Pictures, and the light along single rays."""

import pathlib
from collections.abc import Iterator
from typing import Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _native
from ._arguments import Floats, Path
from ._camera import Camera
from ._devices import adapter_choice
from ._image import Image
from ._jobs import new_job
from ._options import BakeOptions, ImageOptions, RenderOptions
from ._scene import Scene
from ._work import Meter, Progress, run


@overload
def render(  # type: ignore[overload-overlap]
    scene: Scene,
    /,
    camera: Literal["all"],
    *,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Unpack[RenderOptions],
) -> list[Image]: ...


@overload
def render(
    scene: Scene,
    /,
    camera: Camera | str | int | None = None,
    *,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Unpack[ImageOptions],
) -> Image: ...


@overload
def render(
    scene: Scene,
    /,
    camera: Camera | str | int | None = None,
    *,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Unpack[RenderOptions],
) -> list[Image]: ...


def render(
    scene: Scene,
    /,
    camera: Camera | str | int | None = None,
    *,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Any,
) -> Image | list[Image]:
    """Renders a picture, as `rayfront render` does. Several views, all cameras or a sequence give a list of them.

    Args:
        camera: A `Camera`, or the name or index of one of the scene's. By default it is the scene's first, or else a
            view that frames the scene.
        progress: True for a bar, False for none, or a function that gets the share that is done. By default, long
            work gets a bar in a terminal or a notebook.
        adapter: An index in `adapters()`, or a part of a name.
        weights: The neural denoiser's, if they are not those of `rayfront download-weights`.
        options: The command's flags, with underscores: `size=(640, 480)`, `spp=64`, `layers=True` and so on. See
            `RenderOptions`.
    """
    meter, job = Meter("Rendering", progress), new_job("render", scene, camera, adapter, weights, options)
    images = list(_frames(job, meter, adapter))
    return images[0] if job.frames is None else images


def render_frames(
    scene: Scene,
    /,
    camera: Camera | str | int | None = None,
    *,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Unpack[RenderOptions],
) -> Iterator[Image]:
    """As `render`, but renders each image only when it is asked for. Later edits to the scene do not reach them."""
    meter = Meter("Rendering", progress)
    return _frames(new_job("render_frames", scene, camera, adapter, weights, options), meter, adapter)


def _frames(job: _native.Job, meter: Meter, adapter: int | str | None) -> Iterator[Image]:
    first, last = job.frames or (1, 1)

    def frame(number: int) -> Image:
        def show(done: float) -> None:
            meter.show((number - first + done) / (last - first + 1))

        image = Image(run(lambda task: job.render(number, task), show), adapter_choice(adapter))
        show(1.0)
        return image

    with meter:
        yield from map(frame, range(first, last + 1))


def render_to_file(
    scene: Scene,
    /,
    path: Path,
    camera: Camera | str | int | None = None,
    *,
    checkpoint: Path | None = None,
    checkpoint_every: float = 60,
    progress: Progress = None,
    adapter: int | str | None = None,
    weights: Path | None = None,
    **options: Unpack[RenderOptions],
) -> list[pathlib.Path]:
    """Renders straight to an image, to numbered images or to a video, and returns the files.

    A frame whose file is already finished is skipped. With a `checkpoint`, the samples are saved every
    `checkpoint_every` seconds and on Ctrl-C, and the same call goes on from them.
    """
    path, period = check.path("path", path), check.positive("checkpoint_every", checkpoint_every)
    saving = None if checkpoint is None else (check.path("checkpoint", checkpoint), period)
    with Meter("Rendering", progress) as meter:
        job = new_job("render_to_file", scene, camera, adapter, weights, options)
        first, last = job.frames or (1, 1)

        def write(task: _native.Task) -> list[pathlib.Path]:
            job.write(path, saving, task)
            return task.files()

        files = run(write, lambda done: meter.show(min(done / (last - first + 1), 1.0)))
        meter.show(1.0)
    return files


def radiance(
    scene: Scene,
    /,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    progress: Progress = None,
    adapter: int | str | None = None,
    **options: Unpack[BakeOptions],
) -> Floats:
    """The light that arrives at each origin from its direction, as the mean of `spp` paths.

    `origins` and `directions` have the shape (..., 3) and broadcast together, and the result has their shape.
    """
    starts, ways = check.vectors("origins", origins, 3), check.ray_directions(directions)
    shape = (*check.broadcast(origins=starts.shape[:-1], directions=ways.shape[:-1]), 3)
    with Meter("Tracing", progress) as meter:
        job = new_job("radiance", scene, None, adapter, None, options, is_for_baking=True)
        if 0 in shape:
            return np.zeros(shape, np.float32)
        rays = [np.broadcast_to(array, shape).tobytes() for array in (starts, ways)]
        result = run(lambda task: job.radiance(rays[0], rays[1], task), meter.show)
        meter.show(1.0)
    return check.floats(result, *shape)
