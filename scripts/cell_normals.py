"""Compute warehouse/areas/cell_normals.npz: a smooth daily normal for each cell of the window.

    python -m scripts.cell_normals MONTHLY_MEANS.nc

The input holds the monthly means of IMD's 0.25 degree grid over 1951-2022.
"""

import sys

import netCDF4
import numpy as np

from forecaster.geography.grids import window_of
from forecaster.geography.tables import table_path
from forecaster.rain.normals import CELL_NORMALS_FILE, KNOT_DAYS
from scripts.normal_curves import smooth_curve

LEAP_DAY = 59
# The smoothing divides by each month's total.
LEAST_MM = 0.01

if __name__ == "__main__":
    with netCDF4.Dataset(sys.argv[1]) as dataset:
        monthly_mm = window_of(np.ma.filled(dataset["rain"][:], np.nan))
    curves_mm = smooth_curve(np.maximum(monthly_mm, LEAST_MM).astype(np.float64))
    curves_mm = np.insert(curves_mm, LEAP_DAY, curves_mm[LEAP_DAY - 1], axis=0)
    np.savez_compressed(
        table_path(CELL_NORMALS_FILE), normal_mm=curves_mm[KNOT_DAYS].astype(np.float16)
    )
