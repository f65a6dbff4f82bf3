"""Compute forecaster/model/shipped/climatology.npz from a home that holds IMD's 1 degree record.

python scripts/climatology.py HOME
"""

import sys
from datetime import date
from pathlib import Path

from forecaster.home import Home
from forecaster.model.climatology import (
    CLIMATOLOGY_FILE,
    NORMAL_YEARS,
    compute_climatology,
)
from forecaster.model.versions import SHIPPED_FOLDER
from forecaster.store.history import read_history
from forecaster.store.warehouse import open_snapshot

if __name__ == "__main__":
    with open_snapshot(Home(Path(sys.argv[1]))) as db:
        history = read_history(db, date(NORMAL_YEARS[0], 1, 1), date(NORMAL_YEARS[-1], 12, 31))
    compute_climatology(history, NORMAL_YEARS).save(SHIPPED_FOLDER / CLIMATOLOGY_FILE)
