from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forecaster.geography.grids import COARSE, field_cells
from forecaster.home import Home
from forecaster.intake.withdrawing import find_import, withdraw
from forecaster.quality import settling
from forecaster.rain.sources import Source
from forecaster.store.batches import newest_batch
from forecaster.store.figures import read_figures
from forecaster.store.freshness import newest_by_source
from forecaster.store.gauges import read_gauge_days, read_gauge_history
from forecaster.store.history import read_history
from forecaster.store.warehouse import open_warehouse
from tests.offices import HEADER, load
from tests.weather import DISTRICTS, NOW, even_rain, store_rain

DAY = date(2017, 7, 24)
LOCATED = "Station,District,Lat,Lon,Date,Rain\n"


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


def gauges(district, *amounts, day=DAY):
    return "".join(f"G{n},{district},{day},{mm}\n" for n, mm in enumerate(amounts))


def figure(db, district, day=DAY):
    query = "SELECT rain_mm, source FROM district_rain WHERE district = ? AND rain_date = ?"
    return db.execute(query, [district, day]).fetchone()


def take_back(db, name):
    withdraw(db, find_import(db, name), now=NOW)


def test_enough_gauges_outrank_a_grid_and_too_few_do_not(db):
    store_rain(db, DAY, even_rain(5), source=Source.COARSE_GRID)
    rows = gauges("Kota", 10, 20) + gauges("Bundi", 10) + gauges("Jaisalmer", 10, 20)
    load(db, HEADER + rows + gauges("Barmer", 10, 20, 60))
    assert figure(db, "Kota") == (15, "gauges")
    assert figure(db, "Barmer") == (30, "gauges")
    assert figure(db, "Bundi") == figure(db, "Jaisalmer") == (5, "imd_grid_1deg")


def test_the_few_wet_gauges_of_a_mostly_blank_day_do_not_outrank_a_grid(db):
    store_rain(db, DAY, even_rain(5))
    load(db, HEADER + gauges("Kota", *[0] * 10, day=DAY - timedelta(20)))
    load(db, HEADER + gauges("Kota", 70, 71, *[""] * 8))
    assert figure(db, "Kota") == (5, "imd_grid_provisional")
    load(db, HEADER + gauges("Kota", 70, 71, 9, 0, 0))
    assert figure(db, "Kota") == (30, "gauges")


def test_one_gauge_stands_in_for_a_small_district_only(db):
    load(db, HEADER + gauges("Bundi", 10) + gauges("Jaisalmer", 10) + gauges("Sirohi", 770))
    assert figure(db, "Bundi") == (10, "gauges_few")
    assert figure(db, "Jaisalmer") is figure(db, "Sirohi") is None


def test_an_offices_district_table_ranks_between_the_fine_grids_and_the_coarse(db):
    store_rain(db, DAY, even_rain(5, 5), source=Source.COARSE_GRID)
    store_rain(db, DAY, even_rain(6), source=Source.PROVISIONAL_GRID)
    load(db, "Date,Kota,Bundi\n24/7/17,0,0\n25/7/17,7,7")
    assert figure(db, "Kota") == (6, "imd_grid_provisional")
    assert figure(db, "Kota", date(2017, 7, 25)) == (7, "office_district")


def test_a_flagged_reading_is_shown_but_not_averaged(db):
    summary = load(db, HEADER + gauges("Kota", 400, 0, 2))
    assert db.execute("SELECT rain_mm, quality FROM gauge_rain WHERE gauge = 'G0'").fetchall() == [
        (400, "spike")
    ]
    assert figure(db, "Kota") == (1, "gauges")
    assert "G0 (Kota) on 2017-07-24" in summary.findings[0]
    assert not summary.problems


def test_a_neighbours_late_report_clears_a_spike(db):
    load(db, HEADER + gauges("Sirohi", 770, 0, 2))
    load(db, f"{HEADER}Late,Sirohi,{DAY},228\n")
    assert figure(db, "Sirohi") == (250, "gauges")


