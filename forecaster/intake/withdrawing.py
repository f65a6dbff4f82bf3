"""Withdrawing a wrong file: finding the import that a user means, and undoing what it did."""

import difflib
from datetime import datetime
from pathlib import PurePath

from forecaster.errors import ForecasterError
from forecaster.quality.settling import changing_readings
from forecaster.rain.sources import Source
from forecaster.store.batches import add_batch, withdraw_batch
from forecaster.store.connection import Database
from forecaster.store.gauge_sites import reassign_sites
from forecaster.store.imports import StoredFile, stored_files, withdraw_gauge_averages

MAX_LISTED = 10


def find_import(db: Database, wanted: str) -> StoredFile:
    """By its number in the view `imports`, or by its name if only one that counts has it."""
    files = stored_files(db)
    name = PurePath(wanted).name
    matching = [file for file in files if name == file.name or wanted == str(file.import_id)]
    counting = [file for file in matching if not file.is_withdrawn]
    if len(counting) > 1:
        listed = "\n".join(f"  {describe_import(file)}" for file in counting[-MAX_LISTED:])
        raise ForecasterError(
            f"{len(counting)} imports are named {name}. Give the number of the wrong one, as in "
            f"`forecaster withdraw {counting[-1].import_id}`:\n{listed}"
        )
    if matching:
        return (counting or matching)[-1]
    alike = difflib.get_close_matches(name, {file.name for file in files}, n=1)
    hint = f"; the nearest name is {alike[0]}" if alike else ""
    raise ForecasterError(
        f"Nothing was imported as {name}{hint}. `forecaster sql 'from imports'` lists what was."
    )


def withdraw(db: Database, file: StoredFile, *, now: datetime) -> None:
    """Whatever the file had corrected or outranked stands again."""
    with changing_readings(db, now=now):
        batch_id = withdraw_batch(db, file.import_id, now=now)
        if file.source == Source.GAUGES:
            reassign_sites(db, file.import_id)
            # Averages that drew on the file go with it, and their days are worked out afresh.
            spans = withdraw_gauge_averages(db, file, withdrawal_id=batch_id)
            first_dates, last_dates = zip((file.first_date, file.last_date), *spans, strict=True)
            add_batch(
                db, "withdrawal", "gauge averages", now=now,
                first_date=min(first_dates), last_date=max(last_dates),
            )  # fmt: skip


def describe_import(file: StoredFile) -> str:
    days = f"{file.first_date} to {file.last_date}" if file.first_date else "no readings"
    return f"{file.import_id}: {file.name}, {days}, stored {file.stored_at:%Y-%m-%d %H:%M}"
