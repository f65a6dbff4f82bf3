"""The seasons of 1951-2017, so that a desk which holds only months can still place its own.

They are shipped as each 1 degree cell's totals over spans of a week or two, which any area's
follow from. scripts/season_record.py computes them.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Rain
from forecaster.geography.tables import table_path
from forecaster.rain.calendar import Dates, dates_between, month_of
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.normals import daily_normals

RECORD_FILE = "season_record.npz"
RECORD_YEARS = range(1951, 2018)
# The day of the month on which each span begins.
MONSOON_SPAN_STARTS = (1, 8, 16, 24)
OTHER_SPAN_STARTS = (1, 16)


@dataclass(frozen=True)
class Record:
    """One area's past, on the scale of the 1 degree grid."""

    years: NDArray[np.intp]
    span_mm: Rain
    """(years, spans). NaN where the area was not read."""

    def totals_mm(self, first_date: date, last_date: date) -> NDArray[np.float64]:
        """(years,): the rain between the same dates of each year.

        A span that the dates cut counts by its share of days. Both must be of one year.
        """
        edges = span_edges(first_date.year)
        within = np.clip(edges, np.datetime64(first_date), np.datetime64(last_date) + 1)
        shares = np.diff(within) / np.diff(edges)
        return np.asarray(self.span_mm[:, shares > 0] @ shares[shares > 0])

    def without(self, year: int) -> "Record":
        return Record(self.years[self.years != year], self.span_mm[self.years != year])

    def read_between(self, first_date: date, last_date: date) -> "Record":
        """Only the years that have the whole of this period."""
        is_read = np.isfinite(self.totals_mm(first_date, last_date))
        return Record(self.years[is_read], self.span_mm[is_read])


def span_edges(year: int) -> Dates:
    """The first day of each span, and of the next year."""
    starts = [
        date(year, month, day)
        for month in range(1, 13)
        for day in (MONSOON_SPAN_STARTS if month in MONSOON_MONTHS else OTHER_SPAN_STARTS)
    ]
    return np.array([*starts, date(year + 1, 1, 1)], "datetime64[D]")


def records_of(atlas: Atlas) -> list[Record]:
    span_mm = _span_totals_mm(atlas)
    return [Record(np.array(RECORD_YEARS), each) for each in np.moveaxis(span_mm, 2, 0)]


def grid_bias(atlas: Atlas) -> NDArray[np.float64]:
    """(areas,): the monsoon's normal over its mean on the 1 degree grid: 1.66 for Sirohi."""
    edges = span_edges(RECORD_YEARS[0])
    dates = dates_between(date(RECORD_YEARS[0], 1, 1), date(RECORD_YEARS[0], 12, 31))
    normal_mm = daily_normals(atlas, dates[np.isin(month_of(dates), MONSOON_MONTHS)]).sum(axis=0)
    monsoon_mm = _span_totals_mm(atlas)[:, np.isin(month_of(edges[:-1]), MONSOON_MONTHS)].sum(1)
    is_read = np.isfinite(monsoon_mm)
    # An area that the grid never reads has no bias to allow for.
    bias = np.ones(len(atlas))
    record_mm = np.nansum(monsoon_mm, axis=0)
    return np.divide(normal_mm * is_read.sum(axis=0), record_mm, out=bias, where=record_mm > 0)


def _span_totals_mm(atlas: Atlas) -> Rain:
    """(years, spans, areas)."""
    with np.load(table_path(RECORD_FILE)) as arrays:
        cells, whole_mm = arrays["cells"], arrays["span_mm"]
    cell_mm = np.where(whole_mm < 0, np.float32(np.nan), whole_mm).reshape(-1, len(cells))
    return weighted_means(cell_mm, atlas.field_shares[cells]).reshape(*whole_mm.shape[:2], -1)