def test_wet_hours_alone_make_no_district_figure(db):
    header = "Station,District,Time,Hourly Rainfall\n"
    load(db, header + "A,Kota,23-07-2017 22:00,30\nB,Kota,23-07-2017 22:00,9\n")
    load(db, header + "A,Kota,23-07-2017 22:00,30\nA,Kota,24-07-2017 02:00,4.5\n")
    days = read_gauge_days(db, DAY - timedelta(5), DAY + timedelta(5))
    assert days[["gauge", "rain_mm", "quality"]].to_numpy().tolist() == [
        ["A", 34.5, "incomplete"],
        ["B", 9, "incomplete"],
    ]
    assert figure(db, "Kota") is None


def test_a_whole_day_of_a_feed_with_dry_hours_counts_until_a_manual_reading_comes(db):
    hours = np.datetime64("2017-07-23T09:00") + np.arange(24) * 60
    rows = "".join(f"G{n},Kota,{hour},0.5\n" for n in (0, 1) for hour in hours)
    load(db, HEADER + rows)
    assert figure(db, "Kota") is None
    load(db, HEADER + rows + "G0,Kota,2017-07-24T09:00,0")
    assert figure(db, "Kota") == (12, "gauges")
    load(db, HEADER + gauges("Kota", 14))
    assert figure(db, "Kota") == (13, "gauges")


def test_a_correction_wins_and_the_past_can_be_read_back(db):
    load(db, HEADER + gauges("Kota", 400, 0, 2), "first.csv")
    then = newest_batch(db)
    load(db, HEADER + gauges("Kota", 4, "NA"), "second.csv")
    assert figure(db, "Kota") == (2, "gauges")
    assert db.execute("SELECT count(*) FROM gauge_readings").fetchone() == (4,)
    take_back(db, "first.csv")
    assert read_gauge_days(db, DAY, DAY)["rain_mm"].tolist() == [4]
    past = read_gauge_days(db, DAY, DAY, as_of=then)
    assert past[["rain_mm", "quality"]].to_numpy().tolist() == [
        [400, "spike"],
        [0, "ok"],
        [2, "ok"],
    ]
    assert np.nansum(read_figures(db, DISTRICTS, DAY, DAY, as_of=then).rain_mm) == 1


def test_importing_a_file_again_changes_nothing_until_it_is_withdrawn(db):
    text = HEADER + gauges("Kota", 1, 2, -3)
    load(db, text)
    batch = newest_batch(db)
    assert load(db, text, "copy.csv").unchanged == ["copy.csv"]
    assert newest_batch(db) == batch
    take_back(db, "gauges.csv")
    for view in ("gauge_rain", "district_rain", "rejected_rows"):
        assert db.execute(f"FROM {view}").fetchall() == []
    assert newest_by_source(db) == {}
    assert load(db, text).stored
    assert figure(db, "Kota") == (1.5, "gauges")


def test_a_grid_can_be_withdrawn(db):
    store_rain(db, DAY, even_rain(5), name="good.grd")
    store_rain(db, DAY, even_rain(50), name="wrong.grd")
    take_back(db, "wrong.grd")
    assert figure(db, "Kota") == (5, "imd_grid_provisional")
    assert set(read_history(db, DISTRICTS, DAY, DAY).field_mm[0]) == {5}


def test_known_gauges_need_no_district_or_coordinates_again(db):
    load(db, f"{LOCATED}Sangod,Kota,25.2,75.8,23/7/17,1\nItawa,Kota,25.3,75.9,23/7/17,1\n")
    summary = load(db, "Date,SANGOD,Itawa,Stranger\n24/7/17,10,20,30")
    assert figure(db, "Kota") == (15, "gauges")
    assert "--district" in summary.set_aside[0]
    (cell,) = np.flatnonzero(field_cells() == COARSE.cell_of(np.float64(25.2), np.float64(75.8)))
    history = read_gauge_history(db, DISTRICTS, DAY - timedelta(1), DAY)
    assert history.field_mm[:, cell].tolist() == [1, 15]
    assert [(place.name, place.latitude) for place in history.places] == [
        ("Itawa", 25.3),
        ("Sangod", 25.2),
    ]
    assert history.rain_mm.tolist() == [[1, 1], [20, 10]]


