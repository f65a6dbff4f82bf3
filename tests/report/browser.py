"""Real Chromium, showing pages from files as a phone would."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver

QUIET = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
)


@contextmanager
def open_browser():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("chromium and chromium-driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    # Chromium does not start as root with its sandbox on.
    for flag in (*QUIET, *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def show(chrome, path, *, width, height=700, zoom=1, theme="light"):
    """Zooming gives the page fewer, larger pixels. A "forced" theme ignores a page's wishes."""
    screen = {"width": width // zoom, "height": height // zoom, "deviceScaleFactor": zoom}
    chrome.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen | {"mobile": False})
    chrome.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    chrome.execute_cdp_cmd("Emulation.setAutoDarkModeOverride", {"enabled": theme != "light"})
    scheme = {"name": "prefers-color-scheme", "value": "dark" if theme == "dark" else "light"}
    chrome.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    if chrome.current_url != path.as_uri():
        chrome.get(path.as_uri())
    chrome.execute_script("scrollTo(0, 0)")
