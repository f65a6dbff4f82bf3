"""DuckDB connections with our settings, and transactions."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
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
# What readings can do to a query, as against what a full or damaged disk can.
DATA_ERRORS = (duckdb.DataError, duckdb.IntegrityError, duckdb.OutOfMemoryException)
# DuckDB has no one class of exception for a damaged file, so its words must tell.
SIGNS_OF_DAMAGE = re.compile(
    "Corrupt (database|WAL) file|not a valid DuckDB database|Could not read enough bytes|"
    "Failure while replaying WAL|Failed to deserialize|Could not read from .*Input/output error"
)


class DamagedError(ForecasterError):
    """A database file no longer holds what was written to it."""

    def __init__(self, path: Path, reason: str) -> None:
        self.reason = reason.rstrip(".")
        super().__init__(
            f"{path} is damaged: {self.reason}. `forecaster restore` carries on from the newest "
            "good copy, and so does the next `forecaster run`. See docs/recovery.md."
        )


@contextmanager
def connect(path: Path, *, read_only: bool = False) -> Iterator[Database]:
    with _explaining(path), duckdb.connect(path, read_only=read_only, config=SETTINGS) as db:
        yield db


@contextmanager
def attach(path: Path) -> Iterator[Database]:
    """A connection for a file that is opened very often: it costs a fifth of what `connect` does.

    One engine serves the whole process, so only one file can be attached at a time.
    """
    with _explaining(path), _engine().cursor() as db:
        try:
            db.execute(f"ATTACH {quoted(path)} AS attached (TYPE duckdb); USE attached")
            yield db
            db.execute("USE memory; DETACH attached")
        except BaseException:
            _engine().close()
            _engine.cache_clear()
            raise


@cache
def _engine() -> Database:
    return duckdb.connect(config=SETTINGS)


def quoted(path: Path) -> str:
    """A path as an SQL string, since ATTACH takes no parameter."""
    return "'" + str(path).replace("'", "''") + "'"


def log_of(database: Path) -> Path:
    """The write-ahead log. It is part of the database that wrote it, and would damage any other."""
    return database.with_name(f"{database.name}.wal")


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        reason = str(error).partition("\n")[0]
        if SIGNS_OF_DAMAGE.search(reason):
            raise DamagedError(path, reason) from error
        if isinstance(
            error,
            duckdb.IOException
            | duckdb.TransactionException
            | duckdb.FatalException
            | duckdb.ResourceInUseException,
        ):
            raise ForecasterError(
                f"Cannot use {path}: {reason} Check the disk's free space and the file's owner, "
                "and close any program that has it open."
            ) from error
        raise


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
