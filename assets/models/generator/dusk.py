"""The sky after sunset, as an environment map."""

import numpy as np
from gltf import linear
from mesh import Floats, floats

WIDTH, HEIGHT = 256, 128
ELEVATIONS = [0, 3, 8, 16, 30, 90]
TOWARDS_SUN = ["#e0976a", "#b9857a", "#6f6f8e", "#3f5580", "#2f4670", "#263a62"]
AWAY = ["#5d5878", "#54567a", "#3a4a72", "#283c64", "#263a62", "#263a62"]
# From +Z towards +X.
SUN_AZIMUTH = 235


def gradient(colours: list[str]) -> Floats:
    elevations = 90 - 180 * (np.arange(HEIGHT) + 0.5) / HEIGHT
    channels = floats([linear(colour) for colour in colours]).T
    return floats([np.interp(elevations, ELEVATIONS, channel) for channel in channels]).T[:, None]


def radiance_file(pixels: Floats) -> bytes:
    exponents = np.frexp(pixels.max(axis=-1, keepdims=True))[1]
    rgbe = np.concatenate([np.ldexp(pixels, 8 - exponents), exponents + 128], axis=-1)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {WIDTH}\n"
    return header.encode() + bytes(rgbe.astype(np.uint8).tobytes())


def build() -> bytes:
    azimuths = 270 - 360 * (np.arange(WIDTH) + 0.5) / WIDTH
    glow = ((1 + np.cos(np.radians(azimuths - SUN_AZIMUTH)))[:, None] / 2) ** 5
    return radiance_file(gradient(TOWARDS_SUN) * glow + gradient(AWAY) * (1 - glow))
