"""Measures svdimg beside its peers on a folder of pictures, and prints Markdown tables."""
import argparse
import contextlib
import os
import tempfile
from pathlib import Path

import batch
import lab
import lossless
import package
import patch
import pca
import preview
import size
import stacks
import tiff
import web
import whole
from measure import PROGRAM, run

PARTS = {"whole": whole, "patch": patch, "size": size, "lossless": lossless,
         "preview": preview, "web": web, "lab": lab, "pca": pca, "batch": batch,
         "package": package, "stacks": stacks, "tiff": tiff}
ENDINGS = {".png", ".jpg", ".jpeg", ".ppm", ".pgm", ".pnm"}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"some of: {' '.join(PARTS)}; by default all")
    parser.add_argument("--runs", type=int, default=3, help="a time is the best of this many")
    parser.add_argument("--plot", type=os.path.abspath, default="rate-distortion.svg")
    options = parser.parse_args()
    options.pictures = sorted(path.absolute() for path in options.folder.glob("*")
                              if path.suffix.lower() in ENDINGS)
    if not options.pictures:
        parser.error(f"{options.folder} holds no PNG, JPEG or PNM picture")
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are: {' '.join(PARTS)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def main():
    options = parse_options()
    version = "; ".join(run(PROGRAM, "--version").splitlines())
    print(f"{version}; {len(os.sched_getaffinity(0))} cores. Each time is the best of "
          f"{options.runs}. svdimg's is the whole process's; Python's leaves out its start-up.")
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="svdimg-bench-") as scratch:
            with contextlib.chdir(scratch):
                PARTS[name].report(options)


if __name__ == "__main__":
    main()
