"""The guidance connectors, against loopback mirrors that follow the contract and misbehave."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from forecaster.daily.desk import Desk
from forecaster.daily.guidance_pull import pulling_guidance
from forecaster.intake.feeds.http import Client
from forecaster.intake.guidance import fetching, mirrors
from forecaster.intake.guidance.products import PRODUCTS, Extent, Step
from forecaster.rain.days import DAY
from forecaster.store.notices import untold_notices
from forecaster.store.warehouse import open_warehouse
from tests.mirrors import Mirror, miscoded, mistaken, of_data
from tests.office import TODAY, Office, at
from tests.servers import hang_up, in_turn, serving, status, trickle
from tests.weather import NOW

pytestmark = pytest.mark.usefixtures("no_waits_between_retries")

IFS, AIFS, GEFS = PRODUCTS
EVENING = datetime(2026, 7, 31, 18, tzinfo=UTC)
NOON = EVENING - timedelta(hours=6)
RUNS = "SELECT model, strftime(run_at, '%d %H') FROM guidance_runs ORDER BY ALL"


@pytest.fixture
def office(home, mirror):
    office = Office(home)
    office.configure(sources=mirror.settings())
    return office


def pull(office, now=NOW, *, once_a_day=False):
    """Returns the faults."""
    desk, faults = Desk(office.home, office.config, lambda: now), []
    with (
        open_warehouse(office.home) as db,
        pulling_guidance(db, desk, faults, now=now, once_a_day=once_a_day),
    ):
        pass
    return faults


def pursue(product, *servers, roots=None):
    """One model's evening run, or else its noon run, without a warehouse."""
    roots = roots or tuple(server.url for server in servers)
    (outcome,) = fetching.BackgroundFetch(
        [fetching.Wanted(product, roots, (EVENING, NOON), None)]
    ).finish()
    return outcome


def in_evening(fault, hour=None):
    return lambda file: fault if file.run_at == EVENING and hour in (None, file.hour) else None


def test_every_model_is_summed_from_03_to_03_utc_and_lands_in_the_right_place(office, mirror):
    def total_mm(file, hour):
        return lambda north, east: hour**2 / 48 * ((east > 73) & (east < 81) & (north > 23))

    mirror.total_mm = total_mm
    assert pull(office) == []
    rows = office.rows(
        "SELECT model, area, min(target_date), list(round(rain_mm, 0) ORDER BY target_date) "
        "FROM guidance WHERE area IN ('Kota', 'Jaisalmer') AND area_set = 'districts-33' "
        "AND run_at = '2026-07-31 18:00' GROUP BY ALL"
    )
    # The first day is hours 9 to 33: (33**2 - 9**2) / 48 = 21.
    kota_mm = [21, 45, 69, 93, 117, 141]
    assert sorted(rows) == [
        (model, area, TODAY + DAY, daily_mm[:days])
        for model, days in (("aifs", 6), ("gefs", 6), ("ifs", 5))
        for area, daily_mm in (("Jaisalmer", [0] * 6), ("Kota", kota_mm))
    ]
    assert len(mirror.downloads) == 14 + 31 + 6
    assert office.rows("FROM district_rain") == []

    mirror.requests.clear()
    assert (pull(office), mirror.requests) == ([], [])


def cut_short(handler):
    handler.send(handler.server.message(handler.file)[:-9], 206)


