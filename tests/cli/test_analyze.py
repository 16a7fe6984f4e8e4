"""svdimg analyze: published examples, the folder of pictures, and awkward inputs."""
import csv
import math
import os
import pty
import re
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT, CommandTest, picture_from, png_bytes, png_chunks, relative_error, scene

GREEK_KEY = ROOT / "samples/greek-key.png"
DISC_AND_STRIPES = ROOT / "tests/data/disc-and-stripes.csv"


def plot_texts(path):
    return ["".join(text.itertext())
            for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


class Examples(CommandTest):
    def test_two_by_two(self):
        report = self.report("analyze", self.write("m.txt", "3 0\n4 5\n"))
        first, second = report["singular_values"][0]
        self.assertAlmostEqual(first, 3 * math.sqrt(5), 12)
        self.assertAlmostEqual(second, math.sqrt(5), 12)
        self.assertEqual([row["rank"] for row in report["table"]], [1, 2])
        self.assertAlmostEqual(report["table"][0]["energy"], 0.9, 12)
        self.assertAlmostEqual(report["table"][1]["condition"][0], 3, 12)
        self.assertIsNone(report["table"][1]["psnr"])

    def test_storage_of_a_thousand_squared(self):
        self.write("a.pgm", b"P5 1000 1000 255\n" + bytes(range(250)) * 4000)
        (row,) = self.report("analyze", "a.pgm", "--rank", 50)["table"]
        self.assertEqual(row["storage_ratio"], 0.10005)

    def test_disc_and_stripes(self):
        sigma = self.report("analyze", DISC_AND_STRIPES)["singular_values"][0]
        self.assertEqual(" ".join(f"{value:.3f}" for value in sigma[:8]),
                         "26.343 3.873 1.667 0.941 0.721 0.558 0.465 0.412")
        text = self.text("analyze", DISC_AND_STRIPES, "--rank", "1,2,3,5,10,20")
        rows = [line.split() for line in text.splitlines() if re.match(r" +\d", line)]
        self.assertEqual([(row[0], row[3], row[1], row[4]) for row in rows], [
            ("1", "0.9703", "4.6069", "3.1%"), ("2", "0.9913", "2.4950", "6.3%"),
            ("3", "0.9952", "1.8563", "9.4%"), ("5", "0.9971", "1.4281", "15.7%"),
            ("10", "0.9984", "1.0649", "31.5%"), ("20", "0.9992", "0.7609", "63.0%")])
        self.assertRegex(text, r"smallest rank under 10% is 2: error 9.33%")

    def test_greek_key(self):
        report = self.report("analyze", GREEK_KEY, "--rank", "6,7,8", "-o", "lab")
        self.assertEqual(report["matrix_rank"], [7])
        self.assertEqual(report["singular_values"][0][7:], [0] * 57)
        six, seven, eight = report["table"]
        self.assertGreater(six["relative_error"], 0.01)
        self.assertEqual((seven["frobenius_error"], seven["energy"]), (0, 1))
        self.assertEqual((eight["condition"], eight["layer_peak"]), ([None], 0))
        self.assertEqual(self.read("lab/rank-7.png"), self.read(GREEK_KEY))
        self.assertIn("0", plot_texts("lab/spectrum.svg"))
        ladder = self.report("analyze", GREEK_KEY)["table"]
        self.assertEqual([row["rank"] for row in ladder], [1, 2, 5, 6, 7])


class Reports(CommandTest):
    def test_json_keys(self):
        report = self.report("analyze", self.write("a.png"), "--error", "3%")
        self.assertLessEqual({"input", "width", "height", "channels", "singular_values",
                              "matrix_rank", "table", "smallest_rank"}, set(report))
        self.assertEqual(set(report["table"][0]), {
            "rank", "frobenius_error", "relative_error", "channel_errors", "energy", "psnr",
            "storage_ratio", "condition"})
        self.assertEqual([len(values) for values in report["singular_values"]], [32] * 3)
        smallest = report["smallest_rank"]
        self.assertEqual(smallest["error"], 0.03)
        self.assertIn(smallest["rank"], [row["rank"] for row in report["table"]])
        self.assertEqual(self.listing(), ["a.png"])

    def test_ranks_are_sorted_and_lowered(self):
        done = self.succeed("analyze", self.write("a.png"), "--rank", "900,5,33,5", "--gray")
        self.assertEqual(re.findall(r"(?m)^ +(\d+) ", done.stdout.decode()), ["5", "32"])
        self.assertIn(b"grey", done.stdout)
        self.assertIn(b"rank", done.stderr)

    def test_only_a_terminal_gets_the_chart(self):
        self.assertNotIn("█", self.text("analyze", GREEK_KEY))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.succeed("analyze", GREEK_KEY, stdout=terminal)
        os.close(terminal)
        shown = b""
        while b"smallest" not in shown:
            shown += os.read(screen, 4096)
        self.assertRegex(shown.decode(), r"(?s)┤[▁-█]{7} {57}\r\n.*Frobenius")

    def test_a_text_column_is_left_out_with_a_notice(self):
        done = self.succeed("analyze", "-", input=b"BMI;name;b\r\n3,0;x;0\r\n4;y;5\r\n")
        self.assertIn(b"6.7082 2.2361", done.stdout)
        self.assertIn(b"'name'", done.stderr)

    def test_bad_input(self):
        self.refuse("analyze", self.write("a.txt", "no numbers here\n"), saying="table of numbers")
        self.refuse("analyze", self.write("b.csv", "1,2\n3,4\n5,\n7,8\n"), saying="row 3")
        self.refuse("analyze", self.write("c.csv", "1e200,2\n3,4\n"), saying="rescale")
        self.refuse("analyze", self.write("d.png", png_bytes(scene())[:200]), "-o", "lab")
        self.refuse("analyze", GREEK_KEY, "--rank", "0", status=2)
        self.refuse("analyze", GREEK_KEY, "-o", "-", status=2)


class Folder(CommandTest):
    def test_the_files_agree_with_the_report(self):
        source = scene()
        report = self.report("analyze", self.write("a.png", source), "--rank", "2,6", "-o", "lab")
        self.assertEqual(self.listing("lab"), [
            "index.html", "layer-2.png", "layer-6.png", "layers.gif", "rank-2.png", "rank-6.png",
            "ranks.png", "spectrum.csv", "spectrum.svg"])
        lines = list(csv.DictReader(Path("lab/spectrum.csv").read_text().splitlines()))
        self.assertEqual(len(lines), 32)
        for row in report["table"]:
            rank = row["rank"]
            self.assertAlmostEqual(relative_error(source, self.read(f"lab/rank-{rank}.png")),
                                   row["relative_error"], delta=3e-4)
            self.assertEqual(self.read(f"lab/layer-{rank}.png")[:3], (3 * 48, 32, 3))
            for key in "frobenius_error", "relative_error", "energy", "psnr", "storage_ratio":
                self.assertAlmostEqual(float(lines[rank - 1][key]), row[key], 9)
            self.assertAlmostEqual(float(lines[rank - 1]["sigma_blue"]),
                                   report["singular_values"][2][rank - 1], 9)

    def test_degenerate_pictures_come_back_whole(self):
        for picture in (scene(1, 1), scene(17, 1), scene(1, 17, 1), scene(9, 7, 4, 16),
                        scene(7, 9, 2), picture_from(5, 5, 3, lambda *_: 0)):
            rank = min(picture.width, picture.height)
            text = self.text("analyze", self.write("a.png", picture), "--rank", 99, "-fo", "lab")
            self.assertEqual(self.read(f"lab/rank-{rank}.png"), picture)
            for written in text, *(Path(f"lab/spectrum.{e}").read_text() for e in ("csv", "svg")):
                self.assertNotIn("nan", written.lower())

    def test_only_colour_metadata_is_passed_on(self):
        chunks = [(b"gAMA", (50000).to_bytes(4, "big")), (b"tEXt", b"Comment\0a secret")]
        self.write("private/a.png", png_bytes(scene(), chunks))
        self.succeed("analyze", "private/a.png", "--rank", 3, "-o", "lab")
        for kind, gamma in ("rank", chunks[0][1]), ("layer", None):
            written = dict(png_chunks(Path(f"lab/{kind}-3.png").read_bytes()))
            self.assertEqual(written.get(b"gAMA"), gamma)
        for path in Path("lab").iterdir():
            self.assertNotRegex(path.read_bytes(), b"a secret|private")

    def test_any_name_leaves_the_plot_valid(self):
        self.succeed("analyze", self.write("<a>&'\x01\udcff\uffff é.png"), "-o", "lab")
        self.assertIn("The spectrum of <a>&'\ufffd\ufffd\ufffd é.png",
                      plot_texts("lab/spectrum.svg"))

    def test_nothing_is_replaced_or_half_written(self):
        self.write("a.png")
        for name in "layer-5.png", "index.html", "ranks.png", "layers.gif":
            self.write(f"{name}.d/{name}", "mine")
            self.refuse("analyze", "a.png", "-o", f"{name}.d", saying=name)
        self.refuse("analyze", self.write("rank-1.png"), "-f", "-o", ".", saying="input")
