"""Simulated readings, stored or written as if IMD had supplied them."""

from datetime import datetime

import numpy as np

from forecaster.geography.atlas import shipped_atlas
from forecaster.geography.grids import COARSE, regional_field
from forecaster.intake.recording import record_grid
from forecaster.intake.simulator import simulate
from forecaster.quality.settling import changing_readings
from forecaster.rain.days import IST
from forecaster.rain.readings import GridReadings
from forecaster.rain.sources import Source

NOW = datetime(2026, 8, 1, 10, 0, tzinfo=IST)
ATLAS = shipped_atlas()
DISTRICTS = ATLAS.districts


def grid_bytes(rain_mm):
    """IMD's binary layout."""
    return np.nan_to_num(rain_mm, nan=-999).astype("<f4").tobytes()


def store_rain(
    db, first_date, rain_mm, *, source=Source.PROVISIONAL_GRID, name="rain.grd", now=NOW
):
    """Store (days, rows, columns) of the 1 degree grid under any source."""
    dates = np.datetime64(first_date) + np.arange(len(rain_mm))
    field_mm = regional_field(rain_mm, COARSE)
    grid = GridReadings(source, dates, DISTRICTS, DISTRICTS.field_means(field_mm), field_mm)
    with changing_readings(db, now=now):
        record_grid(db, "file", name, grid, digest=name, now=now)


def store_weather(db, first_date, last_date, *, seed=0, **options):
    store_rain(db, first_date, simulate(first_date, last_date, seed=seed), **options)


def even_rain(*daily_mm):
    """The same amount everywhere on each day."""
    return np.tile(np.float32(daily_mm)[:, None, None], (1, *COARSE.shape))
