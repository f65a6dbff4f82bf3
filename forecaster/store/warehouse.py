"""The job's own database, which one process holds at a time, and the snapshot of it for readers."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import duckdb
from filelock import FileLock, Timeout

from forecaster.errors import ForecasterError
from forecaster.geography.areas import Area, Gazetteer, shipped_gazetteer
from forecaster.geography.tables import table_paths
from forecaster.home import Home
from forecaster.store.connection import DamagedError, Database, connect, log_of, scalar
from forecaster.store.copies import copy_whole, history_copies
from forecaster.store.integrity import verify
from forecaster.store.migrations import (
    Definitions,
    format_digest,
    known_version,
    migrate,
    sql_files,
)
from forecaster.store.notices import post_notice
from forecaster.store.seals import Seal, break_seal, intact_seal, put_seal, read_seal

MIGRATIONS = "migrations/history"

_open_databases: set[Path] = set()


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
    """The live database: checked, and made or upgraded if need be.

    What it gains is published on leaving. Inside another such block it costs next to nothing,
    because only the outermost checks and publishes.
    """
    with job_lock(home, wait_seconds=wait_seconds):
        is_nested = home.database in _open_databases
        with connect(home.database) if is_nested else _publishing(home) as db:
            yield db


@contextmanager
def open_snapshot(home: Home) -> Iterator[Database]:
    """The last published state, read-only. It neither waits for the job nor blocks it."""
    if not home.snapshot.exists():
        raise ForecasterError(
            f"There is no history in {home.root} yet. Load readings with `forecaster import` or "
            "`forecaster fetch`, or name another home with --home."
        )
    intact_seal(home.snapshot)
    with connect(home.snapshot, read_only=True) as db:
        yield db


def check_warehouse(home: Home, *, every_byte: bool = False) -> Seal | None:
    """Raise DamagedError unless the closed live database is whole, or the home is a new one."""
    if home.database.exists():
        return verify(home.database, every_byte=every_byte)
    if history_copies(home):
        raise DamagedError(home.database, "it is missing")
    return None


def is_current(seal: Seal | None) -> bool:
    """The sealed database is known to need neither a migration nor the settling after one."""
    return seal is not None and seal.format == format_digest(MIGRATIONS, _definitions())


def is_outdated(home: Home) -> bool:
    """The snapshot is damaged, in an earlier release's form, or its upgrade is unfinished."""
    try:
        if is_current(intact_seal(home.snapshot)):
            return False
        with open_snapshot(home) as db:
            if known_version(db, home.snapshot, MIGRATIONS) < len(sql_files(MIGRATIONS)):
                return True
            return not _definitions().are_in(db) or _is_unsettled(db)
    except DamagedError:
        return True


def home_gazetteer(home: Home) -> Gazetteer:
    """The names of the shipped areas and the office's own. Quick: it loads no array library."""
    own = []
    if home.snapshot.exists():
        with open_snapshot(home) as db, suppress(duckdb.CatalogException):
            query = "SELECT area_set, area FROM internal.own_areas WHERE replaced_in IS NULL"
            own = sorted(db.execute(query).fetchall())
    return Gazetteer((*shipped_gazetteer(), *(Area(*row) for row in own)))


@contextmanager
def _publishing(home: Home) -> Iterator[Database]:
    opened = check_warehouse(home)
    if not is_current(opened):
        migrate(home.database, MIGRATIONS, _definitions())
    failure = None
    with connect(home.database) as db:
        break_seal(home.database)
        _open_databases.add(home.database)
        try:
            yield db
        except DamagedError:
            raise
        except ForecasterError as error:
            failure = error
        finally:
            _open_databases.remove(home.database)
        # Whatever was committed before a failure is whole, and analysts may as well have it.
        with suppress(*(ForecasterError, OSError, duckdb.Error) if failure else ()):
            _close_and_publish(home, db, opened)
    if failure:
        raise failure


def _close_and_publish(home: Home, db: Database, opened: Seal | None) -> None:
    if log_of(home.database).exists():
        # Closing folds the log into the file but hides a failure to do so; this shows one.
        db.execute("CHECKPOINT")
    form = "" if _is_unsettled(db) else format_digest(MIGRATIONS, _definitions())
    db.close()
    seal = opened if opened and opened.is_on_untouched(home.database) else None
    published = _published_seal(home)
    if not (seal and published and seal.contents == published.contents):
        published = copy_whole(home.database, home.snapshot, expected=seal, read_only=True)
    for path in (home.snapshot, home.database):
        put_seal(path, replace(published, format=form))


def _published_seal(home: Home) -> Seal | None:
    """None if the snapshot must be published whether or not the live database has changed."""
    if not (home.snapshot.exists() and read_seal(home.snapshot)):
        return None
    try:
        return verify(home.snapshot)
    except DamagedError as error:
        post_notice(
            home,
            f"The snapshot {home.snapshot} was damaged ({error.reason}), and was published again "
            "from the live database. Nothing was lost, but have the disk checked.",
            key=uuid4().hex,
        )
        return None


def _is_unsettled(db: Database) -> bool:
    return bool(scalar(db, "FROM internal.unsettled"))


def _definitions() -> Definitions:
    """The views, and what they look up about areas, which follows from the shipped tables."""
    views = sql_files("views").values()

    def write(db: Database) -> None:
        from forecaster.store.areas import list_areas

        list_areas(db)
        for script in views:
            db.execute(script)

    content = "".join(views).encode() + b"".join(path.read_bytes() for path in table_paths())
    return Definitions(hashlib.sha256(content).hexdigest(), write)
