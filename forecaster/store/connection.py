"""DuckDB connections with our settings, and transactions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

from forecaster.errors import ForecasterError
from forecaster.rain.days import IST

Database = duckdb.DuckDBPyConnection

SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # The snapshot is a copy of the live file, and analysts' clients may be as old as this.
    "storage_compatibility_version": "v1.4.0",
}


@contextmanager
def connect(path: Path, *, read_only: bool = False) -> Iterator[Database]:
    try:
        with duckdb.connect(path, read_only=read_only, config=SETTINGS) as db:
            yield db
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise ForecasterError(
            f"Cannot use {path}: {str(error).splitlines()[0]} "
            "Check the disk's free space and the file's owner, and close any program that has it "
            "open. If it is damaged, see 'Backup and restore' in docs/operating.md."
        ) from error


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    db.begin()
    try:
        yield
    except BaseException:
        # A full disk ends the transaction by itself; the first error is the one to report.
        with suppress(duckdb.Error):
            db.rollback()
        raise
    db.commit()


def scalar(db: Database, query: str, parameters: Sequence[object] = ()) -> Any:
    """The first value of the first row, or None if there is no row."""
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def timestamp(instant: datetime) -> datetime:
    """An instant as we store it: IST with no zone, which reads the same in every client."""
    return instant.astimezone(IST).replace(tzinfo=None)
