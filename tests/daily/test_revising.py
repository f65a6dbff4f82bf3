"""The desk revises its forecast by itself, and tells those whom that concerns."""

import threading
from datetime import UTC, datetime

import pytest

from forecaster.daily import locks, pipeline, weekly
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.store.warehouse import job_lock, open_warehouse
from tests.guidance import even_run, store_runs
from tests.office import TODAY, Office, at
from tests.weather import even_rain, store_rain

RECIPIENTS = """name,address,districts,divisions,when
Collector Kota,kota@example.org,Kota,,daily
Collector Jaisalmer,jaisalmer@example.org,Jaisalmer,,daily
Commissioner,commissioner@example.org,,Kota,at risk
Control room,state@example.org,,,daily
Agriculture,weekly@example.org,Kota,,weekly
"""
DAILY = {"kota", "jaisalmer", "state"}


def gauges(district, *amounts_mm):
    rows = (f"{district} {n},{district},{TODAY},{mm}\n" for n, mm in enumerate(amounts_mm))
    return "station,district,date,rain_mm\n" + "".join(rows)


def dry_days(count):
    """It rains only in the far east, since a monsoon day of zeros everywhere is not believed."""
    rain_mm = even_rain(*[0] * count)
    rain_mm[:, :, -14:] = 5
    return rain_mm


def mail_settings(relay):
    return relay.settings(extra='recipients_file = "list.csv"').partition("[[")[0]


@pytest.fixture(scope="module")
def dry_desk(tmp_path_factory):
    """After three dry weeks, with the day's forecast made and not yet mailed."""
    office = Office(Home(tmp_path_factory.mktemp("home")))
    with open_warehouse(office.home) as db:
        store_rain(db, TODAY - 21 * DAY, dry_days(21))
    (office.home.root / "list.csv").write_text(RECIPIENTS)
    office.run(at(clock="09:30"))
    return office


@pytest.fixture
def office(dry_desk, home, relay):
    office = dry_desk.copy_to(home)
    office.configure(mail_settings(relay))
    return office


@pytest.fixture
def run(office, relay):
    """Run at a time of day, and give the messages that it sent by their mailbox's name."""

    def run_at(clock, **options):
        relay.received.clear()
        office.result = office.run(at(clock=clock), **options)
        return {message["To"].partition("@")[0]: message for message in relay.received}

    return run_at


def text_of(message):
    return " ".join(message.get_body(["plain"]).get_content().split())


def test_heavy_rain_brings_a_revision_to_those_whom_it_concerns(office, run):
    assert set(run("09:35")) == DAILY
    office.drop("kota.csv", gauges("Kota", 80, 87, 94))
    sent = run("10:30", when_due=True)
    assert set(sent) == {"kota", "commissioner", "state", "desk"}
    assert (office.result.issue.revision, office.result.notices) == (2, [])
    assert sent["kota"]["Subject"].startswith("Revised: 87 mm")
    for name in ("kota", "state", "desk"):
        assert "What changed since 09:30" in text_of(sent[name])
        assert "Kota: 87 mm fell" in text_of(sent[name])
    # The commissioner had no earlier message to revise.
    assert "Revised" not in sent["commissioner"]["Subject"]
    assert run("11:00", when_due=True) == {}

    told = office.call("mail", "log", "collector kota", "--date", str(TODAY))
    assert told.count("SENT  Collector Kota <kota@example.org>") == 2
    assert f"{TODAY} 10:30" in told
    assert "87 mm" in told
    assert "jaisalmer" not in told


def test_readings_that_change_nothing_are_considered_once(office, run, monkeypatch):
    run("09:35")
    office.drop("kota.csv", gauges("Kota", 0, 0, 0))
    assert run("10:30") == {}
    assert office.rows("SELECT max(revision) FROM forecast_history") == [(1,)]
    monkeypatch.delattr("forecaster.daily.issuing.issue_forecast")
    assert run("11:00") == {}


def test_guidance_and_readings_bring_two_revisions_and_a_third_is_left_to_the_operator(office, run):
    run("09:35")
    with open_warehouse(office.home) as db:
        store_runs(db, even_run("ifs", datetime(2026, 7, 31, 18, tzinfo=UTC), [60] * 5))
    assert "(was little or no rain)" in text_of(run("10:30")["kota"])
    office.drop("alwar.csv", gauges("Alwar", 80, 87, 94))
    assert set(run("11:30")) == {"state", "desk"}
    office.drop("jaisalmer.csv", gauges("Jaisalmer", 70, 75, 80))
    sent = run("12:30")
    assert (set(sent), office.result.issue.revision) == ({"desk"}, 3)
    assert "Jaisalmer: 75 mm fell" in text_of(sent["desk"])
    assert "--reissue" in text_of(sent["desk"])
    assert run("13:00") == {}
    assert "Jaisalmer: 75 mm fell" in text_of(run("13:30", reissue=True)["jaisalmer"])


def test_mailed_rain_that_is_rejected_is_taken_back_and_costs_no_revision(office, run):
    run("09:35")
    office.drop("kota.csv", gauges("Kota", 80, 87, 94))
    run("10:30")
    office.call("reject", str(TODAY), "--source", "gauges")
    sent = run("11:30")
    # Jaisalmer's only message went before the false reading came.
    assert set(sent) == {"kota", "commissioner", "state", "desk"}
    for message in sent.values():
        assert text_of(message).count("Kota: the reading of 87 mm on average") == 1
        assert "94 mm at the Kota 2 gauge in the day to 08:30 on 1 Aug no longer" in text_of(
            message
        )
    assert run("12:00") == {}
    office.drop("alwar.csv", gauges("Alwar", 80, 87, 94))
    assert "Alwar: 87 mm fell" in text_of(run("12:30")["state"])
    # Both of the day's revisions are spent, and a correction still goes.
    office.drop("alwar-2.csv", gauges("Alwar", 8, 8.7, 9.4))
    assert "Alwar: the reading of 87 mm" in text_of(run("13:30")["state"])


