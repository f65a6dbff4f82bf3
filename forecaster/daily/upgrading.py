"""Making a home fit to work in: whole, and in this release's form."""

import os
from contextlib import suppress
from datetime import datetime

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.rain.days import ist_date
from forecaster.store.connection import DamagedError
from forecaster.store.warehouse import check_warehouse, is_current, is_outdated, open_warehouse


def upgrade_home(home: Home, *, now: datetime) -> None:
    """For whichever command comes first. An analyst who may not write reads the old snapshot.

    A failure is left for the command itself to meet, as each has its own way of reporting one.
    """
    with suppress(ForecasterError, OSError):
        if os.access(home.database, os.W_OK) and is_outdated(home):
            finish_upgrade(home, now=now)


def make_ready(home: Home, *, now: datetime, every_byte: bool = False) -> str | None:
    """Replace a damaged live database, and upgrade an old one. The caller holds the job's lock.

    Returns the account of a replacement, which has also been posted for the operator. A database
    that nothing has written to is read only by the day's first call, or if `every_byte` asks.
    """
    checked = home.state / f"checked-{ist_date(now)}"
    seal, account = None, None
    try:
        seal = check_warehouse(home, every_byte=every_byte or not checked.exists())
    except DamagedError as error:
        from forecaster.daily.recovery import replace_damaged

        account = replace_damaged(home, error.reason, now=now)
    if home.database.exists() and (not is_current(seal) or _needs_publishing(home)):
        finish_upgrade(home, now=now)
    if not checked.exists():
        with suppress(OSError):
            for earlier in home.state.glob("checked-*"):
                earlier.unlink()
            checked.touch()
    return account


def finish_upgrade(home: Home, *, now: datetime) -> None:
    """Migrate the live database, work out the figures that this asks for, and publish."""
    from forecaster.quality.settling import changing_readings

    with open_warehouse(home) as db, changing_readings(db, now=now):
        pass


def _needs_publishing(home: Home) -> bool:
    return not home.snapshot.exists() or is_outdated(home)
