"""svdimg analyze for slides and sharing: ranges, --fit, the sheet, the animation, and what stays
private."""
import struct
from pathlib import Path

from support import ROOT, CommandTest, picture_from, relative_error, scene


def gif_frames(data):
    """Each frame's delay, and the frame as a GIF of its own."""
    at = data.index(b"NETSCAPE2.0") + 16
    while data[at:] != b";":
        start, (delay,) = at, struct.unpack_from("<H", data, at + 4)
        at += 8 + 10 + 768 + 1
        while data[at]:
            at += 1 + data[at]
        at += 1
        yield delay, data[:13] + data[start:at] + b";"


def crop(picture, left, top, width, height, step=1):
    return picture_from(width, height, picture.channels, lambda x, y, c: picture.samples[
        ((top + y * step) * picture.width + left + x * step) * picture.channels + c])


class Slides(CommandTest):
    def frames(self):
        """As the program's own reader of GIFs, which is stb_image, sees them."""
        for delay, frame in gif_frames(Path("out/layers.gif").read_bytes()):
            self.succeed("denoise", self.write("f.gif", frame), "--noise", 0, "-fo", "frame.pnm")
            yield delay, self.read("frame.pnm")

    def test_ranges(self):
        table = self.report("analyze", self.write("a.png"), "--rank", "7-9,2 - 3,8,30-40")["table"]
        self.assertEqual([row["rank"] for row in table], [2, 3, 7, 8, 9, 30, 31, 32])
        for ranks in "5-2", "0-3", "-3", "3-", "1-2-3", "1-x", "1.5-3":
            self.refuse("analyze", "a.png", f"--rank={ranks}", status=2, saying=f"'{ranks}'")
        self.refuse("analyze", "a.png", "--rank", "1-99999999999", status=2, saying="at most 256")

    def test_fit_analyses_the_shrunken_picture(self):
        small = scene(24, 16)
        self.write("a.png", picture_from(48, 32, 3, lambda x, y, c: small.samples[
            (y // 2 * 24 + x // 2) * 3 + c]))
        report = self.report("analyze", "a.png", "--fit", 24, "--rank", 16, "-o", "out")
        wanted = self.report("analyze", self.write("small.png", small))
        self.assertEqual(report["singular_values"], wanted["singular_values"])
        self.assertEqual(self.read("out/rank-16.png"), small)
        self.assertEqual(self.report("analyze", "a.png", "--fit", 900)["width"], 48)
        self.refuse("analyze", self.write("m.csv", "3,0\n4,5\n"), "--fit", 9, saying="a table")

    def test_the_sheet_and_the_frames_show_each_rank(self):
        """A pixel is drawn 10 times its size, inside a margin of 14."""
        key = ROOT / "samples/greek-key.png"
        self.succeed("analyze", key, "--rank", "2-3", "-o", "out")
        sheet, frames = self.read("out/ranks.png"), list(self.frames())
        self.assertEqual([delay for delay, _ in frames], [80, 250])
        captions = set()
        for place, path in enumerate(["out/rank-2.png", "out/rank-3.png", key]):
            left = place * sheet.width // 3
            self.assertEqual(crop(sheet, left + 14, 14, 64, 64, 10), self.read(path))
            captions.add(bytes(crop(sheet, left, 660, 200, 45, 2).samples))
        self.assertEqual(len(captions), 3)
        for rank, (_, frame) in zip((2, 3), frames):
            self.assertEqual(crop(frame, 14, 14, 64, 64, 10).samples[::frame.channels],
                             self.read(f"out/rank-{rank}.png").samples)

    def test_a_photo_keeps_its_colours_in_the_animation(self):
        self.succeed("analyze", ROOT / "samples/coffee.png", "--rank", 60, "-o", "out")
        ((_, frame),) = self.frames()
        wanted = crop(self.read("out/rank-60.png"), 0, 0, 150, 100, 4)
        self.assertLess(relative_error(wanted, crop(frame, 13, 13, 150, 100, 4)), 0.04)

    def test_what_transparency_hides_is_not_passed_on(self):
        pages = set()
        for depth, secret in (8, 0), (8, 90), (8, 200), (16, 0), (16, 50000):
            shown, hidden = scene(20, 10, 4, depth), depth // 16
            self.write("a.png", picture_from(20, 10, 4, lambda x, y, c: (
                shown.samples[(y * 20 + x) * 4 + c] if x > y else hidden if c == 3
                else secret * (x % 2)), depth))
            self.succeed("analyze", "a.png", "--rank", 10, "-fo", "out")
            pages.add(Path("out/index.html").read_bytes())
            self.assertEqual(self.read("out/rank-10.png").samples[84:88], [0, 0, 0, hidden])
        self.assertEqual(len(pages), 2)
