"""A living room of 5 by 5.2 metres, with two windows that face -X."""

import architecture
import finishes as f
import furniture
import ornaments
import plants
from architecture import EAST, HEIGHT, NORTH, SOUTH
from gltf import Document
from mesh import Floats, move, scale, turn
from shapes import slab

RUG_TOP = 0.012


def at(x: float, y: float, z: float, heading: float = 0, size: float = 1) -> Floats:
    return move(x, y, z) @ turn("y", heading) @ scale(size, size, size)


def add_seating(document: Document) -> None:
    sofa = NORTH @ move(0, 0, 0.54)
    furniture.add_sofa(document, sofa)
    document.add("Throw", furniture.throw(), sofa @ move(0.5))
    cushions = [
        ("Slate", f.SLATE, -0.74, -0.02, 28, 1.05),
        ("Ochre", f.OCHRE, -0.44, 0.07, 10, 0.85),
        ("Rust", f.RUST, 0.74, 0, -26, 1),
    ]
    for name, material, x, z, heading, size in cushions:
        place = sofa @ at(x, 0.45, z + 0.04, heading, size) @ turn("x", -20)
        document.add(f"{name} cushion", furniture.scatter_cushion(material), place)
    rug = slab((3.1, RUG_TOP, 2.2), 0.02, 0.005, 1).projected((1 / 0.44, 0, 0), (0, 0, 1 / 0.62))
    document.add("Rug", [(rug, f.RUG)], move(0, 0, -0.5))
    furniture.add_armchairs(document, at(-1.42, 0.006, -0.5, 72), at(-1.6, 0, 1.55, 125))
    document.add("Pouf", furniture.pouf(), move(1.12, RUG_TOP, -0.85))
    document.add("Coffee table", furniture.coffee_table(), move(0, RUG_TOP, -0.8))
    document.add("Side table", furniture.side_table(), move(1.47, 0, -1.85), move(-2, 0, 0.85))
    document.add("Floor lamp", furniture.floor_lamp(), move(1.72, 0, -2.28))
    document.add("Pendant", furniture.pendant(), move(0, HEIGHT, -0.8))


def add_cases(document: Document) -> None:
    """The bookcase and the sideboard, and all the small things that stand about."""
    bays = [EAST @ move(x, 0, 0.025) for x in (-1.1, -0.3, 0.5)]
    sideboard = SOUTH @ move(0.7, 0, 0.25)
    document.add("Bookcase", furniture.bookcase(), *bays)
    document.add("Sideboard", furniture.sideboard(), sideboard)

    def shelf(bay: int, level: int, x: float, z: float = 0.17, lift: float = 0, size: float = 1) -> Floats:
        return bays[bay] @ at(x, furniture.SHELVES[level] + lift, z, size=size)

    # The length of each row of books, and the bays and levels that have it.
    rows = [
        (0.6, [(0, 0), (2, 1), (1, 4)]),
        (0.56, [(1, 0), (0, 3)]),
        (0.36, [(0, 1), (2, 3), (1, 2)]),
        (0.3, [(2, 0), (0, 4)]),
    ]
    for seed, (length, places) in enumerate(rows):
        books = ornaments.row_of_books(seed + 1, length)
        document.add(f"Books {'ABCD'[seed]}", books, *(shelf(bay, level, -0.372, 0.27) for bay, level in places))

    table = at(0, RUG_TOP + furniture.COFFEE_TABLE_TOP, -0.8)
    top = sideboard @ move(y=furniture.SIDEBOARD_TOP)
    piles = [
        table @ at(0.24, 0, 0.04, -14),
        top @ at(0.05, 0, 0.02, 6),
        shelf(1, 1, -0.17),
        shelf(0, 2, 0.15),
        shelf(2, 4, 0.17),
        shelf(2, 2, -0.17),
    ]
    document.add("Pile of books", ornaments.pile_of_books([2, 0]), *piles)
    vases = [table @ at(-0.2, 0, -0.04, size=0.8), top @ at(0.62, 0, 0, size=1.25)]
    document.add(
        "White vase", ornaments.pot(ornaments.VASE, f.PORCELAIN), *vases, shelf(0, 2, -0.18), shelf(2, 4, -0.16)
    )
    branches = [vases[0] @ at(0, 0, 0, 130 * n, 0.85 - 0.08 * n) for n in range(3)] + [
        vases[1] @ at(0, 0, 0, 100 * n, 1 - 0.08 * n) for n in range(4)
    ]
    document.add("Branch", plants.branch(), *branches)
    document.add(
        "Dark vase",
        ornaments.pot(ornaments.VASE, f.STONEWARE),
        shelf(1, 3, 0.2),
        shelf(0, 4, 0.24, size=0.8),
        shelf(2, 5, 0.1, size=1.3),
    )
    jars = [
        shelf(1, 1, 0.2, size=1.2),
        shelf(2, 3, 0.26),
        shelf(0, 1, 0.26),
        shelf(2, 2, 0.2, size=1.3),
        move(1.47, furniture.SIDE_TABLE_TOP, -1.85),
    ]
    document.add("Jar", ornaments.pot(ornaments.JAR, f.TERRACOTTA), *jars)
    bowls = [
        piles[0] @ at(0, 0.06, 0, size=0.55),
        piles[1] @ at(0, 0.06, 0, size=0.8),
        shelf(1, 3, -0.14),
        shelf(2, 0, 0.22),
        shelf(0, 2, 0.15, lift=0.06, size=0.7),
    ]
    document.add("Bowl", ornaments.pot(ornaments.BOWL, f.BRASS), *bowls)
    document.add("Cup", ornaments.cup(), table @ at(-0.02, 0, 0.17, -20), at(-1.98, furniture.SIDE_TABLE_TOP, 0.87, 40))
    document.add("Table lamp", furniture.table_lamp(), top @ move(-0.64))
    document.add("Mirror", ornaments.mirror(), SOUTH @ move(0.7, 1.55))


def build() -> bytes:
    document = Document(is_compact=True)
    document.add_camera("Sofa", (1.3, 1.4, 2.3), (-0.49, 1.04, -2.2), 48)
    document.add_camera("Shelves", (-1.05, 1.45, 1.75), (1.6, 1.15, -1.5), 48)
    document.add_camera("Middle", (0, 1.45, 0.45), (0, 1.45, -2.6), 70)
    architecture.add_to(document)
    add_seating(document)
    add_cases(document)
    pictures = [NORTH @ move(x, 1.68) for x in (-0.76, 0, 0.76)] + [EAST @ move(1.75, 1.55)]
    for kind, place in enumerate(pictures):
        document.add(f"Picture {kind + 1}", ornaments.picture(kind), place)
    plants.add_fig(document, move(-1.75, 0, -2.05))
    plants.add_garden(document)
    return document.to_bytes()
