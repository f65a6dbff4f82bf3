"""Readings on their way from a source to the store."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from forecaster.geography.areas import Gazetteer
from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import FINE, Grid, Rain, regional_field, window_of
from forecaster.rain.calendar import Dates
from forecaster.rain.sources import Source


@dataclass(frozen=True)
class Finding:
    """Something in a file that was not loaded, and why."""

    rule: str
    detail: str


@dataclass(frozen=True)
class RainGrid:
    """One of IMD's grids as it was read."""

    source: Source
    dates: Dates
    grid: Grid
    rain_mm: Rain
    """(dates, rows, columns)."""


@dataclass(frozen=True)
class GridReadings:
    """A grid, reduced to what is kept of it."""

    source: Source
    dates: Dates
    districts: Gazetteer
    district_mm: Rain
    """(dates, districts)."""
    field_mm: Rain
    """(dates, field cells)."""
    window_mm: Rain | None = None
    """(dates, window cells), of the 0.25 degree grid alone."""

    @property
    def first_date(self) -> date:
        return date.fromisoformat(str(self.dates.min()))

    @property
    def last_date(self) -> date:
        return date.fromisoformat(str(self.dates.max()))

    def until(self, last_date: date) -> "GridReadings":
        is_kept = self.dates <= np.datetime64(last_date)
        return replace(
            self,
            dates=self.dates[is_kept],
            district_mm=self.district_mm[is_kept],
            field_mm=self.field_mm[is_kept],
            window_mm=None if self.window_mm is None else self.window_mm[is_kept],
        )


def kept_readings(read: RainGrid, districts: Atlas) -> GridReadings:
    return GridReadings(
        read.source,
        read.dates,
        districts,
        districts.grid_means(read.rain_mm, read.grid),
        regional_field(read.rain_mm, read.grid),
        window_of(read.rain_mm) if read.grid == FINE else None,
    )
