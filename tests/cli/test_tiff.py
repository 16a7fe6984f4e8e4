"""TIFF files that hold one picture, against what tifffile and Pillow write and read."""
import io
import struct
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageCms, ImageOps

from arrays import ArrayTest, GEOTAGS, cube, load, photo, pillow_bytes, tags_of, tiff_bytes


def with_tag(data, code, value):
    """Overwrites a number in the first directory of a little-endian file."""
    data = bytearray(data)
    (start,) = struct.unpack_from("<I", data, 4)
    for at in range(start + 2, start + 2 + 12 * data[start], 12):
        if struct.unpack_from("<H", data, at)[0] == code:
            struct.pack_into("<I", data, at + 8, value)
    return bytes(data)


def with_next(data, offset):
    """Points the first directory, which is at byte 8, to another."""
    link = 10 + 12 * data[8]
    return data[:link] + struct.pack("<I", offset) + data[link + 4:]


def picture_in(name):
    return Image.open(io.BytesIO(Path(name).read_bytes()))


def packed(levels, bits):
    """A grey TIFF with that many bits to a sample."""
    digits = levels[..., None] >> np.arange(bits - 1, -1, -1) & 1
    rows = np.packbits(digits.reshape(len(levels), -1).astype(np.uint8), axis=1)
    return with_tag(with_tag(tiff_bytes(rows), 258, bits), 256, levels.shape[1])


class Samples(ArrayTest):
    def test_every_structure_gives_the_same_samples(self):
        structures = [{}, {"byteorder": ">"}, {"bigtiff": True, "rowsperstrip": 5},
                      {"tile": (16, 32), "compression": "zlib", "predictor": True},
                      {"compression": "lzma", "bigtiff": True, "byteorder": ">"}]
        for structure in structures:
            for source in photo(), photo(4, np.uint16):
                with self.subTest(structure=structure, shape=source.shape):
                    data = tiff_bytes(source, photometric="rgb", **structure)
                    self.assert_same(load(self.round_trip("a.tif", data)), source)

    def test_separate_planes_and_opaque_alpha_come_back_as_they_were(self):
        source = cube(4, dtype=np.uint8)
        source[3] = 255
        data = tiff_bytes(source, photometric="rgb", planarconfig="separate")
        self.assert_same(load(self.round_trip("a.tif", data)), source)

    def test_other_colour_models_and_compressions_read_as_in_pillow(self):
        colour = Image.fromarray(photo())
        cases = [(colour, "tiff_lzw", 0), (colour, "packbits", 0), (colour, "jpeg", 0),
                 (colour.convert("YCbCr"), "jpeg", 0), (colour.convert("YCbCr"), "tiff_lzw", 1),
                 (colour.quantize(40), None, 0), (colour.convert("CMYK"), None, 0),
                 (colour.convert("1"), "group4", 0), (colour.convert("LA"), None, 0)]
        for image, compression, slack in cases:
            with self.subTest(mode=image.mode, compression=compression):
                data = pillow_bytes(image, compression=compression)
                copy = Image.open(self.round_trip("a.tif", data, to="copy.png")).convert("RGB")
                source = np.int16(Image.open("a.tif").convert("RGB"))
                self.assertLessEqual(np.abs(source - copy).max(), slack)

    def test_premultiplied_alpha_is_divided_out(self):
        source = photo(4)
        source[..., :3] = source[..., :3] * (source[..., 3:] / 255)
        data = tiff_bytes(source, photometric="rgb", extrasamples=["assocalpha"])
        copy = Image.open(self.round_trip("a.tif", data, to="copy.png"))
        self.assert_same(np.asarray(copy), np.asarray(Image.open("a.tif")))

    def test_white_for_zero_looks_right_and_keeps_its_numbers(self):
        source = cube(1, dtype=np.uint8)[0]
        data = tiff_bytes(source, photometric="miniswhite")
        self.assert_same(load(self.round_trip("a.tif", data)), source)
        self.assertEqual(tags_of("copy.tif")[262], 0)
        self.assert_same(np.asarray(Image.open(self.round_trip("a.tif", data, to="a.png"))),
                         255 - source)

    def test_few_bits_are_scaled_and_a_sensors_counts_are_not(self):
        levels = cube(1, width=37)[0]
        self.assert_same(load(self.round_trip("a.tif", packed(levels >> 12, 4))),
                         np.uint8((levels >> 12) * 17))
        self.assert_same(load(self.round_trip("a.tif", packed(levels >> 4, 12))), levels >> 4)

    def test_overviews_are_no_frames(self):
        source = photo()
        with tifffile.TiffWriter("a.tif") as file:
            file.write(source[::4, ::4], subfiletype=1, metadata=None)
            file.write(source, metadata=None)
            file.write(source[::2, ::2], subfiletype=1, metadata=None)
        self.assertIn(b"preview", self.succeed("compress", "a.tif", "--lossless").stderr)
        self.succeed("decompress", "a.svdz")
        self.assert_same(load("a.decoded.tif"), source)

    def test_an_exif_thumbnail_is_no_frame(self):
        data = tiff_bytes(cube(1)[0])
        thumbnail = struct.pack("<HHHIII", 1, 513, 4, 1, 8, 0)
        copy = self.round_trip("a.tif", with_next(data, len(data)) + thumbnail)
        self.assert_same(load(copy), cube(1)[0])

    def test_the_thread_count_changes_no_byte(self):
        self.write("a.tif", tiff_bytes(cube(1, 700, 500)[0], compression="zlib", rowsperstrip=50))
        self.succeed("compress", "a.tif", "--lossless")
        files = [self.succeed("decompress", "a.svdz", "-o", "-", "-j", j).stdout for j in (1, 3)]
        self.assertEqual(files[0], files[1])
        self.assert_same(load(self.write("copy.tif", files[0])), load("a.tif"))


