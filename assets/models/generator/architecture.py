"""The room's shell. Each wall is drawn along X with its face at Z = 0, looking towards +Z."""

from collections.abc import Sequence
from random import Random

import finishes as f
import numpy as np
from gltf import Document, Parts
from mesh import Floats, Mesh, floats, grid, join, move, turn
from shapes import Corner, block, board, lathe, moulding, sheet, tube

# Half of the room along X and Z.
HALF_WIDTH, HALF_DEPTH = 2.5, 2.6
HEIGHT, THICKNESS = 2.9, 0.26
NORTH, SOUTH = move(z=-HALF_DEPTH), turn("y", 180) @ move(z=-HALF_DEPTH)
WEST, EAST = turn("y", 90) @ move(z=-HALF_WIDTH), turn("y", -90) @ move(z=-HALF_WIDTH)

# Along the west wall.
WINDOWS = (-1.1, 1.1)
HALF_WINDOW, SILL, LINTEL = 0.7, 0.42, 2.55
# Along the south wall.
DOOR, HALF_DOOR, DOOR_HEIGHT = -1.45, 0.43, 2.1

SKIRTING: list[Corner] = [(0.02, 0, 0), (0.02, 0.11, 0.004), (0.011, 0.118, 0.004), (0.011, 0.14, 0.008), (0, 0.14, 0)]
CORNICE: list[Corner] = [(0, -0.12, 0), (0.014, -0.12, 0), (0.014, -0.014, 0.085), (0.12, -0.014, 0), (0.12, 0, 0)]


def parquet() -> Parts:
    """Herringbone, whose ends run under the walls."""
    random = Random(1)
    width, ratio, joint = 0.115, 6, 0.0014
    plank = sheet(width * ratio - joint, width - joint).placed(turn("x", -90))
    by_tone: list[list[Mesh]] = [[] for _ in f.FLOORBOARDS]
    for column in range(-4, 5):
        for row in range(-24, 24):
            for x, z, angle in (ratio / 2, 0.5, 0), (0.5, 1 + ratio / 2, 90):
                corner = floats([row + column * ratio + x, 0, row - column * ratio + z])
                place = turn("y", -45) @ move(*corner * width) @ turn("y", angle)
                if abs(place[0, 3]) < HALF_WIDTH + 0.24 and abs(place[2, 3]) < HALF_DEPTH + 0.24:
                    own = plank.projected((0.8, 0, 0), (0, 0, 2.6), (random.random(), random.random()))
                    by_tone[int(random.random() * len(by_tone))].append(own.placed(place))
    x, z = HALF_WIDTH + THICKNESS, HALF_DEPTH + THICKNESS
    return [*zip(map(join, by_tone), f.FLOORBOARDS, strict=True), (block((-x, -0.2, -z), (x, -0.001, z)), f.JOINT)]


def wall(half: float, windows: Sequence[float] = ()) -> Mesh:
    end = half + THICKNESS - 0.01
    edges = [-end, *(x + side * HALF_WINDOW for x in windows for side in (-1, 1)), end]
    spans = [(left, right, -0.1, HEIGHT + 0.1) for left, right in zip(edges[::2], edges[1::2], strict=True)]
    spans += [(x - HALF_WINDOW, x + HALF_WINDOW, *ys) for x in windows for ys in ((-0.1, SILL), (LINTEL, HEIGHT + 0.1))]
    return join(block((left, low, -THICKNESS), (right, high, 0)) for left, right, low, high in spans)


def frame(width: float, height: float, bar: float, depth: float) -> Mesh:
    """Four mitred bars around the origin, which stand out from Z = 0. The size is the outer one."""
    bevel = min(bar, depth) / 5
    profile = [(0, 0), (0, depth - bevel), (bevel, depth), (bar - bevel, depth), (bar, depth - bevel), (bar, 0)]
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    return grid(
        [[(x * (width / 2 - inset), y * (height / 2 - inset), z) for x, y in corners] for inset, z in profile]
    ).faceted()


def window() -> Parts:
    middle, height, z = (SILL + LINTEL) / 2, LINTEL - SILL, -0.19
    bars = [frame(2 * HALF_WINDOW + 0.01, height + 0.01, 0.06, 0.07).at(0, middle, z)]
    bars.append(block((-0.035, SILL, z), (0.035, LINTEL, z + 0.06)))
    bars += [
        block((-HALF_WINDOW, y - 0.013, z), (HALF_WINDOW, y + 0.013, z + 0.04))
        for y in SILL + height * floats([1, 2]) / 3
    ]
    bars.append(frame(2 * HALF_WINDOW + 0.15, height + 0.15, 0.078, 0.018).at(y=middle))
    bars.append(board((-HALF_WINDOW - 0.1, SILL - 0.025, z), (HALF_WINDOW + 0.1, SILL + 0.01, 0.05), 0.006))
    handle = block((-0.007, 1.32, z + 0.06), (0.007, 1.44, z + 0.085))
    return [(join(bars), f.TRIM), (handle, f.BRASS), (sheet(2 * HALF_WINDOW, height).at(0, middle, z + 0.02), f.PANE)]


