from datetime import date

import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.model.years import spans, split_years
from forecaster.rain.calendar import year_of
from forecaster.rain.history import History, places_of
from tests.weather import DISTRICTS


def history_of(first_date, last_date, *, without=()):
    rain_mm = np.zeros(((last_date - first_date).days + 1, 1), np.float32)
    history = History(
        DISTRICTS, places_of(DISTRICTS)[:1], first_date, rain_mm, rain_mm == 0, rain_mm > 0, rain_mm
    )
    rain_mm[np.isin(year_of(history.dates), without)] = np.nan
    return history


@pytest.mark.parametrize(
    ("first_year", "last_date", "without", "expected"),
    [
        (1901, date(2017, 12, 31), [2010], ["1901-2006", "2007-2009, 2011-2014", "2015-2017"]),
        (1957, date(2017, 12, 31), [], ["1957-2006", "2007-2014", "2015-2017"]),
        (2016, date(2026, 7, 31), [], ["2016-2021", "2022-2023", "2024-2025"]),
        (
            1957,
            date(2026, 12, 31),
            range(2018, 2026),
            ["1957-2007", "2008-2015", "2016-2017, 2026"],
        ),
    ],
)
def test_years_are_split_in_order_of_time(first_year, last_date, without, expected):
    split = split_years(history_of(date(first_year, 1, 1), last_date, without=without))
    assert [spans(split.training), spans(split.stopping), spans(split.test)] == expected


def test_too_short_a_record_is_told_how_much_is_needed():
    with pytest.raises(ForecasterError, match=r"needs 10 years.* there are 3 \(2015-2017\)"):
        split_years(history_of(date(2015, 1, 1), date(2017, 12, 31)))
