"""Forecasts from any model, in one shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from forecaster.model.catalogue import REGIONAL, Model
from forecaster.model.climatology import fine_scale, usual_rain, year_of
from forecaster.model.distribution import QUANTILES, Figures, Floats, expected_mm, spread_figures
from forecaster.model.features import SCALE_POWER, WINDOW_DAYS, Index, Mask, record_of
from forecaster.rain.classes import EVENT_MM, intensity_of
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS
from forecaster.rain.history import History
from forecaster.rain.normals import Dates, calendar_day

HISTORY_DAYS = WINDOW_DAYS + MAX_DELAY_DAYS
WITH_DISTRIBUTION = (REGIONAL, "climatology")


@dataclass(frozen=True)
class _Cases:
    """One entry for each issue date, place and lead. Days count from the history's first."""

    place: Index
    issue_day: Index
    target_day: Index
    target_date: Dates
    newest_day: Index
    """Negative where the place has no reading."""
    scale: Floats
    """From the 1 degree grid's scale to that of the place's newest reading."""

    @property
    def is_fresh(self) -> Mask:
        return (self.newest_day >= 0) & (self.issue_day - self.newest_day <= MAX_DELAY_DAYS)


def forecast(
    model: Model, history: History, issue_dates: Sequence[date], *, delay_days: int
) -> pd.DataFrame:
    """A row for each issue date, place and lead, from readings up to `delay_days` before issue.

    Figures that a model does not give are NaN. Where a place's newest reading is over three
    days old, every model but `zero` gives the climatological forecast.
    """
    cases = _cases(history, issue_dates, delay_days)
    figures = {
        name: values.round(3 if name in EVENT_MM else 2)
        for name, values in _figures(model, history, cases).items()
    }
    first_date = np.datetime64(history.first_date)
    newest_date = np.where(
        cases.newest_day >= 0, first_date + cases.newest_day, np.datetime64("NaT")
    )
    typical_mm = figures["median_mm" if model.name in WITH_DISTRIBUTION else "forecast_mm"]
    amounts_mm, amount = np.unique(typical_mm, return_inverse=True)
    return pd.DataFrame(
        {
            "place": pd.array([place.name for place in history.places], "str")[cases.place],
            "issue_date": first_date + cases.issue_day,
            "lead_days": cases.target_day - cases.issue_day,
            "target_date": cases.target_date,
            "model": model.name,
            "model_version": model.version,
            "newest_reading_date": newest_date,
            "is_climatological": ~cases.is_fresh,
            "in_training": np.isin(year_of(cases.target_date), list(model.seen_years)),
            **figures,
            "intensity": pd.array([intensity_of(mm).label for mm in amounts_mm.tolist()], "str")[
                amount
            ],
        }
    )


def _cases(history: History, issue_dates: Sequence[date], delay_days: int) -> _Cases:
    issue_days = np.array([(each - history.first_date).days for each in issue_dates], np.intp)
    axes = np.meshgrid(issue_days, np.arange(len(history.places)), LEAD_DAYS, indexing="ij")
    issue_day, place, lead_days = (axis.ravel() for axis in axes)

    # Row n holds each place's newest reading among the first n days.
    read_on = np.where(np.isfinite(history.rain_mm), np.arange(len(history.rain_mm))[:, None], -1)
    newest = np.maximum.accumulate(np.pad(read_on, ((1, 0), (0, 0)), constant_values=-1))
    newest_day = newest[np.clip(issue_day - delay_days + 1, 0, len(history.rain_mm)), place]
    newest_day[issue_day - newest_day >= HISTORY_DAYS] = -1

    # With no reading to go by, expect a live one, and those are never coarse.
    is_coarse = np.pad(history.is_coarse, ((0, 1), (0, 0)))[newest_day, place]
    return _Cases(
        place=place,
        issue_day=issue_day,
        target_day=issue_day + lead_days,
        target_date=np.datetime64(history.first_date) + issue_day + lead_days,
        newest_day=newest_day,
        scale=np.where(is_coarse, 1, fine_scale(history.places)[place]),
    )


def _figures(model: Model, history: History, cases: _Cases) -> Figures:
    """Start from climatology, and let the model overwrite the cases that it can answer."""
    mean_mm, counts = usual_rain(history.places, model.gauge_climatology)
    on_day, fresh, scale = calendar_day(cases.target_date), cases.is_fresh, cases.scale.copy()
    forecast_mm = (mean_mm[on_day, cases.place] * scale).astype(np.float64)
    chances = counts[on_day, cases.place].astype(np.float32)

    if model.name == "zero":
        forecast_mm[:] = 0
    elif model.name == "persistence":
        forecast_mm[fresh] = history.rain_mm[cases.newest_day[fresh], cases.place[fresh]]
    elif model.network and fresh.any():
        days, day = np.unique(cases.newest_day[fresh], return_inverse=True)
        horizon = (cases.target_day - cases.newest_day)[fresh] - 1
        output = model.network.predict(record_of(history), days)[day, cases.place[fresh], horizon]
        scale[fresh] **= SCALE_POWER
        if model.name in WITH_DISTRIBUTION:
            chances[fresh] = output
            forecast_mm[fresh] = expected_mm(output) * scale[fresh]
        else:
            forecast_mm[fresh] = np.maximum(output, 0) * scale[fresh]

    if model.name in WITH_DISTRIBUTION:
        return {"forecast_mm": forecast_mm} | spread_figures(chances, scale)
    absent = np.full_like(forecast_mm, np.nan)
    return {"forecast_mm": forecast_mm} | dict.fromkeys([*QUANTILES, *EVENT_MM], absent)
