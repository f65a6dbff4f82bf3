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
    # A query reads only the tables that are handed to it, never a Python variable of that name.
    "python_enable_replacements": False,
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


@contextmanager
def registered(db: Database, **tables: Any) -> Iterator[None]:
    """Let queries read these by name: data frames, or anything that one can be made of."""
    import pandas as pd

    for name, rows in tables.items():
        db.register(name, pd.DataFrame(rows, copy=False))
    try:
        yield
    finally:
        # A failed transaction refuses this too; the first error is the one to report.
        with suppress(duckdb.Error):
            for name in tables:
                db.unregister(name)


def insert(db: Database, table: str, rows: Any, **constants: object) -> None:
    """Append rows by column name, each with the same `constants`."""
    import pandas as pd

    if len(rows := pd.DataFrame(rows, copy=False)):
        extra = "".join(f", ${name} AS {name}" for name in constants)
        with registered(db, new_rows=rows):
            db.execute(f"INSERT INTO {table} BY NAME SELECT *{extra} FROM new_rows", constants)


def scalar(db: Database, query: str, parameters: Sequence[object] = ()) -> Any:
    """The first value of the first row, or None if there is no row."""
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def timestamp(instant: datetime) -> datetime:
    """An instant as we store it: IST with no zone, which reads the same in every client."""
    return instant.astimezone(IST).replace(tzinfo=None)
