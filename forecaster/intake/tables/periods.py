"""How long an amount took to fall: a day, an hour, or longer, which is no reading."""

import re

import numpy as np
import pandas as pd

from forecaster.errors import ForecasterError
from forecaster.intake.options import Interval, Role, TableOptions
from forecaster.intake.tables.checks import Cells
from forecaster.intake.tables.dates import NO_TIME
from forecaster.intake.tables.headings import interval_of, is_running_total, is_summary
from forecaster.intake.tables.layouts import Layout
from forecaster.rain.calendar import Dates

# Manual readings are logged at 08:00 or 08:30; this many times of day can only be telemetry.
TELEMETRY_TIMES = 6
NOON_MINUTE = 720
# Daily rain falls from one day to the next about as often as it rises; a running total, by a slip.
RISES_PER_SLIP = 4
# Without a title to say so, it takes this many evenly spaced dates to make a series of totals.
SERIES_DATES = 3

_DAILY = re.compile(r"daily|da(y|te).?wise|24 ?h|today|दैनिक|आज की", re.IGNORECASE)
_WEEKLY = re.compile(r"weekly|week end|(for|during) the week|साप्ताहिक", re.IGNORECASE)
_MONTHLY = re.compile(r"monthly|month.?wise|मासिक|माहवार", re.IGNORECASE)


def is_hourly(cells: Cells, options: TableOptions) -> bool:
    header, timing = cells.body.table.header, cells.timing
    times = np.unique(timing.minutes[timing.minutes != NO_TIME])
    interval = options.interval or interval_of(header.headings[header.rain_columns[0]])
    if interval == Interval.HOURLY and not len(times):
        raise ForecasterError("it has hourly amounts but no times. Add a column headed Time.")
    if interval or not len(times):
        return interval == Interval.HOURLY
    if len(times) > 1 and _has_several_a_day(cells):
        if len(times) >= TELEMETRY_TIMES:
            return True
        raise ForecasterError(
            "a gauge has readings at several times of one day. If they are to be added up, give "
            "--interval hourly; if each is the whole day's rain, --interval daily."
        )
    if times[-1] >= NOON_MINUTE:
        raise ForecasterError(
            f"it has readings at {times[-1] // 60}:{times[-1] % 60:02}, but a rain day ends at "
            "08:30. If each is the rain of an hour, give --interval hourly; if it is the rain of "
            "the 24 hours to that morning, --interval daily."
        )
    return False


def refuse_totals(cells: Cells, options: TableOptions) -> None:
    """Unless the user or a heading says that the amounts are daily."""
    table = cells.body.table
    headings = (table.header.headings[column] for column in table.header.rain_columns)
    if options.interval or any(map(_DAILY.search, headings)):
        return
    title = " ".join(line for line in table.titles if not _DAILY.search(line))
    is_running = Role.RAIN not in options.columns and _are_running_totals(cells, title)
    is_register = table.header.layout in {Layout.MONTH_ROWS, Layout.MONTH_COLUMNS}
    period = None if is_register else _period_between(cells.timing.dates, title)
    if is_running or period:
        evidence = "title, its amounts are running" if is_running else f"dates, it holds {period}"
        raise ForecasterError(
            f"to judge by its {evidence} totals, which cannot be used. Import each day's own "
            "rain instead. Only if each amount is one day's rain, give --interval daily."
        )


def _has_several_a_day(cells: Cells) -> bool:
    timing = cells.timing
    days = np.unique(timing.dates[:, 0], return_inverse=True)[1][timing.of_row]
    places = cells.spot[:, 0] * len(timing.dates)
    return len(np.unique(places + days)) < len(np.unique(places + timing.of_row))


def _are_running_totals(cells: Cells, title: str) -> bool:
    """The title says so, no other column can be what it means, and the amounts do not deny it."""
    header = cells.body.table.header
    others = (header.headings[column] for column in header.unread_columns)
    if not is_running_total(title) or any(is_running_total(h) or is_summary(h) for h in others):
        return False
    is_read = np.isfinite(cells.rain_mm) & ~np.isnat(cells.dates)
    keys = [cells.at(cells.spot, is_read), cells.at(cells.dates, is_read).view(np.int64)]
    rain_mm = pd.Series(cells.rain_mm[is_read], keys).sort_index()
    steps = rain_mm.groupby(level=0).diff()
    return bool(rain_mm.any() and RISES_PER_SLIP * (steps < 0).sum() <= (steps > 0).sum())


def _period_between(dates: Dates, title: str) -> str | None:
    """Weekly or monthly, if the dates are spaced as such totals are."""
    dates = np.unique(dates[~np.isnat(dates)])
    if not len(dates):
        return None
    gaps, is_series = np.diff(dates).astype(int), len(dates) >= SERIES_DATES
    if (gaps % 7 == 0).all() and (_WEEKLY.search(title) or (is_series and gaps.min() == 7)):
        return "weekly"
    # A month's total is dated by its first or its last day.
    is_on_edge = (dates - 1).astype("datetime64[M]") != (dates + 1).astype("datetime64[M]")
    is_monthly = _MONTHLY.search(title) or (is_series and gaps.min() <= 31)
    return "monthly" if is_monthly and is_on_edge.all() and (gaps >= 28).all() else None
