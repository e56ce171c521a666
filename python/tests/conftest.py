"""Each kind of scene needs shaders of its own, which take seconds to compile. So most tests share one kind."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import rayfront
from rayfront import Camera, Material, Scene

ROOT = Path(__file__).resolve().parents[2]
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
FACES = np.array([(0, 1, 2), (0, 2, 3)])
FRONT = Camera.look_at((0, 0, 4), (0, 0, 0), fov=float(np.degrees(2 * np.arctan(0.5))), size=(32, 32))
"""It sees from -2 to 2 at z = 0, where a metre is 8 pixels."""
QUICK: dict[str, Any] = {"spp": 4, "layers": True, "denoise": "off", "filter": "box", "max_bounces": 2}

Python = Callable[..., subprocess.CompletedProcess[str]]


def cards() -> Scene:
    """A grey card at z = 0, and a small red one at z = 1 before its top right corner, under a white sky."""
    scene = Scene()
    scene.add_mesh(SQUARE, FACES, material=Material.matte(0.5), name="card")
    scene.add_mesh(SQUARE / 4, FACES, material=Material.matte((0.8, 0, 0)), transform=(0.75, 0.75, 1), name="red")
    scene.set_environment(1)
    return scene


def render(scene: Scene, camera: Camera | str | None = FRONT, **options: Any) -> rayfront.Image:
    image: rayfront.Image = rayfront.render(scene, camera, **{**QUICK, **options})
    return image


@pytest.fixture
def scene() -> Scene:
    return cards()


@pytest.fixture
def python(tmp_path: Path) -> Python:
    """Runs another interpreter, which can import this file."""

    def run(*words: object, **variables: str) -> subprocess.CompletedProcess[str]:
        path = os.pathsep.join([str(Path(rayfront.__file__).parents[1]), str(Path(__file__).parent), *sys.path])
        environment = {**os.environ, "PYTHONPATH": path, **variables}
        command = [sys.executable, *map(str, words)]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300, check=False
        )

    return run
