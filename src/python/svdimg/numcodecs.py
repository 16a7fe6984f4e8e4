"""A codec for Zarr: each chunk becomes a .svdz file."""
from typing import Any, Literal

import numpy as np
from numcodecs.abc import Codec
from numcodecs.compat import ensure_contiguous_ndarray, ndarray_copy
from numcodecs.registry import register_codec

from ._arguments import SAMPLE_TYPES
from ._codec import compress, decompress

__all__ = ["Svdimg"]


class Svdimg(Codec):  # type: ignore[misc]
    """Compresses chunks of two or more axes. A target holds for each chunk by itself.

    The targets are those of `svdimg.compress`, and with none it is lossless. A chunk's frames lie
    along its leading axes or, with `frame_axis=-1`, along its last. No sample is taken for alpha.
    """

    codec_id = "svdimg"

    def __init__(self, *, rank: int | None = None, error: float | None = None,
                 energy: float | None = None, psnr: float | None = None, size: int | None = None,
                 max_error: float | None = None, lossless: bool = False,
                 frame_axis: Literal[0, -1] = 0, missing: float | None = None) -> None:
        self.rank, self.error, self.energy, self.psnr, self.size = rank, error, energy, psnr, size
        self.max_error, self.frame_axis, self.missing = max_error, frame_axis, missing
        self.lossless = lossless or all(
            target is None for target in (rank, error, energy, psnr, size, max_error))

    def encode(self, buf: Any) -> bytes:
        chunk = np.asarray(buf)
        if chunk.ndim < 2 or chunk.dtype not in SAMPLE_TYPES:
            raise TypeError("svdimg needs chunks of two or more axes, of uint8, uint16, int16, "
                            "float32 or float64 in the machine's byte order, with no filter before "
                            f"it; this has the shape {chunk.shape} and the type {chunk.dtype.str}")
        options = {name: value for name, value in self.get_config().items() if name != "id"}
        # Decoding gives C's order, and Zarr reads that back as the memory that it passed.
        if chunk.flags.f_contiguous and not chunk.flags.c_contiguous:
            chunk, options["frame_axis"] = chunk.T, -1 - self.frame_axis
        if chunk.ndim == 2:
            options["frame_axis"] = None
            return compress(chunk, **options)
        last = options["frame_axis"] == -1
        return compress(chunk.reshape(*chunk.shape[:2], -1) if last
                        else chunk.reshape(-1, *chunk.shape[-2:]), **options)

    def decode(self, buf: Any, out: Any = None) -> Any:
        return ndarray_copy(decompress(ensure_contiguous_ndarray(buf).data).reshape(-1), out)


register_codec(Svdimg)
