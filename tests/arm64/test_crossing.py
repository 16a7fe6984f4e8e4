"""Files cross both ways between this machine's program and the ARM64 one, to the same pixels."""
import math
import os
import subprocess

from support import ROOT, CommandTest, parse_json_lines, parse_picture, psnr, scene

TARGETS = [("--rank", 9), ("--layout", "whole", "--psnr", 32), (), ("--quality", 20),
           ("--psnr", 45)]


class Crossing(CommandTest):
    def native(self, *arguments, **options):
        return subprocess.check_output([os.environ["NATIVE_SVDIMG"], "-q", *map(str, arguments)],
                                       timeout=60, **options)

    def emulated(self, *arguments, **options):
        return self.succeed(*arguments, **options).stdout

    def cross(self, picture, *target):
        """The picture that each program's file decodes to, on which both must agree."""
        decoded = []
        for encoder in self.native, self.emulated:
            file = encoder("compress", picture, *target, "-o", "-")
            here, there = (parse_picture(decoder("decompress", "-", input=file))
                           for decoder in (self.native, self.emulated))
            self.assertTrue(here == there, f"the {encoder.__name__} file decodes differently")
            decoded.append(here)
        return decoded

    def test_a_photo_gets_the_same_quality(self):
        photo = ROOT / "samples/chelsea.png"
        source = self.read(photo)
        for target in ("--rank", 9), ():
            with self.subTest(target=target):
                here, there = (psnr(source, copy) for copy in self.cross(photo, *target))
                self.assertAlmostEqual(here, there, delta=0.1)

    def test_grey_colour_and_alpha_at_both_depths(self):
        for channels, depth in (1, 8), (2, 16), (3, 16), (4, 8):
            source = scene(53, 41, channels, depth)
            picture = self.write("scene.png", source)
            for target in TARGETS:
                with self.subTest(channels=channels, depth=depth, target=target):
                    self.cross(picture, *target)
            with self.subTest(channels=channels, depth=depth, target="lossless"):
                self.assertTrue(self.cross(picture, "--rank", 41) == [source, source])

    def test_a_model_matches_alike(self):
        table = self.write("table.csv", "a,b,c\n1,2,4\n3,1,0\n2,7,5\n9,4,4\n")
        for fitter in self.native, self.emulated:
            fitter("pca", "table", table, "-f", "-o", "fit")
            here, there = (parse_json_lines(matcher("match", "fit/model.svdm", table, "--json"))
                           for matcher in (self.native, self.emulated))
            self.assertEqual([row["nearest"] for row in there], [1, 2, 3, 4])
            for ours, theirs in zip(here, there):
                self.assertLess(math.dist(ours["scores"], theirs["scores"]), 1e-12)
