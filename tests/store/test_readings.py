from datetime import date

import numpy as np
import pandas as pd
import pytest

from forecaster.errors import ForecasterError
from forecaster.geography.grids import FINE
from forecaster.intake.recording import record_fetched_table, record_grid
from forecaster.quality.settling import changing_readings
from forecaster.rain.days import DAY
from forecaster.rain.readings import RainGrid, kept_readings
from forecaster.rain.sources import Source
from forecaster.store.batches import newest_batch
from forecaster.store.figures import read_figures
from forecaster.store.history import read_history
from forecaster.store.warehouse import open_warehouse
from tests.weather import ATLAS, DISTRICTS, NOW, even_rain, store_rain

DAY_ONE = date(2026, 7, 1)
GRIDS = [Source.FINAL_GRID, Source.PROVISIONAL_GRID, Source.COARSE_GRID]


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


def kota(db, columns="rain_mm, source"):
    return db.execute(f"SELECT {columns} FROM district_rain WHERE district = 'Kota'").fetchall()


def store_table(db, rain_mm, normal_mm, districts=("Kota",)):
    row = {"rain_date": pd.Timestamp(DAY_ONE), "rain_mm": rain_mm, "normal_mm": normal_mm}
    with changing_readings(db, now=NOW):
        return len(
            record_fetched_table(
                db, pd.DataFrame({"area_set": "districts-33", "district": districts} | row), now=NOW
            )
        )


def test_a_correction_wins_and_the_old_value_is_kept(db):
    store_rain(db, DAY_ONE, even_rain(4))
    before = newest_batch(db)
    store_rain(db, DAY_ONE, even_rain(7))
    assert kota(db) == [(7, Source.PROVISIONAL_GRID)]
    kept = db.execute("SELECT rain_mm FROM district_readings WHERE district = 'Kota' ORDER BY 1")
    assert kept.fetchall() == [(4,), (7,)]
    assert set(read_figures(db, ATLAS.distinct, DAY_ONE, DAY_ONE, as_of=before).rain_mm[0]) == {4}


def test_the_newest_reading_of_the_best_source_stands(db):
    """Each day gets a random series of deliveries of its own."""
    random, first_date, days = np.random.default_rng(0), date(2026, 1, 1), 60
    newest_mm = {source: np.full(days, np.nan) for source in GRIDS}
    for number, first in enumerate(random.permutation(9) * 6):
        source, sent_mm = GRIDS[number % 3], random.choice([np.nan, 1, 3, 9], days)[first:][:36]
        store_rain(db, first_date + int(first) * DAY, even_rain(*sent_mm), source=source)
        newest_mm[source][first:][:36] = sent_mm
    figures = kota(db, "rain_date, rain_mm, source")
    history = read_history(db, DISTRICTS, first_date, first_date + (days - 1) * DAY)
    assert len(figures) == days
    for day, (_, rain_mm, source) in enumerate(sorted(figures)):
        usable = [each for each in GRIDS if not np.isnan(newest_mm[each][day])]
        assert rain_mm == (newest_mm[usable[0]][day] if usable else None)
        assert not usable or source == usable[0]
        np.testing.assert_array_equal(history.field_mm[day], np.nan if rain_mm is None else rain_mm)
        assert history.is_coarse[day].all() == (usable == [Source.COARSE_GRID])
    assert {source for *_, source in figures} == set(GRIDS)


def test_imds_normal_is_used_even_when_its_reading_is_missing(db):
    store_rain(db, DAY_ONE, even_rain(4))
    store_table(db, np.nan, 12.3)
    assert kota(db, "rain_mm, normal_mm") == [(4, 12.3)]


def test_a_repeated_table_stores_only_what_changed(db):
    assert [store_table(db, rain_mm, 5.0) for rain_mm in (1.0, 1.0, 2.0, 1.0)] == [1, 0, 1, 1]
    assert kota(db) == [(1, Source.DISTRICT_TABLE)]


def test_district_figures_stand_in_for_the_field_where_no_grid_does(db):
    store_table(db, 6.0, 1.0, districts=["Jaisalmer", "Barmer"])
    field_mm = read_history(db, DISTRICTS, DAY_ONE, DAY_ONE).field_mm
    assert 2 <= np.isfinite(field_mm).sum() <= 8
    np.testing.assert_allclose(field_mm[np.isfinite(field_mm)], 6, rtol=1e-5)


def area(db, area_set, name, columns="rain_mm, source"):
    query = f"SELECT {columns} FROM area_rain WHERE area_set = ? AND area = ?"
    return db.execute(query, [area_set, name]).fetchone()


def test_each_area_takes_the_best_source_that_covers_it(db):
    store_rain(db, DAY_ONE, even_rain(4))
    store_table(db, 9.0, 1.0, districts=DISTRICTS.names)
    assert area(db, "districts-41", "Kota") == (9, Source.DISTRICT_TABLE)
    assert area(db, "divisions", "Kota") == (9, Source.DISTRICT_TABLE)
    assert area(db, "districts-41", "Balotra") == (4, Source.PROVISIONAL_GRID)
    assert area(db, "catchments", "Bisalpur") == (4, Source.PROVISIONAL_GRID)


def test_without_a_grid_only_areas_that_the_districts_cover_get_a_figure(db):
    store_table(db, 9.0, 1.0, districts=DISTRICTS.names)
    assert area(db, "districts-41", "Balotra") == (9, Source.DISTRICT_FIGURES)
    assert area(db, "catchments", "Kota Barrage") is None


def test_one_district_does_not_speak_for_its_division(db):
    store_table(db, 90.0, 1.0)
    assert area(db, "divisions", "Kota") is None


def test_a_small_area_is_read_off_the_cells_as_they_came(db):
    rain_mm = np.zeros((1, *FINE.shape), np.float32)
    rain_mm[0, 74, 27] = 100  # 25 N, 73.25 E
    grid = RainGrid(Source.PROVISIONAL_GRID, np.array([DAY_ONE], "M8[D]"), FINE, rain_mm)
    with changing_readings(db, now=NOW):
        record_grid(db, "file", "day.grd", kept_readings(grid, DISTRICTS), digest="", now=NOW)
    mean_mm, wettest_mm = area(db, "catchments", "Jawai", "rain_mm, wettest_cell_mm")
    assert (50 < mean_mm < 90, wettest_mm) == (True, 100)
    assert area(db, "districts-33", "Kota", "rain_mm, wettest_cell_mm") == (0, 0)


def test_simulated_and_real_readings_are_never_mixed(db):
    store_rain(db, DAY_ONE, even_rain(4))
    with pytest.raises(ForecasterError, match="holds simulated readings"):
        store_rain(db, DAY_ONE, even_rain(9), source=Source.SIMULATED)
    assert kota(db) == [(4, Source.PROVISIONAL_GRID)]
