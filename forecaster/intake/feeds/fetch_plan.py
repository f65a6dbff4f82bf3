"""What to ask the live sources for. Quick: it loads no array library."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from forecaster.config import Sources
from forecaster.rain.days import DAY, date_range
from forecaster.rain.sources import Source
from forecaster.store.connection import Database
from forecaster.store.freshness import days_held

# The models read 210 days, and the accuracy section needs 90 days of their forecasts.
BACKFILL_SPAN = 300 * DAY
REVISION_SPAN = 7 * DAY
OLD_GAP_PAUSE = 7 * DAY
# The warehouse is held only while storing, so that a long fetch and the daily run take turns.
LOCK_WAIT_SECONDS = 1800
TABLE_SUBJECT = "district table"
GRIDS = [Source.FINAL_GRID, Source.PROVISIONAL_GRID]


@dataclass(frozen=True)
class FetchPlan:
    """Years and days come newest first."""

    table: bool
    years: tuple[int, ...]
    days: tuple[date, ...]

    def __bool__(self) -> bool:
        return bool(self.table or self.years or self.days)


def plan_range(
    db: Database, sources: Sources, first_date: date, last_date: date, *, today: date
) -> FetchPlan:
    """Whatever of a span is lacking, from the archive where it may exist."""
    if not sources.imd_grid.enabled:
        return FetchPlan(sources.imd_district.enabled, (), ())
    final = days_held(db, [Source.FINAL_GRID], first_date, last_date)
    years = {day.year for day in date_range(first_date, last_date) if day not in final}
    return FetchPlan(
        sources.imd_district.enabled,
        tuple(sorted((year for year in years if year < today.year), reverse=True)),
        _wanted_days(db, first_date, last_date, today),
    )


def plan_daily(db: Database, sources: Sources, *, today: date) -> FetchPlan:
    """The last week again, for revisions, and the gaps behind it."""
    days = _wanted_days(db, today - BACKFILL_SPAN, today, today) if sources.imd_grid.enabled else ()
    return FetchPlan(sources.imd_district.enabled, (), days)


def without_repeats(
    plan: FetchPlan, answers: Mapping[str, date], *, today: date, is_waiting: bool
) -> FetchPlan:
    """For a run that fires every hour: each thing once a day, and old gaps once a week.

    While the forecast is waiting for yesterday's readings, those are asked for every time.
    """

    def is_due(day: date) -> bool:
        pause = DAY if day >= today - REVISION_SPAN else OLD_GAP_PAUSE
        is_awaited = is_waiting and day == today - DAY
        return is_awaited or answers.get(str(day), date.min) + pause <= today

    return FetchPlan(
        plan.table and (is_waiting or answers.get(TABLE_SUBJECT) != today),
        plan.years,
        tuple(filter(is_due, plan.days)),
    )


def _wanted_days(db: Database, first_date: date, last_date: date, today: date) -> tuple[date, ...]:
    held = days_held(db, GRIDS, first_date, last_date)
    days = reversed(date_range(first_date, last_date))
    return tuple(day for day in days if day not in held or day >= today - REVISION_SPAN)
