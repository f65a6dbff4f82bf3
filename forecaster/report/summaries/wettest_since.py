"""A line from the record, when a day's rain is the most for a year or longer."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from forecaster.geography.areas import Area
from forecaster.rain.classes import MODERATE_MM
from forecaster.rain.days import DAY
from forecaster.report import formats
from forecaster.report.summaries.observed import Reading, Readings
from forecaster.store.connection import Database
from forecaster.store.report_queries import last_as_wet

YEAR_DAYS = 365
# "The wettest since" is claimed only of a span that was read nearly throughout.
MIN_SHARE_READ = 0.95


def context_lines(
    db: Database, readings: Readings, news: Mapping[Area, Reading], *, as_of: int
) -> dict[Area, str]:
    """A line for each reading that is its area's wettest for a year. Most days have none."""
    days = {
        area.original: (reading.rain_date, reading.rain_mm)
        for area, reading in news.items()
        if _is_wettest_of_year(readings, area, reading)
    }
    found = last_as_wet(db, days, as_of=as_of) if days else {}
    return {
        area: _line(area, news[area], *found[area.original])
        for area in news
        if area.original in found
    }


def _is_wettest_of_year(readings: Readings, area: Area, reading: Reading) -> bool:
    if reading.intensity.from_mm < MODERATE_MM or reading.caveat or reading.is_stale:
        return False
    first_date = max(readings.first_date, reading.rain_date - YEAR_DAYS * DAY)
    year = readings.of_area(area).between(first_date, reading.rain_date - DAY)
    return not np.any(year.rain_mm >= reading.rain_mm)


def _line(
    area: Area, reading: Reading, as_wet_date: date | None, first_date: date, days_read: int
) -> str:
    if days_read < MIN_SHARE_READ * YEAR_DAYS:
        return ""
    # Heavy rain has a sentence of its own, which gives the amount.
    amount = "" if reading.is_recent_downpour else f", with {formats.rough_mm(reading.rain_mm)} mm,"
    opening = (
        f"For {area.title}, {formats.short_date(reading.rain_date)}{amount} was the wettest day"
    )
    if days_read >= MIN_SHARE_READ * (reading.rain_date - (as_wet_date or first_date)).days:
        if as_wet_date:
            return f"{opening} since {as_wet_date:%B %Y}."
        return f"{opening} in this desk’s record, which begins in {first_date:%B %Y}."
    if as_wet_date:
        return f"{opening} on record since {as_wet_date:%B %Y}, though the record has gaps."
    return f"{opening} of the {days_read:,} in this desk’s record, which has gaps."
