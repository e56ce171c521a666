"""Measures what volumes, motion blur and hair cost.

    python3 tests/large/effects_speed.py PROGRAM [cloud] [blur] [hair] [--size N] [--spp N]

It needs NumPy. With Blender's `bpy` as well, the cloud is also rendered by Cycles, on the same cores.
"""

import argparse
import base64
import importlib.util
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
SIDE, DENSITY, ALBEDO, ANISOTROPY, BOUNCES = 512, 100.0, 0.95, 0.3, 32
SUN, SUN_DIRECTION, SKY = 3.0, (-0.6, -0.64, -0.48), 0.2
SHUTTER = 1 / 48


def render(args: argparse.Namespace, scene: Path, *flags: object, output: str = "out.exr") -> dict[str, Any]:
    """Returns its statistics."""
    stats = args.folder / "stats.json"
    sampling = ["--size", f"{args.size}x{args.size}", "--spp", args.spp, "--filter", "box", "--denoise", "off"]
    command = [args.program, "render", scene, "-o", args.folder / output, "--stats", stats, *sampling, *flags]
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    found: dict[str, Any] = json.loads(stats.read_text())
    return found


def megabytes(args: argparse.Namespace, scene: Path) -> float:
    report = subprocess.run([args.program, "info", scene, "--json"], check=True, capture_output=True).stdout
    return float(sum(json.loads(report)["memory"].values())) / 1e6


def resized(values: Floats, side: int) -> Floats:
    count = len(values)
    weights = np.maximum(1 - np.abs(np.linspace(0, count - 1, side)[:, None] - np.arange(count)), 0).astype(np.float32)
    for _ in range(3):
        values = np.tensordot(values, weights, (0, 1))
    return values


def cloud_density() -> Floats:
    """A ball that five octaves of noise have torn, and that fills a tenth of the voxels."""
    random = np.random.default_rng(1)
    axis = np.linspace(-1, 1, 160, dtype=np.float32)
    x, y, z = np.meshgrid(axis, axis, axis, indexing="ij", sparse=True)
    field = -np.sqrt(x * x + 2 * y * y + z * z)
    for cells in (8, 16, 32, 64, 160):
        field = field + resized(random.standard_normal((cells,) * 3, dtype=np.float32), 160) * (1.2 / cells)
    field = resized(field, SIDE)
    field -= np.quantile(field[::4, ::4, ::4], 0.9)
    field *= 8
    density: Floats = np.clip(field, 0, 1, out=field)
    return density


def cycles_cloud(args: argparse.Namespace, grid: Path) -> list[float]:
    """Writes cycles-1.exr and cycles-2.exr, and returns their times. The scene keeps its Y up."""
    bpy = importlib.import_module("bpy")
    vector = importlib.import_module("mathutils").Vector

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene

    def add(data: Any) -> Any:
        item = bpy.data.objects.new(data.name, data)
        scene.collection.objects.link(item)
        return item

    volume, material = bpy.data.volumes.new("cloud"), bpy.data.materials.new("cloud")
    volume.filepath = str(grid)
    volume.materials.append(material)
    nodes = material.node_tree.nodes
    nodes.remove(nodes["Principled BSDF"])
    shader = nodes.new("ShaderNodeVolumePrincipled")
    for name, value in (("Color", (ALBEDO,) * 3 + (1,)), ("Density", DENSITY), ("Anisotropy", ANISOTROPY)):
        shader.inputs[name].default_value = value
    material.node_tree.links.new(shader.outputs[0], nodes["Material Output"].inputs["Volume"])
    add(volume)
    sun = add(bpy.data.lights.new("sun", "SUN"))
    sun.data.energy, sun.data.angle = SUN, 0
    sun.rotation_euler = vector(SUN_DIRECTION).to_track_quat("-Z", "Y").to_euler()
    scene.camera = add(bpy.data.cameras.new("view"))
    scene.camera.location, scene.camera.data.type, scene.camera.data.ortho_scale = (0, 0, 2), "ORTHO", 0.8
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (SKY, SKY, SKY, 1)

    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = args.size
    scene.render.image_settings.file_format = "OPEN_EXR"
    cycles = scene.cycles
    cycles.use_adaptive_sampling, cycles.use_denoising, cycles.pixel_filter_type = False, False, "BOX"
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    # Cycles calls direct light 0 bounces.
    cycles.max_bounces = cycles.volume_bounces = BOUNCES - 1
    times = []
    # The first render loads the grid and builds its majorants.
    for seed in range(3):
        cycles.seed, cycles.samples = seed, args.spp if seed else 1
        scene.render.filepath = str(args.folder / f"cycles-{seed}.exr")
        start = time.perf_counter()
        bpy.ops.render.render(write_still=True)
        times.append(time.perf_counter() - start)
    return times[1:]


