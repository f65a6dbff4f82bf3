from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from forecaster.rain.classes import INTENSITY_BY_LABEL, intensity_of
from forecaster.rain.days import DAY
from forecaster.rain.issues import Kind
from forecaster.rain.sources import Source
from forecaster.report import formats
from forecaster.report.summaries import hindi, observed_wording, wording
from forecaster.report.summaries.accuracy import Scores, Window
from forecaster.report.summaries.accuracy_wording import verdict
from forecaster.report.summaries.forecasts import Forecast
from forecaster.report.summaries.news import AreaNews
from forecaster.report.summaries.observed import Reading
from forecaster.report.summaries.past_forecasts import OFFICIAL
from forecaster.verification.measures import Errors
from tests.weather import ATLAS

TODAY = date(2017, 7, 23)
UNTIL = "in the 24 hours to 08:30 on Monday 24 July"
EXPLAINED = ", the usual rain for the date: its RMSE, an average error that stresses big misses, "
YESTERDAYS = Reading(TODAY - DAY, 4, Source.DISTRICT_TABLE, 1)


def day(named, median_mm, chances=(None, None, None), in_places=None):
    spread = (median_mm, median_mm / 2, median_mm * 2) if chances[0] is not None else (None,) * 3
    return Forecast(
        *(TODAY + DAY, 1, intensity_of(median_mm), median_mm, *spread, *chances, False, False),
        INTENSITY_BY_LABEL[named],
        p_local_heavy=in_places,
        guidance_run_at=datetime(2017, 7, 22, 12, tzinfo=UTC),
    )


def news(name, *days, newest=YESTERDAYS, **values):
    days = [*days, *[DRY] * (5 - len(days))]
    dated = (
        replace(each, lead_days=n, target_date=TODAY + n * DAY) for n, each in enumerate(days, 1)
    )
    return AreaNews(area=ATLAS.resolve(name), days=tuple(dated), newest=newest, **values)


DRY = day("no rain", 0, (0.02, 0, 0))
LIGHT = day("light", 5, (0.62, 0.1, 0.01))
MODERATE = day("moderate", 9, (0.7, 0.38, 0.03))
HEAVY = day("heavy", 12, (0.8, 0.43, 0.12), in_places=0.54)


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ([DRY], f"Dry weather is expected in Kota {UNTIL}."),
        (
            [day("no rain", 0, (0.18, 0.02, 0))],
            f"Mainly dry weather is expected in Kota {UNTIL}: an 18% chance of a rainy day.",
        ),
        ([LIGHT], f"Light rain is expected in Kota {UNTIL}: a 62% chance."),
        ([day("light", 3)], f"Light rain is expected in Kota {UNTIL}."),
        (
            [replace(MODERATE, p_local_heavy=0.3)],
            f"Moderate or heavier rain is possible in Kota {UNTIL}: a 38% chance, and a 30% chance "
            "of heavy rain in places.",
        ),
        (
            [HEAVY],
            f"Heavy rain is possible in Kota {UNTIL}: a 12% chance district-wide, and a 54% chance "
            "in places.",
        ),
        (
            [LIGHT, MODERATE, DRY, HEAVY],
            "Heavy rain is possible in Kota in the 24 hours to 08:30 on Thursday 27 July: about a "
            "10% chance district-wide, and about a 50% chance in places. Before that, to 08:30 on "
            "24 Jul: light rain expected (62%). Also: moderate rain possible (38%) in the 24 hours "
            "to 08:30 on Tuesday 25 July.",
        ),
    ],
)
def test_the_headline_names_the_gravest_material_outcome_with_its_chance(days, expected):
    assert " ".join(wording.area_sentences(news("Kota", *days))) == expected


def test_the_state_and_the_subject_rank_by_risk_and_give_each_district_its_own_chance():
    districts = [
        news("Ajmer", LIGHT),
        news("Alwar", MODERATE),
        news("Pali", replace(HEAVY, p_heavy=0.06)),
        news("Sirohi", HEAVY, downpour=Reading(TODAY - DAY, 205.3, Source.COARSE_GRID, 1)),
        news("Tonk", replace(HEAVY, is_climatological=True)),
    ]
    first, _, last = wording.state_sentences(districts)
    assert first == (
        f"Heavy rain is possible in Sirohi (12% chance) and Pali (6%) {UNTIL}; "
        "1 more is at risk that day."
    )
    assert last == "There is no real forecast for Tonk."
    assert wording.subject(districts, is_state=True) == (
        "205 mm fell in Sirohi to 08:30 on 22 Jul. "
        "Heavy rain possible in Sirohi (12% chance) and Pali (6%) to 08:30 on 24 Jul"
    )


