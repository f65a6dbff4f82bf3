"""The office's gauges in each district: the wettest, and those that have fallen silent."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from forecaster.rain.classes import INTENSITIES
from forecaster.rain.days import DAY, USUAL_DELAY_DAYS

# A gauge is expected to report if it has sent anything in this many days.
EXPECTED_FOR_DAYS = 30
WETTEST_SHOWN = 3


@dataclass(frozen=True)
class Gauges:
    expected: int
    rain_date: date | None
    """The newest day on which any of them had a usable reading."""
    reporting: int
    wettest: tuple[tuple[str, float], ...]
    """Name and amount on that day, of gauges that had rain."""
    silent: tuple[tuple[str, date | None], ...]
    """Name and last usable reading, of gauges with none for yesterday or today; latest first."""


def gauges_by_district(rows: pd.DataFrame, issue_date: date) -> dict[str, Gauges]:
    """From the rows of `read_gauge_days`. A district with no gauges is left out."""
    rows = rows.assign(usable_date=rows["rain_date"].where(rows["quality"] == "ok"))
    # Each gauge's newest usable reading, or failing that any of its rows.
    newest = rows.sort_values("usable_date", na_position="first").drop_duplicates(
        ["district", "gauge"], keep="last"
    )
    due_date = issue_date - USUAL_DELAY_DAYS * DAY
    return {str(name): _gauges(each, due_date) for name, each in newest.groupby("district")}


def _gauges(newest: pd.DataFrame, due_date: date) -> Gauges:
    gauges = [
        (name, None if pd.isna(day) else day.date(), rain_mm)
        for name, day, rain_mm in sorted(
            zip(newest["gauge"], newest["usable_date"], newest["rain_mm"], strict=True),
            key=lambda gauge: gauge[0],
        )
    ]
    rain_date = max((day for _, day, _ in gauges if day), default=None)
    read = [(name, rain_mm) for name, day, rain_mm in gauges if day and day == rain_date]
    wet = [gauge for gauge in read if gauge[1] >= INTENSITIES[1].from_mm]
    silent = [(name, day) for name, day, _ in gauges if not day or day < due_date]
    return Gauges(
        len(gauges),
        rain_date,
        len(read),
        tuple(sorted(wet, key=lambda gauge: -gauge[1])[:WETTEST_SHOWN]),
        tuple(sorted(silent, key=lambda gauge: gauge[1] or date.min, reverse=True)),
    )
