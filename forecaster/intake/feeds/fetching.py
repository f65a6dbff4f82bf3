"""Carrying out a fetch plan. What has arrived is stored as it comes, so a broken fetch resumes."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from itertools import takewhile
from typing import Any

from forecaster.config import Sources
from forecaster.geography.atlas import shipped_atlas
from forecaster.home import Home
from forecaster.intake.feeds.fetch_plan import (
    BACKFILL_SPAN,
    LOCK_WAIT_SECONDS,
    REVISION_SPAN,
    TABLE_SUBJECT,
    FetchPlan,
    plan_range,
)
from forecaster.intake.feeds.http import open_downloader
from forecaster.intake.feeds.imd_district import DistrictTable, fetch_table
from forecaster.intake.feeds.imd_grid import GridFeed
from forecaster.intake.feeds.requests import UnreachableError, failure_of
from forecaster.intake.recording import record_fetched_grid, record_fetched_table
from forecaster.quality.settling import changing_readings
from forecaster.quality.summary import describe_doubts
from forecaster.rain.days import ist_date
from forecaster.rain.readings import GridReadings
from forecaster.store.batches import newest_batch
from forecaster.store.connection import Database
from forecaster.store.ledger import record_answers
from forecaster.store.warehouse import open_warehouse

# A server is left alone after this many requests in a row that it did not answer, or got wrong.
MAX_UNANSWERED = 2
MAX_FAILURES = 8
# Before the span that a run needs, this many unpublished days in a row mean that the feed ends.
MAX_EMPTY_OLD_DAYS = 45
STORE_EVERY_SECONDS = 1

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


@dataclass(frozen=True)
class Answer:
    subject: str
    """The day or year that was asked for."""
    grid: GridReadings | None
    """None if it is not published."""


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
    """Asks one server for grids, and counts its failures to tell when to leave it alone."""

    summary: FetchSummary
    stop_at: float = math.inf
    unanswered: int = 0
    failures: int = 0

    @property
    def seconds_left(self) -> float:
        return self.stop_at - time.monotonic()

    @property
    def can_be_asked(self) -> bool:
        return (
            self.unanswered < MAX_UNANSWERED
            and self.failures < MAX_FAILURES
            and self.seconds_left > 0
        )

    def ask(self, subject: str, request: Callable[[], GridReadings | None]) -> Answer | None:
        """None if the request failed."""
        try:
            grid = request()
        except Exception as error:
            # It is no fault of a working server that our time ran out.
            is_cut_off = self.seconds_left <= 0 and self.summary.has_answer and not self.failures
            if is_cut_off:
                self.summary.days_left += 1
            else:
                self.summary.problems.append(str(failure_of(f"IMD's grid of {subject}", error)))
            self.failures += 1
            self.unanswered = self.unanswered + 1 if isinstance(error, UnreachableError) else 0
            return None
        self.unanswered = self.failures = 0
        self.summary.has_answer = True
        if grid is None:
            self.summary.unpublished.append(subject)
        return Answer(subject, grid)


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
        before = newest_batch(db)
    summary = fetch(home, sources, plan, now=now, progress=progress)
    with open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db:
        summary.findings = describe_doubts(db, before)
    return summary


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
    atlas = shipped_atlas()
    real_time = _Server(summary, stop_at=time.monotonic() + budget_seconds)
    with ThreadPoolExecutor(1) as pool, open_downloader() as downloader:
        table = (
            pool.submit(fetch_table, sources.imd_district, atlas, now=now) if plan.table else None
        )
        feed = GridFeed(downloader, sources.imd_grid, atlas.districts, today)
        years = _ask_years(feed, _Server(summary), progress(plan.years, "Fetching years"))
        archived = _store_grids(home, years, summary, now)
        days = [day for day in plan.days if str(day.year) not in archived]
        summary.days_left = len(days)
        _store_grids(
            home, _ask_days(feed, real_time, progress(days, "Fetching days")), summary, now
        )
    if table:
        with (
            open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db,
            changing_readings(db, now=now),
        ):
            _store_table(db, table, summary, now)
    if table and not table.exception():
        record_answers(home, [TABLE_SUBJECT], today)
    return summary


def _ask_years(feed: GridFeed, server: _Server, years: Iterable[int]) -> Iterator[Answer]:
    for year in takewhile(lambda _: server.can_be_asked, years):
        if answer := server.ask(str(year), partial(feed.year, year)):
            yield answer


def _ask_days(feed: GridFeed, server: _Server, days: Iterable[date]) -> Iterator[Answer]:
    empty_old_days = 0
    for day in days:
        if not server.can_be_asked or empty_old_days >= MAX_EMPTY_OLD_DAYS:
            return
        server.summary.days_left -= 1
        if answer := server.ask(str(day), partial(feed.day, day, seconds_left=server.seconds_left)):
            is_old = day < feed.today - BACKFILL_SPAN
            empty_old_days = empty_old_days + 1 if is_old and not answer.grid else 0
            yield answer


def _in_batches(answers: Iterable[Answer]) -> Iterator[list[Answer]]:
    batch, stored_at = [], time.monotonic()
    for answer in answers:
        batch.append(answer)
        if time.monotonic() - stored_at >= STORE_EVERY_SECONDS:
            yield batch
            batch, stored_at = [], time.monotonic()
    if batch:
        yield batch


def _store_grids(
    home: Home, answers: Iterable[Answer], summary: FetchSummary, now: datetime
) -> set[str]:
    """Returns the subjects that had a grid."""
    published = set()
    for batch in _in_batches(answers):
        grids = {answer.subject: answer.grid for answer in batch if answer.grid}
        with (
            open_warehouse(home, wait_seconds=LOCK_WAIT_SECONDS) as db,
            changing_readings(db, now=now),
        ):
            for grid in grids.values():
                if record_fetched_grid(db, grid, now=now):
                    summary.new_grid_days += len(grid.dates)
        record_answers(home, [answer.subject for answer in batch], ist_date(now))
        published |= set(grids)
    return published


def _store_table(
    db: Database, download: Future[DistrictTable | None], summary: FetchSummary, now: datetime
) -> None:
    try:
        table = download.result()
    except Exception as error:
        summary.problems.append(str(failure_of("IMD's district table", error)))
        return
    summary.has_answer = True
    if table:
        days = record_fetched_table(db, table.readings, now=now)
        summary.new_table_rows = len(days)
        # The table keeps its old faults for ever, and they were reported when new.
        since = min([ist_date(now) - REVISION_SPAN, *days])
        summary.problems += [
            f"IMD's district table, {line}" for line in table.problems(since=since)
        ]
