import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.rain.days import DAY
from forecaster.rain.issues import Kind
from forecaster.rain.sources import Source
from forecaster.report.documents.pages import Templates, daily_pages
from forecaster.report.documents.press import open_press
from forecaster.report.documents.spreadsheet import forecast_csv
from forecaster.report.summaries.assembly import assemble_report
from tests.report.desk import ISSUE_DATE, store_districts, store_gauges, store_issue
from tests.report.pdfs import sheets_of, text_of

YESTERDAY = ISSUE_DATE - DAY
MARKUP = "<i>Rain & {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def press():
    with open_press(max_workers=1) as press:
        yield press


@pytest.fixture
def report(db):
    store_districts(db, YESTERDAY, [4] * 10)
    return assemble_report(db, store_issue(db), office="")


def pages_of(home, report):
    return {page.name: page for page in daily_pages(report, Templates(home.templates))}


def words_of(db, home, issue):
    pages = pages_of(home, assemble_report(db, issue, office=""))
    return text_of(pages["kota"].html), text_of(pages["rajasthan"].html)


def override(home, name, content):
    home.templates.mkdir(exist_ok=True)
    (home.templates / name).write_text(content, encoding="utf-8")


def test_a_first_run_says_what_it_cannot_know(db, home):
    store_districts(db, YESTERDAY, [4, 0])
    kota, state = words_of(db, home, store_issue(db))
    assert "08:30 Thu 23 Jul to 08:30 Fri 24 Jul IST" in kota
    assert "0.0 mm from IMD’s provisional 0.25° grid, is 1 day old" in kota
    assert "4.0 mm, 50 days missing" in kota
    assert "Too many days have no reading" in kota
    for words in (kota, state):
        assert "No forecast can be scored yet" in words
        assert "not a warning or an all-clear" in words


@pytest.mark.parametrize("age_days", [9, 900])
def test_stale_readings_are_said_first(db, home, age_days):
    store_districts(db, ISSUE_DATE - age_days * DAY, [4] * 5)
    issue = store_issue(db, delay_days=age_days, is_climatological=True, notices=("Feed is down.",))
    kota, state = words_of(db, home, issue)
    assert "no real forecast for Kota" in kota
    assert "Moderate rain" not in kota
    assert "no real forecast for Rajasthan" in state
    assert "Data health Feed is down." in state


def test_a_model_without_a_distribution_shows_no_chances(db, home):
    store_districts(db, YESTERDAY, [4] * 30)
    kota, state = words_of(db, home, store_issue(db, official_model="dwrpm", hindcast_days=20))
    assert "gives no range or chances" in kota
    assert "gives no chances" in state
    assert "Published DWRPM" not in kota


def test_districts_at_risk_come_first_in_the_states_table(db, home):
    store_districts(db, YESTERDAY, [4] * 3)
    issue = store_issue(db, says=lambda name, _: {"Tonk": 90.0, "Pali": 30.0}.get(name, 0.0))
    table = words_of(db, home, issue)[1].split("All 33 districts")[1]
    assert (
        table.index("Tonk") < table.index("Pali") < table.index("The others") < table.index("Ajmer")
    )


def test_the_fullest_district_report_fits_two_labelled_sheets(db, home, press, caplog):
    rain_mm = np.random.default_rng(0).gamma(0.5, 30, (420, 33))
    rain_mm[-12] = np.nan
    store_districts(db, YESTERDAY - DAY, rain_mm)
    names = [f"Chauth Ka Barwara Irrigation Colony {letter}" for letter in "ABCDEFGH"]
    store_gauges(
        db,
        [
            (name, "Sawai Madhopur", YESTERDAY - (index >= 3) * 5 * DAY, 100.5 + index)
            for index, name in enumerate(names)
        ],
    )
    for days_ago in range(20, 1, -1):
        store_issue(db, ISSUE_DATE - days_ago * DAY)
    issue = store_issue(
        db,
        says=lambda _, day: 62.0 if day == ISSUE_DATE + DAY else 250.0,
        kind=Kind.HINDCAST,
        delay_days=2,
        hindcast_days=92,
        in_training=True,
        intensity="light",
    )
    report = assemble_report(db, issue, office="Flood Control Cell, Water Resources " * 3)
    report = replace(report, is_simulated=True)
    pages = pages_of(home, report)
    for name, count in (("sawai-madhopur", 2), ("rajasthan", 4)):
        pdf = press.submit(pages[name]).result()
        sheets = sheets_of(pdf)
        assert len(sheets) == count
        assert all("SIMULATED" in each and "HINDCAST" in each for each in sheets)
        assert "trained on this date" in sheets[0]
        assert len(pdf) < 150_000
    assert not caplog.records, "a glyph is missing or a style is not understood"


