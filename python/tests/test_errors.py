"""Bad input raises an ordinary exception that names the argument."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import FACES, FRONT, SQUARE, cards, render

import rayfront
from rayfront import Camera, Light, Material, Medium, RayCaster, Scene, Texture

NAN = float("nan")
CASES: list[tuple[Callable[[Any], Any], type[Exception], str]] = [
    (
        lambda s: s.add_mesh(SQUARE[:, :2], FACES),
        ValueError,
        r"vertices must have the shape \(\.\.\., 3\), not \(4, 2\)",
    ),
    (lambda s: s.add_mesh(SQUARE * (1, NAN, 1), FACES), ValueError, r"vertices\[0, 1\] is NaN"),
    (lambda s: s.add_mesh(SQUARE * 1j, FACES), TypeError, "vertices must hold real numbers"),
    (lambda s: s.add_mesh(SQUARE, FACES + 1), ValueError, r"faces\[1, 2\] is not the index"),
    (lambda s: s.add_mesh(SQUARE, FACES - 1), ValueError, r"faces\[0, 0\]"),
    (lambda s: s.add_mesh(SQUARE, FACES, uvs=np.zeros((3, 2))), ValueError, "uvs must have a row for each"),
    (lambda s: s.add_mesh(SQUARE, FACES, colours=[(255, 0, 0)] * 4), ValueError, "colours.*uint8"),
    (lambda s: s.add_sphere(1, transform=np.ones((4, 4))), ValueError, "transform must end in the row"),
    (lambda s: s.add_sphere(1, material="stel"), ValueError, "material: .*did you mean 'steel'"),
    (lambda s: s.add_sphere(1, material=99), ValueError, "material 99"),
    (lambda s: s.add_volume(), TypeError, "a volume needs a density"),
    (lambda s: s.add_volume(np.ones((4, 4))), ValueError, r"density must have the shape \(x, y, z\)"),
    (lambda s: s.add_volume(emission=[[[1, 1e300]]]), ValueError, r"emission: the voxel at \[0, 0, 1\] .* inf"),
    (lambda s: s.add_volume([[[1]]], bounds=[(0, 0, 0), (1, 0, 1)]), ValueError, r"bounds\[1\]\[1\] must be above"),
    (lambda s: s.add_volume([[[1]]], albedo=1, material=0), ValueError, "albedo cannot go with a material"),
    (lambda s: s.add_volume(np.ones((1, 1, 40000))), rayfront.LimitError, "1x1x40000 voxels"),
    (lambda s: s.add_curves([SQUARE, SQUARE[:1]], 1), ValueError, r"points\[1\] is a strand of fewer than 2"),
    (lambda s: s.add_curves([SQUARE, SQUARE[:3, :2]], 1), ValueError, r"points\[1\] has the shape \(3, 2\)"),
    (lambda s: s.add_curves(SQUARE, 1, counts=[2, 3]), ValueError, "counts add up to 5, and there are 4"),
    (lambda s: s.add_curves([SQUARE] * 2, [1, 2]), ValueError, r"radii has the shape \(2,\).*\(2, 1\)"),
    (lambda s: s.add_curves(SQUARE[:3], 1, basis="bezier"), ValueError, r"3 points, and not 3n \+ 1"),
    (lambda s: Material.hair(0.5, eumelanin=1), ValueError, "either a colour"),
    (lambda s: setattr(s.objects[0], "motion", np.ones((2, 4, 4))), ValueError, r"motion\[0\] must end in the row"),
    (lambda s: setattr(s.objects[0], "motion", np.ones((300, 3))), ValueError, "at most 256 steps"),
    (lambda s: setattr(s.objects[0], "vertex_motion", SQUARE[:3]), ValueError, r"vertex_motion must .*\(4, 3\)"),
    (lambda s: FRONT.with_motion(np.diag([2, 2, 2, 1])), ValueError, r"later\[0\] must only rotate"),
    (lambda s: s.objects["crad"], KeyError, "did you mean 'card'"),
    (lambda s: s.objects[0].set_vertices(SQUARE[:3]), ValueError, "vertices: the mesh has 4, not 3"),
    (lambda s: s.add_instance(cards().objects[0]), ValueError, "of: .* another scene"),
    (lambda s: s.add_material(Material(textures={"diffuse": Texture([[0]])})), ValueError, "textures: .*`base_colour`"),
    (lambda s: Camera.look_at((1, 1, 1), (1, 1, 1)), ValueError, "position to target"),
    (lambda s: Camera.from_opencv(FRONT.intrinsics().T, np.eye(4), (32, 32)), ValueError, "intrinsics must be"),
    (lambda s: Camera.from_opencv(np.eye(3), np.diag([2, 2, 2, 1]), (2, 2)), ValueError, "extrinsics must only rotate"),
    (lambda s: render(s, sp=4), TypeError, "'sp'; did you mean 'spp'"),
    (lambda s: render(s, spp=0), ValueError, "spp: it must be from 1"),
    (lambda s: render(s, size=(10**6, 10**6)), ValueError, "1000000"),
    (lambda s: render(s, denoise="nope"), ValueError, "denoise: .*`filter`"),
    (lambda s: render(s, "Side"), ValueError, "no camera 'Side'"),
    (lambda s: render(s, env="absent.hdr"), rayfront.FileError, r"absent\.hdr"),
    (lambda s: render(s, adapter="no such card"), rayfront.NoAdapterError, "no adapter matches"),
    (lambda s: render(s, denoise="neural", weights=__file__), ValueError, "weights: .*test_errors"),
    (lambda s: rayfront.bake(s, fov=3), TypeError, "'fov'"),  # type: ignore[call-arg]
    (lambda s: Scene.load("absent.glb"), FileNotFoundError, r"absent\.glb"),
    (lambda s: Scene.load(__file__), rayfront.FileError, r"test_errors\.py"),
    (lambda s: RayCaster(s).any_hits((0, 0, 0), [(1, 0, 0), (0, 0, 0)]), ValueError, r"directions\[1\] is zero"),
    (
        lambda s: RayCaster(s).any_hits(np.ones((2, 3)), np.ones((3, 3))),
        ValueError,
        r"origins \(2,\), directions \(3,\)",
    ),
    (lambda s: RayCaster(s).any_hits((0, 0, 0), (1, 0, 0), t_max=NAN), ValueError, "t_max is NaN"),
]


@pytest.mark.parametrize(("call", "kind", "message"), CASES, ids=[case[2] for case in CASES])
def test_the_message_names_what_is_wrong(
    scene: Scene, call: Callable[[Scene], Any], kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message):
        call(scene)


def test_a_damaged_file_is_named(tmp_path: Path) -> None:
    for name in ("cut.glb", "cut.usdc", "cut.fbx"):
        (tmp_path / name).write_bytes(b"PXR-USDC" + bytes(range(200)))
        with pytest.raises(rayfront.FileError, match=name):
            Scene.load(tmp_path / name)


JUNK: list[Any] = [
    None,
    "",
    "x\ud800",
    b"x",
    -1,
    0,
    2**70,
    1e300,
    NAN,
    1j,
    [],
    [[1], [2, 3]],
    {},
    object(),
    np.ones((2, 2, 2)),
]


@pytest.mark.filterwarnings("ignore")
def test_junk_in_any_argument_is_taken_or_refused_by_name(scene: Scene) -> None:
    caster, triple = RayCaster(scene), (0, 1, 2)
    calls: list[tuple[Callable[..., Any], dict[str, Any]]] = [
        (Scene().add_mesh, {"vertices": SQUARE, "faces": FACES}),
        (Scene().add_points, {"points": SQUARE, "radius": 1}),
        (Scene().add_box, {"size": 1}),
        (Scene().set_environment, {"source": 1}),
        (Material, {}),
        (Medium, {}),
        (Texture, {"image": [[0]]}),
        (Light, {}),
        (Camera, {}),
        (Camera.look_at, {"position": triple, "target": (0, 0, 0)}),
        (Camera.from_opencv, {"intrinsics": np.eye(3), "extrinsics": np.eye(4), "size": (2, 2)}),
        (caster.any_hits, {"origins": triple, "directions": triple}),
    ]
    for function, good in calls:
        for name in inspect.signature(function).parameters.keys() - {"fields"}:
            for junk in JUNK:
                try:
                    function(**{**good, name: junk})
                except (TypeError, ValueError) as error:
                    assert name in str(error), (function, name, junk)
                except FileNotFoundError as error:
                    assert error.filename == os.fsdecode(junk)


@pytest.mark.filterwarnings("ignore")
def test_junk_in_any_option_is_taken_or_refused_by_name(tmp_path: Path) -> None:
    (tmp_path / "empty.toml").write_text("version = 1")
    for name in rayfront.RenderOptions.__annotations__:
        for junk in JUNK:
            try:
                Scene.load(tmp_path / "empty.toml", **{name: junk})
            except (TypeError, ValueError) as error:
                assert name in str(error), (name, junk)
