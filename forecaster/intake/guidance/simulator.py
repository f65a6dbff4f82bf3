"""Invented guidance for the demo: the simulator's own rain, blurred, misplaced and misjudged."""

from datetime import date
from pathlib import Path

import numpy as np

from forecaster.geography.grids import COARSE, Rain
from forecaster.intake.grids.imd import SIMULATOR_MARK
from forecaster.intake.simulator import simulate
from forecaster.rain.arrival import last_run_start
from forecaster.rain.days import DAY, LEAD_DAYS, date_range
from forecaster.rain.guidance import day_bounds

# For each model: how far it spreads the rain, in degrees, and how much too wet it is.
BLUR_AND_BIAS = {"ifs": (0.7, 1.25), "aifs": (1.0, 1.05), "gefs": (1.4, 0.95)}
# Its errors grow by this much with each day of lead.
MISPLACEMENT_DEGREES = 0.5
LOG_AMOUNT_ERROR = 0.15
LATITUDES, LONGITUDES = np.arange(21.0, 33), np.arange(68.0, 81)


def write_simulated_guidance(folder: Path, first_date: date, last_date: date, *, seed: int) -> None:
    """A file for each model, with the run that each of these issue dates would have had."""
    leads = len(LEAD_DAYS)
    coming_mm = np.nan_to_num(simulate(first_date + DAY, last_date + leads * DAY, seed=seed))
    issues = len(date_range(first_date, last_date))
    for number, (model, (blur_degrees, wetness)) in enumerate(BLUR_AND_BIAS.items()):
        random = np.random.default_rng([seed, number])
        daily_mm = [
            [
                wetness * _forecast(coming_mm[issue + lead - 1], blur_degrees, lead, random)
                for lead in LEAD_DAYS
            ]
            for issue in range(issues)
        ]
        _write(folder / f"{model}_simulated.nc", first_date, np.array(daily_mm))


def _forecast(rain_mm: Rain, blur_degrees: float, lead: int, random: np.random.Generator) -> Rain:
    north, east = random.normal(0, MISPLACEMENT_DEGREES * lead, 2)
    by_row, by_column = (
        np.exp(-(((ours[:, None] - theirs) / blur_degrees) ** 2) / 2)
        / (blur_degrees * np.sqrt(2 * np.pi))
        for ours, theirs in (
            (LATITUDES + north, COARSE.latitudes),
            (LONGITUDES + east, COARSE.longitudes),
        )
    )
    forecast_mm: Rain = (
        by_row @ rain_mm @ by_column.T * random.lognormal(0, LOG_AMOUNT_ERROR * lead)
    )
    return forecast_mm


def _write(path: Path, first_date: date, daily_mm: Rain) -> None:
    """(issue dates, leads, rows, columns), in cfgrib's layout."""
    import netCDF4

    first_at = last_run_start(first_date)
    axes = {
        "time": np.arange(len(daily_mm), dtype=float),
        "step": np.array(day_bounds(first_at, len(LEAD_DAYS))),
        "latitude": LATITUDES,
        "longitude": LONGITUDES,
    }
    with netCDF4.Dataset(path, "w") as dataset:
        dataset.source = SIMULATOR_MARK
        for name, values in axes.items():
            dataset.createDimension(name, len(values))
            dataset.createVariable(name, "f8", (name,))[:] = values
        dataset["time"].units = f"days since {first_at:%Y-%m-%d %H:%M}"
        dataset["step"].units = "hours"
        rain = dataset.createVariable("tp", "f4", tuple(axes))
        rain.units = "kg m-2"
        rain[:, 0], rain[:, 1:] = 0, daily_mm.cumsum(axis=1)
