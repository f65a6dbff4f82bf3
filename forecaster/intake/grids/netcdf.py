"""Daily rain on one of IMD's grids, or on a part of one, from a NetCDF file."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecaster.errors import ForecasterError
from forecaster.geography.grids import COARSE, FINE, Grid, Rain
from forecaster.rain.calendar import Dates

MAX_VALUES = 130 * 366 * COARSE.rows * COARSE.columns
DAY = np.timedelta64(1, "D")
IST_OFFSET = np.timedelta64(330, "m")
# Steps that are never closer than this are pentads, weeks or months, and not days with gaps.
MIN_TOTAL_DAYS = 5
MM_PER_UNIT = {
    r"(mm|millimet(er|re)s?|kg/?m-?2)(/d(ay)?|(per)?day|d(ay)?-1|/24h(rs?|ours)?)?": 1,
    r"(cm|centimet(er|re)s?)(/day)?": 10,
    r"in(ch(es)?)?(/day)?": 25.4,
    r"(m|met(er|re)s?)(/day)?": 1000,
    r"kg/?m-?2(s-1|/s)|mm(s-1|/s)": 86_400,
}

_NOT_DAILY_RAIN = re.compile(
    r"(?i)monthly|annual|yearly|seasonal|weekly|climatolog|normal|anomal|cumulative|rainy.?days"
    r"|over years|\b(y?mon|year|seas|tim(sel)?|run|yday)(sum|mean|avg|max|cumsum)\b"
)


@dataclass(frozen=True)
class NetcdfGrid:
    grid: Grid
    dates: Dates
    values: Rain
    """(dates, rows, columns) of the whole grid in mm; NaN outside the file's part of it."""
    source: str
    """The file's `source` attribute."""


def read_netcdf(content: bytes) -> NetcdfGrid:
    import netCDF4

    expected = ""
    try:
        with netCDF4.Dataset("grid", memory=content) as dataset:
            rain, axes = _rain_variable(dataset)
            if dataset.data_model.startswith("NETCDF3"):
                expected = f"expected at least {rain.size * rain.dtype.itemsize:,} bytes, "
            time, latitude, longitude = (dataset[axis] for axis in axes)
            grid, rows, columns = _place_on_grid(latitude[:], longitude[:])
            if not 0 < time.size * grid.rows * grid.columns <= MAX_VALUES:
                raise ForecasterError(f"it holds {time.size:,} days. Give one year a file.")
            _refuse_summaries(dataset, rain)
            dates = _rain_dates(dataset, time)
            part = np.ma.filled(rain[:].astype(np.float32), np.nan)
            part = part.transpose([rain.dimensions.index(axis) for axis in axes])
            if (factor := _mm_per_unit(rain)) != 1:
                part = np.where(part > 0, part * factor, part)
            values = np.full((len(dates), *grid.shape), np.nan, np.float32)
            values[:, rows[:, None], columns] = part
            return NetcdfGrid(grid, dates, values, str(getattr(dataset, "source", "")))
    except (OSError, RuntimeError) as error:
        expected = expected or _declared_hdf5_size(content)
        raise ForecasterError(
            f"it is cut short or is not NetCDF ({expected}found {len(content):,} bytes). "
            "Download it again."
        ) from error


def _declared_hdf5_size(content: bytes) -> str:
    """A NetCDF-4 file states its own length, at a place that depends on its version."""
    if not content.startswith(b"\x89HDF") or len(content) < 48:
        return "expected a NetCDF header, "
    start = 40 if content[8] == 0 else 28
    return f"expected {int.from_bytes(content[start : start + 8], 'little'):,} bytes, "


def _rain_variable(dataset: Any) -> tuple[Any, list[str]]:
    """Also the names of its axes of time, latitude and longitude, in that order."""

    def rank(axis: str) -> int:
        return 1 if re.match("(?i)lat|y$", axis) else 2 if re.match("(?i)lon|x$", axis) else 0

    for name, variable in dataset.variables.items():
        has_axes = variable.ndim == 3 and set(variable.dimensions) <= set(dataset.variables)
        if has_axes and re.match("(?i)rain|rf", name):
            return variable, sorted(variable.dimensions, key=rank)
    found = ", ".join(f"{name} {each.shape}" for name, each in dataset.variables.items())
    raise ForecasterError(
        f"expected RAINFALL by time, latitude and longitude, but found {found or 'no variables'}. "
        "Download IMD's gridded rainfall."
    )


