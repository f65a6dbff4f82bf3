"""Whatever the forecast, the page, the PDF, the mail, the CSV and the Hindi say the same."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forecaster.mail.audience import PlannedMessage
from forecaster.mail.body import forecast_body
from forecaster.model import headlines
from forecaster.model.distribution import BANDS, expected_mm, spread_figures
from forecaster.rain.classes import INTENSITIES, INTENSITY_BY_LABEL, intensity_of
from forecaster.rain.days import DAY, LEAD_DAYS
from forecaster.rain.sources import Source
from forecaster.report import formats
from forecaster.report.documents.marked_parts import for_paper
from forecaster.report.documents.pages import Templates
from forecaster.report.documents.spreadsheet import areas_csv
from forecaster.report.figures.day_maps import DayMaps
from forecaster.report.summaries import hindi, wording
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.observed import Reading
from tests.report.desk import ISSUE_DATE
from tests.report.pdfs import sheets_of, text_of

TEMPLATES = Templates(Path("no overrides"))
# One phone message is read without opening it up to about this length.
MAX_LETTERS = 600


def five_days(seed):
    """Lopsided and many-peaked distributions, read as the models' own are."""
    random = np.random.default_rng(seed)
    decay = random.uniform(-0.9, 0.25, (5, 1)) * np.arange(BANDS)
    weights = random.gamma(random.choice([0.2, 3]), size=(5, BANDS)) * np.exp(decay) + 1e-9
    chances = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    figures = {"forecast_mm": expected_mm(chances)} | spread_figures(
        chances, np.ones(5, np.float32)
    )
    figures = {name: each.round(3 if name[:2] == "p_" else 2) for name, each in figures.items()}
    named = headlines.headline_classes(
        figures, figures["median_mm"], np.array(LEAD_DAYS), np.zeros(5, bool)
    )
    figures["p_local_heavy"] = np.sqrt(figures["p_heavy"]).round(3)
    return tuple(
        Forecast(
            ISSUE_DATE + lead * DAY,
            lead,
            intensity_of(figures["median_mm"][at]),
            **{name: float(values[at]) for name, values in figures.items()},
            is_climatological=False,
            in_training=False,
            headline_class=INTENSITIES[named[at]],
        )
        for at, lead in enumerate(LEAD_DAYS)
    )


SEEDS = st.integers(0, 2**32)
READINGS = st.builds(
    lambda age, mm, source: Reading(ISSUE_DATE - age * DAY, mm, source, age),
    st.integers(0, 3),
    st.sampled_from([0, 12.0, 64.4, 64.5, 205.3]),
    st.sampled_from([Source.FEW_GAUGES, Source.DISTRICT_FIGURES, Source.DISTRICT_TABLE]),
)


@pytest.fixture(scope="module")
def maps(busy_report):
    return DayMaps(busy_report)


def with_kota(report, seed, newest):
    downpour = newest if newest.is_recent_downpour else None
    kota = replace(report.district("Kota"), days=five_days(seed), newest=newest, downpour=downpour)
    areas = tuple(kota if each.area == kota.area else each for each in report.areas)
    return replace(report, areas=areas), kota


def page_of(report, place, maps):
    return TEMPLATES.page("district.html", "", report=report, place=place, maps=maps)


def mail_of(report, places):
    body = forecast_body(report, places, PlannedMessage(None, [each.area for each in places]))
    return TEMPLATES.text("mail/forecast.txt", report=report, places=places, body=body)


@settings(max_examples=400)
@given(SEEDS)
def test_no_day_contradicts_itself(seed):
    for day in five_days(seed):
        words = f"{wording.outcome(day)}. {wording.details(day)}"
        if day.is_dry:
            assert not re.search("mm|expected|possible", words)
            assert day.p_rainy < 0.3
            continue
        assert words.startswith(f"{day.headline_class.label} rain")
        assert day.headline_chance > 0.48 if "expected" in words else day.headline_chance < 0.505
        assert ("mm" in words) == (day.lead_days <= 2)
        if amount := re.search(r"about ([\d.]+) mm \((.*?)\), ([\d.]+)–([\d.]+) mm", words):
            rain_mm, label, low_mm, high_mm = amount.groups()
            assert intensity_of(float(rain_mm)).label == label
            assert INTENSITY_BY_LABEL[label].from_mm <= day.headline_class.from_mm
            assert float(low_mm) <= float(rain_mm) <= float(high_mm)
        assert not re.search(r"\b0 mm", words.replace(".0 mm", ""))