def without_its_end(handler):
    handler.serve(handler.server.message(handler.file)[:-4] + bytes(4))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (status(404), "answered 404"),
        (status(429), "answered 429"),
        (status(503), "answered 503"),
        (hang_up, "failed"),
        (lambda handler: handler.send(b'{"param": "t'), "not an index"),
        (lambda handler: handler.send(b'{"param": "2t"}'), "lists no rain for hours 0 to 57"),
        (of_data(status(200)), "the whole file in place of the range"),
        (of_data(cut_short), "bytes of"),
        (without_its_end, "cut short"),
        (miscoded(parameter=(0, 0)), "other than accumulated rain"),
        (miscoded(derived=2), "other than accumulated rain"),
        (mistaken(run_at=NOON), "another run, that of 2026-07-31 12 UTC"),
        (mistaken(hour=33), "sent hours 0 to 33 in place of hours 0 to 57"),
        (miscoded(times=1000), "unit must be wrong"),
        (miscoded(parameter=(1, 52)), "unit must be wrong"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_step_gives_way_to_the_next_mirror_and_else_to_the_run_before(
    mirror, fault, message
):
    mirror.fault = in_evening(fault, hour=57)
    alone = pursue(IFS, mirror)
    (refusal,) = map(str, alone.faults)
    assert message in refusal
    assert f"{mirror.url}/20260731/18z/ifs/0p25/oper/20260731180000-57h-oper-fc." in refusal
    with serving(Mirror()) as second:
        helped = pursue(IFS, mirror, second)
    assert (alone.run.run_at, helped.run.run_at, helped.faults) == (NOON, EVENING, [])
    np.testing.assert_allclose([*alone.run.rain_mm, *helped.run.rain_mm], 6, rtol=1e-3)


def test_units_are_read_from_each_message(mirror):
    mirror.fault = in_evening(miscoded(parameter=(1, 52), times=1000), hour=57)
    outcome = pursue(IFS, mirror)
    assert outcome.run.run_at == EVENING
    np.testing.assert_allclose(outcome.run.rain_mm, 6, rtol=1e-3)


def test_nothing_is_downloaded_of_a_run_that_lacks_a_step(mirror):
    mirror.fault = in_evening(status(404), hour=60)
    assert pursue(GEFS, mirror).run.run_at == NOON
    assert {file.run_at for file in mirror.downloads} == {NOON}


def test_a_sixth_day_is_not_needed(mirror):
    mirror.fault = lambda file: status(404) if file.hour > 132 else None
    run = pursue(AIFS, mirror).run
    assert (run.run_at, len(run.rain_mm)) == (EVENING, 5)


def test_a_passing_fault_is_retried_and_a_silent_mirror_is_not_asked_again(mirror, monkeypatch):
    monkeypatch.setattr(mirrors, "INDEX_SECONDS", 1)
    mirror.fault = in_evening(in_turn(status(503), status(401), lambda it: it.serve()), hour=57)
    with serving(Mirror()) as silent:
        silent.fault = lambda file: trickle if file.hour == 129 else status(404)
        outcome = pursue(IFS, silent, mirror)
    assert (outcome.run.run_at, outcome.faults) == (EVENING, [])
    assert [file.hour for file in silent.requests] == [129, 57]


def test_a_token_in_a_root_is_sent_and_never_shown(mirror):
    mirror.fault = in_evening(status(403))
    outcome = pursue(IFS, roots=(f"{mirror.url}/?sig=hush",))
    assert outcome.run.run_at == NOON
    assert all(path.endswith("?sig=hush") for path in mirror.paths)
    assert "hush" not in str(outcome.faults[0])


def test_the_budget_cuts_off_a_stalled_source_and_keeps_the_others(office, mirror, monkeypatch):
    monkeypatch.setattr(fetching, "BUDGET_SECONDS", 3)
    mirror.fault = lambda file: None if file.model == "ifs" else trickle
    assert pull(office) == [
        f"{title} is missing: the three minutes for guidance ran out."
        for title in ("ECMWF AIFS", "NOAA GEFS")
    ]
    assert office.rows(RUNS) == [("ifs", "31 18")]


def test_even_a_bug_is_only_that_sources_failure(office, monkeypatch):
    monkeypatch.setattr(Client, "attempt", lambda *_: 1 / 0)
    assert ["division by zero" in fault for fault in pull(office)] == [True] * 3


def test_a_late_model_is_reported_only_when_the_run_before_is_late_too(office, mirror):
    office.configure(sources=mirror.settings(ecmwf=False))
    mirror.newest_at = NOON - DAY
    (fault,) = pull(office)
    assert fault.startswith("NOAA GEFS has no run after that of 2026-07-30 12 UTC: http")
    mirror.newest_at = NOON
    assert pull(office) == []
    assert office.rows(RUNS) == [("gefs", "30 12"), ("gefs", "31 12")]


def test_an_afternoon_run_takes_midnights_run_unless_it_fires_by_the_clock(office, mirror):
    office.configure(sources=mirror.settings(gefs=False))
    pull(office)
    mirror.requests.clear()
    pull(office, at(clock="23:00"), once_a_day=True)
    assert mirror.requests == []
    pull(office, at(clock="23:00"))
    assert {file.run_at for file in mirror.requests} == {EVENING + timedelta(hours=6)}


def test_an_upgrade_is_told_once(office, mirror):
    office.configure(sources=mirror.settings(gefs=False))
    pull(office)
    mirror.versions["ifs"] = 162
    pull(office, NOW + DAY)
    pull(office, NOW + 2 * DAY)
    assert [notice.text for notice in untold_notices(office.home)] == [
        "ECMWF IFS went from version 161 to 162 with its run of 2026-08-01 18 UTC, so its "
        "calibration may be stale. `forecaster calibrate` mends that after some weeks of rain."
    ]


def test_a_backfill_states_its_size_first_and_resumes(office, mirror):
    span = ["fetch", "--guidance", "--from", "2024-03-11", "--to", "2024-03-11"]
    mirror.fault = lambda file: status(404) if file.run_at.date() == date(2024, 3, 10) else None
    first = office.call(*span, status=3)
    assert first.index("To fetch: 4 runs, about 28 MB.") < first.index("IFS: 1 new run. Days in")
    assert "The archive of ECMWF AIFS begins on 2024-04-01" in first
    mirror.fault, mirror.requests = lambda file: None, []
    assert "To fetch: 2 runs, about 14 MB." in office.call(*span)
    assert {file.run_at.day for file in mirror.requests} == {10}
    # In those days IFS's evening run stopped at 90 hours.
    assert office.rows(RUNS) == [
        ("gefs", "10 18"),
        ("gefs", "11 18"),
        ("ifs", "10 12"),
        ("ifs", "11 12"),
    ]


@pytest.mark.parametrize(
    ("product", "run", "folders"),
    [
        (IFS, "2023-08-01 12", ["0p4-beta/oper"]),
        (IFS, "2024-02-10 18", ["0p25/scda"]),
        (IFS, "2024-02-29 00", ["ifs/0p25/oper", "0p25/oper"]),
        (IFS, "2026-05-11 18", ["ifs/0p25/scda"]),
        (IFS, "2026-07-16 18", ["ifs/0p25/oper"]),
        (AIFS, "2025-02-24 18", ["aifs/0p25/oper"]),
        (AIFS, "2025-03-01 00", ["aifs-single/0p25/oper"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_old_runs_are_sought_where_they_were_put(product, run, folders):
    run_at = datetime.fromisoformat(f"{run}:00Z")
    stamp = run.replace("-", "").replace(" ", "")
    assert [index for index, _ in product.paths(Step(run_at, 0, 12))] == [
        f"{stamp[:8]}/{stamp[8:]}z/{folder}/{stamp}0000-12h-{folder[-4:]}-fc.index"
        for folder in folders
    ]


def test_the_last_message_of_noaas_index_reaches_to_the_end_of_its_file():
    index = "1:0:d=26:TMP:surface:9 hour fcst:\n2:70:d=26:APCP:surface:6-9 hour acc fcst:"
    assert GEFS.find(index, Step(EVENING, 6, 9)) == Extent(70, None)
    assert GEFS.find(index, Step(EVENING, 0, 9)) is None


def test_real_indexes_lead_to_the_real_messages(real_data):
    folder, step = real_data / "guidance", Step(NOON, 0, 3)
    for product, index, message in (
        (IFS, "20260227120000-3h-oper-fc.index", "ifs_20260227_12z_003h_tp.grib2"),
        (GEFS, "gfs.20260227.t12z.pgrb2.0p25.f003.idx", "gfs_20260227_12z_003h_apcp.grib2"),
    ):
        extent = product.find((folder / "index" / index).read_text(), step)
        assert extent.size_bytes == (folder / "grib" / message).stat().st_size
