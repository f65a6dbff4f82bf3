"""Loading files of readings into the warehouse. One bad file does not stop the others."""

import hashlib
import logging
import shutil
import textwrap
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from forecaster.errors import ForecasterError
from forecaster.geography.atlas import Atlas
from forecaster.home import Home
from forecaster.intake.grids.imd import GRID_SUFFIXES, read_grid_file
from forecaster.intake.guidance.importing import holds_guidance, import_guidance
from forecaster.intake.guidance.naming import is_named_as_grib
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.input_files import TABLE_SUFFIXES, InputFile
from forecaster.intake.options import TableOptions
from forecaster.intake.recording import record_grid, record_table
from forecaster.intake.tables.parquet import PARQUET_MARK, read_parquet
from forecaster.intake.tables.readings import TableReadings, read_tables
from forecaster.intake.tables.sheets import Sheet
from forecaster.intake.tables.text import read_text
from forecaster.intake.tables.wording import describe, describe_rejected
from forecaster.intake.tables.workbooks import WORKBOOK_MARKS, read_workbook
from forecaster.quality.settling import changing_readings
from forecaster.quality.summary import describe_doubts
from forecaster.rain.days import ist_date
from forecaster.rain.gauges import KnownSite
from forecaster.rain.readings import GridReadings, kept_readings
from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.store.batches import newest_batch, stored_digests
from forecaster.store.connection import Database
from forecaster.store.gauge_sites import known_sites
from forecaster.store.office_files import other_dates_of
from forecaster.store.warehouse import open_warehouse
from forecaster.words import counted

log = logging.getLogger(__name__)

MAX_FINDING_CHARACTERS = 160
NO_OPTIONS = TableOptions()


@dataclass
class _Import:
    db: Database
    options: TableOptions
    now: datetime
    digests: set[str]
    summary: ImportSummary = field(default_factory=ImportSummary)
    grid_spans: dict[Source, list[tuple[date, date]]] = field(default_factory=dict)


def import_files(
    db: Database,
    files: Iterable[InputFile],
    *,
    now: datetime,
    options: TableOptions = NO_OPTIONS,
    before_commit: Callable[[], None] = lambda: None,
) -> ImportSummary:
    """All in one transaction, which `before_commit` can abandon by raising."""
    job = _Import(db, options, now, stored_digests(db))
    before, guidance = newest_batch(db), []
    with changing_readings(db, now=now) as atlas:
        for file, reading in _reading_grids_ahead(files, atlas.districts, today=ist_date(now)):
            try:
                if not reading:
                    _import_table(job, file)
                elif grid := reading.result():
                    _import_grid(job, file, *grid)
                else:
                    guidance.append(file)
            except ForecasterError as error:
                job.summary.refusals.append(str(error))
        if guidance:
            job.summary.add(import_guidance(db, atlas, guidance, model=options.model, now=now))
        before_commit()
    _describe_grids(job)
    job.summary.findings += describe_doubts(db, before)
    return job.summary


@contextmanager
def trial_warehouse(home: Home) -> Iterator[Database]:
    """A copy to throw away, so that a dry run meets the same gauges and checks as a real one."""
    with TemporaryDirectory(prefix="forecaster-trial-") as folder:
        trial = Home(Path(folder))
        if home.snapshot.exists():
            trial.make_state_folder()
            shutil.copyfile(home.snapshot, trial.database)
        with open_warehouse(trial) as db:
            yield db


def read_sheets(content: bytes) -> list[Sheet]:
    """By content, because offices' files often bear another format's ending."""
    if content.startswith(WORKBOOK_MARKS):
        return read_workbook(content)
    return [read_parquet(content) if content.startswith(PARQUET_MARK) else read_text(content)]


def _reading_grids_ahead(
    files: Iterable[InputFile], districts: Atlas, *, today: date
) -> Iterator[tuple[InputFile, Future[tuple[str, GridReadings] | None] | None]]:
    """Read the next grid while this one is stored. One thread, as netCDF is not thread-safe."""
    with ThreadPoolExecutor(1) as pool:
        started = (
            (
                file,
                pool.submit(_read_grid, file, districts, today)
                if file.suffix in GRID_SUFFIXES or is_named_as_grib(file.name)
                else None,
            )
            for file in files
        )
        yield from (this for this, _ in pairwise(chain(started, [None])) if this)


