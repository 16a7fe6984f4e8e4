"""PCA beside scikit-learn, and denoising beside scikit-image's non-local means."""
from functools import partial

import numpy as np
from skimage.restoration import denoise_nl_means
from sklearn.decomposition import PCA

from measure import (peak_megabytes, photos, print_table, psnr, race, read_pixels, svdimg, versus,
                     write_pixels)
from tiles import write_tiles

TABLE_SHAPE = 10 ** 6, 20
TILE_COUNTS, TILE_SHAPE, COMPONENTS = (400, 5000), (112, 92), 40
NOISE = 20


def row(runs, work, arguments, peer):
    times = race(runs, partial(svdimg, *arguments), peer)
    return work, *versus(*times), f"{peak_megabytes(*arguments):.0f} MB"


def fit_bands():
    PCA().fit(read_pixels("source.ppm").reshape(-1, 3).astype(np.float32))


def fit_table():
    PCA().fit(np.loadtxt("table.csv", delimiter=","))


def fit_pictures(paths):
    PCA(COMPONENTS).fit(np.array([read_pixels(path).ravel() for path in paths], np.float32))


def pca_rows(options):
    for name, _ in photos(options.pictures):
        yield row(options.runs, f"`pca bands`, {name}", ("pca", "bands", "source.ppm"), fit_bands)

    generator, (count, columns) = np.random.default_rng(1), TABLE_SHAPE
    table = generator.normal(size=TABLE_SHAPE) @ generator.normal(size=(columns, columns))
    np.savetxt("table.csv", table, fmt="%.6g", delimiter=",")
    yield row(options.runs, f"`pca table`, {count:,} × {columns}", ("pca", "table", "table.csv"),
              fit_table)

    for tiles in TILE_COUNTS:
        paths = write_tiles(options.pictures, tiles, TILE_SHAPE, f"tiles-{tiles}", ".pgm")
        yield row(options.runs, f"`pca images`, {COMPONENTS} components of {tiles:,} grey crops",
                  ("pca", "images", *paths, "--components", COMPONENTS),
                  partial(fit_pictures, paths))


def non_local_means():
    smooth = denoise_nl_means(read_pixels("noisy.ppm").astype(np.float32), patch_size=5,
                              patch_distance=6, h=0.6 * NOISE, sigma=NOISE, channel_axis=2)
    write_pixels("peer.ppm", smooth)


def denoise_rows(options):
    for name, pixels in photos(options.pictures):
        write_pixels("noisy.ppm", pixels + np.random.default_rng(1).normal(0, NOISE, pixels.shape))
        cells = row(options.runs, name, ("denoise", "noisy.ppm", "-o", "ours.ppm"), non_local_means)
        noisy, *cleaned = (psnr(pixels, read_pixels(f"{stem}.ppm"))
                           for stem in ("noisy", "ours", "peer"))
        yield *cells, *(f"{each - noisy:.2f} dB" for each in cleaned)


def report(options):
    print_table("PCA", "Reading and fitting. The peer reads with Pillow or `numpy.loadtxt`.",
                ["Work", "svdimg", "scikit-learn", "Faster by", "svdimg's memory"],
                pca_rows(options))
    print_table("Denoising",
                f"Gaussian noise of {NOISE} levels. svdimg estimates the level; the peer is told.",
                ["Picture", "svdimg", "Non-local means", "Faster by", "svdimg's memory",
                 "svdimg's gain", "The peer's gain"], denoise_rows(options))
