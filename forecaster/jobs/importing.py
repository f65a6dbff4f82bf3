"""Loading files of readings into the warehouse. One bad file does not stop the others."""

import hashlib
from collections.abc import Callable, Iterable
from datetime import datetime

from forecaster.domain.days import ist_date
from forecaster.domain.readings import GridReadings
from forecaster.errors import ForecasterError
from forecaster.jobs.import_summary import ImportSummary
from forecaster.sources.grid_files import GRID_SUFFIXES, read_grid_file
from forecaster.sources.input_files import InputFile
from forecaster.store.batches import stored_digests
from forecaster.store.connection import Database
from forecaster.store.readings import add_grid, changing_readings


def import_files(
    db: Database,
    files: Iterable[InputFile],
    *,
    now: datetime,
    before_commit: Callable[[], None] = lambda: None,
) -> ImportSummary:
    summary = ImportSummary()
    with changing_readings(db):
        known = stored_digests(db)
        for file in files:
            try:
                content = file.read()
                grid = _read_grid(file, content, now)
                # Two dry days have the same bytes, and only their names tell them apart.
                digest = f"{hashlib.sha256(content).hexdigest()}:{grid.first_date}"
                if digest in known:
                    summary.unchanged.append(file.label)
                    continue
                add_grid(db, "file", file.name, grid, digest=digest, now=now)
            except ForecasterError as error:
                summary.refusals.append(str(error))
                continue
            known.add(digest)
            summary.stored.append(file.label)
            summary.findings += [f"{file.name}: {finding.detail}" for finding in grid.findings]
        before_commit()
    return summary


def _read_grid(file: InputFile, content: bytes, now: datetime) -> GridReadings:
    if file.suffix not in GRID_SUFFIXES:
        raise ForecasterError(f"{file.label} is not a kind of file that holds readings.")
    try:
        return read_grid_file(file.name, content, today=ist_date(now))
    except ForecasterError as error:
        raise ForecasterError(f"{file.label}: {error}") from error
