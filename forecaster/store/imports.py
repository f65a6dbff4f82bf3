"""The imports. One that is withdrawn stays on record, and stops counting."""

from dataclasses import dataclass
from datetime import date, datetime

from forecaster.store.connection import Database


@dataclass(frozen=True)
class StoredFile:
    import_id: int
    name: str
    source: str | None
    first_date: date | None
    last_date: date | None
    stored_at: datetime
    is_withdrawn: bool


def stored_files(db: Database) -> list[StoredFile]:
    """Oldest first. Downloads are among them, under names such as 'IMD grid 2026-07-24'."""
    return [StoredFile(*row) for row in db.execute("FROM imports ORDER BY import_id").fetchall()]


def withdraw_gauge_averages(
    db: Database, file: StoredFile, *, withdrawal_id: int
) -> list[tuple[date, date]]:
    """Withdraw the batches of averages that drew on a file, and give their spans of days."""
    return db.execute(
        """
        UPDATE internal.batches SET withdrawn_in = ?
        WHERE kind = 'gauges' AND withdrawn_in IS NULL AND batch_id > ?
            AND last_date >= ? AND first_date <= ?
        RETURNING first_date, last_date
        """,
        [withdrawal_id, file.import_id, file.first_date, file.last_date],
    ).fetchall()
