"""How the forecasts have fared lately. Issued ones and hindcasts are scored apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import Area, Gazetteer
from forecaster.geography.grids import Rain
from forecaster.rain.classes import (
    EVENT_MM,
    HEAVY_MM,
    MODERATE_MM,
    RAINY_MM,
    Intensity,
    intensity_of,
)
from forecaster.rain.days import DAY
from forecaster.rain.issues import ACCURACY_WINDOW_DAYS, Kind
from forecaster.report.summaries.observed import Amounts, amounts
from forecaster.report.summaries.past_forecasts import OFFICIAL, PastForecasts
from forecaster.verification import measures
from forecaster.verification.measures import Contingency, Errors
from forecaster.verification.scorecard import REFERENCE_MODEL

TREND_DAYS = max(ACCURACY_WINDOW_DAYS)
TREND_WINDOW_DAYS = 30
MIN_TREND_DAYS = 7
SCORED_DAYS = TREND_DAYS + TREND_WINDOW_DAYS - 1
GUIDANCE_WINDOW_DAYS = 30
# With less than this, a comparison with climatology is luck.
MIN_JUDGED_DAYS = 14
MIN_RAINY_DAYS = 3
# RMSEs closer than this are a draw.
DRAW_PERCENT = 3
MISSES_NAMED = 3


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

    @property
    def gain_percent(self) -> int:
        """How much lower the RMSE is than climatology's; 0 for a draw."""
        ours, theirs = (self.errors[model].rmse_mm or 0 for model in (OFFICIAL, REFERENCE_MODEL))
        gain = round(100 * (theirs - ours) / max(theirs, 0.01))
        return gain if abs(gain) >= DRAW_PERCENT else 0

    @property
    def beats_climatology(self) -> bool:
        return self.can_be_judged and self.gain_percent > 0


@dataclass(frozen=True)
class Miss:
    """A day of moderate or heavy rain whose headline named less."""

    area: Area
    rain_date: date
    rain_mm: float
    named: Intensity


@dataclass(frozen=True)
class Scores:
    kind: Kind
    windows: tuple[Window, ...]
    """Of the next day's forecasts, shortest first."""
    events: Mapping[float, Contingency]
    """Of the headlines, by threshold in mm, over the longest window."""
    in_training: bool
    misses: tuple[Miss, ...] = ()
    """The wettest few."""
    guided: tuple[Window, ...] = ()
    """By lead, on the days with guidance, beside the raw guidance; empty if there were none."""


@dataclass(frozen=True)
class Trend:
    """The rolling RMSE on each day, over forecasts of the same kind as that day's."""

    first_date: date
    kinds: tuple[Kind | None, ...]
    rmse_mm: Mapping[str, Amounts]


@dataclass(frozen=True)
class Accuracy:
    last_date: date
    """Every window ends here: on the newest rain day that the desk usually holds."""
    scores: tuple[Scores, ...]
    """For each kind that has anything to score, issued first."""
    trend: Trend


@dataclass(frozen=True)
class _Cases:
    """Arrays are (days, places), and `observed_mm` is NaN wherever a model has no forecast."""

    forecast_mm: Mapping[str, Rain]
    observed_mm: Rain

    def days_scored(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.observed_mm).any(axis=1))


