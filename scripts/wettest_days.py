"""Compute warehouse/areas/wettest_days.csv from a home that holds IMD's 1 degree record.

python scripts/wettest_days.py HOME
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np

from forecaster.geography.grids import COARSE, field_cells
from forecaster.geography.tables import table_path
from forecaster.home import Home
from forecaster.quality.wettest_days import RECORDS_FILE, compute_records
from forecaster.rain.calendar import dates_between
from forecaster.rain.sources import Source
from forecaster.store.cells import field_table
from forecaster.store.warehouse import open_snapshot

MONTHS = "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec"

if __name__ == "__main__":
    span = date(1901, 1, 1), date(2017, 12, 31)
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        field_mm = field_table().read(db, *span, as_sent=True)[Source.COARSE_GRID].spread(span)
    dates = dates_between(*span)
    is_sound = dates.astype("datetime64[Y]") != np.datetime64("2010")
    records_mm = compute_records(field_mm[is_sound], dates[is_sound])
    table = np.column_stack([*COARSE.centres(field_cells()), records_mm.T])
    header = f"latitude,longitude,{MONTHS}"
    np.savetxt(table_path(RECORDS_FILE), table, "%g", ",", header=header, comments="")
