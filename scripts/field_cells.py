"""Compute warehouse/areas/field_cells.csv: the runs of land cells in the 1 degree grid.

python scripts/field_cells.py RFone_imd_rf_1x1_1901.nc > warehouse/areas/field_cells.csv
"""

import sys

import netCDF4
import numpy as np

if __name__ == "__main__":
    with netCDF4.Dataset(sys.argv[1]) as dataset:
        is_land = ~np.ma.getmaskarray(dataset["RAINFALL"][0])
    print("row,first_column,last_column")
    for row, cells in enumerate(is_land):
        edges = np.flatnonzero(np.diff(cells, prepend=False, append=False))
        for first, after_last in edges.reshape(-1, 2):
            print(f"{row},{first},{after_last - 1}")
