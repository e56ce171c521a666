"""Three pinwheels and three balls, with one second of animation. One of each stands still."""

import numpy as np
from gltf import Document, Json, Material, Parts, numbers
from mesh import Floats, Mesh, floats, grid, join, move, scale, turn, unit
from numpy.typing import ArrayLike
from shapes import lathe, tube

# Close enough that nothing turns by more than a few degrees between two keys.
TIMES = np.linspace(0, 1, 121)
# The toys are in their places at this time.
MOMENT = 0.5
RAINBOW = ["#e5322d", "#f57f17", "#fbc916", "#5cb531", "#10a5b8", "#1f5fd0", "#7a3fc0", "#e8479a"]
BALL_RADIUS = 0.036


class AnimatedDocument(Document):
    def __init__(self) -> None:
        super().__init__()
        self.clip: Json = {"samplers": [], "channels": []}

    def keys(self, values: Floats) -> int:
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        view = self.view((np.round(values, 6) + 0.0).astype("<f4").tobytes())
        entry: Json = {"componentType": 5126, "count": len(values), "type": kind, "bufferView": view}
        if values.ndim == 1:
            entry |= {"min": numbers(values[0], 6), "max": numbers(values[-1], 6)}
        return self.index("accessors", entry)

    def add_moving(self, name: str, parts: Parts, path: ArrayLike, axis: ArrayLike, speed: float) -> None:
        """Adds an object that follows a path, and turns at `speed` radians a second."""
        self.add(name, parts)
        node = len(self.lists["nodes"]) - 1
        halves = (TIMES[:, None] - MOMENT) * speed / 2
        tracks = {
            "translation": floats(np.broadcast_to(floats(path), (len(TIMES), 3))),
            "rotation": floats(np.hstack([np.sin(halves) * unit(axis), np.cos(halves)])),
        }
        for target, values in tracks.items():
            self.lists["nodes"][node][target] = numbers(values[round(MOMENT * (len(TIMES) - 1))], 6)
            if np.ptp(values, axis=0).any():
                sampler = len(self.clip["samplers"])
                self.clip["samplers"].append({"input": self.keys(TIMES), "output": self.keys(values)})
                self.clip["channels"].append({"sampler": sampler, "target": {"node": node, "path": target}})
        self.lists["animations"] = [self.clip]


def gore(start: float, end: float, latitudes: tuple[float, float], steps: tuple[int, int]) -> Mesh:
    """The part of a unit sphere between two longitudes and two latitudes, in degrees."""
    around, up = np.meshgrid(
        np.radians(np.linspace(start, end, steps[0])), np.radians(np.linspace(*latitudes, steps[1]))
    )
    points = np.stack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)], axis=-1)
    return grid(points, points)


def vane() -> Mesh:
    """A corner of the sheet, curled over to the pin: a cone whose apex is the tip, at a radius of 1."""
    curl = np.linspace(0, np.pi, 17)[:, None]
    loop = 0.6 * np.sin(curl) * [np.cos(0.95), np.sin(0.95), 0] + 0.13 * (1 - np.cos(curl)) * [0, 0, 1]
    along = np.linspace(0, 0.995, 4)[:, None, None]
    return grid(loop * (1 - along) + along * floats([1, 0, 0.03]))


def add_pinwheel(document: AnimatedDocument, name: str, hub: Floats, radius: float, yaw: float, speed: float) -> None:
    brass, wood = Material("Brass", "#f3d38e", 0.25, 1), Material("Wood", "#d8b184", 0.5)
    facing = turn("y", yaw) @ scale(radius, radius, radius)
    parts = [
        (vane().placed(facing @ turn("z", 45 * index + 10)), Material(f"Vane {index + 1}", colour, 0.35))
        for index, colour in enumerate(RAINBOW)
    ]
    pin = gore(0, 360, (-90, 90), (17, 9)).placed(facing @ move(z=0.27) @ scale(0.09, 0.09, 0.06))
    axis = turn("y", yaw)[:3, 2]
    document.add_moving(name, [*parts, (pin, brass)], hub, axis, speed)

    x, height, z = hub - axis * 0.012
    stick = lathe([(0.0035, 0, 0), (0.0035, height + 0.008, 0.002), (0, height + 0.008, 0)], 12, 2)
    foot = lathe([(0, 0, 0), (0.036, 0, 0.002), (0.036, 0.016, 0.005), (0, 0.016, 0)], 32, 3)
    axle = tube([hub - axis * 0.012, hub + axis * radius * 0.27], 0.0012)
    document.add(f"{name}'s stand", [(join([stick, foot]).at(x, 0, z), wood), (axle, brass)])


def ball(colour: str, tilt: float) -> Parts:
    """White, with a band of colour."""
    place = turn("z", tilt) @ turn("x", 25) @ scale(BALL_RADIUS, BALL_RADIUS, BALL_RADIUS)
    caps = join(gore(0, 360, latitudes, (33, 7)) for latitudes in [(-90, -32), (32, 90)])
    band = gore(0, 360, (-32, 32), (33, 8))
    return [
        (caps.placed(place), Material("Ivory", "#f4efe2", 0.12)),
        (band.placed(place), Material("Band", colour, 0.12)),
    ]


def build() -> bytes:
    document = AnimatedDocument()
    add_pinwheel(document, "Still pinwheel", floats([-0.29, 0.2, -0.02]), 0.105, 22, 0)
    add_pinwheel(document, "Slow pinwheel", floats([-0.035, 0.265, -0.1]), 0.13, 8, 5)
    add_pinwheel(document, "Fast pinwheel", floats([0.265, 0.235, -0.04]), 0.145, -10, 24)

    time = TIMES[:, None] - MOMENT
    document.add("Still ball", ball(RAINBOW[0], 25), move(-0.185, BALL_RADIUS, 0.12))
    for name, colour, start, velocity in [
        ("Slow ball", RAINBOW[1], (-0.025, BALL_RADIUS, 0.15), floats([0.5, 0, 0.05])),
        ("Fast ball", RAINBOW[4], (0.15, BALL_RADIUS, 0.16), floats([1.7, 0, 0.1])),
    ]:
        spin = float(np.linalg.norm(velocity)) / BALL_RADIUS
        document.add_moving(name, ball(colour, 20), start + time * velocity, np.cross([0, 1, 0], velocity), spin)
    return document.to_bytes()
