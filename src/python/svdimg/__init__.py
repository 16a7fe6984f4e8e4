"""The truncated SVD of a matrix, and pictures and stacks of frames compressed by it.

    U, s, Vt = svdimg.svd(a, rank=50)
    data = svdimg.compress(pixels, psnr=40)
    pixels = svdimg.decompress(data)

Importing it lets Pillow open and save .svdz files. svdimg.numcodecs has a codec for Zarr.
"""
from importlib.util import find_spec

from ._codec import compress, decompress, info
from ._native import Error, version
from ._svd import spectrum, svd

__all__ = ["Error", "compress", "decompress", "info", "spectrum", "svd"]
__version__ = version

if find_spec("PIL"):
    from . import _pillow

    _pillow.register()
