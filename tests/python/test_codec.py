"""compress(), decompress() and info()."""
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import svdimg


def round_trip(array, **options):
    return svdimg.decompress(svdimg.compress(array, **options))


def relative_error(source, copy):
    return np.linalg.norm(np.float64(source) - copy) / np.linalg.norm(np.float64(source))


ARRAYS = {
    "colour": lambda photo, cube: photo,
    "grey": lambda photo, cube: photo[..., 1].copy(),
    "a channel": lambda photo, cube: photo[..., 1],
    "flipped": lambda photo, cube: photo[::-1, ::2, ::-1],
    "opaque": lambda photo, cube: np.dstack([photo, np.full_like(photo[..., 0], 255)]),
    "16 bits": lambda photo, cube: cube[0],
    "big-endian": lambda photo, cube: cube.astype(">u2"),
    "broadcast": lambda photo, cube: np.broadcast_to(photo[0], photo.shape),
    "bands first": lambda photo, cube: cube,
    "bands last": lambda photo, cube: np.moveaxis(cube, 0, 2),
    "Fortran order": lambda photo, cube: np.asfortranarray(cube),
    "signed": lambda photo, cube: cube.astype("i2") - 3000,
    "one band": lambda photo, cube: cube[0, ..., None],
    "colour frames": lambda photo, cube: np.array([photo, photo // 2]),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_keeps_its_shape_and_type(name, photo, cube):
    array = ARRAYS[name](photo, cube)
    exact, near = round_trip(array, lossless=True), round_trip(array, max_error=3)
    assert np.array_equal(exact, array)
    assert np.abs(near - array.astype(int)).max() <= 3
    for copy in exact, near, round_trip(array):
        assert (copy.shape, copy.dtype) == (array.shape, array.dtype.newbyteorder("="))
        assert copy.flags.c_contiguous and copy.flags.writeable


@pytest.mark.parametrize("given, stored", [("f2", "f4"), ("f4", "f4"), ("f8", "f8")])
def test_floats_keep_their_gaps(given, stored, cube):
    array = (cube / 1000).astype(given)
    array[:, 10:20, 30:] = np.nan
    copy = round_trip(array, max_error=0.01)
    assert copy.dtype == stored and np.array_equal(np.isnan(copy), np.isnan(array))
    assert np.nanmax(np.abs(copy - np.float64(array))) <= 0.01


def test_a_masked_array_is_told_what_to_do(cube):
    masked = np.ma.masked_greater(cube, 4000)
    with pytest.raises(ValueError, match="missing=v"):
        svdimg.compress(masked)
    assert np.array_equal(round_trip(masked.filled(9999), missing=9999) == 9999, masked.mask)


@pytest.mark.parametrize("last, stored", [(255, "u1"), (256, "u2"), (-1, "i2")])
def test_a_list_takes_the_type_that_holds_it(last, stored):
    copy = round_trip([[1, 2], [3, last]], lossless=True)
    assert copy.tolist() == [[1, 2], [3, last]] and copy.dtype == stored


def test_each_target_is_met(photo):
    assert svdimg.info(svdimg.compress(photo, rank=7))["ranks"] == [7, 7, 7]
    assert 0.08 < relative_error(photo, round_trip(photo, error=0.1)) < 0.1
    assert 0.08 < relative_error(photo, round_trip(photo, energy=0.99)) < 0.102
    squared_error = np.mean((round_trip(photo, psnr=40) - 1.0 * photo) ** 2)
    assert 40 <= 10 * np.log10(255 ** 2 / squared_error) < 41
    assert 2800 < len(svdimg.compress(photo, size=3000)) <= 3000
    assert len(svdimg.compress(photo, quality=0)) < len(svdimg.compress(photo, quality=50))
    assert svdimg.info(svdimg.compress(photo, psnr=30, layout="whole"))["layout"] == "whole"


def test_a_rank_past_the_frames_is_pointed_out(photo):
    with pytest.warns(UserWarning, match="stack of 3 frames, so the rank was lowered to 3"):
        svdimg.compress(photo / 255, rank=50)


def test_the_program_agrees(photo, cube, program):
    Image.fromarray(photo).save("photo.png")
    np.save("cube.npy", cube)
    for name, array, ending in ("photo.png", photo, "ppm"), ("cube.npy", cube, "npy"):
        program("compress", name, "--rank", 3, "-f", "-o", "a.svdz")
        program("decompress", "a.svdz", "-o", f"copy.{ending}")
        data = Path("a.svdz").read_bytes()
        theirs = np.load("copy.npy") if ending == "npy" else Image.open("copy.ppm")
        assert np.array_equal(svdimg.decompress(data), theirs)
        assert np.array_equal(round_trip(array, rank=3), theirs)
        assert {"input": "a.svdz", **svdimg.info(data)} == \
            json.loads(program("info", "a.svdz", "--json"))


def test_parts_of_a_file(photo, cube):
    data = svdimg.compress(photo, rank=20)
    assert relative_error(round_trip(photo, rank=4), svdimg.decompress(data, rank=4)) < 0.03
    assert svdimg.decompress(data, fit=40).shape == (30, 40, 3)
    stack = svdimg.compress(cube, lossless=True)
    for frame in 0, np.int64(7), -1:
        assert np.array_equal(svdimg.decompress(stack, frame=frame), cube[frame])
    assert svdimg.decompress(stack, frame=2, fit=32).shape == (24, 32)
    with pytest.raises(ValueError, match="no frame 12"):
        svdimg.decompress(stack, frame=12)


@pytest.mark.parametrize("wrap", [bytearray, memoryview, lambda data: np.frombuffer(data, "u1")])
def test_any_bytes_will_do(wrap, photo):
    assert np.array_equal(svdimg.decompress(wrap(svdimg.compress(photo, lossless=True))), photo)


@pytest.mark.parametrize("array, options, kind, words", [
    (np.ones((9, 9), "u1"), {"rank": 5, "psnr": 30}, ValueError, "one target"),
    (np.ones((9, 9), "u1"), {"lossless": True, "psnr": 30}, ValueError, "one target"),
    (np.ones((9, 9), "u1"), {"lossless": "no"}, TypeError, "True or False"),
    (np.ones((9, 9), "u1"), {"size": "200k"}, TypeError, "takes a number"),
    (np.ones((9, 9), "u1"), {"psnr": np.nan}, ValueError, "PSNR"),
    (np.ones((9, 9), "u1"), {"layout": "stack"}, ValueError, "'whole' or 'patch'"),
    (np.ones((9, 9), "u1"), {"size": 5}, svdimg.Error, "the smallest takes"),
    (np.ones((1, 70000), "u1"), {}, svdimg.Error, "65535"),
    (np.ones((9, 9), bool), {}, TypeError, "astype"),
    ([[0, 70000]], {}, ValueError, "don't fit 16 bits"),
    (np.ones((0, 9, 3), "u1"), {}, ValueError, "empty"),
    (Image.new("P", (9, 9)), {}, TypeError, "convert it to RGB"),
    ([np.ma.masked_equal([[1, 2]], 2)] * 2, {}, ValueError, "masked"),
    ("photo.png", {}, TypeError, "not str"),
    *[(np.ones((2,) * axes, "u1"), {}, ValueError, "axes") for axes in (0, 1, 5)],
])
def test_bad_arguments_are_named(array, options, kind, words):
    with pytest.raises(kind, match=words):
        svdimg.compress(array, **options)


@pytest.mark.parametrize("read", [svdimg.decompress, svdimg.info])
def test_bad_files_are_named(read, photo):
    for data, words in (svdimg.compress(photo)[:99], "cut off"), (b"", "not an svdimg"):
        with pytest.raises(svdimg.Error, match=words) as caught:
            read(data)
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), svdimg.Error)
    with pytest.raises(TypeError, match="bytes-like"):
        read("photo.svdz")
