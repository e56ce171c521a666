"""Volumes from arrays."""

import numpy as np
from conftest import FRONT, render
from numpy.testing import assert_allclose
from numpy.typing import NDArray

import rayfront
from rayfront import GridMedium, Material, Scene

SIDE = FRONT.replace(projection="orthographic", height=4)


def test_a_grid_absorbs_by_beer_and_lambert_and_follows_its_material() -> None:
    # A slab 2 m deep, whose left half is twice as dense, and whose top is empty. It is stored as [z, y, x].
    density = np.ones((5, 8, 16), np.int16).T
    density[:8] = 2
    density[:, 6:] = 0
    scene = Scene()
    scene.set_environment(1)
    smoke = scene.add_volume(density, bounds=[(-2, -2, -1), (2, 2, 1)], density_scale=0.25, albedo=0)

    def seen() -> list[float]:
        rgb: NDArray[np.float32] = render(scene, SIDE, spp=64).rgb
        return [float(part.mean()) for part in (rgb[12:28, 2:14], rgb[12:28, 18:30], rgb[:4])]

    assert_allclose(seen(), np.exp([-1, -0.5, 0]), atol=0.015)
    assert smoke.material.grid_medium == GridMedium(density_scale=(0.25,) * 3, albedo=0)
    smoke.material = Material.smoke(density_scale=0.5, albedo=0)
    assert_allclose(seen(), np.exp([-2, -1, 0]), atol=0.015)


def test_an_emission_grid_adds_radiance_for_each_metre() -> None:
    scene = Scene()
    scene.set_environment(0)
    scene.add_volume(emission=np.full((4, 4, 2), 3.0), voxel_size=1, emission_scale=(1, 0.5, 0))
    assert_allclose(render(scene, SIDE, spp=16).rgb[8:24, 8:24].mean((0, 1)), (6, 3, 0), rtol=0.03, atol=1e-6)
    assert not rayfront.RayCaster(scene).any_hits((0, 0, 4), (0, 0, -1))


def test_the_voxels_fill_their_box() -> None:
    """A value fades out half a voxel beyond the box."""
    scene, ones = Scene(), np.ones((10, 5, 2), np.float32)
    far = np.array([(0, 0, 0), (10, 5, 2)]) + 5e6
    for volume, corners in [
        (scene.add_volume(ones), np.outer([-1, 1], [0.55, 0.3, 0.15])),
        (scene.add_volume(ones, voxel_size=(1, 2, 4), transform=(1, 0, 0)), [(-4.5, -6, -6), (6.5, 6, 6)]),
        (scene.add_volume(ones, temperature=np.ones((2, 1, 1))), np.outer([-1, 1], [0.75, 0.5, 0.2])),
        (scene.add_volume(ones, bounds=far), far + [[-0.5], [0.5]]),
    ]:
        assert volume.bounds is not None and not len(volume.vertices)
        assert_allclose(volume.bounds, np.array(corners), rtol=0, atol=1e-6)
    assert_allclose(volume.transform, np.eye(4), atol=1e-6)
