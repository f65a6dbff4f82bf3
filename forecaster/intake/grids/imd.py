"""IMD's grid files, NetCDF or binary, 1 or 0.25 degree, yearly or daily."""

import calendar
import re
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import COARSE, FINE, Grid, Rain
from forecaster.rain.calendar import Dates
from forecaster.rain.readings import RainGrid
from forecaster.rain.sources import Source

GRID_SUFFIXES = (".nc", ".nc4", ".grd")
BINARY = np.dtype("<f4")
MISSING_MARKS = (-999, -99.9)
# Above the world record for a day, 1,825 mm.
IMPOSSIBLE_MM = 2000
MAX_NETCDF_VALUES = 130 * 366 * COARSE.rows * COARSE.columns
SIMULATOR_MARK = "forecaster simulator"

_DATES_IN_NAMES = (
    r"(?<!\d)(?P<year>\d{4})[-_]?(?P<month>\d\d)[-_]?(?P<day>\d\d)(?!\d)",
    r"(?<!\d)(?P<day>\d\d)[-_]?(?P<month>\d\d)[-_]?(?P<year>\d{4})(?!\d)",
    r"_(?P<year>\d\d)_(?P<month>\d\d)_(?P<day>\d\d)(?!\d)",
)


def read_grid_file(name: str, content: bytes, *, today: date) -> RainGrid:
    """Errors say what is wrong; the caller says with which file."""
    if name.lower().endswith(".grd"):
        return read_binary(content, _dates_in_name(name), today=today)
    return _read_netcdf(content, today=today)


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


def _dates_in_name(name: str) -> Dates:
    for pattern in _DATES_IN_NAMES:
        if match := re.search(pattern, name):
            year, month, day = (int(match[part]) for part in ("year", "month", "day"))
            year += 2000 if year < 100 else 0
            with suppress(ValueError):
                if year > 1900:
                    return np.array([date(year, month, day)], "datetime64[D]")
    years = set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", name))
    if len(years) == 1:
        return year_dates(int(years.pop()))
    raise ForecasterError(
        "a .grd file holds no dates, and this name gives no one year or day. Name it as IMD does: "
        "Rainfall_ind2017_rfp25.grd for a year, rain_ind0.25_17_07_24.grd for 24 July 2017."
    )


def _read_netcdf(content: bytes, *, today: date) -> RainGrid:
    import netCDF4

    expected = ""
    try:
        with netCDF4.Dataset("grid", memory=content) as dataset:
            rain, grid = _rain_variable(dataset)
            if dataset.data_model.startswith("NETCDF3"):
                expected = f"expected at least {rain.size * rain.dtype.itemsize:,} bytes, "
            time, latitude, _ = (dataset[axis] for axis in rain.dimensions)
            dates = _decode_dates(time)
            values = np.ma.filled(rain[:].astype(np.float32), np.nan)
            if latitude[0] > latitude[-1]:
                values = values[:, ::-1]
            is_simulated = getattr(dataset, "source", None) == SIMULATOR_MARK
    except (OSError, RuntimeError) as error:
        expected = expected or _declared_hdf5_size(content)
        raise ForecasterError(
            f"it is cut short or is not NetCDF ({expected}found {len(content):,} bytes). "
            "Download it again."
        ) from error
    source = Source.SIMULATED if is_simulated else _source_of(grid, dates)
    return _rain_grid(values, grid, dates, source, today=today)


def _declared_hdf5_size(content: bytes) -> str:
    """A NetCDF-4 file states its own length, at a place that depends on its version."""
    if not content.startswith(b"\x89HDF") or len(content) < 48:
        return "expected a NetCDF header, "
    start = 40 if content[8] == 0 else 28
    return f"expected {int.from_bytes(content[start : start + 8], 'little'):,} bytes, "


def _rain_variable(dataset: Any) -> tuple[Any, Grid]:
    for name, variable in dataset.variables.items():
        if variable.ndim != 3 or not re.match("rain|rf", name, re.IGNORECASE):
            continue
        for grid in (FINE, COARSE):
            if variable.shape[1:] == grid.shape and _has_axes(dataset, variable, grid):
                if not 0 < variable.size <= MAX_NETCDF_VALUES:
                    raise ForecasterError(f"it holds {len(variable):,} days. Give one year a file.")
                return variable, grid
    found = ", ".join(f"{name} {each.shape}" for name, each in dataset.variables.items())
    raise ForecasterError(
        f"expected RAINFALL by time, latitude and longitude on IMD's grid of {FINE.shape} or "
        f"{COARSE.shape} cells from 6.5 N 66.5 E, but found {found or 'no variables'}. "
        "Download IMD's gridded rainfall."
    )


def _has_axes(dataset: Any, variable: Any, grid: Grid) -> bool:
    if not set(variable.dimensions) <= set(dataset.variables):
        return False
    latitude, longitude = (np.array(dataset[axis][:]) for axis in variable.dimensions[1:])
    return np.allclose(np.sort(latitude), grid.latitudes) and np.allclose(
        longitude, grid.longitudes
    )


def _decode_dates(time: Any) -> Dates:
    import netCDF4

    try:
        # Decoding every step is slow, and the origin and the step are all that is needed.
        origin, one_on = np.array(
            netCDF4.num2date([0, 1], time.units, only_use_cftime_datetimes=False), "datetime64[s]"
        )
    except (AttributeError, ValueError) as error:
        raise ForecasterError(f"its time axis has no usable units ({error}).") from None
    dates: Dates = (origin + np.asarray(time[:], float) * (one_on - origin)).astype("datetime64[D]")
    if not (np.diff(dates) > np.timedelta64(0)).all():
        raise ForecasterError("its time axis does not rise day by day. Download it again.")
    return dates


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
