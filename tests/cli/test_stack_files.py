"""Stacks on the command line: what goes in comes back, with all that gives it meaning."""
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from arrays import (ArrayTest, GEOTAGS, cube, distance, load, npy_bytes, photo, pillow_bytes,
                    tags_of, tiff_bytes)
from reference_decoder.container import read_items
from reference_decoder.fields import Reader


def no_data(value):
    return [(42113, "s", 0, str(value), True)]


def png_of(array):
    return pillow_bytes(Image.fromarray(array), "PNG")


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def with_names(container, names):
    """Replaces names in its metadata by others of the same length."""
    reader, data = Reader(container[5:]), container[:5]
    for tag, body in read_items(reader, lambda: reader.take(4))[:-1]:
        if tag == b"meta":
            items = zlib.decompress(body[1:], wbits=-15)
            for old, new in names.items():
                items = items.replace(old, new)
            body = body[:1] + zlib.compress(items)[2:-4]
        data += tag + varint(len(body)) + body
    data += b"DONE\4"
    return data + struct.pack("<I", zlib.crc32(data))


class OneFile(ArrayTest):
    def assert_near(self, copy, source):
        self.assertEqual((copy.shape, copy.dtype.name), (source.shape, source.dtype.name))
        np.testing.assert_array_equal(np.isnan(copy), np.isnan(source))
        self.assertLess(distance(source, copy), 0.01)

    def test_arrays_keep_their_shape_and_type(self):
        holed = cube(dtype=np.float32)
        holed[1:4, 5:9] = np.nan
        colour = cube(12, dtype=np.uint8).reshape(4, 3, 24, 40).transpose(0, 2, 3, 1)
        for source in (cube(dtype=np.int16), cube(dtype=np.float64) * 1e-9, holed, holed[2], colour,
                       cube().astype(">u2"), np.asfortranarray(cube()), cube(1), photo(6)):
            with self.subTest(shape=source.shape, dtype=source.dtype):
                self.assert_near(load(self.round_trip("a.npy", npy_bytes(source), "-e1%")), source)

    def test_pages_and_samples_keep_their_arrangement(self):
        cases = [(cube(), {"tile": (16, 16), "bigtiff": True, "byteorder": ">"}),
                 (cube(dtype=np.float32), {"planarconfig": "separate", "byteorder": ">"}),
                 (photo(6, np.int16), {"planarconfig": "contig"}),
                 (cube().reshape(3, 2, 24, 40), {"planarconfig": "separate"}),
                 (photo(3, np.float32), {"photometric": "rgb"}),
                 (photo(4), {"photometric": "rgb", "extrasamples": ["unspecified"]}),
                 (np.array([photo(4), photo(4)[::-1]]), {"photometric": "rgb"})]
        for source, options in cases:
            with self.subTest(shape=source.shape, options=options):
                copy = self.round_trip("a.tif", tiff_bytes(source, **options), "-e1%")
                self.assert_near(load(copy), source)
                for code, default in (262, None), (284, 1), (338, None):
                    self.assertEqual(*(tags_of(f).get(code, default) for f in (copy, "a.tif")))
                self.succeed("decompress", "a.svdz", "-f", "-o", "copy.npy")
                self.assert_same(load("copy.npy"), load(copy))

    def test_the_frames_axis_is_found_and_may_be_named(self):
        self.write("a.npy", npy_bytes(photo(9)))
        self.assertIn("9 frames of 40 x 24 along the last axis", self.text("compress", "a.npy"))
        told = self.report("compress", "a.npy", "-f", "--frame-axis", "first")
        self.assertEqual((told["frames"], told["frame_axis"]), (24, "first"))
        self.write("a.npy", npy_bytes(photo()))
        self.assertEqual(self.report("compress", "a.npy", "-f", "--frame-axis=last")["frames"], 3)

    def test_hyperstacks_keep_their_axes_and_labels(self):
        source = cube().reshape(3, 2, 24, 40)
        metadata = {"axes": "TCYX", "Labels": list("abcdef")}
        data = tiff_bytes(source, imagej=True, metadata=metadata, byteorder=">")
        with tifffile.TiffFile(self.round_trip("a.tif", data)) as file:
            self.assertEqual(file.series[0].axes, "TCYX")
            self.assertEqual(file.imagej_metadata["Labels"], metadata["Labels"])
            self.assert_same(file.asarray(), source)
        data = tiff_bytes(source, ome=True, metadata={"axes": "ZCYX"})
        self.assertEqual(tags_of(self.round_trip("a.tif", data))[270], tags_of("a.tif")[270])
        done = self.succeed("decompress", "a.svdz", "--frame", 1, "-o", "1.tif")
        self.assertIn(b"metadata", done.stderr)
        self.assert_same(load("1.tif"), source[0, 0])

    def test_map_coordinates_and_missing_data_stay(self):
        for source in cube(dtype=np.uint8), cube(1, dtype=np.uint8)[0]:
            planes = {"planarconfig": "separate"} if source.ndim == 3 else {}
            data = tiff_bytes(source, extratags=GEOTAGS + no_data(128), **planes)
            copy = self.round_trip("a.tif", data, "--psnr", 30)
            np.testing.assert_array_equal(load(copy) == 128, source == 128)
            for code in [tag[0] for tag in GEOTAGS] + [42113]:
                self.assertEqual(tags_of(copy)[code], tags_of("a.tif")[code])
            self.succeed("decompress", "a.svdz", "--frame", 1, "--strip", "-f", "-o", "1.tif")
            self.assertEqual((tags_of("1.tif")[42113], 33550 in tags_of("1.tif")), ("128", False))

    def test_a_tile_that_gdal_left_out_is_missing_data(self):
        tile = np.ones((16, 16), np.int16)
        data = tiff_bytes(iter([tile, None]), shape=(16, 32), dtype=np.int16, tile=(16, 16),
                          extratags=no_data(-5))
        self.assert_same(load(self.round_trip("a.tif", data)), np.hstack([tile, -5 * tile]))

    def test_the_default_is_the_kind_that_went_in(self):
        self.write("in/a.tif", tiff_bytes(cube()))
        self.write("in/b.npy", npy_bytes(cube()))
        self.write("in/c.png")
        self.succeed("compress", "-r", "in", "-o", "packed")
        self.succeed("compare", "-r", "in", "packed")
        for _ in range(2):
            self.succeed("decompress", "-r", "packed", "-o", "out", "--skip-existing")
        self.assertEqual(self.listing("out"), ["a.decoded.tif", "b.decoded.npy", "c.decoded.png"])

    def test_frames_are_taken_singly_or_into_a_folder(self):
        source = cube(12)
        self.round_trip("a.tif", tiff_bytes(source))
        self.succeed("decompress", "a.svdz", "--frame", 7, "-o", "7.png")
        self.assertEqual(self.read("7.png").samples, source[6].ravel().tolist())
        self.succeed("decompress", "a.svdz", "-o", "frames/")
        self.assert_same(load("frames/a-09.tif"), source[8])
        self.succeed("decompress", "a.svdz", "--format", "png")
        self.assertEqual(len(self.listing("a.decoded")), 12)
        self.refuse("decompress", "a.svdz", "-o", "all.png", saying="--frame")
        self.refuse("decompress", "a.svdz", "--frame", 13, "-o", "b.png", saying="12 frames")

    def test_floats_are_stretched_for_a_picture_with_a_notice(self):
        self.round_trip("a.npy", npy_bytes(cube(dtype=np.float32)), "-e1%")
        done = self.succeed("decompress", "a.svdz", "--frame", 2, "-o", "2.png")
        self.assertIn(b"stretched", done.stderr)

    def test_reports_agree_with_the_decoded_samples(self):
        source = np.float64(cube())
        told = self.report("compress", self.write("a.npy", npy_bytes(cube())), "--rank", 3)
        self.succeed("decompress", "a.svdz")
        errors = load("a.decoded.npy") - source
        worst = np.argmax(errors.std((1, 2)) / np.ptp(source, (1, 2))) + 1
        for report in told, self.report("compare", "a.npy", "a.svdz"):
            self.assertAlmostEqual(report["psnr"], 10 * np.log10(65535**2 / np.mean(errors**2)), 4)
            self.assertEqual((report["max_error"], report["worst_frame"]),
                             (np.abs(errors).max(), worst))
        self.assertAlmostEqual(told["storage_ratio"], 3 * (6 + 960 + 1) / (6 * 960))
        self.succeed("truncate", "a.svdz", "--rank", 2, "-o", "b.svdz")
        held = self.report("info", "b.svdz")
        self.assertEqual([held[key] for key in ("layout", "rank", "frames", "type")],
                         ["stack", 2, 6, "uint16"])
        self.write("b.npy", npy_bytes(cube(5)))
        self.refuse("compare", "a.npy", "b.npy", saying="5 frames")


