"""Motion blur. A bar 1 m wide that slides by 2 m covers each point in the middle of its way for half the time."""

from pathlib import Path
from typing import Any

import numpy as np
from conftest import FACES, FRONT, SQUARE, render, sliding_card
from numpy.testing import assert_allclose, assert_array_equal

from rayfront import Camera, Material, Scene

BAR = SQUARE * (0.5, 3, 1)


def coverage(scene: Scene, camera: Camera = FRONT, **options: Any) -> Any:
    """The share of the time for which something half as bright hides the sky, in each column."""
    return 2 - 2 * render(scene, camera, spp=32, **options).rgb.mean((0, 2))


def expected(left: float, width: float, way: float) -> Any:
    x = (np.arange(32) - 15.5) / 8 - left
    return (np.clip(x, 0, way) - np.clip(x - width, 0, way)) / way


def test_objects_vertices_and_cameras_blur_alike() -> None:
    scene, blurred = Scene(), expected(-1.5, 1, 2)
    scene.set_environment(1)
    bar = scene.add_mesh(BAR, FACES, material=Material.matte(0.5), transform=(-1, 0, 0))
    bar.motion = [(0, 0, 0), (1, 0, 0)]
    assert_allclose(coverage(scene), blurred, atol=0.04)
    bar.motion = None
    bar.vertex_motion = BAR + (2, 0, 0)
    assert_allclose(coverage(scene), blurred, atol=0.04)
    bar.vertex_motion = None
    assert_allclose(coverage(scene, FRONT.with_motion(FRONT.replace(position=(-2, 0, 4)))), blurred, atol=0.04)
    assert_allclose(coverage(scene), expected(-1.5, 1, 1e-6), atol=0.04)


def test_a_shutter_blurs_an_animation_from_its_pose(tmp_path: Path) -> None:
    scene = Scene.load(sliding_card(tmp_path), env=1)
    scene.objects[0].material = Material.matte(0.5)
    scene.pose(0.25, shutter=0.5)
    assert_allclose(scene.objects[0].motion[-1, :3, 3], (0.75, 0, 0), atol=1e-6)
    posed = coverage(scene)
    # The card is half as high as the picture.
    assert_allclose(2 * posed, expected(-0.75, 2, 0.5), atol=0.05)
    scene.pose(0.25)
    assert scene.objects[0].motion.shape == (0, 4, 4)
    assert_array_equal(coverage(scene, shutter="1/2"), posed)


def test_motions_are_given_in_the_world_and_go_along_with_their_owner() -> None:
    scene, far = Scene(), np.array([5e6, 0, 0])
    first, later = (Camera.look_at(eye, (0, 0, 0)) for eye in [(1, 2, 3), (3, 2, 1)])
    bar = scene.add_mesh(BAR + far, FACES, transform=first.pose)
    bar.motion = later.pose
    bar.vertex_motion = [BAR + far + step for step in (1, 2)]
    assert_allclose(bar.motion, [later.pose], atol=1e-6)
    assert_allclose(bar.vertex_motion[1], BAR + far + 2, rtol=0, atol=1e-6)
    bar.transform = np.eye(4)
    assert_allclose(bar.motion, [np.linalg.inv(first.pose) @ later.pose], atol=1e-6)
    bar.set_vertices(BAR + far)
    assert bar.vertex_motion.shape == (0, 4, 3)

    scene.add_camera(first.with_motion(later, first.pose))
    assert_allclose(scene.cameras[0].motion, [later.pose, first.pose], atol=1e-9)
    assert scene.cameras[0].with_motion().motion.shape == (0, 4, 4)
