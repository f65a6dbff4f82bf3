import re
import shutil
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
from forecaster.report.documents.index import write_index
from forecaster.store.warehouse import open_warehouse
from tests.report.desk import EVERY_AREA, ISSUE_DATE, store_districts, store_issue
from tests.report.pdfs import sheets_of, text_of
from tests.sampled_pdfs import printing_only
from tests.weather import ATLAS

ONE_LINE = """{% extends "daily.html" %}{% block links %}<!--days--><!--/days-->{% endblock %}
{% block sections %}{{ place.sentence }}{% endblock %}"""

# One of each kind of area, with a long name or many districts.
PRINTED = {"sawai-madhopur", "didwana-kuchaman", "jodhpur-division", "mahi-bajaj-sagar-catchment"}


def fill(db, **options):
    store_districts(db, ISSUE_DATE - DAY, [0, 12, 3] * 20)
    return store_issue(db, hindcast_days=30, **options)


def is_published(home, issue, district_map="districts-33"):
    return has_reports(home, issue, district_map=district_map)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("published"))
    with open_warehouse(home) as db, printing_only(PRINTED):
        issue = fill(db, areas=EVERY_AREA)
        publish_reports(db, home, Config(), issue)
    return home, issue


def test_every_area_has_a_page_a_pdf_of_two_sheets_and_its_numbers(published):
    folder = published[0].reports / "2026-07-23"
    assert [len(list(folder.glob(f"*.{each}"))) for each in ("pdf", "html", "csv")] == [55, 55, 56]
    state = (folder / "rajasthan.html").read_text("utf-8")
    for area in ATLAS.on_map("districts-33"):
        if area.slug in PRINTED:
            first, _ = sheets_of((folder / f"{area.slug}.pdf").read_bytes())
            assert area.title in first
        assert f'href="{area.slug}.html"' in state
        html = (folder / f"{area.slug}.html").read_text("utf-8")
        assert ("OpenStreetMap" in html) == (area.area_set != "districts-33")


def test_a_revision_prints_again_only_the_pdfs_whose_contents_have_changed(published, tmp_path):
    home = Home(shutil.copytree(published[0].root, tmp_path / "copy"))
    folder = home.reports / "2026-07-23"
    with open_warehouse(home) as db, printing_only({"baran"}):
        says = {"says": lambda name, _: 60.0 if name == "Baran" else 20.0, "areas": EVERY_AREA}
        issue = store_issue(db, revision=2, **says)
        publish_reports(db, home, Config(), issue)
    printed = {
        path.stem
        for path in folder.glob("*.pdf")
        if path.read_bytes() != (folder / "revision-1" / path.name).read_bytes()
    }
    # Baran shows on its neighbours' maps.
    assert {"baran", "kota", "kota-division", "rajasthan"} <= printed
    assert len(printed) < 10
    assert "revision 2" in sheets_of((folder / "baran.pdf").read_bytes())[0]
    assert is_published(home, issue)


def test_pages_link_to_the_days_either_side_that_exist(home):
    home.templates.mkdir(parents=True)
    (home.templates / "district.html").write_text(ONE_LINE)
    (home.templates / "state.html").write_text("{{ report.headline }}")
    with open_warehouse(home) as db:
        store_districts(db, ISSUE_DATE - DAY, [4] * 9)
        for days_ago in (5, 0, 2):
            publish_reports(db, home, Config(), store_issue(db, ISSUE_DATE - days_ago * DAY))
    links = {
        path.parent.name: re.findall(
            r'rel="(\w+)" href="../(.*?)/kota.html', path.read_text("utf-8")
        )
        for path in home.reports.glob("*/kota.html")
    }
    assert links == {
        "2026-07-18": [("next", "2026-07-21")],
        "2026-07-21": [("prev", "2026-07-18"), ("next", "2026-07-23")],
        "2026-07-23": [("prev", "2026-07-21")],
    }


def test_the_index_lists_season_reports_and_backtests(home):
    for name in ("season/2026-07-22/rajasthan.html", "backtests/2015-2017/evaluation.html"):
        (home.reports / name).parent.mkdir(parents=True)
        (home.reports / name).touch()
    write_index(home.reports, home.templates, "")
    index = text_of((home.reports / "index.html").read_text("utf-8"))
    assert "Season reports To Wednesday 22 July 2026 PDF · CSV Backtests 2015-2017" in index


def test_the_pages_need_no_network_and_every_link_leads_somewhere(published):
    reports = published[0].reports
    for path in reports.rglob("*.html"):
        html = path.read_text("utf-8")
        assert not re.search(r"src=|url\(|<link|<script", html)
        for target in re.findall(r'href="(?!https://mausam|#)([^"]+)"', html):
            assert (path.parent / target).is_file()
    index = text_of((reports / "index.html").read_text("utf-8"))
    assert "July 2026 Thursday 23 July" in index
    assert "Moderate or heavier rain is possible in Ajmer (46% chance)" in index


def test_only_that_very_revision_counts_as_published(published):
    home, issue = published
    assert is_published(home, issue)
    assert not is_published(home, replace(issue, revision=2, batch_id=issue.batch_id + 1))
    assert not is_published(home, issue, "districts-41")
    for path in (home.reports / "2026-07-23" / "kota.pdf", home.reports / "index.html"):
        away = path.rename(home.root / "away")
        assert not is_published(home, issue)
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
    monkeypatch.syspath_prepend(tmp_path)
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
            assert not is_published(home, issue)
        # The workers share the job's standard error, so it closes only when the last has ended.
        assert job.communicate(timeout=60)[1] == b""
    assert not (home.reports / str(ISSUE_DATE)).exists()
