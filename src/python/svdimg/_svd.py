"""The SVD of a plain matrix."""
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import as_matrix, keywords, shown_by
from ._calls import interruptibly

Doubles = NDArray[np.float64]


def svd(a: ArrayLike, rank: int | None = None, *, error: float | None = None,
        threads: int | None = None,
        max_memory: int | None = None) -> tuple[Doubles, Doubles, Doubles]:
    """The truncated SVD `U, s, Vt` of a matrix, so that `U * s @ Vt` is near it.

    Give the `rank`, or an `error` for the smallest rank whose relative Frobenius error is under
    that share. The shapes are (m, k), (k,) and (k, n). The error is within 1 part in 10^4 of the
    least that rank k allows.
    """
    matrix = as_matrix(a)
    options = keywords(rank=rank, error=error, threads=threads, max_memory=max_memory)
    owner, *parts = interruptibly(matrix.size, partial(_native.svd, matrix, options))
    left, values, right = (shown_by(owner, part) for part in parts)
    return left.T, values[0], right


def spectrum(a: ArrayLike, *, threads: int | None = None, max_memory: int | None = None) -> Doubles:
    """Every singular value of a matrix, largest first.

    They are right to 10^-13 of the first for float64, and to 10^-6 for narrower types.
    """
    matrix, options = as_matrix(a), keywords(threads=threads, max_memory=max_memory)
    found = interruptibly(matrix.size, partial(_native.spectrum, matrix, options))
    return shown_by(*found).flatten()  # a copy, which lets the rest of the analysis go
