"""Compute warehouse/areas/season_record.npz from a home that holds IMD's 1 degree record.

    python scripts/season_record.py HOME

It holds the whole millimetres that fell in each span of each year, for the cells around the state.
A span in which any day is missing or was set aside is -1.
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np

from forecaster.geography.grids import COARSE, WINDOW, field_cells
from forecaster.geography.tables import table_path
from forecaster.home import Home
from forecaster.rain.record import RECORD_FILE, RECORD_YEARS, span_edges
from forecaster.rain.sources import Source
from forecaster.store.cells import field_table
from forecaster.store.warehouse import open_snapshot

if __name__ == "__main__":
    first_date, last_date = date(RECORD_YEARS[0], 1, 1), date(RECORD_YEARS[-1], 12, 31)
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        field_mm = field_table().read_best(db, first_date, last_date, [Source.COARSE_GRID])
    latitude, longitude = np.meshgrid(WINDOW.latitudes, WINDOW.longitudes)
    cells = np.flatnonzero(np.isin(field_cells(), COARSE.cell_of(latitude, longitude)))
    starts = np.concatenate([span_edges(year)[:-1] for year in RECORD_YEARS])
    span_mm = np.add.reduceat(field_mm[:, cells], (starts - starts[0]).astype(np.intp))
    whole_mm = np.nan_to_num(np.rint(span_mm), nan=-1).astype(np.int16)
    np.savez_compressed(
        table_path(RECORD_FILE),
        cells=cells,
        span_mm=whole_mm.reshape(len(RECORD_YEARS), -1, len(cells)),
    )
