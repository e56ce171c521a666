"""Writes small PNG files, whose pixels are indices into a palette."""

import struct
import zlib
from collections.abc import Sequence

import numpy as np
from mesh import Floats, floats
from numpy.typing import ArrayLike


def rgb(colour: str) -> Floats:
    """The three values of `#rrggbb`, from 0 to 255."""
    return floats(list(bytes.fromhex(colour[1:])))


def indexed(indices: ArrayLike, palette: ArrayLike) -> bytes:
    def chunk(name: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    pixels = np.round(floats(indices)).astype(np.uint8)
    height, width = pixels.shape
    unfiltered_rows = np.insert(pixels, 0, 0, axis=1)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0))
        + chunk(b"PLTE", np.round(floats(palette)).astype(np.uint8).tobytes())
        + chunk(b"IDAT", zlib.compress(unfiltered_rows.tobytes(), 9))
        + chunk(b"IEND", b"")
    )


def ramp(values: ArrayLike, colours: Sequence[str], levels: int = 16) -> bytes:
    """Shows values from 0 to 1 as a gradient through the colours."""
    stops = floats([rgb(colour) for colour in colours])
    along, known = np.linspace(0, 1, levels), np.linspace(0, 1, len(stops))
    palette = np.stack([np.interp(along, known, channel) for channel in stops.T], axis=-1)
    return indexed(np.clip(floats(values), 0, 1) * (levels - 1), palette)
