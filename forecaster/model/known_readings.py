"""The readings of a history that were known on each issue date, by the rules of `rain.arrival`."""

from dataclasses import dataclass

import numpy as np

from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Indices, Rain
from forecaster.rain.arrival import whole_day_delay
from forecaster.rain.history import History

NO_READING = -1


@dataclass(frozen=True)
class Morning:
    """Each rain day as it is known on the morning that ends it, before any grid has come."""

    districts: Atlas
    district_mm: Rain
    """(days, districts)."""
    place_mm: Rain
    """(days, places)."""

    def field_mm(self, days: Indices) -> Rain:
        return self.districts.spread_over_field(self.district_mm[days])


@dataclass(frozen=True)
class Known:
    """What could be seen on some issue dates. Days count from the history's first."""

    newest_day: Indices
    """(issue dates, places): the day of each place's newest reading, or NO_READING."""
    morning: Morning | None
    """How the issue date's own rain day looked, if its readings count but its grid does not."""


def known_on(
    history: History, issue_days: Indices, *, delay_days: int, is_live: bool = False
) -> Known:
    """Each place's newest reading on each issue date, at this delay."""
    days = len(history.rain_mm)
    whole_delay_days = whole_day_delay(delay_days, is_live=is_live)
    morning = morning_of(history) if delay_days < whole_delay_days else None
    # Row n holds each place's newest reading among the first n days.
    read_on = np.where(np.isfinite(history.rain_mm), np.arange(days)[:, None], NO_READING)
    newest = np.maximum.accumulate(np.pad(read_on, ((1, 0), (0, 0)), constant_values=NO_READING))
    newest_day = newest[np.clip(issue_days + 1 - whole_delay_days, 0, days)]
    if morning:
        is_held = (issue_days >= 0) & (issue_days < days)
        is_read = np.isfinite(morning.place_mm.take(issue_days, axis=0, mode="clip"))
        newest_day = np.where(is_read & is_held[:, None], issue_days[:, None], newest_day)
    return Known(newest_day, morning)


def morning_of(history: History) -> Morning:
    """On a day without the office's own readings, the districts' figures are used instead."""
    districts, areas = history.atlas.districts, history.place_areas
    is_member = np.array([[area == district for district in districts] for area in areas])
    has_own = history.is_local.any(axis=1, keepdims=True)
    is_read = np.where(has_own, history.is_local, is_member.any(axis=1))
    read_mm = np.where(is_read, history.rain_mm, np.float32(np.nan))
    district_mm = weighted_means(read_mm, is_member.astype(np.float32))
    estimate_mm = weighted_means(district_mm, areas.shares_in(districts))
    is_estimated = ~is_read & ~is_member.any(axis=1)
    return Morning(districts, district_mm, np.where(is_estimated, estimate_mm, read_mm))
