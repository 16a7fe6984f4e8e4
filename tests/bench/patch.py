"""The patch layout's speed, beside WebP's at like quality."""
from functools import partial

from measure import (peak_megabytes, photos, print_table, psnr, race, read_pixels, run,
                     svdimg, versus)

CWEBP = "cwebp", "-mt", "-q", 90, "source.ppm", "-o", "peer.webp"
DWEBP = "dwebp", "-mt", "peer.webp", "-ppm", "-o", "peer.ppm"
COMPRESS = "compress", "source.ppm", "-o", "patch.svdz"


def rows(options):
    for name, pixels in photos(options.pictures):
        run(*CWEBP)
        run(*DWEBP)
        target = round(min(psnr(pixels, read_pixels("peer.ppm")), 60), 2)
        for work, arguments, peer in [
                (f"compress --psnr {target}", (*COMPRESS, "--psnr", target), CWEBP),
                ("compress", COMPRESS, CWEBP),
                ("decompress", ("decompress", "patch.svdz", "-o", "ours.ppm"), DWEBP)]:
            times = race(options.runs, partial(svdimg, *arguments), partial(run, *peer))
            yield name, f"`{work}`", *versus(*times), f"{peak_megabytes(*arguments):.0f} MB"


def report(options):
    print_table(
        "The patch layout's speed",
        "Beside `cwebp -mt -q 90`, which looks about as good as the default, and `dwebp -mt`. From "
        "and to PPM; `--psnr` is given the PSNR that WebP reaches.",
        ["Picture", "Work", "svdimg", "WebP", "Faster by", "svdimg's memory"], rows(options))
