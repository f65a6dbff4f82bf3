"""Climatological limits: the wettest days of each place and month in IMD's 1 degree record."""

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import COARSE, Rain, field_cells
from forecaster.geography.tables import open_table
from forecaster.rain.calendar import Dates, calendar_day, month_of

RECORDS_FILE = "wettest_days.csv"
# A month's record also draws on this many days before and after it.
SPILL_DAYS = 10
# A place where it has hardly ever rained in some month can still have a storm.
LEAST_RECORD_MM = 60

# The state's wettest days average 40 mm from June to October, and 24 mm in the other months.
WET_MONTHS = (6, 7, 8, 9, 10)
WET_STATE_LIMIT_MM = 65
DRY_STATE_LIMIT_MM = 40


def state_limits(dates: Dates) -> Rain:
    """(dates,): an average over the whole state that no day of the record comes near."""
    is_wet = np.isin(month_of(dates), WET_MONTHS)
    return np.where(is_wet, WET_STATE_LIMIT_MM, DRY_STATE_LIMIT_MM).astype(np.float32)


def shipped_records() -> Rain:
    """(months, field cells)."""
    with open_table(RECORDS_FILE) as table:
        return np.loadtxt(table, np.float32, delimiter=",", skiprows=1)[:, 2:].T


def compute_records(field_mm: Rain, dates: Dates) -> Rain:
    """(months, field cells): the second wettest day of a cell and the eight around it.

    The wettest is left out, as it is the likeliest to be false.
    """
    around = cells_around(field_cells(), COARSE.shape, range(2))
    field_mm = np.nan_to_num(field_mm)
    wettest_mm = np.stack([field_mm[:, cells[cells >= 0]].max(axis=1) for cells in around], axis=1)
    day, records_mm = calendar_day(dates), []
    for month in range(1, 13):
        days = day[month_of(dates) == month]
        season = np.arange(days.min() - SPILL_DAYS, days.max() + SPILL_DAYS + 1) % 366
        records_mm.append(np.sort(wettest_mm[np.isin(day, season)], axis=0)[-2])
    return np.maximum(np.ceil(records_mm), LEAST_RECORD_MM).astype(np.float32)


def cells_around(cells: NDArray[np.intp], shape: tuple[int, int], steps: range) -> NDArray[np.intp]:
    """(cells, neighbours): the position in `cells` of those so many steps away, or -1."""
    reach = steps[-1]
    row, column = np.divmod(cells, shape[1])
    position = np.full((shape[0] + 2 * reach, shape[1] + 2 * reach), -1)
    position[row + reach, column + reach] = np.arange(len(cells))
    north, east = np.indices((2 * reach + 1, 2 * reach + 1))
    is_wanted = np.maximum(abs(north - reach), abs(east - reach)) >= steps[0]
    return position[row[:, None] + north[is_wanted], column[:, None] + east[is_wanted]]
