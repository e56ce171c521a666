"""`bake`."""

from pathlib import Path

import numpy as np
import pytest
from conftest import FACES, SQUARE
from numpy.testing import assert_allclose

import rayfront
from rayfront import Light, Material, Scene


def test_a_lamps_falloff_is_baked_into_a_map_and_into_vertices(tmp_path: Path) -> None:
    scene = Scene()
    floor = scene.add_mesh(SQUARE * 2, FACES, uvs=SQUARE[:, :2] / 2 + 0.5, material=Material.matte(0.3), name="floor")
    scene.add_light(Light.point((-1, -1, 1), np.pi))
    baked = rayfront.bake(scene, "floor", size=(32, 16), spp=16, denoise="off")
    y, x = np.meshgrid((np.arange(16) + 0.5) / 4 - 1, (np.arange(32) + 0.5) / 8 - 1, indexing="ij")
    assert baked.rgb is not None and not baked.is_unwrapped and not baked.colours
    assert_allclose(baked.rgb[..., 1], (1 + x * x + y * y) ** -1.5, atol=0.03)
    assert_allclose(baked.uvs[floor.id], (SQUARE[:, :2] / 2 + 0.5)[FACES], atol=1e-6)
    assert (baked._repr_png_() or b"").startswith(b"\x89PNG")
    baked.save(tmp_path / "floor.glb")
    assert_allclose(Scene.load(tmp_path / "floor.glb").bounds, scene.bounds)  # type: ignore[arg-type]

    colours = rayfront.bake(scene, [floor], target="vertices", spp=64).colours[floor.id]
    assert colours.shape == (4, 3) and colours[0, 0] > 2 * colours[1, 0] > 2 * colours[2, 0] > 0
    scene.add_plane(transform=(0, -9, 0))
    with pytest.warns(rayfront.RenderWarning) as warnings:
        rayfront.bake(scene, size=(8, 8), spp=1, denoise="off").save(tmp_path / "more.glb")
    assert ["not baked" in str(warnings[0].message), "more.glb" in str(warnings[1].message)] == [True, True]
    with pytest.raises(ValueError, match="target must be one of 'texture', 'vertices'"):
        rayfront.bake(scene, target="faces")  # type: ignore[arg-type]
