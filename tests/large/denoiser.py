"""Denoises one noisy render with rayfront and with Intel's library. Needs NumPy and OpenEXR.

    python3 tests/large/denoiser.py PROGRAM libOpenImageDenoise.so WEIGHTS.tza [SCENE] [RENDER FLAGS]
"""

import ctypes
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import OpenEXR

CPU, FLOAT3 = 1, 3


def read(path, prefix="", names="RGB"):
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return np.stack([file.channels()[prefix + name].pixels for name in names], -1)


def timed(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def intel(library, weights, images):
    """Returns the denoised image, and the seconds that a second run takes."""
    oidn, size = ctypes.CDLL(library), ctypes.c_size_t
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = ctypes.c_void_p
    device = ctypes.c_void_p(oidn.oidnNewDevice(CPU))
    oidn.oidnCommitDevice(device)
    job = ctypes.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    output = np.zeros_like(images[0])
    for name, image in zip([b"color", b"albedo", b"normal", b"output"], [*images, output]):
        shape = map(size, [image.shape[1], image.shape[0], 0, 0, 0])
        oidn.oidnSetSharedFilterImage(job, name, ctypes.c_void_p(image.ctypes.data), FLOAT3, *shape)
    oidn.oidnSetSharedFilterData(job, b"weights", weights, size(len(weights)))
    oidn.oidnSetFilterBool(job, b"hdr", True)
    oidn.oidnCommitFilter(job)
    oidn.oidnExecuteFilter(job)
    start = time.perf_counter()
    oidn.oidnExecuteFilter(job)
    message = ctypes.c_char_p()
    assert oidn.oidnGetDeviceError(device, ctypes.byref(message)) == 0, message.value
    return output, time.perf_counter() - start


def psnr(image, reference):
    """After an exposure for mid grey, Reinhard's curve and a gamma of 2.2."""
    gain = 0.18 / np.exp(np.log(reference.mean(-1) + 0.01).mean())
    first, second = ((1 - 1 / (1 + gain * x.astype("f8"))) ** (1 / 2.2) for x in (image, reference))
    return -10 * np.log10(np.mean((first - second) ** 2))


def main(program, library, weights, *flags):
    with tempfile.TemporaryDirectory() as folder:
        noisy, clean = Path(folder, "noisy.exr"), Path(folder, "clean.exr")
        timed(program, "render", *flags, "--spp", "4", "--sample-range", "0..4", "--layers", "-o", noisy)
        merge = [program, "merge", noisy, "--weights", weights, "-o", clean, "--denoise"]
        off, wavelet, neural = (timed(*merge, kind) for kind in ["off", "filter", "neural"])
        inputs = [read(noisy), read(noisy, "albedo."), read(noisy, "normal.", "XYZ")]
        theirs, seconds = intel(library, Path(weights).read_bytes(), inputs)
        agreement = psnr(read(clean), theirs)
    print(f"{agreement:.1f} dB; neural {neural - off:.2f} s, Intel {seconds:.2f} s, filter {wavelet - off:.2f} s")
    return int(agreement < 40)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
