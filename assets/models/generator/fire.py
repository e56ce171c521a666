"""A fire whose smoke leans in the wind, as grids of density and temperature. It is drawn in voxels."""

import io
import zipfile
from collections.abc import Iterator
from itertools import product

import numpy as np
from mesh import Floats, floats, unit
from numpy.random import RandomState

SHAPE = (288, 180, 128)
# The plume's axis: X, Y, and its radius there.
SPINE = floats([(62, 4, 22), (64, 28, 22), (76, 60, 33), (114, 88, 34), (168, 108, 37), (226, 122, 38)])
KELVINS_PER_STEP = 20

# A centre and a radius.
Puff = tuple[Floats, float]


def smoothstep(low: float, high: float, values: Floats) -> Floats:
    share = np.clip((values - low) / (high - low), 0, 1)
    return floats(share * share * (3 - 2 * share))


def blurred(field: Floats, deviation: float) -> Floats:
    x, y, z = np.ix_(np.fft.fftfreq(SHAPE[0]), np.fft.fftfreq(SHAPE[1]), np.fft.rfftfreq(SHAPE[2]))
    kernel = np.exp(-2 * (np.pi * deviation) ** 2 * (x**2 + y**2 + z**2))
    return floats(np.fft.irfftn(np.fft.rfftn(field) * kernel, SHAPE, (0, 1, 2)))


def noise(random: RandomState, feature: float) -> Floats:
    field = blurred(random.random_sample(SHAPE) - 0.5, feature)
    return floats((field - field.mean()) / field.std())


def billows(random: RandomState, centre: Floats, radius: float) -> Iterator[Puff]:
    """A puff, the smaller ones that bulge from it, and theirs."""
    yield centre, radius
    if radius > 5:
        for direction in unit(random.normal(size=(18, 3))):
            yield from billows(random, centre + direction * radius * 0.84, radius * random.uniform(0.26, 0.48))


def puffs(random: RandomState) -> Iterator[Puff]:
    for along in np.linspace(0, len(SPINE) - 1, 40):
        x, y, radius = (np.interp(along, range(len(SPINE)), column) for column in SPINE.T)
        centre = floats([x, y, SHAPE[2] / 2]) + unit(random.normal(size=3)) * radius * 0.58
        yield from billows(random, centre, radius * random.uniform(0.5, 0.72))
    # Burning fuel spreads over the ground.
    for angle in np.linspace(0, 2 * np.pi, 18, endpoint=False):
        reach = random.uniform(20, 44)
        centre = floats([SPINE[0, 0] + reach * np.cos(angle), 2, SHAPE[2] / 2 + reach * np.sin(angle)])
        yield from billows(random, centre, 19 - reach / 3.6)


def depth_in(spheres: Iterator[Puff]) -> Floats:
    """How far each voxel lies inside the spheres. It is negative outside."""
    margin = 4
    depth = np.full(SHAPE, -float(margin))
    for centre, radius in spheres:
        low, high = (np.clip(centre + side * (radius + margin), 0, SHAPE).astype(int) for side in (-1, 1))
        x, y, z = np.ix_(*(np.arange(low[axis], high[axis]) - centre[axis] for axis in range(3)))
        box = depth[low[0] : high[0], low[1] : high[1], low[2] : high[2]]
        np.maximum(box, radius - np.sqrt(x**2 + y**2 + z**2), out=box)
    return depth


def stirred(field: Floats, random: RandomState) -> Floats:
    """Looks the field up a little way off, so that no puff stays a sphere."""
    offsets = [1.1 * noise(random, 4) + 0.55 * noise(random, 1.1) for _ in SHAPE]
    places = np.clip(np.indices(SHAPE) + floats(offsets), 0, floats(SHAPE).reshape(3, 1, 1, 1) - 1.001)
    cells = places.astype(int)
    shares = 1 - (places - cells), places - cells
    result = np.zeros(SHAPE)
    for i, j, k in product((0, 1), repeat=3):
        result += field[cells[0] + i, cells[1] + j, cells[2] + k] * shares[i][0] * shares[j][1] * shares[k][2]
    return result


def archive(**grids: Floats) -> bytes:
    """A .npz file of bytes. NumPy's own writer would store the date."""
    contents = io.BytesIO()
    with zipfile.ZipFile(contents, "w") as file:
        for name, grid in grids.items():
            array = io.BytesIO()
            np.save(array, np.clip(np.round(grid), 0, 255).astype(np.uint8))
            file.writestr(zipfile.ZipInfo(f"{name}.npy"), array.getvalue(), zipfile.ZIP_DEFLATED, 9)
    return contents.getvalue()


def build() -> bytes:
    random = RandomState(4)
    depth = stirred(depth_in(puffs(random)), random)
    x, y, _ = np.indices(SHAPE)
    age = floats(np.hypot(x - SPINE[0, 0], y) / 205)

    # Old smoke is thinner, and frays at its edges.
    frayed = smoothstep(0.55, 1.15, age)
    edge = depth + frayed * noise(random, 1.2) * smoothstep(-3.5, 0, depth)
    cover = smoothstep(-0.8, 1.2, edge / (1 + frayed))
    density = cover * (1 - 0.7 * frayed) * (0.7 + 0.3 * smoothstep(0.1, 0.4, age))

    # Bulges cool first, so the fire shows in the folds between them.
    shelter = blurred(smoothstep(-1, 1, depth), 2.6)
    heat = -0.48 - 0.5 * age - 1.1 * age**2 + 1.6 * shelter + 0.13 * noise(random, 4) + 0.08 * noise(random, 1)
    kelvins = 3500 * np.tanh(1.05 * np.maximum(heat, 0)) * smoothstep(-1.2, 0.2, depth)
    return archive(density=np.round(density * 63), temperature=kelvins * (kelvins > 500) / KELVINS_PER_STEP)
