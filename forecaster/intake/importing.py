"""Loading files of readings into the warehouse. One bad file does not stop the others."""

import hashlib
import logging
import shutil
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.atlas import Atlas
from forecaster.geography.places import DistrictFinder
from forecaster.home import Home
from forecaster.intake.grids.imd import GRID_SUFFIXES, read_grid_file
from forecaster.intake.guidance.grib import is_grib, read_grib
from forecaster.intake.guidance.importing import holds_guidance, import_guidance
from forecaster.intake.guidance.naming import is_named_as_grib
from forecaster.intake.guidance.netcdf import read_netcdf
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.input_files import TABLE_SUFFIXES, InputFile
from forecaster.intake.isolation import read_apart
from forecaster.intake.recording import record_grid, record_table
from forecaster.intake.rejected_rows import describe_rejected
from forecaster.intake.tables.readings import TableReadings, read_tables
from forecaster.quality.settling import changing_readings
from forecaster.quality.summary import describe_doubts
from forecaster.rain.days import ist_date
from forecaster.rain.gauges import KnownSite
from forecaster.rain.readings import GridReadings, kept_readings
from forecaster.rain.sources import SOURCE_NAMES, Source
from forecaster.rain.table_options import SavedOptions, TableOptions, options_for
from forecaster.store.batches import files_by_digest, newest_batch
from forecaster.store.connection import Database
from forecaster.store.gauge_sites import known_sites
from forecaster.store.office_files import is_all_set_aside, other_dates_of
from forecaster.store.warehouse import open_warehouse
from forecaster.words import counted, listed

log = logging.getLogger(__name__)

MAX_FINDING_CHARACTERS = 160
NO_OPTIONS = TableOptions()


@dataclass
class _Import:
    db: Database
    atlas: Atlas
    options: TableOptions
    saved: Sequence[SavedOptions]
    now: datetime
    digests: set[str]
    summary: ImportSummary = field(default_factory=ImportSummary)
    grid_spans: dict[Source, list[tuple[date, date]]] = field(default_factory=dict)

    @cached_property
    def finder(self) -> DistrictFinder:
        return DistrictFinder(self.atlas)


def import_files(
    db: Database,
    files: Iterable[InputFile],
    *,
    now: datetime,
    options: TableOptions = NO_OPTIONS,
    saved: Sequence[SavedOptions] = (),
    is_unattended: bool = False,
    before_commit: Callable[[], None] = lambda: None,
) -> ImportSummary:
    """All in one transaction, which `before_commit` can abandon by raising."""
    before, guidance = newest_batch(db), []
    with changing_readings(db, now=now) as atlas:
        job = _Import(db, atlas, options, saved, now, set(files_by_digest(db)))
        if is_unattended:
            files = [file for file in files if _is_safe_to_open(job, file)]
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
            named = [(file, options_for(file.name, saved, options).model) for file in guidance]
            job.summary.add(import_guidance(db, atlas, named, now=now))
        before_commit()
    _describe_grids(job)
    job.summary.findings += describe_doubts(db, before)
    if job.summary.findings and not guidance and is_all_set_aside(db, before):
        stored = listed(job.summary.stored)
        job.summary.set_aside.append(f"{stored}: every reading was set aside as false.")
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


def _is_grid(file: InputFile) -> bool:
    return file.suffix in GRID_SUFFIXES or is_named_as_grib(file.name)


def _is_safe_to_open(job: _Import, file: InputFile) -> bool:
    """The grid libraries can crash on a damaged file, so try it in a child process."""

    def read_and_discard() -> None:
        with _naming_in_errors(file):
            if is_grib(content):
                list(read_grib(content))
            elif holds_guidance(content):
                list(read_netcdf(content))
            elif not is_named_as_grib(file.name):
                read_grid_file(file.name, content, today=ist_date(job.now))

    try:
        if _is_grid(file):
            content = file.read()
            read_apart(read_and_discard, label=file.label, size_bytes=len(content))
    except ForecasterError as error:
        job.summary.refusals.append(str(error))
        return False
    return True


def _reading_grids_ahead(
    files: Iterable[InputFile], districts: Atlas, *, today: date
) -> Iterator[tuple[InputFile, Future[tuple[str, GridReadings] | None] | None]]:
    """Read the next grid while this one is stored. One thread, as netCDF is not thread-safe."""
    with ThreadPoolExecutor(1) as pool:
        started = (
            (
                file,
                pool.submit(_read_grid, file, districts, today) if _is_grid(file) else None,
            )
            for file in files
        )
        yield from (this for this, _ in pairwise(chain(started, [None])) if this)


def _read_grid(file: InputFile, districts: Atlas, today: date) -> tuple[str, GridReadings] | None:
    """None for a weather model's forecast, which is read once all its files are known."""
    if is_named_as_grib(file.name):
        return None
    content = file.read()
    with _naming_in_errors(file):
        if holds_guidance(content):
            return None
        grid = kept_readings(read_grid_file(file.name, content, today=today), districts)
        if np.isnan(grid.field_mm).all() and np.isnan(grid.district_mm).all():
            raise ForecasterError("every value in it is missing. Download it again.")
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
    summary.understood.append(f"{file.label}: {table.describe()}")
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
    options, finder = options_for(file.name, job.saved, job.options), job.finder

    def read() -> TableReadings:
        with _naming_in_errors(file):
            return read_tables(content, options, finder, known, now=job.now)

    table = read_apart(read, label=file.label, size_bytes=len(content))
    return hashlib.sha256(content).hexdigest(), table


@contextmanager
def _naming_in_errors(file: InputFile) -> Iterator[None]:
    """Name the file in any failure to read it. Even an unforeseen one must not stop a forecast."""
    try:
        yield
    except ForecasterError as error:
        raise ForecasterError(f"{file.label}: {error}") from error
    except MemoryError:
        raise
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