def curtain() -> Parts:
    u, drop = np.meshgrid(np.linspace(-0.5, 0.5, 49), np.linspace(1, 0, 6))
    phase = 2 * np.pi * 6 * u + 1.5 * drop * np.sin(9 * u + 1) + 0.5 * np.sin(5 * drop + 14 * u) * drop
    x = u * (0.36 + 0.07 * drop) + 0.008 * np.sin(2 * phase)
    return [
        (grid(np.stack([x, 2.69 - 2.675 * drop, 0.12 + (0.026 + 0.018 * drop) * np.sin(phase)], axis=-1)), f.CURTAIN)
    ]


def curtain_rail() -> Parts:
    rail = tube([(x, 2.7, 0.12) for x in (-2.25, -2.249, 2.249, 2.25)], [0, 0.011, 0.011, 0])
    return [(join([rail, *(tube([(x, 2.7, 0), (x, 2.7, 0.12)], 0.007) for x in (-2.18, 0, 2.18))]), f.IRON)]


def door() -> Parts:
    wood = [block((-HALF_DOOR + 0.004, 0.008, 0.002), (HALF_DOOR - 0.004, DOOR_HEIGHT - 0.004, 0.012))]
    wood += [frame(0.6, height, 0.03, 0.012).at(0, y, 0.012) for y, height in ((0.52, 0.66), (1.48, 0.98))]
    wood.append(frame(2 * HALF_DOOR + 0.18, DOOR_HEIGHT + 0.18, 0.09, 0.028).at(y=DOOR_HEIGHT / 2))
    rose = lathe([(0.026, 0, 0), (0.026, 0.008, 0), (0.009, 0.008, 0), (0.009, 0.055, 0), (0, 0.055, 0)], 12)
    lever = tube([(0, 0, 0.046), (-0.119, 0, 0.046), (-0.12, 0, 0.046)], [0.008, 0.008, 0])
    handle = join([rose.placed(turn("x", 90)), lever]).at(0.36, 1.02, 0.012)
    switch = board((0.64, 1.08, 0), (0.725, 1.165, 0.009))
    return [
        (join([*wood, switch]), f.TRIM),
        (handle, f.BRASS),
        (sheet(2 * HALF_DOOR, DOOR_HEIGHT).at(0, DOOR_HEIGHT / 2, 0.001), f.JOINT),
    ]


def panelling() -> Mesh:
    bays = [(-1.88, 0.86), (0, 2.6), (1.88, 0.86)]
    rows = [(0.53, 0.5), (1.78, 1.72)]
    return join(frame(width, height, 0.03, 0.014).at(x, y) for x, width in bays for y, height in rows)


def add_to(document: Document) -> None:
    def trim(half: float, place: Floats) -> Mesh:
        gaps = [DOOR - HALF_DOOR - 0.08, DOOR + HALF_DOOR + 0.08] if place is SOUTH else []
        ends = [-half, *gaps, half]
        skirting = [moulding(SKIRTING, *span) for span in zip(ends[::2], ends[1::2], strict=True)]
        return join([*skirting, moulding(CORNICE, -half, half).at(y=HEIGHT)]).placed(place)

    x, z = HALF_WIDTH + THICKNESS, HALF_DEPTH + THICKNESS
    plain = [wall(HALF_WIDTH).placed(SOUTH), wall(HALF_DEPTH).placed(EAST), wall(HALF_DEPTH, WINDOWS).placed(WEST)]
    sides = [(HALF_WIDTH, NORTH), (HALF_WIDTH, SOUTH), (HALF_DEPTH, EAST), (HALF_DEPTH, WEST)]
    document.add("Floor", parquet())
    document.add("Ceiling", [(block((-x, HEIGHT, -z), (x, HEIGHT + 0.2, z)), f.CEILING)])
    document.add("Walls", [(join(plain), f.WALL)])
    document.add("Panelled wall", [(join([wall(HALF_WIDTH), panelling()]), f.PANELLING)], NORTH)
    document.add("Skirting and cornice", [(join(trim(*side) for side in sides), f.TRIM)])
    document.add("Window", window(), *(WEST @ move(along) for along in WINDOWS))
    document.add("Curtain", curtain(), *(WEST @ move(along) for along in (-1.95, -0.2, 0.2, 1.95)))
    document.add("Curtain rail", curtain_rail(), WEST)
    document.add("Door", door(), SOUTH @ move(DOOR))
