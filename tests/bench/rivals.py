"""The codecs whose sizes are compared. Each codes source.ppm or source.png at one setting, and
returns the bytes that it took and the pixels that came back."""
import os
import re
import shutil
from collections import namedtuple
from functools import partial
from pathlib import Path

import numpy as np
from PIL import features

from measure import PROGRAM, read_pixels, run, svdimg, write_pixels

# Settings go from coarse to fine, and are meant to reach past JPEG's at both ends.
Codec = namedtuple("Codec", "name description code settings")

AVIF_CONTAINER_BYTES = 280
TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5],
                     [0.5, -0.418688, -0.081312]])
YCBCR_ZERO = np.array([0, 512, 512])


def outcome(coded, decoded):
    return os.path.getsize(coded), read_pixels(decoded)


def jpeg(quality):
    write_pixels("coded.jpg", read_pixels("source.ppm"), quality=quality, optimize=True)
    return outcome("coded.jpg", "coded.jpg")


def svdz(option, value):
    svdimg("compress", "source.ppm", option, value, "-o", "coded.svdz")
    svdimg("decompress", "coded.svdz", "-o", "decoded.ppm")
    return outcome("coded.svdz", "decoded.ppm")


def webp(quality):
    run("cwebp", "-mt", "-q", quality, "source.ppm", "-o", "coded.webp")
    run("dwebp", "coded.webp", "-ppm", "-o", "decoded.ppm")
    return outcome("coded.webp", "decoded.ppm")


def jpeg_xl(distance):
    run("cjxl", "--effort", 7, "--distance", distance, "source.ppm", "coded.jxl")
    run("djxl", "coded.jxl", "decoded.ppm")
    return outcome("coded.jxl", "decoded.ppm")


def avifenc(quantiser):
    run("avifenc", "--jobs", "all", "--speed", 6, "--yuv", 444, "--min", quantiser, "--max",
        quantiser, "source.png", "coded.avif")
    run("avifdec", "--png-compress", 0, "coded.avif", "decoded.png")
    return outcome("coded.avif", "decoded.png")


def aomenc(tuning, level):
    """What a recent avifenc would have libaom do."""
    pixels = read_pixels("source.ppm")
    height, width, _ = pixels.shape
    samples = np.clip(pixels @ TO_YCBCR.T * (1023 / 255) + YCBCR_ZERO + 0.5, 0, 1023)
    Path("source.yuv").write_bytes(np.moveaxis(samples, 2, 0).astype("<u2").tobytes())
    run("aomenc", "--allintra", f"--tune={tuning}", "--cpu-used=6", "--end-usage=q",
        f"--cq-level={level}", "--i444", "--profile=1", "--bit-depth=10", "--input-bit-depth=10",
        f"--width={width}", f"--height={height}", f"--threads={len(os.sched_getaffinity(0))}",
        "--limit=1", "--obu", "-o", "coded.obu", "source.yuv")
    run("aomdec", "--rawvideo", "-o", "decoded.yuv", "coded.obu")
    samples = np.moveaxis(np.fromfile("decoded.yuv", "<u2").reshape(3, height, width), 0, 2)
    copy = (samples - YCBCR_ZERO) @ np.linalg.inv(TO_YCBCR).T * (255 / 1023)
    return (os.path.getsize("coded.obu") + AVIF_CONTAINER_BYTES,
            np.clip(copy + 0.5, 0, 255).astype(np.uint8))


def version(printed, after=""):
    return re.search(re.escape(after) + r"\D*(\d+\.\d+\.\d+)", printed)[1]


def is_before(found, *recent):
    return tuple(map(int, found.split("."))) < recent


def avif(for_the_eye):
    """From aomenc where that is recent, since no recent avifenc is packaged for Debian 12."""
    levels = [60, 52, 44, 36, 28, 20, 12, 6, 3]
    found = shutil.which("aomenc") and version(run("aomenc", "--help"), "AV1 Encoder")
    if found and not is_before(found, 3, 12):
        tuning = "iq" if for_the_eye else "psnr"
        return Codec("AVIF", f"libaom {found} through `aomenc`, all intra, `tune={tuning}`, "
                     f"speed 6, 10 bits, 4:4:4, with {AVIF_CONTAINER_BYTES} bytes added for the "
                     "container", partial(aomenc, tuning), levels)
    printed = run("avifenc", "--version")
    found = version(printed, "aom")
    caveat = (". **This is old**: from 3.12 libaom has `tune=iq`, which codes for the eye. "
              "Put such an `aomenc` on PATH to compare with it") * is_before(found, 3, 12)
    return Codec("AVIF", f"libavif {version(printed)} with libaom {found}, speed 6, 8 bits, 4:4:4"
                 + caveat, avifenc, levels)


def peers(for_the_eye):
    libjxl = version(run("cjxl", "--version"))
    caveat = ". **This is old**: 0.12 is out" * is_before(libjxl, 0, 12)
    return [Codec("WebP", f"libwebp {version(run('cwebp', '-version'))}, defaults", webp,
                  [0, 5, 15, 35, 60, 80, 88, 95, 100]),
            Codec("JPEG XL", f"libjxl {libjxl}, effort 7{caveat}", jpeg_xl,
                  [12, 8, 5, 3.5, 2.2, 1.4, 0.8, 0.5]),
            avif(for_the_eye)]


def baseline(qualities):
    return Codec("JPEG", f"libjpeg-turbo {features.version('libjpeg_turbo')}, 4:2:0, optimised "
                 "Huffman tables", jpeg, qualities)


def ours(option, settings):
    return Codec("svdimg", f"{version(run(PROGRAM, '--version'))}, `{option}`",
                 partial(svdz, option), settings)
