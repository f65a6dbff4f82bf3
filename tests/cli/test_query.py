import csv
import json
import signal
import time
from datetime import date, datetime

import duckdb
import openpyxl
import pandas as pd
import pytest
import shapely

from forecaster.geography.areas import SHIPPED_SETS
from forecaster.geography.land import square_degree_km2
from forecaster.home import Home
from forecaster.intake.importing import import_files
from forecaster.intake.input_files import find_files
from forecaster.rain.days import DAY
from forecaster.store.queries import ask, named_queries
from forecaster.store.warehouse import open_snapshot, open_warehouse
from tests.office import TODAY, Office, at
from tests.weather import NOW, even_rain, store_rain

# Kota has these on the seven days to yesterday; the fifth is missing.
WEEK_MM = (0.2, 65, 3, 0.2, float("nan"), 1, 0.2)
GAUGES = """station,district,date,rain_mm,latitude,longitude
=Sangod,Kota,2026-07-25,10,,
=Sangod,Kota,2026-07-26,70,,
=Sangod,Kota,2026-07-27,5,,
=Sangod,Kota,2026-07-28,1,,
Pachpadra,Barmer,2026-07-26,60,25.92,72.26
Chohtan,Barmer,2026-07-26,50,25.48,71.07
Bhilwara,Bhilwara,2026-07-26,55,25.35,74.63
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
        "sql", "SELECT min(gauge), -1.5 AS x, NULL FROM gauge_rain", "--format", "csv"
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
    assert has(told, issue_date="2026-07-25", kind="issued", observed_mm=65)
    scored = answer(office, "heavy-hits-and-misses")
    (issued,) = (row for row in scored if has(row, kind="issued", lead_days=1))
    assert has(issued, district_days=1, caught=0, missed=1, false_signals=0)
    (persistence,) = (
        row
        for row in answer(office, "rolling-errors")
        if has(row, kind="issued", lead_days=1, model="persistence")
    )
    assert has(persistence, n=1, rmse_mm=64.8, mae_mm=64.8)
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
    assert skill == pytest.approx(1 - (65 - ours) ** 2 / (65 - usual) ** 2, abs=0.001)
    chances = [row["p_heavy"] for row in answer(office, "heavy-rain-now", district=None)]
    assert (len(chances), chances) == (33, sorted(chances, reverse=True))


def test_seasons_and_dry_spells_count_missing_days_apart(office):
    assert has(answer(office, "season-to-date")[0], year=2026, days_read=6, rain_mm=69.6)
    assert has(
        answer(office, "dry-spells")[0], last_rainy_date="2026-07-27", days_since=4, days_not_read=1
    )


def test_gauge_questions(office):
    (spell,) = answer(office, "wettest-gauge-spells")
    assert has(spell, first_date="2026-07-25", rain_mm=85)
    assert has(answer(office, "silent-gauges")[0], last_reading_date="2026-07-28", days_silent=3)


def rows_of(office, *arguments):
    return json.loads(office.call("sql", *arguments, "--format", "json"))


@pytest.mark.parametrize(
    ("arguments", "area_set", "area"),
    [
        (["--district", "balotara"], "districts-41", "Balotra"),
        (["--area", "Jodhpur division"], "divisions", "Jodhpur"),
        (["--area", "Bisalpur"], "catchments", "Bisalpur"),
        (["--area", "Barmer"], "districts-33", "Barmer"),
        (["--area", "Barmer", "--set", "districts-41"], "districts-41", "Barmer"),
    ],
)
def test_a_named_query_takes_any_area(office, arguments, area_set, area):
    (told,) = rows_of(office, "told-and-fell", "--date", "2026-07-26", *arguments)
    (stored,) = office.rows(f"""
        SELECT area, forecast_mm, p_heavy, p_local_heavy FROM area_forecasts
        WHERE is_official AND target_date = '2026-07-26' AND (area_set, area) = {area_set, area}
    """)
    assert (told["district"], told["forecast_mm"], told["p_heavy"], told["p_local_heavy"]) == stored


@pytest.mark.parametrize("name", named_queries())
def test_each_named_query_answers_for_a_catchment(office, name):
    assert answer(office, name, district="Bisalpur", area_set="catchments")


def test_the_desks_map_says_what_a_district_is(office):
    office.configure('[report]\nmap = "districts-41"\n')
    try:
        assert len(rows_of(office, "heavy-rain-now")) == 41
        gauges = rows_of(office, "silent-gauges", "--district", "Barmer")
    finally:
        office.configure()
    assert [row["gauge"] for row in gauges] == ["Chohtan"]
    assert "Sets: " in office.call("sql", "dry-spells", "--set", "blocks", status=2)
    assert "did you mean 'Kota'" in office.call("sql", "dry-spells", "--area", "Kotta", status=2)


@pytest.mark.parametrize(
    ("area_set", "area", "gauges"),
    [
        ("districts-33", "Barmer", {"Chohtan", "Pachpadra"}),
        ("districts-41", "Balotra", {"Pachpadra"}),
        ("divisions", "Kota", {"=Sangod"}),
        ("divisions", "Jodhpur", {"Chohtan", "Pachpadra"}),
        ("catchments", "Bisalpur", {"Bhilwara"}),
    ],
)
def test_a_gauge_belongs_by_its_district_or_its_position(office, area_set, area, gauges):
    silent = answer(office, "silent-gauges", district=area, area_set=area_set)
    assert {row["gauge"] for row in silent} == gauges


def test_hits_and_misses_judge_the_headline(office):
    with open_snapshot(office.home) as db:
        db.execute("""
            CREATE TEMP TABLE told AS
            SELECT 'issued' AS kind, 1 AS lead_days, 1 AS delay_days, true AS is_official,
                true AS is_latest, current_date AS target_date, 0.06 AS p_heavy, *
            FROM (VALUES
                ('light', 'heavy', 70), ('light', 'very heavy', 3), ('light', 'moderate', 70),
                ('light', 'light', 70), ('heavy', NULL, 70)
            ) AS told (intensity, headline_class, observed_mm)
        """)
        query = named_queries()["heavy-hits-and-misses"]
        scores = db.sql(query.replace("internal.asked_forecasts()", "told"))
        counts = scores.select("caught, missed, false_signals, caught_at_risk").fetchall()
    assert counts == [(2, 2, 1, 3)]


def test_other_areas_have_rolling_accuracy_in_a_view_of_their_own(office):
    assert office.rows("SELECT count(DISTINCT district) FROM rolling_accuracy") == [(33,)]
    assert office.rows("""
        SELECT window_days, n, round(rmse_mm, 1), round(bias_mm, 1) FROM area_rolling_accuracy
        WHERE area = 'Jawai' AND model = 'persistence' AND kind = 'issued' AND lead_days = 1
            AND target_date = '2026-07-26' ORDER BY 1
    """) == [(days, 1, 64.8, -64.8) for days in (7, 30, 90)]


def test_csv_keeps_awkward_text_whole_and_inert_in_headings_too(office):
    query = """SELECT 'a,"b"' || chr(10) AS "=1+1", '@x'::ENUM('@x') AS kind, -2 AS "x,y" """
    shown = office.call("sql", query, "--format", "csv")
    assert list(csv.reader(shown.splitlines(keepends=True))) == [
        ["'=1+1", "kind", "x,y"],
        ['a,"b"\n', "'@x", "-2"],
    ]


def test_a_workbook_keeps_text_as_text_and_dates_as_dates(office, tmp_path):
    texts = ["=1+1", "{=A1}", "007", "https://example.org", "कोटा", "<r>&</r>"]
    query = f"""
        SELECT unnest({texts}) AS "=name", DATE '2026-07-26' AS day, 0.1::FLOAT AS mm,
            'nan'::DOUBLE AS missing
    """
    office.call("sql", query, "--output", tmp_path / "rain.xlsx")
    heading, *rows = openpyxl.load_workbook(tmp_path / "rain.xlsx").active.rows
    assert [row[0].value for row in (heading, *rows)] == ["=name", *texts]
    assert {row[0].data_type for row in (heading, *rows)} == {"s"}
    assert [cell.value for cell in rows[0][1:]] == [datetime(2026, 7, 26), 0.1, None]  # noqa: DTZ001


def test_more_rows_than_a_sheet_holds_are_refused(office, tmp_path):
    said = office.call("sql", "FROM range(10e9::BIGINT)", "--output", tmp_path / "x.xlsx", status=1)
    assert "1,048,575 rows" in said
    assert not list(tmp_path.iterdir())


def layer_of(office, folder, *arguments):
    office.call("sql", *arguments, "--output", folder / "map.geojson")
    return json.loads((folder / "map.geojson").read_bytes())


def km2_of(feature):
    polygon = shapely.geometry.shape(feature["geometry"])
    assert polygon.is_valid
    return polygon.area * square_degree_km2(polygon.centroid.y)


def test_a_map_layer_has_every_areas_shape_and_its_credit(office, tmp_path):
    layer = layer_of(office, tmp_path, "FROM areas")
    assert {each["properties"]["area_set"] for each in layer["features"]} == set(SHIPPED_SETS)
    for feature in layer["features"]:
        # To a tenth, or three tiles.
        expected = pytest.approx(feature["properties"]["area_km2"], rel=0.1, abs=130)
        assert km2_of(feature) == expected
    assert "OpenStreetMap contributors, ODbL" in layer["attribution"]
    assert "attribution" not in layer_of(office, tmp_path, "dry-spells")


@pytest.mark.parametrize(
    "arguments",
    [
        ["SELECT area, area_km2 FROM areas WHERE area_set = 'divisions' AND area = 'Kota'"],
        ["SELECT area, area_km2 FROM areas WHERE area_set LIKE 'div%'"],
        ["SELECT 'Barmer' AS area, 18000 AS area_km2", "--set", "districts-41"],
        ["FROM districts WHERE district = 'Barmer'"],
    ],
)
def test_a_bare_name_gets_the_shape_of_the_set_that_is_meant(office, tmp_path, arguments):
    for feature in layer_of(office, tmp_path, *arguments)["features"]:
        assert km2_of(feature) == pytest.approx(feature["properties"]["area_km2"], rel=0.1)


def test_a_map_layer_needs_areas(office, tmp_path):
    path = tmp_path / "map.geojson"
    assert "area or district" in office.call("sql", "SELECT 1", "--output", path, status=2)
    assert "no outline: 'Total'" in office.call("sql", "SELECT 'Total' AS area", "--output", path)


def test_ctrl_c_ends_a_query_quietly_and_leaves_no_file(office, tmp_path):
    query = "SELECT sum(hash(range)) FROM range(10e12::BIGINT)"
    with office.start("sql", query, "--output", tmp_path / "x.csv") as process:
        # The file is opened just before the query starts.
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        try:
            output, _ = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, output.strip(), list(tmp_path.iterdir())) == (130, "", [])
