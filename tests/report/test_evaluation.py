from datetime import date

import numpy as np
import pytest

from forecaster.rain.classes import EVENT_MM
from forecaster.rain.history import places_of
from forecaster.report.documents.evaluation import compare, write_evaluation
from forecaster.verification.scorecard import Evaluation, Hindcasts, score
from tests.report.pdfs import sheets_of, text_of
from tests.weather import DISTRICTS


def evaluation_of(first_date, days, *, scale=10.0):
    """A model that makes half of climatology's error, so that its skill is 0.75."""
    dates, places = np.datetime64(first_date) + np.arange(days), places_of(DISTRICTS)
    observed_mm = np.float32(np.random.default_rng(0).gamma(0.3, 1, (days, 33)) * scale)
    observed_mm[:, 5] *= 3
    hindcasts = [
        Hindcasts(
            model, "v1", lead, mm < 0, mm, mm, mm, {k: mm / (mm + EVENT_MM[k]) for k in EVENT_MM}
        )
        for lead in (1, 2)
        for model, mm in (
            ("dwrpm-regional", (observed_mm + 3) / 2),
            ("climatology", np.full_like(observed_mm, 3)),
        )
    ]
    cards = score(hindcasts, observed_mm, dates, places)
    return Evaluation("district", 1, False, True, dates, places, observed_mm, cards, {})


def test_the_papers_figure_is_may_to_november_of_the_last_whole_year():
    comparison = compare(evaluation_of(date(2015, 1, 1), 900))
    assert (comparison.first_date, comparison.last_date) == (date(2016, 5, 1), date(2016, 11, 30))
    assert (comparison.place, len(comparison.panels)) == (places_of(DISTRICTS)[5], 2)


def test_the_evaluation_is_written_as_a_page_and_a_pdf(tmp_path, caplog):
    path = write_evaluation(evaluation_of(date(2017, 1, 1), 365), tmp_path / "out", tmp_path / "no")
    assert "Rain-only DWRPM has a skill of 0.75" in text_of(
        path.with_suffix(".html").read_text("utf-8")
    )
    assert all("SIMULATED · HINDCASTS" in sheet for sheet in sheets_of(path.read_bytes()))
    assert not caplog.records


@pytest.mark.parametrize(
    ("scale", "expected"), [(0, "1 Jan to 1 Jan"), (np.nan, "nothing in these")]
)
def test_one_dry_or_unread_day_still_makes_a_page(tmp_path, scale, expected):
    path = write_evaluation(
        evaluation_of(date(2017, 1, 1), 1, scale=scale), tmp_path, tmp_path / "no"
    )
    assert expected in text_of(path.with_suffix(".html").read_text("utf-8"))
