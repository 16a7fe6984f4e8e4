"""The lab that stands alone, against the program. The program has OpenBLAS, so these also test
what stands in for that in WebAssembly."""
import functools
import http.server
import os
import random
import struct
import threading
import zlib
from pathlib import Path
from xml.etree import ElementTree

from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from lab_case import LabCase, as_rgba
from support import ROOT, Picture, picture_from, png_bytes, png_chunks, scene

PAGE = Path(os.environ.get("SVDIMG_LAB", ROOT / "build/web/index.html"))
ROCKET = (ROOT / "samples/rocket.jpg").read_bytes()

# No driver can drop or paste a file, so this sends the event that a browser would.
SEND_EVENT = """
    const [kind, name, bytes, text] = arguments, transfer = new DataTransfer();
    if (name) transfer.items.add(new File([Uint8Array.from(bytes)], name));
    transfer.setData("text/plain", text);
    document.body.dispatchEvent(Object.assign(new Event(kind, { bubbles: true }),
                                              { dataTransfer: transfer, clipboardData: transfer }));
"""


def stretched(small, times):
    rows = [small.samples[y * small.width:(y + 1) * small.width] for y in range(small.height)]
    rows = [[level for level in row for _ in range(times)] * times for row in rows]
    return Picture(small.width * times, small.height * times, 1, sum(rows, []))


