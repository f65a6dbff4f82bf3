"""Guidance in the daily run and in `status`."""

import json
from datetime import UTC, datetime

from forecaster.rain.arrival import last_run_start
from forecaster.rain.days import DAY
from forecaster.store.warehouse import open_warehouse
from tests.guidance import even_run, store_runs
from tests.office import TODAY, Office, at
from tests.servers import status


def test_fresh_guidance_ends_the_wait_for_readings(home, mirror, imd, no_waits_between_retries):
    office = Office(home)
    office.store_weather(TODAY - 21 * DAY, TODAY - 2 * DAY)
    office.configure(sources=mirror.settings(gefs=False) + imd.settings(grid=False))
    imd.otherwise = status(503)
    mirror.newest_at = datetime(2026, 7, 31, 6, tzinfo=UTC)
    waiting = office.run(at(clock="09:30"), when_due=True)
    assert waiting.issue is None
    assert len(waiting.source_faults) == 3

    mirror.newest_at += DAY
    assert office.run(at(clock="10:00"), when_due=True).issue.issue_date == TODAY
    mirror.requests.clear()
    office.run(at(clock="14:00"), when_due=True)
    assert mirror.requests == []

    found = json.loads(office.call("status", "--json", status=3))
    assert [(each["model"], each["run_at"], each["is_fresh"]) for each in found["guidance"]] == [
        (model, "2026-07-31T18:00:00+00:00", True) for model in ("ifs", "aifs")
    ]


def test_a_model_that_reads_no_guidance_still_waits(home):
    office = Office(home)
    office.store_weather(TODAY - 21 * DAY, TODAY - 2 * DAY)
    office.configure('[model]\nofficial = "dwrpm-regional"')
    with open_warehouse(home) as db:
        store_runs(db, even_run("ifs", last_run_start(TODAY), [1] * 5))
    assert office.run(when_due=True).issue is None
