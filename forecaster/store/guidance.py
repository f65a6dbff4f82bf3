"""The weather models' runs: their cells in the window, and each area's mean of them."""

import zlib
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

import numpy as np

from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import WINDOW
from forecaster.rain.guidance import GuidanceRun
from forecaster.store.batches import LATEST
from forecaster.store.cells import pack, unpack
from forecaster.store.connection import Database, insert
from forecaster.store.held_runs import (
    STANDING_RUNS,
    standing_runs_parameters,
    utc_timestamp,
)

# Means are worked out for this many runs at a time, which bounds the memory that years take.
RUNS_AT_A_TIME = 200


def add_runs(
    db: Database, atlas: Atlas, runs: Sequence[GuidanceRun], *, batch_ids: Sequence[int]
) -> None:
    """Each takes the place of any earlier run of the same model and start.

    `batch_ids` are the downloads or files that they were made from. Give those batches no dates,
    or the readings of those days will be settled again.
    """
    next_id = "SELECT coalesce(max(run_id), 0) + 1 FROM internal.guidance_runs"
    ((first_id,),) = db.execute(next_id).fetchall()
    rows = [
        {
            "run_id": run_id,
            "model": run.model,
            "run_at": utc_timestamp(run.run_at),
            "first_date": run.first_date,
            "last_date": run.last_date,
            "version": run.version,
            "cells": zlib.compress(b"".join(pack(run.rain_mm))),
        }
        for run_id, run in enumerate(runs, first_id)
    ]
    insert(db, "internal.guidance_runs", rows, batch_id=max(batch_ids), made_from=list(batch_ids))
    _add_means_from(db, atlas.distinct, first_id)


def read_runs(
    db: Database, first_at: datetime, last_at: datetime, *, as_of: int = LATEST
) -> list[GuidanceRun]:
    """The runs that started in a span, both ends included, as of a batch; oldest first."""
    rows = db.execute(
        f"SELECT model, run_at, first_date, cells, version {STANDING_RUNS} ORDER BY run_at, model",
        standing_runs_parameters(first_at, last_at, as_of),
    ).fetchall()
    return [_run(*row) for row in rows]


def renew_means(db: Database, atlas: Atlas, area_set: str) -> None:
    """Work out every stored run's means again for a set that was added, redrawn or removed."""
    db.execute("DELETE FROM internal.guidance_means WHERE area_set = ?", [area_set])
    if area_set in atlas.sets:
        _add_means_from(db, atlas.of_set(area_set), first_id=1)


def _run(model: str, run_at: datetime, first_date: date, cells: bytes, version: str) -> GuidanceRun:
    rain_mm = unpack([zlib.decompress(cells)]).reshape(-1, WINDOW.rows * WINDOW.columns)
    return GuidanceRun(model, run_at.replace(tzinfo=UTC), first_date, rain_mm, version)


def _add_means_from(db: Database, areas: Atlas, first_id: int) -> None:
    query = """
        SELECT run_id, model, run_at, first_date, cells, version FROM internal.guidance_runs
        WHERE run_id >= $1 AND run_id < $1 + $2 ORDER BY run_id
    """
    while rows := db.execute(query, [first_id, RUNS_AT_A_TIME]).fetchall():
        _add_means(db, areas, {run_id: _run(*row) for run_id, *row in rows})
        first_id += RUNS_AT_A_TIME


def _add_means(db: Database, areas: Atlas, runs: Mapping[int, GuidanceRun]) -> None:
    means_mm = areas.window_means(np.concatenate([run.rain_mm for run in runs.values()]))
    days = [len(run.rain_mm) for run in runs.values()]
    dates = [np.datetime64(run.first_date) + np.arange(len(run.rain_mm)) for run in runs.values()]
    rows = {
        "run_id": np.repeat(list(runs), days).repeat(len(areas)),
        "area_set": [area.area_set for area in areas] * sum(days),
        "area": [area.name for area in areas] * sum(days),
        "target_date": np.concatenate(dates).astype("datetime64[s]").repeat(len(areas)),
        "rain_mm": means_mm.ravel(),
    }
    insert(db, "internal.guidance_means", rows)
