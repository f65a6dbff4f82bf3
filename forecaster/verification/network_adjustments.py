"""A trained network's last adjustments, fitted on years that it was not trained on."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from forecaster.model.catalogue import Model
from forecaster.model.distribution import Values
from forecaster.model.features import HORIZON_DAYS
from forecaster.model.forecasting import forecast
from forecaster.rain.calendar import year_of
from forecaster.rain.classes import RAINY_MM
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.history import History
from forecaster.verification.measures import reached

# Up to this horizon, which is lead 1 at the usual delay, climatology gets no share.
TRUSTED_DAYS = USUAL_DELAY_DAYS + 1
ODDS_FACTORS = np.arange(50, 201) / 100


def rainy_odds(model: Model, history: History, years: Collection[int]) -> float:
    """The factor on the odds of a rainy day that makes its chances add up to the rainy days."""
    made, observed_mm = _hindcasts([model], history, years, USUAL_DELAY_DAYS)
    return best_odds(made["p_rainy"].to_numpy(), reached(observed_mm, RAINY_MM).ravel())


def horizon_weights(
    model: Model, reference: Model, history: History, years: Collection[int]
) -> list[float]:
    """The network's share beside climatology's. A later day never gets more weight."""
    weights = np.ones(HORIZON_DAYS)
    for delay_days in (MAX_DELAY_DAYS, USUAL_DELAY_DAYS):
        made, observed_mm = _hindcasts([model, reference], history, years, delay_days)
        ours, usual = made["forecast_mm"].to_numpy().reshape(2, *observed_mm.shape)
        for at, lead_days in enumerate(LEAD_DAYS):
            weights[delay_days + lead_days - 1] = best_weight(
                ours[..., at] - usual[..., at], observed_mm[..., at] - usual[..., at]
            )
    weights[:TRUSTED_DAYS] = 1
    return [round(each, 2) for each in np.minimum.accumulate(weights).tolist()]


def best_odds(chance: Values, happened: Values) -> float:
    """1 for a model that gives no chances."""
    is_scored = np.isfinite(chance) & np.isfinite(happened)
    if not is_scored.any():
        return 1.0
    chances, counts = np.unique(chance[is_scored], return_counts=True)
    raised = ODDS_FACTORS[:, None] * chances
    expected = raised / (raised + 1 - chances) @ counts
    return float(ODDS_FACTORS[np.abs(expected - happened[is_scored].sum()).argmin()])


def best_weight(forecast_mm: Values, observed_mm: Values) -> float:
    """The w from 0 to 1 that minimises (w forecast - observed)², both given as anomalies."""
    is_read = np.isfinite(observed_mm)
    forecast_mm, observed_mm = forecast_mm[is_read], observed_mm[is_read]
    return float(np.clip(forecast_mm @ observed_mm / (forecast_mm @ forecast_mm + 1e-9), 0, 1))


def _hindcasts(
    models: list[Model], history: History, years: Collection[int], delay_days: int
) -> tuple[pd.DataFrame, Values]:
    """The rows of forecasts, and what fell as (issue dates, places, leads)."""
    issue_days = np.flatnonzero(np.isin(year_of(history.dates), list(years)))[: -max(LEAD_DAYS)]
    made = forecast(models, history, history.dates[issue_days].tolist(), delay_days=delay_days)
    return made, history.rain_mm[issue_days[:, None] + LEAD_DAYS].swapaxes(1, 2).astype(np.float64)
