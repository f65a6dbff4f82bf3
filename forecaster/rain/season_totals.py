"""The seasons of 1951-2017, so that a desk with a short history can still compare its season.

They are shipped as each 1 degree cell's totals over spans of a week or two, which any area's
follow from. scripts/season_totals.py computes them.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas, weighted_means
from forecaster.geography.grids import Rain
from forecaster.geography.tables import table_path
from forecaster.rain.calendar import Dates, dates_between, month_of, year_of
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.normals import daily_normals

SEASON_TOTALS_FILE = "season_totals.npz"
RECORD_YEARS = range(1951, 2018)
# The day of the month on which each span begins.
MONSOON_SPAN_STARTS = (1, 8, 16, 24)
OTHER_SPAN_STARTS = (1, 16)


@dataclass(frozen=True)
class SeasonTotals:
    """One area's past, on the scale of the 1 degree grid."""

    years: NDArray[np.intp]
    span_mm: Rain
    """(years, spans). NaN where the area was not read."""
    bias: float
    """As `grid_bias` gives it."""

    def daily_mm(self, dates: Dates) -> NDArray[np.float64]:
        """(years, dates), for dates of one year: each span's total, spread evenly over its days."""
        edges = span_edges(int(year_of(dates)[0]))
        span = np.searchsorted(edges, dates, side="right") - 1
        return np.asarray(self.span_mm[:, span] / np.diff(edges).astype(np.float64)[span])


def span_edges(year: int) -> Dates:
    """The first day of each span, and of the next year."""
    starts = [
        date(year, month, day)
        for month in range(1, 13)
        for day in (MONSOON_SPAN_STARTS if month in MONSOON_MONTHS else OTHER_SPAN_STARTS)
    ]
    return np.array([*starts, date(year + 1, 1, 1)], "datetime64[D]")


def season_totals_of(atlas: Atlas) -> list[SeasonTotals]:
    by_area = zip(np.moveaxis(_span_totals_mm(atlas), 2, 0), grid_bias(atlas), strict=True)
    return [SeasonTotals(np.array(RECORD_YEARS), span_mm, bias) for span_mm, bias in by_area]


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
    np.divide(normal_mm * is_read.sum(axis=0), record_mm, out=bias, where=record_mm > 0)
    return bias


def _span_totals_mm(atlas: Atlas) -> Rain:
    """(years, spans, areas)."""
    with np.load(table_path(SEASON_TOTALS_FILE)) as arrays:
        cells, whole_mm = arrays["cells"], arrays["span_mm"]
    cell_mm = np.where(whole_mm < 0, np.float32(np.nan), whole_mm).reshape(-1, len(cells))
    return weighted_means(cell_mm, atlas.field_shares[cells]).reshape(*whole_mm.shape[:2], -1)
