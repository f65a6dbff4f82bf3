import csv
import json
from datetime import date

import duckdb
import pandas as pd
import pytest

from forecaster.home import Home
from forecaster.intake.importing import import_files
from forecaster.intake.input_files import find_files
from forecaster.rain.days import DAY
from forecaster.store.queries import ask, named_queries
from forecaster.store.warehouse import open_warehouse
from tests.office import TODAY, Office, at
from tests.weather import NOW, even_rain, store_rain

# Kota has these on the seven days to yesterday; the fifth is missing.
WEEK_MM = (0, 80, 3, 0, float("nan"), 1, 0)
GAUGES = """station,district,date,rain_mm
=Sangod,Kota,2026-07-25,10
=Sangod,Kota,2026-07-26,70
=Sangod,Kota,2026-07-27,5
=Sangod,Kota,2026-07-28,1
"""


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    office = Office(Home(tmp_path_factory.mktemp("home")))
    (office.home.root / "gauges.csv").write_text(GAUGES)
    with open_warehouse(office.home) as db:
        store_rain(db, TODAY - 7 * DAY, even_rain(*WEEK_MM))
        import_files(db, find_files([office.home.root / "gauges.csv"]), now=NOW)
    office.run(at(TODAY - 7 * DAY))
    office.run()
    return office


def answer(office, name, **variables):
    with ask(office.home, name, {"district": "Kota"} | variables) as found:
        return [json.loads(row) for row in found.json_rows()]


def has(row, **expected):
    return {name: row[name] for name in expected} == expected


def test_json_has_every_row_and_no_nan(office):
    rows = json.loads(
        office.call("sql", "SELECT *, 'nan'::DOUBLE AS x FROM range(25000)", "--format", "json")
    )
    assert (len(rows), rows[-1]) == (25_000, {"range": 24_999, "x": None})
    assert json.loads(office.call("sql", "SELECT 1 WHERE false", "--format", "json")) == []


def test_a_table_shows_text_as_it_is_and_missing_as_null(office):
    shown = office.call("sql", "SELECT '007' AS code, NULL AS rain_mm, DATE '2026-07-01' AS day")
    assert shown.splitlines()[-1].split() == ["007", "NULL", "2026-07-01"]


def test_a_name_from_a_file_stays_text_in_a_spreadsheet(office):
    shown = office.call(
        "sql", "SELECT DISTINCT gauge, -1.5 AS x, NULL FROM gauge_rain", "--format", "csv"
    )
    assert list(csv.reader(shown.splitlines()))[1] == ["'=Sangod", "-1.5", ""]


def test_exports_go_by_file_name(office, tmp_path):
    for name in ("it's.parquet", "rain.csv"):
        office.call("sql", "FROM district_rain", "--output", name, cwd=tmp_path)
    assert len(duckdb.read_parquet(str(tmp_path / "it's.parquet"))) == 7 * 33
    assert pd.read_csv(tmp_path / "rain.csv")["rain_mm"].isna().sum() == 33
    office.call("sql", "SELECT error('no')", "--output", "rain.csv", cwd=tmp_path, status=1)
    assert len(pd.read_csv(tmp_path / "rain.csv")) == 7 * 33


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM district_rian",
        "SELEKT 1",
        "DELETE FROM internal.forecasts",
        "SELECT 1; DROP VIEW district_rain",
        "COPY districts TO 'out.csv'",
        "FROM read_text('forecaster.toml')",
    ],
)
def test_a_mistake_or_a_change_gets_one_line_that_lists_the_views(office, query):
    before = office.home.snapshot.read_bytes()
    (line,) = office.call("sql", query, status=1, cwd=office.home.root).splitlines()
    assert "district_rain, " in line
    assert office.home.snapshot.read_bytes() == before
    assert not (office.home.root / "out.csv").exists()


def test_a_near_name_is_suggested_and_a_filter_is_never_ignored(office):
    assert "did you mean 'dry-spells'" in office.call("sql", "dry-spell", status=2)
    assert "WHERE" in office.call("sql", "FROM districts", "--district", "Kota", status=2)


def test_it_describes_itself(office):
    listing = office.call("sql")
    assert len(named_queries()) == 10
    assert all(name in listing for name in ("gauge_rain", *named_queries()))
    assert "end at 08:30" in office.call("sql", "--describe", "district_rain")


@pytest.mark.parametrize("name", named_queries())
def test_each_named_query_answers_for_the_whole_state(office, name):
    assert answer(office, name, district=None)


def test_what_was_told_and_what_was_missed(office):
    (told,) = answer(office, "told-and-fell", date=date(2026, 7, 26))
    assert has(told, issue_date="2026-07-25", kind="issued", observed_mm=80)
    scored = answer(office, "heavy-hits-and-misses")
    (issued,) = (row for row in scored if has(row, kind="issued", lead_days=1))
    assert has(issued, district_days=1, caught=0, missed=1, false_signals=0)
    (persistence,) = (
        row
        for row in answer(office, "rolling-errors")
        if has(row, kind="issued", lead_days=1, model="persistence")
    )
    assert has(persistence, n=1, rmse_mm=80, mae_mm=80)
    (said,) = (row for row in answer(office, "reliability") if row["kind"] == "issued")
    assert has(said, n=1, rained_percent=100)


def test_skill_and_chances_follow_the_stored_forecasts(office):
    ours, usual = (
        office.rows(f"""
            SELECT forecast_mm FROM forecast_history
            WHERE district = 'Kota' AND target_date = '2026-07-26' AND {which}
        """)[0][0]
        for which in ("is_official", "model = 'climatology'")
    )
    (skill,) = (row["skill"] for row in answer(office, "monsoon-skill") if row["kind"] == "issued")
    assert skill == pytest.approx(1 - (80 - ours) ** 2 / (80 - usual) ** 2, abs=0.001)
    chances = [row["p_heavy"] for row in answer(office, "heavy-rain-now", district=None)]
    assert (len(chances), chances) == (33, sorted(chances, reverse=True))


def test_seasons_and_dry_spells_count_missing_days_apart(office):
    assert has(answer(office, "season-to-date")[0], year=2026, days_read=6, rain_mm=84)
    assert has(
        answer(office, "dry-spells")[0], last_rainy_date="2026-07-27", days_since=4, days_not_read=1
    )


def test_gauge_questions(office):
    (spell,) = answer(office, "wettest-gauge-spells")
    assert has(spell, first_date="2026-07-25", rain_mm=85)
    assert has(answer(office, "silent-gauges")[0], last_reading_date="2026-07-28", days_silent=3)
