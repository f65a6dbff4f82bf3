"""How the next-day forecasts have fared lately. Issued ones and hindcasts are scored apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import Rain
from forecaster.rain.classes import EVENT_MM, RAINY_MM
from forecaster.rain.days import DAY
from forecaster.rain.issues import ACCURACY_WINDOW_DAYS, Kind
from forecaster.report.summaries.forecasts import OFFICIAL, Past
from forecaster.report.summaries.observed import Amounts
from forecaster.verification import measures
from forecaster.verification.measures import Contingency, Errors
from forecaster.verification.scorecard import REFERENCE_MODEL

TREND_DAYS = max(ACCURACY_WINDOW_DAYS)
TREND_WINDOW_DAYS = 30
MIN_TREND_DAYS = 7
# The days that end on the issue date and that scoring looks at.
SCORED_DAYS = TREND_DAYS + TREND_WINDOW_DAYS - 1
# With less than this, a comparison with climatology is luck.
MIN_JUDGED_DAYS = 14
MIN_RAINY_DAYS = 3


@dataclass(frozen=True)
class Window:
    """Every model on the same cases: those with a reading and a forecast from each."""

    window_days: int
    days: int
    rainy_days: int
    errors: Mapping[str, Errors]
    skill: float | None

    @property
    def can_be_judged(self) -> bool:
        return self.days >= MIN_JUDGED_DAYS and self.rainy_days >= MIN_RAINY_DAYS


@dataclass(frozen=True)
class Scores:
    kind: Kind
    windows: tuple[Window, ...]
    """Shortest first."""
    events: Mapping[float, Contingency]
    """By threshold in mm, over the longest window."""
    in_training: bool


@dataclass(frozen=True)
class Trend:
    """The rolling RMSE on each day, over forecasts of the same kind as that day's."""

    first_date: date
    kinds: tuple[Kind | None, ...]
    rmse_mm: Mapping[str, Amounts]


@dataclass(frozen=True)
class Accuracy:
    scores: tuple[Scores, ...]
    """For each kind that has anything to score, issued first."""
    trend: Trend


@dataclass(frozen=True)
class _Cases:
    """Arrays are (days, places), and `observed_mm` is NaN wherever a model has no forecast."""

    kind: Kind
    forecast_mm: Mapping[str, Rain]
    class_mm: Rain
    in_training: Rain
    observed_mm: Rain

    def days_scored(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.observed_mm).any(axis=1))


def accuracy_of(
    pasts: Sequence[Past], observed_mm: Rain, places: slice, issue_date: date
) -> Accuracy:
    """Pool some districts' errors. Every array covers the SCORED_DAYS up to the issue date."""
    kinds = [_cases(past, observed_mm, places) for past in pasts]
    kinds = [each for each in kinds if each.days_scored()[-TREND_DAYS:].any()]
    first_date = issue_date - (TREND_DAYS - 1) * DAY
    return Accuracy(tuple(map(_scores, kinds)), _trend(kinds, first_date))


def _cases(past: Past, observed_mm: Rain, places: slice) -> _Cases:
    forecast_mm = {
        model: each[:, places]
        for model, each in past.forecast_mm.items()
        if model in (OFFICIAL, REFERENCE_MODEL) or np.isfinite(each[:, places]).any()
    }
    is_shared = np.isfinite(list(forecast_mm.values())).all(axis=0)
    shared_mm = np.where(is_shared, observed_mm[:, places], np.nan)
    return _Cases(
        past.kind, forecast_mm, past.class_mm[:, places], past.in_training[:, places], shared_mm
    )


def _scores(cases: _Cases) -> Scores:
    class_mm, observed_mm = cases.class_mm[-TREND_DAYS:], cases.observed_mm[-TREND_DAYS:]
    return Scores(
        cases.kind,
        tuple(_window(cases, days) for days in ACCURACY_WINDOW_DAYS),
        {mm: measures.contingency(class_mm, observed_mm, mm) for mm in EVENT_MM.values()},
        in_training=bool(cases.in_training[-TREND_DAYS:][np.isfinite(observed_mm)].any()),
    )


def _window(cases: _Cases, days: int) -> Window:
    observed_mm = cases.observed_mm[-days:]
    forecast_mm = {model: each[-days:] for model, each in cases.forecast_mm.items()}
    return Window(
        days,
        int(cases.days_scored()[-days:].sum()),
        int((measures.reached(observed_mm, RAINY_MM) == 1).any(axis=1).sum()),
        {model: measures.pooled_errors(each, observed_mm) for model, each in forecast_mm.items()},
        measures.skill(forecast_mm[OFFICIAL], forecast_mm[REFERENCE_MODEL], observed_mm),
    )


def _trend(kinds: Sequence[_Cases], first_date: date) -> Trend:
    scored = {cases.kind: cases.days_scored() for cases in kinds}
    kind_of_day: list[Kind | None] = []
    rmse_mm: dict[str, list[float | None]] = {OFFICIAL: [], REFERENCE_MODEL: []}
    cases = None
    for day in range(TREND_DAYS):
        span = slice(day, day + TREND_WINDOW_DAYS)
        # A day with nothing to score carries on the kind of the day before.
        cases = next((each for each in kinds if scored[each.kind][span][-1]), cases)
        kind_of_day.append(cases.kind if cases else None)
        for model, values in rmse_mm.items():
            if cases and scored[cases.kind][span].sum() >= MIN_TREND_DAYS:
                pairs = cases.forecast_mm[model][span], cases.observed_mm[span]
                values.append(measures.pooled_errors(*pairs).rmse_mm)
            else:
                values.append(None)
    return Trend(first_date, tuple(kind_of_day), {key: tuple(rmse_mm[key]) for key in rmse_mm})
