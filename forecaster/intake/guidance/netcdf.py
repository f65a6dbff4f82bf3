"""Guidance as NetCDF in cfgrib's layout: tp(time, step, latitude, longitude), from step 0.

`time` or `step` may be a single value, and the members of an ensemble (`number`) are averaged.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import numpy as np

from forecaster.errors import ForecasterError
from forecaster.geography.grids import Rain
from forecaster.intake.grids.imd import SIMULATOR_MARK
from forecaster.intake.guidance.accumulations import Accumulation
from forecaster.intake.guidance.regridding import Regridder

NETCDF_MARKS = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
RAIN_NAMES = ("tp", "apcp")
AXES = ("number", "step", "latitude", "longitude")
# A unit is looked up without its spaces, stars and carets.
MM_PER_UNIT = {"kgm-2": 1, "kg/m2": 1, "mm": 1, "m": 1000}
HOURS_PER_UNIT = {
    "day": 24,
    "hour": 1,
    "h": 1,
    "minute": 1 / 60,
    "second": 1 / 3600,
    "nanosecond": 1 / 3.6e12,
}
# Forty years of a run a day in six-hour steps; and fifty members of one run on a 12 km grid.
MAX_STEPS = 600_000
MAX_VALUES_IN_A_RUN = 100_000_000


def is_netcdf_guidance(content: bytes) -> bool:
    """Readings have one axis of time; a forecast has its start and its `step`."""
    if not content.startswith(NETCDF_MARKS):
        return False
    try:
        with _opened(content) as dataset:
            return "step" in dataset.variables or "tp" in dataset.variables
    except ForecasterError:
        return False


def is_simulated(content: bytes) -> bool:
    with _opened(content) as dataset:
        return bool(getattr(dataset, "source", None) == SIMULATOR_MARK)


def read_netcdf(content: bytes) -> Iterator[list[Accumulation]]:
    """Each run's steps. Errors say what is wrong; the caller says with which file."""
    with _opened(content) as dataset:
        rain = _rain_variable(dataset)
        mm_per_unit = _factor(rain, MM_PER_UNIT, "kg m-2, mm or m")
        hours = _values(dataset["step"]) * _factor(dataset["step"], HOURS_PER_UNIT, "hours")
        if dataset["time"].size * len(hours) > MAX_STEPS:
            raise ForecasterError(f"it holds more than {MAX_STEPS:,} steps. Split it by year.")
        grid = Regridder.from_axes(_values(dataset["latitude"]), _values(dataset["longitude"]))
        version = str(getattr(rain, "GRIB_generatingProcessIdentifier", ""))
        for position, run_at in enumerate(_run_starts(dataset["time"])):
            steps_mm = grid.window_mm(_one_run(rain, position, grid) * np.float32(mm_per_unit))
            yield [
                Accumulation(run_at, 0, hour, rain_mm, version)
                for hour, rain_mm in zip(hours.round(4).tolist(), steps_mm, strict=True)
                # cfgrib fills the steps that a run lacks with NaN.
                if np.isfinite(rain_mm).any()
            ]


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    import netCDF4

    try:
        with netCDF4.Dataset("guidance", memory=content) as dataset:
            yield dataset
    except (OSError, RuntimeError) as error:
        raise ForecasterError(f"it is cut short or damaged ({error}). Copy it again.") from None


def _rain_variable(dataset: Any) -> Any:
    has_axes = {"time", "step", "latitude", "longitude"} <= set(dataset.variables)
    for name, variable in dataset.variables.items():
        spanned = {axis for axis in variable.dimensions if len(dataset.dimensions[axis]) > 1}
        is_laid_out = {"latitude", "longitude"} <= spanned <= {"time", *AXES}
        if name.lower() in RAIN_NAMES and has_axes and is_laid_out:
            return variable
    found = ", ".join(
        f"{name}({', '.join(each.dimensions)})" for name, each in dataset.variables.items()
    )
    raise ForecasterError(
        f"expected a forecast as tp(time, step, latitude, longitude), but found {found}. "
        "Save it as cfgrib lays it out, or import the GRIB2 itself."
    )


def _factor(variable: Any, factors: dict[str, Any], expected: str) -> float:
    units = str(getattr(variable, "units", ""))
    if factor := factors.get(re.sub(r"[\s*^]|s$", "", units.lower())):
        return float(factor)
    found = f"is in {units!r}" if units else "has no units"
    raise ForecasterError(f"{variable.name} {found}, not {expected}. Set its attribute `units`.")


def _values(variable: Any) -> Any:
    values = np.ma.filled(np.ma.atleast_1d(variable[...]).astype(float), np.nan)
    if values.ndim > 1 or not np.isfinite(values).all():
        raise ForecasterError(f"its {variable.name} is not one row of numbers. Save it again.")
    return values


def _run_starts(time: Any) -> list[datetime]:
    import netCDF4

    try:
        starts: Any = netCDF4.num2date(_values(time), time.units, only_use_cftime_datetimes=False)
    except (AttributeError, OverflowError, ValueError) as error:
        raise ForecasterError(f"its time axis has no usable units ({error}).") from None
    return [datetime.combine(start.date(), start.time(), UTC) for start in starts]


def _one_run(rain: Any, position: int, grid: Regridder) -> Rain:
    """(steps, rows, columns) of the part that touches the window, which alone is read."""
    chosen = {"time": position, "latitude": grid.rows, "longitude": grid.columns}
    axes = [axis for axis in rain.dimensions if axis in AXES]
    sizes = dict(zip(rain.dimensions, rain.shape, strict=True))
    fields = sizes.get("number", 1) * sizes.get("step", 1)
    if fields * grid.rows.size * grid.columns.size > MAX_VALUES_IN_A_RUN:
        raise ForecasterError("its runs are too large to read. Average its members, or thin it.")
    part = rain[
        tuple(chosen.get(axis, slice(None) if axis in AXES else 0) for axis in rain.dimensions)
    ]
    ordered = np.ma.filled(part.astype(np.float32), np.nan).transpose(
        [axes.index(axis) for axis in AXES if axis in axes]
    )
    members: Rain = ordered.reshape(-1, sizes.get("step", 1), *ordered.shape[-2:])
    mean: Rain = members.mean(axis=0)
    return mean