def test_simulated_readings_mark_every_page_and_row(db, home):
    store_districts(db, YESTERDAY, [4] * 3, source=Source.SIMULATED)
    report = assemble_report(db, store_issue(db), office="")
    assert all("SIMULATED." in text_of(page.html) for page in pages_of(home, report).values())
    assert forecast_csv(report).count(",SIMULATED,") == 66


def test_users_text_stays_text(db, home, press):
    store_districts(db, YESTERDAY, [4] * 3)
    store_gauges(db, [(MARKUP, "Kota", YESTERDAY, 9)])
    report = assemble_report(db, store_issue(db, notices=(MARKUP,)), office=MARKUP)
    pages = pages_of(home, report)
    assert not any("<i>Rain" in page.html for page in pages.values())
    assert sheets_of(press.submit(pages["kota"]).result())[0].count(MARKUP) == 2
    named = replace(report, issue=replace(report.issue, official_model="=1+1"))
    assert next(csv.DictReader(io.StringIO(forecast_csv(named))))["model"] == "'=1+1"


def test_the_csv_has_the_days_numbers_and_leaves_missing_ones_empty(report):
    rows = list(csv.DictReader(io.StringIO(forecast_csv(report))))
    assert len(rows) == 66
    assert rows[1].items() >= {
        ("district", "Ajmer"),
        ("window_begins_at", "2026-07-24T08:30:00+05:30"),
        ("forecast_mm", "20.0"),
        ("high_mm", "46.0"),
        ("intensity", "moderate"),
        ("season_class", ""),
    }


def test_an_office_can_add_a_logo_styles_and_a_section(home, report, press):
    override(home, "logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    override(home, "masthead.html", '<p><img src="{{ asset("logo.svg") }}"> जल संसाधन Desk</p>')
    override(home, "office.css", "h1 { text-transform: uppercase }")
    override(
        home,
        "district.html",
        '{% extends "default/district.html" %}'
        "{% block sections %}{{ super() }}Call {{ place.district.name }}.{% endblock %}",
    )
    first, second = sheets_of(press.submit(pages_of(home, report)["kota"]).result())
    assert "Desk" in first
    assert "KOTA" in first
    assert "Call Kota." in second


@pytest.mark.parametrize(
    "content",
    ["\n{% if %}", "\n{{ ofice }}", "\n{{ 1 / 0 }}", '\n{{ asset("../forecaster.toml") }}'],
)
def test_a_faulty_override_is_named_with_its_line(home, report, content):
    home.config_file.touch()
    override(home, "masthead.html", content)
    with pytest.raises(ForecasterError, match=r"masthead\.html, line 2"):
        pages_of(home, report)


def test_rendering_reads_no_file_that_a_template_names(home, report, press):
    private = home.root / "private.txt"
    private.write_text("not for the report")
    override(home, "masthead.html", f'<link rel="attachment" href="{private.as_uri()}">')
    with pytest.raises(ForecasterError, match="may not load a file or an address"):
        press.submit(pages_of(home, report)["kota"]).result()


def test_heavy_rain_that_has_fallen_is_said_beside_a_dry_forecast(db, home):
    store_districts(db, YESTERDAY, [0, 205.3])
    kota, state = words_of(db, home, store_issue(db, says=lambda *_: 0.0))
    assert "24 July. Extremely heavy rain has already fallen. The newest reading, 205.3 mm" in kota
    assert "Heavy rain has already fallen in Ajmer (205 mm), Alwar (205 mm) and 31 other" in state
