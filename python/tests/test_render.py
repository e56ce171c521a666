"""Pictures, their layers, and the options."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import pytest
from conftest import FACES, FRONT, QUICK, SQUARE, Python, render
from numpy.testing import assert_allclose, assert_array_equal

import rayfront
from rayfront import Camera, Scene

OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in SQUARE) + "f 1 2 3\nf 1 3 4\n"
SCENE_FILE = """version = 1
render = { size = [20, 12], spp = 3, layers = true, max_bounces = 2 }
environment = { colour = [1, 0.5, 0.25] }
camera = [{ name = "Near", position = [0, 0, 3], look_at = [0, 0, 0] }, { position = [1, 1, 6], look_at = [0, 0, 0] }]
model = [{ file = "card.obj" }, { file = "card.obj", position = [1, 0, -1] }]
"""


@pytest.fixture
def scene_file(tmp_path: Path) -> Path:
    (tmp_path / "card.obj").write_text(OBJ)
    (tmp_path / "scene.toml").write_text(SCENE_FILE)
    return tmp_path / "scene.toml"


def exr_contents(path: Path) -> tuple[set[bytes], bytes]:
    """The attributes, which are in no fixed order, and the pixels."""
    rest, attributes = path.read_bytes()[8:], set()
    while rest[0]:
        start = rest.index(0, rest.index(0) + 1) + 5
        end = start + int.from_bytes(rest[start - 4 : start], "little")
        attributes.add(rest[:end])
        rest = rest[end:]
    return attributes, rest


def test_layers_hold_the_known_values(scene: Scene) -> None:
    image = render(scene, spp=64)
    sky, card, red = (0, 0), (20, 12), (8, 24)
    assert image.rgb.dtype == np.float32 and image.rgb.shape == (32, 32, 3) and image.samples == 64
    assert [image.ids[at] for at in (sky, card, red)] == [-1, 0, 1]
    assert image.names == {0: "card", 1: "red"}
    assert_allclose([image.depth[at] for at in (sky, card, red)], [np.inf, 4, 3], 1e-5)
    assert_allclose([image.rgb[sky], image.rgb[card]], [[1.0] * 3, [0.5] * 3], 0.05)
    assert_allclose(
        [image.albedo[red], image.normals[card], image.normals[sky]],
        np.array([(0.8, 0, 0), (0, 0, 1), (0, 0, 0)]),
        atol=0.01,
    )
    assert_allclose(image.positions[card], (-3.5 / 8, -4.5 / 8, 0), atol=1e-5)
    assert_array_equal(image.mask("red"), image.ids == 1)
    assert_array_equal(image.mask(scene.objects[0], 1), image.ids >= 0)
    assert (image.alpha == 1).all()


def test_alpha_a_background_and_a_region(scene: Scene) -> None:
    clear = render(scene, transparent=True)
    assert (clear.alpha[0, 0], clear.alpha[16, 16], clear.rgb[0, 0, 0]) == (0, 1, 0)
    assert clear.srgb().shape == (32, 32, 4)
    backed = render(scene, background=(0, 1, 0))
    assert backed.rgb[0, 0].tolist() == [0, 1, 0] and backed.srgb()[0, 0].tolist() == [0, 255, 0]
    whole, part = render(scene), render(scene, region=(8, 4, 20, 10))
    assert_array_equal(part.rgb, whole.rgb[4:14, 8:28])
    assert_array_equal(part.positions, whole.positions[4:14, 8:28])


def test_a_file_gives_the_bits_of_the_command(scene_file: Path, python: Python) -> None:
    scene, folder = Scene.load(scene_file), scene_file.parent
    cases: list[tuple[str, dict[str, Any]]] = [
        ("", {}),
        ("--camera 1 --fov 20 --seed 3 --env-strength 2", {"camera": 1, "fov": 20, "seed": 3, "env_strength": 2}),
        ("--view top --up z --colour #ff8000", {"view": "top", "up": "z", "colour": "#ff8000"}),
    ]
    for flags, options in cases:
        command = python("-m", "rayfront", "render", scene_file, "-o", "command.exr", *flags.split())
        assert command.returncode == 0, command.stderr
        rayfront.render(scene, **options).save(folder / "python.exr")
        assert exr_contents(folder / "python.exr") == exr_contents(folder / "command.exr"), flags


def test_a_scenes_own_camera_can_be_given_back(scene_file: Path) -> None:
    scene = Scene.load(scene_file)
    assert [camera.name for camera in scene.cameras] == ["Near", ""]
    assert_array_equal(rayfront.render(scene, scene.cameras[1]).rgb, rayfront.render(scene, 1).rgb)


def test_camera_and_lighting_options_reach_a_scene_from_code(scene: Scene) -> None:
    aimed = render(scene, None, size=(32, 32), look_from=np.array([0, 0, 4]), look_at=(0, 0, 0), fov=FRONT.fov)
    assert_array_equal(aimed.ids, render(scene).ids)
    assert render(scene, fov=10).mask("card").all()
    assert render(scene, env=(0, 0, 2)).rgb[0, 0].tolist() == [0, 0, 2]
    assert render(scene, env_strength=3).rgb[0, 0].tolist() == [3, 3, 3]
    assert_allclose(render(scene, colour=(0, 0, 1)).albedo[20, 12], (0, 0, 1), atol=0.01)
    assert_allclose(render(scene).albedo[20, 12], 0.5, atol=0.01)
    with pytest.raises(ValueError, match="`up` applies as a file is read"):
        render(scene, up="z")
    with pytest.raises(ValueError, match="`view`"):
        render(scene, view="top")


def test_several_views_and_frames_are_a_list(scene: Scene, tmp_path: Path) -> None:
    options = {**QUICK, "size": (16, 16)}
    front, back = rayfront.render(scene, view=["front", "back"], **options)
    assert front.camera.name == "front" and front.normals[8, 8, 2] > 0 > back.camera.position[2]
    frames = list(rayfront.render_frames(scene, FRONT, turntable=True, frames=4, frame=range(2, 4), **options))
    assert_allclose([np.sign(np.round(frame.camera.position[0])) for frame in frames], [1, 0])
    scene.cameras = [FRONT, FRONT.replace(position=(0, 0, 8))]
    assert [image.depth[8, 7] for image in rayfront.render(scene, "all", **options)] == pytest.approx([4, 8])

    with pytest.warns(rayfront.RenderWarning, match="only an .exr file can hold the layers"):
        files = rayfront.render_to_file(scene, tmp_path / "turn.png", turntable=True, frames=2, **options)
    assert [file.name for file in files] == ["turn_0001.png", "turn_0002.png"] and all(map(Path.exists, files))


def test_saved_pictures_and_the_notebooks_are_srgb(scene: Scene, tmp_path: Path) -> None:
    image = render(scene, exposure=0, tone="linear")
    assert image.srgb()[0, 0].tolist() == [255] * 3 and image.srgb(exposure=-1)[0, 0] == pytest.approx([188] * 3, abs=1)
    assert_array_equal(PIL.Image.open(io.BytesIO(image._repr_png_())), image.srgb())
    for extension, tolerance in [("png", 0), ("jpg", 4), ("webp", 0)]:
        image.save(tmp_path / f"a.{extension}", quality=100)
        with PIL.Image.open(tmp_path / f"a.{extension}") as saved:
            assert np.abs(np.asarray(saved.convert("RGB"), int) - image.srgb()).mean() <= tolerance
    with pytest.raises(rayfront.FileError, match=r"a\.bmp"):
        image.save(tmp_path / "a.bmp")


def test_an_option_without_effect_warns_at_the_caller(scene: Scene) -> None:
    with pytest.warns(rayfront.RenderWarning, match="`edge_width` has no effect, because it needs `edges`") as caught:
        render(scene, edge_width=2)
    assert caught[0].filename.endswith("conftest.py")


def test_radiance_along_rays(scene: Scene) -> None:
    light = rayfront.radiance(scene, (-0.5, -0.5, 4), [[(0, 0, -1), (0, 0, 1)]], spp=256, max_bounces=2)
    assert light.shape == (1, 2, 3)
    assert_allclose(light[0], [[0.5] * 3, [1.0] * 3], 0.05)
    assert rayfront.radiance(scene, (0, 0, 0), np.zeros((0, 3))).shape == (0, 3)


def test_the_progress_function_sees_the_work_through(scene: Scene, capsys: pytest.CaptureFixture[str]) -> None:
    shares: list[float] = []
    rayfront.render(
        scene,
        Camera.look_at((0, 0, 4), (0, 0, 0), size=(8, 8)),
        progress=shares.append,
        turntable=True,
        frames=2,
        **QUICK,
    )
    assert shares == sorted(shares) and 0.5 in shares and shares[-1] == 1
    assert not capsys.readouterr().err
    render(scene, progress=True)
    assert "Rendering: 100%" in capsys.readouterr().err


def test_a_lamp_alone_lights_a_scene_from_code() -> None:
    scene = Scene()
    scene.add_mesh(SQUARE * 9, FACES, material=rayfront.Material.matte(0.5))
    lamp = scene.add_light(rayfront.Light.point((1 / 16, -1 / 16, 2), 4 * np.pi))
    assert_allclose(render(scene).rgb[16, 16], 0.5, 0.01)
    scene.lights[lamp] = scene.lights[lamp].replace(intensity=(8 * np.pi, 0, 0))
    assert_allclose(render(scene).rgb[16, 16], (1, 0, 0), 0.01)
