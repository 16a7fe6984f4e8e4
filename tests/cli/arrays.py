"""What the tests of TIFF, NPY and stacks share. NumPy, tifffile and Pillow are their truth."""
import io

import numpy as np
import tifffile

from support import CommandTest

GEOTAGS = [(33550, "d", 3, (30.0, 30.0, 0.0), True),
           (33922, "d", 6, (0, 0, 0, 619395.0, -410205.0, 0), True),
           (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32622), True),
           (34737, "s", 0, "UTM Zone 22|", True),
           (42112, "s", 0, '<GDALMetadata><Item name="A">1</Item></GDALMetadata>', True)]


def cube(frames=6, height=24, width=40, dtype=np.uint16, seed=1):
    """Three patterns, mixed differently in each frame, under a little noise."""
    generator = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    patterns = np.array([np.sin(x / 5 + y / 9), np.cos(x * y / 90), np.sin(y / 4 - x / 13)])
    mixed = np.tensordot(generator.uniform(-1, 1, (frames, 3)), patterns, 1) / 7 + 0.5
    mixed += generator.normal(0, 0.004, mixed.shape)
    if np.dtype(dtype).kind == "f":
        return mixed.astype(dtype)
    limits = np.iinfo(dtype)
    return (limits.min + mixed * (limits.max - limits.min)).astype(dtype)


def photo(channels=3, dtype=np.uint8):
    return np.moveaxis(cube(channels, dtype=dtype), 0, -1).copy()


def tiff_bytes(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **{"metadata": None, "photometric": "minisblack", **options})
    return file.getvalue()


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def pillow_bytes(image, kind="TIFF", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def tags_of(name, page=0):
    with tifffile.TiffFile(name) as file:
        return {tag.code: tag.value for tag in file.pages[page].tags}


def load(name):
    return np.load(name) if str(name).endswith(".npy") else tifffile.imread(name)


def distance(source, copy):
    """The relative error, where the source is a number."""
    source, copy = np.float64(source), np.float64(copy)
    known = np.isfinite(source)
    return np.linalg.norm((source - copy)[known]) / np.linalg.norm(source[known])


class ArrayTest(CommandTest):
    def round_trip(self, name, content, *options, to=None):
        """Writes the file, compresses it (without loss unless told), and names the decoded copy."""
        self.write(name, content)
        self.succeed("compress", name, "-f", "-o", "a.svdz", *(options or ["--lossless"]))
        to = to or "copy" + name[name.rindex("."):]
        self.succeed("decompress", "a.svdz", "-f", "-o", to)
        return to

    def assert_same(self, copy, source):
        self.assertEqual((copy.shape, copy.dtype.name), (source.shape, source.dtype.name))
        np.testing.assert_array_equal(copy, source)
