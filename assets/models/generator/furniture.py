"""Seats, tables, cases and lamps. Each stands on the origin and faces +Z."""

import finishes as f
import numpy as np
from gltf import Document, Material, Parts
from mesh import Floats, Mesh, floats, grid, join, move, scale, turn
from shapes import (
    Corner,
    block,
    board,
    curve,
    cushion,
    lathe,
    pillow,
    rounded,
    slab,
    tube,
)

# The tops of the bookcase's shelves.
SHELVES = [0.1 + 0.39 * index for index in range(6)]
SIDEBOARD_TOP, COFFEE_TABLE_TOP, SIDE_TABLE_TOP = 0.76, 0.38, 0.52


def legs(x: float, z: float, height: float, splay: float = 0.03, radius: float = 0.022) -> Mesh:
    return join(
        tube([(a * (x + splay), 0, b * (z + splay)), (a * x, height, b * z)], [0.6 * radius, radius], 10)
        for a in (-1, 1)
        for b in (-1, 1)
    )


def piping(width: float, depth: float, radius: float) -> Mesh:
    x, z = width / 2, depth / 2
    corners: list[Corner] = [(0, -z, 0), (x, -z, radius), (x, z, radius), (-x, z, radius), (-x, -z, radius), (0, -z, 0)]
    return tube(np.insert(rounded(corners, 3)[0], 1, 0, axis=1), 0.0045, 4)


def add_sofa(document: Document, place: Floats) -> None:
    def upholstered(mesh: Mesh) -> Parts:
        return [(f.woven(mesh), f.LINEN)]

    base = join(
        [slab((2.1, 0.14, 0.88), 0.025, 0.025).at(y=0.16), slab((2.1, 0.55, 0.14), 0.05, 0.05, 3).at(0, 0.2, -0.39)]
    )
    seat = join([cushion((0.97, 0.15, 0.76), 0.04, (0.004, 0.03, 0.014)), piping(0.955, 0.745, 0.035).at(y=0.065)])
    arm = cushion((0.17, 0.48, 0.94), 0.06, (0.015, 0.012, 0.008))
    back = cushion((0.96, 0.44, 0.14), 0.06, (0.006, 0.018, 0.055))
    document.add("Sofa", [*upholstered(base), (f.grained(legs(1.02, 0.36, 0.17), "y"), f.WALNUT)], place)
    document.add("Sofa arm", upholstered(arm), *(place @ move(x, 0.395) for x in (-1.06, 1.06)))
    document.add("Sofa seat", upholstered(seat), *(place @ move(x, 0.375, 0.09) for x in (-0.487, 0.487)))
    backs = [place @ move(x, 0.665, -0.24) @ turn("x", lean) for x, lean in ((-0.485, -13), (0.485, -11))]
    document.add("Sofa back", upholstered(back), *backs)


def scatter_cushion(material: Material) -> Parts:
    return [(pillow(0.48, 0.46, 0.17).projected((5, 0, 0), (0, 5, 0)), material)]


def throw() -> Parts:
    """A folded blanket, which hangs over the front of the sofa's seat."""
    fall: list[Corner] = [
        (0.52, 0.17, 0),
        (0.505, 0.32, 0.3),
        (0.5, 0.478, 0.06),
        (0.3, 0.493, 1),
        (0.1, 0.495, 1),
        (-0.14, 0.478, 0),
    ]
    path, outward = rounded(fall, 5)
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])[:, None]
    u = np.linspace(-0.5, 0.5, 25)
    ripple = (0.007 + 0.008 * np.exp(-5 * along)) * (1 + np.sin(24 * u + 4 * along + 2 * np.sin(9 * u)))
    z, y = (path[:, axis, None] + outward[:, axis, None] * ripple for axis in (0, 1))
    return [(f.woven(grid(np.stack([0.4 * u + 0.05 * along, y, z], axis=-1))), f.SLATE)]


def add_armchairs(document: Document, *places: Floats) -> None:
    """Loose cushions in a frame of turned wood."""
    wood = []
    for x in -0.34, 0.34:
        wood.append(tube([(x, 0, 0.36), (x, 0.3, 0.33), (x, 0.55, 0.3)], [0.013, 0.021, 0.016], 10))
        wood.append(tube([(x, 0, -0.42), (x, 0.26, -0.33), (x, 0.52, -0.27)], [0.013, 0.021, 0.016], 10))
        wood.append(slab((0.062, 0.024, 0.72), 0.03, 0.01).placed(move(x, 0.525, 0.01) @ turn("x", -3)))
        wood.append(tube([(x, 0.3, 0.33), (x, 0.24, -0.33)], 0.019))
        wood.append(tube([(0.85 * x, 0.24, -0.3), (0.85 * x, 0.76, -0.46)], 0.016))
    rails = [(0.34, 0.29, 0.32), (0.34, 0.24, -0.31), (0.3, 0.5, -0.38), (0.3, 0.75, -0.457)]
    wood += [tube([(-x, y, z), (x, y, z)], 0.019) for x, y, z in rails]
    pad = f.woven(cushion((0.61, 0.11, 0.6), 0.045, (0.006, 0.03, 0.01)))
    poses = [move(0, 0.355, 0.07) @ turn("x", -5), move(0, 0.62, -0.325) @ turn("x", 73) @ scale(1, 1, 0.85)]
    document.add("Armchair", [(f.grained(join(wood), "z"), f.WALNUT)], *places)
    document.add("Armchair cushion", [(pad, f.RUST)], *(place @ pose for place in places for pose in poses))


