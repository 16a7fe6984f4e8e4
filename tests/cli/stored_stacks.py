"""Small stacks that between them use all of the stack layout, and the digests of what they hold.

Run as a program, this makes any of tests/data/format-2/stacks/ that is not there yet.
"""
import hashlib
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from arrays import cube, npy_bytes, tiff_bytes
from support import PROGRAM, ROOT

FOLDER = ROOT / "tests/data/format-2/stacks"
RANKS = {"rank": [2], "turned": [1], "mended": [2]}


def with_holes(array):
    array[:, 3:9, 10:], array[2, ::4, ::3], array[3, 0, :2] = np.nan, np.inf, -np.inf
    return array


def with_mark(array):
    """The mark lies among the other samples, so that some would decode to it."""
    array[1:, 5:11, :7] = 0
    return tiff_bytes(array, extratags=[(42113, "s", 0, "0", True)])


def with_spikes(array):
    array[1, 5, 7::9] += 3000
    return array


def colour_frames(channels):
    return np.moveaxis(cube(4 * channels, 14, 19, np.uint8).reshape(4, channels, 14, 19), 1, -1)


def spectra():
    """Too many bands for one group, with weights that change smoothly from band to band."""
    bands = np.linspace(0, 3, 130)[:, None, None]
    patterns = np.random.default_rng(1).normal(size=(2, 3, 12, 13))
    return np.float32([np.sin(bands) * a + np.cos(2 * bands) * b + bands * c
                       for a, b, c in patterns]).reshape(-1, 12, 13)


def cases():
    """For each name: the source's ending, its bytes, and the options to compress it with."""
    small = cube(5, 17, 22, np.int16) // 300
    return {"rank": ("npy", npy_bytes(cube(7, 20, 26)), "--rank", 3),
            "turned": ("npy", npy_bytes(cube(10, 24, 70)), "--psnr", 50),
            "groups": ("npy", npy_bytes(spectra()), "--error", "3%", "--frame-axis", "first"),
            "colour-alpha": ("npy", npy_bytes(colour_frames(4)), "--psnr", 38),
            "own-spans": ("npy", npy_bytes(with_holes(cube(5, 17, 22, np.float64) * 1e-9))),
            "no-eigenpictures": ("npy", npy_bytes(cube(4, 9, 9, np.int16)), "--psnr", 10),
            "mark": ("tif", with_mark(small), "--psnr", 88),
            "levels": ("npy", npy_bytes(with_holes(cube(4, 11, 13, np.float32))),
                       "--max-error", 0.0001),
            "levels-colour": ("npy", npy_bytes(colour_frames(3)), "--lossless"),
            "mended": ("npy", npy_bytes(with_spikes(cube(12, 24, 40))), "--max-error", 1000)}


def run(data, ending, command, *options):
    """The bytes that the command makes of a file."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"source.{ending}")
        result = Path(folder, "result." + ("svdz" if command == "compress" else "npy"))
        source.write_bytes(data)
        subprocess.run([PROGRAM, command, source, "-o", result, *map(str, options)], check=True,
                       capture_output=True)
        return result.read_bytes()


def compress(ending, data, *options):
    return run(data, ending, "compress", *options)


def digest(samples):
    """Of the samples as little-endian doubles, with one pattern for every NaN."""
    samples = np.asarray(samples, "<f8")
    return hashlib.sha256(np.where(np.isnan(samples), np.nan, samples).tobytes()).hexdigest()


def decode_with_program(data, rank):
    """The samples by frame, channel, row and column."""
    result = run(data, "svdz", "decompress", *([] if rank is None else ["--rank", rank]))
    array = np.load(io.BytesIO(result))
    return np.moveaxis(array, -1, 1) if array.ndim == 4 else array


def main():
    FOLDER.mkdir(exist_ok=True)
    with open(FOLDER / "decoded.txt", "a", encoding="utf-8") as listing:
        for name, case in cases().items():
            path = FOLDER / f"{name}.svdz"
            if not path.exists():
                path.write_bytes(compress(*case))
                for rank in [None, *RANKS.get(name, [])]:
                    decoded = decode_with_program(path.read_bytes(), rank)
                    print(digest(decoded), path.name, rank or "all", file=listing)


if __name__ == "__main__":
    main()
