"""Starts headless Chromium or Firefox, with their own networking off. The programs are found on
PATH, or named by $CHROMIUM, $CHROMEDRIVER, $FIREFOX and $GECKODRIVER."""
import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.firefox.service import Service as FirefoxService

CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--hide-scrollbars"]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True, "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False, "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False}


def find(program, *other_names):
    for name in os.environ.get(program.upper(), program), *other_names:
        if path := shutil.which(name):
            return path
    raise SystemExit(f"{program} is missing; docs/web.md says where to get it")


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium")
    # Chromium will not start as root with its sandbox on.
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.add_experimental_option("prefs", {"download.default_directory": downloads})
    return webdriver.Chrome(service=ChromiumService(find("chromedriver")), options=options)


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = find("firefox", "firefox-esr")
    options.add_argument("--headless")
    for name, value in {**FIREFOX_PREFERENCES, "browser.download.dir": downloads}.items():
        options.set_preference(name, value)
    service = FirefoxService(find("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


STARTERS = {"chromium": start_chromium, "firefox": start_firefox}


@functools.cache
def shared(name):
    """One browser of each kind for the whole run. What it saves goes to its `downloads`."""
    downloads = tempfile.mkdtemp(prefix="svdimg-downloads-")
    atexit.register(shutil.rmtree, downloads)
    browser = STARTERS[name](downloads)
    atexit.register(browser.quit)
    browser.set_window_size(1280, 1200)
    browser.downloads = Path(downloads)
    return browser


def emulate(chromium, media="", **features):
    """Media features, such as forced_colors="active". With none, all is as usual again."""
    chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": [
        {"name": name.replace("_", "-"), "value": value} for name, value in features.items()]})