def pouf() -> Parts:
    drum = lathe([(0, 0, 0), (0.25, 0, 0.06), (0.275, 0.18, 0.5), (0.25, 0.36, 0.08), (0, 0.38, 0)], 28)
    return [(f.woven(drum), f.OCHRE)]


def coffee_table() -> Parts:
    top: list[Corner] = [(0, -0.032, 0), (0.28, -0.032, 0), (0.31, -0.012, 0.006), (0.31, 0, 0.005), (0, 0, 0)]
    board = lathe(top, 40, 2, (0.28, 0.002)).at(y=COFFEE_TABLE_TOP)
    return [(join([f.grained(board), f.grained(legs(0.36, 0.15, 0.35, 0.05, 0.024), "y")]), f.WALNUT)]


def side_table() -> Parts:
    stem: list[Corner] = [(0.15, 0, 0), (0.15, 0.012, 0), (0.012, 0.02, 0.02), (0.012, SIDE_TABLE_TOP - 0.02, 0)]
    top = lathe([(0, -0.022, 0), (0.22, -0.022, 0), (0.22, 0, 0.005), (0, 0, 0)], 32, 1).at(y=SIDE_TABLE_TOP)
    return [(lathe(stem, 20, 2), f.IRON), (top, f.PORCELAIN)]


def bookcase() -> Parts:
    """One bay, 0.8 m wide, with its back at Z = 0."""
    top = SHELVES[-1] + 0.003
    sides = [board((x - 0.012, 0, 0), (x + 0.012, top, 0.32), 0.002) for x in (-0.388, 0.388)]
    shelves = [block((-0.38, y - 0.026, 0), (0.38, y, 0.314)) for y in SHELVES]
    plinth, back = block((-0.38, 0, 0.27), (0.38, 0.08, 0.29)), block((-0.38, 0.08, 0.001), (0.38, top - 0.01, 0.01))
    return [(join([f.grained(join([*sides, back]), "y"), f.grained(join([*shelves, plinth]))]), f.OAK)]


def sideboard() -> Parts:
    case = join([board((-0.9, 0.22, -0.21), (0.9, SIDEBOARD_TOP, 0.2), 0.008), legs(0.76, 0.13, 0.23)])
    doors = [
        block((x - 0.216, 0.245, 0.2), (x + 0.216, SIDEBOARD_TOP - 0.025, 0.214))
        for x in (-0.657, -0.219, 0.219, 0.657)
    ]
    pulls = [block((x - 0.005, 0.52, 0.214), (x + 0.005, 0.64, 0.234)) for x in (-0.475, -0.401, 0.401, 0.475)]
    return [(join([f.grained(case), f.grained(join(doors), "y")]), f.WALNUT), (join(pulls), f.BRASS)]


def floor_lamp() -> Parts:
    stem = lathe([(0.15, 0, 0), (0.15, 0.02, 0.006), (0.01, 0.024, 0.01), (0.01, 1.5, 0), (0, 1.5, 0)], 20, 2)
    spokes = [tube([(0, 1.49, 0), (0.172, 1.66, 0)], 0.002, 4).placed(turn("y", angle)) for angle in (0, 120, 240)]
    return [(join([stem, *spokes]), f.BRASS), (lathe([(0.235, 1.36, 0), (0.17, 1.68, 0)], 40), f.SHADE)]


def table_lamp() -> Parts:
    body: list[Corner] = [(0.06, 0, 0), (0.13, 0.13, 0.13), (0.02, 0.27, 0.06), (0.016, 0.36, 0)]
    return [(lathe(body, 20), f.STONEWARE), (lathe([(0.18, 0.31, 0), (0.13, 0.54, 0)], 32), f.SHADE)]


def pendant() -> Parts:
    """A paper lantern, which hangs from the origin."""
    outline = curve([(0.06, -0.66), (0.38, -0.6), (0.38, -0.36), (0.05, -0.3)], 14)
    angles = np.linspace(0, 2 * np.pi, 33)
    globe = grid([[(r * np.sin(angle), y, r * np.cos(angle)) for angle in angles] for r, y in floats(outline)])
    rose: list[Corner] = [(0.052, -0.302, 0), (0.004, -0.295, 0), (0.004, -0.025, 0), (0.05, -0.025, 0), (0.05, 0, 0)]
    return [(globe, f.SHADE), (lathe(rose, 16), f.BRASS)]
