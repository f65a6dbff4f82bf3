import errno
import os
from pathlib import Path

import pytest

from forecaster.errors import ForecasterError
from forecaster.report.documents import folders

DAY_NAME = "2026-07-23"
PAGES = {"rajasthan": "", "kota": ""}
FILES = ["forecast.csv", "areas.csv", "kota.csv", "kota.html", "kota.pdf", "rajasthan.pdf"]


def publish(reports, revision, *, kind="issued", batch_id=None):
    manifest = folders.Manifest(
        DAY_NAME, kind, revision, batch_id or revision, "Rain.", False, pages=PAGES
    )
    with folders.explaining_write_errors(reports), folders.staging(reports, manifest) as folder:
        for name in manifest.file_names():
            (folder / name).write_text(f'{manifest.batch_id} href="../index.html"')


def versions(folder):
    return {(folder / name).read_text()[0] for name in FILES}


def test_a_reissue_keeps_every_earlier_revision_and_an_officers_own_file(tmp_path):
    day = tmp_path / DAY_NAME
    publish(tmp_path, 1)
    (day / "notes.txt").write_text("phoned Kota")
    for revision in (2, 3, 3):
        publish(tmp_path, revision)
    assert [versions(day / name) for name in ("revision-1", "revision-2", "")] == [
        {"1"},
        {"2"},
        {"3"},
    ]
    assert not (day / "revision-3").exists()
    assert (day / "notes.txt").read_text() == "phoned Kota"
    assert '"../../index.html"' in (day / "revision-1" / "kota.html").read_text()


def test_a_repeated_hindcast_replaces_itself(tmp_path):
    for batch_id in (1, 2):
        publish(tmp_path, 1, kind="hindcast", batch_id=batch_id)
    assert versions(tmp_path / DAY_NAME) == {"2"}
    assert not list(tmp_path.rglob("revision-*"))


@pytest.mark.parametrize("renames_done", [0, 1, 2])
def test_a_death_around_either_rename_loses_nothing(tmp_path, renames_done):
    publish(tmp_path, 1)
    rename, left = Path.rename, iter(range(renames_done, -1, -1))

    def rename_then_die(path, target):
        if not renames_done:
            os._exit(9)
        rename(path, target)
        if next(left) == 1:
            os._exit(9)

    if (child := os.fork()) == 0:
        Path.rename = rename_then_die
        try:
            publish(tmp_path, 2)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    day = tmp_path / DAY_NAME
    assert not day.exists() or len(versions(day)) == 1
    publish(tmp_path, 2)
    assert (versions(day), versions(day / "revision-1")) == ({"2"}, {"1"})
    assert [each.name for each in tmp_path.iterdir()] == [DAY_NAME]


def test_a_full_disk_is_explained_and_leaves_the_earlier_reports(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    publish(tmp_path, 1)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ForecasterError, match="No space left on device"):
        publish(tmp_path, 2)
    assert versions(tmp_path / DAY_NAME) == {"1"}
    assert [each.name for each in tmp_path.iterdir()] == [DAY_NAME]
