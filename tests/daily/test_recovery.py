"""What an unattended job promises, with real kills, real locks and a real lack of space."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from forecaster.errors import ForecasterError
from forecaster.geography.grids import FINE
from forecaster.home import Home
from forecaster.intake.simulator import simulate
from forecaster.rain.days import DAY, date_range
from tests.office import TODAY, at
from tests.servers import serve_imd, serve_mail
from tests.weather import grid_bytes

YESTERDAY = TODAY - DAY
GAUGE_FILE = f"station,district,date,rain_mm\nSangod,Kota,{YESTERDAY},12.5\n"
ISSUED_ROWS = "SELECT count(*) FROM forecast_history WHERE kind = 'issued'"
# In the order of a run, so that each run starts from the last one's wreck and gets further.
KILL_POINTS = {
    "storing": [
        "after:forecaster.intake.recording.record_fetched_grid",
        "before:forecaster.quality.settling.settle_verdicts",
        "after:forecaster.intake.importing.import_files",
        "after:forecaster.store.forecasts.add_issued",
        "after:forecaster.daily.issuing.issue_forecast",
        "after:forecaster.store.integrity.read_back",
    ],
    "publishing": [
        "after:forecaster.report.documents.spreadsheet.forecast_csv",
        "after:forecaster.store.copies.copy_whole",
        "before:forecaster.report.documents.index.write_index",
        "before:forecaster.mail.transport.send",
        "after:forecaster.mail.transport.send",
        "before:forecaster.store.ledger.record_run",
    ],
}


def grid_of(day):
    return grid_bytes(simulate(day, day, grid=FINE))


def live_desk(backfilled, home, imd, relay):
    """A desk with a download, an inbox file and mail ahead of it."""
    office = backfilled.copy_to(home)
    office.configure(relay.settings(), sources=imd.settings(table=False))
    imd.replies[YESTERDAY] = grid_of(YESTERDAY)
    office.drop("gauges.csv", GAUGE_FILE)
    return office


def outcome(office):
    reports = office.home.reports
    return {
        "readings": office.rows("FROM district_rain ORDER BY ALL"),
        "gauges": office.rows("SELECT gauge, rain_date, rain_mm FROM gauge_rain"),
        "forecasts": office.forecasts(),
        "issued": office.rows(ISSUED_ROWS),
        "files": sorted(str(path.relative_to(reports)) for path in reports.rglob("*")),
        "pages": [path.read_bytes() for path in sorted(reports.rglob("*.html"))],
    }


@pytest.fixture(scope="module")
def finished(backfilled, tmp_path_factory):
    with serve_imd() as imd, serve_mail() as relay:
        office = live_desk(backfilled, Home(tmp_path_factory.mktemp("home")), imd, relay)
        office.run()
    return office


@pytest.fixture(scope="module")
def undisturbed(finished):
    return outcome(finished)


@pytest.fixture
def office_after_run(finished, home, imd, relay):
    office = finished.copy_to(home)
    office.configure(relay.settings(), sources=imd.settings(table=False))
    return office


@pytest.fixture
def office(backfilled, home, imd, relay):
    return live_desk(backfilled, home, imd, relay)


def test_a_second_run_changes_nothing_and_sends_nothing(office, relay, undisturbed):
    office.run()
    snapshot = office.home.snapshot.read_bytes()
    assert office.run(at(clock="11:00")).notices == []
    assert outcome(office) == undisturbed
    assert office.home.snapshot.read_bytes() == snapshot
    assert len(relay.received) == 2


@pytest.mark.parametrize("stage", KILL_POINTS)
def test_runs_that_are_killed_are_finished_by_the_next(office, relay, undisturbed, stage):
    whole_day = sum(name.endswith(".pdf") for name in undisturbed["files"])
    for kill_point in KILL_POINTS[stage]:
        office.call("run", kill=kill_point, status=-signal.SIGKILL)
        assert office.rows(ISSUED_ROWS) in ([(0,)], undisturbed["issued"]), kill_point
        assert len(list(office.home.reports.glob(f"{TODAY}/*.pdf"))) in (0, whole_day), kill_point

    assert office.run().notices == []
    assert outcome(office) == undisturbed
    assert len({message["Message-ID"] for message in relay.received}) == 2
    assert len(relay.received) == 2 + (stage == "publishing")


def test_of_two_runs_at_once_one_works_and_the_other_says_so(office, imd, relay):
    asked, answer = threading.Event(), threading.Event()

    def held_back(handler):
        asked.set()
        answer.wait(60)
        handler.send(grid_of(YESTERDAY))

    imd.replies[YESTERDAY] = held_back
    with office.start("run") as first:
        assert asked.wait(60)
        assert "already running" in office.call("run", status=1)
        assert "Readings:" in office.call("status")
        assert "Kota" in office.call("sql", "FROM districts")
        answer.set()
        assert first.wait() == 0
    assert len(relay.received) == 2


def test_an_open_analyst_connection_neither_blocks_the_job_nor_sees_half_a_day(desk):
    script = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=True)
for _ in sys.stdin:
    print(db.sql("SELECT count(*) FROM forecast_history").fetchall()[0][0], flush=True)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, desk.home.snapshot], **pipes) as analyst:
        print(file=analyst.stdin, flush=True)
        assert analyst.stdout.readline() == "0\n"
        desk.run()
        assert analyst.communicate("\n")[0] == "0\n"
    assert len(desk.forecasts("kind = 'issued' AND is_official")) == 33 * 5


def test_after_an_outage_readings_are_filled_in_and_forecasts_are_not(office_after_run, imd):
    office = office_after_run
    later = TODAY + 12 * DAY
    imd.replies |= {day: grid_of(day) for day in date_range(TODAY, later - DAY)}
    office.run(at(later))
    assert office.rows(
        f"SELECT count(rain_mm) FROM district_rain WHERE rain_date >= '{TODAY}'"
    ) == [(12 * 33,)]
    issued = "SELECT DISTINCT issue_date FROM forecast_history WHERE kind = 'issued' ORDER BY 1"
    assert office.rows(issued) == [(TODAY,), (later,)]


def test_later_readings_cannot_alter_an_issued_forecast_or_its_report(issued_desk):
    desk = issued_desk
    before = outcome(desk)
    desk.store_weather(TODAY - 5 * DAY, TODAY, seed=1)
    shutil.rmtree(desk.home.reports)
    desk.run(at(TODAY + DAY), issue_date=TODAY)
    after = outcome(desk)
    assert after["readings"] != before["readings"]
    assert (after["forecasts"], after["pages"]) == (before["forecasts"], before["pages"])


def test_one_bad_line_file_or_address_stops_nothing_else_and_shows_in_the_status(office, relay):
    office.drop("gauges.csv", f"{GAUGE_FILE}Itawa,Kotaa,{YESTERDAY},3\n")
    office.drop("broken.nc", "junk")
    relay.refusals = {"kota@example.org": "550 No such user"}
    output = office.call("run", status=3)
    assert len(relay.to("state@example.org")) == 1
    assert office.rows("SELECT gauge FROM gauge_rain") == [("Sangod",)]
    (alert,) = relay.to("desk@example.org")
    for told in (output, alert.get_content()):
        assert all(fault in told for fault in ("Kotaa", "broken.nc", "550 No such user"))


def test_the_hosts_zone_locale_and_working_directory_do_not_matter(office, undisturbed, tmp_path):
    far_away = {
        "TZ": "Pacific/Honolulu",
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    office.call("run", env=os.environ | far_away, cwd=tmp_path)
    assert outcome(office) == undisturbed


@pytest.mark.parametrize("room_bytes", [0, 200_000, 2_000_000])
def test_a_full_disk_is_a_clear_failure_that_loses_nothing(office, relay, undisturbed, room_bytes):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes))

    output = office.call("run", status=1, preexec_fn=fill_disk)
    assert "free space" in output
    assert "Traceback" not in output
    assert relay.to("kota@example.org") == []
    assert len(relay.to("desk@example.org")) == 1
    office.run()
    assert outcome(office) == undisturbed


def test_an_unwritable_reports_folder_keeps_the_forecast_and_mails_only_the_operator(
    office, relay, undisturbed
):
    office.home.reports.write_text("a file, so that not even root can write here")
    with pytest.raises(ForecasterError, match="Cannot write the reports"):
        office.run()
    assert [message["To"] for message in relay.received] == ["desk@example.org"]
    assert office.forecasts() == undisturbed["forecasts"]
    office.home.reports.unlink()
    office.run()
    assert outcome(office) == undisturbed
    assert len(relay.to("kota@example.org")) == 1


def test_a_home_is_restored_from_a_copy_of_the_snapshot(office_after_run, undisturbed):
    """The steps that docs/recovery.md gives the operator."""
    office = office_after_run
    backup = shutil.copy(office.home.snapshot, office.home.root.parent / "backup.duckdb")
    for folder in (
        office.home.state,
        office.home.snapshot.parent,
        office.home.reports,
        office.home.backups,
    ):
        shutil.rmtree(folder)
    office.call("restore", backup)
    office.run(offline=True, mail=False)
    assert outcome(office) == undisturbed
