"""Renders the smoke, motion and hair scenes with rayfront and with Cycles, and compares them. Needs bpy 5.0.

    scripts/with-gpu python3 tests/large/effects_peers.py PROGRAM [SCENE...] [--sheet FILE.jpg]

Cycles gets the scene files' own numbers, converted by formula. Nothing is fitted, denoised or clamped.
Only the keys that these three scenes use are translated.
"""

import argparse
import subprocess
import tempfile
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# None of these has types, and importing bpy is what makes the others importable.
bpy = import_module("bpy")
bpy.utils.expose_bundled_modules()
mathutils, openvdb = import_module("mathutils"), import_module("openvdb")
Usd, UsdGeom = import_module("pxr.Usd"), import_module("pxr.UsdGeom")

Table = dict[str, Any]
Floats = NDArray[np.float64]

SCENES = Path(__file__).resolve().parents[2] / "assets/scenes"
BLOCK = 10
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
Z_UP = mathutils.Matrix.Rotation(np.pi / 2, 4, "X")
# What a metre of Cycles's black body emits at 1000 K.
CYCLES_BLACKBODY = 5.670373e-8 * 1e-6 / np.pi * 1000**4
FRAMES_PER_SECOND = 120


def linear(colour: str | float | list[float]) -> Floats:
    if not isinstance(colour, str):
        return np.full(3, colour, float)
    encoded = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.asarray(np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4), float)


def rgba(colour: str | float | list[float]) -> tuple[float, ...]:
    return (*linear(colour), 1)


def placement(entry: Table) -> Any:
    rotation = mathutils.Euler(np.radians(entry.get("rotation", [0, 0, 0])))
    return Z_UP @ mathutils.Matrix.LocRotScale(entry.get("position"), rotation, np.ones(3) * entry.get("scale", 1))


def aimed(entry: Table) -> Any:
    position = mathutils.Vector(entry.get("position", [0, 0, 0]))
    aim = (
        mathutils.Vector(entry["direction"]) if "direction" in entry else mathutils.Vector(entry["look_at"]) - position
    )
    return mathutils.Matrix.LocRotScale(Z_UP @ position, (Z_UP @ aim).to_track_quat("-Z", "Y"), None)


def add_object(data: Any, matrix: Any) -> Any:
    item = bpy.data.objects.new(data.name, data)
    item.matrix_world = matrix
    bpy.context.scene.collection.objects.link(item)
    return item


