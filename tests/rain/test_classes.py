import csv

import pytest

from forecaster.rain.classes import departure_of, departure_percent, intensity_of


@pytest.mark.parametrize(
    ("rain_mm", "label"),
    [
        (0.04, "no rain"),
        (0.06, "very light"),
        (2.44, "very light"),
        (2.46, "light"),
        (15.5, "light"),
        (15.6, "moderate"),
        (64.4, "moderate"),
        (64.5, "heavy"),
        (115.6, "very heavy"),
        (204.5, "extremely heavy"),
    ],
)
def test_amounts_are_rounded_and_then_classed(rain_mm, label):
    assert intensity_of(rain_mm).label == label


@pytest.mark.parametrize(
    ("actual_mm", "percent", "code"),
    [
        (0, -100, "NR"),
        (0.1, -99, "LD"),
        (40.4, -60, "LD"),
        (41, -59, "D"),
        (80.4, -20, "D"),
        (81, -19, "N"),
        (119.4, 19, "N"),
        (119.6, 20, "E"),
        (160, 60, "LE"),
    ],
)
def test_departures_are_rounded_and_then_classed(actual_mm, percent, code):
    assert departure_percent(actual_mm, 100) == percent
    assert departure_of(percent).code == code


@pytest.mark.parametrize("bulletin", ["2026-07-15", "2026-08-07"])
def test_departure_classes_reproduce_imds_bulletins(real_data, bulletin):
    with (real_data / "districts" / f"imd_bulletin_{bulletin}.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 36
    for row in rows:
        percent = departure_percent(float(row["season_actual"]), float(row["season_normal"]))
        assert abs(percent - int(row["season_departure"])) <= 1
        assert departure_of(percent).code == row["season_category"]
        assert departure_of(int(row["daily_departure"])).code == row["daily_category"]
