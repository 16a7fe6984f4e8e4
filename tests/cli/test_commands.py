"""What compress, decompress, info, truncate and compare make and report."""
import math
import os
import struct
import unittest
from pathlib import Path

from support import (CommandTest, picture_from, png_bytes, png_chunks, psnr, relative_error,
                     scene)

# A TIFF block whose only entry points to a GPS folder, which holds a latitude.
EXIF_WITH_LOCATION = (b"MM\0*" + struct.pack(">IHHHIII", 8, 1, 0x8825, 4, 1, 26, 0) +
                      struct.pack(">HHHIII", 1, 2, 5, 3, 44, 0) +
                      struct.pack(">6I", 51, 1, 28, 1, 40, 1))


class CodecTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.source = scene()
        self.write("a.png", self.source)

    def decode(self, name, *options):
        self.succeed("decompress", name, "-f", "-o", "decoded.png", *options)
        return self.read("decoded.png")


class Compress(CodecTest):
    def test_figures_are_those_of_the_decoded_pixels(self):
        told = self.report("compress", "a.png", "--rank", 5)
        copy = self.decode("a.svdz")
        exact = {"input": "a.png", "output": "a.svdz", "width": 48, "height": 32, "channels": 3,
                 "depth": 8, "alpha": False, "layout": "whole", "rank": 5, "ranks": [5, 5, 5],
                 "bytes": os.path.getsize("a.svdz"), "input_bytes": os.path.getsize("a.png")}
        self.assertEqual({key: told[key] for key in exact}, exact)
        self.assertAlmostEqual(told["storage_ratio"], 5 * 81 / (48 * 32), 9)
        self.assertAlmostEqual(told["relative_error"], relative_error(self.source, copy), 9)
        self.assertAlmostEqual(told["psnr"], psnr(self.source, copy), 7)
        self.assertAlmostEqual(told["frobenius_error"],
                               math.dist(self.source.samples, copy.samples) / 255, 7)
        for channel, error in enumerate(told["channel_errors"]):
            a, b = self.source.samples[channel::3], copy.samples[channel::3]
            self.assertAlmostEqual(error, math.dist(a, b) / math.hypot(*a), 9)
        self.assertAlmostEqual(told["truncation_relative_error"] / told["relative_error"], 1, 1)

    def test_each_target_is_met_in_its_layout(self):
        for options, layout, holds in (
            ("--error 5%", "whole", lambda told: told["relative_error"] < 0.05),
            ("--energy 99.5%", "whole",
             lambda told: told["truncation_relative_error"] ** 2 <= 0.005),
            ("--psnr 38", "patch", lambda told: told["psnr"] >= 38),
            ("--size 0.7k", "patch", lambda told: told["bytes"] <= 700),
            ("--error 5% --layout patch", "patch", lambda told: told["relative_error"] < 0.05),
            ("--psnr 33 --layout whole", "whole", lambda told: told["psnr"] >= 33),
            ("--rank 3 --gray", "whole", lambda told: told["ranks"] == [3]),
        ):
            with self.subTest(options):
                told = self.report("compress", "a.png", "-f", *options.split())
                self.assertEqual(told["layout"], layout)
                self.assertTrue(holds(told), told)

    def test_the_default_is_quality_75(self):
        self.assertEqual(self.report("compress", "a.png"),
                         self.report("compress", "a.png", "-f", "--quality", 75))

    def test_a_target_out_of_reach_writes_nothing(self):
        self.refuse("compress", "a.png", "--size", 5, saying="a.png: ")

    def test_too_high_a_rank_is_lowered_and_lossless(self):
        done = self.succeed("compress", "a.png", "--rank", 999)
        self.assertIn(b"lowered", done.stderr)
        self.assertIn(b"rank 32, lossless", done.stdout)
        self.assertEqual(self.decode("a.svdz"), self.source)
        self.assertIsNone(self.report("compress", "a.png", "-f", "-k", 32)["psnr"])

    def test_text_report(self):
        told = self.report("compress", "a.png", "-k", 2)
        text = self.text("compress", "a.png", "-k", 2, "-f")
        for part in ("a.png -> a.svdz", "whole layout, rank 2", f"PSNR {told['psnr']:.2f} dB",
                     f"{told['bytes']} bytes", f"input's {told['input_bytes'] / 1000:.2f} kB"):
            self.assertIn(part, text)
        self.assertNotIn("larger", text)

    def test_a_larger_output_is_owned_up_to_or_skipped(self):
        self.write("noise.ppm", scene(noise=200))
        told = self.report("compress", "noise.ppm", "-k", 32, "--skip-if-larger")
        self.assertEqual(told["skipped"], "larger")
        self.assertFalse(os.path.exists("noise.svdz"))
        text = self.text("compress", "noise.ppm", "-k", 32)
        self.assertIn("larger than the input", text)
        size = text.partition("--size ")[2].split()[0]
        told = self.report("compress", "noise.ppm", "-f", "--size", size, "--skip-if-larger")
        self.assertLess(told["bytes"], told["input_bytes"])

    def test_quiet_leaves_only_errors_and_json(self):
        done = self.succeed("compress", "a.png", "-q", "-k", 999)
        self.assertEqual((done.stdout, done.stderr), (b"", b""))
        self.assertEqual(self.report("compress", "a.png", "-qf", "-k", 2)["rank"], 2)
        self.refuse("compress", "a.png", "-q", saying="exists")