def test_correcting_coordinates_clears_a_misplaced_gauge(db):
    load(db, f"{LOCATED}Sangod,Kota,27.2,71.8,24/7/17,1\n")
    assert read_gauge_days(db, DAY, DAY)["quality"].tolist() == ["misplaced"]
    load(db, f"{LOCATED}Sangod,Kota,25.2,75.8,24/7/17,1\n")
    assert read_gauge_days(db, DAY, DAY)["quality"].tolist() == ["ok"]


def test_places_of_a_history_have_unique_names_and_a_position(db):
    load(db, HEADER + gauges("Kota", 1) + gauges("Bundi", 2))
    places = read_gauge_history(db, DISTRICTS, DAY, DAY).places
    assert [place.name for place in places] == ["G0 (Bundi)", "G0 (Kota)"]
    assert places[1].latitude == pytest.approx(25.1, abs=0.3)


def test_real_gauges_stay_out_of_a_simulated_home(db):
    store_rain(db, DAY, even_rain(5), source=Source.SIMULATED)
    assert "simulated" in load(db, HEADER + gauges("Kota", 1, 2)).refusals[0]


def random_file(seed, first_offset, days):
    random = np.random.default_rng(seed)
    return LOCATED + "".join(
        f"G{n},Kota,{25.1 + n / 20},75.8,{DAY + timedelta(offset)},{mm}\n"
        for offset in range(first_offset, first_offset + days)
        for n, mm in enumerate(random.choice([0, 15, 400, ""], 4, p=[0.2, 0.65, 0.05, 0.1]))
    )


def state(db, last_offset=99):
    last_date = DAY + timedelta(last_offset)
    return (
        read_gauge_days(db, DAY, last_date).to_csv(),
        read_figures(db, DISTRICTS, DAY, last_date).rain_mm.tobytes(),
        read_figures(db, DISTRICTS, DAY, last_date).rank.tobytes(),
        read_history(db, DISTRICTS, DAY, last_date).field_mm.tobytes(),
    )


def test_later_days_change_nothing_before_them(db):
    load(db, random_file(1, 0, 20))
    before = state(db, 19)
    load(db, random_file(2, 20, 20))
    assert state(db, 19) == before
    assert "stuck" in before[0]


def test_the_result_does_not_depend_on_how_the_days_arrive(db, tmp_path, monkeypatch):
    files = [random_file(seed, 10 * seed, 10) for seed in range(4)]
    for text in reversed(files):
        load(db, text)
    monkeypatch.setattr(settling, "STRETCH_DAYS", 13)
    with open_warehouse(Home(tmp_path / "other")) as other:
        load(other, "".join(files))
        assert state(other) == state(db)


@settings(max_examples=5)
@given(
    st.lists(st.tuples(st.integers(0, 15), st.integers(3, 12)), min_size=3, max_size=3), st.data()
)
def test_withdrawing_a_file_is_as_if_it_had_never_come(tmp_path_factory, spans, data):
    wrong = data.draw(st.integers(0, 2))
    with (
        open_warehouse(Home(tmp_path_factory.mktemp("with"))) as db,
        open_warehouse(Home(tmp_path_factory.mktemp("without"))) as clean,
    ):
        for seed, span in enumerate(spans):
            for each in [db] if seed == wrong else [db, clean]:
                load(each, random_file(seed, *span), f"{seed}.csv")
        take_back(db, f"{wrong}.csv")
        assert state(db) == state(clean)
