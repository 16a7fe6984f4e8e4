"""Several files, and trees of them."""
import os
import re
import threading
import unittest
from pathlib import Path

from support import CommandTest, parse_json_lines, scene

COMPRESS = ("compress", "-k", 2)
SMALL = scene(16, 12)
WEBP = b"RIFF\x20\0\0\0WEBPVP8 " + bytes(32)


class Several(CommandTest):
    def test_reports_keep_the_order_and_files_do_not_depend_on_threads(self):
        names = [f"{number}.ppm" for number in range(30, 0, -1)]
        for seed, name in enumerate(names):
            self.write(name, scene(16, 12, seed=seed) if seed else scene(150, 100))
        for threads in (1, 4):
            told = self.reports(*COMPRESS, *names, "-j", threads, "-o", f"out{threads}")
            self.assertEqual([row["input"] for row in told], names)
        self.assertEqual(len(self.listing("out1")), 30)
        for name in self.listing("out1"):
            self.assertEqual(Path("out1", name).read_bytes(), Path("out4", name).read_bytes())

    def test_bad_files_do_not_stop_the_rest(self):
        self.write("a.png", SMALL)
        self.write("z.png", SMALL)
        self.write("cut.png", Path("a.png").read_bytes()[:-40])
        os.mkdir("folder")
        done = self.attempt(*COMPRESS, "folder", "a.png", "missing.png", "cut.png", "z.png")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(re.findall(r"^svdimg: (.*?):", done.stderr.decode(), re.M),
                         ["folder", "missing.png", "cut.png"])
        size = os.path.getsize("a.svdz") + os.path.getsize("z.svdz")
        self.assertRegex(done.stdout.decode(), rf"\nTotal: 2 files, .* -> {size} bytes .*3 failed")

    def test_pipes_that_are_fed_in_turn(self):
        source, names = self.write("source.ppm", SMALL), ["a", "b", "c", "d"]
        for name in names:
            os.mkfifo(name)
        feeder = threading.Thread(
            target=lambda: [self.write(name, source.read_bytes()) for name in names], daemon=True)
        feeder.start()
        self.assertEqual(len(self.reports(*COMPRESS, *names, "-j", 4)), 4)

    def test_outputs_that_clash_stop_everything(self):
        for name in ("a.png", "a.ppm", "b.png", "sub/a.png"):
            self.write(name, SMALL)
        os.symlink("sub", "alias")
        for names in ("a.png a.ppm", "a.png ./a.ppm", "sub/a.png alias/a.png",
                      "a.png sub/a.png -o out/"):
            self.refuse(*COMPRESS, "-f", "b.png", *names.split(), status=2, saying="both become")
        self.assertFalse(os.path.exists("out"))
        self.write("a.svdz", "from one of the two")
        self.refuse(*COMPRESS, "--skip-existing", "a.png", "a.ppm", status=2, saying="both become")

    def test_an_output_never_lands_on_another_input(self):
        self.write("a.png", SMALL)
        self.write("a.denoised.png", SMALL)
        self.refuse("denoise", "-f", "a.png", "a.denoised.png", status=2,
                    saying="replace the input a.denoised.png")

    def test_a_file_too_large_for_its_share_of_memory_runs_alone(self):
        names = [self.write(f"{name}.pgm", b"P5 1000 1000 255\n" + bytes(10 ** 6))
                 for name in "abc"]
        refusal = self.refuse(*COMPRESS, names[0], "-j", 64, "--max-memory", "1.5M",
                              saying="--max-memory")
        limit = int(re.search(r"(\d+) MB", refusal)[1]) + 1
        self.assertEqual(len(self.reports(*COMPRESS, *names, "-j", 3, "--max-memory", f"{limit}M")),
                         3)


