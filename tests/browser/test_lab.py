"""The lab page against the pictures and figures of the command that wrote it."""
import unittest
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

import browsers
from lab_case import BROWSER, LabCase, as_rgba
from support import ROOT, picture_from, scene

COFFEE = ROOT / "samples/coffee.png"


class WrittenLab(LabCase):
    def open_lab(self, source, *options):
        report = self.report("analyze", source, *options, "-f", "-o", "lab")
        self.visit("lab/index.html")
        return report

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
        self.wait_until(lambda: self.rank() == 32)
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

    def test_a_target_of_zero_is_the_exact_rank_and_enter_jumps_there(self):
        self.open_lab(ROOT / "samples/greek-key.png")
        self.set_target("0" + Keys.ENTER)
        self.assertEqual((self.rank(), self.find("relative").text), (7, "0%"))
        self.assertIn("exact from k = 7", self.find("spectrum").text)

    def test_play_stops_at_the_last_layer_that_holds_anything(self):
        self.open_lab(ROOT / "samples/greek-key.png")
        self.slide_to(5)
        self.find("play").click()
        self.wait_until(lambda: self.find("play").text == "Play")
        self.assertEqual(self.rank(), 7)

    def test_every_rank_that_the_notice_names_can_be_had(self):
        self.open_lab(COFFEE, "--rank", 1)
        self.set_target("5" + Keys.ENTER)
        self.assertEqual(self.find("sum-title").text, "First 119 layers")
        self.assertFalse(self.find("beyond").is_displayed())
        self.assertIn("up to rank 220 of 400", self.find("limits").text)
        self.find("rank").send_keys(Keys.END + Keys.ARROW_RIGHT * 3 + Keys.ARROW_LEFT)
        self.assertEqual(self.rank(), 222)
        self.assertIn("stop at rank 220. For a page with rank 222, run svdimg analyze with "
                      "--rank 222", self.find("beyond").text)
        (row,) = self.open_lab(COFFEE, "--rank", 222)["table"]
        self.find("rank").send_keys(Keys.END)
        self.assert_figures(row)
        self.assertFalse(self.find("beyond").is_displayed())
        self.assertLess(Path("lab/index.html").stat().st_size, 5e6)

    def test_a_small_matrix_is_written_out(self):
        self.open_lab(self.write("m.csv", "3,0\n4,5\n"))
        self.slide_to(1)
        self.assertEqual(self.texts("#values li"), ["σ1 = 6.7082", "σ2 = 2.2361"])
        self.assertEqual(self.find("sigma").text, "6.7082")
        for name, entries in {"original": "3 0 4 5", "sum": "1.5 1.5 4.5 4.5",
                              "left": "0.3162 0.9487", "right": "0.7071 0.7071"}.items():
            self.assertEqual(self.find(f"{name}-entries").text.split(), entries.split())
        self.find("residual").click()
        self.assertEqual(self.texts("#detail-entries *"), ["1.5", "−1.5", "−0.5", "0.5"])
        self.find("more").click()
        self.assertEqual(self.texts("#sum-entries *"), ["3", "0", "4", "5"])

    def test_the_vectors_lie_along_the_layer(self):
        self.open_lab(self.write("a.png", picture_from(
            20, 12, 1, lambda x, y, _: 200 * (x >= 15) * (y < 3))))
        layer = self.box("#detail")
        across, down = self.box("#right-vector .gold"), self.box("#left-vector .gold")
        self.assertAlmostEqual(across["right"], layer["right"], delta=1)
        self.assertAlmostEqual(down["bottom"], layer["bottom"], delta=1)
        filled = self.browser.execute_script("""
            const along = (id, length) => Array.from({length}, (_, i) => Number(
                document.querySelector(`#${id} .gold`).isPointInFill({x: i + 0.5, y: -0.5})));
            return [along("right-vector", 20), along("left-vector", 12)];""")
        self.assertEqual(filled, [[0] * 15 + [1] * 5, [1] * 3 + [0] * 9])

    def test_it_says_which_figures_cover_all_channels(self):
        report = self.open_lab(self.write("a.png"), "--rank", 3)
        self.slide_to(3)
        self.find("channels").find_elements(By.TAG_NAME, "label")[2].click()
        self.assertEqual(self.find("sigma").text, f"{report['singular_values'][2][2]:.5g}")
        self.assertIn("all channels together: under 10%", self.find("spectrum").text)
        self.assertEqual(self.find("relative-note").text, "red {:.1%}, green {:.1%}, blue {:.1%}"
                         .format(*report["table"][0]["channel_errors"]))

    def test_after_back_the_controls_agree_with_the_pictures(self):
        self.open_lab(self.write("a.png"))
        self.slide_to(9)
        self.set_target("3")
        self.find("residual").click()
        self.find("channels").find_elements(By.TAG_NAME, "label")[2].click()
        # A page that listens for this is not kept alive behind the next.
        self.browser.execute_script("addEventListener('unload', () => {})")
        self.visit(self.write("other.html", "<p>Elsewhere"))
        self.browser.back()
        self.assertEqual(int(self.find("rank").get_property("value")), self.rank())
        self.assertIn(f"under {self.find('target').get_property('value')}%", self.find("jump").text)
        self.assertEqual(self.find("residual").is_selected(),
                         self.find("residual-title").is_displayed())
        self.assertEqual(self.find("blue").is_selected(), " of blue" in self.texts(".of-channel"))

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

    def test_it_fits_a_phone(self):
        self.succeed("analyze", self.write("a" * 40 + ".png"), "--error", "2%", "-o", "lab")
        self.visit_on_phone("lab/index.html")
        self.assertLessEqual(
            self.browser.execute_script("return document.documentElement.scrollWidth"), 390)
        for shown in "#rank-error", "#sum", "#detail":
            self.assertLess(self.box(shown)["bottom"], 664)
        for control in "#play", "#fewer", "#rank", "#target", "#jump", "#red + *", ".switch":
            box = self.box(control)
            self.assertGreaterEqual(min(box["width"], box["height"]), 44, control)
        plot, label = self.box("#spectrum"), self.box("#spectrum .target-label")
        self.assertTrue(plot["left"] - 3 <= label["left"] < label["right"] <= plot["right"])
        for control in self.browser.find_elements(By.CSS_SELECTOR, "input, button"):
            self.assertTrue(control.accessible_name)

    @unittest.skipUnless(BROWSER == "chromium", "only Chromium emulates media")
    def test_it_follows_the_medium(self):
        self.open_lab(self.write("a.png"))
        self.addCleanup(browsers.emulate, self.browser)
        body, switch = self.browser.find_element(By.TAG_NAME, "body"), self.find("residual")
        light = body.value_of_css_property("background-color")
        browsers.emulate(self.browser, prefers_color_scheme="dark")
        self.assertNotEqual(body.value_of_css_property("background-color"), light)
        browsers.emulate(self.browser, forced_colors="active")
        self.assertEqual(switch.value_of_css_property("appearance"), "auto")
        chosen, other = (span.value_of_css_property("background-color") for span in
                         self.browser.find_elements(By.CSS_SELECTOR, "#channels span")[:2])
        self.assertNotEqual(chosen, other)
        # Paper is narrower than the screen, and no script runs in between.
        browsers.emulate(self.browser, "print")
        self.browser.execute_script("document.body.style.width = '400px'")
        for name in "#spectrum", "#errors":
            self.assertLessEqual(self.box(f"{name} g")["right"], self.box(name)["right"])
