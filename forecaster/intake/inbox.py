"""The inbox: files dropped there are imported, then moved to imported/ or refused/ with a receipt.

A file moves only after its readings are committed, and importing it twice changes nothing, so a
pull can be killed at any point. Quick: with nothing waiting, it loads no array library.
"""

import fcntl
import itertools
import os
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from forecaster.files import replacing
from forecaster.home import Home
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.input_files import TEXT_SUFFIXES, files_under, find_files, shown
from forecaster.rain.days import ist_date
from forecaster.store.connection import Database

IMPORTED = "imported"
REFUSED = "refused"
RECEIPT_SUFFIX = ".receipt"
# What browsers and transfer programs call a file until they have all of it.
UNFINISHED_SUFFIXES = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp")
# A file that exhausted the memory would stop this forecast and every later one.
MAX_BYTES = 200 * 10**6
QUIET_SECONDS = 1.5
# Text that stops in mid-line is more likely a stalled copy, so it must lie still for longer.
MID_LINE_QUIET_SECONDS = 5


@dataclass(frozen=True, order=True)
class _Waiting:
    changed_ns: int
    path: Path
    size_bytes: int
    watch_until: float = field(compare=False)
    """It counts as complete if it is still the same at this monotonic time."""


class StillChangingError(Exception):
    """Abandons the transaction of a file that is still being written."""


def pull_inbox(db: Database, home: Home, *, now: datetime) -> ImportSummary:
    """Import the waiting files, oldest first, so that a correction wins."""
    summary = ImportSummary()
    for path in _grown_since_filed(home):
        path.rename(_free_path(home.inbox, path.name))
        _receipt_of(path).unlink()
    for waiting in sorted(filter(None, map(_look_at, _waiting(home)))):
        path = waiting.path
        try:
            summary.add(_take(db, home, waiting, now=now))
        except OSError as error:
            summary.refusals.append(
                f"{path.name} stays in the inbox: {error.strerror}. Check the permissions there."
            )
    summary.refusals = [shown(line) for line in summary.refusals]
    return summary


def _take(db: Database, home: Home, waiting: _Waiting, *, now: datetime) -> ImportSummary:
    from forecaster.intake.importing import import_files

    path = waiting.path

    def check_complete() -> None:
        # The watch runs while the file is being read, so it seldom costs the run any time.
        time.sleep(max(waiting.watch_until - time.monotonic(), 0))
        _check_still(waiting)

    try:
        _check_still(waiting)
        # These labels reach district reports, where the desk's folders are of no interest.
        files = [
            replace(file, label=file.label.replace(shown(path), shown(path.name)))
            for file in find_files([path])
        ]
        if sum(file.size_bytes for file in files) > MAX_BYTES:
            too_large = (
                f"{path.name} is past the inbox's {MAX_BYTES:,} bytes: use `forecaster import`."
            )
            summary = ImportSummary(refusals=[too_large])
        else:
            summary = import_files(db, files, now=now, before_commit=check_complete)
    except StillChangingError:
        return ImportSummary(
            refusals=[f"{path.name} is still being written; the next run will take it."]
        )
    if not files:
        summary.refusals.append(f"{path.name} holds no files.")
    outcome = IMPORTED if summary.stored or summary.unchanged else REFUSED
    filed = _free_path(home.inbox / outcome / str(ist_date(now)), path.name)
    lines = [
        f"{waiting.size_bytes} bytes read",
        *summary.understood,
        *summary.findings,
        *summary.problems,
    ]
    with replacing(_receipt_of(filed)) as receipt:
        receipt.write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")
    path.rename(filed)
    if outcome == REFUSED:
        summary.refusals[-1] += f" It is kept in {filed.parent.relative_to(home.root)}."
    return summary


def _waiting(home: Home) -> list[Path]:
    return [
        path
        for path in files_under(home.inbox, except_folders=(IMPORTED, REFUSED))
        if path.suffix.lower() not in UNFINISHED_SUFFIXES
    ]


def _grown_since_filed(home: Home) -> list[Path]:
    """A copy that stalled unseen carries on into the file where it now lies."""
    grown = []
    for outcome in (IMPORTED, REFUSED):
        for day in sorted((home.inbox / outcome).glob("????-??-??"))[-2:]:
            for receipt in day.rglob(f"*{RECEIPT_SUFFIX}"):
                path = receipt.with_suffix("")
                with suppress(OSError, ValueError):
                    if path.stat().st_size > int(receipt.read_bytes().partition(b" ")[0]):
                        grown.append(path)
    return grown


def _look_at(path: Path) -> _Waiting | None:
    """None if it has gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    quiet_seconds = QUIET_SECONDS
    if path.suffix.lower() in TEXT_SUFFIXES:
        with suppress(OSError), path.open("rb") as file:
            file.seek(max(status.st_size - 2, 0))
            if not file.read(2).rstrip(b"\0").endswith((b"\n", b"\r")):
                quiet_seconds = MID_LINE_QUIET_SECONDS
    # File times come from the system's clock, whatever day the run is told that it is.
    age_seconds = max(time.time() - status.st_mtime, 0)
    watch_until = time.monotonic() + quiet_seconds - age_seconds
    return _Waiting(status.st_mtime_ns, path, status.st_size, watch_until)


def _check_still(waiting: _Waiting) -> None:
    if _look_at(waiting.path) != waiting or _is_open_for_writing(waiting.path):
        raise StillChangingError


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. It tells only the file's owner and root."""
    if sys.platform != "linux":
        return False
    try:
        with path.open("rb") as file:
            # A writer who arrives during the lease signals us, by default fatally.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _free_path(folder: Path, name: str) -> Path:
    """Namesakes go into numbered folders, because a grid's name holds its date."""
    folders = (folder / str(number) if number > 1 else folder for number in itertools.count(1))
    path = next(each / name for each in folders if not os.path.lexists(each / name))
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _receipt_of(path: Path) -> Path:
    return path.with_name(path.name + RECEIPT_SUFFIX)
