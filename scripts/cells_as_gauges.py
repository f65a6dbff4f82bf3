"""Write the state's 1 degree cells, 1957-2017, as a gauge file, to try the gauge-level commands.

    python scripts/cells_as_gauges.py HOME > cells.csv

Cells are smoother than gauges, so scores on them say nothing of scores on the paper's record.
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from forecaster.geography.grids import COARSE, field_cells
from forecaster.home import Home
from forecaster.rain.history import History
from forecaster.store.areas import read_atlas
from forecaster.store.history import read_history
from forecaster.store.warehouse import open_snapshot


def gauge_table(history: History) -> pd.DataFrame:
    """The cells that lie mostly in the state, each in the district that holds most of it."""
    districts = history.atlas
    in_state = np.isfinite(districts.spread_over_field(np.zeros_like(history.rain_mm[:1]))[0])
    cells = field_cells()[in_state]
    latitude, longitude = COARSE.centres(cells)
    district = (districts.field_shares[in_state] * districts.areas_km2).argmax(axis=1)
    sites = pd.DataFrame(
        {
            "station": [f"Cell {cell}" for cell in cells],
            "district": np.array(districts.names)[district],
            "latitude": latitude,
            "longitude": longitude,
        }
    )
    table = pd.DataFrame({"date": history.dates}).merge(sites, how="cross")
    return table.assign(rain_mm=history.field_mm[:, in_state].ravel()).dropna()


if __name__ == "__main__":
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        record = read_history(db, read_atlas(db).districts, date(1957, 1, 1), date(2017, 12, 31))
    gauge_table(record).to_csv(sys.stdout, index=False, float_format="%.1f")
