"""The standardised precipitation index: a total as a normal deviate of its past years."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

# A few dozen years say nothing of how far beyond this a total lies.
MAX_SPI = 4
MIN_WET_YEARS = 10
SERIES_TERMS = 500


def spi_of(rain_mm: float, past_mm: NDArray[np.float64]) -> float | None:
    """Through a gamma distribution fitted to the years that had rain; None if they are too few.

    With q the share of rainless years, the total's probability is q + (1 - q) gamma(total). The
    shape is Thom's approximation to the maximum likelihood estimate.
    """
    wet_mm = past_mm[past_mm > 0]
    if len(wet_mm) < MIN_WET_YEARS or wet_mm.min() == wet_mm.max():
        return None
    log_ratio = math.log(wet_mm.mean()) - np.log(wet_mm).mean()
    shape = (1 + math.sqrt(1 + 4 * log_ratio / 3)) / (4 * log_ratio)
    wet_share = len(wet_mm) / len(past_mm)
    probability = 1 - wet_share + wet_share * _gamma_cdf(rain_mm * shape / wet_mm.mean(), shape)
    normal = NormalDist()
    deviate = normal.inv_cdf(min(max(probability, normal.cdf(-MAX_SPI)), normal.cdf(MAX_SPI)))
    return round(deviate, 2) + 0.0


def _gamma_cdf(x: float, shape: float) -> float:
    """The sum over n of x^(shape + n) e^-x / gamma(shape + n + 1). SciPy would add 140 MB."""
    if x <= 0:
        return 0
    if x > shape + SERIES_TERMS / 2:
        return 1
    first = shape * math.log(x) - x - math.lgamma(shape + 1)
    later = first + np.log(x / (shape + np.arange(1, SERIES_TERMS))).cumsum()
    return math.exp(first) + float(np.exp(later).sum())
