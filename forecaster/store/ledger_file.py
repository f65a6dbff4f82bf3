"""Opening the ledger. A damaged one gives way to its spare copy, and stops nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from forecaster.errors import ForecasterError
from forecaster.files import replacing
from forecaster.home import Home
from forecaster.store.connection import DamagedError, Database, attach, connect, log_of, quoted
from forecaster.store.copies import aside_path, copy_whole, move_database
from forecaster.store.integrity import verify
from forecaster.store.migrations import format_digest, migrate
from forecaster.store.notices import post_notice
from forecaster.store.seals import Seal, break_seal, intact_seal, put_seal, seal_for

MIGRATIONS = "migrations/ledger"
LOCK_WAIT_SECONDS = 60


@contextmanager
def open_ledger(home: Home) -> Iterator[Database]:
    with _locked(home):
        seal, form = _make_whole(home), format_digest(MIGRATIONS)
        if seal is None or seal.format != form:
            migrate(home.ledger, MIGRATIONS)
        break_seal(home.ledger)
        with attach(home.ledger) as db:
            yield db
        if not (seal and seal.is_on_untouched(home.ledger)):
            seal = seal_for(home.ledger)
        put_seal(home.ledger, replace(seal, format=form))


def renew_spare_ledger(home: Home) -> None:
    with _locked(home):
        if seal := _make_whole(home):
            copy_whole(home.ledger, _spare(home), expected=seal)


@contextmanager
def _locked(home: Home) -> Iterator[None]:
    home.make_state_folder()
    with FileLock(home.state / "ledger.lock", timeout=LOCK_WAIT_SECONDS):
        yield


def _spare(home: Home) -> Path:
    return home.state / "ledger.spare"


def _make_whole(home: Home) -> Seal | None:
    """Leave a whole ledger or none. It is small, so every byte is checked every time."""
    if not home.ledger.exists():
        return _replace(home, "it was missing") if _spare(home).exists() else None
    try:
        if seal := intact_seal(home.ledger, every_byte=True):
            return seal
        _rewrite(home.ledger)
    except DamagedError as error:
        return _replace(home, error.reason)
    return None


def _rewrite(ledger: Path) -> None:
    """Check an unsealed ledger by copying its rows, which also renews the indexes of its keys.

    No query reads an index whole, so damage to one would otherwise show only in mid-mailing.
    """
    try:
        with replacing(ledger) as copy, connect(ledger) as db:
            log_of(copy).unlink(missing_ok=True)
            db.execute(f"CHECKPOINT; ATTACH {quoted(copy)} AS fresh")
            db.execute(f"COPY FROM DATABASE {ledger.stem} TO fresh; CHECKPOINT fresh")
    except DamagedError:
        raise
    except (ForecasterError, OSError):
        # With a full disk, `status` should still be able to read it.
        return


def _replace(home: Home, reason: str) -> Seal | None:
    kept, spare = aside_path(home, home.ledger), None
    with suppress(DamagedError):
        spare = verify(_spare(home), every_byte=True) if _spare(home).exists() else None
    loss = (
        "The copy from the last finished run took its place, so a message sent since may go again"
        if spare
        else "An empty one took its place, so the record of past mail is lost and today's may "
        "go again"
    )
    where = f" The damaged file is {kept}; have the disk checked." if home.ledger.exists() else ""
    post_notice(
        home,
        f"The ledger of runs and mail was damaged ({reason}). {loss}. Readings and forecasts are "
        f"not affected.{where}",
        key=uuid4().hex,
    )
    move_database(home.ledger, kept)
    if spare is None:
        _spare(home).unlink(missing_ok=True)
        return None
    return copy_whole(_spare(home), home.ledger, expected=spare)
