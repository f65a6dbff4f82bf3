"""The job's own database, which one process holds at a time, and the snapshot of it for readers."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from forecaster.errors import ForecasterError
from forecaster.files import replacing
from forecaster.geography.areas import Area, Gazetteer, shipped_gazetteer
from forecaster.geography.tables import table_path
from forecaster.home import Home
from forecaster.store.connection import Database, connect, scalar
from forecaster.store.migrations import Definitions, known_version, migrate, sql_files

MIGRATIONS = "migrations/history"


@contextmanager
def job_lock(home: Home, *, wait_seconds: float = 0) -> Iterator[None]:
    """Be the one process that changes this home. The system frees the lock however we end."""
    home.make_state_folder()
    lock = FileLock(home.state / "job.lock", is_singleton=True)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise ForecasterError(
            f"Another forecaster command is already running in {home.root}. "
            "Nothing was changed; try again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_warehouse(home: Home, *, wait_seconds: float = 0) -> Iterator[Database]:
    """The live database, made or upgraded if need be. What it gains is published on leaving."""
    with job_lock(home, wait_seconds=wait_seconds):
        if home.snapshot.exists() and not home.database.exists():
            raise ForecasterError(
                f"{home.database} is missing, and starting afresh would overwrite the history in "
                f"the snapshot. To carry on from it, run `forecaster restore {home.snapshot}`."
            )
        migrate(home.database, MIGRATIONS, _definitions())
        try:
            with connect(home.database) as db:
                yield db
        except ForecasterError:
            # Whatever was committed before the failure is whole, and analysts may as well have it.
            with suppress(ForecasterError, OSError):
                _publish(home)
            raise
        _publish(home)


@contextmanager
def open_snapshot(home: Home) -> Iterator[Database]:
    """The last published state, read-only. It neither waits for the job nor blocks it."""
    if not home.snapshot.exists():
        raise ForecasterError(
            f"There is no history in {home.root} yet. Load readings with `forecaster import` or "
            "`forecaster fetch`, or name another home with --home."
        )
    with connect(home.snapshot, read_only=True) as db:
        yield db


def is_outdated(home: Home) -> bool:
    """The snapshot is in an earlier release's form, or its upgrade is unfinished."""
    with open_snapshot(home) as db:
        if known_version(db, home.snapshot, MIGRATIONS) < len(sql_files(MIGRATIONS)):
            return True
        return not _definitions().are_in(db) or bool(scalar(db, "FROM internal.unsettled"))


def home_gazetteer(home: Home) -> Gazetteer:
    """The names of the shipped areas and the office's own. Quick: it loads no array library."""
    own = []
    if home.snapshot.exists():
        with open_snapshot(home) as db, suppress(duckdb.CatalogException):
            query = "SELECT area_set, area FROM internal.own_areas WHERE replaced_in IS NULL"
            own = sorted(db.execute(query).fetchall())
    return Gazetteer((*shipped_gazetteer(), *(Area(*row) for row in own)))


def restore(home: Home, backup: Path, *, now: datetime) -> Path | None:
    """Make a copy of the snapshot the live database. Returns where the one it displaces is kept."""
    with job_lock(home):
        kept = home.state / f"before-restore-{now:%Y%m%d-%H%M%S}.duckdb"
        with replacing(home.database) as copy:
            shutil.copyfile(backup, copy)
            _check_backup(copy, backup)
            # The log is part of the database that wrote it, and would damage any other.
            for old, new in ((_log_of(home.database), _log_of(kept)), (home.database, kept)):
                with suppress(FileNotFoundError):
                    old.rename(new)
        with open_warehouse(home):
            return kept if kept.exists() else None


def _check_backup(copy: Path, backup: Path) -> None:
    """A file that is cut short opens well enough, so read every row."""
    try:
        with connect(copy, read_only=True) as db:
            known_version(db, copy, MIGRATIONS)
            for (table,) in db.execute("SELECT table_name FROM duckdb_tables()").fetchall():
                db.execute(f"SELECT sum(hash(whole)) FROM internal.{table} AS whole").fetchall()
    except (ForecasterError, duckdb.Error) as error:
        raise ForecasterError(
            f"{backup} is not a whole copy of history.duckdb that this release can read, so "
            f"nothing was changed. Try another backup. ({error.__cause__ or error})"
        ) from None


def _log_of(database: Path) -> Path:
    return database.with_suffix(".duckdb.wal")


def _is_published(home: Home) -> bool:
    """The snapshot carries the live file's modification time for as long as they are the same."""
    return (
        home.snapshot.exists()
        and home.database.exists()
        and not _log_of(home.database).exists()
        and home.snapshot.stat().st_mtime_ns == home.database.stat().st_mtime_ns
    )


def _publish(home: Home) -> None:
    """Copy the closed live file, which costs next to nothing however long the history is."""
    if _is_published(home):
        return
    # Closing folds the log into the file but hides a failure to do so; this shows one.
    with connect(home.database) as db:
        db.execute("CHECKPOINT")
    live = home.database.stat()
    with replacing(home.snapshot) as copy:
        shutil.copyfile(home.database, copy)
        os.utime(copy, ns=(live.st_atime_ns, live.st_mtime_ns))
        copy.chmod(0o444)


def _definitions() -> Definitions:
    """The views, and the list of the shipped areas."""
    views = sql_files("views").values()

    def write(db: Database) -> None:
        from forecaster.store.areas import list_areas

        list_areas(db)
        for script in views:
            db.execute(script)

    content = "".join(views).encode() + table_path("areas.csv").read_bytes()
    return Definitions(hashlib.sha256(content).hexdigest(), write)
