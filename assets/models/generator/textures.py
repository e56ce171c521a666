"""The room's wood, cloth, rug, books and prints."""

from random import Random

import numpy as np
from mesh import Floats, floats
from png import indexed, ramp, rgb

BOOK_COLOURS = [
    "#e8e1d2",
    "#a5553a",
    "#2f4454",
    "#d9cdb4",
    "#c49a4a",
    "#55665a",
    "#f0ece4",
    "#33302e",
    "#8fa0a6",
    "#7a3b34",
]


def noise(seed: int, size: int, feature: tuple[float, float]) -> Floats:
    """A square that tiles, with a deviation of 1 and features of about this width and height in pixels."""
    random = Random(seed)
    white = floats([random.random() - 0.5 for _ in range(size * size)]).reshape(size, size)
    u, v = np.meshgrid(*(np.fft.fftfreq(size) * pixels for pixels in feature))
    field = np.fft.ifft2(np.fft.fft2(white) * np.exp(-4 * (u**2 + v**2))).real
    return floats((field - field.mean()) / field.std())


def wood() -> bytes:
    """Pale, to be tinted by a material. The grain runs along U."""
    across = np.arange(256)[:, None] / 256
    growth = (across * 26 + 0.9 * noise(1, 256, (170, 50)) + 0.06 * noise(2, 256, (20, 8))) % 1
    value = 0.68 - 0.3 * growth**3 + 0.09 * noise(3, 256, (26, 1.5)) + 0.08 * noise(4, 256, (200, 22))
    return ramp(value, ["#b0a294", "#e2dbd3", "#ffffff"], 10)


def cloth() -> bytes:
    """Pale, with the slubs of linen."""
    value = 0.55 + 0.14 * noise(5, 96, (7, 1)) + 0.14 * noise(6, 96, (1, 7))
    return ramp(value, ["#cfcfcf", "#ffffff"], 6)


def rug() -> bytes:
    """A tile of a wool rug, with a lattice of wavering lines."""
    u, v = np.meshgrid(*[np.arange(192) / 192] * 2)
    u, v = u + 0.006 * noise(7, 192, (25, 25)), v + 0.006 * noise(8, 192, (25, 25))
    distance = np.minimum(np.abs((u + v) % 1 - 0.5), np.abs((u - v) % 1 - 0.5))
    line = np.clip(1.6 - distance / 0.014 + 0.4 * noise(9, 192, (2, 2)), 0, 1)
    value = 0.87 + 0.05 * noise(10, 192, (2, 2)) - 0.55 * line
    return ramp(value, ["#46484b", "#9c9d9c", "#e4e4e2"], 14)


def spines() -> bytes:
    """One spine of each colour side by side, and then the edge of the pages."""
    random = Random(11)
    count = len(BOOK_COLOURS)
    pixels = np.repeat(np.arange(count + 1), 16)[None].repeat(128, axis=0)
    for index, colour in enumerate(BOOK_COLOURS):
        spine = pixels[:, 16 * index : 16 * index + 16]
        ink = count + 1 if rgb(colour).mean() > 150 else count + 2
        if index % 3 == 1:
            spine[[7, 8, 11, 116, 119, 120]] = ink
        if index % 3 == 2:
            spine[96:108] = ink
        row = 18 + int(random.random() * 10)
        for _ in range(2 + index % 3):
            length = 3 + int(random.random() * 5)
            spine[row : row + 2 * length : 2, 6:10] = ink
            row += 2 * length + 3
    return indexed(pixels, [rgb(colour) for colour in [*BOOK_COLOURS, "#ece4d0", "#4a443e", "#dcc99c"]])


def art(kind: int) -> bytes:
    """One of four abstract prints, 3 wide by 4 high."""
    x, y = np.meshgrid(np.linspace(-0.75, 0.75, 420), np.linspace(1, -1, 560))
    clay, ochre, ink, sage, sand = "#b5613f", "#d5a04e", "#2c3a42", "#8b9a86", "#dcc6a6"
    arch = np.hypot(x, np.maximum(y - 0.15, 0))

    def arc(radius: float, half_width: float) -> Floats:
        return floats(np.maximum(np.abs(arch - radius) - half_width, -0.72 - y))

    # Each shape is the signed distance to its edge.
    shapes = [
        [
            (np.hypot(x - 0.22, y - 0.48) - 0.24, clay),
            (y - 0.08 * np.sin(3.5 * x + 2.5) - 0.02, sand),
            (y + 0.25 - 0.13 * np.sin(2.8 * x - 0.6), sage),
            (y + 0.62 - 0.12 * np.sin(2.4 * x + 2.8), ink),
        ],
        [(arc(0.52, 0.06), clay), (arc(0.36, 0.06), ochre), (arc(0.2, 0.06), sand), (arc(0, 0.1), ink)],
        [
            (np.maximum(np.hypot(x, y + 0.25) - 0.52, y + 0.25), ink),
            (np.maximum(np.hypot(x + 0.08, y - 0.17) - 0.42, y - 0.17), sand),
            (np.hypot(x - 0.06, y - 0.46) - 0.29, ochre),
        ],
        [
            (np.hypot(x + 0.14, y - 0.3) - 0.42, sage),
            (np.hypot(x - 0.2, y + 0.3) - 0.34, clay),
            (np.abs(np.hypot(x, y + 0.04) - 0.5) - 0.008, ink),
        ],
    ][kind]
    picture = np.zeros((*x.shape, 3)) + rgb("#efe8da")
    for distance, colour in shapes:
        cover = np.round(np.clip(0.5 - distance * 280, 0, 1) * 3)[..., None] / 3
        picture += (rgb(colour) - picture) * cover
    palette, indices = np.unique(np.round(picture).reshape(-1, 3), axis=0, return_inverse=True)
    return indexed(indices.reshape(x.shape), palette)