def _read_grid(file: InputFile, districts: Atlas, today: date) -> tuple[str, GridReadings] | None:
    """None for a weather model's forecast, which is read once all its files are known."""
    if is_named_as_grib(file.name):
        return None
    content = file.read()
    with _blaming(file):
        if holds_guidance(content):
            return None
        grid = kept_readings(read_grid_file(file.name, content, today=today), districts)
    # Two dry days have the same bytes, and only their names tell them apart.
    return f"{hashlib.sha256(content).hexdigest()}:{grid.first_date}", grid


def _import_grid(job: _Import, file: InputFile, digest: str, grid: GridReadings) -> None:
    if digest in job.digests:
        job.summary.unchanged.append(file.label)
    else:
        record_grid(job.db, "file", file.name, grid, digest=digest, now=job.now)
        job.digests.add(digest)
        job.summary.stored.append(file.label)
    job.grid_spans.setdefault(grid.source, []).append((grid.first_date, grid.last_date))


def _import_table(job: _Import, file: InputFile) -> None:
    summary = job.summary
    content_digest, table = _read_table(job, file, known_sites(job.db))
    # The same bytes are other readings under other options, such as another year.
    digest = f"{content_digest}:{table.digest()}"
    is_new = digest not in job.digests
    if is_new:
        batch_id = record_table(job.db, file.name, table, digest=digest, now=job.now)
        summary.findings += [f"{file.label}: {each.detail}" for each in table.findings]
        summary.findings += [
            f"{file.label} is also stored under other dates; if those are wrong, run "
            f"`forecaster withdraw {number}`"
            for number in other_dates_of(job.db, batch_id)
        ]
        job.digests.add(digest)
    summary.understood.append(f"{file.label}: {describe(table)}")
    problems = [*table.refused_sheets, *describe_rejected(table.rejected)]
    summary.set_aside += [f"{file.label}, {line}" for line in problems]
    if not table.span:
        summary.refusals.append(f"{file.label}: every reading was set aside.")
    else:
        (summary.stored if is_new else summary.unchanged).append(file.label)


def _read_table(job: _Import, file: InputFile, known: list[KnownSite]) -> tuple[str, TableReadings]:
    # An archive that could not be opened stands for its files, and says why when it is read.
    content = file.read() if file.suffix in (*TABLE_SUFFIXES, ".zip") else b""
    if file.suffix not in TABLE_SUFFIXES:
        raise ForecasterError(
            f"{file.label} is not a kind of file that holds readings. "
            "Give CSV, TSV, XLSX, XLS, Parquet, NetCDF, GRIB2 or .grd files, loose or zipped."
        )
    digest = hashlib.sha256(content).hexdigest()
    with _blaming(file):
        sheets = read_sheets(content)
        del content
        return digest, read_tables(sheets, job.options, known, today=ist_date(job.now))


@contextmanager
def _blaming(file: InputFile) -> Iterator[None]:
    """Name the file in any failure to read it. Even an unforeseen one must not stop a forecast."""
    try:
        yield
    except ForecasterError as error:
        raise ForecasterError(f"{file.label}: {error}") from error
    except Exception as error:
        log.debug("Reading %s failed", file.label, exc_info=True)
        raise ForecasterError(
            f"{file.label}: it could not be read ({type(error).__name__}: {_cut(str(error))}). "
            "Save it again as a plain table, and report this as a bug."
        ) from error


def _describe_grids(job: _Import) -> None:
    """Grids come by the hundred, so they are summed up by kind."""
    for source, spans in job.grid_spans.items():
        first_dates, last_dates = zip(*spans, strict=True)
        job.summary.understood.append(
            f"{counted(len(spans), 'file')} from {SOURCE_NAMES[source]}, in mm; "
            f"{min(first_dates)} to {max(last_dates)}"
        )


def _cut(text: str) -> str:
    return textwrap.shorten(text, MAX_FINDING_CHARACTERS, placeholder=" ...")
