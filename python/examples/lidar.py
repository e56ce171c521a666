"""A spinning lidar crosses a room while someone walks past. It writes x, y, z, intensity and the object's id."""

import argparse
from pathlib import Path

import numpy as np

import rayfront

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--scans", type=int, default=20)
parser.add_argument("--beams", type=int, default=64)
args = parser.parse_args()
args.folder.mkdir(parents=True, exist_ok=True)

scene = rayfront.Scene.load(Path(__file__).resolve().parents[2] / "assets" / "models" / "room.glb")
walker = scene.add_box((0.4, 1.7, 0.3), name="walker")
caster = rayfront.RayCaster(scene)

up, around = np.meshgrid(np.radians(np.linspace(-25, 15, args.beams)), np.radians(np.arange(1024) * 360 / 1024))
directions = np.stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)], -1)

for scan, time in enumerate(np.linspace(0, 1, args.scans)):
    walker.transform = (1.2 - 2.4 * time, 0.85, 0.3)
    hits = caster.closest_hits((0, 1.2, 2 - time), directions, t_max=30)
    intensity = np.abs(np.sum(hits.normal * directions, -1))
    returns = np.dstack([hits.point, intensity, hits.instance])[hits.is_hit]
    np.save(args.folder / f"{scan:04}.npy", returns)
    print(f"scan {scan}: {len(returns)} returns, {np.sum(hits.instance == walker.id)} from the walker")
