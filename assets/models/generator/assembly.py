"""A pinion shaft in a flanged housing, on a ball bearing and a roller bearing.

It is in millimetres, with the shaft along Z. The planes X = 0 and Y = 0 pass through screws, balls and rollers.
"""

import numpy as np
from mesh import Floats, floats
from shapes import Corner
from solids import circle, face, ring, rings, skin, stl, turned

# Between parts that fit together, so that no two faces coincide.
GAP = 0.05
BORE, JOURNAL = 31, 15
FLANGE_TOP, HOUSING_TOP, COVER_TOP = 14, 66, 74
# Where each bearing's lower face is, and its width.
ROLLERS_AT, BALLS_AT, BEARING_WIDTH = 8, 46, 16
SCREWS = ring(circle(39.5, 4), 0)


def plate(inset: float, z: float) -> Floats:
    """The flange's outline: a square with round corners."""
    quarters = [
        np.roll(circle(15 - inset, 32), -8 * index, axis=0)[:9] + centre
        for index, centre in enumerate([(45, 45), (-45, 45), (-45, -45), (45, -45)])
    ]
    return ring(np.concatenate(quarters), z)


def housing() -> list[Floats]:
    edge = [plate(0, 0), plate(0, FLANGE_TOP - 1.5), plate(1.5, FLANGE_TOP)]
    outside: list[Corner] = [(45, FLANGE_TOP, 0), (39, FLANGE_TOP, 5.99), (39, 49, 0), (47, 54, 0)]
    outside += [(47, HOUSING_TOP - 1, 0), (46, HOUSING_TOP, 0)]
    body = rings(outside, 64)[1:]
    inside: list[Corner] = [(BORE, HOUSING_TOP, 0), (BORE, BALLS_AT, 0), (27, BALLS_AT, 0)]
    inside += [(27, ROLLERS_AT + BEARING_WIDTH, 0), (BORE, ROLLERS_AT + BEARING_WIDTH, 0), (BORE, 0, 0)]
    bore = rings(inside, 48)
    bolt_hole = rings([(6.8, FLANGE_TOP, 0), (5.5, FLANGE_TOP - 1.3, 0), (5.5, 0, 0)], 24)
    bolt_holes = [[loop + (x, y, 0) for loop in bolt_hole] for x in (-45, 45) for y in (-45, 45)]
    tapped_hole = rings([(3, HOUSING_TOP, 0), (3, 55.5, 0), (0, 53.8, 0)], 16)
    tapped_holes = [[loop + place for loop in tapped_hole] for place in SCREWS]
    return [
        *map(skin, [edge, body, bore, *bolt_holes, *tapped_holes]),
        face(edge[0], [bore[-1], *(hole[-1] for hole in bolt_holes)], faces_up=False),
        face(edge[-1], [body[0], *(hole[0] for hole in bolt_holes)]),
        face(body[-1], [bore[0], *(hole[0] for hole in tapped_holes)]),
    ]


def cover() -> list[Floats]:
    """Its spigot holds the ball bearing down, and its bore has a groove for a seal."""
    low, spigot_end = HOUSING_TOP + GAP, BALLS_AT + BEARING_WIDTH
    rim = rings([(46, low, 0), (47, low + 1, 0), (47, COVER_TOP - 1.5, 0), (45.5, COVER_TOP, 0)], 64)
    profile: list[Corner] = [(27, COVER_TOP, 0), (23, 78, 0), (15.4, 78, 0), (15.4, 75.5, 0), (20, 74.5, 0)]
    profile += [(20, 71.5, 0), (15.4, 70.5, 0), (15.4, 68, 0), (27, 66, 0), (27, spigot_end, 0)]
    hub = rings([*profile, (BORE - GAP, spigot_end, 0), (BORE - GAP, low, 0)], 48)
    holes = [[ring(circle(3.3, 16), z) + place for z in (COVER_TOP, low)] for place in SCREWS]
    return [
        *map(skin, [rim, hub, *holes]),
        face(rim[0], [hub[-1], *(hole[-1] for hole in holes)], faces_up=False),
        face(rim[-1], [hub[0], *(hole[0] for hole in holes)]),
    ]


def screws() -> list[Floats]:
    """M6 socket head cap screws, without their threads."""
    seat, top = COVER_TOP + GAP, COVER_TOP + 6
    shank: list[Corner] = [(0, 57, 0), (3 - GAP, 57, 0), (3 - GAP, seat, 0)]
    body = rings([*shank, (5, seat, 0), (5, top - 0.6, 0), (4.4, top, 0)], 16)
    socket = [ring(circle(radius, 6), z) for radius, z in ((2.9, top), (2.9, top - 3.3), (0, top - 4.2))]
    screw = np.concatenate([skin(body), face(body[-1], socket[:1]), skin(socket)])
    return [screw + place for place in SCREWS]


