"""The npm package in a page, served with no bundler and under a strict security policy."""
import http.server
import os
import struct
import sys
import tempfile
import threading
import unittest
import zlib
from functools import partial
from pathlib import Path

import browsers
from support import ROOT, parse_picture, picture_from, png_bytes

sys.path.append(str(ROOT / "tests/web"))
from cases import STORED, program, unpack, write_cases  # noqa: E402

POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob:"
PAGE = """<!doctype html><title>Test</title><link rel="icon" href="index.html">
<script type="module" src="page.js"></script>
<svdz-img id="parsed" src="halves.svdz" alt="Two halves"></svdz-img>"""
SCRIPT = """
import "./package/element.js";
import * as svdimg from "./package/index.js";
import { compare } from "./compare.js";

const settled = (element) => new Promise((resolve) => {
  element.onload = element.onerror = (event) => resolve(event.message ?? event.type);
});
window.parsedOutcome = settled(document.getElementById("parsed"));
window.compareAll = () => compare(svdimg, async (name) => (await fetch(name)).arrayBuffer());
window.show = (...changes) => {
  const element = document.createElement("svdz-img"), outcome = settled(element);
  document.body.replaceChildren(element);
  for (const [name, value] of changes) element.setAttribute(name, value);
  return outcome;
};
"""
BROWN, WHITE = [160, 80, 40], [255, 255, 255]


def swapped_profile():
    """An ICC profile like sRGB's, but with red and blue changing places."""
    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(65536 * v) for v in values))

    white, curve = xyz(0.9642, 1, 0.8249), b"curv" + struct.pack(">IIH2x", 0, 1, 563)
    tags = {b"wtpt": white, b"bXYZ": xyz(0.4361, 0.2225, 0.0139),
            b"gXYZ": xyz(0.3851, 0.7169, 0.0971), b"rXYZ": xyz(0.1431, 0.0606, 0.7141),
            b"rTRC": curve, b"gTRC": curve, b"bTRC": curve}
    start, table, bodies = 132 + 12 * len(tags), b"", b""
    for tag, body in tags.items():
        table += tag + struct.pack(">II", start + len(bodies), len(body))
        bodies += body
    header = struct.pack(">I4xI12s12x4s28x12s48xI", start + len(bodies), 0x02100000,
                         b"mntrRGB XYZ ", b"acsp", white[8:], len(tags))
    return header + table + bodies


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", POLICY)
        super().end_headers()

    def log_message(self, *_):
        pass


class Element(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="svdimg-element-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        unpack(cls.folder)
        (cls.folder / "index.html").write_text(PAGE)
        (cls.folder / "page.js").write_text(SCRIPT)
        cls.count = write_cases(cls.folder, STORED)
        cls.store("halves", lambda x, y, c: (BROWN + [255 * (y < 20)])[c])
        cls.store("unseen", lambda x, y, c: (BROWN + [0])[c])
        cls.store("profile", lambda x, y, c: (BROWN + [255])[c],
                  (b"iCCP", b"swapped\0\0" + zlib.compress(swapped_profile())))
        handler = partial(Handler, directory=cls.folder)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        cls.url = f"http://127.0.0.1:{server.server_port}/"
        cls.browser = browsers.shared(os.environ["TEST_BROWSER"])

    @classmethod
    def store(cls, name, sample, *chunks):
        source = cls.folder / f"{name}.png"
        source.write_bytes(png_bytes(picture_from(60, 40, 4, sample), chunks))
        program("compress", source)

    def setUp(self):
        self.browser.get(self.url)

    def show(self, **attributes):
        return self.browser.execute_script("return show(...arguments[0])", list(attributes.items()))

    def element(self):
        return self.browser.find_element("css selector", "svdz-img")

    def size(self):
        return self.element().size["width"], self.element().size["height"]

    def assert_colour(self, x, y, wanted):
        shot = parse_picture(self.element().screenshot_as_png)
        found = shot.samples[(y * shot.width + x) * shot.channels:][:3]
        self.assertLessEqual(max(abs(a - b) for a, b in zip(found, wanted)), 8, found)

    def test_samples_are_the_native_ones(self):
        self.assertEqual(self.browser.execute_script("return compareAll()"),
                         {"compared": self.count, "differing": []})

    def test_an_element_in_the_markup_shows_its_file_upright_and_with_alpha(self):
        self.assertEqual(self.browser.execute_script("return parsedOutcome"), "load")
        self.assertEqual(self.size(), (60, 40))
        self.assert_colour(30, 5, BROWN)
        self.assert_colour(30, 35, WHITE)

    def test_a_wholly_transparent_picture_stays_so(self):
        self.assertEqual(self.show(src="unseen.svdz"), "load")
        self.assert_colour(30, 20, WHITE)

    def test_the_profile_is_applied(self):
        self.assertEqual(self.show(src="profile.svdz"), "load")
        self.assert_colour(30, 20, BROWN[::-1])

    def test_it_is_sized_as_an_img_is(self):
        for attributes, size in [({"width": 120}, (120, 80)), ({"height": 20}, (30, 20)),
                                 ({"width": 90, "height": 9}, (90, 9)), ({"fit": 30}, (30, 20))]:
            self.assertEqual(self.show(src="halves.svdz", **attributes), "load")
            self.assertEqual(self.size(), size)
        self.show(src="halves.svdz", width=120, height=80)
        self.browser.execute_script(
            "Object.assign(arguments[0].style, {maxWidth: '30px', height: 'auto'})", self.element())
        self.assertEqual(self.size(), (30, 20))

    def test_the_last_source_wins(self):
        self.assertEqual(self.browser.execute_script("""
            const outcome = show(["src", "missing.svdz"]);
            return Promise.resolve().then(() => { document.body.firstChild.src = "halves.svdz"; })
              .then(() => outcome);"""), "load")

    def test_a_failure_is_named_and_the_alt_stays_text(self):
        self.assertIn("404", self.show(src="missing.svdz"))
        self.assertIn("not an svdimg container", self.show(src="halves.png", alt="<b>bold</b>"))
        self.assertEqual(self.browser.execute_script(
            "return [...arguments[0].shadowRoot.children].map((child) => child.alt)",
            self.element()), ["<b>bold</b>"])
        self.assertGreater(self.size()[0], 40)
