import signal
import threading
import time
from datetime import UTC, datetime

from forecaster.config import Schedule
from forecaster.daily import pipeline, scheduler
from forecaster.rain.days import DAY, ist_date, ist_now
from forecaster.store.ledger import last_run
from tests.office import Office


def test_it_fires_at_the_set_times_in_ist_and_every_half_hour():
    trigger = scheduler.trigger(Schedule(at="09:10", deadline="10:20"))
    now, fired = datetime(2026, 8, 1, 3, 35, tzinfo=UTC), [None]
    for _ in range(5):
        now = trigger.get_next_fire_time(fired[-1], now)
        fired.append(now)
    assert [f"{each.astimezone(UTC):%H:%M}" for each in fired[1:]] == [
        "03:40",
        "04:00",
        "04:30",
        "04:50",
        "05:00",
    ]


def test_a_late_start_makes_up_todays_run_and_sigterm_stops_it_cleanly(home, relay):
    office, today = Office(home), ist_date(ist_now())
    office.configure(relay.settings() + '[schedule]\nat = "00:00"\ndeadline = "00:00"')
    office.store_weather(today - 9 * DAY, today - DAY, now=ist_now())
    with office.start("schedule", now=ist_now()) as scheduler:
        for _ in range(600):
            if last_run(home) or scheduler.poll() is not None:
                break
            time.sleep(0.2)
        scheduler.send_signal(signal.SIGTERM)
        output, _ = scheduler.communicate(timeout=60)
    assert (scheduler.returncode, output.splitlines()[-1].split()[-1]) == (0, "Stopped.")
    assert len(relay.to("kota@example.org")) == 1


def test_a_run_that_hangs_is_killed_and_the_operator_told(desk, relay, monkeypatch):
    desk.configure(relay.settings())
    monkeypatch.setattr(scheduler, "RUN_LIMIT_SECONDS", 0)
    scheduler.run_child(pipeline.Desk(desk.home, desk.config, ist_now), threading.Event())
    (alert,) = relay.received
    assert "The run was stopped" in alert.get_content()
    assert last_run(desk.home).outcome == "failed"


def test_settings_that_break_while_it_runs_are_reported_with_the_old_ones(desk, relay):
    desk.configure(relay.settings())
    running = pipeline.Desk(desk.home, desk.config, ist_now)
    desk.configure("[mail")
    scheduler.run_child(running, threading.Event())
    assert "is not TOML" in relay.received[0].get_content()