def add_node(tree: Any, kind: str, inputs: Table, **properties: str) -> Any:
    """Each input is a value, or another node's output."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for name, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node


def empty_material() -> Any:
    material = bpy.data.materials.new("material")
    material.node_tree.nodes.clear()
    return material


def surface(keys: Table) -> Any:
    material = empty_material()
    tree = material.node_tree
    if keys.get("hair"):
        shade = add_node(tree, "Attribute", {}, attribute_name="shade").outputs["Fac"]
        colour = add_node(
            tree, "VectorMath", {"Vector": linear(keys["base_colour"]), "Scale": shade}, operation="SCALE"
        )
        inputs = {"Roughness": keys["roughness"], "Radial Roughness": keys.get("radial_roughness", 0.3)}
        inputs |= {"Color": colour.outputs[0], "IOR": 1.55, "Offset": np.radians(keys.get("tilt", 2))}
        node = add_node(tree, "BsdfHairPrincipled", inputs, model="CHIANG", parametrization="COLOR")
    elif keys.get("like") == "matte":
        node = add_node(tree, "BsdfDiffuse", {"Color": rgba(keys["base_colour"])})
    else:
        node = add_node(
            tree, "BsdfPrincipled", {"Base Color": rgba(keys["base_colour"]), "Roughness": keys["roughness"]}
        )
    add_node(tree, "OutputMaterial", {"Surface": node.outputs[0]})
    return material


def medium(keys: Table) -> Any:
    material = empty_material()
    tree = material.node_tree
    # rayfront fades the glow out between 800 and 500 K, and Cycles does not.
    fade = {"From Min": 500 / keys["temperature"], "From Max": 800 / keys["temperature"]}
    fade["Value"] = add_node(tree, "Attribute", {}, attribute_name="temperature").outputs["Fac"]
    glow = add_node(tree, "MapRange", fade, interpolation_type="SMOOTHSTEP").outputs[0]
    tint = {"Vector": linear(keys["emission"]) / CYCLES_BLACKBODY, "Scale": glow}
    inputs = {
        "Color": rgba(keys["albedo"]),
        "Density": keys["density"],
        "Anisotropy": keys["anisotropy"],
        "Temperature": keys["temperature"],
        "Blackbody Intensity": 1,
        "Blackbody Tint": add_node(tree, "VectorMath", tint, operation="SCALE").outputs[0],
    }
    add_node(tree, "OutputMaterial", {"Volume": add_node(tree, "VolumePrincipled", inputs).outputs[0]})
    return material


def add_volume(entry: Table, folder: Path) -> None:
    grids = []
    for name, values in np.load(SCENES / entry["file"]).items():
        grid = openvdb.FloatGrid()
        grid.name = name
        grid.copyFromArray(values.astype(np.float32))
        # The scale goes into the grid, so that densities are per metre of the world.
        voxel = entry["scale"] / max(values.shape)
        matrix = np.diag([voxel, voxel, voxel, 1])
        matrix[3, :3] = voxel * (1 - np.array(values.shape)) / 2
        grid.transform = openvdb.createLinearTransform(matrix.tolist())
        grids.append(grid)
    volume = bpy.data.volumes.new("volume")
    volume.filepath = str(folder / "volume.vdb")
    openvdb.write(volume.filepath, grids)
    volume.render.precision, volume.render.clipping = "FULL", 0
    volume.materials.append(medium(entry))
    add_object(volume, placement(entry | {"scale": 1}))


def add_pompom(entry: Table) -> None:
    """Reads the stage with Pixar's library, and joins the tufts into one set of Catmull-Rom curves."""
    stage = Usd.Stage.Open(str(SCENES / entry["file"]))
    coat, time = UsdGeom.PointInstancer.Get(stage, "/Pompom/Coat"), Usd.TimeCode.Default()
    tufts = [UsdGeom.BasisCurves.Get(stage, path) for path in coat.GetPrototypesRel().GetTargets()]
    points, widths, counts, shades = [], [], [], []
    for index, transform in zip(coat.GetProtoIndicesAttr().Get(), coat.ComputeInstanceTransformsAtTime(time, time)):
        tuft, matrix = tufts[index], np.array(transform)
        points.append(np.array(tuft.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3])
        widths.append(np.array(tuft.GetWidthsAttr().Get()))
        counts += list(tuft.GetCurveVertexCountsAttr().Get())
        shades += [colour[0] for colour in tuft.GetDisplayColorAttr().Get()]
    curves = bpy.data.hair_curves.new("coat")
    curves.add_curves(counts)
    curves.attributes["position"].data.foreach_set("vector", np.concatenate(points).ravel())
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", np.concatenate(widths) / 2)
    curves.attributes.new("shade", "FLOAT", "CURVE").data.foreach_set("value", shades)
    curves.materials.append(surface(entry["materials"]["Fur"]))
    in_metres = mathutils.Matrix.Scale(UsdGeom.GetStageMetersPerUnit(stage), 4)
    place = placement(entry) @ in_metres @ mathutils.Matrix(np.array(coat.ComputeLocalToWorldTransform(time)).T)
    add_object(curves, place)

    radius = UsdGeom.Sphere.Get(stage, "/Pompom/Ball").GetRadiusAttr().Get()
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, radius=radius)
    bpy.context.object.matrix_world = place
    bpy.context.object.data.materials.append(surface(entry["materials"]["Skin"]))


def add_animation(entry: Table, settings: Table) -> None:
    scene = bpy.context.scene
    scene.render.fps = FRAMES_PER_SECOND
    bpy.ops.import_scene.gltf(filepath=str(SCENES / entry["file"]))
    for item in bpy.context.selected_objects:
        item.cycles.motion_steps = 5
    scene.frame_set(round(settings["at"] * FRAMES_PER_SECOND))
    scene.render.use_motion_blur, scene.render.motion_blur_position = True, "START"
    scene.render.motion_blur_shutter = settings["shutter"] * FRAMES_PER_SECOND


def add_light(entry: Table) -> None:
    if entry["kind"] == "directional":
        light = bpy.data.lights.new("sun", "SUN")
        light.energy, light.angle = entry["intensity"], np.radians(entry["angle"])
    else:
        light = bpy.data.lights.new("softbox", "AREA")
        light.shape = "RECTANGLE"
        light.size, light.size_y = np.ones(2) * entry["size"]
        light.energy = entry["intensity"] * np.pi * light.size * light.size_y
    light.color = linear(entry.get("colour", 1))
    add_object(light, aimed(entry)).visible_camera = False


