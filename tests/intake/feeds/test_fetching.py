"""The live connectors, against a loopback server that follows IMD's contract and its faults."""

import time
from datetime import date

import numpy as np
import pytest

from forecaster.daily import feed_health
from forecaster.geography.grids import FINE
from forecaster.intake.feeds import fetch_plan, fetching, imd_grid
from forecaster.intake.withdrawing import withdraw
from forecaster.quality.notices import quality_notices
from forecaster.rain.days import DAY, date_range
from forecaster.store.history import read_history
from forecaster.store.imports import stored_files
from forecaster.store.warehouse import open_snapshot, open_warehouse
from tests.office import TODAY, Office
from tests.servers import district_table, free_port, hang_up, in_turn, status, trickle
from tests.weather import DISTRICTS, NOW, grid_bytes

pytestmark = pytest.mark.usefixtures("no_waits_between_retries")

YESTERDAY = TODAY - DAY
KOTA = "SELECT rain_date, rain_mm, source FROM district_rain WHERE district = 'Kota' ORDER BY 1"


@pytest.fixture
def office(home, imd):
    office = Office(home)
    office.configure(sources=imd.settings())
    return office


def rain(rain_mm, days=1):
    """The same over the state. The far south always has rain, as it does in a real monsoon."""
    grid_mm = np.full((days, *FINE.shape), float(rain_mm))
    grid_mm[:, :20] += 1
    return grid_bytes(grid_mm)


def table(rain_mm, day=YESTERDAY):
    category = "N" if rain_mm else "NR"
    return district_table(
        ("RAJASTHAN", name, day, rain_mm, 5, category) for name in DISTRICTS.names
    )


def fetch(office, first_date=YESTERDAY, last_date=YESTERDAY):
    sources = office.config.sources
    return fetching.fetch_range(
        office.home, sources, first_date, last_date, now=NOW, progress=lambda days, _: days
    )


def notices(office):
    with open_snapshot(office.home) as db:
        return feed_health.feed_notices(db, office.config, today=TODAY)


def test_days_come_newest_first_and_an_empty_reply_is_not_a_failure(office, imd):
    imd.replies = {YESTERDAY: rain(3), TODAY - 2 * DAY: rain(np.nan), TODAY - 3 * DAY: rain(0)}
    summary = fetch(office, TODAY - 3 * DAY, TODAY)
    assert [each for each in imd.requests if each != "table"] == date_range(TODAY - 3 * DAY, TODAY)[
        ::-1
    ]
    assert (summary.problems, len(summary.unpublished)) == ([], 2)
    assert [row[:2] for row in office.rows(KOTA)] == [(TODAY - 3 * DAY, 0), (YESTERDAY, 3)]


