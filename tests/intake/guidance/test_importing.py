"""Guidance in files: GRIB2 and cfgrib's NetCDF, by `import` and through the inbox."""

import json
import os
from datetime import UTC, date, datetime, timedelta

import netCDF4
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.errors import ForecasterError, UsageError
from forecaster.geography.grids import WINDOW
from forecaster.intake.guidance.accumulations import Accumulation, rain_days
from forecaster.intake.guidance.grib import read_grib
from forecaster.intake.guidance.naming import model_in_file_name, model_name
from forecaster.intake.guidance.regridding import Regridder
from forecaster.intake.importing import import_files
from forecaster.intake.inbox import pull_inbox
from forecaster.intake.input_files import find_files
from forecaster.intake.withdrawing import find_import, withdraw
from forecaster.model.catalogue import BASELINES, DESIGNS
from forecaster.rain.table_options import SavedOptions, TableOptions
from forecaster.store.batches import changed_span
from forecaster.store.warehouse import open_warehouse
from tests import grib
from tests.weather import NOW

MIDNIGHT = datetime(2026, 7, 16, tzinfo=UTC)
KOTA = """
    SELECT model, list(rain_mm ORDER BY target_date) FROM guidance
    WHERE area = 'Kota' AND area_set = 'districts-33' GROUP BY model, run_at ORDER BY ALL
"""
JAIPUR = WINDOW.cell_of(np.array(27.0), np.array(75.75))


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


def load(db, *paths, model=None):
    return import_files(db, find_files(paths), now=NOW, options=TableOptions(model=model))


def kota(db):
    return db.execute(KOTA).fetchall()


