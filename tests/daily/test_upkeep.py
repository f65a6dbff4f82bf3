import shutil
from types import SimpleNamespace

import pytest

from forecaster.daily import upkeep
from forecaster.daily.desk import Desk
from forecaster.rain.days import DAY, date_range
from forecaster.report.documents.folders import MANIFEST
from forecaster.store.connection import DamagedError
from forecaster.store.copies import backup_path, dated_backups
from forecaster.store.notices import untold_notices
from tests.damage import damage, decay
from tests.office import TODAY, at


def do(job, office, day=TODAY):
    return job(Desk(office.home, office.config, lambda: at(day)), day)


def back_up_daily(office, days):
    for day in date_range(TODAY - (days - 1) * DAY, TODAY):
        do(upkeep.back_up, office, day)


def ages(home):
    paths = {backup_path(home, TODAY - age * DAY): age for age in range(-1, 99)}
    return [paths[path] for path in dated_backups(home)]


def test_three_backups_are_kept_and_the_operators_own_are_left_alone(desk):
    desk.home.backups.mkdir()
    shutil.copy(desk.home.snapshot, backup_path(desk.home, TODAY - 50 * DAY))
    back_up_daily(desk, 5)
    assert ages(desk.home) == [0, 1, 2, 50]
    assert backup_path(desk.home, TODAY).read_bytes() == desk.home.snapshot.read_bytes()
    desk.configure("[storage]\nbackups = 0")
    do(upkeep.back_up, desk, TODAY + DAY)
    assert ages(desk.home) == [0, 1, 2, 50]


def test_a_damaged_backup_does_not_count_and_is_reported(desk):
    back_up_daily(desk, 3)
    damage(backup_path(desk.home, TODAY), 300_000)
    do(upkeep.back_up, desk, TODAY + DAY)
    assert ages(desk.home) == [-1, 1, 2]
    (notice,) = untold_notices(desk.home)
    assert f"history-{TODAY}.duckdb was damaged" in notice.text


def test_a_backup_that_does_not_read_back_displaces_none(desk):
    back_up_daily(desk, 3)
    decay(desk.home.database, 300_000)
    with pytest.raises(DamagedError):
        do(upkeep.back_up, desk, TODAY + DAY)
    assert ages(desk.home) == [0, 1, 2]


def test_reports_are_deleted_only_if_asked_and_only_our_own_files(issued_desk):
    desk = issued_desk
    reports, days = desk.home.reports, [TODAY - age * DAY for age in (1, 2, 3)]
    kept, old, older = (reports / str(day) for day in days)
    for folder in (kept, old, older):
        shutil.copytree(reports / str(TODAY), folder)
        manifest = folder / MANIFEST
        manifest.write_text(manifest.read_text().replace(str(TODAY), folder.name))
    shutil.copytree(kept, older / "revision-1")
    for name in ("signed.html", "signed.pdf"):
        (old / name).write_text("the office's own")
    do(upkeep.delete_old_reports, desk, TODAY + 9000 * DAY)
    assert (older / "kota.pdf").exists()

    desk.configure("[storage]\nkeep_reports_days = 1")
    desk.run(at(clock="11:00"))
    assert not older.exists()
    assert sorted(path.name for path in old.iterdir()) == ["signed.html", "signed.pdf"]
    assert (kept / "kota.pdf").exists()
    index = (reports / "index.html").read_text()
    assert [f'href="{day}/' in index for day in days] == [True, False, False]


@pytest.mark.parametrize(("free_mb", "warnings"), [(480, 1), (600, 0)])
def test_a_disk_that_is_nearly_full_is_warned_of(desk, monkeypatch, free_mb, warnings):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mb * 10**6))
    notices = do(upkeep.warn_of_full_disk, desk)
    assert [f"{desk.home.root} is nearly full: 480 MB" in each for each in notices] == [
        True
    ] * warnings
