"""Compute warehouse/areas/season_totals.npz from a home that holds IMD's 1 degree record.

    python scripts/season_totals.py HOME

It holds the whole millimetres that fell in each span of each year, for the cells around the state.
One day that is missing or set aside takes the mean of its span's others; a span with more is -1.
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np

from forecaster.geography.grids import Rain, field_cells_in_window
from forecaster.geography.tables import table_path
from forecaster.home import Home
from forecaster.rain.season_totals import RECORD_YEARS, SEASON_TOTALS_FILE, span_edges
from forecaster.rain.sources import Source
from forecaster.store.cells import field_table
from forecaster.store.warehouse import open_snapshot


def span_total_mm(daily_mm: Rain) -> Rain:
    days_read = np.isfinite(daily_mm).sum(axis=0)
    days_read = np.where(days_read >= len(daily_mm) - 1, days_read, np.nan)
    return np.asarray(np.nansum(daily_mm, axis=0) * len(daily_mm) / days_read)


if __name__ == "__main__":
    first_date, last_date = date(RECORD_YEARS[0], 1, 1), date(RECORD_YEARS[-1], 12, 31)
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        field_mm = field_table().read_best(db, first_date, last_date, [Source.COARSE_GRID])
    cells = np.flatnonzero(field_cells_in_window())
    starts = np.concatenate([span_edges(year)[:-1] for year in RECORD_YEARS])
    spans = np.split(field_mm[:, cells], (starts[1:] - starts[0]).astype(np.intp))
    span_mm = np.array([span_total_mm(each) for each in spans])
    whole_mm = np.nan_to_num(np.rint(span_mm), nan=-1).astype(np.int16)
    np.savez_compressed(
        table_path(SEASON_TOTALS_FILE),
        cells=cells,
        span_mm=whole_mm.reshape(len(RECORD_YEARS), -1, len(cells)),
    )
