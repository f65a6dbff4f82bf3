"""Loading files of guidance. A run's steps may be spread over several files of GRIB2."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from forecaster.errors import ForecasterError
from forecaster.geography.atlas import Atlas
from forecaster.intake.guidance.accumulations import Accumulation, rain_days
from forecaster.intake.guidance.grib import is_grib, read_grib
from forecaster.intake.guidance.naming import model_in_file_name, unnamed_model
from forecaster.intake.guidance.netcdf import (
    NETCDF_MARKS,
    is_netcdf_guidance,
    is_simulated,
    read_netcdf,
)
from forecaster.intake.guidance.recording import open_guidance_batch
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.input_files import InputFile
from forecaster.rain.guidance import GuidanceRun, day_bounds
from forecaster.store.connection import Database
from forecaster.store.guidance import add_runs, files_by_digest
from forecaster.store.guidance_freshness import newest_runs
from forecaster.words import counted


@dataclass(frozen=True)
class _File:
    source: InputFile
    digest: str
    is_simulated: bool = False


@dataclass
class _Import:
    db: Database
    atlas: Atlas
    model: str | None
    now: datetime
    summary: ImportSummary = field(default_factory=ImportSummary)
    steps: dict[tuple[str, datetime], list[tuple[_File, Accumulation]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """Of the GRIB2 files, by model and run."""
    runs: dict[tuple[_File, ...], list[GuidanceRun]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """By the files that they were made from."""


def holds_guidance(content: bytes) -> bool:
    """It may open the file with netCDF, which allows one thread at a time."""
    return is_grib(content) or is_netcdf_guidance(content)


def import_guidance(
    db: Database, atlas: Atlas, files: Iterable[InputFile], *, model: str | None, now: datetime
) -> ImportSummary:
    """Call it inside a transaction. A faulty file or run costs only itself."""
    job = _Import(db, atlas, model, now)
    for file in files:
        with _refusing(job, [file]):
            _read(job, file)
    for (name, _), pieces in job.steps.items():
        made_from = tuple(dict.fromkeys(file for file, _ in pieces))
        with _refusing(job, [file.source for file in made_from]):
            run = _whole_run(name, [step for _, step in pieces], job.now)
            job.runs[made_from].append(run)
    _store(job)
    return job.summary


@contextmanager
def _refusing(job: _Import, files: Sequence[InputFile]) -> Iterator[None]:
    try:
        yield
    except ForecasterError as error:
        others = f" and {counted(len(files) - 1, 'other file')}" if files[1:] else ""
        job.summary.refusals.append(f"{files[0].label}{others}: {error}")


def _read(job: _Import, source: InputFile) -> None:
    content = source.read()
    model = job.model or model_in_file_name(source.name, newest_runs(job.db))
    # The same bytes are other runs under another model's name.
    digest = hashlib.sha256(content).hexdigest()
    if is_grib(content):
        steps = [replace(step, model=model or step.model) for step in read_grib(content)]
        if not steps:
            raise ForecasterError("it holds no accumulated total precipitation (tp or APCP).")
        if not all(step.model for step in steps):
            raise unnamed_model()
        file = _File(source, f"{digest}:{steps[0].model}")
        for step in steps:
            job.steps[str(step.model), step.run_at].append((file, step))
    elif not content.startswith(NETCDF_MARKS):
        raise ForecasterError("it is neither GRIB2 nor NetCDF. Download it again.")
    elif model:
        runs = [_whole_run(model, steps, job.now) for steps in read_netcdf(content) if steps]
        if not runs:
            raise ForecasterError("it has no values over 21-32 N, 68-80 E.")
        job.runs[_File(source, f"{digest}:{model}", is_simulated(content)),] += runs
    else:
        raise unnamed_model()


def _whole_run(model: str, steps: Sequence[Accumulation], now: datetime) -> GuidanceRun:
    run_at = steps[0].run_at
    label = f"the run of {run_at:%Y-%m-%d %H} UTC"
    if run_at > now:
        raise ForecasterError(f"{label} is in the future. Its time must be its start, in UTC.")
    if run := rain_days(model, steps):
        return run
    begins, ends = day_bounds(run_at, days=1)
    first_hour, last_hour = min(s.start_hour for s in steps), max(s.end_hour for s in steps)
    raise ForecasterError(
        f"{label} covers no whole rain day (03 to 03 UTC): the first needs hours {begins:g} to "
        f"{ends:g}, and its steps lie in {first_hour:g} to {last_hour:g}. Give all of a run's "
        "steps together, in one file, folder or zip archive."
    )


def _store(job: _Import) -> None:
    batch_ids = files_by_digest(job.db)
    known_digests = set(batch_ids)
    loaded: dict[_File, None] = {}
    by_model: dict[str, list[GuidanceRun]] = defaultdict(list)
    for files, runs in job.runs.items():
        with _refusing(job, [file.source for file in files]):
            for file in files:
                if file.digest not in batch_ids:
                    batch_ids[file.digest] = _open_batch(job, file)
            if any(file.digest not in known_digests for file in files):
                add_runs(job.db, job.atlas, runs, batch_ids=[batch_ids[f.digest] for f in files])
            loaded |= dict.fromkeys(files)
            for run in runs:
                by_model[run.model].append(run)
    for file in loaded:
        is_known = file.digest in known_digests
        (job.summary.unchanged if is_known else job.summary.stored).append(file.source.label)
    job.summary.understood += [_describe(model, runs) for model, runs in by_model.items()]


def _open_batch(job: _Import, file: _File) -> int:
    return open_guidance_batch(
        job.db,
        "file",
        file.source.name,
        digest=file.digest,
        is_simulated=file.is_simulated,
        now=job.now,
    )


def _describe(model: str, runs: Sequence[GuidanceRun]) -> str:
    first_at, last_at = (f"{pick(run.run_at for run in runs):%Y-%m-%d %H}" for pick in (min, max))
    span = first_at if first_at == last_at else f"{first_at} to {last_at}"
    days = counted(max(len(run.rain_mm) for run in runs), "rain day")
    return f"{counted(len(runs), 'run')} of the model {model}, {span} UTC, for up to {days}"
