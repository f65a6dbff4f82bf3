"""The formulas. Arrays of any one shape go in; pairs with a missing side are left out.

A score with nothing to stand on, such as a hit rate with no events, is None.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forecaster.rain.classes import ROUNDING_MM

Values = NDArray[np.floating[Any]]

BOOTSTRAP_BLOCK_DAYS = 14
BOOTSTRAP_SAMPLES = 1000
RELIABILITY_BINS = 5


@dataclass(frozen=True)
class Errors:
    """Pooled over all pairs: never an average of smaller RMSEs."""

    n: int
    rmse_mm: float | None
    mae_mm: float | None
    bias_mm: float | None


@dataclass(frozen=True)
class Contingency:
    hits: int
    false_alarms: int
    misses: int
    correct_negatives: int

    @property
    def pod(self) -> float | None:
        """Probability of detection: hits / events."""
        return _ratio(self.hits, self.hits + self.misses)

    @property
    def far(self) -> float | None:
        """False alarm ratio (not rate): false alarms / signals."""
        return _ratio(self.false_alarms, self.hits + self.false_alarms)

    @property
    def csi(self) -> float | None:
        """Critical success index: hits / (hits + false alarms + misses)."""
        return _ratio(self.hits, self.hits + self.false_alarms + self.misses)

    @property
    def ets(self) -> float | None:
        """Equitable threat score: the CSI less the hits that chance would give."""
        involved = self.hits + self.false_alarms + self.misses
        if not involved:
            return None
        signals, events = self.hits + self.false_alarms, self.hits + self.misses
        by_chance = signals * events / (involved + self.correct_negatives)
        return _ratio(self.hits - by_chance, involved - by_chance)


@dataclass(frozen=True)
class ReliabilityBin:
    from_chance: float
    to_chance: float
    n: int
    said: float | None
    """The mean chance given."""
    happened: float | None


def pooled_errors(forecast_mm: ArrayLike, observed_mm: ArrayLike) -> Errors:
    """RMSE = sqrt(mean e²), MAE = mean |e| and bias = mean e, where e = forecast - observed."""
    forecast, observed = _complete(forecast_mm, observed_mm)
    error = forecast - observed
    if not error.size:
        return Errors(0, None, None, None)
    return Errors(
        error.size, math.sqrt(np.mean(error**2)), float(np.abs(error).mean()), float(error.mean())
    )


def skill(forecast: ArrayLike, reference: ArrayLike, observed: ArrayLike) -> float | None:
    """1 - MSE / MSE of the reference, on the same cases. On chances it is the Brier skill."""
    ours, theirs, truth = _complete(forecast, reference, observed)
    ratio = _ratio(np.sum((ours - truth) ** 2), np.sum((theirs - truth) ** 2))
    return None if ratio is None else 1 - ratio


def skill_interval(
    forecast_mm: Values, reference_mm: Values, observed_mm: Values
) -> tuple[float, float] | None:
    """The 95% interval of skill on (days, places), from a seeded moving-block bootstrap.

    Blocks hold whole days, since neighbouring districts and days share their weather.
    """
    is_scored = np.isfinite(observed_mm).any(axis=1)
    blocks = int(is_scored.sum()) // BOOTSTRAP_BLOCK_DAYS
    if blocks < 4:
        return None
    ours, theirs = (
        np.convolve(
            np.nansum((each - observed_mm)[is_scored] ** 2, axis=1),
            np.ones(BOOTSTRAP_BLOCK_DAYS),
            "valid",
        )
        for each in (forecast_mm, reference_mm)
    )
    drawn = np.random.default_rng(0).integers(len(ours), size=(BOOTSTRAP_SAMPLES, blocks))
    reference_sums = theirs[drawn].sum(axis=1)
    if not reference_sums.all():
        return None
    low, high = np.quantile(1 - ours[drawn].sum(axis=1) / reference_sums, [0.025, 0.975])
    return float(low), float(high)


def reached(rain_mm: ArrayLike, threshold_mm: float) -> NDArray[np.float64]:
    """1 where an amount, rounded to 0.1 mm, reaches a threshold; 0 where not; NaN if missing."""
    amounts = np.asarray(rain_mm, dtype=np.float64)
    return np.where(np.isnan(amounts), np.nan, amounts >= threshold_mm - ROUNDING_MM)


def contingency(forecast_mm: ArrayLike, observed_mm: ArrayLike, threshold_mm: float) -> Contingency:
    signal, event = (
        each.astype(bool)
        for each in _complete(
            reached(forecast_mm, threshold_mm), reached(observed_mm, threshold_mm)
        )
    )
    return Contingency(
        hits=int((signal & event).sum()),
        false_alarms=int((signal & ~event).sum()),
        misses=int((~signal & event).sum()),
        correct_negatives=int((~signal & ~event).sum()),
    )


def reliability(chance: ArrayLike, happened: ArrayLike) -> list[ReliabilityBin]:
    """How often an event followed chances of about 10, 30, 50, 70 and 90%."""
    said, event = _complete(chance, happened)
    bins = np.minimum((said * RELIABILITY_BINS + 1e-6).astype(int), RELIABILITY_BINS - 1)
    counts, said_sums, event_sums = (
        np.bincount(bins, weights, RELIABILITY_BINS) for weights in (None, said, event)
    )
    return [
        ReliabilityBin(
            index / RELIABILITY_BINS,
            (index + 1) / RELIABILITY_BINS,
            int(counts[index]),
            _ratio(said_sums[index], counts[index]),
            _ratio(event_sums[index], counts[index]),
        )
        for index in range(RELIABILITY_BINS)
    ]


def _complete(*arrays: ArrayLike) -> list[NDArray[np.float64]]:
    columns = [np.asarray(each, dtype=np.float64) for each in arrays]
    is_complete = np.logical_and.reduce([~np.isnan(column) for column in columns])
    return [column[is_complete] for column in columns]


def _ratio(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator else None
