"""Things that the operator is to be told once. Any step may post one; the daily run mails them.

Each is a small file rather than a row of the ledger, because the news may be of a full disk or a
damaged database. Telling one renames its file, which then keeps it from being posted again.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from forecaster.files import replacing
from forecaster.home import Home

UNTOLD, TOLD = ".untold", ".told"
REMEMBERED_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Notice:
    digest: str
    text: str


def notice_of(text: str, *, key: str) -> Notice:
    """The key tells it from every other. What is to be told once a day has the date in its key."""
    return Notice(hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:32], text)


def post_notice(home: Home, text: str, *, key: str) -> None:
    """Keep a notice until it has been told. Posting its key again changes nothing.

    Post it before the step that would keep a rerun from finding the same thing again.
    """
    notice = notice_of(text, key=key)
    path = _path(home, notice, UNTOLD)
    if not (path.exists() or is_told(home, notice)):
        home.make_state_folder()
        with replacing(path) as partial:
            partial.write_text(text, encoding="utf-8", errors="backslashreplace")


def is_told(home: Home, notice: Notice) -> bool:
    return _path(home, notice, TOLD).exists()


def untold_notices(home: Home) -> list[Notice]:
    """Oldest first."""
    paths = sorted(_folder(home).glob(f"[!.]*{UNTOLD}"), key=lambda path: path.stat().st_mtime_ns)
    return [Notice(path.stem, path.read_text("utf-8", errors="replace")) for path in paths]


def mark_told(home: Home, notices: Iterable[Notice], *, now: datetime) -> None:
    """It needs no free space: a notice that could not be posted is marked by an empty file."""
    home.make_state_folder()
    _folder(home).mkdir(exist_ok=True)
    for notice in notices:
        told = _path(home, notice, TOLD)
        with suppress(FileNotFoundError):
            told.with_suffix(UNTOLD).rename(told)
        told.touch()
        os.utime(told, (now.timestamp(), now.timestamp()))
    for path in _folder(home).glob(f"*{TOLD}"):
        if path.stat().st_mtime < (now - REMEMBERED_FOR).timestamp():
            path.unlink()


def _folder(home: Home) -> Path:
    return home.state / "notices"


def _path(home: Home, notice: Notice, suffix: str) -> Path:
    return _folder(home) / f"{notice.digest}{suffix}"
