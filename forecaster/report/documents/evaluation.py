"""A backtest's scorecards as a page, a PDF and a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import DISTRICTS_33
from forecaster.model.versions import GUIDED, ZERO, Level
from forecaster.rain.calendar import month_of
from forecaster.rain.guidance import credits_for
from forecaster.rain.history import Place
from forecaster.report import formats
from forecaster.report.documents.folders import write_files
from forecaster.report.documents.pages import render_document
from forecaster.report.documents.spreadsheet import csv_text
from forecaster.report.figures.drawing import Axes, Figure, box, line
from forecaster.report.summaries.observed import amounts
from forecaster.verification.measures import ReliabilityBin
from forecaster.verification.score_tables import comparisons, of_model, score_rows
from forecaster.verification.scorecard import REFERENCE_MODEL, Evaluation, Scorecard

# The months of the paper's figure.
FIRST_MONTH, LAST_MONTH = 5, 11
# A share of fewer cases than this is too rough to draw.
MIN_BIN_CASES = 10
# As many of each as fit one sheet.
AREAS_PER_BLOCK = 90
MAX_PANELS = 6
# A span of up to this many days is dated every week.
SHORT_SPAN_DAYS = 70
LEVELS_MM = (2, 10, 50, 100, 200, 400, 800)


@dataclass(frozen=True)
class Comparison:
    """The paper's figure: forecast against observed at one place, a panel for each model."""

    place: Place
    first_date: date
    last_date: date
    panels: Sequence[tuple[Scorecard, Figure]]


def write_evaluation(evaluation: Evaluation, folder: Path, templates_folder: Path) -> Path:
    """Write evaluation.html, evaluation.pdf and scores.csv, and return the path of the PDF."""
    hindcasts = [card.hindcasts for card in evaluation.scorecards]
    weather_models = {each.model for each in hindcasts if each.needs_guidance} - {GUIDED}
    html, pdf = render_document(
        "evaluation.html",
        templates_folder,
        evaluation=evaluation,
        office="",
        is_simulated=evaluation.is_simulated,
        comparison=compare(evaluation),
        comparisons=comparisons(evaluation.scorecards),
        own_cards=_own_cards(evaluation),
        weather_models=weather_models,
        credits=credits_for(weather_models, year=evaluation.last_date.year),
        reliability_chart=reliability_chart,
        of_model=of_model,
        days_name=_days_name,
        AREAS_PER_BLOCK=AREAS_PER_BLOCK,
        REFERENCE_MODEL=REFERENCE_MODEL,
        MIN_BIN_CASES=MIN_BIN_CASES,
    )
    # The index lists a backtest by its page, so that comes last.
    files = {
        "scores.csv": scores_csv(evaluation).encode(),
        "evaluation.pdf": pdf,
        "evaluation.html": html.encode(),
    }
    write_files(folder, files)
    return folder / "evaluation.pdf"


def scores_csv(evaluation: Evaluation) -> str:
    """The backtest's rows of the view backtest_scores."""
    backtest = {
        "first_date": evaluation.first_date,
        "last_date": evaluation.last_date,
        "delay_days": evaluation.delay_days,
    }
    return csv_text(
        [
            {"level": level, **backtest, **row}
            for level, cards in evaluation.all_scorecards.items()
            for row in score_rows(cards)
        ]
    )


def _own_cards(evaluation: Evaluation) -> dict[str, list[Scorecard]]:
    """The first model's, by set of areas. Gauges are in no set."""
    first_set = DISTRICTS_33 if evaluation.level == Level.DISTRICT else ""
    model = evaluation.scorecards[0].hindcasts.model
    by_set = {first_set: evaluation.scorecards, **evaluation.other_sets}
    return {area_set: of_model(cards, model) for area_set, cards in by_set.items()}


def _days_name(model: str) -> str:
    return f"Days with {'guidance' if model == GUIDED else formats.model_name(model)}"


def compare(evaluation: Evaluation) -> Comparison | None:
    """At the shortest lead, where most rain fell; None if nothing was observed."""
    is_read = np.asarray(np.isfinite(evaluation.observed_mm).any(axis=1))
    if not is_read.any():
        return None
    days = _days_to_draw(evaluation, is_read)
    place = int(np.nansum(evaluation.observed_mm[days], axis=0).argmax())
    dates: list[date] = evaluation.dates[days].tolist()
    observed_mm = amounts(evaluation.observed_mm[days, place])
    lead_days = evaluation.scorecards[0].hindcasts.lead_days
    cards = [
        (each, each.hindcasts.forecast_mm[days, place])
        for each in evaluation.scorecards
        if each.hindcasts.lead_days == lead_days and each.hindcasts.model != ZERO
    ]
    cards = [(card, mm) for card, mm in cards if np.isfinite(mm).any()][:MAX_PANELS]
    peak_mm = np.nanmax([evaluation.observed_mm[days, place], *(mm for _, mm in cards)])
    top_mm = max(float(peak_mm), 20)

    def panel(forecast_mm: Sequence[float | None]) -> Figure:
        figure = Figure("Forecast against observed rain", 690, 100)
        axes = Axes(figure, dates[0], len(dates), top_mm, power=0.5)
        axes.shade_missing(dates, observed_mm)
        axes.rule(each for each in LEVELS_MM if top_mm / 40 < each <= top_mm)
        figure.draw("bar", axes.bars(dates, observed_mm, width=0.9))
        figure.draw("thin", axes.curve(dates, forecast_mm))
        for day in dates[::7] if len(dates) <= SHORT_SPAN_DAYS else _month_starts(dates):
            axes.mark_date(day, formats.short_date(day))
        return figure

    panels = [(card, panel(amounts(forecast_mm))) for card, forecast_mm in cards]
    return Comparison(evaluation.places[place], dates[0], dates[-1], panels)


def reliability_chart(bins: Sequence[ReliabilityBin]) -> Figure:
    """How often an event happened against the chance given. Honest chances lie on the diagonal."""
    size = 190
    figure = Figure("How often the event happened against the chance that was given", size, size)
    figure.draw("ahead", [box(0, 0, size, size)])
    figure.draw("normal", [line([(0, size), (size, 0)])])
    for percent in (0, 50, 100):
        figure.write(f"{percent}%", 0, size * (1 - percent / 100), anchor="end", style="level")
        figure.write(f"{percent}%", size * percent / 100, size, style="date")
    points = [
        (size * each.said, size * (1 - each.happened))
        for each in bins
        if each.n >= MIN_BIN_CASES and each.said is not None and each.happened is not None
    ]
    figure.draw("main", [line(points)] if points else [])
    figure.draw("dot", [line([point]) for point in points])
    return figure


def _month_starts(dates: Sequence[date]) -> list[date]:
    return [day for day in dates if day.day == 1 or (day == dates[0] and day.day < 24)]


def _days_to_draw(evaluation: Evaluation, is_read: NDArray[np.bool_]) -> slice:
    """May to November of the last year with the most readings then; failing that, any months."""
    months = month_of(evaluation.dates)
    in_season = (months >= FIRST_MONTH) & (months <= LAST_MONTH)
    if not (in_season & is_read).any():
        in_season[:] = True
    years = evaluation.dates.astype("datetime64[Y]")
    best = max(np.unique(years)[::-1], key=lambda year: is_read[in_season & (years == year)].sum())
    days = np.flatnonzero(in_season & (years == best))
    return slice(days[0], days[-1] + 1)
