"""Daily district normals, for the days on which IMD supplies none."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.grids import Rain
from forecaster.geography.tables import open_table

Dates = NDArray[np.datetime64]

_DAYS_BEFORE_MONTH = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])


def month_of(dates: Dates) -> NDArray[np.intp]:
    return dates.astype("datetime64[M]").astype(np.intp) % 12 + 1


def calendar_day(dates: Dates) -> NDArray[np.intp]:
    """0 to 365, counted as in a leap year so that a date keeps its number in every year."""
    into_month = dates.astype("datetime64[D]") - dates.astype("datetime64[M]")
    days: NDArray[np.intp] = _DAYS_BEFORE_MONTH[month_of(dates) - 1] + into_month.astype(np.intp)
    return days


@cache
def normal_curves() -> Rain:
    """(calendar days, districts)."""
    with open_table("normals.csv") as table:
        return np.loadtxt(table, delimiter=",", skiprows=1, dtype=np.float32)[:, 2:]


def daily_normals(dates: Dates) -> Rain:
    """(dates, districts)."""
    return normal_curves()[calendar_day(dates)]
