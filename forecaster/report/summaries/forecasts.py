"""One day's forecast for one area, and which of its figures a reader is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any

import pandas as pd

from forecaster.geography.areas import Area
from forecaster.model.headlines import headline_classes
from forecaster.rain.classes import (
    HEAVY_MM,
    INTENSITIES,
    INTENSITY_BY_LABEL,
    MODERATE_MM,
    RAINY_MM,
    Intensity,
    intensity_of,
)
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.risk import is_risk

# Beyond this lead there is too little skill for an amount, or for a chance to the last digit.
LAST_PRECISE_LEAD_DAYS = 2
# From here a chance is said in words even though the headline names something else.
NOTABLE_CHANCE = 0.1


@dataclass(frozen=True)
class Forecast:
    """The range and chances are None if the model gives none."""

    target_date: date
    lead_days: int
    intensity: Intensity
    """The class of the median."""
    forecast_mm: float
    """The mean. Show `amount_mm` instead, which cannot contradict the headline."""
    median_mm: float | None
    low_mm: float | None
    high_mm: float | None
    p_rainy: float | None
    p_moderate: float | None
    p_heavy: float | None
    is_climatological: bool
    in_training: bool
    headline_class: Intensity
    p_local_heavy: float | None = None
    p_wet_three_days: float | None = None
    guidance_run_at: datetime | None = None

    @property
    def chances(self) -> dict[float, float | None]:
        """Of an average of at least each of these amounts."""
        return {RAINY_MM: self.p_rainy, MODERATE_MM: self.p_moderate, HEAVY_MM: self.p_heavy}

    @property
    def headline_event_mm(self) -> float:
        """The least amount of the class named, kept within the amounts that have a chance."""
        return min(max(self.headline_class.from_mm, RAINY_MM), HEAVY_MM)

    @property
    def headline_chance(self) -> float | None:
        return self.chances[self.headline_event_mm]

    @property
    def is_expected(self) -> bool:
        """The class named is at least as likely as not; otherwise it is only possible."""
        return self.intensity.from_mm >= self.headline_class.from_mm

    @property
    def is_dry(self) -> bool:
        return self.headline_class.from_mm < RAINY_MM and not self.is_climatological

    @property
    def is_at_risk(self) -> bool:
        return is_risk(self.headline_class) and not self.is_climatological

    @property
    def is_moderate_or_heavier(self) -> bool:
        """The headline names moderate rain, with a chance that covers the classes above it too."""
        return self.headline_class.from_mm == MODERATE_MM and self.p_moderate is not None

    @property
    def is_precise(self) -> bool:
        return self.lead_days <= LAST_PRECISE_LEAD_DAYS

    @property
    def may_shower(self) -> bool:
        return _is_notable(self.p_rainy)

    @property
    def may_be_heavy_in_places(self) -> bool:
        return _is_notable(self.p_local_heavy) and not self.is_climatological

    @property
    def amount_mm(self) -> float | None:
        """The mean, if the headline and the range leave room for it. A dry day has no amount."""
        if self.is_dry or self.is_climatological or not self.is_precise:
            return None
        lowest_mm = max(self.intensity.from_mm, INTENSITIES[1].from_mm)
        fits_classes = lowest_mm <= intensity_of(self.forecast_mm).from_mm
        fits_classes &= intensity_of(self.forecast_mm).from_mm <= self.headline_class.from_mm
        fits_range = (self.low_mm or 0) <= self.forecast_mm <= (self.high_mm or self.forecast_mm)
        return self.forecast_mm if fits_classes and fits_range else None

    @property
    def range_mm(self) -> tuple[float, float] | None:
        if self.is_dry or self.is_climatological or not self.is_precise:
            return None
        return None if self.low_mm is None or self.high_mm is None else (self.low_mm, self.high_mm)

    @property
    def gravity(self) -> tuple[bool, float, bool]:
        """Forecasts of equal gravity are told in the same words."""
        return (not self.is_climatological, self.headline_class.from_mm, self.is_expected)

    @property
    def risk(self) -> tuple[float, ...]:
        """Sorts forecasts, the gravest last."""
        return (*self.gravity, self.headline_chance or 0, self.forecast_mm)


def forecasts_of(issue: Issue, rows: pd.DataFrame) -> dict[Area, tuple[Forecast, ...]]:
    """Each stored area's official forecasts of the issue, by lead, from `read_forecasts`."""
    rows = rows[
        (rows["issue_date"] == pd.Timestamp(issue.issue_date))
        & (rows["kind"] == issue.kind)
        & (rows["model"] == issue.official_model)
        & ((rows["delay_days"] == issue.delay_days) | (issue.kind == Kind.ISSUED))
    ].sort_values("lead_days")
    if rows["headline_class"].isna().any():
        rows = rows.assign(headline_class=_headline_labels(rows))
    by_area: dict[Area, tuple[Forecast, ...]] = {}
    for row in rows.astype(object).where(rows.notna(), None).to_dict("records"):
        area = Area(row["area_set"], row["area"])
        by_area[area] = (*by_area.get(area, ()), _forecast(row))
    return by_area


def _headline_labels(rows: pd.DataFrame) -> list[str]:
    """Forecasts of version 0.1.0 were stored without one, but their chances give it."""
    numbers = headline_classes(
        {str(name): values.to_numpy(float) for name, values in rows.filter(regex="^p_").items()},
        rows["intensity"].map(lambda label: INTENSITY_BY_LABEL[label].from_mm).to_numpy(float),
        rows["lead_days"].to_numpy(int),
        rows["is_climatological"].to_numpy(bool),
    )
    return [INTENSITIES[number].label for number in numbers]


def _forecast(row: Mapping[Any, Any]) -> Forecast:
    values = {field.name: row[field.name] for field in fields(Forecast)}
    values["target_date"] = row["target_date"].date()
    for name in ("intensity", "headline_class"):
        values[name] = INTENSITY_BY_LABEL[row[name]]
    return Forecast(**values)


def _is_notable(chance: float | None) -> bool:
    return round(chance or 0, 2) >= NOTABLE_CHANCE
