"""How soon the lab that stands alone has a 12 MP photo ready to explore, in each browser."""
import os
import sys
from pathlib import Path

from PIL import Image

from measure import photos, print_table

PAGE = Path(os.environ.get("SVDIMG_LAB", ""))

# From the choice of the file, or a click, until the work ends; and the longest freeze meanwhile.
WATCH = """
    const work = document.getElementById("work");
    window.timed = new Promise((resolve) => {
        let start, tick = performance.now(), freeze = 0;
        const look = () => {
            if (start) freeze = Math.max(freeze, performance.now() - tick);
            tick = performance.now();
        };
        const timer = setInterval(look, 10);
        new MutationObserver((_, observer) => {
            start ??= performance.now();
            if (!work.hidden) return;
            look();
            observer.disconnect();
            clearInterval(timer);
            resolve([tick - start, freeze, document.getElementById("trouble").hidden]);
        }).observe(work, { attributes: true });
    });
"""
AWAIT_START = """
    const wait = () => document.getElementById("work").hidden ? arguments[0]() : setTimeout(wait);
    wait();
"""


def timed(browser, act):
    browser.execute_script(WATCH)
    act()
    *milliseconds, succeeded = browser.execute_async_script("window.timed.then(arguments[0])")
    if not succeeded:
        sys.exit(browser.find_element("id", "message").text)
    return milliseconds


def one_run(browser):
    browser.get(PAGE.as_uri())
    browser.execute_async_script(AWAIT_START)
    ready, freeze = timed(browser, lambda: browser.find_element("id", "file").send_keys(
        os.path.abspath("photo.jpg")))
    saves = [timed(browser, browser.find_element("id", button).click)[0]
             for button in ("save-at-rank", "save-default")]
    return ready, freeze, *saves


def rows(options):
    sys.path.append(str(Path(__file__).parents[1] / "browser"))
    import browsers
    name, pixels = max(photos(options.pictures), key=lambda photo: photo[1].size)
    size = (4032, 3024) if pixels.shape[1] >= pixels.shape[0] else (3024, 4032)
    Image.fromarray(pixels).resize(size).save("photo.jpg", quality=92)
    for kind in browsers.STARTERS:
        browser = browsers.shared(kind)
        best = map(min, zip(*(one_run(browser) for _ in range(options.runs))))
        version = browser.capabilities["browserVersion"]
        yield name, f"{kind} {version}", *(f"{time:,.0f} ms" for time in best)


def report(options):
    if not PAGE.is_file():
        print("\nTo time the lab too, run `make deps web test-browser FOR='web browser'` first.")
        return
    print_table("The lab: 12 MP ready to explore",
                "The largest picture, as a JPEG of 4032 × 3024, given to a page that has just "
                "opened. The last two save a `.svdz` file of the full size.",
                ["Picture", "Browser", "Ready", "Longest freeze", "At its rank", "By default"],
                rows(options))
