"""The forecast message, as its readers get it."""

from dataclasses import replace
from datetime import UTC, datetime
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.config import Config, Mail
from forecaster.daily.issuing import issue_forecast
from forecaster.home import Home
from forecaster.mail.audience import PlannedMessage
from forecaster.mail.mailer import Mailer
from forecaster.mail.message import forecast_message
from forecaster.rain.classes import HEAVY_MM, INTENSITIES, intensity_of
from forecaster.rain.days import DAY
from forecaster.report import formats
from forecaster.report.documents.daily import read_report
from forecaster.report.documents.pages import Templates
from forecaster.report.summaries import wording
from forecaster.store.ledger import Delivery
from forecaster.store.warehouse import open_warehouse
from tests.guidance import even_run, store_runs
from tests.office import Office
from tests.report.desk import store_gauges
from tests.weather import ATLAS, NOW

TODAY = NOW.date()
GAUGES = {"Sangod <b>": 70, "Digod": 31, "Ladpura": 25, "Itawa": 18}
AREAS = ATLAS.on_map("districts-33")


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """A monsoon day with guidance, and heavy rain at one of Kota's gauges."""
    office = Office(Home(tmp_path_factory.mktemp("home")))
    office.store_weather(TODAY - 9 * DAY, TODAY - DAY)
    with open_warehouse(office.home) as db:
        store_gauges(db, [(name, "Kota", TODAY, mm) for name, mm in GAUGES.items()])
        store_runs(db, even_run("ifs", datetime(2026, 7, 31, 18, tzinfo=UTC), [20] * 5))
        issue = issue_forecast(db, office.home, Config(), TODAY, now=NOW)
        report = read_report(db, Config(), issue)
    folder = office.home.reports / str(TODAY)
    folder.mkdir(parents=True)
    for name in ("rajasthan", *(area.slug for area in AREAS)):
        (folder / f"{name}.pdf").write_text(name)
    mailer = Mailer(office.home, Mail(host="h", sender="rain@example.org"), lambda: NOW)
    return mailer, Templates(office.home.templates), report


def message_for(day, *names):
    areas = [ATLAS.resolve(name) for name in names]
    return forecast_message(*day, PlannedMessage(Delivery(TODAY, "", "a@example.org"), areas))


def parts(message):
    return [message.get_body([kind]).get_content() for kind in ("plain", "html")]


def attached(message):
    return [part.get_filename() for part in message.iter_attachments()]


@given(area=st.sampled_from(AREAS))
def test_both_parts_say_what_the_areas_report_says(day, area):
    place, message = day[-1].area(area), message_for(day, area.title)
    text, html = parts(message)
    for body in (text, unescape(html)):
        assert place.sentences[0] in body
        assert place.hindi_line in body
        assert all(wording.outcome(each) in body.lower() for each in place.days)
    assert attached(message) == [f"{area.slug}.pdf", "rajasthan.pdf"]


def test_heavy_rain_at_one_gauge_leads_the_subject_of_those_whom_it_concerns(day):
    for names in (["Kota"], ["Kota division"], []):
        message = message_for(day, *names)
        assert message["Subject"].startswith("70 mm fell at Sangod <b> (Kota) to 08:30 on 1 Aug. ")
        text, html = parts(message)
        assert "Wettest gauges: Sangod <b> (Kota) 70.0 mm on 1 Aug; Digod" in text
        assert "Sangod &lt;b&gt;" in html
    assert "Sangod" not in message_for(day, "Churu").as_string()


@pytest.mark.parametrize(
    "names", [["Jodhpur division"], ["Barmer", "Jaisalmer", "Jalore", "Jodhpur", "Pali", "Sirohi"]]
)
def test_a_commissioner_gets_one_summary_with_a_row_for_each_district(day, names):
    text, html = parts(message_for(day, *names))
    assert html.count("<h2") == 2
    assert all(text.count(f"\n- {name}: ") == 1 for name in ("Barmer", "Pali", "Sirohi"))


def test_a_division_is_named_unless_its_average_hides_a_districts_risk(day):
    mailer, templates, report = day
    division = report.area(ATLAS.resolve("Bikaner division"))
    calm = replace(division.today, headline_class=INTENSITIES[0], intensity=INTENSITIES[0])
    grave = replace(calm, headline_class=intensity_of(HEAVY_MM), p_heavy=0.12)

    def subject_and_text(first_day):
        first, *others = (replace(each, days=(calm,) * 5) for each in division.districts)
        districts = (replace(first, days=(first_day, *first.days[1:])), *others)
        changed = replace(division, days=(calm,) * 5, districts=districts)
        areas = tuple(changed if each is division else each for each in report.areas)
        message = message_for((mailer, templates, replace(report, areas=areas)), "Bikaner division")
        return message["Subject"], parts(message)[0].splitlines()[2]

    assert all("in Bikaner division" in each for each in subject_and_text(calm))
    assert all(
        each.startswith("Heavy rain") and "possible in Bikaner (12% chance)" in each
        for each in subject_and_text(grave)
    )


def test_a_dams_engineer_gets_volumes_and_the_makers_get_their_credit(day):
    text, _ = parts(message_for(day, "Bisalpur"))
    place = day[-1].area(ATLAS.resolve("Bisalpur"))
    volume = place.totals[0].rain_mm * place.area_km2 / 1000
    assert f"({formats.volume(volume)} million m³) fell in the 3 days" in text
    assert all(maker in text for maker in ("ECMWF", "India Meteorological", "OpenStreetMap"))


@pytest.mark.parametrize("names", [[], ["Kota"]])
def test_drought_gets_its_line(day, names):
    dry = (*day[:-1], replace(day[-1], drought="Drought is the news."))
    assert all("Drought is the news." in body for body in parts(message_for(dry, *names)))
