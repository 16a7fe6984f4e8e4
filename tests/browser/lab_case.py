"""What the tests of both labs share: the browser, and reading the page."""
import base64
import os
from pathlib import Path

from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import browsers
from support import CommandTest

BROWSER = os.environ.get("TEST_BROWSER", "chromium")

READ_CANVAS = """
    const canvas = document.getElementById(arguments[0]);
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
"""


def as_rgba(picture):
    """At 8 bits, as a canvas holds it."""
    scale, step = 255 / ((1 << picture.depth) - 1), picture.channels
    pixels = []
    for at in range(0, len(picture.samples), step):
        pixel = [sample * scale for sample in picture.samples[at:at + step]]
        pixels += (pixel[:3] if step > 2 else pixel[:1] * 3) + ([255] if step % 2 else pixel[-1:])
    return pixels


class LabCase(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = browsers.shared(BROWSER)

    def setUp(self):
        super().setUp()
        self.new_errors()

    def tearDown(self):
        self.assertEqual(self.new_errors(), [])

    def new_errors(self):
        """Firefox's driver has no way to read the console."""
        return self.browser.get_log("browser") if BROWSER == "chromium" else []

    def visit(self, path):
        self.browser.get(Path(path).resolve().as_uri())

    def visit_on_phone(self, path):
        """In a frame, as no window gets so narrow."""
        self.visit(self.write("phone.html", f'<iframe src="{path}" width="390" height="664">'))
        self.browser.switch_to.frame(0)

    def wait_until(self, condition):
        return WebDriverWait(self.browser, 120, 0.05).until(lambda _: condition())

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)",
            selector)

    def box(self, selector):
        return self.browser.execute_script(
            "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()",
            selector)

    def set_target(self, text):
        self.find("target").send_keys(Keys.BACKSPACE * 6 + text)

    def find(self, name):
        return self.browser.find_element(By.ID, name)

    def rank(self):
        return int(self.find("rank-value").text)

    def slide_to(self, rank):
        self.find("rank").send_keys(Keys.HOME + Keys.ARROW_RIGHT * (rank - 1))
        self.assertEqual(self.rank(), rank)

    def canvas(self, name):
        return base64.b64decode(self.browser.execute_script(READ_CANVAS, name))

    def assert_shows(self, name, wanted, tolerance=1):
        shown = self.canvas(name)
        self.assertEqual(len(shown), len(wanted))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(shown, wanted)), tolerance)

    def assert_figures(self, row, has_psnr=True):
        self.assertEqual(self.rank(), row["rank"])
        error = row["relative_error"]
        self.assertEqual(self.find("relative").text,
                         f"{100 * error:.3g}%" if error < 0.01 else f"{error:.2%}")
        self.assertEqual(self.find("energy").text, f"{row['energy']:.2%}")
        self.assertEqual(self.find("storage").text, f"{row['storage_ratio']:.1%}")
        self.assertEqual(float(self.find("frobenius").text), float(f"{row['frobenius_error']:.5g}"))
        if has_psnr:
            self.assertEqual(self.find("psnr").text,
                             "exact" if row["psnr"] is None else f"{row['psnr']:.2f} dB")
