"""Stacks: speed beside JPEG 2000, and how time and memory grow with the samples."""
import io
from functools import partial
from itertools import islice

import numpy as np
from PIL import Image

from measure import peak_megabytes, photos, print_table, race, svdimg, versus

PSNR, NOISE = 68, 20
COMPRESS = "compress", "stack.npy", "--frame-axis", "first", "--psnr", PSNR, "-o", "stack.svdz"
DECOMPRESS = "decompress", "stack.svdz", "-o", "copy.npy"
ONE_FRAME = "decompress", "stack.svdz", "--frame", 1, "-o", "frame.npy"
CUBE = 198, 500
SIZES = [CUBE, (500, 128), (2000, 128), (198, 1590)]
PEERS_SHARE = 10


def write_stack(pixels, frames, side):
    """Twelve patterns from a photo, each with a smooth spectrum of its own, under some noise."""
    generator = np.random.default_rng(1)
    tiled = np.pad(pixels, ((0, side), (0, side), (0, 0)), "reflect")[:side, :side]
    patterns = np.float32([np.rot90(tiled[..., k % 3], k // 3) for k in range(12)])
    stack = np.lib.format.open_memmap("stack.npy", "w+", np.uint16, (frames, side, side))
    order = np.arange(len(patterns))
    for frame in range(frames):
        weights = np.float32(12 * np.cos(np.pi * order * frame / frames) / (1 + order) ** 1.5)
        noise = NOISE * generator.standard_normal((side, side), np.float32)
        stack[frame] = np.clip(np.tensordot(weights, patterns, 1) + noise + 2000, 0, 65535)
    stack.flush()
    return stack


def jpeg_2000(bands):
    for band in bands:
        Image.frombuffer("I;16", band.shape, band.tobytes()).save(
            io.BytesIO(), "JPEG2000", irreversible=True, quality_mode="dB", quality_layers=[PSNR])


def speed_rows(options, pixels):
    bands = write_stack(pixels, *CUBE)[::PEERS_SHARE]
    ours, some = race(options.runs, partial(svdimg, *COMPRESS), partial(jpeg_2000, bands))
    frames, side = CUBE
    yield f"{frames} bands of {side} × {side}", *versus(ours, some * frames / len(bands))


def growth_rows(options, pixels):
    for frames, side in SIZES:
        samples = write_stack(pixels, frames, side).size
        commands = COMPRESS, DECOMPRESS, ONE_FRAME
        times = race(options.runs, *(partial(svdimg, *command) for command in commands))
        yield (f"{frames:,} of {side} × {side}", f"{samples / 1e6:.0f} million",
               *(f"{seconds * 1000:,.0f} ms" for seconds in times),
               f"{peak_megabytes(*COMPRESS):,.0f} MB")


def report(options):
    for name, pixels in islice(photos(options.pictures), 1):
        print_table("Stacks", f"16-bit mixtures of {name}, at `--psnr {PSNR}`. The peer is "
                    f"Pillow's JPEG 2000, timed on one band in {PEERS_SHARE}.",
                    ["Stack", "svdimg", "JPEG 2000", "Faster by"], speed_rows(options, pixels))
        print_table("Larger stacks", "The memory counts the mapped input too.",
                    ["Frames", "Samples", "Compress", "Decompress", "One frame", "Memory"],
                    growth_rows(options, pixels))
