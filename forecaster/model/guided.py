"""`dwrpm-guided`: a small branch over the weather models' rain, joined to a rain-only forecast.

The branch gives a distribution of its own, and the forecast is a mixture of the two. The
branch's share grows with the trust in the runs that are present, so with none it is zero.
"""

import math
from dataclasses import dataclass

import numpy as np

from forecaster.geography.grids import COARSE, Mask
from forecaster.geography.land import square_degree_km2
from forecaster.model.distribution import EDGES_MM, Values, logistic
from forecaster.model.guided_inputs import NO_RUN, Guidance
from forecaster.model.guided_weights import GuidedCard, ModelWeights, Weights
from forecaster.model.predictors import Cases, Prediction, Predictor

# The lead, amount and size to which the weights refer.
REFERENCE_DAYS = 3
REFERENCE_MM = 10
REFERENCE_KM2 = 10_000
# Nothing is extrapolated beyond the widely smoothed rain, sizes and shapes that have been seen.
WIDE_LIMITS_MM = (0.1, 30)
SIZE_LIMITS_KM2 = (500, 50_000)
SHAPES = np.geomspace(0.5, 3, 200)
MEAN_OF_UNIT_WEIBULL = np.array([math.gamma(1 + 1 / shape) for shape in SHAPES])
# The bands of the distribution cannot hold a much larger mean.
MAX_EXPECTED_MM = 150
TRACE_MM = 0.01
# An area counts as partly outside the state from this share of its land.
OUTSIDE_SHARE = 0.05


@dataclass(frozen=True)
class Branch:
    """For each case, a chance of any rain and a Weibull distribution of a wet day's amount."""

    share: Values
    """Of the mixture; the rain-only forecast has the rest."""
    expected_mm: Values
    wet_chance: Values
    shape: Values

    def chances_of(self, amounts_mm: Values) -> Values:
        """The chance of reaching each of (cases, amounts)."""
        unit_mean = np.interp(self.shape, SHAPES, MEAN_OF_UNIT_WEIBULL)
        scale_mm = (self.expected_mm + 1e-6) / self.wet_chance / unit_mean
        exponent = (amounts_mm / scale_mm[:, None]) ** self.shape[:, None]
        return np.asarray(self.wet_chance[:, None] * np.exp(-exponent))

    def mixed_mm(self, rain_only_mm: Values) -> Values:
        return rain_only_mm + self.share * (self.expected_mm - rain_only_mm)

    def mixed_chances(self, amounts_mm: Values, rain_only: Values) -> Values:
        """The mixture's chance of reaching each amount, given the rain-only forecast's."""
        return rain_only + self.share[:, None] * (self.chances_of(amounts_mm) - rain_only)


def branch(weights: Weights, guidance: Guidance, size_km2: Values) -> Branch:
    """Every case must have at least one model's run."""
    shared, is_present = weights.shared, guidance.is_present
    own = {
        name: np.array([[getattr(weights.of(model), name)] for model in guidance.models])
        for name in ModelWeights.model_fields
    }
    days, near_mm, wide_mm = (
        np.where(is_present, each, 0)
        for each in (guidance.days_ahead - REFERENCE_DAYS, guidance.near_mm, guidance.wide_mm)
    )
    wide_share = logistic(own["smoothing"] + shared.smoothing_per_day * days)
    smooth_mm = (1 - wide_share) * near_mm + wide_share * wide_mm
    # The power acts on the wider region's rain, so that it never blows up a local peak.
    contrast = (wide_mm.clip(*WIDE_LIMITS_MM) / REFERENCE_MM) ** (own["power"] - 1)
    model_mm = smooth_mm * np.exp(own["scale"]) * contrast
    trust = is_present * np.exp(own["trust"] + shared.trust_per_day * days)
    total = trust.sum(axis=0)
    expected_mm = (trust * np.minimum(model_mm, MAX_EXPECTED_MM)).sum(axis=0) / total

    size = np.log(size_km2.clip(*SIZE_LIMITS_KM2) / REFERENCE_KM2)
    wetness = (trust * own["wetness"]).sum(axis=0) / total + shared.wetness_per_log_km2 * size
    wet_chance = logistic(wetness + shared.wetness_per_log_mm * np.log(expected_mm + TRACE_MM))
    shape = shared.shape + shared.shape_per_log_mm * np.log1p(expected_mm)
    shape = np.exp(shape + shared.shape_per_log_km2 * size).clip(SHAPES[0], SHAPES[-1])
    return Branch(total / (total + 1), expected_mm, wet_chance, shape)


def sizes_km2(cases: Cases) -> Values:
    """The land that each case's reading is a mean of: on the 1 degree grid, at least a cell."""
    areas = cases.history.place_areas
    cell_km2 = float(square_degree_km2(np.array(26.5))) * COARSE.step_degrees**2
    return np.asarray(np.maximum(areas.areas_km2[cases.place], cases.is_coarse * cell_km2))


def chances_from_each_edge(prediction: Prediction) -> Values:
    """(cases, bands - 1): the chance of reaching each edge between two bands."""
    assert prediction.chances is not None
    return np.asarray(prediction.chances[:, :0:-1].cumsum(axis=1, dtype=np.float64)[:, ::-1])


def band_chances(from_each_edge: Values) -> Values:
    """The reverse of `chances_from_each_edge`."""
    return np.maximum(-np.diff(from_each_edge, axis=1, prepend=1, append=0), 0)


@dataclass(frozen=True, eq=False)
class GuidedPredictor:
    card: GuidedCard
    rain_only: Predictor

    def __call__(self, cases: Cases) -> Prediction:
        base = cases.prediction_of(self.rain_only)
        is_guided = np.asarray(cases.guidance.is_present.any(axis=0))
        if not is_guided.any():
            return base
        assert base.chances is not None
        at = np.flatnonzero(is_guided)
        own = branch(self.card.weights, cases.guidance.at(at), sizes_km2(cases)[at])
        forecast_mm, chances = base.forecast_mm.copy(), base.chances.copy()
        forecast_mm[at] = own.mixed_mm(forecast_mm[at])
        edges_mm = base.scale[at, None] * EDGES_MM[1:-1]
        chances[at] = band_chances(own.mixed_chances(edges_mm, chances_from_each_edge(base)[at]))
        return Prediction(
            forecast_mm,
            chances,
            base.scale,
            is_climatological=base.is_climatological & ~is_guided,
            run_at=np.fmax.reduce(cases.guidance.run_at, axis=0, initial=NO_RUN),
            was_fitted=is_guided & self._was_fitted(cases),
        )

    def _was_fitted(self, cases: Cases) -> Mask:
        is_outside = ~cases.history.atlas.districts.field_shares.any(axis=1)
        reaches_out = cases.history.place_areas.field_shares[is_outside].sum(axis=0) > OUTSIDE_SHARE
        was_fitted = np.zeros(len(cases.place), bool)
        for span in self.card.fitted:
            first, last = np.datetime64(span.first_date), np.datetime64(span.last_date)
            is_within = (cases.target_date >= first) & (cases.target_date <= last)
            was_fitted |= is_within & (span.in_state | reaches_out[cases.place])
        return was_fitted
