"""The stage in the warehouse: what is kept, what reaches the figures, and the operator's word."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from forecaster.cli import app
from forecaster.errors import ForecasterError
from forecaster.geography.grids import COARSE, FINE, field_cells
from forecaster.home import Home
from forecaster.intake.importing import import_files
from forecaster.intake.input_files import find_files
from forecaster.intake.recording import record_fetched_grid, record_grid
from forecaster.intake.simulator import simulate
from forecaster.quality.confirming import Choice, confirm, reject, undo
from forecaster.quality.notices import quality_notices
from forecaster.quality.settling import changing_readings
from forecaster.rain.days import DAY
from forecaster.rain.readings import RainGrid, kept_readings
from forecaster.rain.sources import Source
from forecaster.store.batches import newest_batch
from forecaster.store.doubts import unconfirmed_readings
from forecaster.store.figures import read_figures
from forecaster.store.freshness import days_held
from forecaster.store.history import read_history
from forecaster.store.warehouse import open_warehouse
from tests.guidance import even_run, store_runs
from tests.office import at
from tests.offices import HEADER, load
from tests.weather import ATLAS, DISTRICTS, NOW, store_rain

RAIN_DATE = date(2026, 7, 23)
TENFOLD = (
    f"{HEADER}Sangod,Kota,{RAIN_DATE},18\nItawa,Kota,{RAIN_DATE},231\nDigod,Kota,{RAIN_DATE},27\n"
)
THE_DAY = Choice(RAIN_DATE, RAIN_DATE)


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


def fine_grid(rain_mm, first_date=RAIN_DATE):
    dates = np.datetime64(first_date) + np.arange(len(rain_mm))
    return kept_readings(RainGrid(Source.PROVISIONAL_GRID, dates, FINE, rain_mm), DISTRICTS)


def store_fine(db, rain_mm, now=NOW):
    with changing_readings(db, now=now):
        record_grid(db, "file", "day.grd", fine_grid(rain_mm), digest="", now=now)


def drizzle_with(rain_mm, row=74, column=27):
    """By default at 25 N 73.25 E, in Pali and the Jawai catchment."""
    grid_mm = np.ones((1, *FINE.shape), np.float32)
    grid_mm[0, row, column] = rain_mm
    return grid_mm


def figure(db, name, area_set="districts-33", day=RAIN_DATE):
    query = "SELECT rain_mm FROM area_rain WHERE area_set = ? AND area = ? AND rain_date = ?"
    return (db.execute(query, [area_set, name, day]).fetchone() or [None])[0]


def most_shown(db):
    """The greatest amount in any figure, wettest cell or cell of the field."""
    figures = db.execute("SELECT max(greatest(rain_mm, wettest_cell_mm)) FROM area_rain").fetchone()
    return max(figures[0], np.nanmax(read_history(db, ATLAS, RAIN_DATE, RAIN_DATE).field_mm))


def test_an_unconfirmed_gauge_is_kept_shown_and_asked_about(db):
    (finding,) = load(db, TENFOLD).findings
    assert figure(db, "Kota") == 22.5
    assert db.execute("SELECT gauge, rain_mm, verdict FROM doubted_readings").fetchall() == [
        ("Itawa", 231, "unconfirmed")
    ]
    assert ("unconfirmed",) in db.execute("SELECT quality FROM gauge_rain").fetchall()
    assert f"forecaster confirm {RAIN_DATE} 'Itawa (Kota)' --source gauges" in finding
    (notice,) = quality_notices(db, RAIN_DATE)
    load(db, f"{HEADER}Ladpura,Kota,{RAIN_DATE},30\n")
    (later,) = quality_notices(db, RAIN_DATE)
    assert (later.identity, later.is_question) == (notice.identity, True)
    assert later.text != notice.text


def test_late_guidance_lifts_a_doubt_and_the_past_reads_as_it_stood(db):
    load(db, TENFOLD)
    then = newest_batch(db)
    with changing_readings(db, now=NOW):
        store_runs(db, even_run("ifs", datetime(2026, 7, 22, tzinfo=UTC), [80]))
    assert figure(db, "Kota") == 92
    assert unconfirmed_readings(db, RAIN_DATE, RAIN_DATE) == []
    (doubted,) = unconfirmed_readings(db, RAIN_DATE, RAIN_DATE, as_of=then)
    assert doubted.place == "Itawa (Kota)"
    assert np.nanmax(read_figures(db, DISTRICTS, RAIN_DATE, RAIN_DATE, as_of=then).rain_mm) == 22.5


def test_the_commands_confirm_reject_and_undo(home):
    def call(*words):
        result = CliRunner().invoke(app, ["--home", str(home.root), *words], catch_exceptions=False)
        with open_warehouse(home) as db:
            return result.output, figure(db, "Kota")

    with open_warehouse(home) as db:
        load(db, TENFOLD)
    output, kota_mm = call("confirm", str(RAIN_DATE), "Itawa (Kota)", "--source", "gauges")
    assert ("231 mm at Itawa (Kota)" in output, kota_mm) == (True, 92)
    assert call("confirm", str(RAIN_DATE), "--undo")[1] == 22.5
    assert call("reject", str(RAIN_DATE), "sangod")[1] == 27
    assert call("reject", str(RAIN_DATE), "Kota", "--undo")[1] == 22.5
    with pytest.raises(ForecasterError, match="No reading of Bundi on 2026-07-23 is in doubt"):
        call("confirm", str(RAIN_DATE), "Bundi")


def test_a_ruling_outlasts_new_evidence_and_lapses_with_a_correction(db):
    load(db, TENFOLD)
    reject(db, THE_DAY, now=NOW)
    load(db, f"{HEADER}Ladpura,Kota,{RAIN_DATE},105\n")
    assert (figure(db, "Kota"), quality_notices(db, RAIN_DATE)) == (50, [])
    load(db, f"{HEADER}Itawa,Kota,{RAIN_DATE},30\n")
    assert figure(db, "Kota") == 45


def test_a_false_cell_reaches_no_area_no_wettest_cell_and_no_model_until_confirmed(db):
    store_fine(db, drizzle_with(400))
    assert (most_shown(db), figure(db, "Pali"), figure(db, "Kota")) == (1, None, 1)
    assert len(quality_notices(db, RAIN_DATE)) == 1
    confirm(db, Choice(RAIN_DATE, RAIN_DATE, "Pali"), now=NOW)
    assert most_shown(db) == 400
    assert figure(db, "Jawai", "catchments") > 200
    undo(db, THE_DAY, was_confirmed=True, now=NOW)
    assert most_shown(db) == 1


def test_a_false_cell_in_a_catchment_beyond_the_state_is_doubted_and_can_be_ruled_on(db):
    store_fine(db, drizzle_with(400, row=68, column=36))
    (doubted,) = unconfirmed_readings(db, RAIN_DATE, RAIN_DATE)
    assert (doubted.district, doubted.rain_mm, most_shown(db)) == (None, 400, 1)
    confirm(db, Choice(RAIN_DATE, RAIN_DATE, doubted.place), now=NOW)
    assert most_shown(db) == 400
    reject_again = Choice(RAIN_DATE, RAIN_DATE, source=Source.PROVISIONAL_GRID)
    undo(db, reject_again, was_confirmed=True, now=NOW)
    reject(db, reject_again, now=NOW)
    assert (most_shown(db), quality_notices(db, RAIN_DATE)) == (1, [])


def test_a_false_district_in_a_table_reaches_no_other_area(db):
    rows = [f"{name},{RAIN_DATE},{450 * (name == 'Barmer')}" for name in DISTRICTS.names]
    load(db, "\n".join(["District,Date,Rainfall (mm)", *rows]))
    assert (most_shown(db), figure(db, "Balotra", "districts-41")) == (0, None)


@pytest.mark.parametrize(
    ("district", "false_mm"), [("Beawar", 450), ("Balotra", 200), ("Barmer", 450)]
)
def test_a_table_by_the_new_map_is_judged_on_that_map_too(db, district, false_mm):
    names = ATLAS.of_set("districts-41").names
    rows = [f"{name},{RAIN_DATE},{false_mm * (name == district)}" for name in names]
    load(db, "\n".join(["District,Date,Rainfall (mm)", *rows]))
    assert most_shown(db) == 0
    confirm(db, Choice(RAIN_DATE, RAIN_DATE, district), now=NOW)
    assert figure(db, district, "districts-41") == false_mm


def gauges_in(district, **rain_mm):
    return "".join(f"{name},{district},{RAIN_DATE},{mm}\n" for name, mm in rain_mm.items())


@pytest.mark.parametrize(("district", "barmer_mm"), [("Balotra", None), ("Barmer", 90)])
def test_gauges_in_a_new_district_say_nothing_of_what_is_left_of_the_old(db, district, barmer_mm):
    load(db, HEADER + gauges_in(district, Siwana=80, Pachpadra=90, Baytu=100))
    assert (figure(db, "Barmer"), figure(db, "Balotra", "districts-41")) == (90, 90)
    assert figure(db, "Barmer", "districts-41") == barmer_mm


@pytest.mark.parametrize("place", ["Siwana (Balotra)", "Balotra"])
def test_a_gauge_is_asked_about_and_ruled_on_under_the_district_that_its_file_gave(db, place):
    (finding,) = load(db, HEADER + gauges_in("Balotra", Siwana=410, Pachpadra=9, Baytu=7)).findings
    assert "410 mm at Siwana (Balotra)" in finding
    choice = Choice(RAIN_DATE, RAIN_DATE, place)
    for readings in (
        confirm(db, choice, now=NOW),
        reject(db, choice, now=NOW),
        undo(db, choice, was_confirmed=False, now=NOW),
    ):
        assert "Siwana (Balotra)" in [each.place for each in readings]


def test_a_day_that_comes_again_falsely_stands_as_it_was_and_is_asked_for_again(db):
    store_fine(db, drizzle_with(50))
    for hours, filler_mm in ((1, 999), (2, 0)):
        store_fine(db, np.full((1, *FINE.shape), filler_mm, "f4"), NOW + timedelta(hours=hours))
        assert (most_shown(db), figure(db, "Kota")) == (50, 1)
    assert not days_held(db, [Source.PROVISIONAL_GRID], RAIN_DATE, RAIN_DATE)
    kept = db.execute("SELECT rain_mm FROM district_readings WHERE district = 'Kota' ORDER BY 1")
    assert kept.fetchall() == [(1,), (999,), (None,)]


def test_the_order_of_arrival_makes_no_difference(tmp_path):
    table = "District,Date,Daily Actual,Daily Normal,Daily Category\n" + "".join(
        f"{name},{RAIN_DATE},1,5,LD\n" for name in DISTRICTS.names
    )
    arrivals = [
        lambda db: load(db, TENFOLD),
        lambda db: load(db, table, "table.csv"),
        lambda db: store_fine(db, drizzle_with(400)),
    ]
    states = []
    for number, order in enumerate((arrivals, arrivals[::-1])):
        with open_warehouse(Home(tmp_path / str(number))) as db:
            for arrive in order:
                arrive(db)
            views = "area_rain", "doubted_readings"
            states.append([db.execute(f"FROM {view} ORDER BY ALL").fetchall() for view in views])
            assert most_shown(db) == 1
    assert states[0] == states[1]


def test_a_rain_day_that_has_not_ended_is_not_stored(db):
    early, rain_mm = at(RAIN_DATE, "08:29"), np.ones((2, *FINE.shape), np.float32)
    with changing_readings(db, now=early):
        assert not record_fetched_grid(db, fine_grid(rain_mm[:1]), now=early)
        with pytest.raises(ForecasterError, match="does not end until 08:30"):
            record_grid(db, "file", "day.grd", fine_grid(rain_mm[:1]), digest="", now=early)
        record_grid(db, "file", "two.nc", fine_grid(rain_mm, RAIN_DATE - DAY), digest="", now=early)
    assert (figure(db, "Kota", day=RAIN_DATE - DAY), figure(db, "Kota")) == (1, None)
    assert record_fetched_grid(db, fine_grid(rain_mm[:1]), now=at(RAIN_DATE, "08:30"))


def test_telemetry_that_repeats_by_the_hour_is_stuck(db):
    hours = np.datetime64("2026-07-22T09:00") + np.arange(24) * 60
    rows = [f"G{n},Kota,{hour},{5.5 * (n == 0)}\n" for n in range(3) for hour in hours]
    load(db, "Station,District,Time,Hourly Rainfall\n" + "".join(rows))
    assert db.execute("SELECT quality FROM gauge_rain WHERE gauge = 'G0'").fetchall() == [
        ("stuck",)
    ]
    assert figure(db, "Kota") == 0


class TestWholeYears:
    YEAR = simulate(date(2020, 1, 1), date(2020, 12, 31))

    def test_a_corrupt_year_is_set_aside_though_it_comes_in_pieces(self, db):
        rain_mm = np.roll(self.YEAR * 1.5, 95, axis=0)
        for start, stop in ((0, 290), (290, 366)):
            assert start == 0 or figure(db, "Kota", day=date(2020, 3, 1)) is not None
            store_rain(db, date(2020, 1, 1) + start * DAY, rain_mm[start:stop])
        assert db.execute("SELECT count(rain_mm) FROM area_rain").fetchone() == (0,)
        assert db.execute("SELECT rule FROM quality_findings").fetchall() == [("implausible year",)]
        assert len(quality_notices(db, date.min)) == 1

    def test_two_false_days_do_not_condemn_it_and_a_dead_cell_costs_only_itself(self, db):
        rain_mm = self.YEAR.copy()
        rain_mm[[40, 320]] += 999
        rain_mm[:, 19, 9] = 0
        store_rain(db, date(2020, 1, 1), rain_mm)
        ((detail,),) = db.execute("SELECT detail FROM quality_findings").fetchall()
        assert detail.endswith("25.5 N 75.5 E")
        field_mm = read_history(db, DISTRICTS, date(2020, 1, 1), date(2020, 12, 31)).field_mm
        assert field_cells()[np.isnan(field_mm).all(axis=0)].tolist() == [19 * 35 + 9]
        assert np.flatnonzero(np.isnan(field_mm).all(axis=1)).tolist() == [40, 320]


def test_the_real_floods_pass_and_the_real_faults_do_not(db, real_data):
    years = (2002, 2006, 2009, 2010, 2017)
    paths = [real_data / "imd_1deg" / f"RFone_imd_rf_1x1_{year}.nc" for year in years]
    import_files(db, find_files(paths), now=NOW)
    assert db.execute("""
        SELECT year(rain_date), count(DISTINCT rain_date) FROM doubted_readings
        GROUP BY 1 ORDER BY 1
    """).fetchall() == [(2002, 1), (2010, 365)]
    assert figure(db, "Ajmer", day=date(2002, 6, 10)) is None
    assert figure(db, "Sirohi", day=date(2017, 7, 24)) == pytest.approx(205, abs=1)
    dead = np.isin(field_cells(), COARSE.cell_of(np.array([27.5, 28.5]), np.array([69.5, 74.5])))
    history = read_history(db, DISTRICTS, date(2009, 1, 1), date(2009, 12, 31))
    assert np.isnan(history.field_mm[:, dead]).all()
    others = "".join(f"{name},Sirohi,2017-07-24,20\n" for name in "AB")
    load(db, f"{HEADER}Mount Abu,Sirohi,2017-07-24,770\n{others}")
    assert figure(db, "Sirohi", day=date(2017, 7, 24)) == 270
