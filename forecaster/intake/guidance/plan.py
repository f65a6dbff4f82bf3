"""Which runs of the weather models to ask for. Quick: it loads no array library."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from forecaster.config import Mirrors, Sources
from forecaster.intake.guidance.products import PRODUCTS, Product
from forecaster.rain.arrival import BETWEEN_RUNS, first_run_start, last_run_start
from forecaster.rain.days import DAY, LEAD_DAYS, date_range, ist_date
from forecaster.store.connection import Database
from forecaster.store.held_runs import held_runs


@dataclass(frozen=True)
class Wanted:
    """One run of a model: the first of `starts` that can be had whole."""

    product: Product
    roots: tuple[str, ...]
    starts: tuple[datetime, ...]
    held_at: datetime | None
    """The start of the best run that is held already, which all of these would better."""


def plan_today(db: Database, sources: Sources, *, now: datetime, once_a_day: bool) -> list[Wanted]:
    """The newest run that covers tomorrow's rain day, where it is newer than what is held.

    With `once_a_day`, a model whose morning run is in is left alone until tomorrow.
    """
    today = ist_date(now)
    due_at = last_run_start(today)
    # The run of 06 UTC starts after tomorrow's rain day has begun.
    starts = _starts_back(due_at + BETWEEN_RUNS, first_run_start(today))
    wanted = _wanted(sources, starts, _held(db, sources, starts[-1], starts[0]), now)
    return [each for each in wanted if not (once_a_day and each.held_at and each.held_at >= due_at)]


def plan_span(
    db: Database, sources: Sources, first_date: date, last_date: date, *, now: datetime
) -> list[Wanted]:
    """Each day's last run, newest first, back to the one that the first day's forecast uses."""
    days = [
        _starts_back(last_run_start(day + DAY), datetime.combine(day, time(tzinfo=UTC)))
        for day in reversed(date_range(first_date - DAY, last_date))
    ]
    held = _held(db, sources, days[-1][-1], days[0][0])
    return [wanted for starts in days for wanted in _wanted(sources, starts, held, now)]


def enabled_products(sources: Sources) -> list[Product]:
    return [product for product in PRODUCTS if _mirrors(sources, product).enabled]


def _mirrors(sources: Sources, product: Product) -> Mirrors:
    mirrors: Mirrors = getattr(sources, product.section)
    return mirrors


def _held(
    db: Database, sources: Sources, first_at: datetime, last_at: datetime
) -> set[tuple[str, datetime]]:
    runs = held_runs(db, first_at, last_at) if enabled_products(sources) else []
    return {(run.model, run.run_at) for run in runs}


def _starts_back(newest_at: datetime, oldest_at: datetime) -> list[datetime]:
    count = (newest_at - oldest_at) // BETWEEN_RUNS + 1
    return [newest_at - back * BETWEEN_RUNS for back in range(count)]


def _wanted(
    sources: Sources, starts: list[datetime], held: Collection[tuple[str, datetime]], now: datetime
) -> Iterator[Wanted]:
    for product in enabled_products(sources):
        ranked = _best_first(product, starts, now)
        held_at = next((start for start in ranked if (product.model, start) in held), None)
        if better := tuple(ranked[: ranked.index(held_at)] if held_at else ranked):
            yield Wanted(product, tuple(map(str, _mirrors(sources, product).urls)), better, held_at)


def _best_first(product: Product, starts: list[datetime], now: datetime) -> list[datetime]:
    """Those that should be out. Until November 2024, half of IFS's runs ended after three days."""
    published = [
        start
        for start in starts
        if product.archived_from <= start <= now - product.published_after
        and start not in product.corrupt_runs
    ]
    return sorted(published, key=lambda start: product.steps(start, len(LEAD_DAYS)) is None)
