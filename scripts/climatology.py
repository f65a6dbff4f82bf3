"""Compute forecaster/model/shipped/climatology.npz from a home that holds IMD's 1 degree record.

python scripts/climatology.py HOME
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np

from forecaster.geography.atlas import shipped_atlas, weighted_means
from forecaster.geography.grids import field_cells, field_cells_in_window
from forecaster.home import Home
from forecaster.model.climatology import (
    CLIMATOLOGY_FILE,
    NORMAL_YEARS,
    FieldClimatology,
    compute_usual,
    save_climatology,
)
from forecaster.model.versions import SHIPPED_FOLDER
from forecaster.rain.calendar import dates_between
from forecaster.rain.sources import Source
from forecaster.store.cells import field_table
from forecaster.store.warehouse import open_snapshot

if __name__ == "__main__":
    span = date(NORMAL_YEARS[0], 1, 1), date(NORMAL_YEARS[-1], 12, 31)
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        field_mm = field_table().read_best(db, *span, [Source.COARSE_GRID])
    field_mm[:, ~field_cells_in_window()] = np.nan
    cell_mean_mm = compute_usual(field_mm, dates_between(*span), NORMAL_YEARS).mean_mm
    single_cells = np.eye(len(field_cells()), dtype=np.float32)[:, np.isfinite(cell_mean_mm[0])]
    shapes = np.hstack([shipped_atlas().distinct.field_shares, single_cells])
    counts = compute_usual(
        weighted_means(field_mm, shapes), dates_between(*span), NORMAL_YEARS
    ).counts
    save_climatology(
        FieldClimatology(cell_mean_mm, shapes, counts), SHIPPED_FOLDER / CLIMATOLOGY_FILE
    )
