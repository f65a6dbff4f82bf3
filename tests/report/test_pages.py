import csv
import io
import re
from dataclasses import replace
from importlib.resources import files

import pytest

from forecaster.errors import ForecasterError
from forecaster.rain.days import DAY
from forecaster.rain.sources import Source
from forecaster.report.documents.marked_parts import for_paper
from forecaster.report.documents.pages import AREA_TEMPLATES, Templates, daily_pages
from forecaster.report.documents.spreadsheet import forecast_csv
from forecaster.report.figures.day_maps import DayMaps
from forecaster.report.summaries.assembly import assemble_report
from tests.report.desk import EVERY_AREA, ISSUE_DATE, store_districts, store_gauges, store_issue
from tests.report.pdfs import sheets_of, text_of
from tests.weather import store_weather

YESTERDAY = ISSUE_DATE - DAY
RELEASED_COLUMNS = (
    "district,issue_date,target_date,lead_days,intensity,forecast_mm,median_mm,low_mm,high_mm,"
    "p_rainy,p_moderate,p_heavy,is_climatological,in_training,window_begins_at,window_ends_at,kind,"
    "revision,data,model,model_version,newest_reading_date,newest_reading_mm,newest_reading_source,"
    "season_mm,season_normal_mm,season_missing_days,season_departure_percent,season_class,"
)
MARKUP = "<i>Rain & {{ 7 * 7 }}"


@pytest.fixture
def report(db):
    store_districts(db, YESTERDAY, [4] * 10)
    return assemble_report(db, store_issue(db), office="")


def page_of(home, report, name="Kota"):
    """An area's, or with no name the state's."""
    templates, place = Templates(home.templates), name and report.district(name)
    template = AREA_TEMPLATES[place.area.kind] if place else "state.html"
    return templates.page(template, name, report=report, place=place, maps=DayMaps(report))


def words_of(db, home, issue):
    report = assemble_report(db, issue, office="")
    return [text_of(page_of(home, report, name).html) for name in ("Kota", "")]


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
    assert "gives no such chance" in state
    assert "Published DWRPM" not in kota


def test_districts_at_risk_come_first_in_the_states_table(db, home):
    store_districts(db, YESTERDAY, [4] * 3)
    issue = store_issue(db, says=lambda name, _: {"Tonk": 90.0, "Pali": 30.0}.get(name, 0.0))
    table = words_of(db, home, issue)[1].split("All 33 districts")[1]
    assert (
        table.index("Tonk") < table.index("Pali") < table.index("The others") < table.index("Ajmer")
    )


@pytest.mark.parametrize("slug", ["bhilwara", "kotputli-behror", "sawai-madhopur", "rajasthan"])
def test_the_fullest_report_fits_its_labelled_sheets(fullest, printer, caplog, slug):
    pdf = printer.submit(for_paper(fullest[slug])).result()
    sheets = sheets_of(pdf)
    assert len(sheets) == (5 if slug == "rajasthan" else 2)
    assert all("HINDCAST" in each for each in sheets)
    assert "trained on this date" in sheets[0]
    assert "rain has already fallen" in sheets[0]
    assert "ECMWF does not accept any liability" in sheets[-1]
    assert len(pdf) < 170_000
    assert not caplog.records, "a glyph is missing or a style is not understood"


def test_the_state_bolds_a_district_only_if_its_own_page_says_it_beat_climatology(db, home):
    store_districts(db, YESTERDAY, [10] * 40)
    # Climatology is 4 mm out, Kota 2% less and Pali 5% less.
    says = {"says": lambda name, _: {"Kota": 6.08, "Pali": 6.2}.get(name, 6.0)}
    report = assemble_report(db, store_issue(db, hindcast_days=35, **says), office="")
    state, kota, pali = (page_of(home, report, name).html for name in ("", "Kota", "Pali"))
    assert re.findall(r'>(\w+)</a></td><td>30</td><td class="strong">', state) == ["Pali"]
    assert "has done no better than climatology" in kota
    assert "has beaten climatology" in pali


def test_a_catchment_gives_its_rain_as_volume(db, home):
    store_weather(db, ISSUE_DATE - 40 * DAY, YESTERDAY)
    report = assemble_report(db, store_issue(db, areas=EVERY_AREA), office="")
    words = text_of(page_of(home, report, "Kota Barrage").html)
    # 20 mm on 27,080 km2 is 542 million m3.
    assert "Friday 24 July 20 540" in words
    assert "All 5 days 100 2,700" in words


