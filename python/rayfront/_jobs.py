"""Starts the job behind a render or a bake."""

from collections.abc import Mapping

from . import _arguments as check
from . import _native, _work
from ._arguments import Path
from ._camera import Camera
from ._devices import adapter_choice
from ._keywords import EVERY, FOR_BAKING, flag_values
from ._scene import Scene


def new_job(
    function: str,
    scene: Scene,
    camera: Camera | str | int | None,
    adapter: int | str | None,
    weights: Path | None,
    options: Mapping[str, object],
    is_for_baking: bool = False,
) -> _native.Job:
    native, options = check.instance("scene", scene, Scene)._store.native, dict(options)
    if not isinstance(camera, Camera | None):
        if isinstance(camera, bool | float) or not (isinstance(camera, str) or hasattr(camera, "__index__")):
            raise TypeError(f"camera must be a Camera, a name or an index, not {type(camera).__name__}")
        camera, options["camera"] = None, camera
    elif camera is not None and options.get("size") is None:
        options["size"] = camera.size
    is_still = options.get("frames") is None and not options.get("turntable")
    if options.get("shutter") is not None and options.get("at") is None and is_still:
        # A shutter poses the scene again, which would otherwise be at the time that it was read with.
        options["at"] = scene._store.posed_at
    flags, choice = flag_values(function, options, FOR_BAKING if is_for_baking else EVERY), adapter_choice(adapter)
    folder = None if weights is None else check.existing_path("weights", weights)
    return _work.run(lambda task: _native.Job(native, camera, flags, (choice, folder), is_for_baking, task))
