"""What can be said of a reading that is not believed. It loads no array library."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from forecaster.rain.sources import Source


class Verdict(StrEnum):
    UNCONFIRMED = "unconfirmed"
    """It may be true. The operator is asked."""
    SET_ASIDE = "set aside"
    """It is known to be false. The operator is told."""


class Extent(StrEnum):
    """How much of a source was judged as one."""

    READING = "reading"
    DISTRICT = "district"
    DAY = "day"
    YEAR = "year"


class Rule(StrEnum):
    SPIKE = "spike"
    LONE = "lone extreme"
    BEYOND_RECORD = "beyond the record"
    CONTRADICTED = "contradicted"
    FALSE_ZEROS = "false zeros"
    REPEATED = "repeated day"
    FLIPPED = "flipped grid"
    TOTALS = "running totals"
    IMPLAUSIBLE_YEAR = "implausible year"
    DRY_CELLS = "falsely dry cells"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Reading:
    """A gauge's amount, or a source's average for one of the 33 districts or a new one."""

    rain_date: date
    source: Source
    district: str | None
    """None for a grid's cells outside the state."""
    gauge_id: int | None
    gauge: str | None
    rain_mm: float
    filed_under: str | None = field(default=None, kw_only=True)
    """The district of 2023 that a gauge's file named."""

    @property
    def place(self) -> str:
        if self.gauge:
            return f"{self.gauge} ({self.filed_under or self.district})"
        return self.district or "cells outside the state"


@dataclass(frozen=True)
class DoubtedReading(Reading):
    verdict: Verdict
    rule: Rule
    extent: Extent
    why: str
    """A clause in lower case, such as "no gauge near it had more than 28 mm"."""


@dataclass(frozen=True)
class Ruling(Reading):
    """The operator's confirmation or rejection of a reading."""

    is_confirmed: bool
