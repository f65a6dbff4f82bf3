"""Batches number every change to the warehouse, so that any past state can be read back."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Literal

from forecaster.rain.sources import Source
from forecaster.store.connection import Database, scalar, timestamp

if TYPE_CHECKING:
    from forecaster.rain.readings import Finding

BatchKind = Literal[
    "file", "fetch", "ruling", "withdrawal", "gauges", "forecasts", "areas", "upgrade", "restore"
]

# As `as_of`, a batch later than any: the present state.
LATEST = 2**31 - 1
# The rows of a revised table that stood once batch $as_of was stored.
STANDING = "batch_id <= $as_of AND (replaced_in IS NULL OR replaced_in > $as_of)"


def newest_batch(db: Database) -> int:
    return int(scalar(db, "SELECT coalesce(max(batch_id), 0) FROM internal.batches"))


def add_batch(
    db: Database,
    kind: BatchKind,
    name: str,
    *,
    now: datetime,
    digest: str | None = None,
    source: Source | None = None,
    first_date: date | None = None,
    last_date: date | None = None,
) -> int:
    """Number a change. The dates are the span of rain days whose readings it may alter."""
    return int(
        scalar(
            db,
            """
            INSERT INTO internal.batches
            SELECT coalesce(max(batch_id), 0) + 1, ?, ?, ?, ?, ?, ?, ?, NULL FROM internal.batches
            RETURNING batch_id
            """,
            [timestamp(now), kind, name, digest, source, first_date, last_date],
        )
    )


def withdraw_batch(db: Database, batch_id: int, *, now: datetime) -> int:
    """Stop a batch from counting. Returns the batch that records this."""
    name, first_date, last_date = db.execute(
        "SELECT name, first_date, last_date FROM internal.batches WHERE batch_id = ?", [batch_id]
    ).fetchall()[0]
    withdrawal = add_batch(
        db, "withdrawal", name, now=now, first_date=first_date, last_date=last_date
    )
    db.execute(
        "UPDATE internal.batches SET withdrawn_in = ? WHERE batch_id = ?", [withdrawal, batch_id]
    )
    return withdrawal


def changed_span(
    db: Database, *, after_batch: int, source: Source | None = None
) -> tuple[date, date] | None:
    """The rain days whose readings the later batches, of one source or any, may have altered."""
    first_date, last_date = db.execute(
        """
        SELECT min(first_date), max(last_date) FROM internal.batches
        WHERE batch_id > $1 AND (source = $2 OR $2 IS NULL)
        """,
        [after_batch, source],
    ).fetchall()[0]
    return (first_date, last_date) if first_date else None


def take_unsettled_span(db: Database) -> tuple[date, date] | None:
    """The rain days that a migration left to be settled. The caller's transaction must do so."""
    spans = db.execute("FROM internal.unsettled").fetchall()
    if not spans:
        return None
    db.execute("DELETE FROM internal.unsettled")
    return min(first for first, _ in spans), max(last for _, last in spans)


def first_source(db: Database) -> Source | None:
    held = scalar(db, "SELECT source FROM internal.batches WHERE source NOT NULL LIMIT 1")
    return Source(held) if held else None


def add_findings(db: Database, batch_id: int, findings: Sequence["Finding"]) -> None:
    for finding in findings:
        db.execute(
            "INSERT INTO internal.findings VALUES (?, ?, ?)",
            [batch_id, finding.rule, finding.detail],
        )


def files_by_digest(db: Database) -> dict[str, int]:
    """The batches of the imported files that still count."""
    query = "SELECT digest, batch_id FROM internal.counting_batches WHERE kind = 'file'"
    return dict(db.execute(query).fetchall())


def revise(
    db: Database,
    table: str,
    wanted: str,
    *,
    scope: str,
    parameters: Mapping[str, object],
    batch_id: int,
    order: str,
) -> None:
    """Make the standing rows of a table that match `scope` equal to those that `wanted` selects.

    Rows that already agree are left alone and the others are marked replaced, never deleted.
    `wanted` and `scope` are SQL and together use every parameter. New rows are stored in
    `order`, which starts with a date so that reading a span of days skips the rest of the table.
    """
    columns = _value_columns(db, table)
    same = " AND ".join(f"old.{column} IS NOT DISTINCT FROM new.{column}" for column in columns)
    listed = ", ".join(columns)
    standing = (
        f"SELECT rowid AS row_id, {listed} FROM {table} WHERE replaced_in IS NULL AND {scope}"
    )
    db.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE differences AS
        SELECT old.row_id, new.*
        FROM ({standing}) AS old
        FULL JOIN (SELECT {listed}, true AS is_wanted FROM ({wanted})) AS new ON {same}
        WHERE old.row_id IS NULL OR is_wanted IS NULL
        """,
        parameters,
    )
    db.execute(
        f"UPDATE {table} SET replaced_in = ? WHERE rowid IN (SELECT row_id FROM differences)",
        [batch_id],
    )
    db.execute(
        f"""
        INSERT INTO {table} BY NAME
        SELECT {listed}, ? AS batch_id FROM differences WHERE is_wanted
        ORDER BY {order}
        """,
        [batch_id],
    )
    db.execute("DROP TABLE differences")


def _value_columns(db: Database, table: str) -> Sequence[str]:
    return [
        column for column in db.table(table).columns if column not in {"batch_id", "replaced_in"}
    ]
