"""Arrays to .svdz files, and back."""
import json
import operator
import warnings
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Data, as_number, as_samples, keywords, shown_by
from ._calls import interruptibly


def compress(pixels: ArrayLike, *, rank: int | None = None, error: float | None = None,
             energy: float | None = None, psnr: float | None = None, size: int | None = None,
             quality: float | None = None, lossless: bool = False, max_error: float | None = None,
             layout: Literal["whole", "patch"] | None = None,
             frame_axis: Literal[0, -1] | None = None, missing: float | None = None,
             threads: int | None = None, max_memory: int | None = None) -> bytes:
    """A picture or a stack of frames, as the bytes of a .svdz file.

    (h, w), and (h, w, 3 or 4) of uint8 or uint16, are pictures. Any other three axes are a stack,
    whose frames lie along `frame_axis`, or as the data suggests. (n, h, w, 3) is colour frames.

    Give at most one target: a `rank`, a relative `error`, a share of the `energy`, a `psnr`, a
    `size` in bytes, a `quality` from 0 to 100, `lossless`, or a `max_error` for every sample. With
    none, a picture gets quality 75, and each frame of a stack keeps 40 dB of its own range.

    NaN, and samples equal to `missing`, come back exactly where they were.
    """
    samples, mark = as_samples(pixels), None if missing is None else as_number("missing", missing)
    options = keywords(rank=rank, error=error, energy=energy, psnr=psnr, size=size, quality=quality,
                       lossless=lossless, max_error=max_error, layout=layout,
                       frame_axis=frame_axis, threads=threads, max_memory=max_memory)
    data, rank_lowered = interruptibly(
        samples.size, partial(_native.compress, samples, [], mark, False, options))
    if rank_lowered:
        facts = info(data)
        taken_as = f"a stack of {facts['frames']} frames" if "frames" in facts else "a picture"
        warnings.warn(f"the array is {taken_as}, so the rank was lowered to {facts['rank']}",
                      stacklevel=2)
    return data


def decompress(data: Data, *, rank: int | None = None, frame: int | None = None,
               fit: int | None = None, threads: int | None = None, max_memory: int | None = None,
               max_work: int | None = None) -> NDArray[Any]:
    """The array that a .svdz file holds, in the shape and type that it went in with.

    `rank` keeps only the first layers. `frame` gives one frame of a stack: it is an index, from 0,
    or from the end if negative. `fit` gives a preview in 8 or 16 bits, with at most that many
    pixels on its longer side.
    """
    facts = info(data)
    frames = facts.get("frames", 1)
    if frame is not None:
        if not -frames <= operator.index(frame) < frames:
            raise ValueError(f"there is no frame {frame}; the file's are 0 to {frames - 1}")
        frame = int(frame) % frames + 1
    options = keywords(rank=rank, frame=frame, fit=fit, threads=threads, max_memory=max_memory,
                       max_work=max_work)
    as_picture = fit is not None or "frames" not in facts
    decoded = interruptibly(frames * facts["width"] * facts["height"],
                            partial(_native.decompress, data, as_picture, options))
    return np.ascontiguousarray(shown_by(*decoded))


def info(data: Data) -> dict[str, Any]:
    """What a .svdz file holds, under the keys of `svdimg info --json`. It checks the checksum."""
    facts: dict[str, Any] = json.loads(_native.inspect(data, keywords())[0])
    return facts
