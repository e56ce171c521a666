"""The bottle's label: an eclipse in gold foil, and lettering drawn with a round pen."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from gltf import Material
from mesh import Floats, floats
from png import ramp

# In millimetres.
WIDTH, HEIGHT = 34, 36
PIXELS_PER_MM = 28

Stroke = list[tuple[float, float]]


def arc(x: float, y: float, across: float, up: float, start: float, end: float) -> Stroke:
    angles = np.radians(np.linspace(start, end, 2 + int(abs(end - start) / 4)))
    return [(x + across * np.cos(angle), y + up * np.sin(angle)) for angle in angles]


def bowl(reach: float, top: float, bottom: float) -> Stroke:
    radius = (top - bottom) / 2
    return [(0, top), *arc(reach - radius, bottom + radius, radius, radius, 90, -90), (0, bottom)]


STEM: Stroke = [(0, 0), (0, 1)]
# Capitals of height 1.
LETTERS: dict[str, list[Stroke]] = {
    "A": [[(0, 0), (0.42, 1), (0.84, 0)], [(0.13, 0.3), (0.71, 0.3)]],
    "B": [STEM, bowl(0.52, 1, 0.55), bowl(0.6, 0.55, 0)],
    "D": [STEM, bowl(0.78, 1, 0)],
    "E": [[(0.54, 1), (0, 1), (0, 0), (0.54, 0)], [(0, 0.53), (0.48, 0.53)]],
    "F": [[(0.52, 1), (0, 1), (0, 0)], [(0, 0.53), (0.46, 0.53)]],
    "L": [[(0, 1), (0, 0), (0.5, 0)]],
    "M": [[(0, 0), (0.06, 1), (0.48, 0.05), (0.9, 1), (0.96, 0)]],
    "N": [[(0, 0), (0, 1), (0.74, 0), (0.74, 1)]],
    "P": [STEM, bowl(0.56, 1, 0.44)],
    "R": [STEM, bowl(0.56, 1, 0.47), [(0.26, 0.47), (0.6, 0)]],
    "U": [[(0, 1), *arc(0.35, 0.34, 0.35, 0.35, 180, 360), (0.7, 1)]],
    "0": [arc(0.33, 0.5, 0.33, 0.51, 0, 360)],
    "5": [[(0.54, 1), (0.16, 1), *arc(0.27, 0.31, 0.32, 0.32, 125, -145)]],
}


def lettering(text: str, baseline: float, height: float, spacing: float) -> list[Stroke]:
    """The strokes of a centred line."""
    strokes: list[Stroke] = []
    left = 0.0
    for letter in text:
        own = LETTERS[letter] if letter != " " else []
        strokes += [[(left + x, y) for x, y in stroke] for stroke in own]
        left += max((x for stroke in own for x, _ in stroke), default=0.25) + spacing
    middle = (left - spacing) / 2
    return [[((x - middle) * height, baseline + y * height) for x, y in stroke] for stroke in strokes]


def coverage(inside_by: Floats) -> Floats:
    return floats(np.clip(inside_by * PIXELS_PER_MM + 0.5, 0, 1))


def material() -> Material:
    xs, ys = ((np.arange(side * PIXELS_PER_MM) + 0.5) / PIXELS_PER_MM - side / 2 for side in (WIDTH, HEIGHT))
    pixels = np.stack(np.meshgrid(xs, -ys), axis=-1)

    def drawn(strokes: Iterable[Stroke], pen: float) -> Floats:
        ink = np.zeros(pixels.shape[:2])
        for a, b in (pair for stroke in strokes for pair in pairwise(floats(stroke))):
            low, high = np.minimum(a, b) - pen, np.maximum(a, b) + pen
            near = np.ix_((-ys > low[1]) & (-ys < high[1]), (xs > low[0]) & (xs < high[0]))
            along = np.clip((pixels[near] - a) @ (b - a) / max((b - a) @ (b - a), 1e-12), 0, 1)
            distance = np.linalg.norm(pixels[near] - a - along[..., None] * (b - a), axis=-1)
            ink[near] = np.maximum(ink[near], coverage(pen / 2 - distance))
        return ink

    def disc(x: float, y: float, radius: float) -> Floats:
        return coverage(radius - np.linalg.norm(pixels - [x, y], axis=-1))

    def border(inset: float) -> Stroke:
        x, y = WIDTH / 2 - inset, HEIGHT / 2 - inset
        return [(-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)]

    rays = [
        [(reach * np.sin(angle), 6.6 + reach * np.cos(angle)) for reach in (4.6, 6.9 - 1.1 * (ray % 2))]
        for ray, angle in enumerate(np.radians(np.arange(0, 360, 10)))
    ]
    layers = [
        disc(0, 6.6, 3.7) * (1 - disc(0.8, 7.1, 3.1)),
        drawn([*rays, arc(0, 6.6, 3.7, 3.7, 0, 360), border(2), [(-2.5, -8.3), (2.5, -8.3)]], 0.14),
        drawn([border(1.3), *lettering("PENUMBRA", -6.2, 2.9, 0.42)], 0.32),
        drawn(lettering("EAU DE PARFUM", -11.5, 1.35, 0.5) + lettering("50 ML", -14.2, 1.15, 0.45), 0.18),
    ]
    foil = np.max(layers, axis=0)
    # The foil is only half metal, so that it stays legible whatever it reflects.
    return Material(
        "Label",
        roughness=1,
        metallic=1,
        colour_map=ramp(foil, ["#12161f", "#f2d294"], 8),
        metallic_roughness_map=ramp(foil, ["#009000", "#006880"], 4),
        extensions={"specular": {"specularFactor": 0.4}},
    )