class Trees(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("tree/2023/a.png", "tree/2024/a.png", "tree/top.ppm"):
            self.write(name, SMALL)
        self.mirrored = ["2023/a.svdz", "2024/a.svdz", "top.svdz"]

    def test_there_and_back(self):
        for number, spelling in enumerate(("tree", "tree/", "./tree/.", os.path.abspath("tree"))):
            self.assertIn("Total: 3 files", self.text(*COMPRESS, "-r", spelling, "-o", number))
            self.assertEqual(self.listing(str(number)), self.mirrored)
        self.succeed("decompress", "-r", "0", "-o", "back", "--format", "pnm")
        self.assertEqual(self.listing("back"),
                         [name.replace("svdz", "decoded.pnm") for name in self.mirrored])
        self.assertEqual(sum("rank" in row for row in self.reports("info", "-r", ".")), 12)

    def test_several_trees_keep_their_names(self):
        self.succeed(*COMPRESS, "-r", "tree/2023/", "tree/2024/.", "tree/top.ppm", "-o", "out")
        self.assertEqual(self.listing("out"), self.mirrored)

    def test_a_folder_needs_the_option(self):
        self.refuse(*COMPRESS, "tree", saying="use -r")

    def test_other_files_are_passed_over_and_content_decides(self):
        self.write("tree/top.xmp", "<x:xmpmeta/>")
        self.write("tree/top.mov", b"\0\0\0\x14ftypqt  " + bytes(100))
        self.write("tree/._top.ppm", b"\0\5\x16\7" + bytes(100))
        self.write("tree/empty", b"")
        os.mkfifo("tree/pipe")
        self.write("tree/scan.001", Path("tree/top.ppm").read_bytes())
        told = self.text(*COMPRESS, "-r", "tree", "-o", "out")
        self.assertIn("5 other files passed over", told)
        others = [f"tree/{name}" for name in ("._top.ppm", "empty", "pipe", "top.mov", "top.xmp")]
        self.assertEqual(re.findall(r"^(.*): skipped", told, re.M), others)
        rows = self.reports(*COMPRESS, "-r", "tree", "-fo", "out")
        self.assertEqual([row["input"] for row in rows if row.get("skipped") == "other"], others)
        self.assertEqual(self.listing("out"), sorted(self.mirrored + ["scan.svdz"]))

    def test_pictures_that_can_not_be_read_are_reported_each_time(self):
        self.write("tree/top.webp", WEBP)
        self.write("tree/empty.jpg", b"")
        self.write("tree/zeroed.JPG", bytes(500))
        self.write("tree/cut.png", Path("tree/2023/a.png").read_bytes()[:100])
        for _ in range(2):
            done = self.attempt(*COMPRESS, "-r", "tree", "-o", "out", "--skip-existing")
            self.assertEqual(done.returncode, 1)
            self.assertEqual(re.findall(r"^svdimg: tree/(.*?):", done.stderr.decode(), re.M),
                             ["cut.png", "empty.jpg", "top.webp", "zeroed.JPG"])
            self.assertIn(b"WebP", done.stderr)
            self.assertEqual(self.listing("out"), self.mirrored)

    def test_links_to_files_count_and_links_to_folders_do_not_loop(self):
        os.symlink("..", "tree/2023/up")
        os.symlink("top.ppm", "tree/link.ppm")
        os.symlink("tree", "root")
        self.assertIn(b"not followed", self.succeed(*COMPRESS, "-r", "root", "-o", "out").stderr)
        self.assertEqual(self.listing("out"), sorted(self.mirrored + ["link.svdz"]))

    def test_the_output_tree_may_lie_inside_the_input_tree(self):
        self.write("tree/out/earlier.png", SMALL)
        self.succeed(*COMPRESS, "-r", "tree", "-o", "tree/out")
        self.assertEqual(self.listing("tree/out"), sorted(self.mirrored + ["earlier.png"]))

    def test_resuming_in_place(self):
        self.succeed("compress", "tree/top.ppm", "-k", 3)
        kept = Path("tree/top.svdz").read_bytes()
        done = self.succeed(*COMPRESS, "-r", "tree", "--skip-existing", "--json")
        self.assertEqual([row.get("skipped") for row in parse_json_lines(done.stdout)],
                         [None, None, "exists", "other"])
        self.assertEqual(Path("tree/top.svdz").read_bytes(), kept)
        self.assertIn("Total: 0 files; 3 skipped",
                      self.text(*COMPRESS, "-r", "tree", "--skip-existing"))

    def test_an_empty_tree(self):
        os.mkdir("nothing")
        self.assertEqual(self.text(*COMPRESS, "-r", "nothing"), "Total: 0 files\n")


if __name__ == "__main__":
    unittest.main()
