"""Pillow's format SVDZ."""
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import svdimg

ORIENTATION, DATE = 274, 306
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def saved_and_opened(picture, **options):
    file = io.BytesIO()
    picture.save(file, "SVDZ", **options)
    return Image.open(file)


def with_alpha(photo):
    return Image.fromarray(np.dstack([photo, photo[::-1, :, 2]]))


@pytest.mark.parametrize("mode, stored", [("RGB", "RGB"), ("RGBA", "RGBA"), ("L", "L"),
                                          ("LA", "LA"), ("1", "L"), ("P", "RGBA")])
def test_each_mode_comes_back(mode, stored, photo):
    picture = with_alpha(photo).convert(mode)
    copy = saved_and_opened(picture, lossless=True)
    assert (copy.format, copy.mode, copy.size) == ("SVDZ", stored, picture.size)
    assert copy.tobytes() == picture.convert(stored).tobytes()


def test_sixteen_bits(cube):
    for picture in Image.fromarray(cube[0]), Image.fromarray(np.int32(cube[0] % 200)):
        copy = saved_and_opened(picture, lossless=True)
        assert copy.mode == "I;16" and np.array_equal(copy, picture)
    colour = np.moveaxis(cube[:3], 0, 2)
    opened = Image.open(io.BytesIO(svdimg.compress(colour, lossless=True)))
    assert np.array_equal(opened, colour >> 8)


def test_a_lossy_file_keeps_alpha_and_metadata(photo, program):
    exif = Image.Exif()
    exif[DATE] = "2020:01:02 03:04:05"
    with_alpha(photo).save("a.png", icc_profile=PROFILE, exif=exif, dpi=(300, 300))
    Image.open("a.png").save("a.svdz", quality=90)
    program("decompress", "a.svdz", "-o", "b.png")
    for copy in Image.open("a.svdz"), Image.open("b.png"):
        assert copy.getchannel("A").tobytes() == photo[::-1, :, 2].tobytes()
        assert copy.info["icc_profile"] == PROFILE and copy.getexif()[DATE] == exif[DATE]
        assert copy.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    bare = saved_and_opened(Image.open("a.svdz"), exif=b"", icc_profile=None)
    assert not bare.getexif() and "icc_profile" not in bare.info


def test_a_picture_is_stored_upright(photo):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    picture = Image.fromarray(photo)
    copy = saved_and_opened(picture, exif=exif, lossless=True)
    assert np.array_equal(copy, np.rot90(photo, -1)) and ORIENTATION not in copy.getexif()
    assert not picture.info


def test_an_opened_file_is_an_ordinary_picture(photo):
    Image.fromarray(photo).save("a.svdz", rank=5)
    with Image.open("a.svdz") as picture:
        picture.thumbnail((40, 40))
        picture.putpixel((0, 0), (1, 2, 3))
        assert picture.size == (40, 30) and picture.getpixel((0, 0)) == (1, 2, 3)


def test_seek_reaches_the_frames_of_a_stack(cube):
    picture = Image.open(io.BytesIO(svdimg.compress(cube, lossless=True)))
    assert picture.n_frames == len(cube)
    for frame in 0, 11, 3:
        picture.seek(frame)
        assert np.array_equal(picture, cube[frame])
    with pytest.raises(EOFError):
        picture.seek(12)


def test_failures_are_those_that_pillow_users_expect(photo):
    with pytest.raises(OSError, match="cannot write mode CMYK"):
        Image.fromarray(photo).convert("CMYK").save("a.svdz")
    assert not Path("a.svdz").exists()
    with pytest.raises(OSError, match="cut off"):
        Image.open(io.BytesIO(svdimg.compress(photo)[:99]))
