"""Loading files of guidance. A run's steps may be spread over several files of GRIB2."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.atlas import Atlas
from forecaster.intake.guidance.accumulations import Accumulation, rain_days
from forecaster.intake.guidance.grib import is_grib, read_grib
from forecaster.intake.guidance.naming import model_in_file_name, model_name, unnamed_model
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
from forecaster.store.batches import files_by_digest
from forecaster.store.connection import Database
from forecaster.store.guidance import add_runs, read_runs
from forecaster.store.held_runs import newest_runs
from forecaster.words import counted


class ShortRunError(ForecasterError):
    """Steps are lacking, which says nothing against the other runs of the same file."""


@dataclass(frozen=True)
class _File:
    source: InputFile
    digest: str
    is_simulated: bool = False


@dataclass
class _Import:
    db: Database
    atlas: Atlas
    now: datetime
    held_models: Collection[str]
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
    db: Database, atlas: Atlas, files: Iterable[tuple[InputFile, str | None]], *, now: datetime
) -> ImportSummary:
    """Each file comes with the name of its model, if the user gave one.

    Call it inside a transaction. A faulty file or run does not stop the others.
    """
    job = _Import(db, atlas, now, newest_runs(db))
    for file, model in files:
        with _refusing(job, [file]):
            _read(job, file, model)
    for (name, _), pieces in job.steps.items():
        made_from = tuple(dict.fromkeys(file for file, _ in pieces))
        with _refusing(job, [file.source for file in made_from]):
            run = _whole_run(job, name, [step for _, step in pieces])
            job.runs[made_from].append(run)
    _store(job)
    return job.summary


@contextmanager
def _refusing(job: _Import, files: Sequence[InputFile]) -> Iterator[None]:
    """Even an unforeseen failure to read a file must not stop a forecast."""
    try:
        yield
    except Exception as error:
        others = f" and {counted(len(files) - 1, 'other file')}" if files[1:] else ""
        reason = error if isinstance(error, ForecasterError) else f"it is unreadable ({error!r})."
        job.summary.refusals.append(f"{files[0].label}{others}: {reason}")


def _read(job: _Import, source: InputFile, given_model: str | None) -> None:
    content = source.read()
    model = (
        model_name(given_model) if given_model else model_in_file_name(source.name, job.held_models)
    )
    if is_grib(content):
        _read_steps(job, source, content, model)
    elif not content.startswith(NETCDF_MARKS):
        raise ForecasterError("it is neither GRIB2 nor NetCDF. Download it again.")
    elif model:
        _read_runs(job, source, content, model)
    else:
        raise unnamed_model()


def _read_steps(job: _Import, source: InputFile, content: bytes, model: str | None) -> None:
    steps = [(model or step.model or "", step) for step in read_grib(content)]
    if not steps:
        raise ForecasterError("it holds no accumulated total precipitation (tp or APCP).")
    if not all(name for name, _ in steps):
        raise unnamed_model()
    file = _File(source, _digest(content, steps[0][0]))
    for name, step in steps:
        job.steps[name, step.run_at].append((file, step))


def _read_runs(job: _Import, source: InputFile, content: bytes, model: str) -> None:
    runs, short = [], []
    for steps in filter(None, read_netcdf(content)):
        try:
            runs.append(_whole_run(job, model, steps))
        except ShortRunError as error:
            short.append(str(error))
    if not runs:
        raise ForecasterError(short[0] if short else "it has no values over 21-32 N, 68-80 E.")
    job.summary.set_aside += [f"{source.label}: {line}" for line in short]
    job.runs[_File(source, _digest(content, model), is_simulated(content)),] += runs


def _digest(content: bytes, model: str) -> str:
    """The same bytes are other runs under another model's name."""
    return f"{hashlib.sha256(content).hexdigest()}:{model}"


def _whole_run(job: _Import, model: str, steps: Sequence[Accumulation]) -> GuidanceRun:
    run_at = steps[0].run_at
    label = f"the run of {run_at:%Y-%m-%d %H} UTC"
    if run_at > job.now:
        raise ForecasterError(f"{label} is in the future. Its time must be its start, in UTC.")
    run = rain_days(model, steps)
    # A run's later steps, coming by themselves, must not take the place of its earlier ones.
    if run and (np.isfinite(run.rain_mm[0]).any() or not _holds_first_day(job.db, run)):
        return run
    begins, ends = day_bounds(run_at, days=1)
    first_hour, last_hour = min(s.end_hour for s in steps), max(s.end_hour for s in steps)
    found = f"{first_hour:g}" + f" to {last_hour:g}" * (first_hour < last_hour)
    raise ShortRunError(
        f"{label} does not cover its first rain day (03 to 03 UTC), which needs steps at or around "
        f"hours {begins:g} and {ends:g}; it has hour {found}. Give all of a run's steps together, "
        "in one file, folder or zip archive."
    )


def _holds_first_day(db: Database, run: GuidanceRun) -> bool:
    held = read_runs(db, run.run_at, run.run_at)
    return any(each.model == run.model and np.isfinite(each.rain_mm[0]).any() for each in held)


def _store(job: _Import) -> None:
    batch_ids = files_by_digest(job.db)
    known_digests = set(batch_ids)
    loaded: dict[_File, None] = {}
    by_model: dict[str, list[GuidanceRun]] = defaultdict(list)
    for files, runs in job.runs.items():
        try:
            for file in files:
                if file.digest not in batch_ids:
                    batch_ids[file.digest] = _open_batch(job, file)
        except ForecasterError as error:
            job.summary.refusals.append(str(error))
            continue
        if any(file.digest not in known_digests for file in files):
            add_runs(job.db, job.atlas, runs, batch_ids=[batch_ids[file.digest] for file in files])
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
