"""The forecasts of recent days, as arrays that can be laid beside the readings."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecaster.geography.grids import Rain
from forecaster.model.catalogue import BASELINES, DESIGNS, NETWORKS
from forecaster.rain.classes import INTENSITY_BY_LABEL
from forecaster.rain.days import LEAD_DAYS
from forecaster.rain.issues import Kind
from forecaster.verification.scorecard import REFERENCE_MODEL

# Stands for whichever model the reports led with on each day.
OFFICIAL = "official"


@dataclass(frozen=True)
class PastForecasts:
    """Of one kind. Arrays are (days, areas), of the next day, and NaN where there is none."""

    kind: Kind
    forecast_mm: Mapping[str, Rain]
    """By model, the official one first."""
    class_mm: Rain
    """The lower bound of the class that the headline named."""
    in_training: Rain
    guided_mm: Mapping[str, Rain]
    """(leads, days, areas): the official forecast where it had guidance, the raw guidance, and
    climatology. Empty if there was no guidance."""


def past_forecasts(rows: pd.DataFrame, shape: tuple[int, ...]) -> list[PastForecasts]:
    """From `read_scored_forecasts`: what was issued, then hindcasts for the other days."""
    issued = rows[rows["is_issued"]]
    issue_days = rows["day"] - rows["lead_days"]
    hindcast = rows[~issue_days.isin(issue_days[rows["is_issued"]])]
    return [_of_kind(Kind.ISSUED, issued, shape), _of_kind(Kind.HINDCAST, hindcast, shape)]


def _of_kind(kind: Kind, rows: pd.DataFrame, shape: tuple[int, ...]) -> PastForecasts:
    def by_lead(some: pd.DataFrame, values: ArrayLike) -> Rain:
        array = np.full((len(LEAD_DAYS), *shape), np.nan, np.float32)
        array[some["lead_days"] - 1, some["day"], some["place"]] = values
        return array

    official = rows[rows["is_official"]]
    official_mm = by_lead(official, official["forecast_mm"])
    rivals = {
        str(model): by_lead(some, some["forecast_mm"]) for model, some in rows.groupby("model")
    }
    rivals.setdefault(REFERENCE_MODEL, np.full_like(official_mm, np.nan))
    guided_mm = np.where(by_lead(official, official["is_guided"]) == 1, official_mm, np.nan)
    # The guided model is scored only as the official one: without guidance it is not guided.
    ours = [model for model in (*NETWORKS, *BASELINES) if model in rivals]
    raw = [model for model in rivals if model not in (*DESIGNS, *BASELINES)]
    class_mm = official["named_class"].map({k: v.from_mm for k, v in INTENSITY_BY_LABEL.items()})
    return PastForecasts(
        kind,
        {OFFICIAL: official_mm[0]} | {model: rivals[model][0] for model in ours},
        by_lead(official, class_mm)[0],
        by_lead(official, official["in_training"])[0],
        {OFFICIAL: guided_mm} | {model: rivals[model] for model in (*raw, REFERENCE_MODEL)}
        if raw
        else {},
    )
