"""Which years of a history train a model, which stop its training, and which test it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.rain.calendar import month_of, year_of
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.history import History

MIN_YEARS = 10
MIN_MONSOON_DAYS = 100
TEST_YEARS = 3
STOPPING_SPAN_YEARS = 8


@dataclass(frozen=True)
class Split:
    training: list[int]
    stopping: list[int]
    test: list[int]


def split_years(history: History) -> Split:
    """The last three years test, and the eight before them stop; each at most a fifth of all.

    For a record that ends in 2017 that is the paper's split.
    """
    years = usable_years(history)
    if len(years) < MIN_YEARS:
        raise ForecasterError(
            f"Training needs {MIN_YEARS} years that each have readings on {MIN_MONSOON_DAYS} days "
            f"of June to September, and there are {len(years)}"
            f"{f' ({spans(years)})' if years else ''}. Import more history first."
        )
    fifth = len(years) // 5
    test = years[-min(TEST_YEARS, fifth) :]
    earlier = years[: -len(test)]
    stopping = [year for year in earlier[-fifth:] if year > earlier[-1] - STOPPING_SPAN_YEARS]
    return Split(earlier[: -len(stopping)], stopping, test)


def usable_years(history: History) -> list[int]:
    is_read = np.isfinite(history.rain_mm).any(axis=1)
    dates = history.dates[is_read & np.isin(month_of(history.dates), MONSOON_MONTHS)]
    years, days = np.unique(year_of(dates), return_counts=True)
    return [int(year) for year in years[days >= MIN_MONSOON_DAYS]]


def spans(years: Iterable[int]) -> str:
    """Such as "2007-2009, 2011"."""
    by_run = groupby(enumerate(sorted(years)), lambda pair: pair[1] - pair[0])
    runs = ([year for _, year in run] for _, run in by_run)
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
