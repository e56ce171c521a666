"""Each kind of scene needs shaders of its own, which take seconds to compile. So most tests share one kind."""

import json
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


def sliding_card(folder: Path) -> Path:
    """Writes a model whose card slides a metre to the right in a second."""
    arrays = [SQUARE[FACES], [0, 1], [(0, 0, 0), (1, 0, 0)]]
    (folder / "data.bin").write_bytes(b"".join(np.asarray(array, np.float32).tobytes() for array in arrays))
    layout = [(0, 6, "VEC3"), (72, 2, "SCALAR"), (80, 2, "VEC3")]
    gltf = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data.bin", "byteLength": 104}],
        "bufferViews": [{"buffer": 0, "byteLength": 104}],
        "accessors": [
            {"bufferView": 0, "byteOffset": at, "count": n, "type": kind, "componentType": 5126}
            for at, n, kind in layout
        ],
        "materials": [
            {
                "doubleSided": True,
                "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
                "pbrMetallicRoughness": {"metallicFactor": 0},
            }
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "nodes": [{"mesh": 0}, {"mesh": 0, "translation": [0, 0, -9]}],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [
            {
                "samplers": [{"input": 1, "output": 2}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
        ],
    }
    (folder / "slide.gltf").write_text(json.dumps(gltf))
    return folder / "slide.gltf"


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
