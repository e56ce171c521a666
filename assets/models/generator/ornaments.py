"""Books, pottery and pictures."""

from dataclasses import replace
from random import Random

import finishes as f
import numpy as np
from architecture import frame
from gltf import Material, Parts
from mesh import Mesh, face_normals, join, move, turn
from shapes import Corner, block, lathe, sheet, tube
from textures import BOOK_COLOURS

VASE: list[Corner] = [
    (0.04, 0, 0),
    (0.095, 0.1, 0.1),
    (0.022, 0.2, 0.05),
    (0.028, 0.26, 0),
    (0.022, 0.26, 0),
    (0.016, 0.2, 0),
]
JAR: list[Corner] = [
    (0.05, 0, 0),
    (0.075, 0.04, 0.08),
    (0.075, 0.14, 0.04),
    (0.045, 0.17, 0),
    (0.04, 0.168, 0),
    (0.06, 0.12, 0),
]
BOWL: list[Corner] = [
    (0.05, 0, 0),
    (0.11, 0.02, 0.08),
    (0.135, 0.07, 0),
    (0.129, 0.07, 0),
    (0.105, 0.024, 0.08),
    (0, 0.008, 0),
]


def pot(profile: list[Corner], material: Material) -> Parts:
    return [(lathe(profile, 24, 6), material)]


def cup() -> Parts:
    profile: list[Corner] = [
        (0.028, 0, 0),
        (0.04, 0.02, 0.03),
        (0.04, 0.08, 0),
        (0.037, 0.08, 0),
        (0.037, 0.06, 0),
        (0, 0.06, 0),
    ]
    handle = tube(
        [(0.038 + 0.024 * np.sin(angle), 0.045 + 0.022 * np.cos(angle), 0) for angle in np.linspace(0, np.pi, 7)],
        0.004,
        6,
    )
    return [(join([lathe(profile, 16), handle]), f.PORCELAIN)]


def book(thickness: float, height: float, depth: float, colour: int) -> Mesh:
    """It stands to the right of the origin, with its spine at Z = 0."""
    mesh = block((0, 0, -depth), (thickness, height, 0))
    axes = np.abs(face_normals(mesh.corners)).argmax(axis=1)
    uvs = mesh.projected((0.9 / thickness, 0, 0), (0, -0.98 / height, 0), (colour + 0.05, 0.99)).uvs
    uvs[axes == 0] = colour + 0.5, 0.02
    uvs[axes == 1] = len(BOOK_COLOURS) + 0.5, 0.5
    return replace(mesh, uvs=uvs / [len(BOOK_COLOURS) + 1, 1])


def row_of_books(seed: int, length: float) -> Parts:
    """It starts at the origin, and its last book leans on the others."""
    random = Random(seed)
    books, x = [], 0.0
    while x < length:
        thickness, height = 0.018 + 0.026 * random.random(), 0.2 + 0.085 * random.random()
        books.append(
            book(thickness, height, 0.18, int(random.random() * len(BOOK_COLOURS))).at(x, 0, -0.02 * random.random())
        )
        x += thickness + 0.001
    books.append(book(0.024, 0.2, 0.16, seed % len(BOOK_COLOURS)).placed(move(x + 0.052) @ turn("z", 15)))
    return [(join(books), f.BOOKS)]


def pile_of_books(colours: list[int]) -> Parts:
    """Each is 3 cm thick."""
    books = [
        book(0.0298, 0.28 - 0.02 * level, 0.2, colour).placed(
            turn("y", 7 * (level % 2)) @ move(0.14 - 0.01 * level, 0.03 * level, 0.1) @ turn("z", 90)
        )
        for level, colour in enumerate(colours)
    ]
    return [(join(books), f.BOOKS)]


def picture(kind: int) -> Parts:
    """It hangs about the origin."""
    return [
        (f.grained(frame(0.66, 0.84, 0.018, 0.032), "y"), f.OAK),
        (sheet(0.64, 0.82).at(z=0.016), f.MOUNT),
        (sheet(0.51, 0.68).at(z=0.017), f.PRINTS[kind]),
    ]


def mirror() -> Parts:
    rim = lathe([(0.45, 0, 0), (0.45, 0.03, 0), (0.44, 0.03, 0), (0.44, 0.015, 0)], 48)
    glass = lathe([(0.44, 0.016, 0), (0, 0.016, 0)], 48)
    return [(rim.placed(turn("x", 90)), f.BRASS), (glass.placed(turn("x", 90)), f.MIRROR)]
