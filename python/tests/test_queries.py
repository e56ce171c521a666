"""`RayCaster`, against shapes with closed forms."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import trimesh
from conftest import FACES, SQUARE
from numpy.testing import assert_allclose, assert_array_equal

import rayfront
from rayfront import MISS, RayCaster, Scene


@pytest.fixture(scope="module")
def cube() -> RayCaster:
    return RayCaster(Scene.from_trimesh(trimesh.creation.box((2, 2, 2))))


def test_a_hit_has_its_surface(scene: Scene) -> None:
    card = scene.add_mesh(SQUARE, FACES, uvs=SQUARE[:, :2] / 2 + 0.5, normals=[(0, 0.6, 0.8)] * 4, transform=(5, 0, 0))
    hits = RayCaster(scene).closest_hits([(4.5, 0.5, 4), (9, 9, 9)], (0, 0, -2))
    assert hits.t.tolist() == [2, np.inf] and hits.is_hit.tolist() == [True, False]
    ids = [hits.instance.tolist(), hits.primitive.tolist(), hits.material.tolist()]
    assert ids == [[card.id, MISS], [1, MISS], [card.material_ids[0], MISS]]
    assert_allclose(
        [hits.normal[0], hits.shading_normal[0], hits.point[0]], [(0, 0, 1), (0, 0.6, 0.8), (4.5, 0.5, 0)], atol=1e-3
    )
    assert_allclose([*hits.uv[0], hits.u[0], hits.v[0]], [0.25, 0.75, 0.25, 0.5], atol=1e-4)
    assert np.isnan(hits.point[1]).all()


def test_hits_are_counted_and_listed(cube: RayCaster) -> None:
    origins, ahead = [(0.1, 0.2, 3), (0.1, 0.2, 0), (5, 0, 3)], (0, 0, -1)
    assert cube.count_hits(origins, ahead).tolist() == [2, 1, 0]
    assert cube.any_hits(origins, ahead, t_max=[1.5, 1.5, np.inf]).tolist() == [False, True, False]
    assert cube.closest_hits(origins[0], ahead, t_min=2.5).t == 4
    lists = cube.all_hits(origins, ahead)
    assert [lists.t.tolist(), lists.ray.tolist(), lists.offsets.tolist()] == [[2, 4, 1], [0, 0, 1], [0, 2, 3, 3]]


def test_distances_match_the_formula_across_chunks(cube: RayCaster, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(rayfront._queries, "CHUNK", 77)
    points = np.random.default_rng(0).uniform(-2, 2, (10, 20, 3))
    outside = np.abs(points) - 1
    signed = np.linalg.norm(np.maximum(outside, 0), axis=-1) + np.minimum(outside.max(-1), 0)
    assert_allclose(cube.signed_distance(points), signed, atol=1e-5)
    assert_allclose(cube.distance(points), np.abs(signed), atol=1e-5)
    assert_array_equal(cube.contains(points), signed < 0)
    nearest = cube.closest_points(points)
    assert_allclose(nearest.point[signed > 0], np.clip(points, -1, 1)[signed > 0], atol=1e-5)
    assert (nearest.instance == 0).all() and nearest.primitive.max() == 11
    assert_array_equal(cube.all_hits(points, (0, 0, 1)).counts, cube.count_hits(points, (0, 0, 1)))


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a.astype(np.float16),
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.longdouble),
        lambda a: a.astype(np.int8),
        lambda a: a.astype(object),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, -1)[..., ::2],
        lambda a: a[::-1].copy()[::-1],
        np.ndarray.tolist,
    ],
)
def test_any_dtype_and_stride_is_taken(cube: RayCaster, form: Callable[[Any], Any]) -> None:
    origins = np.arange(2.0, 26).reshape(2, 3, 4, 1) * (0, 0, 1)
    assert_array_equal(cube.closest_hits(form(origins), form(-origins / origins[..., 2:])).t, origins[..., 2] - 1)
    assert_allclose(cube.distance(form(origins)), origins[..., 2] - 1, 1e-6)


def test_no_rays_one_ray_and_no_scene(cube: RayCaster) -> None:
    assert cube.closest_hits(np.zeros((4, 0, 3)), (1, 0, 0)).normal.shape == (4, 0, 3)
    assert cube.all_hits([], (1, 0, 0)).offsets.tolist() == [0] and cube.closest_points([]).point.shape == (0, 3)
    assert cube.signed_distance((0, 0, 0)).shape == cube.closest_points((0, 0, 0)).u.shape == ()
    empty = RayCaster(Scene())
    assert not empty.any_hits((0, 0, 0), (1, 0, 0)) and empty.distance((0, 0, 0)) == np.inf


def test_a_caster_follows_edits(scene: Scene) -> None:
    caster = RayCaster(scene)

    def depth() -> float:
        return float(caster.closest_hits((0.7, 0.6, 4), (0, 0, -1)).t)

    assert depth() == 3
    scene.objects["red"].visible = False
    assert depth() == 4
    scene.objects["card"].set_vertices(SQUARE - (0, 0, 2))
    assert depth() == 6
