"""The few numbers of `dwrpm-guided`, and the card that holds them."""

import hashlib
from datetime import date

from pydantic import BaseModel, ConfigDict

from forecaster.model.versions import GUIDED


class Numbers(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelWeights(Numbers):
    """How one weather model is read, for a rain day that ends three days after its run starts."""

    trust: float
    """The logarithm of its weight, where the rain-only forecast weighs 1."""
    smoothing: float
    """The log odds of its widely smoothed rain against its lightly smoothed rain."""
    scale: float
    """The logarithm of the factor by which 10 mm of its rain is multiplied."""
    power: float
    """Above 1, its heavy rain is raised and its drizzle lowered."""
    wetness: float
    """The log odds of any rain where 1 mm is expected."""


class SharedWeights(Numbers):
    """What holds for every weather model."""

    trust_per_day: float
    smoothing_per_day: float
    """These two are added for each further day between a run's start and the rain day."""
    wetness_per_log_mm: float
    wetness_per_log_km2: float
    shape: float
    """The logarithm of the Weibull shape of a wet day's rain: the larger, the narrower."""
    shape_per_log_mm: float
    shape_per_log_km2: float


class Weights(Numbers):
    shared: SharedWeights
    models: dict[str, ModelWeights]
    unseen: ModelWeights
    """The cautious weights of any other model."""

    def of(self, model: str) -> ModelWeights:
        return self.models.get(model, self.unseen)


class FittedSpan(BaseModel, frozen=True):
    """Rain days whose readings the weights were fitted to or chosen on."""

    first_date: date
    last_date: date
    in_state: bool
    """False if only places outside Rajasthan were used."""


class HeldOut(BaseModel, frozen=True):
    """A version's scores on weeks that its fit left out, with all places and leads pooled."""

    version: str
    weeks: int
    cases: int
    rmse_mm: float
    loss: float
    """What the fit minimises: the squared errors of the amount and of the chances."""


class GuidedCard(BaseModel, frozen=True):
    """Unlike a network's, it has no second file: the weights are in it."""

    design: str = GUIDED
    weights: Weights
    fitted: list[FittedSpan]
    fitted_beside: str
    """The version of the rain-only model that the fit joined them to."""
    cases: int
    held_out: list[HeldOut] = []
    """Of this version, then of the one that it replaced."""

    @property
    def version(self) -> str:
        digest = hashlib.sha256(self.weights.model_dump_json().encode()).hexdigest()
        return f"{self.design}-{digest[:8]}"
