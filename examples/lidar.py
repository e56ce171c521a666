"""Scans a scene as a spinning lidar would: `python3 examples/lidar.py SCENE X Y Z points.xyz`."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

BEAMS, STEPS, RANGE_METRES = 64, 1024, 100.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("position", type=float, nargs=3, help="of the sensor, in metres")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    elevations = np.radians(np.linspace(-25, 15, BEAMS))
    azimuths = np.linspace(0, 2 * np.pi, STEPS, endpoint=False)
    up, around = (angles.ravel() for angles in np.meshgrid(elevations, azimuths))
    rays = np.zeros((BEAMS * STEPS, 8), np.float32)  # origin, t_min, direction, t_max
    rays[:, 0:3] = args.position
    rays[:, 4:7] = np.column_stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)])
    rays[:, 7] = RANGE_METRES

    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "rays.npy"), Path(folder, "hits.npy")
        np.save(asked, rays)
        subprocess.run(["rayfront", "trace", "--rays", asked, "-o", answered, "--", args.scene], check=True)
        hits = np.load(answered)

    returned = np.isfinite(hits["t"])
    rays, hits = rays[returned], hits[returned]
    points = rays[:, 0:3] + rays[:, 4:7] * hits["t"][:, None]
    np.savetxt(args.output, np.column_stack([points, hits["instance"]]), "%.5f %.5f %.5f %d")
    print(f"{len(hits)} of {len(returned)} beams returned, from {len(np.unique(hits['instance']))} objects")


if __name__ == "__main__":
    main()
