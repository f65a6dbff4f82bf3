from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from types import SimpleNamespace

import pytest

from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.rain.issues import Kind
from forecaster.rain.sources import Source
from forecaster.rain.verdicts import DoubtedReading, Extent, Rule, Verdict
from forecaster.report.documents.pages import Templates, daily_pages
from forecaster.report.documents.pdf import open_pdf_printer
from forecaster.report.summaries.assembly import assemble_report
from forecaster.report.summaries.gauges import GaugeReading, Gauges
from forecaster.report.summaries.observed import Reading
from forecaster.store.warehouse import open_warehouse
from tests.guidance import even_run, store_runs
from tests.report.desk import EVERY_AREA, ISSUE_DATE, RIVAL_MM, store_issue
from tests.sampled_pdfs import really_submit
from tests.weather import store_weather

LONG_NAME = "Chauth Ka Barwara Irrigation Colony"


@pytest.fixture
def db(home):
    with open_warehouse(home) as db:
        yield db


@pytest.fixture(scope="module")
def printer():
    """It prints every page that it is given."""
    with open_pdf_printer(max_workers=1) as printer:
        yield SimpleNamespace(submit=partial(really_submit, printer))


@pytest.fixture(scope="session")
def busy_report(tmp_path_factory):
    """Of every area, on the 41, with both kinds of scores, guidance, and a risk on every day."""
    run_at = datetime(2026, 7, 22, 12, tzinfo=UTC)
    options = {
        "areas": EVERY_AREA,
        "says": lambda name, day: len(name) * (day.day % 7) ** 2 / 2 + 20 * (day > ISSUE_DATE),
        "rivals": RIVAL_MM | {"mlp": 3.0, "ifs": 25.0, "aifs": 12.0, "gefs": 8.0},
        "guidance_run_at": run_at.replace(tzinfo=None),
        "in_training": True,
    }
    with open_warehouse(Home(tmp_path_factory.mktemp("busy"))) as db:
        store_weather(db, ISSUE_DATE - 430 * DAY, ISSUE_DATE - 13 * DAY)
        store_weather(db, ISSUE_DATE - 11 * DAY, ISSUE_DATE - 2 * DAY)
        store_runs(db, *(even_run(model, run_at, [5] * 6) for model in ("ifs", "aifs", "gefs")))
        for days_ago in range(17, 2, -1):
            store_issue(db, ISSUE_DATE - days_ago * DAY, **options)
        notices = ("IMD’s district table has not answered for two days. " * 3,)
        issue = store_issue(db, kind=Kind.HINDCAST, hindcast_days=40, notices=notices, **options)
        office = "Flood Control Cell, Water Resources " * 3
        return assemble_report(db, issue, office=office, district_map="districts-41")


@pytest.fixture(scope="session")
def fullest(busy_report, tmp_path_factory):
    """That report's pages, with every line that a day can add, each at its longest."""
    rain_date = ISSUE_DATE - 2 * DAY
    downpour = Reading(rain_date, 305.3, Source.FEW_GAUGES, 2)
    doubted = DoubtedReading(
        *(rain_date, Source.GAUGES, "Sawai Madhopur", 1, LONG_NAME, 999.0),
        *(Verdict.UNCONFIRMED, Rule.LONE, Extent.READING, ""),
    )
    places = tuple(
        replace(
            place,
            days=tuple(replace(day, guidance_run_at=None) for day in place.days),
            newest=downpour,
            downpour=downpour,
            context=f"For {place.area.title}, 21 Jul was the wettest day on record since "
            "September 1975, though the record has gaps.",
            unconfirmed=(doubted,) * 4,
            gauges=Gauges(
                30, rain_date, 9, ((LONG_NAME, 300.5),) * 3, ((LONG_NAME, rain_date),) * 9
            ),
        )
        for place in busy_report.areas
    )
    gauges = (GaugeReading(LONG_NAME, "Sawai Madhopur", rain_date, 300.5),) * 5
    report = replace(busy_report, areas=places, wettest_gauges=gauges)
    templates = Templates(tmp_path_factory.mktemp("none") / "templates")
    return {page.name: page for page in daily_pages(report, templates)}
