"""From what callers pass to what the C module takes, and back."""
import numbers
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Data = bytes | bytearray | memoryview

LAYOUTS = {"whole": 1.0, "patch": 2.0}
COUNTS = {"rank", "fit", "threads", "max_memory", "max_work"}
SAMPLE_TYPES = [np.dtype(name) for name in ("uint8", "uint16", "int16", "float32", "float64")]


def as_number(name: str, value: object) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} takes a number, not {value!r}")
    number = float(value)
    if name in COUNTS and not (number >= 1 and number.is_integer()):
        raise ValueError(f"{name} takes a whole number from 1 up, not {value!r}")
    return number


def keywords(layout: str | None = None, lossless: bool = False,
             **given: object) -> dict[str, float]:
    """The options and settings that are not None."""
    passed = {name: as_number(name, value) for name, value in given.items() if value is not None}
    if layout is not None:
        if layout not in LAYOUTS:
            raise ValueError(f"layout takes 'whole' or 'patch', not {layout!r}")
        passed["layout"] = LAYOUTS[layout]
    if lossless not in (True, False):
        raise TypeError(f"lossless takes True or False, not {lossless!r}")
    return passed | {"lossless": float(lossless), "keep_alpha": 1.0}


def _real_array(values: ArrayLike, advice_if_masked: str) -> NDArray[Any]:
    parts = values if isinstance(values, list | tuple) else [values]
    if any(map(np.ma.is_masked, parts)):
        raise ValueError(f"the array has masked entries; {advice_if_masked}")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        held = type(values).__name__ if array.ndim == 0 else array.dtype
        raise TypeError(f"an array of real numbers is needed, not {held}")
    if array.size == 0:
        raise ValueError(f"the array is empty: its shape is {array.shape}")
    return array


def _stored_as(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A copy only if the type, the byte order or the alignment calls for one."""
    return array if array.dtype == dtype and array.flags.aligned else array.astype(dtype)


def as_matrix(values: ArrayLike) -> NDArray[Any]:
    array = _real_array(values, "an SVD needs them all, so fill them first")
    holding = (dtype for dtype in [np.dtype("int8"), *SAMPLE_TYPES]
               if np.can_cast(array.dtype, dtype))
    return _stored_as(array, next(holding, np.dtype("float64")))


def as_samples(values: ArrayLike) -> NDArray[Any]:
    """Other integers become the first sample type that holds their values."""
    if str(getattr(values, "mode", "")) in ("P", "PA", "CMYK"):
        raise TypeError("this Pillow picture's numbers are not its colours; convert it to RGB")
    array = _real_array(values, "pass a.filled(numpy.nan), or a.filled(v) with missing=v")
    native = array.dtype.newbyteorder("=")
    if native in SAMPLE_TYPES:
        return _stored_as(array, native)
    if native == np.float16:
        return array.astype(np.float32)
    if native.kind not in "iu":
        raise TypeError(f"samples can't be {native}; convert them, as with a.astype('uint8')")
    least, most = int(array.min()), int(array.max())
    for dtype in SAMPLE_TYPES[:3]:
        if np.iinfo(dtype).min <= least and most <= np.iinfo(dtype).max:
            return array.astype(dtype)
    raise ValueError(f"integers from {least} to {most} don't fit 16 bits; pass them as float64, "
                     "with max_error=0.4 if rounding must give them back")


def shown_by(owner: object, interface: dict[str, Any]) -> NDArray[Any]:
    """An array over the library's memory, which lives as long as the array does."""
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))
