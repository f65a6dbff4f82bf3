"""Fitting the weights of `dwrpm-guided` to pairs of guidance and readings, with NumPy alone.

The amount and the chances are fitted together, by least squares, and every number is drawn
towards the one it starts from. So a few weeks move the weights a little, and years move them far.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from forecaster.geography.grids import Indices
from forecaster.model.distribution import EDGES_MM, Values
from forecaster.model.guided import branch, chances_from_each_edge, sizes_km2
from forecaster.model.guided_inputs import Guidance
from forecaster.model.guided_weights import ModelWeights, SharedWeights, Weights
from forecaster.model.predictors import Cases, Prediction
from forecaster.rain.calendar import Dates

# The chances that are fitted, as places among the edges between bands.
FITTED_EDGES = np.searchsorted(EDGES_MM[1:-1], [0.1, 1, 2.5, 6, 15.6, 37, 64.5])
# An error of this many mm costs as much as this error in one of the chances.
AMOUNT_ERROR_MM, CHANCE_ERROR = 12, 0.7
# Places and leads share their weather, so all those of one rain day count as no more than this.
INDEPENDENT_CASES_A_DAY = 20
MAX_CASES = 20_000
MAX_STEPS = 8
# For each number: how far it may plausibly lie from its start, and its lowest and highest value.
MODEL_RANGES = {
    "trust": (0.7, -4, 3.5),
    "smoothing": (1.0, -5, 5),
    "scale": (0.1, -1.5, 0.7),
    "power": (0.1, 0.7, 1.3),
    "wetness": (0.5, -4, 4),
}
SHARED_RANGES = {
    "trust_per_day": (0.2, -1.5, -0.1),
    "smoothing_per_day": (0.4, 0, 1.5),
    "wetness_per_log_mm": (0.4, 0.7, 2),
    "wetness_per_log_km2": (0.3, 0, 1),
    "shape": (0.3, -1, 1),
    "shape_per_log_mm": (0.15, 0, 0.5),
    "shape_per_log_km2": (0.1, 0, 0.3),
}
SHARED = ""

# A weather model's name or SHARED, and the name of one of its numbers.
Key = tuple[str, str]


@dataclass(frozen=True)
class Pairs:
    """Cases that have both guidance and a reading."""

    guidance: Guidance
    target_date: Dates
    observed_mm: Values
    size_km2: Values
    rain_only_mm: Values
    edges_mm: Values
    """(cases, fitted edges)."""
    rain_only_chances: Values
    """Of reaching each of those."""

    def at(self, cases: Indices) -> "Pairs":
        arrays = {name: values[cases] for name, values in vars(self).items() if name != "guidance"}
        return Pairs(self.guidance.at(cases), **arrays)


def pairs_of(cases: Cases, rain_only: Prediction) -> Pairs:
    rain_mm = cases.history.rain_mm
    day = cases.issue_day + cases.lead_days
    observed_mm = np.where(day < len(rain_mm), rain_mm[day % len(rain_mm), cases.place], np.nan)
    pairs = Pairs(
        cases.guidance,
        cases.target_date,
        observed_mm,
        sizes_km2(cases),
        rain_only.forecast_mm,
        rain_only.scale[:, None] * EDGES_MM[1:-1][FITTED_EDGES],
        chances_from_each_edge(rain_only)[:, FITTED_EDGES],
    )
    is_pair = np.isfinite(observed_mm) & cases.guidance.is_present.any(axis=0)
    return pairs.at(np.flatnonzero(is_pair))


def errors(weights: Weights, pairs: Pairs) -> Values:
    """(cases, 1 + fitted edges): of the amount and then of each chance, on one scale."""
    own = branch(weights, pairs.guidance, pairs.size_km2)
    happened = pairs.observed_mm[:, None] >= pairs.edges_mm - 1e-4
    chances = own.mixed_chances(pairs.edges_mm, pairs.rain_only_chances)
    amount_mm = own.mixed_mm(pairs.rain_only_mm) - pairs.observed_mm
    return np.column_stack([amount_mm / AMOUNT_ERROR_MM, (chances - happened) / CHANCE_ERROR])


def fit(start: Weights, samples: Sequence[Pairs], *, held: Collection[Key] = ()) -> Weights:
    """The numbers that `held` names, and those of models with no pairs, stay as they start."""
    samples = [_fitting_sample(each) for each in samples]
    emphases = [np.sqrt(_independent_shares(each.target_date))[:, None] for each in samples]
    models = sorted({model for each in samples for model in _models_present(each.guidance)})
    ranges = {(SHARED, name): each for name, each in SHARED_RANGES.items()}
    ranges |= {(model, name): each for model in models for name, each in MODEL_RANGES.items()}
    keys = [key for key in ranges if key not in held]
    spread, lowest, highest = np.array([ranges[key] for key in keys]).T
    centre = np.array(
        [getattr(start.of(model) if model else start.shared, name) for model, name in keys]
    )

    def residuals(numbers: Values) -> Values:
        weights = _with_numbers(start, dict(zip(keys, numbers.tolist(), strict=True)))
        misfits = (errors(weights, each) * by for each, by in zip(samples, emphases, strict=True))
        return np.concatenate([(numbers - centre) / spread, *(each.ravel() for each in misfits)])

    numbers = _least_squares(residuals, centre, lowest, highest).round(3)
    return _with_numbers(start, dict(zip(keys, numbers.tolist(), strict=True)))


def _models_present(guidance: Guidance) -> list[str]:
    return [model for at, model in enumerate(guidance.models) if guidance.is_present[at].any()]


def _fitting_sample(pairs: Pairs) -> Pairs:
    """Each case with all its models and with each alone, since any of them may fail to arrive."""
    is_present = pairs.guidance.is_present
    alone, case = np.nonzero(is_present & (is_present.sum(axis=0) > 1))
    cases = len(pairs.observed_mm)
    alone, case = np.r_[np.full(cases, -1), alone], np.r_[np.arange(cases), case]
    drawn = np.random.default_rng(0).permutation(len(case))[:MAX_CASES]
    sample, alone = pairs.at(case[drawn]), alone[drawn]
    is_shown = (alone == -1) | (alone == np.arange(len(is_present))[:, None])
    raw_mm = np.where(is_shown, sample.guidance.raw_mm, np.float32(np.nan))
    return replace(sample, guidance=replace(sample.guidance, raw_mm=raw_mm))


def _independent_shares(target_date: Dates) -> Values:
    _, day, cases = np.unique(target_date, return_inverse=True, return_counts=True)
    return np.minimum(INDEPENDENT_CASES_A_DAY / cases[day], 1)


def _with_numbers(weights: Weights, numbers: dict[Key, float]) -> Weights:
    def of(owner: str) -> dict[str, float]:
        return {name: value for (model, name), value in numbers.items() if model == owner}

    models = {
        model: ModelWeights(**dict(weights.of(model)) | of(model))
        for model in sorted({*weights.models, *(model for model, _ in numbers if model)})
    }
    shared = SharedWeights(**dict(weights.shared) | of(SHARED))
    return Weights(shared=shared, models=models, unseen=weights.unseen)


def _least_squares(
    residuals: Callable[[Values], Values], numbers: Values, lowest: Values, highest: Values
) -> Values:
    """Gauss-Newton within bounds, with finite differences; a step is halved until it helps."""
    nudge, now = 1e-4, residuals(numbers)
    for _ in range(MAX_STEPS):
        slopes = np.array(
            [residuals(each) - now for each in numbers + nudge * np.eye(len(numbers))]
        )
        gradient, curvature = slopes @ now / nudge, slopes @ slopes.T / nudge**2
        is_free = np.where(gradient > 0, numbers > lowest, numbers < highest)
        step = np.zeros(len(numbers))
        step[is_free] = -np.linalg.solve(curvature[np.ix_(is_free, is_free)], gradient[is_free])
        for length in 0.5 ** np.arange(6):
            tried = (numbers + length * step).clip(lowest, highest)
            then = residuals(tried)
            if (gain := now @ now - then @ then) > 0:
                numbers, now = tried, then
                break
        # A gain of 1 is what moving one number by its plausible distance costs.
        if gain < 0.05:
            break
    return numbers
