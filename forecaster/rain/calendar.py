"""Arrays of rain days, and where in the year each falls."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

Dates = NDArray[np.datetime64]

CALENDAR_DAYS = 366

_DAYS_BEFORE_MONTH = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])


def dates_between(first_date: date, last_date: date) -> Dates:
    """Both included."""
    return np.arange(np.datetime64(first_date), np.datetime64(last_date) + 1)


def year_of(dates: Dates) -> NDArray[np.intp]:
    return dates.astype("datetime64[Y]").astype(np.intp) + 1970


def month_of(dates: Dates) -> NDArray[np.intp]:
    return dates.astype("datetime64[M]").astype(np.intp) % 12 + 1


def calendar_day(dates: Dates) -> NDArray[np.intp]:
    """0 to 365, counted as in a leap year so that a date keeps its number in every year."""
    into_month = dates.astype("datetime64[D]") - dates.astype("datetime64[M]")
    days: NDArray[np.intp] = _DAYS_BEFORE_MONTH[month_of(dates) - 1] + into_month.astype(np.intp)
    return days
