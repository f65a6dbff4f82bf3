import csv
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.geography.districts import district_names, districts, find_district, known_district
from forecaster.geography.grids import COARSE, FINE, field_cells, regional_field
from forecaster.geography.shares import cell_shares, district_areas_km2, district_means
from forecaster.rain.days import ist_date, window
from forecaster.rain.normals import daily_normals, normal_curves

KOTA = district_names().index("Kota")


def test_a_rain_day_ends_at_half_past_eight_on_its_date():
    assert window(date(2017, 7, 24)) == (
        datetime(2017, 7, 23, 3, tzinfo=UTC),
        datetime(2017, 7, 24, 3, tzinfo=UTC),
    )
    assert ist_date(datetime(2017, 7, 23, 18, 30, tzinfo=UTC)) == date(2017, 7, 24)


def test_the_state_has_its_districts_and_its_area():
    assert [each.subdivision for each in districts()].count("West") == 10
    assert len(districts()) == 33
    assert len(field_cells()) == 357
    assert district_areas_km2().sum() == pytest.approx(342_239, rel=0.005)


@pytest.mark.parametrize(
    ("typed", "name"),
    [(" JALOR ", "Jalore"), ("Sawai-madhopur", "Sawai Madhopur"), ("बाड़मेर", "Barmer")],
)
def test_districts_are_found_as_people_type_them(typed, name):
    assert find_district(typed).name == name


def test_an_unknown_district_gets_the_nearest_name():
    with pytest.raises(ValueError, match="did you mean 'Bikaner'"):
        known_district("Bikanir")
    with pytest.raises(ValueError, match="name Barmer"):
        known_district("Balotra")


def test_jaipur_lies_in_the_cell_that_imd_documents():
    cell = FINE.cell_of(np.array([26.75]), np.array([75.75]))[0]
    assert cell * 4 == 43_888
    assert cell_shares(FINE)[cell].argmax() == district_names().index("Jaipur")


@given(st.sampled_from([COARSE, FINE]), st.floats(0, 500), st.integers(0, 99))
def test_gaps_never_dilute_an_average(grid, rain_mm, seed):
    is_missing = np.random.default_rng(seed).random((1, *grid.shape)) < 0.3
    rain = np.where(is_missing, np.nan, rain_mm).astype(np.float32)
    for means in (district_means(rain, grid), regional_field(rain, grid)):
        assert np.isfinite(means).any()
        np.testing.assert_allclose(means[np.isfinite(means)], rain_mm, rtol=1e-4, atol=1e-4)


def test_a_district_needs_half_its_area_observed():
    cells = np.flatnonzero(cell_shares(FINE)[:, KOTA])
    too_few = int((cell_shares(FINE)[cells, KOTA].cumsum() < 0.5).sum())
    rain = np.full((2, FINE.rows * FINE.columns), np.nan, np.float32)
    rain[0, cells[:too_few]] = rain[1, cells[: too_few + 1]] = 8
    means = district_means(rain.reshape(2, *FINE.shape), FINE)[:, KOTA]
    np.testing.assert_allclose(means, [np.nan, 8], rtol=1e-5)


def test_a_fine_cell_on_an_edge_is_shared_between_field_cells():
    rain = np.zeros((1, *FINE.shape), np.float32)
    rain[0, 82, 36] = 160  # 27 N, 75.5 E
    field = regional_field(rain, FINE)[0]
    assert field[field > 0].tolist() == [5, 5]


def test_normals_have_no_steps_between_months():
    assert np.abs(np.diff(normal_curves(), axis=0)).max() < 0.6


def test_season_normals_match_imds_bulletin(real_data):
    season_mm = daily_normals(np.arange("2026-06-01", "2026-08-08", dtype="datetime64[D]")).sum(0)
    with (real_data / "districts" / "imd_bulletin_2026-08-07.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["district"]]
    expected = {find_district(row["district"]).name: float(row["season_normal"]) for row in rows}
    assert dict(zip(district_names(), season_mm, strict=True)) == pytest.approx(expected, rel=0.01)