def gear(teeth: int, module: float, tip: float) -> Floats:
    """The outline of a spur gear with a pressure angle of 20 degrees, turned down to the radius `tip`."""
    pitch = teeth * module / 2
    base = pitch * np.cos(np.radians(20))

    def involute(radius: Floats) -> Floats:
        pressure = np.arccos(np.minimum(base / radius, 1))
        return floats(np.tan(pressure) - pressure)

    radii = floats([pitch - 1.25 * module, pitch - 0.2 * module, (pitch - 0.2 * module + tip) / 2, tip])
    half_angles = np.pi / (2 * teeth) + involute(floats(pitch)) - involute(radii)
    angles = np.arange(teeth)[:, None] * 2 * np.pi / teeth + np.concatenate([-half_angles, half_angles[::-1]])
    lengths = np.concatenate([radii, radii[::-1]])
    return np.stack([lengths * np.cos(angles), lengths * np.sin(angles)], axis=-1).reshape(-1, 2)


def bored(outside: list[Floats], bore: list[Floats]) -> list[Floats]:
    """The loops of the outside rise, and those of the bore fall."""
    ends = [face(outside[0], bore[-1:], faces_up=False), face(outside[-1], bore[:1])]
    return [skin(outside), skin(bore), *ends]


def shaft() -> list[Floats]:
    """It has a shoulder between the bearings. A nut draws the pinion onto its tapered end."""
    journal, shoulder_from = JOURNAL - GAP, ROLLERS_AT + BEARING_WIDTH
    profile: list[Corner] = [(0, 29, 0), (6, 25.5, 0), (6, 2, 0), (journal - 1, 2, 0), (journal, 3, 0)]
    profile += [(journal, shoulder_from, 0), (19, shoulder_from, 0), (19, BALLS_AT, 0), (journal, BALLS_AT, 0)]
    profile += [(journal, 84, 0), (11.5, 102, 0), (8, 102, 0), (8, 115, 0), (7, 116, 0), (0, 116, 0)]
    teeth = [ring(gear(18, 2.5, tip), z) for tip, z in ((25, 84), (25, 102.5), (23.8, 104))]
    taper = rings([(11.2, 104, 0), (15.05, 84, 0)], 40)
    hexagon = [ring(circle(15.5, 6), z) for z in (104 + GAP, 113)]
    thread = rings([(8 + GAP, 113, 0), (8 + GAP, 104 + GAP, 0)], 40)
    return [turned(profile, 40), *bored(teeth, taper), *bored(hexagon, thread)]


def bearing(bottom: float, track: list[tuple[float, float]], element: Floats, count: int) -> list[Floats]:
    """Two races and what rolls between. The outer `track` runs down, and is measured from an element's centre."""
    pitch, middle, half = (BORE + JOURNAL) / 2, bottom + BEARING_WIDTH / 2, BEARING_WIDTH / 2 - GAP
    back = (BORE - JOURNAL) / 2 - GAP
    section = [(back, -half), (back, half), (track[0][0], half), *track, (track[0][0], -half), (back, -half)]
    races = [
        turned([(pitch + x * way, middle + z * way, 0) for x, z in section], segments)
        for way, segments in ((1, 48), (-1, 40))
    ]
    return races + [element + place for place in ring(circle(pitch, count), middle)]


def bearings() -> list[Floats]:
    meridian = [(4.9 * np.sin(angle), -4.9 * np.cos(angle), 0.0) for angle in np.linspace(0, np.pi, 9)]
    groove = [(5.05 * np.cos(angle), 5.05 * np.sin(angle)) for angle in np.radians(np.linspace(45, -45, 5))]
    roller = turned([(0, -5.5, 0), (4.1, -5.5, 0), (4.1, 5.5, 0), (0, 5.5, 0)], 12)
    return [
        *bearing(BALLS_AT, groove, turned(meridian, 16), 8),
        *bearing(ROLLERS_AT, [(2.6, 5.65), (4.25, 5.65), (4.25, -5.65), (2.6, -5.65)], roller, 8),
    ]


def build() -> dict[str, bytes]:
    parts = {"housing": housing(), "cover": cover() + screws(), "shaft": shaft(), "bearings": bearings()}
    return {f"{name}.stl": stl(name, surfaces) for name, surfaces in parts.items()}
