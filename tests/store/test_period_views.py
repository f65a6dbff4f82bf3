"""The views must judge a period as the reports do."""

from collections import Counter
from datetime import date

import numpy as np
import pytest

from forecaster.geography.areas import Area
from forecaster.geography.grids import COARSE, WINDOW, field_cells
from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.rain.sources import Source
from forecaster.report.summaries.departures import compare
from forecaster.report.summaries.observed import arrange_readings
from forecaster.store.batches import add_batch
from forecaster.store.cells import window_table
from forecaster.store.figures import read_figures
from forecaster.store.queries import named_queries
from forecaster.store.warehouse import open_warehouse
from tests.weather import ATLAS, DISTRICTS, NOW, store_rain

FIRST_DATE, LAST_DATE = date(2024, 1, 1), date(2025, 8, 20)
AREAS = ATLAS.select(
    [
        *(Area("districts-33", name) for name in ("Sirohi", "Dungarpur", "Jaisalmer", "Kota")),
        *(Area("districts-41", name) for name in ("Sirohi", "Balotra")),
        Area("catchments", "Jawai"),
    ]
)


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """Showers, lost days and lost cells on the coarse grid; the last month is from a fine one."""
    random, days = np.random.default_rng(1), (LAST_DATE - FIRST_DATE).days + 1
    wetness = random.choice([0, 0.3, 1, 3], days // 10 + 1).repeat(10)[:days, None, None]
    rain_mm = np.float32(wetness * random.uniform(1, 3, (days, *COARSE.shape)))
    rain_mm[:, 0:12] += 1
    rain_mm[random.random(days) < 0.03] = np.nan
    rain_mm[random.random(days) < 0.03, :, :7] = np.nan
    with open_warehouse(Home(tmp_path_factory.mktemp("home"))) as db:
        for first, last, source in ((0, 200, Source.COARSE_GRID), (210, -30, Source.COARSE_GRID)):
            store_rain(
                db, FIRST_DATE + first * DAY, rain_mm[first:last], source=source, name=str(first)
            )
        store_rain(db, LAST_DATE - 29 * DAY, rain_mm[-30:])
        yield db


def readings_of(db, atlas):
    return arrange_readings(read_figures(db, atlas, FIRST_DATE, LAST_DATE), atlas, LAST_DATE)


def assert_same(row, rain):
    assert (row["departure_percent"], row["departure_class"], row["is_bias_allowed"]) == (
        rain.percent,
        rain.departure and rain.departure.code,
        rain.is_bias_allowed,
    ), row
    assert row["doubt"] == (rain.doubt and rain.doubt.name.lower().replace("_", " ")), row
    assert row["days_read"] == rain.total.days - rain.total.missing_days
    assert (row["rain_mm"], row["normal_mm"]) == pytest.approx(
        (rain.total.rain_mm, rain.compared_normal_mm), abs=0.051
    )


def records(db, query):
    result = db.execute(query)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def test_weeks_months_and_seasons_follow_the_reports_rules(db):
    readings, met = readings_of(db, AREAS), Counter()
    for view in ("weekly_rain", "monthly_rain", "seasonal_rain"):
        for row in records(db, f"FROM {view} WHERE area IN {tuple(AREAS.names)}"):
            if (area := Area(row["area_set"], row["area"])) in AREAS:
                rain = compare(readings.of_area(area).between(row["first_date"], row["last_date"]))
                assert_same(row, rain)
                assert row["full_normal_mm"] == pytest.approx(rain.normal_mm, abs=0.051)
                met.update([row["doubt"] or row["departure_class"], row["is_bias_allowed"]])
    # Every class and doubt, with the allowance and without.
    assert len(met) == 6 + 3 + 2


def test_periods_begin_with_their_season_and_end_at_the_newest_reading(db):
    def spans(view):
        kota = f"{view} WHERE area = 'Kota' AND area_set = 'districts-41'"
        return db.execute(f"SELECT first_date, days FROM {kota} ORDER BY 1").fetchall()

    assert [days for _, days in spans("seasonal_rain")] == [60, 92, 122, 92, 59, 92, 81]
    assert spans("monthly_rain")[-2:] == [(date(2025, 7, 1), 31), (date(2025, 8, 1), 20)]
    assert {(date(2024, 9, 28), 3), (date(2024, 10, 1), 7)} <= set(spans("weekly_rain"))


@pytest.mark.parametrize("name", [None, "Sirohi"])
def test_season_to_date_follows_them_too(db, name):
    readings = readings_of(db, DISTRICTS)
    series = readings.of_area(Area("districts-33", name)) if name else readings.of_region(DISTRICTS)
    db.execute("SET VARIABLE district = ?", [name])
    rows = records(db, named_queries()["season-to-date"])
    assert [row["year"] for row in rows] == [2025, 2024]
    for row in rows:
        assert_same(row, compare(series.between(date(row["year"], 6, 1), date(row["year"], 8, 20))))


def test_the_stored_cells_are_a_view(db):
    window_mm = np.full((1, WINDOW.rows * WINDOW.columns), np.nan, np.float32)
    window_mm[0, [0, WINDOW.columns + 2]] = 0.1, 345.6
    batch_id = add_batch(db, "file", "window", now=NOW)
    window_table().add(db, batch_id, Source.FINAL_GRID, np.array([LAST_DATE], "M8[D]"), window_mm)
    read = """
        SELECT latitude, longitude, rain_mm FROM cell_rain
        WHERE step_degrees = 0.25 AND rain_mm NOT NULL
    """
    assert sorted(db.execute(read).fetchall()) == [(21, 68, 0.1), (21.25, 68.5, 345.6)]
    db.execute(
        "INSERT INTO internal.withheld_cells VALUES (?, ?, 'window', [51], ?, NULL)",
        [LAST_DATE, Source.FINAL_GRID, batch_id],
    )
    assert db.execute(read).fetchall() == [(21, 68, 0.1)]
    field = f"SELECT count(*) FROM cell_rain WHERE step_degrees = 1 AND rain_date = '{LAST_DATE}'"
    assert db.execute(field).fetchall() == [(len(field_cells()),)]
