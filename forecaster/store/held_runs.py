"""Which runs of the weather models the warehouse holds. Quick: it loads no array library."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from forecaster.store.batches import LATEST
from forecaster.store.connection import Database

# The runs that started from $first_at to $last_at, as they stood once batch $as_of was stored.
STANDING_RUNS = """
    FROM internal.guidance_runs
    WHERE run_at BETWEEN $first_at AND $last_at AND run_id IN (
        SELECT max(run_id) FROM internal.guidance_history
        WHERE run_at BETWEEN $first_at AND $last_at
            AND batch_id <= $as_of AND (withdrawn_in IS NULL OR withdrawn_in > $as_of)
        GROUP BY model, run_at
    )
"""
EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
FURTHEST = datetime(9999, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class HeldRun:
    """A `GuidanceRun` without its rain."""

    model: str
    run_at: datetime
    first_date: date
    last_date: date
    version: str


def held_runs(
    db: Database, first_at: datetime, last_at: datetime, *, as_of: int = LATEST
) -> list[HeldRun]:
    """The runs that started in a span, both ends included, oldest first."""
    return _headers(db, "", standing_runs_parameters(first_at, last_at, as_of))


def newest_runs(
    db: Database, *, until: datetime = FURTHEST, as_of: int = LATEST
) -> dict[str, HeldRun]:
    """By model, the last run that started at or before `until`."""
    newest = "QUALIFY run_at = max(run_at) OVER (PARTITION BY model)"
    return {
        run.model: run
        for run in _headers(db, newest, standing_runs_parameters(EARLIEST, until, as_of))
    }


def standing_runs_parameters(
    first_at: datetime, last_at: datetime, as_of: int
) -> dict[str, object]:
    return {"first_at": utc_timestamp(first_at), "last_at": utc_timestamp(last_at), "as_of": as_of}


def utc_timestamp(instant: datetime) -> datetime:
    """A run's start as it is stored: UTC with no zone."""
    return instant.astimezone(UTC).replace(tzinfo=None)


def _headers(db: Database, condition: str, span: dict[str, object]) -> list[HeldRun]:
    rows = db.execute(
        f"""
        SELECT model, run_at, first_date, last_date, version {STANDING_RUNS} {condition}
        ORDER BY run_at, model
        """,
        span,
    ).fetchall()
    return [HeldRun(model, run_at.replace(tzinfo=UTC), *rest) for model, run_at, *rest in rows]
