"""The day's forecasts as a reader meets them, and the earlier ones that are scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from forecaster.geography.grids import Rain
from forecaster.model.catalogue import DAILY_MODELS
from forecaster.model.versions import REGIONAL
from forecaster.rain.classes import INTENSITY_BY_LABEL, MODERATE_MM, Intensity, intensity_of
from forecaster.rain.issues import Issue, Kind
from forecaster.report.summaries.observed import positions

# Chances from which an event is worth a reader's attention, though a lesser class is expected.
NOTABLE_CHANCE = {"p_rainy": 0.3, "p_moderate": 0.3, "p_heavy": 0.1}
# Stands for whichever model the reports led with on each day.
OFFICIAL = "official"


@dataclass(frozen=True)
class Forecast:
    """One district and rain day. The range and chances are None if the model gives none."""

    target_date: date
    lead_days: int
    intensity: Intensity
    forecast_mm: float
    median_mm: float | None
    low_mm: float | None
    high_mm: float | None
    p_rainy: float | None
    p_moderate: float | None
    p_heavy: float | None
    is_climatological: bool
    in_training: bool

    def is_notable(self, chance: str) -> bool:
        return bool(round(getattr(self, chance) or 0, 2) >= NOTABLE_CHANCE[chance])

    @property
    def is_at_risk(self) -> bool:
        """Moderate or heavier rain is expected, or has a notable chance. Climatology never is."""
        is_expected = self.intensity.from_mm >= MODERATE_MM
        is_possible = self.is_notable("p_moderate") or self.is_notable("p_heavy")
        return (is_expected or is_possible) and not self.is_climatological

    @property
    def is_skewed(self) -> bool:
        """The expected amount is in a higher class than the one named, which needs explaining."""
        is_higher = intensity_of(self.forecast_mm).from_mm > self.intensity.from_mm
        return is_higher and not self.is_climatological

    @property
    def risk(self) -> tuple[float, ...]:
        """Sorts forecasts, the gravest last."""
        return (self.intensity.from_mm, self.p_heavy or 0, self.p_moderate or 0, self.forecast_mm)


@dataclass(frozen=True)
class Past:
    """Next-day forecasts of one kind. Arrays are (days, districts), NaN where there is none."""

    kind: Kind
    forecast_mm: Mapping[str, Rain]
    """By model, the official one first."""
    class_mm: Rain
    """The lower bound of the class that the official forecast named."""
    in_training: Rain


def forecasts_of(issue: Issue, rows: pd.DataFrame) -> dict[str, list[Forecast]]:
    """Each district's official forecasts of the issue, by lead, from `read_forecasts`."""
    rows = rows[
        (rows["issue_date"] == pd.Timestamp(issue.issue_date))
        & (rows["kind"] == issue.kind)
        & (rows["model"] == issue.official_model)
        & ((rows["delay_days"] == issue.delay_days) | (issue.kind == Kind.ISSUED))
    ].sort_values("lead_days")
    by_district: dict[str, list[Forecast]] = {}
    for row in rows.astype(object).where(rows.notna(), None).to_dict("records"):
        by_district.setdefault(row["area"], []).append(_forecast(row))
    return by_district


def past_of(issue: Issue, rows: pd.DataFrame, first_date: date, like: Rain) -> list[Past]:
    """What was issued, then the hindcasts at the desk's usual delay for the other days."""
    rows = rows[(rows["lead_days"] == 1) & (rows["target_date"] <= pd.Timestamp(issue.issue_date))]
    issued = rows[rows["kind"] == Kind.ISSUED]
    hindcast = rows[
        (rows["delay_days"] == issue.usual_delay_days)
        & ~rows["target_date"].isin(issued["target_date"])
    ]

    def spread(some: pd.DataFrame, values: Any) -> Rain:
        array = np.full_like(like, np.nan)
        array[positions(some, "target_date", first_date)] = values
        return array

    def past(kind: Kind, some: pd.DataFrame) -> Past:
        official = some[some["is_official"]]
        by_model = {OFFICIAL: official} | {
            model: some[some["model"] == model]
            for model in DAILY_MODELS
            if model != REGIONAL
            if model != issue.official_model or model == "climatology"
        }
        return Past(
            kind,
            {model: spread(each, each["forecast_mm"]) for model, each in by_model.items()},
            spread(official, [INTENSITY_BY_LABEL[each].from_mm for each in official["intensity"]]),
            spread(official, official["in_training"]),
        )

    return [past(Kind.ISSUED, issued), past(Kind.HINDCAST, hindcast)]


def _forecast(row: Mapping[Any, Any]) -> Forecast:
    values = {name: row[name] for name in Forecast.__dataclass_fields__}
    values["target_date"] = row["target_date"].date()
    values["intensity"] = INTENSITY_BY_LABEL[row["intensity"]]
    return Forecast(**values)
