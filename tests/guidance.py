"""Made-up runs of weather models."""

import numpy as np

from forecaster.geography.grids import WINDOW
from forecaster.rain.guidance import GuidanceRun, first_whole_day
from forecaster.store.areas import read_atlas
from forecaster.store.batches import add_batch
from forecaster.store.guidance import add_runs
from tests.weather import NOW


def even_run(model, run_at, daily_mm, *, version=""):
    """The same amount in every cell, for each rain day from the first whole one."""
    rain_mm = np.array(daily_mm, np.float32)[:, None].repeat(WINDOW.rows * WINDOW.columns, axis=1)
    return GuidanceRun(model, run_at, first_whole_day(run_at), rain_mm, version)


def store_runs(db, *runs):
    """Returns their batch."""
    batch_id = add_batch(db, "fetch", "made-up guidance", now=NOW)
    add_runs(db, read_atlas(db), runs, batch_ids=[batch_id])
    return batch_id