def build(file: Table, folder: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    view = file["camera"][0]
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.clip_end = "VERTICAL", 1e6
    camera.angle_y = np.radians(view["fov"])
    scene.camera = add_object(camera, aimed(view))

    scene.world = bpy.data.worlds.new("world")
    tree, environment = scene.world.node_tree, file["environment"]
    if "file" in environment:
        sky = add_node(tree, "TexEnvironment", {})
        sky.image = bpy.data.images.load(str(SCENES / environment["file"]))
        tree.links.new(sky.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    else:
        tree.nodes["Background"].inputs["Color"].default_value = rgba(environment["colour"])

    for entry in file["shape"]:
        # Cycles has no infinite plane.
        bpy.ops.mesh.primitive_plane_add(size=400 * scene.camera.matrix_world.translation.length)
        bpy.context.object.data.materials.append(surface(file["material"][entry["material"]]))
    for entry in file["light"]:
        add_light(entry)
    for entry in file.get("volume", []):
        add_volume(entry, folder)
    for entry in file.get("model", []):
        if entry["file"].endswith(".usda"):
            add_pompom(entry)
        else:
            add_animation(entry, file["render"])


def read(path: Path) -> Floats:
    """The rows run upwards."""
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], -1)[..., :3]


def with_cycles(path: Path, size: str, samples: int, folder: Path) -> Floats:
    file = tomllib.loads(path.read_text())
    build(file, folder)
    scene, output = bpy.context.scene, folder / "cycles.exr"
    scene.render.resolution_x, scene.render.resolution_y = map(int, size.split("x"))
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(output)
    scene.cycles_curves.shape = "THICK"
    cycles = scene.cycles
    cycles.samples, cycles.pixel_filter_type = samples, "BOX"
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
    # Cycles calls direct light 0 bounces, and rayfront calls it 1.
    for limit in ("max", "diffuse", "glossy", "transmission", "volume"):
        setattr(cycles, f"{limit}_bounces", file["render"]["max_bounces"] - 1)
    bpy.ops.render.render(write_still=True)
    return read(output)


def with_rayfront(program: str, path: Path, size: str, samples: int, seed: int, folder: Path) -> Floats:
    output = folder / f"rayfront-{seed}.exr"
    flags = f"--size {size} --spp {samples} --seed {seed} --denoise off --clamp off --filter box".split()
    subprocess.run([program, "render", path, "-o", output, *flags], check=True)
    return read(output)


def difference(image: Floats, reference: Floats) -> float:
    """The RMS difference of the blocks' colours, over the reference's mean."""
    rows, columns = (side // BLOCK for side in image.shape[:2])
    gaps = (image - reference)[: rows * BLOCK, : columns * BLOCK]
    blocks = gaps.reshape(rows, BLOCK, columns, BLOCK, 3).mean(axis=(1, 3))
    return float(np.sqrt(np.mean(blocks**2)) / reference.mean())


def write_sheet(pairs: list[tuple[Floats, Floats]], path: Path) -> None:
    """rayfront above and Cycles below, through one tone curve."""
    radiance = np.hstack([np.vstack([theirs, ours]) for ours, theirs in pairs])
    image = bpy.data.images.new("sheet", radiance.shape[1], radiance.shape[0], float_buffer=True)
    image.pixels = np.dstack([radiance, np.ones(radiance.shape[:2])]).ravel()
    scene = bpy.context.scene
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 95
    image.save_render(str(path.resolve()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", nargs="*", default=["smoke", "motion", "hair"])
    parser.add_argument("--size", default="160x90")
    parser.add_argument("--spp", type=int, default=96)
    parser.add_argument("--sheet", type=Path, help="a JPEG of all the pictures")
    options = parser.parse_args()

    pairs, lines = [], ["Scene    Mean ratio  Red    Green  Blue   Blocks' RMS  Between seeds"]
    for name in options.scenes:
        path = SCENES / f"{name}.toml"
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            ours, again = (
                with_rayfront(options.program, path, options.size, options.spp, seed, folder) for seed in (0, 1)
            )
            theirs = with_cycles(path, options.size, options.spp, folder)
        means = ours.mean(axis=(0, 1)), theirs.mean(axis=(0, 1))
        ratio = (means[0] @ LUMINANCE) / (means[1] @ LUMINANCE)
        channels = "".join(f"{own:<7.3f}" for own in means[0] / means[1])
        lines.append(f"{name:<9}{ratio:<12.3f}{channels}{difference(ours, theirs):<13.1%}{difference(ours, again):.1%}")
        pairs.append((ours, theirs))
    print("\n".join(lines))
    if options.sheet:
        write_sheet(pairs, options.sheet)


if __name__ == "__main__":
    main()
