"""IMD's grid files, NetCDF or binary, 1 or 0.25 degree, yearly or daily."""

import calendar
import re
from contextlib import suppress
from datetime import date

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import COARSE, FINE, Grid, Rain
from forecaster.intake.grids.netcdf import read_netcdf
from forecaster.rain.calendar import Dates
from forecaster.rain.readings import RainGrid
from forecaster.rain.sources import Source

GRID_SUFFIXES = (".nc", ".nc4", ".grd")
BINARY = np.dtype("<f4")
MISSING_MARKS = (-999, -99.9)
# Above the world record for a day, 1,825 mm.
IMPOSSIBLE_MM = 2000
SIMULATOR_MARK = "forecaster simulator"

_DATES_IN_NAMES = (
    r"(?<!\d)(?P<year>\d{4})[-_]?(?P<month>\d\d)[-_]?(?P<day>\d\d)(?!\d)",
    r"(?<!\d)(?P<day>\d\d)[-_]?(?P<month>\d\d)[-_]?(?P<year>\d{4})(?!\d)",
    r"_(?P<year>\d\d)_(?P<month>\d\d)_(?P<day>\d\d)(?!\d)",
)


def read_grid_file(name: str, content: bytes, *, today: date) -> RainGrid:
    """Errors say what is wrong; the caller says with which file."""
    if name.lower().endswith(".grd"):
        return read_binary(content, _dates_in_name(name, len(content)), today=today)
    file = read_netcdf(content)
    is_simulated = file.source == SIMULATOR_MARK
    source = Source.SIMULATED if is_simulated else _source_of(file.grid, file.dates)
    return _rain_grid(file.values, file.grid, file.dates, source, today=today)


def binary_size(grid: Grid, days: int) -> int:
    return days * grid.rows * grid.columns * BINARY.itemsize


def year_dates(year: int) -> Dates:
    return np.datetime64(date(year, 1, 1)) + np.arange(365 + calendar.isleap(year))


def read_binary(content: bytes, dates: Dates, *, today: date) -> RainGrid:
    """The binary layout has no header, so its size is all that tells the grid."""
    for grid in (FINE, COARSE):
        if len(content) == binary_size(grid, len(dates)):
            values = np.frombuffer(content, BINARY).reshape(len(dates), *grid.shape)
            return _rain_grid(values, grid, dates, _source_of(grid, dates), today=today)
    raise ForecasterError(
        f"expected {binary_size(FINE, len(dates)):,} bytes for {len(dates)} day(s) of the 0.25 "
        f"degree grid, or {binary_size(COARSE, len(dates)):,} of the 1 degree grid, but found "
        f"{len(content):,}. It is cut short or is not IMD's rainfall; download it again."
    )


def _dates_in_name(name: str, size_bytes: int) -> Dates:
    """A name may give a range, a day or a year. If it gives several, the size tells which."""
    days = []
    for match in (each for pattern in _DATES_IN_NAMES for each in re.finditer(pattern, name)):
        year, month, day = (int(match[part]) for part in ("year", "month", "day"))
        year += 2000 if year < 100 else 0
        with suppress(ValueError):
            days += [np.datetime64(date(year, month, day))] * (1900 < year < 2200)
    spans = [np.arange(days[0], days[1] + 1)] if len(days) == 2 and days[0] < days[1] else []
    spans += [np.array(days[:1])] * bool(days)
    if len(years := set(re.findall(r"(?<!\d)(?:19|20)\d\d(?=0101|\D)", name))) == 1:
        spans.append(year_dates(int(years.pop())))
    if not spans:
        raise ForecasterError(
            "a .grd file holds no dates, and this name gives no one year or day. Name it as IMD "
            "does: Rainfall_ind2017_rfp25.grd for a year, rain_ind0.25_17_07_24.grd for 24 July "
            "2017."
        )
    fitting = (
        span
        for span in spans
        if size_bytes in (binary_size(FINE, len(span)), binary_size(COARSE, len(span)))
    )
    return next(fitting, spans[0])


def _source_of(grid: Grid, dates: Dates) -> Source:
    """IMD publishes the final grid by whole years; anything shorter is real-time."""
    if grid == COARSE:
        return Source.COARSE_GRID
    return Source.FINAL_GRID if len(dates) >= 365 else Source.PROVISIONAL_GRID


def _rain_grid(values: Rain, grid: Grid, dates: Dates, source: Source, *, today: date) -> RainGrid:
    rain_mm = _without_missing_marks(values)
    is_past = dates <= np.datetime64(today)
    if np.isfinite(rain_mm[~is_past]).any() or not is_past.any():
        raise ForecasterError(f"it has readings up to {dates[-1]}, in the future. Check its date.")
    return RainGrid(source, dates[is_past], grid, rain_mm[is_past])


def _without_missing_marks(values: Rain) -> Rain:
    # A download that reserves its space first, and then breaks off, leaves zeros where the sea was.
    if not values[-1].any() and not values[0, 0, 0] >= 0 and not values[0, -1, -1] >= 0:
        raise ForecasterError("it ends in zeros, even over the sea. Download it again.")
    odd = values[(values < 0) | (values > IMPOSSIBLE_MM)]
    for mark in MISSING_MARKS:
        odd = odd[np.abs(odd - mark) > 0.01]
    if odd.size:
        raise ForecasterError(
            f"expected rain of 0 to {IMPOSSIBLE_MM} mm, or -999 for missing, but found "
            f"{odd.size:,} other values, such as {odd[0]:g}. It is damaged or is not rainfall; "
            "download it again."
        )
    return np.where(values < 0, np.float32(np.nan), values)
