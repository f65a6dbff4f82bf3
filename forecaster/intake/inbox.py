"""The inbox: files dropped there are imported, then moved to imported/ or refused/ with a receipt.

A file moves only after its readings are committed and its faults are posted for the operator, and
doing either twice changes nothing, so a pull can be killed at any point. With nothing waiting, it
loads no array library.
"""

import itertools
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from forecaster.files import replacing
from forecaster.home import Home
from forecaster.intake.guidance.naming import is_named_as_grib
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.input_files import TEXT_SUFFIXES, InputFile, files_under, find_files, shown
from forecaster.rain.days import ist_date
from forecaster.rain.table_options import SavedOptions
from forecaster.store.connection import DATA_ERRORS, Database
from forecaster.store.notices import post_notice

IMPORTED = "imported"
REFUSED = "refused"
RECEIPT_SUFFIX = ".receipt"
# What browsers and transfer programs call a file until they have all of it.
UNFINISHED_SUFFIXES = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp")
# A larger file would hold the forecast up.
MAX_BYTES = 200 * 10**6
QUIET_SECONDS = 1.5
# Text that stops in mid-line is more likely a stalled copy, so it must lie still for longer.
MID_LINE_QUIET_SECONDS = 5


@dataclass(frozen=True, order=True)
class _Waiting:
    changed_ns: int
    path: Path
    size_bytes: int
    arrived_ns: int = field(compare=False)
    """Tells one arrival of a file from the next, even if it keeps its name and date."""
    watch_until: float = field(compare=False)
    """It counts as complete if it is still the same at this monotonic time."""


class StillChangingError(Exception):
    """Abandons the transaction of a file that is still being written."""


def pull_inbox(
    db: Database, home: Home, *, now: datetime, saved_options: Sequence[SavedOptions] = ()
) -> ImportSummary:
    """Import the waiting files, oldest first, so that a correction wins."""
    summary = ImportSummary()
    for path in _grown_since_filed(home):
        with suppress(OSError):
            path.rename(_free_path(home.inbox, path.name))
            _receipt_of(path).unlink()
    waiting = sorted(filter(None, map(_look_at, _waiting(home))))
    # A weather model's run often comes as a file for each step, which are read together.
    steps = [each for each in waiting if is_named_as_grib(each.path.name)]
    for group in filter(None, [*([each] for each in waiting if each not in steps), steps]):
        try:
            taken = _import(db, group, now, saved_options)
            _file_away(home, group, taken, now)
            summary.add(taken)
        except StillChangingError as error:
            summary.refusals.append(f"{error} is still being written; the next run will take it.")
        except OSError as error:
            summary.refusals.append(
                f"{shown(group[0].path.name)} stays in the inbox: {error.strerror}. "
                "Check the permissions there."
            )
    return summary


def _import(
    db: Database, group: Sequence[_Waiting], now: datetime, saved: Sequence[SavedOptions]
) -> ImportSummary:
    from forecaster.intake.importing import import_files

    def check_complete() -> None:
        # The watch runs while the file is being read, so it seldom costs the run any time.
        time.sleep(max(0, *(each.watch_until - time.monotonic() for each in group)))
        for each in group:
            if _look_at(each.path) != each:
                raise StillChangingError(shown(each.path.name))

    name = shown(group[0].path.name)
    try:
        files = [file for each in group for file in _files_in(each.path)]
        if not files:
            refusal = f"{name} holds no files."
        elif sum(file.size_bytes for file in files) > MAX_BYTES:
            refusal = f"{name} is past the inbox's {MAX_BYTES:,} bytes: use `forecaster import`."
        else:
            return import_files(
                db, files, now=now, saved=saved, is_unattended=True, before_commit=check_complete
            )
    except (MemoryError, ArithmeticError, LookupError, ValueError, *DATA_ERRORS) as error:
        refusal = f"{name} could not be stored ({error!r:.160}). Split it, or report this as a bug."
    check_complete()
    return ImportSummary(refusals=[refusal])


def _files_in(path: Path) -> list[InputFile]:
    """Their labels reach district reports, where the desk's folders are of no interest."""
    return [
        replace(file, label=file.label.replace(shown(path), shown(path.name)))
        for file in find_files([path])
    ]


def _file_away(home: Home, group: Sequence[_Waiting], taken: ImportSummary, now: datetime) -> None:
    outcome = IMPORTED if taken.stored or taken.unchanged else REFUSED
    folder = home.inbox / outcome / str(ist_date(now))
    taken.refusals = [shown(line) for line in taken.refusals]
    if outcome == REFUSED and taken.refusals:
        taken.refusals[-1] += f" It is kept in {folder.relative_to(home.root)}."
    for number, line in enumerate(taken.problems):
        post_notice(home, line, key=f"inbox {group[0].path} {group[0].arrived_ns} {number}")
    for each in group:
        filed = _free_path(folder, each.path.name)
        lines = [f"{each.size_bytes} bytes read", *taken.understood, *taken.findings]
        with replacing(_receipt_of(filed)) as receipt:
            text = "\n".join([*lines, *taken.problems, ""])
            receipt.write_text(text, encoding="utf-8", errors="replace")
        each.path.rename(filed)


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
    return _Waiting(status.st_mtime_ns, path, status.st_size, status.st_ctime_ns, watch_until)


def _free_path(folder: Path, name: str) -> Path:
    """Namesakes go into numbered folders, because a grid's name holds its date."""
    folders = (folder / str(number) if number > 1 else folder for number in itertools.count(1))
    path = next(each / name for each in folders if not os.path.lexists(each / name))
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _receipt_of(path: Path) -> Path:
    return path.with_name(path.name + RECEIPT_SUFFIX)
