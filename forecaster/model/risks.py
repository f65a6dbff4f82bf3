"""What a reader acts on, worked out from a forecast's own figures."""

import numpy as np
from numpy.typing import NDArray

from forecaster.model.distribution import Figures
from forecaster.rain.classes import EVENT_MM, INTENSITIES, ROUNDING_MM
from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.risk import material_chances

Values = NDArray[np.float64]

# Logistic regressions, fitted by scripts/risk_weights.py.
LOCAL_HEAVY_WEIGHTS = (-8.0, 2.2, 0.6)
WET_THREE_DAYS_WEIGHTS = (-5.6, 1.6)


def class_numbers(rain_mm: Values) -> NDArray[np.intp]:
    """Each amount's place in INTENSITIES."""
    return np.digitize(rain_mm, [each.from_mm - ROUNDING_MM for each in INTENSITIES[1:]])


def headline_classes(
    figures: Figures,
    typical_mm: Values,
    lead_days: NDArray[np.intp],
    is_climatological: NDArray[np.bool_],
) -> NDArray[np.intp]:
    """Places in INTENSITIES. Climatology is no news, so it names nothing as possible."""
    named_mm = typical_mm
    for column, from_mm in EVENT_MM.items():
        material = np.array([material_chances(lead)[from_mm] for lead in LEAD_DAYS])[lead_days - 1]
        # As printed, so that a chance that reads 15% is never treated as less.
        is_possible = (figures[column].round(2) >= material) & ~is_climatological
        named_mm = np.maximum(named_mm, from_mm * is_possible)
    return class_numbers(named_mm)


def local_heavy_chances(figures: Figures, own_cells: NDArray[np.intp]) -> Values:
    bias, per_amount, per_size = LOCAL_HEAVY_WEIGHTS
    odds = bias + per_amount * np.log1p(figures["forecast_mm"]) + per_size * np.log(own_cells)
    return np.maximum(_logistic(odds), figures["p_heavy"])


def wet_three_days_chances(figures: Figures) -> Values:
    """On each lead-1 row, of leads 1 to 3 together. Rows must run through the leads in order."""
    bias, per_amount = WET_THREE_DAYS_WEIGHTS
    forecast_mm, p_heavy = (
        figures[name].reshape(-1, len(LEAD_DAYS)) for name in ("forecast_mm", "p_heavy")
    )
    chances = np.full(forecast_mm.shape, np.nan)
    fitted = _logistic(bias + per_amount * np.log1p(forecast_mm[:, :3].sum(axis=1)))
    chances[:, 0] = np.maximum(fitted, p_heavy[:, :3].max(axis=1))
    return chances.ravel()


def _logistic(log_odds: Values) -> Values:
    return 1 / (1 + np.exp(-log_odds))
