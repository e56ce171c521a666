"""Curves from arrays, and hair."""

from typing import Any

import numpy as np
from conftest import render
from numpy.testing import assert_allclose, assert_array_equal

from rayfront import Fibre, Material, RayCaster, Scene

# Three level strands along x, at the heights -1, 0 and 1.
STRANDS = np.stack(np.broadcast_arrays(np.linspace(-1.5, 1.5, 4), np.arange(-1.0, 2)[:, None], 0), -1)


def test_every_form_of_strands_gives_rays_the_same_tubes() -> None:
    radii, ragged = np.array([0.1, 0.2, 0.3]), [STRANDS[0], STRANDS[1, ::3], STRANDS[2]]
    forms: list[tuple[Any, Any, dict[str, Any], list[int]]] = [
        (STRANDS, radii[:, None], {}, [1, 4, 7]),
        (STRANDS.tolist(), np.repeat(radii, 4).reshape(3, 4), {"basis": "bezier"}, [0, 1, 2]),
        (STRANDS.reshape(-1, 3), np.repeat(radii, 4), {"counts": [4, 4, 4], "basis": "b-spline"}, [1, 4, 7]),
        (ragged, [[0.1] * 4, [0.2] * 2, [0.3] * 4], {"basis": "linear"}, [1, 3, 5]),
    ]
    scene = Scene()
    caster = RayCaster(scene)
    for points, widths, keywords, segments in forms:
        curves = scene.add_curves(points, widths, **keywords)
        hits = caster.closest_hits([(0.1, y, 4) for y in (-1, 0, 1, 0.5)], (0, 0, -1))
        assert_allclose(hits.t, [*(4 - radii), np.inf], atol=2e-3)
        assert_array_equal(hits.primitive[:3], segments)
        assert_array_equal(curves.vertices[curves.segments[segments]][..., 1], [(-1, -1), (0, 0), (1, 1)])
        curves.remove()


def test_strands_show_their_colours_and_have_flow() -> None:
    scene = Scene()
    scene.set_environment(1)
    curves = scene.add_curves(STRANDS, [0.3] * 4, colours=np.eye(3, dtype=np.uint8)[:, None] * 255)
    image = render(scene)
    assert_array_equal(image.albedo[[24, 16, 8], 16].argmax(-1), [0, 1, 2])
    # Stretching along x moves each point by its own x.
    curves.set_vertices(STRANDS * (2, 1, 1))
    assert_allclose(image.flow_to(scene)[16, [8, 20]], [(-7.5, 0), (4.5, 0)], atol=0.1)


def test_hair_keeps_its_fields_in_a_scene() -> None:
    # Chiang's fit at a radial roughness of 0 is exp(-5.969 sqrt(absorption)).
    absorption = 0.5 * np.array([0.419, 0.697, 1.37]) + 2 * np.array([0.187, 0.4, 1.05])
    red = Material.hair(eumelanin=0.5, pheomelanin=2, radial_roughness=0, tilt=3, roughness=0.25)
    assert_allclose(red.base_colour, np.exp(-5.969 * np.sqrt(absorption)), rtol=1e-4)
    kept = Scene().add_curves(STRANDS[0], 0.1, material=red).material
    assert kept.fibre is not None and kept.roughness == 0.25
    assert_allclose([kept.fibre.radial_roughness, kept.fibre.tilt, kept.ior], [0, 3, 1.55], rtol=1e-6)
    assert Material.hair().base_colour == Fibre().colour_of_melanin(1.3)