def _place_on_grid(
    latitudes: NDArray[np.float64], longitudes: NDArray[np.float64]
) -> tuple[Grid, NDArray[np.intp], NDArray[np.intp]]:
    """The grid of which these are a block of cells, and their rows and columns in it."""
    for grid in (FINE, COARSE):
        rows = _positions(latitudes, grid.latitudes)
        columns = _positions(longitudes, grid.longitudes)
        if rows is not None and columns is not None:
            return grid, rows, columns
    raise ForecasterError(
        f"its {len(latitudes)} by {len(longitudes)} cells are not those of IMD's 0.25 or 1 degree "
        "grid from 6.5 N 66.5 E, nor a block of them. Download IMD's gridded rainfall."
    )


def _positions(given: NDArray[np.float64], axis: NDArray[np.float64]) -> NDArray[np.intp] | None:
    found: NDArray[np.intp] = np.searchsorted(axis, np.asarray(given) - 0.01).clip(0, len(axis) - 1)
    is_block = len(found) > 1 and (np.diff(np.sort(found)) == 1).all()
    return found if is_block and np.allclose(axis[found], given, atol=0.01) else None


def _refuse_summaries(dataset: Any, rain: Any) -> None:
    """One month's total has a single time, so only its attributes show what it is."""
    attributes = [getattr(rain, name, "") for name in ("name", "long_name", "cell_methods")]
    attributes += re.findall(
        r"cdo .*?(?= \S+\.nc|$)", str(getattr(dataset, "history", "")), re.MULTILINE
    )
    if match := _NOT_DAILY_RAIN.search(" ".join(map(str, attributes))):
        raise _totals_error(f"it describes its rain as {match[0]!r}")


def _mm_per_unit(rain: Any) -> float:
    written = str(getattr(rain, "units", "")).strip() or "mm"
    for pattern, factor in MM_PER_UNIT.items():
        if re.fullmatch(pattern, re.sub(r"[\s*^.]", "", written.lower())):
            return factor
    raise ForecasterError(f"its rain is in {written!r}. Convert it to mm a day.")


def _rain_dates(dataset: Any, time: Any) -> Dates:
    instants = _decode(time[:], time)
    if (bounds := getattr(time, "bounds", "")) in dataset.variables:
        starts, ends = _decode(dataset[bounds][:], time).T
        if (ends - starts > DAY).any():
            raise _totals_error(f"its steps are {(ends - starts).max() / DAY:g} days long")
        # A rain day bears the date of the morning on which it ends.
        is_day = ends - starts == DAY
        is_morning = ends - ends.astype("datetime64[D]") < DAY.astype("timedelta64[h]") / 2
        instants = np.where(is_day & is_morning, ends - np.timedelta64(1, "s"), instants)
    dates: Dates = instants.astype("datetime64[D]")
    gaps = np.diff(dates).astype(int)
    if (gaps < 1).any() or (np.diff(instants) < DAY.astype("timedelta64[h]") / 2).any():
        raise ForecasterError("its time axis does not rise day by day. Import daily rain instead.")
    if len(gaps) and gaps.min() >= (MIN_TOTAL_DAYS if len(gaps) > 1 else 28):
        raise _totals_error(f"its times are {gaps.min()} days or more apart")
    return dates


def _decode(numbers: Any, time: Any) -> NDArray[np.datetime64]:
    """As the clock of the file's own zone showed them."""
    import netCDF4

    try:
        calendar = getattr(time, "calendar", "standard").lower()
        if calendar == "360_day" or np.ma.is_masked(numbers):
            raise ValueError("they are missing, or of a model's calendar")
        decoded: Any = netCDF4.num2date(np.asarray(numbers), time.units, calendar)
        instants = np.array([each.isoformat() for each in decoded.flat], "datetime64[us]")
    except (AttributeError, OverflowError, ValueError) as error:
        raise ForecasterError(
            f"its times cannot be read as dates ({error}). Download IMD's own file."
        ) from None
    # The library gives UTC, in which an Indian midnight is the evening before.
    is_indian = bool(re.search(r"\+0?5:?30$", time.units))
    rounded = (instants + np.timedelta64(30, "s")).astype("datetime64[m]")
    return np.asarray(rounded + IST_OFFSET * is_indian).reshape(decoded.shape)


def _totals_error(evidence: str) -> ForecasterError:
    return ForecasterError(
        f"{evidence}, so it holds totals or averages, which cannot be used. "
        "Import daily rain instead."
    )