class Decompress(CodecTest):
    def setUp(self):
        super().setUp()
        self.succeed("compress", "a.png", "--rank", 8)

    def test_fit_makes_a_preview_and_never_enlarges(self):
        report = self.report("decompress", "a.svdz", "--fit", 12, "-o", "small.png")
        self.assertEqual((report["output_width"], report["output_height"]), (12, 8))
        self.succeed("decompress", "a.svdz", "--fit", 500, "-o", "same.png")
        self.succeed("decompress", "a.svdz", "-o", "full.png")
        full, small = self.read("full.png"), self.read("small.png")
        self.assertTrue(self.read("same.png") == full)
        corner = [full.samples[3 * (48 * y + x)] for y in range(4) for x in range(4)]
        self.assertAlmostEqual(small.samples[0], sum(corner) / 16, delta=1)
        self.refuse("decompress", "a.svdz", "--fit", 0, status=2, saying="from 1 up")

    def test_format_follows_the_ending_or_the_option(self):
        for options, name, start in (
            ("", "a.decoded.png", b"\x89PNG"),
            ("--format JPEG", "a.decoded.jpg", b"\xff\xd8"),
            ("--format pnm -o out/", "out/a.decoded.pnm", b"P6"),
            ("-o b.JPG", "b.JPG", b"\xff\xd8"),
            ("-o b.ppm", "b.ppm", b"P6"),
            ("-o b.bmp", "b.bmp", b"BM"),
            ("-o b.pgm", "b.pgm", b"P5"),
            ("-o b.data --format png", "b.data", b"\x89PNG"),
        ):
            told = self.report("decompress", "a.svdz", *options.split())
            self.assertEqual((told["output"], told["bytes"]), (name, os.path.getsize(name)))
            self.assertTrue(Path(name).read_bytes().startswith(start), name)
        self.assertEqual(self.read("b.ppm"), self.read("a.decoded.png"))
        self.assertEqual(self.report("compare", "b.bmp", "b.ppm")["frobenius_error"], 0)

    def test_jpeg_quality(self):
        low, high = (self.report("decompress", "a.svdz", "-f", "-o", "b.jpg", "--quality", quality)
                     for quality in (20, 95))
        self.assertLess(low["bytes"], high["bytes"])

    def test_what_a_format_loses_is_voiced(self):
        self.write("deep.png", scene(channels=4, depth=16))
        self.succeed("compress", "deep.png", "-k", 2)
        notices = self.succeed("decompress", "deep.svdz", "-o", "b.jpg").stderr.decode()
        self.assertIn("on white", notices)
        self.assertIn("16 bits", notices)

    def test_truncate_gives_the_pixels_of_decompress_at_that_rank(self):
        told = self.report("truncate", "a.svdz", "--rank", 3, "-o", "b.svdz")
        self.assertEqual((told["rank"], told["input_rank"]), (3, 8))
        self.assertLess(os.path.getsize("b.svdz"), os.path.getsize("a.svdz"))
        self.assertEqual(self.decode("b.svdz"), self.decode("a.svdz", "--rank", 3))
        self.assertNotEqual(self.decode("b.svdz"), self.decode("a.svdz"))

    def test_more_layers_than_are_stored(self):
        self.assertIn(b"only 8 layers", self.succeed("decompress", "a.svdz", "-k", 9).stderr)

    def test_only_the_whole_layout_reports_ranks(self):
        made = self.text("compress", "a.png", "-o", "patch.svdz")
        self.assertRegex(made, r"patch layout \(\d+ x \d+\), quality 75\n")
        self.assertNotRegex(made + self.text("info", "patch.svdz"), "rank|truncation|storage")
        made = self.text("compress", "a.png", "--layout", "whole", "--quality", 40, "-fo", "w.svdz")
        self.assertRegex(made, "(?s)whole layout, rank.*, quality 40\n.*truncation.*storage")

    def test_a_patch_file_has_no_first_layers(self):
        self.succeed("compress", "a.png", "-o", "patch.svdz")
        self.refuse("decompress", "patch.svdz", "--rank", 2, saying="layout")
        self.refuse("truncate", "patch.svdz", "--rank", 2, "-o", "b.svdz", saying="layout")

    def test_the_wrong_kind_of_file(self):
        self.refuse("decompress", "a.png", saying="a.png: ")
        self.refuse("compress", "a.svdz", "-o", "b.svdz", saying="decompress")


