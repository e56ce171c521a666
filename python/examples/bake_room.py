"""Bakes the daylight in a room into a lightmap, and writes the room with it as a GLB."""

import argparse
from pathlib import Path

import rayfront

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--size", type=int, default=1024)
parser.add_argument("--spp", type=int, default=128)
args = parser.parse_args()
args.folder.mkdir(parents=True, exist_ok=True)

scene = rayfront.Scene.load(Path(__file__).resolve().parents[2] / "assets" / "models" / "room.glb")
# The shell gets the map. The furniture still casts its shadows and bounces its light.
shell = [each for each in scene.objects if each.name in ("Floor", "Rug", "Walls", "Panelled wall", "Ceiling")]
baked = rayfront.bake(scene, shell, size=(args.size, args.size), spp=args.spp, sun=(25, -60), caustics="windows")

baked.save(args.folder / "lightmap.exr")
baked.save(args.folder / "room.glb")
print(baked)
