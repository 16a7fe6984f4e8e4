"""The codec for Zarr, and the examples of docs/python.md, which start a Dask cluster."""
import json
import re

import numcodecs
import numpy as np
import pytest
import zarr

from svdimg.numcodecs import Svdimg

VERSION_2 = {} if zarr.__version__.startswith("2") else {"zarr_format": 2}


def stored(array, chunks, codec, **options):
    store = zarr.open("a.zarr", mode="w", shape=array.shape, chunks=chunks, dtype=array.dtype,
                      compressor=codec, **VERSION_2, **options)
    store[...] = array
    return zarr.open("a.zarr", mode="r")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape, chunks, axis", [
    ((12, 48, 64), (5, 32, 40), 0), ((12, 48, 64), (1, 48, 64), 0), ((48, 64, 12), (32, 32, 4), -1),
    ((576, 64), (100, 50), 0), ((2, 6, 48, 64), (2, 3, 48, 3), 0)])
def test_chunks_come_back_exactly(shape, chunks, axis, order, cube):
    array = cube.reshape(shape)
    assert np.array_equal(stored(array, chunks, Svdimg(frame_axis=axis), order=order)[...], array)


def test_a_fourth_band_is_not_alpha(cube):
    array = np.moveaxis(cube[:4], 0, 2).copy()
    array[..., 3] = 0
    copy = stored(array, array.shape, Svdimg(max_error=5, frame_axis=-1))
    assert np.abs(copy[...] - array.astype(int)).max() <= 5


def test_the_configuration_survives_json():
    codec = Svdimg(psnr=60, frame_axis=-1)
    assert numcodecs.get_codec(json.loads(json.dumps(codec.get_config()))) == codec


@pytest.mark.parametrize("array", [np.ones(9, "u1"), np.ones((9, 9), ">u2"), np.ones((9, 9), "i8")])
def test_chunks_that_would_not_come_back_are_refused(array):
    with pytest.raises(TypeError, match="svdimg needs chunks"):
        Svdimg().encode(array)


def test_the_examples_of_the_docs(root, fresh_python):
    page = (root / "docs/python.md").read_text(encoding="utf-8")
    *examples, recipe = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    fresh_python(f"import shutil; shutil.copy({str(root / 'samples/coffee.png')!r}, '.')\n"
                 + "".join(examples))
    fresh_python(recipe)
    source, copy = zarr.open("raw.zarr", mode="r"), zarr.open("small.zarr", mode="r")
    assert 0 < np.abs(source[...].astype(int) - copy[...]).max() <= 4
