"""Bringing a home that an earlier release wrote up to date, whichever command comes first."""

import os
from contextlib import suppress
from datetime import datetime

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.store.warehouse import is_outdated, open_warehouse


def upgrade_home(home: Home, *, now: datetime) -> None:
    """An analyst who may not write goes on reading the old snapshot.

    A failure is left for the command itself to meet, as each has its own way of reporting one.
    """
    with suppress(ForecasterError, OSError):
        if os.access(home.database, os.W_OK) and is_outdated(home):
            from forecaster.quality.settling import changing_readings

            with open_warehouse(home) as db, changing_readings(db, now=now):
                pass
