"""How each kind of model forecasts a set of cases. Each falls back on climatology."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import Indices, Mask
from forecaster.model.cards import Card
from forecaster.model.climatology import PlaceClimatology
from forecaster.model.distribution import Floats, expected_mm, with_rainy_odds
from forecaster.model.features import CORRECTION_POWER, Record, record_of
from forecaster.model.guided_inputs import Guidance
from forecaster.model.known_readings import NO_READING, Morning
from forecaster.model.runtime import Network
from forecaster.rain.calendar import Dates, calendar_day
from forecaster.rain.days import MAX_DELAY_DAYS
from forecaster.rain.history import History


@dataclass(frozen=True)
class Prediction:
    """One entry for each case."""

    forecast_mm: NDArray[np.float64]
    chances: Floats | None
    """(cases, bands), where a band's amounts are to be multiplied by `scale`."""
    scale: Floats
    is_climatological: Mask
    run_at: NDArray[np.datetime64] | None = None
    """The start of the newest weather-model run that was used, in UTC."""
    was_fitted: Mask | bool = False
    """The guidance weights were fitted to the case's day and place."""


@dataclass(frozen=True)
class Cases:
    """One entry for each issue date, place and lead. Days count from the history's first."""

    history: History
    morning: Morning | None
    usual: PlaceClimatology
    place: Indices
    issue_day: Indices
    lead_days: Indices
    newest_day: Indices
    is_coarse: Mask
    """The place's newest reading came from the 1 degree grid."""
    correction: Floats
    """From the 1 degree grid's scale to that of the place's newest reading."""
    guidance: Guidance
    _predictions: dict["Predictor", Prediction] = field(default_factory=dict)

    def prediction_of(self, predictor: "Predictor") -> Prediction:
        """Made once, however many models build on it."""
        if predictor not in self._predictions:
            self._predictions[predictor] = predictor(self)
        return self._predictions[predictor]

    @cached_property
    def target_date(self) -> Dates:
        return np.datetime64(self.history.first_date) + self.issue_day + self.lead_days

    @cached_property
    def is_fresh(self) -> Mask:
        age_days = self.issue_day - self.newest_day
        return np.asarray((self.newest_day != NO_READING) & (age_days <= MAX_DELAY_DAYS))

    @cached_property
    def is_morning(self) -> Mask:
        """The newest reading is of the issue date, as it was known before any grid had come."""
        return np.asarray((self.newest_day == self.issue_day) & (self.morning is not None))

    @cached_property
    def horizon_days(self) -> Indices:
        """From the newest reading to the target date."""
        return self.issue_day + self.lead_days - self.newest_day

    @cached_property
    def record(self) -> Record:
        return record_of(self.history, self.morning)

    @cached_property
    def climatological(self) -> Prediction:
        at = calendar_day(self.target_date), self.place
        counts = self.usual.counts[at].astype(np.float32)
        forecast_mm = (self.usual.mean_mm[at] * self.correction).astype(np.float64)
        chances = counts / counts.sum(axis=1, keepdims=True)
        return Prediction(forecast_mm, chances, self.correction, ~self.is_fresh)


Predictor = Callable[[Cases], Prediction]


def climatology(cases: Cases) -> Prediction:
    return cases.climatological


def zero(cases: Cases) -> Prediction:
    return replace(cases.climatological, forecast_mm=np.zeros(len(cases.place)), chances=None)


def persistence(cases: Cases) -> Prediction:
    forecast_mm, fresh = cases.climatological.forecast_mm.copy(), cases.is_fresh
    forecast_mm[fresh] = cases.history.rain_mm[cases.newest_day[fresh], cases.place[fresh]]
    if cases.morning:
        early = fresh & cases.is_morning
        forecast_mm[early] = cases.morning.place_mm[cases.newest_day[early], cases.place[early]]
    return replace(cases.climatological, forecast_mm=forecast_mm, chances=None)


def raw_guidance(model: str, cases: Cases) -> Prediction:
    """A weather model's own area mean; NaN where it had no run."""
    at = cases.guidance.models.index(model)
    forecast_mm = cases.guidance.raw_mm[at].astype(np.float64)
    is_climatological = np.zeros(len(forecast_mm), bool)
    return Prediction(
        forecast_mm, None, cases.correction, is_climatological, cases.guidance.run_at[at]
    )


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    """Past its card's horizon, a network's forecast is the climatological one."""

    card: Card
    network: Network

    def __call__(self, cases: Cases) -> Prediction:
        usual = cases.climatological
        answered = cases.is_fresh & (cases.horizon_days <= self.card.horizon_days)
        chances = np.array(usual.chances) if self.card.band_edges_mm else None
        forecast_mm, scale = usual.forecast_mm.copy(), usual.scale.copy()
        if answered.any():
            output = self._output(cases, answered)
            weight = np.take(self.card.horizon_weights, cases.horizon_days[answered] - 1)
            if chances is None:
                own_mm = np.maximum(output, 0).astype(np.float64)
            else:
                output = with_rainy_odds(output, self.card.rainy_odds)
                own_mm = expected_mm(output)
                chances[answered] += weight[:, None] * (output - chances[answered])
            correction = cases.correction[answered]
            usual_mm = forecast_mm[answered] / correction
            # Climatology needs the whole bias correction, and the network only part of it.
            scale[answered] = correction ** (1 - weight * (1 - CORRECTION_POWER))
            forecast_mm[answered] = (usual_mm + weight * (own_mm - usual_mm)) * scale[answered]
        return Prediction(forecast_mm, chances, scale, ~answered)

    def _output(self, cases: Cases, chosen: Mask) -> Floats:
        """The network is run once for each day that inputs end on, as it was then known."""
        ends, end = np.unique(
            (2 * cases.newest_day + cases.is_morning)[chosen], return_inverse=True
        )
        output = self.network.predict(cases.record, ends // 2, is_morning=ends % 2 == 1)
        return np.asarray(output[end, cases.place[chosen], cases.horizon_days[chosen] - 1])
