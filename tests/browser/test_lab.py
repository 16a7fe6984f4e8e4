"""The lab page against the pictures and figures of the command that wrote it."""
import base64
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import chromium
from support import ROOT, CommandTest, picture_from, scene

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


class LabTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = chromium.start()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open_lab(self, source, *options):
        report = self.report("analyze", source, *options, "-f", "-o", "lab")
        chromium.emulate(self.browser, 1280, 1000)
        self.browser.get(Path("lab/index.html").resolve().as_uri())
        return report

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

    def test_the_slider_gives_the_pictures_and_figures_of_the_command_line(self):
        for picture in scene(), scene(21, 40, channels=1, depth=16):
            report = self.open_lab(self.write("a.png", picture), "--rank", "1,3,9,21")
            self.assert_shows("original", as_rgba(picture), 0.51)
            for row in report["table"][::-1]:
                self.slide_to(row["rank"])
                self.assert_figures(row)
                self.assert_shows("sum", as_rgba(self.read(f"lab/rank-{row['rank']}.png")))

    def test_each_channel_shows_its_panel_of_the_layer_picture(self):
        report = self.open_lab(self.write("a.png"), "--rank", 4)
        self.slide_to(4)
        panels, row = as_rgba(self.read("lab/layer-4.png")), 4 * report["width"]
        labels = self.find("channels").find_elements(By.TAG_NAME, "label")
        self.assertEqual([label.text for label in labels], ["Red", "Green", "Blue"])
        for channel, label in enumerate(labels):
            label.click()
            self.assert_shows("detail", [value for at in range(channel * row, len(panels), 3 * row)
                                         for value in panels[at:at + row]])
        self.assertEqual(self.find("key-high").text, f"+{report['table'][0]['layer_peak']:.3g}")

    def test_the_residual_is_the_original_less_the_sum(self):
        self.open_lab(self.write("a.png", scene(channels=1)))
        self.slide_to(2)
        self.find("residual").click()
        original, total, residual = map(self.canvas, ["original", "sum", "detail"])
        strong = [at for at in range(0, len(total), 4) if abs(original[at] - total[at]) > 2]
        self.assertGreater(len(strong), 100)
        for at in strong:
            self.assertEqual(residual[at] > residual[at + 2], original[at] > total[at])

    def test_a_shrunken_picture_agrees_with_its_shrunken_layers(self):
        picture = picture_from(1531, 12, 1, lambda x, y, _: (x * x * (y + 3) + 31 * y) % 251)
        report = self.open_lab(self.write("wide.pgm", picture), "--rank", 12)
        self.assertIn("shrunken factors, 1024 pixels wide and 8 high", self.find("limits").text)
        self.slide_to(12)
        self.assert_figures(report["table"][0])
        self.assert_shows("sum", self.canvas("original"))
        self.find("residual").click()
        self.assertLess(max(self.canvas("detail")[::4]), 20)

    def test_a_table_is_drawn_to_its_range(self):
        report = self.open_lab(ROOT / "tests/data/disc-and-stripes.csv", "--rank", 2)
        self.assert_figures(report["table"][0], has_psnr=False)
        self.assert_shows("sum", as_rgba(self.read("lab/rank-2.png")))
        greys = self.canvas("original")[::4]
        self.assertEqual((min(greys), max(greys)), (0, 255))

    def test_transparent_parts_stay_transparent(self):
        picture = picture_from(20, 10, 4, lambda x, y, c: 255 * (x > 5) if c == 3 else 9 * x + y)
        self.open_lab(self.write("a.png", picture))
        for name in "original", "sum":
            self.assertEqual(list(self.canvas(name)[3::4]), picture.samples[3::4])

    def test_keys_clicks_and_play_set_the_rank(self):
        self.open_lab(self.write("a.png"))
        start = self.rank()
        ActionChains(self.browser).send_keys(Keys.ARROW_RIGHT * 3 + Keys.ARROW_LEFT).perform()
        self.assertEqual(self.rank(), start + 2)
        for chart, rank in ("spectrum", 20), ("errors", 10):
            tick = self.find(chart).find_element(
                By.XPATH, f".//*[@text-anchor='middle' and text()='{rank}']")
            ActionChains(self.browser).move_to_element(tick).click().perform()
            self.assertEqual(self.rank(), rank)
        ActionChains(self.browser).click(self.find("rank")).perform()
        self.assertIn(self.rank(), (16, 17))
        self.slide_to(29)
        self.find("play").click()
        WebDriverWait(self.browser, 20, 0.1).until(lambda _: self.rank() == 32)
        self.assertEqual(self.find("play").text, "Play")

    def test_the_target_finds_the_same_rank_as_the_command_line(self):
        wanted = self.report("analyze", self.write("a.png"), "--error", "2.5%")["smallest_rank"]
        report = self.open_lab("a.png")
        self.assertEqual(self.rank(), report["smallest_rank"]["rank"])
        self.find("target").send_keys(Keys.BACKSPACE * 2)
        self.assertFalse(self.find("jump").is_enabled())
        self.find("target").send_keys("2.5")
        self.find("jump").click()
        self.assertEqual(self.rank(), wanted["rank"])
        self.assertIn("target 2.5%", self.find("errors").text)

    def test_a_rank_past_the_stored_layers_is_said_to_be(self):
        noise = self.write("noise.pgm", scene(140, 140, channels=1, noise=60))
        row = self.report("analyze", noise, "--error", "0.5%")["table"][-1]
        self.assertGreater(row["rank"], 100)
        self.open_lab(noise, "--error", "0.5%", "--rank", 1)
        self.assertFalse(self.find("beyond").is_displayed())
        self.find("jump").click()
        self.assert_figures(row)
        self.assertIn("the pictures stop at rank 100", self.find("beyond").text)
        self.assertEqual(self.find("sum-title").text, "First 100 layers")
        self.assertIn("up to rank 100 of 140", self.find("limits").text)

    def test_degenerate_pictures_show_no_nan(self):
        for width, height, level in (1, 1, 9), (30, 1, 200), (1, 30, 200), (8, 8, 0):
            picture = picture_from(width, height, 3, lambda *_: level)
            report = self.open_lab(self.write("a.png", picture))
            self.assert_figures(report["table"][0])
            self.assert_shows("sum", as_rgba(picture), 0)
            self.assertNotRegex(self.browser.execute_script(
                "return document.querySelector('main').innerHTML"), "NaN|Infinity|undefined")

    def test_a_hostile_name_stays_text(self):
        name = "<img src=x onerror=document.title=1>\"'&amp;<!--<script>{{data}} ü\udcff.png"
        self.open_lab(self.write(name))
        shown = name.replace("\udcff", "\ufffd")
        self.assertEqual(self.browser.find_element(By.TAG_NAME, "h1").text, shown)
        self.assertEqual(self.browser.title, f"{shown} · svdimg lab")
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])
        self.assertIn("32 × 48", self.find("shape").text)

    def test_it_fits_a_phone_and_follows_the_colour_scheme(self):
        self.open_lab(self.write("a" * 200 + ".png"))
        brightness = {}
        for scheme in "light", "dark":
            chromium.emulate(self.browser, 340, 700, scheme)
            self.assertLessEqual(
                self.browser.execute_script("return document.documentElement.scrollWidth"), 340)
            colour = self.browser.execute_script(
                "return getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
            brightness[scheme] = sum(map(int, colour)) / 3
        self.assertGreater(brightness["light"] - brightness["dark"], 200)
        for control in self.browser.find_elements(By.CSS_SELECTOR, "input, button"):
            self.assertTrue(control.accessible_name)
