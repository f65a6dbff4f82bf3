import os
import subprocess
import sys
import time
from datetime import timedelta

import pytest
from openpyxl import Workbook

from forecaster.intake import importing, inbox, isolation
from forecaster.intake.import_summary import ImportSummary
from forecaster.intake.inbox import pull_inbox
from forecaster.rain.table_options import SavedOptions, Unit
from forecaster.store.notices import mark_told, untold_notices
from forecaster.store.warehouse import open_warehouse
from tests.offices import HEADER
from tests.weather import NOW

TEXT = HEADER + "A,Kota,24/07/2017,25.5\nB,Kota,24/07/2017,10\n"
PULL = """
import os, pathlib, sys
from datetime import UTC, datetime
from forecaster.home import Home
from forecaster.intake import inbox
from forecaster.store.warehouse import open_warehouse
home = Home(pathlib.Path(sys.argv[1]))
{}
with open_warehouse(home) as db:
    inbox.pull_inbox(db, home, now=datetime.now(UTC))
"""


def loose_files(home):
    return [path for path in home.inbox.iterdir() if path.is_file()]


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


@pytest.fixture(autouse=True)
def brief_watch(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(inbox, "MID_LINE_QUIET_SECONDS", 0.05)


def drop(home, name, text=TEXT, *, age_seconds=0):
    path = home.inbox / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if age_seconds:
        os.utime(path, (time.time() - age_seconds,) * 2)
    return path


def amounts(db):
    return [mm for (mm,) in db.execute("SELECT rain_mm FROM gauge_rain ORDER BY gauge").fetchall()]


def test_a_fresh_file_is_taken_and_a_bad_one_does_not_stop_it(db, home):
    drop(home, "kota/today.csv", TEXT + "C,Kota,24/07/2017,-1")
    drop(home, "bad.xlsx", "PK\x03\x04")
    drop(home, "letter.pdf")
    summary = pull_inbox(db, home, now=NOW)
    assert summary.stored == ["today.csv"]
    assert amounts(db) == [25.5, 10]
    problems = "\n".join(summary.problems)
    assert "today.csv, row 4: rain cannot be negative" in problems
    assert "inbox/refused/2026-08-01" in problems
    assert "cut short" in (home.inbox / "refused/2026-08-01/bad.xlsx.receipt").read_text()
    assert (home.inbox / "imported/2026-08-01/today.csv").read_text().startswith(TEXT)
    assert not loose_files(home)
    assert not pull_inbox(db, home, now=NOW).problems


@pytest.mark.parametrize(
    ("reader", "message"),
    [
        (lambda *_, **__: 1 / 0, "ZeroDivisionError"),
        (lambda *_, **__: os.kill(os.getpid(), 9), "or crashed"),
        (lambda *_, **__: bytes(10**10), "far more memory"),
        (lambda *_, **__: time.sleep(30), "or time"),
    ],
)
def test_whatever_a_file_does_to_its_reader_is_its_own_problem(
    db, home, monkeypatch, reader, message
):
    monkeypatch.setattr(isolation, "BASE_SECONDS", 1)
    monkeypatch.setattr(importing, "read_tables", reader)
    drop(home, "today.csv")
    assert message in pull_inbox(db, home, now=NOW).problems[0]
    assert (home.inbox / "refused/2026-08-01/today.csv").exists()


def test_a_grid_that_crashes_its_library_is_refused(db, home, monkeypatch):
    monkeypatch.setattr(importing, "read_grid_file", lambda *_, **__: os.kill(os.getpid(), 9))
    drop(home, "rain.nc")
    assert "or crashed" in pull_inbox(db, home, now=NOW).problems[0]


def test_a_stray_cell_in_a_workbooks_far_corner_stops_nothing(db, home):
    book = Workbook()
    book.active["A1"], book.active["AU1048576"] = "Station", "x"
    book.save(drop(home, "stray.xlsx"))
    drop(home, "today.csv")
    assert "stray cells" in pull_inbox(db, home, now=NOW).problems[0]
    assert amounts(db) == [25.5, 10]


def test_options_saved_for_a_name_are_used(db, home):
    text = "Station,Date,Reading\n{},24/07/2017,1.5\n"
    drop(home, "KOTA_july.csv", text.format("A"))
    drop(home, "other.csv", text.format("B"))
    saved = [SavedOptions(pattern="kota_*.csv", district="Kota", unit=Unit.CM)]
    assert pull_inbox(db, home, now=NOW, saved_options=saved).stored == ["KOTA_july.csv"]
    assert amounts(db) == [15]


def test_each_arrival_of_a_bad_file_is_told_once(db, home):
    for _ in range(2):
        drop(home, "bad.csv", "Item,Price\n", age_seconds=60)
        pull_inbox(db, home, now=NOW)
        (notice,) = untold_notices(home)
        assert "bad.csv" in notice.text
        mark_told(home, [notice], now=NOW)
        pull_inbox(db, home, now=NOW + timedelta(days=1))
        assert not untold_notices(home)


def test_the_newer_file_wins_and_namesakes_are_both_kept(db, home):
    drop(home, "z/rain.csv", age_seconds=60)
    drop(home, "a/rain.csv", TEXT.replace("25.5", "12.5"), age_seconds=30)
    pull_inbox(db, home, now=NOW)
    assert amounts(db) == [12.5, 10]
    assert len(list((home.inbox / "imported").rglob("rain.csv"))) == 2


def test_side_files_and_unfinished_downloads_are_left_alone(db, home):
    for name in ("rain.csv.part", "~$rain.xlsx", ".rain.csv.Xy12", "rain.crdownload"):
        drop(home, name)
    assert pull_inbox(db, home, now=NOW) == ImportSummary()
    assert len(loose_files(home)) == 4


def test_a_file_that_grows_while_it_is_read_is_not_stored(db, home, monkeypatch):
    path, read_tables = drop(home, "today.csv", TEXT[:-24]), importing.read_tables

    def read_while_it_grows(*arguments, **options):
        path.write_text(TEXT)
        return read_tables(*arguments, **options)

    monkeypatch.setattr(importing, "read_tables", read_while_it_grows)
    assert not pull_inbox(db, home, now=NOW).stored
    assert amounts(db) == []
    assert loose_files(home)


def test_a_copy_that_resumes_after_the_file_was_moved_is_taken_again(db, home):
    with drop(home, "today.csv", "").open("w") as copy:
        copy.write(TEXT[:-24])
        copy.flush()
        pull_inbox(db, home, now=NOW)
        copy.write(TEXT[-24:])
    pull_inbox(db, home, now=NOW)
    assert amounts(db) == [25.5, 10]


@pytest.mark.parametrize(
    "victim",
    [
        "from forecaster.intake import importing; importing.describe_rejected",
        "inbox.replacing",
        "pathlib.Path.rename",
    ],
)
def test_a_killed_pull_loses_nothing(home, victim):
    drop(home, "today.csv", TEXT + "C,Kota,24/07/2017,-1\n", age_seconds=60)
    script = PULL.format(f"{victim} = lambda *a, **k: os.kill(os.getpid(), 9)")
    assert subprocess.run([sys.executable, "-c", script, home.root]).returncode == -9
    with open_warehouse(home) as db:
        assert "negative" in pull_inbox(db, home, now=NOW).problems[0]
        assert ["negative" in notice.text for notice in untold_notices(home)] == [True]
        assert amounts(db) == [25.5, 10]
        assert db.execute("SELECT count(*) FROM imports").fetchone() == (1,)
        assert db.execute("SELECT rain_mm FROM district_rain").fetchall() == [(17.75,)]
    assert not loose_files(home)


def test_an_empty_inbox_loads_no_array_library(home):
    with open_warehouse(home):
        home.inbox.mkdir()
    script = PULL.format("")
    script += "assert not {'numpy', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script, home.root], check=True)
