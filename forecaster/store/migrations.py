"""Numbered SQL migrations, applied to a copy so that a failure leaves the database untouched."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from forecaster.errors import ForecasterError
from forecaster.files import replacing
from forecaster.store.connection import Database, connect, log_of, scalar


@dataclass(frozen=True)
class Definitions:
    """What follows from the release alone, such as views. It needs no migration to change."""

    digest: str
    write: Callable[[Database], None]

    def are_in(self, db: Database) -> bool:
        return bool(scalar(db, "SELECT digest FROM internal.definitions") == self.digest)


def sql_files(folder: str) -> dict[str, str]:
    """The SQL in a folder of the warehouse package, by file name without its ending, in order."""
    entries = files("forecaster.warehouse").joinpath(folder).iterdir()
    return {
        entry.name.removesuffix(".sql"): entry.read_text(encoding="utf-8")
        for entry in sorted(entries, key=lambda entry: entry.name)
    }


def format_digest(folder: str, definitions: Definitions | None = None) -> str:
    """Names the form in which this release leaves a database."""
    parts = [*sql_files(folder).values(), definitions.digest if definitions else ""]
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def migrate(path: Path, folder: str, definitions: Definitions | None = None) -> None:
    """Create or upgrade a database that the caller has locked."""
    migrations, version = list(sql_files(folder).values()), 0
    if path.exists():
        with connect(path, read_only=True) as db:
            version = known_version(db, path, folder)
            if version == len(migrations) and (definitions is None or definitions.are_in(db)):
                return
        if log_of(path).exists():
            with connect(path) as db:
                db.execute("CHECKPOINT")
    if 0 < version < len(migrations):
        with replacing(path.with_name(f"{path.stem}.format-{version}.backup")) as backup:
            shutil.copyfile(path, backup)
    with replacing(path) as copy:
        # A log left by a killed migration belongs to another copy, and would stop this one opening.
        log_of(copy).unlink(missing_ok=True)
        if version:
            shutil.copyfile(path, copy)
        bring_up(copy, migrations[version:], definitions)


def known_version(db: Database, path: Path, folder: str) -> int:
    """A database's format. One that this release cannot work with is refused, untouched."""
    if not scalar(db, "FROM duckdb_tables() SELECT 1 WHERE table_name = 'migrations'"):
        raise ForecasterError(f"{path} was not made by forecaster. Check the path.")
    version = int(scalar(db, "SELECT max(version) FROM internal.migrations"))
    if version > (newest := len(sql_files(folder))):
        raise ForecasterError(
            f"{path} is in format {version}, from a newer release; this one knows formats up to "
            f"{newest}. It was left untouched. Upgrade forecaster, or restore a backup."
        )
    return version


def bring_up(path: Path, migrations: Sequence[str], definitions: Definitions | None) -> None:
    """Apply the migrations that a file has not had yet, and renew its definitions."""
    with connect(path) as db:
        db.execute("CREATE SCHEMA IF NOT EXISTS internal")
        db.execute("CREATE TABLE IF NOT EXISTS internal.migrations (version INTEGER NOT NULL)")
        for script in migrations:
            db.execute(script)
            db.execute(
                "INSERT INTO internal.migrations "
                "SELECT coalesce(max(version), 0) + 1 FROM internal.migrations"
            )
        if definitions:
            definitions.write(db)
            db.execute("DELETE FROM internal.definitions")
            db.execute("INSERT INTO internal.definitions VALUES (?)", [definitions.digest])
        db.execute("CHECKPOINT")
