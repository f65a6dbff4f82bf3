"""The fullest pages in real Chromium, at the sizes of phones."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tests.report.browser import open_browser, show

PAGES = ("rajasthan", "sawai-madhopur", "udaipur-division", "mahi-bajaj-sagar-catchment")
# Width, and zoom.
SCREENS = ((320, 1), (412, 1), (360, 2), (1280, 2), (1280, 1))

# Every line of text that shows, with its box. What a scrolling table hides is left out.
LINES = """
const lines = [], range = document.createRange();
const texts = document.createTreeWalker(document.querySelector("body"), NodeFilter.SHOW_TEXT);
for (let text, id = 0; text = texts.nextNode(); id++) {
    if (!text.data.trim()) continue;
    range.selectNodeContents(text);
    const parent = text.parentElement, size = parseFloat(getComputedStyle(parent).fontSize);
    const frame = parent.closest(".scroll")?.getBoundingClientRect();
    for (const box of range.getClientRects()) {
        if (box.width < 1 || (frame && box.right > frame.right)) continue;
        const middle = (box.top + box.bottom) / 2;
        lines.push({
            id, text: text.data, size, isOnMap: !!parent.closest(".map"),
            box: [box.left + 0.5, middle - 0.4 * size, box.right - 0.5, middle + 0.4 * size],
        });
    }
}
return JSON.stringify(lines);
"""


@pytest.fixture(scope="module")
def chrome():
    with open_browser() as chrome:
        yield chrome


@pytest.fixture(scope="module")
def folder(fullest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, page in fullest.items():
        (folder / f"{name}.html").write_text(page.html, encoding="utf-8")
    return folder


def overprinted(lines):
    boxes = np.array([each["box"] for each in lines])
    begins_before_end = (boxes[:, None, :2] < boxes[None, :, 2:]).all(axis=2)
    pairs = np.argwhere(np.triu(begins_before_end & begins_before_end.T, 1))
    return [
        (lines[a]["text"], lines[b]["text"]) for a, b in pairs if lines[a]["id"] != lines[b]["id"]
    ]


@pytest.mark.parametrize("name", PAGES)
def test_no_page_slides_sideways_overprints_or_has_tiny_lettering(chrome, folder, name):
    for width, zoom in SCREENS:
        show(chrome, folder / f"{name}.html", width=width, zoom=zoom)
        lines, edge = json.loads(chrome.execute_script(LINES)), width // zoom
        assert chrome.execute_script("return document.documentElement.scrollWidth") <= edge
        assert not [each["text"] for each in lines if each["box"][0] < 0 or each["box"][2] > edge]
        assert not overprinted(lines), (width, zoom)
        assert min(each["size"] for each in lines) * zoom >= 11, (width, zoom)


def test_the_headline_and_the_chance_of_heavy_rain_in_places_are_on_the_first_screen(
    chrome, folder
):
    show(chrome, folder / "sawai-madhopur.html", width=320, height=568)
    lead = chrome.find_element(By.CLASS_NAME, "lead")
    assert "in places" in lead.text
    assert lead.rect["y"] + lead.rect["height"] < 568


@pytest.mark.parametrize("theme", ["dark", "forced"])
def test_map_labels_stay_dark_on_a_light_map_in_a_dark_theme(chrome, folder, theme):
    show(chrome, folder / "mahi-bajaj-sagar-catchment.html", width=360, theme=theme)
    label = chrome.find_element(By.XPATH, "//*[contains(@class, 'label')][. = 'Dungarpur']")
    darkest, lightest = Image.open(io.BytesIO(label.screenshot_as_png)).convert("L").getextrema()
    assert (darkest < 80, lightest > 200) == (True, True)


def test_a_tap_on_the_map_opens_the_district(chrome, folder):
    show(chrome, folder / "rajasthan.html", width=360)
    label = chrome.find_element(By.XPATH, "//*[contains(@class, 'when-small')][. = 'Jaisalmer']")
    chrome.execute_script("arguments[0].scrollIntoView({block: 'center'})", label)
    ActionChains(chrome, duration=0).click(label).perform()
    assert chrome.current_url.endswith("/jaisalmer.html")


def test_the_district_table_shows_its_risks_keeps_its_headings_and_is_easy_to_tap(chrome, folder):
    show(chrome, folder / "rajasthan.html", width=320)
    table = chrome.find_element(By.CSS_SELECTOR, "#districts .areas")
    row = table.find_elements(By.CSS_SELECTOR, "tbody tr")[20]
    chrome.execute_script("arguments[0].scrollIntoView({block: 'center'})", row)
    head = table.find_element(By.TAG_NAME, "thead")
    assert chrome.execute_script("return arguments[0].getBoundingClientRect().top", head) == 0
    cells = row.find_elements(By.CSS_SELECTOR, ".headline, .odds, .later")
    assert [each.rect["width"] > 30 and each.rect["x"] < 290 for each in cells] == [True] * 9
    assert row.find_element(By.TAG_NAME, "a").rect["height"] >= 44


def test_downloads_carry_their_date(chrome, folder):
    show(chrome, folder / "sawai-madhopur.html", width=360)
    links = chrome.find_elements(By.CSS_SELECTOR, "nav a[download]")
    names = [each.get_attribute("download") for each in links]
    assert names == ["sawai-madhopur-2026-07-23.pdf", "sawai-madhopur-2026-07-23.csv"]
