"""A synthetic data set: machine parts in random finishes, with depth, normals, ids, flow and OpenCV's matrices."""

import argparse
from pathlib import Path

import numpy as np

import rayfront

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--views", type=int, default=20)
parser.add_argument("--width", type=int, default=640)
parser.add_argument("--spp", type=int, default=32)
args = parser.parse_args()
args.folder.mkdir(parents=True, exist_ok=True)

models = Path(__file__).resolve().parents[2] / "assets" / "models"
scene = rayfront.Scene.load(*(models / f"{name}.stl" for name in ("housing", "cover", "shaft", "bearings")), up="z")
parts, bounds = list(scene.objects), scene.bounds
assert bounds is not None
middle, reach = bounds.mean(0), np.linalg.norm(bounds[1] - bounds[0])
scene.add_plane(material=rayfront.Material.matte(0.3), transform=(0, bounds[0, 1], 0), name="table")

random, size = np.random.default_rng(0), (args.width, args.width * 3 // 4)
for view in range(args.views):
    for part in parts:
        part.material = rayfront.Material(base_colour=random.uniform(0.05, 0.9, 3), roughness=random.uniform(0.3, 0.8))
    angle = random.uniform(0, 2 * np.pi)
    eye = middle + 1.2 * reach * np.array([np.sin(angle), random.uniform(0.3, 0.9), np.cos(angle)])
    camera = rayfront.Camera.look_at(eye, middle, fov=45, size=size)
    image = rayfront.render(scene, camera, spp=args.spp, seed=view, layers=True)

    # The next moment: the shaft has slid along itself, and the camera has risen.
    later = scene.copy()
    slid = later.objects["shaft"].transform.copy()
    slid[1, 3] += 0.03 * reach
    later.objects["shaft"].transform = slid
    flow = image.flow_to(later, camera.replace(position=eye + (0, 0.02 * reach, 0)))

    image.save(args.folder / f"{view:04}.png")
    np.savez_compressed(
        args.folder / f"{view:04}.npz",
        depth=image.depth,
        normals=image.normals,
        ids=image.ids,
        flow=flow,
        intrinsics=camera.intrinsics(),
        extrinsics=camera.extrinsics,
    )
    print(view, image.names)
