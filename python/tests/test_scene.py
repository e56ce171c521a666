"""Building and editing scenes."""

import dataclasses
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import trimesh
from conftest import FACES, ROOT, SQUARE, cards, render
from numpy.testing import assert_allclose, assert_array_equal

from rayfront import Light, Material, Medium, RayCaster, Scene, Texture, Visibility

TEXELS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)
UVS = SQUARE[:, :2] * (0.5, -0.5) + 0.5


def test_edits_give_the_picture_of_a_new_scene(scene: Scene) -> None:
    render(scene)
    scene.objects["red"].transform = (-0.75, 0.75, 1)
    scene.objects["card"].material = Material.matte((0, 0.5, 0))
    extra = scene.add_instance("red", (0, -0.5, 1), name="extra")
    assert render(scene).names == {0: "card", 1: "red", 2: "extra"}
    extra.remove()

    fresh = Scene()
    fresh.add_mesh(SQUARE, FACES, material=Material.matte((0, 0.5, 0)))
    fresh.add_mesh(SQUARE / 4, FACES, material=Material.matte((0.8, 0, 0)), transform=(-0.75, 0.75, 1))
    fresh.set_environment(1)
    assert_array_equal(render(scene).rgb, render(fresh).rgb)
    scene.release()
    assert_array_equal(render(scene).rgb, render(fresh).rgb)
    with pytest.raises(ValueError, match="object 2 .* removed"):
        extra.transform = (0, 0, 0)


def test_a_copy_is_edited_apart(scene: Scene) -> None:
    copy = scene.copy()
    del copy.objects["red"]
    copy.objects[0].visible = False
    assert copy.bounds is None and "red" in scene.objects and "red" not in copy.objects
    assert_array_equal(scene.bounds, [(-1, -1, 0), (1, 1, 1)])


def test_a_shared_material_changes_for_all_and_an_own_one_for_one(scene: Scene) -> None:
    card, red = scene.objects
    card.material = red.material = scene.add_material(Material(name="paint", roughness=0.25))
    scene.materials["paint"] = Material(roughness=0.75)
    assert (card.material.roughness, red.material.roughness, red.material.name) == (0.75, 0.75, "paint")
    twin = scene.add_instance(card)
    card.material = "brushed steel"
    assert (card.material.metallic, twin.material.metallic) == (1, 0)


def test_a_loop_of_edits_does_not_grow_the_scene(scene: Scene) -> None:
    for shade in range(20):
        scene.objects[0].material = Material(textures={"base_colour": Texture(np.full((2, 2), shade, np.uint8))})
        scene.add_sphere(1, material=Material.matte(shade / 20)).remove()
    assert len(scene.materials) == 3
    assert scene.objects[0].material.textures["base_colour"].pixels[0, 0].tolist() == [19, 19, 19, 255]


def test_every_field_of_a_material_survives(scene: Scene) -> None:
    texture = Texture(TEXELS, uv_set=1, transform=[(2, 0, 0.5), (0, 4, 0.25)], wrap=("clamp", "mirror"), nearest=True)
    changes: dict[str, object] = {"name": "all", "alpha_mode": "mask", "textures": {"normal": texture}}
    changes["medium"] = Medium(colour=(0.5, 0.25, 1), distance=2, albedo=(0, 0.5, 1), anisotropy=0.5)
    for index, field in enumerate(dataclasses.fields(Material), 1):
        if isinstance(field.default, tuple):
            changes[field.name] = tuple(index / 64 + axis / 256 for axis in range(len(field.default)))
        elif isinstance(field.default, bool | float):
            changes[field.name] = not field.default if isinstance(field.default, bool) else index / 64
    material = Material().replace(**changes)
    stored = scene.materials[scene.add_material(material)]
    assert stored.anisotropy_rotation == pytest.approx(material.anisotropy_rotation)
    assert stored.replace(anisotropy_rotation=material.anisotropy_rotation) == material
    assert repr(scene.materials[scene.add_material(Material(metallic=1))]) == "Material(metallic=1.0)"


