from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import Point, Polygon, get_parts, make_valid, union_all

from forecaster.geography.areas import CATCHMENTS, DISTRICT_MAPS, Area
from forecaster.geography.land import Land
from forecaster.rain.days import date_range
from forecaster.report.figures.drawing import Axes, Figure, line, round_levels
from forecaster.report.figures.maps import Fill, state_map
from forecaster.report.figures.outlines import outline_of, outlines_of
from tests.weather import ATLAS


def shape_of(outline):
    return union_all([make_valid(Polygon(ring)) for ring in outline.rings])


@pytest.mark.parametrize("district_map", DISTRICT_MAPS)
def test_outlines_keep_their_areas_hold_their_labels_and_tile_the_state(district_map):
    districts = ATLAS.of_set(district_map)
    outlines = outlines_of(districts).values()
    shapes = [shape_of(each) for each in outlines]
    areas = np.array([shape.area for shape in shapes])
    expected = districts.areas_km2 / districts.areas_km2.sum()
    assert areas / areas.sum() == pytest.approx(expected, rel=0.1)
    assert all(shape_of(each).contains(Point(each.tiles[0])) for each in outlines)
    state = union_all(shapes)
    assert areas.sum() == pytest.approx(state.area, rel=1e-3)
    assert sum(Polygon(each.exterior).area for each in get_parts(state)) == pytest.approx(
        state.area, rel=1e-3
    )


def test_a_catchment_is_drawn_beyond_the_state():
    state = union_all([shape_of(each) for each in outlines_of(ATLAS.districts).values()])
    catchment = shape_of(outline_of(ATLAS, Area(CATCHMENTS, "Kota Barrage")))
    assert catchment.difference(state).area / catchment.area == pytest.approx(0.85, abs=0.03)


def test_an_area_smaller_than_a_tile_is_still_drawn():
    ward = Area("wards", "Rampura")
    atlas = ATLAS.with_areas({ward: Land(np.array([403]), np.array([1213]), np.array([2.0]))})
    assert shape_of(outline_of(atlas, ward)).area > 0.5


@pytest.mark.parametrize("district_map", DISTRICT_MAPS)
def test_the_large_map_has_room_for_every_district(district_map):
    outlines = outlines_of(ATLAS.of_set(district_map))
    figure = state_map("", outlines, dict.fromkeys(outlines, Fill("rain-3", "M 88%")))
    assert sum("when-large" in each.style for each in figure.labels) == len(outlines)


def test_a_curve_breaks_at_a_missing_day_rather_than_drop_to_zero():
    dates = date_range(date(2026, 7, 1), date(2026, 7, 4))
    axes = Axes(Figure("", 40, 10), dates[0], 4, top_mm=10)
    assert axes.curve(dates, [2, 4, None, 6]) == ["M5 8L15 6", "M35 4h.1"]


def test_thinning_a_line_keeps_its_corners():
    assert line([(0, 0), (0, 1), (0, 2), (0, 2), (1, 2), (2, 2)]) == "M0 0L0 2L2 2"


@given(st.floats(1, 10_000))
def test_an_axis_reaches_its_peak_in_a_few_levels(top_mm):
    levels = round_levels(top_mm)
    assert levels[-1] >= top_mm
    assert 2 <= len(levels) <= 4
