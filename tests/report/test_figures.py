from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import Point, Polygon, make_valid, union_all

from forecaster.geography.shares import district_areas_km2
from forecaster.rain.days import date_range
from forecaster.report.figures.drawing import Axes, Figure, line, round_levels
from forecaster.report.figures.outlines import outlines


def shapes():
    return [union_all([make_valid(Polygon(ring)) for ring in each.rings]) for each in outlines()]


def test_outlines_keep_each_districts_area_and_hold_its_label():
    areas = np.array([shape.area for shape in shapes()])
    expected = district_areas_km2() / district_areas_km2().sum()
    assert areas / areas.sum() == pytest.approx(expected, rel=0.08)
    assert all(
        shape.contains(Point(each.label_at))
        for shape, each in zip(shapes(), outlines(), strict=True)
    )


def test_outlines_tile_the_state_with_no_gap_or_overlap():
    state = union_all(shapes())
    assert sum(shape.area for shape in shapes()) == pytest.approx(state.area, rel=1e-3)
    assert Polygon(state.exterior).area == pytest.approx(state.area, rel=1e-3)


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
