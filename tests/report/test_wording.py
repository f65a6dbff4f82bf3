from dataclasses import replace
from datetime import date

import pytest

from forecaster.rain.classes import intensity_of
from forecaster.rain.issues import Kind
from forecaster.report import formats
from forecaster.report.summaries import hindi, wording
from forecaster.report.summaries.accuracy import Scores, Window
from forecaster.report.summaries.forecasts import OFFICIAL, Forecast
from forecaster.verification.measures import Errors


def forecast(mm, chances=(None, None, None), day=24):
    spread = (mm, mm / 2, mm * 2) if chances[0] is not None else (None, None, None)
    return Forecast(date(2017, 7, day), 1, intensity_of(mm), mm, *spread, *chances, False, False)


DRY = forecast(0, (0.02, 0, 0))
UNTIL = "in the 24 hours to 08:30 on Monday 24 July"


@pytest.mark.parametrize(
    ("today", "outlook", "expected"),
    [
        (DRY, DRY, f"No rain is expected in Kota {UNTIL}."),
        (
            forecast(0, (0.35, 0.1, 0)),
            DRY,
            f"No rain is expected in Kota {UNTIL}, but there is a 35% chance of a rainy day.",
        ),
        (
            forecast(30, (0.9, 0.7, 0.18)),
            DRY,
            f"Moderate rain is expected in Kota {UNTIL}, with an 18% chance of heavy rain.",
        ),
        (
            forecast(3),
            forecast(70),
            f"Light rain is expected in Kota {UNTIL}; "
            "heavy rain is expected in the 24 hours after.",
        ),
    ],
)
def test_the_district_sentence_names_the_class_and_the_graver_chance(today, outlook, expected):
    assert wording.district_sentence("Kota", today, outlook) == expected


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        ({"Kota": DRY, "Pali": DRY}, f"No rain is expected in Rajasthan {UNTIL}."),
        (
            {"Kota": forecast(70), "Pali": forecast(120), "Tonk": forecast(20), "Baran": DRY},
            "Heavy to very heavy rain is expected in Pali and Kota, and moderate rain in 1 more, "
            f"{UNTIL}.",
        ),
        (
            {"Kota": forecast(20, (0.9, 0.6, 0.2)), "Pali": DRY},
            f"Moderate rain is expected in Kota {UNTIL}; "
            "the chance of heavy rain is highest in Kota, at 20%.",
        ),
        (
            {"Kota": DRY, "Pali": replace(DRY, is_climatological=True)},
            f"No rain is expected in Kota {UNTIL}. There is no real forecast for Pali.",
        ),
    ],
)
def test_the_state_sentence_leads_with_the_gravest(today, expected):
    assert wording.state_sentence(today, today) == expected


def test_a_dry_headline_does_not_hide_a_wet_outlook():
    sentence = wording.state_sentence({"Kota": DRY}, {"Kota": forecast(20, day=25)})
    assert sentence.endswith("; moderate rain is expected in Kota in the 24 hours after.")


def test_climatology_is_never_passed_off_as_a_forecast():
    usual = replace(forecast(20, (0.6, 0.4, 0.1)), is_climatological=True)
    assert "no real forecast" in wording.district_sentence("Kota", usual, usual)
    assert "no real forecast for Rajasthan" in wording.state_sentence({"Kota": usual}, {})
    assert not usual.is_at_risk
    line = hindi.line_to_forward("कोटा", usual, usual, is_simulated=False, is_hindcast=False)
    assert "पूर्वानुमान उपलब्ध नहीं" in line


def test_the_hindi_line_carries_its_window_figures_and_caveats():
    today, outlook = forecast(30, (0.9, 0.7, 0.18)), forecast(0, day=25)
    line = hindi.line_to_forward("कोटा", today, outlook, is_simulated=True, is_hindcast=True)
    for part in (
        *("SIMULATED", "hindcast", "IMD", "कोटा: 23 जुलाई सुबह 8:30 से 24 जुलाई सुबह 8:30 तक मध्यम वर्षा"),
        *("30 मिमी (15–60 मिमी)", "भारी वर्षा की संभावना 18%", "25 जुलाई सुबह 8:30 तक मौसम शुष्क"),
    ):
        assert part in line


@pytest.mark.parametrize(
    ("rmse_mm", "days", "rainy_days", "expected"),
    [
        (8, 30, 9, "has beaten climatology: its RMSE was 20% lower."),
        (12, 30, 9, "has done worse than climatology: its RMSE was 20% higher."),
        (9.9, 30, 9, "has done no better than climatology: its RMSE was about the same."),
        (1, 5, 5, "Only 5 days can be scored so far: too few"),
        (1, 30, 0, "Too little rain to say"),
    ],
)
def test_the_verdict_is_honest(rmse_mm, days, rainy_days, expected):
    errors = {OFFICIAL: Errors(days, rmse_mm, 1, 0), "climatology": Errors(days, 10, 1, 0)}
    windows = tuple(Window(each, min(days, each), rainy_days, errors, None) for each in (7, 30, 90))
    assert expected in wording.verdict(Scores(Kind.ISSUED, windows, {}, False))


def test_no_figure_claims_certainty_or_absurdity():
    assert [formats.chance(each) for each in (0, 0.5, 1, None)] == ["<1%", "50%", ">99%", "–"]
    assert [formats.departure(each) for each in (35900, -20, 0)] == [">+500%", "-20%", "0%"]
    assert formats.score(-0.001) == "0.00"


@pytest.mark.parametrize("mm", [2.44, 15.54, 15.6, 64.44, 64.5, 115.5, 115.6, 204.4, 204.5])
def test_a_rounded_amount_stays_in_its_class(mm):
    assert intensity_of(float(formats.rough_mm(mm))) == intensity_of(mm)
