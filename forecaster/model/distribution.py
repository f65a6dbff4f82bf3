"""A forecast as the chance of each band of rain, and the figures that are read from it.

Every figure comes from the one distribution, so none can contradict another.
"""

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import Rain
from forecaster.rain.classes import EVENT_MM, RAINY_MM

Floats = NDArray[np.float32]
Values = NDArray[np.float64]
# A forecast's amounts and chances, by the names of their columns.
Columns = dict[str, Values]

# The first band is a dry day, and the last also takes anything above it.
EDGES_MM = np.array(
    [0, 0.1, 0.5, 1, 1.6, 2.5, 4, 6, 8.5, 11.5, 15.6, 21, 28, 37, 49, 64.5, 90, 125, 175, 300]
)
# Geometric, because small amounts outnumber large ones within any band.
CENTRES_MM = np.sqrt(EDGES_MM[:-1] * EDGES_MM[1:])
BANDS = len(CENTRES_MM)
QUANTILES = {"median_mm": 0.5, "low_mm": 0.1, "high_mm": 0.9}


def band_of(rain_mm: Rain) -> NDArray[np.intp]:
    return np.digitize(rain_mm, EDGES_MM[1:-1].astype(np.float32))


def expected_mm(chances: Floats) -> Values:
    return np.asarray((chances * CENTRES_MM).sum(axis=-1))


def with_rainy_odds(chances: Floats, factor: float) -> Floats:
    """Multiply the odds of a rainy day, keeping the shape of the distribution on either side."""
    raised = chances * np.where(EDGES_MM[:-1] >= RAINY_MM, np.float32(factor), np.float32(1))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def spread_figures(chances: Floats, scale: Floats) -> Columns:
    """The quantiles and event chances of (rows, bands), with each row's amounts times `scale`."""
    below = np.pad(chances.cumsum(axis=1, dtype=np.float64), ((0, 0), (1, 0)))
    below /= below[:, -1:]
    quantiles = {name: scale * _quantile(below, level) for name, level in QUANTILES.items()}
    events = {name: 1 - _chance_below(below, mm / scale) for name, mm in EVENT_MM.items()}
    return quantiles | events


def logistic(log_odds: Values) -> Values:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def _quantile(below: Values, level: float) -> Values:
    rows, band = np.arange(len(below)), (below[:, 1:] < level).sum(axis=1)
    into_band = (level - below[rows, band]) / (below[rows, band + 1] - below[rows, band])
    return np.where(band == 0, 0, EDGES_MM[band] + into_band * np.diff(EDGES_MM)[band])


def _chance_below(below: Values, rain_mm: Rain) -> Values:
    rows, band = np.arange(len(below)), band_of(rain_mm)
    into_band = np.clip((rain_mm - EDGES_MM[band]) / np.diff(EDGES_MM)[band], 0, 1)
    return np.asarray((1 - into_band) * below[rows, band] + into_band * below[rows, band + 1])
