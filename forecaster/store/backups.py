"""The dated backups: one a day, each read back before an older one gives way to it."""

from datetime import date
from pathlib import Path
from uuid import uuid4

from forecaster.home import Home
from forecaster.store.connection import DamagedError
from forecaster.store.copies import backup_path, copy_whole, dated_backups
from forecaster.store.integrity import verify
from forecaster.store.notices import post_notice
from forecaster.store.seals import break_seal, read_seal


def keep_backups(home: Home, today: date, *, count: int) -> None:
    """Make today's backup if there is none, and keep `count` good ones. The warehouse is closed.

    A file without a seal was put there by someone else, and is left alone.
    """
    todays = backup_path(home, today)
    good = []
    for path in filter(read_seal, dated_backups(home)):
        try:
            verify(path)
            good.append(path)
        except DamagedError as error:
            _discard_damaged(home, path, error)
    if not todays.exists():
        copy_whole(home.database, todays, expected=verify(home.database), read_only=True)
    for path in [path for path in good if path != todays][count - 1 :]:
        _delete(path)


def _discard_damaged(home: Home, path: Path, error: DamagedError) -> None:
    post_notice(
        home,
        f"The backup {path} was damaged ({error.reason}), and was deleted. The history itself is "
        "whole, so nothing was lost, but have the disk checked.",
        key=uuid4().hex,
    )
    _delete(path)


def _delete(path: Path) -> None:
    path.unlink()
    break_seal(path)
