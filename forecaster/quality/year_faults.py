"""Faults that show only in a grid's whole year, whether it came as one file or day by day."""

import calendar
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forecaster.geography.grids import COARSE, WINDOW, Indices, Rain, field_cells
from forecaster.quality.day_faults import find_copies
from forecaster.quality.points import PointKind, Region
from forecaster.quality.source_readings import Doubt, SourceReadings
from forecaster.quality.wettest_days import state_limits
from forecaster.rain.calendar import Dates, calendar_day, month_of, year_of
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import Extent, Rule, Verdict

# The wettest real year, 1917, is 2.1 times the normal and has no month beyond the bound.
WETTEST_RATIO = 2.5
WETTEST_MONTH_MARGIN_MM = 100
DRIEST_MONSOON_RATIO = 0.05
MIN_MONSOON_DAYS = 100

DRY_CELL_RATIO = 0.02
NEIGHBOURHOOD_DEGREES = 2
WET_NEIGHBOURHOOD_MM = 75


@dataclass(frozen=True)
class YearFault:
    source: Source
    year: int
    rule: Rule
    why: str
    last_month: int = 12
    """A feed that has been sound for a whole month is believed again."""
    cells: Mapping[PointKind, Indices] = field(default_factory=dict)
    """If there are any, the fault is theirs alone."""

    @property
    def doubt(self) -> Doubt:
        return Doubt(Verdict.SET_ASIDE, self.rule, Extent.YEAR, self.why)


def find_year_faults(
    source: Source, dates: Dates, layers: Mapping[PointKind, Rain], region: Region
) -> Iterator[YearFault]:
    """From (dates, cells) of the field and perhaps of the window, as they were sent."""
    state_mm = region.atlas.districts.overall_mean(
        region.atlas.districts.field_means(layers[PointKind.FIELD])
    )
    # A few days that are plainly false must not get the whole year set aside.
    state_mm[state_mm > state_limits(dates)] = np.nan
    years, is_monsoon = year_of(dates), np.isin(month_of(dates), MONSOON_MONTHS)
    for year in np.unique(years[np.isfinite(state_mm)]).tolist():
        days = np.flatnonzero(years == year)
        excess = _excess(state_mm[days], dates[days], region)
        if excess:
            state_mm[days[list(find_copies(layers[PointKind.FIELD][days]))]] = np.nan
            excess = _excess(state_mm[days], dates[days], region)
        if excess:
            yield YearFault(source, year, Rule.IMPLAUSIBLE_YEAR, *excess)
            continue
        monsoon = {kind: rain_mm[days[is_monsoon[days]]] for kind, rain_mm in layers.items()}
        cells = {kind: _falsely_dry(rain_mm, kind) for kind, rain_mm in monsoon.items()}
        if where := _positions(cells, region):
            why = f"{year}: dry all monsoon among wet neighbours, so set aside: {where}"
            yield YearFault(source, year, Rule.DRY_CELLS, why, cells=cells)


def doubt_year(readings: SourceReadings, fault: YearFault) -> None:
    is_affected = (year_of(readings.dates) == fault.year) & (readings.months < fault.last_month)
    days = np.flatnonzero(is_affected)
    if fault.cells:
        readings.doubt_cells(days, fault.cells, fault.doubt)
    else:
        for day in days.tolist():
            readings.doubt_day(day, fault.doubt)


def _excess(state_mm: Rain, dates: Dates, region: Region) -> tuple[str, int] | None:
    """Why a year's rain over the state cannot be true, and the last month that this spoils."""
    opening = f"{dates[0].astype('datetime64[Y]')} is corrupt, as the state"
    dates, state_mm = dates[np.isfinite(state_mm)], state_mm[np.isfinite(state_mm)]
    month = month_of(dates)
    actual_mm = np.bincount(month, state_mm, minlength=13)
    normal_mm = np.bincount(month, region.state_normals_mm[calendar_day(dates)], minlength=13)
    beyond = np.flatnonzero(actual_mm > WETTEST_RATIO * normal_mm + WETTEST_MONTH_MARGIN_MM)
    if len(beyond) >= 2:
        months = ", ".join(
            f"{actual_mm[each]:.0f} mm in {calendar.month_name[each]} "
            f"(normal {normal_mm[each]:.0f})"
            for each in beyond.tolist()
        )
        return f"{opening} averages {months}", int(beyond[-1]) + 1
    has_monsoon = np.isin(month, MONSOON_MONTHS).sum() >= MIN_MONSOON_DAYS
    total_mm, usual_mm = actual_mm.sum(), normal_mm.sum()
    if has_monsoon and not DRIEST_MONSOON_RATIO <= total_mm / usual_mm <= WETTEST_RATIO:
        return f"{opening} totals {total_mm:.0f} mm against a normal of {usual_mm:.0f} mm", 12
    return None


def _falsely_dry(monsoon_mm: Rain, kind: PointKind) -> Indices:
    """Cells with next to none of the monsoon's rain that fell around them."""
    grid = COARSE if kind == PointKind.FIELD else WINDOW
    cells = field_cells() if kind == PointKind.FIELD else np.arange(monsoon_mm.shape[1])
    is_judged = np.isfinite(monsoon_mm).sum(axis=0) >= MIN_MONSOON_DAYS
    total_mm = np.where(is_judged, np.nansum(monsoon_mm, axis=0), np.nan)
    low = np.flatnonzero(total_mm < WET_NEIGHBOURHOOD_MM)
    map_mm = np.zeros(grid.shape)
    map_mm.flat[cells] = np.nan_to_num(total_mm)
    reach = round(NEIGHBOURHOOD_DEGREES / grid.step_degrees)
    around = sliding_window_view(np.pad(map_mm, reach), (2 * reach + 1, 2 * reach + 1))
    dry = []
    for cell in low:
        # Dead cells come in clusters, so the neighbourhood's median is of cells that had rain.
        around_mm = around[divmod(cells[cell], grid.columns)]
        if total_mm[cell] < DRY_CELL_RATIO * around_mm.max():
            usual_mm = np.median(around_mm[around_mm > 0])
            if usual_mm >= WET_NEIGHBOURHOOD_MM and total_mm[cell] < DRY_CELL_RATIO * usual_mm:
                dry.append(cell)
    return np.array(dry, np.intp)


def _positions(cells: Mapping[PointKind, Indices], region: Region) -> str:
    return ", ".join(
        region.cells(kind).position(cell) for kind, dry in cells.items() for cell in dry
    )
