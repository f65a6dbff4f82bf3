"""Invented weather for the demo and the tests: monsoon lows that drift in from the Bay of Bengal.

A year's weather depends only on the seed and the year, so any span is a slice of one record.
"""

from datetime import date
from pathlib import Path

import numpy as np

from forecaster.geography.grids import COARSE, Grid, Rain, field_cells
from forecaster.intake.grids.imd import SIMULATOR_MARK, year_dates
from forecaster.rain.calendar import Dates, calendar_day

MONSOON_PEAK_DAY = 210
MONSOON_SPREAD_DAYS = 34
SYSTEM_LIFE_DAYS = 8
TRACE_MM = 1.0


def simulate(first_date: date, last_date: date, *, grid: Grid = COARSE, seed: int = 0) -> Rain:
    """(days, rows, columns), missing off the land as IMD's grids are."""
    years = range(first_date.year, last_date.year + 1)
    start = (first_date - date(first_date.year, 1, 1)).days
    rain_mm = np.concatenate([_simulate_year(year, seed) for year in years])
    rain_mm = rain_mm[start : start + (last_date - first_date).days + 1]
    latitude, longitude = np.meshgrid(grid.latitudes, grid.longitudes, indexing="ij")
    return rain_mm.reshape(len(rain_mm), -1)[:, COARSE.cell_of(latitude, longitude)]


def write_netcdf(
    path: Path,
    first_date: date,
    rain_mm: Rain,
    *,
    grid: Grid = COARSE,
    source: str = SIMULATOR_MARK,
) -> None:
    """Write IMD's NetCDF layout, marked so that the readings are stored as simulated."""
    import netCDF4

    axes = {
        "TIME": np.arange(len(rain_mm)),
        "LATITUDE": grid.latitudes,
        "LONGITUDE": grid.longitudes,
    }
    with netCDF4.Dataset(path, "w") as dataset:
        dataset.source = source
        for name, values in axes.items():
            dataset.createDimension(name, len(values))
            dataset.createVariable(name, "f8", (name,))[:] = values
        dataset["TIME"].units = f"days since {first_date}"
        rain = dataset.createVariable("RAINFALL", "f4", tuple(axes), fill_value=-999)
        rain[:] = np.ma.masked_invalid(rain_mm)


def _simulate_year(year: int, seed: int) -> Rain:
    random = np.random.default_rng([seed, year])
    dates = year_dates(year)
    monsoon = _monsoon_strength(dates)
    latitude, longitude = np.meshgrid(COARSE.latitudes, COARSE.longitudes, indexing="ij")
    # Showers fall all through the monsoon, and thin out towards the desert.
    wetness = np.clip((longitude - 68 - 0.5 * (latitude - 24)) / 9, 0.15, 1.3)
    mean_mm = 4 * monsoon[:, None, None] * wetness
    for born in np.flatnonzero(random.random(len(dates)) < 0.012 + 0.2 * monsoon).tolist():
        north, east = random.normal((20.5, 88), (1.5, 1.5))
        north_speed, east_speed = random.normal((0.8, -2.5), (0.3, 0.3))
        peak_mm = random.gamma(4, 12) * (0.3 + 0.7 * monsoon[born])
        for age, day in enumerate(range(born, min(born + SYSTEM_LIFE_DAYS, len(dates)))):
            distance = np.hypot(
                latitude - north - age * north_speed, longitude - east - age * east_speed
            )
            mean_mm[day] += peak_mm * np.exp(-((distance / 2.4) ** 2)) * np.minimum(wetness, 1)
    rain_mm = mean_mm * random.gamma(1.5, 1 / 1.5, mean_mm.shape)
    rain_mm[rain_mm < TRACE_MM] = 0
    is_land = np.isin(np.arange(latitude.size).reshape(COARSE.shape), field_cells())
    return np.where(is_land, rain_mm.round(1), np.nan).astype(np.float32)


def _monsoon_strength(dates: Dates) -> Rain:
    from_peak = (calendar_day(dates) - MONSOON_PEAK_DAY) / MONSOON_SPREAD_DAYS
    return np.exp(-(from_peak**2) / 2).astype(np.float32)
