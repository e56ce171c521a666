"""OpenCV's matrices, and optical flow."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import FRONT, QUICK, SQUARE, render, sliding_card
from numpy.testing import assert_allclose, assert_array_equal

import rayfront
from rayfront import Camera, RayCaster, Scene

K = np.array([(45.0, 3.0, 17.25), (0, 38.0, 14.5), (0, 0, 1)])
EXTRINSICS = Camera.look_at((1, 0.5, 4), (0, 0, 0), up=(0.2, 1, 0)).extrinsics


def test_opencvs_matrices_go_there_and_back() -> None:
    camera = Camera.from_opencv(K, EXTRINSICS[:3], (40, 30))
    assert_allclose(camera.intrinsics(), K, 1e-6)
    assert_allclose(camera.extrinsics, EXTRINSICS, atol=1e-12)
    assert_allclose(Camera.from_pose(camera.pose).pose, camera.pose, atol=1e-12)
    assert_allclose(FRONT.extrinsics, [(1, 0, 0, 0), (0, -1, 0, 0), (0, 0, -1, 4), (0, 0, 0, 1)], atol=1e-12)
    assert_allclose(FRONT.intrinsics(), [(32, 0, 15.5), (0, 32, 15.5), (0, 0, 1)])


def test_a_calibrated_camera_renders_what_opencvs_formula_says(scene: Scene) -> None:
    image = render(scene, Camera.from_opencv(K, EXTRINSICS, (40, 30)))
    rows, columns = np.nonzero(image.mask("card"))
    in_camera = np.linalg.solve(K, np.stack([columns, rows, np.ones_like(rows)])) * image.depth[rows, columns]
    x, y, z = EXTRINSICS[:3, :3].T @ (in_camera - EXTRINSICS[:3, 3:])
    assert np.abs(z).max() < 1e-4
    assert_allclose([x.min(), x.max(), y.min(), y.max()], [-1, 1, -1, 1], atol=0.04)


@pytest.mark.parametrize(
    "fields",
    [
        {"two_point": True},
        {"projection": "orthographic", "height": 3, "shift": (0.1, 0.2)},
        {"projection": "equirectangular"},
    ],
)
def test_a_cameras_rays_are_those_of_its_picture(scene: Scene, fields: dict[str, Any]) -> None:
    camera = Camera.look_at((0.6, 0.9, 2.1), (0, 0, 0), size=(48, 24), **fields)
    image, hits = render(scene, camera), RayCaster(scene).closest_hits(*camera.rays())
    assert_array_equal(hits.instance.astype(np.int32), image.ids)
    assert_allclose(hits.t, image.depth, 1e-4)
    assert hits.is_hit.sum() > 20
    assert_allclose(camera.project(hits.point[hits.is_hit]), np.argwhere(hits.is_hit)[:, ::-1], atol=1e-3)


def test_flow_follows_the_camera(scene: Scene) -> None:
    image = render(scene)
    flow = image.flow_to(FRONT.replace(position=(0.5, -0.25, 4)))
    assert_allclose([flow[0, 0], flow[20, 12], flow[8, 24]], [(0, 0), (-4, -2), (-16 / 3, -8 / 3)], atol=1e-4)
    assert np.isnan(image.flow_to(FRONT.replace(position=(0, 0, -1)))[20, 12]).all()


def test_flow_follows_objects_that_move_deform_and_go(scene: Scene) -> None:
    before = render(scene)
    scene.objects["red"].transform = (0, 0.75, 1)
    scene.objects["card"].set_vertices(SQUARE * (1.5, 1, 1))
    after = render(scene)
    flow = before.flow_to(after)
    assert_allclose([flow[8, 24], flow[20, 12], flow[0, 0]], [(-8, 0), (-1.75, 0), (0, 0)], atol=1e-3)
    assert_array_equal(before.flow_to(scene), flow)
    assert_allclose(after.flow_to(before)[8, 16], (8, 0), atol=1e-3)
    del scene.objects["red"]
    assert_array_equal(np.isnan(before.flow_to(scene)[..., 0]), before.mask("red"))


def test_an_animation_is_posed_for_frames_flow_and_queries(tmp_path: Path) -> None:
    scene = Scene.load(sliding_card(tmp_path), env=1)
    first, second = rayfront.render(scene, FRONT, frames=2, fps=4, **QUICK)
    assert_allclose(first.flow_to(second)[16, 16], (2, 0), atol=1e-3)
    assert_array_equal(render(scene, at=0.25).ids, second.ids)
    scene.pose(scene.duration or 0)
    assert RayCaster(scene).closest_hits((1.9, 0, 1), (0, 0, -1)).t == 1
