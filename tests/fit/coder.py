"""The library as `make fitting` builds it."""
import ctypes
import glob
from ctypes import POINTER, Structure, byref, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np

QUALITY, PSNR = 0, 4


class Image(Structure):
    _fields_ = [("width", c_size_t), ("height", c_size_t), ("channels", c_int), ("depth", c_int),
                ("planes", c_void_p * 3), ("alpha", c_void_p), ("metadata", c_size_t * 2)]


class Goal(Structure):
    _fields_ = [("layout", c_int), ("target", c_int), ("value", c_double)]


class Bytes(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


BUILD = Path(__file__).resolve().parents[2] / "build" / "fitting"
library = ctypes.CDLL(glob.glob(f"{BUILD}/libsvdimg.so.*")[0])
library.svdimg_context_create.restype = c_void_p
library.svdimg_prepare_blas(1)
context = c_void_p(library.svdimg_context_create(byref((c_uint64 * 3)(1))))


def constants(name, kind, count):
    """A view of a constant marked FITTED, to read or to set."""
    return np.ctypeslib.as_array((np.ctypeslib.as_ctypes_type(kind) * count).in_dll(library, name))


def round_trip(pixels, target, value):
    """The bytes that 8-bit RGB pixels take, and what they decode to."""
    planes = np.ascontiguousarray(np.moveaxis(pixels, 2, 0))
    height, width = planes.shape[1:]
    image = Image(width, height, 3, 8, tuple(plane.ctypes.data for plane in planes))
    file, copy = Bytes(), Image()
    if (library.svdimg_compress(context, byref(image), byref(Goal(0, target, value)), byref(file),
                                None)
            or library.svdimg_decompress(context, c_void_p(file.data), c_size_t(file.size),
                                         c_size_t(0), byref(copy))):
        raise RuntimeError("the library failed")
    size = file.size
    decoded = np.stack([np.ctypeslib.as_array(ctypes.cast(plane, POINTER(ctypes.c_uint8)),
                                              (height, width)) for plane in copy.planes], 2)
    library.svdimg_bytes_free(byref(file))
    library.svdimg_image_free(byref(copy))
    return size, decoded
