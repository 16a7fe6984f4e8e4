"""What `make install` gives a desktop, used through the desktop's own programs."""
import configparser
import os
import shlex
import subprocess
from pathlib import Path

from support import ROOT, CommandTest, scene

INSTALLED = Path(os.environ["INSTALLED"])
STORED = sorted(ROOT.glob("tests/data/format-*/**/*.svdz"))
(LOADERS,) = INSTALLED.rglob("loaders.cache")


def desktop(*command):
    environment = {**os.environ, "XDG_DATA_DIRS": f"{INSTALLED}/share:/usr/share",
                   "GDK_PIXBUF_MODULE_FILE": str(LOADERS)}
    return subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True,
                          timeout=60)


def rgba(picture):
    """Rows of pixels at 8 bits."""
    samples = [round(sample * 255 / ((1 << picture.depth) - 1)) for sample in picture.samples]
    pixels = [samples[at:at + picture.channels] for at in range(0, len(samples), picture.channels)]
    pixels = [(pixel[:3] if picture.channels > 2 else pixel[:1] * 3)
              + [255 if picture.channels % 2 else pixel[-1]] for pixel in pixels]
    return [pixels[at:at + picture.width] for at in range(0, len(pixels), picture.width)]


class Desktop(CommandTest):
    def compressed(self, name, picture):
        self.succeed("compress", self.write("source.png", picture), "-f", "-o", "made.svdz")
        return Path("made.svdz").rename(name).absolute()

    def load(self, path, size):
        done = desktop("gdk-pixbuf-thumbnailer", "-s", size, path, "loaded.png")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return self.read("loaded.png")

    def thumbnail(self, path, size):
        """Runs the entry's command as a file manager does, onto an empty file with no ending."""
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(INSTALLED / "share/thumbnailers/svdimg.thumbnailer")
        fields = {"%i": path, "%o": self.write("thumbnail.XYZ123", b""), "%s": size}
        words = shlex.split(entry["Thumbnailer Entry"]["Exec"])
        done = desktop(*(fields.get(word, word) for word in words))
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))
        return self.read(fields["%o"])

    def test_the_type_is_known_by_name_or_by_content(self):
        for name in "a.svdz", "no ending":
            found = desktop("gio", "info", "-a", "standard::content-type",
                            self.compressed(name, scene()))
            self.assertIn("content-type: image/x-svdz", found.stdout)

    def test_the_loader_and_the_thumbnailer_agree_on_every_stored_file(self):
        self.assertGreater(len(STORED), 10)
        for path in STORED:
            with self.subTest(file=path.name):
                made = self.thumbnail(path, 4096)
                loaded = self.load(path, max(made.width, made.height))
                self.assertTrue(rgba(loaded) == rgba(made))  # a difference takes long to print

    def test_both_shrink_as_the_program_does(self):
        path = self.compressed("-a b.svdz", scene(120, 90, 4))
        self.succeed("decompress", path, "--fit", 32, "-o", "wanted.png")
        wanted = self.read("wanted.png")
        self.assertEqual(wanted[:2], (32, 24))
        self.assertEqual(self.load(path, 32), wanted)
        self.assertEqual(self.thumbnail(path, 32), wanted)

    def test_damage_is_named(self):
        cut = self.write("cut.svdz", self.compressed("a.svdz", scene()).read_bytes()[:-9])
        done = desktop("gdk-pixbuf-thumbnailer", cut, "loaded.png")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cut off", done.stderr)

    def test_other_formats_still_load(self):
        self.assertEqual(self.load(self.write("a.png"), 48), scene())

    def test_the_loader_needs_no_blas(self):
        (loader,) = INSTALLED.rglob("*.so")
        needed = desktop("ldd", "-r", loader).stdout
        self.assertIn("libdeflate", needed)
        self.assertNotRegex(needed, "blas|lapack|undefined")