def test_the_subject_names_where_heavy_rain_may_fall_only_if_there_is_a_choice():
    places = [news("Kota", replace(LIGHT, p_local_heavy=0.15)), news("Pali", DRY)]
    assert wording.subject(places, is_state=False).endswith("in places in Kota: 15% chance")
    assert wording.subject(places[:1], is_state=False).endswith("in places: 15% chance")


def test_a_dry_day_does_not_hide_a_wet_one_after_it():
    districts = [news("Kota", DRY, MODERATE), news("Pali", DRY)]
    assert wording.state_sentences(districts) == [
        "Moderate or heavier rain is possible in Kota (38% chance) in the 24 hours to 08:30 on "
        "Tuesday 25 July.",
        f"Dry weather is expected in Rajasthan {UNTIL}.",
    ]


def test_a_divisions_average_does_not_hide_its_district_at_risk():
    division = news("Jodhpur division", LIGHT, districts=(news("Sirohi", HEAVY),))
    assert wording.short_text(division).startswith("Heavy rain is possible in Sirohi (12% chance)")
    assert "सिरोही (संभावना 12%) में भारी वर्षा संभव" in hindi.area_text(division)
    assert wording.subject([division], is_state=False).startswith("Heavy rain possible in Sirohi")


def test_climatology_is_never_passed_off_as_a_forecast():
    usual = news("Kota", *[replace(HEAVY, is_climatological=True)] * 5)
    assert not usual.is_at_risk
    assert "no real forecast for Kota" in wording.short_text(usual)
    assert "no real forecast for Rajasthan" in wording.state_sentences([usual])[0]
    assert "पूर्वानुमान उपलब्ध नहीं" in hindi.area_text(usual)


def test_the_texts_to_forward_carry_their_window_figures_and_every_caveat():
    reading = Reading(TODAY - 2 * DAY, 205.3, Source.FEW_GAUGES, 2)
    today = replace(HEAVY, guidance_run_at=None)
    place = news(
        "Kota", today, newest=reading, downpour=reading, is_simulated=True, is_hindcast=True
    )
    for part in (
        *(
            "SIMULATED",
            "hindcast",
            "IMD",
            "23 जुलाई सुबह 8:30 से 24 जुलाई सुबह 8:30 तक",
            "भारी वर्षा संभव",
        ),
        *("(संभावना 12%)", "कहीं-कहीं भारी वर्षा की संभावना 54%", "21 जुलाई सुबह 8:30 तक 205 मिमी"),
        *("बहुत कम वर्षामापी", "सामान्य से कम भरोसेमंद (आँकड़े पुराने, मौसम मॉडल के बिना)"),
    ):
        assert part in hindi.area_text(place)
    for part in ("SIMULATED", "HINDCAST", "205 mm", "Weaker than usual: old readings, no weather"):
        assert part in wording.short_text(place)
    for text in (
        wording.short_text(place),
        observed_wording.already_fallen(place),
        observed_wording.fallen_in([place]),
    ):
        assert "too few gauges for a true average" in text


@pytest.mark.parametrize(
    ("rmse_mm", "days", "rainy_days", "expected"),
    [
        (8, 30, 9, "last 30 days the forecast has beaten climatology was 20% lower."),
        (
            12,
            20,
            9,
            "20 days scored of the last 30 the forecast has done worse than climatology was 20% h",
        ),
        (9.9, 30, 9, "has done no better than climatology was about the same."),
        (1, 5, 5, "Only 5 days can be scored so far: too few"),
        (1, 30, 0, "Too little rain to say"),
    ],
)
def test_the_verdict_is_honest(rmse_mm, days, rainy_days, expected):
    errors = {OFFICIAL: Errors(days, rmse_mm, 1, 0), "climatology": Errors(days, 10, 1, 0)}
    windows = tuple(Window(each, min(days, each), rainy_days, errors, None) for each in (7, 30, 90))
    assert expected in verdict(Scores(Kind.ISSUED, windows, {}, False)).replace(EXPLAINED, " ")


def test_no_figure_claims_certainty_or_absurdity():
    assert [formats.chance(each) for each in (0, 0.5, 1, None)] == ["<1%", "50%", ">99%", "–"]
    assert [formats.departure(each) for each in (35900, -20, 0)] == [">+500%", "-20%", "0%"]
    assert formats.score(-0.001) == "0.00"


@pytest.mark.parametrize("mm", [2.44, 15.54, 15.6, 64.44, 64.5, 115.5, 115.6, 204.4, 204.5])
def test_a_rounded_amount_stays_in_its_class(mm):
    for shown in (formats.rough_mm(mm), formats.map_mm(mm)):
        assert intensity_of(float(shown)) == intensity_of(mm)
