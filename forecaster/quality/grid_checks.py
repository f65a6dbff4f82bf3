"""Checks of a grid file by rule.

Each judges one file on its own, so a later file never changes an earlier figure.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from forecaster.geography.atlas import Atlas
from forecaster.geography.grids import FINE, Grid, Rain, regional_field, window_of
from forecaster.rain.calendar import Dates, month_of
from forecaster.rain.days import MONSOON_MONTHS
from forecaster.rain.normals import daily_normals
from forecaster.rain.readings import Finding, GridReadings, RainGrid

# The wettest real year, 1917, is 2.1 times the normal and has no month beyond the bound.
WETTEST_RATIO = 2.5
WETTEST_MONTH_MARGIN_MM = 100
DRIEST_MONSOON_RATIO = 0.05
MIN_MONSOON_DAYS = 100

DRY_CELL_RATIO = 0.02
NEIGHBOURHOOD_DEGREES = 2
WET_NEIGHBOURHOOD_MM = 75


def checked_readings(read: RainGrid, districts: Atlas) -> GridReadings:
    """Check each year of a grid, and reduce it to what is kept."""
    rain_mm, grid, findings = read.rain_mm.copy(), read.grid, []
    years = read.dates.astype("datetime64[Y]")
    for year in np.unique(years):
        in_year = years == year
        rain_mm[in_year], found = _check_year(
            rain_mm[in_year], grid, read.dates[in_year], districts
        )
        findings += found
    return GridReadings(
        read.source,
        read.dates,
        districts,
        districts.grid_means(rain_mm, grid),
        regional_field(rain_mm, grid),
        window_of(rain_mm) if grid == FINE else None,
        tuple(findings),
    )


def _check_year(
    rain_mm: Rain, grid: Grid, dates: Dates, districts: Atlas
) -> tuple[Rain, list[Finding]]:
    """One year or less of (days, rows, columns), with what fails the checks made missing."""
    year = dates[0].astype("datetime64[Y]")
    if reason := _implausibility(districts.grid_means(rain_mm, grid), dates, districts):
        finding = Finding("implausible year", f"{year} is set aside as corrupt: {reason}")
        return np.full_like(rain_mm, np.nan), [finding]
    is_dry = _falsely_dry(rain_mm[np.isin(month_of(dates), MONSOON_MONTHS)], grid)
    if not is_dry.any():
        return rain_mm, []
    cells = ", ".join(
        f"{grid.latitudes[row]:g} N {grid.longitudes[column]:g} E"
        for row, column in np.argwhere(is_dry)
    )
    finding = Finding(
        "falsely dry cells",
        f"{year}: dry all monsoon among wet neighbours, so set aside: {cells}",
    )
    return np.where(is_dry, np.float32(np.nan), rain_mm), [finding]


def _implausibility(district_mm: Rain, dates: Dates, districts: Atlas) -> str | None:
    state_mm = districts.overall_mean(district_mm)
    dates, state_mm = dates[np.isfinite(state_mm)], state_mm[np.isfinite(state_mm)]
    month = month_of(dates)
    actual_mm = np.bincount(month, state_mm, minlength=13)
    normal_mm = np.bincount(
        month, districts.overall_mean(daily_normals(districts, dates)), minlength=13
    )
    beyond = np.flatnonzero(actual_mm > WETTEST_RATIO * normal_mm + WETTEST_MONTH_MARGIN_MM)
    if len(beyond) >= 2:
        months = ", ".join(
            f"{actual_mm[each]:.0f} mm in month {each} (normal {normal_mm[each]:.0f})"
            for each in beyond
        )
        return f"the state averages {months}"
    has_monsoon = np.isin(month, MONSOON_MONTHS).sum() >= MIN_MONSOON_DAYS
    total_mm, usual_mm = actual_mm.sum(), normal_mm.sum()
    if has_monsoon and not DRIEST_MONSOON_RATIO <= total_mm / usual_mm <= WETTEST_RATIO:
        return f"the state totals {total_mm:.0f} mm against a normal of {usual_mm:.0f} mm"
    return None


def _falsely_dry(monsoon_mm: Rain, grid: Grid) -> NDArray[np.bool_]:
    """Cells with next to none of the monsoon's rain that fell around them."""
    is_dry = np.zeros(grid.shape, dtype=bool)
    is_judged = np.isfinite(monsoon_mm).sum(axis=0) >= MIN_MONSOON_DAYS
    total_mm = np.where(is_judged, np.nansum(monsoon_mm, axis=0), np.nan)
    reach = round(NEIGHBOURHOOD_DEGREES / grid.step_degrees)
    around = sliding_window_view(np.pad(total_mm, reach), (2 * reach + 1, 2 * reach + 1))
    for row, column in np.argwhere(total_mm < WET_NEIGHBOURHOOD_MM):
        # Dead cells come in clusters, so only cells that saw rain speak for the neighbourhood.
        wet_mm = around[row, column][around[row, column] > 0]
        usual_mm = np.median(wet_mm) if wet_mm.size else 0
        is_dry[row, column] = (
            usual_mm >= WET_NEIGHBOURHOOD_MM and total_mm[row, column] < DRY_CELL_RATIO * usual_mm
        )
    return is_dry
