from datetime import date

import netCDF4
import numpy as np
import pytest

from forecaster.errors import ForecasterError
from forecaster.geography.grids import COARSE, FINE
from forecaster.intake.grids.imd import read_grid_file
from forecaster.intake.simulator import simulate, write_netcdf
from forecaster.rain.readings import kept_readings
from forecaster.rain.sources import Source
from tests.weather import DISTRICTS, grid_bytes

TODAY = date(2026, 8, 1)
JULY = date(2020, 7, 24)


def read(name, content):
    return kept_readings(read_grid_file(name, content, today=TODAY), DISTRICTS)


def year(grid=COARSE):
    return simulate(date(2020, 1, 1), date(2020, 12, 31), grid=grid)


def netcdf(folder, rain_mm, grid=COARSE, **options):
    write_netcdf(folder / "rain.nc", date(2020, 1, 1), rain_mm, grid=grid, **options)
    return (folder / "rain.nc").read_bytes()


@pytest.mark.parametrize(
    ("grid", "source"), [(COARSE, Source.COARSE_GRID), (FINE, Source.FINAL_GRID)]
)
def test_a_year_reads_the_same_from_either_format(tmp_path, grid, source):
    binary = read("ind2020_1384i.GRD", grid_bytes(year(grid)))
    packed = read("any.nc", netcdf(tmp_path, year(grid), grid, source="IMD"))
    assert (binary.source, binary.first_date, len(binary.dates)) == (source, date(2020, 1, 1), 366)
    assert packed.source == source
    assert binary.district_mm.sum() > 0
    np.testing.assert_array_equal(binary.dates, packed.dates)
    np.testing.assert_array_equal(binary.district_mm, packed.district_mm)
    np.testing.assert_array_equal(binary.field_mm, packed.field_mm)


@pytest.mark.parametrize(
    "name",
    [
        "rain_ind0.25_20_07_24.grd",
        "rain_ind0.25_20_07_24 (1).grd",
        "2020-07-24.grd",
        "24072020.grd",
    ],
)
def test_a_days_date_comes_from_its_name(name):
    day = read(name, grid_bytes(simulate(JULY, JULY, grid=FINE)))
    assert (day.source, day.dates.tolist()) == (Source.PROVISIONAL_GRID, [JULY])


def test_the_simulators_files_never_pass_for_observations(tmp_path):
    assert read("RFone_2020.nc", netcdf(tmp_path, year()[:3])).source == Source.SIMULATED


def test_latitudes_may_run_from_north_to_south(tmp_path):
    upright = read("a.nc", netcdf(tmp_path, year()))
    with netCDF4.Dataset(tmp_path / "rain.nc", "a") as dataset:
        dataset["LATITUDE"][:] = dataset["LATITUDE"][::-1]
        dataset["RAINFALL"][:] = dataset["RAINFALL"][:, ::-1]
    flipped = read("a.nc", (tmp_path / "rain.nc").read_bytes())
    np.testing.assert_array_equal(flipped.district_mm, upright.district_mm)


@pytest.mark.parametrize("mark", [-999, -99.9])
def test_missing_is_not_zero(mark):
    day = read("2020-07-24.grd", np.full(COARSE.shape, mark, "<f4").tobytes())
    assert np.isnan(day.district_mm).all()
    assert np.isnan(day.field_mm).all()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rain_ind0.25_20_07_24.grd", bytes(4000), "expected 69,660 bytes.* found 4,000"),
        (
            "Maxtemp_2021.grd",
            bytes(31 * 31 * 365 * 4),
            "expected 25,425,900 bytes.* found 1,403,060",
        ),
        ("rain.grd", bytes(69_660), "Name it as IMD does"),
        ("2026-08-02.grd", bytes(69_660), "in the future"),
        ("2020-07-24.grd", np.full(FINE.shape, -5, "<f4").tobytes(), "such as -5"),
        ("page.nc", b"<html>Sorry</html>", "not NetCDF.*found 18 bytes"),
        ("empty.nc", b"", "found 0 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_refused_with_the_reason(name, content, message):
    with pytest.raises(ForecasterError, match=message):
        read(name, content)


def test_a_truncated_netcdf_file_is_refused_with_both_sizes(tmp_path):
    content = netcdf(tmp_path, year())
    with pytest.raises(ForecasterError, match=f"expected {len(content):,} bytes, found 90,000"):
        read("rain.nc", content[:90_000])


def test_a_netcdf_file_of_something_else_is_refused(tmp_path):
    netcdf(tmp_path, year()[:2])
    with netCDF4.Dataset(tmp_path / "rain.nc", "a") as dataset:
        dataset.renameVariable("RAINFALL", "TMAX")
    with pytest.raises(ForecasterError, match=r"expected RAINFALL.*TMAX \(2, 33, 35\)"):
        read("rain.nc", (tmp_path / "rain.nc").read_bytes())


class TestTheRealRecord:
    @pytest.fixture
    def real(self, real_data):
        def read_year(year, length=None):
            path = real_data / "imd_1deg" / f"RFone_imd_rf_1x1_{year}.nc"
            return read(path.name, path.read_bytes()[:length])

        return read_year

    def test_the_sirohi_flood_passes(self, real):
        sirohi_mm = real(2017).district_mm[204:206, DISTRICTS.names.index("Sirohi")]
        assert sirohi_mm == pytest.approx([205, 205], abs=1)

    def test_the_wettest_year_and_the_barmer_flood_pass(self, real):
        assert real(1917).district_mm.sum(axis=0).mean() == pytest.approx(1190, abs=5)
        assert np.isfinite(real(2006).district_mm).all()

    def test_a_truncated_download_is_refused(self, real):
        with pytest.raises(
            ForecasterError, match=r"expected at least 3,372,600 .* 2,000,000 bytes"
        ):
            real(2017, 2_000_000)
