import re
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from forecaster.config import Config
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.report.documents.daily import has_reports, publish_reports
from forecaster.store.warehouse import open_warehouse
from tests.report.desk import ISSUE_DATE, store_districts, store_issue
from tests.report.pdfs import sheets_of, text_of


def fill(db):
    store_districts(db, ISSUE_DATE - DAY, [0, 12, 3] * 20)
    return store_issue(db, hindcast_days=30)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("published"))
    with open_warehouse(home) as db:
        issue = fill(db)
        publish_reports(db, home, Config(), issue)
    return home, issue


def test_a_day_has_34_pdfs_34_pages_and_its_numbers(published):
    folder = published[0].reports / "2026-07-23"
    assert [len(list(folder.glob(f"*.{each}"))) for each in ("pdf", "html", "csv")] == [34, 34, 1]
    for path in folder.glob("*.pdf"):
        sheets = sheets_of(path.read_bytes())
        assert path.stem.replace("-", " ").title() in sheets[0]
        assert len(sheets) == (3 if path.stem == "rajasthan" else 2)


def test_the_pages_need_no_network_and_every_link_leads_somewhere(published):
    reports = published[0].reports
    for path in reports.rglob("*.html"):
        html = path.read_text("utf-8")
        assert not re.search(r"src=|url\(|<link|<script", html)
        for target in re.findall(r'href="(?!https://mausam|#)([^"]+)"', html):
            assert (path.parent / target).is_file()
    index = text_of((reports / "index.html").read_text("utf-8"))
    assert "July 2026 Thursday 23 July" in index
    assert "Moderate rain is expected" in index


def test_only_that_very_revision_counts_as_published(published):
    home, issue = published
    assert has_reports(home, issue)
    assert not has_reports(home, replace(issue, revision=2, batch_id=issue.batch_id + 1))
    for path in (home.reports / "2026-07-23" / "kota.pdf", home.reports / "index.html"):
        away = path.rename(home.root / "away")
        assert not has_reports(home, issue)
        away.rename(path)


def test_asking_loads_no_heavy_library():
    code = "import sys, forecaster.report.documents.daily; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "jinja2", "weasyprint"} & set(modules)


def test_a_reports_folder_that_cannot_be_written_is_explained(home):
    with open_warehouse(home) as db:
        home.reports.write_text("a file in the folder's place")
        with pytest.raises(ForecasterError, match="Cannot write the reports in"):
            publish_reports(db, home, Config(), fill(db))


def test_a_missing_pango_is_one_line_and_publishes_nothing(home, tmp_path, monkeypatch, capfd):
    (tmp_path / "weasyprint.py").write_text("print('advice'); raise OSError('libpango-1.0-0')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with (
        open_warehouse(home) as db,
        pytest.raises(ForecasterError, match="apt-get install libpango"),
    ):
        publish_reports(db, home, Config(), fill(db))
    assert not list(home.reports.iterdir())
    assert capfd.readouterr() == ("", "")


def test_a_kill_while_rendering_leaves_no_folder_no_lock_and_no_worker(home):
    with open_warehouse(home) as db:
        issue = fill(db)
    command = [sys.executable, "-m", "forecaster", "--home", home.root, "report"]
    with subprocess.Popen([*command, "--date", str(ISSUE_DATE)], stderr=subprocess.PIPE) as job:
        while not list(home.reports.glob(".new-*/*.pdf")):
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.02)
        job.kill()
        job.wait()
        with open_warehouse(home):
            assert not has_reports(home, issue)
        # The workers share the job's standard error, so it closes only when the last has ended.
        assert job.communicate(timeout=60)[1] == b""
    assert not (home.reports / str(ISSUE_DATE)).exists()
