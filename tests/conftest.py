import os
import subprocess
import sys
from pathlib import Path

import pytest
import stamina
from hypothesis import settings

from forecaster.daily.issuing import issue_forecast
from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.store.warehouse import open_warehouse
from tests.commands import holds_lock, run_here
from tests.mirrors import Mirror
from tests.office import TODAY, Office
from tests.servers import serve_imd, serve_mail, serving
from tests.weather import NOW

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """IMD's records, which we may not redistribute. Tests that need them skip without them."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FORECASTER_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("the real records are not here; set FORECASTER_TEST_DATA")
    return folder


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def cli(home):
    """Run the command line in the test's home, and check its exit status.

    With `env`, even an empty one, or any other option of a process, it runs as a process.
    """

    def run(*arguments, status=0, env=None, **options):
        if env is None and not options and not holds_lock(home):
            result = run_here(home, arguments)
        else:
            result = subprocess.run(
                [sys.executable, "-m", "forecaster", "--home", home.root, *map(str, arguments)],
                capture_output=True,
                encoding="utf-8",
                env=os.environ | (env or {}),
                **options,
            )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def imd():
    with serve_imd() as server:
        yield server


@pytest.fixture
def mirror():
    with serving(Mirror()) as server:
        yield server


@pytest.fixture
def no_waits_between_retries():
    with stamina.set_testing(True, attempts=99, cap=True):
        yield


@pytest.fixture
def relay():
    with serve_mail() as server:
        yield server


@pytest.fixture(scope="session")
def three_weeks(tmp_path_factory):
    office = Office(Home(tmp_path_factory.mktemp("three_weeks")))
    office.store_weather(TODAY - 21 * DAY, TODAY - DAY)
    return office


@pytest.fixture
def desk(three_weeks, home):
    """A home with three weeks of readings up to yesterday, and no live sources."""
    return three_weeks.copy_to(home)


@pytest.fixture(scope="session")
def three_weeks_issued(three_weeks, tmp_path_factory):
    office = three_weeks.copy_to(Home(tmp_path_factory.mktemp("issued")))
    assert office.run().notices == []
    return office


@pytest.fixture
def issued_desk(three_weeks_issued, home):
    """`desk` after today's run, which had nobody to mail."""
    return three_weeks_issued.copy_to(home)


@pytest.fixture(scope="session")
def backfilled(tmp_path_factory):
    """A home with no gap to fetch before yesterday, and with the hindcasts of a first run made."""
    office = Office(Home(tmp_path_factory.mktemp("backfilled")))
    office.store_weather(TODAY - 300 * DAY, TODAY - 2 * DAY)
    with open_warehouse(office.home) as db:
        issue_forecast(db, office.home, office.config, TODAY - DAY, now=NOW, hindcast_delay_days=1)
    return office
