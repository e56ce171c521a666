"""Makes the models in the folder above: `python3 assets/models/generator`. It needs NumPy."""

from pathlib import Path

import assembly
import bottle
import dusk
import fire
import pompom
import room
import toys


def main() -> None:
    folder = Path(__file__).resolve().parent.parent
    files = {"bottle.glb": bottle.build(), "room.glb": room.build(), **assembly.build()}
    files |= {
        "fire.npz": fire.build(),
        "dusk.hdr": dusk.build(),
        "toys.glb": toys.build(),
        "pompom.usda": pompom.build(),
    }
    for name, contents in files.items():
        (folder / name).write_bytes(contents)
        print(f"{name}: {len(contents):,} bytes")


if __name__ == "__main__":
    main()
