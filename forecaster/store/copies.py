"""Copies of databases: making one that is known to be whole, finding them, and setting aside."""

import itertools
import shutil
from contextlib import suppress
from datetime import date
from pathlib import Path

from forecaster.files import replacing
from forecaster.home import Home
from forecaster.store.connection import DamagedError, log_of
from forecaster.store.integrity import read_back
from forecaster.store.seals import Seal, break_seal, put_seal, seal_for


def copy_whole(
    source: Path, target: Path, *, expected: Seal | None, read_only: bool = False
) -> Seal:
    """Replace `target` with a sealed copy of a closed database, once the copy has been read back.

    `expected` is the source's seal, or None if DuckDB has just written to the source.
    """
    with replacing(target) as copy:
        shutil.copyfile(source, copy)
        found = seal_for(copy)
        if expected is None:
            try:
                read_back(copy)
            except DamagedError as error:
                raise DamagedError(source, error.reason) from error
        elif found.contents != expected.contents:
            raise DamagedError(source, "a copy of it did not read back as it was sealed")
        if read_only:
            copy.chmod(0o444)
    return put_seal(target, expected or found)


def backup_path(home: Home, day: date) -> Path:
    return home.backups / f"history-{day}.duckdb"


def dated_backups(home: Home) -> list[Path]:
    """Newest first."""
    return sorted(home.backups.glob("history-????-??-??.duckdb"), reverse=True)


def history_copies(home: Home) -> list[Path]:
    """Every copy of the history that the home holds, newest first, whole or not."""
    before_upgrades = sorted(
        home.state.glob(f"{home.database.stem}.format-*.backup"),
        key=lambda path: path.stat().st_mtime_ns,
        reverse=True,
    )
    return [
        path for path in (home.snapshot, *dated_backups(home), *before_upgrades) if path.exists()
    ]


def aside_path(home: Home, path: Path) -> Path:
    """A free name among the damaged files."""
    names = (home.damaged / f"{path.stem}-{number}.duckdb" for number in itertools.count(1))
    return next(name for name in names if not (name.exists() or log_of(name).exists()))


def move_database(path: Path, target: Path) -> None:
    """Move a database and its log, whichever of them there are."""
    target.parent.mkdir(exist_ok=True)
    for old, new in ((path, target), (log_of(path), log_of(target))):
        with suppress(FileNotFoundError):
            shutil.move(old, new)
    break_seal(path)