def test_the_released_values_and_palette_still_serve_an_override(home, report):
    palette = (files("forecaster.templates") / "palette.html").read_text("utf-8")
    override(home, "palette.html", re.sub(r'"(possible-\d|background)": "#\w+",', "", palette))
    override(
        home,
        "district.html",
        "{% set today, outlook = place.forecasts %}{{ place.district.hindi_name }} "
        "{{ place.district.slug }} {{ place.today.intensity.label }} "
        "{{ place.outlook.forecast_mm }} "
        "{{ place.newest.rain_mm }} {{ place.totals[0].rain_mm }} {{ place.downpour_mm }} "
        "{{ report.district('Pali').is_at_risk }} {{ report.regions[-1].today_mm }} "
        "{{ report.at_risk | length }} {{ place.hindi_line[:4] }} {{ place.freshness[:10] }}",
    )
    assert (
        page_of(home, report).html
        == "कोटा kota light 20.0 4.0 12.0 None True 20.0 33 कोटा The newest"
    )


def test_simulated_readings_mark_every_page_and_row(db, home):
    store_districts(db, YESTERDAY, [4] * 3, source=Source.SIMULATED)
    report = assemble_report(db, store_issue(db), office="")
    assert all(
        "SIMULATED." in text_of(page.html)
        for page in daily_pages(report, Templates(home.templates))
    )
    assert forecast_csv(report).count(",SIMULATED,") == 33 * 5


def test_users_text_stays_text(db, home, printer):
    store_districts(db, YESTERDAY, [4] * 3)
    store_gauges(db, [(MARKUP, "Kota", YESTERDAY, 9)])
    report = assemble_report(db, store_issue(db, notices=(MARKUP,)), office=MARKUP)
    kota, state = (page_of(home, report, name) for name in ("Kota", ""))
    assert "<i>Rain" not in kota.html + state.html
    assert sheets_of(printer.submit(kota).result())[0].count(MARKUP) == 2
    named = replace(report, issue=replace(report.issue, official_model="=1+1"))
    assert next(csv.DictReader(io.StringIO(forecast_csv(named))))["model"] == "'=1+1"


def test_the_csv_has_the_days_numbers_and_leaves_missing_ones_empty(report):
    rows = list(csv.DictReader(io.StringIO(forecast_csv(report))))
    assert len(rows) == 33 * 5
    assert ",".join(rows[0]).startswith(RELEASED_COLUMNS)
    assert rows[1].items() >= {
        ("district", "Ajmer"),
        ("window_begins_at", "2026-07-24T08:30:00+05:30"),
        ("forecast_mm", "20.0"),
        ("high_mm", "46.0"),
        ("intensity", "light"),
        ("headline_class", "moderate"),
        ("headline", "moderate rain possible (46%)"),
        ("season_class", ""),
    }


def test_an_office_can_add_a_logo_styles_and_a_section(home, report, printer):
    override(home, "logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    override(home, "masthead.html", '<p><img src="{{ asset("logo.svg") }}"> जल संसाधन Desk</p>')
    override(home, "office.css", "h1 { text-transform: uppercase }")
    override(
        home,
        "district.html",
        '{% extends "default/district.html" %}'
        "{% block sections %}{{ super() }}Call {{ place.district.name }}.{% endblock %}",
    )
    first, second = sheets_of(printer.submit(page_of(home, report)).result())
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
        page_of(home, report)


def test_an_override_is_told_that_a_template_which_it_imports_is_gone(home, report):
    override(home, "masthead.html", '{% import "gone.html" as gone %}')
    with pytest.raises(ForecasterError, match=r"line 1: there is no template gone\.html"):
        page_of(home, report)


def test_rendering_reads_no_file_that_a_template_names(home, report, printer):
    private = home.root / "private.txt"
    private.write_text("not for the report")
    override(home, "masthead.html", f'<link rel="attachment" href="{private.as_uri()}">')
    with pytest.raises(ForecasterError, match="may not load a file or an address"):
        printer.submit(page_of(home, report)).result()


def test_this_mornings_downpour_is_dated_and_shows_on_the_states_map(db, home):
    store_districts(db, YESTERDAY, [0.5] * 5)
    readings = {"Sangod": 90, "Digod": 84, "Itawa": 87}
    store_gauges(db, [(name, "Kota", ISSUE_DATE, mm) for name, mm in readings.items()])
    kota, state = words_of(db, home, store_issue(db, delay_days=0, says=lambda *_: 0.0))
    assert "Heavy rain has already fallen: 87 mm in the 24 hours to 08:30 on 23 Jul." in kota
    assert "already fallen in Kota (87 mm) in the 24 hours to 08:30 on 23 Jul." in state
    assert " 87‡ " in state
    assert "87.0‡" in state


def test_an_unconfirmed_reading_is_shown_as_such_and_makes_no_headline(db, home):
    store_weather(db, ISSUE_DATE - 9 * DAY, YESTERDAY)
    readings = {"Sangod": 640, "Digod": 0, "Itawa": 1, "Kanwas": 0, "Ladpura": 0}
    store_gauges(db, [(name, "Kota", YESTERDAY, mm) for name, mm in readings.items()])
    for words in words_of(db, home, store_issue(db, says=lambda *_: 0.0)):
        assert "Unconfirmed, and left out of every figure: 640 mm, Sangod (Kota), 22 Jul." in words
        assert words.count("Sangod (Kota)") == 1
        assert "640.0" not in words