def test_lights_survive(scene: Scene) -> None:
    lights = [
        Light.point((1, 2, 3), 4, radius=0.5, name="bulb"),
        Light.spot((0, 2, 0), (0, 0, 0), (1, 2, 3), cone=(10, 20), visibility=Visibility(shadows=False)),
        Light.directional((0, -1, 1), 2, angle=0.53),
        Light.rectangle((0, 2, 0), (1, 0, 0), (2, 1), 5, roll=30),
        Light.disc((0, 2, 0), (1, 0, 0), 0.5, 5),
    ]
    for light in lights:
        stored = scene.lights[scene.add_light(light)]
        assert_allclose([stored.angle, stored.roll, *stored.cone], [light.angle, light.roll, *light.cone], 1e-6)
        assert stored.replace(angle=light.angle, roll=light.roll, cone=light.cone) == light
    del scene.lights["bulb"]
    assert list(scene.lights.names) == [1, 2, 3, 4]


def test_textures_lie_alike_from_arrays_files_and_trimesh(tmp_path: Path) -> None:
    PIL.Image.fromarray(TEXELS).save(tmp_path / "texels.png")
    for image in (
        tmp_path / "texels.png",
        TEXELS / 255,
        TEXELS.astype(np.uint16) * 257,
        PIL.Image.fromarray(TEXELS).quantize(),
    ):
        assert_array_equal(Texture(image).pixels[..., :3], TEXELS)

    scene = cards()
    del scene.objects["card"]
    scene.add_mesh(
        SQUARE, FACES, uvs=UVS, material=Material(specular=0, textures={"base_colour": Texture(TEXELS, nearest=True)})
    )
    assert_allclose(render(scene).albedo[12:21:8, 12:21:8], TEXELS / 255, atol=0.01)

    visual = trimesh.visual.TextureVisuals(uv=SQUARE[:, :2] / 2 + 0.5, image=PIL.Image.fromarray(TEXELS))
    (card,) = Scene.from_trimesh(trimesh.Trimesh(SQUARE, FACES, visual=visual, process=False)).objects
    assert_array_equal(card.uvs, UVS)
    assert_array_equal(card.material.textures["base_colour"].pixels[..., :3], TEXELS)


def test_a_trimesh_scene_keeps_its_places_and_materials() -> None:
    source = trimesh.load_scene(ROOT / "assets" / "models" / "bottle.glb")
    source.add_geometry(trimesh.PointCloud([(0, 0, 0), (0, 0.01, 0)], colors=[(255, 0, 0, 255)] * 2), node_name="cloud")
    painted = trimesh.creation.box((0.01,) * 3, trimesh.transformations.translation_matrix((0, 0.05, 0)))
    painted.visual.face_colors = (0, 255, 0, 255)
    source.add_geometry(painted, node_name="box")
    scene = Scene()
    objects = scene.add_trimesh(source, transform=(1, 0, 0), point_radius=1e-6)
    assert sorted(each.name for each in objects) == sorted(source.graph.nodes_geometry)
    assert_allclose(scene.bounds, source.bounds + (1, 0, 0), atol=1e-5)  # type: ignore[arg-type]
    assert len(scene.objects["box"].faces) == 12 and any(each.material.metallic == 1 for each in objects)


def test_map_coordinates_keep_their_millimetres() -> None:
    far, scene = np.array([512_345.678, 250.0, -5_432_109.876]), Scene()
    card = scene.add_mesh(SQUARE + far, FACES)
    assert_allclose(card.vertices, SQUARE + far, 0, 1e-6)
    assert_array_equal(card.transform, np.eye(4))
    hits = RayCaster(scene).closest_hits(far + (0.3, 0.2, 1.234), (0, 0, -1))
    assert_allclose([hits.t, *(hits.point - far)], [1.234, 0.3, 0.2, 0], atol=1e-5)
