"""--max-memory bounds a whole command, and a refusal states a need that is enough."""
import os
import random
import re
import struct
import subprocess
import sys
import unittest
import zlib
from pathlib import Path

from arrays import cube, npy_bytes
from support import PROGRAM, CommandTest

SANITISED = re.search(rb"__[at]san_init", Path(PROGRAM).read_bytes())
CODE_BYTES = 24e6  # the program, its libraries and its stacks
# A child's peak starts from its parent's, so a fresh, small interpreter is the parent.
MEASURE = ("import resource, subprocess, sys;"
           "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
           "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)")


def stripes(width, height):
    row = random.Random(1).randbytes(3 * width + height)
    return b"P6 %d %d 255\n" % (width, height) + b"".join(
        row[y // 8:y // 8 + 3 * width] for y in range(height))


@unittest.skipIf(SANITISED, "the sanitiser's own memory swamps the program's")
class Memory(CommandTest):
    def under(self, limit, *arguments):
        """Runs the program, and expects its peak to respect the limit."""
        command = [PROGRAM, *map(str, arguments), "-f", "--max-memory", str(int(limit))]
        done = subprocess.run([sys.executable, "-Sc", MEASURE, *command], capture_output=True,
                              text=True)
        self.assertLess(int(done.stdout) * 1024, limit + CODE_BYTES, arguments)
        return done

    def test_a_stated_need_is_enough(self):
        self.write("a.ppm", stripes(1600, 1200))
        self.write("b.ppm", stripes(600, 400))
        generator = random.Random(1)
        self.write("t.csv", "".join(f"{generator.random():.3f}{',' if n % 10 else chr(10)}"
                                    for n in range(1, 300001)))
        self.write("square.csv", "".join(f"{generator.randrange(9)}{',' if n % 400 else chr(10)}"
                                         for n in range(1, 160001)))
        self.write("deep.ppm", b"P6 900 600 65535\n" + generator.randbytes(6 * 900 * 600))
        self.write("c.ppm", b"P6 600 400 255\n" + generator.randbytes(3 * 600 * 400))
        for line in ("compress a.ppm", "decompress a.svdz", "compare a.ppm a.svdz",
                     "compress b.ppm -k 300", "decompress b.svdz", "compress b.ppm -e 0.1%",
                     "compress deep.ppm --size 3M", "decompress deep.svdz", "denoise b.ppm",
                     "analyze b.ppm -o views", "export b.ppm -o factors",
                     "pca bands a.ppm -o bands", "pca images b.ppm c.ppm c.ppm -o faces",
                     "pca table t.csv -o fit", "match fit/model.svdm t.csv",
                     "export square.csv -o factors"):
            with self.subTest(line):
                refused = self.under(1e6, *line.split())
                self.assertIn("--max-memory", refused.stderr)
                stated = int(re.search(r"up to (\d+) MB of memory", refused.stderr)[1])
                done = self.under(stated * 1e6, *line.split())
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_stack_takes_five_bytes_a_sample(self):
        source = cube(100, 300, 400)
        self.write("a.npy", npy_bytes(source))
        for line in ("compress a.npy --lossless", "decompress a.svdz -o a.tif",
                     "compress a.tif -k 2"):
            self.assertIn("--max-memory", self.under(1e7, *line.split()).stderr)
            done = self.under(5 * source.size + 64e6 - CODE_BYTES, *line.split())
            self.assertEqual(done.returncode, 0, done.stderr)

    def test_all_the_workers_of_a_batch_share_the_limit(self):
        self.write("0.ppm", stripes(2400, 1600))
        self.succeed("compress", "0.ppm", "-k", 2)
        for number in range(1, 8):
            os.link("0.svdz", f"{number}.svdz")
        names = [f"{number}.svdz" for number in range(8)]
        for ending in "pnm", "png":
            done = self.under(50e6, "decompress", *names, "-j", 8, "--format", ending)
            self.assertEqual(done.returncode, 0, done.stderr)

    def test_untrusted_files_stay_under_the_limit(self):
        self.write("flat.ppm", b"P6 4000 3000 255\n" + b"\x80" * 36000000)
        for number, target in enumerate(("--quality=75", "--rank=1")):
            self.succeed("compress", "flat.ppm", target, "-o", f"{number}.svdz")
            file = bytearray(Path(f"{number}.svdz").read_bytes()[:-4])
            struct.pack_into("<HH", file, file.index(b"HEAD") + 5, 16000, 16000)
            self.write(f"vast{number}.svdz", file + struct.pack("<I", zlib.crc32(file)))
        self.succeed("decompress", "0.svdz", "-o", "flat.png")
        self.succeed("decompress", "0.svdz", "-o", "flat.jpg")
        for name in ("0.svdz", "1.svdz", "vast0.svdz", "vast1.svdz", "flat.png", "flat.jpg"):
            for limit in (5e6, 38e6, 75e6):
                done = self.under(limit, "compare", name, name)
                self.assertIn(done.returncode, (1,) if limit < 72e6 else (0, 1), name)


if __name__ == "__main__":
    unittest.main()