def png_of_size(width, height):
    """Black, at one bit a pixel."""
    file = bytearray(png_bytes(Picture(1, 1, 1, [0]))[:8])
    for chunk in (b"IHDR" + struct.pack(">IIB4x", width, height, 1),
                  b"IDAT" + zlib.compress(bytes((width // 8 + 1) * height), 1), b"IEND"):
        file += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return bytes(file)


class StandingCase(LabCase):
    def outcome(self):
        """Waits for the work to end, and gives any message."""
        self.wait_until(lambda: self.find("work").get_property("hidden"))
        return self.find("message").text

    def give(self, path):
        self.find("file").send_keys(str(Path(path).resolve()))
        return self.outcome()

    def type_matrix(self, text):
        self.browser.execute_script("""document.getElementById("typed").value = arguments[0];
                                       document.getElementById("decompose").click()""", text)
        return self.outcome()

    def save(self, button):
        """Moves what the button saves into the test's folder."""
        self.find(button).click()
        self.assertEqual(self.outcome(), "")

        def finished():
            files = list(self.browser.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix in (".png", ".svg", ".svdz")
            return is_whole and files[0].stat().st_size and files[0]

        file = self.wait_until(finished)
        self.addCleanup(file.unlink, missing_ok=True)
        saved = self.write(Path("saved", file.name), file.read_bytes())
        file.unlink()
        return saved

    def assert_same_picture(self, first, second, tolerance):
        first, second = self.read(first), self.read(second)
        self.assertEqual(first[:3], second[:3])
        self.assertLessEqual(max(abs(a - b) for a, b in zip(first.samples, second.samples)),
                             tolerance)


class Starting(StandingCase):
    def test_from_a_server_it_opens_on_a_sample_and_asks_for_nothing_more(self):
        asked = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                asked.append(self.path)

        server = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(Handler, directory=PAGE.parent))
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.browser.get(f"http://127.0.0.1:{server.server_port}/{PAGE.name}")
        self.assertEqual(self.outcome(), "")
        (row,) = self.report("analyze", ROOT / "samples/coffee.png", "--rank", 42)["table"]
        self.assert_figures(row)
        self.assertEqual(self.find("rank").get_attribute("max"), "400")
        self.find("rank").send_keys(Keys.END)
        self.assert_shows("sum", self.canvas("original"), 0)

        self.browser.find_element(By.CSS_SELECTOR, "[title='The Greek key']").click()
        self.assertEqual(self.outcome(), "")
        self.assertEqual(self.texts("#values li")[::7], ["σ1 = 41.056", "σ10 = 0"])
        self.assertEqual(asked, [f"/{PAGE.name}"])

    def test_it_fits_a_phone(self):
        self.visit_on_phone(self.write("lab.html", PAGE.read_bytes()))
        self.assertEqual(self.type_matrix("3 0\n4 5"), "")
        self.assertIn("neither", self.give(self.write("long" * 50)))
        self.assertLessEqual(
            self.browser.execute_script("return document.documentElement.scrollWidth"), 390)
        for control in "#pick", "#samples button", "#save-plot", "#dismiss":
            box = self.box(control)
            self.assertGreaterEqual(min(box["width"], box["height"]), 44, control)


class Using(StandingCase):
    """One page serves all of these, as it must go on working whatever it was given."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser.get(PAGE.as_uri())

    def test_pictures_give_what_the_program_gives(self):
        generator = random.Random(1)
        pictures = {"wide": scene(45, 27), "tall": scene(19, 300, 1), "one": scene(1, 1),
                    "ties": picture_from(23, 23, 1, lambda x, y, _: 200 * (x == y)),
                    "flat": picture_from(30, 20, 3, lambda x, y, c: 90 * c),
                    "noise": picture_from(270, 261, 1, lambda *_: generator.randrange(256))}
        for name, picture in pictures.items():
            with self.subTest(name):
                self.assertEqual(self.give(self.write("a.png", picture)), "")
                self.assert_shows("original", as_rgba(picture), 0)
                (row,) = self.report("analyze", "a.png", "--rank", 5, "-fo", "lab")["table"]
                self.slide_to(row["rank"])
                self.assert_figures(row)
                if name != "ties":  # where any vectors will do
                    self.assert_shows("sum", as_rgba(self.read(f"lab/rank-{row['rank']}.png")))
                self.find("rank").send_keys(Keys.END)
                self.assert_shows("sum", as_rgba(picture), 0)

    def test_typed_matrices(self):
        for text in ("3,0 / 4,5", "[3 0; 4 5]", "[[3, 0],\n [4, 5]]", " 3\t0\r\n4\t5\r\n\r\n",
                     "3;0\n4;5", "+3.0  -0\n.4e1 5."):
            self.assertEqual(self.type_matrix(text), "", text)
            self.assertEqual(self.texts("#values li"), ["σ1 = 6.7082", "σ2 = 2.2361"], text)
        self.assertFalse(self.find("containers").is_displayed())
        for text, cause in {"": "no numbers", "1 2\n3": "row 2 has 1", "1,,2": "entry is missing",
                            "1 2\n3 <b>": "row 2, column 2, “<b>” is not", "1/2 3": "a slash",
                            "1,5 2,5": "decimal mark", "1,5;2\n3;4": "decimal mark",
                            "1e200 1": "rescale", "1 " * 101: "100 columns"}.items():
            self.assertIn(cause, self.type_matrix(text))

    def test_small_singular_values_are_kept(self):
        hilbert = [[1 / (x + y + 1) for x in range(7)] for y in range(9)]
        for rows in hilbert, [[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[0, 0, 0], [0, 0, 0]]:
            text = "\n".join(" ".join(map(repr, row)) for row in rows)
            self.assertEqual(self.type_matrix(text), "")
            (sigma,) = self.report("analyze", self.write("m.txt", text))["singular_values"]
            shown = [float(item.split()[-1].replace("−", "-")) for item in self.texts("#values li")]
            self.assertEqual(shown, [float(f"{value:.5g}") for value in sigma])
            self.find("rank").send_keys(Keys.END)
            for entry, written in zip(sum(rows, []), self.texts("#sum-entries *"), strict=True):
                self.assertAlmostEqual(float(written), entry, 3)

    def test_it_saves_the_pictures_and_the_plot(self):
        self.give(self.write("a.png", scene()))
        self.succeed("analyze", "a.png", "--rank", 4, "-o", "lab")
        self.slide_to(4)
        for kind in "rank", "layer":
            saved = self.save(f"save-{kind}")
            self.assertEqual(saved.name, f"a-{kind}-4.png")
            self.assert_same_picture(saved, f"lab/{kind}-4.png", 1)
        self.assertEqual(*(list(ElementTree.parse(path).getroot().itertext())
                           for path in (self.save("save-plot"), "lab/spectrum.svg")))

    def test_a_large_picture_is_explored_small_and_saved_in_full(self):
        small = scene(320, 30, 1)
        self.assertEqual(self.give(self.write("a.png", stretched(small, 8))), "")
        self.assertIn("2560 pixels wide and 240 high", self.find("working").text)
        self.assertIn("1024 wide and 96 high", self.find("working").text)
        self.assertEqual(self.find("rank").get_attribute("max"), "96")
        self.slide_to(6)
        self.addCleanup(self.set_target, "10")
        self.set_target("3")
        for button, options in (("save-at-rank", ["--rank", 6]), ("save-default", []),
                                ("save-under-error", ["--error", "3%"])):
            saved = self.save(button)
            self.assertEqual(self.find("saved-bytes").text, f"{saved.stat().st_size:,} bytes")
            self.succeed("compress", "a.png", *options, "-f")
            # The encoder's choices differ a little from machine to machine.
            self.assertAlmostEqual(saved.stat().st_size / Path("a.svdz").stat().st_size, 1,
                                   delta=0.25)
            ours, its = (self.report("compare", "a.png", file)["relative_error"]
                         for file in (saved, "a.svdz"))
            self.assertAlmostEqual(ours, its, delta=0.05 * its)
            self.assertIn(f"error {ours:.2%}" if ours >= 0.01 else f"error {100 * ours:.3g}%",
                          self.find("saved-note").text)
        self.assertLess(ours, 0.03)

    def test_a_target_of_zero_saves_every_pixel(self):
        self.give(self.write("a.png", scene()))
        self.addCleanup(self.set_target, "10")
        self.set_target("0")
        self.succeed("decompress", self.save("save-under-error"), "-o", "back.png")
        self.assertEqual(self.read("back.png"), scene())
        self.assertIn("Rank 32 of 32", self.save("save-plot").read_text())

    def test_a_container_is_saved_as_the_png_that_the_program_writes(self):
        chunks = [(b"gAMA", (50000).to_bytes(4, "big")), (b"tEXt", b"Comment\0kept")]
        self.succeed("compress", self.write("a.png", png_bytes(scene(40, 30, 4, 16), chunks)))
        self.succeed("compress", self.write("rocket.jpg", ROCKET))
        for name in "a", "rocket":
            self.assertEqual(self.give(f"{name}.svdz"), "")
            saved = self.save("save-full")
            self.succeed("decompress", f"{name}.svdz", "-o", "its.png", "-f")
            self.assertEqual(*map(self.contents, (saved, Path("its.png"))))
            self.assertEqual(self.report("compare", saved, "its.png")["relative_error"], 0)

    @staticmethod
    def contents(png):
        chunks = png_chunks(png.read_bytes())
        rows = zlib.decompress(b"".join(body for kind, body in chunks if kind == b"IDAT"))
        return rows, {kind: zlib.decompress(body[13:]) if kind == b"iCCP" else body
                      for kind, body in chunks if kind != b"IDAT"}

    def test_a_stack_is_shown_frame_by_frame(self):
        frames = [scene(24, 16, seed=seed, noise=40) for seed in range(3)]
        for number, frame in enumerate(frames):
            self.write(f"frames/{number}.png", frame)
        self.succeed("compress", "--stack", "frames", "--lossless", "-o", "stack.svdz")
        self.assertEqual(self.give("stack.svdz"), "")
        self.assertEqual(self.find("frame-count").text, "3")
        self.assert_shows("original", as_rgba(frames[0]), 0)
        self.find("frame").send_keys(Keys.BACKSPACE + "3" + Keys.ENTER)
        self.assertEqual(self.outcome(), "")
        self.assert_shows("original", as_rgba(frames[2]), 0)
        saved = self.save("save-full")
        self.assertEqual((saved.name, self.read(saved)), ("stack-frame-3.png", frames[2]))

    def test_a_photo_is_turned_upright(self):
        exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHxxI", 8, 1, 0x112, 3, 1, 6, 0)
        self.succeed("compress", self.write("a.png", scene(48, 32)))
        self.succeed("decompress", "a.svdz", "-o", "a.jpg")
        jpeg = Path("a.jpg").read_bytes()
        self.give(self.write("b.jpg", jpeg[:2] + struct.pack(">HH", 0xffe1, 2 + len(exif)) + exif
                             + jpeg[2:]))
        self.assertIn("48 × 32", self.find("shape").text)
        self.succeed("analyze", "b.jpg", "--rank", 32, "-o", "lab")
        self.assert_shows("original", as_rgba(self.read("lab/rank-32.png")), 12)

    def test_transparency_is_kept_and_hides_nothing(self):
        picture = picture_from(20, 10, 4, lambda x, y, c: 255 * (x > 5) if c == 3 else x * y + c)
        self.give(self.write("a.png", picture))
        self.set_target("0" + Keys.ENTER)
        self.addCleanup(self.set_target, "10")
        self.assertEqual(self.read(self.save("save-rank")), picture_from(
            20, 10, 4, lambda x, y, c: (x > 5) * picture.samples[(20 * y + x) * 4 + c]))

    def test_dropping_and_pasting(self):
        svg = b"<svg xmlns='http://www.w3.org/2000/svg' width='64' height='4'><circle r='3'/></svg>"
        self.assertEqual(self.give(self.write("drawing.svg", svg)), "")
        self.assertIn("64 × 1024", self.find("shape").text)
        for kind, name, text, shape in (("drop", "dropped.png", "", "7 × 9"),
                                        ("paste", "cells.png", "1\t2\t3\n4\t5\t6\n", "2 × 3"),
                                        ("paste", "pasted.png", "pasted.png", "7 × 9")):
            self.browser.execute_script(SEND_EVENT, kind, name, list(png_bytes(scene(9, 7))), text)
            self.assertEqual(self.outcome(), "")
            self.assertIn(shape, self.find("shape").text)

    def test_bad_files_get_a_message_and_the_page_goes_on(self):
        self.succeed("compress", self.write("good.png"))
        self.give("good.png")
        png, svdz = Path("good.png").read_bytes(), Path("good.svdz").read_bytes()
        os.truncate(self.write("huge.jpg", ROCKET), 300_000_000)
        self.assertIn("the limit here is 268 MB", self.give("huge.jpg"))
        for name, content, cause in (
                ("empty.png", b"", "empty"), ("notes.txt", b"Dear all", "neither a picture nor"),
                ("cut.jpg", ROCKET[:50000], "cut off"), ("cut.png", png[:-900], "cut off"),
                ("flipped.png", png[:999] + bytes([png[999] ^ 1]) + png[1000:], "damaged"),
                ("vast.png", png_of_size(12001, 12001), "128 million"),
                ("phone.heic", b"\0\0\0\x18ftypheic" + bytes(99), "picture"),
                ("cut.svdz", svdz[:-30], "cut off"),
                ("flipped.svdz", svdz[:99] + bytes([svdz[99] ^ 1]) + svdz[100:], "checksum")):
            self.assertRegex(self.give(self.write(name, content)),
                             f"^{name} can't be opened: .*{cause}")
        self.assertEqual(self.find("name").text, "good.png")
        self.find("rank").send_keys(Keys.END)
        self.assertEqual(self.read(self.save("save-rank")), scene())

    def test_work_can_be_cancelled_or_overtaken(self):
        self.give(self.write("a.png"))
        self.browser.execute_script("""document.querySelector("[title='A rocket']").click();
                                       document.getElementById("cancel").click()""")
        self.assertEqual((self.outcome(), self.find("name").text), ("", "a.png"))
        self.browser.find_element(By.CSS_SELECTOR, "[title='A rocket']").click()
        self.assertEqual(self.give(self.write("b.png", scene(9, 7))), "")
        self.assertEqual(self.read(self.save("save-rank"))[:2], (9, 7))

    def test_a_hostile_name_stays_text(self):
        name = "<img src=x onerror=document.title=1>'&amp;<!--{{data}} ü.png"
        self.assertIn(name, self.give(self.write(name, b"no picture")))
        self.give(self.write(name))
        self.assertEqual(self.find("name").text, name)
        self.assertEqual(self.browser.title, f"{name} · svdimg lab")
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "img[src=x]"), [])
        plot = ElementTree.parse(self.save("save-plot")).getroot()
        self.assertIn(name[:40], "".join(plot.itertext()))