@pytest.mark.parametrize(
    ("reply", "message", "attempts"),
    [
        (rain(3)[:5000], "sent 5,000 bytes of 69,660", 3),
        (rain(3) * 2, "more than the 69,660 bytes allowed", 1),
        (b"\n<!DOCTYPE html><p>Moved", "a web page", 1),
        (grid_bytes(np.full(FINE.shape, -7)), "such as -7", 1),
        (status(404), "answered 404", 1),
        (status(503), "answered 503", 3),
        (hang_up, "failed", 3),
        (
            lambda handler: handler.send(
                rain(3), headers=[("Content-Disposition", "filename=rain_ind0.25_26_01_01.grd")]
            ),
            "another day",
            1,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_names_the_url_and_spares_the_rest(office, imd, reply, message, attempts):
    imd.replies = {YESTERDAY: reply, TODAY - 2 * DAY: rain(4)}
    (problem,) = fetch(office, TODAY - 2 * DAY).problems
    assert f"{imd.url}/rain.php (rain=31072026)" in problem
    assert message in problem
    assert imd.requests.count(YESTERDAY) == attempts
    assert [row[:2] for row in office.rows(KOTA)] == [(TODAY - 2 * DAY, 4)]


def test_a_passing_fault_is_retried(office, imd):
    imd.replies = {YESTERDAY: in_turn(status(500), hang_up, rain(3))}
    assert fetch(office).problems == []
    assert office.rows(KOTA)[0][1] == 3


def test_a_server_that_stalls_is_cut_off_and_then_left_alone(office, imd, monkeypatch):
    monkeypatch.setattr(imd_grid, "DAY_SECONDS", 0.3)
    imd.otherwise, imd.replies = trickle, {"table": table(2)}
    summary = fetch(office, TODAY - 100 * DAY)
    assert ["did not answer in full" in problem for problem in summary.problems] == [True, True]
    assert summary.days_left == 98
    assert office.rows(KOTA) == [(YESTERDAY, 2, "imd_district")]


def test_a_dead_table_does_not_stop_the_grid(office, imd):
    dead = f"http://127.0.0.1:{free_port()}/table.csv"
    office.configure(sources=imd.settings().replace(f"{imd.url}/table.csv", dead))
    imd.replies = {YESTERDAY: rain(3)}
    (problem,) = fetch(office).problems
    assert dead in problem
    assert office.rows(KOTA) == [(YESTERDAY, 3, "imd_grid_provisional")]


def test_the_table_is_read_with_its_traps(office, imd):
    imd.replies["table"] = district_table(
        [
            ("RAJASTHAN", "Jalor", YESTERDAY, 0, 4.2, "NR"),
            ("RAJASTHAN", "Kota", YESTERDAY, 0, 9.9, "ND"),
            ("RAJASTHAN", "Pratapgarh", YESTERDAY, 12.5, 8, "E"),
            ("UTTAR PRADESH", "Pratapgarh", YESTERDAY, 80, 7, "LE"),
        ]
    )
    assert fetch(office).problems == []
    assert office.rows("SELECT district, rain_mm, normal_mm FROM district_rain ORDER BY 1") == [
        ("Jalore", 0, 4.2),
        ("Kota", None, 9.9),
        ("Pratapgarh", 12.5, 8),
    ]


def test_an_old_fault_in_the_table_is_reported_once(office, imd):
    old = TODAY - 30 * DAY
    rows = [("RAJASTHAN", name, old, 1, 1, "N") for name in ("Kota", "Bikanir")]
    imd.replies["table"] = district_table(rows)
    (problem,) = fetch(office).problems
    assert "Bikaner" in problem
    assert fetch(office).problems == []


def test_the_last_week_is_refetched_and_older_days_are_not(office, imd):
    imd.otherwise, imd.replies = rain(1), {"table": b""}
    fetch(office, TODAY - 9 * DAY)
    assert fetch(office, TODAY - 9 * DAY).new_grid_days == 0
    imd.otherwise = rain(2)
    fetch(office, TODAY - 9 * DAY)
    assert [row[1] for row in office.rows(KOTA)] == [1] * 2 + [2] * 7


def test_a_past_year_comes_from_the_archive_or_else_day_by_day(office, imd):
    imd.replies = {2024: rain(1.5, days=366), date(2025, 1, 1): rain(6)}
    fetch(office, date(2024, 12, 30), date(2025, 1, 1))
    assert [each for each in imd.requests if each != "table"] == [2025, 2024, date(2025, 1, 1)]
    assert office.rows(KOTA)[-2:] == [
        (date(2024, 12, 31), 1.5, "imd_grid_final"),
        (date(2025, 1, 1), 6, "imd_grid_provisional"),
    ]


def test_an_empty_reply_for_a_long_published_year_is_a_failure(office):
    summary = fetch(office, date(2024, 12, 31), date(2025, 1, 1))
    (problem,) = summary.problems
    assert "(rain=2024) sent nothing for a year that is long published" in problem
    assert "2025" in summary.unpublished


@pytest.mark.parametrize("step", ["fetch_table", "record_fetched_table"])
def test_an_unforeseen_fault_in_a_source_does_not_stop_the_forecast(desk, imd, monkeypatch, step):
    desk.configure(sources=imd.settings(grid=False))
    imd.replies["table"] = table(3)
    monkeypatch.setattr(fetching, step, lambda *_, **__: 1 / 0)
    result = desk.run()
    assert result.issue.issue_date == TODAY
    assert any("division by zero" in notice for notice in result.notices)


def test_a_fetch_stops_at_its_budget_and_the_next_goes_on(office, imd):
    def slow(handler):
        time.sleep(0.05)
        handler.send(rain(1))

    imd.otherwise, imd.replies = slow, {"table": b""}
    sources = office.config.sources
    with open_warehouse(office.home) as db:
        plan = fetch_plan.plan_range(db, sources, TODAY - 60 * DAY, YESTERDAY, today=TODAY)
    first = fetching.fetch(
        office.home, sources, plan, now=NOW, progress=lambda days, _: days, budget_seconds=2
    )
    assert first.problems == []
    assert first.new_grid_days + first.days_left == 60
    assert first.days_left > 0
    imd.otherwise = rain(1)
    assert fetch(office, TODAY - 60 * DAY).new_grid_days == first.days_left


def doubts(office):
    with open_snapshot(office.home) as db:
        return [notice.text for notice in quality_notices(db, YESTERDAY)]


def test_zero_for_all_india_in_the_monsoon_is_set_aside(office, imd):
    imd.replies = {YESTERDAY: bytes(69_660)}
    (finding,) = fetch(office).findings
    assert "zero for all India" in finding
    assert office.rows(KOTA) == [(YESTERDAY, None, "imd_grid_provisional")]


def test_a_table_stuck_at_zero_gives_way_to_the_grid_until_it_is_mended(office, imd):
    imd.replies = {YESTERDAY: rain(20), "table": table(0)}
    fetch(office)
    batches = office.rows("SELECT count(*) FROM internal.batches")
    fetch(office)
    assert office.rows("SELECT count(*) FROM internal.batches") == batches
    assert office.rows(KOTA) == [(YESTERDAY, 20, "imd_grid_provisional")]
    assert "07-31, from IMD’s district table: it is zero everywhere" in doubts(office)[0]
    imd.replies["table"] = table(18)
    fetch(office)
    assert office.rows(KOTA) == [(YESTERDAY, 18, "imd_district")]


def test_a_grid_stuck_at_zero_is_kept_out_of_the_field(office, imd):
    imd.replies = {YESTERDAY: rain(0), "table": table(18)}
    fetch(office)
    with open_snapshot(office.home) as db:
        field_mm = read_history(db, DISTRICTS, YESTERDAY, YESTERDAY).field_mm
    assert np.nanmin(field_mm) == pytest.approx(18)
    assert "grid: it is zero everywhere" in doubts(office)[0]


def test_a_verdict_of_false_zeros_is_taken_back_when_the_other_feed_is_corrected(office, imd):
    for table_mm in (18, 0):
        imd.replies = {YESTERDAY: rain(0), "table": table(table_mm)}
        fetch(office)
    with open_snapshot(office.home) as db:
        assert np.isfinite(read_history(db, DISTRICTS, YESTERDAY, YESTERDAY).field_mm).all()
    assert doubts(office) == []


def test_a_withdrawn_download_is_fetched_again(office, imd):
    imd.replies = {YESTERDAY: rain(3), "table": table(4)}
    fetch(office)
    with open_warehouse(office.home) as db:
        for file in stored_files(db):
            withdraw(db, file, now=NOW)
    assert office.rows(KOTA) == []
    summary = fetch(office)
    assert (summary.new_grid_days, summary.new_table_rows) == (1, 33)


def test_a_table_cut_off_within_a_number_is_refused(office, imd):
    imd.replies["table"] = table(12.5).rpartition(b"2.5")[0]
    assert "cut short" in fetch(office).problems[0]
    assert office.rows(KOTA) == []


def test_a_feed_that_has_silently_stopped_is_noticed(office, imd):
    imd.replies = {YESTERDAY: rain(0), "table": table(0, TODAY - 5 * DAY)}
    assert fetch(office).problems == []
    assert notices(office) == [
        "IMD's district table has stopped: its newest readings are of 2026-07-27."
    ]


def test_hourly_runs_ask_for_each_thing_once_a_day_and_for_old_gaps_weekly():
    gap, revised = TODAY - 40 * DAY, TODAY - 3 * DAY
    plan = fetch_plan.FetchPlan(True, (), (YESTERDAY, revised, gap))
    answers = dict.fromkeys([fetch_plan.TABLE_SUBJECT, *map(str, plan.days)], TODAY)

    def due(today, is_waiting=False):
        return fetch_plan.without_repeats(plan, answers, today=today, is_waiting=is_waiting)

    assert not due(TODAY)
    assert due(TODAY, is_waiting=True) == fetch_plan.FetchPlan(True, (), (YESTERDAY,))
    assert due(TODAY + DAY).days == (YESTERDAY, revised)
    assert gap in due(TODAY + 7 * DAY).days
