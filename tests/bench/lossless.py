"""Lossless files: bytes and speed, beside PNG's and WebP's."""
import os
from functools import partial

from measure import photos, print_table, race, read_pixels, run, svdimg, versus, write_pixels

COMPRESS = "compress", "source.ppm", "--lossless", "-o", "exact.svdz"
DECOMPRESS = "decompress", "exact.svdz", "-o", "ours.ppm"
CWEBP = "cwebp", "-mt", "-z", 0, "source.ppm", "-o", "peer.webp"
DWEBP = "dwebp", "-mt", "peer.webp", "-ppm", "-o", "peer.ppm"


def rows(options):
    for name, pixels in photos(options.pictures):
        for peer, write, read in [
                ("png", partial(write_pixels, "peer.png", pixels),
                 partial(read_pixels, "peer.png")),
                ("webp", partial(run, *CWEBP), partial(run, *DWEBP))]:
            writing = race(options.runs, partial(svdimg, *COMPRESS), write)
            reading = race(options.runs, partial(svdimg, *DECOMPRESS), read)
            share = os.path.getsize("exact.svdz") / os.path.getsize(f"peer.{peer}")
            yield name, peer.upper(), f"{share:.2f}", *versus(*writing), *versus(*reading)


def report(options):
    print_table(
        "Lossless files",
        "Beside Pillow's PNG, and `cwebp -z 0`, which is WebP's fastest lossless setting.",
        ["Picture", "Peer", "Our bytes over its", "Compress", "Peer", "Faster by", "Decompress",
         "Peer", "Faster by"], rows(options))
