"""Readings on their way from a source to the store."""

from dataclasses import dataclass
from datetime import date

from forecaster.geography.areas import Gazetteer
from forecaster.geography.grids import Grid, Rain
from forecaster.rain.calendar import Dates
from forecaster.rain.sources import Source


@dataclass(frozen=True)
class Finding:
    """Readings that a quality check set aside, and why."""

    rule: str
    detail: str


@dataclass(frozen=True)
class RainGrid:
    """One of IMD's grids as it was read, not yet checked."""

    source: Source
    dates: Dates
    grid: Grid
    rain_mm: Rain
    """(dates, rows, columns)."""


@dataclass(frozen=True)
class GridReadings:
    """A grid, checked and reduced to what is kept of it."""

    source: Source
    dates: Dates
    districts: Gazetteer
    district_mm: Rain
    """(dates, districts)."""
    field_mm: Rain
    """(dates, field cells)."""
    window_mm: Rain | None = None
    """(dates, window cells), of the 0.25 degree grid alone."""
    findings: tuple[Finding, ...] = ()

    @property
    def first_date(self) -> date:
        return date.fromisoformat(str(self.dates.min()))

    @property
    def last_date(self) -> date:
        return date.fromisoformat(str(self.dates.max()))