@settings(max_examples=40, deadline=None)
@given(seed=SEEDS, newest=READINGS)
def test_page_mail_csv_and_hindi_agree(busy_report, maps, seed, newest):
    report, kota = with_kota(busy_report, seed, newest)
    page, mail = text_of(page_of(report, kota, maps).html), mail_of(report, [kota])
    subject = wording.subject([kota], is_state=False)
    for text in (page, " ".join(mail.split())):
        assert kota.sentence in text
        assert kota.hindi_line in text
        assert kota.already_fallen in text
    for row in csv.DictReader(io.StringIO(areas_csv(report, [kota]))):
        assert row["headline"] in mail
        title, _, chance = row["headline"].removesuffix(")").partition(" (")
        tile = (
            f"{title.capitalize()}, {chance.partition(' of ')[0]}" if chance else title.capitalize()
        )
        assert tile in page

    # Both languages give the same chances and amounts, in the same order.
    english, in_hindi = (
        re.findall(r"[<>]?[\d.]+(?:%|(?= mm| मिमी))", each)
        for each in (kota.short_text, kota.hindi_line)
    )
    assert english == in_hindi
    assert ("Weaker than usual" in kota.short_text) == ("कम भरोसेमंद" in kota.hindi_line)
    assert max(len(kota.short_text), len(kota.hindi_line)) < MAX_LETTERS
    if kota.downpour:
        amount = formats.rough_mm(newest.rain_mm)
        assert all(f"{amount} mm" in each for each in (subject, kota.already_fallen))
        for text in (subject, kota.already_fallen, kota.short_text, kota.freshness):
            assert ("too few gauges" in text) == (newest.source == Source.FEW_GAUGES)
            assert ("estimated from" in text) == (newest.source == Source.DISTRICT_FIGURES)
        assert ("अनुमानित" in kota.hindi_line) == (newest.source == Source.DISTRICT_FIGURES)


@settings(max_examples=150, deadline=None)
@given(seed=SEEDS, newest=READINGS)
def test_an_area_listed_at_risk_says_so_itself(busy_report, seed, newest):
    report, kota = with_kota(busy_report, seed, newest)
    subject = wording.subject([kota], is_state=False)
    is_listed = any(each.area == kota.area for each in report.at_risk)
    assert is_listed == bool(re.match("Moderate|Heavy|Very heavy|Extremely", kota.sentence))
    if is_listed:
        gravest = max(kota.days, key=lambda day: (day.gravity, -day.lead_days))
        assert wording.class_name(gravest) in subject.lower()
        assert formats.weekday_date(gravest.target_date) in kota.sentence
        assert wording.headline_chance(gravest).removeprefix("about ") in kota.sentence
        assert re.search("मध्यम या अधिक|भारी वर्षा (संभव|का अनुमान)", kota.hindi_line)
        assert f"{gravest.target_date.day} जुलाई सुबह 8:30 तक" in kota.hindi_line


@settings(max_examples=30, deadline=None)
@given(st.lists(SEEDS, min_size=2, max_size=6))
def test_every_chance_beside_a_name_is_that_districts_own(busy_report, seeds):
    pairs = zip(busy_report.districts, seeds, strict=False)
    places = [replace(place, days=five_days(seed)) for place, seed in pairs]
    texts = (wording.subject(places, is_state=True), *wording.state_sentences(places))
    for place in places:
        own = {wording.headline_chance(day).removeprefix("about ") for day in place.days}
        beside = rf"(?:{place.area.name}|{place.area.hindi_name}) \(.*?([<>]?\d+%)"
        assert set(re.findall(beside, " ".join([*texts, hindi.state_text(places)]))) - own <= {
            formats.chance(place.today.p_local_heavy)
        }
    gravest = max(
        day.gravity
        for place in places
        for day in place.days
        if day.is_at_risk or day.lead_days == 1
    )
    assert gravest[1] < 15.6 or intensity_of(gravest[1]).label in texts[0].lower()


@settings(max_examples=4, deadline=None)
@given(seed=SEEDS, newest=READINGS)
def test_the_pdf_opens_with_what_the_page_says(busy_report, maps, printer, seed, newest):
    report, kota = with_kota(busy_report, seed, newest)
    first, _ = sheets_of(printer.submit(for_paper(page_of(report, kota, maps))).result())
    for text in (kota.sentence, kota.already_fallen, formats.chance(kota.today.p_local_heavy)):
        assert re.sub("[ -]", "", text) in re.sub("[ -]", "", first)
