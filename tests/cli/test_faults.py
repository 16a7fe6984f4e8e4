"""Bad inputs, failed writes, limits, signals and terminals."""
import os
import pty
import random
import resource
import select
import signal
import struct
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from support import PROGRAM, CommandTest, scene

SANITISED = any(name in Path(PROGRAM).read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


class FaultTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.png")
        self.succeed("compress", "a.png", "-k", 8)

    def start(self, *arguments, **options):
        process = subprocess.Popen([PROGRAM, *map(str, arguments)], **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process


class BadInputs(FaultTest):
    def test_each_gets_its_cause(self):
        self.write("empty.png", b"")
        self.write("huge.pgm", b"P5 60000 60000 255\n")
        self.refuse("compress", "missing.png", saying="missing.png: can't open it: No such file")
        self.refuse("compress", "empty.png", saying="empty")
        self.refuse("compress", "-", saying="standard input: it is empty")
        self.refuse("compress", "huge.pgm", saying="limit")
        self.refuse("analyze", ".", saying="folder")

    def test_a_vast_or_endless_input_is_judged_by_its_start(self):
        for start, cause in ((b"", "not a PNG"), (b"P5 60000 60000 255\n", "past the limit")):
            os.truncate(self.write("vast", start), 1 << 40)
            self.refuse("compress", "vast", saying=cause)
        self.refuse("compress", "/dev/zero", "-o", "b.svdz", saying="not a PNG")
        self.refuse("info", "/dev/zero", saying="not a .svdz")

    def test_every_cut_and_a_flip_in_every_byte_is_caught(self):
        self.succeed("compress", "a.png", "-fk", 1)
        whole, generator = Path("a.svdz").read_bytes(), random.Random(1)
        for at in range(len(whole)):
            flipped = bytes([whole[at] ^ 1 << generator.randrange(8)])
            self.write(f"bad/cut{at}.svdz", whole[:at])
            self.write(f"bad/flip{at}.svdz", whole[:at] + flipped + whole[at + 1:])
        for command in ("info", "decompress"):
            done = self.attempt(command, "-r", "bad", "--json")
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertEqual(len(done.stderr.splitlines()), 2 * len(whole))
        self.assertEqual(len(self.listing("bad")), 2 * len(whole))


class FailedWrites(FaultTest):
    def test_a_size_limit_leaves_the_old_file_and_no_litter(self):
        old = self.write("old.png", "old")
        for output in ("old.png", "new.png"):
            self.refuse("decompress", "a.svdz", "-f", "-o", output, saying="too large",
                        **limited(resource.RLIMIT_FSIZE, 500))
        self.assertEqual(old.read_text(), "old")

    def test_a_folder_gets_all_its_new_files_or_none(self):
        self.write("small.png", scene(8, 6))
        self.write("wide.png", scene(900, 2))
        self.write("small.csv", "1,2\n3,5\n4,4\n")
        self.write("long.csv", "".join(f"{n % 13},{n * n % 97}\n" for n in range(3000)))
        for command, old, new in (("export", "small.png", "wide.png"),
                                  ("analyze", "small.png", "wide.png"),
                                  ("pca table", "small.csv", "long.csv")):
            self.succeed(*command.split(), old, "-o", command)
            before = {path: path.read_bytes() for path in Path(command).iterdir()}
            self.refuse(*command.split(), new, "-fo", command, saying="too large",
                        **limited(resource.RLIMIT_FSIZE, 12000))
            self.assertEqual({path: path.read_bytes() for path in before}, before)

    def test_a_full_disk_fails_data_and_reports_alike(self):
        self.refuse("decompress", "a.svdz", "-o", "/dev/full", saying="No space")
        with open("/dev/full", "wb") as full:
            for line in ("decompress a.svdz -o -", "info a.svdz", "compare a.png a.png", "--help"):
                self.refuse(*line.split(), stdout=full, saying="standard output: can't write")

    def test_a_closed_pipe_is_an_error_and_ends_a_batch(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.refuse("decompress", "a.svdz", "-o", "-", stdout=writer, saying="Broken pipe")
        for number in range(5):
            self.write(f"tree/{number}.svdz", Path("a.svdz").read_bytes())
        done = self.attempt("decompress", "-r", "tree", "-o", "out", "-j", 1, stdout=writer)
        self.assertEqual((done.returncode, self.listing("out")), (1, ["0.decoded.png"]))


class Limits(FaultTest):
    def test_the_hint_names_the_option(self):
        self.write("flat.pgm", b"P5 1500 1000 255\n" + b"\x80" * 1500000)
        self.succeed("compress", "flat.pgm", "-k", 1)
        self.refuse("decompress", "flat.svdz", "--max-memory", "1M", saying="--max-memory")
        self.succeed("decompress", "flat.svdz", "--max-memory", "1GiB", "--format", "pnm")

    def test_a_small_file_that_declares_vast_work(self):
        file = bytearray(Path("a.svdz").read_bytes()[:-4])
        struct.pack_into("<HH", file, file.index(b"HEAD") + 5, 16384, 16384)
        self.write("vast.svdz", file + struct.pack("<I", zlib.crc32(file)))
        command = ("decompress", "vast.svdz", "--max-memory", "100M", "--max-work")
        self.refuse(*command, "1M", saying="--max-work")
        self.refuse(*command, "1T", saying="--max-memory")

    @unittest.skipIf(SANITISED, "the sanitiser needs terabytes of address space")
    def test_an_address_space_cap_never_hangs_or_crashes(self):
        noise = b"P5 900 900 255\n" + random.Random(1).randbytes(900 * 900)
        names = [self.write(f"{name}.pgm", noise) for name in "xyz"]
        self.refuse("compress", names[0], "-k", 5, saying="ulimit -v",
                    **limited(resource.RLIMIT_AS, 120 << 20))
        self.succeed("decompress", "a.svdz", **limited(resource.RLIMIT_AS, 120 << 20))
        for megabytes in (170, 180, 200, 450, 750, 2000):
            done = self.attempt("compress", *names, "-k", 5, "-o", f"{megabytes}/",
                                **limited(resource.RLIMIT_AS, megabytes << 20))
            written = len(self.listing(str(megabytes)))
            self.assertEqual(done.returncode, int(written < 3), done.stderr)
        self.assertEqual(written, 3)


class Signals(FaultTest):
    def test_a_batch_that_is_stopped_leaves_only_whole_files(self):
        self.write("flat.pgm", b"P5 700 700 255\n" + b"\x80" * 490000)
        self.succeed("compress", "flat.pgm", "-k", 1)
        names = [self.write(f"{number}.svdz", Path("flat.svdz").read_bytes())
                 for number in range(100)]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            out = number.name
            # Nobody reads the reports, which outgrow the pipe, so it can't finish first.
            process = self.start("decompress", *names, "--format", "pnm", "--json", "-o", out,
                                 "-j", 3, stdout=subprocess.PIPE, pipesize=4096,
                                 preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
            while not (os.path.isdir(out) and os.listdir(out)) and process.poll() is None:
                time.sleep(0)
            process.send_signal(number)
            self.assertEqual(process.wait(30), -number)
            for name in os.listdir(out):
                self.assertRegex(name, r"^\d+\.decoded\.pnm$")
                self.assertGreater(os.path.getsize(f"{out}/{name}"), 490000)

    def test_files_that_wait_for_the_rest_of_their_folder_are_removed(self):
        os.mkdir("out")
        os.mkfifo("out/Vt.npy")  # nobody reads it, so the run stops at its last file
        process = self.start("export", "a.png", "-o", "out")
        while len(os.listdir("out")) < 3 and process.poll() is None:
            time.sleep(0.001)
        process.terminate()
        self.assertEqual((process.wait(30), os.listdir("out")), (-signal.SIGTERM, ["Vt.npy"]))

    def test_an_ignored_signal_stays_ignored(self):
        os.mkfifo("pipe")
        process = self.start("compress", "pipe", "-qk", 2,
                             preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        with open("pipe", "wb") as pipe:
            process.send_signal(signal.SIGHUP)
            pipe.write(Path("a.png").read_bytes())
        self.assertEqual(process.wait(30), 0)


class Terminals(FaultTest):
    def open_terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def read_until(self, screen, wanted):
        shown = b""
        while wanted not in shown:
            self.assertTrue(select.select([screen], [], [], 30)[0], shown)
            shown += os.read(screen, 4096)
        return shown

    def test_no_binary_data_either_way(self):
        screen, terminal = self.open_terminal()
        self.refuse("decompress", "a.svdz", "-o", "-", stdout=terminal, saying="terminal")
        self.refuse("decompress", "a.svdz", "-o", os.ttyname(terminal), saying="terminal")
        self.refuse("compress", "-", "-o", "b.svdz", stdin=terminal, saying="terminal")
        self.assertEqual(select.select([screen], [], [], 0)[0], [])

    def test_progress_shows_on_a_terminal_only_and_is_erased(self):
        for name in ("slow", "stuck", "unseen"):
            os.mkfifo(name)
        unseen = self.start("compress", "unseen", "-k", 2, stderr=subprocess.PIPE)
        screens, terminals = zip(self.open_terminal(), self.open_terminal())
        batch = self.start("compress", "a.png", "slow", "-fk", 2, stdout=terminals[0],
                           stderr=terminals[0])
        single = self.start("compress", "stuck", stderr=terminals[1])

        self.read_until(screens[0], b"compressing [##########          ] 1 of 2")
        self.write("slow", Path("a.png").read_bytes())
        self.assertIn(b"\r\x1b[Kslow -> slow.svdz", self.read_until(screens[0], b"Total"))
        self.assertEqual(batch.wait(30), 0)

        self.read_until(screens[1], b" s\x1b[K")
        single.terminate()
        self.read_until(screens[1], b"\r\x1b[K")
        unseen.terminate()
        self.assertEqual(unseen.stderr.read(), b"")


if __name__ == "__main__":
    unittest.main()
