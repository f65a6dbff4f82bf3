import csv
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecaster.geography.areas import Area, Gazetteer
from forecaster.geography.grids import COARSE, FINE, WINDOW, field_cells, regional_field, window_of
from forecaster.rain.days import ist_date, window
from forecaster.rain.normals import daily_normals, normal_curves
from tests.weather import ATLAS, DISTRICTS

KOTA = DISTRICTS.names.index("Kota")


def test_a_rain_day_ends_at_half_past_eight_on_its_date():
    assert window(date(2017, 7, 24)) == (
        datetime(2017, 7, 23, 3, tzinfo=UTC),
        datetime(2017, 7, 24, 3, tzinfo=UTC),
    )
    assert ist_date(datetime(2017, 7, 23, 18, 30, tzinfo=UTC)) == date(2017, 7, 24)


def test_the_state_has_its_districts_and_its_area():
    assert [each.subdivision for each in DISTRICTS].count("West") == 10
    assert [len(ATLAS.of_set(each)) for each in ATLAS.sets] == [33, 41, 7, 6]
    assert len(field_cells()) == 357
    for area_set in ("districts-33", "districts-41", "divisions"):
        assert ATLAS.of_set(area_set).areas_km2.sum() == pytest.approx(342_239, rel=0.005)
    assert len(ATLAS.distinct) == 87 - 23


@pytest.mark.parametrize(
    ("typed", "name"),
    [(" JALOR ", "Jalore"), ("Sawai-madhopur", "Sawai Madhopur"), ("बाड़मेर", "Barmer")],
)
def test_districts_are_found_as_people_type_them(typed, name):
    assert ATLAS.resolve(typed).name == name


def test_an_unknown_district_gets_the_nearest_name():
    with pytest.raises(ValueError, match="did you mean 'Bikaner'"):
        ATLAS.resolve("Bikanir")
    with pytest.raises(ValueError, match="name Jalore"):
        ATLAS.resolve("Sanchore")


@pytest.mark.parametrize(
    ("typed", "district_map", "area", "slug"),
    [
        ("Barmer", "districts-33", ("districts-33", "Barmer"), "barmer"),
        ("Barmer", "districts-41", ("districts-41", "Barmer"), "barmer"),
        ("balotara", "districts-33", ("districts-41", "Balotra"), "balotra"),
        ("Jodhpur Division", "districts-41", ("divisions", "Jodhpur"), "jodhpur-division"),
        ("जोधपुर संभाग", "districts-33", ("divisions", "Jodhpur"), "jodhpur-division"),
        ("Bisalpur", "districts-33", ("catchments", "Bisalpur"), "bisalpur-catchment"),
    ],
)
def test_a_name_means_the_district_on_the_desks_map_first(typed, district_map, area, slug):
    found = ATLAS.resolve(typed, district_map=district_map)
    assert (found, found.slug) == (Area(*area), slug)


@pytest.mark.parametrize("district_map", ["districts-33", "districts-41"])
def test_every_name_has_one_report_under_either_map(district_map):
    slugs = [area.slug for area in ATLAS.on_map(district_map)]
    assert len(slugs) == len(set(slugs)) == 41 + 7 + 6


def test_an_own_areas_name_cannot_leave_the_reports_folder():
    area = Area("blocks", "../<b>Abu Road")
    assert area.slug == "b-abu-road-blocks"
    assert Gazetteer((*ATLAS, area)).resolve(area.title) == area


def test_jaipur_lies_in_the_cell_that_imd_documents():
    cell = FINE.cell_of(np.array([26.75]), np.array([75.75]))[0]
    assert cell * 4 == 43_888
    assert DISTRICTS.area_at(26.75, 75.75).name == "Jaipur"
    assert ATLAS.of_set("districts-41").area_at(25.83, 72.24).name == "Balotra"
    assert DISTRICTS.area_at(24.5, 75.3) is None


@given(st.sampled_from([COARSE, FINE]), st.floats(0, 500), st.integers(0, 99))
def test_gaps_never_dilute_an_average(grid, rain_mm, seed):
    is_missing = np.random.default_rng(seed).random((1, *grid.shape)) < 0.3
    rain = np.where(is_missing, np.nan, rain_mm).astype(np.float32)
    for means in (ATLAS.grid_means(rain, grid), regional_field(rain, grid)):
        assert np.isfinite(means).any()
        np.testing.assert_allclose(means[np.isfinite(means)], rain_mm, rtol=1e-4, atol=1e-4)


def test_a_district_needs_half_its_area_observed():
    cells = np.flatnonzero(DISTRICTS.window_shares[:, KOTA])
    too_few = int((DISTRICTS.window_shares[cells, KOTA].cumsum() < 0.5).sum())
    rain = np.full((2, WINDOW.rows * WINDOW.columns), np.nan, np.float32)
    rain[0, cells[:too_few]] = rain[1, cells[: too_few + 1]] = 8
    means = DISTRICTS.window_means(rain)[:, KOTA]
    np.testing.assert_allclose(means, [np.nan, 8], rtol=1e-5)


def test_a_fine_cell_on_an_edge_is_shared_between_field_cells():
    rain = np.zeros((1, *FINE.shape), np.float32)
    rain[0, 82, 36] = 160  # 27 N, 75.5 E
    field = regional_field(rain, FINE)[0]
    assert field[field > 0].tolist() == [5, 5]


def test_the_wettest_cell_is_one_with_a_quarter_of_its_land_in_the_area_or_the_main_one():
    jawai = ATLAS.select([ATLAS.resolve("Jawai")])
    main, *_, sliver = np.argsort(-jawai.window_shares[:, 0])[: (jawai.window_shares > 0).sum()]
    window_mm = window_of(np.zeros((2, *FINE.shape), np.float32))
    window_mm[0, [main, sliver]] = 70, 300
    window_mm[1] = np.nan
    np.testing.assert_equal(jawai.wettest_cells(window_mm), [[70], [np.nan]])


def test_normals_go_with_their_area_in_any_order():
    backwards = ATLAS.select(ATLAS.areas[::-1])
    annual_mm = dict(zip(backwards, normal_curves(backwards).sum(axis=0), strict=True))
    expected_mm = {"Jaisalmer": 183, "Sirohi": 943, "Balotra": 305, "Gandhi Sagar": 920}
    found_mm = {name: annual_mm[ATLAS.resolve(name)] for name in expected_mm}
    assert found_mm == pytest.approx(expected_mm, rel=0.05)
    assert annual_mm[Area("districts-41", "Kota")] == annual_mm[Area("districts-33", "Kota")]


def test_normals_have_no_steps_between_months():
    assert np.abs(np.diff(normal_curves(ATLAS), axis=0)).max() < 0.6


def test_season_normals_match_imds_bulletin(real_data):
    season_mm = daily_normals(
        DISTRICTS, np.arange("2026-06-01", "2026-08-08", dtype="datetime64[D]")
    ).sum(0)
    with (real_data / "districts" / "imd_bulletin_2026-08-07.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["district"]]
    expected = {ATLAS.resolve(row["district"]).name: float(row["season_normal"]) for row in rows}
    assert dict(zip(DISTRICTS.names, season_mm, strict=True)) == pytest.approx(expected, rel=0.01)
