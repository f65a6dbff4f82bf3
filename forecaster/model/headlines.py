"""The headline's class and the chances of local heavy rain and of three wet days."""

import numpy as np
from numpy.typing import NDArray

from forecaster.model.distribution import CENTRES_MM, EDGES_MM, Columns, Floats, Values, logistic
from forecaster.rain.classes import EVENT_MM, HEAVY_MM, INTENSITIES, ROUNDING_MM
from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.risk import material_chances

# Logistic regressions on the terms below, fitted by scripts/risk_weights.py.
LOCAL_HEAVY_WEIGHTS = np.array([0.357, 2.44, 0.994, 6.011])
WET_THREE_DAYS_WEIGHTS = np.array([-5.745, 1.672, -0.083])


def class_numbers(rain_mm: Values) -> NDArray[np.intp]:
    """Each amount's place in INTENSITIES."""
    return np.digitize(rain_mm, [each.from_mm - ROUNDING_MM for each in INTENSITIES[1:]])


def headline_classes(
    figures: Columns,
    typical_mm: Values,
    lead_days: NDArray[np.intp],
    is_climatological: NDArray[np.bool_],
) -> NDArray[np.intp]:
    """Places in INTENSITIES. A climatological forecast names no class as possible."""
    named_mm = typical_mm
    for column, from_mm in EVENT_MM.items():
        material = np.array([material_chances(lead)[from_mm] for lead in LEAD_DAYS])[lead_days - 1]
        # As printed, so that a chance that reads 17% is never treated as less.
        is_possible = (figures[column].round(2) >= material) & ~is_climatological
        named_mm = np.maximum(named_mm, from_mm * is_possible)
    return class_numbers(named_mm)


def local_heavy_chances(chances: Floats, scale: Floats, own_cells: NDArray[np.intp]) -> Values:
    """The chance that some cell gets heavy rain, over every band that the average could fall in.

    `chances` is (cases, bands). Cases share few scales and sizes, so each pair is worked out once.
    """
    pairs, pair = np.unique(own_cells + 1j * scale, return_inverse=True)
    given = local_heavy_given(pairs.imag[:, None] * CENTRES_MM, pairs.real[:, None])
    # The part of a band that is itself heavy rain is sure to have such a cell.
    upper_mm, widths_mm = (pairs.imag[:, None] * each for each in (EDGES_MM[1:], np.diff(EDGES_MM)))
    heavy_share = np.clip((upper_mm - HEAVY_MM) / widths_mm, 0, 1)
    given = heavy_share + (1 - heavy_share) * given
    return np.asarray(np.einsum("cb,cb->c", chances, given[pair]) / chances.sum(axis=1))


def local_heavy_given(mean_mm: Values, own_cells: Values) -> Values:
    """The chance of a heavy cell, given the area's average."""
    return np.where(
        mean_mm > 0, logistic(local_heavy_terms(mean_mm, own_cells) @ LOCAL_HEAVY_WEIGHTS), 0
    )


def local_heavy_terms(mean_mm: Values, own_cells: Values) -> Values:
    amount, size = np.broadcast_arrays(np.log1p(mean_mm) - np.log1p(HEAVY_MM), np.log(own_cells))
    # The smaller an area, the more sharply the chance rises as its average nears heavy rain.
    return np.stack([np.ones_like(amount), amount, size, amount * np.exp(-size / 2)], axis=-1)


def wet_three_days_chances(figures: Columns) -> Values:
    """On each lead-1 row, of leads 1 to 3 together. Rows must run through the leads in order."""
    forecast_mm, p_heavy = (
        figures[name].reshape(-1, len(LEAD_DAYS)) for name in ("forecast_mm", "p_heavy")
    )
    chances = np.full(forecast_mm.shape, np.nan)
    fitted = logistic(wet_three_days_terms(forecast_mm) @ WET_THREE_DAYS_WEIGHTS)
    chances[:, 0] = np.maximum(fitted, p_heavy[:, :3].max(axis=1))
    return chances.ravel()


def wet_three_days_terms(forecast_mm: Values) -> Values:
    """From (issues, leads) of expected amounts."""
    amount = np.log(0.1 + forecast_mm[:, :3].sum(axis=1))
    return np.stack([np.ones_like(amount), amount, np.maximum(amount, 2) - 2], axis=-1)
