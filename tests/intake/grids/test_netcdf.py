"""NetCDF files as other programs write them."""

from datetime import date, datetime

import netCDF4
import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.geography.grids import COARSE, FINE
from forecaster.intake.grids.imd import binary_size, read_grid_file

TODAY = date(2026, 8, 1)
DAYS = [datetime.fromisoformat(f"2024-07-{day}") for day in (23, 24, 26)]
BLOCK = slice(66, 97), slice(10, 49)


def read(times=DAYS, *, since="days since 1900-12-31", calendar="standard", bounds=None, **said):
    """A block of the 0.25 degree grid in which every cell reads 4."""
    file = netCDF4.Dataset("rain", "w", memory=1)
    axes = {"lat": FINE.latitudes[BLOCK[0]], "lon": FINE.longitudes[BLOCK[1]]}
    for name, values in ({"time": netCDF4.date2num(times, since, calendar)} | axes).items():
        file.createDimension(name, len(values))
        file.createVariable(name, "f8", name)[:] = values
    file["time"].setncatts({"units": since, "calendar": calendar})
    if bounds:
        file.createDimension("ends", 2)
        file.createVariable("span", "f8", ("time", "ends"))[:] = file["time"][:][:, None] + bounds
        file["time"].bounds = "span"
    file.history = said.pop("history", "")
    rain = file.createVariable("rf", "f4", said.pop("order", ("time", "lat", "lon")))
    rain.setncatts(said)
    rain[:] = 4
    return read_grid_file("rain.nc", bytes(file.close()), today=TODAY)


@pytest.mark.parametrize(
    "written",
    [
        {},
        {"since": "hours since 1-1-1 00:00:00"},
        {"since": "days since 1-1-1", "calendar": "proleptic_gregorian"},
        {"since": "days since 1900-1-1", "calendar": "noleap"},
        {"since": "seconds since 1970-01-01 00:00 +05:30"},
        {"order": ("lon", "lat", "time"), "units": "mm/day"},
        {"bounds": [-0.875, 0.125]},
        {"bounds": [0, 1]},
    ],
)
def test_a_block_with_a_missing_day_keeps_its_dates_and_its_place(written):
    grid = read(**written)
    assert grid.dates.tolist() == [day.date() for day in DAYS]
    assert (grid.rain_mm[:, *BLOCK] == 4).all()
    assert np.isfinite(grid.rain_mm).sum() == 3 * 31 * 39


def test_the_unit_is_converted():
    assert np.nanmax(read(units="cm").rain_mm) == 40


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"times": [DAYS[0].replace(month=month) for month in (6, 7)]}, "totals"),
        ({"times": [DAYS[0].replace(day=day) for day in (1, 8, 15)]}, "totals"),
        ({"times": DAYS[:1], "bounds": [-15, 15]}, "30 days long"),
        ({"times": DAYS[:1], "history": "Mon Mar 28: cdo monsum a.nc b.nc"}, "'monsum'"),
        ({"times": [DAYS[0].replace(hour=hour) for hour in (0, 6)]}, "day by day"),
        ({"long_name": "Rainfall anomaly"}, "anomal"),
        ({"units": "mm/month"}, "'mm/month'"),
        ({"calendar": "360_day", "since": "days since 1900-1-1"}, "model's calendar"),
    ],
)
def test_what_is_not_daily_rain_is_refused(written, message):
    with pytest.raises(ForecasterError, match=message):
        read(**written)


@pytest.mark.parametrize(
    ("name", "first_date", "days"),
    [
        ("rain_20240101-20241231.grd", date(2024, 1, 1), 366),
        ("rain_2024-07-23_to_2024-07-25.grd", date(2024, 7, 23), 3),
        ("rain_2024_saved_20250105.grd", date(2024, 1, 1), 366),
    ],
)
def test_a_binary_files_name_may_give_a_range(name, first_date, days):
    content = np.ones(binary_size(COARSE, days) // 4, "<f4").tobytes()
    dates = read_grid_file(name, content, today=TODAY).dates.tolist()
    assert (dates[0], len(dates)) == (first_date, days)
