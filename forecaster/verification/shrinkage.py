"""How far to trust a network beside climatology, for each day after its newest reading."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from forecaster.model.catalogue import Model
from forecaster.model.features import HORIZON_DAYS
from forecaster.model.forecasting import forecast
from forecaster.rain.calendar import year_of
from forecaster.rain.days import LEAD_DAYS, MAX_DELAY_DAYS, USUAL_DELAY_DAYS
from forecaster.rain.history import History

# The network alone speaks for the next rain day at the usual delay or less.
TRUSTED_DAYS = USUAL_DELAY_DAYS + 1


def horizon_weights(
    model: Model, reference: Model, history: History, years: Collection[int]
) -> list[float]:
    """Fitted on years that the network was not trained on. A later day never gets more weight."""
    issue_days = np.flatnonzero(np.isin(year_of(history.dates), list(years)))[: -max(LEAD_DAYS)]
    observed_mm = history.rain_mm[issue_days[:, None] + LEAD_DAYS].swapaxes(1, 2)
    weights = np.ones(HORIZON_DAYS)
    for delay_days in (MAX_DELAY_DAYS, USUAL_DELAY_DAYS):
        made = forecast(
            [model, reference], history, history.dates[issue_days].tolist(), delay_days=delay_days
        )
        ours, usual = made["forecast_mm"].to_numpy().reshape(2, *observed_mm.shape)
        for at, lead_days in enumerate(LEAD_DAYS):
            weights[delay_days + lead_days - 1] = best_weight(
                ours[..., at] - usual[..., at], observed_mm[..., at] - usual[..., at]
            )
    weights[:TRUSTED_DAYS] = 1
    return [round(each, 2) for each in np.minimum.accumulate(weights).tolist()]


def best_weight(said_mm: NDArray[np.float64], fell_mm: NDArray[np.float64]) -> float:
    """The w from 0 to 1 that minimises (w said - fell)², both as departures from climatology."""
    is_read = np.isfinite(fell_mm)
    said_mm, fell_mm = said_mm[is_read], fell_mm[is_read]
    return float(np.clip(said_mm @ fell_mm / (said_mm @ said_mm + 1e-9), 0, 1))
