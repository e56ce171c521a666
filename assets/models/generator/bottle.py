"""A bottle of perfume, 11 cm tall. It is drawn in millimetres and written in metres."""

import label
import numpy as np
from gltf import Document, Json, Material, linear
from mesh import Mesh, floats, grid, join, scale
from shapes import Corner, curve, lathe, rounded, sheet, tube

WIDTH, HEIGHT, DEPTH = 62, 78, 34
CORNER_RADIUS = 8
# Heights inside the bottle.
FLOOR, LEVEL, CEILING = 12, 65, 72


def solid(name: str, ior: float, colour: str, distance: float, roughness: float = 0) -> Material:
    volume = {"thicknessFactor": 0.01, "attenuationColor": linear(colour), "attenuationDistance": distance}
    extensions: dict[str, Json] = {"transmission": {"transmissionFactor": 1}, "ior": {"ior": ior}, "volume": volume}
    return Material(name, roughness=roughness, extensions=extensions)


def cavity(top: float, top_radius: float, growth: float) -> Mesh:
    """The hollow as a blower leaves it: a squared oval in plan, with a bowl for its floor."""
    half_width, half_depth = WIDTH / 2 - 4.5 + growth, DEPTH / 2 - 4 + growth
    profile: list[Corner] = [(0, FLOOR - growth, 0), (half_depth * 0.4, FLOOR - growth, 20)]
    profile += [(half_depth, FLOOR + 2 - growth, 5), (half_depth, top, top_radius), (0, top, 0)]
    points, normals = rounded(profile, 6)
    angles = np.linspace(0, 2 * np.pi, 57)
    circle = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=-1)
    squared = circle / np.linalg.norm(circle, 4.5, axis=-1, keepdims=True)
    plan = squared * [half_width / half_depth, 0, 1]
    gradient = np.sign(squared) * np.abs(squared) ** 3.5 * [half_depth / half_width, 0, 1]
    up = floats([0, 1, 0])
    positions = points[:, :1, None] * plan + points[:, 1:, None] * up
    return grid(positions, normals[:, :1, None] * gradient + normals[:, 1:, None] * up)


def glass() -> Mesh:
    radius = CORNER_RADIUS
    profile: list[Corner] = [(0, 0, 0), (radius - 2, 0, 1.2), (radius, 2, 1.2)]
    profile += [(radius, HEIGHT - 3.5, 2), (radius - 4.5, HEIGHT, 2), (0, HEIGHT, 0)]
    outside = lathe(profile, 40, 6, (WIDTH / 2 - radius, DEPTH / 2 - radius))
    return join([outside, cavity(CEILING, 4, 0).inside_out()])


def cap() -> Mesh:
    """A fluted drum between two plain rims."""
    radius, low, high = 13.5, 3.0, 21.0
    angles = np.linspace(0, 2 * np.pi, 28 * 6 + 1)
    ribs = radius - 1.2 + 0.9 * np.abs(np.sin(14 * angles))
    ring = np.stack([ribs * np.sin(angles), 0 * angles, ribs * np.cos(angles)], axis=-1)
    # Halving each rib's quads both ways would tilt the normals, so they are taken from the ring.
    outward = np.cross(np.roll(ring[:-1], -1, axis=0) - np.roll(ring[:-1], 1, axis=0), [0, 1, 0])
    normals = floats([np.vstack([outward, outward[:1]])] * 2)
    flutes = grid([ring + [0, low, 0], ring + [0, high, 0]], normals)
    foot = lathe([(9, 0, 0), (radius, 0, 0.7), (radius, low, 0.5), (11, low, 0)], 64, 2)
    crown = [
        (11, high, 0),
        (radius, high, 0.5),
        (radius, high + 3.4, 1.2),
        (10.6, high + 3.4, 0.3),
        (10.6, high + 2, 0),
    ]
    return join([flutes, foot, lathe(crown, 64, 3)])


def build() -> bytes:
    gold = Material("Gold", "#fadc9e", roughness=0.14, metallic=1)
    lacquer = Material("Lacquer", "#12161f", roughness=0.08)
    tubing = solid("Tubing", 1.46, "#f4f4f4", 0.002, roughness=0.15)
    collar: list[Corner] = [(7, 0, 0), (11.5, 0, 0.3), (11.5, 1.6, 0.7), (9.5, 1.6, 0.4), (9.5, 7, 0)]
    pump: list[Corner] = [(0, -12, 0), (1.8, -12, 0.4), (1.8, -9.5, 0.5), (3.4, -8.5, 0.5), (3.4, 0.5, 0), (0, 0.5, 0)]
    dip = curve([(0, HEIGHT - 11, 0), (0, 45, 0), (1, 28, -1), (12, FLOOR + 2.5, -3)], 16)
    dip_ends = np.concatenate([dip[:1] + [0, 0.1, 0], dip, dip[-1:] + [0.05, -0.07, 0]])
    inlay: list[Corner] = [(10.6, 23.6, 0), (7, 24.5, 30), (0, 24.5, 0)]
    objects = [
        ("Bottle", glass(), solid("Glass", 1.52, "#fafefd", 0.05)),
        # It reaches a little into the glass, so that no film of air lies between them.
        ("Perfume", cavity(LEVEL, 0.3, 0.15), solid("Perfume", 1.36, "#fdd48c", 0.026)),
        ("Pump", lathe(pump, 20, 2).at(y=HEIGHT), Material("Steel", "#e4e2de", 0.25, 1)),
        ("Dip tube", tube(dip_ends, [0] + [0.75] * len(dip) + [0], 10), tubing),
        ("Collar", lathe(collar, 56, 2).at(y=HEIGHT + 0.02), gold),
        ("Cap", cap().at(y=HEIGHT + 6.5), gold),
        ("Inlay", lathe(inlay, 64, 12).at(y=HEIGHT + 6.5), lacquer),
        ("Label", sheet(label.WIDTH, label.HEIGHT).at(0, 39, DEPTH / 2 + 0.1), label.material()),
        (
            "Label's back",
            sheet(label.WIDTH, label.HEIGHT).at(0, 39, DEPTH / 2 + 0.05),
            Material("Paper", "#f6f0e4", 0.8),
        ),
    ]
    document = Document()
    for name, mesh, material in objects:
        document.add(name, [(mesh.placed(scale(0.001, 0.001, 0.001)), material)])
    return document.to_bytes()