class Folders(ArrayTest):
    def write_frames(self, names, make=png_of):
        frames = cube(len(names), dtype=np.uint8)
        for name, frame in zip(names, frames):
            self.write(name, make(frame))
        return frames

    def test_files_come_in_natural_order_and_go_back_under_their_names(self):
        names = ["shot 2.png", "shot 9.PNG", "shot 10.png", "é.png"]
        frames = self.write_frames([f"shots/{name}" for name in names])
        self.write("shots/notes.txt", "No picture")
        done = self.succeed("compress", "--stack", "shots/", "--lossless")
        self.assertIn(b"notes.txt", done.stderr)
        self.succeed("decompress", "shots.svdz", "-o", "all.npy")
        self.assert_same(load("all.npy"), frames)
        self.succeed("compress", "--stack", *sorted(Path("shots").glob("*.[pP]*")), "--lossless",
                     "-o", "b.svdz")
        self.assertEqual(Path("b.svdz").read_bytes(), Path("shots.svdz").read_bytes())
        self.succeed("decompress", "shots.svdz", "-o", "out/")
        self.succeed("decompress", "shots.svdz")
        for folder in "out", "shots.decoded":
            self.assertEqual(self.listing(folder), sorted(names))
            self.assertEqual(self.report("compare", "shots", folder)["max_error"], 0)
        self.refuse("decompress", "shots.svdz", "-o", "out/", saying="exists")
        self.succeed("decompress", "shots.svdz", "-o", "out/", "--skip-existing")

    def test_each_frame_keeps_its_format_and_tags(self):
        frames = cube(3, dtype=np.uint8)
        self.write("in/a.TIF", tiff_bytes(frames[0], extratags=GEOTAGS))
        self.write("in/b.jpg", pillow_bytes(Image.fromarray(frames[1]), "JPEG"))
        self.write("in/c.npy", npy_bytes(frames[2]))
        self.succeed("compress", "--stack", "in")
        self.succeed("decompress", "in.svdz", "-o", "out/")
        self.assertEqual(self.listing("out"), ["a.TIF", "b.png", "c.npy"])
        self.assertEqual(tags_of("out/a.TIF")[33922], tags_of("in/a.TIF")[33922])
        self.succeed("decompress", "in.svdz", "-o", "jpegs/", "--format", "jpg")
        self.assertEqual(self.listing("jpegs"), ["a.jpg", "b.jpg", "c.jpg"])

    def test_files_of_several_bands_come_back_whole(self):
        for day in 1, 2:
            self.write(f"in/{day}.tif", tiff_bytes(photo(5) + day, planarconfig="contig",
                                                   extratags=GEOTAGS))
        self.assertEqual(self.report("compress", "--stack", "in", "--lossless")["frames"], 10)
        self.succeed("decompress", "in.svdz", "-o", "out/")
        self.assert_same(load("out/2.tif"), photo(5) + 2)
        self.assertEqual(tags_of("out/2.tif")[42112], tags_of("in/2.tif")[42112])
        self.succeed("decompress", "in.svdz", "--frame", 8, "-o", "8.tif")
        self.assertEqual({33922, 42112} & set(tags_of("8.tif")), {33922})

    def test_alpha_may_begin_in_a_later_frame(self):
        self.write("in/1.png", png_of(photo()))
        self.write("in/2.png", png_of(photo(4)))
        self.succeed("compress", "--stack", "in", "--lossless")
        self.succeed("decompress", "in.svdz", "-o", "out/")
        self.assert_same(np.asarray(Image.open("out/1.png")), photo())
        self.assert_same(np.asarray(Image.open("out/2.png")), photo(4))
        told = self.report("compress", "--stack", "in", "--gray", "-f")
        self.assertEqual((told["channels"], told["alpha"]), (1, True))

    def test_frames_that_share_a_name_are_all_written(self):
        self.write_frames(["a/x.png", "b/x.png"])
        self.succeed("compress", "--stack", "a", "b", "-o", "a.svdz")
        self.succeed("decompress", "a.svdz", "-o", "out/")
        self.assertEqual(self.listing("out"), ["x-1.png", "x-2.png"])

    def test_a_stored_name_never_leaves_the_folder(self):
        self.write_frames(["in/AAAAAAAA.png", "in/BBBBBBBB.png", "in/CCCCCCCC.png"])
        self.succeed("compress", "--stack", "in")
        names = {b"AAAAAAAA.png": b"../above.png", b"BBBBBBBB.png": b".bash_logout",
                 b"CCCCCCCC.png": b"..\0/some.png"}
        self.write("odd.svdz", with_names(Path("in.svdz").read_bytes(), names))
        os.mkdir("deep")
        self.succeed("decompress", "odd.svdz", "-o", "deep/out/")
        self.assertEqual(self.listing("deep"),
                         ["out/_._above.png", "out/_.png", "out/_bash_logout.png"])

    def test_files_that_differ_are_refused_by_name(self):
        self.write_frames(["in/1.png"])
        cases = {"9 x 8": png_of(cube(1, 8, 9, np.uint8)[0]), "colour": png_of(photo()),
                 "uint16": tiff_bytes(cube(1)[0]), "cut off": png_of(photo())[:200],
                 "no-data": tiff_bytes(cube(1, dtype=np.uint8)[0], extratags=no_data(0)),
                 "6 frames": tiff_bytes(cube(dtype=np.uint8))}
        for saying, data in cases.items():
            self.write("in/2.png", data)
            self.assertIn("in/2.png", self.refuse("compress", "--stack", "in", saying=saying))

    def test_misuse_is_refused(self):
        self.write_frames(["in/1.png", "in/2.png"])
        os.mkdir("empty")
        self.refuse("compress", "in", saying="--stack")
        self.refuse("compress", "--stack", "empty", saying="no pictures")
        self.refuse("compress", "--stack", "in/1.png", "in/2.png", status=2, saying="-o")
        self.refuse("compress", "--stack", "in", "-r", status=2, saying="--recursive")
        self.refuse("compress", "--stack", "in", "-f", "-o", "in/2.png", saying="input")
