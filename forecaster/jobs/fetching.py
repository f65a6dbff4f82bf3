"""Carrying out a fetch plan. What has arrived is stored as it comes, so a broken fetch resumes."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial

from forecaster.config import ImdGrid, Sources
from forecaster.domain.days import ist_date
from forecaster.domain.readings import GridReadings
from forecaster.home import Home
from forecaster.jobs.fetch_plan import (
    BACKFILL_SPAN,
    REVISION_SPAN,
    TABLE_SUBJECT,
    FetchPlan,
    plan_range,
)
from forecaster.sources.http import Downloader, FetchError, UnreachableError, open_downloader
from forecaster.sources.imd_district import fetch_table
from forecaster.sources.imd_grid import fetch_day, fetch_year
from forecaster.store.feeds import add_fetched_grid, add_fetched_table, set_aside_false_zeros
from forecaster.store.ledger import record_answers
from forecaster.store.readings import changing_readings
from forecaster.store.warehouse import open_warehouse

# A server is left alone after this many requests in a row that it did not answer, or got wrong.
MAX_SILENCES = 2
MAX_FAILURES = 8
# Before the span that a run needs, this many unpublished days in a row mean that the feed ends.
MAX_EMPTY_OLD_DAYS = 45
STORE_EVERY_SECONDS = 1
# The warehouse is held only while storing, so that a long fetch and the daily run take turns.
LOCK_WAIT_SECONDS = 1800

Progress = Callable[[Sequence[date], str], Iterable[date]]


@dataclass
class FetchSummary:
    new_grid_days: int = 0
    new_table_rows: int = 0
    unpublished: list[str] = field(default_factory=list)
    days_left: int = 0
    """Not asked for, because time ran out or the server was failing."""
    has_answer: bool = False
    problems: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)


@dataclass
class _Server:
    """Counts one server's failures, to tell when to leave it alone."""

    summary: FetchSummary
    silences: int = 0
    failures: int = 0

    @property
    def is_down(self) -> bool:
        return self.silences >= MAX_SILENCES or self.failures >= MAX_FAILURES

    def ask(self, subject: str, request: Callable[[], GridReadings | None]) -> GridReadings | None:
        try:
            grid = request()
        except FetchError as error:
            self.failures += 1
            self.silences = self.silences + 1 if isinstance(error, UnreachableError) else 0
            self.summary.problems.append(str(error))
            return None
        self.silences = self.failures = 0
        self.summary.has_answer = True
        if grid is None:
            self.summary.unpublished.append(subject)
        return grid


def fetch_range(
    home: Home,
    sources: Sources,
    first_date: date,
    last_date: date,
    *,
    now: datetime,
    progress: Progress,
) -> FetchSummary:
    with open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db:
        plan = plan_range(db, sources, first_date, last_date, today=ist_date(now))
    return fetch(home, sources, plan, now=now, progress=progress)


def fetch(
    home: Home,
    sources: Sources,
    plan: FetchPlan,
    *,
    now: datetime,
    progress: Progress,
    budget_seconds: float = math.inf,
) -> FetchSummary:
    """The two sources are on different hosts, so they are asked at once and fail apart."""
    summary, today = FetchSummary(), ist_date(now)
    stop_at = time.monotonic() + budget_seconds
    with ThreadPoolExecutor(1) as pool, open_downloader() as downloader:
        table = pool.submit(fetch_table, sources.imd_district, today=today) if plan.table else None
        answers = _ask_for_grids(
            downloader, sources.imd_grid, plan, summary, today, progress, stop_at
        )
        for batch in _in_batches(answers):
            _store_grids(home, [grid for grid in batch.values() if grid], summary, now)
            record_answers(home, batch, today)
    with open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db, changing_readings(db):
        try:
            if table and (fetched := table.result()):
                days = add_fetched_table(db, fetched.readings, now=now)
                summary.new_table_rows = len(days)
                # The table keeps its old faults for ever, and they were reported when new.
                since = min([today - REVISION_SPAN, *days])
                summary.problems += [
                    f"IMD's district table, {line}" for line in fetched.problems(since=since)
                ]
        except FetchError as error:
            summary.problems.append(str(error))
        set_aside_false_zeros(db, today - BACKFILL_SPAN, now=now)
    if table and not table.exception():
        summary.has_answer = True
        record_answers(home, [TABLE_SUBJECT], today)
    return summary


def _ask_for_grids(
    downloader: Downloader,
    settings: ImdGrid,
    plan: FetchPlan,
    summary: FetchSummary,
    today: date,
    progress: Progress,
    stop_at: float,
) -> Iterator[tuple[str, GridReadings | None]]:
    """Each period that the server answered about, with its grid if it had one."""
    archive, archived = _Server(summary), set()
    for start in progress([date(year, 1, 1) for year in plan.years], "Fetching years"):
        if archive.is_down:
            break
        request = partial(fetch_year, downloader, settings, start.year, today=today)
        if grid := archive.ask(str(start.year), request):
            archived.add(start.year)
            yield str(start.year), grid

    real_time, empty_old_days = _Server(summary), 0
    days = [day for day in plan.days if day.year not in archived]
    summary.days_left = len(days)
    for day in progress(days, "Fetching days"):
        seconds_left = stop_at - time.monotonic()
        if real_time.is_down or seconds_left <= 0 or empty_old_days >= MAX_EMPTY_OLD_DAYS:
            break
        request = partial(
            fetch_day, downloader, settings, day, today=today, seconds_left=seconds_left
        )
        grid = real_time.ask(str(day), request)
        if real_time.silences == 1 and summary.has_answer and time.monotonic() >= stop_at:
            summary.problems.pop()  # our time ran out, which is no fault of the server's
            break
        summary.days_left -= 1
        empty_old_days = empty_old_days + 1 if not grid and day < today - BACKFILL_SPAN else 0
        if not real_time.failures:
            yield str(day), grid


def _in_batches(
    answers: Iterable[tuple[str, GridReadings | None]],
) -> Iterator[dict[str, GridReadings | None]]:
    batch, stored_at = {}, time.monotonic()
    for subject, grid in answers:
        batch[subject] = grid
        if time.monotonic() - stored_at >= STORE_EVERY_SECONDS:
            yield batch
            batch, stored_at = {}, time.monotonic()
    if batch:
        yield batch


def _store_grids(
    home: Home, grids: Sequence[GridReadings], summary: FetchSummary, now: datetime
) -> None:
    with open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db, changing_readings(db):
        for grid in grids:
            if add_fetched_grid(db, grid, now=now):
                summary.new_grid_days += len(grid.dates)
                summary.findings += [finding.detail for finding in grid.findings]
