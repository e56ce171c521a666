"""A fig in a pot, cut branches, and the garden outside."""

from random import Random

import finishes as f
import numpy as np
from gltf import Document, Parts
from mesh import Floats, Mesh, grid, join, move, scale, turn
from shapes import Corner, block, curve, lathe, tube


def leaf(rows: int, columns: int) -> Mesh:
    """Of length 1 along +Z, folded on its midrib and drooping."""
    across, along = np.meshgrid(np.linspace(1, -1, columns), (1 - np.cos(np.linspace(0, np.pi, rows))) / 2)
    width = 0.31 * np.abs(np.sin(np.pi * along**1.15)) ** 0.75
    y = 0.3 * np.abs(across) * width - 0.24 * along**2 + 0.02 * np.sin(15 * along + across) * across**2 * (width > 0.01)
    return grid(np.stack([across * width, y, along], axis=-1))


def leaves_along(stem: Floats, size: float, random: Random) -> list[Floats]:
    """A leaf's place at each point, a golden angle from the last. Those at the tip stand up."""
    places = []
    for index, point in enumerate(stem):
        lift = 15 + 45 * (index / len(stem)) ** 2 + 25 * random.random()
        length = size * (0.75 + 0.4 * random.random())
        heading = turn("y", 137.5 * index + 40 * random.random())
        places.append(
            move(*point)
            @ heading
            @ turn("x", -lift)
            @ turn("z", 40 * random.random() - 20)
            @ scale(length, length, length)
        )
    return places


def add_fig(document: Document, place: Floats) -> None:
    random = Random(3)
    pot: list[Corner] = [(0.14, 0, 0), (0.21, 0.16, 0.4), (0.2, 0.42, 0), (0.185, 0.42, 0), (0.185, 0.37, 0)]
    tips = [(0.02, 1.9, -0.02), (0.3, 1.5, 0.14), (-0.12, 1.3, 0.26)]
    stems = [curve([(0.1 * x, 0.37, 0.1 * z), (0, 0.6 * y, 0), (x, y, z)], 12) for x, y, z in tips]
    bark = join(tube(stem, np.linspace(0.014, 0.005, 12), 6) for stem in stems)
    soil = lathe([(0.186, 0.38, 0), (0, 0.39, 0)], 12)
    document.add("Fig", [(lathe(pot, 28, 8), f.TERRACOTTA), (soil, f.SOIL), (bark, f.BARK)], place)
    spray = join(leaf(9, 5).placed(at) for at in leaves_along(np.linspace((0, -0.3, 0), (0, 0, 0), 7), 0.3, random))
    sprays = [
        place @ move(*stem[index]) @ turn("y", 360 * random.random())
        for stem, indices in zip(stems, ((11, 9, 7), (11, 8), (11,)), strict=True)
        for index in indices
    ]
    document.add("Fig leaves", [(spray, f.LEAF)], *sprays)


def branch() -> Parts:
    """To stand in a vase."""
    stem = curve([(0, 0.05, 0), (0, 0.4, 0), (0.17, 0.58, 0)], 22)
    leaves = join(leaf(5, 3).placed(at) for at in leaves_along(stem[8:], 0.075, Random(4)))
    return [(tube(stem[::3], 0.002, 4), f.BARK), (leaves, f.LEAF)]


def add_garden(document: Document) -> None:
    """It is paved, since a lawn would turn the ceiling green, and low enough to let the sun in."""
    random = Random(5)

    def anyhow() -> Floats:
        return turn("y", 360 * random.random()) @ turn("x", 360 * random.random())

    blade = grid([[(0, 0, -0.06), (0.035, 0, 0)], [(-0.035, 0, 0), (0, 0, 0.06)]])
    twig = join(blade.placed(anyhow() @ move(z=0.25 + 0.3 * random.random()) @ anyhow()) for _ in range(330))
    hedge = [
        move(-7.4 - 0.5 * random.random(), y + 0.6 * random.random(), z + 0.5 * random.random())
        @ anyhow()
        @ scale(1.7, 1.7, 1.7)
        for z in np.arange(-13, 9, 1.0)
        for y in (0.2, 1.0, 1.8)
    ]
    document.add("Terrace", [(block((-12, -0.3, -20), (-2.7, -0.05, 15)), f.STONE)])
    document.add("Shrub", [(twig, f.FOLIAGE)], *hedge)
