"""Decoding at a reduced size, beside decoding in full."""
from functools import partial

from measure import photos, print_table, race, svdimg, versus

DECODE = "decompress", "coded.svdz", "-o", "decoded.ppm"


def rows(options):
    for name, _ in photos(options.pictures):
        for label, target in ("default", []), ("`--rank 100`", ["--rank", 100]):
            svdimg("compress", "source.ppm", *target, "-o", "coded.svdz")
            small, full = race(options.runs, partial(svdimg, *DECODE, "--fit", 256),
                               partial(svdimg, *DECODE))
            yield name, label, *versus(small, full)


def report(options):
    print_table("Previews", "`decompress --fit 256` and `decompress`, both to PPM.",
                ["Picture", "File", "Preview", "Full", "Faster by"], rows(options))