@dataclass(frozen=True)
class Scorer:
    """Arrays are (days, areas), and their first SCORED_DAYS end on `last_date`."""

    areas: Gazetteer
    last_date: date
    observed_mm: Rain
    past_forecasts: Sequence[PastForecasts]

    def accuracy_of(self, areas: Sequence[Area]) -> Accuracy:
        """These areas' errors, pooled."""
        at = slice(SCORED_DAYS), self.areas.positions(areas)
        scores, cases_by_kind = [], {}
        for past in self.past_forecasts:
            forecast_mm = {model: each[at] for model, each in past.forecast_mm.items()}
            cases = _shared_cases(forecast_mm, self.observed_mm[at])
            if cases.days_scored()[-TREND_DAYS:].any():
                cases_by_kind[past.kind] = cases
                scores.append(self._scores(past, cases, areas))
        first_date = self.last_date - (TREND_DAYS - 1) * DAY
        return Accuracy(self.last_date, tuple(scores), _trend(cases_by_kind, first_date))

    def _scores(self, past: PastForecasts, cases: _Cases, areas: Sequence[Area]) -> Scores:
        at = slice(SCORED_DAYS - TREND_DAYS, SCORED_DAYS), self.areas.positions(areas)
        class_mm, observed_mm = past.class_mm[at], cases.observed_mm[-TREND_DAYS:]
        return Scores(
            past.kind,
            tuple(_window(cases, days) for days in ACCURACY_WINDOW_DAYS),
            {mm: measures.contingency(class_mm, observed_mm, mm) for mm in EVENT_MM.values()},
            bool(past.in_training[at][np.isfinite(observed_mm)].any()),
            self._misses(class_mm, observed_mm, areas),
            self._guided_windows(past, areas),
        )

    def _misses(self, class_mm: Rain, observed_mm: Rain, areas: Sequence[Area]) -> tuple[Miss, ...]:
        is_missed = np.logical_or.reduce(
            [
                measures.reached(observed_mm, mm) > measures.reached(class_mm, mm)
                for mm in (MODERATE_MM, HEAVY_MM)
            ]
        )
        wettest = np.argsort(-observed_mm[is_missed], kind="stable")[:MISSES_NAMED]
        return tuple(
            Miss(
                areas[place],
                self.last_date - (TREND_DAYS - 1 - day) * DAY,
                round(float(observed_mm[day, place]), 3),
                intensity_of(class_mm[day, place]),
            )
            for day, place in np.argwhere(is_missed)[wettest].tolist()
        )

    def _guided_windows(self, past: PastForecasts, areas: Sequence[Area]) -> tuple[Window, ...]:
        at = slice(SCORED_DAYS - GUIDANCE_WINDOW_DAYS, SCORED_DAYS), self.areas.positions(areas)
        leads = (
            dict(zip(past.guided_mm, (each[at] for each in of_lead), strict=True))
            for of_lead in zip(*past.guided_mm.values(), strict=True)
        )
        cases = (_shared_cases(_usually_present(each), self.observed_mm[at]) for each in leads)
        windows = tuple(_window(each, GUIDANCE_WINDOW_DAYS) for each in cases)
        return windows if any(each.days for each in windows) else ()


def _usually_present(forecast_mm: Mapping[str, Rain]) -> dict[str, Rain]:
    """Leave out a weather model that has under half the guided days, as all share their days."""
    is_guided = np.isfinite(forecast_mm[OFFICIAL])
    return {
        model: each
        for model, each in forecast_mm.items()
        if model == REFERENCE_MODEL or 2 * np.isfinite(each[is_guided]).sum() >= is_guided.sum()
    }


def _shared_cases(forecast_mm: Mapping[str, Rain], observed_mm: Rain) -> _Cases:
    """A model that has no forecasts here, or only the official ones, is left out."""
    official_mm = forecast_mm[OFFICIAL]
    kept = {
        model: each
        for model, each in forecast_mm.items()
        if model in (OFFICIAL, REFERENCE_MODEL) or np.nansum(np.abs(each - official_mm))
    }
    is_shared = np.isfinite(list(kept.values())).all(axis=0)
    return _Cases(kept, np.where(is_shared, observed_mm, np.nan))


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


def _trend(cases_by_kind: Mapping[Kind, _Cases], first_date: date) -> Trend:
    scored = {kind: cases.days_scored()[-TREND_DAYS:] for kind, cases in cases_by_kind.items()}
    kinds: list[Kind | None] = []
    kind = None
    for day in range(TREND_DAYS):
        # A day with nothing to score carries on the kind of the day before.
        kind = next((each for each in scored if scored[each][day]), kind)
        kinds.append(kind)
    rmse_mm = {}
    for model in (OFFICIAL, REFERENCE_MODEL):
        curves = {kind: _rolling_rmse(cases, model) for kind, cases in cases_by_kind.items()}
        rmse_mm[model] = tuple(curves[of][day] if of else None for day, of in enumerate(kinds))
    return Trend(first_date, tuple(kinds), rmse_mm)


def _rolling_rmse(cases: _Cases, model: str) -> Amounts:
    squares = (cases.forecast_mm[model].astype(np.float64) - cases.observed_mm) ** 2
    total, count, days = (
        np.convolve(each, np.ones(TREND_WINDOW_DAYS), "valid")
        for each in (
            np.nansum(squares, axis=1),
            np.isfinite(squares).sum(axis=1),
            cases.days_scored(),
        )
    )
    return amounts(np.sqrt(total / np.where(days >= MIN_TREND_DAYS, count, np.nan)))
