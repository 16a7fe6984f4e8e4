"""The C module. Each array that it gives is an __array_interface__, whose memory is the owner's."""
from typing import Any, TypeAlias

from numpy.typing import NDArray

from ._arguments import Data

Owner: TypeAlias = object
Interface: TypeAlias = dict[str, Any]
Keywords: TypeAlias = dict[str, float]
Metadata: TypeAlias = list[tuple[int, bytes]]

version: str


class Error(Exception):
    ...


def svd(matrix: NDArray[Any], keywords: Keywords, stop: bytearray,
        /) -> tuple[Owner, Interface, Interface, Interface]:
    """The rows of U transposed, the singular values as one row, and the rows of Vt."""


def spectrum(matrix: NDArray[Any], keywords: Keywords, stop: bytearray,
             /) -> tuple[Owner, Interface]:
    """The singular values, as one row."""


def compress(samples: NDArray[Any], metadata: Metadata, missing: float | None, as_picture: bool,
             keywords: Keywords, stop: bytearray, /) -> tuple[bytes, bool]:
    """The file, and whether the rank was lowered. A picture is C-contiguous, (h, w, 1 to 4) of
    uint8 or uint16, and only it keeps metadata."""


def decompress(data: Data, as_picture: bool, keywords: Keywords, stop: bytearray,
               /) -> tuple[Owner, Interface]:
    """As a picture, a stack gives one frame, in 8 or 16 bits."""


def inspect(data: Data, keywords: Keywords, /) -> tuple[str, Metadata]:
    """What `svdimg info --json` prints, and the file's metadata."""