def test_yesterdays_false_rain_is_taken_back_once_from_all_who_read_it(office, relay, run):
    office.drop("kota.csv", gauges("Kota", 150, 160, 170))
    assert "Kota (160 mm)" in text_of(run("09:35")["jaisalmer"])
    office.drop("nearly.csv", gauges("Kota", 110, 120, 130))
    assert run("10:30") == {}
    office.drop("mended.csv", gauges("Kota", 50, 60, 70))
    office.run(at(TODAY + DAY))
    correction = "Kota: 60 mm fell on average in the day to 08:30 on 1 Aug, not 160 mm."
    for name in (*DAILY, "commissioner"):
        (message,) = relay.to(f"{name}@example.org")
        assert "Correction of an earlier day’s message" in text_of(message)
        assert correction in text_of(message)
        assert ("not 170 mm" in text_of(message)) == (name != "jaisalmer")
    relay.received.clear()
    office.run(at(TODAY + 2 * DAY))
    assert not any("Correction" in text_of(message) for message in relay.received)


def test_false_rain_that_was_two_days_old_when_mailed_is_taken_back_too(office, relay):
    later = TODAY + 2 * DAY
    office.drop("kota.csv", gauges("Kota", 80, 87, 94))
    office.run(at(later))
    office.drop("mended.csv", gauges("Kota", 8, 8.7, 9.4))
    office.run(at(later, "11:00"))
    false, correction = relay.to("kota@example.org")
    assert "87 mm fell" in false["Subject"]
    assert "Kota: the reading of 87 mm" in text_of(correction)


def test_a_run_before_the_rain_day_begins_is_followed_by_the_usual_one(office, relay):
    tomorrow = TODAY + DAY
    for clock in ("06:00", "07:00"):
        assert office.run(at(tomorrow, clock)).issue.revision == 1
    assert office.run(at(tomorrow, "09:30"), when_due=True).issue.revision == 1
    with open_warehouse(office.home) as db:
        store_rain(db, TODAY, dry_days(1), name="late.grd")
    for clock in ("10:00", "10:30"):
        issue = office.run(at(tomorrow, clock), when_due=True).issue
        assert (issue.revision, issue.delay_days) == (2, 1)
    assert [len(relay.to(f"{name}@example.org")) for name in DAILY] == [2] * 3


def test_a_bad_row_is_told_once_and_stops_nobody_else(office, run):
    (office.home.root / "list.csv").write_text(RECIPIENTS + "Typo,typo@example.org,Kotta,,\n")
    sent = run("09:35")
    assert set(sent) == {*DAILY, "desk"}
    assert "row 7 (Typo)" in text_of(sent["desk"])
    assert run("10:00") == {}
    assert "nothing to do" in office.call("run", status=3)
    assert office.call("status", status=3).startswith(
        "Health:    needs attention\nAttention: list.csv, row 7"
    )


def test_a_side_job_that_fails_stops_nothing_and_each_new_fault_is_told(run, monkeypatch):
    def fail(desk, today):
        raise RuntimeError(faults[-1])

    monkeypatch.setitem(pipeline.SIDE_JOBS, "The trial", fail)
    faults = ["no luck at 09:35"]
    assert set(run("09:35")) == {*DAILY, "desk"}
    faults.append("no luck at 10:00")
    assert run("10:00") == {}
    faults.append("something else")
    assert "The trial failed" in text_of(run("10:30")["desk"])


@pytest.fixture
def other_command(office):
    """Holds the job's lock until the event that it gives is set."""
    held, done = threading.Event(), threading.Event()

    def hold():
        with job_lock(office.home):
            held.set()
            done.wait(60)

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait(60)
    yield done
    done.set()
    holder.join()


def test_a_due_run_waits_its_turn(run, other_command, monkeypatch):
    monkeypatch.setattr(locks, "BRIEF_WAIT_SECONDS", 0)
    monkeypatch.setattr(locks.log, "warning", lambda *_: other_command.set())
    assert set(run("09:35", when_due=True)) == DAILY


def test_the_operator_hears_of_a_turn_that_never_comes(run, relay, other_command, monkeypatch):
    monkeypatch.setattr(locks, "BRIEF_WAIT_SECONDS", 0)
    monkeypatch.setattr(locks, "LONG_WAIT_SECONDS", 0)
    with pytest.raises(ForecasterError, match="already running"):
        run("09:35", when_due=True)
    assert "already running" in text_of(relay.to("desk@example.org")[0])


def test_the_season_report_goes_once_a_week_even_if_thursday_is_missed(office, relay):
    desk = pipeline.Desk(office.home, office.config, lambda: at(today))
    for days in (0, 4, 6, 7, 11):
        today = TODAY + days * DAY
        assert weekly.report_season(desk, today) == []
    (message,) = relay.received
    assert message["To"] == "weekly@example.org"
    assert message["Subject"].startswith("Season report of 7 Aug")
    assert "Kota" in message["Subject"]
    assert "Kota" in text_of(message).partition(". ")[0]
    assert [part.get_filename() for part in message.iter_attachments()] == [
        "season-2026-08-07.pdf",
        "season-2026-08-07.csv",
    ]