class Metadata(ArrayTest):
    def test_every_orientation_is_made_upright(self):
        for orientation in range(1, 9):
            with self.subTest(orientation=orientation):
                data = tiff_bytes(photo(), photometric="rgb", resolution=(300, 150),
                                  extratags=[(274, "H", 1, orientation, True)])
                plain = Image.fromarray(photo())
                plain.getexif()[274] = orientation
                self.assert_same(load(self.round_trip("a.tif", data)),
                                 np.asarray(ImageOps.exif_transpose(plain)))
                tags = tags_of("copy.tif")
                self.assertEqual((tags[274], tags[282][0]), (1, 150 if orientation > 4 else 300))

    def test_tags_come_back_in_either_byte_order(self):
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        extra = GEOTAGS + [(34675, 7, len(profile), profile, True), (315, "s", 0, "Someone", True),
                           (700, "B", 12, b"<x:xmpmeta/>", True), (65000, "i", 2, (-1, 2), True)]
        for order in "<>":
            data = tiff_bytes(photo(), photometric="rgb", extratags=extra, byteorder=order,
                              description="A view", resolution=(72, 72), bigtiff=True)
            before, after = (tags_of(name) for name in ("a.tif", self.round_trip("a.tif", data)))
            for code in [tag[0] for tag in extra] + [270, 282, 283, 296]:
                self.assertEqual(after[code], before[code], code)
        self.assertTrue(self.report("info", "a.svdz")["location"])
        self.succeed("decompress", "a.svdz", "-o", "copy.png")
        copy = picture_in("copy.png")
        self.assertEqual((copy.info["icc_profile"], copy.getexif()[315]), (profile, "Someone"))
        self.assertAlmostEqual(copy.info["dpi"][0], 72, 1)
        self.succeed("decompress", "a.svdz", "--strip", "-o", "bare.tif")
        self.assertEqual({34675, 282, 315, 33550, 700} & set(tags_of("bare.tif")), {34675, 282})

    def test_a_jpegs_exif_and_place_survive_a_tiff(self):
        exif = Image.Exif()
        exif[271], exif[0x8769] = "Acme", {0x9003: "2020:01:02 03:04:05"}
        exif[0x8825] = {1: "N", 2: (52.0, 30.0, 1.5)}
        jpeg = pillow_bytes(Image.fromarray(photo()), "JPEG", exif=exif)
        tiff = Path(self.round_trip("a.jpg", jpeg, to="a.tif")).read_bytes()
        copy = picture_in(self.round_trip("a.tif", tiff, to="copy.jpg")).getexif()
        self.assertEqual((copy[271], copy.get_ifd(0x8769)[0x9003], copy.get_ifd(0x8825)[2]),
                         ("Acme", "2020:01:02 03:04:05", (52, 30, 1.5)))
        self.assertTrue(self.report("info", "a.svdz")["location"])

    def test_what_has_no_place_gets_a_notice(self):
        self.round_trip("a.tif", tiff_bytes(cube(1)[0], extratags=GEOTAGS))
        self.assertIn(b"metadata", self.succeed("decompress", "a.svdz", "-o", "a.npy").stderr)
        self.assertEqual(self.succeed("decompress", "a.svdz", "-o", "b.tif").stderr, b"")


