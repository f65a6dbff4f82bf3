"""An area's figure: its average rain on a rain day, with the normal and the source."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.areas import Gazetteer
from forecaster.rain.calendar import Dates, dates_between
from forecaster.rain.sources import Source

NO_SOURCE = -1


@dataclass(frozen=True)
class Figures:
    """Arrays of (days, areas). NaN is missing."""

    areas: Gazetteer
    first_date: date
    last_date: date
    rank: NDArray[np.int8]
    """The source's place in `Source`; NO_SOURCE where none reported on the day."""
    rain_mm: NDArray[np.float64]
    normal_mm: NDArray[np.float64]
    wettest_cell_mm: NDArray[np.float64]

    @staticmethod
    def none(areas: Gazetteer, first_date: date, last_date: date) -> "Figures":
        shape = (last_date - first_date).days + 1, len(areas)
        rank = np.full(shape, NO_SOURCE, np.int8)
        return Figures(areas, first_date, last_date, rank, *np.full((3, *shape), np.nan))

    @property
    def dates(self) -> Dates:
        return dates_between(self.first_date, self.last_date)

    def amounts(self) -> dict[str, NDArray[np.float64]]:
        """By the names of their columns in the warehouse."""
        return {
            "rain_mm": self.rain_mm,
            "normal_mm": self.normal_mm,
            "wettest_cell_mm": self.wettest_cell_mm,
        }

    def is_from(self, *sources: Source) -> NDArray[np.bool_]:
        """Where there is an amount, and it came from one of these."""
        return np.isin(self.rank, [source.rank for source in sources]) & ~np.isnan(self.rain_mm)


def are_same(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    """Equal, or both missing."""
    same: NDArray[np.bool_] = (one == other) | (np.isnan(one) & np.isnan(other))
    return same
