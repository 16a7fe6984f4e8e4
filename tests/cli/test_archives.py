"""Archives: complete with --copy-rest, resumed with --skip-existing, checked with compare -r."""
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, CommandTest, parse_json_lines, picture_from, png_bytes, scene

ARCHIVE = ("compress", "-r", "card", "-o", "archive", "--psnr", 36)
RESUME = (*ARCHIVE, "--skip-existing")


def lose_stamps(folder):
    """As copying to a memory stick does: only names and bytes are left."""
    for path in [path for path in Path(folder).rglob("*") if path.is_file()]:
        data = path.read_bytes()
        path.unlink()
        path.write_bytes(data)


def dated(picture, day):
    """A PNG whose EXIF holds only a date."""
    exif = b"MM\0*\0\0\0\x08\0\1\1\x32\0\2\0\0\0\x14\0\0\0\x1a\0\0\0\0"
    return png_bytes(picture, [(b"eXIf", exif + b"2024:01:%02d 12:00:00\0" % day)])


def glyph(edge):
    return picture_from(40, 30, 2, lambda x, y, c: 255 * (c == 1 and x < edge))


class Resuming(CommandTest):
    def place(self, content):
        os.utime(self.write("card/IMG_1.png", content), (1e9, 1e9))

    def test_another_photo_of_the_same_name_and_date_is_refused(self):
        for first, second in ((scene(), scene(seed=2)), (scene(), scene(32, 48)),
                              (dated(scene(), 1), dated(scene(), 2)), (glyph(10), glyph(20))):
            self.place(first)
            self.succeed(*ARCHIVE, "-f")
            kept = Path("archive/IMG_1.svdz").read_bytes()
            for _ in ("as written", "as copied"):
                self.place(second)
                self.refuse(*RESUME, saying="IMG_1.svdz exists, but")
                self.place(first)
                self.assertEqual(self.report(*RESUME)["skipped"], "exists")
                lose_stamps("archive")
            self.assertEqual(Path("archive/IMG_1.svdz").read_bytes(), kept)

    def test_without_a_stamp_a_finer_file_will_do_and_a_coarser_will_not(self):
        self.place(scene())
        self.succeed(*ARCHIVE)
        lose_stamps("archive")
        self.refuse(*RESUME, "--psnr", 40, saying="coarser")
        self.assertEqual(self.report(*RESUME, "--psnr", 30)["skipped"], "exists")

    def test_an_output_that_was_overwritten_or_cut_is_not_done(self):
        self.place(scene())
        self.succeed(*ARCHIVE)
        whole = Path("archive/IMG_1.svdz").read_bytes()
        for content in (whole[:-9], b"", b"notes"):
            self.write("archive/IMG_1.svdz", content)
            self.refuse(*RESUME, saying="archive/IMG_1.svdz")

    def test_decoded_pictures_are_told_apart_too(self):
        command = ("decompress", "-r", "archive", "-o", "back", "--skip-existing")
        self.place(scene())
        self.succeed(*ARCHIVE)
        self.succeed(*command)
        lose_stamps("back")
        self.assertEqual(self.report(*command)["skipped"], "exists")
        self.place(scene(seed=2))
        self.succeed(*ARCHIVE, "-f")
        self.refuse(*command, saying="exists, but")

    def test_runs_may_share_a_folder(self):
        for seed in range(20):
            self.write(f"card/{seed}/a.png", scene(24, 16, seed=seed))
            self.write(f"card/{seed}/a.txt", "notes")
        runs = [subprocess.Popen([PROGRAM, *map(str, RESUME), "--copy-rest", "--json"],
                                 stdout=subprocess.PIPE) for _ in range(4)]
        rows = [row for run in runs for row in parse_json_lines(run.communicate()[0])]
        self.assertEqual([run.returncode for run in runs], [0] * 4)
        self.assertEqual(sorted(row["output"] for row in rows if "skipped" not in row),
                         [f"archive/{name}" for name in self.listing("archive")])
        self.assertEqual(len(self.listing("archive")), 40)


class Complete(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("card/a.ppm", scene(noise=0))
        self.write("card/day/b.ppm", scene(seed=2))
        self.copied = {"day/clip.mov": bytes(range(256)) * 999, "dot.pgm": b"P5 1 1 255\nx",
                       "empty": b"", "phone.heic": b"\0\0\0\x18ftypheic" + bytes(60)}
        for name, content in self.copied.items():
            os.utime(self.write(f"card/{name}", content), (1e9, 1e9))
        os.chmod("card/day/clip.mov", 0o600)
        self.told = self.reports("compress", "-r", "card", "-o", "archive", "--copy-rest")

    def problems(self, archive="archive"):
        done = self.attempt("compare", "-r", "card", archive, "--json")
        found = {row["a"]: row["problem"]
                 for row in parse_json_lines(done.stdout) if "problem" in row}
        self.assertEqual((done.returncode, len(done.stderr.splitlines())),
                         (int(bool(found)), len(found)))
        return found

    def test_the_rest_is_copied_there_and_back(self):
        self.assertEqual([row.get("copied") for row in self.told],
                         [None, None, "other", "larger", "other", "other"])
        self.succeed("decompress", "-r", "archive", "-o", "back", "--copy-rest")
        for name, content in self.copied.items():
            path = Path("back", name)
            self.assertEqual((path.read_bytes(), path.stat().st_mtime), (content, 1e9))
        self.assertEqual(os.stat("back/day/clip.mov").st_mode & 0o77, 0)

    def test_a_copy_is_done_only_if_it_is_equal(self):
        command = ("compress", "-qr", "card", "-o", "archive", "--copy-rest", "--skip-existing")
        self.assertEqual({row["skipped"] for row in self.reports(*command)}, {"exists"})
        self.write("card/day/clip.mov", self.copied["day/clip.mov"][:-1] + b"?")
        self.refuse(*command, saying="clip.mov exists, but differs")

    def test_copies_need_a_folder_and_a_free_name(self):
        self.refuse("compress", "-r", "card", "--copy-rest", status=2, saying="-o")
        shutil.copy("archive/a.svdz", "card")
        self.refuse("compress", "-r", "card", "-o", "new", "--copy-rest", status=2,
                    saying="both become")

    def test_compare_lists_the_worst_first(self):
        self.assertEqual(self.problems(), {})
        pictures = sorted((row["psnr"], row["output"]) for row in self.told if "psnr" in row)
        worst = self.text("compare", "-r", "card", "archive").partition("Worst:")[2]
        self.assertEqual([line.split() for line in worst.splitlines()],
                         [[f"{psnr:.2f}", "dB", name] for psnr, name in pictures])

    def test_compare_finds_each_problem(self):
        os.remove("archive/phone.heic")
        os.truncate("archive/a.svdz", 50)
        os.truncate("archive/day/clip.mov", 1 << 16)
        self.write("card/day/b.ppm", scene(32, 48))
        self.write("card/new.png")
        self.assertEqual(self.problems(), {
            "card/a.ppm": "damaged", "card/day/b.ppm": "different", "card/new.png": "missing",
            "card/day/clip.mov": "different", "card/phone.heic": "missing"})

    def test_a_picture_is_no_archive_of_itself(self):
        self.succeed("compress", "card/a.ppm", "card/dot.pgm")
        self.assertEqual(self.problems("card"), {"card/day/b.ppm": "missing"})


if __name__ == "__main__":
    unittest.main()
