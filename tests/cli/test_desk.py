"""The commands around the run, as an operator types them."""

import json
import os
from email import message_from_bytes
from pathlib import Path

import pytest

from forecaster.geography.grids import FINE
from forecaster.intake.simulator import simulate
from forecaster.rain.days import DAY
from tests.office import TODAY, Office, at
from tests.report.pdfs import sheets_of
from tests.servers import status
from tests.weather import grid_bytes

HEAVY_LIBRARIES = {"numpy", "pandas", "jinja2", "weasyprint", "httpx", "tensorflow", "keras"}


def imported(office, *arguments):
    output = office.call(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    return {line.rpartition("|")[2].strip() for line in output.splitlines()}


def test_the_daily_run_needs_no_tensorflow_and_quick_commands_no_heavy_library(desk, relay):
    desk.configure(relay.settings())
    assert imported(desk, "run") & HEAVY_LIBRARIES == {"numpy", "pandas", "jinja2", "weasyprint"}
    for command in (["--help"], ["status"], ["sql", "FROM districts"], ["run", "--when-due"]):
        assert not imported(desk, *command) & HEAVY_LIBRARIES


def test_the_demo_needs_nothing_and_says_simulated_on_every_page(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = cli("demo").stdout
    (folder,) = (tmp_path / "demo" / "reports").glob("*-*-*")
    assert str(folder) in output
    pages = list(folder.glob("*.html"))
    assert len(pages) == len(list(folder.glob("*.pdf"))) == 55
    assert all('data-stamp="SIMULATED' in page.read_text("utf-8") for page in pages)
    for name in ("rajasthan", "kota"):
        assert all("SIMULATED" in each for each in sheets_of((folder / f"{name}.pdf").read_bytes()))


def test_the_demo_leaves_someone_elses_folder_alone(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "notes.txt").write_text("mine")
    assert "holds other files" in cli("demo", status=1).stderr
    assert (tmp_path / "demo" / "notes.txt").read_text() == "mine"


def test_init_never_overwrites_settings(cli, home):
    cli("init")
    home.config_file.write_text("# mine")
    assert "left alone" in cli("init", status=1).stderr
    assert home.config_file.read_text() == "# mine"


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--date", "23/07/2017"],
        ["fetch", "--from", "2020-02-01", "--to", "2020-01-01"],
        ["rnu"],
    ],
)
def test_a_wrong_call_exits_with_2(cli, arguments):
    assert "Traceback" not in cli(*arguments, status=2).stderr


def test_status_is_a_health_check(desk, relay):
    desk.configure(relay.settings())
    assert "not due" in desk.call("status")
    assert "overdue" in desk.call("status", now=at(clock="12:46"), status=1)

    relay.refusals = {"kota@example.org": "451 Later"}
    desk.run()
    health, attention, *rest = desk.call("status", status=3).splitlines()
    assert health.endswith("needs attention")
    assert "Mail to kota@example.org has not gone" in attention and "451 Later" in attention
    assert "Mail:      1 owed, 1 sent today; 2 recipients on the list" in rest

    relay.refusals = {}
    desk.run()
    found = json.loads(desk.call("status", "--json", now=at(clock="23:00")))
    assert (found["health"], found["last_run"]["outcome"]) == ("well", "done")
    assert found["sources"] == [
        {"source": "imd_grid_provisional", "newest_date": "2026-07-31", "age_days": 1}
    ]
    assert found["issue"]["official_model"] == "dwrpm-guided"
    assert [each["state"] for each in found["deliveries"]] == ["sent", "sent"]


def test_status_is_not_well_on_stale_readings(desk):
    later = at(TODAY + 9 * DAY)
    desk.run(later)
    assert "needs attention" in desk.call("status", now=later, status=3)


def test_fetch_exits_by_how_much_worked(home, imd):
    office, day = Office(home), TODAY - DAY
    office.configure(sources=imd.settings())
    span = ["fetch", "--from", str(day), "--to", str(day)]
    imd.otherwise = status(404)
    assert imd.url in office.call(*span, status=1)
    imd.replies[day] = grid_bytes(simulate(day, day, grid=FINE))
    assert "1 grid day" in office.call(*span, status=3)
    imd.replies["table"] = b""
    assert "0 grid day" in office.call(*span)


def test_mail_can_be_tested_and_previewed_without_sending_the_forecast(issued_desk, relay):
    desk = issued_desk
    desk.configure(relay.settings())
    desk.call("mail", "test")
    desk.run(mail=False)
    paths = desk.call("mail", "preview").split()
    assert [message["To"] for message in relay.received] == ["desk@example.org"]
    assert message_from_bytes(Path(paths[0]).read_bytes())["To"] == "kota@example.org"
    desk.run()
    assert len(relay.received) == 3


def test_report_needs_a_stored_forecast(desk):
    assert "run --date 2026-07-20" in desk.call("report", "--date", "2026-07-20", status=1)
