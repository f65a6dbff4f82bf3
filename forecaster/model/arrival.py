"""What was known when. The daily run, hindcasts, backtests and training all ask here.

At 09:30 IST on issue date D, a desk holds at best:

- IMD's grids and district table up to rain day D-1;
- the office's own readings up to rain day D, which say nothing of the rain outside the state;
- the weather models' runs that started by 18 UTC on D-1.

The delay is the age of the newest reading, so only at delay 0 is a day known in part.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Rain
from forecaster.rain.guidance import MAX_RUN_AGE, GuidanceRun, last_run_start
from forecaster.rain.history import History

Index = NDArray[np.intp]

NO_READING = -1


@dataclass(frozen=True)
class Morning:
    """Each rain day as it is known on the morning that ends it, before any grid has come."""

    districts: Atlas
    district_mm: Rain
    """(days, districts)."""
    place_mm: Rain
    """(days, places)."""

    def field_mm(self, days: Index) -> Rain:
        return self.districts.spread_over_field(self.district_mm[days])


@dataclass(frozen=True)
class Known:
    """What could be seen on some issue dates. Days count from the history's first."""

    newest_day: Index
    """(issue dates, places): the day of each place's newest reading, or NO_READING."""
    morning: Morning | None
    """How the issue date's own rain day looked, if its readings count but its grid does not."""


def known_on(
    history: History, issue_days: Index, *, delay_days: int, is_live: bool = False
) -> Known:
    """A live run knows whatever the warehouse holds; a hindcast is shown no more than that was."""
    days = len(history.rain_mm)
    morning = morning_of(history) if delay_days == 0 and not is_live else None
    # Row n holds each place's newest reading among the first n days.
    read_on = np.where(np.isfinite(history.rain_mm), np.arange(days)[:, None], NO_READING)
    newest = np.maximum.accumulate(np.pad(read_on, ((1, 0), (0, 0)), constant_values=NO_READING))
    newest_day = newest[np.clip(issue_days + 1 - (1 if morning else delay_days), 0, days)]
    if morning:
        is_held = (issue_days >= 0) & (issue_days < days)
        is_read = np.isfinite(morning.place_mm.take(issue_days, axis=0, mode="clip"))
        newest_day = np.where(is_read & is_held[:, None], issue_days[:, None], newest_day)
    return Known(newest_day, morning)


def morning_of(history: History) -> Morning:
    """On a day with no readings of the office's own, the districts' figures stand in for them."""
    districts, areas = history.atlas.districts, history.place_areas
    is_member = np.array([[area == district for district in districts] for area in areas])
    has_own = history.is_local.any(axis=1, keepdims=True)
    is_read = np.where(has_own, history.is_local, is_member.any(axis=1))
    read_mm = np.where(is_read, history.rain_mm, np.float32(np.nan))
    district_mm = weighted_means(read_mm, is_member.astype(np.float32))
    estimate_mm = weighted_means(district_mm, areas.shares_in(districts))
    is_estimated = ~is_read & ~is_member.any(axis=1)
    return Morning(districts, district_mm, np.where(is_estimated, estimate_mm, read_mm))


def run_span(first_issue_date: date, last_issue_date: date) -> tuple[datetime, datetime]:
    """The first and last start of a run that hindcasts of these dates may use."""
    return last_run_start(first_issue_date) - MAX_RUN_AGE, last_run_start(last_issue_date)


def runs_known_on(
    runs: Sequence[GuidanceRun], issue_date: date, *, is_live: bool = False
) -> Sequence[GuidanceRun]:
    """Of runs in the order of their starts. A live run may use any newer one that it holds."""
    first_at, last_at = run_span(issue_date, issue_date)
    first = bisect_left(runs, first_at, key=lambda run: run.run_at)
    return runs[
        first : None if is_live else bisect_right(runs, last_at, key=lambda run: run.run_at)
    ]
