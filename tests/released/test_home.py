"""A home that release 0.1.0 wrote must open whole.

home-0.1.0.tar.xz was written by commit 0c9c2c1 from simulated rain: a month of the 0.25 degree
grid, a gauge file, a forecast that was issued and mailed on 1 August 2026, and its revision.
views.json in it holds what that release's views then showed.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from forecaster.model.catalogue import card_path, load_model
from forecaster.rain.days import DAY
from forecaster.store.ledger import last_run
from tests.office import TODAY, Office, at


@pytest.fixture
def office(home):
    with tarfile.open(Path(__file__).with_name("home-0.1.0.tar.xz")) as archive:
        archive.extractall(home.root, filter="data")
    return Office(home)


def test_the_first_command_upgrades_it_and_every_row_is_as_it_was(office):
    assert "Balotra" in office.call("sql", "from area_rain where area = 'Balotra' limit 1")
    for view, held in json.loads((office.home.root / "views.json").read_bytes()).items():
        rows = office.rows(f"SELECT {', '.join(held['columns'])} FROM {view} ORDER BY ALL")
        assert json.loads(json.dumps(rows, default=str)) == held["rows"], view
    assert office.rows("""
        SELECT count(DISTINCT (area_set, area)), count(rain_mm) FROM area_rain
        WHERE rain_date < '2026-08-01'
    """) == [(87, 87 * 31)]
    assert (office.home.state / "live.format-2.backup").exists()


def test_its_issued_day_is_neither_issued_nor_mailed_again(office, relay):
    office.configure(relay.settings())
    reports = office.home.reports / str(TODAY)
    before = {path: path.read_bytes() for path in reports.rglob("*.pdf")}
    assert last_run(office.home).issue_date == TODAY
    office.call("run", "--offline", now=at(clock="11:30"))
    assert office.rows("SELECT max(revision) FROM forecast_history") == [(2,)]
    assert not relay.received
    assert {path: path.read_bytes() for path in before} == before


def test_its_issued_day_renders_again_and_the_next_day_has_every_area(office):
    shutil.rmtree(office.home.templates)
    office.call("report", "--date", str(TODAY))
    assert (office.home.reports / str(TODAY) / "kota.pdf").exists()
    office = Office(office.home)
    office.run(at(TODAY + DAY))
    assert office.rows(f"""
        SELECT count(*) FROM area_forecasts WHERE is_official AND issue_date = '{TODAY + DAY}'
    """) == [(87 * 5,)]


def test_a_model_that_its_owner_trained_still_forecasts(office):
    # The card is the release's own. Its weights are still shipped, so the archive leaves them out.
    (card,) = (office.home.models / "district").glob("*.json")
    shutil.copy(
        card_path("mlp", office.home.models).with_suffix(".tflite"), card.with_suffix(".tflite")
    )
    office.configure(f'[model]\nofficial = "{card.stem}"')
    assert load_model(card.stem, office.home.models).name == "dwrpm"
    assert office.run(at(TODAY + DAY)).issue.model_version == card.stem
