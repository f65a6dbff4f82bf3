"""Making a copy of the history the live database."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from forecaster.files import replacing
from forecaster.home import Home
from forecaster.store.batches import newest_batch
from forecaster.store.connection import DamagedError, connect, log_of, scalar, timestamp
from forecaster.store.copies import move_database
from forecaster.store.integrity import read_every_row
from forecaster.store.migrations import known_version
from forecaster.store.seals import intact_seal, read_seal, seal_for
from forecaster.store.warehouse import MIGRATIONS


@dataclass(frozen=True)
class Restored:
    last_batch: int
    last_stored_at: datetime | None
    """IST. None if the copy is of an empty history."""
    is_complete: bool
    """It is known to hold all that the live database did."""


@contextmanager
def restoring(
    home: Home, source: Path, *, displaced_to: Path, used_batch: int, now: datetime
) -> Iterator[Restored]:
    """Check a copy, say what it holds, and put it in place once the block has succeeded.

    The caller holds the job's lock. Reports name their batch, so the numbers up to `used_batch`
    are not given out again: a lost forecast's reports must not pass for a new one's.
    """
    expected = intact_seal(source, every_byte=True)
    with replacing(home.database) as copy:
        log_of(copy).unlink(missing_ok=True)
        shutil.copyfile(source, copy)
        found, lost = seal_for(copy), read_seal(home.database)
        if expected and found.contents != expected.contents:
            raise DamagedError(source, "a copy of it did not read back as it was sealed")
        read_every_row(copy)
        with connect(copy) as db:
            known_version(db, source, MIGRATIONS)
            restored = Restored(
                newest_batch(db),
                scalar(db, "SELECT arg_max(stored_at, batch_id) FROM internal.batches"),
                is_complete=lost is not None and lost.contents == found.contents,
            )
            if used_batch > restored.last_batch:
                db.execute(
                    "INSERT INTO internal.batches (batch_id, stored_at, kind, name) "
                    "VALUES (?, ?, 'restore', ?)",
                    [used_batch + 1, timestamp(now), source.name],
                )
                db.execute("CHECKPOINT")
        yield restored
        move_database(home.database, displaced_to)