def write_netcdf(
    path,
    totals=(0, 8, 24, 48),
    *,
    units="kg m**-2",
    step=("hours", 24),
    starts=(0,),
    latitudes=range(20, 34),
    dimensions=("time", "step", "latitude", "longitude"),
    form="NETCDF4",
):
    """The same totals everywhere; an axis that is not among `dimensions` is a single value."""
    totals = np.array(totals, float).reshape(-1, np.shape(totals)[-1])
    axes = {
        "time": starts,
        "step": np.arange(totals.shape[1]) * step[1],
        "number": (0, 1),
        "latitude": latitudes,
        "longitude": range(67, 82),
    }
    with netCDF4.Dataset(path, "w", format=form) as dataset:
        for name, values in axes.items():
            dataset.createDimension(f"{name}{'' if name in dimensions else '_'}", len(values))
            variable = dataset.createVariable(name, "f8", (name,) * (name in dimensions))
            variable[...] = list(values) if name in dimensions else values[0]
        dataset["time"].units, dataset["step"].units = "days since 2026-07-16", step[0]
        values = np.broadcast_to(totals[:, :, None, None, None], [len(v) for v in axes.values()])
        if "number" in dimensions:
            values = values * np.array([0.5, 1.5])[:, None, None]
        values = values[tuple(slice(None) if name in dimensions else 0 for name in axes)]
        order = [name for name in axes if name in dimensions]
        rain = dataset.createVariable("tp", "f4", dimensions)
        rain[:] = values.transpose([order.index(name) for name in dimensions])
        if units:
            rain.units = units
    return path


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"totals": (0, 0.008, 0.024, 0.048), "units": "m"},
        {"step": ("days", 1), "latitudes": range(33, 19, -1), "form": "NETCDF3_CLASSIC"},
        {"step": ("nanoseconds", 864e11), "dimensions": ("step", "latitude", "longitude")},
        {"dimensions": ("number", "step", "time", "longitude", "latitude")},
    ],
    ids=["plain", "metres", "north first", "one run", "members"],
)
def test_netcdf_is_interpolated_to_rain_days(db, tmp_path, form):
    assert load(db, write_netcdf(tmp_path / "a.nc", **form), model="ncum").problems == []
    # Hours 3 to 27 hold 7/8 of the first 8 mm and 1/8 of the next 16.
    assert kota(db) == [("ncum", [9, 17])]
    assert changed_span(db, after_batch=0) is None
    listed = db.execute("SELECT file, source, first_date, last_date FROM imports").fetchall()
    assert listed == [("a.nc", "guidance", date(2026, 7, 17), date(2026, 7, 18))]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"units": ""}, "tp has no units"),
        ({"units": "K"}, "tp is in 'K'"),
        ({"units": "m"}, "unit must be wrong"),
        ({"totals": (0, 20, 5, 30)}, "the total falls between hours 24 and 48"),
        ({"totals": (0, 8)}, "needs steps at or around hours 3 and 27"),
        ({"step": ("hours", 48)}, "does not cover its first rain day"),
        ({"starts": (30,)}, "in the future"),
        ({"latitudes": range(40, 50)}, "lies outside"),
        ({"dimensions": ("time", "step", "latitude")}, "expected a forecast as tp(time, step"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_netcdf_is_refused_by_name(db, tmp_path, form, message):
    (refusal,) = load(db, write_netcdf(tmp_path / "ifs.nc", **form)).refusals
    assert "ifs.nc: " in refusal
    assert message in refusal
    assert db.execute("FROM imports").fetchall() == []


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_a_netcdf_that_is_cut_short_is_refused(db, tmp_path, form):
    path = write_netcdf(tmp_path / "ifs.nc", (0, 0, 0, 1), form=form)
    path.write_bytes(path.read_bytes()[:-400])
    assert "cut short" in load(db, path).refusals[0]


def test_missing_stays_missing_and_a_short_run_costs_only_itself(db, tmp_path):
    totals = [(0, 8, 24, np.nan), (0, 8, np.nan, np.nan)]
    south = write_netcdf(tmp_path / "ifs.nc", totals, starts=(0, 1), latitudes=range(20, 27))
    (problem,) = load(db, south).problems
    assert "the run of 2026-07-17 00 UTC does not cover" in problem
    assert kota(db) == [("ifs", [9])]
    north = "SELECT DISTINCT rain_mm FROM guidance WHERE area = 'Churu'"
    assert db.execute(north).fetchall() == [(None,)]


def test_a_new_model_is_named_once_and_then_known_in_the_inbox(db, home, tmp_path):
    first = write_netcdf(tmp_path / "wrf_16.nc")
    assert "--model NAME" in load(db, first).refusals[0]
    assert len(load(db, first, model="wrf").stored) == len(load(db, first).unchanged) == 1
    home.inbox.mkdir()
    os.utime(write_netcdf(home.inbox / "WRF 17.nc", (0, 0, 8), starts=(1,)), (0, 0))
    assert pull_inbox(db, home, now=NOW).problems == []
    withdraw(db, find_import(db, "wrf_16.nc"), now=NOW)
    assert kota(db) == [("wrf", [1])]


def test_saved_options_name_the_model_of_each_file(db, tmp_path):
    names = {"a*": "IMD GFS", "b*": "wrf", "c*": "zero"}
    saved = [SavedOptions(pattern=pattern, model=name) for pattern, name in names.items()]
    paths = [write_netcdf(tmp_path / name) for name in ("a.nc", "b.nc", "c.nc")]
    (refusal,) = import_files(db, find_files(paths), now=NOW, saved=saved).refusals
    assert "c.nc" in refusal
    assert [model for model, _ in kota(db)] == ["imd-gfs", "wrf"]


@pytest.mark.parametrize("name", [*DESIGNS, *BASELINES])
def test_a_weather_model_cannot_take_the_name_of_one_of_ours(name):
    with pytest.raises(UsageError):
        model_name(name)


def test_names_of_models():
    files = ["ifs2026.nc", "IMD_GFS_16.grib2", "gfs.t00z", "ifsc.nc", "rain_ifs.nc"]
    assert [model_in_file_name(name, []) for name in files] == ["ifs", "imd-gfs", "gfs", None, None]
    assert model_name(" IMD GFS") == "imd-gfs"
    for typed in ("", "dwrpm-guided", "Zero", "<b>", "x" * 31):
        with pytest.raises(UsageError):
            model_name(typed)


def write_steps(folder, hours, **coding):
    """A file for each step, with a field before the rain, of a millimetre an hour."""
    folder.mkdir(exist_ok=True)
    for hour in hours:
        fields = [
            grib.message(MIDNIGHT, 0, hour, amount, **coding | {"parameter": parameter})
            for amount, parameter in ((280, (0, 0)), (hour, (1, 8)))
        ]
        (folder / f"model.t00z.f{hour:03}").write_bytes(b"".join(fields))
    return folder


def test_a_run_in_many_files_is_joined_and_withdrawn_with_any_of_them(db, tmp_path):
    folder = write_steps(tmp_path / "run", (3, 27, 51), centre=grib.NCEP)
    summary = load(db, folder)
    assert (len(summary.stored), summary.problems, kota(db)) == (3, [], [("gfs", [24, 24])])
    later = write_steps(tmp_path / "later", (75, 99), centre=grib.NCEP)
    assert "Give all of a run's steps together" in load(db, later).refusals[0]
    assert len(load(db, folder, later).stored) == 2
    assert kota(db) == [("gfs", [24] * 4)]
    withdraw(db, find_import(db, "model.t00z.f099"), now=NOW)
    assert kota(db) == [("gfs", [24] * 2)]
    withdraw(db, find_import(db, "model.t00z.f003"), now=NOW)
    assert kota(db) == []


def test_an_ensembles_members_are_averaged(db, tmp_path):
    members = [
        grib.message(MIDNIGHT, 0, hour, hour * n, centre=grib.NCMRWF, parameter=(1, 8), member=n)
        for hour, n in ((3, 1), (3, 2), (27, 1), (27, 2), (51, 2))
    ]
    (tmp_path / "a.grb2").write_bytes(b"".join(members))
    assert "--model NAME" in load(db, tmp_path / "a.grb2").refusals[0]
    load(db, tmp_path / "a.grb2", model="neps")
    assert kota(db) == [("neps", [36])]


def test_an_area_added_later_gets_the_runs_that_are_held_until_it_is_removed(home, cli, tmp_path):
    with open_warehouse(home) as db:
        load(db, write_netcdf(tmp_path / "ifs.nc"))
    ring = [[75, 26], [76, 26], [76, 27], [75, 27], [75, 26]]
    block = {"properties": {"name": "Dudu"}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    features = {"type": "FeatureCollection", "features": [{"type": "Feature", **block}]}
    (tmp_path / "blocks.geojson").write_text(json.dumps(features))
    cli("areas", "add", tmp_path / "blocks.geojson", "--set", "blocks")
    with open_warehouse(home) as db:
        query = "SELECT target_date, rain_mm FROM guidance WHERE area_set = 'blocks' ORDER BY 1"
        assert db.execute(query).fetchall() == [(date(2026, 7, 17), 9), (date(2026, 7, 18), 17)]
    cli("areas", "remove", "blocks")
    with open_warehouse(home) as db:
        assert db.execute(query).fetchall() == []


@pytest.mark.parametrize("northwards", [1, -1])
@pytest.mark.parametrize("eastwards", [1, -1])
def test_a_grib_grid_is_read_from_its_own_corner_with_its_gaps(northwards, eastwards):
    def field(north, east):
        return np.where(north > 30, np.nan, north + east / 100)

    axes = {
        "latitudes": np.arange(-2, 40, 0.25)[::northwards],
        "longitudes": np.arange(-5, 90, 0.25)[::eastwards],
    }
    (step,) = read_grib(grib.message(MIDNIGHT, 6, 12, field, parameter=(1, 52), **axes))
    assert (step.start_hour, step.end_hour) == (6, 12)
    assert step.rain_mm[JAIPUR] == pytest.approx(27.7575, abs=1e-3)
    assert np.isnan(step.rain_mm).sum() == 8 * WINDOW.columns


def test_an_even_field_keeps_its_value_and_its_gaps():
    even = grib.message(MIDNIGHT, 0, 24, lambda north, _: np.where(north < 27, 0.007, np.nan))
    (step,) = read_grib(even)
    np.testing.assert_allclose(step.rain_mm[[0, -1]], [7, np.nan], rtol=1e-6)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: whole[:-10], "cut short"),
        (lambda whole: whole[:7] + b"\1" + whole[8:], "GRIB1"),
        (lambda whole: whole[:19] + b"\xff" + whole[20:], "do not add up"),
        (lambda whole: whole[:50] + b"\x1e" + whole[51:], "not rows of latitude"),
        (lambda whole: whole[:177] + b"\2" + whole[178:], r"packing \(5.2\) cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_grib_that_cannot_be_trusted_is_refused(damage, message):
    with pytest.raises(ForecasterError, match=message):
        list(read_grib(damage(grib.message(MIDNIGHT, 0, 24, lambda north, _: abs(north) / 1e4))))


@given(st.sampled_from([0.1, 0.12, 0.25, 0.4, 1, 4]), st.floats(0, 1), st.floats(0, 1))
def test_regridding_conserves_a_storm(step_degrees, north, east):
    latitudes, longitudes = (np.arange(at, at + 30, step_degrees) for at in (12 + north, 60 + east))
    storm_mm = np.zeros((len(latitudes), len(longitudes)), np.float32)
    storm_mm[np.abs(latitudes - 26.5).argmin(), np.abs(longitudes - 74).argmin()] = 100
    grid = Regridder.from_axes(latitudes, longitudes)
    window_mm = grid.window_mm(storm_mm[np.ix_(grid.rows, grid.columns)])
    assert window_mm.sum() * 0.25**2 == pytest.approx(100 * step_degrees**2, rel=2e-3)


@given(st.lists(st.integers(0, 30), min_size=20, max_size=20), st.sampled_from([0, 6, 12, 18]))
def test_totals_that_restart_give_the_same_days_as_totals_that_do_not(three_hourly_mm, hour):
    run_at, totals = MIDNIGHT + timedelta(hours=hour), np.cumsum([0, *three_hourly_mm])

    def days(start_of):
        steps = [
            Accumulation(run_at, 3 * start, 3 * end, np.float32([totals[end] - totals[start]]))
            for end in range(1, len(totals))
            for start in [start_of(end)]
        ]
        return rain_days("gefs", steps).rain_mm[:, 0].tolist()

    first = (3 - hour) % 24 // 3
    assert days(lambda end: (end - 1) // 2 * 2) == days(lambda end: 0)
    assert days(lambda end: 0)[0] == sum(three_hourly_mm[first : first + 8])


@pytest.mark.parametrize(
    ("name", "model", "jaipur_mm"),
    [
        ("ifs_20250824_00z_006h_tp", "ifs", 7.915),
        ("ifs_20260716_12z_024h_tp", "ifs", 0.099),
        ("MADE_aifs_style_tp_mm", "aifs", 0.125),
        ("gfs_20260227_12z_003h_apcp", "gfs", 0),
    ],
)
def test_real_messages_give_what_eccodes_gives(real_data, name, model, jaipur_mm):
    (step,) = read_grib((real_data / "guidance" / "grib" / f"{name}.grib2").read_bytes())
    assert (step.model, step.rain_mm[JAIPUR]) == (model, pytest.approx(jaipur_mm, abs=1e-3))


def test_the_real_runs_load_and_a_temperature_does_not(db, real_data):
    folder = real_data / "guidance"
    summary = load(db, *folder.glob("*.nc"), *folder.glob("grib/*NOT-RAIN*"))
    assert ["no accumulated" in problem for problem in summary.problems] == [True]
    runs = "SELECT model, year(run_at), count(DISTINCT run_at), count(*) - count(rain_mm)"
    assert db.execute(f"{runs} FROM guidance GROUP BY ALL ORDER BY ALL").fetchall() == [
        ("aifs", 2015, 24, 0),
        ("gefs", 2026, 69, 0),
        ("ifs", 2015, 18, 0),
        ("ifs", 2026, 51, 0),
    ]
