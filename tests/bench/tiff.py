"""What a deflated TIFF adds to a stack's time, beside tifffile's time for the same file."""
from functools import partial
from itertools import islice

import tifffile

from measure import photos, print_table, race, svdimg
from stacks import CUBE, PSNR, write_stack


def rows(options, pixels):
    write = partial(tifffile.imwrite, "stack.tif", write_stack(pixels, *CUBE), predictor=True,
                    photometric="minisblack", compression="zlib", compressionargs={"level": 1})
    write()
    works = {
        "compress": (("--psnr", PSNR, "-o", "stack.svdz"), "stack",
                     partial(tifffile.imread, "stack.tif")),
        "decompress": (("stack.svdz", "-o"), "copy", write),
    }
    for command, (arguments, stem, peer) in works.items():
        ours = (partial(svdimg, command, *arguments, stem + ending) for ending in (".npy", ".tif"))
        times = race(options.runs, *ours, peer)
        yield f"`{command}`", *(f"{seconds * 1000:,.0f} ms" for seconds in times)


def report(options):
    for name, pixels in islice(photos(options.pictures), 1):
        print_table("TIFF", f"{CUBE[0]} pages of {CUBE[1]} × {CUBE[1]}, mixed from {name}.",
                    ["Work", "With NPY", "With TIFF", "tifffile's reading or writing alone"],
                    rows(options, pixels))
