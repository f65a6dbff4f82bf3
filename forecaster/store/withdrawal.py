"""Withdrawing a wrong file: its readings stay on record, and stop counting."""

from dataclasses import dataclass
from datetime import date, datetime

from forecaster.rain.sources import Source
from forecaster.store.batches import withdraw_batch
from forecaster.store.connection import Database
from forecaster.store.gauge_figures import settle_gauges
from forecaster.store.gauge_sites import hand_on_sites
from forecaster.store.readings import changing_readings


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


def withdraw(db: Database, file: StoredFile, *, now: datetime) -> None:
    """Whatever the file had corrected or outranked stands again."""
    with changing_readings(db):
        batch_id = withdraw_batch(db, file.import_id, now=now)
        if file.source == Source.GAUGES:
            hand_on_sites(db, file.import_id)
            # Averages that drew on the file go with it, and their days are worked out afresh.
            spans = db.execute(
                """
                UPDATE internal.batches SET withdrawn_in = ?
                WHERE kind = 'gauges' AND withdrawn_in IS NULL AND batch_id > ?
                    AND last_date >= ? AND first_date <= ?
                RETURNING first_date, last_date
                """,
                [batch_id, file.import_id, file.first_date, file.last_date],
            ).fetchall()
            first_dates, last_dates = zip((file.first_date, file.last_date), *spans, strict=True)
            settle_gauges(db, min(first_dates), max(last_dates), now=now)