def noise_of(args: argparse.Namespace, name: str) -> tuple[float, float]:
    """The relative variance of one image, and the mean radiance."""
    bpy = importlib.import_module("bpy")

    images = [bpy.data.images.load(str(args.folder / f"{name}-{seed}.exr")) for seed in (1, 2)]
    a, b = (np.array(image.pixels).reshape(-1, 4)[:, :3] for image in images)
    return float(np.mean((a - b) ** 2 / 2 / (((a + b) / 2) ** 2 + 0.01))), float(np.mean(a + b) / 2)


def cloud(args: argparse.Namespace) -> None:
    has_cycles = importlib.util.find_spec("bpy") is not None
    grid = args.folder / ("cloud.vdb" if has_cycles else "cloud.npy")
    if not grid.exists() and has_cycles:
        bpy = importlib.import_module("bpy")

        bpy.utils.expose_bundled_modules()
        openvdb = importlib.import_module("openvdb")

        written = openvdb.FloatGrid()
        written.name, written.transform = "density", openvdb.createLinearTransform(voxelSize=1 / SIDE)
        written.copyFromArray(np.ascontiguousarray(cloud_density()), ijk=(-SIDE // 2,) * 3)
        openvdb.write(str(grid), grids=[written])
    elif not grid.exists():
        np.save(grid, cloud_density())
    scene = args.folder / "cloud.toml"
    scene.write_text(f"""version = 1
[[camera]]
position = [0, 0, 2]
look_at = [0, 0, 0]
orthographic = 0.8
[[light]]
kind = "directional"
direction = {list(SUN_DIRECTION)}
intensity = {SUN}
[[volume]]
file = "{grid.name}"
density = {DENSITY}
albedo = {ALBEDO}
anisotropy = {ANISOTROPY}
""")
    flags = ["--env", f"{SKY},{SKY},{SKY}", "--max-bounces", BOUNCES, "--seed"]
    runs = [render(args, scene, *flags, seed, output=f"rayfront-{seed}.exr") for seed in (1, 2)]
    seconds = min(run["render_seconds"] for run in runs)
    print(f"cloud: {megabytes(args, scene):.1f} MB on {runs[0]['adapter']}")
    print(f"cloud: read in {runs[1]['load_seconds']:.2f} s, packed in {runs[1]['build_seconds']:.2f} s, rendered in {seconds:.3f} s")
    if has_cycles:
        peer_seconds = min(cycles_cloud(args, grid))
        (variance, mean), (peer_variance, peer_mean) = noise_of(args, "rayfront"), noise_of(args, "cycles")
        print(f"cloud: Cycles {peer_seconds:.2f} s; variance {variance:.4f} to its {peer_variance:.4f}; mean {mean:.4f} to its {peer_mean:.4f}")
        print(f"cloud: speed against Cycles at equal noise {peer_seconds * peer_variance / (seconds * variance):.2f}")


class Gltf:
    """Grey meshes on a floor, with an animation whose keys span the shutter's time."""

    def __init__(self) -> None:
        self.data = b""
        self.lists: dict[str, list[Any]] = {name: [] for name in ("accessors", "bufferViews", "meshes", "nodes")}
        self.clip: dict[str, list[Any]] = {"samplers": [], "channels": []}
        self.times = self.accessor(np.array([[0], [SHUTTER]]))
        floor = np.array([[[-2, -1.2, -2], [2, -1.2, -2]], [[-2, -1.2, 2], [2, -1.2, 2]]])
        self.add("nodes", mesh=self.lattice(floor))

    def add(self, kind: str, **entry: object) -> int:
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1

    def accessor(self, rows: NDArray[Any], dtype: str = "f4") -> int:
        rows = rows.astype(dtype)
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=rows.nbytes)
        self.data += rows.tobytes()
        kind = "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}"
        limits = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.add("accessors", bufferView=view, componentType=5126 if dtype == "f4" else 5125, count=len(rows), type=kind, **limits)

    def lattice(self, points: NDArray[Any], target: Floats | None = None) -> int:
        at = np.arange(points.size // 3).reshape(points.shape[:2])
        corners = [at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, :-1], at[1:, 1:], at[:-1, 1:]]
        primitive: dict[str, Any] = {
            "attributes": {"POSITION": self.accessor(points.reshape(-1, 3))},
            "indices": self.accessor(np.stack(corners, -1).reshape(-1, 1), "u4"),
            "material": 0,
        }
        if target is not None:
            primitive["targets"] = [{"POSITION": self.accessor(target.reshape(-1, 3))}]
        return self.add("meshes", primitives=[primitive])

    def animate(self, node: int, path: str, keys: list[Any]) -> None:
        self.clip["channels"].append({"sampler": len(self.clip["samplers"]), "target": {"node": node, "path": path}})
        self.clip["samplers"].append({"input": self.times, "output": self.accessor(np.array(keys))})

    def save(self, path: Path) -> Path:
        path.write_text(json.dumps(self.lists | {
            "asset": {"version": "2.0"},
            "buffers": [{"byteLength": len(self.data), "uri": "data:;base64," + base64.b64encode(self.data).decode()}],
            "materials": [{"doubleSided": True, "pbrMetallicRoughness": {"baseColorFactor": [0.7, 0.7, 0.7, 1], "metallicFactor": 0}}],
            "scenes": [{"nodes": list(range(len(self.lists["nodes"])))}],
            "animations": [self.clip],
        }))
        return path


def torus(steps: int) -> Floats:
    """Bumpy, with twice the square of `steps` triangles, about the Z axis."""
    u, v = np.meshgrid(*[np.linspace(0, 2 * np.pi, steps + 1)] * 2, indexing="ij")
    tube = 0.3 + 0.04 * np.sin(12 * u) * np.cos(6 * v)
    return np.stack([(0.7 + tube * np.cos(v)) * np.cos(u), (0.7 + tube * np.cos(v)) * np.sin(u), tube * np.sin(v)], -1)


def blur(args: argparse.Namespace) -> None:
    random = np.random.default_rng(1)
    wheel, swarm, jelly = Gltf(), Gltf(), Gltf()
    wheel.animate(wheel.add("nodes", mesh=wheel.lattice(torus(256))), "rotation", [[0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]])
    ring = swarm.lattice(torus(24))
    for place, heading in zip(random.uniform(-1, 1, (1000, 3)), random.standard_normal((1000, 3)), strict=True):
        node = swarm.add("nodes", mesh=ring, scale=[0.05] * 3)
        swarm.animate(node, "translation", [place, place + 0.2 * heading / np.linalg.norm(heading)])
    wave = 0.1 * np.sin(3 * torus(256)[..., ::-1])
    jelly.animate(jelly.add("nodes", mesh=jelly.lattice(torus(256), wave)), "weights", [[0], [1]])
    cases = {
        "a turntable": (wheel.save(args.folder / "still.gltf"), ["--at", 1, "--turntable", "--frames", 24, "--frame", 1]),
        "a wheel": (wheel.save(args.folder / "wheel.gltf"), ["--at", 0]),
        "1,000 instances": (swarm.save(args.folder / "swarm.gltf"), ["--at", 0]),
        "a deforming mesh": (jelly.save(args.folder / "jelly.gltf"), ["--at", 0]),
    }
    view = ["--look-from", "1.2,0.8,3", "--look-at", "0,0,0", "--env", "1,1,1", "--guiding", "off", "--max-bounces", 8]
    for name, (scene, flags) in cases.items():
        times: dict[float, list[float]] = {0: [], SHUTTER: []}
        for seed in range(args.repeats):
            for shutter, own in times.items():
                stats = render(args, scene, *view, *flags, "--shutter", shutter, "--seed", seed)
                own.append(stats["load_seconds"] + stats["build_seconds"] + stats["render_seconds"])
        sharp, blurred = (min(own) for own in times.values())
        print(f"blur, {name}: {sharp:.3f} s sharp, {blurred:.3f} s blurred, ratio {blurred / sharp:.2f}")


def hair(args: argparse.Namespace) -> None:
    """100,000 wavy strands of 8 segments, which hang from a ball."""
    random = np.random.default_rng(1)
    roots = random.standard_normal((100_000, 1, 3))
    roots /= np.linalg.norm(roots, axis=-1, keepdims=True)
    along = np.linspace(0, 1, 9)[:, None]
    points = 0.1 * roots * (1 + along) - (0, 0.06, 0) * along**2 + 0.004 * along * np.sin(9 * along + 20 * roots[..., ::-1])
    scene = args.folder / "hair.usda"
    scene.write_text(f"""#usda 1.0
(metersPerUnit = 1)
def BasisCurves "hair" {{
    uniform token basis = "catmullRom"
    uniform token wrap = "pinned"
    int[] curveVertexCounts = {[9] * len(roots)}
    point3f[] points = [{",".join(f"({x:.5f},{y:.5f},{z:.5f})" for x, y, z in points.reshape(-1, 3))}]
    float[] widths = [0.0001] (interpolation = "constant")
}}
""")
    stats = render(args, scene, "--material", "hair", "--env", "1,1,1", "--max-bounces", 8, "--guiding", "off", output="hair.png")
    rate = stats["rays"] / stats["render_seconds"] / 1e6
    print(f"hair: {megabytes(args, scene):.1f} MB, built in {stats['build_seconds']:.2f} s, {rate:.2f} million rays a second")


def main() -> None:
    parts = {"cloud": cloud, "blur": blur, "hair": hair}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--spp", type=int, default=32)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keeps the scenes and the images there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.folder = (args.folder or Path(scratch)).resolve()
        args.folder.mkdir(exist_ok=True)
        for name in args.parts:
            parts[name](args)


if __name__ == "__main__":
    main()
