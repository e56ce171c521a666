"""Measures the Python package beside Mitsuba and Open3D, on the same cores.

    python3 tests/large/python_speed.py SPONZA.glb [overhead] [views] [distances] [baking]

It needs rayfront, trimesh, mitsuba and open3d-cpu. Mitsuba's vectorised back end needs a recent LLVM: set
DRJIT_LIBLLVM_PATH, or install Debian's libllvm19. Trees are built and kernels compiled before any clock starts.
"""

import argparse
import os
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import rayfront
import trimesh

T = TypeVar("T")
BOUNCES, SKY, ALBEDO = 8, 6.0, 0.7
PLAIN: dict[str, Any] = {"max_bounces": BOUNCES, "env": SKY, "denoise": "off", "progress": False}
DEBIANS_LLVM = Path("/usr/lib/x86_64-linux-gnu/libLLVM-19.so")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_milliseconds(work: Callable[[int], object], count: int) -> float:
    work(0)
    return 1e3 * statistics.median(timed(lambda index=index: work(index))[0] for index in range(1, count + 1))


def walk(scene: rayfront.Scene, count: int, size: tuple[int, int]) -> list[rayfront.Camera]:
    """Down the nave from the file's camera, looking from side to side."""
    start, cameras = np.array(scene.cameras[0].position), []
    for share in np.arange(count) / count:
        eye, turn = start * (1 - 1.8 * share, 1, 1), 0.6 * np.sin(6 * np.pi * share)
        cameras.append(rayfront.Camera.look_at(eye, eye + (np.cos(turn), 0.1, np.sin(turn)), fov=60, size=size))
    return cameras


def overhead(scene: rayfront.Scene, args: argparse.Namespace) -> None:
    """The whole time of a call with next to no work in it: 64 paths, or one ray."""
    cameras = walk(scene, args.repeats + 1, (8, 8))
    cases: dict[str, dict[str, Any]] = {
        "a constant sky": PLAIN,
        "a constant sky, with layers": {**PLAIN, "layers": True},
        "the default studio, layers and the filter": {"max_bounces": BOUNCES, "layers": True, "denoise": "filter"},
    }
    for name, options in cases.items():

        def view(index: int, options: dict[str, Any] = options) -> object:
            image = rayfront.render(scene, cameras[index], spp=1, **options)
            return [image.rgb, image.depth, image.normals, image.albedo] if "layers" in options else image.rgb

        print(f"one more view, {name}: {median_milliseconds(view, args.repeats):.2f} ms (wanted: under 10)")
    caster = rayfront.RayCaster(scene)
    queries: dict[str, Callable[[int], object]] = {
        "closest_hits": lambda index: caster.closest_hits(cameras[index].position, (0, -1, 0)),
        "signed_distance": lambda index: caster.signed_distance(cameras[index].position),
    }
    for name, query in queries.items():
        print(f"one more call, {name}: {median_milliseconds(query, args.repeats):.2f} ms (wanted: under 2)")


def mitsubas_loop(args: argparse.Namespace) -> Callable[[rayfront.Camera, int], Any]:
    if DEBIANS_LLVM.exists():
        os.environ.setdefault("DRJIT_LIBLLVM_PATH", str(DEBIANS_LLVM))
    import mitsuba as mi

    mi.set_variant(args.variant)
    source, properties = trimesh.load_mesh(args.sponza, process=False), mi.Properties()
    properties["bsdf"] = mi.load_dict({"type": "twosided", "inner": {"type": "diffuse", "reflectance": ALBEDO}})
    mesh = mi.Mesh("sponza", len(source.vertices), len(source.faces), props=properties)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = np.array(source.vertices, np.float32).ravel()
    buffers["faces"] = np.array(source.faces, np.uint32).ravel()
    buffers.update()
    path = {"type": "path", "max_depth": BOUNCES + 1}
    film = {"type": "hdrfilm", "width": args.size[0], "height": args.size[1], "rfilter": {"type": "box"}}
    loaded = mi.load_dict(
        {
            "type": "scene",
            "integrator": {"type": "aov", "aovs": "d:depth,n:sh_normal,a:albedo,i:shape_index", "path": path},
            "sensor": {"type": "perspective", "fov": 60, "fov_axis": "y", "film": film},
            "sky": {"type": "constant", "radiance": SKY},
            "mesh": mesh,
        }
    )
    parameters = mi.traverse(loaded)

    def view(camera: rayfront.Camera, seed: int) -> Any:
        # Mitsuba's camera looks down +Z.
        parameters["sensor.to_world"] = mi.Transform4f((camera.pose @ np.diag([-1, 1, -1, 1])).tolist())
        parameters.update()
        return np.array(mi.render(loaded, spp=args.spp, seed=seed))[..., :3]

    return view