class Info(CodecTest):
    def test_it_agrees_with_compress_and_its_parts_add_up(self):
        self.write("b.png", scene(channels=2, depth=16))
        made, told = self.report("compress", "b.png", "-k", 4), self.report("info", "b.svdz")
        shared = "width height channels depth alpha layout rank ranks bytes storage_ratio"
        for key in shared.split():
            self.assertEqual(told[key], made[key], key)
        self.assertEqual(sum(told[key] for key in told if key.endswith("_bytes")), told["bytes"])
        self.assertEqual((told["version"], told["metadata"], told["location"]), (1, [], False))
        self.assertIn("grey with alpha, 16 bits; whole layout, rank 4", self.text("info", "b.svdz"))

    def test_a_location_shows_until_it_is_stripped(self):
        gamma = (b"gAMA", struct.pack(">I", 50000))
        self.write("b.png", png_bytes(self.source, [gamma, (b"eXIf", EXIF_WITH_LOCATION)]))
        self.succeed("compress", "b.png", "-k", 2)
        self.assertIn("gamma, EXIF; holds a location", self.text("info", "b.svdz"))
        for options, kept in (((), True), (("--strip",), False)):
            told = self.text("decompress", "b.svdz", "-fo", "decoded.png", *options)
            self.assertEqual("location" in told and "--strip" in told, kept)
            self.assertEqual(self.report("denoise", "b.png", "-f", *options)["location"], kept)
            chunks = dict(png_chunks(Path("decoded.png").read_bytes()))
            self.assertEqual((b"eXIf" in chunks, b"gAMA" in chunks), (kept, True))
        self.succeed("compress", "b.png", "-k", 2, "-f", "--strip")
        told = self.report("info", "b.svdz")
        self.assertEqual((told["metadata"], told["location"]), (["gamma"], False))


class Compare(CodecTest):
    def test_two_flat_pictures(self):
        for name, level in (("a.pgm", 100), ("b.png", 110), ("black.png", 0)):
            self.write(name, picture_from(20, 20, 1, lambda x, y, c: level))
        told = self.report("compare", "a.pgm", "b.png")
        a, b = 100 / 255, 110 / 255
        self.assertAlmostEqual(told["relative_error"], 0.1, 9)
        self.assertAlmostEqual(told["frobenius_error"], 20 * (b - a), 9)
        self.assertAlmostEqual(told["psnr"], -20 * math.log10(b - a), 9)
        self.assertAlmostEqual(told["ssim"], (2 * a * b + 1e-4) / (a * a + b * b + 1e-4), 3)
        self.assertIn("PSNR 28.13 dB, relative error 10.00%",
                      self.text("compare", "a.pgm", "b.png"))
        self.assertIsNone(self.report("compare", "black.png", "b.png")["relative_error"])
        told = self.report("compare", "black.png", "black.png")
        self.assertEqual((told["relative_error"], told["psnr"]), (0, None))

    def test_a_container_stands_for_its_picture(self):
        made = self.report("compress", "a.png", "-k", 4)
        self.assertAlmostEqual(self.report("compare", "a.png", "a.svdz")["psnr"], made["psnr"], 9)
        self.assertIn("whole layout, rank 4", self.text("compare", "a.svdz", "a.png"))

    def test_sizes_must_agree(self):
        self.write("b.png", scene(32, 48))
        self.refuse("compare", "a.png", "b.png", saying="32 x 48, but a.png is 48 x 32")


class LargeInput(CommandTest):
    def test_a_file_that_is_mapped_gives_what_a_pipe_does(self):
        data = b"P5 1100 1000 255\n" + bytes(range(251)) * 4400
        self.write("large.pgm", data[:-4400])
        mapped = self.succeed("compress", "large.pgm", "-o", "-").stdout
        self.assertEqual(mapped, self.succeed("compress", "-", input=data[:-4400]).stdout)
        self.write("short.pgm", data[:-4401])
        self.refuse("compress", "short.pgm", saying="cut")


class Denoise(CodecTest):
    def test_both_layouts_bring_a_noisy_picture_nearer_the_clean_one(self):
        clean, noisy = scene(96, 64, noise=0), scene(96, 64, noise=15)
        self.write("b.png", noisy)
        for layout in ("patch", "whole"):
            told = self.report("denoise", "b.png", "-f", "--layout", layout)
            self.assertEqual((told["output"], told["layout"]), ("b.denoised.png", layout))
            self.assertAlmostEqual(told["noise"], 15, delta=3)
            self.assertGreater(psnr(clean, self.read("b.denoised.png")), psnr(clean, noisy) + 1)

    def test_finding_no_noise_is_said_with_what_to_try(self):
        self.write("flat.png", picture_from(40, 30, 3, lambda x, y, c: 90))
        self.assertIn(b"try --noise", self.succeed("denoise", "flat.png").stderr)

    def test_a_given_level_is_used(self):
        self.assertIn("noise of 7.5 levels (given)", self.text("denoise", "a.png", "--noise", 7.5))

    def test_a_second_walk_leaves_the_results_alone(self):
        for _ in range(2):
            self.succeed("denoise", "-rf", ".")
        self.assertEqual(self.listing(), ["a.denoised.png", "a.png"])


if __name__ == "__main__":
    unittest.main()
