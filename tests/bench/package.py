"""svdimg.svd, beside the usual ways to a truncated SVD, all in this process."""
from functools import partial

import numpy as np
import svdimg

from measure import print_table, race, read_pixels, versus
from whole import SOLVERS


def signal_in_noise(generator, rows, columns):
    signal = generator.normal(size=(rows, 40)) * 0.9 ** np.arange(40)
    return signal @ generator.normal(size=(40, columns)) + generator.normal(size=(rows, columns))


def matrices(pictures):
    plane = max(map(read_pixels, pictures), key=np.size)[:, :, 0].copy()
    generator = np.random.default_rng(1)
    signal = signal_in_noise(generator, 6000, 1500)
    yield "A picture's plane", plane, 50
    yield "The same", np.float32(plane), 50
    yield "A signal in noise", np.float32(signal), 20
    yield "The same", signal, 20
    yield "Small", signal_in_noise(generator, 200, 100), 10
    yield "Tall", np.float32(signal_in_noise(generator, 200_000, 64)), 10
    yield "A flat spectrum", np.float32(generator.normal(size=(2000, 1500))), 50


def rows(options):
    for name, a, rank in matrices(options.pictures):
        rank = min(rank, min(a.shape) - 1)
        floats = a if a.dtype.kind == "f" else np.float32(a)
        ours, *theirs = race(options.runs, partial(svdimg.svd, a, rank),
                             *(partial(solve, floats, rank) for solve in SOLVERS.values()))
        best, peer = min(zip(theirs, SOLVERS))
        yield name, "{} × {}".format(*a.shape), a.dtype, rank, peer, *versus(ours, best)


def report(options):
    print_table(
        "`svdimg.svd` in Python",
        "Beside the fastest of `randomized_svd`, `svds` and a Gram eigensolve. They get integers "
        "already converted to float32.",
        ["Matrix", "Shape", "Type", "Rank", "Fastest peer", "svdimg", "Peer", "Faster by"],
        rows(options))