class Refusals(ArrayTest):
    def refuse_file(self, data, saying):
        self.refuse("compress", self.write("a.tif", data), saying=saying)

    def test_a_cut_anywhere_is_refused(self):
        files = [tiff_bytes(cube(3), compression="zlib"), tiff_bytes(photo(), photometric="rgb"),
                 pillow_bytes(Image.fromarray(photo()), compression="tiff_lzw")]
        for data in files:
            for size in [6, 20, 100, *range(300, len(data) - 20, len(data) // 6)]:
                with self.subTest(size=size):
                    self.refuse_file(data[:size], "cut off")

    def test_damaged_pixels_are_refused(self):
        noisy = Image.fromarray(np.random.default_rng(1).integers(0, 256, (64, 64), np.uint8))
        for image, compression in (noisy, "tiff_adobe_deflate"), (noisy.convert("1"), "group4"):
            data = pillow_bytes(image, compression=compression)
            self.refuse_file(data[:200] + bytes(200) + data[400:], "damaged")
        data = pillow_bytes(noisy, compression="jpeg")
        self.refuse_file(data[:600] + b"\xff\xd9" + data[602:], "damaged")

    def test_a_loop_of_pages_is_refused(self):
        self.refuse_file(with_next(tiff_bytes(cube(1)[0]), 8), "loop")

    def test_what_is_not_read_is_named(self):
        grey = cube(1)[0]
        self.refuse_file(tiff_bytes(np.int32(grey)), "32-bit signed")
        self.refuse_file(tiff_bytes(np.complex64(grey)), "complex")
        self.refuse_file(tiff_bytes(photo(), photometric="cielab"), "Lab")
        self.refuse_file(tiff_bytes(photo(4, np.uint16), photometric="separated"), "CMYK")
        self.refuse_file(with_tag(tiff_bytes(grey), 259, 34712), "compression")
        self.refuse_file(tiff_bytes(grey, extratags=[(50706, "B", 4, b"\1\4\0\0", True)]), "raw")
        self.refuse_file(tiff_bytes(cube(), imagej=True, truncate=True, metadata={}), "ImageJ")
        self.refuse_file(with_tag(tiff_bytes(grey), 256, 100000), "limit")

    def test_pages_that_differ_are_named(self):
        for second, saying in (cube(1, 9, 8), "page 2 is 8 x 9"), (cube(1, dtype="f4"), "type"):
            with tifffile.TiffWriter("b.tif") as file:
                file.write(cube(1)[0])
                file.write(second[0])
            self.refuse("compress", "b.tif", saying=saying)

    def test_a_raw_file_takes_no_name_from_its_jpeg(self):
        self.write("in/a.dng", tiff_bytes(photo(), extratags=[(50706, "B", 4, b"\1\4\0\0", True)]))
        self.write("in/a.png")
        self.write("in/b.tif", tiff_bytes(photo(), photometric="rgb"))
        self.succeed("compress", "-r", "in", "-o", "out", "--copy-rest", "--quality", 20)
        self.assertEqual(self.listing("out"), ["a.dng", "a.svdz", "b.svdz"])