def views(scene: rayfront.Scene, args: argparse.Namespace) -> None:
    """A loop's cost is its time by its variance, which a second seed of every tenth view estimates."""

    def ours(camera: rayfront.Camera, seed: int) -> Any:
        image = rayfront.render(scene, camera, spp=args.spp, seed=seed, layers=True, filter="box", **PLAIN)
        return (image.rgb, image.depth, image.normals, image.albedo, image.ids)[0]

    cameras, seconds, pairs = walk(scene, args.views, tuple(args.size)), {}, {}
    for name, view in {"rayfront": ours, "Mitsuba": mitsubas_loop(args)}.items():
        others = [view(camera, args.views + index) for index, camera in enumerate(cameras[::10])]
        seconds[name], images = timed(lambda view=view: [view(camera, seed) for seed, camera in enumerate(cameras)])
        pairs[name] = np.array([images[::10], others])
    # Each view's noise is relative to its brightness, on which the two must agree.
    level = np.mean(list(pairs.values()), axis=(0, 1, 3, 4, 5))[:, None, None, None]
    costs = {}
    for name, (one, other) in pairs.items():
        variance = np.mean((one - other) ** 2 / 2 / (level**2 + 0.01))
        costs[name] = seconds[name] * variance
        print(f"{args.views} views, {name}: {seconds[name]:.1f} s, variance {variance:.4f}, mean {one.mean():.4f}")
    work = f"{args.size[0]}x{args.size[1]}, {args.spp} spp, {args.variant}"
    print(f"speed against Mitsuba at equal noise ({work}): {costs['Mitsuba'] / costs['rayfront']:.2f} (wanted: 1.0)")


def distances(_: rayfront.Scene, args: argparse.Namespace) -> None:
    """Open3D's signs need a closed mesh, so it is a bumpy torus and not Sponza."""
    import open3d

    mesh = trimesh.creation.torus(1, 0.35, major_sections=512, minor_sections=128)
    vertices = mesh.vertices + 0.015 * np.sin(25 * mesh.vertices[:, [1, 2, 0]])
    vertices = vertices.astype(np.float32)
    points = np.random.default_rng(0).uniform(*mesh.bounds * 1.2, (args.points, 3)).astype(np.float32)
    scene, peer = rayfront.Scene(), open3d.t.geometry.RaycastingScene()
    scene.add_mesh(vertices, mesh.faces)
    peer.add_triangles(vertices, np.array(mesh.faces, np.uint32))
    queries: dict[str, Callable[[Any], Any]] = {
        "rayfront": rayfront.RayCaster(scene, progress=False).signed_distance,
        "Open3D": lambda points: peer.compute_signed_distance(points).numpy(),
    }
    seconds, found = {}, {}
    for name, query in queries.items():
        query(points[:1000])
        runs = [timed(lambda query=query: query(points)) for _ in range(2)]
        seconds[name], found[name] = min(runs, key=lambda run: run[0])
        print(f"{args.points} signed distances to {len(mesh.faces)} triangles, {name}: {seconds[name]:.2f} s")
    ours, theirs = found.values()
    print(
        f"they differ by at most {np.abs(abs(ours) - abs(theirs)).max():.1e}, and in {np.sum(ours * theirs < 0)} signs"
    )
    print(f"speed against Open3D: {seconds['Open3D'] / seconds['rayfront']:.2f} (wanted: 0.5)")


def baking(scene: rayfront.Scene, args: argparse.Namespace) -> None:
    """A carpet in the nave, whose UVs fill the map, against the file's view down the nave."""
    scene, uvs = scene.copy(), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    corners = np.insert(uvs * (200, -36) + (-100, 14), 1, 1, axis=1)
    carpet = scene.add_mesh(corners, [(0, 1, 2), (0, 2, 3)], uvs=uvs, material=rayfront.Material.matte(ALBEDO))
    options = {**PLAIN, "size": (args.texels,) * 2, "spp": args.bake_spp, "guiding": "off"}
    rates = {}
    # The first round compiles.
    for _ in range(2):
        whole, image = timed(lambda: rayfront.render(scene, **options))
        paths = image.samples * args.texels**2
        rates["render"] = paths / image.seconds, paths / whole, image.rays / paths
        whole, baked = timed(lambda: rayfront.bake(scene, carpet, **options))
        rates["bake"] = baked.paths / baked.seconds, baked.paths / whole, baked.rays / baked.paths
    for name, (sampling, call, rays) in rates.items():
        print(f"{name}: {sampling:,.0f} paths a second, {call:,.0f} over the whole call, {rays:.1f} rays a path")
    sampling, call, _ = np.divide(rates["bake"], rates["render"])
    print(f"baking against render: {sampling:.2f}, and {call:.2f} over the whole call (wanted: 0.8)")


def main() -> None:
    rows = {row.__name__: row for row in (overhead, views, distances, baking)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sponza", type=Path, help="a matte grey GLB with a camera")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(rows)}; by default all")
    parser.add_argument("--repeats", type=int, default=100, help="calls whose median is the overhead")
    parser.add_argument("--views", type=int, default=200)
    parser.add_argument("--size", type=int, nargs=2, default=[128, 96])
    parser.add_argument("--spp", type=int, default=8)
    parser.add_argument("--variant", default="llvm_ad_rgb", help="Mitsuba's")
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--texels", type=int, default=256, help="the side of the lightmap, and of the picture")
    parser.add_argument("--bake-spp", type=int, default=32)
    args = parser.parse_args()
    if unknown := set(args.rows) - set(rows):
        parser.error(f"there is no row {unknown.pop()}")
    # A view of 64 paths may well be black.
    warnings.filterwarnings("ignore", ".*is black", rayfront.RenderWarning)
    scene = rayfront.Scene.load(args.sponza)
    print(f"on {rayfront.adapters()[0].name}, with {os.cpu_count()} cores")
    for name in args.rows or rows:
        rows[name](scene, args)


if __name__ == "__main__":
    main()
