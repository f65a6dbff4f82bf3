"""Checked readings on their way from a source to the store."""

from dataclasses import dataclass
from datetime import date

from forecaster.geography.grids import Rain
from forecaster.rain.normals import Dates
from forecaster.rain.sources import Source


@dataclass(frozen=True)
class Finding:
    """Readings that a quality check set aside, and why."""

    rule: str
    detail: str


@dataclass(frozen=True)
class GridReadings:
    """A grid, reduced to what is kept of it."""

    source: Source
    dates: Dates
    district_mm: Rain
    """(dates, districts)."""
    field_mm: Rain
    """(dates, field cells)."""
    findings: tuple[Finding, ...]

    @property
    def first_date(self) -> date:
        return date.fromisoformat(str(self.dates.min()))

    @property
    def last_date(self) -> date:
        return date.fromisoformat(str(self.dates.max()))
